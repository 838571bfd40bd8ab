/* Starts, advances and aborts the concurrent cycle; see cycle.h for the threads that do so. */
#include "collectors/cycle.h"

#include "base/inject.h"
#include "collectors/outside.h"
#include "collectors/stop.h"
#include "regions/starts.h"
#include "tracing/mark.h"
#include "tracing/promote.h"
#include "tracing/weak.h"

/* The initial mark takes one worker for this many roots. For fewer, waking it costs more than it saves. */
enum { ROOTS_PER_WORKER = 8192 };

static void report_phase(collector *gc, rgc_phase phase, uint64_t start_ns, uint64_t end_ns, bool aborted) {
    if (!telemetry_wants(gc->parts.telemetry, RGC_EVENT_CYCLE)) return;
    space_lock(&gc->parts.space);
    rgc_cycle_event cycle_event = {gc->cycle.id, start_ns,       end_ns - start_ns,      phase,
                                   aborted,      gc->live_bytes, collector_occupancy(gc)};
    space_unlock(&gc->parts.space);
    telemetry_emit(gc->parts.telemetry, &(rgc_event){.kind = RGC_EVENT_CYCLE, .cycle = cycle_event});
}

static void end_cycle(collector *gc, bool aborted) {
    cycle *current = &gc->cycle;
    report_phase(gc, RGC_PHASE_COUNT, current->start_ns, now_ns(), aborted);
    if (!aborted) ADD_RELAXED(&gc->counts.concurrent_cycles, 1);
    current->stage = IDLE;
    current->ended++;
}

void cycle_next_stage(collector *gc, uint64_t ended_ns) {
    ASSERT_LOCKED_OR_IN_PAUSE(&gc->cycle.lock);
    ASSERT(gc->cycle.threads_inside == 0);
    const stage_row *stages = gc->kind->stages;
    cycle *current = &gc->cycle;
    cycle_stage next = current->stage + 1;
    while (next < gc->kind->stage_count && stages[next].is_needed && !stages[next].is_needed(gc)) next++;
    bool is_over = next == gc->kind->stage_count;
    rgc_phase phase = stages[current->stage].phase;
    if (is_over || stages[next].phase != phase) {
        report_phase(gc, phase, current->stage_start_ns, MAX(ended_ns, current->stage_start_ns), false);
        current->stage_start_ns = now_ns();
    }
    current->cursor = 0;
    if (is_over)
        end_cycle(gc, false);
    else
        current->stage = next;
}

void cycle_start(stop *s, const old_space *old, unsigned needs) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    cycle *current = &gc->cycle;
    current->predicted_work_ns = costs_cycle_ns(&gc->costs, old->old_bytes);
    current->old_bytes_at_start = old->old_bytes;
    current->work_ns = 0;
    gc->entered_bytes = 0;
    current->id = gc->next_id++;
    current->start_ns = now_ns();
    current->started++;
    current->thorough = needs & MUST_BE_THOROUGH;
    current->was_requested = needs & MUST_START_MARKING;
    current->is_explicit = s->event.cause == RGC_CAUSE_EXPLICIT;
    current->readers_wait = revival_readers_wait(&current->revivals);
    current->remarks = 0;
    gc->marking_is_due = false;
    gc->hooks.marking = (marking_verdict){0};
    outside_note_major(gc);

    forget_young_edges(parts);
    size_t workers =
        CLAMP(roots_count(&parts->roots, &parts->world) / ROOTS_PER_WORKER, 1, parts->config.workers);
    marking_start(parts, (unsigned)workers, collector_soft_cutoff(gc), false);
    world_set_marking(&parts->world, true);
    parts->space.allocates_black = true;
    current->cursor = 0;
    current->stage_start_ns = now_ns();
    current->stage = MARKING;
    phase_ends(&s->clock, RGC_PHASE_ROOTS);
}

/* Once the marking has had its effects, no ambiguous root may find what it has left for dead: types are gone,
 * and fields lead into swept regions. Before that, the marks may lack what finalisers keep. */
static void settle_unswept(object_space *space) {
    size_t cursor = 0;
    for (region *each; (each = space_claim_next(space, &cursor, REGION_SNAPSHOT));)
        if (starts_await_sweep(space, each)) starts_keep_marked(space, each);
}

