/* Decides which regions with pins are young, and moves them into eden; see pinned.h. */
#include "tracing/pinned.h"

#include "regions/marks.h"
#include "regions/starts.h"
#include "tracing/mark.h"
#include "tracing/sweep.h"

/* A region is sparse if less than this share of it is live, as a divisor. Eden skips gaps under
 * MIN_EDEN_GAP_BYTES: smaller ones would waste less memory, but need more TLAB refills. */
enum { SPARSE_DIVISOR = 2, MIN_EDEN_GAP_BYTES = 256 };

/* Once old space has over 1/IDLE_HOLES_DIVISOR of the heap in holes, a pause may visit VISITS_UNDER_PRESSURE
 * times as many pins as it can afford. Longer young pauses are then better than a run of full collections. */
enum { VISITS_UNDER_PRESSURE = 16, IDLE_HOLES_DIVISOR = 8 };

/* Making regions young after a compaction costs a second marking. So it is done only for at least this many
 * regions, and this share of the old ones, as a divisor. */
enum { MIN_REJUVENATED_REGIONS = 8, REJUVENATED_DIVISOR = 4 };

/* One region in this many stays old: with none free, its holes are the only room for promotion. */
enum { STAYS_OLD_PERIOD = 4 };

void pin_census_add(pin_census *pins, size_t count) {
    if (count) pins->pins[63 - __builtin_clzll(count)] += count;
}

pin_allowance pin_allowance_for(const heap_parts *parts, const pin_census *pins, size_t visits,
                                size_t field_visits) {
    if (holes_bytes(&parts->holes, true) > space_bytes(&parts->space) / IDLE_HOLES_DIVISOR)
        visits *= VISITS_UNDER_PRESSURE;
    pin_allowance allowance = {1, minus_or_zero(visits, field_visits)};
    for (size_t log = 0; log < COUNT_OF(pins->pins) && pins->pins[log] <= allowance.left; log++)
        allowance = (pin_allowance){2 * allowance.border, allowance.left - pins->pins[log]};
    return allowance;
}

bool pin_allowance_take(pin_allowance *allowance, size_t count) {
    if (count < allowance->border) return true;
    if (count >= 2 * allowance->border || count > allowance->left) return false;
    allowance->left -= count;
    return true;
}

bool pinned_region_is_sparse(const object_space *space, const region *pinned) {
    return pinned->used_bytes < space->region_bytes / SPARSE_DIVISOR;
}

/* A dense young region stays young while its objects keep dying. An old one joins only if eden wants gaps. */
bool pinned_region_suits_eden(const heap_parts *parts, const region *pinned, size_t live_bytes) {
    bool is_sparse = live_bytes < parts->space.region_bytes / SPARSE_DIVISOR;
    if (region_flags(&parts->space, pinned) & REGION_YOUNG)
        return is_sparse || live_bytes < pinned->used_bytes;
    return is_sparse && parts->young.gap_bytes < parts->young.wanted_gap_bytes;
}

void pinned_region_join_eden(heap_parts *parts, region *pinned, size_t live_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    if (region_flags(&parts->space, pinned) & REGION_OLD) {
        space_set_used(&parts->space, pinned, 0);
        SUB_RELAXED(&parts->space.old_count, 1);
        region_end_packing(pinned);
    }
    starts_keep_marked_in_eden(&parts->space, pinned);
    pinned->used_bytes = (uint32_t)live_bytes;
    pinned->is_survivor = false;
    young_add_region(&parts->young, pinned);
    STORE_RELAXED(&parts->young.survivor_bytes, parts->young.survivor_bytes + live_bytes);
    parts->young.kept_bytes += live_bytes;
    for (reference gaps = fill_unmarked(&parts->space, pinned, MIN_EDEN_GAP_BYTES);
         !reference_is_null(gaps);) {
        char *end, *gap = hole_chain_take(&parts->space, &gaps, &end);
        hole_chain_add(&parts->young.gaps, gap, end);
        parts->young.gap_bytes += (size_t)(end - gap);
    }
}

#define EACH_OLD_REGION(each, space)                                                                         \
    for (region *each = (space)->regions; each < (space)->regions + (space)->accessible; each++)             \
        if (region_flags(space, each) & REGION_OLD)

static bool is_held_by_pins(const object_space *space, const region *old_region) {
    return old_region->pinned_count && !old_region->is_fixed && pinned_region_is_sparse(space, old_region);
}

static bool is_worth_a_marking(const object_space *space) {
    size_t held = 0;
    EACH_OLD_REGION(each, space) held += is_held_by_pins(space, each);
    return held >= MAX(MIN_REJUVENATED_REGIONS, space->old_count / REJUVENATED_DIVISOR);
}

/* False if the marks miss an object. The compaction may have kept one because it had no memory to list the
 * weak reference to it. */
static bool mark_again(heap_parts *parts, rgc_thread *t, unsigned workers) {
    marking_start(parts, workers, 0, false);
    marking_finish(parts, &(slice){t, NO_DEADLINE, true}, workers);
    marking_forget(parts);
    size_t marked = 0;
    EACH_OLD_REGION(each, &parts->space) marked += marked_bytes(&parts->space, each);
    return marked == parts->space.old_bytes;
}

static void relabel(heap_parts *parts) {
    object_space *space = &parts->space;
    size_t sparse_count = 0;
    holes_forget(&parts->holes, REGION_OLD);
    extents_forget_snapshot(&parts->extents);
    EACH_OLD_REGION(each, space) {
        if (!is_held_by_pins(space, each) || region_shares_an_object(space, each) ||
            sparse_count++ % STAYS_OLD_PERIOD == 0) {
            starts_keep_marked(space, each);
            holes_offer_swept(&parts->holes, each);
            continue;
        }
        pinned_region_join_eden(parts, each, each->used_bytes);
        marks_clear(space, each);
    }
}

typedef struct {
    heap_parts *parts;
    remembering_notes notes;
} edge_search;

static void remember_if_young(void *context, edge field) {
    edge_search *young_edges = context;
    const object_space *space = &young_edges->parts->space;
    if (flags_at(&space->view, edge_target(space, field)) & REGION_YOUNG)
        remembering_note(&young_edges->parts->remembering, &young_edges->notes, field, false);
}

static void remember_young_edges(heap_parts *parts) {
    const object_space *space = &parts->space;
    edge_search young_edges = {.parts = parts};
    EACH_OLD_REGION(each, space) {
        object_walk walk =
            walk_objects(space, marked_region_start(space, each), region_end(space, each), true);
        while (walk_next(&walk)) visit_fields(walk.type, walk.object, remember_if_young, &young_edges);
    }
    remembering_hand_in_notes(&parts->remembering, &young_edges.notes);
    ranges_unsettle_all(&parts->roots.ranges);
}

void pinned_regions_return_to_eden(heap_parts *parts, rgc_thread *t, unsigned workers) {
    ASSERT_ALONE_IN_PAUSE();
    if (!parts->anchors.in_use || !is_worth_a_marking(&parts->space)) return;
    if (mark_again(parts, t, workers)) {
        relabel(parts);
        remember_young_edges(parts);
    }
    clear_marks_step(parts, &(slice){t, NO_DEADLINE, true}, &(size_t){0});
}
