/* Pacing: mutators pay for what they allocate with slices of the cycle, so that it ends before the room does.
 * What background threads have done is set against their debts first. */
#pragma once

#include "collectors/cycle.h"

/* At the end of a young pause: sets the pace for what is left of the runway. */
void cycle_set_pace(collector *gc, size_t old_bytes);

/* How much a mutator may allocate for one slice of work, so that its buffers can be no larger. */
size_t cycle_bytes_per_slice(const collector *gc);

/* What a mutator owes the cycle for allocating this much. */
void cycle_assist(collector *gc, rgc_thread *t, size_t bytes);
