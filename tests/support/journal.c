#include "tests/support/journal.h"

#include <stdio.h>
#include <string.h>

static void note(const rgc_event *event, void *context) {
    journal *j = context;
    if (event->kind == RGC_EVENT_END) j->at_end = event->end.occupancy;
    if (event->kind != RGC_EVENT_COLLECTION || j->count == JOURNAL_EVENTS) return;
    j->at[j->count] = event->collection;
    j->count++;
}

journal *journal_start(void **state, const char *options) {
    static journal j;
    char joined[512];
    snprintf(joined, sizeof joined, "%s %s -Xlog:gc*=debug:file=gc.log:none", state ? (char *)*state : "",
             options);
    j.p = program_start(joined);
    j.count = 0;
    rgc_on_event(j.p.heap, note, &j);
    memset(j.roots, 0, sizeof j.roots);
    for (size_t i = 0; i < JOURNAL_ROOTS; i++) rgc_root(j.p.t, &j.roots[i]);
    return &j;
}

void journal_keep(journal *j, size_t root, size_t length) {
    j->roots[root] = NULL;
    rgc_bytes *array = rgc_new_bytes(j->p.t, length);
    if (!array)
        fail_msg("%s", rgc_last_error());
    else
        memset(array->data, (int)root + 1, length);
    j->roots[root] = array;
}

void journal_assert_intact(const journal *j, size_t root) {
    const rgc_bytes *array = j->roots[root];
    assert_int_equal(rgc_type_of(array), RGC_TYPE_BYTES);
    assert_int_equal(array->data[0], root + 1);
    assert_true(memcmp(array->data, array->data + 1, array->length - 1) == 0);
}

const rgc_collection_event *journal_collect(journal *j, rgc_collection kind) {
    size_t count = j->count;
    rgc_collect(j->p.t, kind);
    assert_true(j->count > count);
    return &j->at[j->count - 1];
}

const char *journal_end(journal *j) {
    rgc_heap_destroy(j->p.heap);
    return scratch_read("gc.log");
}

const rgc_collection_event *journal_find(const journal *j, rgc_pause_kind kind) {
    for (size_t i = 0; i < j->count; i++)
        if (j->at[i].kind == kind) return &j->at[i];
    return NULL;
}
