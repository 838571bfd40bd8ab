/* g1: garbage-first collection (Detlefs and others, 2004). It has young pauses that hold a goal, concurrent
 * marking, and mixed pauses that take the most garbage first. This file is the young or mixed pause, which
 * its leader runs.
 *
 * A young pause copies under a time budget. If that runs out, the young regions become old where they lie.
 * And while copying does not pay, there is no eden at all: objects are born in the holes of old space, and
 * the pauses only steer the cycle. Both are rgc's own, and no part of the original. policy/young_plan.h
 * decides. */
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/g1/candidates.h"
#include "collectors/g1/plan.h"
#include "collectors/marking_stages.h"
#include "collectors/stop.h"
#include "tracing/promote.h"

/* A pinned object stays young, and costs each pause about this much, however small eden is. */
enum { NS_PER_PIN = 120 };

/* Visits to pins may take this share of the goal, as a divisor, but LEAST_PIN_VISITS are always allowed. */
enum { PIN_GOAL_DIVISOR = 2, LEAST_PIN_VISITS = 2048 };

/* A mixed pause is undone only when it takes this many times its prediction, so that one region
 * always fits. */
enum { MIXED_TOLERANCE = 3 };

/* A slice of the cycle takes at most this share of the pause goal, as a divisor. */
enum { SLICES_PER_GOAL = 8 };

static const size_t no_survivors[RGC_MAX_AGE + 1];

static void start(collector *gc) {
    const heap_config *config = &gc->parts.config;
    g1_of(gc)->young = young_controller_new(config->pause_goal_ns, config->workers);
    if (!config->generational) young_forbid_eden(&g1_of(gc)->young);
    gc->cycle.slice_ns = CLAMP(config->pause_goal_ns / SLICES_PER_GOAL, MIN_SLICE_NS, MAX_SLICE_NS);
    g1_plan_next_pause(gc, &(room_request){0}, no_survivors);
}

/* A compaction leaves whole regions free, and often ends a phase of the program. */
static void after_full(stop *s, size_t old_bytes_before) {
    (void)old_bytes_before;
    young_try_eden(&g1_of(s->gc)->young);
    g1_plan_next_pause(s->gc, &s->request, no_survivors);
}

static old_collection_set take_old_regions(collector *gc, unsigned needs) {
    if (!candidates_are_ready(gc) || remembering_has_overflowed(&gc->parts.remembering))
        return (old_collection_set){0};
    uint64_t budget_ns =
        needs & MUST_RECLAIM_OLD ? gc->parts.config.pause_goal_ns / 3 : g1_of(gc)->plan.old_budget_ns;
    size_t free_bytes = space_free_bytes(&gc->parts.space) + holes_bytes(&gc->parts.holes, true) / 2;
    old_collection_set old_part =
        candidates_take(gc, budget_ns, MAX(free_bytes / 2, MIN(free_bytes, gc->parts.space.region_bytes)),
                        needs & MUST_RECLAIM_OLD);
    if (!old_part.count && (!candidates_remain(gc) || needs & MUST_RECLAIM_OLD)) candidates_drop_all(gc);
    return old_part;
}

static unsigned useful_workers(const collector *gc) {
    const pause_plan *next_pause = &g1_of(gc)->plan;
    return next_pause->wakes_workers || !next_pause->budget_ns
               ? next_pause->workers
               : MIN(next_pause->workers, 1 + gc->parts.world.gang.volunteers);
}

/* A thread in a page fault keeps its core, and a worker that had to share one would hold up the rest. */
static unsigned workers_with_cores(const mutator_world *world, unsigned workers) {
    unsigned faulting_threads = world->prefaulting;
    return faulting_threads ? (unsigned)CLAMP(minus_or_zero(world->cpus, faulting_threads), 1, workers)
                            : workers;
}

