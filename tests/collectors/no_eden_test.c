/* g1 without an eden: objects are born in the holes of old space, beside every stage of a cycle. */
#include "base/inject.h"
#include "collectors/cycle.h"
#include "collectors/g1/g1.h"
#include "collectors/requests.h"
#include "regions/marks.h"
#include "runtime/heap.h"
#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

enum { REGION = 32 << 10 };

static program start_with(const char *options) {
    program p = program_start_under(&(void *){"collector=g1 region=32k"}, options);
    go_without_eden(&p);
    return p;
}

static program start(void) {
    return start_with("heap=16m min-heap=16m repeatable=on");
}

static object_space *space_of(const program *p) {
    return &p->heap->gc.parts.space;
}

static size_t offered_bytes(const program *p) {
    return holes_bytes(&p->heap->gc.parts.holes, false);
}

static void run_pause(const program *p, unsigned needs) {
    collector_run_young(&p->heap->gc, p->t, RGC_CAUSE_ALLOCATION, needs);
}

/* Unlike stages_begin, this starts a cycle that chooses candidates only if free regions are lacking. */
static void begin_sweeping_cycle(const program *p) {
    stages_run_to(p, IDLE);
    run_pause(p, MUST_START_MARKING);
    p->heap->gc.cycle.slice_ns = 0;
}

/* Adds items to a rooted chain, each followed by that much garbage. */
static void scatter(const program *p, item **chain, size_t count, size_t garbage_bytes) {
    for (size_t i = 0; i < count; i++)
        assert_true(items_prepend(p, chain, 1) && make_garbage(p, garbage_bytes));
}

enum { SCATTERED = 2000, GAP = 20 * sizeof(item) };

/* Leaves some twenty regions that are mostly holes, between the items of a chain that it roots. */
static void make_holes(const program *p, item **chain) {
    *chain = NULL;
    rgc_root(p->t, chain);
    scatter(p, chain, SCATTERED, GAP);
    begin_sweeping_cycle(p);
    stages_finish(p);
    assert_true(offered_bytes(p) >= SCATTERED * GAP);
}

/* Returns an item of that chain that lies in a candidate. */
static item *make_candidates(const program *p, item **chain) {
    make_holes(p, chain);
    stages_begin(p);
    stages_finish(p);
    assert_true(flags_of(space_of(p), *chain) & REGION_CANDIDATE);
    return *chain;
}

static void run_mixed_pauses(const program *p) {
    collector *gc = &p->heap->gc;
    for (unsigned idle_steps = 0; has_candidates(gc);)
        collector_reclaim_step(gc, p->t, 0, RGC_CAUSE_ALLOCATION, &idle_steps);
}

static void an_object_born_in_the_snapshot_is_marked_before_any_marker_can_reach_it(void **state) {
    (void)state;
    program p = start();
    item *chain, *newer = NULL;
    make_holes(&p, &chain);
    rgc_root(p.t, &newer);
    begin_sweeping_cycle(&p);
    for (size_t i = 0; i < 1001; i++) {
        assert_true(items_prepend(&p, &newer, 1));
        assert_true(flags_of(space_of(&p), newer) & REGION_SNAPSHOT && is_marked(space_of(&p), newer));
    }
    rgc_store(p.t, &chain->payload, newer);
    assert_int_equal(stages_finish(&p), SCATTERED * sizeof(item));
    /* The rest of the last TLAB was marked too, and must be a hole again. */
    assert_int_equal(space_of(&p)->old_bytes, (SCATTERED + 1001) * sizeof(item));
    assert_true(make_garbage(&p, 2 * SCATTERED * GAP));
    assert_int_equal(items_count(&p, newer), 1001);
    assert_int_equal(items_count(&p, chain), SCATTERED);
    rgc_heap_destroy(p.heap);
}

static void a_pretenured_object_is_born_marked_too(void **state) {
    (void)state;
    program p = start_with("heap=16m min-heap=16m repeatable=on pretenure=100");
    item *chain;
    make_holes(&p, &chain);
    begin_sweeping_cycle(&p);
    rgc_bytes *pretenured = rgc_new_bytes(p.t, 200);
    assert_true(flags_of(space_of(&p), pretenured) & REGION_SNAPSHOT && is_marked(space_of(&p), pretenured));
    rgc_heap_destroy(p.heap);
}

