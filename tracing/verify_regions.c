/* The part of the verifier that goes region by region. */
#include "base/bits.h"
#include "tracing/verify.h"

static void expect_count(const heap_parts *parts, const char *what, size_t recorded, size_t counted) {
    if (recorded != counted)
        report_fault(parts, "the collector has recorded %zu %s, but there are %zu", recorded, what, counted);
}

static _Noreturn void report_overrun(const heap_parts *parts, const char *object, const char *field) {
    report_fault(parts, "%s lies past its end, and has been written: is the layout's size too small?",
                 name_field(&parts->space, object, field).text);
}

void verify_buffer(const heap_parts *parts, const rgc_thread *t) {
    ASSERT_ALONE_IN_PAUSE();
    const char *top = (const char *)t->fast.top;
    for (const char *at = top; t->tlab.end && at < MIN(t->tlab.zeroed, top + GUARD_BYTES); at += 4)
        if (*header_of(at)) report_overrun(parts, object_around(&parts->space, top - WORD_BYTES), at);
}

/* The header after an object is the first thing that an overrun of it damages. */
static void walk_young(const heap_parts *parts, const region *young_region) {
    const object_space *space = &parts->space;
    const char *previous = NULL;
    for (const char *at = region_start(space, young_region); at < region_end(space, young_region);) {
        size_t bytes = plausible_bytes(space, at);
        if (!bytes && previous) report_overrun(parts, previous, at);
        if (!bytes)
            report_fault(parts, "the header of the young object at %p is damaged (invariant: walkable)", at);
        if (rgc_type_of(at) != TYPE_FILLER) stale_watch_note(parts, at);
        previous = at;
        at += bytes;
    }
}

static void check_anchors(const heap_parts *parts, const region *home) {
    size_t count = 0, pinned = 0;
    LIST_EACH(link, &home->anchors) {
        count += region_of(&parts->space, anchor_object(&parts->space, anchor_of(link))) == home;
    }
    EACH_PIN(link, home) pinned++;
    expect_count(parts, "anchors in a region", home->anchor_count, count);
    expect_count(parts, "pins in a region", home->pinned_count, pinned);
}

static bool has_marks(const object_space *space, size_t index) {
    size_t words = space->region_bytes / WORD_BYTES;
    return space->regions[index].marked_spanning ||
           bit_find(space->marks, index * words, (index + 1) * words, true) < (index + 1) * words;
}

static const char *inconsistency_of(const heap_parts *parts, size_t index) {
    const object_space *space = &parts->space;
    unsigned flags = space->flags[index];
    const region *checked = &space->regions[index];
    if (flags & IN_COLLECTION_SET) return "is still being evacuated";
    if (flags && flags != REGION_YOUNG && (flags & (REGION_YOUNG | REGION_OLD)) != REGION_OLD)
        return "is neither young nor old";
    if (flags && bit_is_set(space->free_bits, index)) return "is both free and in use";
    if (!flags && checked->anchor_count) return "is free, but has anchors";
    if (!(flags & REGION_SNAPSHOT) && has_marks(space, index)) return "has marks outside a marking";
    if (!(flags & REGION_CANDIDATE) && remset_of(&parts->remsets, checked)->entries)
        return "has a remembered set, but is not a candidate";
    return checked->used_bytes > space->region_bytes ? "is over full" : NULL;
}

void verify_regions(const heap_parts *parts) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = &parts->space;
    size_t free = space->region_count - space->accessible, young = 0, old = 0, old_bytes = 0, large = 0,
           unscanned = 0, listed_young = 0;
    for (size_t i = 0; i < space->accessible; i++) {
        const region *each = &space->regions[i];
        const char *inconsistency = inconsistency_of(parts, i);
        if (inconsistency) report_fault(parts, "region %zu %s", i, inconsistency);
        check_anchors(parts, each);
        unsigned flags = space->flags[i];
        if (flags & REGION_YOUNG && !each->large) walk_young(parts, each);
        free += bit_is_set(space->free_bits, i);
        young += flags == REGION_YOUNG;
        old += (flags & REGION_OLD) != 0;
        old_bytes += flags & REGION_OLD ? each->used_bytes : 0;
        large += each->large != NULL;
        unscanned += (flags & REGION_UNSCANNED) != 0;
    }
    for (const region *each = parts->young.regions; each; each = each->next_young) listed_young++;
    expect_count(parts, "free regions", space->free_count, free);
    expect_count(parts, "young regions", parts->young.region_count, young);
    expect_count(parts, "regions on the young list", listed_young, young);
    expect_count(parts, "old regions", space->old_count, old);
    expect_count(parts, "old bytes", space->old_bytes, old_bytes);
    expect_count(parts, "regions of large objects", space->large_count, large);
    expect_count(parts, "unscanned regions", parts->remsets.unscanned_count, unscanned);
}
