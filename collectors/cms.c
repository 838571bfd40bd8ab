/* cms: a parallel young generation, and an old one that is marked and swept beside the mutators. Old objects
 * stay in place and promotion fills the holes between them, until a compaction is the only way on. */
#include "collectors/classic.h"
#include "collectors/cycle.h"
#include "collectors/full.h"

/* A smaller hole may not take the next promoted object, so the guarantee does not count it. */
enum { GUARANTEED_HOLE_BYTES = 128 };

static old_space view_old_space(const collector *gc) {
    return (old_space){.capacity_bytes = gc->old_limit,
                       .old_bytes = collector_old_footprint(gc, GUARANTEED_HOLE_BYTES),
                       .live_bytes = gc->counts.live_bytes,
                       .next_promotion_bytes = (size_t)(2 * gc->average_promoted_bytes)};
}

static bool should_start_marking(const collector *gc, const old_space *old) {
    int percent = gc->heap.config.initiating_percent;
    if (percent >= 0) return gc->heap.space.old_bytes * 100 >= old->capacity_bytes * (size_t)percent;
    return cycle_is_due(&gc->cycle.model, old);
}

/* With no compaction to resize it, old space follows the live bytes that each cycle finds. */
static void follow_live_bytes(collector *gc) {
    size_t wanted = classic_capacity(&gc->heap.config, gc->counts.live_bytes);
    gc->capacity_bytes = MIN(MAX(gc->capacity_bytes, wanted), space_bytes(&gc->heap.space));
    classic_set_sizes(gc, gc->sizes);
}

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    collector *gc = s->gc;
    bool in_cycle = gc->cycle.stage != IDLE;
    follow_live_bytes(gc);
    if (!classic_may_scavenge(s, GUARANTEED_HOLE_BYTES)) {
        collect_full(s, in_cycle ? RGC_CAUSE_CONCURRENT_MODE_FAILURE : RGC_CAUSE_PROMOTION_GUARANTEE, false);
        return;
    }
    bool starts_marking = !in_cycle && (gc->marking_is_due || needs & MUST_START_MARKING);
    scavenge done = classic_scavenge(s, cause, starts_marking);
    old_space old = view_old_space(gc);
    if (starts_marking && !done.promotion_failed) cycle_start(s, &old);
    gc->marking_is_due = gc->cycle.stage == IDLE && should_start_marking(gc, &old);
    cycle_set_pace(gc, old.old_bytes);
    classic_finish(s, &done);
    if (done.promotion_failed) collect_full(s, RGC_CAUSE_PROMOTION_FAILURE, false);
    cycle_mark_now_if_asked(s);
}

const recipe cms_recipe = {classic_resize, collect_young, .marks_concurrently = true};
