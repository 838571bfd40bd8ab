/* g1: young pauses that hold a goal, concurrent marking, and mixed pauses that take the most garbage first.
 *
 * A young pause copies under a budget. If that runs out, or if nearly everything has been surviving, the
 * young regions become old where they lie. policy/pause_model.h decides which, and how large eden is. */
#include "collectors/candidates.h"
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/stop.h"
#include "tracing/promote.h"

/* Of the room above old space, eden may take the first share, and the second while a cycle needs the rest. */
#define EDEN_SHARE 0.6
#define EDEN_SHARE_IN_CYCLE 0.25

/* Where the heap can grow, eden stays under this for each worker, or the live bytes. */
#define MODEST_EDEN_BYTES (16 * MIB)

#define WORTH_WAKING_NS (250.0 * MICROSECOND)

/* The reserve for evacuation, as a divisor of the heap, and at most. */
enum { RESERVE_DIVISOR = 32 };
#define MAX_RESERVE_BYTES (64 * MIB)

/* A pinned object stays young, and costs each pause about this much, however small eden is. */
enum { NS_PER_PIN = 80 };

/* Holes smaller than this are not counted as room. */
enum { USEFUL_HOLE_BYTES = 1024, HOLES_PER_FREE_BYTE = 3 };

/* A mixed pause is undone only when it takes this many times its prediction, so that one region always fits.
 */
enum { MIXED_TOLERANCE = 3 };

static bool has_fixed_eden(const heap_config *config) {
    return config->young_bytes || config->new_ratio;
}

/* Flags about ageing mean nothing unless every pause traces. */
static bool ages_by_hotspot_rules(const collector *gc) {
    const heap_config *config = &gc->heap.config;
    return has_fixed_eden(config) || config->survivor_ratio || config->tenuring_threshold_is_set ||
           config->target_survivor_is_set || gc->hooks.tenuring_threshold;
}

static size_t reserve_bytes(const collector *gc) {
    return gc->heap.young.reserve_regions * gc->heap.space.region_bytes;
}

static size_t free_region_bytes(const collector *gc) {
    return minus_or_zero(gc->capacity_bytes,
                         reserve_bytes(gc) + gc->heap.space.old_count * gc->heap.space.region_bytes);
}

static size_t usable_hole_bytes(const collector *gc) {
    return holes_bytes(&gc->heap.holes, gc->fills_holes ? MIN_HOLE_BYTES : USEFUL_HOLE_BYTES);
}

static old_space view_old_space(const collector *gc) {
    /* Holes may not fit what is promoted, and eden cannot use them, so they count only beside free regions.
     */
    size_t counted_hole_bytes = MIN(usable_hole_bytes(gc), HOLES_PER_FREE_BYTE * free_region_bytes(gc));
    return (old_space){.capacity_bytes = minus_or_zero(gc->capacity_bytes, reserve_bytes(gc)),
                       .old_bytes = minus_or_zero(gc->heap.space.old_count * gc->heap.space.region_bytes,
                                                  counted_hole_bytes),
                       .live_bytes = gc->counts.live_bytes,
                       .next_promotion_bytes = gc->heap.young.eden_limit / 2}; /* eden needs room too */
}

/* A heap that is nearly all live gives up its reserve, or allocation would be refused too soon. */
static void size_heap(collector *gc) {
    const heap_config *config = &gc->heap.config;
    const space *heap = &gc->heap.space;
    size_t live_bytes = gc->counts.live_bytes,
           eden_bytes =
               MIN(gc->pauses.worthwhile_bytes, MAX(MODEST_EDEN_BYTES * config->workers, live_bytes));
    size_t wanted =
        live_bytes + old_space_slack(&gc->cycle.model, live_bytes) + MAX(eden_bytes, config->young_bytes);
    gc->capacity_bytes = MIN(MAX(wanted, config->min_heap_bytes), space_bytes(heap));
    size_t reserve =
        MIN(gc->capacity_bytes / RESERVE_DIVISOR, MAX(MAX_RESERVE_BYTES, gc->heap.young.eden_limit / 4));
    gc->heap.young.reserve_regions =
        MIN(reserve / heap->region_bytes + 1, (space_bytes(heap) - live_bytes) / 4 / heap->region_bytes);
}

static size_t max_eden_bytes(const collector *gc) {
    size_t room = minus_or_zero(free_region_bytes(gc), gc->heap.young.survivor_bytes);
    if (gc->capacity_bytes < space_bytes(&gc->heap.space)) /* the capacity is only a wish */
        room = MIN(MAX(room, gc->capacity_bytes / 4), space_free_bytes(&gc->heap.space));
    bool in_cycle = gc->cycle.stage != IDLE || gc->candidates.any_chosen || gc->marking_is_due;
    return (size_t)((double)room * (in_cycle ? EDEN_SHARE_IN_CYCLE : EDEN_SHARE));
}

