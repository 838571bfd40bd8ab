#include "tracing/sweep.h"

#include "regions/marks.h"

/* Smaller holes are not worth their upkeep where mixed pauses do most of the reclaiming. */
enum { MIN_HOLE_BESIDE_EVACUATION = 256 };

/* Evacuation cannot free a region with a pin, or with part of an object that also lies in another. */
static bool is_movable(const space *heap, region *swept) {
    spin_acquire(&swept->anchors_lock);
    bool pinned = swept->pinned_count;
    spin_release(&swept->anchors_lock);
    return !pinned && !region_shares_an_object(heap, swept);
}

static void forget_dead_large(space *heap, region *swept) {
    char *large = swept->large;
    if (!large || large == swept->marked_spanning ||
        (region_of(heap, large) == swept && is_marked(heap, large)))
        return;
    swept->large = NULL;
    SUB_RELAXED(&heap->large_count, 1);
}

static void count_region(heap_parts *parts, sweep *state, region *swept) {
    space *heap = &parts->space;
    size_t live = marked_bytes(heap, swept);
    forget_dead_large(heap, swept);
    ADD_RELAXED(live ? &state->kept_regions : &state->freed_regions, 1);
    if (live == 0) {
        pthread_mutex_lock(&heap->lock);
        space_release(heap, swept);
        pthread_mutex_unlock(&heap->lock);
        return;
    }
    space_set_used(heap, swept, live);
    ADD_RELAXED(&state->live_bytes, live);
    size_t percent = (live * 100 + heap->region_bytes - 1) / heap->region_bytes;
    bool movable = !swept->large && is_movable(heap, swept);
    STORE_RELAXED(&heap->live_percent[index_of(heap, swept)], (uint8_t)(percent | (movable ? 0 : UNMOVABLE)));
    if (movable) ADD_RELAXED(&state->movable_regions[percent], 1);
}

bool sweep_count_step(heap_parts *heap, const slice *turn, size_t *cursor, sweep *counts) {
    for (region *next; (next = space_claim_next(&heap->space, cursor, REGION_SNAPSHOT));) {
        count_region(heap, counts, next);
        if (slice_is_over(turn)) return false;
    }
    return true;
}

static reference find_holes(const space *heap, const region *swept, hole_policy holes) {
    if (holes == NO_HOLES || region_flags(heap, swept) & REGION_CHOSEN) return 0;
    if (holes == ALL_HOLES) return holes_from_marks(heap, swept, MIN_HOLE_BYTES);
    bool is_stuck = LOAD_RELAXED(&heap->live_percent[index_of(heap, swept)]) & UNMOVABLE;
    return is_stuck ? holes_from_marks(heap, swept, MIN_HOLE_BESIDE_EVACUATION) : 0;
}

bool sweep_clear_step(heap_parts *heap, const slice *turn, size_t *cursor, hole_policy holes) {
    for (region *next; (next = space_claim_next(&heap->space, cursor, REGION_SNAPSHOT));) {
        reference chain = find_holes(&heap->space, next, holes);
        marks_clear(&heap->space, next);
        region_flags_remove(&heap->space, next, REGION_SNAPSHOT | REGION_WATCHED);
        holes_offer(&heap->holes, next, chain);
        if (slice_is_over(turn)) return false;
    }
    return true;
}
