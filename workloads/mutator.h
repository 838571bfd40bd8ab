/* One thread of a running workload: its share of the work, its own clock, and its way out on failure.
 * Only that thread touches it. */
#pragma once

#include "workloads/random.h"
#include "workloads/workload.h"

#include <stdnoreturn.h>

struct mutator {
    _Alignas(128) rgc_thread *t;
    const workload_settings *settings;
    unsigned index;
    random_source random;
    uint64_t steps;

    int64_t objects_until_reading; /* of the clock */
    uint64_t last_reading_ns, longest_gap_ns;

    uint64_t first_request_ns;
    uint64_t *latencies_ns; /* one a step; NULL without a rate */

    struct crew *crew;
};

uint64_t monotonic_ns(void);

/* Prints the reason and ends the process with status 1. */
noreturn void workload_fail(const char *reason);
noreturn void workload_call_failed(void);

/* For the result of an allocation. */
static inline void *need(void *object) {
    if (__builtin_expect(!object, 0)) workload_call_failed();
    return object;
}

/* For a workload's check of its own result. */
#define EXPECT(condition, what)                                                                              \
    (__builtin_expect(!!(condition), 1) ? (void)0 : workload_fail("wrong result: " what))

/* Defines the struct `type`, given the offsets of its references. */
#define DEFINE_TYPE(heap, type, ...)                                                                         \
    define_type(heap, &(rgc_layout){#type, sizeof(type), (size_t[]){__VA_ARGS__},                            \
                                    sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t)})
rgc_type define_type(rgc_heap *heap, const rgc_layout *layout);

/* Keeps an object, which may be the NULL of a failed allocation, in a static variable for all threads. */
void share(rgc_thread *t, void *address_of_variable, void *object);

/* A number of objects, multiplied by --live. At least 1. */
uint32_t live_count(const workload_settings *settings, double count);

/* The step by which every workload builds its checksum. */
static inline uint64_t fold(uint64_t check, uint64_t value) {
    return check * 31 + value;
}

void mutator_read_clock(mutator *m);

/* Reports work worth that many small objects. The clock is read every few thousand, some tens of
 * microseconds apart, and the longest gap between readings is kept. Moves no object. */
static inline void mutator_progress(mutator *m, int64_t objects) {
    m->objects_until_reading -= objects;
    if (__builtin_expect(m->objects_until_reading < 0, 0)) mutator_read_clock(m);
}

/* The same for loops that do not allocate. It polls, so objects may move. */
static inline void mutator_poll(mutator *m, int64_t objects) {
    mutator_progress(m, objects);
    rgc_poll(m->t);
}

/* A safe region around a wait for another thread, which is no gap on this one's clock. */
void mutator_block(mutator *m);
void mutator_unblock(mutator *m);

/* Polls until the clock reaches `due_ns`. */
void mutator_spin_until(mutator *m, uint64_t due_ns);

static inline uint64_t request_due_ns(const mutator *m, uint64_t request) {
    return m->first_request_ns + (uint64_t)((double)request * 1e9 / m->settings->rate);
}

/* Around each request. With a rate the loop is open: latency runs from when the request was due, however
 * late the thread got to it. Objects may move in request_begin. */
static inline void request_begin(mutator *m, uint64_t request) {
    if (!m->latencies_ns) return;
    if (request == 0) m->first_request_ns = monotonic_ns();
    mutator_spin_until(m, request_due_ns(m, request));
}

static inline void request_end(mutator *m, uint64_t request) {
    if (m->latencies_ns) m->latencies_ns[request] = monotonic_ns() - request_due_ns(m, request);
}

/* Stops this thread's clock and waits for the others, so that what follows is not timed: the place for
 * checks that the Java twin does not make. Objects may move. */
void mutator_finish(mutator *m);
