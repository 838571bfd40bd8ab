#include "tests/support/by_hand.h"

#include <stdio.h>

#include "collectors/cycle.h"
#include "collectors/requests.h"

program by_hand_start(void **state, const char *options) {
    char joined[200];
    snprintf(joined, sizeof joined, "heap=64m min-heap=64m concurrent-workers=0 %s", options);
    return program_start_under(state, joined);
}

void by_hand_begin_cycle(const program *p) {
    collector *gc = &p->heap->gc;
    by_hand_run_until(p, IDLE);
    collector_run_young(gc, p->t, RGC_CAUSE_EXPLICIT, MUST_TRACE | MUST_START_MARKING | MUST_BE_THOROUGH);
    assert_int_equal(gc->cycle.stage, MARKING);
    gc->cycle.credit_ns = INT64_MAX / 2; /* so that allocation owes it nothing */
}

void by_hand_run_until(const program *p, cycle_stage stage) {
    collector *gc = &p->heap->gc;
    while (gc->cycle.stage != stage) {
        assert_int_not_equal(gc->cycle.stage, IDLE);
        cycle_step(gc, p->t, 0, RGC_SLICE_ASSIST);
    }
}

size_t by_hand_finish_cycle(const program *p) {
    by_hand_run_until(p, IDLE);
    return rgc_heap_stats(p->heap).live_bytes;
}
