/* Objects that never move. */
#include <string.h>

#include "tests/support/crowd.h"
#include "tests/support/herd.h"
#include "tests/support/stages.h"

#define UNDER_ALL_FIVE(test) UNDER_EACH_COLLECTOR(test), UNDER_COLLECTOR(test, "none")

static item *fixed_item(const program *p, uint32_t number) {
    item *made = rgc_new_fixed(p->t, p->item_type, 0);
    if (made) made->number = number;
    return made;
}

/* As items_prepend. Returns how many it has made. */
static size_t prepend_fixed(const program *p, item **chain, size_t count) {
    for (size_t made = 0; made < count; made++) {
        item *first = fixed_item(p, *chain ? (*chain)->number + 1 : 1);
        if (!first) return made;
        rgc_init(p->t, &first->next, *chain);
        *chain = first;
    }
    return count;
}

static bool is_filled_with(const rgc_bytes *array, unsigned char byte) {
    return !array->length ||
           (array->data[0] == byte && !memcmp(array->data, array->data + 1, array->length - 1));
}

static void objects_of_every_size_are_aligned_zeroed_and_stay(void **state) {
    enum { SMALL = 70, COUNT = SMALL + 24 };
    program p = program_start_under(state, "heap=16m region=64k verify=on");
    rgc_bytes *arrays[COUNT] = {0}, *homes[COUNT];
    uint64_t hashes[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t length = i < SMALL ? i : (i - SMALL + 1) * 8 * KIB - 8 * (i % 3);
        rgc_root(p.t, &arrays[i]);
        memset(((rgc_bytes *)rgc_new_fixed(p.t, RGC_TYPE_BYTES, length))->data, 0xEE, length);
        if (i % 16 == 0) rgc_collect(p.t, i % 32 ? RGC_FULL : RGC_CONCURRENT);
        assert_non_null(homes[i] = arrays[i] = rgc_new_fixed(p.t, RGC_TYPE_BYTES, length));
        assert_int_equal((uintptr_t)arrays[i] % 16, 0);
        assert_int_equal(rgc_type_of(arrays[i]), RGC_TYPE_BYTES);
        assert_int_equal(arrays[i]->length, length);
        assert_true(is_filled_with(arrays[i], 0));
        memset(arrays[i]->data, (int)i, length);
        hashes[i] = rgc_hash(p.t, arrays[i]);
    }
    collect_and_overwrite(&p);
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(arrays[i], homes[i]);
        assert_true(is_filled_with(arrays[i], i));
        assert_int_equal(rgc_hash(p.t, arrays[i]), hashes[i]);
        for (size_t j = 0; j < i; j++) assert_int_not_equal(hashes[i], hashes[j]);
    }
    rgc_heap_destroy(p.heap);
}

static void its_fields_follow_objects_that_move(void **state) {
    program p = program_start_under(state, "heap=8m verify=on stress=1");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    size_t length = scaled(48);
    for (size_t i = 0; i < length; i++) {
        assert_true(items_prepend(&p, &chain, 1));
        assert_int_equal(prepend_fixed(&p, &chain, 1), 1);
        const item *home = chain;
        rgc_new_bytes(p.t, 1);
        assert_ptr_equal(chain, home);
    }
    collect_every_way(&p);
    assert_int_equal(items_count(&p, chain), 2 * length);
    rgc_heap_destroy(p.heap);
}

static void it_dies_like_any_other(void **state) {
    for (rgc_collection kind = RGC_CONCURRENT; kind <= RGC_FULL; kind++) {
        program p = program_start_under(state, "heap=8m verify=on");
        watch *small = watch_new(&p, fixed_item(&p, 1)),
              *large = watch_new(&p, rgc_new_fixed(p.t, RGC_TYPE_REFS, MIB / 4));
        rgc_collect(p.t, kind);
        assert_null(watched(&p, small));
        assert_null(watched(&p, large));
        rgc_heap_destroy(p.heap);
    }
}

