/* Destructors: once for each dead object, never for a live one, and with the object intact. */
#include <stdlib.h>

#include "collectors/cycle.h"
#include "runtime/heap.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

enum { MOST_NUMBERS = 1 << 20 };

/* The destructor counts by the item's number. It may run on any thread, so it asserts nothing. */
typedef struct {
    _Atomic size_t total, strays;
    size_t bytes_each;
    _Atomic uint8_t calls[MOST_NUMBERS];
} ledger;

static ledger *books;

static size_t count_call(void *object, void *context) {
    ledger *counts = context;
    uint32_t number = ((item *)object)->number;
    counts->strays += number >= MOST_NUMBERS || counts->calls[number]++;
    counts->total++;
    return counts->bytes_each;
}

static program with_destructor(program p) {
    books = calloc(1, sizeof *books);
    assert_true(rgc_type_set_destructor(p.heap, p.item_type, count_call, books));
    return p;
}

static void end_with(const program *p, size_t made) {
    rgc_heap_destroy(p->heap);
    assert_int_equal(books->total, made);
    assert_int_equal(books->strays, 0);
    free(books);
}

static rgc_refs *new_items(const program *p, uint32_t count) {
    rgc_refs *array = rgc_new_refs(p->t, count);
    rgc_frame frame = rgc_frame_enter(p->t);
    rgc_root(p->t, &array);
    for (uint32_t i = 0; i < count; i++) item_put(p, &array, i, i);
    rgc_frame_leave(p->t, frame);
    return array;
}

static void drop_every(const program *p, rgc_refs *array, size_t first, size_t step) {
    for (size_t i = first; i < array->length; i += step) rgc_store(p->t, &array->at[i], NULL);
}

static void assert_the_dropped_are_destroyed(const program *p, const rgc_refs *array) {
    for (size_t i = 0; i < array->length; i++)
        assert_int_equal(books->calls[i], !rgc_load(p->t, &array->at[i]));
}

static void each_collection_destroys_what_it_frees(void **state) {
    program p = with_destructor(program_start_under(state, "heap=32m young=8m verify=on"));
    rgc_refs *array = new_items(&p, 1000);
    rgc_root(p.t, &array);
    rgc_hash(p.t, rgc_load(p.t, &array->at[4]));
    rgc_pin(p.t, rgc_load(p.t, &array->at[9]));
    const rgc_collection kinds[] = {RGC_YOUNG, RGC_FULL, RGC_CONCURRENT, RGC_FULL};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        drop_every(&p, array, i, 5);
        if (kinds[i] != RGC_YOUNG)
            rgc_collect(p.t, RGC_YOUNG); /* the verifier must not poison the dead yet */
        rgc_collect(p.t, kinds[i]);
        assert_the_dropped_are_destroyed(&p, array);
    }
    end_with(&p, 1000);
}

static void sliding_and_mixed_pauses_move_what_is_owed(void **state) {
    enum { COUNT = 100000 };
    program p = with_destructor(program_start_stepped_with(state, "verify=off"));
    rgc_refs *array = new_items(&p, COUNT);
    rgc_root(p.t, &array);
    make_old(&p);
    drop_every(&p, array, 0, 2);
    stages_begin(&p);
    stages_finish(&p);
    for (int i = 0; i < 8; i++) rgc_collect(p.t, RGC_YOUNG);
    assert_true(rgc_heap_stats(p.heap).mixed_pauses > 0);
    assert_the_dropped_are_destroyed(&p, array);
    for (size_t step = 3; step <= 5; step += 2) {
        drop_every(&p, array, 0, step);
        rgc_collect(p.t, RGC_FULL);
        assert_the_dropped_are_destroyed(&p, array);
    }
    end_with(&p, COUNT);
}

static void stress_destroys_each_object_once(void **state) {
    enum { KEPT = 10, COUNT = 150 };
    program p = with_destructor(program_start_under(state, "heap=8m stress=1"));
    rgc_refs *ring = rgc_new_refs(p.t, KEPT);
    rgc_root(p.t, &ring);
    for (uint32_t i = 0; i < COUNT; i++) {
        item_put(&p, &ring, i % KEPT, i);
        for (uint32_t live = i - MIN(i, KEPT - 1); live <= i; live++) assert_int_equal(books->calls[live], 0);
    }
    assert_true(books->total >= COUNT - 2 * KEPT);
    end_with(&p, COUNT);
}

/* Nothing is rooted, so stale words may keep garbage, but must never find an object that has been destroyed.
 */
static void fixed_and_ambiguously_held_objects_are_destroyed_once(void **state) {
    enum { COUNT = 2000, KEPT = 16 };
    program p = with_destructor(program_start_under(state, "heap=8m roots=conservative verify=on"));
    item *volatile ring[KEPT] = {0};
    volatile uintptr_t hidden[COUNT], stale[KEPT] = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        ring[i % KEPT] = i % 3 ? rgc_new(p.t, p.item_type) : rgc_new_fixed(p.t, p.item_type, 0);
        ring[i % KEPT]->number = i;
        hidden[i] = ~(uintptr_t)ring[i % KEPT];
        stale[i % KEPT] = ~hidden[mix64(i) % (i + 1)];
        if (i % 50 == 49) rgc_collect(p.t, (rgc_collection)(i / 50 % 3));
        for (size_t j = 0; i >= KEPT && j < KEPT; j++) assert_int_equal(books->calls[ring[j]->number], 0);
    }
    assert_true(stale[0] && books->total > COUNT / 2);
    end_with(&p, COUNT);
}

static void resurrect(rgc_thread *t, void *object, void *root) {
    (void)t;
    *(void **)root = object;
}

