/* Scheme's threads, which are the system's, and run in parallel in one heap. */
#pragma once

#include "examples/scheme/machine.h"

/* Waits, in a safe region, until every other thread has detached. */
void await_threads(machine *m);
