/* Arrays of bits. Unless a function says otherwise, no other thread is changing them. */
#pragma once

#include "base/basics.h"

/* The bits from `from` up to `to` of one word, where from < to <= 64. */
static inline uint64_t bit_span(size_t from, size_t to) {
    return (~UINT64_C(0) >> (64 - (to - from))) << from;
}

static inline bool bit_is_set(const uint64_t *bits, size_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void bit_flip(uint64_t *bits, size_t index) {
    bits[index / 64] ^= UINT64_C(1) << (index % 64);
}

static inline void bits_set(uint64_t *bits, size_t from, size_t to) {
    for (size_t end; from < to; from = end) {
        end = MIN((from | 63) + 1, to);
        bits[from / 64] |= bit_span(from % 64, (end - 1) % 64 + 1);
    }
}

/* Other threads may read and change the bits meanwhile, but set none of these. */
static inline void bits_clear_shared(uint64_t *bits, size_t from, size_t to) {
    for (size_t end; from < to; from = end) {
        end = MIN((from | 63) + 1, to);
        if (end - from == 64)
            STORE_RELAXED(&bits[from / 64], 0);
        else
            __atomic_fetch_and(&bits[from / 64], ~bit_span(from % 64, (end - 1) % 64 + 1), __ATOMIC_RELAXED);
    }
}

/* The first index in [from, to) whose bit has the value, or `to`. */
ALWAYS_INLINE size_t bit_find(const uint64_t *bits, size_t from, size_t to, bool value) {
    for (; from < to; from = (from | 63) + 1) {
        uint64_t word = (value ? bits[from / 64] : ~bits[from / 64]) >> (from % 64);
        if (word) return MIN(from + (size_t)__builtin_ctzll(word), to);
    }
    return to;
}
