/* Extents: old objects that are packed end to end across the borders of regions. They are rgc's own
 * mechanism, built on first fit with a bitmap (Handbook, section 7.2).
 *
 * A region of its own wastes half of the room of an object just over half its size, and two objects to a
 * region waste a third. So old objects from an eighth of a region to eight regions are placed by first fit in
 * packed regions, each of which is 64 units and has one word that says which are free. Sweeping finds the
 * free units again. The invariant "black allocation" of old_allocator.h holds here too.
 *
 * Mutators and the collector's threads allocate extents, under the space's lock or in a pause. */
#pragma once

#include "regions/space.h"

enum { REGION_UNITS = 64, LEAST_EXTENT_UNITS = REGION_UNITS / 8, MOST_EXTENT_UNITS = REGION_UNITS * 8 };

/* There is a size class for each power of two from LEAST_EXTENT_UNITS to MOST_EXTENT_UNITS. */
enum { EXTENT_CLASSES = 7 };

typedef struct {
    object_space *space;
    size_t cursors[EXTENT_CLASSES]; /* by size class: the region at which a search begins */
    size_t free_bytes;              /* also read without the lock */
    size_t taken_bytes;             /* since the last marking ended */
    bool are_wanted;                /* extents were in demand; if not, sweeping makes holes instead */
    /* The heap has reached its size. Packed regions lie highest, and would go on creeping into fresh memory
     * while lower ones are free. It changes in pauses. */
    bool keeps_to_resident;
} extent_space;

/* An extent is zeroed or copied with no safepoint inside, so this bounds the delay to a pause however large
 * the regions are. */
#define MAX_EXTENT_BYTES (2 * MIB)

static inline size_t unit_bytes(const object_space *space) {
    return space->region_bytes / REGION_UNITS;
}

/* The bytes that an extent saves: the object's share of the space that is wasted when objects of its size
 * fill whole regions. 0 if the size is out of range, or if at most a sixteenth is wasted. */
static inline size_t extent_saving(const object_space *space, size_t bytes) {
    size_t unit = unit_bytes(space);
    if (bytes <= LEAST_EXTENT_UNITS * unit || bytes > MIN(MOST_EXTENT_UNITS * unit, MAX_EXTENT_BYTES))
        return 0;
    size_t span = align_up(bytes, space->region_bytes);
    return span % bytes > span / 16 ? span % bytes / (span / bytes) : 0;
}

static inline bool suits_extent(const object_space *space, size_t bytes) {
    return extent_saving(space, bytes) != 0;
}

typedef struct {
    size_t bytes;
    size_t spare_regions; /* to leave free */
    unsigned avoid;       /* no region with any of these flags */
} extent_request;

/* Both take the space's lock. extent_take returns memory that is not zeroed, or NULL if there is no room. */
char *extent_take(extent_space *extents, extent_request request);
bool extents_have_room(extent_space *extents, extent_request request);

/* Sweeping first finds the units that hold no mark, and then offers them for allocation. Offering takes the
 * space's lock. */
uint64_t extent_units_from_marks(const object_space *space, const region *packed);
void extents_offer(extent_space *extents, region *packed, uint64_t free_units);

/* In the pause that ends a marking: withdraws the free units of the snapshot. */
void extents_forget_snapshot(extent_space *extents);
