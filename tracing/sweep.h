/* Sweeping the snapshot's regions once marking and weak processing are over. Any running thread.
 *
 * It reads only the bitmap. Empty regions are freed; the gaps of a region that will not be evacuated become
 * holes. The holes on offer were all forgotten at remark, so nothing is put into a region before its sweep.
 */
#pragma once

#include "tracing/parts.h"

/* The live_percent of a region that must not be chosen has this bit too. */
enum { UNMOVABLE = 128 };

typedef struct {
    bool evacuates; /* sparse regions are left for mixed pauses */
    size_t cursor;
    size_t live_bytes, freed_regions, kept_regions; /* atomic */
    uint32_t movable_regions[101]; /* atomic: by their live percentage */
} sweep;

/* Returns true when no region is left to claim. */
bool sweep_step(heap_parts *heap, const slice *turn, sweep *state);
