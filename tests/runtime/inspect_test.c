/* The census, and the path to an object. */
#include <stdio.h>

#include "tests/support/stages.h"
#include "tests/support/watch.h"

/* The steps' `via`, joined by slashes. Valid until the next call. */
static const char *route_to(const program *p, void *object) {
    static char route[256];
    rgc_path_step steps[8];
    size_t length = rgc_path_to(p->t, object, steps, COUNT_OF(steps)), used = 0;
    route[0] = '\0';
    for (size_t i = 0; i < length; i++)
        used += (size_t)snprintf(route + used, sizeof route - used, "%s%s", i ? "/" : "", steps[i].via);
    if (length) assert_ptr_equal(steps[length - 1].object, object);
    return route;
}

static void the_census_counts_what_is_reachable_most_bytes_first(void **state) {
    program p = program_start_under(state, "heap=16m");
    assert_int_equal(rgc_census(p.t, NULL, 0), 0);
    item *chain = NULL;
    rgc_root(p.t, &chain);
    items_prepend(&p, &chain, 1000);
    rgc_handle_new(p.t, rgc_new_bytes(p.t, MIB));
    watch_new(&p, rgc_new_refs(p.t, 10));
    make_garbage(&p, MIB);

    rgc_census_row rows[3] = {0};
    assert_int_equal(rgc_census(p.t, rows, 2), 3);
    assert_true(rows[0].type == RGC_TYPE_BYTES && rows[0].objects == 1 && rows[0].bytes == MIB + 8);
    assert_true(rows[1].type == p.item_type && rows[1].objects == 1000 &&
                rows[1].bytes == 1000 * sizeof(item));
    assert_string_equal(rows[1].name, "item");
    assert_int_equal(rows[2].objects, 0);
    rgc_heap_destroy(p.heap);
}

static void the_path_is_a_shortest_one_however_long(void **state) {
    size_t length = scaled(400000);
    program p = program_start_under(state, "heap=32m");
    item *chain = item_new(&p, 1);
    rgc_root(p.t, &chain);
    watch *on_last = watch_new(&p, chain);
    items_prepend(&p, &chain, length - 1);
    rgc_path_step steps[3];
    assert_int_equal(rgc_path_to(p.t, watched(&p, on_last), steps, 2), length);
    assert_ptr_equal(steps[0].object, chain);
    assert_true(steps[1].type == p.item_type && steps[1].offset == offsetof(item, next));

    rgc_store(p.t, &((item *)steps[1].object)->payload, watched(&p, on_last));
    assert_int_equal(rgc_path_to(p.t, watched(&p, on_last), steps, 3), 3);
    assert_int_equal(steps[2].offset, offsetof(item, payload));
    chain = NULL;
    assert_int_equal(rgc_path_to(p.t, watched(&p, on_last), steps, 3), 0);
    assert_error_has("no root leads to the object");
    rgc_heap_destroy(p.heap);
}

static void ignore(rgc_thread *t, void *object, void *context) {
    (void)t, (void)object, (void)context;
}

static void the_path_names_each_kind_of_root(void **state) {
    program p = program_start_under(state, "heap=8m");
    item *object = item_new(&p, 1);
    rgc_frame frame = rgc_frame_enter(p.t);
    rgc_root(p.t, &object);
    assert_string_equal(route_to(&p, object), "local");
    rgc_frame_leave(p.t, frame);
    rgc_global_add(p.t, &object);
    assert_string_equal(route_to(&p, object), "global");
    rgc_global_remove(p.t, &object);
    rgc_value value = (uintptr_t)object;
    rgc_range range = {.begin = &value, .end = &value + 1};
    rgc_range_add(p.t, &range);
    assert_string_equal(route_to(&p, object), "range");
    rgc_range_remove(p.t, &range);
    rgc_handle *handle = rgc_handle_new(p.t, object);
    assert_string_equal(route_to(&p, object), "handle");
    rgc_handle_free(p.t, handle);
    rgc_monitor_enter(p.t, object);
    assert_string_equal(route_to(&p, object), "monitor");
    rgc_monitor_exit(p.t, object);
    rgc_pin(p.t, object);
    assert_string_equal(route_to(&p, object), "pin");
    rgc_finalizer_add(p.t, object, ignore, NULL);
    rgc_unpin(p.t, object);
    assert_string_equal(route_to(&p, object), "");
    rgc_collect(p.t, RGC_FULL);
    rgc_census_row row;
    assert_true(rgc_census(p.t, &row, 1) == 1 && row.type == p.item_type); /* for its finaliser */
    assert_string_equal(route_to(&p, rgc_type_load(p.t, NULL, &(rgc_shape){.fixed = item_layout}, 0)),
                        "permanent type");
    rgc_heap_destroy(p.heap);
}

static void the_path_follows_soft_references_live_keys_and_types(void **state) {
    program p = program_start_under(state, "heap=8m");
    rgc_reference *soft = rgc_reference_new(p.t, RGC_SOFT, item_new(&p, 1), NULL);
    rgc_root(p.t, &soft);
    assert_string_equal(route_to(&p, rgc_reference_get(p.t, soft)), "local/soft reference");

    item *value = item_new(&p, 2);
    rgc_ephemeron *pair = rgc_ephemeron_new(p.t, rgc_reference_get(p.t, soft), value);
    rgc_root(p.t, &pair);
    assert_string_equal(route_to(&p, rgc_ephemeron_value(p.t, pair)), "local/ephemeron");
    soft = NULL;
    assert_string_equal(route_to(&p, rgc_ephemeron_value(p.t, pair)), "");

    rgc_type_object *loaded = rgc_type_load(p.t, rgc_loader_new(p.t), &(rgc_shape){.fixed = item_layout}, 0);
    rgc_root(p.t, &loaded);
    rgc_type type = loaded->type;
    rgc_handle_new(p.t, rgc_new(p.t, type));
    loaded = NULL;
    assert_string_equal(route_to(&p, rgc_load(p.t, &rgc_type_object_of(p.t, type)->loader)),
                        "handle/type/field");
    rgc_heap_destroy(p.heap);
}

static void a_census_disturbs_no_stage_of_a_cycle(void **state) {
    program p = program_start_stepped(state);
    item *chain = NULL, *dropped = item_new(&p, 1);
    rgc_root(p.t, &chain), rgc_root(p.t, &dropped);
    items_prepend(&p, &chain, 5000);
    watch *on_dropped = watch_new(&p, dropped);
    make_old(&p);
    dropped = NULL;
    stages_begin(&p);
    for (cycle_stage stage = MARKING; stage <= SWEEPING; stage++) {
        rgc_census_row row;
        stages_run_to(&p, stage);
        cycle_stage before = stage_of(&p);
        assert_true(rgc_census(p.t, &row, 1) == 2 && row.objects == 5000);
        assert_int_equal(stage_of(&p), before);
    }
    stages_run_to(&p, IDLE);
    assert_null(watched(&p, on_dropped));
    assert_int_equal(items_count(&p, chain), 5000);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(the_census_counts_what_is_reachable_most_bytes_first),
        UNDER_EACH_COLLECTOR(the_path_is_a_shortest_one_however_long),
        UNDER_EACH_COLLECTOR(the_path_names_each_kind_of_root),
        UNDER_EACH_COLLECTOR(the_path_follows_soft_references_live_keys_and_types),
        UNDER_MARKING_COLLECTORS(a_census_disturbs_no_stage_of_a_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
