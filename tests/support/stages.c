#include "tests/support/stages.h"

#include <stdio.h>

#include "collectors/cycle.h"
#include "collectors/g1/g1.h"
#include "collectors/marking_stages.h"
#include "collectors/requests.h"
#include "runtime/heap.h"

program program_start_stepped_with(void **state, const char *options) {
    char joined[200];
    snprintf(joined, sizeof joined, "heap=64m min-heap=64m concurrent-workers=0 %s", options);
    return program_start_under(state, joined);
}

program program_start_stepped(void **state) {
    return program_start_stepped_with(state, "");
}

cycle_stage stage_of(const program *p) {
    return p->heap->gc.cycle.stage;
}

void stages_begin(const program *p) {
    stages_run_to(p, IDLE);
    collector_run_young(&p->heap->gc, p->t, RGC_CAUSE_EXPLICIT,
                        MUST_TRACE | MUST_START_MARKING | MUST_BE_THOROUGH);
    assert_int_equal(stage_of(p), MARKING);
    p->heap->gc.cycle.slice_ns = 0; /* so that an assist is too short to begin */
}

void stages_run_past(const program *p) {
    assert_int_not_equal(stage_of(p), IDLE);
    for (cycle_stage stage = stage_of(p); stage_of(p) == stage;)
        cycle_step(&p->heap->gc, p->t, 0, RGC_SLICE_ASSIST); /* the shortest slice that there is */
}

void stages_run_to(const program *p, cycle_stage stage) {
    if (stage == DESTROYING && !has_destructors(&p->heap->gc)) stage++; /* the cycle skips it */
    while (stage_of(p) != stage) stages_run_past(p);
    if (stage == IDLE) p->heap->gc.cycle.slice_ns = MAX_SLICE_NS;
}

size_t stages_finish(const program *p) {
    stages_run_to(p, IDLE);
    return rgc_heap_stats(p->heap).live_bytes;
}

void go_without_eden(const program *p) {
    collector *gc = &p->heap->gc;
    g1_of(gc)->young.places = (placement){.has_eden = false, .bytes_until_trial = SIZE_MAX};
    collector_run_young(gc, p->t, RGC_CAUSE_EXPLICIT, 0);
    assert_true(gc->tlabs_are_old);
}
