/* Tails of structs, and resizing. */
#include <string.h>

#include "runtime/heap.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

/* Its size divides no card, region or piece of a copy, so their borders cut entries. */
typedef struct {
    rgc_ref key;
    uint32_t hash;
    rgc_tagged value;
    uint64_t decoy; /* an address that nothing may update */
} entry;

typedef struct {
    rgc_header header;
    uint32_t length;
    rgc_ref owner;
    uint32_t count;
    entry at[];
} table;

#define AT(...) ((const size_t[]){__VA_ARGS__})

static rgc_type define_with(const program *p, size_t fixed_bytes, const rgc_shape *element) {
    return rgc_type_define_shape(p->heap, &(rgc_shape){{"table", fixed_bytes, AT(offsetof(table, owner)), 1},
                                                       .tail = RGC_TAIL_STRUCTS,
                                                       .element = element});
}

static table *table_new(const program *p, size_t length) {
    rgc_shape element = {{NULL, sizeof(entry), AT(offsetof(entry, key)), 1},
                         .value_offsets = AT(offsetof(entry, value)),
                         .value_count = 1};
    return rgc_new_tailed(p->t, define_with(p, offsetof(table, at), &element), length);
}

/* Gives every `step`th entry two new items. */
static void fill(const program *p, table **rooted, uint32_t step) {
    for (uint32_t i = 0; i < (*rooted)->length; i += step) {
        item *key = item_new(p, i);
        rgc_store(p->t, &(*rooted)->at[i].key, key);
        item *value = item_new(p, ~i);
        entry *filled = &(*rooted)->at[i];
        rgc_store_value(p->t, &filled->value, (uintptr_t)value);
        filled->decoy = (uintptr_t)value, filled->hash = rgc_fast_reference(value);
    }
}

static void check(const program *p, const table *checked, uint32_t filled, uint32_t step) {
    for (uint32_t i = 0; i < checked->length; i++) {
        const entry *each = &checked->at[i];
        if (i >= filled || i % step) {
            assert_memory_equal(each, &(entry){0}, sizeof(entry));
            continue;
        }
        assert_int_equal(((item *)rgc_load_plain(p->t, &each->key))->number, i);
        assert_int_equal(((item *)rgc_load_value_plain(p->t, &each->value))->number, ~i);
        assert_int_equal(each->hash, rgc_fast_reference((void *)each->decoy));
    }
}

static void structs_keep_exactly_their_fields_alive(void **state) {
    program p = program_start_under(state, "heap=32m verify=on");
    table *held = NULL;
    rgc_root(p.t, &held);
    for (uint32_t length = 1; length < 50000; length *= 6) {
        held = table_new(&p, length);
        fill(&p, &held, 1);
        collect_every_way(&p);
        check(&p, held, length, 1);
        assert_int_equal(rgc_heap_stats(p.heap).live_bytes,
                         sizeof(table) + length * (sizeof(entry) + 2 * sizeof(item)));
    }
    rgc_heap_destroy(p.heap);
}

static void a_table_that_is_born_old_is_remembered_in_runs(void **state) {
    enum { LENGTH = 100000 };
    program p = program_start_under(state, "heap=32m verify=on -XX:PretenureSizeThreshold=1k");
    item *key = item_new(&p, 7);
    rgc_root(p.t, &key);
    table *held = table_new(&p, LENGTH);
    rgc_root(p.t, &held);
    assert_true(flags_of(&parts_of(p.t)->space, held) & REGION_OLD);
    for (size_t i = 0; i < LENGTH; i++) {
        rgc_init(p.t, &held->at[i].key, key);
        rgc_init_value(p.t, &held->at[i].value, (uintptr_t)key);
    }
    assert_in_range(remembering_log_bytes(&parts_of(p.t)->remembering), 1, LENGTH / 2);
    const item *before = key;
    rgc_collect(p.t, RGC_YOUNG);
    assert_ptr_not_equal(key, before);
    for (size_t i = 0; i < LENGTH; i++) {
        assert_ptr_equal(rgc_load(p.t, &held->at[i].key), key);
        assert_int_equal(rgc_load_value(p.t, &held->at[i].value), (uintptr_t)key);
    }
    rgc_heap_destroy(p.heap);
}

static void mixed_pauses_update_structs_that_cross_regions(void **state) {
    enum { LENGTH = 40000 };
    program p = program_start_stepped(state);
    table *held = table_new(&p, LENGTH);
    rgc_root(p.t, &held);
    fill(&p, &held, 1);
    make_old(&p);
    for (size_t i = 0; i < LENGTH; i++) { /* the garbage that makes candidates */
        if (i % 3 == 0) continue;
        rgc_store(p.t, &held->at[i].key, NULL);
        rgc_store_value(p.t, &held->at[i].value, 0);
        held->at[i].hash = 0, held->at[i].decoy = 0;
    }
    stages_begin(&p);
    stages_finish(&p);
    for (int i = 0; i < 8; i++) rgc_collect(p.t, RGC_YOUNG);
    assert_true(rgc_heap_stats(p.heap).mixed_pauses > 0);
    check(&p, held, LENGTH, 3);
    rgc_heap_destroy(p.heap);
}

