/* What a collector supplies: one collector_kind, named in table.h. Shared code reaches a collector only
 * through it. docs/contributing.md has the steps for writing one. */
#pragma once

#include "base/profile.h"
#include "tracing/parts.h"

typedef struct collector collector;
typedef struct stop stop;
typedef struct room_search room_search;

/* What the caller of a young collection needs of it. */
enum { MUST_TRACE = 1, MUST_START_MARKING = 2, MUST_BE_THOROUGH = 4, MUST_RECLAIM_OLD = 8 };

/* An index into a collector's table of stages. Every concurrent cycle begins with these; a collector numbers
 * its own on from SWEEPING. See cycle.h. */
typedef unsigned cycle_stage;
enum { IDLE, MARKING, CLEARING_WEAK, MARKING_FINALIZABLE, DESTROYING, CLEARING_PHANTOMS, SWEEPING };

/* One stage of the concurrent cycle. The row of IDLE is for work between cycles, and may be empty. */
typedef struct {
    rgc_phase phase; /* the phase that logs report; neighbouring stages may share one */

    /* Optional. The stage is skipped if this is false; for IDLE, it says whether there is work. */
    bool (*is_needed)(collector *gc);

    /* One slice, beside other threads' slices. True if there was no more work to take. */
    bool (*work)(collector *gc, const slice *turn);

    /* Optional. Run by the last thread to leave, while no other can enter. False if work has turned up. */
    bool (*finish)(collector *gc);

    /* Optional. The pause that ends the stage, by calling cycle_next_stage unless it gives up. */
    void (*pause)(stop *s);
} stage_row;

/* One step toward room for an allocation that has failed. See room.h. */
typedef struct {
    bool (*finds_room)(room_search *search);
    bool in_pause;                              /* neighbouring steps share one stop of the world */
    bool (*applies)(const room_search *search); /* optional */
} room_step;

typedef struct {
    collector_profile profile;
    size_t state_bytes; /* of its private state, which starts zeroed at gc->state */

    /* Sets the first limits of eden and of old space. */
    void (*start)(collector *gc);

    /* Both run in a pause, and a collector that RECLAIMS needs both. after_full sets the limits anew, and is
     * told how much old space held before the full collection. */
    void (*collect_young)(stop *s, rgc_cause cause, unsigned needs);
    void (*after_full)(stop *s, size_t old_bytes_before);

    /* The steps are tried in order until one finds room. The last runs in a pause, and refuses the allocation
     * if it finds none. */
    const room_step *room_steps;

    /* Required of a collector that MARKS_CONCURRENTLY. */
    const stage_row *stages;
    unsigned stage_count;

    /* Optional; in a pause. Gives up the mixed pauses that are due, as old objects are about to move. */
    void (*drop_candidates)(collector *gc);

    /* Optional; from any thread. Corrects the spaces' sizes, as the logs should show them. */
    void (*describe)(const collector *gc, rgc_occupancy *spaces);

    /* A background thread collects, and returns memory, once the program has gone quiet. */
    bool collects_when_idle;
} collector_kind;
