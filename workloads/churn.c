/* Everything dies young: the cost of allocation and of an almost empty pause. */
#include "workloads/cells.h"

enum { WINDOW = 1024, LONGEST_LIST = 16 };

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint64_t steps = m->steps;
    const uint32_t length = live_count(m->settings, WINDOW);
    rgc_refs *window = need(rgc_new_refs(t, length));
    rgc_root(t, &window);

    uint64_t check = 0;
    for (uint64_t step = 0, at = 0; step < steps; step++, at = at + 1 == length ? 0 : at + 1) {
        check = fold(check, list_sum(t, rgc_load(t, &window->at[at])));
        cell *list = list_new(t, 1 + random_below(&random, LONGEST_LIST), step);
        rgc_store(t, &window->at[at], list);
        mutator_progress(m, LONGEST_LIST / 2);
    }
    mutator_finish(m);

    for (uint32_t at = 0; at < length && at < steps; at++)
        EXPECT(list_check(t, rgc_load(t, &window->at[at])) % length == at, "a list is in the wrong slot");
    return check;
}

const workload churn_workload = {.name = "churn",
                                 .summary = "short lists that all die young",
                                 .heap_bytes = 256 << 20,
                                 .live_bytes = 140 << 10,
                                 .steps = 20e6,
                                 .has_java_twin = true,
                                 .prepare = cells_prepare,
                                 .run = run};
