/* What g1's policy promises, on simulated programs; and for each of its constants, a program that needs it.
 */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/basics.h"
#include "tests/policy/simulator.h"

#include <cmocka.h>

/* A phase is written as {allocated MiB, live MiB, survival, lifetime in MiB}. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const program_phase ordinary[] = {{2048, 32, 0, 0.06},
                                         {2048, 32, 0.05, 0.02, .slots_per_byte = 0.002},
                                         {2048, 32, 0.4, 0},
                                         {2048, 32, 1, 0},
                                         {2048, 32, 0.01, 8, .slots_per_byte = 0.01}};

#define EACH_ORDINARY(phase)                                                                                 \
    for (const program_phase *phase = ordinary; phase < ordinary + COUNT_OF(ordinary); phase++)

static void the_p99_pause_stays_under_every_goal(void **state) {
    (void)state;
    const double goals_ms[] = {0.3, 2, 20, 200};
    EACH_ORDINARY(phase) {
        for (size_t i = 0; i < 2 * COUNT_OF(goals_ms); i++) {
            simulated_program program = {{*phase}, 512, goals_ms[i / 2], .cores = i % 2 ? 16 : 2};
            assert_true(simulate(&program).of[P99_OVER_GOAL] <= 1);
        }
    }
}

static void a_tighter_heap_is_slower_by_degrees_and_never_compacted(void **state) {
    (void)state;
    EACH_ORDINARY(phase) {
        double roomier = 0;
        for (int eighths = 48; eighths >= 12; eighths -= eighths / 8) {
            outcome seen = simulate(
                &(simulated_program){{*phase}, (phase->live_mib + phase->lifetime_mib) * eighths / 8});
            assert_true(seen.of[FULL_COLLECTIONS] == 0);
            assert_true(roomier == 0 || seen.of[SLOWDOWN] < roomier * 1.4);
            roomier = seen.of[SLOWDOWN];
        }
    }
}

static void a_growing_heap_follows_the_live_data(void **state) {
    (void)state;
    EACH_ORDINARY(phase) {
        for (unsigned cores = 1; cores <= 64; cores *= 4) {
            outcome seen = simulate(&(simulated_program){{*phase}, .cores = cores, .misfits = 0.1});
            assert_true(seen.of[PEAK_MIB] < 2.5 * (phase->live_mib + phase->lifetime_mib) + 48);
        }
    }
}

static void eden_comes_and_goes_with_the_phases_of_a_program(void **state) {
    (void)state;
    const program_phase dying_young = {2048, 32, 0, 0.06}, all_surviving = {2048, 32, 1, 0};
    double young_alone = simulate(&(simulated_program){{dying_young}, 128}).of[SLOWDOWN];
    double old_alone = simulate(&(simulated_program){{all_surviving}, 128}).of[SLOWDOWN];
    assert_true(young_alone < 1.1 && old_alone < 2.5);
    double mean = (young_alone + old_alone) / 2;
    assert_true(simulate(&(simulated_program){{dying_young, all_surviving}, 128}).of[SLOWDOWN] < mean * 1.05);
    assert_true(simulate(&(simulated_program){{all_surviving, dying_young}, 128}).of[SLOWDOWN] < mean * 1.15);
}

static void roots_that_alone_miss_the_goal_do_not_shrink_eden(void **state) {
    (void)state;
    outcome seen = simulate(&(simulated_program){{{8192, 32, 0.001, 0.02, .roots_ms = 5}}, 1024});
    assert_true(seen.of[SLOWDOWN] < 1.1);
}

/* With `value`, the mechanism behind the constant is off, and `worse` is then clearly worse. */
typedef struct {
    const char *name;
    double *constant, value;
    measure worse;
    simulated_program program;
} need;

#define WITHOUT(name, value)                                                                                 \
#name, ({                                                                                                \
        extern double name;                                                                                  \
        &(name);                                                                                             \
    }),                                                                                                      \
        value

static bool is_needed(const need *row) {
    double tuned = *row->constant, with = simulate(&row->program).of[row->worse];
    *row->constant = row->value;
    double without = simulate(&row->program).of[row->worse];
    *row->constant = tuned;
    print_message("%-30s %8.2f, and without %8.2f\n", row->name, with, without);
    return without > 1.05 * with + 0.01;
}

