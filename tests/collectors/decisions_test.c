/* What the collectors decide, as a program sees it: the options `repeatable` and `headroom`, and the reasons
 * that g1 gives in its events. */
#include <stdio.h>

#include "collectors/requests.h"
#include "runtime/heap.h"
#include "tests/support/stages.h"

typedef struct {
    uint64_t collections, ageing_collections, digest;
    size_t most_capacity_bytes;
    unsigned eden_reasons, marking_reasons; /* a bit for each one seen */
} observations;

static void observe(const rgc_event *event, void *context) {
    if (event->kind != RGC_EVENT_COLLECTION) return;
    observations *seen = context;
    const rgc_collection_event *collection = &event->collection;
    const rgc_occupancy *after = &collection->after;
    const uint64_t figures[] = {collection->kind,          collection->cause,
                                collection->copied_bytes,  collection->promoted_bytes,
                                collection->live_bytes,    collection->before.eden_bytes,
                                collection->predicted_ns,  collection->old_regions_taken,
                                collection->decision.eden, collection->decision.marking,
                                after->old_bytes,          after->eden_capacity};
    for (size_t i = 0; i < COUNT_OF(figures); i++) seen->digest = mix64(seen->digest ^ figures[i]);
    seen->collections++;
    seen->ageing_collections += collection->tenuring_threshold != 0;
    seen->most_capacity_bytes = MAX(seen->most_capacity_bytes, after->old_capacity + after->eden_capacity);
    seen->eden_reasons |= 1U << collection->decision.eden;
    seen->marking_reasons |= 1U << collection->decision.marking;
}

/* `state` is that of UNDER_COLLECTOR, or NULL for g1. */
static program start_observed(void **state, const char *options, observations *seen) {
    char joined[200];
    snprintf(joined, sizeof joined, "repeatable=on region=32k %s", options);
    program p = program_start_under(state ? state : &(void *){"collector=g1"}, joined);
    *seen = (observations){0};
    rgc_on_event(p.heap, observe, seen);
    return p;
}

enum { CHAIN_ITEMS = 8, CHAIN_BYTES = CHAIN_ITEMS * sizeof(item) };

/* Keeps `live_bytes` in short chains, and replaces `replaced_bytes` of them at random. Beside each chain it
 * makes that many times as much garbage. */
static void churn(const program *p, size_t live_bytes, size_t replaced_bytes, size_t garbage_times) {
    size_t count = live_bytes / CHAIN_BYTES;
    rgc_frame frame = rgc_frame_enter(p->t);
    rgc_refs *chains = rgc_new_refs(p->t, count);
    item *chain = NULL;
    rgc_root(p->t, &chains), rgc_root(p->t, &chain);
    for (size_t i = 0; i < count + replaced_bytes / CHAIN_BYTES; i++, chain = NULL) {
        assert_true(items_prepend(p, &chain, CHAIN_ITEMS) && make_garbage(p, garbage_times * CHAIN_BYTES));
        rgc_store(p->t, &chains->at[i < count ? i : mix64(i) % count], chain);
    }
    rgc_frame_leave(p->t, frame);
}

static void two_repeatable_runs_collect_alike(void **state) {
    observations seen[2];
    rgc_stats stats[2];
    for (size_t run = 0; run < 2; run++) {
        program p = start_observed(state, "heap=6m", &seen[run]);
        churn(&p, 2 * MIB, 8 * MIB, 0);
        churn(&p, MIB, 2 * MIB, 4);
        stats[run] = rgc_heap_stats(p.heap);
        rgc_heap_destroy(p.heap);
    }
    assert_true(seen[0].collections > 10 && stats[0].concurrent_cycles + stats[0].full_pauses > 1);
    assert_int_equal(seen[0].collections, seen[1].collections);
    assert_int_equal(seen[0].digest, seen[1].digest);
    assert_int_equal(stats[0].used_bytes, stats[1].used_bytes);
    assert_int_equal(stats[0].allocated_bytes, stats[1].allocated_bytes);
}

static void a_repeatable_heap_refuses_more_threads(void **state) {
    (void)state;
    assert_null(rgc_heap_create("repeatable=on workers=2"));
    assert_error_has("repeatable=on");
    assert_error_has("workers=2");
    assert_null(rgc_heap_create("repeatable=on concurrent-workers=1"));
    assert_error_has("concurrent-workers=1");
}

static void headroom_scales_a_growing_heap(void **state) {
    enum { LIVE_BYTES = 2 << 20 };
    size_t capacities[2];
    for (size_t run = 0; run < 2; run++) {
        observations seen;
        program p =
            start_observed(state, run ? "min-heap=1m headroom=300" : "min-heap=1m headroom=50", &seen);
        churn(&p, LIVE_BYTES, 5 * LIVE_BYTES, 0);
        rgc_heap_destroy(p.heap);
        capacities[run] = seen.most_capacity_bytes;
    }
    assert_in_range(capacities[0], LIVE_BYTES / 2 * 3, LIVE_BYTES / 2 * 5);
    assert_in_range(capacities[1], 4 * LIVE_BYTES, 7 * LIVE_BYTES);
}

static void assert_saw(unsigned reasons, unsigned reason) {
    if (!(reasons >> reason & 1)) fail_msg("The reason %u is not among the bits 0x%x", reason, reasons);
}

static observations observe_churn(const char *options, size_t live_bytes, size_t replaced_bytes,
                                  size_t garbage_times) {
    observations seen;
    program p = start_observed(NULL, options, &seen);
    churn(&p, live_bytes, replaced_bytes, garbage_times);
    rgc_heap_destroy(p.heap);
    return seen;
}

