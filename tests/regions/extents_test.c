/* Objects whose size fits regions badly, and pinned ones, hold about the memory that they fill. */
#include <stdlib.h>
#include <string.h>

#include "base/inject.h"
#include "runtime/heap.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

enum { REGION = 32 << 10, HEAP = 64 << 20 };

static void put_buffer(const program *p, rgc_refs **all, size_t index, size_t length) {
    rgc_bytes *buffer = rgc_new_bytes(p->t, length);
    assert_non_null(buffer);
    assert_true(buffer->data[0] == 0 && buffer->data[length - 1] == 0);
    buffer->data[0] = buffer->data[length - 1] = (unsigned char)(index | 1);
    rgc_store(p->t, &(*all)->at[index], buffer);
}

static void assert_buffers_intact(const program *p, rgc_refs *all) {
    for (size_t i = 0; i < all->length; i++) {
        const rgc_bytes *buffer = rgc_load(p->t, &all->at[i]);
        assert_true(buffer->data[0] == (unsigned char)(i | 1) &&
                    buffer->data[buffer->length - 1] == buffer->data[0]);
    }
}

static void no_size_causes_a_full_collection_at_70_percent_live(void **state) {
    (void)state;
    static const size_t lengths[] = {REGION / 8, REGION / 4, REGION / 3,    REGION / 2,
                                     REGION,     2 * REGION, 5 * REGION / 2};
    for (size_t kind = 0; kind < COUNT_OF(lengths); kind += is_instrumented() ? 3 : 1) {
        program p = program_start("heap=64m region=32k");
        size_t count = HEAP / 10 * 7 / lengths[kind];
        rgc_refs *all = rgc_new_refs(p.t, count);
        rgc_root(p.t, &all);
        for (size_t i = 0; i < 4 * count; i++)
            put_buffer(&p, &all, i < count ? i : mix64(i) % count, lengths[kind]);
        assert_buffers_intact(&p, all);
        assert_int_equal(rgc_heap_stats(p.heap).full_pauses, 0);
        rgc_heap_destroy(p.heap);
    }
}

static void rare_survivors_are_copied_end_to_end(void **state) {
    enum { COUNT = 200, LENGTH = REGION / 2 };
    program p = program_start_under(state, "heap=64m region=32k max-tenuring-threshold=0");
    rgc_refs *all = rgc_new_refs(p.t, COUNT);
    rgc_root(p.t, &all);
    for (size_t i = 0; i < COUNT * 20; i++) put_buffer(&p, &all, i / 20, LENGTH);
    rgc_collect(p.t, RGC_YOUNG);
    assert_buffers_intact(&p, all);
    const object_space *heap = &p.heap->gc.parts.space;
    assert_in_range(space_old_region_bytes(heap), COUNT * LENGTH, heap->old_bytes / 10 * 11 + 12 * REGION);
    rgc_heap_destroy(p.heap);
}

/* Arrays of references, so that the rebuild and the barriers must find their fields across regions. */
static void extents_keep_their_fields_through_cycles_and_faults(void **state) {
    enum { COUNT = 150, FILLED = 16 };
    program p = program_start_stepped_with(state, "region=32k verify=on");
    rgc_refs *all = rgc_new_refs(p.t, COUNT), *array = NULL;
    rgc_root(p.t, &all), rgc_root(p.t, &array);
    inject_set(INJECT_DEADLINE, 11);
    inject_set(INJECT_STACK_OVERFLOW, 3);
    size_t packed_bytes = 0;
    for (uint32_t step = 0; step < scaled(2400); step++) {
        array = rgc_new_refs(p.t, REGION / 32 + mix64(step) % (REGION / 2));
        rgc_store(p.t, &all->at[mix64(~step) % COUNT], array);
        for (size_t i = 1; i <= FILLED; i++) {
            item_put(&p, &array, array->length * i / FILLED - 1, array->length);
            make_garbage(&p, 256);
        }
        if (step % 150 == 0 && stage_of(&p) == IDLE) stages_begin(&p);
        if (step % 150 == 50) stages_run_to(&p, stage_of(&p) == IDLE ? IDLE : SWEEPING);
        if (step % 150 == 100) stages_run_to(&p, IDLE);
        packed_bytes = MAX(packed_bytes, p.heap->gc.parts.extents.taken_bytes);
    }
    inject_set(INJECT_DEADLINE, 0);
    inject_set(INJECT_STACK_OVERFLOW, 0);
    assert_true(packed_bytes > 0);
    collect_every_way(&p);
    for (size_t k = 0; k < COUNT; k++)
        for (size_t i = 1; (array = rgc_load(p.t, &all->at[k])) && i <= FILLED; i++)
            assert_int_equal(((item *)rgc_load(p.t, &array->at[array->length * i / FILLED - 1]))->number,
                             array->length);
    rgc_heap_destroy(p.heap);
}

/* A region for each pin would fill the heap. Whether g1 has an eden decides how much plain garbage lies in
 * old regions, so it is not left to the clock. */
