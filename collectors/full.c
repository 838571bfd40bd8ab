/* Runs a full collection and records its outcome, on the leader of the pause; see full.h. */
#include "collectors/full.h"

#include "collectors/cycle.h"
#include "collectors/outside.h"
#include "collectors/stop.h"
#include "regions/quarantine.h"
#include "tracing/compact.h"
#include "tracing/pinned.h"

/* A collection is futile if it leaves less than this share of the heap free, as a divisor. */
enum { FUTILE_DIVISOR = 32 };

/* A worker is woken for this many bytes in use. For fewer, waking it takes longer than it saves. */
#define BYTES_PER_WORKER (1 * MIB)

bool heap_is_nearly_all_live(const collector *gc) {
    size_t limit_bytes = space_bytes(&gc->parts.space);
    return gc->live_bytes > limit_bytes - limit_bytes / FUTILE_DIVISOR;
}

static void record_outcome(const stop *s) {
    collector *gc = s->gc;
    size_t live_bytes = gc->live_bytes;
    bool has_dropped_data = gc->refusals.stands && live_bytes < gc->refusals.live_bytes;
    if (has_dropped_data) gc->refusals.stands = false;
    gc->futile_fulls =
        heap_is_nearly_all_live(gc) && !has_dropped_data ? gc->futile_fulls + (s->request.bytes != 0) : 0;
}

void collect_full(stop *s, rgc_cause cause, bool clears_all_soft) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    cycle_abort(s);
    collection_begin(s, RGC_PAUSE_FULL, cause);
    collection_report_regions(s);
    size_t used_bytes = space_bytes(&parts->space) - space_free_bytes(&parts->space),
           old_bytes = parts->space.old_bytes;
    s->event.workers = parts->config.parallel_full
                           ? (unsigned)CLAMP(used_bytes / BYTES_PER_WORKER, 1, parts->config.workers)
                           : 1;

    bool relocates = quarantine_has_room(&parts->space) && !is_large(&parts->space, s->request.bytes);
    size_t live_bytes =
        compact_heap(parts, s->thread, s->event.workers,
                     clears_all_soft ? UINT64_MAX : collector_soft_cutoff(gc), relocates, &s->clock);
    collector_note_live(gc, live_bytes);
    if (parts->config.generational) pinned_regions_return_to_eden(parts, s->thread, s->event.workers);

    outside_note_major(gc);
    gc->cycle.revivals = (revival_history){0};
    record_outcome(s);
    work_clock_charge(&parts->world.clock, live_bytes / BYTES_COMPACTED_PER_NS);
    gc->young_end_ns = collector_now_ns(gc);
    gc->entered_bytes = gc->born_old_bytes = 0;
    gc->marking_is_due = false;
    gc->kind->after_full(s, old_bytes);
    hooks_apply(s, 0, 0);
    gc->eden_is_gone = true; /* unless the end of the collection finds that it has room */
    s->compacted = true;
    collection_end(s);
}
