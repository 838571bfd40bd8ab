/* fork, at any moment: both processes go on allocating and collecting. */
#include "base/annotations.h"
#include "base/inject.h"
#include "collectors/cycle.h"
#include "runtime/heap.h"
#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/stages.h"

enum { LENGTH = 50000 };

static pid_t fork_child(void) {
    pid_t child = child_start();
#ifdef UNDER_THREAD_SANITIZER /* which would take a new thread of the child for one that the fork has        \
                                 dropped */
    if (!child) inject_set(INJECT_THREAD_FAILURE, 1);
#endif
    return child;
}

static bool goes_on(const program *p, item **chain) {
    bool intact = items_prepend(p, chain, LENGTH) && make_garbage(p, 4 * MIB) && rgc_intern(p->t, "child", 5);
    collect_every_way(p);
    return intact && items_count(p, *chain) == 2 * LENGTH &&
           rgc_heap_stats(p->heap).live_bytes == 2 * LENGTH * sizeof(item);
}

static void fork_and_check(const program *p, item **chain) {
    pid_t child = fork_child();
    if (!child) {
        bool intact = goes_on(p, chain);
        rgc_heap_destroy(p->heap);
        child_end(intact);
    }
    rgc_safe_region_enter(p->t);
    bool ended_well = child_wait(child);
    rgc_safe_region_leave(p->t);
    assert_true(ended_well);
}

static bool churn_with_every_lock(const program *p, crowd *all) {
    all->arrived++;
    for (uint64_t round = 0; !all->dismissed; round++) {
        rgc_attach(p->heap);
        rgc_detach(p->t);
        if (!rgc_intern(p->t, &round, sizeof round) || !rgc_new_bytes(p->t, MIB)) return false;
        if (round % 64 == 0) rgc_collect(p->t, RGC_CONCURRENT);
    }
    return true;
}

static void a_child_goes_on_without_the_threads_that_were_busy(void **state) {
    program p = program_start_under(state, "heap=32m");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    assert_true(items_prepend(&p, &chain, LENGTH));
    crowd small, large;
    crowd_start(&small, &p, 1, churn_until_dismissed, NULL);
    crowd_start(&large, &p, 1, churn_with_every_lock, NULL);
    crowd_await(&small), crowd_await(&large);
    for (int forks = 0; forks < 6; forks++) fork_and_check(&p, &chain);
    crowd_join(&small), crowd_join(&large);
    assert_true(goes_on(&p, &chain));
    rgc_heap_destroy(p.heap);
}

static void a_child_goes_on_from_every_stage_of_a_cycle(void **state) {
    program p = program_start_stepped(state);
    collector *gc = &p.heap->gc;
    item *chain = NULL;
    rgc_root(p.t, &chain);
    assert_true(items_prepend(&p, &chain, LENGTH));
    stages_begin(&p);
    for (cycle_stage tried = IDLE; gc->cycle.stage != IDLE;) {
        cycle_step(gc, p.t, 0, RGC_SLICE_ASSIST);
        if (gc->cycle.stage != tried) fork_and_check(&p, &chain);
        tried = gc->cycle.stage;
    }
    rgc_heap_destroy(p.heap);
}

/* The forks wait until both threads have been started. QEMU 7.2 holds a lock of its own while it starts a
 * thread, and a child that inherits it can start none. */
static pthread_barrier_t all_have_started;

static void *fork_unattached(void *owner) {
    pthread_barrier_wait(&all_have_started);
    pid_t child = fork_child();
    if (child) return child_wait(child) ? owner : NULL;
    program p = program_attach(owner);
    item *chain = NULL;
    rgc_root(p.t, &chain);
    child_end(items_prepend(&p, &chain, LENGTH) && goes_on(&p, &chain));
}

static void two_threads_that_are_not_attached_fork_at_once(void **state) {
    program p = program_start_under(state, "heap=32m");
    crowd busy;
    crowd_start(&busy, &p, 1, churn_until_dismissed, NULL);
    crowd_await(&busy);
    pthread_t forkers[2];
    void *results[COUNT_OF(forkers)];
    rgc_safe_region_enter(p.t);
    pthread_barrier_init(&all_have_started, NULL, COUNT_OF(forkers) + 1);
    for (size_t i = 0; i < COUNT_OF(forkers); i++) pthread_create(&forkers[i], NULL, fork_unattached, &p);
    pthread_barrier_wait(&all_have_started);
    for (size_t i = 0; i < COUNT_OF(forkers); i++) pthread_join(forkers[i], &results[i]);
    pthread_barrier_destroy(&all_have_started);
    rgc_safe_region_leave(p.t);
    crowd_join(&busy);
    assert_true(results[0] && results[1]);
    rgc_heap_destroy(p.heap);
}

/* Runs in its own heap, which the fork stops last, and waits until that has stopped the other. */
static bool use_the_other_heap_during_a_fork(const program *p, crowd *all) {
    program *other = all->context;
    all->arrived++;
    while (!world_is_stopping(&p->heap->gc.parts.world)) sched_yield();
    bool defined = rgc_type_define(other->heap, &item_layout);
    rgc_heap_destroy(rgc_heap_create("heap=1m"));
    return defined;
}

static void a_fork_waits_for_no_thread_that_waits_for_it(void **state) {
    (void)state;
    program first = program_start("heap=8m");
    rgc_safe_region_enter(first.t);
    program second = program_start("heap=8m");
    crowd user;
    crowd_start(&user, &second, 1, use_the_other_heap_during_a_fork, &first);
    crowd_await(&user);
    pid_t child = fork_child();
    if (!child) child_end(make_garbage(&second, 16 * MIB));
    assert_true(child_wait(child));
    crowd_join(&user);
    rgc_heap_destroy(second.heap);
    rgc_heap_destroy(first.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(a_child_goes_on_without_the_threads_that_were_busy),
        UNDER_MARKING_COLLECTORS(a_child_goes_on_from_every_stage_of_a_cycle),
        UNDER_EACH_COLLECTOR(two_threads_that_are_not_attached_fork_at_once),
        cmocka_unit_test(a_fork_waits_for_no_thread_that_waits_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
