/* Driving a concurrent cycle by hand, so that a test decides what happens between its steps. */
#pragma once

#include "runtime/heap.h"
#include "tests/support/program.h"

/* As UNDER_EACH_COLLECTOR, for those that have cycles. */
#define UNDER_EACH_MARKER(test) UNDER_COLLECTOR(test, "g1"), UNDER_COLLECTOR(test, "cms")

/* A heap with no background thread. A cycle that is begun by hand moves only in the calls below. */
program by_hand_start(void **state, const char *options);

/* The initial mark, of a cycle that chooses every region with garbage in it. Nothing is traced yet. */
void by_hand_begin_cycle(const program *p);

/* In the shortest slices that there are. */
void by_hand_run_until(const program *p, cycle_stage stage);

/* Ends the cycle, and returns the bytes that it has marked. */
size_t by_hand_finish_cycle(const program *p);
