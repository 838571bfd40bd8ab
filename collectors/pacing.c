#include "collectors/pacing.h"

/* The most that a buffer, or each megabyte of a large object, costs. A cycle that needs more ends in
 * a stall. */
enum { MAX_ASSIST_SLICES = 4 };

void cycle_set_pace(collector *gc, size_t old_bytes) {
    cycle *current = &gc->cycle;
    if (current->stage == IDLE) current->model.work_ns = (double)current->work_ns;
    current->runway_bytes =
        MAX(minus_or_zero(current->finish_line, old_bytes), current->first_runway_bytes / 8);
}

static double assist_rate(const cycle *current) {
    return cycle_assist_rate(&current->model, current->predicted_work_ns, (double)current->work_ns,
                             current->runway_bytes);
}

size_t cycle_bytes_per_slice(const collector *gc) {
    double rate = gc->cycle.stage == IDLE ? 0 : assist_rate(&gc->cycle);
    return rate > 0 ? (size_t)MIN((double)slice_length(gc) / rate, (double)MAX_REGION_BYTES)
                    : MAX_REGION_BYTES;
}

void cycle_assist(collector *gc, rgc_thread *t, size_t bytes) {
    cycle *current = &gc->cycle;
    if (LIKELY(!cycle_has_work(gc))) return;
    int64_t owed_ns = (int64_t)((double)bytes * assist_rate(current));
    if (current->stage == IDLE) owed_ns = (int64_t)slice_length(gc); /* the next mixed pause waits for this */
    if (current->credit_ns >= owed_ns && current->stage != IDLE) {
        current->credit_ns -= owed_ns;
        return;
    }
    uint64_t most_ns = MAX_ASSIST_SLICES * slice_length(gc) * MAX(bytes / MIB, 1);
    t->assist_debt_ns = MIN(t->assist_debt_ns + owed_ns, (int64_t)most_ns);
    for (bool found = true; found && t->assist_debt_ns >= (int64_t)MIN_SLICE_NS && cycle_has_work(gc);) {
        uint64_t start_ns = now_ns();
        found = cycle_step(gc, t, (uint64_t)t->assist_debt_ns, RGC_SLICE_ASSIST);
        t->assist_debt_ns = MAX(t->assist_debt_ns - (int64_t)(now_ns() - start_ns), 0);
        thread_yield(t);
    }
}
