/* Sweeping, and clearing the marks, in slices on any running thread; see sweep.h. */
#include "tracing/sweep.h"

#include "regions/marks.h"
#include "regions/starts.h"
#include "tracing/pinned.h"

static bool keeps_extents(const heap_parts *parts, const region *swept) {
    return swept->is_packed && parts->extents.are_wanted;
}

/* An extent that was taken during the marking may end in a region outside the snapshot, and so unmarked. */
static bool shares_a_new_extent(const object_space *space, const region *swept) {
    return swept->is_packed && index_of(space, swept) + 1 < space->region_count &&
           LOAD_RELAXED(&swept[1].packed_spanning) && !(region_flags(space, &swept[1]) & REGION_SNAPSHOT);
}

/* Evacuation cannot free a region with part of an object that also lies in another. Nor can it free one with
 * a pin, but it can give a sparse one to eden, if there is an eden. */
static bool is_movable(const heap_parts *parts, region *swept) {
    const object_space *space = &parts->space;
    spin_acquire(&swept->anchors_lock);
    notes_of(parts, swept)->had_pins = swept->pinned_count != 0;
    spin_release(&swept->anchors_lock);
    bool suits_eden = parts->young.wanted_gap_bytes && pinned_region_is_sparse(space, swept);
    bool is_unmovable = notes_of(parts, swept)->had_pins && !suits_eden;
    return !is_unmovable && !keeps_extents(parts, swept) && !region_shares_an_object(space, swept) &&
           !shares_a_new_extent(space, swept);
}

static void forget_dead_large(object_space *space, region *swept) {
    char *large = swept->large;
    if (!large || large == swept->marked_spanning ||
        (region_of(space, large) == swept && is_marked(space, large)))
        return;
    swept->large = NULL;
    SUB_RELAXED(&space->large_count, 1);
}

/* Returns its live bytes. */
static size_t sweep_region(heap_parts *parts, region *swept) {
    object_space *space = &parts->space;
    size_t live = marked_bytes(space, swept);
    forget_dead_large(space, swept);
    if (live == 0) {
        space_lock(space);
        space_release(space, swept);
        space_unlock(space);
        return 0;
    }
    space_set_used(space, swept, live);
    starts_keep_marked(space, swept);
    size_t percent = (live * 100 + space->region_bytes - 1) / space->region_bytes;
    bool movable = !swept->large && !swept->is_fixed && is_movable(parts, swept);
    STORE_RELAXED(&space->live_percent[index_of(space, swept)],
                  (uint8_t)(percent | (movable ? 0 : UNMOVABLE)));
    swept->holes.bytes = 0;
    if (keeps_extents(parts, swept))
        extents_offer(&parts->extents, swept, extent_units_from_marks(space, swept));
    else
        holes_offer_swept(&parts->holes, swept);
    return live;
}

bool sweep_step(heap_parts *parts, const slice *turn, size_t *cursor, size_t *live_bytes) {
    ASSERT_RUNNING(turn->thread);
    for (region *next; (next = space_claim_next(&parts->space, cursor, REGION_SNAPSHOT));) {
        ADD_RELAXED(live_bytes, sweep_region(parts, next));
        if (slice_is_over(turn, parts->space.region_bytes / BYTES_SWEPT_PER_NS)) return false;
    }
    return true;
}

bool clear_marks_step(heap_parts *parts, const slice *turn, size_t *cursor) {
    ASSERT_RUNNING(turn->thread);
    ASSERT(!parts->space.allocates_black);
    for (region *next; (next = space_claim_next(&parts->space, cursor, REGION_SNAPSHOT));) {
        marks_clear(&parts->space, next);
        region_flags_remove(&parts->space, next, REGION_SNAPSHOT | REGION_WATCHED);
        if (slice_is_over(turn, parts->space.region_bytes / BYTES_SWEPT_PER_NS)) return false;
    }
    return true;
}
