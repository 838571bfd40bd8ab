/* Moves old objects for the checking tools, on the leader of a pause; see relocate.h. */
#include "tracing/relocate.h"

#include <string.h>

#include "base/memory.h"
#include "regions/hashes.h"
#include "regions/large.h"
#include "regions/marks.h"
#include "regions/starts.h"
#include "tracing/ambiguous.h"
#include "tracing/destructors.h"
#include "tracing/promote.h"
#include "tracing/sweep.h"
#include "tracing/verify.h"

/* Copies leave this share of the free regions alone, as a divisor, since moving may free fewer than
 * it fills. */
enum { SPARED_DIVISOR = 8 };

/* The old regions are the snapshot, and objects that stay are marked. So sweeping frees what has moved. */
typedef struct {
    heap_parts *parts;
    object_space *space;
    remembering_buffer *remembered;
    size_t spared_regions;
    reference *reached; /* the objects' former places, in the order of discovery */
    size_t reached_count;
} relocation;

static char *place_large(const relocation *relocating, size_t bytes) {
    young_generation *young = &relocating->parts->young;
    char *place = large_reserve(relocating->space, bytes, relocating->spared_regions);
    if (!place) return NULL;
    uint64_t allocated_bytes = young->allocated_bytes; /* a copy is no allocation */
    large_publish(young, place, bytes, true);
    STORE_RELAXED(&young->allocated_bytes, allocated_bytes);
    return place;
}

static char *place_small(const relocation *relocating, size_t bytes) {
    hole_offers *holes = &relocating->parts->holes;
    old_allocator *allocator = &relocating->parts->promoters[0];
    if (bytes > (size_t)(allocator->end - allocator->top) &&
        !old_allocator_refill(holes, allocator,
                              (hole_request){bytes, bytes, relocating->spared_regions, .in_pause = true}))
        return NULL;
    allocator->top += bytes;
    return allocator->top - bytes;
}

static bool try_to_move(const relocation *relocating, char *object) {
    size_t bytes = size_of(relocating->space, object);
    size_t new_bytes = bytes + (is_hashed_by_address(*header_of(object)) ? sizeof(heap_word) : 0);
    char *copy = is_large(relocating->space, new_bytes) ? place_large(relocating, new_bytes)
                                                        : place_small(relocating, new_bytes);
    if (!copy) return false;
    memcpy(copy, object, bytes);
    if (new_bytes != bytes) append_hash_word(relocating->space, object, copy, bytes);
    *header_of(object) |= HEADER_FORWARDED;
    reference_write(&header_of(object)[1], reference_to(copy));
    return true;
}

static reference present_place(const object_space *space, reference former) {
    const half_word *header = header_of(object_at(&space->view, former));
    return *header & HEADER_FORWARDED ? forwarding_reference(header) : former;
}

static reference place_if_reached(const void *context, reference former) {
    const object_space *space = context;
    const char *object = object_at(&space->view, former);
    return *header_of(object) & HEADER_FORWARDED || is_marked(space, object) ? present_place(space, former)
                                                                             : NULL_REFERENCE;
}

static reference reach(relocation *relocating, reference target, bool may_move) {
    object_space *space = relocating->space;
    unsigned flags = flags_at(&space->view, target);
    if (!(flags & (REGION_SNAPSHOT | REGION_YOUNG))) return target; /* NULL, or a copy */
    char *object = object_at(&space->view, target);
    if (!(*header_of(object) & HEADER_FORWARDED) && !is_marked(space, object)) {
        relocating->reached[relocating->reached_count++] = target;
        if (!may_move || !(flags & IN_COLLECTION_SET) || !try_to_move(relocating, object))
            mark_object(space, object, size_of(space, object), false);
    }
    return present_place(space, target);
}

static reference update_edge(relocation *relocating, edge at) {
    uint64_t bits = edge_load(at);
    reference from = edge_decode(relocating->space, at, bits), to = reach(relocating, from, true);
    if (!reference_equals(to, from)) edge_update(at, bits, to);
    return to;
}

static void update_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    for (size_t i = 0; i < count; i++) update_edge(context, edges[i]);
}

static void update_field(void *context, edge field) {
    relocation *relocating = context;
    if (flags_at(&relocating->space->view, update_edge(relocating, field)) & REGION_YOUNG &&
        flags_of(relocating->space, edge_place(field)) & REGION_OLD)
        remember_field(&relocating->parts->remembering, relocating->remembered, field);
}

static void update_anchors(relocation *relocating, bool pinned) {
    size_t cursor = 0;
    for (region *home;
         (home = space_claim_next(relocating->space, &cursor, REGION_SNAPSHOT | REGION_YOUNG));) {
        LIST_EACH(link, &home->anchors) {
            anchor *held = anchor_of(link);
            reference to = held->pinned == pinned ? reach(relocating, held->object, !pinned) : held->object;
            if (!reference_equals(to, held->object)) anchor_move(&relocating->parts->anchors, held, to);
        }
    }
}