static void what_is_born_during_marking_is_not_weakly_dead(void **state) {
    (void)state;
    program p = start();
    item *chain, *key = NULL;
    rgc_ephemeron *ephemeron = NULL;
    rgc_bytes *string = NULL;
    make_holes(&p, &chain);
    rgc_root(p.t, &key), rgc_root(p.t, &ephemeron), rgc_root(p.t, &string);
    begin_sweeping_cycle(&p);
    key = item_new(&p, 1);
    watch *on_key = watch_new(&p, key);
    item *value = item_new(&p, 1);
    ephemeron = rgc_ephemeron_new(p.t, key, value);
    string = rgc_intern(p.t, "name", 4);
    for (cycle_stage stage = MARKING; stage <= SWEEPING + 1; stage++) {
        stages_run_to(&p, stage <= SWEEPING ? stage : IDLE);
        assert_ptr_equal(watched(&p, on_key), key);
        assert_ptr_equal(rgc_ephemeron_value(p.t, ephemeron), value);
        assert_ptr_equal(rgc_intern(p.t, "name", 4), string);
    }
    rgc_heap_destroy(p.heap);
}

/* The sweep finds the holes in a thread's bins again, so they would be handed out twice. */
static void no_hole_from_before_remark_is_filled_after_it(void **state) {
    (void)state;
    program p = start();
    item *chain, *newer = NULL;
    make_holes(&p, &chain);
    rgc_root(p.t, &newer);
    begin_sweeping_cycle(&p);
    assert_true(items_prepend(&p, &newer, 1));
    stages_run_to(&p, SWEEPING);
    assert_true(items_prepend(&p, &newer, 1));
    assert_false(flags_of(space_of(&p), newer) & REGION_SNAPSHOT);
    stages_finish(&p);
    assert_true(items_prepend(&p, &newer, 50000));
    assert_int_equal(items_count(&p, newer), 50002);
    rgc_heap_destroy(p.heap);
}

static void nothing_is_born_in_a_candidate_or_where_the_rebuild_will_walk(void **state) {
    (void)state;
    program p = start();
    item *chain;
    make_holes(&p, &chain);
    stages_begin(&p);
    stages_run_to(&p, SWEEPING);
    const region *fresh = region_of(space_of(&p), item_new(&p, 1));
    stages_run_to(&p, REBUILDING);
    assert_int_equal(region_flags(space_of(&p), fresh), REGION_OLD | REGION_UNSCANNED);
    for (size_t i = 0; i < 4000; i++) assert_int_equal(flags_of(space_of(&p), item_new(&p, 1)), REGION_OLD);
    rgc_heap_destroy(p.heap);
}

/* Ends the test unless mixed pauses move the rooted target, and the holder's last element follows it. */
static void assert_holder_follows(const program *p, rgc_refs **holder, item **target) {
    const item *former = *target;
    run_mixed_pauses(p);
    assert_ptr_not_equal(*target, former);
    assert_ptr_equal(rgc_load(p->t, &(*holder)->at[(*holder)->length - 1]), *target);
}

static rgc_refs *new_holder(const program *p, size_t length, item **target) {
    rgc_refs *holder = rgc_new_refs(p->t, length);
    rgc_init(p->t, &holder->at[length - 1], *target);
    return holder;
}

static void a_field_that_is_filled_without_a_barrier_follows_a_candidates_object(void **state) {
    (void)state;
    /* In a TLAB, in an extent and in regions of its own. */
    static const size_t lengths[] = {1, REGION / 10, 10 * REGION / sizeof(rgc_ref)};
    for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
        program p = start();
        item *chain;
        make_candidates(&p, &chain);
        rgc_refs *holder = new_holder(&p, lengths[i / 2], &chain);
        rgc_root(p.t, &holder);
        if (i % 2) assert_true(make_garbage(&p, 8 * KIB)); /* so that the thread retires the TLAB itself */
        assert_holder_follows(&p, &holder, &chain);
        rgc_heap_destroy(p.heap);
    }
}

static bool make_holder_and_leave(const program *p, crowd *all) {
    void **roots = all->context;
    roots[1] = new_holder(p, 1, (item **)&roots[0]);
    return true;
}

