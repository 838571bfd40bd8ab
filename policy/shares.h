/* How the room in g1's heap is divided, as each controller sees it. From the bottom up:
 *
 *   live data | garbage and holes, in which a cycle has its runway | the young generation | the reserve
 *
 * All above the live data and below the reserve is the slack. This is only arithmetic. */
#pragma once

#include "policy/cycle_plan.h"

typedef struct {
    size_t limit_bytes, capacity_bytes, reserve_bytes;
    size_t live_bytes;                   /* at the last marking */
    size_t old_region_bytes, hole_bytes; /* the holes lie in those regions */
    size_t survivor_bytes, free_bytes;
} heap_figures;

typedef struct {
    size_t free_bytes; /* of the regions that the young generation can have now */
    size_t most_bytes; /* that it can have once old space is defragmented */
    size_t live_bytes, slack_bytes;
    bool can_grow;
    bool is_all_holes; /* there is room, but no region for eden */
} young_room;

/* The free regions that are kept for evacuation. */
size_t reserve_regions_for(const heap_figures *heap, size_t region_bytes);

young_room young_room_in(const heap_figures *heap, const cost_model *costs);

/* The three below take the bytes of free regions that the young generation wants. The caller fills in what
 * enters old space. */
old_space old_space_in(const heap_figures *heap, size_t wanted_bytes);

/* What is missing of those regions and the reserve, as far as one cycle should free it. */
size_t missing_free_bytes(const heap_figures *heap, size_t wanted_bytes, bool has_eden);

/* The room that the cycle under way has left. */
size_t runway_left(const heap_figures *heap, size_t wanted_bytes);
