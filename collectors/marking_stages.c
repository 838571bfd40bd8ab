/* The work of each marking stage, and the remark pause; see marking_stages.h. */
#include "collectors/marking_stages.h"

#include "collectors/cycle.h"
#include "collectors/pacing.h"
#include "collectors/stop.h"
#include "regions/starts.h"
#include "tracing/destructors.h"
#include "tracing/floating.h"
#include "tracing/mark.h"
#include "tracing/weak.h"

/* Remark gives up after this many slices' time, and concurrent marking goes on. It gets a slice more for
 * every few attempts, so that it ends however many threads keep handing in their SATB buffers. */
enum { REMARK_SLICES = 2, REMARKS_PER_EXTRA_SLICE = 8 };

bool mark_slice(collector *gc, const slice *turn) {
    return marking_step(&gc->parts, turn);
}

bool marking_has_drained(collector *gc) {
    return marking_is_drained(&gc->parts);
}

static void remark_until(stop *s, uint64_t deadline_ns) {
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    collection_begin(s, RGC_PAUSE_REMARK, RGC_CAUSE_CYCLE);
    uint64_t began_ns = collector_now_ns(gc);
    bool finished = marking_finish(parts, &(slice){s->thread, deadline_ns, true}, parts->config.workers);
    gc->cycle.work_ns += collector_now_ns(gc) - began_ns;
    phase_ends(&s->clock, RGC_PHASE_MARK);
    if (finished) {
        cycle_next_stage(gc, s->pause.start_ns);
        size_t strong_bytes = parts->marking.strong_bytes;
        revival_learn(&gc->cycle.revivals,
                      &(marking_outcome){strong_bytes, parts->marking.marked_bytes - strong_bytes,
                                         space_bytes(&parts->space), gc->cycle.was_requested});
        if (parts->config.counts) floating_garbage_count(parts, &gc->counts.counts);
        starts_trust_marks(&parts->space, true);
        world_set_marking(&parts->world, false);
        weak_enter_phase(parts, BEFORE_FINALIZER_MARKING);
        /* Only a pause can end black allocation, and the rebuild needs it until cleanup. */
        parts->space.allocates_black = gc->kind->stages[SWEEPING].pause != NULL;
        holes_forget(&parts->holes, REGION_SNAPSHOT); /* sweeping finds them again */
        extents_forget_snapshot(&parts->extents);
        cycle_hurry(gc);
    }
    collection_end(s);
}

void remark(stop *s) {
    cycle *current = &s->gc->cycle;
    unsigned slices = REMARK_SLICES + current->remarks++ / REMARKS_PER_EXTRA_SLICE;
    remark_until(s, collector_now_ns(s->gc) + slices * current->slice_ns);
}

void remark_now_if_asked(stop *s) {
    if (!s->gc->parts.config.concurrent && s->gc->cycle.stage == MARKING) remark_until(s, NO_DEADLINE);
}

bool clear_weak_slice(collector *gc, const slice *turn) {
    return marking_process_references(&gc->parts, turn, &gc->cycle.cursor, BEFORE_FINALIZERS);
}

bool begin_marking_finalizable(collector *gc) {
    weak_enter_phase(&gc->parts, IN_FINALIZER_MARKING);
    marking_resume_from_finalizable(&gc->parts);
    return true;
}

bool end_marking_finalizable(collector *gc) {
    if (!marking_is_drained(&gc->parts)) return false;
    marking_end_watch(&gc->parts);
    weak_enter_phase(&gc->parts, AFTER_FINALIZER_MARKING);
    return true;
}

bool has_destructors(collector *gc) {
    return destructors_are_in_use(&gc->parts.space);
}

bool destroy_slice(collector *gc, const slice *turn) {
    return destructors_step(&gc->parts, turn, &gc->cycle.cursor);
}

bool clear_phantoms_slice(collector *gc, const slice *turn) {
    return marking_process_references(&gc->parts, turn, &gc->cycle.cursor, AFTER_FINALIZERS);
}

bool end_reference_processing(collector *gc) {
    weak_enter_phase(&gc->parts, FIELDS_ARE_EXACT);
    gc->cycle.swept_live_bytes = 0;
    return true;
}

bool sweep_slice(collector *gc, const slice *turn) {
    return sweep_step(&gc->parts, turn, &gc->cycle.cursor, &gc->cycle.swept_live_bytes);
}

/* The sweep also counts what was allocated during the marking, and the markers may count an object twice. */
bool learn_from_sweep(collector *gc) {
    gc->costs.cycle_ns = (double)gc->cycle.work_ns;
    gc->costs.cycle_old_bytes = gc->cycle.old_bytes_at_start;
    collector_note_live(gc, MIN(gc->cycle.swept_live_bytes, LOAD_RELAXED(&gc->parts.marking.marked_bytes)));
    return true;
}

bool clear_marks_slice(collector *gc, const slice *turn) {
    return clear_marks_step(&gc->parts, turn, &gc->cycle.cursor);
}
