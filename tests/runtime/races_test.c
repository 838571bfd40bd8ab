/* Windows of a few instructions, each held open by a hook of base/inject.h or by a pause that waits. */
#include <sched.h>
#include <string.h>

#include "base/inject.h"
#include "runtime/heap.h"
#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/stages.h"

static size_t metadata_in_use(const program *p) {
    return LOAD_RELAXED(&p->heap->gc.parts.meta.bytes);
}

/* Keeps the thread running, so that a stop waits for its next safepoint. */
static void run_until_a_stop(const program *p) {
    while (!world_is_stopping(p->t->world)) sched_yield();
}

static struct {
    program p;
    rgc_refs *old, *young;
    item *late;
} racing;

/* What two other threads do once the copy has written the field. One is halfway through rgc_store: it has
 * seen a young reference there, so its barrier does nothing. The other clears the field. */
static void overtake_the_copy(void *unused) {
    (void)unused;
    rgc_ref *field = &racing.old->at[0];
    rgc_fast_barrier(racing.p.t, field, RGC_FAST_EDGE_REF, field->opaque, rgc_fast_reference(racing.late));
    rgc_store(racing.p.t, field, NULL);
}

static void a_copy_remembers_a_field_that_two_racing_stores_rely_on(void **state) {
    program p = racing.p = program_start_under(state, "heap=8m");
    racing.old = racing.young = NULL, racing.late = NULL;
    rgc_root(p.t, &racing.old), rgc_root(p.t, &racing.young), rgc_root(p.t, &racing.late);
    racing.old = rgc_new_refs(p.t, 1);
    rgc_collect(p.t, RGC_FULL);
    racing.late = item_new(&p, 7);
    racing.young = rgc_new_refs(p.t, 1);
    rgc_init(p.t, &racing.young->at[0], racing.young);

    inject_once_at(WINDOW_COPY_HAS_WRITTEN, overtake_the_copy, NULL);
    rgc_copy(p.t, racing.old->at, racing.young->at, 1);
    assert_null(rgc_load(p.t, &racing.old->at[0]));
    racing.old->at[0].opaque = rgc_fast_reference(racing.late); /* the second half of that store */

    const item *before = racing.late;
    rgc_collect(p.t, RGC_YOUNG);
    assert_ptr_not_equal(racing.late, before);
    assert_ptr_equal(rgc_load(p.t, &racing.old->at[0]), racing.late);
    rgc_heap_destroy(p.heap);
}

static void wait_until_dismissed(void *context) {
    crowd *all = context;
    all->arrived++;
    while (!all->dismissed) sched_yield();
}

static bool detach_slowly(const program *p, crowd *all) {
    rgc_detach(rgc_attach(p->heap)); /* a nested attach gives the record memory of its own */
    inject_once_at(WINDOW_DETACH_IS_LISTED, wait_until_dismissed, all);
    return true;
}

static void a_child_frees_nothing_twice_for_a_thread_that_was_leaving(void **state) {
    (void)state;
    program p = program_start("collector=serial heap=8m");
    crowd all;
    crowd_start(&all, &p, 1, detach_slowly, NULL);
    crowd_await(&all);
    size_t bytes = metadata_in_use(&p);
    pid_t child = child_start();
    if (!child) child_end(metadata_in_use(&p) == bytes);
    crowd_join(&all);
    assert_true(child_wait(child));
    rgc_heap_destroy(p.heap);
}

/* The definition would wait for the fork, and the fork for this thread, so the lock is tried first. */
static bool define_in_another_heap(const program *p, crowd *all) {
    rgc_heap *other = all->context;
    pthread_mutex_t *lock = &other->gc.parts.space.types.lock;
    all->arrived++;
    run_until_a_stop(p);
    return pthread_mutex_trylock(lock) == 0 && pthread_mutex_unlock(lock) == 0 &&
           rgc_type_define(other, &item_layout);
}

static void a_fork_locks_no_heap_while_it_waits_for_another(void **state) {
    (void)state;
    rgc_heap *first = rgc_heap_create("collector=serial heap=8m"); /* which the fork stops first */
    program p = program_start("collector=serial heap=8m");
    crowd all;
    crowd_start(&all, &p, 1, define_in_another_heap, first);
    crowd_await(&all);
    pid_t child = child_start();
    if (!child) child_end(rgc_type_name(first, RGC_TYPE_FIRST) != NULL);
    crowd_join(&all);
    assert_true(child_wait(child));
    rgc_heap_destroy(p.heap);
    rgc_heap_destroy(first);
}

enum { LOCKED_BYTES = 50 * KIB };

static bool hold_a_monitor(const program *p, crowd *all) {
    bool holds = rgc_monitor_enter(p->t, rgc_new_bytes(p->t, LOCKED_BYTES));
    rgc_safe_region_enter(p->t);
    wait_until_dismissed(all);
    rgc_safe_region_leave(p->t);
    return holds;
}

static void a_child_keeps_the_object_of_a_lost_monitor_in_its_snapshot(void **state) {
    program p = program_start_stepped_with(state, "workers=1");
    crowd all;
    crowd_start(&all, &p, 1, hold_a_monitor, NULL);
    crowd_await(&all);
    stages_begin(&p);
    pid_t child = child_start();
    if (!child) child_end(stages_finish(&p) == sizeof(rgc_bytes) + LOCKED_BYTES);
    crowd_join(&all);
    assert_true(child_wait(child));
    rgc_heap_destroy(p.heap);
}

