/* Marking objects that span bitmap words, and the grey bitmap that takes the overflow of the mark stacks. */
#include "regions/marks.h"

#include <string.h>

/* A store will do for the words in between, since is_marked reads only the first. The words are set in the
 * order of their addresses, for starts.c. */
static void mark_words(object_space *space, size_t from, size_t to, bool shared) {
    uint64_t *word = &space->marks[from / 64], *last = &space->marks[(to - 1) / 64];
    size_t end_bit = (to - 1) % 64 + 1;
    mark_bits(word, bit_span(from % 64, word == last ? end_bit : 64), shared);
    if (word == last) return;
    while (++word < last) STORE_RELAXED(word, UINT64_MAX);
    mark_bits(last, bit_span(0, end_bit), shared);
}

void mark_across_blocks(object_space *space, char *object, size_t bytes, bool shared) {
    size_t from = word_index(space, object), to = from + bytes / WORD_BYTES,
           region_words = space->region_bytes / WORD_BYTES;
    size_t first_end = MIN(align_up(from + 1, region_words), to);
    mark_words(space, from, first_end, shared);
    for (size_t start = first_end; start < to; start += region_words) {
        STORE_RELAXED(&region_of(space, word_address(space, start))->marked_spanning, object);
        if (to - start < region_words) mark_words(space, start, to, shared);
    }
}

/* grey_add sets the bit before it tests the flag, and greys_take removes the flag before it reads the bits.
 * So no grey object is missed. */
static void flag_grey_region(object_space *space, const region *home) {
    uint8_t *flags = &space->flags[index_of(space, home)];
    if (__atomic_load_n(flags, __ATOMIC_SEQ_CST) & REGION_OVERFLOWED) return;
    __atomic_add_fetch(&space->grey_regions, 1, __ATOMIC_SEQ_CST); /* first, so the count is never low */
    if (__atomic_fetch_or(flags, REGION_OVERFLOWED, __ATOMIC_SEQ_CST) & REGION_OVERFLOWED)
        __atomic_sub_fetch(&space->grey_regions, 1, __ATOMIC_SEQ_CST);
    STORE_RELAXED(&space->greys_used, true);
}

void grey_add(object_space *space, const char *object) {
    size_t index = word_index(space, object);
    uint64_t *word = &space->greys[index / 64], bit = UINT64_C(1) << index % 64;
    if (is_marked(space, object) || __atomic_load_n(word, __ATOMIC_SEQ_CST) & bit) return;
    mark_bits(word, bit, true);
    flag_grey_region(space, region_of(space, object));
}

uintptr_t *greys_take(object_space *space, size_t *cursor, uintptr_t *objects, const uintptr_t *limit) {
    region *home = space_claim_next(space, cursor, REGION_OVERFLOWED);
    if (!home) *cursor = 0;
    if (!home || !region_flags_remove(space, home, REGION_OVERFLOWED)) return objects;
    size_t block = word_index(space, region_start(space, home)) / 64,
           end = block + space->region_bytes / BLOCK_BYTES;
    for (; block < end && objects + 64 <= limit; block++) {
        if (!__atomic_load_n(&space->greys[block], __ATOMIC_SEQ_CST)) continue;
        for (uint64_t bits = __atomic_exchange_n(&space->greys[block], 0, __ATOMIC_SEQ_CST); bits;
             bits &= bits - 1)
            *objects++ = (uintptr_t)word_address(space, block * 64 + (size_t)__builtin_ctzll(bits));
    }
    if (block < end) {
        flag_grey_region(space, home);
        --*cursor;
    }
    __atomic_sub_fetch(&space->grey_regions, 1, __ATOMIC_SEQ_CST);
    return objects;
}

void greys_forget(object_space *space) {
    size_t cursor = 0;
    for (uintptr_t ignored[256]; greys_remain(space);)
        greys_take(space, &cursor, ignored, ignored + COUNT_OF(ignored));
}

char *marked_region_start(const object_space *space, const region *of) {
    if (!of->marked_spanning) return region_start(space, of);
    return MIN(of->marked_spanning + size_of(space, of->marked_spanning), region_end(space, of));
}

size_t marked_bytes(const object_space *space, const region *of) {
    if (marked_region_start(space, of) == region_end(space, of)) return space->region_bytes;
    const uint64_t *words = &space->marks[word_index(space, region_start(space, of)) / 64];
    size_t count = 0;
    for (size_t i = 0; i < space->region_bytes / BLOCK_BYTES; i++)
        count += (size_t)__builtin_popcountll(words[i]);
    return count * WORD_BYTES;
}

void marks_clear(object_space *space, region *of) {
    memset(&space->marks[word_index(space, region_start(space, of)) / 64], 0, space->region_bytes / 64);
    of->marked_spanning = NULL;
}
