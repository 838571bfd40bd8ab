/* Makes and destroys a collector, reports its occupancy, and returns its spare memory; see collector.h. */
#include "collectors/collector.h"

#include "base/error.h"
#include "collectors/cycle.h"
#include "policy/heap_size.h"
#include "tracing/destructors.h"

/* Spare packets may take this share of the memory that is kept, as a divisor. More of them save
 * system calls. */
enum { SPARE_PACKET_SHARE = 128 };

bool collector_init(collector *gc) {
    const heap_config *config = &gc->parts.config;
    gc->kind = CONTAINER_OF(config->collector, const collector_kind, profile);
    if (!parts_init(&gc->parts)) return false;
    if (gc->kind->state_bytes && !(gc->state = metadata_zeroed(&gc->parts.meta, gc->kind->state_bytes)))
        return fail("out of memory for the heap's metadata");
    gc->cycle.slice_ns = MAX_SLICE_NS;
    gc->tenuring_threshold = config->max_tenuring_threshold;
    gc->costs = costs_at_start();
    gc->young_end_ns = collector_now_ns(gc);
    gc->kind->start(gc);
    return true;
}

void collector_destroy(collector *gc) {
    collector_drop_candidates(gc);
    metadata_free(&gc->parts.meta, gc->state, gc->kind->state_bytes);
    destructors_run_all(&gc->parts); /* while the loaded types are still there */
    anchors_destroy(&gc->parts.anchors);
    parts_destroy(&gc->parts);
}

rgc_occupancy collector_sample_occupancy(const collector *gc) {
    const object_space *space = &gc->parts.space;
    const young_generation *young = &gc->parts.young;
    bool has_eden = !LOAD_RELAXED(&gc->tlabs_are_old); /* otherwise its limit only spaces the pauses */
    size_t eden_limit = has_eden ? LOAD_RELAXED(&young->eden_limit) : 0,
           survivor_bytes = LOAD_RELAXED(&young->survivor_bytes),
           survivor_count = LOAD_RELAXED(&young->survivor_count),
           type_bytes = LOAD_RELAXED(&space->types.bytes);
    rgc_occupancy spaces = {.eden_bytes = LOAD_RELAXED(&young->eden_bytes),
                            .survivor_bytes = survivor_bytes,
                            .old_bytes = LOAD_RELAXED(&space->old_bytes),
                            .eden_capacity = eden_limit,
                            .survivor_capacity = has_eden ? LOAD_RELAXED(&gc->survivor_limit) : 0,
                            .old_capacity =
                                minus_or_zero(LOAD_RELAXED(&gc->capacity_bytes), eden_limit + survivor_bytes),
                            .metaspace_bytes = type_bytes,
                            .metaspace_capacity = MIN(align_up(type_bytes, MIB), space->types.limit_bytes),
                            .committed_bytes = LOAD_RELAXED(&space->resident_count) * space->region_bytes,
                            .eden_regions = minus_or_zero(LOAD_RELAXED(&young->region_count), survivor_count),
                            .survivor_regions = survivor_count,
                            .old_regions = LOAD_RELAXED(&space->old_count)};
    if (gc->kind->describe) gc->kind->describe(gc, &spaces);
    return spaces;
}

rgc_occupancy collector_occupancy(const collector *gc) {
    ASSERT_LOCKED_OR_IN_PAUSE(&gc->parts.space.lock);
    rgc_occupancy occupancy = collector_sample_occupancy(gc);
    size_t young_large = 0, surviving_large = 0, large = LOAD_RELAXED(&gc->parts.space.large_count);
    for (const region *each = gc->parts.young.regions; large && each; each = each->next_young) {
        young_large += each->large != NULL;
        surviving_large += each->large && each->is_survivor;
    }
    occupancy.eden_regions -= young_large - surviving_large;
    occupancy.survivor_regions -= surviving_large;
    occupancy.old_regions = minus_or_zero(occupancy.old_regions + young_large, large);
    occupancy.large_regions = large;
    if (!telemetry_wants_detail(gc->parts.telemetry)) return occupancy;
    occupancy.free_list_bytes = parts_hole_bytes(&gc->parts, false);
    occupancy.largest_free_chunk = holes_largest(&gc->parts.holes);
    return occupancy;
}

void collector_note_live(collector *gc, size_t live_bytes) {
    const marking_state *marking = &gc->parts.marking;
    gc->live_bytes = live_bytes;
    gc->lingering_bytes = minus_or_zero(LOAD_RELAXED(&marking->marked_bytes), marking->strong_bytes);
}

size_t collector_capacity_for(const collector *gc, size_t bytes) {
    return heap_capacity(&gc->parts.config, bytes, gc->lingering_bytes);
}

uint64_t collector_soft_cutoff(const collector *gc) {
    return soft_reference_cutoff(gc->parts.marking.oldest_soft, gc->parts.young.allocated_bytes,
                                 gc->live_bytes, space_bytes(&gc->parts.space));
}

void collector_shrink(collector *gc, rgc_thread *t, size_t keep_bytes) {
    ASSERT_RUNNING(t);
    ASSERT_OUTSIDE_PAUSE();
    heap_parts *parts = &gc->parts;
    keep_bytes = MAX(keep_bytes, parts->config.min_heap_bytes);
    while (space_shrink(&parts->space, keep_bytes)) thread_yield(t);
    while (packets_trim(&parts->packets, keep_bytes / SPARE_PACKET_SHARE / sizeof(packet))) thread_yield(t);
}
