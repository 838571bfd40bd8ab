/* Tagged values, tails and ranges. */
#include <string.h>

#include "runtime/heap.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

typedef struct {
    rgc_tagging tagging;
    uint64_t immediate_bits; /* that turn an address into an immediate */
} scheme;

static const scheme schemes[] = {
    {{7, 0, ~UINT64_C(7)}, 1},
    {{1, 1, ~UINT64_C(7)}, 6},
    {{0xffff000000000000, 0xfffc000000000000, 0x0000fffffffffff8}, 0x4009000000000000}};

static program start_tagged(void **state, const rgc_tagging *tagging) {
    program p = {.heap = rgc_heap_create(*state)};
    assert_true(rgc_tagging_set(p.heap, *tagging));
    p.item_type = rgc_type_define(p.heap, &item_layout);
    return program_attach(&p);
}

/* Every bit that is neither tag nor address is set, to show that it stays. */
static rgc_value box(const rgc_tagging *tagging, const void *object) {
    return (uintptr_t)object | tagging->tag | ~(tagging->tag_mask | tagging->address_mask);
}

static uint32_t number_in(const rgc_tagging *tagging, rgc_value value) {
    const item *object = (const item *)(uintptr_t)(value & tagging->address_mask);
    assert_int_equal(value, box(tagging, object));
    return object->number;
}

typedef struct {
    rgc_header header;
    uint32_t length;
    rgc_tagged first;
    rgc_ref other;
    rgc_tagged rest[];
} closure;

static const rgc_shape closure_shape = {
    {"closure", offsetof(closure, rest), (const size_t[]){offsetof(closure, other)}, 1},
    (const size_t[]){offsetof(closure, first)},
    1,
    RGC_TAIL_VALUES,
    NULL};

static void references_in_values_move_and_immediates_stay(void **state) {
    for (const scheme *each = schemes; each < schemes + COUNT_OF(schemes); each++) {
        const rgc_tagging *tagging = &each->tagging;
        program p = start_tagged(state, tagging);
        closure *holder = rgc_new_tailed(p.t, rgc_type_define_shape(p.heap, &closure_shape), 2);
        rgc_root(p.t, &holder);
        rgc_values *array = rgc_new_values(p.t, 40000);
        rgc_root(p.t, &array);
        rgc_value local = 0;
        rgc_root_value(p.t, &local);
        for (uint32_t round = 0; round < 6; round++) { /* young at first, and then old */
            make_garbage(&p, KIB);
            local = box(tagging, item_new(&p, round));
            rgc_value immediate = (local & tagging->address_mask) | each->immediate_bits;
            rgc_store_value(p.t, &holder->rest[0], immediate);
            rgc_store_value(p.t, &holder->first, local);
            local = box(tagging, item_new(&p, round + 10));
            assert_true(rgc_cas_value(p.t, &holder->rest[1], rgc_load_value(p.t, &holder->rest[1]), local));
            assert_false(rgc_cas_value(p.t, &holder->rest[1], immediate, 0));
            rgc_copy_values(p.t, &array->at[39998], holder->rest, 2);
            local = box(tagging, item_new(&p, round + 20));
            rgc_collect(p.t, round % 3);
            make_garbage(&p, MIB);
            assert_int_equal(number_in(tagging, rgc_load_value(p.t, &holder->first)), round);
            assert_int_equal(number_in(tagging, rgc_load_value(p.t, &holder->rest[1])), round + 10);
            assert_int_equal(number_in(tagging, local), round + 20);
            assert_int_equal(rgc_load_value(p.t, &holder->rest[0]), immediate);
            assert_memory_equal(&array->at[39998], holder->rest, 2 * sizeof(rgc_tagged));
        }
        rgc_heap_destroy(p.heap);
    }
}

static void a_value_overwritten_during_marking_lives(void **state) {
    program p = program_start_stepped(state);
    rgc_values *array = rgc_new_values(p.t, 4);
    rgc_root(p.t, &array);
    watch *watches[3];
    rgc_value taken[3];
    for (uint32_t i = 0; i < 3; i++) {
        item *held = item_new(&p, i);
        rgc_store_value(p.t, &array->at[i], (uintptr_t)held);
        watches[i] = watch_new(&p, held);
    }
    stages_begin(&p);
    for (size_t i = 0; i < 3; i++) {
        taken[i] = rgc_load_value(p.t, &array->at[i]);
        rgc_root_value(p.t, &taken[i]);
    }
    rgc_store_value(p.t, &array->at[0], 1);
    rgc_cas_value(p.t, &array->at[1], taken[1], 1);
    rgc_copy_values(p.t, &array->at[2], &array->at[3], 1);
    stages_run_to(&p, IDLE);
    for (size_t i = 0; i < 3; i++) assert_int_equal((uintptr_t)watched(&p, watches[i]), taken[i]);
    rgc_heap_destroy(p.heap);
}

