/* Objects that are pretenured, fixed, packed or large; see born_old.h. */
#include "runtime/born_old.h"

#include <string.h>

#include "collectors/background.h"
#include "collectors/cycle.h"
#include "collectors/pacing.h"
#include "collectors/prefault.h"
#include "regions/hashes.h"
#include "regions/large.h"

bool refill_old_allocator(rgc_thread *t, old_allocator *allocator, hole_request request) {
    collector *gc = collector_of(t);
    size_t taken_before = allocator->taken_bytes;
    bool found = old_allocator_refill(&gc->parts.holes, allocator, request);
    ADD_RELAXED(&gc->born_old_bytes,
                MAX(allocator->taken_bytes - taken_before, request.batch_bytes ? 0 : request.bytes));
    return found;
}

/* With no young region and no candidate, no field needs remembering. */
static void remember_born_old(rgc_thread *t, const char *object) {
    collector *gc = collector_of(t);
    if (gc->tlabs_are_old && !has_candidates(gc)) return;
    if (!gc->parts.remembering.kind->all_fields(&gc->parts.remembering, &t->remembered, object))
        thread_arm_poll(t);
}

void *allocate_in_old(rgc_thread *t, const allocation *wanted) {
    size_t bytes = wanted->bytes;
    cycle_assist(collector_of(t), t, bytes);
    parts_retire_old_tlab(parts_of(t), t);
    if (!refill_old_allocator(t, &t->old, (hole_request){.bytes = bytes})) return NULL;
    char *object = write_header(memset(t->old.top, 0, bytes), wanted);
    t->old.top += bytes;
    parts_report_born_old(parts_of(t), t);
    remember_born_old(t, object);
    return object;
}

/* Opens the next TLAB for fixed objects, with room for `padded_bytes`. The allowance is asked for the size
 * without padding, as the search for room does. */
static bool refill_fixed(rgc_thread *t, size_t bytes, size_t padded_bytes) {
    collector *gc = collector_of(t);
    hole_offers *holes = &gc->parts.holes;
    old_allocator *fixed = &t->fixed;
    old_allocator_settle(holes, fixed);
    if ((size_t)(fixed->end - fixed->top) < padded_bytes &&
        !old_allocator_next_hole(holes, fixed, padded_bytes)) {
        parts_retire_fixed_tlab(&gc->parts, t);
        cycle_assist(gc, t, padded_bytes);
        touch_ahead(gc, t);
        hole_request request = {padded_bytes, MAX_OLD_TLAB_BYTES, gc->parts.young.reserve_regions,
                                .keeps_to_plan = cycle_withholds_holes(gc), .is_fixed = true};
        if (!collector_may_pretenure(gc, bytes) || !refill_old_allocator(t, fixed, request)) return false;
    }
    t->fixed_end = old_allocator_open_tlab(holes, fixed, MAX(padded_bytes, MAX_OLD_TLAB_BYTES));
    return true;
}

/* The padding is a hash word, and so part of the object: sweeping would count a word between two objects as
 * room. */
void *allocate_fixed(rgc_thread *t, const allocation *wanted) {
    size_t bytes = bytes_in_hole(wanted->bytes, true);
    if ((uintptr_t)t->fixed.top + bytes > (uintptr_t)t->fixed_end && !refill_fixed(t, wanted->bytes, bytes))
        return NULL;
    char *object = write_header(memset(t->fixed.top, 0, bytes), wanted);
    t->fixed.top += bytes;
    if (bytes != wanted->bytes) pad_with_hash_word(&parts_of(t)->space, object, wanted->bytes);
    if (wanted->entry->ref_mask || !wanted->entry->plain) remember_born_old(t, object);
    return object;
}

static void fix_if_wanted(const rgc_thread *t, const char *object, const allocation *wanted) {
    if (wanted->is_fixed) STORE_RELAXED(&region_of(&parts_of(t)->space, object)->is_fixed, true);
}

void *allocate_in_extent(rgc_thread *t, const allocation *wanted) {
    size_t bytes = wanted->bytes;
    collector *gc = collector_of(t);
    young_generation *young = &gc->parts.young;
    cycle_assist(gc, t, bytes);
    touch_ahead(gc, t);
    char *object = collector_may_pretenure(gc, bytes)
                       ? extent_take(&gc->parts.extents, collector_pretenuring_extent(gc, bytes))
                       : NULL;
    if (!object) return NULL;
    STORE_RELAXED(&young->packing_bytes, minus_or_zero(LOAD_RELAXED(&young->packing_bytes), bytes));
    write_header(memset(object, 0, bytes), wanted);
    fix_if_wanted(t, object, wanted);
    young_count_born_old(young, bytes);
    ADD_RELAXED(&gc->born_old_bytes, bytes);
    remember_born_old(t, object);
    return object;
}

static bool large_is_allowed(const collector *gc, size_t bytes, bool born_old) {
    const young_generation *young = &gc->parts.young;
    size_t eden_bytes = LOAD_RELAXED(&young->eden_bytes);
    if (born_old) return collector_may_pretenure(gc, bytes);
    return eden_bytes + bytes <= young->eden_limit ||
           (bytes > young->eden_limit && eden_bytes < young->eden_limit);
}

void *allocate_large(rgc_thread *t, const allocation *wanted) {
    size_t bytes = wanted->bytes;
    collector_thread *in_collector = collector_part(t);
    collector *gc = collector_of(t);
    heap_parts *parts = &gc->parts;
    cycle_assist(gc, t, bytes);
    if (!in_collector->reserved) touch_ahead(gc, t);
    if (!in_collector->reserved && large_is_allowed(gc, bytes, is_born_old(gc, bytes, wanted->is_fixed))) {
        in_collector->reserved = large_reserve(&parts->space, bytes, parts->young.reserve_regions);
        in_collector->reserved_bytes = bytes;
    }
    char *object;
    do {
        object = in_collector->reserved;
        if (!object) return NULL;
        background_notice(gc);
        in_collector->reservation = BEING_ZEROED;
        thread_enter_safe(t);
        large_zero(&parts->space, object, bytes);
        write_header(object, wanted);
        in_collector->reservation = ZEROED;
        thread_leave_safe(t);
    } while (in_collector->reservation != ZEROED);
    in_collector->reserved = NULL;
    bool born_old = is_born_old(gc, bytes, wanted->is_fixed);
    large_publish(&parts->young, object, bytes, born_old);
    if (!born_old) return object;
    fix_if_wanted(t, object, wanted);
    ADD_RELAXED(&gc->born_old_bytes, bytes);
    remember_born_old(t, object);
    return object;
}
