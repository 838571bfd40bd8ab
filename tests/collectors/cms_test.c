/* What is particular to cms: an old generation that is swept in place, and the ways in which that fails. */
#include "runtime/heap.h"
#include "tests/support/journal.h"
#include "tests/support/stages.h"

#include <string.h>

/* Cycles start only when asked for, and advance only while this thread works on them. */
#define CMS "-XX:+UseConcMarkSweepGC -XX:ConcGCThreads=0 -XX:ParallelGCThreads=1 verify=on "
#define NO_CYCLES "-XX:CMSInitiatingOccupancyFraction=100 "

static rgc_bytes *element(const journal *j, size_t index) {
    return rgc_load(j->p.t, &((rgc_refs *)j->roots[0])->at[index]);
}

static void fill_elements(journal *j, size_t step, size_t bytes) {
    for (size_t i = 0; i < ((rgc_refs *)j->roots[0])->length; i += step) {
        rgc_bytes *made = bytes ? rgc_new_bytes(j->p.t, bytes - sizeof(rgc_bytes)) : NULL;
        if (made) memcpy(made->data, &i, sizeof i);
        rgc_store(j->p.t, &((rgc_refs *)j->roots[0])->at[i], made);
    }
}

static void assert_elements_intact(const journal *j, size_t first, size_t step) {
    for (size_t i = first; i < ((rgc_refs *)j->roots[0])->length; i += step)
        assert_memory_equal(element(j, i)->data, &i, sizeof i);
}

/* Makes `count` old objects of that size, and lets every second one die. */
static void riddle_old_space(journal *j, size_t count, size_t bytes) {
    j->roots[0] = rgc_new_refs(j->p.t, count);
    fill_elements(j, 1, bytes);
    journal_collect(j, RGC_FULL);
    fill_elements(j, 2, 0);
}

static void a_cycle_frees_old_objects_and_moves_none(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS NO_CYCLES TEXTBOOK);
    riddle_old_space(j, 4096, KIB);
    const rgc_bytes *first = element(j, 1), *last = element(j, 4095);
    size_t used_bytes = rgc_heap_stats(j->p.heap).used_bytes;
    journal_collect(j, RGC_CONCURRENT);
    assert_int_equal(rgc_heap_stats(j->p.heap).used_bytes, used_bytes - 2 * MIB);
    assert_ptr_equal(element(j, 1), first);
    assert_ptr_equal(element(j, 4095), last);
    assert_elements_intact(j, 1, 2);

    const char *log = journal_end(j);
    static const char *const in_order[] = {
        "Pause Young (System.gc())", "Pause Initial Mark", "Concurrent Mark", "Pause Remark",
        "Concurrent Sweep",          "Concurrent Reset",   "fragmentation 9"};
    for (size_t i = 0; i < COUNT_OF(in_order); log = strstr(log, in_order[i++]))
        assert_contains(log, in_order[i]);
    assert_in_range(j->at_end.free_list_bytes, 2 * MIB, 2 * MIB + 64 * KIB);
}

static void promotion_fills_the_free_lists(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS NO_CYCLES TEXTBOOK "-XX:MaxTenuringThreshold=0");
    riddle_old_space(j, 4096, KIB);
    journal_collect(j, RGC_CONCURRENT);
    fill_elements(j, 4, KIB);
    const rgc_collection_event *young = journal_collect(j, RGC_YOUNG);
    assert_int_equal(young->promoted_bytes, MIB);
    assert_int_equal(young->after.old_regions, young->before.old_regions);
    assert_int_equal(young->after.free_list_bytes, young->before.free_list_bytes - MIB);
    assert_elements_intact(j, 0, 4);
    assert_elements_intact(j, 1, 2);
    journal_end(j);
}

static void objects_that_are_born_old_lie_side_by_side(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS NO_CYCLES TEXTBOOK "region=64k pretenure=1k");
    for (size_t i = 0; i < 30; i++) journal_keep(j, i, 20 * KIB);
    journal_end(j);
    assert_int_equal(j->at_end.old_regions, 10);
}