static void a_thread_that_detaches_leaves_its_last_objects_remembered(void **state) {
    (void)state;
    program p = start();
    item *chain;
    void *roots[2] = {make_candidates(&p, &chain), NULL};
    rgc_root(p.t, &roots[0]), rgc_root(p.t, &roots[1]);
    crowd_run(&p, 1, make_holder_and_leave, roots);
    assert_holder_follows(&p, (rgc_refs **)&roots[1], &chain);
    rgc_heap_destroy(p.heap);
}

static bool hold_a_tlab_open(const program *p, crowd *all) {
    bool made = items_prepend(p, all->context, 1);
    all->arrived++;
    while (!all->dismissed) doze(p, MILLISECOND);
    return made;
}

static void a_forked_child_keeps_what_a_vanished_thread_had_put_into_its_tlab(void **state) {
    (void)state;
    program p = start_with("heap=16m min-heap=16m concurrent-workers=0 verify=on");
    item *chain;
    make_holes(&p, &chain);
    begin_sweeping_cycle(&p);
    crowd all;
    crowd_start(&all, &p, 1, hold_a_tlab_open, &chain);
    crowd_await(&all);
    pid_t child = child_start();
    if (!child) {
        stages_finish(&p);
        child_end(space_of(&p)->old_bytes == (SCATTERED + 1) * sizeof(item) &&
                  make_garbage(&p, 2 * SCATTERED * GAP) && items_count(&p, chain) == SCATTERED + 1);
    }
    crowd_join(&all);
    assert_true(child_wait(child));
    rgc_heap_destroy(p.heap);
}

static void the_rebuild_finds_an_object_that_was_born_between_sweep_and_cleanup(void **state) {
    (void)state;
    program p = start();
    item *chain;
    make_holes(&p, &chain);
    stages_begin(&p);
    stages_run_to(&p, SWEEPING);
    while (!offered_bytes(&p)) cycle_step(&p.heap->gc, p.t, 0, RGC_SLICE_ASSIST);
    rgc_refs *holder = new_holder(&p, 1, &chain);
    rgc_root(p.t, &holder);
    assert_true(stage_of(&p) == SWEEPING && flags_of(space_of(&p), holder) & REGION_SNAPSHOT);
    stages_finish(&p);
    assert_holder_follows(&p, &holder, &chain);
    rgc_heap_destroy(p.heap);
}

static void a_store_that_could_not_be_remembered_ends_the_mixed_pauses(void **state) {
    (void)state;
    program p = start();
    item *chain, *target = make_candidates(&p, &chain), *holder = item_new(&p, 1);
    rgc_root(p.t, &holder);
    assert_true(make_garbage(&p, 8 * KIB));
    inject_set(INJECT_METADATA_FAILURE, 1);
    rgc_store(p.t, &holder->payload, target);
    inject_set(INJECT_METADATA_FAILURE, 0);
    assert_true(remembering_has_overflowed(&p.heap->gc.parts.remembering));
    run_pause(&p, 0);
    assert_false(has_candidates(&p.heap->gc));
    assert_ptr_equal(rgc_load(p.t, &holder->payload), chain);
    rgc_heap_destroy(p.heap);
}

static void a_candidate_whose_remembered_set_overflows_offers_its_holes_again(void **state) {
    (void)state;
    program p = start();
    item *chain;
    make_holes(&p, &chain);
    size_t offered = offered_bytes(&p);
    stages_begin(&p);
    stages_run_to(&p, REBUILDING);
    assert_true(offered_bytes(&p) < offered / 2);
    inject_set(INJECT_METADATA_FAILURE, 1);
    stages_finish(&p);
    inject_set(INJECT_METADATA_FAILURE, 0);
    run_mixed_pauses(&p);
    assert_int_equal(rgc_heap_stats(p.heap).mixed_pauses, 0);
    assert_int_equal(offered_bytes(&p), offered);
    rgc_heap_destroy(p.heap);
}

