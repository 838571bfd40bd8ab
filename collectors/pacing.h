/* Pacing: mutators pay for what they allocate with slices of the cycle (Baker, 1978), so that it ends before
 * the room does. Each pause sets a schedule of work against allocated bytes, and a mutator works only
 * while the cycle is behind it. So background threads spare the mutators whatever they do themselves. */
#pragma once

#include "collectors/cycle.h"

/* A TLAB, or each megabyte of a large object, costs at most this many slices. More would lengthen the gaps in
 * a mutator's time; fewer let more cycles end in a stall. An assist that is longer than this in all is
 * reported as a stall. */
enum { MAX_ASSIST_SLICES = 4 };

/* At the end of a pause: sets the pace for what is left of the runway. */
void cycle_set_pace(collector *gc, size_t runway_bytes);

/* In a pause: once marking is over, garbage waits for the rest of the cycle, so that goes on briskly. */
void cycle_hurry(collector *gc);

/* How much a mutator may allocate for one slice of work. Its TLABs are no larger, so that assists
 * stay short. */
size_t cycle_bytes_per_slice(const collector *gc);

/* Does the work that a mutator owes the cycle for allocating this much. Objects may move. */
void cycle_assist(collector *gc, rgc_thread *t, size_t bytes);

/* Reports that the thread has waited for the collector since start_ns. */
void report_stall(collector *gc, const rgc_thread *t, uint64_t start_ns);

/* Works on the cycle, as one stall, for as long as the condition holds. Objects may move. */
void cycle_stall_while(collector *gc, rgc_thread *t, bool (*holds)(const collector *gc, const rgc_thread *t));

bool reader_must_wait(const collector *gc, const rgc_thread *t);

/* Stalls a reader of weak references until marking ends, if policy/revival.h has asked for that. It is called
 * wherever a thread goes back to the program after a pause. */
static inline void cycle_hold_back_reader(collector *gc, rgc_thread *t) {
    if (UNLIKELY(gc->cycle.readers_wait)) cycle_stall_while(gc, t, reader_must_wait);
}
