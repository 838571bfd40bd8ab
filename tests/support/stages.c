#include "tests/support/stages.h"

#include "collectors/cycle.h"
#include "collectors/requests.h"
#include "runtime/heap.h"

program program_start_stepped(void **state) {
    return program_start_under(state, "heap=64m concurrent-workers=0");
}

cycle_stage stage_of(const program *p) {
    return p->heap->gc.cycle.stage;
}

void stages_begin(const program *p) {
    collector_run_young(&p->heap->gc, p->t, RGC_CAUSE_EXPLICIT, MUST_TRACE | MUST_START_MARKING);
    assert_int_equal(stage_of(p), MARKING);
}

void stages_run_to(const program *p, cycle_stage stage) {
    while (stage_of(p) != stage) {
        assert_int_not_equal(stage_of(p), IDLE);
        cycle_step(&p->heap->gc, p->t, NO_DEADLINE, RGC_SLICE_ASSIST);
    }
}