static void an_undone_mixed_pause_offers_its_regions_holes_again(void **state) {
    (void)state;
    program p = start();
    item *chain, *former = make_candidates(&p, &chain);
    inject_set(INJECT_DEADLINE, 1);
    while (has_candidates(&p.heap->gc)) run_pause(&p, 0);
    inject_set(INJECT_DEADLINE, 0);
    assert_ptr_equal(chain, former);
    assert_true(offered_bytes(&p) >= SCATTERED * GAP);
    assert_true(make_garbage(&p, 2 * SCATTERED * GAP));
    assert_int_equal(items_count(&p, chain), SCATTERED);
    rgc_heap_destroy(p.heap);
}

static void a_thread_sweeps_for_its_holes_rather_than_outgrow_the_plan(void **state) {
    (void)state;
    program p = start();
    item *chain;
    make_holes(&p, &chain);
    begin_sweeping_cycle(&p);
    stages_run_to(&p, CLEARING_WEAK);
    size_t old_regions = space_of(&p)->old_count;
    uint64_t pauses = pause_count(&p);
    p.heap->gc.parts.holes.planned_old_bytes = old_regions * REGION;
    assert_true(flags_of(space_of(&p), item_new(&p, 1)) & REGION_SNAPSHOT);
    assert_int_equal(stage_of(&p), SWEEPING);
    assert_int_equal(space_of(&p)->old_count, old_regions);
    assert_int_equal(pause_count(&p), pauses);
    rgc_heap_destroy(p.heap);
}

static void a_young_collection_on_request_frees_what_has_just_died(void **state) {
    (void)state;
    program p = start();
    watch *on_garbage = watch_new(&p, item_new(&p, 1));
    assert_true(make_garbage(&p, MIB));
    rgc_collect(p.t, RGC_YOUNG);
    assert_null(watched(&p, on_garbage));
    assert_in_range(rgc_heap_stats(p.heap).used_bytes, 0, KIB);
    assert_true(flags_of(space_of(&p), item_new(&p, 1)) & REGION_YOUNG);
    rgc_heap_destroy(p.heap);
}

static void memory_outside_the_heap_brings_eden_back(void **state) {
    (void)state;
    program p = start();
    watch *on_owner = NULL;
    for (size_t mib = 0; mib < 60; mib++) { /* less than would start a cycle */
        item *owner = item_new(&p, 1);
        if (mib == 40) on_owner = watch_new(&p, owner);
        rgc_external_adjust(p.t, MIB);
        rgc_poll(p.t);
    }
    assert_null(watched(&p, on_owner));
    rgc_heap_destroy(p.heap);
}

static size_t eden_once_asked(const rgc_situation *heap, size_t proposed, void *is_asked) {
    (void)heap;
    return *(bool *)is_asked ? 3 * MIB : proposed;
}

static program start_with_hook(const char *options, bool *is_asked) {
    program p = {.heap = rgc_heap_create(options)};
    p.item_type = rgc_type_define(p.heap, &item_layout);
    assert_true(rgc_policy_set(p.heap, &(rgc_policy){.eden_bytes = eden_once_asked, .context = is_asked}));
    return program_attach(&p);
}

static void no_hook_gives_an_eden_to_a_heap_without_generations(void **state) {
    (void)state;
    bool is_asked = true;
    program p = start_with_hook("collector=g1 heap=16m generational=off", &is_asked);
    run_pause(&p, 0);
    assert_false(flags_of(space_of(&p), item_new(&p, 1)) & REGION_YOUNG);
    rgc_heap_destroy(p.heap);
}

static void a_hooks_eden_holds_from_the_pause_that_asks_for_it(void **state) {
    (void)state;
    bool is_asked = false;
    program p = start_with_hook("collector=g1 heap=16m repeatable=on", &is_asked);
    go_without_eden(&p);
    is_asked = true;
    run_pause(&p, 0);
    uint64_t pauses = pause_count(&p);
    assert_true(flags_of(space_of(&p), item_new(&p, 1)) & REGION_YOUNG);
    assert_true(make_garbage(&p, 2 * MIB));
    assert_int_equal(pause_count(&p), pauses);
    assert_true(make_garbage(&p, 2 * MIB));
    assert_in_range(space_of(&p)->old_bytes, 0, KIB);
    rgc_heap_destroy(p.heap);
}

