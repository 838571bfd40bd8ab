/* Runs seeded scenarios, each in a process of its own, so that a crash or a hang also names its seed.
 *
 *   RGC_PROPERTY_SECONDS=N   fresh seeds for that long
 *   RGC_PROPERTY_SEED=N      that seed alone; with the first, again and again */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/clock.h"
#include "base/config.h"
#include "tests/property/run.h"

/* The default run goes on past the least number only until it has exercised everything. */
enum { LEAST_SEEDS = 48, LEAST_QUICK_SEEDS = 12, MOST_SEEDS = 2000 };

/* Generous, as it only ends a run that hangs. */
enum { RUN_TIMEOUT_SECONDS = 200 };

static const char *program;
static struct sigaction first_fault_action; /* a sanitizer's, if there is one */

static uint64_t number_from(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

static void run_seed(uint64_t seed, coverage *seen) {
    scenario plan = scenario_of(seed);
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        sigaction(SIGSEGV, &first_fault_action, NULL);
        sigaction(SIGBUS, &first_fault_action, NULL);
        alarm(RUN_TIMEOUT_SECONDS);
        run_scenario(&plan, seen);
        exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status == 0) return;
    fail_msg("%s with the options: %s\nTo repeat it:\n  RGC_PROPERTY_SEED=%zu RGC_PROPERTY_SECONDS=20 %s",
             WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "A hang" : "A failure", plan.options,
             (size_t)seed, program);
}

/* Names something that has not happened yet, or gives NULL. */
static const char *first_gap(const coverage *seen, bool prints) {
    const struct {
        const char *name;
        uint64_t count;
    } rows[] = {{"objects", seen->objects},
                {"young pauses", seen->pauses[RGC_PAUSE_YOUNG]},
                {"initial marks", seen->pauses[RGC_PAUSE_INITIAL_MARK]},
                {"remarks", seen->pauses[RGC_PAUSE_REMARK]},
                {"mixed pauses", seen->pauses[RGC_PAUSE_MIXED]},
                {"full pauses", seen->pauses[RGC_PAUSE_FULL]},
                {"promotions in place", seen->promoted_in_place},
                {"undone evacuations", seen->undone},
                {"failed evacuations", seen->failed_evacuations},
                {"evacuations on several threads", seen->shared_pauses},
                {"bytes put in extents", seen->extent_bytes},
                {"cleared references", seen->references_cleared},
                {"unloaded types", seen->types_unloaded},
                {"destroyed objects", seen->destroyed},
                {"runs without generations", seen->runs_without_young},
                {"runs with conservative roots", seen->conservative_runs},
                {"audits of those that found no garbage", seen->tight_audits},
                {"fixed objects", seen->fixed_objects},
                {"bases found", seen->bases_found},
                {"roots visited by callback", seen->visited_roots},
                {"counted stores", seen->counted_stores},
                {"refused allocations", seen->refusals},
                {"injected evacuation failures", seen->strikes[INJECT_EVACUATION_FAILURE]},
                {"injected deadlines", seen->strikes[INJECT_DEADLINE]},
                {"injected stack overflows", seen->strikes[INJECT_STACK_OVERFLOW]},
                {"injected metadata failures", seen->strikes[INJECT_METADATA_FAILURE]},
                {"injected commit failures", seen->strikes[INJECT_COMMIT_FAILURE]},
                {"injected thread failures", seen->strikes[INJECT_THREAD_FAILURE]},
                {"injected changes of placement", seen->strikes[INJECT_PLACEMENT]},
                {"injected sharings", seen->strikes[INJECT_SHARING]},
                {"injected delays", seen->strikes[INJECT_DELAY]}};
    const char *gap = NULL;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (prints) printf("%12zu %s\n", (size_t)rows[i].count, rows[i].name);
        if (!gap && !rows[i].count) gap = rows[i].name;
    }
    for (size_t i = 0; i < BARRIER_COUNT; i++) {
        if (prints)
            printf("%12zu runs with the barrier %s\n", (size_t)seen->barrier_runs[i], barrier_names[i]);
        if (!gap && !seen->barrier_runs[i]) gap = "runs with one of the barriers";
    }
    return gap;
}

static void the_heap_agrees_with_its_model(void **state) {
    (void)state;
    coverage *seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(seen, MAP_FAILED);
    uint64_t seed = number_from("RGC_PROPERTY_SEED"), seconds = number_from("RGC_PROPERTY_SECONDS"), runs = 0;
    if (seed || seconds) {
        uint64_t end_ns = now_ns() + seconds * SECOND, first = mix64(end_ns) % 1000000000;
        do run_seed(seed ? seed : first + runs, seen);
        while (runs++, now_ns() < end_ns);
    } else {
        uint64_t least = getenv("RGC_TEST_QUICK") ? LEAST_QUICK_SEEDS : LEAST_SEEDS;
        while (runs < least || (first_gap(seen, false) && runs < MOST_SEEDS)) run_seed(++runs, seen);
    }
    printf("%12zu runs\n", (size_t)runs);
    const char *gap = first_gap(seen, true);
    if (gap && !seed && !seconds) fail_msg("There were no %s", gap);
    munmap(seen, sizeof *seen);
}

int main(int count, char **arguments) {
    (void)count;
    program = arguments[0];
    sigaction(SIGSEGV, NULL, &first_fault_action);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_heap_agrees_with_its_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
