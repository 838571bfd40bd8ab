#include "collectors/classic.h"

#include "collectors/stop.h"

/* The barrier's log may take this share of the heap, as a divisor, before it brings on a collection. */
enum { LOG_SHARE = 32, LEAST_LOGGED_SLOTS = 1 << 17 };

/* How much of a new sample enters the average promotion. */
#define PROMOTION_WEIGHT 0.25

/* The young share of the room while the program fills the heap. Each full collection leaves about that much
 * for the next, so a larger divisor means fewer of them, but more young ones. */
enum { FILLING_YOUNG_DIVISOR = 8 };

/* Copying less than this is quicker on one thread. */
#define BYTES_PER_WORKER (64 * KIB)

void classic_set_sizes(collector *gc, young_sizes sizes) {
    heap_parts *heap = &gc->heap;
    gc->sizes = sizes;
    gc->survivor_limit = sizes.survivor_bytes;
    gc->old_limit = minus_or_zero(gc->capacity_bytes, young_total(sizes));
    heap->young.eden_limit = sizes.eden_bytes;
    gc->born_old_above =
        MIN(sizes.eden_bytes, heap->config.pretenure_bytes ? heap->config.pretenure_bytes : SIZE_MAX);
    gc->born_old_above =
        MAX(gc->born_old_above, heap->config.pretenure_bytes ? 0 : heap->space.region_bytes / 2);
}

void classic_resize(collector *gc, const room_request *waiting) {
    heap_parts *heap = &gc->heap;
    const heap_config *config = &heap->config;
    size_t old_bytes = heap->space.old_count * heap->space.region_bytes;
    size_t needed =
        old_bytes + (is_large(&heap->space, waiting->bytes) || waiting->born_old ? waiting->bytes : 0);
    gc->capacity_bytes = MIN(classic_capacity(config, needed), space_bytes(&heap->space));
    size_t young_bytes = young_generation_bytes(config, gc->capacity_bytes);
    /* Old space takes over young regions, and keeps room for all that the rest could promote. */
    if (!config->young_bytes)
        young_bytes = MIN(young_bytes, minus_or_zero(gc->capacity_bytes, needed) /
                                           (gc->is_filling ? FILLING_YOUNG_DIVISOR : 2));
    classic_set_sizes(gc, split_young(config, young_bytes));

    /* With a fixed young size, what old space cannot hold counts against eden, and never takes the
     * survivors'. */
    bool overflows = config->young_bytes && old_bytes > gc->old_limit;
    heap->young.reserve_regions = overflows ? 2 * gc->sizes.survivor_bytes / heap->space.region_bytes : 0;
    heap->logs.debt_limit = MAX(gc->capacity_bytes / LOG_SHARE / sizeof(edge), LEAST_LOGGED_SLOTS);
}

bool classic_may_scavenge(stop *s, size_t min_hole_bytes) {
    collector *gc = s->gc;
    const young_generation *young = &gc->heap.young;
    if (gc->heap.logs.lost) return false;
    s->guarantee_room_bytes = minus_or_zero(gc->old_limit, collector_old_footprint(gc, min_hole_bytes));
    s->guarantee =
        promotion_guarantee(&gc->heap.config, s->guarantee_room_bytes,
                            young->eden_bytes + young->survivor_bytes, (size_t)gc->average_promoted_bytes);
    return s->guarantee != RGC_GUARANTEE_REFUSED;
}

scavenge classic_scavenge(stop *s, rgc_cause cause, bool promotes_all) {
    collector *gc = s->gc;
    heap_parts *heap = &gc->heap;
    const heap_config *config = &heap->config;
    collection_begin(s, promotes_all ? RGC_PAUSE_INITIAL_MARK : RGC_PAUSE_YOUNG, cause);
    collection_report_regions(s, NULL);
    scavenge done = {.eden_bytes = heap->young.eden_bytes};
    size_t useful_workers = (heap->young.eden_bytes + heap->young.survivor_bytes) / BYTES_PER_WORKER;
    evacuation_plan plan = {
        .workers = config->parallel_young ? (unsigned)CLAMP(useful_workers, 1, config->workers) : 1,
        .tenuring_threshold = promotes_all ? 0 : gc->tenuring_threshold,
        .survivor_bytes = gc->survivor_limit,
        .leaves_no_young = promotes_all};
    evacuation_result result = collection_evacuate(s, &plan);

    done.survived_bytes = result.promoted_bytes + heap->young.survivor_bytes;
    done.mutator_ns = collection_note_promotion(s);
    done.promotion_failed = s->event.evacuation_failed =
        result.failed || heap->space.old_bytes > gc->old_limit;
    double weight = MAX(PROMOTION_WEIGHT, 1.0 / (double)(gc->counts.young_pauses + 1));
    gc->average_promoted_bytes += ((double)result.promoted_bytes - gc->average_promoted_bytes) * weight;
    gc->tenuring_threshold = dynamic_tenuring_threshold(config, result.age_bytes, gc->survivor_limit);
    return done;
}

void classic_finish(stop *s, const scavenge *done) {
    collector_apply_hooks(s, done->eden_bytes, done->survived_bytes);
    collection_end(s);
}
