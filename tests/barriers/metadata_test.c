/* Memory outside the heap follows the live data, however often a program repeats a pattern. */
#include "collectors/g1/g1.h"
#include "collectors/requests.h"
#include "runtime/heap.h"
#include "tests/support/crowd.h"
#include "tests/support/stages.h"
#include "tests/support/watch.h"

static size_t small_metadata(const program *p) {
    return LOAD_RELAXED(&p->heap->gc.parts.meta.bytes);
}

static uint64_t major_collections(const program *p) {
    rgc_stats now = rgc_heap_stats(p->heap);
    return now.full_pauses + now.concurrent_cycles;
}

static void old_array(const program *p, rgc_refs **root, size_t length) {
    *root = rgc_new_refs(p->t, length);
    rgc_root(p->t, root);
    rgc_collect(p->t, RGC_FULL);
}

static void a_field_that_is_emptied_and_refilled_is_carried_over_once(void **state) {
    enum { FIELDS = 3000, REFILLS = 6 };
    program p = program_start_under(state, "heap=16m young=4m");
    rgc_refs *array;
    old_array(&p, &array, FIELDS);
    for (int pause = 0; pause < 40; pause++) {
        for (uint32_t i = 0; i < FIELDS * REFILLS; i++) {
            rgc_store(p.t, &array->at[i % FIELDS], NULL);
            item_put(&p, &array, i % FIELDS, i);
        }
        rgc_collect(p.t, RGC_YOUNG);
        assert_in_range(queue_length(&p.heap->gc.parts.remembering.pending.slots), 0,
                        2 * FIELDS / PACKET_WORDS + 2);
    }
    for (uint32_t i = 0; i < FIELDS; i++)
        assert_int_equal(((item *)rgc_load(p.t, &array->at[i]))->number, FIELDS * (REFILLS - 1) + i);
    rgc_heap_destroy(p.heap);
}

/* No entry can tell from such a field that an earlier one has dealt with it. */
static void fields_that_refer_to_kept_objects_do_not_pile_up(void **state) {
    enum { FIELDS = 3000, REFILLS = 4, MOST_ENTRIES = 20000 };
    program p = program_start_under(state, "heap=16m young=4m roots=conservative");
    rgc_refs *array;
    old_array(&p, &array, FIELDS);
    for (uint32_t pause = 0; pause < 8; pause++) {
        item *volatile kept = item_new(&p, pause);
        for (size_t i = 0; i < (size_t)FIELDS * REFILLS; i++) {
            rgc_store(p.t, &array->at[i % FIELDS], NULL);
            rgc_store(p.t, &array->at[i % FIELDS], kept);
        }
        rgc_collect(p.t, RGC_YOUNG);
        assert_in_range(queue_length(&p.heap->gc.parts.remembering.pending.slots), 0,
                        MOST_ENTRIES / PACKET_WORDS);
    }
    rgc_heap_destroy(p.heap);
}

static void a_detach_leaves_only_its_entries_behind(void **state) {
    size_t count = scaled(40000);
    program p = program_start_under(state, "heap=64m");
    static rgc_refs *ring;
    ring = rgc_new_refs(p.t, count);
    assert_true(rgc_global_add(p.t, &ring));
    rgc_collect(p.t, RGC_FULL);
    for (uint32_t i = 0; i < count; i++) {
        rgc_detach(p.t);
        p.t = rgc_attach(p.heap);
        item_put(&p, &ring, i, i);
        assert_in_range(small_metadata(&p), 0, 2 * MIB);
    }
    rgc_collect(p.t, RGC_YOUNG);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(((item *)rgc_load(p.t, &ring->at[i]))->number, i);
    rgc_heap_destroy(p.heap);
}

static void a_chain_of_ephemerons_costs_a_word_a_link(void **state) {
    size_t count = scaled(80000);
    program p = program_start_under(state, "heap=32m young=16m");
    void *key = item_new(&p, 0), *list = NULL;
    rgc_root(p.t, &key), rgc_root(p.t, &list);
    for (size_t i = 0; i < count; i++) list = rgc_ephemeron_new(p.t, key, list);
    collector_run_young(&p.heap->gc, p.t, RGC_CAUSE_EXPLICIT, MUST_TRACE);
    assert_in_range(small_metadata(&p), 0, MIB + count * 16);
    for (; list; list = rgc_ephemeron_value(p.t, list)) count--;
    assert_int_equal(count, 0);
    rgc_heap_destroy(p.heap);
}

static void do_nothing(rgc_thread *t, void *object, void *context) {
    (void)t, (void)object, (void)context;
}

/* Each object lives long enough to be promoted, and its record is eight times its size. */
static void old_garbage_with_records_brings_on_major_collections(void **state) {
    enum { WINDOW = 20000 };
    program p = program_start_under(state, "heap=2g max-tenuring-threshold=0");
    rgc_refs *recent;
    old_array(&p, &recent, WINDOW);
    for (size_t i = 0; i < scaled(1600000); i++) {
        void *object = i % 2 ? rgc_new_bytes(p.t, 0) : rgc_intern(p.t, &i, sizeof i);
        if (i % 2) assert_true(rgc_finalizer_add(p.t, object, do_nothing, NULL));
        rgc_store(p.t, &recent->at[i % WINDOW], object);
        if (i % 1000) continue;
        rgc_finalizers_run(p.t, 0);
        assert_in_range(small_metadata(&p), 0, 32 * MIB);
    }
    assert_true(major_collections(&p) > 1);
    rgc_heap_destroy(p.heap);
}

