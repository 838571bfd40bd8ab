/* What any object can be given: a hash, a pin, a monitor, memory outside the heap. No thread contends. */
#include "bench/micro/fixtures.h"

TIME_CALLS(hash_again, OneNode, must(rgc_hash(f.t, f.node)));
TIME_CALLS(allocate_and_hash, Mutator, must(rgc_hash(f.t, f.new_node())));
TIME_CALLS(pin_unpin, OneNode, must(rgc_pin(f.t, f.node)), rgc_unpin(f.t, f.node));
TIME_CALLS(allocate_fixed, Mutator, must(rgc_new_fixed(f.t, f.node_type, 0)));
TIME_CALLS(allocate_fixed_bytes, Mutator, must(rgc_new_fixed(f.t, RGC_TYPE_BYTES, 16)));
TIME_CALLS(base_of, OneNode, must(rgc_base_of(f.t, &f.node->number)));
TIME_CALLS(allocate_and_base_of, Mutator, must(rgc_base_of(f.t, &f.new_node()->number)));
TIME_CALLS(external_adjust_up_down, Mutator, rgc_external_adjust(f.t, 64), rgc_external_adjust(f.t, -64));

struct Locked : OneNode {
    Locked() {
        must(rgc_monitor_enter(t, node));
    }
    ~Locked() {
        must(rgc_monitor_exit(t, node));
    }
};

TIME_CALLS(monitor_enter_exit, OneNode, must(rgc_monitor_enter(f.t, f.node)),
           must(rgc_monitor_exit(f.t, f.node)));
TIME_CALLS(monitor_notify, Locked, must(rgc_monitor_notify(f.t, f.node)));
TIME_CALLS(monitor_notify_all, Locked, must(rgc_monitor_notify_all(f.t, f.node)));
TIME_CALLS(monitor_wait_no_time, Locked, must(!rgc_monitor_wait(f.t, f.node, 0)));
