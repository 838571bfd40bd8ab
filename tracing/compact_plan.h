/* Where a compaction puts each marked object.
 *
 * As in the Compressor (Kermany and Petrank, 2006), an object's new address is its block's offset plus the
 * marked words before it in the block. No forwarding word is written, so regions are updated and moved in one
 * pass.
 *
 * The objects that begin in one block move together. `offsets` first holds how many words the last of them
 * overhangs the block (see marker.c). Planning replaces that with the block's offset, or 0 if it stays.
 *
 * An object that gains a hash word by moving has the bit of its first word set in `greys`, which marking has
 * left clear. Those bits count as marked words. */
#pragma once

#include "base/bits.h"
#include "regions/marks.h"
#include "tracing/parts.h"

typedef struct {
    heap_parts *parts;
    char *free;            /* where the next block's objects go */
    reference first_moved; /* every object below this one stays in place */

    size_t cursor;
    bool is_shared;
    bool objects_grow;
} compaction;

/* Before planning: the objects that begin in this one's block will stay in place. */
static inline void plan_to_keep(object_space *space, const char *object) {
    space->offsets[word_index(space, object) / 64] |= BLOCK_STAYS;
}

/* Fills in `offsets`, the gaps in the hole map, and each region's `used_bytes` and `compact_from`. Sets
 * `has_kept` where a hash may still depend on the region's salt. */
void plan_compaction(compaction *compacting);

/* The tables from which an object's new address is computed. Hot loops keep a copy in registers. */
typedef struct {
    const object_space *space;
    const uint64_t *marks;   /* indexed by reference_block, as are the next two */
    const uint64_t *growing; /* NULL if no object grows */
    const uint32_t *offsets;
    reference first_moved;
} moves;

static inline moves planned_moves(const compaction *compacting) {
    const object_space *space = &compacting->parts->space;
    size_t first_block = reference_block(reference_to(space->start));
    return (moves){space, (uint64_t *)((uintptr_t)space->marks - first_block * sizeof *space->marks),
                   compacting->objects_grow
                       ? (uint64_t *)((uintptr_t)space->greys - first_block * sizeof *space->greys)
                       : NULL,
                   (uint32_t *)((uintptr_t)space->offsets - first_block * sizeof *space->offsets),
                   compacting->first_moved};
}

ALWAYS_INLINE reference moved_to(const moves *planned, reference from) {
    uint32_t offset =
        reference_is_below(from, planned->first_moved) ? 0 : planned->offsets[reference_block(from)];
    if (!offset) return from;
    uint64_t earlier = (UINT64_C(1) << reference_word_in_block(from)) - 1;
    if (UNLIKELY(planned->growing))
        offset += (uint32_t)__builtin_popcountll(planned->growing[reference_block(from)] & earlier);
    return reference_from_number(
        offset + (uint32_t)__builtin_popcountll(planned->marks[reference_block(from)] & earlier));
}

ALWAYS_INLINE bool grows(const moves *planned, reference from) {
    return planned->growing && bit_is_set(planned->growing, reference_number(from));
}
