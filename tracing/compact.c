/* The phases of a sliding compaction, and the last of them, in which the workers update and move the objects.
 * The leader of the pause runs the others. compact_plan.h says where the objects go. */
#include "tracing/compact.h"

#include <string.h>

#include "base/memory.h"
#include "regions/hashes.h"
#include "regions/marks.h"
#include "tracing/ambiguous.h"
#include "tracing/compact_roots.h"
#include "tracing/destructors.h"
#include "tracing/mark.h"
#include "tracing/promote.h"
#include "tracing/references.h"
#include "tracing/relocate.h"

ALWAYS_INLINE void update_field(void *context, edge field) {
    const moves *planned = context;
    uint64_t bits = edge_load(field);
    reference from = edge_decode(planned->space, field, bits);
    if (!reference_is_below(from, planned->first_moved)) edge_update(field, bits, moved_to(planned, from));
}

/* Objects only move down, so going up through the regions moves no anchor twice. */
static void move_anchors(compaction *compacting) {
    object_space *space = &compacting->parts->space;
    moves planned = planned_moves(compacting);
    for (region *each = space->regions; each < space->regions + space->accessible; each++) {
        list_node anchor_list;
        list_init(&anchor_list);
        list_move_all(&anchor_list, &each->anchors);
        LIST_EACH(link, &anchor_list)
            anchor_move(&compacting->parts->anchors, anchor_of(link),
                        moved_to(&planned, anchor_of(link)->object));
    }
}

static reference planned_place(const void *planned, reference from) {
    return moved_to(planned, from);
}

/* The dead ones have been destroyed after marking. */
static void move_destructibles(compaction *compacting) {
    moves planned = planned_moves(compacting);
    destructors_settle_all(compacting->parts, REGION_SNAPSHOT, planned_place, &planned);
}

/* A run is a series of adjacent objects that stay adjacent, so that one memmove moves them all. */
typedef struct {
    char *from, *to;
    size_t bytes;
    const region *source;
    const region *vacated; /* the objects of all lower regions have moved */
} run;

/* Waits until the run's destination is vacated. This cannot deadlock: regions are claimed in ascending order
 * and objects move down, so a worker waits only for regions that were claimed before its own. */
static void move_run(const compaction *compacting, run *moving, size_t extra_bytes) {
    const object_space *space = &compacting->parts->space;
    if (moving->from == moving->to || !moving->bytes) return;
    const region *needed =
        MIN(region_of(space, moving->to + moving->bytes + extra_bytes - 1) + 1, moving->source);
    for (unsigned steps = 0; moving->vacated < needed;) {
        if (__atomic_load_n(&notes_of(compacting->parts, moving->vacated)->compact_from, __ATOMIC_ACQUIRE))
            spin_step(&steps);
        else
            moving->vacated++;
    }
    memmove(moving->to, moving->from, moving->bytes);
}

/* Ends the run, whose last object gains a hash word. */
static void move_run_and_grow(const compaction *compacting, run *moving, const char *last,
                              size_t last_bytes) {
    const object_space *space = &compacting->parts->space;
    move_run(compacting, moving, sizeof(heap_word));
    append_hash_word(space, last, moving->to + moving->bytes - last_bytes, last_bytes);
    moving->from = moving->to = space->start, moving->bytes = 0;
}

ALWAYS_INLINE void walk_region(compaction *compacting, run *moving, bool updates, bool slides) {
    const object_space *space = &compacting->parts->space;
    moves planned = planned_moves(compacting);
    const char *previous = NULL;
    moving->bytes = 0;
    for (object_walk walk = walk_objects(space, notes_of(compacting->parts, moving->source)->compact_from,
                                         region_end(space, moving->source), true);
         walk_next(&walk);) {
        char *at = walk.object;
        if (updates) visit_fields(walk.type, at, update_field, &planned);
        if (!slides) continue;
        /* Neighbours in one block always stay neighbours. */
        bool follows = at == moving->from + moving->bytes;
        if (!follows || ((uintptr_t)at ^ (uintptr_t)previous) >= BLOCK_BYTES) {
            char *to = object_at(&space->view, moved_to(&planned, reference_to(at)));
            if (!follows || to != moving->to + moving->bytes) {
                move_run(compacting, moving, 0);
                moving->from = at, moving->to = to, moving->bytes = 0;
            }
        }
        moving->bytes += walk.bytes;
        previous = at;
        if (UNLIKELY(grows(&planned, reference_to(at))))
            move_run_and_grow(compacting, moving, at, walk.bytes);
    }
    move_run(compacting, moving, 0);
}

/* Each is a function of its own, so that its loop has the registers to itself. */

NEVER_INLINE static void update_region(compaction *compacting, run *moving) {
    walk_region(compacting, moving, true, false);
}

NEVER_INLINE static void slide_region(compaction *compacting, run *moving) {
    walk_region(compacting, moving, false, true);
}

NEVER_INLINE static void update_and_slide_region(compaction *compacting, run *moving) {
    walk_region(compacting, moving, true, true);
}

