/* The arithmetic of young_plan.h. */
#include "policy/young_plan.h"

#include "base/basics.h"
#include "base/clock.h"
#include "policy/tuned.h"

/* A pause gets one worker for each of the first times; with less, synchronising costs more than it saves. One
 * that is shorter than the second wakes no thread, since that takes about as long. */
TUNED ns_per_worker = 25.0 * MICROSECOND;
TUNED worth_waking_ns = 250.0 * MICROSECOND;

/* A larger backlog, in units of work, would take more memory and buy no speed. */
TUNED most_backlog_per_worker = 65536;

/* Without an eden, pauses only steer the cycle. One comes each time that this share of the slack has filled.
 */
TUNED steering_share = 1.0 / 16;

young_controller young_controller_new(uint64_t goal_ns, unsigned max_workers) {
    return (young_controller){
        .eden = eden_size_new(goal_ns, max_workers), .places.has_eden = true, .ageing.survivors_die = true};
}

void young_forbid_eden(young_controller *young) {
    young->eden_is_forbidden = true;
    young->places.has_eden = young->ageing.survivors_die = false;
    young->eden.bytes = 0; /* so no room is kept for a trial */
}

void young_try_eden(young_controller *young) {
    young->places.has_eden = !young->eden_is_forbidden;
}

void young_hasten_trial(young_controller *young) {
    young->places.bytes_until_trial = 0;
}

static size_t steering_bytes(const young_room *room) {
    return (size_t)((double)room->slack_bytes * steering_share);
}

/* Without an eden, this much stays free for the next trial. */
static size_t trial_bytes(const young_controller *young, const young_room *room) {
    return MIN(young->eden.bytes, steering_bytes(room));
}

static void await_trial(young_controller *young, const pause_sample *sample, const young_room *room,
                        young_duties duties) {
    placement *places = &young->places;
    places->bytes_until_trial = minus_or_zero(places->bytes_until_trial, sample->allocated_bytes);
    places->has_eden = duties.must_copy || (!places->bytes_until_trial && !duties.has_candidates &&
                                            room->free_bytes >= trial_bytes(young, room) / 2);
    /* If a trial fails, its survivors turn their regions old. So they age only once it has gone well. */
    young->ageing = (tenuring){.pauses_until_sample = 3};
}

void young_learn(young_controller *young, const cost_model *costs, const pause_sample *sample,
                 const young_room *room, young_duties duties) {
    if (young->eden_is_forbidden) return;
    young->places.losing_bytes += sample->allocated_bytes;
    young->places.with_eden_ns = young->places.without_eden_ns = 0;
    if (!young->places.has_eden) {
        await_trial(young, sample, room, duties);
        return;
    }
    if (!sample->traced) return;
    eden_size_learn(&young->eden, costs, sample, room);
    if (!sample_is_fair(sample)) return;
    if (sample->completed) tenuring_learn(&young->ageing, &young->eden, costs, sample, room);
    if (!duties.must_copy) placement_learn(&young->places, &young->eden, costs, sample, room);
}

static void plan_without_eden(pause_plan *next_pause, const young_controller *young, const young_room *room) {
    size_t bytes = steering_bytes(room);
    if (young->places.bytes_until_trial) bytes = MIN(bytes, young->places.bytes_until_trial);
    next_pause->reason = RGC_EDEN_NONE;
    next_pause->wanted_bytes = trial_bytes(young, room);
    next_pause->period_bytes = MAX(bytes, MIN_EDEN_BYTES);
}

/* An eden that would fill the pause is halved if it shares that with candidates or unplanned survivors. */
static void plan_eden(pause_plan *next_pause, const eden_size *eden, const young_room *room,
                      bool shares_pause) {
    bool is_short = room->free_bytes < eden->bytes && eden->reason != RGC_EDEN_ON_TRIAL;
    next_pause->reason = is_short ? RGC_EDEN_FOR_ROOM : eden->reason;
    next_pause->wanted_bytes = eden_wanted_bytes(eden, room);
    next_pause->period_bytes = MAX(MIN(eden->bytes, MIN(room->free_bytes, room->most_bytes)), MIN_EDEN_BYTES);
    if (shares_pause) next_pause->period_bytes /= 2;
}

pause_plan young_plan(const young_controller *young, const cost_model *costs, const young_room *room,
                      young_duties duties) {
    const eden_size *eden = &young->eden;
    double planned_ns = eden_planned_ns(eden, costs);
    double young_ns = young->places.has_eden ? MIN(eden->last_ns, planned_ns) : 0;
    pause_plan next_pause = {
        .has_eden = young->places.has_eden,
        .backlog_limit =
            (size_t)MIN(eden_planned_work(eden, costs), most_backlog_per_worker * eden->max_workers),
        .tenuring_threshold = tenuring_threshold_of(&young->ageing),
        .workers = (unsigned)CLAMP(eden->peak_serial_ns / ns_per_worker, 1, eden->max_workers),
        .wakes_workers = eden->peak_serial_ns >= worth_waking_ns,
        .budget_ns = (uint64_t)eden_budget_ns(eden, costs),
        .old_budget_ns = (uint64_t)MAX(planned_ns - young_ns, planned_ns / 4),
        .predicted_ns = young->places.has_eden ? (uint64_t)(costs->fixed_ns + young_ns) : 0};
    if (next_pause.has_eden)
        plan_eden(&next_pause, eden, room,
                  (duties.has_candidates || tenuring_is_sampling(&young->ageing)) &&
                      young_ns > planned_ns / 2);
    else
        plan_without_eden(&next_pause, young, room);
    return next_pause;
}
