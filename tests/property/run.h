/* One run of the property test: rounds of random steps on several threads, each followed by an audit. */
#pragma once

#include "barriers/choice.h"
#include "tests/property/scenario.h"

/* What runs have really exercised. */
typedef struct {
    uint64_t pauses[RGC_PAUSE_OTHER + 1];
    uint64_t promoted_in_place, undone, failed_evacuations, shared_pauses;
    uint64_t references_cleared, types_unloaded, destroyed, refusals, objects, extent_bytes;
    uint64_t barrier_runs[BARRIER_COUNT], runs_without_young, counted_stores;
    uint64_t conservative_runs, tight_audits, fixed_objects, bases_found, visited_roots;
    uint64_t strikes[INJECT_COUNT];
} coverage;

/* Returns only if the heap agreed with the model throughout. Adds to `seen`. */
void run_scenario(const scenario *plan, coverage *seen);
