/* The one stream of events from which every log, recording and statistic is made.
 *
 * Times are on CLOCK_MONOTONIC. Listeners run after the threads are released, on any thread, and may call
 * only rgc_heap_stats and the naming functions here. Calls for one heap never overlap, and all events so far
 * have been reported when rgc_collect or rgc_heap_destroy returns. */
#ifndef RGC_EVENTS_H
#define RGC_EVENTS_H

#include "rgc/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    RGC_PAUSE_YOUNG,
    RGC_PAUSE_INITIAL_MARK, /* starts marking; under g1 it is a young pause too, under cms it follows one */
    RGC_PAUSE_MIXED,
    RGC_PAUSE_REMARK,
    RGC_PAUSE_CLEANUP,
    RGC_PAUSE_FULL,
    RGC_PAUSE_OTHER /* collects nothing: a census, a fork */
} rgc_pause_kind;

typedef enum {
    RGC_CAUSE_ALLOCATION,       /* eden is full; without one, the planned bytes are allocated */
    RGC_CAUSE_LARGE_ALLOCATION, /* no room for a large object */
    RGC_CAUSE_REMEMBERED,       /* the backlog, such as remembered fields, is all that one pause can take */
    RGC_CAUSE_EXPLICIT,         /* rgc_collect */
    RGC_CAUSE_CYCLE,            /* the concurrent cycle needs it */
    RGC_CAUSE_PROMOTION_GUARANTEE,
    RGC_CAUSE_PROMOTION_FAILURE,
    RGC_CAUSE_CONCURRENT_MODE_FAILURE,
    RGC_CAUSE_HEAP_FULL, /* the last resort before an allocation is refused */
    RGC_CAUSE_METASPACE,
    RGC_CAUSE_EXTERNAL, /* rgc_external_adjust */
    RGC_CAUSE_IDLE,
    RGC_CAUSE_STRESS,
    RGC_CAUSE_INSPECTION,
    RGC_CAUSE_FORK
} rgc_cause;

/* Every stop of the world, from the request to stop until the threads are released. When one stop holds
 * several collections, the kind and the cause are those of the last. */
typedef struct {
    uint64_t start_ns, duration_ns, time_to_safepoint_ns;
    rgc_pause_kind kind;
    rgc_cause cause;
    uint32_t last_thread; /* the system's id of the last thread to stop */
} rgc_pause;

typedef enum {
    RGC_PHASE_PREPARE,
    RGC_PHASE_ROOTS,
    RGC_PHASE_REMEMBERED,
    RGC_PHASE_COPY,
    RGC_PHASE_UNDO,
    RGC_PHASE_MARK,
    RGC_PHASE_WEAK,
    RGC_PHASE_SWEEP,
    RGC_PHASE_REBUILD,
    RGC_PHASE_PLAN,
    RGC_PHASE_COMPACT,
    RGC_PHASE_CLEAR,
    RGC_PHASE_RELEASE,
    RGC_PHASE_COUNT
} rgc_phase;

/* Used bytes count every object not yet found dead. The survivor capacity is that of one space. */
typedef struct {
    size_t eden_bytes, survivor_bytes, old_bytes;
    size_t eden_capacity, survivor_capacity, old_capacity;
    size_t metaspace_bytes, metaspace_capacity;
    size_t committed_bytes; /* without metadata */
    size_t eden_regions, survivor_regions, old_regions, large_regions;
    size_t free_list_bytes, largest_free_chunk; /* holes between old objects that can be filled again */
} rgc_occupancy;

typedef enum {
    RGC_GUARANTEE_UNASKED,     /* no guarantee was asked for, as under g1 */
    RGC_GUARANTEE_WHOLE_YOUNG, /* old space can take the whole young generation */
    RGC_GUARANTEE_AVERAGE,     /* old space can take the average promotion */
    RGC_GUARANTEE_REFUSED      /* old space has too little room, so the collection is a full one */
} rgc_guarantee;

/* Why eden has the size that it has until the next pause. */
typedef enum {
    RGC_EDEN_UNDECIDED, /* by this collection */
    RGC_EDEN_FOR_GOAL,  /* a larger one would miss the pause goal */
    RGC_EDEN_FOR_SPEED, /* it grows while pauses are costly, and shrinks while they are negligible */
    RGC_EDEN_FOR_ROOM,  /* old space needs the rest of the heap */
    RGC_EDEN_IMPOSED,   /* an option or a policy hook has set it */
    RGC_EDEN_ON_TRIAL,  /* there was none, and copying is being tried again */
    RGC_EDEN_NONE       /* copying does not pay, so objects are born in old space */
} rgc_eden_reason;

/* Why a collection has started a cycle. */
typedef enum {
    RGC_MARKING_NOT_STARTED,
    RGC_MARKING_FOR_ROOM,    /* a later one would not end before old space is full */
    RGC_MARKING_FOR_EDEN,    /* eden's lack of free regions has cost more than a cycle does */
    RGC_MARKING_FOR_READERS, /* reads of weak references have kept much garbage alive */
    RGC_MARKING_OVERDUE,     /* there has been none for long */
    RGC_MARKING_IMPOSED,     /* by an option or a policy hook */
    RGC_MARKING_REQUESTED    /* the collection's cause says by what */
} rgc_marking_reason;

