/* Reading weak fields beside a concurrent cycle.
 *
 * Invariant (no revival): a weak field never hands out an object that marking has left for dead. While
 * marking runs, reading one adds the object to the snapshot. From remark until reference processing is over,
 * the mark bits give the answer, although the field may not be cleared yet. */
#pragma once

#include "tracing/references.h"

typedef enum {
    WEAK_ALIVE,
    WEAK_DEAD,     /* the field is cleared, or will be */
    WEAK_UNDECIDED /* marking has yet to find out whether a finaliser keeps the object */
} weak_verdict;

typedef struct {
    weak_verdict verdict;
    reference target; /* null unless alive */
} weak_answer;

/* Only running threads may read. Peeking keeps nothing alive, so its target may only be compared. */
weak_answer weak_peek_referent(heap_parts *parts, const char *weak_ref);

/* These reads keep a live target alive through the current marking. */
weak_answer weak_read_referent(heap_parts *parts, rgc_thread *t, char *weak_ref);
weak_answer weak_read_anchor(heap_parts *parts, rgc_thread *t, const anchor *weak_anchor);

static inline void *weak_target(const heap_parts *parts, weak_answer answer) {
    return object_or_null(&parts->space.view, answer.target);
}

/* Whether a read could be undecided now. */
bool weak_reads_may_be_undecided(const heap_parts *parts);

/* Enters the phase, and returns once the reads that began in the previous one have ended. */
void weak_enter_phase(heap_parts *parts, weak_phase phase);