static void a_tagging_that_cannot_hold_an_address_is_refused(void **state) {
    (void)state;
    rgc_heap *heap = rgc_heap_create("heap=8m");
    assert_false(rgc_tagging_set(heap, (rgc_tagging){1, 2, ~UINT64_C(7)}));
    assert_error_has("outside its mask");
    assert_false(rgc_tagging_set(heap, (rgc_tagging){7, 0, 0xfffffff8}));
    assert_error_has("address mask must cover");
    rgc_attach(heap);
    assert_false(rgc_tagging_set(heap, schemes[0].tagging));
    assert_error_has("before the first thread attaches");
    rgc_heap_destroy(heap);
}

typedef struct {
    rgc_header header;
    uint32_t length;
    rgc_ref fixed;
    rgc_ref tail[];
} tailed;

static void a_tail_of_any_length_moves_with_its_fixed_part(void **state) {
    program p = program_start_under(state, "heap=32m");
    rgc_shape shape = {{"tailed", offsetof(tailed, tail), (size_t[]){offsetof(tailed, fixed)}, 1},
                       .tail = RGC_TAIL_REFS};
    rgc_type with_refs = rgc_type_define_shape(p.heap, &shape);
    shape.tail = RGC_TAIL_BYTES;
    rgc_type with_bytes = rgc_type_define_shape(p.heap, &shape);
    tailed *refs = NULL, *bytes = NULL;
    rgc_root(p.t, &refs), rgc_root(p.t, &bytes);
    for (size_t length = 0; length < 500000; length = length * 7 + 1) {
        bytes = rgc_new_tailed(p.t, with_bytes, length);
        memset(bytes->tail, 0xab, length);
        refs = rgc_new_tailed(p.t, with_refs, length + 1);
        rgc_init(p.t, &refs->fixed, bytes);
        item *held = item_new(&p, 1);
        rgc_store(p.t, &refs->tail[length], held);
        held = item_new(&p, 1);
        rgc_store(p.t, &bytes->fixed, held);
        collect_every_way(&p);
        assert_true(refs->length == length + 1 && bytes->length == length &&
                    rgc_load(p.t, &refs->fixed) == bytes);
        assert_int_equal(items_count(&p, rgc_load(p.t, &refs->tail[length])), 1);
        assert_int_equal(items_count(&p, rgc_load(p.t, &bytes->fixed)), 1);
        assert_true(!length || ((unsigned char *)bytes->tail)[length - 1] == 0xab);
    }
    rgc_heap_destroy(p.heap);
}

static void a_range_holds_what_lies_between_its_ends(void **state) {
    program p = program_start_under(state, "heap=8m");
    rgc_value stack[2];
    watch *watches[2];
    rgc_range range = {.begin = stack, .end = stack};
    rgc_range_add(p.t, &range);
    for (uint32_t i = 0; i < 2; i++) {
        item *pushed = item_new(&p, i);
        *range.end++ = (uintptr_t)pushed;
        watches[i] = watch_new(&p, pushed);
    }
    range.end--;
    collect_every_way(&p);
    assert_int_equal((uintptr_t)watched(&p, watches[0]), stack[0]);
    assert_null(watched(&p, watches[1]));
    rgc_range_remove(p.t, &range);
    collect_every_way(&p);
    assert_null(watched(&p, watches[0]));
    rgc_heap_destroy(p.heap);
}

static void a_parked_range_stays_a_root_that_young_pauses_come_to_skip(void **state) {
    program p = program_start_under(state, "heap=8m");
    heap_parts *parts = &p.heap->gc.parts;
    rgc_value stack[100] = {0};
    rgc_range range = {.begin = stack, .end = stack + COUNT_OF(stack)};
    rgc_range_add(p.t, &range);
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < COUNT_OF(stack); i++) stack[i] = (uintptr_t)item_new(&p, i + round);
        rgc_range_park(p.t, &range);
        for (int i = 0; i <= RGC_MAX_AGE; i++) rgc_collect(p.t, RGC_YOUNG);
        assert_int_equal(roots_count(&parts->roots, &parts->world), 0);
        collect_every_way(&p);
        make_garbage(&p, 8 * MIB);
        rgc_range_unpark(p.t, &range);
        for (uint32_t i = 0; i < COUNT_OF(stack); i++)
            assert_int_equal(number_in(&schemes[0].tagging, stack[i]), i + round);
    }
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(references_in_values_move_and_immediates_stay),
        UNDER_MARKING_COLLECTORS(a_value_overwritten_during_marking_lives),
        cmocka_unit_test(a_tagging_that_cannot_hold_an_address_is_refused),
        UNDER_EACH_COLLECTOR(a_tail_of_any_length_moves_with_its_fixed_part),
        UNDER_EACH_COLLECTOR(a_range_holds_what_lies_between_its_ends),
        UNDER_EACH_COLLECTOR(a_parked_range_stays_a_root_that_young_pauses_come_to_skip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
