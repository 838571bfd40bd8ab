/* Scans old regions and refines deferred fields into the candidates' remembered sets; see rebuild.h. */
#include "tracing/rebuild.h"

#include "barriers/fields.h"
#include "regions/marks.h"

typedef struct {
    remembered_sets *sets;
    char *start, *end;
    heap_view view;
} region_scan;

/* Most references stay inside their region, and need no entry. */
ALWAYS_INLINE void consider_if_leaving(void *context, edge field) {
    const region_scan *scan = context;
    reference target = edge_target(scan->sets->space, field);
    bool leaves = !references_share_region(target, reference_to(scan->start), scan->view.shift);
    /* The two conditions share one branch, because each alone is hard to predict. */
    if (UNLIKELY(flags_at(&scan->view, target) & (leaves ? REGION_CANDIDATE : 0)))
        remsets_add(scan->sets, field, target);
}

/* Scans those fields of an object that lie in the region, when the object crosses its border. */
static void scan_part(region_scan scan, const char *object) {
    visit_fields_between(type_of(&scan.sets->space->types, object), object, scan.start, scan.end,
                         remsets_consider, scan.sets);
}

static void scan_extents(region_scan scan, const region *packed) {
    if (packed->packed_spanning) scan_part(scan, packed->packed_spanning);
    for (uint64_t starts = packed->packed_starts; starts; starts &= starts - 1)
        scan_part(scan, scan.start + (size_t)__builtin_ctzll(starts) * unit_bytes(scan.sets->space));
}

static void scan_region(remembered_sets *sets, const region *unscanned) {
    const object_space *space = sets->space;
    region_scan scan = {sets, region_start(space, unscanned), region_end(space, unscanned), space->view};
    bool by_marks = region_flags(space, unscanned) & REGION_SNAPSHOT;
    if (!by_marks && unscanned->is_packed) {
        scan_extents(scan, unscanned);
        return;
    }
    char *at = scan.start, *spanning = by_marks ? unscanned->marked_spanning : unscanned->large;
    if (spanning) {
        scan_part(scan, spanning);
        at = spanning + size_of(space, spanning);
    }
    for (object_walk walk = walk_objects(space, at, scan.end, by_marks); walk_next(&walk);) {
        if (LIKELY(walk.object + walk.bytes <= scan.end))
            visit_fields(walk.type, walk.object, consider_if_leaving, &scan);
        else
            scan_part(scan, walk.object);
    }
}

static bool scan_next_region(remembered_sets *sets) {
    region *next = LOAD_RELAXED(&sets->unscanned_count)
                       ? space_claim_next(sets->space, &sets->scan_cursor, REGION_UNSCANNED)
                       : NULL;
    if (!next) return false;
    scan_region(sets, next);
    region_flags_remove(sets->space, next, REGION_UNSCANNED);
    SUB_RELAXED(&sets->unscanned_count, 1);
    return true;
}

static bool refine_scattered(void *sets, const uintptr_t *entries, size_t count) {
    for (size_t i = 0; i < count; i++) remsets_consider(sets, edge_from_entry(entries[i]));
    return true;
}

static bool refine_adjacent(void *sets, edge first, size_t bytes) {
    visit_adjacent(first, bytes, remsets_consider, sets);
    return true;
}

static bool walk_next_ranges(heap_parts *parts) {
    if (!ranges_await_walk(&parts->roots.ranges)) return false;
    ranges_remember_step(&parts->roots.ranges, &parts->remsets);
    return true;
}

bool rebuild_is_complete(heap_parts *parts) {
    return !LOAD_RELAXED(&parts->remsets.unscanned_count) &&
           !remembering_deferred_bytes(&parts->remembering) && !ranges_await_walk(&parts->roots.ranges);
}

bool rebuild_step(heap_parts *parts, const slice *turn) {
    ASSERT_RUNNING(turn->thread);
    remembered_sets *sets = &parts->remsets;
    const remembered_visitor refiner = {refine_scattered, refine_adjacent, sets};
    while (remembering_refine(&parts->remembering, &refiner) || scan_next_region(sets) ||
           walk_next_ranges(parts))
        if (slice_is_over(turn, parts->space.region_bytes / BYTES_REBUILT_PER_NS)) return false;
    return true;
}
