/* The calls at which a mutator takes part in a collection without allocating: polls, explicit collections,
 * and reports of outside memory. */
#include "collectors/outside.h"
#include "collectors/pacing.h"
#include "collectors/requests.h"
#include "runtime/heap.h"
#include "runtime/stress.h"

void serve_poll(rgc_thread *t) {
    ASSERT_RUNNING(t);
    thread_yield(t);
    collector *gc = collector_of(t);
    collector_clear_backlog(gc, t);
    bool stays_armed = outside_serve(gc, t);
    cycle_hold_back_reader(gc, t);
    thread_set_limit(t, stays_armed ? 0 : t->tlab.zeroed ? (uintptr_t)t->tlab.zeroed : 1);
}

void rgc_slow_poll(rgc_thread *t) {
    stress_point(t);
    serve_poll(t);
}

static void collect_on_request(rgc_thread *t, rgc_collection kind) {
    collector *gc = collector_of(t);
    const heap_config *config = &gc->parts.config;
    if (kind == RGC_YOUNG)
        collector_free_young_garbage(gc, t, RGC_CAUSE_EXPLICIT);
    else if (kind == RGC_CONCURRENT || config->explicit_is_concurrent)
        collector_run_cycle(gc, t, RGC_CAUSE_EXPLICIT, false, NO_DEADLINE);
    else
        collector_run_full(gc, t, RGC_CAUSE_EXPLICIT);
    gc->parts.anchors.tidy(heap_of(t), t);
    if (kind != RGC_YOUNG) collector_shrink(gc, t, gc->capacity_bytes);
}

void rgc_collect(rgc_thread *t, rgc_collection kind) {
    stress_point(t);
    if (!parts_of(t)->config.disable_explicit) collect_on_request(t, kind);
    thread_enter_safe(t);
    telemetry_flush(parts_of(t)->telemetry);
    thread_leave_safe(t);
    cycle_hold_back_reader(collector_of(t), t);
}

void rgc_external_adjust(rgc_thread *t, ptrdiff_t bytes) {
    collector *gc = collector_of(t);
    parts_adjust_external(&gc->parts, bytes > 0 ? (size_t)bytes : 0, bytes < 0 ? -(size_t)bytes : 0);
    outside_note_growth(gc, t);
}
