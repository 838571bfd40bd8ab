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

/* The same beside this much old data: unless -Xmn fixes it, old space takes over young regions. */
size_t young_beside(const heap_config *config, size_t capacity_bytes, size_t old_bytes, bool is_filling);

/* The same where concurrent cycles must keep up with the promotions, which are therefore smaller. */
size_t young_beside_cycles(const heap_config *config, size_t capacity_bytes, size_t live_bytes);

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
