#include "policy/generations.h"

#include "base/basics.h"

/* The heap is this many times the old data, and at least the second: less memory, or fewer collections. */
enum { CAPACITY_FACTOR = 4 };
#define LEAST_CAPACITY_BYTES (96 * MIB)

#define GROWTH 1.5
#define SHRINKAGE 0.8
#define FOOTPRINT_SHRINKAGE 0.97

/* Costs that differ by less count as the same. */
#define COST_TOLERANCE 1.1

size_t young_generation_bytes(const heap_config *config, size_t capacity_bytes) {
    if (config->young_bytes) return config->young_bytes;
    return capacity_bytes / ((config->new_ratio ? config->new_ratio : DEFAULT_NEW_RATIO) + 1);
}

young_sizes split_young(const heap_config *config, size_t young_bytes) {
    unsigned ratio = config->survivor_ratio ? config->survivor_ratio : DEFAULT_SURVIVOR_RATIO;
    size_t survivor_bytes = align_down(young_bytes / (ratio + 2), KIB);
    return (young_sizes){young_bytes - 2 * survivor_bytes, survivor_bytes};
}

size_t classic_capacity(const heap_config *config, size_t old_bytes) {
    size_t wanted = MAX(old_bytes * CAPACITY_FACTOR, LEAST_CAPACITY_BYTES) + config->young_bytes;
    return CLAMP(wanted, config->min_heap_bytes, config->heap_bytes);
}

size_t desired_survivor_bytes(const heap_config *config, size_t survivor_bytes) {
    return survivor_bytes * config->target_survivor_percent / 100;
}

unsigned dynamic_tenuring_threshold(const heap_config *config, const size_t *age_bytes,
                                    size_t survivor_bytes) {
    size_t total = 0;
    for (unsigned age = 1; age < config->max_tenuring_threshold; age++) {
        total += age_bytes[age];
        if (total > desired_survivor_bytes(config, survivor_bytes)) return age;
    }
    return config->max_tenuring_threshold;
}

rgc_guarantee promotion_guarantee(const heap_config *config, size_t room_bytes, size_t young_bytes,
                                  size_t average_promoted_bytes) {
    if (room_bytes >= young_bytes) return RGC_GUARANTEE_WHOLE_YOUNG;
    if (config->handle_promotion_failure && room_bytes >= average_promoted_bytes)
        return RGC_GUARANTEE_AVERAGE;
    return RGC_GUARANTEE_REFUSED;
}

static double young_share(const adaptive_history *history) {
    return history->pause_ns / MAX(history->pause_ns + history->mutator_ns, 1);
}

static double eden_factor(const heap_config *config, const adaptive_history *history, size_t young_bytes) {
    if (history->pause_ns > (double)config->pause_goal_ns) return SHRINKAGE;
    if (young_share(history) + history->full_share > 1.0 / (1 + config->gc_time_ratio)) return GROWTH;
    return young_bytes > young_generation_bytes(config, config->min_heap_bytes) ? FOOTPRINT_SHRINKAGE : 1;
}

young_sizes adapt_young(const heap_config *config, young_sizes sizes, size_t max_young_bytes,
                        const adaptive_history *history) {
    double factor = eden_factor(config, history, young_total(sizes));
    if (config->adaptive_survivors)
        sizes.survivor_bytes = align_up(MAX((size_t)history->survived_bytes, config->region_bytes), KIB);
    sizes.survivor_bytes = MIN(sizes.survivor_bytes, max_young_bytes / 4);
    size_t max_eden_bytes = max_young_bytes - 2 * sizes.survivor_bytes;
    size_t wanted = config->young_bytes ? max_eden_bytes : (size_t)((double)sizes.eden_bytes * factor);
    sizes.eden_bytes = MIN(align_down(MAX(wanted, config->region_bytes), KIB), max_eden_bytes);
    return sizes;
}

unsigned adapt_tenuring_threshold(const heap_config *config, unsigned threshold,
                                  const adaptive_history *history) {
    if (history->overflowed || young_share(history) > history->full_share * COST_TOLERANCE)
        threshold -= threshold > 1;
    else if (history->full_share > young_share(history) * COST_TOLERANCE)
        threshold++;
    return MIN(threshold, config->max_tenuring_threshold);
}
