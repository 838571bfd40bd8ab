/* The shape of Ellis, Kovac and Boehm's GCBench; every tree is also counted. */
#include "workloads/branches.h"
#include "workloads/cells.h"

enum { STRETCH_DEPTH = 18, KEPT_DEPTH = 16, SHALLOWEST = 4, ARRAY_LENGTH = 500000, PROBED = 1000 };
enum { MOST_LEVELS_LOST = 7, LIVE_BYTES = 12 << 20, FILLED_BETWEEN_POLLS = 1024 };

typedef struct {
    BRANCH_FIELDS;
    int32_t i, j;
} node;

static rgc_type node_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    node_type = DEFINE_TYPE(heap, node, offsetof(node, left), offsetof(node, right));
}

static uint64_t *numbers(rgc_bytes *array) {
    return (uint64_t *)(void *)array->data;
}

static uint64_t count_short_lived_trees(mutator *m, uint64_t check, int stretch_depth, int depth) {
    int trees = 2 * ((2 << stretch_depth) - 1) / ((2 << depth) - 1);
    for (int k = 0; k < trees; k++)
        check = fold(check, tree_count(m, tree_top_down(m, node_type, depth), depth));
    for (int k = 0; k < trees; k++)
        check = fold(check, tree_count(m, tree_bottom_up(m, node_type, depth), depth));
    return check;
}

static uint64_t run_round(mutator *m, uint64_t check, int lost) {
    rgc_thread *t = m->t;
    const int stretch_depth = STRETCH_DEPTH - lost, kept_depth = KEPT_DEPTH - lost;
    check = fold(check, tree_count(m, tree_bottom_up(m, node_type, stretch_depth), stretch_depth));

    rgc_frame frame = rgc_frame_enter(t);
    branch *kept = tree_top_down(m, node_type, kept_depth);
    rgc_root(t, &kept);
    const size_t length = ARRAY_LENGTH >> lost;
    rgc_bytes *array = need(rgc_new_bytes(t, length * sizeof(uint64_t)));
    rgc_root(t, &array);
    for (size_t k = 0; k < length / 2; k++) {
        numbers(array)[k] = k;
        if (k % FILLED_BETWEEN_POLLS == 0) mutator_poll(m, FILLED_BETWEEN_POLLS);
    }

    for (int depth = SHALLOWEST; depth <= kept_depth; depth += 2)
        check = count_short_lived_trees(m, check, stretch_depth, depth);
    check = fold(check, tree_count(m, kept, kept_depth));
    EXPECT(numbers(array)[PROBED] == PROBED, "the array has changed");
    check += numbers(array)[PROBED];
    rgc_frame_leave(t, frame);
    return check;
}

static uint64_t run(mutator *m) {
    const int lost = tree_levels_lost(m->settings, MOST_LEVELS_LOST);
    rgc_refs *ballast = ballast_new(m, tree_ballast_bytes(m->settings, lost, LIVE_BYTES));
    rgc_root(m->t, &ballast);

    uint64_t check = 0;
    for (uint64_t round = 0; round == 0 || round < m->steps; round++) check = run_round(m, check, lost);
    mutator_finish(m);

    ballast_check(m, ballast);
    return check;
}

const workload gcbench_workload = {.name = "gcbench",
                                   .summary = "the classic mix of lifetimes",
                                   .heap_bytes = 128 << 20,
                                   .live_bytes = LIVE_BYTES,
                                   .steps = 10,
                                   .has_java_twin = true,
                                   .prepare = prepare,
                                   .run = run};
