/* Running compiled code. Calls between Scheme procedures do not use the C stack. */
#pragma once

#include "examples/scheme/machine.h"

/* Runs until OP_HALT. */
value run(machine *m, const intptr_t *pc);

/* Pops a procedure, and calls it without arguments. */
value call_thunk(machine *m);
