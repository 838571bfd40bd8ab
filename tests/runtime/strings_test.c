/* The string pool. */
#include <stdio.h>
#include <string.h>

#include "collectors/requests.h"
#include "runtime/heap.h"
#include "tests/support/crowd.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

static rgc_bytes *intern_number(const program *p, size_t number) {
    char text[32];
    return rgc_intern(p->t, text, (size_t)snprintf(text, sizeof text, "string %zu", number));
}

static void equal_bytes_give_one_string_wherever_it_moves(void **state) {
    static char text[300 * KIB]; /* all zeros, so that only the length tells the strings apart */
    const size_t lengths[] = {0, 1, 7, 8, 9, 16, 1000, sizeof text};
    program p = program_start_under(state, "heap=16m");
    rgc_bytes *strings[COUNT_OF(lengths)];
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        strings[i] = rgc_intern(p.t, text, lengths[i]);
        rgc_root(p.t, &strings[i]);
        assert_int_equal(strings[i]->length, lengths[i]);
    }
    for (rgc_collection kind = RGC_YOUNG; kind <= RGC_FULL; kind++) {
        rgc_collect(p.t, kind);
        for (size_t i = 0; i < COUNT_OF(lengths); i++)
            assert_ptr_equal(rgc_intern(p.t, text, lengths[i]), strings[i]);
    }
    assert_ptr_equal(rgc_intern(p.t, NULL, 0), strings[0]);
    assert_null(rgc_intern(p.t, NULL, 3));
    assert_error_has("NULL for a string of 3 bytes");
    assert_null(rgc_intern(p.t, text, SIZE_MAX));
    assert_error_has("over the limit");
    rgc_heap_destroy(p.heap);
}

static void the_bytes_may_lie_in_an_object_that_moves_or_dies(void **state) {
    program p = program_start_under(state, "heap=8m stress=1");
    for (size_t length = 1; length < 2000; length += 29) {
        char expected[2000];
        rgc_bytes *source = rgc_new_bytes(p.t, length + 3);
        memcpy(source->data + 3, memset(expected, (int)length, length), length);
        assert_memory_equal(rgc_intern(p.t, source->data + 3, length)->data, expected, length);
    }
    rgc_heap_destroy(p.heap);
}

static rcu_shard all_shards(const program *p) {
    rcu_shard sum = {0};
    for (size_t i = 0; i < RCU_SHARDS; i++) {
        sum.count += p->heap->strings.shards[i].count;
        sum.bucket_count += p->heap->strings.shards[i].bucket_count;
    }
    return sum;
}

static void the_pool_is_made_on_first_use_and_shrinks_again(void **state) {
    size_t count = scaled(80000);
    program p = program_start_under(state, "heap=32m");
    rgc_refs *all = rgc_new_refs(p.t, count);
    rgc_root(p.t, &all);
    collect_every_way(&p);
    assert_int_equal(all_shards(&p).bucket_count, 0);
    size_t before = metadata_in_use(&p);
    for (size_t i = 0; i < count; i++) {
        rgc_bytes *string = intern_number(&p, i);
        rgc_store(p.t, &all->at[i], string);
    }
    assert_in_range(all_shards(&p).bucket_count, count / 2, count * 2);
    all = NULL;
    collect_every_way(&p);
    assert_int_equal(all_shards(&p).count, 0);
    assert_in_range(all_shards(&p).bucket_count, 1, 16 * RCU_SHARDS);
    assert_in_range(metadata_in_use(&p), 0, before + 96 * KIB);
    rgc_heap_destroy(p.heap);
}

static void allocation_alone_frees_the_dead_entries(void **state) {
    program p = program_start_under(state, "heap=16m");
    for (size_t i = 0; i < 3000; i++) intern_number(&p, i);
    collector_run_full(&p.heap->gc, p.t, RGC_CAUSE_EXPLICIT); /* unlike rgc_collect, it leaves the entries */
    assert_true(all_shards(&p).count >= RCU_BATCH);
    for (size_t made = 0; all_shards(&p).count >= RCU_BATCH; made++) {
        assert_in_range(made, 0, 200);
        make_garbage(&p, MIB);
    }
    rgc_heap_destroy(p.heap);
}

static void a_string_asked_for_at_any_stage_of_a_cycle_stays_the_only_one(void **state) {
    for (cycle_stage stage = MARKING; stage <= SWEEPING; stage++) {
        program p = program_start_stepped(state);
        rgc_bytes *string = intern_number(&p, 1), *first;
        rgc_root(p.t, &string);
        make_old(&p);
        first = string, string = NULL;
        stages_begin(&p);
        stages_run_to(&p, stage);
        string = intern_number(&p, 1);
        assert_true((string == first) == (stage == MARKING));
        stages_run_to(&p, IDLE);
        assert_ptr_equal(intern_number(&p, 1), string);
        rgc_heap_destroy(p.heap);
    }
}

static void keep_payload(rgc_thread *t, void *object, void *handle) {
    rgc_handle_set(t, handle, rgc_load(t, &((item *)object)->payload));
}

