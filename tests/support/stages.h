/* A concurrent cycle, taken one stage at a time. The heap has concurrent-workers=0, and the test allocates
 * too little to move the cycle on by itself. */
#pragma once

#include "collectors/collector.h"
#include "tests/support/program.h"

#define UNDER_MARKING_COLLECTORS(test) UNDER_COLLECTOR(test, "g1"), UNDER_COLLECTOR(test, "cms")

program program_start_stepped(void **state);

/* The initial mark, after which every object is old and only the roots are noted. */
void stages_begin(const program *p);

/* Returns when the cycle has just entered the stage; IDLE is its end. */
void stages_run_to(const program *p, cycle_stage stage);

cycle_stage stage_of(const program *p);
