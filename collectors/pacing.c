/* Assists and stalls, which the mutators run; see pacing.h. */
#include "collectors/pacing.h"

void cycle_set_pace(collector *gc, size_t runway_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    cycle *current = &gc->cycle;
    current->paced_work_ns = current->work_ns;
    current->paced_bytes = gc->parts.young.allocated_bytes;
    current->assist_rate = cycle_assist_rate(&gc->costs, MAX(current->predicted_work_ns, MIN_SLICE_NS),
                                             (double)current->work_ns, runway_bytes);
    if (current->stage > MARKING) cycle_hurry(gc);
}

void cycle_hurry(collector *gc) {
    ASSERT_ALONE_IN_PAUSE();
    cycle *current = &gc->cycle;
    current->paced_work_ns = current->work_ns;
    current->paced_bytes = gc->parts.young.allocated_bytes;
    current->assist_rate = MAX(current->assist_rate, cycle_brisk_rate(&gc->costs));
}

size_t cycle_bytes_per_slice(const collector *gc) {
    double rate = gc->cycle.stage == IDLE ? 0 : gc->cycle.assist_rate;
    return rate > 0 ? (size_t)MIN((double)gc->cycle.slice_ns / rate, (double)MAX_REGION_BYTES)
                    : MAX_REGION_BYTES;
}

/* How far the cycle would be behind its schedule after this allocation. Between cycles, the next mixed pause
 * waits for whatever work there is. */
static int64_t lag_ns(const collector *gc, size_t bytes) {
    const cycle *current = &gc->cycle;
    if (current->stage == IDLE) return (int64_t)current->slice_ns;
    size_t allocated =
        minus_or_zero(LOAD_RELAXED(&gc->parts.young.allocated_bytes) + bytes, current->paced_bytes);
    return (int64_t)((double)allocated * current->assist_rate) -
           (int64_t)(current->work_ns - current->paced_work_ns);
}

void cycle_assist(collector *gc, rgc_thread *t, size_t bytes) {
    if (LIKELY(!cycle_has_work(gc))) return;
    int64_t short_ns = MAX_ASSIST_SLICES * (int64_t)gc->cycle.slice_ns;
    int64_t owed_ns = MIN(lag_ns(gc, bytes), short_ns * (int64_t)MAX(bytes / MIB, 1));
    if (owed_ns < (int64_t)MIN_SLICE_NS) return;
    uint64_t start_ns = now_ns(), end_ns = collector_now_ns(gc) + (uint64_t)owed_ns;
    rgc_slice_kind kind = owed_ns > short_ns ? RGC_SLICE_STALL : RGC_SLICE_ASSIST;
    for (bool found = true; found && owed_ns > 0 && cycle_has_work(gc);) {
        found = cycle_step(gc, t, (uint64_t)owed_ns, kind);
        thread_yield(t);
        owed_ns = MIN(lag_ns(gc, bytes), (int64_t)(end_ns - collector_now_ns(gc)));
    }
    if (kind == RGC_SLICE_STALL) report_stall(gc, t, start_ns);
}

void report_stall(collector *gc, const rgc_thread *t, uint64_t start_ns) {
    rgc_slice_event stall = {start_ns, now_ns() - start_ns, RGC_SLICE_STALL, RGC_PHASE_MARK, t->id};
    ADD_RELAXED(&gc->counts.stall_ns, stall.duration_ns);
    if (telemetry_wants(gc->parts.telemetry, RGC_EVENT_SLICE))
        telemetry_emit(gc->parts.telemetry, &(rgc_event){.kind = RGC_EVENT_SLICE, .slice = stall});
}

void cycle_stall_while(collector *gc, rgc_thread *t,
                       bool (*holds)(const collector *gc, const rgc_thread *t)) {
    if (!holds(gc, t)) return;
    uint64_t start_ns = now_ns();
    unsigned idle_steps = 0;
    do cycle_drive(gc, t, RGC_SLICE_STALL, &idle_steps);
    while (holds(gc, t));
    report_stall(gc, t, start_ns);
}

/* A thread counts as a reader if it has read a referent, or has attached, since the previous
 * marking began. */
bool reader_must_wait(const collector *gc, const rgc_thread *t) {
    return gc->cycle.readers_wait && gc->cycle.stage == MARKING &&
           gc->parts.marking.number - t->satb.read_weakly_in <= 1;
}
