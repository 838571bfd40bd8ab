/* A running collector: a heap's parts, the kind of collector that uses them, and the state that all kinds
 * share.
 *
 * Unless a field says otherwise it is written only in a pause, and so any running thread may read it. */
#pragma once

#include "collectors/hooks.h"
#include "collectors/kind.h"
#include "policy/cycle_plan.h"
#include "policy/revival.h"
#include "tracing/sweep.h"

/* An allocation that has found no room. */
typedef struct {
    size_t bytes;
    bool born_old, is_fixed;
} room_request;

/* The allocations for which no collection could make room. */
typedef struct {
    uint64_t count;
    size_t least_bytes; /* the last refusal also covers any request of at least this size */
    size_t live_bytes;  /* at the last refusal */
    const char *obstacle;
    bool stands; /* until a full collection finds that the program has dropped something */
} refusal_record;

/* The answer of the promotion guarantee, and what it was based on. */
typedef struct {
    rgc_guarantee answer;
    size_t room_bytes, average_promoted_bytes;
} guarantee_record;

/* One stop of the world, as its leader sees it. See stop.h. */
struct stop {
    collector *gc;
    rgc_thread *thread;
    room_request request; /* empty unless an allocation caused it */
    rgc_pause pause;
    rgc_collection_event event; /* of the collection under way */
    phase_clock clock;
    uint64_t began_ns;     /* when the threads had stopped, by the work clock */
    uint64_t cpu_began_ns; /* for cpu_span_end */
    uint64_t gathering_ns; /* spent on dirty cards, and in no event yet */
    bool compacted;
    guarantee_record guarantee; /* the answer that the next collection acts on */
};

/* The state of the concurrent cycle; see cycle.h. */
typedef struct {
    spin_lock lock;
    _Atomic cycle_stage stage; /* changes under the lock with no thread inside, or in a pause */
    unsigned threads_inside;
    size_t cursor;
    uint64_t slice_ns;       /* the longest that a slice may be */
    size_t swept_live_bytes; /* atomic */
    uint64_t id, start_ns, stage_start_ns;
    _Atomic uint64_t started, ended; /* counts; an aborted cycle ends too */
    bool thorough;                   /* this cycle should free all that it can */
    bool is_explicit;                /* the program has asked for it */
    bool was_requested;              /* MUST_START_MARKING started it */
    /* Readers of weak references wait for its marking; see policy/revival.h. */
    bool readers_wait;
    unsigned remarks; /* how many remark pauses this cycle has tried */
    revival_history revivals;

    size_t old_bytes_at_start;
    double predicted_work_ns;
    _Atomic uint64_t work_ns; /* the time spent on this cycle so far */

    /* See pacing.h. The cycle is on schedule if it has done `paced_work_ns`, and `assist_rate` more for each
     * byte allocated beyond `paced_bytes`. */
    double assist_rate;
    uint64_t paced_work_ns, paced_bytes;
} cycle;

/* The kinds of memory outside the heap; see outside.h. */
typedef enum { OUTSIDE_DECLARED, OUTSIDE_METADATA, OUTSIDE_KINDS } outside_kind;

/* The marks from which the growth of one kind is measured. Its fields are accessed atomically. */
typedef struct {
    size_t at_step, at_major; /* the lowest level since the last step, and the last major collection */
    size_t runway_bytes;      /* the growth within which the cycle under way should end */
    uint64_t collections_at_step;
} outside_gauge;

/* The state of the background threads; see background.h. */
typedef struct {
    spin_lock starting;
    _Atomic unsigned count;
    _Atomic uint32_t calls;
    atomic_bool closing, watches_memory, is_asked_to_prefault;
    _Atomic unsigned next_index;
    _Atomic uint64_t cycles_noticed;
    pthread_t threads[MAX_WORKERS];
} background_threads;

/* A thread's record, as the collectors see it. */
typedef struct {
    rgc_thread thread;
    bool serves_outside; /* its next poll has work to do for memory outside the heap */
    char *reserved;      /* the place of the large object that it is about to allocate */
    size_t reserved_bytes;
    _Atomic enum {
        NOT_ZEROED,
        BEING_ZEROED,
        ZEROED
    } reservation; /* a compaction may take it back, once zeroed */
} collector_thread;

static inline collector_thread *collector_part(const rgc_thread *t) {
    return CONTAINER_OF(t, collector_thread, thread);
}

