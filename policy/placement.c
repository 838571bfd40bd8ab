/* The arithmetic of placement.h. */
#include "policy/placement.h"

#include "base/basics.h"
#include "policy/tuned.h"

/* A byte in old space is written while it is not cached. */
TUNED cold_ns_per_byte = 0.03;

/* Without an eden, a mutator steps from hole to hole. The steps grow with the number of objects, as marking
 * does, and cost this share of it. */
TUNED holes_per_marking = 0.5;

/* While less than this share of eden survives, a larger one is expected to do better. In a tight heap,
 * the eden of a trial is so small that little dies in it. */
TUNED promising_survival = 0.92;

/* The credit is at most this many pause goals for each mutator. More rides out a longer bad patch, but
 * notices a lasting one later. */
TUNED most_credit_goals = 1;

/* Copying is tried again after the first number of its edens, or after the second share of all that was
 * allocated since it last paid. Sooner notices a change sooner, but loses more to trials. */
TUNED edens_between_trials = 8;
TUNED trial_backoff = 1.0 / 3;

/* Sampling ageing more often notices a change sooner, but copies more objects twice. */
TUNED pauses_between_ageing_samples = 32;

/* Survivors take their room from eden, so no sample begins while that has less than this share of its size.
 */
TUNED least_room_for_sample = 0.5;

static double ns_per_byte_without_eden(const cost_model *costs, const young_room *room) {
    double marking_ns = cycle_ns_per_garbage_byte(costs, room->live_bytes, room->slack_bytes, 1);
    return marking_ns * (1 + holes_per_marking) + cold_ns_per_byte;
}

static bool is_about_to_do_better(const eden_size *eden, const pause_sample *sample) {
    double survived_bytes = (double)(sample->copied_bytes - sample->recopied_bytes);
    return sample->completed && !sample->backlog_was_full &&
           survived_bytes < (double)sample->eden_bytes * promising_survival &&
           eden->bytes > sample->eden_bytes + sample->eden_bytes / 2;
}

static void give_up_eden(placement *places, eden_size *eden, const cost_model *costs,
                         const young_room *room) {
    eden_size_restart(eden, costs, room, RGC_EDEN_ON_TRIAL);
    eden->peak_bytes = 0;
    places->has_eden = false;
    places->credit_ns = 0;
    places->bytes_until_trial =
        (size_t)MAX(edens_between_trials * (double)eden->bytes, trial_backoff * (double)places->losing_bytes);
}

/* Copying runs on credit: each pause earns what its eden would have cost in old space, and pays for its own
 * time and for what it promotes. A loss is forgiven while eden is about to grow. */
void placement_learn(placement *places, eden_size *eden, const cost_model *costs, const pause_sample *sample,
                     const young_room *room) {
    places->without_eden_ns = (double)sample->eden_bytes * ns_per_byte_without_eden(costs, room);
    places->with_eden_ns = (costs->fixed_ns + eden->last_ns) * sample->mutators +
                           (double)sample->promoted_bytes * eden_ns_per_promoted_byte(eden, costs, room);
    /* Eden's regions would have to come from growth, or from a stall that lasts a cycle. */
    if (room->is_all_holes && (room->can_grow || costs->cycle_ns > (double)eden->goal_ns)) {
        give_up_eden(places, eden, costs, room);
        return;
    }
    double saved_ns = places->without_eden_ns - places->with_eden_ns;
    if (saved_ns < 0 && is_about_to_do_better(eden, sample)) return;
    double most_credit_ns = most_credit_goals * (double)eden->goal_ns * sample->mutators;
    places->credit_ns = MIN(places->credit_ns + saved_ns, most_credit_ns);
    if (places->credit_ns == most_credit_ns) places->losing_bytes = 0;
    if (places->credit_ns < 0) give_up_eden(places, eden, costs, room);
}

/* Ageing costs a second copy of what survives again, which is cached and so costs half. It saves the
 * promotion of what does not. */
void tenuring_learn(tenuring *ageing, const eden_size *eden, const cost_model *costs,
                    const pause_sample *sample, const young_room *room) {
    if (!ageing->pauses_until_sample)
        ageing->pauses_until_sample = (unsigned)pauses_between_ageing_samples;
    else if (tenuring_is_sampling(ageing) ||
             (double)room->free_bytes >= least_room_for_sample * (double)eden->bytes)
        ageing->pauses_until_sample--;
    if (!sample->survivor_bytes) return;
    double copying_ns = (double)sample->recopied_bytes * costs->work_per_byte * costs->ns_per_young_work / 2;
    double died_bytes = (double)minus_or_zero(sample->survivor_bytes, sample->recopied_bytes);
    ageing->survivors_die =
        died_bytes * (eden_ns_per_promoted_byte(eden, costs, room) + cold_ns_per_byte) > copying_ns;
}
