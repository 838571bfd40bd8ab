/* Holes: the gaps between old objects that stay in place, as their regions offer them for allocation.
 *
 * A region offers its holes as runs of set bits in the hole map, so sweeping touches no object. A thread
 * claims the region by one atomic operation, takes holes in the order of their addresses, and offers the rest
 * again. Only the claiming thread, or a pause, touches a region's `holes` and its part of the map. The map
 * and the claims are rgc's own; regions/old_allocator.h fills the holes. */
#pragma once

#include "regions/space.h"

enum {
    MIN_HOLE_BYTES = 16,
    HOLE_HEAD_BYTES = 12,   /* a hole in a chain is a filler's first word, and a link */
    ROOMY_HOLE_BYTES = 128, /* most objects fit a hole of this size */
    FIXED_ALIGNMENT = 16
};

typedef struct {
    object_space *space;
    uint32_t era;             /* the holes that were taken in an earlier era are void; changes in pauses */
    size_t planned_old_bytes; /* beyond this, old space takes a fresh region only if no hole fits */
    size_t offered_bytes[2];  /* atomic: by whether the region's mean hole is roomy */
} hole_offers;

/* Offers the gaps of an old region that has no holes on offer, as its map has them now (see starts.h). The
 * first is for a region that a trace has been through, and passes over one that is nearly full. Any running
 * thread may. */
void holes_offer_swept(hole_offers *holes, region *owner);
void holes_offer_mapped(hole_offers *holes, region *owner);

/* Makes the one gap of a region a filler, and offers it. */
void holes_offer_gap(hole_offers *holes, char *start, char *end);

/* In a pause: renews a region's offer. */
void holes_offer_again(hole_offers *holes, const region *owner);

/* In a pause: withdraws the offers of all regions that have any of the flags, and begins a new era. */
void holes_forget(hole_offers *holes, unsigned flags);

static inline size_t holes_bytes(const hole_offers *holes, bool only_roomy) {
    return LOAD_RELAXED(&holes->offered_bytes[true]) +
           (only_roomy ? 0 : LOAD_RELAXED(&holes->offered_bytes[false]));
}

/* The largest hole of the regions that offer any, as it was when its region was swept. */
size_t holes_largest(const hole_offers *holes);

/* A fixed object is padded, so that the next one is aligned too. */
static inline size_t bytes_in_hole(size_t bytes, bool is_fixed) {
    return is_fixed ? align_up(bytes, FIXED_ALIGNMENT) : bytes;
}

/* A hole of this size has room for the object wherever it begins. */
static inline size_t bytes_sure_to_fit(size_t bytes, bool is_fixed) {
    return bytes + (is_fixed ? FIXED_ALIGNMENT - WORD_BYTES : 0);
}

/* In a pause: whether a mutator is sure to find a hole for an object of this size. */
bool holes_have_room(const hole_offers *holes, size_t bytes, bool is_fixed);

/* Fixed objects keep to regions of their own, so that the others can still be evacuated. */
typedef enum { MOVABLE_REGIONS, FIXED_REGIONS, ALL_REGIONS } region_choice;

typedef struct {
    size_t bytes;        /* a region whose holes are all smaller is passed over */
    size_t most_regions; /* the search gives up after passing over this many */
    bool in_pause;       /* otherwise a region is passed over while the rebuild may walk its holes */
    region_choice among;
} hole_search;

/* Claims a region with holes, searching from `*rover` on and around. NULL if none is found. The rover is left
 * where the search ended, so that the next one does not pass over the same regions. */
region *holes_claim(hole_offers *holes, size_t *rover, hole_search search);

/* Takes the claimed region's next hole, or NULL if it has no more. A hole of over twice `most_bytes` is
 * cut to that size. */
char *holes_take_next(hole_offers *holes, region *owner, size_t most_bytes, char **end);

/* Ends the claim, during which `taken_bytes` were taken. */
void holes_end_claim(hole_offers *holes, region *owner, size_t taken_bytes);

/* A chain of holes starts as NULL_REFERENCE. A gap under MIN_HOLE_BYTES only becomes a filler. */
static inline void hole_chain_add(reference *first_hole, char *start, char *end) {
    fill_gap(start, end);
    if (end - start < MIN_HOLE_BYTES) return;
    reference_write(&header_of(start)[2], *first_hole);
    *first_hole = reference_to(start);
}

static inline char *hole_chain_take(const object_space *space, reference *first_hole, char **end) {
    ASSERT(!reference_is_null(*first_hole));
    char *start = object_at(&space->view, *first_hole);
    *first_hole = reference_read(&header_of(start)[2]);
    *end = start + sizeof(rgc_bytes) + length_of(start);
    return start;
}

/* In a pause: makes a region walkable, by turning its runs of unmarked words into fillers. Returns those of
 * at least min_bytes as a chain. */
reference fill_unmarked(const object_space *space, const region *kept, size_t min_bytes);