/* Puts as many old regions in the collection set as the free ones can take, starting elsewhere each time. */
static void choose_collection_set(const relocation *relocating) {
    object_space *space = relocating->space;
    size_t room = (space->free_count - relocating->spared_regions) * space->region_bytes,
           first = mix64(space->collections) % space->accessible;
    for (size_t i = 0; i < space->accessible; i++) {
        const region *each = &space->regions[(first + i) % space->accessible];
        if (!(region_flags(space, each) & REGION_OLD) || each->is_fixed || each->used_bytes > room) continue;
        room -= each->used_bytes;
        region_flags_add(space, each, IN_COLLECTION_SET);
    }
}

static void keep_ambiguous(void *relocating, root_kind kind, char *object) {
    (void)kind;
    reach(relocating, reference_to(object), false);
}

/* Dead ones too, since an ambiguous root may find them later, and their fields must not dangle. */
static void reach_all_young(relocation *relocating) {
    const object_space *space = relocating->space;
    for (const region *each = relocating->parts->young.regions; each; each = each->next_young) {
        if (each->large && each->large != region_start(space, each)) continue;
        for (char *at = region_start(space, each); at < region_end(space, each); at += size_of(space, at))
            if (rgc_type_of(at) != TYPE_FILLER) reach(relocating, reference_to(at), false);
    }
}

static void trace(relocation *relocating) {
    heap_parts *parts = relocating->parts;
    /* What stays in place comes first, so that nothing else finds it and moves it. */
    ambiguous_roots_visit(parts, REGION_SNAPSHOT, keep_ambiguous, relocating);
    reach_all_young(relocating);
    update_anchors(relocating, true);
    update_anchors(relocating, false);
    roots_visit(&parts->roots, &parts->world, ALL_ROOTS, &(job_tickets){&(size_t){0}, 0, 0}, update_roots,
                relocating);
    for (size_t i = 0; i < relocating->reached_count; i++) {
        const char *object =
            object_at(&relocating->space->view, present_place(relocating->space, relocating->reached[i]));
        visit_fields(type_of(&relocating->space->types, object), object, update_field, relocating);
    }
}

static void release_former_places(const relocation *relocating, rgc_thread *t) {
    object_space *space = relocating->space;
    for (size_t i = 0; i < relocating->reached_count; i++) {
        char *former = object_at(&space->view, relocating->reached[i]);
        if (*header_of(former) & HEADER_FORWARDED) poison_former_place(space, former);
    }
    for (region *young_region = relocating->parts->young.regions; young_region;
         young_region = young_region->next_young)
        marks_clear(space, young_region);
    for (size_t i = 0; i < space->accessible; i++)
        region_flags_remove(space, &space->regions[i], IN_COLLECTION_SET);
    slice whole = {t, NO_DEADLINE, true};
    sweep_step(relocating->parts, &whole, &(size_t){0}, &(size_t){0});
    clear_marks_step(relocating->parts, &whole, &(size_t){0});
}

void relocate_old_objects(heap_parts *parts, rgc_thread *t) {
    ASSERT_ALONE_IN_PAUSE();
    ASSERT_RUNNING(t);
    ASSERT(!parts->world.marking && !space_has_flag(&parts->space, REGION_CANDIDATE));
    object_space *space = &parts->space;
    if (!space->old_count || !space->free_count) return;
    size_t table_bytes = (space_bytes(space) - space_free_bytes(space)) / WORD_BYTES * sizeof(reference);
    relocation relocating = {.parts = parts,
                             .space = space,
                             .remembered = &t->remembered,
                             .spared_regions = space->free_count / SPARED_DIVISOR,
                             .reached = memory_map_table(table_bytes)};
    if (!relocating.reached) return;
    /* The trace remembers every old field that refers to a young object anew. */
    parts_take_buffers(parts, t);
    remembering_forget_pending(&parts->remembering);
    packets_return(&parts->packets, chain_take(&parts->weak.old_weak_refs));
    holes_forget(&parts->holes, REGION_OLD);
    starts_trust_marks(space, false);
    space_flag_all(space, REGION_OLD, 0, REGION_SNAPSHOT);
    extents_forget_snapshot(&parts->extents);
    choose_collection_set(&relocating);
    trace(&relocating);
    old_allocator_finish(&parts->holes, &parts->promoters[0]);
    parts_take_buffers(parts, t);
    destructors_settle_all(parts, REGION_SNAPSHOT, place_if_reached, space);
    release_former_places(&relocating, t);
    memory_unmap_table(relocating.reached, table_bytes);
}

size_t relocate_marked_heap(heap_parts *parts, rgc_thread *t) {
    object_space *space = &parts->space;
    promote_in_place(parts, false);
    space_flag_all(space, REGION_OLD, 0, REGION_SNAPSHOT);
    /* Ambiguous roots must not find the dead objects. */
    holes_forget(&parts->holes, REGION_OLD);
    extents_forget_snapshot(&parts->extents);
    size_t cursor = 0;
    for (region *next; (next = space_claim_next(space, &cursor, REGION_OLD));)
        starts_keep_marked(space, next);
    clear_marks_step(parts, &(slice){t, NO_DEADLINE, true}, &(size_t){0});
    relocate_old_objects(parts, t);
    return space->old_bytes;
}
