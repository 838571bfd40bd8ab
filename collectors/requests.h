/* What running threads ask of a collector: room for an object, or a collection. */
#pragma once

#include "collectors/collector.h"

/* Collects with more and more effort until the request can be tried again, or sets the error. A large object
 * comes back reserved, in `t->reserved`, if a pause made its room. */
bool collector_make_room(collector *gc, rgc_thread *t, room_request request);

/* Sets the error of an allocation that cannot be served, and returns false. */
bool collector_refuse(const collector *gc, size_t bytes);

/* Each returns when a collection that began after the call has ended. */
void collector_run_young(collector *gc, rgc_thread *t, rgc_cause cause, unsigned needs);
void collector_run_full(collector *gc, rgc_thread *t, rgc_cause cause);

/* With `thorough`, the mixed pauses too. It gives up if the threads have not stopped for the initial mark
 * within patience_ns. A collector without concurrent marking runs a full collection. */
void collector_run_cycle(collector *gc, rgc_thread *t, rgc_cause cause, bool thorough, uint64_t patience_ns);

/* Whether the barrier's log, or memory outside the heap, has made a collection overdue. */
bool collector_is_overdue(const collector *gc);
void collector_run_overdue(collector *gc, rgc_thread *t);
