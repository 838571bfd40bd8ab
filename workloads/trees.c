/* Binary trees: survival swings between none and all as the depth grows. */
#include "workloads/branches.h"
#include "workloads/cells.h"

enum { DEEPEST = 20, SHALLOWEST = 4, LIVE_BYTES = 64 << 20 };

static rgc_type branch_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    branch_type = DEFINE_TYPE(heap, branch, offsetof(branch, left), offsetof(branch, right));
}

static uint64_t count_fresh_tree(mutator *m, int depth) {
    return tree_count(m, tree_bottom_up(m, branch_type, depth), depth);
}

static uint64_t run(mutator *m) {
    const int lost = tree_levels_lost(m->settings, DEEPEST - SHALLOWEST), deepest = DEEPEST - lost;
    rgc_refs *ballast = ballast_new(m, tree_ballast_bytes(m->settings, lost, LIVE_BYTES));
    rgc_root(m->t, &ballast);

    uint64_t check = count_fresh_tree(m, deepest + 1);
    branch *kept = tree_bottom_up(m, branch_type, deepest);
    rgc_root(m->t, &kept);
    for (int depth = SHALLOWEST; depth <= deepest; depth += 4) {
        uint64_t rounds = (uint64_t)((double)(1 << (DEEPEST - depth + 4)) * m->settings->scale);
        for (uint64_t round = 0; round < rounds; round++) check = fold(check, count_fresh_tree(m, depth));
    }
    check = fold(check, tree_count(m, kept, deepest));
    mutator_finish(m);

    ballast_check(m, ballast);
    return check;
}

const workload trees_workload = {.name = "trees",
                                 .summary = "binary trees whose survival swings between none and all",
                                 .heap_bytes = 512 << 20,
                                 .live_bytes = LIVE_BYTES,
                                 .has_java_twin = true,
                                 .prepare = prepare,
                                 .run = run};
