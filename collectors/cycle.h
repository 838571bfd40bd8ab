/* The concurrent cycle of g1 and cms:
 *
 *   initial mark (pause) - MARKING - remark (pause) - CLEARING_WEAK - MARKING_DOOMED - CLEARING_PHANTOMS -
 *   SWEEPING - [g1: cleanup (pause) - REBUILDING] - CLEARING_MARKS
 *
 * No thread owns it. Any running thread may do a slice of the current stage, and the last one to leave a
 * finished stage begins the next. So background threads drive it while a core is free, and mutators when not.
 */
#pragma once

#include "collectors/collector.h"

/* At the end of a young pause that has left no young object. `old` is the space as the recipe sees it. */
void cycle_start(stop *s, const old_space *old);

/* After that collection, with concurrent=off: does all of the marking in the same stop. */
void cycle_mark_now_if_asked(stop *s);

/* In a pause: drops the cycle, its marks and the chosen regions. */
void cycle_abort(stop *s);

/* At the end of a young pause: sets the pace for what is left of the runway. */
void cycle_set_pace(collector *gc, size_t old_bytes);

/* Remembered sets may need work between cycles too. */
bool cycle_has_work(collector *gc);

/* One slice, and the pause that ends the stage if that is due. False if it found nothing to take. */
bool cycle_step(collector *gc, rgc_thread *t, uint64_t duration_ns, rgc_slice_kind kind);

/* How much a mutator may allocate for one slice of work, so that its buffers can be no larger. */
size_t cycle_bytes_per_slice(const collector *gc);

/* What a mutator owes the cycle for allocating this much. */
void cycle_assist(collector *gc, rgc_thread *t, size_t bytes);

/* One step of a thread that waits for the cycle, with a safepoint. `idle_steps` starts at 0. */
void cycle_drive(collector *gc, rgc_thread *t, rgc_slice_kind kind, unsigned *idle_steps);