static evacuation_result evacuate_under_budget(stop *s, const old_collection_set *old_part,
                                               bool starts_marking, unsigned needs) {
    collector *gc = s->gc;
    g1_state *g1 = g1_of(gc);
    uint64_t old_ns = (uint64_t)old_work_ns(gc, old_part->work);
    s->event.predicted_ns += old_ns;
    bool has_budget = g1->plan.budget_ns && !(needs & (MUST_TRACE | MUST_RECLAIM_OLD));
    unsigned workers = needs || old_part->count ? gc->parts.config.workers : useful_workers(gc);
    evacuation_plan plan = {
        .workers = has_budget ? workers_with_cores(&gc->parts.world, workers) : workers,
        .tenuring_threshold = starts_marking ? 0 : gc->tenuring_threshold,
        .survivor_bytes = gc->survivor_limit,
        .leaves_no_young = starts_marking || gc->tlabs_are_old,
        .pin_visits = MAX(gc->parts.config.pause_goal_ns / PIN_GOAL_DIVISOR / NS_PER_PIN, LEAST_PIN_VISITS),
        .budget_ns = has_budget ? MAX(g1->plan.budget_ns, MIXED_TOLERANCE * old_ns) : 0,
        .old_regions = old_part->regions,
        .old_count = old_part->count};
    evacuation_result result = collection_evacuate(s, &plan);
    work_clock_charge(&gc->parts.world.clock, result.pins * NS_PER_PIN);
    s->event.old_regions_taken = result.completed ? old_part->count : 0;
    if (!result.completed) candidates_give_up(gc, old_part);
    if (old_part->count && !candidates_remain(gc)) candidates_drop_all(gc);
    return result;
}

static void learn(stop *s, pause_sample *sample, const evacuation_result *result, unsigned needs) {
    collector *gc = s->gc;
    mutator_sample period = collection_note_promotion(s);
    uint64_t elapsed_ns = gc->young_end_ns - s->began_ns;
    sample->completed = result->completed;
    sample->workers = MAX(result->workers, 1);
    sample->mutators = (unsigned)CLAMP(gc->parts.young.tlab_owners, 1, gc->parts.config.cpus);
    sample->allocated_bytes = period.allocated_bytes;
    sample->mutator_ns = period.duration_ns;
    sample->copied_bytes = result->young_copied_bytes;
    sample->recopied_bytes = result->recopied_bytes;
    sample->promoted_bytes = s->event.promoted_bytes;
    if (!result->completed)
        sample->young_work = MIN(sample->young_work, evacuation_work(0, result->remembered_edges));
    sample->young_work += evacuation_work(result->young_copied_bytes, 0);
    sample->fixed_ns = MIN(result->roots_ns + result->pins * NS_PER_PIN, elapsed_ns);
    sample->variable_ns = elapsed_ns - sample->fixed_ns;
    costs_learn_pause(&gc->costs, sample);
    /* Memory outside the heap is growing faster than the heap, and only an eden lets a pause free any. */
    if (s->event.cause == RGC_CAUSE_EXTERNAL || s->event.cause == RGC_CAUSE_METASPACE)
        young_hasten_trial(&g1_of(gc)->young);
    g1_learn_young(gc, sample, needs & MUST_TRACE && !(needs & MUST_START_MARKING));
}

static void promote_all(stop *s, bool was_undone) {
    heap_parts *parts = &s->gc->parts;
    /* Promotion makes up for a lost field that refers to a young object, but not for one into a candidate. */
    if (remembering_has_overflowed(&parts->remembering)) candidates_drop_all(s->gc);
    s->event.promoted_in_place = was_undone || (parts->young.regions && !s->event.copied_bytes);
    s->event.promoted_bytes += promote_in_place(parts, has_candidates(s->gc));
    phase_ends(&s->clock, RGC_PHASE_RELEASE);
}

static bool marking_has_become_due(collector *gc) {
    old_space old = g1_view_old_space(gc);
    g1_of(gc)->marking_reason = g1_reason_for_marking(gc, &old);
    return g1_of(gc)->marking_reason != RGC_MARKING_NOT_STARTED && hooks_reconsider_marking(gc, true);
}

static void start_marking(stop *s, unsigned needs) {
    collector *gc = s->gc;
    g1_state *g1 = g1_of(gc);
    s->event.kind = RGC_PAUSE_INITIAL_MARK;
    s->event.decision.marking = needs & MUST_START_MARKING ? RGC_MARKING_REQUESTED
                                : g1->marking_reason       ? g1->marking_reason
                                : gc->hooks.marking.answer ? RGC_MARKING_IMPOSED
                                                           : RGC_MARKING_OVERDUE;
    candidates_drop_all(gc);
    old_space old = g1_view_old_space(gc);
    cycle_start(s, &old, needs);
    g1->young.eden.starved_ns = 0;
}