static void expect_rows_for_all_in(const char *path, const need *rows, size_t count) {
    FILE *source = fopen(path, "r");
    assert_non_null(source);
    for (char line[256], name[64]; fgets(line, sizeof line, source);) {
        if (sscanf(line, "TUNED %63s", name) != 1) continue;
        size_t row = 0;
        while (row < count && strcmp(rows[row].name, name) != 0) row++;
        if (row == count) fail_msg("No simulated program needs '%s' of %s", name, path);
    }
    fclose(source);
}

static void every_constant_has_a_program_that_needs_it(void **state) {
    (void)state;
    const need rows[] = {
        /* The estimator: noise, bursts, lost cores and empty pauses would each mislead it. */
        {WITHOUT(sample_weight, 1),
         P99_OVER_GOAL,
         {{{4096, 16, 0, 1, .slots_per_byte = 0.002}}, .cores = 16, .loses_cores = true}},
        {WITHOUT(promotion_weight, 1),
         CYCLES,
         {{{4096, 32, 0.001, 1, .slots_per_byte = 0.002}, {4096, 32, 0.001, 0.25, .roots_ms = 5}}}},
        {WITHOUT(most_surprise, 1e9),
         P99_OVER_GOAL,
         {{{1024, 32, 0.001, 0.0001}, {1024, 32, 0.001, 1}}, .threads = 1, .loses_cores = true}},
        {WITHOUT(least_fair_work, 1),
         SLOWDOWN,
         {{{2048, 256, 0.01, 0, .slots_per_byte = 0.25}}, 512, .cores = 16}},

        /* Eden's size. */
        {WITHOUT(planned_share, 0.63), SLOWDOWN, {{{2048, 256, 0.1, 0, .slots_per_byte = 0.25}}, 512}},
        {WITHOUT(budget_share, 1e3), P99_OVER_GOAL, {{{256, 32, 0, 0.25}, {64, 32, 0.3, 4}}, 256}},
        {WITHOUT(costly_overhead, 1e9), SLOWDOWN, {{{2048, 256, 0, 1, .roots_ms = 5}}}},
        {WITHOUT(negligible_overhead, 0), MEAN_MIB, {{{1024, 32, 0, 0, .roots_ms = 1}, {8192, 32, 0, 0}}}},
        {WITHOUT(cycle_weight, 0), SLOWDOWN, {{{2048, 32, 0.15, 0.01}}, 41}},
        {WITHOUT(peak_decay, 0), SLOWDOWN, {{{4096, 32, 0, 4, .has_lulls = true}}, 256, .cores = 8}},
        {WITHOUT(markings_per_defragmentation, 1e9),
         SLOWDOWN,
         {{{4096, 32, 0, 0.0001, .roots_ms = 5}, {4096, 32, 0.1, 0.0001}},
          .goal_ms = 50,
          .object_bytes = 1024,
          .misfits = 0.1}},

        /* Placement and tenuring. */
        {WITHOUT(cold_ns_per_byte, 0), CYCLES, {{{4096, 32, 0.001, 1}}, 66, .object_bytes = 1024}},
        {WITHOUT(holes_per_marking, 0),
         SLOWDOWN,
         {{{4096, 32, 0.1, 16}}, .heap_mib = 53, .goal_ms = 0.3, .threads = 1}},
        {WITHOUT(promising_survival, 0), SLOWDOWN, {{{2048, 256, 0, 1, .roots_ms = 5}}}},
        {WITHOUT(most_credit_goals, 1e-6),
         STALLED_SHARE,
         {{{4096, 32, 0, 1}, {4096, 32, 0, 1, .slots_per_byte = 0.02}},
          .heap_mib = 40,
          .threads = 1,
          .misfits = 0.1}},
        {WITHOUT(most_credit_goals, 1e9),
         SLOWDOWN,
         {{{8192, 32, 0, 0}, {2048, 32, 0.3, 0, .slots_per_byte = 0.05}}, 256, .dies_in_order = true}},
        {WITHOUT(edens_between_trials, 0), WORST_LOSS, {{{1024, 32, 0, 0.0001}}, 256}},
        {WITHOUT(trial_backoff, 0), SLOWDOWN, {{{1024, 32, 0.3, 0, .slots_per_byte = 0.25}}}},
        {WITHOUT(pauses_between_ageing_samples, 1e9),
         SLOWDOWN,
         {{{2048, 256, 0.01, 1}}, 283, .threads = 1, .dies_in_order = true}},
        {WITHOUT(least_room_for_sample, 0), SLOWDOWN, {{{1024, 32, 0.05, 0.5}}, 40}},

        /* The plan of a pause. */
        {WITHOUT(ns_per_worker, 1), SLOWDOWN, {{{1024, 4, 0, 0.01}}, 8, .cores = 16}},
        {WITHOUT(worth_waking_ns, 0),
         SLOWDOWN,
         {{{2048, 256, 0, 0.25}}, 513, 0.3, .threads = 1, .misfits = 0.1}},
        {WITHOUT(most_backlog_per_worker, 1e12),
         PEAK_MIB,
         {{{1024, 4, 1, 0.25, .slots_per_byte = 0.25}}, .goal_ms = 50}},
        {WITHOUT(steering_share, 1), PEAK_MIB, {{{1024, 32, 0.01, 16}}}},

        /* The shares of the heap. */
        {WITHOUT(young_share, 1), SLOWDOWN, {{{1024, 4, 0.01, 0.25}}, 9, .dies_in_order = true}},
        {WITHOUT(reserve_share, 0), SLOWDOWN, {{{4096, 32, 0.001, 1}}, .heap_mib = 66}},

        /* The cycle. */
        {WITHOUT(runway_stretch, 1), WORST_LOSS, {{{1024, 128, 0.1, 0.0001}}, .threads = 1, .cores = 16}},

        {WITHOUT(most_runway_cost, 1e9), SLOWDOWN, {{{2048, 256, 0.3, 0}}, 384}},
        {WITHOUT(finish_share, 1), STALLED_SHARE, {{{4096, 4, 0.1, 1, .slots_per_byte = 0.02}}, 8}},
        {WITHOUT(slowest_share, 0),
         SLOWDOWN,
         {{{4096, 32, 0, 0.0001, .roots_ms = 5}, {4096, 32, 0.1, 0.0001}},
          .goal_ms = 50,
          .object_bytes = 1024,
          .misfits = 0.1}},
        {WITHOUT(least_entered_share, -1), CYCLES, {{{65536, 256, 0, 0}}, 272}},

        /* Defragmentation. */
        {WITHOUT(most_candidate_percent, 99),
         SLOWDOWN,
         {{{4096, 32, 1, 1}}, .heap_mib = 37, .object_bytes = 1024, .misfits = 0.1}},
        {WITHOUT(least_missing_share, 0), SLOWDOWN, {{{4096, 32, 1, 0, .roots_ms = 5}}}},
        {WITHOUT(least_missing_share, 1e9), PEAK_MIB, {{{1024, 4, 0, 4}}, .misfits = 0.1}},
    };
    size_t needless = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) needless += !is_needed(&rows[i]);
    assert_int_equal(needless, 0);

    glob_t sources;
    assert_int_equal(glob(RGC_TESTS_DIR "/../policy/*.c", 0, NULL, &sources), 0);
    for (size_t i = 0; i < sources.gl_pathc; i++)
        expect_rows_for_all_in(sources.gl_pathv[i], rows, COUNT_OF(rows));
    globfree(&sources);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_p99_pause_stays_under_every_goal),
        cmocka_unit_test(a_tighter_heap_is_slower_by_degrees_and_never_compacted),
        cmocka_unit_test(a_growing_heap_follows_the_live_data),
        cmocka_unit_test(eden_comes_and_goes_with_the_phases_of_a_program),
        cmocka_unit_test(roots_that_alone_miss_the_goal_do_not_shrink_eden),
        cmocka_unit_test(every_constant_has_a_program_that_needs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
