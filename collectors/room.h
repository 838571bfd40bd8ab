/* Making room for an allocation: a young pause, then the rest of the cycle and a fresh one, then compaction.
 */
#pragma once

#include "collectors/collector.h"

/* Collects with more and more effort until the request can be tried again, or sets the error. A large object
 * comes back reserved, in `t->reserved`, if a pause made its room. */
bool collector_make_room(collector *gc, rgc_thread *t, room_request request);

/* Sets the error of an allocation that cannot be served, and returns false. */
bool collector_refuse(const collector *gc, size_t bytes);