/* The stall's own pauses plan for no object, and this one is larger than all that they allow. */
static void a_stall_that_frees_one_hole_spares_the_compaction(void **state) {
    (void)state;
    program p = program_start("collector=g1 heap=8m min-heap=8m region=1m repeatable=on");
    go_without_eden(&p);
    rgc_bytes *halves[16] = {0};
    for (size_t i = 0; i < COUNT_OF(halves); i++) rgc_root(p.t, &halves[i]);
    for (size_t i = 0; i < 3 * COUNT_OF(halves); i++) {
        halves[i % COUNT_OF(halves)] = NULL;
        assert_non_null(halves[i % COUNT_OF(halves)] = rgc_new_bytes(p.t, MIB / 2 - sizeof(rgc_bytes)));
    }
    assert_int_equal(rgc_heap_stats(p.heap).full_pauses, 0);
    rgc_heap_destroy(p.heap);
}

/* Every region gets an item that stays in place, and garbage behind it. */
static void pin_every_region(const program *p) {
    collector *gc = &p->heap->gc;
    gc->born_old_limit = SIZE_MAX / 2;
    for (const region *last = NULL; space_of(p)->free_count > gc->parts.young.reserve_regions;) {
        item *made = item_new(p, 1);
        if (region_of(space_of(p), made) != last) assert_true(rgc_pin(p->t, made));
        last = region_of(space_of(p), made);
    }
}

static void a_medium_object_that_no_extent_has_room_for_goes_into_a_hole(void **state) {
    (void)state;
    enum { LENGTH = REGION / 3, COUNT = 100 };
    program p = start_with("heap=4m min-heap=4m repeatable=on");
    assert_true(suits_extent(space_of(&p), sizeof(rgc_bytes) + LENGTH));
    pin_every_region(&p);
    begin_sweeping_cycle(&p);
    stages_finish(&p);
    uint64_t pauses = pause_count(&p);
    for (size_t i = 0; i < COUNT; i++) {
        const rgc_bytes *made = rgc_new_bytes(p.t, LENGTH);
        assert_true(made && !region_of(space_of(&p), made)->is_packed);
    }
    assert_in_range(pause_count(&p) - pauses, 1, COUNT / 4);
    assert_int_equal(rgc_heap_stats(p.heap).full_pauses, 0);
    rgc_heap_destroy(p.heap);
}

static void a_queue_of_buffers_keeps_a_default_heap_near_twice_its_live_data(void **state) {
    (void)state;
    /* The small items that stay leave many regions whose holes fit no buffer. A TLAB is less than a region,
     * as it is when regions have their usual size. */
    size_t count = scaled(64 << 10), live_bytes = count * KIB, most_bytes = 0;
    program p = start_with("repeatable=on tlab-size=4k resize-tlab=off");
    rgc_refs *queue = rgc_new_refs(p.t, count);
    item *chain = NULL;
    rgc_root(p.t, &queue), rgc_root(p.t, &chain);
    scatter(&p, &chain, 4 * MIB / GAP, GAP);
    for (size_t i = 0; i < 8 * count; i++) {
        rgc_bytes *buffer = rgc_new_bytes(p.t, KIB - sizeof(rgc_bytes));
        rgc_store(p.t, &queue->at[i % count], buffer);
        most_bytes = MAX(most_bytes, space_old_region_bytes(space_of(&p)));
    }
    assert_true(p.heap->gc.tlabs_are_old);
    assert_in_range(most_bytes, live_bytes, live_bytes / 4 * 9 + 32 * MIB);
    assert_in_range(rgc_heap_stats(p.heap).concurrent_cycles, 1, 12);
    assert_int_equal(rgc_heap_stats(p.heap).full_pauses, 0);
    rgc_heap_destroy(p.heap);
}

static void a_full_heap_refuses_and_then_recovers(void **state) {
    (void)state;
    program p = start_with("heap=4m repeatable=on");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    while (items_prepend(&p, &chain, 1) && make_garbage(&p, sizeof(item))) continue;
    assert_error_has("out of memory");
    assert_in_range(items_count(&p, chain) * sizeof(item), 4 * MIB / 10 * 9, 4 * MIB);
    chain = NULL;
    assert_true(make_garbage(&p, 8 * MIB));
    rgc_heap_destroy(p.heap);
}