static bool should_start_marking(const collector *gc, const old_space *old) {
    if (gc->cycle.stage != IDLE || gc->candidates.any_chosen) return false;
    int percent = gc->heap.config.initiating_percent;
    if (percent >= 0) return old->old_bytes * 100 >= space_bytes(&gc->heap.space) * (size_t)percent;
    return cycle_is_due(&gc->cycle.model, old);
}

/* Old regions get half of a mixed pause, and more when space is short. */
static double old_share(const collector *gc, const old_space *old) {
    if (!gc->candidates.any_chosen || gc->cycle.stage != IDLE) return 0;
    return old->old_bytes + old->capacity_bytes / 8 > old->capacity_bytes ? 0.75 : 0.5;
}

static void follow_hotspot_flags(collector *gc, const size_t *age_bytes) {
    const heap_config *config = &gc->heap.config;
    pause_plan *plan = &gc->plan;
    gc->survivor_limit =
        plan->eden_bytes / (config->survivor_ratio ? config->survivor_ratio : DEFAULT_SURVIVOR_RATIO);
    if (has_fixed_eden(config)) {
        young_sizes sizes = split_young(config, young_generation_bytes(config, gc->capacity_bytes));
        plan->eden_bytes = sizes.eden_bytes;
        plan->slot_limit = MAX(plan->slot_limit, sizes.eden_bytes / 16);
        gc->survivor_limit = sizes.survivor_bytes;
    }
    plan->tenuring_threshold = dynamic_tenuring_threshold(config, age_bytes, gc->survivor_limit);
    plan->budget_ns = 0;
}

static void plan_next_pause(collector *gc, const room_request *waiting, const size_t *age_bytes) {
    heap_parts *heap = &gc->heap;
    size_heap(gc);
    old_space old = view_old_space(gc);
    gc->marking_is_due = should_start_marking(gc, &old);
    cycle_set_pace(gc, old.old_bytes);

    /* Only copies can go into holes. */
    bool has_holes_to_fill = gc->fills_holes && usable_hole_bytes(gc) > free_region_bytes(gc) / 4;
    if (ages_by_hotspot_rules(gc) || (has_holes_to_fill && gc->pauses.mode == IN_PLACE))
        gc->pauses.mode = TRACING;
    gc->plan = pause_model_plan(&gc->pauses, &(pause_room){max_eden_bytes(gc), old_share(gc, &old)});
    gc->survivor_limit = gc->plan.eden_bytes / 2;
    if (ages_by_hotspot_rules(gc)) follow_hotspot_flags(gc, age_bytes);
    gc->tenuring_threshold = gc->plan.tenuring_threshold;
    heap->young.eden_limit = gc->plan.eden_bytes;
    heap->logs.debt_limit = gc->plan.slot_limit;
    /* Objects that are born old bring on a pause as eden does, since only a pause can start a cycle. */
    gc->born_old_limit = waiting->bytes + gc->plan.eden_bytes;
    gc->born_old_above = heap->config.pretenure_bytes ? heap->config.pretenure_bytes : SIZE_MAX;
}

static void resize(collector *gc, const room_request *waiting) {
    plan_next_pause(gc, waiting, (size_t[RGC_MAX_AGE + 1]){0});
}

static old_set take_old_regions(collector *gc, unsigned needs) {
    if (!candidates_are_ready(gc)) return (old_set){0};
    uint64_t budget_ns = needs & MUST_RECLAIM_OLD ? gc->pauses.goal_ns / 3 : gc->plan.old_budget_ns;
    size_t free_bytes = space_free_bytes(&gc->heap.space);
    old_set taken =
        candidates_take(gc, budget_ns, MAX(free_bytes / 2, MIN(free_bytes, gc->heap.space.region_bytes)));
    if (!taken.count && (!gc->candidates.count || needs & MUST_RECLAIM_OLD)) candidates_drop_all(gc);
    return taken;
}

/* Stopped mutators join a pause at once, but waking a thread takes as long as a short one lasts. */
static unsigned useful_workers(const collector *gc, uint64_t old_ns) {
    unsigned workers = old_ns ? gc->heap.config.workers : gc->plan.workers;
    bool is_short = MIN(gc->pauses.serial_ns + (double)old_ns, (double)gc->plan.budget_ns) < WORTH_WAKING_NS;
    return is_short && gc->plan.budget_ns ? MIN(workers, 1 + gc->heap.world.gang.volunteers) : workers;
}

