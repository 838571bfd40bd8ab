/* Short lists of numbers: the small change of most workloads. */
#pragma once

#include "workloads/mutator.h"

typedef struct {
    rgc_header header;
    rgc_ref next;
    uint64_t value;
} cell;

extern rgc_type cell_type;

/* Has the signature of a workload's `prepare`. */
void cells_prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings);

/* The values fall from first + length - 1 at the head to `first`. */
static inline cell *list_new(rgc_thread *t, unsigned length, uint64_t first) {
    const rgc_type type = cell_type;
    cell *head = NULL;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &head);
    for (uint64_t value = first; value != first + length; value++) {
        cell *fresh = need(rgc_new(t, type));
        fresh->value = value;
        rgc_init(t, &fresh->next, head);
        head = fresh;
    }
    rgc_frame_leave(t, frame);
    return head;
}

static inline uint64_t list_sum(rgc_thread *t, const cell *head) {
    uint64_t total = 0;
    for (; head; head = rgc_load(t, &head->next)) total += head->value;
    return total;
}

/* Checks that list_new made the list, and returns its `first`. */
uint64_t list_check(rgc_thread *t, const cell *head);

/* Ballast is live data that nothing uses. It makes up the live set of workloads whose own shape only comes
 * in powers of two. */
rgc_refs *ballast_new(mutator *m, double bytes);
void ballast_check(mutator *m, rgc_refs *ballast);
