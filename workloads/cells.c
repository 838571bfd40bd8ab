/* The type of list cells, the check of a list, and ballast. */
#include "workloads/cells.h"

enum { BALLAST_CELLS = 256, BALLAST_LIST_BYTES = 4096 };

rgc_type cell_type;

void cells_prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    (void)t, (void)settings;
    cell_type = DEFINE_TYPE(heap, cell, offsetof(cell, next));
}

uint64_t list_check(rgc_thread *t, const cell *head) {
    EXPECT(head, "a list is gone");
    for (const cell *next; (next = rgc_load(t, &head->next)); head = next)
        EXPECT(next->value + 1 == head->value, "a list has a stranger's cell");
    return head->value;
}

rgc_refs *ballast_new(mutator *m, double bytes) {
    rgc_thread *t = m->t;
    rgc_refs *ballast = need(rgc_new_refs(t, (size_t)(bytes / BALLAST_LIST_BYTES)));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &ballast);
    for (uint32_t i = 0; i < ballast->length; i++) {
        cell *list = list_new(t, BALLAST_CELLS, i);
        rgc_store(t, &ballast->at[i], list);
        mutator_progress(m, BALLAST_CELLS);
    }
    rgc_frame_leave(t, frame);
    return ballast;
}

void ballast_check(mutator *m, rgc_refs *ballast) {
    rgc_thread *t = m->t;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &ballast);
    for (uint32_t i = 0; i < ballast->length; i++) {
        EXPECT(list_check(t, rgc_load(t, &ballast->at[i])) == i, "the ballast has changed");
        rgc_poll(t);
    }
    rgc_frame_leave(t, frame);
}
