/* Allocation in old space: from the holes between objects that stay in place, and from fresh regions.
 *
 * An allocator bumps a pointer through one hole at a time, as in Immix (Blackburn and McKinley, 2008). But
 * its holes are exact to the word: it takes a batch of neighbouring ones into bins, and picks one by
 * segregated fits (Handbook, section 7.4). Each worker has an allocator for what it promotes, and each
 * mutator one for objects that are born old.
 *
 * Invariant (black allocation): while the space `allocates_black`, whatever is put into a region of the
 * snapshot is marked, or sweeping would take it for a hole. A mutator's object is marked before another
 * thread can see it, so no marker reads memory that a mutator has just written. */
#pragma once

#include "regions/holes.h"

enum { HOLE_CLASSES = 64 };

/* Only one thread at a time may use an allocator. It is empty when zeroed. */
typedef struct {
    _Alignas(CACHE_LINE) char *top;
    char *end, *begin; /* of the hole being filled; the objects below `begin` are settled */
    char *marked_end;  /* of a TLAB that was marked in advance, or NULL */
    uint32_t era;      /* in which its holes were taken */
    size_t rover;      /* the region at which its next search starts */
    size_t unreported_bytes;
    size_t taken_bytes; /* a running total of the room that it has taken, whether that found a use or not */
    region *last_fresh; /* of which it has taken only a part */
    region *fresh;      /* the regions taken since old_allocator_finish */

    /* Each size class has a chain of holes, and a bit that is set while the chain is not empty. */
    uint64_t filled_classes;
    reference bins[HOLE_CLASSES];
    uint32_t class_bytes[HOLE_CLASSES];
} old_allocator;

typedef struct {
    size_t bytes;
    size_t batch_bytes;   /* how much to take, for later objects too; in whole words */
    size_t spare_regions; /* to leave free */
    bool in_pause;
    bool keeps_to_plan; /* it fails rather than let old space outgrow `planned_old_bytes` */
    bool is_fixed;      /* its holes are aligned, and their regions become fixed */
} hole_request;

/* Begins a TLAB of at most that size at `top`, and returns its end. The allocator must be settled. */
char *old_allocator_open_tlab(hole_offers *holes, old_allocator *allocator, size_t most_bytes);

/* Marks and counts the objects that were allocated since the last call, and ends the TLAB if there is one.
 * The objects need not be complete. */
void old_allocator_settle(hole_offers *holes, old_allocator *allocator);

/* Both settle, and move on to a hole with room for the object. The first looks only in the allocator's bins.
 */
bool old_allocator_next_hole(hole_offers *holes, old_allocator *allocator, size_t bytes);
bool old_allocator_refill(hole_offers *holes, old_allocator *allocator, hole_request request);

/* The bytes in the allocator's bins that are sure to fit an object of this size. */
size_t old_allocator_room(const hole_offers *holes, const old_allocator *allocator, size_t bytes);

/* Leaves the regions walkable and their byte counts right. Returns the bytes allocated since the last call.
 */
size_t old_allocator_finish(hole_offers *holes, old_allocator *allocator);

/* Replaces old_allocator_finish in a pause that is undone. The caller has already turned all that was
 * allocated into fillers. */
void old_allocator_abandon(hole_offers *holes, old_allocator *allocator);
