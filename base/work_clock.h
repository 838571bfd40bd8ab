/* The one source of time for every decision of a collector: budgets, slices, pacing and sizes.
 *
 * It is the system's clock, unless the heap is `repeatable`. Then it advances only by what the threads charge
 * for the work that they count, at the fixed prices below, so that equal runs decide alike. What is reported
 * to the user is always timed by base/clock.h. */
#pragma once

#include "base/basics.h"
#include "base/clock.h"

typedef struct {
    bool counts_work;
    uint64_t charged_ns; /* atomic */
} work_clock;

/* The prices are near what a core of 2025 takes. A wrong one makes real pauses miss the goal, or fall short
 * of it, by that factor. */
enum {
    BYTES_ALLOCATED_PER_NS = 2,
    BYTES_COMPACTED_PER_NS = 2,
    BYTES_REBUILT_PER_NS = 8,
    BYTES_SWEPT_PER_NS = 256,
    WORDS_SCANNED_PER_NS = 1, /* of a stack */
    NS_PER_MARKED_OBJECT = 8,
    NS_PER_ENTRY = 4, /* of a table or a queue, such as a root */
    NS_PER_WORK = 12  /* see work.h */
};

static inline uint64_t work_clock_ns(const work_clock *clock) {
    return UNLIKELY(clock->counts_work) ? LOAD_RELAXED(&clock->charged_ns) : now_ns();
}

static inline void work_clock_charge(work_clock *clock, uint64_t price_ns) {
    if (UNLIKELY(clock->counts_work)) ADD_RELAXED(&clock->charged_ns, price_ns);
}
