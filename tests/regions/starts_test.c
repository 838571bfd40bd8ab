/* Finding an object from an address inside it. */
#include <stdio.h>
#include <string.h>

#include "tests/support/crowd.h"
#include "tests/support/herd.h"
#include "tests/support/stages.h"

enum { ARRAYS = 120 };

/* Mostly small ones, and some for each way of placing larger ones. Their contents look like headers. */
static rgc_bytes *any_array(const program *p, size_t number) {
    static const size_t larger[] = {3000, 20 * KIB, 33 * KIB, 40 * KIB, 64 * KIB - 8, 90 * KIB, 200 * KIB};
    size_t length = number % 8 ? number % 100 : larger[number / 8 % COUNT_OF(larger)];
    rgc_bytes *made = number % 5 ? rgc_new_bytes(p->t, length) : rgc_new_fixed(p->t, RGC_TYPE_BYTES, length);
    for (size_t i = 0; made && i < MIN(length, 400); i += 4) made->data[i] = RGC_TYPE_BYTES;
    return made;
}

static bool is_found(const program *p, const rgc_bytes *array) {
    size_t bytes = sizeof *array + array->length;
    for (size_t offset = 0; offset < bytes; offset += 3 + offset / 2)
        if (rgc_base_of(p->t, (const char *)array + offset) != array) return false;
    return rgc_base_of(p->t, (const char *)array + bytes - 1) == array;
}

static bool all_are_found(const program *p, const rgc_refs *table) {
    for (size_t i = 0; i < table->length; i++) {
        const rgc_bytes *array = rgc_load(p->t, &table->at[i]);
        if (array && !is_found(p, array)) return false;
    }
    return rgc_base_of(p->t, &table->at[table->length - 1]) == table;
}

/* Replaces every third array of a rooted table, and asks for each new one at once. */
static bool renew(const program *p, rgc_refs **table, size_t round) {
    for (size_t i = round % 3; i < (*table)->length; i += 3) {
        rgc_bytes *made = any_array(p, i + round);
        if (!made || !is_found(p, made)) return false;
        rgc_store(p->t, &(*table)->at[i], made);
    }
    return all_are_found(p, *table);
}

static void find_through_collections(void **state, const char *options) {
    char joined[100];
    snprintf(joined, sizeof joined, "heap=32m region=64k %s", options);
    program p = program_start_under(state, joined);
    rgc_refs *table = rgc_new_refs(p.t, ARRAYS);
    rgc_root(p.t, &table);
    const rgc_collection kinds[] = {RGC_YOUNG,      RGC_CONCURRENT, RGC_YOUNG,
                                    RGC_CONCURRENT, RGC_FULL,       RGC_YOUNG};
    for (size_t round = 0; round < COUNT_OF(kinds); round++) {
        assert_true(renew(&p, &table, round));
        rgc_collect(p.t, kinds[round]);
        uint64_t pauses = pause_count(&p);
        assert_true(all_are_found(&p, table));
        assert_int_equal(pause_count(&p), pauses);
    }
    rgc_heap_destroy(p.heap);
}

static void live_objects_are_found_at_every_age(void **state) {
    find_through_collections(state, "roots=precise");
    find_through_collections(state, "roots=conservative");
    find_through_collections(state, "tlab=off");
}

static void objects_that_were_born_old_are_found(void **state) {
    find_through_collections(state, "pretenure=24");
    if (strstr(*state, "g1")) find_through_collections(state, "generational=off");
}

static void addresses_outside_the_heap_have_no_object(void **state) {
    program p = program_start_under(state, "heap=8m");
    const char *inside = (char *)item_new(&p, 1);
    const void *outside[] = {NULL,
                             &p,
                             &item_layout,
                             (void *)UINTPTR_MAX,
                             (void *)((uintptr_t)inside + 8 * MIB),
                             (void *)((uintptr_t)inside + 32 * GIB)};
    for (size_t i = 0; i < COUNT_OF(outside); i++) assert_null(rgc_base_of(p.t, outside[i]));
    rgc_heap_destroy(p.heap);
}

static void objects_are_found_at_every_stage(void **state) {
    for (unsigned has_eden = strstr(*state, "cms") != NULL; has_eden < 2; has_eden++) {
        program p = program_start_stepped_with(state, "region=64k verify=on");
        if (!has_eden) go_without_eden(&p);
        rgc_refs *table = rgc_new_refs(p.t, ARRAYS);
        rgc_root(p.t, &table);
        for (size_t cycle = 0, round = 0; cycle < 3; cycle++) {
            for (stages_begin(&p); stage_of(&p) != IDLE; stages_run_past(&p))
                assert_true(renew(&p, &table, round++));
            stages_finish(&p);
            assert_true(all_are_found(&p, table));
        }
        rgc_heap_destroy(p.heap);
    }
}

/* Each thread also asks for the newest object of another, which may lie in that one's open TLAB. */
static bool renew_and_share(const program *p, crowd *others) {
    rgc_refs *table = rgc_new_refs(p->t, ARRAYS / 4), **board = others->context;
    rgc_root(p->t, &table);
    for (size_t round = 0; round < scaled(160); round++) {
        if (round % 8 == 7) rgc_collect(p->t, round % 16 == 7 ? RGC_YOUNG : RGC_CONCURRENT);
        if (!renew(p, &table, round)) return false;
        for (size_t i = 1; i < 8; i++) {
            const rgc_bytes *foreign = rgc_load(p->t, &(*board)->at[i]);
            if (foreign && !is_found(p, foreign)) return false;
            rgc_bytes *made = any_array(p, i);
            rgc_store(p->t, &(*board)->at[i], made);
        }
    }
    return true;
}

static void objects_are_found_while_other_threads_allocate(void **state) {
    for (unsigned round = 0; round < 2; round++) {
        program p = program_start_under(state, round ? "heap=12m region=64k roots=conservative"
                                                     : "heap=12m region=64k");
        rgc_refs *board = rgc_new_refs(p.t, 8);
        rgc_root(p.t, &board);
        crowd_run(&p, 3, renew_and_share, &board);
        rgc_heap_destroy(p.heap);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {UNDER_EACH_COLLECTOR(live_objects_are_found_at_every_age),
                                       UNDER_COLLECTOR(live_objects_are_found_at_every_age, "none"),
                                       UNDER_EACH_COLLECTOR(objects_that_were_born_old_are_found),
                                       UNDER_EACH_COLLECTOR(addresses_outside_the_heap_have_no_object),
                                       UNDER_MARKING_COLLECTORS(objects_are_found_at_every_stage),
                                       UNDER_EACH_COLLECTOR(objects_are_found_while_other_threads_allocate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
