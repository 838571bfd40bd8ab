/* Complete binary trees, for `trees` and `gcbench`. Their nodes differ in size, but start alike. */
#pragma once

#include "workloads/mutator.h"

#define BRANCH_FIELDS                                                                                        \
    rgc_header header;                                                                                       \
    rgc_ref left, right

typedef struct {
    BRANCH_FIELDS;
} branch;

/* Children before their parent. */
branch *tree_bottom_up(mutator *m, rgc_type type, int depth);
/* Parents before their children, which need the barrier. */
branch *tree_top_down(mutator *m, rgc_type type, int depth);

/* Counts the nodes by walking them, and checks the count against the depth. Objects may move. */
uint64_t tree_count(mutator *m, branch *root, int depth);

/* How many levels every tree loses so that it fits into --live, at most `limit`. */
int tree_levels_lost(const workload_settings *settings, int limit);
/* The part of the live set that trees so shortened leave to ballast. */
double tree_ballast_bytes(const workload_settings *settings, int levels_lost, size_t standard_live_bytes);