static void a_string_that_a_finalizer_brings_back_is_still_the_only_one(void **state) {
    for (cycle_stage stage = CLEARING_WEAK; stage <= SWEEPING; stage++) {
        program p = program_start_stepped(state);
        rgc_handle *risen = rgc_handle_new(p.t, NULL);
        item *owner = item_new(&p, 1);
        rgc_root(p.t, &owner);
        rgc_bytes *string = intern_number(&p, 1);
        rgc_store(p.t, &owner->payload, string);
        rgc_finalizer_add(p.t, owner, keep_payload, risen);
        make_old(&p);
        owner = NULL;
        stages_begin(&p);
        stages_run_to(&p, stage);
        string = intern_number(&p, 1);
        rgc_root(p.t, &string);
        stages_run_to(&p, IDLE);
        assert_int_equal(rgc_finalizers_run(p.t, 0), 1);
        assert_ptr_equal(rgc_handle_get(p.t, risen), string);
        rgc_heap_destroy(p.heap);
    }
}

/* The threads compare strings through a shared array, which they also empty now and then. */
static bool intern_and_compare(const program *p, crowd *all) {
    uint64_t random = ++all->arrived << 32;
    for (size_t i = 0; i < scaled(60000); i++) {
        rgc_refs *shared = rgc_handle_get(p->t, all->context);
        size_t number = mix64(random++) % shared->length;
        rgc_bytes *string = intern_number(p, number);
        shared = rgc_handle_get(p->t, all->context);
        const rgc_bytes *published = rgc_load(p->t, &shared->at[number]);
        if (!string || (published && published != string)) return false;
        rgc_store(p->t, &shared->at[number], i % 3 ? NULL : string);
        if (i % 7000 != 6999) continue;
        for (number = 0; number < shared->length; number++) rgc_store(p->t, &shared->at[number], NULL);
        rgc_collect(p->t, RGC_CONCURRENT);
    }
    return true;
}

static void threads_agree_while_the_pool_grows_and_shrinks(void **state) {
    program p = program_start_under(state, "heap=16m");
    crowd_run(&p, 3, intern_and_compare, rgc_handle_new(p.t, rgc_new_refs(p.t, 10000)));
    rgc_heap_destroy(p.heap);
}

typedef struct {
    rgc_header header;
    uint32_t length, tag;
    char text[];
} symbol;

static symbol *intern_symbol(const program *p, rgc_type type, uint32_t tag, const char *text) {
    symbol *made = rgc_new_tailed(p->t, type, strlen(text));
    made->tag = tag;
    memcpy(made->text, text, made->length);
    return rgc_intern_object(p->t, made);
}

static void objects_are_pooled_by_their_type_and_all_their_bytes(void **state) {
    program p = program_start_under(state, "heap=16m stress=1");
    const rgc_shape shape = {.fixed = {.name = "symbol", .size = offsetof(symbol, text)},
                             .tail = RGC_TAIL_BYTES};
    rgc_type type = rgc_type_define_shape(p.heap, &shape), other_type = rgc_type_define_shape(p.heap, &shape);
    assert_true(p.item_type == RGC_TYPE_FIRST && type == RGC_TYPE_FIRST + 1 &&
                other_type == RGC_TYPE_FIRST + 2);
    symbol *first = intern_symbol(&p, type, 1, "name");
    rgc_root(p.t, &first);
    symbol *found = intern_symbol(&p, type, 1, "name");
    assert_ptr_equal(found, first);
    found = intern_symbol(&p, type, 2, "name");
    assert_true(found != first && found->tag == 2);
    found = intern_symbol(&p, type, 1, "names");
    assert_true(found != first && found->length == 5);
    found = intern_symbol(&p, other_type, 1, "name");
    assert_int_equal(rgc_type_of(found), other_type);
    assert_int_equal(rgc_type_of(rgc_intern(p.t, "\1\0\0\0name", 8)), RGC_TYPE_BYTES);

    const watch *on_first = watch_new(&p, first);
    first = NULL;
    rgc_collect(p.t, RGC_FULL);
    assert_null(watched(&p, on_first));
    assert_null(rgc_intern_object(p.t, item_new(&p, 1)));
    assert_error_has("'item' cannot be pooled");
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(equal_bytes_give_one_string_wherever_it_moves),
        UNDER_EACH_COLLECTOR(the_bytes_may_lie_in_an_object_that_moves_or_dies),
        UNDER_EACH_COLLECTOR(the_pool_is_made_on_first_use_and_shrinks_again),
        UNDER_EACH_COLLECTOR(objects_are_pooled_by_their_type_and_all_their_bytes),
        UNDER_EACH_COLLECTOR(allocation_alone_frees_the_dead_entries),
        UNDER_MARKING_COLLECTORS(a_string_asked_for_at_any_stage_of_a_cycle_stays_the_only_one),
        UNDER_MARKING_COLLECTORS(a_string_that_a_finalizer_brings_back_is_still_the_only_one),
        UNDER_EACH_COLLECTOR(threads_agree_while_the_pool_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
