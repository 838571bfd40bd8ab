/* g1's cycle. After marking it sweeps. The cleanup pause chooses the candidates
 * for mixed pauses, and a walk over old space then builds their remembered sets. */
#include "collectors/cycle.h"
#include "collectors/g1/candidates.h"
#include "collectors/g1/plan.h"
#include "collectors/marking_stages.h"
#include "collectors/pacing.h"
#include "collectors/stop.h"
#include "tracing/rebuild.h"

static void cleanup(stop *s) {
    collector *gc = s->gc;
    collection_begin(s, RGC_PAUSE_CLEANUP, RGC_CAUSE_CYCLE);
    gc->parts.space.allocates_black = false;
    learn_from_sweep(gc);
    g1_size_heap(gc);
    candidates_choose(gc);
    s->event.decision.missing_bytes = g1_missing_free_bytes(gc);
    s->event.decision.candidates = g1_of(gc)->candidates.capacity;
    /* Clearing the marks is taken to last as long as a sweep, and the rebuild as all that came before. */
    gc->cycle.predicted_work_ns = gc->costs.cycle_ns * (has_candidates(gc) ? 2 : 1) +
                                  (double)space_old_region_bytes(&gc->parts.space) / BYTES_SWEPT_PER_NS;
    g1_set_pace(gc);
    cycle_next_stage(gc, s->pause.start_ns);
    phase_ends(&s->clock, RGC_PHASE_PLAN);
    collection_report_regions(s);
    collection_end(s);
}

static bool needs_rebuild(collector *gc) {
    return has_candidates(gc);
}

static bool rebuild_slice(collector *gc, const slice *turn) {
    return rebuild_step(&gc->parts, turn);
}

static bool rank_candidates(collector *gc) {
    candidates_rank(gc);
    return true;
}

/* Between mixed pauses, what the mutators have written still has to enter the remembered sets. */
static bool remembered_sets_lag(collector *gc) {
    return has_candidates(gc) && !rebuild_is_complete(&gc->parts);
}

const stage_row g1_stages[G1_STAGE_COUNT] = {
    [IDLE] = {RGC_PHASE_REBUILD, .is_needed = remembered_sets_lag, .work = rebuild_slice},
    MARKING_STAGES,
    [SWEEPING] = {RGC_PHASE_SWEEP, .work = sweep_slice, .pause = cleanup},
    [REBUILDING] = {RGC_PHASE_REBUILD, .is_needed = needs_rebuild, .work = rebuild_slice,
                    .finish = rank_candidates},
    [CLEARING_MARKS] = {RGC_PHASE_CLEAR, .work = clear_marks_slice},
};
