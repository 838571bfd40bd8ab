/* Sizes g1's heap and eden, and decides when marking starts. It runs in pauses; see plan.h. */
#include "collectors/g1/plan.h"

#include "base/inject.h"
#include "collectors/g1/candidates.h"
#include "collectors/pacing.h"
#include "policy/generations.h"

static bool has_fixed_eden(const heap_config *config) {
    return config->young_bytes || config->new_ratio;
}

/* Flags about ageing mean nothing unless every pause traces. */
static bool ages_by_hotspot_rules(const collector *gc) {
    const heap_config *config = &gc->parts.config;
    return has_fixed_eden(config) || config->survivor_ratio || config->tenuring_threshold_is_set ||
           config->target_survivor_is_set;
}

static heap_figures figures_of(const collector *gc) {
    const heap_parts *parts = &gc->parts;
    return (heap_figures){.limit_bytes = space_bytes(&parts->space),
                          .capacity_bytes = gc->capacity_bytes,
                          .reserve_bytes = g1_of(gc)->reserve_bytes,
                          .live_bytes = gc->live_bytes,
                          .old_region_bytes = space_old_region_bytes(&parts->space),
                          .hole_bytes = parts_hole_bytes(parts, false) + parts->extents.free_bytes +
                                        g1_of(gc)->candidates.hole_bytes,
                          .survivor_bytes = parts->young.survivor_bytes,
                          .free_bytes = space_free_bytes(&parts->space)};
}

old_space g1_view_old_space(const collector *gc) {
    ASSERT_ALONE_IN_PAUSE();
    const pause_plan *next_pause = &g1_of(gc)->plan;
    heap_figures figures = figures_of(gc);
    old_space old = old_space_in(&figures, next_pause->wanted_bytes);
    old.entered_bytes = gc->entered_bytes;
    old.has_candidates = g1_of(gc)->candidates.count != 0;
    old.entering_bytes = (size_t)((double)next_pause->period_bytes * MIN(gc->costs.old_per_byte, 1));
    return old;
}

static young_room view_young_room(const collector *gc) {
    heap_figures figures = figures_of(gc);
    young_room room = young_room_in(&figures, &gc->costs);
    room.free_bytes += gc->parts.young.gap_bytes;
    return room;
}

static young_duties duties_of(const collector *gc) {
    return (young_duties){.has_candidates = candidates_remain(gc),
                          .must_copy = ages_by_hotspot_rules(gc) || gc->hooks.overrule_ageing ||
                                       gc->hooks.overrule_eden};
}

void g1_learn_young(collector *gc, const pause_sample *sample, bool wants_young) {
    young_room room = view_young_room(gc);
    young_duties duties = duties_of(gc);
    duties.must_copy |= wants_young;
    young_controller *young = &g1_of(gc)->young;
    young_learn(young, &gc->costs, sample, &room, duties);
    if (injected(INJECT_PLACEMENT) && !duties.must_copy && !young->eden_is_forbidden)
        young->places.has_eden = !young->places.has_eden, young->places.bytes_until_trial = SIZE_MAX;
}

size_t g1_missing_free_bytes(const collector *gc) {
    heap_figures figures = figures_of(gc);
    return missing_free_bytes(&figures, g1_of(gc)->plan.wanted_bytes, !gc->tlabs_are_old);
}

void g1_size_heap(collector *gc) {
    const object_space *space = &gc->parts.space;
    gc->capacity_bytes = MIN(collector_capacity_for(gc, gc->live_bytes), space_bytes(space));
    heap_figures figures = figures_of(gc);
    g1_of(gc)->reserve_bytes = reserve_regions_for(&figures, space->region_bytes) * space->region_bytes;
}

