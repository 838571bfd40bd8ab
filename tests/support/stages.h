/* A concurrent cycle, taken one stage at a time. The heap has concurrent-workers=0, and allocation does not
 * move on a cycle that stages_begin has begun. */
#pragma once

#include "collectors/collector.h"
#include "tests/support/program.h"

#define UNDER_MARKING_COLLECTORS(test) UNDER_COLLECTOR(test, "g1"), UNDER_COLLECTOR(test, "cms")

program program_start_stepped(void **state);
program program_start_stepped_with(void **state, const char *options);

/* The initial mark, after which every object is old and only the roots are noted. The cycle will choose
 * every region with garbage in it. */
void stages_begin(const program *p);

/* Returns when the cycle has just entered the stage; IDLE is its end. */
void stages_run_to(const program *p, cycle_stage stage);

/* Returns when the cycle has left the stage that it is in. */
void stages_run_past(const program *p);

/* Ends the cycle, and returns the bytes that it has marked. */
size_t stages_finish(const program *p);

cycle_stage stage_of(const program *p);

/* Under g1: from this pause on, objects are born old. */
void go_without_eden(const program *p);
