/* Finds room for a failed allocation, or refuses it, on the allocating thread; see room.h. */
#include "collectors/room.h"

#include "base/error.h"
#include "collectors/cycle.h"
#include "collectors/full.h"
#include "collectors/stop.h"
#include "regions/large.h"

/* After this many futile full collections in a row, allocations are refused. Allowing more would use the last
 * of the heap, but spend nearly all of the time collecting. */
enum { MAX_FUTILE_FULLS = 2 };

/* Memory beyond the heap's capacity is kept up to this share of it, as a divisor, since the capacity may soon
 * rise again. */
enum { SURPLUS_DIVISOR = 2 };

/* A free region is of no use if the system will not commit it. */
static bool can_take_region(object_space *space) {
    region *taken_region = space_take_region(space);
    if (taken_region) space_release(space, taken_region);
    return taken_region != NULL;
}

bool extent_has_room(collector *gc, size_t bytes) {
    size_t *packing_bytes = &gc->parts.young.packing_bytes;
    if (!suits_extent(&gc->parts.space, bytes) ||
        !extents_have_room(&gc->parts.extents, collector_pretenuring_extent(gc, bytes)))
        return false;
    STORE_RELAXED(packing_bytes, MAX(LOAD_RELAXED(packing_bytes), MAX(bytes, gc->born_old_limit)));
    return true;
}

static bool has_room_in_holes(const stop *s) {
    const hole_offers *holes = &s->gc->parts.holes;
    const room_request *request = &s->request;
    size_t bytes = bytes_in_hole(request->bytes, request->is_fixed);
    return old_allocator_room(holes, request->is_fixed ? &s->thread->fixed : &s->thread->old, bytes) ||
           holes_have_room(holes, bytes, request->is_fixed);
}

static bool has_room_in_regions(const stop *s) {
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    size_t bytes = s->request.bytes;
    bool born_old = is_born_old(gc, bytes, s->request.is_fixed);
    if (born_old && !collector_may_pretenure(gc, bytes)) return false;
    if (is_large(&parts->space, bytes)) {
        bool keeps_reserve = !s->compacted || gc->reserve_is_firm;
        collector_part(s->thread)->reserved =
            large_reserve(&parts->space, bytes, keeps_reserve ? parts->young.reserve_regions : 0);
        collector_part(s->thread)->reserved_bytes = bytes;
        return collector_part(s->thread)->reserved != NULL;
    }
    bool uses_reserve = bytes > gc->born_old_above && !s->request.is_fixed;
    if ((uses_reserve || eden_has_room(&parts->young)) && can_take_region(&parts->space)) return true;
    if (!born_old && eden_has_gaps(&parts->young, bytes)) return true;
    return (born_old || (s->compacted && gc->eden_is_gone)) && has_room_in_holes(s);
}

/* Extents are tried first while objects of this size are being born in them, and otherwise last. */
bool has_room(const stop *s) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    size_t bytes = s->request.bytes;
    bool may_pack = collector_may_pretenure(gc, bytes);
    if (collector_pretenures_in_extent(gc, bytes)) {
        if (may_pack && extent_has_room(gc, bytes)) return true;
        STORE_RELAXED(&gc->parts.young.packing_bytes, 0);
    }
    return has_room_in_regions(s) || (may_pack && extent_has_room(gc, bytes));
}

/* Regions that another thread has reserved for a large object stay in place through a compaction, and may
 * divide the room. So they are taken back for one, and given out again after it. */
static void compact_with_reservations(stop *s) {
    heap_parts *parts = &s->gc->parts;
    bool any = false;
    LIST_EACH(link, &parts->world.threads) {
        rgc_thread *t = thread_of(link);
        if (!collector_part(t)->reserved) continue;
        for (unsigned steps = 0; collector_part(t)->reservation == BEING_ZEROED;) spin_step(&steps);
        collector_part(t)->reservation = NOT_ZEROED;
        large_cancel(&parts->space, collector_part(t)->reserved, collector_part(t)->reserved_bytes);
        any = true;
    }
    if (!any) return;
    collect_full(s, RGC_CAUSE_HEAP_FULL, false);
    space_open_all(&parts->space);
    LIST_EACH(link, &parts->world.threads) {
        rgc_thread *t = thread_of(link);
        if (collector_part(t)->reserved)
            collector_part(t)->reserved = large_reserve(&parts->space, collector_part(t)->reserved_bytes, 0);
    }
}

