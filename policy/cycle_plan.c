/* When a cycle starts and how fast it goes; see cycle_plan.h. */
#include "policy/cycle_plan.h"

#include "base/basics.h"
#include "base/config.h"
#include "policy/tuned.h"

/* A cycle is planned to take one part in this many of its threads' time. Less takes more from each mutator's
 * millisecond; more starts cycles earlier, and so more often. */
TUNED runway_stretch = 3.0;

/* What is allocated during a cycle outlasts it, so a runway makes cycles more frequent. That may add this
 * share to the mutators' time. Where cycles are dear, more spreads each more thinly, and less gains
 * throughput. */
TUNED most_runway_cost = 0.15;

/* The cycle should end within this share of its runway; the rest is for error. */
TUNED finish_share = 0.85;

/* However much room it has, a cycle goes at this share of the brisk rate, as its barrier costs time. */
TUNED slowest_share = 1.0 / 8;

/* Until this share of the room has been used up, a cycle would find what the last one found. */
TUNED least_entered_share = 1.0 / 8;

/* The load is the time of a cycle over the time in which the mutators would fill the room. */
static double runway_bytes(const cost_model *costs, double cycle_ns, double room_bytes, double old_per_byte) {
    double filling_ns = room_bytes * costs->mutator_ns_per_byte / MAX(old_per_byte, 1e-9);
    double load = cycle_ns / costs->cycle_threads / MAX(filling_ns, 1);
    return room_bytes * MIN(load * runway_stretch, most_runway_cost / (most_runway_cost + load));
}

double cycle_brisk_rate(const cost_model *costs) {
    return costs->mutator_ns_per_byte * costs->cycle_threads / runway_stretch;
}

bool cycle_is_due(const cost_model *costs, const old_space *old) {
    double room_bytes = (double)minus_or_zero(old->capacity_bytes, old->live_bytes);
    /* Mixed pauses may use up the runway, but a growing heap must not wait for them beyond that. */
    double runway = old->has_candidates ? 0
                                        : runway_bytes(costs, costs_cycle_ns(costs, old->old_bytes),
                                                       room_bytes, costs->old_per_byte);
    return (double)(old->old_bytes + old->entering_bytes) + runway >= (double)old->capacity_bytes &&
           (double)old->entered_bytes > room_bytes * least_entered_share;
}

double cycle_assist_rate(const cost_model *costs, double predicted_ns, double done_ns, size_t runway_bytes) {
    /* A cycle that has used up its predicted time still has work left, so a quarter more is assumed. */
    double left_ns = MAX(predicted_ns - done_ns, done_ns / 4);
    return MAX(left_ns * costs->old_per_byte / ((double)MAX(runway_bytes, MIN_REGION_BYTES) * finish_share),
               cycle_brisk_rate(costs) * slowest_share);
}

/* The required work rises to twice the prediction along the runway, so an underestimated cycle still ends. */
bool cycle_lags(double predicted_ns, double done_ns, double runway_share) {
    return done_ns < predicted_ns * runway_share * (1 + runway_share * runway_share);
}

double cycle_ns_per_garbage_byte(const cost_model *costs, size_t live_bytes, size_t room_bytes,
                                 double old_per_byte) {
    double cycle_ns = costs_cycle_ns(costs, costs->cycle_ns == 0 ? live_bytes : 0),
           room = (double)MAX(room_bytes, MIN_REGION_BYTES);
    return cycle_ns / (room - runway_bytes(costs, cycle_ns, room, old_per_byte));
}

/* No soft reference is cleared until the heap is 60% live. From there the cutoff rises, until in a full heap
 * it lies halfway between the oldest use and now. HotSpot also clears by least recent use as memory runs
 * short; this formula is rgc's own. */
uint64_t soft_reference_cutoff(uint64_t oldest_use, uint64_t now, size_t live_bytes, size_t limit_bytes) {
    double pressure = CLAMP(((double)live_bytes / (double)limit_bytes - 0.6) / 0.4, 0, 1);
    return oldest_use > now || pressure == 0
               ? 0
               : oldest_use + 1 + (uint64_t)((double)(now - oldest_use) * pressure / 2);
}
