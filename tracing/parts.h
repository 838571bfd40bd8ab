/* The parts of one heap, from which the algorithms and then the collectors are put together. */
#pragma once

#include "barriers/remsets.h"
#include "base/clock.h"
#include "base/records.h"
#include "regions/anchors.h"
#include "regions/extents.h"
#include "safepoints/roots.h"
#include "tracing/waiting.h"

/* How far reference processing has come since remark; see references.h. */
typedef enum {
    FIELDS_ARE_EXACT,
    BEFORE_FINALIZER_MARKING,
    IN_FINALIZER_MARKING,
    AFTER_FINALIZER_MARKING
} weak_phase;

/* Weak fields are spread over this many locks, so that their readers seldom meet. */
enum { VERDICT_LOCKS = 32 };

typedef struct {
    spin_lock lock;
    char padding[CACHE_LINE - sizeof(spin_lock)];
} padded_lock;

/* See weak.h. */
typedef struct {
    padded_lock verdict_locks[VERDICT_LOCKS];
    spin_lock queue_lock;      /* guards the fields of every queue */
    _Atomic uint32_t enqueued; /* counts the references enqueued; waiting threads sleep on it */
    _Atomic unsigned waiters;
    _Atomic weak_phase phase;
    packet *old_weak_refs; /* old weak references with a young referent; only pauses use it */
    size_t cleared;        /* atomic */
} weak_state;

/* See mark.h. */
typedef struct {
    work_pool pool;
    packet_queue weak_refs; /* references and ephemerons, met while their referent was unmarked */
    packet_queue phantoms;  /* the phantom references among them, until finalisable objects are marked */
    spin_lock waiting_lock;
    waiting_table waiting;
    size_t anchor_cursor;
    size_t grey_cursor;            /* atomic: where the last marker stopped looking */
    anchor_strength root_strength; /* of the anchors that are being traced from */
    bool for_compaction;
    uint32_t number;      /* counts the markings */
    bool takes_revived;   /* set in a pause, once all but the revived referents is marked */
    size_t marked_bytes;  /* atomic; racing markers may count an object twice */
    size_t strong_bytes;  /* marked_bytes at the moment when takes_revived was set */
    uint64_t soft_cutoff; /* a soft reference that was last used earlier is treated as weak */
    uint64_t oldest_soft; /* atomic: the earliest last use of a soft reference that kept its referent */
} marking_state;

/* A bit of a block's entry in `offsets`; see compact_plan.h. */
#define BLOCK_STAYS (UINT32_C(1) << 31)

/* What the tracers keep about a region. */
typedef struct {
    char *compact_from;      /* where its compaction starts; NULL once its objects have moved */
    uint32_t ambiguous_pins; /* in the last collection set that it was in; a long object counts as several */
    bool has_kept;           /* some of its objects survive this pause in place */
    bool had_pins;           /* when it was last swept */
    bool withholds_holes;    /* since it was chosen as a candidate */
} region_notes;

typedef struct {
    object_space space;
    region_notes *notes; /* by region */
    young_generation young;
    hole_offers holes;
    old_allocator *promoters; /* one for each worker */
    extent_space extents;
    anchor_set anchors;
    record_store records; /* of all anchors */
    satb_queues satb;
    remembering_state remembering;
    pause_backlog backlog;
    remembered_sets remsets;
    mutator_world world;
    root_set roots;
    weak_state weak;
    marking_state marking;
    struct evacuator *evacuators; /* one for each worker */
    size_t external_bytes;        /* atomic; see rgc_external_adjust */
    packet_store packets;
    metadata meta;
    telemetry *telemetry;
    struct {
        void (*handler)(const char *message, void *context);
        void *context;
    } on_fault;                      /* see verify.h */
    struct stale_watch *stale_watch; /* see verify_stale.c; NULL without `verify` */
    struct store_audit *store_audit; /* see verify_stores.c; NULL without `verify` */
    heap_config config;
} heap_parts;

static inline region_notes *notes_of(const heap_parts *parts, const region *of) {
    return &parts->notes[index_of(&parts->space, of)];
}

/* The parts are zeroed, but for `config` and `meta`. After a failure they can still be destroyed. */
bool parts_init(heap_parts *parts);
void parts_destroy(heap_parts *parts);

/* Takes what the thread's two barriers have recorded. */
void parts_take_buffers(heap_parts *parts, rgc_thread *t);

/* Gives up the rest of a TLAB in old space, and remembers what its objects refer to. */
void parts_retire_old_tlab(heap_parts *parts, rgc_thread *t);

/* Enters the objects that the thread has put into old space in the heap's counts. */
void parts_report_born_old(heap_parts *parts, rgc_thread *t);

/* Does both for its TLAB of fixed objects, whose fields have been remembered at birth. */
void parts_retire_fixed_tlab(heap_parts *parts, rgc_thread *t);

/* The bytes in holes that promotion can use. The caller is running, or in a pause. */
size_t parts_hole_bytes(const heap_parts *parts, bool only_roomy);

/* Takes the barriers' records and the thread's TLAB, and returns the TLAB's unused bytes. */
size_t parts_take_from_thread(heap_parts *parts, rgc_thread *t);

/* From any thread. The count stops at 0 and at SIZE_MAX. */
void parts_adjust_external(heap_parts *parts, size_t added_bytes, size_t released_bytes);

/* Raises the peaks of what remembering takes to its present size. Only one thread at a time writes `peaks`.
 */
void parts_note_remembered(const heap_parts *parts, rgc_stats *peaks);

/* One increment of work that can be broken off. It contains no safepoint, and when it ends the thread holds
 * no work that others cannot take. */
typedef struct {
    rgc_thread *thread;
    uint64_t deadline_ns; /* by the work clock */
    bool in_pause;        /* otherwise it also ends when a stop is requested */
} slice;

/* `price_ns` is that of the work since the last call; see base/work_clock.h. */
static inline bool slice_is_over(const slice *turn, uint64_t price_ns) {
    mutator_world *world = turn->thread->world;
    work_clock_charge(&world->clock, price_ns);
    return (!turn->in_pause && world_is_stopping(world)) ||
           (turn->deadline_ns != NO_DEADLINE && work_clock_ns(&world->clock) >= turn->deadline_ns);
}

/* Runs a task on the pause's gang, and reports each worker's time. */
unsigned parts_run_workers(heap_parts *parts, unsigned workers, rgc_phase phase, gang_task *task,
                           void *context);

/* Splits the time of a pause into its phases. */
typedef struct {
    uint64_t since_ns;
    uint64_t *phase_ns;
} phase_clock;

static inline void phase_ends(phase_clock *clock, rgc_phase phase) {
    uint64_t now = now_ns();
    clock->phase_ns[phase] += now - clock->since_ns;
    clock->since_ns = now;
    WHEN_COUNTING(count_serial_step(rgc_phase_name(phase)));
}
