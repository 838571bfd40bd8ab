/* The mark bitmap (Handbook, section 2.4), with a bit set for every word of a marked object, not only its
 * first. Markers set bits in parallel and beside the mutators.
 *
 * So the live bytes of a region are a count of bits, its holes are the runs of zeros, and neither needs an
 * object to be read; dead objects are never read at all. A region that lies wholly inside one object has no
 * bits set, only `marked_spanning`. Outside a collection the bitmap is clear. */
#pragma once

#include "base/bits.h"
#include "regions/space.h"

static inline size_t word_index(const object_space *space, const void *address) {
    return (size_t)((const char *)address - space->start) / WORD_BYTES;
}

static inline char *word_address(const object_space *space, size_t index) {
    return space->start + index * WORD_BYTES;
}

/* The load is sequentially consistent, as shared marking is. One marker sets REGION_WATCHED and then tests an
 * ephemeron's key, while another marks the key and then tests the flag; one must see the other. */
static inline bool is_marked(const object_space *space, const void *object) {
    size_t index = word_index(space, object);
    return __atomic_load_n(&space->marks[index / 64], __ATOMIC_SEQ_CST) >> (index % 64) & 1;
}

/* Whether the current marking, once complete, lets the object live. */
static inline bool survives_marking(const object_space *space, reference to) {
    return !(flags_at(&space->view, to) & REGION_SNAPSHOT) || is_marked(space, object_at(&space->view, to));
}

ALWAYS_INLINE void mark_bits(uint64_t *word, uint64_t bits, bool shared) {
    if (shared)
        __atomic_fetch_or(word, bits, __ATOMIC_SEQ_CST);
    else
        *word |= bits;
}

void mark_across_blocks(object_space *space, char *object, size_t bytes, bool shared);

/* Two threads may mark the same object at once; nothing is counted, so no harm comes of it. */
ALWAYS_INLINE void mark_object(object_space *space, char *object, size_t bytes, bool shared) {
    size_t index = word_index(space, object), end_bit = index % 64 + bytes / WORD_BYTES;
    if (LIKELY(end_bit <= 64))
        mark_bits(&space->marks[index / 64], bit_span(index % 64, end_bit), shared);
    else
        mark_across_blocks(space, object, bytes, shared);
}

/* Takes back the marks of room in which no object was born. Markers may be running. */
static inline void unmark_unused(object_space *space, const char *start, const char *end) {
    bits_clear_shared(space->marks, word_index(space, start), word_index(space, end));
}

/* A second bitmap holds the objects that have been reached, but that no mark stack or SATB buffer had room
 * for. Adding to it cannot fail, so the stacks can be kept small. Any thread may call this. */
void grey_add(object_space *space, const char *object);

/* Takes the grey objects of one region, or as many as fit, and returns the end of what it has written.
 * `objects` must have room for at least 64. The cursor is the caller's own. */
uintptr_t *greys_take(object_space *space, size_t *cursor, uintptr_t *objects, const uintptr_t *limit);

static inline bool greys_remain(const object_space *space) {
    return __atomic_load_n(&space->grey_regions, __ATOMIC_SEQ_CST) != 0;
}

/* Empties the grey bitmap. No marker may be running. */
void greys_forget(object_space *space);

/* The functions below may be called only while no marker is running. */

/* The first address in the region that no object from an earlier one covers. */
char *marked_region_start(const object_space *space, const region *of);

/* Returns the first marked object at or after `from`, or `end`. `from` must not lie inside a marked
 * object. */
ALWAYS_INLINE char *next_marked(const object_space *space, const char *from, const char *end) {
    return word_address(space, bit_find(space->marks, word_index(space, from), word_index(space, end), true));
}

/* Walks the objects that begin in a stretch of memory: the marked ones, or all of a walkable stretch. */
typedef struct {
    char *object;
    const type_entry *type;
    size_t bytes;

    const object_space *space;
    char *run_end, *end; /* of the objects with no gap between them, and of the walk */
    const char *fetched;
    uint32_t header;
} object_walk;

static inline object_walk walk_objects(const object_space *space, char *from, char *end, bool only_marked) {
    return (object_walk){
        .object = from, .space = space, .run_end = only_marked ? from : end, .end = end, .fetched = from};
}

/* Finding the next object needs the size of this one, so the cache lines must be asked for well before. */
ALWAYS_INLINE bool walk_next(object_walk *walk) {
    enum { FETCHED_AHEAD_BYTES = 2048 };
    const object_space *space = walk->space;
    char *at = walk->object + walk->bytes;
    if (at >= walk->run_end) {
        if (at >= walk->end || (at = next_marked(space, at, walk->end)) == walk->end) return false;
        walk->run_end = word_address(
            space, bit_find(space->marks, word_index(space, at), word_index(space, walk->end), false));
    }
    for (walk->fetched = MAX(walk->fetched, at); walk->fetched < at + FETCHED_AHEAD_BYTES;
         walk->fetched += CACHE_LINE)
        __builtin_prefetch(walk->fetched);
    walk->object = at;
    /* Objects of one type tend to follow each other, and a predicted branch is quicker than the table. */
    uint32_t header = LOAD_RELAXED(header_of(at));
    if (header != walk->header) {
        walk->type = type_of(&space->types, at);
        walk->bytes = object_bytes(walk->type, at);
        walk->header = walk->type->tail ? 0 : header;
    }
    if (!walk->type) __builtin_unreachable(); /* no header is 0, so the first object looked its type up */
    return true;
}

/* Whether a marked object lies partly in the region and partly in another. */
static inline bool region_shares_an_object(const object_space *space, const region *of) {
    return of->marked_spanning || (index_of(space, of) + 1 < space->region_count && of[1].marked_spanning);
}

size_t marked_bytes(const object_space *space, const region *of);
void marks_clear(object_space *space, region *of);