static bool keep_a_short_chain(const program *p, crowd *all) {
    item *chain = NULL;
    rgc_root(p->t, &chain);
    all->arrived++;
    while (all->arrived < all->size) doze(p, MILLISECOND);
    for (size_t i = 0; i < 100; i++)
        if (!items_prepend(p, &chain, 1) || !make_garbage(p, scaled(2 * KIB))) return false;
    return items_count(p, chain) == 100;
}

static void hundreds_of_threads_share_the_holes_of_a_small_heap(void **state) {
    (void)state;
    program p = start_with("heap=2m");
    crowd_run(&p, 200, keep_a_short_chain, NULL);
    assert_true(p.heap->gc.tlabs_are_old || rgc_heap_stats(p.heap).full_pauses);
    rgc_heap_destroy(p.heap);
}

/* Each marking takes the holes off offer until its sweep, which then seems to have made room. */
static void holes_that_are_too_small_do_not_end_a_stall(void **state) {
    (void)state;
    enum { ARRAYS = 700, KEPT_PERIOD = 4, LONG_ARRAYS = 8 };
    program p = program_start("heap=1m region=128k generational=off concurrent=off concurrent-workers=0 "
                              "initiating-heap-percent=0 mixed-live-percent=0");
    rgc_refs *table = rgc_new_refs(p.t, ARRAYS);
    rgc_root(p.t, &table);
    for (size_t i = 0; i < ARRAYS; i++) {
        rgc_bytes *made = rgc_new_bytes(p.t, 1000);
        rgc_store(p.t, &table->at[i], made);
    }
    for (size_t i = 0; i < ARRAYS; i++)
        if (i % KEPT_PERIOD) rgc_store(p.t, &table->at[i], NULL);
    uint64_t cycles = rgc_heap_stats(p.heap).concurrent_cycles;
    for (size_t i = 0; i < LONG_ARRAYS; i++) {
        rgc_bytes *made = rgc_new_bytes(p.t, 60000);
        assert_non_null(made);
        rgc_store(p.t, &table->at[KEPT_PERIOD * i + 1], made);
    }
    assert_in_range(rgc_heap_stats(p.heap).concurrent_cycles - cycles, 0, 4 * LONG_ARRAYS);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holes_that_are_too_small_do_not_end_a_stall),
        cmocka_unit_test(an_object_born_in_the_snapshot_is_marked_before_any_marker_can_reach_it),
        cmocka_unit_test(a_pretenured_object_is_born_marked_too),
        cmocka_unit_test(what_is_born_during_marking_is_not_weakly_dead),
        cmocka_unit_test(no_hole_from_before_remark_is_filled_after_it),
        cmocka_unit_test(nothing_is_born_in_a_candidate_or_where_the_rebuild_will_walk),
        cmocka_unit_test(a_field_that_is_filled_without_a_barrier_follows_a_candidates_object),
        cmocka_unit_test(a_thread_that_detaches_leaves_its_last_objects_remembered),
        cmocka_unit_test(a_forked_child_keeps_what_a_vanished_thread_had_put_into_its_tlab),
        cmocka_unit_test(the_rebuild_finds_an_object_that_was_born_between_sweep_and_cleanup),
        cmocka_unit_test(a_store_that_could_not_be_remembered_ends_the_mixed_pauses),
        cmocka_unit_test(a_candidate_whose_remembered_set_overflows_offers_its_holes_again),
        cmocka_unit_test(an_undone_mixed_pause_offers_its_regions_holes_again),
        cmocka_unit_test(a_thread_sweeps_for_its_holes_rather_than_outgrow_the_plan),
        cmocka_unit_test(a_young_collection_on_request_frees_what_has_just_died),
        cmocka_unit_test(memory_outside_the_heap_brings_eden_back),
        cmocka_unit_test(no_hook_gives_an_eden_to_a_heap_without_generations),
        cmocka_unit_test(a_hooks_eden_holds_from_the_pause_that_asks_for_it),
        cmocka_unit_test(a_stall_that_frees_one_hole_spares_the_compaction),
        cmocka_unit_test(a_medium_object_that_no_extent_has_room_for_goes_into_a_hole),
        cmocka_unit_test(a_queue_of_buffers_keeps_a_default_heap_near_twice_its_live_data),
        cmocka_unit_test(a_full_heap_refuses_and_then_recovers),
        cmocka_unit_test(hundreds_of_threads_share_the_holes_of_a_small_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