struct collector {
    heap_parts parts;
    const collector_kind *kind;
    void *state; /* private to the kind of collector */
    policy_hooks hooks;

    /* The limits that the kind of collector sets for the mutators, beside those in `young` and `backlog`. */
    size_t capacity_bytes; /* the heap's size, between min-heap and heap */
    size_t survivor_limit;
    size_t born_old_limit; /* objects are born old only until born_old_bytes reaches this */
    size_t born_old_above; /* larger objects are allocated directly in old space */
    unsigned tenuring_threshold;
    bool tlabs_are_old; /* there is no young generation, and every object is born old */
    bool eden_is_gone;  /* no region is free, so small objects are born old, in holes */

    bool reserve_is_firm; /* large objects leave the reserved regions free, even after a compaction */
    bool marking_is_due;  /* the first background thread may also set it, as it runs */

    cost_model costs; /* the thread that ends a sweep may also set its figures for the cycle */
    cycle cycle;
    background_threads background;

    uint64_t next_id;
    uint64_t young_end_ns; /* when the last collection that emptied eden ended, by the work clock */
    uint64_t allocated_at_young;

    /* The thread that ends a sweep may set these two beside the mutators. */
    _Atomic size_t live_bytes;
    _Atomic size_t lingering_bytes; /* of the live bytes; see policy/heap_size.h */

    size_t entered_bytes;  /* into old space, since the last marking began */
    size_t born_old_bytes; /* atomic: since the last young or full collection */
    unsigned futile_fulls; /* consecutive full collections that left next to no room */
    refusal_record refusals;
    outside_gauge outside[OUTSIDE_KINDS];
    size_t types_unloaded;  /* atomic */
    rgc_stats counts;       /* atomic: the pauses, cycles, times, peaks and floating garbage */
    uint64_t region_map_ns; /* when the regions were last reported */
};

/* The collector is zeroed, but for the parts' `config` and `meta`. After a failure it can still
 * be destroyed. */
bool collector_init(collector *gc);

/* Its background threads have ended, and no other thread is attached. */
void collector_destroy(collector *gc);

/* The caller holds the space's lock, or is in a pause. */
rgc_occupancy collector_occupancy(const collector *gc);

/* Any thread may call this at any time. It reads only counters, so the regions of large objects count with
 * their generation. */
rgc_occupancy collector_sample_occupancy(const collector *gc);

static inline bool collector_has(const collector *gc, collector_feature feature) {
    return has_features(&gc->kind->profile, feature);
}

static inline bool has_candidates(const collector *gc) {
    return gc->parts.remsets.are_in_use;
}

/* The time by which the collector decides. */
static inline uint64_t collector_now_ns(const collector *gc) {
    return work_clock_ns(&gc->parts.world.clock);
}

static inline bool is_born_old(const collector *gc, size_t bytes, bool is_fixed) {
    return is_fixed || gc->tlabs_are_old || bytes > gc->born_old_above;
}

/* A pause must call this before it moves old objects other than by a mixed collection. */
static inline void collector_drop_candidates(collector *gc) {
    ASSERT_ALONE_IN_PAUSE();
    if (has_candidates(gc)) gc->kind->drop_candidates(gc);
}

/* Whether an object may be born old without a collection first. */
static inline bool collector_may_pretenure(const collector *gc, size_t bytes) {
    return LOAD_RELAXED(&gc->born_old_bytes) + bytes <= gc->born_old_limit;
}

static inline bool collector_pretenures_in_extent(const collector *gc, size_t bytes) {
    return LOAD_RELAXED(&gc->parts.young.packing_bytes) && suits_extent(&gc->parts.space, bytes);
}

/* An object must not be born old in a region that the rebuild may be scanning. */
static inline extent_request collector_pretenuring_extent(const collector *gc, size_t bytes) {
    return (extent_request){bytes, gc->parts.young.reserve_regions, REGION_UNSCANNED};
}

/* Once a marking is complete, and `live_bytes` are known. */
void collector_note_live(collector *gc, size_t live_bytes);

/* The size that the heap should have for this much data. */
size_t collector_capacity_for(const collector *gc, size_t bytes);

uint64_t collector_soft_cutoff(const collector *gc);

/* From any running thread, outside a pause: returns memory to the system, down to keep_bytes. */
void collector_shrink(collector *gc, rgc_thread *t, size_t keep_bytes);
