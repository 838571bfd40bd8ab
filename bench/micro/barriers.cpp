/* Reading and writing fields, along each path through the barriers. */
#include "bench/micro/fixtures.h"

/* Arrays of both kinds, whose every element refers to the node. They stay young until something allocates. */
struct Young : OneNode {
    static constexpr size_t half = 1024;
    Root<rgc_refs> refs{*this, rgc_new_refs(t, 2 * half)};
    Root<rgc_values> values{*this, rgc_new_values(t, 2 * half)};

    Young() {
        for (size_t i = 0; i < 2 * half; i++) {
            rgc_store(t, &refs->at[i], node);
            rgc_store_value(t, &values->at[i], value());
        }
    }
};

struct Old : Young {
    Old() {
        promote_all();
    }
};

#define TIME_AT_BOTH_AGES(name, call)                                                                        \
    TIME_CALLS(name##_young, Young, call);                                                                   \
    TIME_CALLS(name##_old, Old, call)

TIME_CALLS(type_of, Old, DoNotOptimize(rgc_type_of(f.node)));
TIME_CALLS(load, Old, DoNotOptimize(rgc_load(f.t, f.refs->at)));
TIME_CALLS(load_value, Old, DoNotOptimize(rgc_load_value(f.t, f.values->at)));
TIME_CALLS(load_nonnull, Old, DoNotOptimize(rgc_load_nonnull(f.t, f.refs->at)));
TIME_CALLS(load_plain, Old, DoNotOptimize(rgc_load_plain(f.t, f.refs->at)));
TIME_CALLS(load_value_plain, Old, DoNotOptimize(rgc_load_value_plain(f.t, f.values->at)));
TIME_AT_BOTH_AGES(store, rgc_store(f.t, f.refs->at, f.node));
TIME_AT_BOTH_AGES(store_value, rgc_store_value(f.t, f.values->at, f.value()));
TIME_AT_BOTH_AGES(cas, must(rgc_cas(f.t, f.refs->at, f.node, f.node)));
TIME_AT_BOTH_AGES(cas_value, must(rgc_cas_value(f.t, f.values->at, f.value(), f.value())));
TIME_AT_BOTH_AGES(copy_1024, rgc_copy(f.t, f.refs->at, f.refs->at + f.half, f.half));
TIME_AT_BOTH_AGES(copy_values_1024, rgc_copy_values(f.t, f.values->at, f.values->at + f.half, f.half));
TIME_AT_BOTH_AGES(copy_long_1024,
                  rgc_copy_long(f.t, f.refs, f.refs->at, f.refs, f.refs->at + f.half, f.half));
TIME_AT_BOTH_AGES(copy_values_long_1024,
                  rgc_copy_values_long(f.t, f.values, f.values->at, f.values, f.values->at + f.half, f.half));

TIME_CALLS(allocate_and_init, OneNode, {
    Node *node = f.new_node();
    rgc_init(f.t, &node->left, f.node);
    rgc_init(f.t, &node->right, f.node);
    DoNotOptimize(node);
});

TIME_CALLS(allocate_and_init_value, OneNode, {
    rgc_values *box = must(rgc_new_values(f.t, 1));
    rgc_init_value(f.t, box->at, f.value());
    DoNotOptimize(box);
});

/* The whole price of an old-to-young reference: the barrier's slow path, and the pauses' work on the slot. */
static void allocate_and_store_scattered_into_old(State &state) {
    constexpr size_t length = 1 << 20, odd_stride = 40503;
    Mutator m;
    Root<rgc_refs> table(m, rgc_new_refs(m.t, length));
    m.promote_all();
    size_t index = 0;
    for (auto _ : state) {
        Node *node = m.new_node();
        index = (index + odd_stride) % length;
        rgc_store(m.t, &table->at[index], node);
    }
}
BENCHMARK(allocate_and_store_scattered_into_old);