/* Survivors lie all over the heap, so only the gaps between them can take what is allocated later. */
static void the_space_of_the_dead_is_reused(void **state) {
    enum { HEAP_BYTES = 2 << 20, LENGTH = 200, KEPT = 1024, GAP = 32 };
    program p = program_start_under(state, "heap=2m region=32k");
    rgc_refs *table = rgc_new_refs(p.t, KEPT);
    rgc_root(p.t, &table);
    _Static_assert(KEPT * GAP * LENGTH > 3 * HEAP_BYTES, "the heap is filled several times");
    for (size_t i = 0; i < (size_t)KEPT * GAP; i++) {
        rgc_bytes *made = rgc_new_fixed(p.t, RGC_TYPE_BYTES, LENGTH);
        assert_non_null(made);
        assert_true(is_filled_with(made, 0));
        memset(made->data, (int)(i / GAP), LENGTH);
        if (i % GAP == 0) rgc_store(p.t, &table->at[i / GAP], made);
    }
    for (size_t i = 0; i < KEPT; i++) assert_true(is_filled_with(rgc_load(p.t, &table->at[i]), i));
    rgc_heap_destroy(p.heap);
}

static void it_costs_at_most_a_word_more(void **state) {
    enum { COUNT = 2000 };
    for (size_t length = 0; length <= 24; length += 8) {
        program p = program_start_under(state, "heap=8m");
        const rgc_bytes *last = NULL; /* the spare word may lie on either side, so pairs are measured */
        size_t adjacent = 0, most_bytes = sizeof(rgc_bytes) + length + 8;
        for (size_t i = 0; i < COUNT; i++) {
            rgc_new_fixed(p.t, RGC_TYPE_BYTES, length);
            const rgc_bytes *made = rgc_new_fixed(p.t, RGC_TYPE_BYTES, length);
            adjacent += (uintptr_t)made - (uintptr_t)last <= 2 * most_bytes;
            last = made;
        }
        assert_in_range(adjacent, COUNT - 20, COUNT);
        rgc_heap_destroy(p.heap);
    }
}

static size_t metadata_for_chain(void **state, size_t count, bool is_fixed) {
    program p = program_start_under(state, "heap=32m min-heap=32m");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    assert_true(is_fixed ? prepend_fixed(&p, &chain, count) == count : items_prepend(&p, &chain, count));
    rgc_collect(p.t, RGC_FULL);
    assert_int_equal(rgc_heap_stats(p.heap).live_bytes, count * sizeof(item));
    size_t bytes = metadata_in_use(&p);
    rgc_heap_destroy(p.heap);
    return bytes;
}

static void many_need_no_more_metadata_than_other_objects(void **state) {
    size_t count = scaled(200000);
    assert_in_range(metadata_for_chain(state, count, true), 0,
                    metadata_for_chain(state, count, false) + count / 2);
}

static void a_full_heap_refuses_and_recovers(void **state) {
    program p = program_start_under(state, "heap=1m region=32k");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    size_t count = prepend_fixed(&p, &chain, MIB);
    assert_error_has("out of memory");
    assert_in_range(count * sizeof(item), MIB / 2, MIB);
    assert_int_equal(items_count(&p, chain), count);
    assert_null(rgc_new_fixed(p.t, RGC_TYPE_BYTES, 2 * MIB));
    chain = NULL;
    if (!strstr(*state, "none")) {
        assert_true(items_prepend(&p, &chain, count / 2));
        chain = NULL;
        assert_int_equal(prepend_fixed(&p, &chain, count / 2), count / 2);
    }
    rgc_heap_destroy(p.heap);
}

/* Every region is left with a few fixed objects. */
static void movable_objects_take_the_gaps_as_a_last_resort(void **state) {
    enum { GAP = 500 };
    program p = program_start_under(state, "heap=1m region=32k");
    item *kept = NULL, *filling = NULL;
    rgc_root(p.t, &kept), rgc_root(p.t, &filling);
    size_t count = 0;
    for (; prepend_fixed(&p, &kept, 1); count++) prepend_fixed(&p, &filling, GAP);
    filling = NULL;
    assert_true(items_prepend(&p, &filling, count * GAP / 2));
    collect_every_way(&p);
    assert_int_equal(items_count(&p, filling), count * GAP / 2);
    assert_int_equal(items_count(&p, kept), count);
    rgc_heap_destroy(p.heap);
}

