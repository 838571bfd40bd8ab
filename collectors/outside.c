/* Turns the growth of memory outside the heap into collections, on the mutators; see outside.h. */
#include "collectors/outside.h"

#include "collectors/pacing.h"
#include "collectors/requests.h"

/* The slack is the growth that brings on a major collection: more slack trades memory for fewer of them. It
 * is at least this, except that for metadata it never exceeds 1/SMALL_HEAP_DIVISOR of the heap. */
static const size_t least_slack_bytes[] = {[OUTSIDE_DECLARED] = 64 * MIB, [OUTSIDE_METADATA] = 4 * MIB};
enum { SMALL_HEAP_DIVISOR = 2 };

static const rgc_cause causes[] = {
    [OUTSIDE_DECLARED] = RGC_CAUSE_EXTERNAL, [OUTSIDE_METADATA] = RGC_CAUSE_METASPACE};

/* Growth is examined STEPS_PER_SLACK times in each slack. After OVERDUE_SLACKS, a mutator starts a major
 * collection at once, or stalls for the cycle under way. */
enum { STEPS_PER_SLACK = 4, OVERDUE_SLACKS = 2 };

/* A cycle should end within this share of a slack, as a divisor. What grows meanwhile outlasts the cycle, and
 * so widens the next slack; a shorter runway asks more of the mutators. */
enum { RUNWAYS_PER_SLACK = 2 };

static size_t level_of(const collector *gc, outside_kind kind) {
    if (kind == OUTSIDE_DECLARED) return LOAD_RELAXED(&gc->parts.external_bytes);
    return LOAD_RELAXED(&gc->parts.records.bytes) + LOAD_RELAXED(&gc->parts.space.types.bytes);
}

/* The slack is half of what is live, inside the heap and out. It is capped at half of the heap's limit, which
 * keeps a default heap inside its container. */
static size_t slack_of(const collector *gc, outside_kind kind) {
    const object_space *space = &gc->parts.space;
    size_t settled = LOAD_RELAXED(&gc->outside[kind].at_major);
    size_t wanted = MAX(gc->live_bytes / 2 + settled / 2, least_slack_bytes[kind]);
    size_t most = space_bytes(space) / SMALL_HEAP_DIVISOR;
    if (kind == OUTSIDE_DECLARED) most = MAX(most, least_slack_bytes[kind]);
    return MIN(wanted, most);
}

static size_t growth_since(const collector *gc, outside_kind kind, const size_t *least) {
    return minus_or_zero(level_of(gc, kind), LOAD_RELAXED(least));
}

static double slacks_since_major(const collector *gc, outside_kind kind) {
    return (double)growth_since(gc, kind, &gc->outside[kind].at_major) / (double)slack_of(gc, kind);
}

static bool has_grown_a_step(const collector *gc, outside_kind kind) {
    return growth_since(gc, kind, &gc->outside[kind].at_step) > slack_of(gc, kind) / STEPS_PER_SLACK;
}

static double runways_used(const collector *gc) {
    double most = 0;
    for (outside_kind kind = 0; gc->cycle.stage != IDLE && kind < OUTSIDE_KINDS; kind++) {
        const outside_gauge *gauge = &gc->outside[kind];
        most = MAX(most, (double)growth_since(gc, kind, &gauge->at_major) / (double)gauge->runway_bytes);
    }
    return most;
}

static bool cycle_is_behind(const collector *gc) {
    return cycle_lags(gc->cycle.predicted_work_ns, (double)gc->cycle.work_ns, runways_used(gc));
}

static bool cycle_is_outrun(const collector *gc, const rgc_thread *t) {
    (void)t;
    return runways_used(gc) > OVERDUE_SLACKS * RUNWAYS_PER_SLACK;
}

static void lower_to(size_t *least, size_t bytes) {
    if (bytes < LOAD_RELAXED(least)) STORE_RELAXED(least, bytes);
}

void outside_note_growth(collector *gc, rgc_thread *t) {
    ASSERT_RUNNING(t);
    bool has_work = false;
    for (outside_kind kind = 0; kind < OUTSIDE_KINDS; kind++) {
        lower_to(&gc->outside[kind].at_step, level_of(gc, kind));
        lower_to(&gc->outside[kind].at_major, level_of(gc, kind));
        has_work |= has_grown_a_step(gc, kind);
    }
    if (!has_work && !cycle_is_behind(gc)) return;
    collector_part(t)->serves_outside = true;
    thread_arm_poll(t);
}

static uint64_t young_collections(const collector *gc) {
    return gc->counts.young_pauses + gc->counts.mixed_pauses + gc->counts.full_pauses;
}

/* Several threads may notice one step of growth. Only the one that advances `at_step` acts on it. */
static void look_at_step(collector *gc, rgc_thread *t, outside_kind kind) {
    outside_gauge *gauge = &gc->outside[kind];
    size_t last_level = LOAD_RELAXED(&gauge->at_step);
    if (!has_grown_a_step(gc, kind) ||
        !__atomic_compare_exchange_n(&gauge->at_step, &last_level, level_of(gc, kind), false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    bool needs_major = minus_or_zero(last_level, LOAD_RELAXED(&gauge->at_major)) > slack_of(gc, kind) ||
                       slacks_since_major(gc, kind) > OVERDUE_SLACKS;
    if (needs_major && gc->cycle.stage == IDLE)
        collector_begin_major(gc, t, causes[kind]);
    else if (LOAD_RELAXED(&gauge->collections_at_step) == young_collections(gc))
        collector_run_young(gc, t, causes[kind], 0);
    STORE_RELAXED(&gauge->collections_at_step, young_collections(gc));
}

bool outside_serve(collector *gc, rgc_thread *t) {
    if (!collector_part(t)->serves_outside) return false;
    cycle_stall_while(gc, t, cycle_is_outrun);
    for (outside_kind kind = 0; kind < OUTSIDE_KINDS; kind++) look_at_step(gc, t, kind);
    return collector_part(t)->serves_outside =
               cycle_is_behind(gc) && cycle_step(gc, t, NO_DEADLINE, RGC_SLICE_ASSIST) && cycle_is_behind(gc);
}

void outside_note_major(collector *gc) {
    ASSERT_ALONE_IN_PAUSE();
    for (outside_kind kind = 0; kind < OUTSIDE_KINDS; kind++) {
        /* First, since the level now includes the garbage that this collection will free. */
        gc->outside[kind].runway_bytes = slack_of(gc, kind) / RUNWAYS_PER_SLACK;
        STORE_RELAXED(&gc->outside[kind].at_major, level_of(gc, kind));
    }
}
