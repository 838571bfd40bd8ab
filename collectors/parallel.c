/* parallel: serial's design on many threads, with a young generation that sizes itself for throughput. */
#include "collectors/classic.h"
#include "collectors/full.h"

/* How much of a new sample enters the history, and the margin on the survivor space. */
#define SAMPLE_WEIGHT 0.4
#define SURVIVOR_MARGIN 1.5

static void remember_scavenge(const stop *s, const scavenge *done) {
    adaptive_history *history = &s->gc->history;
    double weight = history->mutator_ns > 0 ? SAMPLE_WEIGHT : 1;
    history->pause_ns += ((double)(s->clock.since_ns - s->pause.start_ns) - history->pause_ns) * weight;
    history->mutator_ns += ((double)done->mutator_ns - history->mutator_ns) * weight;
    history->survived_bytes +=
        ((double)done->survived_bytes * SURVIVOR_MARGIN - history->survived_bytes) * weight;
    history->overflowed =
        s->gc->heap.young.survivor_bytes + s->gc->heap.space.region_bytes / 2 > s->gc->survivor_limit &&
        s->event.promoted_bytes;
}

/* The young generation may grow into what old space does not need yet, and the heap up to its limit. */
static void adapt(collector *gc, unsigned threshold) {
    const heap_config *config = &gc->heap.config;
    size_t old_bytes = gc->heap.space.old_count * gc->heap.space.region_bytes,
           limit_bytes = space_bytes(&gc->heap.space);
    size_t max_young_bytes =
        config->young_bytes ? config->young_bytes
                            : MIN(young_generation_bytes(config, limit_bytes), (limit_bytes - old_bytes) / 2);
    young_sizes sizes = adapt_young(config, gc->sizes, max_young_bytes, &gc->history);
    gc->capacity_bytes = MIN(MAX(gc->old_limit + young_total(sizes), config->min_heap_bytes), limit_bytes);
    classic_set_sizes(gc, sizes);
    if (config->adaptive_survivors)
        gc->tenuring_threshold = adapt_tenuring_threshold(config, threshold, &gc->history);
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    (void)needs;
    collector *gc = s->gc;
    if (!classic_may_scavenge(s, MIN_HOLE_BYTES)) {
        collect_full(s, RGC_CAUSE_PROMOTION_GUARANTEE, false);
        return;
    }
    unsigned threshold = gc->tenuring_threshold;
    scavenge done = classic_scavenge(s, cause, false);
    remember_scavenge(s, &done);
    if (gc->heap.config.adaptive_sizes && !done.promotion_failed) adapt(gc, threshold);
    classic_finish(s, &done);
    if (done.promotion_failed) collect_full(s, RGC_CAUSE_PROMOTION_FAILURE, false);
}

const recipe parallel_recipe = {classic_resize, collect_young, .marks_concurrently = false};