static evacuation_result evacuate_under_budget(stop *s, const old_set *old, bool starts_marking,
                                               unsigned needs) {
    collector *gc = s->gc;
    uint64_t old_ns = (uint64_t)(old->work * gc->pauses.ns_per_work);
    s->event.predicted_ns += old_ns;
    s->event.old_regions_taken = old->count;
    bool has_budget = gc->plan.budget_ns && !(needs & (MUST_TRACE | MUST_RECLAIM_OLD));
    evacuation_plan plan = {.workers = needs ? gc->heap.config.workers : useful_workers(gc, old_ns),
                            .tenuring_threshold = starts_marking ? 0 : gc->tenuring_threshold,
                            .survivor_bytes = gc->survivor_limit,
                            .leaves_no_young = starts_marking,
                            .budget_ns = has_budget ? MAX(gc->plan.budget_ns, MIXED_TOLERANCE * old_ns) : 0,
                            .old_regions = old->regions};
    evacuation_result result = collection_evacuate(s, &plan);
    for (region *undone = old->regions; !result.completed && undone; undone = undone->next)
        remsets_drop(&gc->heap.remsets, undone);
    if (old->count && !gc->candidates.count) candidates_drop_all(gc);
    return result;
}

static void learn(stop *s, pause_sample *sample, const evacuation_result *result) {
    const uint64_t *phase_ns = s->event.phase_ns;
    sample->completed = result->completed;
    sample->workers = MAX(result->workers, 1);
    sample->copied_bytes = result->young_copied_bytes;
    sample->recopied_bytes = result->recopied_bytes;
    uint64_t elapsed_ns = s->clock.since_ns - s->event.start_ns;
    sample->fixed_ns = MIN(phase_ns[RGC_PHASE_ROOTS] + result->pins * NS_PER_PIN, elapsed_ns);
    sample->variable_ns = elapsed_ns - sample->fixed_ns;
    sample->mutator_ns = collection_note_promotion(s);
    sample->ns_per_old_garbage_byte =
        cycle_ns_per_garbage_byte(&s->gc->cycle.model, s->gc->capacity_bytes, s->gc->counts.live_bytes);
    pause_model_learn(&s->gc->pauses, sample, s->gc->capacity_bytes);
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    collector *gc = s->gc;
    heap_parts *heap = &gc->heap;
    if (heap->logs.lost && needs & MUST_TRACE) {
        collect_full(s, cause, false);
        return;
    }
    bool starts_marking = gc->cycle.stage == IDLE && (gc->marking_is_due || needs & MUST_START_MARKING);
    if (starts_marking || heap->logs.lost) candidates_drop_all(gc);
    old_set old = take_old_regions(gc, needs);
    collection_begin(s,
                     starts_marking ? RGC_PAUSE_INITIAL_MARK
                     : old.count    ? RGC_PAUSE_MIXED
                                    : RGC_PAUSE_YOUNG,
                     cause);
    collection_report_regions(s, old.regions);
    s->event.predicted_ns = gc->plan.predicted_ns;

    pause_sample sample = {.traced = !heap->logs.lost && (gc->plan.traces || old.count || needs & MUST_TRACE),
                           .was_due = heap->young.eden_bytes >= heap->young.eden_limit / 2 ||
                                      logs_want_pause(&heap->logs),
                           .eden_bytes = heap->young.eden_bytes,
                           .survivor_bytes = heap->young.survivor_bytes,
                           .slots = heap->logs.debt,
                           .old_work = old.work};
    evacuation_result result = {0};
    if (sample.traced) result = evacuate_under_budget(s, &old, starts_marking, needs);
    if (!result.completed) {
        s->event.promoted_bytes = promote_in_place(heap, gc->candidates.any_chosen);
        s->event.promoted_in_place = true;
        phase_ends(&s->clock, RGC_PHASE_RELEASE);
    }
    learn(s, &sample, &result);

    /* With nothing young left, a cycle that this pause has made due need not wait for the next. */
    old_space view = view_old_space(gc);
    if (starts_marking ||
        (!result.completed && !gc->hooks.start_marking && should_start_marking(gc, &view))) {
        s->event.kind = RGC_PAUSE_INITIAL_MARK;
        gc->cycle.thorough = needs & MUST_BE_THOROUGH;
        cycle_start(s, &view);
    }
    plan_next_pause(gc, &s->request, s->event.age_bytes);
    collector_apply_hooks(s, sample.eden_bytes, s->event.promoted_bytes + heap->young.survivor_bytes);
    collection_end(s);
    cycle_mark_now_if_asked(s);
}

const recipe g1_recipe = {resize, collect_young, .marks_concurrently = true, .evacuates_old = true};