static size_t guaranteed_megabytes(size_t hole_bytes) {
    journal *j = journal_start(NULL, CMS NO_CYCLES TEXTBOOK);
    riddle_old_space(j, 4 * MIB / hole_bytes, hole_bytes);
    journal_collect(j, RGC_CONCURRENT);
    size_t room_bytes = journal_collect(j, RGC_YOUNG)->guarantee_room_bytes;
    journal_end(j);
    return (room_bytes + MIB / 2) / MIB;
}

static void the_guarantee_counts_only_chunks_that_are_large_enough(void **state) {
    (void)state;
    assert_int_equal(guaranteed_megabytes(KIB), 8);
    assert_int_equal(guaranteed_megabytes(64), 6);
}

static void objects_that_fit_no_chunk_fail_to_promote_and_are_not_lost(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS NO_CYCLES "-Xms20m -Xmx20m -Xmn5m -XX:MaxTenuringThreshold=0");
    riddle_old_space(j, 14 * KIB, KIB);
    journal_collect(j, RGC_CONCURRENT);
    fill_elements(j, 8, 2 * KIB); /* 3.5 MB, beside 7 MB in chunks of half their size */
    const rgc_collection_event *full = journal_collect(j, RGC_YOUNG);
    assert_int_equal(full[-1].guarantee, RGC_GUARANTEE_WHOLE_YOUNG);
    assert_int_equal(full->cause, RGC_CAUSE_PROMOTION_FAILURE);
    assert_in_range(full->after.free_list_bytes, 0, 256 * KIB);
    assert_elements_intact(j, 0, 8);
    assert_elements_intact(j, 1, 2);
    assert_contains(journal_end(j), "Promotion failed");
}

static void running_out_of_room_in_a_cycle_is_a_concurrent_mode_failure(void **state) {
    (void)state;
    journal *j =
        journal_start(NULL, CMS TEXTBOOK "-XX:CMSInitiatingOccupancyFraction=0 -XX:-HandlePromotionFailure");
    assert_true(items_prepend(&j->p, (item **)&j->roots[1], 6 * MIB / sizeof(item)));
    assert_int_equal(journal_collect(j, RGC_YOUNG)->kind, RGC_PAUSE_INITIAL_MARK);
    journal_keep(j, 0, 5 * MIB); /* one allocation, which owes the cycle less than it needs */
    assert_int_equal(journal_collect(j, RGC_YOUNG)->cause, RGC_CAUSE_CONCURRENT_MODE_FAILURE);
    assert_int_equal(items_count(&j->p, j->roots[1]), 6 * MIB / sizeof(item));
    journal_assert_intact(j, 0);
    j->roots[0] = NULL;
    journal_collect(j, RGC_FULL);
    journal_collect(j, RGC_CONCURRENT);
    assert_int_equal(rgc_heap_stats(j->p.heap).concurrent_cycles, 1);
    assert_contains(journal_end(j), "Concurrent mode failure");
}

static void the_first_cycle_waits_for_half_of_old_space_so_that_survivors_age(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS TEXTBOOK);
    journal_keep(j, 0, 256 * KIB);
    journal_keep(j, 1, 4 * MIB);
    for (size_t age = 1; age <= 3; age++) assert_true(journal_collect(j, RGC_YOUNG)->age_bytes[age]);
    assert_null(journal_find(j, RGC_PAUSE_INITIAL_MARK));
    journal_end(j);
}

static void allocation_alone_ends_a_cycle_over_a_tiny_old_space(void **state) {
    (void)state;
    journal *j = journal_start(NULL, CMS TEXTBOOK "-XX:CMSInitiatingOccupancyFraction=0");
    journal_keep(j, 0, 100);
    while (!rgc_heap_stats(j->p.heap).concurrent_cycles && j->count < 200) journal_keep(j, 1, KIB);
    assert_true(rgc_heap_stats(j->p.heap).concurrent_cycles);
    journal_end(j);
}

static void assert_cycles_keep_up(const char *options, size_t length, size_t count) {
    journal *j = journal_start(NULL, options);
    for (size_t i = 0; i < count; i++) journal_keep(j, i % JOURNAL_ROOTS, length);
    rgc_stats stats = rgc_heap_stats(j->p.heap);
    assert_true(stats.concurrent_cycles >= 2);
    /* The pace comes from measured times, so a busy machine may make a cycle late now and then. */
    assert_in_range(stats.full_pauses, 0, stats.concurrent_cycles / 4);
    journal_end(j);
}