static void bad_elements_are_refused(void **state) {
    (void)state;
    program p = program_start("");
    const struct {
        size_t fixed_bytes;
        const rgc_shape *element;
        const char *error;
    } cases[] = {
        {16, NULL, "no element"},
        {16, &(rgc_shape){.fixed = {.size = 0}}, "from 1 to 1024"},
        {16, &(rgc_shape){.fixed = {.size = 1025}}, "from 1 to 1024"},
        {16, &(rgc_shape){.fixed = {.size = 8}, .tail = RGC_TAIL_REFS}, "a tail of its own"},
        {16, &(rgc_shape){.fixed = {NULL, 6, AT(0), 1}}, "the next one is misaligned"},
        {12, &(rgc_shape){{.size = 8}, .value_offsets = AT(0), .value_count = 1},
         "the tail at offset 12 is misaligned"},
        {16, &(rgc_shape){.fixed = {NULL, 8, AT(2), 1}},
         "'table[]': the reference field at offset 2 is misaligned"},
        {16, &(rgc_shape){.fixed = {NULL, 8, AT(8), 1}}, "past the end"},
        {16, &(rgc_shape){{NULL, 8, AT(4), 1}, .value_offsets = AT(0), .value_count = 1}, "overlaps"},
    };
    size_t metaspace_bytes = rgc_heap_stats(p.heap).metaspace_bytes;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(define_with(&p, cases[i].fixed_bytes, cases[i].element), 0);
        assert_error_has(cases[i].error);
    }
    assert_int_equal(rgc_heap_stats(p.heap).metaspace_bytes, metaspace_bytes);
    rgc_heap_destroy(p.heap);
}

static void resizing_keeps_what_fits_while_objects_move(void **state) {
    program p = program_start_under(state, "heap=32m stress=1000000 -XX:PretenureSizeThreshold=100k");
    table *held = table_new(&p, 3000);
    rgc_root(p.t, &held);
    held->count = 5;
    fill(&p, &held, 7);
    p.heap->gc.parts.config.stress = 1; /* only now, or filling would take long */
    thread_arm_poll(p.t);
    const uint32_t lengths[] = {3001, 20000, 2900, 10, 0, 4};
    for (uint32_t i = 0, filled = held->length; i < COUNT_OF(lengths); i++) {
        uint64_t pauses = pause_count(&p), polls = MIN(held->length, lengths[i]) * sizeof(entry) / (32 * KIB);
        held = rgc_new_resized(p.t, held, lengths[i]);
        assert_true(pause_count(&p) > pauses + polls);
        rgc_poll(p.t);
        filled = MIN(filled, lengths[i]);
        assert_int_equal(held->length, lengths[i]);
        assert_int_equal(held->count, 5);
        check(&p, held, filled, 7);
    }
    rgc_heap_destroy(p.heap);
}

static void bytes_that_were_cut_off_come_back_as_zeros(void **state) {
    (void)state;
    program p = program_start("");
    rgc_type triples = define_with(&p, 13, &(rgc_shape){.fixed = {.size = 3}});
    char *object = rgc_new_tailed(p.t, triples, 5);
    for (int i = 0; i < 16; i++) object[12 + i] = "-aaabbbcccdddeee"[i];
    object = rgc_new_resized(p.t, rgc_new_resized(p.t, object, 2), 4);
    assert_memory_equal(object + 12, "-aaabbb\0\0\0\0\0", 13);
    rgc_heap_destroy(p.heap);
}

static void only_tails_are_resized(void **state) {
    (void)state;
    program p = program_start("heap=8m");
    assert_null(rgc_new_resized(p.t, NULL, 1));
    assert_error_has("rgc_new_resized");
    assert_null(rgc_new_resized(p.t, item_new(&p, 1), 1));
    assert_error_has("'item' has no tail");
    assert_null(rgc_new_resized(p.t, rgc_type_load(p.t, NULL, &(rgc_shape){.fixed = item_layout}, 1), 2));
    assert_error_has("stands for one loaded type");
    assert_null(rgc_new_resized(p.t, rgc_new_refs(p.t, 1), 8 * MIB));
    assert_error_has("larger than the heap");
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(structs_keep_exactly_their_fields_alive),
        UNDER_EACH_COLLECTOR(a_table_that_is_born_old_is_remembered_in_runs),
        UNDER_COLLECTOR(mixed_pauses_update_structs_that_cross_regions, "g1"),
        cmocka_unit_test(bad_elements_are_refused),
        UNDER_EACH_COLLECTOR(resizing_keeps_what_fits_while_objects_move),
        cmocka_unit_test(bytes_that_were_cut_off_come_back_as_zeros),
        cmocka_unit_test(only_tails_are_resized),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
