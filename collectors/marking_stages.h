/* The stages with which every concurrent cycle begins: SATB marking (Yuasa, 1990), the remark pause, and
 * reference processing. Weak references are cleared, then what finalisers will need is marked, then the
 * destructors run, and then phantom references are cleared and types unloaded. After these stages, the mark
 * bits say what is live. Any running thread may do a slice of them. */
#pragma once

#include "collectors/collector.h"

/* The first rows of a collector's table. */
#define MARKING_STAGES                                                                                       \
    [MARKING] = {RGC_PHASE_MARK, .work = mark_slice, .finish = marking_has_drained, .pause = remark},        \
    [CLEARING_WEAK] = {RGC_PHASE_WEAK, .work = clear_weak_slice, .finish = begin_marking_finalizable},       \
    [MARKING_FINALIZABLE] = {RGC_PHASE_WEAK, .work = mark_slice, .finish = end_marking_finalizable},         \
    [DESTROYING] = {RGC_PHASE_WEAK, .is_needed = has_destructors, .work = destroy_slice},                    \
    [CLEARING_PHANTOMS] = {RGC_PHASE_WEAK, .work = clear_phantoms_slice, .finish = end_reference_processing}

bool mark_slice(collector *gc, const slice *turn);
bool marking_has_drained(collector *gc);
void remark(stop *s);
bool clear_weak_slice(collector *gc, const slice *turn);
bool begin_marking_finalizable(collector *gc);
bool end_marking_finalizable(collector *gc);
bool has_destructors(collector *gc);
bool destroy_slice(collector *gc, const slice *turn);
bool clear_phantoms_slice(collector *gc, const slice *turn);
bool end_reference_processing(collector *gc);

/* For SWEEPING, and for the stage that follows it last. */
bool sweep_slice(collector *gc, const slice *turn);
bool learn_from_sweep(collector *gc);
bool clear_marks_slice(collector *gc, const slice *turn);

/* Follows the collection that has started a cycle. With concurrent=off, it marks in the same stop. */
void remark_now_if_asked(stop *s);
