/* Identity hashes, by address-based hashing (Bacon and others, 2002).
 *
 * Hashing an object only sets a bit in its header, and the hash is computed from its address. When such an
 * object first moves, its copy is one word longer and holds the hash there.
 *
 * Addresses are used again, so rgc adds a salt of its own to the hash. A region draws one when its first
 * object is hashed, and keeps it while any hash depends on it. Around pinned objects that may last for many
 * collections, so the header also holds the low bits of the collection count.
 *
 * Running threads hash objects; only pauses and sweeping take a salt away. */
#pragma once

#include "regions/space.h"

/* Returns the object's identity hash, which is never 0. */
uint64_t object_hash(object_space *space, char *object);

static inline bool is_hashed_by_address(uint32_t header) {
    return (header & (HEADER_HASHED | HEADER_HASH_WORD)) == HEADER_HASHED;
}

/* Gives a new object, which must never move, its hash word at once. `bytes` is its size without that word. */
void pad_with_hash_word(const object_space *space, char *object, size_t bytes);

/* Appends the hash word to `copy`, the first copy of an object that was hashed by its address. `bytes` is the
 * object's size without that word. */
void append_hash_word(const object_space *space, const char *original, char *copy, size_t bytes);
