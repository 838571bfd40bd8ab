/* HotSpot's rules for a heap of two generations. */
#pragma once

#include "base/config.h"
#include "rgc/rgc.h"

enum { DEFAULT_NEW_RATIO = 2, DEFAULT_SURVIVOR_RATIO = 8 };

typedef struct {
    size_t eden_bytes, survivor_bytes; /* the latter of one of the two spaces */
} young_sizes;

static inline size_t young_total(young_sizes sizes) {
    return sizes.eden_bytes + 2 * sizes.survivor_bytes;
}

/* -Xmn, or else the share that NewRatio gives it. */
size_t young_generation_bytes(const heap_config *config, size_t capacity_bytes);

/* By SurvivorRatio. */
young_sizes split_young(const heap_config *config, size_t young_bytes);

/* How large the heap should be, between min-heap and heap, for this much old data. */
size_t classic_capacity(const heap_config *config, size_t old_bytes);

size_t desired_survivor_bytes(const heap_config *config, size_t survivor_bytes);

/* The lowest age at which the survivors of that age and younger exceed the desired size. */
unsigned dynamic_tenuring_threshold(const heap_config *config, const size_t *age_bytes,
                                    size_t survivor_bytes);

/* Whether a young collection may go ahead, with this much room in old space. */
rgc_guarantee promotion_guarantee(const heap_config *config, size_t room_bytes, size_t young_bytes,
                                  size_t average_promoted_bytes);

/* What the adaptive sizing of `parallel` goes by: means of recent collections. */
typedef struct {
    double pause_ns, mutator_ns; /* of a young collection, and between two */
    double full_share;           /* of the time, taken by full collections */
    double survived_bytes;       /* with a margin */
    bool overflowed;             /* the survivor space did, last time */
} adaptive_history;

/* Toward the pause goal first, then toward GCTimeRatio, and with both met toward less memory. */
young_sizes adapt_young(const heap_config *config, young_sizes sizes, size_t max_young_bytes,
                        const adaptive_history *history);

/* Lower while young collections cost more than full ones, and higher while they cost less. */
unsigned adapt_tenuring_threshold(const heap_config *config, unsigned threshold,
                                  const adaptive_history *history);