static bool compaction_made_room(stop *s) {
    const object_space *space = &s->gc->parts.space;
    if (s->gc->futile_fulls >= MAX_FUTILE_FULLS) return false;
    if (has_room(s)) return true;
    if (!is_large(space, s->request.bytes) || s->request.bytes > space_free_bytes(space)) return false;
    compact_with_reservations(s);
    return has_room(s);
}

static bool has_pins(const object_space *space) {
    for (size_t i = 0; i < space->accessible; i++)
        if (space->regions[i].pinned_count || space->regions[i].is_fixed) return true;
    return false;
}

/* Returns the end of the error message: what keeps the object out, if the live bytes alone do not. */
static const char *obstacle_to(const collector *gc, size_t bytes) {
    const object_space *space = &gc->parts.space;
    size_t limit_bytes = space_bytes(space);
    if (gc->live_bytes + bytes + limit_bytes / 16 >= limit_bytes) return "";
    if (space->commit_failed) return ", and the system has no memory for more";
    if (gc->parts.config.young_bytes) return ", and the young generation's size is fixed";
    return has_pins(space) ? ", and pins divide the rest" : ", and too few whole regions are free";
}

bool collector_refusal_stands(const collector *gc) {
    return gc->refusals.stands && gc->live_bytes >= gc->refusals.live_bytes;
}

void collector_refuse(const collector *gc, size_t bytes) {
    telemetry_count_refusal(gc->parts.telemetry);
    fail("out of memory: no room for %zu bytes; %zu of the heap's %zu bytes are live%s", bytes,
         gc->refusals.live_bytes, space_bytes(&gc->parts.space), gc->refusals.obstacle);
}

void refuse_room(const stop *s, const char *obstacle) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    size_t bytes = s->request.bytes;
    bool holds_for_all = gc->futile_fulls >= MAX_FUTILE_FULLS && !is_large(&gc->parts.space, bytes);
    gc->refusals =
        (refusal_record){gc->refusals.count + 1, holds_for_all ? 0 : bytes, gc->live_bytes, obstacle, true};
}

/* Compacts up to three times. The second compaction knows how full the heap is, and clears soft references by
 * their age. The third clears them all. */
bool room_by_compaction(room_search *search) {
    ASSERT_ALONE_IN_PAUSE();
    stop *s = &search->stop;
    if (!s->compacted) collect_full(s, RGC_CAUSE_HEAP_FULL, false);
    for (int round = 0;; round++) {
        if (compaction_made_room(s)) return true;
        if (round == 2 || !soft_referents_remain(s->gc)) break;
        collect_full(s, RGC_CAUSE_HEAP_FULL, round == 1);
    }
    refuse_room(s, obstacle_to(s->gc, s->request.bytes));
    return false;
}

bool young_pause_makes_room(stop *s, unsigned needs) {
    ASSERT_ALONE_IN_PAUSE();
    bool for_large = is_large(&s->gc->parts.space, s->request.bytes);
    s->gc->kind->collect_young(s, for_large ? RGC_CAUSE_LARGE_ALLOCATION : RGC_CAUSE_ALLOCATION, needs);
    return !s->compacted && has_room(s);
}

bool room_by_young_pause(room_search *search) {
    ASSERT_ALONE_IN_PAUSE();
    return young_pause_makes_room(&search->stop, 0);
}

/* Where no background thread watches the memory, the surplus goes back here. */
static void end_stop(room_search *search) {
    collector *gc = search->gc;
    stop_end(&search->stop);
    size_t committed_bytes = LOAD_RELAXED(&gc->parts.space.resident_count) * gc->parts.space.region_bytes;
    bool has_surplus = committed_bytes > gc->capacity_bytes + gc->capacity_bytes / SURPLUS_DIVISOR;
    if (search->stop.compacted || (has_surplus && !gc->kind->collects_when_idle))
        collector_shrink(gc, search->thread, gc->capacity_bytes);
}

bool collector_make_room(collector *gc, rgc_thread *t, room_request wanted_room) {
    room_search search = {.gc = gc, .thread = t, .request = wanted_room};
    bool found = false, is_stopped = false, is_first = true;
    for (const room_step *attempt = gc->kind->room_steps; attempt->finds_room && !found; attempt++) {
        if (attempt->applies && !attempt->applies(&search)) continue;
        if (is_stopped && !attempt->in_pause) end_stop(&search);
        if (!is_stopped && attempt->in_pause) {
            while (!stop_begin(&search.stop, gc, t, NO_DEADLINE))
                if (is_first) return true; /* another thread's pause may have made room */
            search.stop.request = wanted_room;
        }
        is_first = false;
        is_stopped = attempt->in_pause;
        found = attempt->finds_room(&search);
    }
    if (is_stopped) end_stop(&search);
    return found;
}
