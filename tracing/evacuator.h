/* What the files of evacuation share: evacuate.c leads, evacuate_copy.c is the workers' loop, evacuate_weak.c
 * decides what weak holders keep, and evacuate_commit.c makes the result last or undoes it.
 *
 * Invariant (undo): until the commit, the only changes outside the copies are the first words of reached
 * objects and the edges that led to them, and with a budget each is logged before it is made. */
#pragma once

#include "tracing/evacuate.h"

typedef struct {
    heap_parts *heap;
    const evacuation_plan *plan;
    rgc_thread *leader;
    uint64_t start_ns;
    phase_clock *clock;
    packet *slots, *cards; /* the log, as the pause found it */
    packet *holders;       /* the leader's: those whose fate is being decided */
    waiting_table waiting; /* likewise */
    unsigned workers;      /* that have joined */

    /* All atomic. */
    size_t tickets;
    size_t survivor_room;
    bool out_of_time, out_of_room, overflowed;
    work_pool pool;
} evacuation;

/* Fewer hold the budget more exactly and feed idle workers sooner; more read the clock less often. */
enum { OBJECTS_PER_CHECK = 256 };

typedef struct evacuator {
    _Alignas(CACHE_LINE) evacuation *job;
    heap_parts *heap;
    bool shared;   /* others may reach the same object */
    bool undoable; /* there is a budget */
    bool watching; /* ephemerons are waiting for keys */
    unsigned tenuring_threshold;
    int until_check;
    uint64_t deadline_ns;

    char *survivor_top, *survivor_limit, *survivor_end;
    region *survivor_regions;
    old_allocator *old;
    bool old_is_full;

    packet *undo_objects; /* a reference in the high half, and the second half of its first word */
    packet *undo_edges;   /* pairs of an edge and the reference that it held */
    packet *slots;        /* the next pause's log */
    packet *unsorted;     /* slots that refer into chosen regions */
    packet *holders;      /* whose referent is being evacuated */
    bool lost_slot;

    size_t slots_read, slots_to_kept;
    size_t copied_bytes[2][RGC_MAX_AGE + 1]; /* by whether they stay young, and their age until now */
    work_stack stack;
    uintptr_t unneeded_undo[OBJECTS_PER_CHECK]; /* writing here is quicker than asking whether to */
} evacuator;

/* Visits the regions that are being evacuated: the young ones, then the old. */
#define EACH_FROM_REGION(from, job)                                                                          \
    for (int from##_list = 0; from##_list < 2; from##_list++)                                                \
        for (region *from = from##_list ? (job)->plan->old_regions : (job)->heap->young.regions; from;       \
             from = from->next)

/* Where an object is after this pause, or 0 if it has not been reached. */
static inline reference reached_at(const space *heap, reference target) {
    if (!(flags_at(&heap->lens, target) & REGION_FROM)) return target;
    const half_word *header = header_of(object_at(&heap->lens, target));
    return *header & HEADER_FORWARDED ? header[1] : *header & HEADER_KEPT ? target : 0;
}

/* Leaves the worker's current survivor region walkable. */
static inline void survivor_region_close(evacuator *w) {
    if (!w->survivor_regions) return;
    fill_gap(w->survivor_top, w->survivor_end);
    w->survivor_regions->used_bytes =
        (uint32_t)(w->survivor_top - region_start(&w->heap->space, w->survivor_regions));
}

/* evacuate_copy.c */

/* These leave the object's fields on the stack. */
void evacuate_object(evacuator *w, reference target);
void evacuate_pinned(evacuator *w, char *object);
void evacuate_root(evacuator *w, edge root);
void evacuate_field(evacuator *w, edge field);

/* Remembered slots, or the entries of a remembered set. */
void evacuate_slots(evacuator *w, const uintptr_t *entries, size_t count, bool of_remset);
void evacuate_card(evacuator *w, edge card);

/* Logs an old field for later pauses, if what it now refers to needs that. */
void remember_evacuated(evacuator *w, edge field, reference target);

/* These return false when time has run out. The second is for the leader alone, and leaves nothing undone. */
bool evacuator_drain(evacuator *w);
bool evacuator_finish(evacuator *w);

/* evacuate_weak.c; by the leader alone */

/* Traces what ephemerons and finalisers keep. False when time has run out. */
bool evacuate_weakly_held(evacuator *w);

/* The first comes while the forwarding words can be read, and the second once the regions are relabelled. */
void update_weakly_held(evacuator *w);
void clear_dead_holders(evacuation *job);

/* evacuate_commit.c */
void evacuation_commit(evacuation *job, evacuation_result *result);
void evacuation_undo(evacuation *job);