static void a_finaliser_comes_first_and_may_put_it_off(void **state) {
    program p = with_destructor(program_start_under(state, ""));
    item *saved = NULL;
    rgc_root(p.t, &saved);
    rgc_finalizer_add(p.t, item_new(&p, 1), resurrect, &saved);
    collect_every_way(&p);
    assert_int_equal(rgc_finalizers_run(p.t, 0), 1);
    collect_every_way(&p);
    assert_int_equal(books->total, 0);
    saved = NULL;
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_int_equal(books->calls[1], 1);
    end_with(&p, 1);
}

static void a_loaded_type_outlasts_its_instances(void **state) {
    program p = program_start_under(state, "verify=on");
    rgc_type_object *loaded = rgc_type_load(p.t, rgc_loader_new(p.t), &(rgc_shape){.fixed = item_layout}, 0);
    rgc_root(p.t, &loaded);
    p.item_type = loaded->type;
    p = with_destructor(p);
    rgc_refs *array = new_items(&p, 100);
    rgc_root(p.t, &array);
    make_old(&p);
    loaded = NULL, array = NULL;
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_null(rgc_type_name(p.heap, p.item_type));
    assert_int_equal(books->total, 100);
    assert_int_equal(rgc_type_define(p.heap, &item_layout),
                     p.item_type); /* the number, without the destructor */
    item_new(&p, 100);
    end_with(&p, 100);
}

static void a_full_collection_may_cut_into_the_stage(void **state) {
    enum { COUNT = 50000 };
    program p = with_destructor(program_start_stepped(state));
    rgc_refs *array = new_items(&p, COUNT);
    rgc_root(p.t, &array);
    make_old(&p);
    drop_every(&p, array, 0, 2);
    stages_begin(&p);
    stages_run_to(&p, DESTROYING);
    assert_int_equal(books->total, 0);
    while (!books->total) cycle_step(&p.heap->gc, p.t, 0, RGC_SLICE_ASSIST);
    assert_true(books->total <= 16 * KIB / sizeof(item));
    rgc_collect(p.t, RGC_FULL);
    assert_the_dropped_are_destroyed(&p, array);
    end_with(&p, COUNT);
}

static size_t release_length(void *object, void *context) {
    ++*(_Atomic size_t *)context;
    return ((rgc_bytes *)object)->length;
}

static void objects_of_any_size_give_back_external_bytes(void **state) {
    program p = program_start_under(state, "heap=64m");
    rgc_type type = rgc_type_define_shape(
        p.heap, &(rgc_shape){{"buffer", sizeof(rgc_bytes), NULL, 0}, .tail = RGC_TAIL_BYTES});
    _Atomic size_t calls = 0;
    assert_true(rgc_type_set_destructor(p.heap, type, release_length, (void *)&calls));
    size_t made = 0;
    rgc_external_adjust(p.t, 7);
    for (size_t length = 1; length <= 4 * MIB; length *= 2, made++) {
        rgc_external_adjust(p.t, (ptrdiff_t)length);
        assert_non_null(rgc_new_tailed(p.t, type, length));
    }
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_int_equal(calls, made);
    assert_int_equal(parts_of(p.t)->external_bytes, 7);
    assert_null(rgc_new_resized(p.t, rgc_new_tailed(p.t, type, 1), 2));
    assert_error_has("has a destructor");
    rgc_heap_destroy(p.heap);
    assert_int_equal(calls, made + 1);
}

static void a_pause_of_g1_runs_a_bounded_number(void **state) {
    (void)state;
    program p = with_destructor(program_start("heap=256m workers=1 repeatable=on"));
    size_t most = 0;
    for (uint32_t i = 0; i < MOST_NUMBERS; i++) {
        size_t before = books->total;
        item_new(&p, i);
        most = MAX(most, books->total - before);
    }
    assert_in_range(most, 1, MOST_NUMBERS / 32);
    end_with(&p, MOST_NUMBERS);
}

static void the_end_of_a_heap_that_never_collects_destroys_all(void **state) {
    (void)state;
    program p = with_destructor(program_start("collector=none"));
    new_items(&p, 1000);
    end_with(&p, 1000);
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    program p = with_destructor(program_start(""));
    assert_false(rgc_type_set_destructor(p.heap, p.item_type, count_call, NULL));
    assert_error_has("'item' has a destructor already");
    assert_false(rgc_type_set_destructor(p.heap, RGC_TYPE_BYTES, count_call, NULL));
    assert_error_has("the library's own");
    assert_false(rgc_type_set_destructor(p.heap, UINT32_MAX, count_call, NULL));
    assert_error_has("not a type");
    assert_false(rgc_type_set_destructor(p.heap, rgc_type_define(p.heap, &item_layout), NULL, NULL));
    assert_error_has("needs a function");
    end_with(&p, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(each_collection_destroys_what_it_frees),
        UNDER_COLLECTOR(sliding_and_mixed_pauses_move_what_is_owed, "g1"),
        UNDER_EACH_COLLECTOR(stress_destroys_each_object_once),
        UNDER_EACH_COLLECTOR(fixed_and_ambiguously_held_objects_are_destroyed_once),
        UNDER_EACH_COLLECTOR(a_finaliser_comes_first_and_may_put_it_off),
        UNDER_EACH_COLLECTOR(a_loaded_type_outlasts_its_instances),
        UNDER_MARKING_COLLECTORS(a_full_collection_may_cut_into_the_stage),
        UNDER_EACH_COLLECTOR(objects_of_any_size_give_back_external_bytes),
        cmocka_unit_test(a_pause_of_g1_runs_a_bounded_number),
        cmocka_unit_test(the_end_of_a_heap_that_never_collects_destroys_all),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
