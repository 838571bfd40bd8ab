/* The running means of costs.h. */
#include "policy/costs.h"

#include "base/basics.h"
#include "base/config.h"
#include "base/work_clock.h"
#include "policy/tuned.h"

/* A sample has this weight in a mean. More follows a change sooner, but makes the plans less steady. */
TUNED sample_weight = 0.3;

/* Promotion comes in bursts, each of which would start a cycle early, so its mean is slower. */
TUNED promotion_weight = 0.1;

/* A sample counts for at most this many times the mean, since its thread may have lost the core. */
TUNED most_surprise = 2.0;

/* In a pause with less work than this, the time says little about the cost of a unit. */
TUNED least_fair_work = 512;

cost_model costs_at_start(void) {
    return (cost_model){.cycle_threads = 1,
                        .mutator_ns_per_byte = 1.0 / BYTES_ALLOCATED_PER_NS,
                        .work_per_byte = 1.0 / COPIED_BYTES_PER_WORK,
                        .ns_per_young_work = NS_PER_WORK,
                        .ns_per_old_work = NS_PER_WORK};
}

static void follow_cost(double *mean, double sample) {
    follow_mean(mean, MIN(sample, *mean * most_surprise), sample_weight);
}

void costs_learn_mutators(cost_model *costs, const mutator_sample *sample) {
    double allocated_bytes = (double)sample->allocated_bytes;
    if (!sample->allocated_bytes) return;
    follow_cost(&costs->mutator_ns_per_byte, (double)MAX(sample->duration_ns, 1) / allocated_bytes);
    double weight = sample->had_eden ? promotion_weight : 1;
    follow_mean(&costs->allocated_bytes, allocated_bytes, weight);
    follow_mean(&costs->old_bytes, (double)sample->old_bytes, weight);
    costs->cycle_threads = sample->cycle_threads;
    costs->old_per_byte = costs->old_bytes / costs->allocated_bytes;
}

void costs_learn_pause(cost_model *costs, const pause_sample *sample) {
    if (!sample->traced) return;
    follow_mean(&costs->fixed_ns, (double)sample->fixed_ns, sample_weight);
    if (sample->completed && sample->survivor_bytes && sample_is_fair(sample))
        follow_mean(&costs->lasting_share,
                    MIN((double)sample->recopied_bytes / (double)sample->survivor_bytes, 1), sample_weight);
    double work = sample->young_work + sample->old_work;
    if (work < least_fair_work) return;
    if ((double)sample->copied_bytes >= least_fair_work * COPIED_BYTES_PER_WORK)
        costs->work_per_byte = sample->young_work / (double)sample->copied_bytes;
    double *ns_per_work = sample->old_work > 0 ? &costs->ns_per_old_work : &costs->ns_per_young_work;
    follow_cost(ns_per_work, MAX((double)sample->variable_ns * sample->workers / work, 1));
}

double costs_young_ns(const cost_model *costs, const pause_sample *sample) {
    double expected_ns =
        MAX(sample->young_work, least_fair_work) * costs->ns_per_young_work / sample->workers;
    return MIN((double)sample->variable_ns, expected_ns * (sample->old_work > 0 ? 1 : most_surprise));
}

double costs_cycle_ns(const cost_model *costs, size_t old_bytes) {
    /* Until a cycle has been measured, all is taken to live, and to cost as much to mark as to copy. */
    if (costs->cycle_ns == 0) return evacuation_work(old_bytes, 0) * costs->ns_per_young_work;
    return costs->cycle_ns * MAX((double)old_bytes / (double)MAX(costs->cycle_old_bytes, MIB), 1);
}
