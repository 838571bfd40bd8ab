/* What a thread does to cooperate with pauses. */
#include "bench/micro/fixtures.h"

TIME_CALLS(poll_unarmed, Mutator, rgc_poll(f.t));
TIME_CALLS(safe_region, Mutator, rgc_safe_region_enter(f.t), rgc_safe_region_leave(f.t));
TIME_CALLS(current_thread, Mutator, must(rgc_current(f.heap)));
TIME_CALLS(attach_detach_nested, Mutator, rgc_detach(must(rgc_attach(f.heap))));
TIME_CALLS(attach_detach, Heap, rgc_detach(must(rgc_attach(f.heap))));
