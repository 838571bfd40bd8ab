/* The calls that stop the world, on a live tree of as many nodes as the argument says. */
#include <gc.h>

#include "bench/micro/fixtures.h"

static void tree_sizes(benchmark::internal::Benchmark *benchmark) {
    benchmark->Arg(1)->Arg(1 << 17)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

static Node *new_tree(const Mutator &m, int64_t nodes) {
    if (nodes == 0) return nullptr;
    rgc_frame frame = rgc_frame_enter(m.t);
    Node *left = new_tree(m, nodes / 2);
    rgc_root(m.t, &left);
    Node *right = new_tree(m, (nodes - 1) / 2);
    rgc_root(m.t, &right);
    Node *node = m.new_node();
    rgc_init(m.t, &node->left, left);
    rgc_init(m.t, &node->right, right);
    rgc_frame_leave(m.t, frame);
    return node;
}

template <typename Call> static void time_on_tree(State &state, Call call) {
    Mutator m;
    Root<Node> tree(m, new_tree(m, state.range(0)));
    m.promote_all();
    for (auto _ : state) call(m.t, tree.object);
}

/* The tree is old, so its size should not matter to the young collection. */
static void collect(State &state, rgc_collection kind) {
    time_on_tree(state, [kind](rgc_thread *t, Node *) { rgc_collect(t, kind); });
}
BENCHMARK_CAPTURE(collect, young, RGC_YOUNG)->Apply(tree_sizes);
BENCHMARK_CAPTURE(collect, concurrent, RGC_CONCURRENT)->Apply(tree_sizes);
BENCHMARK_CAPTURE(collect, full, RGC_FULL)->Apply(tree_sizes);

static void *new_boehm_tree(int64_t nodes) {
    if (nodes == 0) return nullptr;
    void **node = static_cast<void **>(must(GC_MALLOC(2 * sizeof(void *))));
    node[0] = new_boehm_tree(nodes / 2);
    node[1] = new_boehm_tree((nodes - 1) / 2);
    return node;
}

static void collect_boehm(State &state) {
    GC_INIT();
    void *tree = new_boehm_tree(state.range(0));
    for (auto _ : state) GC_gcollect();
    GC_reachable_here(tree);
}
BENCHMARK(collect_boehm)->Apply(tree_sizes);

static void census(State &state) {
    time_on_tree(state, [](rgc_thread *t, Node *) {
        rgc_census_row rows[8];
        must(rgc_census(t, rows, 8));
    });
}
BENCHMARK(census)->Apply(tree_sizes);

static void path_to_a_leaf(State &state) {
    time_on_tree(state, [](rgc_thread *t, Node *leaf) {
        while (void *left = rgc_load(t, &leaf->left)) leaf = static_cast<Node *>(left);
        rgc_path_step steps[32];
        must(rgc_path_to(t, leaf, steps, 32));
    });
}
BENCHMARK(path_to_a_leaf)->Apply(tree_sizes);
