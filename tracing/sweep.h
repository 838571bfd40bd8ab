/* Sweeping the snapshot's regions once marking and reference processing are over, on any running thread.
 *
 * It is a bitmap sweep (Handbook, chapter 2), and reads no object. It counts what lives, frees the empty
 * regions, and offers the gaps of the others as holes. Remark has withdrawn their earlier holes, so nothing
 * is put into a region until it is swept. The marks are cleared in a pass of their own, since the rebuild may
 * need them first. */
#pragma once

#include "tracing/parts.h"

/* Both return true when no region is left to claim. The cursor starts at 0. Sweeping adds to `*live_bytes`
 * atomically, and clearing takes each region out of the snapshot. */
bool sweep_step(heap_parts *parts, const slice *turn, size_t *cursor, size_t *live_bytes);
bool clear_marks_step(heap_parts *parts, const slice *turn, size_t *cursor);
