/* The threads of a run. They share nothing here but the finish line. */
#include "workloads/crew.h"

#include "workloads/mutator.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Trees are built by recursion, but none is deep. */
enum { STACK_BYTES = 1 << 20 };

struct crew {
    rgc_heap *heap;
    const workload *workload;
    atomic_uint running;
    pthread_barrier_t finish_line;
    uint64_t end_ns, end_cpu_ns; /* written by the last thread to finish */
};

typedef struct {
    mutator m;
    pthread_t thread;
    uint64_t checksum, longest_timed_gap_ns;
} member;

static uint64_t process_cpu_ns(void) {
    struct timespec spent;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
    return (uint64_t)spent.tv_sec * 1000000000 + (uint64_t)spent.tv_nsec;
}

void mutator_finish(mutator *m) {
    struct crew *crew = m->crew;
    mutator_block(m);
    ((member *)m)->longest_timed_gap_ns = m->longest_gap_ns;
    if (atomic_fetch_sub(&crew->running, 1) == 1) {
        crew->end_ns = monotonic_ns();
        crew->end_cpu_ns = process_cpu_ns();
    }
    pthread_barrier_wait(&crew->finish_line);
    mutator_unblock(m);
}

static void *member_main(void *argument) {
    member *self = argument;
    mutator *m = &self->m;
    m->last_reading_ns = monotonic_ns();
    m->t = need(rgc_attach(m->crew->heap));
    rgc_frame frame = rgc_frame_enter(m->t);
    self->checksum = m->crew->workload->run(m);
    rgc_frame_leave(m->t, frame);
    rgc_detach(m->t);
    return NULL;
}

static uint64_t *latency_table(size_t requests) {
    uint64_t *table = reallocarray(NULL, requests, sizeof *table);
    if (!table) workload_fail("no memory for the latency of every request; lower --scale");
    return memset(table, 0xff, requests * sizeof *table); /* no request may wait for a page fault */
}

static void start_members(member *members, unsigned count) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&members[i].thread, &attributes, member_main, &members[i]) != 0)
            workload_fail("the system refused another thread; lower --threads");
    pthread_attr_destroy(&attributes);
}

crew_outcome crew_run(rgc_heap *heap, const workload *w, const workload_settings *settings) {
    rgc_thread *t = need(rgc_attach(heap));
    if (w->prepare) w->prepare(heap, t, settings);
    rgc_detach(t);

    uint64_t steps = (uint64_t)(w->steps * settings->scale);
    crew_outcome outcome = {.requests = settings->rate > 0 ? steps * settings->threads : 0};
    if (outcome.requests) outcome.latencies_ns = latency_table(outcome.requests);

    struct crew crew = {.heap = heap, .workload = w, .running = settings->threads};
    pthread_barrier_init(&crew.finish_line, NULL, settings->threads);
    member *members = aligned_alloc(_Alignof(member), settings->threads * sizeof *members);
    if (!members) workload_fail("no memory for the threads");
    for (unsigned i = 0; i < settings->threads; i++)
        members[i] =
            (member){.m = {.settings = settings,
                           .index = i,
                           .random = {settings->seed + i},
                           .steps = steps,
                           .latencies_ns = outcome.requests ? outcome.latencies_ns + i * steps : NULL,
                           .crew = &crew}};

    uint64_t start_cpu_ns = process_cpu_ns();
    outcome.start_ns = monotonic_ns();
    start_members(members, settings->threads);
    for (unsigned i = 0; i < settings->threads; i++) {
        pthread_join(members[i].thread, NULL);
        outcome.checksum += members[i].checksum;
        if (members[i].longest_timed_gap_ns > outcome.longest_gap_ns)
            outcome.longest_gap_ns = members[i].longest_timed_gap_ns;
    }
    outcome.end_ns = crew.end_ns;
    outcome.cpu_ns = crew.end_cpu_ns - start_cpu_ns;
    pthread_barrier_destroy(&crew.finish_line);
    free(members);
    return outcome;
}
