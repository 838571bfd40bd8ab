/* parallel: serial's design on many threads (Flood and others, 2001), with a young generation that sizes
 * itself toward the pause goal first and toward throughput second. policy/adaptive.h decides how. */
#include "collectors/classic/classic.h"

typedef struct {
    classic_state classic;
    adaptive_history history;
} parallel_state;

static adaptive_history *history_of(const collector *gc) {
    return &((parallel_state *)gc->state)->history;
}

/* The most that the young generation can have. The heap follows its live bytes, unless `gc-time-ratio` asks
 * for throughput instead. */
static size_t room_for_young(const collector *gc, const room_request *wanted_room) {
    const heap_config *config = &gc->parts.config;
    size_t capacity_bytes =
        collector_capacity_for(gc, gc->live_bytes + classic_waiting_bytes(gc, wanted_room));
    return classic_room_for_young(gc, config->gc_time_ratio_is_set ? config->heap_bytes : capacity_bytes,
                                  wanted_room);
}

/* Old space keeps its size while the heap can grow or shrink instead. */
static void set_young(collector *gc, size_t young_bytes) {
    classic_set_sizes(gc, classic_old_capacity(gc) + young_bytes,
                      adapt_split(&gc->parts.config, young_bytes, history_of(gc)));
}

/* What has been learnt about the young generation outlasts a full collection, but a program that asks for one
 * gets the memory back. */
static void after_full(stop *s, size_t old_bytes_before) {
    collector *gc = s->gc;
    const room_request *wanted_room = &s->request;
    if (s->event.cause != RGC_CAUSE_EXPLICIT)
        adaptive_learn_full(history_of(gc), gc->young_end_ns - s->began_ns);
    size_t learnt_bytes = young_total(classic_of(gc)->sizes);
    classic_after_full(s, old_bytes_before);
    size_t most_bytes =
        wanted_room->bytes ? room_for_young(gc, wanted_room) : young_total(classic_of(gc)->sizes);
    if (history_of(gc)->samples) set_young(gc, MIN(learnt_bytes, most_bytes));
}

static void adapt(collector *gc, const scavenge *done, unsigned last_threshold) {
    const heap_config *config = &gc->parts.config;
    adaptive_learn(history_of(gc), done);
    size_t young_bytes = young_total(classic_of(gc)->sizes);
    /* Garbage in old space can stop the young generation from growing, but only live data shrinks it. */
    set_young(gc, MIN(adapt_young_bytes(config, young_bytes, gc->capacity_bytes, history_of(gc)),
                      MAX(young_bytes, room_for_young(gc, &(room_request){0}))));
    gc->tenuring_threshold =
        adapt_tenuring_threshold(config, last_threshold, gc->tenuring_threshold, history_of(gc));
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    collector *gc = s->gc;
    if (!classic_may_scavenge(s, false, RGC_CAUSE_PROMOTION_GUARANTEE)) return;
    unsigned threshold = gc->tenuring_threshold;
    scavenge done = classic_scavenge(s, cause, false);
    /* A collection that the program asks for says nothing about the size of eden. Nor does one that is
     * spent on pins, which a larger eden would only scatter over more regions. */
    if (gc->parts.config.adaptive_sizes && !needs && !done.is_mostly_pins && !s->event.evacuation_failed)
        adapt(gc, &done, threshold);
    classic_finish(s, &done);
}

const collector_kind parallel_collector = {
    .profile = {.name = "parallel",
                .log_name = "Parallel",
                .dialect = DIALECT_PARALLEL,
                .features = RECLAIMS | HAS_PAUSE_GOAL | USES_WORKERS | HAS_GUARANTEE | ADAPTS_SIZES,
                .default_goal_ns = 200 * MILLISECOND},
    .state_bytes = sizeof(parallel_state),
    .start = classic_start,
    .collect_young = collect_young,
    .after_full = after_full,
    .room_steps = classic_room_steps,
    .describe = classic_describe,
};
