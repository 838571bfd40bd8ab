/* The controller of eden's size. Its aim: pauses fit the goal, and eden is no larger than speed asks for.
 *
 * Sizing the young generation to a pause goal follows G1 (Detlefs and others, 2004); the formulas are rgc's
 * own. */
#pragma once

#include "policy/shares.h"
#include "rgc/events.h"

/* A smaller eden would pay the fixed cost of a pause too often. */
enum { MIN_EDEN_BYTES = 128 << 10 };

typedef struct {
    uint64_t goal_ns;
    unsigned max_workers;

    size_t bytes;           /* as wanted, whether that many are free or not */
    rgc_eden_reason reason; /* for that size */
    size_t peak_bytes;      /* of late */
    double last_ns;         /* the part of the last pause that the young objects took */
    double peak_serial_ns;  /* the most that a recent pause would have taken on one thread */
    double starved_ns;      /* lost to a lack of free regions, since the last cycle began */
} eden_size;

eden_size eden_size_new(uint64_t goal_ns, unsigned max_workers);

/* Learns how long pauses take, and from a fair sample also how large eden should be. */
void eden_size_learn(eden_size *eden, const cost_model *costs, const pause_sample *sample,
                     const young_room *room);

/* Falls back to an eden that fits the pause even if all of it survives. */
void eden_size_restart(eden_size *eden, const cost_model *costs, const young_room *room,
                       rgc_eden_reason reason);

/* The time that a pause is planned to spend on objects, and the time after which it is undone. */
double eden_planned_ns(const eden_size *eden, const cost_model *costs);
double eden_budget_ns(const eden_size *eden, const cost_model *costs);

/* The units of work (base/work.h) that fit the planned time. */
double eden_planned_work(const eden_size *eden, const cost_model *costs);

/* The free regions that eden and its survivors want. */
size_t eden_wanted_bytes(const eden_size *eden, const young_room *room);

/* What a promoted byte costs in cycles, with the room that eden leaves to old space. */
double eden_ns_per_promoted_byte(const eden_size *eden, const cost_model *costs, const young_room *room);

/* Whether the lack of them has by now cost more than a cycle that frees some. */
bool eden_is_starved(const eden_size *eden, const cost_model *costs, size_t old_bytes);
