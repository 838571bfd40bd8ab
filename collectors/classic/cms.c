/* cms: a parallel young generation, and an old one that is marked and swept beside the mutators. Old objects
 * stay in place and promotion fills the holes between them, until a compaction is the only way on.
 *
 * This is mostly-concurrent mark-sweep (Printezis and Detlefs, 2000). The original marks by incremental
 * update, and rescans dirty cards at remark. This one shares g1's SATB marking instead. */
#include "collectors/classic/classic.h"
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/marking_stages.h"
#include "collectors/pacing.h"
#include "collectors/room.h"
#include "collectors/stop.h"

/* A cycle is expected to last this many young collections, counting the one that starts it. More starts
 * cycles earlier; fewer risks a concurrent mode failure. */
enum { PROMOTIONS_PER_CYCLE = 3 };

/* As in HotSpot, the first cycle waits until old space is this full, since there is little to
 * predict from. */
enum { FIRST_CYCLE_PERCENT = 50 };

/* The capacity of the heap that the live bytes call for. */
static size_t wanted_capacity(const collector *gc) {
    return collector_capacity_for(gc, gc->live_bytes);
}

static old_space view_old_space(const collector *gc) {
    size_t entering_bytes = (size_t)classic_of(gc)->average_promoted_bytes + gc->born_old_bytes;
    return (old_space){.capacity_bytes =
                           minus_or_zero(wanted_capacity(gc), young_total(classic_of(gc)->sizes)),
                       .old_bytes = classic_old_footprint(gc, true),
                       .live_bytes = gc->live_bytes,
                       .entered_bytes = gc->entered_bytes,
                       .entering_bytes = PROMOTIONS_PER_CYCLE * entering_bytes};
}

static size_t initiating_bytes(const collector *gc) {
    return classic_old_capacity(gc) * (size_t)gc->parts.config.initiating_percent / 100;
}

static bool should_start_marking(const collector *gc, size_t born_old_bytes) {
    if (gc->cycle.revivals.is_urgent) return true;
    if (gc->parts.config.initiating_percent >= 0 &&
        gc->parts.space.old_bytes + born_old_bytes >= initiating_bytes(gc))
        return true;
    if (gc->parts.config.initiating_only) return false;
    old_space old = view_old_space(gc);
    if (!gc->cycle.started &&
        (old.old_bytes + born_old_bytes) * 100 < old.capacity_bytes * FIRST_CYCLE_PERCENT)
        return false;
    return born_old_bytes || cycle_is_due(&gc->costs, &old);
}

/* Only a pause can start a cycle, so objects that are born old bring one on before old space is full. */
static void limit_pretenuring(collector *gc, size_t waiting_bytes) {
    size_t old_bytes = gc->parts.space.old_bytes;
    gc->born_old_limit -= minus_or_zero(gc->born_old_limit, waiting_bytes) / 2;
    if (gc->parts.config.initiating_percent >= 0 && old_bytes + waiting_bytes < initiating_bytes(gc))
        gc->born_old_limit = initiating_bytes(gc) - old_bytes;
}

/* This runs before and after every young collection, since there may never be a full one. While the heap can
 * grow, it does so rather than compact. */
static void resize(collector *gc, const room_request *wanted_room) {
    const heap_config *config = &gc->parts.config;
    size_t waiting_bytes = classic_waiting_bytes(gc, wanted_room);
    size_t young_bytes =
        young_bytes_under_cycles(config, wanted_capacity(gc), gc->live_bytes + waiting_bytes);
    size_t needed_bytes = classic_old_footprint(gc, true) + waiting_bytes + 2 * young_bytes;
    classic_set_sizes(gc, MAX(wanted_capacity(gc), needed_bytes), split_young(config, young_bytes));
    limit_pretenuring(gc, waiting_bytes);
}

/* The free lists are empty from remark until the sweep refills them, so that part of the cycle is paced to
 * end within one average promotion. */
static void set_pace(collector *gc) {
    old_space old = view_old_space(gc);
    size_t promotion_bytes = (size_t)classic_of(gc)->average_promoted_bytes;
    size_t runway_bytes = minus_or_zero(old.capacity_bytes, old.old_bytes + promotion_bytes);
    cycle_set_pace(gc, gc->cycle.stage > MARKING ? MIN(runway_bytes, promotion_bytes) : runway_bytes);
}

