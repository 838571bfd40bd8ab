/* Plans g1's next young pause, from the answers of the controllers in eden_size.h and placement.h. This is
 * only arithmetic, so tests/policy/ can run it against a simulated program. docs/policy.md explains it. */
#pragma once

#include "policy/placement.h"

typedef struct {
    eden_size eden;
    placement places;
    tenuring ageing;
    bool eden_is_forbidden;
} young_controller;

/* What holds the controllers back. */
typedef struct {
    bool has_candidates;
    bool must_copy; /* an option, a hook or the program needs a young generation */
} young_duties;

typedef struct {
    bool has_eden; /* otherwise objects are born in old space */
    rgc_eden_reason reason;
    size_t period_bytes; /* to allocate until the pause */
    size_t wanted_bytes; /* of free regions, for eden and the survivors */
    size_t backlog_limit;
    unsigned tenuring_threshold, workers;
    bool wakes_workers;     /* otherwise only the stopped mutators help */
    uint64_t budget_ns;     /* the evacuation is undone once it has taken this long */
    uint64_t old_budget_ns; /* the time for evacuating candidates */
    uint64_t predicted_ns;  /* the expected length of the pause, without candidates */
} pause_plan;

young_controller young_controller_new(uint64_t goal_ns, unsigned max_workers);

/* From now on there is no eden, and no trial of one, whatever `must_copy` says. */
void young_forbid_eden(young_controller *young);

/* Has an eden from now on, on trial if there was none, unless that is forbidden. */
void young_try_eden(young_controller *young);

/* If there is no eden, the next trial comes as soon as there is room for one. */
void young_hasten_trial(young_controller *young);

/* The costs have already learnt from the sample. */
void young_learn(young_controller *young, const cost_model *costs, const pause_sample *sample,
                 const young_room *room, young_duties duties);

pause_plan young_plan(const young_controller *young, const cost_model *costs, const young_room *room,
                      young_duties duties);
