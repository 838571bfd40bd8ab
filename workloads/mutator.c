/* A mutator's clock, and the failure of a run. */
#include "workloads/mutator.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Trades the resolution of the longest gap against the cost of the clock, here about 0.1%. */
enum { OBJECTS_BETWEEN_READINGS = 8192 };

uint64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void workload_fail(const char *reason) {
    /* Never unlocked: only the first thread to fail speaks. */
    static pthread_mutex_t failing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&failing);
    fprintf(stderr, "rgc: %s\n", reason);
    fflush(NULL);
    _exit(1); /* exit handlers would run under the other threads' feet */
}

void workload_call_failed(void) {
    workload_fail(rgc_last_error());
}

rgc_type define_type(rgc_heap *heap, const rgc_layout *layout) {
    rgc_type type = rgc_type_define(heap, layout);
    if (!type) workload_call_failed();
    return type;
}

void share(rgc_thread *t, void *address_of_variable, void *object) {
    *(void **)address_of_variable = need(object);
    if (!rgc_global_add(t, address_of_variable)) workload_call_failed();
}

uint32_t live_count(const workload_settings *settings, double count) {
    return (uint32_t)fmin(fmax(1, count * settings->live), INT32_MAX);
}

void mutator_read_clock(mutator *m) {
    uint64_t now_ns = monotonic_ns(), gap_ns = now_ns - m->last_reading_ns;
    if (gap_ns > m->longest_gap_ns) m->longest_gap_ns = gap_ns;
    m->last_reading_ns = now_ns;
    m->objects_until_reading = OBJECTS_BETWEEN_READINGS;
}

void mutator_block(mutator *m) {
    mutator_read_clock(m);
    rgc_safe_region_enter(m->t);
}

void mutator_unblock(mutator *m) {
    m->last_reading_ns = monotonic_ns(); /* first, because waiting out a pause is a gap */
    rgc_safe_region_leave(m->t);
}

void mutator_spin_until(mutator *m, uint64_t due_ns) {
    for (mutator_read_clock(m); m->last_reading_ns < due_ns; mutator_read_clock(m)) rgc_poll(m->t);
}
