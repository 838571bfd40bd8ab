/* The one estimator: what the program does for each byte that it allocates, and what the collector's kinds of
 * work cost on this machine. Every controller decides from these numbers. This is only arithmetic: it reads
 * no heap and no clock, and takes no lock. docs/policy.md explains the model. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/work.h"

typedef struct {
    double mutator_ns_per_byte;        /* the time between pauses, for each byte that all threads allocate */
    unsigned cycle_threads;            /* that can work on a cycle at once, mutators included */
    double allocated_bytes, old_bytes; /* between two pauses, and the room of old space that this uses up */
    double old_per_byte;               /* their ratio */
    double lasting_share;              /* of a pause's survivors, that survive the next one too */

    double fixed_ns;          /* the part of a pause that does not depend on eden, such as the roots */
    double work_per_byte;     /* that survives a young pause */
    double ns_per_young_work; /* of one worker, for a unit of work (base/work.h) */
    double ns_per_old_work;   /* the same in a mixed pause, whose objects are not cached */

    double cycle_ns; /* the work of the last cycle through its sweep, over all threads; 0 before the first */
    size_t cycle_old_bytes; /* the size of old space when that began */
} cost_model;

/* What the mutators did between two young collections. */
typedef struct {
    size_t allocated_bytes;
    size_t old_bytes; /* the room of old space that was used up, by promotion too */
    uint64_t duration_ns;
    unsigned cycle_threads;
    bool had_eden;
} mutator_sample;

/* What a young or mixed pause has measured. */
typedef struct {
    bool traced, completed;
    bool eden_was_full, backlog_was_full;
    unsigned workers, mutators;
    size_t allocated_bytes;            /* since the pause before */
    size_t eden_bytes, survivor_bytes; /* in use before the pause; the second, of copied objects */
    size_t copied_bytes, recopied_bytes, promoted_bytes;
    double young_work, old_work;
    uint64_t fixed_ns, variable_ns;
    uint64_t mutator_ns; /* the time since the pause before */
} pause_sample;

/* Whether a pause shows what an eden costs: it was no mixed one, and did not come early. */
static inline bool sample_is_fair(const pause_sample *sample) {
    return sample->old_work == 0 && (sample->eden_was_full || sample->backlog_was_full || !sample->completed);
}

cost_model costs_at_start(void);

void costs_learn_mutators(cost_model *costs, const mutator_sample *sample);
void costs_learn_pause(cost_model *costs, const pause_sample *sample);

/* The time that the young objects of a pause took, without what a lost core may have added. */
double costs_young_ns(const cost_model *costs, const pause_sample *sample);

/* The work of marking and sweeping an old space of this size, over all threads. */
double costs_cycle_ns(const cost_model *costs, size_t old_bytes);