static void garbage_alone_sizes_eden_for_speed_unless_room_is_short(void **state) {
    (void)state;
    assert_saw(observe_churn("heap=64m", 4 * KIB, 128 * KIB, 40).eden_reasons, RGC_EDEN_FOR_SPEED);
    assert_saw(observe_churn("heap=1m", 4 * KIB, 128 * KIB, 40).eden_reasons, RGC_EDEN_FOR_ROOM);
}

static void survivors_keep_eden_small_for_the_goal(void **state) {
    (void)state;
    observations seen = observe_churn("heap=64m pause-goal=100us", 64 * KIB, 256 * KIB, 40);
    assert_saw(seen.eden_reasons, RGC_EDEN_FOR_GOAL);
}

static void objects_of_middle_age_do_away_with_eden_but_for_trials(void **state) {
    (void)state;
    observations seen = observe_churn("heap=16m", 2 * MIB, 24 * MIB, 0);
    assert_saw(seen.eden_reasons, RGC_EDEN_NONE);
    assert_saw(seen.eden_reasons, RGC_EDEN_ON_TRIAL);
    assert_saw(seen.eden_reasons, RGC_EDEN_UNDECIDED);
    assert_saw(seen.marking_reasons, RGC_MARKING_FOR_ROOM);
}

static void options_impose_eden_and_marking(void **state) {
    (void)state;
    observations seen = observe_churn("heap=16m young=1m initiating-heap-percent=5", 2 * MIB, 2 * MIB, 0);
    assert_int_equal(seen.eden_reasons & ~(1U << RGC_EDEN_UNDECIDED), 1U << RGC_EDEN_IMPOSED);
    assert_int_equal(seen.marking_reasons, 1U << RGC_MARKING_NOT_STARTED | 1U << RGC_MARKING_IMPOSED);
}

/* The background thread takes many seconds to find a cycle overdue, so the test does what it would. */
static void a_cycle_may_be_requested_or_overdue(void **state) {
    (void)state;
    observations seen;
    program p = start_observed(NULL, "heap=16m", &seen);
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_int_equal(seen.marking_reasons, 1U << RGC_MARKING_NOT_STARTED | 1U << RGC_MARKING_REQUESTED);
    p.heap->gc.marking_is_due = true;
    rgc_collect(p.t, RGC_YOUNG);
    assert_saw(seen.marking_reasons, RGC_MARKING_OVERDUE);
    rgc_heap_destroy(p.heap);
}

static void a_reader_that_revives_much_brings_on_a_cycle(void **state) {
    (void)state;
    observations seen;
    program p = start_observed(NULL, "heap=16m", &seen);
    void *big = rgc_new_bytes(p.t, 5 * MIB);
    rgc_root(p.t, &big);
    rgc_reference *weak = rgc_reference_new(p.t, RGC_WEAK, big, NULL);
    rgc_root(p.t, &weak);
    rgc_collect(p.t, RGC_FULL);
    big = NULL;
    stages_begin(&p);
    assert_non_null(rgc_reference_get(p.t, weak));
    stages_finish(&p);
    rgc_collect(p.t, RGC_YOUNG), rgc_collect(p.t, RGC_YOUNG);
    assert_saw(seen.marking_reasons, RGC_MARKING_FOR_READERS);
    rgc_heap_destroy(p.heap);
}

/* Old space is nearly all holes, and little is promoted, so only eden suffers. */
static void an_eden_without_free_regions_brings_on_a_cycle(void **state) {
    (void)state;
    observations seen;
    program p = start_observed(NULL, "heap=4m min-heap=4m", &seen);
    item *scattered = NULL;
    rgc_root(p.t, &scattered);
    go_without_eden(&p);
    while (space_free_bytes(&p.heap->gc.parts.space) > 512 * KIB)
        assert_true(items_prepend(&p, &scattered, 1) && make_garbage(&p, 4 * KIB));
    collector_run_cycle(&p.heap->gc, p.t, RGC_CAUSE_ALLOCATION, false, NO_DEADLINE);
    collector_run_young(&p.heap->gc, p.t, RGC_CAUSE_ALLOCATION, MUST_TRACE);
    churn(&p, 16 * KIB, 256 * KIB, 40);
    assert_saw(seen.marking_reasons, RGC_MARKING_FOR_EDEN);
    rgc_heap_destroy(p.heap);
}

/* All that survives one pause survives the next, so ageing is only sampled. */
static void a_pinned_object_is_not_taken_for_a_survivor_that_has_died(void **state) {
    (void)state;
    observations seen;
    program p = start_observed(NULL, "heap=128m min-heap=128m", &seen);
    item *chain = NULL;
    rgc_root(p.t, &chain);
    for (size_t round = 0; round < 400; round++)
        assert_true(rgc_pin(p.t, item_new(&p, 1)) && items_prepend(&p, &chain, 4096) &&
                    make_garbage(&p, MIB));
    rgc_heap_destroy(p.heap);
    assert_in_range(seen.ageing_collections, 1, seen.collections / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(two_repeatable_runs_collect_alike),
        cmocka_unit_test(a_repeatable_heap_refuses_more_threads),
        UNDER_EACH_COLLECTOR(headroom_scales_a_growing_heap),
        cmocka_unit_test(garbage_alone_sizes_eden_for_speed_unless_room_is_short),
        cmocka_unit_test(survivors_keep_eden_small_for_the_goal),
        cmocka_unit_test(objects_of_middle_age_do_away_with_eden_but_for_trials),
        cmocka_unit_test(a_pinned_object_is_not_taken_for_a_survivor_that_has_died),
        cmocka_unit_test(options_impose_eden_and_marking),
        cmocka_unit_test(a_cycle_may_be_requested_or_overdue),
        cmocka_unit_test(a_reader_that_revives_much_brings_on_a_cycle),
        cmocka_unit_test(an_eden_without_free_regions_brings_on_a_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
