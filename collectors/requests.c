/* Runs the collections that threads ask for, on the thread that asks; see requests.h. */
#include "collectors/requests.h"

#include "base/inject.h"
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/pacing.h"
#include "collectors/stop.h"

static bool try_young(collector *gc, rgc_thread *t, rgc_cause cause, unsigned needs, uint64_t deadline_ns) {
    if (!collector_has(gc, RECLAIMS)) return true;
    stop s;
    if (!stop_begin(&s, gc, t, deadline_ns)) return false;
    gc->kind->collect_young(&s, cause, needs);
    stop_end(&s);
    return true;
}

bool collector_reclaim_step(collector *gc, rgc_thread *t, uint64_t started, rgc_cause cause,
                            unsigned *idle_steps) {
    ASSERT_RUNNING(t);
    if (cycle_has_work(gc))
        cycle_drive(gc, t, RGC_SLICE_STALL, idle_steps);
    else if (has_candidates(gc))
        try_young(gc, t, cause, MUST_RECLAIM_OLD, NO_DEADLINE);
    else if (gc->cycle.started == started)
        try_young(gc, t, cause, MUST_START_MARKING | MUST_BE_THOROUGH, NO_DEADLINE);
    else
        return false;
    return true;
}

void collector_run_young(collector *gc, rgc_thread *t, rgc_cause cause, unsigned needs) {
    ASSERT_RUNNING(t);
    while (!try_young(gc, t, cause, needs, NO_DEADLINE)) continue;
}

void collector_run_full(collector *gc, rgc_thread *t, rgc_cause cause) {
    ASSERT_RUNNING(t);
    if (!collector_has(gc, RECLAIMS)) return;
    stop s;
    while (!stop_begin(&s, gc, t, NO_DEADLINE)) continue;
    if (gc->parts.config.scavenge_before_full) gc->kind->collect_young(&s, cause, MUST_TRACE);
    if (!s.compacted) collect_full(&s, cause, false);
    stop_end(&s);
}

void collector_run_cycle(collector *gc, rgc_thread *t, rgc_cause cause, bool thorough, uint64_t patience_ns) {
    ASSERT_RUNNING(t);
    if (!collector_has(gc, MARKS_CONCURRENTLY)) {
        collector_run_full(gc, t, cause);
        return;
    }
    rgc_slice_kind kind = t->is_background ? RGC_SLICE_BACKGROUND : RGC_SLICE_ASSIST;
    uint64_t started = gc->cycle.started, fulls = gc->counts.full_pauses;
    unsigned idle_steps = 0;
    while (gc->cycle.ended <= started && gc->counts.full_pauses == fulls && !gc->background.closing) {
        pass_window(WINDOW_CYCLE_IS_AWAITED);
        /* The stage is idle too while another thread is ending the awaited cycle. */
        if (gc->cycle.stage != IDLE || gc->cycle.started != started) {
            cycle_drive(gc, t, kind, &idle_steps);
            continue;
        }
        unsigned needs = MUST_TRACE | MUST_START_MARKING | (thorough ? MUST_BE_THOROUGH : 0);
        uint64_t deadline_ns = deadline_after(patience_ns);
        if (!try_young(gc, t, cause, needs, deadline_ns) && now_ns() >= deadline_ns) return;
    }
    while (thorough && has_candidates(gc) && !gc->background.closing)
        collector_reclaim_step(gc, t, started, cause, &idle_steps);
}

void collector_free_young_garbage(collector *gc, rgc_thread *t, rgc_cause cause) {
    bool had_no_eden = gc->tlabs_are_old;
    collector_run_young(gc, t, cause, MUST_TRACE);
    if (had_no_eden) collector_run_cycle(gc, t, cause, false, NO_DEADLINE);
}

void collector_begin_major(collector *gc, rgc_thread *t, rgc_cause cause) {
    if (collector_has(gc, MARKS_CONCURRENTLY))
        collector_run_young(gc, t, cause, MUST_START_MARKING);
    else
        collector_run_full(gc, t, cause);
}

/* Deferred fields may take this much, and this share of old space as a divisor. More memory means rarer
 * stalls. */
enum { DEFERRED_BYTES = 256 << 10, DEFERRED_SHARE = 256 };

static bool refinement_lags(const collector *gc, const rgc_thread *t) {
    (void)t;
    size_t most_bytes = DEFERRED_BYTES + LOAD_RELAXED(&gc->parts.space.old_bytes) / DEFERRED_SHARE;
    return has_candidates(gc) && remembering_deferred_bytes(&gc->parts.remembering) > most_bytes;
}

/* A pause may only defer the backlog's fields. Allocation pays for their refinement, but a thread that stores
 * without allocating has to pay here, or they would pile up for ever. */
void collector_clear_backlog(collector *gc, rgc_thread *t) {
    ASSERT_RUNNING(t);
    if (!backlog_is_full(&gc->parts.backlog)) return;
    try_young(gc, t, RGC_CAUSE_REMEMBERED, 0, NO_DEADLINE);
    cycle_stall_while(gc, t, refinement_lags);
}