static void movable_objects_still_move_while_there_is_room(void **state) {
    program p = program_start_under(state, "heap=8m verify=on");
    item *kept = NULL, *filling = NULL;
    rgc_root(p.t, &kept), rgc_root(p.t, &filling);
    for (size_t i = 0; i < 50; i++) prepend_fixed(&p, &kept, 1), prepend_fixed(&p, &filling, 20);
    uintptr_t end = (uintptr_t)kept, start = end - 49 * 21 * sizeof(item);
    filling = NULL;
    rgc_collect(p.t, RGC_CONCURRENT);
    assert_true(items_prepend(&p, &filling, 2000));
    collect_every_way(&p);
    for (const item *each = filling; each; each = rgc_load(p.t, &each->next))
        assert_not_in_range((uintptr_t)each, start, end);
    rgc_heap_destroy(p.heap);
}

static void bad_requests_are_refused(void **state) {
    program p = program_start_under(state, "heap=8m");
    assert_null(rgc_new_fixed(p.t, p.item_type + 1, 0));
    assert_error_has("type");
    assert_null(rgc_new_fixed(p.t, UINT32_MAX, 0));
    assert_null(rgc_new_fixed(p.t, RGC_TYPE_REFERENCE, 0));
    assert_null(rgc_new_fixed(p.t, RGC_TYPE_VALUES, SIZE_MAX));
    assert_non_null(fixed_item(&p, 1));
    rgc_heap_destroy(p.heap);
}

static void objects_born_at_any_stage_survive_the_cycle(void **state) {
    program p = program_start_stepped_with(state, "verify=on");
    item *chain = NULL;
    rgc_root(p.t, &chain);
    size_t count = 0;
    for (unsigned cycle = 0; cycle < 3; cycle++) {
        for (stages_begin(&p); stage_of(&p) != IDLE; stages_run_past(&p)) {
            for (size_t i = 0; i < 100; i++)
                count += prepend_fixed(&p, &chain, 1), fixed_item(&p, 0), fixed_item(&p, 0);
            count += items_prepend(&p, &chain, 1);
        }
        stages_finish(&p);
        assert_int_equal(items_count(&p, chain), count);
    }
    rgc_heap_destroy(p.heap);
}

static bool churn_fixed(const program *p, crowd *others) {
    (void)others;
    enum { LENGTH = 2000 };
    item *chain = NULL;
    rgc_root(p->t, &chain);
    for (size_t left = scaled(40); left; left--, chain = NULL) {
        if (prepend_fixed(p, &chain, LENGTH) != LENGTH) return false;
        const item *home = chain;
        if (!make_garbage(p, 16 * KIB) || chain != home || items_count(p, chain) != LENGTH) return false;
    }
    return true;
}

static void threads_allocate_them_together(void **state) {
    program p = program_start_under(state, "heap=2m region=32k");
    crowd_run(&p, 4, churn_fixed, NULL);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {UNDER_ALL_FIVE(objects_of_every_size_are_aligned_zeroed_and_stay),
                                       UNDER_EACH_COLLECTOR(its_fields_follow_objects_that_move),
                                       UNDER_EACH_COLLECTOR(it_dies_like_any_other),
                                       UNDER_EACH_COLLECTOR(the_space_of_the_dead_is_reused),
                                       UNDER_ALL_FIVE(it_costs_at_most_a_word_more),
                                       UNDER_EACH_COLLECTOR(many_need_no_more_metadata_than_other_objects),
                                       UNDER_ALL_FIVE(a_full_heap_refuses_and_recovers),
                                       UNDER_EACH_COLLECTOR(movable_objects_take_the_gaps_as_a_last_resort),
                                       UNDER_EACH_COLLECTOR(movable_objects_still_move_while_there_is_room),
                                       UNDER_ALL_FIVE(bad_requests_are_refused),
                                       UNDER_MARKING_COLLECTORS(objects_born_at_any_stage_survive_the_cycle),
                                       UNDER_EACH_COLLECTOR(threads_allocate_them_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