static void cycles_keep_up_with_promoted_and_pretenured_garbage(void **state) {
    (void)state;
    assert_cycles_keep_up(CMS "-Xms16m -Xmx16m", 20 * KIB, 8000);
    assert_cycles_keep_up(CMS "-Xms16m -Xmx16m -XX:PretenureSizeThreshold=1k", 20 * KIB, 4000);
    assert_cycles_keep_up(
        CMS "-Xms16m -Xmx16m -XX:PretenureSizeThreshold=1k -XX:CMSInitiatingOccupancyFraction=50", 20 * KIB,
        4000);
    assert_cycles_keep_up(CMS, 200 * KIB, 1000);
}

static void a_heap_that_only_waits_for_its_sweep_is_not_compacted(void **state) {
    program p = program_start_stepped(state);
    item *chain = NULL;
    rgc_root(p.t, &chain);
    assert_true(items_prepend(&p, &chain, 50 * MIB / sizeof(item)));
    rgc_collect(p.t, RGC_FULL);
    uint64_t fulls = rgc_heap_stats(p.heap).full_pauses;
    chain = NULL;
    stages_begin(&p);
    stages_run_to(&p, SWEEPING);
    assert_true(items_prepend(&p, &chain, 20 * MIB / sizeof(item)));
    assert_int_equal(items_count(&p, chain), 20 * MIB / sizeof(item));
    assert_int_equal(rgc_heap_stats(p.heap).full_pauses, fulls);
    assert_int_not_equal(rgc_heap_stats(p.heap).stall_ns, 0);
    rgc_heap_destroy(p.heap);
}

/* Each round promotes while the holes are withheld, and leaves a little alive in every region that it took.
 */
static void promotion_before_each_sweep_does_not_grow_the_heap_without_end(void **state) {
    program p = program_start_under(state, "concurrent-workers=0 repeatable=on max-tenuring-threshold=0");
    enum { ROUNDS = 40, BATCH = 256, KEPT_PERIOD = 16 };
    rgc_refs *all = rgc_new_refs(p.t, (size_t)ROUNDS * BATCH);
    rgc_root(p.t, &all);
    for (size_t first = 0; first < all->length; first += BATCH) {
        stages_begin(&p);
        stages_run_to(&p, SWEEPING);
        for (size_t i = first; i < first + BATCH; i++) {
            rgc_bytes *payload = rgc_new_bytes(p.t, 8 * KIB);
            rgc_store(p.t, &all->at[i], payload);
        }
        for (uint64_t pauses = rgc_heap_stats(p.heap).young_pauses;
             rgc_heap_stats(p.heap).young_pauses == pauses;)
            assert_true(make_garbage(&p, 256 * KIB));
        for (size_t i = first; i < first + BATCH; i++)
            if (i % KEPT_PERIOD) rgc_store(p.t, &all->at[i], NULL);
    }
    assert_in_range(space_old_region_bytes(&p.heap->gc.parts.space), 0, 56 * MIB);
    assert_int_equal(rgc_heap_stats(p.heap).full_pauses, 0);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cycle_frees_old_objects_and_moves_none),
        cmocka_unit_test(promotion_fills_the_free_lists),
        cmocka_unit_test(objects_that_are_born_old_lie_side_by_side),
        cmocka_unit_test(the_guarantee_counts_only_chunks_that_are_large_enough),
        cmocka_unit_test(objects_that_fit_no_chunk_fail_to_promote_and_are_not_lost),
        cmocka_unit_test(running_out_of_room_in_a_cycle_is_a_concurrent_mode_failure),
        cmocka_unit_test(the_first_cycle_waits_for_half_of_old_space_so_that_survivors_age),
        cmocka_unit_test(allocation_alone_ends_a_cycle_over_a_tiny_old_space),
        cmocka_unit_test(cycles_keep_up_with_promoted_and_pretenured_garbage),
        UNDER_COLLECTOR(a_heap_that_only_waits_for_its_sweep_is_not_compacted, "cms"),
        UNDER_COLLECTOR(promotion_before_each_sweep_does_not_grow_the_heap_without_end, "cms"),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
