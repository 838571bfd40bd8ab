/* The arithmetic of eden_size.h. */
#include "policy/eden_size.h"

#include <math.h>

#include "base/basics.h"
#include "base/config.h"
#include "policy/cycle_plan.h"
#include "policy/tuned.h"

/* Shares of the goal. A pause is planned for the first. At the second it is undone, which takes up to half as
 * long again. Larger ones make fewer pauses, but miss the goal more often. */
TUNED planned_share = 0.4;
TUNED budget_share = 0.63;

/* Eden doubles while pauses take more than the first share of the mutators' time, and shrinks while they take
 * less than the second. Lower ones spend memory to gain throughput. */
TUNED costly_overhead = 0.02;
TUNED negligible_overhead = 0.004;

/* With its barrier and the holes that go unused, a cycle costs this many times its own work. More leaves more
 * of the slack to old space. */
TUNED cycle_weight = 2;

/* Each pause keeps this much of a peak, so that one odd pause gives up neither workers nor regions. */
TUNED peak_decay = 0.8;

/* A cycle that defragments costs about this many markings, with its rebuild and its mixed pauses. */
TUNED markings_per_defragmentation = 3;

/* Eden starts at this size for each worker, and only the goal or the room makes it smaller. */
#define FIRST_EDEN_BYTES (1 * MIB)

eden_size eden_size_new(uint64_t goal_ns, unsigned max_workers) {
    return (eden_size){.goal_ns = goal_ns,
                       .max_workers = max_workers,
                       .bytes = FIRST_EDEN_BYTES * max_workers,
                       .reason = RGC_EDEN_FOR_SPEED,
                       .peak_serial_ns = (double)goal_ns};
}

/* If the fixed cost alone misses the goal, a smaller eden would only add pauses. */
static double time_for_objects(const eden_size *eden, const cost_model *costs, double share) {
    double allowed_ns = (double)eden->goal_ns * share;
    return MAX(allowed_ns - costs->fixed_ns, MAX(allowed_ns, costs->fixed_ns) / 2);
}

double eden_planned_ns(const eden_size *eden, const cost_model *costs) {
    return time_for_objects(eden, costs, planned_share);
}

double eden_budget_ns(const eden_size *eden, const cost_model *costs) {
    return time_for_objects(eden, costs, budget_share) + costs->fixed_ns;
}

double eden_planned_work(const eden_size *eden, const cost_model *costs) {
    return eden_planned_ns(eden, costs) * eden->max_workers / costs->ns_per_young_work;
}

void eden_size_restart(eden_size *eden, const cost_model *costs, const young_room *room,
                       rgc_eden_reason reason) {
    double safe_bytes = eden_planned_work(eden, costs) / costs->work_per_byte;
    eden->bytes = (size_t)MAX(MIN(safe_bytes, (double)room->most_bytes), MIN_EDEN_BYTES);
    eden->reason = reason;
}

double eden_ns_per_promoted_byte(const eden_size *eden, const cost_model *costs, const young_room *room) {
    return cycle_ns_per_garbage_byte(costs, room->live_bytes,
                                     minus_or_zero(room->slack_bytes, eden_wanted_bytes(eden, room)),
                                     costs->old_per_byte);
}

/* Eden and old space share the slack. A larger eden spreads the cost of the roots and of the short-lived
 * survivors over more bytes; more room in old space does the same for a cycle. The sum of the two is least
 * when the shares are as the square roots of those costs. */
static size_t fair_bytes(const eden_size *eden, const cost_model *costs, const pause_sample *sample,
                         const young_room *room) {
    double promoting_ns = (double)minus_or_zero(sample->promoted_bytes, sample->recopied_bytes) *
                          eden_ns_per_promoted_byte(eden, costs, room);
    double pause_ns = costs->fixed_ns * sample->mutators +
                      (eden->last_ns * sample->mutators + promoting_ns) * (1 - costs->lasting_share);
    double cycle_ns = cycle_weight * costs->cycle_ns * costs->old_per_byte;
    return (size_t)((double)room->slack_bytes / (1 + sqrt(cycle_ns / MAX(pause_ns, 1))));
}

/* Survivors grow less than in proportion to eden, so a straight line errs on the safe side as it grows. As it
 * shrinks they may not fall at all, so it loses at most a quarter in one step. */
static void resize(eden_size *eden, const cost_model *costs, const pause_sample *sample,
                   const young_room *room) {
    double for_goal =
        (double)sample->eden_bytes * MAX(eden_planned_ns(eden, costs) / MAX(eden->last_ns, 1), 0.75);
    double overhead = (costs->fixed_ns + eden->last_ns) / (double)MAX(sample->mutator_ns, 1);
    size_t for_speed = overhead > costly_overhead       ? 2 * eden->bytes
                       : overhead < negligible_overhead ? eden->bytes / 8 * 7
                                                        : eden->bytes;
    size_t least_bytes = FIRST_EDEN_BYTES * eden->max_workers,
           for_room = MIN(MAX(fair_bytes(eden, costs, sample, room), least_bytes), room->most_bytes);
    for_speed = MIN(MAX(for_speed, least_bytes), for_room);
    eden->bytes = (size_t)MAX(MIN(for_goal, (double)for_speed), MIN_EDEN_BYTES);
    eden->reason = for_goal < (double)for_speed ? RGC_EDEN_FOR_GOAL
                   : for_speed == for_room      ? RGC_EDEN_FOR_ROOM
                                                : RGC_EDEN_FOR_SPEED;
    eden->peak_bytes = MAX(eden->bytes, (size_t)((double)eden->peak_bytes * peak_decay));
}

static void count_starvation(eden_size *eden, const cost_model *costs, const pause_sample *sample,
                             const young_room *room) {
    size_t wanted_bytes = MIN(eden->bytes, room->most_bytes);
    if (sample->eden_bytes >= wanted_bytes || room->free_bytes >= wanted_bytes) return;
    double needless_share = 1 - (double)sample->eden_bytes / (double)wanted_bytes;
    eden->starved_ns += (costs->fixed_ns + eden->last_ns) * sample->mutators * needless_share;
}

void eden_size_learn(eden_size *eden, const cost_model *costs, const pause_sample *sample,
                     const young_room *room) {
    eden->last_ns = costs_young_ns(costs, sample);
    eden->peak_serial_ns =
        MAX((eden->last_ns + (double)sample->fixed_ns) * sample->workers, eden->peak_serial_ns * peak_decay);
    if (!sample_is_fair(sample)) return;
    if (!sample->completed) {
        eden_size_restart(eden, costs, room, RGC_EDEN_FOR_GOAL);
        return;
    }
    count_starvation(eden, costs, sample, room);
    resize(eden, costs, sample, room);
}

size_t eden_wanted_bytes(const eden_size *eden, const young_room *room) {
    size_t bytes = MAX(eden->bytes, eden->peak_bytes);
    return MIN(bytes + bytes / 4, room->most_bytes);
}

bool eden_is_starved(const eden_size *eden, const cost_model *costs, size_t old_bytes) {
    return eden->starved_ns > markings_per_defragmentation * costs_cycle_ns(costs, old_bytes);
}
