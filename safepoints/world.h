/* The attached threads, and how one of them, the leader, stops all the others.
 *
 * Threads stop at yield points, by polling (Handbook, section 11.6); no signals are used. The leader arms a
 * thread's poll by setting its allocation limit to 0, so one test serves for both allocation and polling.
 *
 * Invariant (stopped): while the epoch is odd and world_stop has returned, no thread but the leader touches
 * the heap as a mutator. A thread announces that it runs and then reads the epoch; the leader changes the
 * epoch and then reads the threads' states. All four are sequentially consistent, so one sees the other.
 * tests/models/safepoint.pml is a model of this file. */
#pragma once

#include "barriers/remembering.h"
#include "barriers/satb.h"
#include "base/gang.h"
#include "regions/old_allocator.h"
#include "regions/young.h"
#include "safepoints/root_stack.h"
#include "safepoints/stacks.h"
#include "telemetry/telemetry.h"

enum { THREAD_SAFE, THREAD_RUNNING };

typedef struct {
    _Alignas(CACHE_LINE) _Atomic uint32_t epoch;    /* odd from the request to stop until the release */
    _Alignas(CACHE_LINE) _Atomic unsigned sleepers; /* how many threads sleep on `epoch` */
    atomic_bool leader_sleeps;                      /* the leader sleeps on some thread's `state` */
    _Atomic uint32_t prefaulting;                   /* threads that are faulting in fresh memory */
    atomic_bool abandoned;    /* the heap is being destroyed, so a stop gives up instead of waiting */
    pthread_mutex_t registry; /* guards the rest; the leader holds it while all are stopped */
    list_node threads;
    uint32_t departed_wakings; /* of the threads that have left */
    bool marking;              /* changes only in a pause, so running threads may read it */
    bool audits_stores;        /* keeps the SATB barrier on; see tracing/verify_stores.c */
    bool counts_stores;        /* sends every store there; see runtime/counts.h */
    bool reads_stacks;         /* see stacks.h */
    bool is_stopped;           /* from world_stop to world_release; only test builds keep it */
    list_node spare_threads;   /* records kept for the next attach */
    size_t spare_count;
    size_t record_bytes; /* the size of a thread's record with all its layers; set before any attach */
    unsigned cpus;
    const object_space *space;
    gang gang;
    telemetry *telemetry;
    work_clock clock; /* needs no lock */
    cpu_account cpu;  /* needs no lock */
} mutator_world;

/* A thread owns its record while it runs, and a pause's leader owns it otherwise. Upper layers embed it
 * at the start of a larger record of their own. */
struct rgc_thread {
    rgc_fast_state fast;
    tlab tlab;
    mutator_world *world;
    bool keeps_poll_armed; /* so that every allocation and poll takes the slow path */

    _Atomic uint32_t state;
    _Atomic uint32_t wakings; /* how often it has left a safe region */
    list_node link;
    uint32_t id;
    bool is_background;  /* the library started this thread; it is no mutator */
    root_segment roots;  /* the first segment, whose entries follow this record */
    size_t mapped_bytes; /* of this record and that segment */

    thread_stacks stacks;

    old_allocator fixed; /* for objects that never move */
    char *fixed_end;     /* of its TLAB, or NULL if that allocator holds no hole */
    old_allocator old;   /* for objects that are born old; a TLAB in old space is a part of its hole */
    satb_buffers satb;
    remembering_buffer remembered; /* last, because it is large and a pause seldom reads all of it */
};

/* These assert that the record is the calling thread's own, and that the thread is running or in a safe
 * region. A pause's leader counts as running. */
#define ASSERT_OWN_THREAD(t) PRECONDITION(own thread, caller_has_id((t)->id))
#define ASSERT_RUNNING(t)                                                                                    \
    (ASSERT_OWN_THREAD(t), PRECONDITION(running, thread_own_state(t) == THREAD_RUNNING),                     \
     INVARIANT(stopped, !(t)->world->is_stopped || caller_leads_pause()))
#define ASSERT_SAFE(t)                                                                                       \
    (ASSERT_OWN_THREAD(t), PRECONDITION(in a safe region, thread_own_state(t) == THREAD_SAFE))

static inline uint32_t thread_own_state(const rgc_thread *t) {
    return atomic_load_explicit(&t->state, memory_order_relaxed);
}

static inline rgc_thread *thread_of(list_node *link) {
    return CONTAINER_OF(link, rgc_thread, link);
}

void world_init(mutator_world *world, const object_space *space, unsigned cpus, telemetry *stream);

void thread_enter_safe(rgc_thread *t);
void thread_leave_safe(rgc_thread *t);

static inline bool world_is_stopping(const mutator_world *world) {
    return atomic_load(&world->epoch) & 1;
}

/* A yield point: if a stop is requested, waits for it to end, and may serve as a worker meanwhile. */
void thread_yield(rgc_thread *t);

/* Makes the thread's next allocation or poll take the slow path. */
static inline void thread_arm_poll(rgc_thread *t) {
    __atomic_store_n(&t->fast.limit, 0, __ATOMIC_SEQ_CST);
}

/* Sets the caller's own limit, which disarms its poll unless a stop is requested or it stays armed. */
static inline void thread_set_limit(rgc_thread *t, uintptr_t limit) {
    ASSERT_RUNNING(t);
    __atomic_store_n(&t->fast.limit, limit, __ATOMIC_SEQ_CST);
    if (UNLIKELY(world_is_stopping(t->world) || t->keeps_poll_armed)) thread_arm_poll(t);
}

/* Stops every thread but `caller`, which is a running thread or NULL. Records in `pause` when the stop began
 * and which thread came last. False if another thread's stop came first, which is then over, or if the
 * threads had not stopped by the deadline. */
bool world_stop(mutator_world *world, rgc_thread *caller, uint64_t deadline_ns, rgc_pause *pause);
void world_release(mutator_world *world);

/* What a thread's inline barrier takes for `marking`. */
static inline bool world_wants_slow_satb(const mutator_world *world) {
    return world->marking || world->audits_stores || world->counts_stores;
}

/* In a pause: turns the SATB barrier of every thread on or off. */
void world_set_marking(mutator_world *world, bool marking);

typedef struct {
    unsigned running;
    uint32_t wakings;
} mutator_activity;

/* Counts the running mutators, and their exits from safe regions. The caller is in a safe region. */
mutator_activity world_activity(mutator_world *world);

/* In the child of a fork, while the world is stopped: forgets the threads that were waiting or working. */
void world_after_fork(mutator_world *world);