static void the_tidying_after_an_idle_collection_frees_dead_strings(void **state) {
    (void)state;
    program p = program_start("heap=256m");
    size_t count = scaled(200000);
    rgc_refs *all;
    old_array(&p, &all, count);
    for (size_t i = 0; i < count; i++) {
        void *string = rgc_intern(p.t, &i, sizeof i);
        rgc_store(p.t, &all->at[i], string);
    }
    item *filler = NULL;
    rgc_root(p.t, &filler);
    assert_true(items_prepend(&p, &filler, 12 * MIB / sizeof(item))); /* so that the heap is worth watching */
    all = NULL, filler = NULL;
    for (int waits = 0; LOAD_RELAXED(&p.heap->gc.parts.records.bytes) > 64 * KIB; waits++) {
        assert_in_range(waits, 0, 2000);
        doze(&p, 100 * MILLISECOND);
    }
    rgc_heap_destroy(p.heap);
}

static void reads_through_short_lived_weak_references_take_bounded_space(void **state) {
    program p = program_start_stepped_with(state, "young=8m");
    item *referent = item_new(&p, 7);
    rgc_root(p.t, &referent);
    rgc_reference *weak = rgc_reference_new(p.t, RGC_WEAK, referent, NULL);
    rgc_root(p.t, &weak);
    rgc_collect(p.t, RGC_FULL);
    referent = NULL;
    stages_begin(&p);
    for (size_t i = 0; i < scaled(1600000); i++)
        referent =
            rgc_reference_get(p.t, rgc_reference_new(p.t, RGC_WEAK, rgc_reference_get(p.t, weak), NULL));
    assert_int_equal(stage_of(&p), MARKING);
    assert_in_range(queue_length(&p.heap->gc.parts.satb.revived), 0, 200);
    stages_finish(&p);
    assert_int_equal(((item *)rgc_reference_get(p.t, weak))->number, 7);
    rgc_heap_destroy(p.heap);
}

static void records_are_refused_at_their_limit_and_can_be_had_again(void **state) {
    program p = program_start_under(state, "");
    const heap_config *config = &p.heap->gc.parts.config;
    record_store *records = &p.heap->gc.parts.records;
    assert_true(records->max_bytes >= config->heap_bytes && records->max_bytes != SIZE_MAX);
    records->max_bytes = MIB;
    item *object = item_new(&p, 1);
    rgc_root(p.t, &object);
    rgc_handle *last = NULL;
    size_t count = 0;
    for (rgc_handle *next; (next = rgc_handle_new(p.t, object)); last = next)
        assert_in_range(count++, 0, MIB);
    assert_error_has("out of memory for");
    assert_in_range(count, MIB / RECORD_BYTES / 2, MIB / RECORD_BYTES + 100);
    rgc_handle_free(p.t, last);
    assert_non_null(rgc_handle_new(p.t, object));
    rgc_heap_destroy(p.heap);
}

static void stores_without_allocation_do_not_pile_up_deferred_fields(void **state) {
    enum { FIELDS = 50000 };
    program p = program_start_stepped_with(state, "workers=1");
    collector *gc = &p.heap->gc;
    rgc_refs *sparse, *array;
    old_array(&p, &sparse, FIELDS);
    for (uint32_t i = 0; i < FIELDS; i++) item_put(&p, &sparse, i, i);
    old_array(&p, &array, FIELDS);
    for (uint32_t i = 0; i < FIELDS; i++)
        if (i % 8) rgc_store(p.t, &sparse->at[i], NULL);
    stages_begin(&p);
    stages_run_to(&p, REBUILDING);
    go_without_eden(&p); /* so that the pauses defer the fields */
    for (uint32_t round = 0; round < 20; round++) {
        item *in_candidate = rgc_load(p.t, &sparse->at[8 * round]);
        for (uint32_t i = 0; i < FIELDS; i++) rgc_store(p.t, &array->at[i], in_candidate);
        rgc_poll(p.t);
        assert_in_range(remembering_deferred_bytes(&gc->parts.remembering), 0, MIB);
    }
    assert_int_not_equal(rgc_heap_stats(p.heap).stall_ns, 0);
    assert_int_equal(((item *)rgc_load(p.t, &array->at[FIELDS - 1]))->number, 8 * 19);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(a_field_that_is_emptied_and_refilled_is_carried_over_once),
        UNDER_EACH_COLLECTOR(fields_that_refer_to_kept_objects_do_not_pile_up),
        UNDER_EACH_COLLECTOR(a_detach_leaves_only_its_entries_behind),
        UNDER_EACH_COLLECTOR(a_chain_of_ephemerons_costs_a_word_a_link),
        UNDER_EACH_COLLECTOR(old_garbage_with_records_brings_on_major_collections),
        cmocka_unit_test(the_tidying_after_an_idle_collection_frees_dead_strings),
        UNDER_MARKING_COLLECTORS(reads_through_short_lived_weak_references_take_bounded_space),
        UNDER_COLLECTOR(records_are_refused_at_their_limit_and_can_be_had_again, "g1"),
        UNDER_COLLECTOR(stores_without_allocation_do_not_pile_up_deferred_fields, "g1"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
