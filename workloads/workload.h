/* What a workload is, and the catalogue of them. A process runs one workload once, so a workload keeps its
 * types and the objects that its threads share in static variables. */
#pragma once

#include "workloads/dials.h"

#include <rgc/rgc.h>

typedef struct mutator mutator;

enum { MOST_THREADS = 1024 };

typedef struct {
    unsigned threads;
    uint64_t seed;
    double scale; /* multiplies the steps */
    double live;  /* multiplies the live set */
    double rate;  /* requests a second and thread; 0 serves them as fast as it can */
    double dials[DIAL_COUNT];
} workload_settings;

typedef struct {
    const char *name, *summary;
    size_t heap_bytes;    /* the standard heap, for two threads */
    size_t live_bytes;    /* the most that one thread keeps alive */
    double steps;         /* of one thread */
    bool serves_requests; /* each step is one, so that a rate applies */
    bool has_java_twin;   /* in bench/peers */
    /* Replaces live_bytes in the workload that has dials; NULL in the others. */
    size_t (*dialled_live_bytes)(const workload_settings *settings);
    /* On one attached thread, before the clock starts. May be NULL. */
    void (*prepare)(rgc_heap *heap, rgc_thread *t, const workload_settings *settings);
    /* On every thread, inside a frame of roots. Calls mutator_finish once, and returns the thread's share of
     * the checksum. */
    uint64_t (*run)(mutator *m);
} workload;

/* NULL past the last one. */
const workload *workload_at(size_t index);
/* NULL if there is none. */
const workload *workload_named(const char *name);

/* The live set of all threads together, and the standard heap scaled up to it. */
size_t workload_live_bytes(const workload *w, const workload_settings *settings);
size_t workload_heap_bytes(const workload *w, const workload_settings *settings);
