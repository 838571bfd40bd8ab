/* What g1 does when the heap is full. Before it compacts, the allocating thread stalls: it works on the cycle
 * and runs the mixed pauses, while the other threads go on. */
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/g1/g1.h"
#include "collectors/pacing.h"
#include "collectors/requests.h"
#include "collectors/room.h"
#include "regions/large.h"

static bool needs_holes(const room_search *search) {
    return search->gc->tlabs_are_old || search->request.is_fixed;
}

static bool waits_for_sweep(const room_search *search) {
    const collector *gc = search->gc;
    return needs_holes(search) && cycle_withholds_holes(gc) &&
           collector_may_pretenure(gc, search->request.bytes);
}

/* Lazy sweeping (Handbook, section 2.5). The allocation is then tried again. */
static bool sweep_some(room_search *search) {
    unsigned idle_steps = 0;
    do cycle_drive(search->gc, search->thread, RGC_SLICE_ASSIST, &idle_steps);
    while (idle_steps && cycle_withholds_holes(search->gc));
    return true;
}

static bool cycle_could_help(const room_search *search) {
    return !search->gc->eden_is_gone && !heap_is_nearly_all_live(search->gc);
}

/* Each sweep brings back the holes that were too small, so they count only if one fits. */
static bool holes_have_grown(const room_search *search, size_t beyond_bytes) {
    const hole_offers *holes = &search->gc->parts.holes;
    bool is_fixed = search->request.is_fixed;
    size_t bytes = bytes_in_hole(search->request.bytes, is_fixed);
    return needs_holes(search) && holes_bytes(holes, false) > beyond_bytes &&
           holes_largest(holes) >= bytes_sure_to_fit(bytes, is_fixed);
}

/* Finishes the cycle under way and then a fresh one, unless room comes sooner. */
static bool stall(room_search *search) {
    collector *gc = search->gc;
    rgc_thread *t = search->thread;
    heap_parts *parts = &gc->parts;
    size_t bytes = search->request.bytes;
    if (!search->has_stalled) search->fulls_before_stall = gc->counts.full_pauses;
    search->has_stalled = true;
    uint64_t start_ns = now_ns(), started = gc->cycle.started,
             allocated = LOAD_RELAXED(&parts->young.allocated_bytes);
    bool had_room = eden_has_room(&parts->young); /* if so, the system has refused the memory */
    size_t hole_bytes = holes_bytes(&parts->holes, false) + parts->space.region_bytes;
    bool found = false;
    for (unsigned idle_steps = 0; !found && gc->cycle.started <= started + 1 &&
                                  collector_reclaim_step(gc, t, started, RGC_CAUSE_HEAP_FULL, &idle_steps);) {
        if (extent_has_room(gc, bytes)) {
            found = true;
        } else if (is_large(&parts->space, bytes)) {
            collector_part(t)->reserved = large_reserve(&parts->space, bytes, parts->young.reserve_regions);
            collector_part(t)->reserved_bytes = bytes;
            found = collector_part(t)->reserved != NULL;
            g1_of(gc)->candidates.wanted_run_regions = found ? 0 : bytes / parts->space.region_bytes + 1;
        } else { /* room that another thread has taken is progress too */
            found = (eden_has_room(&parts->young) && !had_room) || holes_have_grown(search, hole_bytes) ||
                    LOAD_RELAXED(&parts->young.allocated_bytes) > allocated;
        }
    }
    report_stall(gc, t, start_ns);
    return found;
}

/* Other threads may have promoted objects during the stall, and so broken up the run of free
 * regions again. */
static bool free_regions_are_divided(const room_search *search) {
    const object_space *space = &search->gc->parts.space;
    size_t bytes = search->request.bytes;
    return search->has_stalled && is_large(space, bytes) && bytes < space_free_bytes(space);
}

static bool has_stalled(const room_search *search) {
    return search->has_stalled;
}

/* During the stall, another thread may have compacted the heap or refilled eden. And the allowance for
 * objects that are born old may have been used up, or set by a pause that did not know of this one. */
static bool look_again(room_search *search) {
    collector *gc = search->gc;
    bool was_compacted = gc->counts.full_pauses != search->fulls_before_stall;
    size_t bytes = search->request.bytes;
    if ((was_compacted && !is_large(&gc->parts.space, bytes)) || has_room(&search->stop)) return true;
    if (gc->parts.young.eden_bytes) return young_pause_makes_room(&search->stop, MUST_TRACE);
    return !collector_may_pretenure(gc, bytes) && young_pause_makes_room(&search->stop, 0);
}

const room_step g1_room_steps[] = {
    {sweep_some, .applies = waits_for_sweep},
    {room_by_young_pause, .in_pause = true},
    {stall, .applies = cycle_could_help},
    {stall, .applies = free_regions_are_divided},
    {look_again, .in_pause = true, .applies = has_stalled},
    {room_by_compaction, .in_pause = true},
    {0},
};
