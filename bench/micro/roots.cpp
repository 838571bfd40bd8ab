/* Each kind of root. */
#include "bench/micro/fixtures.h"

TIME_CALLS(frame_with_a_root, OneNode, {
    Node *local = f.node;
    rgc_frame frame = rgc_frame_enter(f.t);
    rgc_root(f.t, &local);
    benchmark::ClobberMemory();
    rgc_frame_leave(f.t, frame);
});

TIME_CALLS(frame_with_a_value_root, OneNode, {
    rgc_value local = f.value();
    rgc_frame frame = rgc_frame_enter(f.t);
    rgc_root_value(f.t, &local);
    benchmark::ClobberMemory();
    rgc_frame_leave(f.t, frame);
});

TIME_CALLS(roots_reserve, OneNode, must(rgc_roots_reserve(f.t, 16)));

TIME_CALLS(global_add_remove, OneNode, {
    Node *variable = f.node;
    must(rgc_global_add(f.t, &variable));
    rgc_global_remove(f.t, &variable);
});

struct OneHandle : OneNode {
    rgc_handle *handle = must(rgc_handle_new(t, node));
};

TIME_CALLS(handle_new_free, OneNode, rgc_handle_free(f.t, must(rgc_handle_new(f.t, f.node))));
TIME_CALLS(handle_get, OneHandle, must(rgc_handle_get(f.t, f.handle)));
TIME_CALLS(handle_set, OneHandle, rgc_handle_set(f.t, f.handle, f.node));

struct OneRange : Mutator {
    rgc_value stack[16] = {};
    rgc_range range = {stack, stack + 16, {}};

    OneRange() {
        rgc_range_add(t, &range);
    }
    ~OneRange() {
        rgc_range_remove(t, &range);
    }
};

TIME_CALLS(range_remove_add, OneRange, rgc_range_remove(f.t, &f.range), rgc_range_add(f.t, &f.range));
TIME_CALLS(range_park_unpark, OneRange, rgc_range_park(f.t, &f.range), rgc_range_unpark(f.t, &f.range));

/* A callback with a thousand slots of each kind, all of which hold one old object. */
struct CalledBack : OneNode {
    enum { SLOTS = 1000 };
    Node *pointers[SLOTS] = {}, *words[SLOTS] = {};
    rgc_value values[SLOTS] = {};

    static void visit(rgc_visitor *visitor, void *context) {
        auto *self = static_cast<CalledBack *>(context);
        for (Node *&pointer : self->pointers) rgc_visit(visitor, &pointer);
        rgc_visit_values(visitor, self->values, SLOTS);
        rgc_visit_conservatively(visitor, self->words, sizeof self->words);
    }
    CalledBack() {
        promote_all();
        for (size_t i = 0; i < SLOTS; i++) pointers[i] = words[i] = node, values[i] = value();
        must(rgc_root_callback_add(t, visit, this));
    }
};

TIME_CALLS(callback_remove_add, CalledBack, rgc_root_callback_remove(f.t, CalledBack::visit, &f),
           must(rgc_root_callback_add(f.t, CalledBack::visit, &f)));
TIME_CALLS(young_pause_with_a_callback, CalledBack, rgc_collect(f.t, RGC_YOUNG));

struct Conservative : Heap {
    rgc_thread *const t = must(rgc_attach(heap));
    char fiber[4096] = {};

    Conservative() : Heap("heap=256m roots=conservative") {
    }
};

TIME_CALLS(stack_add_remove, Conservative,
           rgc_stack_remove(f.t, must(rgc_stack_add(f.t, f.fiber, sizeof f.fiber))));
TIME_CALLS(stack_switch_without_a_jump, Conservative,
           rgc_stack_switch(
               f.t, nullptr, [](void *) {}, nullptr));
TIME_CALLS(conservative_safe_region, Conservative, rgc_safe_region_enter(f.t), rgc_safe_region_leave(f.t));
TIME_CALLS(conservative_young_pause, Conservative, rgc_collect(f.t, RGC_YOUNG));