/* The initial mark follows, in the same stop, a young collection that has promoted every survivor. */
static void initial_mark(stop *s, unsigned needs) {
    collection_begin(s, RGC_PAUSE_INITIAL_MARK, RGC_CAUSE_CYCLE);
    old_space old = view_old_space(s->gc);
    cycle_start(s, &old, needs);
    collection_end(s);
    remark_now_if_asked(s);
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    collector *gc = s->gc;
    bool in_cycle = gc->cycle.stage != IDLE;
    resize(gc, &s->request);
    /* The last cycle may have ended since the last pause. */
    size_t born_old_bytes = s->request.born_old ? s->request.bytes : 0;
    gc->marking_is_due = !in_cycle && hooks_reconsider_marking(gc, should_start_marking(gc, born_old_bytes));
    bool starts_marking = !in_cycle && (gc->marking_is_due || needs & MUST_START_MARKING);
    if (!classic_may_scavenge(s, true,
                              in_cycle ? RGC_CAUSE_CONCURRENT_MODE_FAILURE : RGC_CAUSE_PROMOTION_GUARANTEE))
        return;
    scavenge done = classic_scavenge(s, cause, starts_marking);
    resize(gc, &s->request);
    gc->marking_is_due = !in_cycle && should_start_marking(gc, 0);
    classic_finish(s, &done);
    if (starts_marking && !s->compacted) initial_mark(s, needs);
    set_pace(gc);
}

static void start(collector *gc) {
    resize(gc, &(room_request){0});
}

static void after_full(stop *s, size_t old_bytes_before) {
    (void)old_bytes_before;
    resize(s->gc, &s->request);
}

enum { CLEARING_MARKS = SWEEPING + 1, STAGE_COUNT };

static const stage_row stages[STAGE_COUNT] = {
    MARKING_STAGES,
    [SWEEPING] = {RGC_PHASE_SWEEP, .work = sweep_slice, .finish = learn_from_sweep},
    [CLEARING_MARKS] = {RGC_PHASE_CLEAR, .work = clear_marks_slice},
};

/* A compaction that overtakes the cycle is what HotSpot calls a concurrent mode failure. */
static bool compact(room_search *search) {
    if (search->gc->cycle.stage != IDLE)
        collect_full(&search->stop, RGC_CAUSE_CONCURRENT_MODE_FAILURE, false);
    return room_by_compaction(search);
}

static bool is_sweeping(const collector *gc, const rgc_thread *t) {
    (void)t;
    return cycle_withholds_holes(gc);
}

/* Until the sweep, promotion finds no holes. Only a compaction could win back the fresh regions that it takes
 * instead, so it may not take them in every cycle. */
static bool room_waits_for_sweep(const room_search *search) {
    collector *gc = search->gc;
    if (!is_sweeping(gc, search->thread)) return false;
    space_lock(&gc->parts.space);
    size_t footprint_bytes = classic_old_footprint(gc, true);
    space_unlock(&gc->parts.space);
    /* The young generation keeps its own room, and the next promotion may exceed the average by all of it. */
    size_t needed_bytes = footprint_bytes + (size_t)classic_of(gc)->average_promoted_bytes +
                          search->request.bytes + 2 * young_total(classic_of(gc)->sizes);
    return needed_bytes > space_bytes(&gc->parts.space) || footprint_bytes > wanted_capacity(gc);
}

static bool finish_sweep(room_search *search) {
    cycle_stall_while(search->gc, search->thread, is_sweeping);
    return true; /* the allocation is tried again */
}

static const room_step room_steps[] = {
    {finish_sweep, .applies = room_waits_for_sweep},
    {room_by_young_pause, .in_pause = true},
    {compact, .in_pause = true},
    {0},
};

const collector_kind cms_collector = {
    .profile = {.name = "cms",
                .log_name = "Concurrent Mark Sweep",
                .dialect = DIALECT_CMS,
                .features = RECLAIMS | MARKS_CONCURRENTLY | USES_WORKERS | CAN_COPY_SERIALLY | HAS_GUARANTEE |
                            STARTS_BY_OLD_USE},
    .state_bytes = sizeof(classic_state),
    .start = start,
    .collect_young = collect_young,
    .after_full = after_full,
    .room_steps = room_steps,
    .stages = stages,
    .stage_count = STAGE_COUNT,
    .describe = classic_describe,
};
