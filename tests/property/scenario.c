#include "tests/property/scenario.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "barriers/choice.h"
#include "base/config.h"

__attribute__((format(printf, 2, 3))) static void add(scenario *plan, const char *format, ...) {
    size_t used = strlen(plan->options);
    if (used) plan->options[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plan->options + used, sizeof plan->options - used, format, arguments);
    va_end(arguments);
}

static void choose_generations(scenario *plan, dice *d, bool is_g1) {
    size_t young_bytes = plan->heap_bytes / PICK(d, 3, 8, 32);
    if (one_in(d, 4))
        add(plan, "young=%zu", MAX(young_bytes, 3 * plan->region_bytes));
    else if (one_in(d, 4))
        add(plan, "new-ratio=%zu", PICK(d, 1, 3, 12));
    if (one_in(d, 3)) add(plan, "survivor-ratio=%zu", PICK(d, 1, 2, 30));
    if (one_in(d, 3)) add(plan, "max-tenuring-threshold=%zu", PICK(d, 0, 1, 3, 15));
    if (!is_g1 && one_in(d, 6)) add(plan, "handle-promotion-failure=off");
    if (!is_g1 && one_in(d, 6)) add(plan, "scavenge-before-full=on");
}

static bool remembers(size_t barrier) {
    return barrier_parts[barrier] & ~(unsigned)RGC_FAST_SATB;
}

/* The barriers take turns, so that a few seeds try them all. Every other turn is the default's, and the rest
 * of each round is the cards'. Only g1 can do without remembering. */
static size_t barrier_for(uint64_t seed) {
    size_t turn = seed / TESTED_COLLECTORS, collector = seed % TESTED_COLLECTORS;
    if (turn % 2) return 0;
    size_t barrier = (turn / 2 + collector) % (BARRIER_COUNT + 1);
    return barrier && barrier < BARRIER_COUNT && (remembers(barrier) || collector == UNDER_G1) ? barrier : 1;
}

static void choose_collector(scenario *plan, dice *d, size_t collector) {
    bool is_g1 = collector == UNDER_G1;
    add(plan, "collector=%s", (const char *[]){"g1", "serial", "parallel", "cms"}[collector]);
    bool repeats = one_in(d, 10);
    if (repeats) add(plan, "repeatable=on");
    if (collector != UNDER_SERIAL && !repeats) add(plan, "workers=%zu", PICK(d, 1, 2, 2, 3, 7));
    if (one_in(d, 10)) add(plan, "parallel-full=off");
    if (is_g1) add(plan, "pause-goal=%zuus", PICK(d, 20, 100, 500, 2000, 50000));
    plan->has_no_young = is_g1 && (one_in(d, 4) || !remembers(plan->barrier));
    if (plan->has_no_young)
        add(plan, "generational=off");
    else if (!is_g1 || one_in(d, 4))
        choose_generations(plan, d, is_g1);
    if (!remembers(plan->barrier))
        add(plan, "mixed-live-percent=0");
    else if (is_g1 && one_in(d, 3))
        add(plan, "mixed-live-percent=%zu", PICK(d, 0, 50, 85, 99));
    if (!is_g1 && collector != UNDER_CMS) return;
    if (one_in(d, 8) || !(barrier_parts[plan->barrier] & RGC_FAST_SATB))
        add(plan, "concurrent=off");
    else if (!repeats)
        add(plan, "concurrent-workers=%zu", PICK(d, 0, 1, 1, 3));
    if (one_in(d, 2)) add(plan, "initiating-%s-percent=%zu", is_g1 ? "heap" : "old", PICK(d, 0, 10, 40));
}

static void choose_allocation(scenario *plan, dice *d) {
    if (one_in(d, 4) && !plan->has_no_young) add(plan, "pretenure=%zu", PICK(d, 24, 100, 1000, 30000));
    bool has_tlab = !one_in(d, 10);
    if (!has_tlab) add(plan, "tlab=off");
    if (has_tlab && one_in(d, 8)) add(plan, "tlab-size=%zu", PICK(d, 64, 1000, 32 * KIB));
    if (has_tlab && one_in(d, 8)) add(plan, "resize-tlab=off");
    if (one_in(d, 4)) add(plan, "headroom=%zu", PICK(d, 10, 40, 400));
    if (one_in(d, 3)) add(plan, "min-heap=%zu", PICK(d, 0, plan->heap_bytes));
}