rgc_marking_reason g1_reason_for_marking(const collector *gc, const old_space *old) {
    ASSERT_ALONE_IN_PAUSE();
    if (gc->cycle.stage != IDLE) return RGC_MARKING_NOT_STARTED;
    int percent = gc->parts.config.initiating_percent;
    if (percent < 0 && cycle_is_due(&gc->costs, old)) return RGC_MARKING_FOR_ROOM;
    if (old->has_candidates) return RGC_MARKING_NOT_STARTED;
    if (gc->cycle.revivals.is_urgent) return RGC_MARKING_FOR_READERS;
    if (percent >= 0)
        return old->old_bytes * 100 >= space_bytes(&gc->parts.space) * (size_t)percent
                   ? RGC_MARKING_IMPOSED
                   : RGC_MARKING_NOT_STARTED;
    return eden_is_starved(&g1_of(gc)->young.eden, &gc->costs, old->old_bytes) ? RGC_MARKING_FOR_EDEN
                                                                               : RGC_MARKING_NOT_STARTED;
}

/* The mixed pauses need a part of the runway too. */
void g1_set_pace(collector *gc) {
    heap_figures figures = figures_of(gc);
    size_t runway_bytes = runway_left(&figures, g1_of(gc)->plan.wanted_bytes);
    cycle_set_pace(gc, has_candidates(gc) ? runway_bytes / 2 : runway_bytes);
}

static void follow_hotspot_flags(collector *gc, const size_t *age_bytes) {
    const heap_config *config = &gc->parts.config;
    pause_plan *next_pause = &g1_of(gc)->plan;
    gc->survivor_limit =
        next_pause->period_bytes / (config->survivor_ratio ? config->survivor_ratio : DEFAULT_SURVIVOR_RATIO);
    if (has_fixed_eden(config)) {
        young_sizes sizes = split_young(config, young_generation_bytes(config, gc->capacity_bytes));
        next_pause->period_bytes = sizes.eden_bytes;
        next_pause->reason = RGC_EDEN_IMPOSED;
        next_pause->backlog_limit =
            MAX(next_pause->backlog_limit, remembering_backlog_for(sizes.eden_bytes / 2));
        gc->survivor_limit = sizes.survivor_bytes;
    }
    next_pause->tenuring_threshold = dynamic_tenuring_threshold(config, age_bytes, gc->survivor_limit);
    next_pause->budget_ns = 0;
}

void g1_plan_next_pause(collector *gc, const room_request *wanted_room, const size_t *age_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    g1_state *g1 = g1_of(gc);
    heap_parts *parts = &gc->parts;
    g1_size_heap(gc);
    young_room room = view_young_room(gc);
    g1->plan = young_plan(&g1->young, &gc->costs, &room, duties_of(gc));
    gc->survivor_limit = g1->plan.period_bytes / 2;
    if (ages_by_hotspot_rules(gc)) follow_hotspot_flags(gc, age_bytes);
    gc->tlabs_are_old = !g1->plan.has_eden && !parts->young.regions;
    /* If old space could take the regions of the next trial, a tight heap might never get its eden back. */
    size_t kept_bytes = g1->reserve_bytes + (gc->tlabs_are_old ? g1->plan.wanted_bytes : 0);
    parts->young.reserve_regions = (kept_bytes + parts->space.region_bytes / 2) / parts->space.region_bytes;
    gc->tenuring_threshold = g1->plan.tenuring_threshold;
    parts->young.wanted_gap_bytes = g1->plan.has_eden ? g1->plan.period_bytes : 0;
    parts->young.eden_limit = g1->plan.period_bytes;
    parts->backlog.limit = g1->plan.backlog_limit;
    /* Objects that are born old bring on a pause as eden does, since only a pause can start a cycle. */
    gc->born_old_limit = wanted_room->bytes + g1->plan.period_bytes;
    if (gc->tlabs_are_old) parts->young.packing_bytes = MAX(parts->young.packing_bytes, gc->born_old_limit);
    gc->born_old_above = parts->config.pretenure_bytes ? parts->config.pretenure_bytes : SIZE_MAX;

    old_space old = g1_view_old_space(gc);
    parts->holes.planned_old_bytes = old.capacity_bytes;
    g1->marking_reason = g1_reason_for_marking(gc, &old);
    gc->marking_is_due = g1->marking_reason != RGC_MARKING_NOT_STARTED;
    g1_set_pace(gc);
}