static void ignore(rgc_thread *t, void *object, void *context) {
    (void)t, (void)object, (void)context;
}

static void invite_a_fork(void *context) {
    crowd *all = context;
    all->arrived++;
    run_until_a_stop(all->owner);
}

static bool intern_a_finalizable_string(const program *p, crowd *all) {
    inject_once_at(WINDOW_INTERN_WILL_WAIT, invite_a_fork, all);
    return rgc_intern(p->t, "doomed", 6) != NULL;
}

static size_t count_string_anchors(const program *p) {
    const object_space *heap = &p->heap->gc.parts.space;
    size_t count = 0;
    for (const region *each = heap->regions; each < heap->regions + heap->accessible; each++)
        LIST_EACH(link, &each->anchors) count += anchor_of(link)->role == ROLE_STRING;
    return count;
}

/* While a finaliser might yet bring back the pool's equal string, a new one has to wait. */
static void a_child_has_no_entry_of_the_pool_that_is_in_no_table(void **state) {
    program p = program_start_stepped_with(state, "workers=1");
    item *finalizable = item_new(&p, 0);
    rgc_root(p.t, &finalizable);
    rgc_finalizer_add(p.t, finalizable, ignore, NULL);
    rgc_handle *string = rgc_handle_new(p.t, rgc_intern(p.t, "doomed", 6));
    rgc_collect(p.t, RGC_FULL);
    rgc_handle_free(p.t, string);
    stages_begin(&p);
    stages_run_to(&p, CLEARING_WEAK);

    crowd all;
    crowd_start(&all, &p, 1, intern_a_finalizable_string, NULL);
    crowd_await(&all);
    pid_t child = child_start();
    if (!child) child_end(count_string_anchors(&p) == 1);
    crowd_join(&all);
    assert_true(child_wait(child));
    rgc_heap_destroy(p.heap);
}

static void sleep_while_running(uint64_t duration_ns) {
    nanosleep(&(struct timespec){.tv_nsec = (long)duration_ns}, NULL);
}

/* As threads are that have no core, or that fault eden's pages in. */
static bool be_late_for_every_pause(const program *p, crowd *all) {
    for (all->arrived++; !all->dismissed; rgc_poll(p->t)) {
        while (!world_is_stopping(p->t->world) && !all->dismissed) sleep_while_running(10 * MILLISECOND);
        if (!all->dismissed) sleep_while_running(100 * MILLISECOND);
    }
    return true;
}

/* The collections take next to none of the time, and the waits for the threads most of it. Were those taken
 * for a cost that a larger eden lowers, it would grow by half at each pause. */
static void the_wait_for_a_hundred_threads_does_not_make_the_eden_of_parallel_grow(void **state) {
    (void)state;
    program p = program_start("-XX:+UseParallelGC -Xms15m -Xmx240m -XX:GCTimeRatio=1 pause-goal=100s");
    size_t first_bytes = p.heap->gc.parts.young.eden_limit;
    crowd all;
    crowd_start(&all, &p, 100, be_late_for_every_pause, NULL);
    crowd_await(&all);
    for (uint64_t pauses = 1; pauses <= 6; pauses++) {
        doze(&p, 20 * MILLISECOND);
        while (pause_count(&p) < pauses) assert_non_null(rgc_new_bytes(p.t, 16 * KIB));
    }
    crowd_join(&all);
    assert_in_range(p.heap->gc.parts.young.eden_limit, 1, 4 * first_bytes);
    rgc_heap_destroy(p.heap);
}

/* What a background thread does: it takes the cycle to its end. */
static void end_the_cycle(void *p) {
    if (stage_of(p) == IDLE)
        inject_once_at(WINDOW_CYCLE_IS_AWAITED, end_the_cycle, p);
    else
        stages_run_to(p, IDLE);
}

static void a_request_starts_no_second_cycle_when_another_thread_ends_the_first(void **state) {
    program p = program_start_stepped(state);
    inject_once_at(WINDOW_CYCLE_IS_AWAITED, end_the_cycle, &p);
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_int_equal(p.heap->gc.cycle.started, 1);
    assert_int_equal(rgc_heap_stats(p.heap).concurrent_cycles, 1);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(a_copy_remembers_a_field_that_two_racing_stores_rely_on),
        cmocka_unit_test(a_child_frees_nothing_twice_for_a_thread_that_was_leaving),
        cmocka_unit_test(a_fork_locks_no_heap_while_it_waits_for_another),
        UNDER_MARKING_COLLECTORS(a_child_keeps_the_object_of_a_lost_monitor_in_its_snapshot),
        UNDER_MARKING_COLLECTORS(a_child_has_no_entry_of_the_pool_that_is_in_no_table),
        UNDER_MARKING_COLLECTORS(a_request_starts_no_second_cycle_when_another_thread_ends_the_first),
        cmocka_unit_test(the_wait_for_a_hundred_threads_does_not_make_the_eden_of_parallel_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
