/* The young generation: its regions, and the eden from which threads get their TLABs (thread-local allocation
 * buffers; Handbook, section 7.7).
 *
 * Invariant (walkable): in a pause, a young region is a sequence of objects and fillers from end to end. The
 * Handbook calls this heap parsability (section 7.6). */
#pragma once

#include "regions/space.h"

/* The fields change under the space's lock, or in a pause, unless they are atomic. The sizes are also read
 * without the lock. */
typedef struct {
    object_space *space;
    region *regions; /* eden and survivors, and every region of a young large object */
    size_t region_count, survivor_count;
    uint64_t span;  /* atomic: what is left of the gap or of the adjacent regions that eden is handing out */
    reference gaps; /* around pinned objects; eden fills them first */
    size_t gap_bytes;  /* the size of the gaps that the last pause gave to eden */
    size_t eden_bytes; /* atomic */
    size_t survivor_bytes;
    size_t kept_bytes;        /* those of them that the last pause did not copy: pinned and large objects */
    uint64_t allocated_bytes; /* atomic: the total since the heap was made, old space included */

    size_t wasted_bytes;  /* atomic: space in young regions that extents would have saved */
    size_t packing_bytes; /* atomic: how much more to pretenure into extents; see young_earn_packing */

    size_t eden_limit;       /* the collector sets these three in pauses */
    size_t wanted_gap_bytes; /* old regions with pins may join eden until its gaps reach this */
    size_t reserve_regions;  /* eden leaves this many regions free for evacuation */
    size_t tlab_owners; /* how many threads took a TLAB between the last two stops; only they share eden */
} young_generation;

/* Hands out at least min_bytes and at most *bytes, not zeroed, or NULL if eden is full. Threads cut their
 * pieces from the span with a compare-and-swap; only the one that finds it used up takes the lock. */
char *eden_take(young_generation *young, size_t min_bytes, size_t *bytes);

/* Returns the rest of a TLAB to eden, if nothing was handed out after it. Takes the lock. */
struct tlab;
void young_give_back(young_generation *young, struct tlab *buffer, const rgc_fast_state *fast);
void young_count_born_old(young_generation *young, size_t bytes);

/* A pause calls this after promotion in place, with the space that extents would have saved. Since objects of
 * those sizes are surviving, the next ones are pretenured into extents. */
void young_earn_packing(young_generation *young, size_t wasted_bytes);

/* Whether eden_take would find room, with eden empty. */
bool eden_has_room(const young_generation *young);

/* In a pause: whether the gaps that could take an object of this size come to a region or more. */
bool eden_has_gaps(const young_generation *young, size_t bytes);

/* The survivors whose fate shows whether ageing pays. Those that are kept in place would seem to have died,
 * since the next pause does not copy them either. */
static inline size_t young_aged_bytes(const young_generation *young) {
    return young->survivor_bytes - young->kept_bytes;
}

void young_add_region(young_generation *young, region *joining);

/* In a pause: frees the regions of the span that nobody has entered, makes the rest walkable, and takes back
 * the unused ends of the TLABs. */
void eden_close(young_generation *young, size_t unused_bytes);

/* In a pause: leaves the generation empty, and returns the list of its regions. */
region *young_take_all(young_generation *young);

/* A thread's TLAB. Its top and limit are in rgc_fast_state. */
typedef struct tlab {
    char *zeroed; /* the end of the zeroed part, which is the limit unless the poll is armed */
    char *end;
    size_t next_bytes; /* the size of the thread's next TLAB */
    bool was_taken;    /* since the last stop */
} tlab;

/* A thread without a TLAB has this top. It is above every limit, so inline allocation fails. */
#define NO_TLAB ((uintptr_t)1 << 62)

/* Gives up the rest of the TLAB, and returns its size. The poll stays as it is. */
size_t tlab_retire(tlab *buffer, rgc_fast_state *fast);