/* What g1's policy decided in one collection, and why. It is zero under the other collectors. */
typedef struct {
    rgc_eden_reason eden;
    rgc_marking_reason marking;
    size_t period_bytes; /* to be allocated until the next pause */
    /* The threads' time for the eden just collected, and the estimate for having none; 0 if not compared. */
    uint64_t with_eden_ns, without_eden_ns;
    /* At cleanup: the free regions that are lacking, and the number of candidates chosen to free them. */
    size_t missing_bytes, candidates;
} rgc_decision;

enum { RGC_MAX_AGE = 15 };

/* The work of one collection inside a stop. It comes before the stop's own event. */
typedef struct {
    uint64_t id; /* GC(id) in the log; concurrent cycles draw from the same numbers */
    uint64_t start_ns, duration_ns;
    uint64_t predicted_ns;              /* 0 where nothing was predicted */
    uint64_t user_ns, system_ns;        /* CPU time of the process; measured only for a log or a recording */
    uint64_t phase_ns[RGC_PHASE_COUNT]; /* on the thread that ran the pause */
    rgc_pause_kind kind;
    rgc_cause cause;
    unsigned workers;
    rgc_occupancy before, after;
    size_t live_bytes; /* as of the last marking or full collection */
    size_t copied_bytes, promoted_bytes, remembered_slots, old_regions_taken;
    bool promoted_in_place; /* the young regions were relabelled, untraced */
    bool evacuation_failed;
    unsigned tenuring_threshold, max_tenuring_threshold; /* for the next young pause */
    size_t desired_survivor_bytes;
    size_t age_bytes[RGC_MAX_AGE + 1];
    rgc_guarantee guarantee;
    size_t guarantee_room_bytes, average_promoted_bytes; /* what that answer was based on */
    size_t references_cleared, types_unloaded;
    rgc_decision decision;
} rgc_collection_event;

/* A finished phase of a concurrent cycle, or with RGC_PHASE_COUNT the whole cycle. */
typedef struct {
    uint64_t id;
    uint64_t start_ns, duration_ns;
    rgc_phase phase;
    bool aborted; /* a full collection cut the cycle short */
    size_t live_bytes;
    rgc_occupancy after;
} rgc_cycle_event;

typedef enum {
    RGC_SLICE_ASSIST,     /* a mutator did concurrent work */
    RGC_SLICE_STALL,      /* a mutator waited for memory; pauses may lie inside */
    RGC_SLICE_BACKGROUND, /* a thread of the library did concurrent work */
    RGC_SLICE_WORKER      /* a thread worked inside a pause */
} rgc_slice_kind;

typedef struct {
    uint64_t start_ns, duration_ns;
    rgc_slice_kind kind;
    rgc_phase phase;
    uint32_t thread; /* the system's id */
} rgc_slice_event;

typedef enum {
    RGC_REGION_FREE,
    RGC_REGION_EDEN,
    RGC_REGION_SURVIVOR,
    RGC_REGION_OLD,
    RGC_REGION_LARGE,
    RGC_REGION_CHOSEN, /* a candidate: old, and waiting for a mixed pause */
    RGC_REGION_TAKEN   /* old, and in this collection's collection set */
} rgc_region_kind;

typedef struct {
    uint8_t kind;         /* an rgc_region_kind */
    uint8_t live_percent; /* as last marked; 100 if never */
} rgc_region_state;

/* The regions as collection `id` found them, from the lowest to the highest in use. Made only for a
 * recording or an event listener: at mixed and cleanup pauses, and otherwise at intervals. */
typedef struct {
    uint64_t id, time_ns;
    size_t region_bytes, count;
    const rgc_region_state *regions;
} rgc_regions_event;

typedef struct {
    uint64_t time_ns;
    const char *text;
} rgc_warning_event;

/* The last event of a heap. */
typedef struct {
    uint64_t time_ns;
    rgc_occupancy occupancy;
    rgc_stats stats;
    uint64_t refusals; /* allocations that failed for want of memory */
} rgc_end_event;

typedef enum {
    RGC_EVENT_PAUSE,
    RGC_EVENT_COLLECTION,
    RGC_EVENT_CYCLE,
    RGC_EVENT_SLICE,
    RGC_EVENT_REGIONS,
    RGC_EVENT_WARNING,
    RGC_EVENT_END
} rgc_event_kind;

/* Only the member that `kind` names may be read, and only during the listener's call. */
typedef struct {
    rgc_event_kind kind;
    union {
        rgc_pause pause;
        rgc_collection_event collection;
        rgc_cycle_event cycle;
        rgc_slice_event slice;
        rgc_regions_event regions;
        rgc_warning_event warning;
        rgc_end_event end;
    };
} rgc_event;

/* A heap has one listener of each sort; NULL removes it. */
RGC_API void rgc_on_pause(rgc_heap *heap, void (*listener)(const rgc_pause *, void *), void *context);
RGC_API void rgc_on_event(rgc_heap *heap, void (*listener)(const rgc_event *, void *), void *context);

RGC_API const char *rgc_pause_kind_name(rgc_pause_kind kind);
RGC_API const char *rgc_cause_name(rgc_cause cause);
RGC_API const char *rgc_phase_name(rgc_phase phase);
RGC_API const char *rgc_eden_reason_name(rgc_eden_reason reason);
RGC_API const char *rgc_marking_reason_name(rgc_marking_reason reason);

#ifdef __cplusplus
}
#endif

#endif