static void slide_regions(void *context, unsigned worker) {
    (void)worker;
    compaction *compacting = context;
    object_space *space = &compacting->parts->space;
    run moving = {.from = space->start, .to = space->start, .vacated = space->regions};
    for (region *next; (next = space_claim_next(space, &compacting->cursor, REGION_SNAPSHOT));) {
        if (!notes_of(compacting->parts, next)->compact_from) continue;
        moving.source = next;
        if (reference_is_below(reference_to(region_end(space, next) - WORD_BYTES), compacting->first_moved)) {
            update_region(compacting, &moving);
        } else if (compacting->is_shared) { /* the updates need not wait for other workers */
            update_region(compacting, &moving);
            slide_region(compacting, &moving);
        } else {
            update_and_slide_region(compacting, &moving);
        }
        __atomic_store_n(&notes_of(compacting->parts, next)->compact_from, NULL, __ATOMIC_RELEASE);
    }
}

/* The plan has named an object that lies a little before the region. */
static void find_spanning(const object_space *space, region *of) {
    char *at = of->starts.spanning, *start = region_start(space, of);
    while (at && at < start && at + size_of(space, at) <= start) at += size_of(space, at);
    of->starts.spanning = at == start ? NULL : at;
}

static size_t relabel_regions(compaction *compacting) {
    object_space *space = &compacting->parts->space;
    SUB_RELAXED(&space->old_count, space->old_count);
    SUB_RELAXED(&space->old_bytes, space->old_bytes);
    STORE_RELAXED(&space->large_count, 0);
    for (region *each = space->regions; each < space->regions + space->accessible; each++) {
        if (!region_flags(space, each)) continue;
        marks_clear(space, each);
        if (!notes_of(compacting->parts, each)->has_kept) each->hash_salt = 0;
        notes_of(compacting->parts, each)->has_kept = false;
        each->large = NULL;
        region_end_packing(each);
        region_flags_set(space, each, 0);
        if (each->used_bytes) {
            each->is_recycled = true;
            space_make_old(space, each);
            find_spanning(space, each);
            holes_offer_mapped(&compacting->parts->holes, each);
            space->live_percent[index_of(space, each)] =
                (uint8_t)((size_t)each->used_bytes * 100 / space->region_bytes);
        } else {
            space_release(space, each);
        }
    }
    return space->old_bytes;
}

static void mark_everything(heap_parts *parts, rgc_thread *t, unsigned workers, uint64_t soft_cutoff,
                            bool for_sliding, phase_clock *clock) {
    slice whole = {t, NO_DEADLINE, true};
    marking_start(parts, workers, soft_cutoff, for_sliding);
    phase_ends(clock, RGC_PHASE_ROOTS);
    marking_finish(parts, &whole, workers);
    phase_ends(clock, RGC_PHASE_MARK);
    marking_process_references(parts, &whole, &(size_t){0}, BEFORE_FINALIZERS);
    marking_resume_from_finalizable(parts);
    marking_finish(parts, &whole, parts->anchors.in_use ? workers : 1);
    destructors_step(parts, &whole, &(size_t){0});
    marking_process_references(parts, &whole, &(size_t){0}, AFTER_FINALIZERS);
    parts_take_buffers(parts, t); /* enqueuing references has run the write barrier */
    phase_ends(clock, RGC_PHASE_WEAK);
}

static void keep_ambiguous(void *space, root_kind kind, char *object) {
    (void)kind;
    plan_to_keep(space, object);
}

size_t compact_heap(heap_parts *parts, rgc_thread *t, unsigned workers, uint64_t soft_cutoff, bool relocates,
                    phase_clock *clock) {
    ASSERT_ALONE_IN_PAUSE();
    ASSERT_RUNNING(t);
    ASSERT(!parts->world.marking && !space_has_flag(&parts->space, REGION_CANDIDATE));
    object_space *space = &parts->space;
    size_t blocks = space->accessible * space->region_bytes / BLOCK_BYTES;
    /* First, since a search may walk over dead objects, whose types the marking unloads. */
    if (!relocates) ambiguous_roots_visit(parts, REGION_OLD | REGION_YOUNG, keep_ambiguous, space);
    mark_everything(parts, t, workers, soft_cutoff, !relocates, clock);
    if (relocates) return relocate_marked_heap(parts, t);
    young_take_all(&parts->young);
    forget_young_edges(parts);
    holes_forget(&parts->holes, REGION_OLD);
    extents_forget_snapshot(&parts->extents);

    compaction compacting = {
        .parts = parts, .free = space->start, .first_moved = LAST_REFERENCE, .is_shared = workers > 1};
    plan_compaction(&compacting);
    phase_ends(clock, RGC_PHASE_PLAN);

    compact_roots(&compacting);
    if (parts->anchors.in_use) move_anchors(&compacting);
    move_destructibles(&compacting);
    phase_ends(clock, RGC_PHASE_ROOTS);

    parts_run_workers(parts, workers, RGC_PHASE_COMPACT, slide_regions, &compacting);
    phase_ends(clock, RGC_PHASE_COMPACT);

    size_t live_bytes = relabel_regions(&compacting);
    memory_discard(space->offsets, align_up(blocks * sizeof *space->offsets, 64 * KIB));
    if (compacting.objects_grow)
        memory_discard(space->greys, align_up(blocks * sizeof *space->greys, 64 * KIB));
    phase_ends(clock, RGC_PHASE_RELEASE);
    return live_bytes;
}
