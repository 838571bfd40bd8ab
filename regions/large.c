/* The steps of allocating a large object: reserve its regions, zero them, and publish them. */
#include "regions/large.h"

#include <string.h>

#include "regions/extents.h"
#include "regions/starts.h"

char *large_reserve(object_space *space, size_t bytes, size_t spare_regions) {
    size_t count = align_up(bytes, space->region_bytes) / space->region_bytes;
    space_lock(space);
    region *first_region = space->free_count >= count + spare_regions ? space_take_run(space, count) : NULL;
    space_unlock(space);
    return first_region ? region_start(space, first_region) : NULL;
}

/* Fresh pages are zero already. But a thread that faults one in while it runs holds up any pause, so those of
 * an object up to this size are touched at once. A larger object may never be used in full, and would take
 * long. */
#define MOST_TOUCHED_BYTES (8 * MIB)

void large_zero(const object_space *space, char *object, size_t bytes) {
    bool has_fresh_pages = false;
    for (size_t done = 0; done < bytes; done += space->region_bytes) {
        if (region_of(space, object + done)->dirty)
            memset(object + done, 0, MIN(space->region_bytes, bytes - done));
        else
            has_fresh_pages = true;
    }
    if (has_fresh_pages && bytes <= MOST_TOUCHED_BYTES)
        space_touch_regions(space, region_of(space, object), region_of(space, object + bytes - 1) + 1);
}

void large_publish(young_generation *young, char *object, size_t bytes, bool born_old) {
    INVARIANT(complete,
              !flags_of(young->space, object) && (*header_of(object) || caller_is_alone_in_pause()));
    object_space *space = young->space;
    fill_gap(object + bytes, object + align_up(bytes, space->region_bytes));
    space_lock(space);
    for (size_t done = 0; done < bytes; done += space->region_bytes) {
        region *covered = region_of(space, object + done);
        covered->large = object;
        covered->used_bytes = (uint32_t)MIN(space->region_bytes, bytes - done);
        ADD_RELAXED(&space->large_count, 1);
        if (born_old)
            space_make_old(space, covered);
        else
            young_add_region(young, covered);
    }
    starts_note_spanning(space, object, bytes);
    if (!born_old) ADD_RELAXED(&young->wasted_bytes, extent_saving(space, bytes));
    if (!born_old) ADD_RELAXED(&young->eden_bytes, bytes);
    ADD_RELAXED(&young->allocated_bytes, bytes);
    space_unlock(space);
}

void large_cancel(object_space *space, char *object, size_t bytes) {
    ASSERT_ALONE_IN_PAUSE();
    for (size_t done = 0; done < bytes; done += space->region_bytes)
        space_release(space, region_of(space, object + done));
}

void large_offer_rest(hole_offers *holes, region *of) {
    holes_offer_gap(holes, region_start(holes->space, of) + of->used_bytes, region_end(holes->space, of));
}
