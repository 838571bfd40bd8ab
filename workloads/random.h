/* SplitMix64, drawing the same numbers as the Java twin. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} random_source;

static inline uint64_t random_mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
}

static inline uint64_t random_next(random_source *random) {
    return random_mix(random->state += 0x9E3779B97F4A7C15);
}

static inline uint32_t random_below(random_source *random, uint32_t bound) {
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}
