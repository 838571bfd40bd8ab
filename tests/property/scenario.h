/* Everything about one run that its seed decides. Only the threads' interleaving is left to chance. */
#pragma once

#include "base/basics.h"
#include "base/inject.h"
#include "rgc/rgc.h"

typedef struct {
    uint64_t state;
} dice;

static inline uint64_t roll(dice *d) {
    return mix64(d->state += 0x9E3779B97F4A7C15U);
}

static inline size_t below(dice *d, size_t limit) {
    return roll(d) % limit;
}

static inline bool one_in(dice *d, size_t chances) {
    return below(d, chances) == 0;
}

#define PICK(d, ...) ((const size_t[]){__VA_ARGS__}[below(d, COUNT_OF(((const size_t[]){__VA_ARGS__})))])

enum { MAX_THREADS = 6 };

typedef struct {
    char options[512];
    size_t heap_bytes, region_bytes;
    size_t live_budget_bytes; /* audits cut the graph down to it */
    rgc_tagging tagging;
    unsigned threads, rounds, steps_per_round;
    uint32_t repeats; /* of a pattern in one step; 0 leaves those steps out */
    bool resurrects;  /* finalisers store their objects */
    bool has_no_young;
    bool has_conservative_stacks; /* locals are not rooted */
    bool reads_words;             /* from stacks or by callback, so that garbage may be kept */
    uint32_t fixed_period;        /* one object in so many is fixed; with 0, none is */
    size_t barrier;               /* its row in the table */
    uint32_t fault_periods[INJECT_COUNT];
    dice rest; /* for the shapes, the mix of steps and the threads */
} scenario;

/* The collector is the seed modulo their number, in this order. */
enum { UNDER_G1, UNDER_SERIAL, UNDER_PARALLEL, UNDER_CMS, TESTED_COLLECTORS };
scenario scenario_of(uint64_t seed);
