/* The arithmetic of shares.h. */
#include "policy/shares.h"

#include "base/basics.h"
#include "policy/tuned.h"

/* The young generation may take this share of the slack. More means fewer pauses, but more cycles. */
TUNED young_share = 0.6;

/* This share of the heap is the reserve. More makes evacuation fail less often, but leaves less room. */
TUNED reserve_share = 1.0 / 32;

/* A heap that is nearly all live gives up its reserve, or allocation would be refused too soon. */
size_t reserve_regions_for(const heap_figures *heap, size_t region_bytes) {
    size_t regions = (size_t)((double)heap->capacity_bytes * reserve_share) / region_bytes + 1;
    return MIN(regions, (heap->limit_bytes - heap->live_bytes) / 4 / region_bytes);
}

static size_t usable_bytes(const heap_figures *heap) {
    return minus_or_zero(heap->capacity_bytes, heap->reserve_bytes);
}

static size_t old_bytes(const heap_figures *heap) {
    return minus_or_zero(heap->old_region_bytes, heap->hole_bytes);
}

young_room young_room_in(const heap_figures *heap, const cost_model *costs) {
    size_t slack_bytes = minus_or_zero(usable_bytes(heap), heap->live_bytes);
    size_t free_bytes = minus_or_zero(usable_bytes(heap), heap->old_region_bytes + 2 * heap->survivor_bytes);
    bool room_is_in_holes = heap->hole_bytes >= slack_bytes / 2;
    bool can_grow = heap->capacity_bytes < heap->limit_bytes;
    if (can_grow && !room_is_in_holes) /* for eden's sake */
        free_bytes = MIN(MAX(free_bytes, slack_bytes / 8), heap->free_bytes);
    return (young_room){.free_bytes = free_bytes,
                        .most_bytes = (size_t)((double)slack_bytes * young_share),
                        .live_bytes = costs->cycle_ns == 0 ? old_bytes(heap) : heap->live_bytes,
                        .slack_bytes = slack_bytes,
                        .can_grow = can_grow,
                        .is_all_holes = !free_bytes && heap->hole_bytes};
}

old_space old_space_in(const heap_figures *heap, size_t wanted_bytes) {
    return (old_space){.capacity_bytes = minus_or_zero(usable_bytes(heap), wanted_bytes),
                       .old_bytes = old_bytes(heap),
                       .live_bytes = heap->live_bytes};
}

/* Candidates withhold their holes, so mutators without an eden are left half of those. */
size_t missing_free_bytes(const heap_figures *heap, size_t wanted_bytes, bool has_eden) {
    size_t missing_bytes = minus_or_zero(heap->old_region_bytes + wanted_bytes, usable_bytes(heap));
    return has_eden ? missing_bytes : MIN(missing_bytes, heap->hole_bytes / 2);
}

/* The young generation's regions are no runway: old objects in them would shrink eden, so that more is
 * promoted, and only mixed pauses could win them back. A cycle that has overrun its runway keeps a little, or
 * every allocation would wait for its end. */
size_t runway_left(const heap_figures *heap, size_t wanted_bytes) {
    size_t limit_bytes = minus_or_zero(usable_bytes(heap), wanted_bytes);
    return MAX(minus_or_zero(limit_bytes, old_bytes(heap)),
               minus_or_zero(limit_bytes, heap->live_bytes) / 32);
}