static void report_plan(stop *s) {
    const g1_state *g1 = g1_of(s->gc);
    rgc_decision *decision = &s->event.decision;
    bool is_overruled = !s->gc->tlabs_are_old &&
                        (s->gc->hooks.overrule_eden || (!g1->plan.has_eden && s->gc->hooks.overrule_ageing));
    decision->eden = is_overruled ? RGC_EDEN_IMPOSED : g1->plan.reason;
    decision->period_bytes = is_overruled ? s->gc->parts.young.eden_limit : g1->plan.period_bytes;
    decision->with_eden_ns = (uint64_t)g1->young.places.with_eden_ns;
    decision->without_eden_ns = (uint64_t)g1->young.places.without_eden_ns;
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    if (remembering_has_overflowed(&parts->remembering) && needs & MUST_TRACE) {
        collect_full(s, cause, false);
        return;
    }
    /* Objects age only in a pause that traces to the end. So when a policy sets the tenuring threshold, every
     * pause traces, and has no budget. */
    pause_plan *next_pause = &g1_of(gc)->plan;
    if (gc->hooks.overrule_ageing) next_pause->budget_ns = 0;
    bool starts_marking = gc->cycle.stage == IDLE && (gc->marking_is_due || needs & MUST_START_MARKING);
    if (starts_marking) candidates_drop_all(gc);
    old_collection_set old_part = take_old_regions(gc, needs);
    rgc_pause_kind kind = old_part.count ? RGC_PAUSE_MIXED : RGC_PAUSE_YOUNG;
    collection_begin(s, starts_marking ? RGC_PAUSE_INITIAL_MARK : kind, cause);
    region_map map = region_map_draw(s, old_part.regions, old_part.count);
    s->event.predicted_ns = next_pause->predicted_ns;

    pause_sample sample = {.traced = !remembering_has_overflowed(&parts->remembering) &&
                                     (!gc->tlabs_are_old || old_part.count),
                           .eden_was_full = parts->young.eden_bytes >= parts->young.eden_limit / 2,
                           .backlog_was_full = backlog_is_full(&parts->backlog),
                           .eden_bytes = parts->young.eden_bytes,
                           .survivor_bytes = young_aged_bytes(&parts->young),
                           .young_work = (double)parts->backlog.work,
                           .old_work = old_part.work};
    evacuation_result result = {0};
    if (sample.traced) result = evacuate_under_budget(s, &old_part, starts_marking, needs);
    if (!result.completed) promote_all(s, sample.traced);
    learn(s, &sample, &result, needs);
    if (!g1_of(gc)->young.places.has_eden && parts->young.regions) promote_all(s, false);
    region_map_report(s, map);

    /* With nothing young left, a cycle that this pause has made due need not wait for the next. */
    if (starts_marking || (!parts->young.regions && !result.completed && marking_has_become_due(gc)))
        start_marking(s, needs);
    g1_plan_next_pause(gc, &s->request, s->event.age_bytes);
    hooks_apply(s, sample.eden_bytes, s->event.promoted_bytes + parts->young.survivor_bytes);
    if (parts->config.generational && (gc->hooks.overrule_eden || gc->hooks.overrule_ageing))
        gc->tlabs_are_old = false;
    report_plan(s);
    collection_end(s);
    remark_now_if_asked(s);
}

const collector_kind g1_collector = {
    .profile = {.name = "g1",
                .log_name = "G1",
                .dialect = DIALECT_G1,
                .features = RECLAIMS | HAS_PAUSE_GOAL | MARKS_CONCURRENTLY | USES_WORKERS |
                            STARTS_BY_HEAP_USE | COLLECTS_OLD_IN_PARTS,
                .default_goal_ns = 2 * MILLISECOND},
    .state_bytes = sizeof(g1_state),
    .start = start,
    .collect_young = collect_young,
    .after_full = after_full,
    .room_steps = g1_room_steps,
    .stages = g1_stages,
    .stage_count = G1_STAGE_COUNT,
    .drop_candidates = candidates_drop_all,
    .collects_when_idle = true,
};