void cycle_abort(stop *s) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    collector_drop_candidates(gc);
    if (gc->cycle.stage == IDLE) return;
    slice whole = {s->thread, NO_DEADLINE, true};
    /* Neither a referent that has read as NULL nor an object that has been destroyed may come back, though
     * the next marking might keep it softly. */
    if (gc->cycle.stage == DESTROYING) {
        gc->kind->stages[DESTROYING].work(gc, &whole);
        cycle_next_stage(gc, now_ns());
    }
    if (gc->cycle.stage == CLEARING_WEAK || gc->cycle.stage == CLEARING_PHANTOMS)
        gc->kind->stages[gc->cycle.stage].work(gc, &whole);
    world_set_marking(&parts->world, false);
    parts->space.allocates_black = false;
    weak_enter_phase(parts, FIELDS_ARE_EXACT);
    parts_take_buffers(parts, s->thread);
    marking_forget(parts);
    if (gc->cycle.stage > MARKING_FINALIZABLE) settle_unswept(&parts->space);
    starts_trust_marks(&parts->space, false);
    clear_marks_step(parts, &whole, &(size_t){0});
    end_cycle(gc, true);
}

static void account_for(collector *gc, rgc_slice_event slice_event) {
    if (slice_event.kind == RGC_SLICE_STALL) return; /* the stall is reported as a whole */
    ADD_RELAXED(slice_event.kind == RGC_SLICE_ASSIST ? &gc->counts.assist_ns : &gc->counts.background_ns,
                slice_event.duration_ns);
    if (telemetry_wants(gc->parts.telemetry, RGC_EVENT_SLICE))
        telemetry_emit(gc->parts.telemetry, &(rgc_event){.kind = RGC_EVENT_SLICE, .slice = slice_event});
}

bool cycle_step(collector *gc, rgc_thread *t, uint64_t duration_ns, rgc_slice_kind kind) {
    ASSERT_RUNNING(t);
    cycle *current = &gc->cycle;
    uint64_t cpu_began_ns = cpu_span_begin(&gc->parts.world.cpu), start_ns = now_ns(),
             began_ns = collector_now_ns(gc);
    slice turn = {t, began_ns + MIN(duration_ns, current->slice_ns), false};
    spin_acquire(&current->lock);
    cycle_stage stage = current->stage;
    current->threads_inside++;
    spin_release(&current->lock);

    const stage_row *current_row = &gc->kind->stages[stage];
    bool finished = !current_row->work || current_row->work(gc, &turn);
    current->work_ns += collector_now_ns(gc) - began_ns;
    racy_point();

    spin_acquire(&current->lock);
    bool is_last = --current->threads_inside == 0;
    bool ends = is_last && finished && stage != IDLE && (!current_row->finish || current_row->finish(gc));
    if (ends && !current_row->pause) cycle_next_stage(gc, now_ns());
    spin_release(&current->lock);
    uint64_t spent_ns = now_ns() - start_ns;
    cpu_span_end(&gc->parts.world.cpu, cpu_began_ns);
    if (!finished || spent_ns > MIN_SLICE_NS / 4)
        account_for(gc, (rgc_slice_event){start_ns, spent_ns, kind, current_row->phase, t->id});

    /* This thread has passed no safepoint since it read the stage. So if it gets to lead the pause, no other
     * pause has changed the stage. */
    stop s;
    if (ends && current_row->pause && stop_begin(&s, gc, t, NO_DEADLINE)) {
        current_row->pause(&s);
        stop_end(&s);
    }
    return !finished || (is_last && stage != IDLE);
}

bool cycle_has_work(collector *gc) {
    const stage_row *stages = gc->kind->stages;
    return gc->cycle.stage != IDLE || (stages && stages[IDLE].is_needed && stages[IDLE].is_needed(gc));
}

void cycle_drive(collector *gc, rgc_thread *t, rgc_slice_kind kind, unsigned *idle_steps) {
    if (cycle_step(gc, t, MAX_SLICE_NS, kind)) {
        *idle_steps = 0;
    } else {
        uint64_t cpu_began_ns = cpu_span_begin(&gc->parts.world.cpu);
        for (int i = 0; i < 32; i++) spin_step(idle_steps);
        cpu_span_end(&gc->parts.world.cpu, cpu_began_ns);
    }
    thread_yield(t);
}
