/* With no options, the heap follows its data up and down. The tests of g1's timer mostly sleep, side
 * by side. */
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/heap.h"
#include "tests/support/crowd.h"

#define DATA_BYTES (128 * MIB)

typedef struct {
    program p;
    item *chain;
} holding;

static void take_on_data(holding *h, size_t bytes) {
    assert_true(rgc_global_add(h->p.t, &h->chain));
    for (size_t held = 0; held < bytes; held += 8 * KIB) {
        assert_true(items_prepend(&h->p, &h->chain, 1));
        rgc_bytes *payload = rgc_new_bytes(h->p.t, 8 * KIB);
        rgc_store(h->p.t, &h->chain->payload, payload);
    }
    assert_true(rgc_heap_stats(h->p.heap).committed_bytes > bytes);
}

/* As the system sees it. */
static size_t resident_bytes(const program *p) {
    const object_space *heap = &p->heap->gc.parts.space;
    size_t bytes = 0, page_bytes = (size_t)getpagesize();
    for (size_t at = 0; at < LOAD_RELAXED(&heap->accessible) * heap->region_bytes; at += 64 * KIB) {
        unsigned char state;
        assert_int_equal(mincore(heap->start + at, page_bytes, &state), 0);
        bytes += state & 1 ? 64 * KIB : 0;
    }
    return bytes;
}

static bool has_shrunk(const program *p, size_t bytes) {
    return rgc_heap_stats(p->heap).committed_bytes < bytes && resident_bytes(p) < bytes;
}

static void an_empty_heap_takes_next_to_no_memory(void **state) {
    program p = program_start_under(state, "");
    assert_true(make_garbage(&p, 64 * KIB) && has_shrunk(&p, 8 * MIB));
    rgc_heap_destroy(p.heap);
}

static void a_collection_returns_what_the_dropped_data_took(void **state) {
    holding h = {.p = program_start_under(state, "")};
    take_on_data(&h, DATA_BYTES);
    h.chain = NULL;
    rgc_collect(h.p.t, RGC_FULL);
    assert_true(has_shrunk(&h.p, DATA_BYTES));
    rgc_heap_destroy(h.p.heap);
}

static void a_compaction_that_allocation_brings_on_returns_memory_too(void **state) {
    holding h = {.p = program_start_under(state, "heap=192m")};
    take_on_data(&h, DATA_BYTES);
    for (uint64_t fulls = rgc_heap_stats(h.p.heap).full_pauses;
         rgc_heap_stats(h.p.heap).full_pauses == fulls;) {
        rgc_global_remove(h.p.t, &h.chain);
        h.chain = NULL;
        take_on_data(&h, 8 * MIB);
    }
    assert_true(has_shrunk(&h.p, DATA_BYTES));
    rgc_heap_destroy(h.p.heap);
}

static void do_nothing(rgc_thread *t, void *object, void *context) {
    (void)t, (void)object, (void)context;
}

/* Each collection keeps its garbage for the finalisers. If that counted as live, the heap would double each
 * time. */
static void what_only_finalizers_keep_earns_no_headroom(void **state) {
    program p = program_start_under(state, "repeatable=on");
    size_t peak_bytes = 0;
    for (size_t made = 0; made < 3 * DATA_BYTES; made += 8 * KIB) {
        assert_true(rgc_finalizer_add(p.t, rgc_new_bytes(p.t, 8 * KIB), do_nothing, NULL));
        rgc_finalizers_run(p.t, 0);
        peak_bytes = MAX(peak_bytes, rgc_heap_stats(p.heap).used_bytes);
    }
    assert_in_range(peak_bytes, 0, 48 * MIB);
    rgc_heap_destroy(p.heap);
}

static void a_turnover_of_packed_objects_does_not_creep_into_fresh_memory(void **state) {
    program p = program_start_under(state, "repeatable=on");
    rgc_refs *kept = rgc_new_refs(p.t, 128);
    rgc_root(p.t, &kept);
    size_t peak_bytes = 0;
    for (uint64_t step = 0; step < 40000; step++) {
        uint64_t draw = mix64(step);
        rgc_bytes *fresh = rgc_new_bytes(p.t, (size_t)(96 * KIB >> draw % 4));
        if (step % 4 == 0) rgc_store(p.t, &kept->at[(draw >> 8) % kept->length], fresh);
        peak_bytes = MAX(peak_bytes, rgc_heap_stats(p.heap).committed_bytes);
    }
    assert_in_range(peak_bytes, 0, 64 * MIB);
    rgc_heap_destroy(p.heap);
}

