/* References, ephemerons, finalisers, destructors and the string pool. Making one includes the collector's
 * later work on it. */
#include "bench/micro/fixtures.h"

struct Holders : OneNode {
    Root<rgc_reference> weak{*this, rgc_reference_new(t, RGC_WEAK, node, nullptr)};
    Root<rgc_ephemeron> ephemeron{*this, rgc_ephemeron_new(t, node, node)};
    Root<rgc_queue> queue{*this, rgc_queue_new(t)};
    Root<rgc_bytes> string{*this, rgc_intern(t, "interned", 8)};
    uint64_t serial = 0;
};

TIME_CALLS(reference_new, OneNode, must(rgc_reference_new(f.t, RGC_WEAK, f.node, nullptr)));
TIME_CALLS(reference_get, Holders, must(rgc_reference_get(f.t, f.weak)));
TIME_CALLS(reference_refers_to, Holders, must(rgc_reference_refers_to(f.t, f.weak, f.node)));
TIME_CALLS(queue_new, Mutator, must(rgc_queue_new(f.t)));
TIME_CALLS(queue_poll_empty, Holders, must(!rgc_queue_poll(f.t, f.queue)));
TIME_CALLS(queue_wait_no_time, Holders, must(!rgc_queue_wait(f.t, f.queue, 0)));

TIME_CALLS(ephemeron_new, OneNode, must(rgc_ephemeron_new(f.t, f.node, f.node)));
TIME_CALLS(ephemeron_key, Holders, must(rgc_ephemeron_key(f.t, f.ephemeron)));
TIME_CALLS(ephemeron_value, Holders, must(rgc_ephemeron_value(f.t, f.ephemeron)));
TIME_CALLS(ephemeron_set_value, Holders, rgc_ephemeron_set_value(f.t, f.ephemeron, f.node));

static void do_nothing(rgc_thread *, void *, void *) {
}

TIME_CALLS(finalizer_add_and_run, Mutator, {
    must(rgc_finalizer_add(f.t, f.new_node(), do_nothing, nullptr));
    rgc_finalizers_run(f.t, 0);
});

static size_t release_nothing(void *, void *) {
    return 0;
}

struct Destructible : Mutator {
    Destructible() {
        must(rgc_type_set_destructor(heap, node_type, release_nothing, nullptr));
    }
};

TIME_CALLS(destructor_new_and_run, Destructible, f.new_node());

TIME_CALLS(intern_known, Holders, must(rgc_intern(f.t, "interned", 8)));
TIME_CALLS(intern_known_object, Holders, must(rgc_intern_object(f.t, f.string)));
TIME_CALLS(intern_new, Holders, must(rgc_intern(f.t, &++f.serial, sizeof f.serial)));