static void choose_faults(scenario *plan, dice *d) {
    const size_t periods[INJECT_COUNT] = {[INJECT_EVACUATION_FAILURE] = PICK(d, 2, 20, 200),
                                          [INJECT_DEADLINE] = PICK(d, 2, 10, 50),
                                          [INJECT_STACK_OVERFLOW] = PICK(d, 1, 2, 10),
                                          [INJECT_METADATA_FAILURE] = PICK(d, 10, 100, 1000),
                                          [INJECT_COMMIT_FAILURE] = PICK(d, 2, 10),
                                          [INJECT_THREAD_FAILURE] = PICK(d, 1, 2),
                                          [INJECT_DELAY] = PICK(d, 300, 3000),
                                          [INJECT_SHARING] = 1,
                                          [INJECT_PLACEMENT] = PICK(d, 2, 10, 40)};
    for (size_t i = 0; i < INJECT_COUNT; i++) plan->fault_periods[i] = one_in(d, 4) ? periods[i] : 0;
    if (one_in(d, 3)) plan->fault_periods[INJECT_DEADLINE] = periods[INJECT_DEADLINE]; /* only g1 meets it */
    if (one_in(d, 3)) plan->fault_periods[INJECT_PLACEMENT] = periods[INJECT_PLACEMENT];
}

scenario scenario_of(uint64_t seed) {
    static const rgc_tagging taggings[] = {
        {7, 0, ~UINT64_C(7)}, {3, 1, ~UINT64_C(7)}, {0xffff000000000000, 0xfffc000000000000, 0xfffffffffff8}};
    dice *d = &(dice){mix64(seed)};
    scenario plan = {.heap_bytes = PICK(d, 1, 1, 2, 3, 5, 12) * MIB};
    plan.region_bytes = PICK(d, 32, 32, 64, 128) * KIB;
    plan.live_budget_bytes = plan.heap_bytes * PICK(d, 5, 20, 20, 40, 40, 70, 100) / 100;
    plan.tagging = taggings[below(d, COUNT_OF(taggings))];
    plan.threads = PICK(d, 1, 2, 2, 3, MAX_THREADS);
    plan.rounds = 8;
    plan.steps_per_round = plan.heap_bytes > 2 * MIB && one_in(d, 6) ? 9000 : 3000;
    plan.repeats = PICK(d, 0, 3000);
    plan.resurrects = one_in(d, 3);
    add(&plan, "heap=%zum region=%zuk", plan.heap_bytes / MIB, plan.region_bytes / KIB);
    plan.barrier = barrier_for(seed);
    add(&plan, "barrier=%s", barrier_names[plan.barrier]);
    choose_collector(&plan, d, seed % TESTED_COLLECTORS);
    choose_allocation(&plan, d);
    if (one_in(d, 4)) add(&plan, "verify=on"), plan.steps_per_round = 1500, plan.repeats /= 4;
    if (one_in(d, 8))
        add(&plan, "stress=%zu", PICK(d, 20, 100, 1000)), plan.steps_per_round /= 4, plan.repeats /= 32;
    if (one_in(d, 6)) add(&plan, "max-metaspace=12k");
    if (one_in(d, 8)) add(&plan, "log=/dev/null record=/dev/null");
    if (one_in(d, 6) && barrier_parts[plan.barrier] & RGC_FAST_SATB) add(&plan, "count=on");
    choose_faults(&plan, d);
    plan.has_conservative_stacks = one_in(d, 3);
    if (plan.has_conservative_stacks) add(&plan, "roots=conservative");
    plan.reads_words = plan.has_conservative_stacks || one_in(d, 10);
    plan.fixed_period = PICK(d, 0, 0, 0, 2, 10, 200);
    plan.rest = *d;
    return plan;
}