static uint64_t background_cpu_ns(const program *p) {
    clockid_t clock;
    struct timespec used;
    assert_int_equal(pthread_getcpuclockid(p->heap->gc.background.threads[0], &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
}

/* Three heaps under g1, whose timers run side by side while the tests below take their turns. */
static holding sleeping, visited, busy;
static crowd light_work;
static _Atomic unsigned idle_pauses;
static uint64_t cpu_when_idle_ns;

static bool allocate_a_little_all_the_time(const program *p, crowd *all) {
    for (; !all->dismissed; doze(p, 100 * MILLISECOND))
        for (size_t made = 0; made < 2 * MIB; made += KIB)
            if (!rgc_new_bytes(p->t, KIB)) return false;
    return true;
}

static void count_idle_pause(const rgc_pause *pause, void *context) {
    (void)context;
    idle_pauses += pause->cause == RGC_CAUSE_IDLE;
}

static int start_timers(void **state) {
    (void)state;
    holding *const all[] = {&sleeping, &visited, &busy};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i]->p = program_start("");
        take_on_data(all[i], DATA_BYTES);
        rgc_collect(all[i]->p.t, RGC_CONCURRENT);
        if (all[i] != &visited) all[i]->chain = NULL;
        if (all[i] == &busy) crowd_start(&light_work, &busy.p, 1, allocate_a_little_all_the_time, NULL);
        rgc_safe_region_enter(all[i]->p.t);
    }
    rgc_detach(visited.p.t);
    rgc_on_pause(visited.p.heap, count_idle_pause, NULL);
    return 0;
}

/* A test allows for a loaded machine; unloaded, each wait ends within the 30 seconds that are promised. */
static void await_shrinking(const program *p, size_t bytes) {
    for (uint64_t deadline_ns = now_ns() + 90 * SECOND; !has_shrunk(p, bytes); usleep(100000))
        assert_true(now_ns() < deadline_ns);
}

static void an_idle_process_returns_its_memory(void **state) {
    (void)state;
    await_shrinking(&sleeping.p, 16 * MIB);
    while (sleeping.p.heap->gc.background.watches_memory) usleep(100000);
    sleep(1);
    cpu_when_idle_ns = background_cpu_ns(&sleeping.p);
}

static void a_drop_by_a_thread_that_comes_and_goes_is_noticed(void **state) {
    (void)state;
    while (!idle_pauses) usleep(100000); /* which has found it all alive */
    program visitor = program_attach(&visited.p);
    visited.chain = NULL;
    rgc_detach(visitor.t);
    await_shrinking(&visited.p, 16 * MIB);
    rgc_heap_destroy(visited.p.heap);
}

static void a_busy_process_that_promotes_nothing_returns_its_memory_too(void **state) {
    (void)state;
    await_shrinking(&busy.p, DATA_BYTES * 3 / 4);
    crowd_join(&light_work);
    rgc_heap_destroy(busy.p.heap);
}

static void the_idle_process_has_used_no_cpu_since(void **state) {
    (void)state;
    assert_int_equal(background_cpu_ns(&sleeping.p), cpu_when_idle_ns);
    rgc_heap_destroy(sleeping.p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(an_empty_heap_takes_next_to_no_memory),
        UNDER_EACH_COLLECTOR(a_collection_returns_what_the_dropped_data_took),
        UNDER_COLLECTOR(a_compaction_that_allocation_brings_on_returns_memory_too, "serial"),
        UNDER_EACH_COLLECTOR(what_only_finalizers_keep_earns_no_headroom),
        UNDER_EACH_COLLECTOR(a_turnover_of_packed_objects_does_not_creep_into_fresh_memory),
        cmocka_unit_test(an_idle_process_returns_its_memory),
        cmocka_unit_test(a_drop_by_a_thread_that_comes_and_goes_is_noticed),
        cmocka_unit_test(a_busy_process_that_promotes_nothing_returns_its_memory_too),
        cmocka_unit_test(the_idle_process_has_used_no_cpu_since),
    };
    return cmocka_run_group_tests(tests, start_timers, NULL);
}