static void pins_that_come_and_go_among_garbage_hold_little(void **state) {
    size_t count = scaled(4000);
    program p = program_start_under(state, "heap=1g repeatable=on");
    rgc_bytes **pinned = calloc(count, sizeof(rgc_bytes *));
    for (size_t i = 0; i < 4 * count; i++) {
        size_t at = i < count ? i : mix64(i) % count;
        if (pinned[at]) assert_int_equal(pinned[at]->data[0], at % 251), rgc_unpin(p.t, pinned[at]);
        assert_true(rgc_pin(p.t, pinned[at] = rgc_new_bytes(p.t, KIB)));
        pinned[at]->data[0] = (unsigned char)(at % 251);
        for (int k = 0; k < 16; k++) rgc_new_bytes(p.t, 2 * KIB);
    }
    const object_space *heap = &p.heap->gc.parts.space;
    assert_in_range(space_old_region_bytes(heap), 0, 48 * MIB);
    free(pinned);
    rgc_heap_destroy(p.heap);
}

/* An old array and a parked range refer to the pinned objects, which move once they are young and unpinned.
 */
static void a_mixed_pause_gives_regions_with_pins_back_to_eden(void **state) {
    enum { PINS = 64 };
    program p = program_start_stepped_with(state, "verify=on");
    rgc_refs *array = rgc_new_refs(p.t, 20000);
    rgc_root(p.t, &array);
    rgc_value values[PINS];
    for (uint32_t i = 0; i < PINS; i++) {
        assert_true(rgc_pin(p.t, (void *)(values[i] = (uintptr_t)item_put(&p, &array, i, i))));
        make_garbage(&p, 8 * KIB);
    }
    rgc_range range = {.begin = values, .end = values + PINS};
    rgc_range_add(p.t, &range);
    rgc_range_park(p.t, &range);
    stages_begin(&p);
    stages_finish(&p);
    rgc_collect(p.t, RGC_YOUNG);
    size_t young = 0;
    for (uint32_t i = 0; i < PINS; i++) {
        young += (flags_of(&p.heap->gc.parts.space, (void *)values[i]) & REGION_YOUNG) != 0;
        rgc_unpin(p.t, (void *)values[i]);
    }
    assert_true(young > 0);
    rgc_collect(p.t, RGC_YOUNG);
    for (uint32_t i = 0; i < PINS; i++) {
        const item *moved = rgc_load(p.t, &array->at[i]);
        assert_true(moved->number == i && values[i] == (uintptr_t)moved);
    }
    rgc_heap_destroy(p.heap);
}

static void objects_that_are_born_old_fill_the_last_region_without_compacting(void **state) {
    program p = program_start_under(state, "heap=16m region=2m pretenure=16");
    rgc_refs *list = NULL;
    rgc_root(p.t, &list);
    for (size_t bytes = 0; bytes < 15 * MIB; bytes += 128) {
        rgc_refs *added = rgc_new_refs(p.t, 30);
        rgc_init(p.t, &added->at[0], list);
        list = added;
    }
    assert_in_range(rgc_heap_stats(p.heap).full_pauses, 0, 3);
    rgc_heap_destroy(p.heap);
}

/* Under `verify` a full collection relocates, which leaves regions of extents with only their pins. */
static void a_region_that_joins_eden_offers_no_extents(void **state) {
    enum { COUNT = 120, LENGTH = 88000 };
    program p = program_start_under(state, "heap=256m region=256k verify=on");
    rgc_refs *all = rgc_new_refs(p.t, COUNT);
    rgc_root(p.t, &all);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            if (!rgc_load(p.t, &all->at[i])) put_buffer(&p, &all, i, LENGTH);
            if (i % 10 == 9) rgc_collect(p.t, RGC_YOUNG);
        }
        assert_buffers_intact(&p, all);
        for (size_t i = 0; i < COUNT; i++)
            if (i % 7 == 0)
                rgc_pin(p.t, rgc_load(p.t, &all->at[i]));
            else
                rgc_store(p.t, &all->at[i], NULL);
        rgc_collect(p.t, RGC_FULL);
    }
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_size_causes_a_full_collection_at_70_percent_live),
        UNDER_EACH_COLLECTOR(rare_survivors_are_copied_end_to_end),
        UNDER_MARKING_COLLECTORS(extents_keep_their_fields_through_cycles_and_faults),
        UNDER_EACH_COLLECTOR(pins_that_come_and_go_among_garbage_hold_little),
        UNDER_COLLECTOR(pins_that_come_and_go_among_garbage_hold_little, "g1 generational=off"),
        UNDER_COLLECTOR(a_mixed_pause_gives_regions_with_pins_back_to_eden, "g1"),
        UNDER_EACH_COLLECTOR(objects_that_are_born_old_fill_the_last_region_without_compacting),
        UNDER_COLLECTOR(a_region_that_joins_eden_offers_no_extents, "g1"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
