/* As in Kermany and Petrank's Compressor, an object's new address is its block's offset plus the marked words
 * before it in the block. No forwarding word is written, so regions are updated and moved in one pass.
 *
 * The objects that begin in one block move together. `offsets` first holds how many words the last of them
 * overhangs (see mark.c), and then the reference to add to the count, or 0 if the block stays. */
#include "tracing/compact.h"

#include <string.h>

#include "base/memory.h"
#include "regions/marks.h"
#include "tracing/mark.h"
#include "tracing/promote.h"
#include "tracing/weak.h"

#define HAS_PIN (UINT32_C(1) << 31)

/* An object across a border ties two regions together, so at most this share of one is left empty instead. */
enum { BORDER_WASTE_DIVISOR = 64 };

/* Moves a root's value out of the heap between two passes, so that one rooted twice is updated once. */
#define UPDATED_ROOT (UINT64_C(1) << 46)

typedef struct {
    heap_parts *heap;
    char *free;            /* where the next block's objects go */
    reference first_moved; /* everything below it stays */
    packet *gaps;          /* two references each: the first word and the last */
    size_t cursor;
    bool is_shared;
} compaction;

static void note_gap(compaction *c, const char *start, const char *end) {
    /* Without room to note it, the gap waits for the next collection. */
    if (start < end)
        chain_append(&c->gaps, &c->heap->packets,
                     (uint64_t)reference_to(start) << 32 | reference_to(end - 8));
}

/* Regions that lie wholly in the gap will be free. */
static void skip_to(compaction *c, char *address) {
    const space *heap = &c->heap->space;
    size_t from = (size_t)(c->free - heap->start), to = (size_t)(address - heap->start);
    size_t first_border = MIN(align_up(from, heap->region_bytes), to);
    note_gap(c, c->free, heap->start + first_border);
    note_gap(c, heap->start + MAX(align_down(to, heap->region_bytes), first_border), address);
    c->free = address;
}

static void occupy(compaction *c, size_t bytes) {
    space *heap = &c->heap->space;
    while (bytes) {
        region *target = region_of(heap, c->free);
        if (!region_flags(heap, target)) {
            space_take_this(heap, target);
            region_flags_set(heap, target, REGION_SNAPSHOT);
        }
        size_t part = MIN(bytes, (size_t)(region_end(heap, target) - c->free));
        target->used_bytes += (uint32_t)part;
        c->free += part, bytes -= part;
    }
}

/* Plans the block's objects from word `index` on, and returns the index at which to go on. */
static size_t plan_block(compaction *c, size_t index) {
    space *heap = &c->heap->space;
    size_t block = index / 64;
    uint64_t own = heap->marks[block] & bit_span(index % 64, 64);
    if (!own) return (block + 1) * 64;
    size_t overhang = heap->offsets[block] & ~HAS_PIN, words = (size_t)__builtin_popcountll(own) + overhang;
    char *first = word_address(heap, block * 64 + (size_t)__builtin_ctzll(own));
    if (heap->offsets[block] & HAS_PIN) {
        heap->offsets[block] = 0;
        skip_to(c, first);
        size_t spanned = (size_t)(64 - __builtin_clzll(own) - __builtin_ctzll(own)) + overhang;
        region_of(heap, first)->used_bytes -= (uint32_t)(spanned - words) * 8;
        occupy(c, spanned * 8);
    } else {
        char *border = region_end(heap, region_of(heap, c->free));
        size_t room = (size_t)(border - c->free);
        if (words * 8 > room && room <= heap->region_bytes / BORDER_WASTE_DIVISOR && border <= first)
            skip_to(c, border);
        heap->offsets[block] =
            reference_to(c->free) - (uint32_t)__builtin_popcountll(heap->marks[block] ^ own);
        if (c->free + (words - overhang) * 8 != word_address(heap, (block + 1) * 64) || c->free != first)
            c->first_moved = MIN(c->first_moved, reference_to(first));
        occupy(c, words * 8);
    }
    return (block + 1) * 64 + overhang;
}

static void plan(compaction *c) {
    space *heap = &c->heap->space;
    for (region *each = heap->regions; each < heap->regions + heap->accessible; each++) {
        if (!region_flags(heap, each)) continue;
        each->used_bytes = 0;
        each->compact_from = marked_region_start(heap, each);
        if (!each->pinned_count) continue;
        LIST_EACH(link, &each->anchors) {
            if (anchor_of(link)->pinned)
                heap->offsets[word_index(heap, anchor_object(heap, anchor_of(link))) / 64] |= HAS_PIN;
        }
    }
    size_t index = 0;
    for (region *each = heap->regions; each < heap->regions + heap->accessible; each++) {
        size_t end = word_index(heap, region_end(heap, each));
        if (each->compact_from) {
            while (index < end) index = plan_block(c, index);
        } else if (!bit_is_set(heap->free_bits, index_of(heap, each))) { /* reserved for a large object */
            skip_to(c, region_start(heap, each));
            c->free = region_end(heap, each);
        }
        index = MAX(index, end);
    }
    skip_to(c, heap->start + space_bytes(heap));
}

/* What gives an object's new place. Hot loops keep a copy in registers. */
typedef struct {
    const space *space;
    const uint64_t *marks; /* like `offsets`, by reference / 64 */
    const uint32_t *offsets;
    reference first_moved;
} moves;

static moves planned_moves(const compaction *c) {
    const space *heap = &c->heap->space;
    size_t first_block = reference_to(heap->start) / 64;
    return (moves){heap, (uint64_t *)((uintptr_t)heap->marks - first_block * sizeof *heap->marks),
                   (uint32_t *)((uintptr_t)heap->offsets - first_block * sizeof *heap->offsets),
                   c->first_moved};
}

ALWAYS_INLINE reference moved_to(const moves *planned, reference from) {
    uint32_t offset = from < planned->first_moved ? 0 : planned->offsets[from / 64];
    return offset ? offset + (uint32_t)__builtin_popcountll(planned->marks[from / 64] &
                                                            ((UINT64_C(1) << from % 64) - 1))
                  : from;
}

ALWAYS_INLINE void update_field(void *context, edge field) {
    const moves *planned = context;
    uint64_t bits = edge_load(field);
    reference from = edge_decode(planned->space, field, bits);
    if (from >= planned->first_moved) edge_update(field, bits, moved_to(planned, from));
}

static void swap_root(edge root, uint64_t bits, uint64_t updated) {
    __atomic_compare_exchange_n((heap_word *)edge_place(root), &bits, updated, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}

static void update_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    const compaction *c = context;
    moves planned = planned_moves(c);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = edge_load(edges[i]);
        reference from = edge_decode(&c->heap->space, edges[i], bits);
        if (from >= c->first_moved)
            swap_root(edges[i], bits,
                      (bits ^ (uint64_t)(from ^ moved_to(&planned, from)) << 3) ^ UPDATED_ROOT);
    }
}

static void restore_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    const compaction *c = context;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = edge_load(edges[i]);
        if (edge_decode(&c->heap->space, edges[i], bits ^ UPDATED_ROOT))
            swap_root(edges[i], bits, bits ^ UPDATED_ROOT);
    }
}

static void visit_all_roots(compaction *c, root_visitor *visit) {
    size_t counter = 0;
    job_tickets tickets = {&counter, 0, 0};
    roots_visit(&c->heap->roots, &c->heap->world, false, &tickets, visit, c);
}

/* Upwards, so that an anchor lands in a region that has had its turn. */
static void move_anchors(compaction *c) {
    space *heap = &c->heap->space;
    moves planned = planned_moves(c);
    for (region *each = heap->regions; each < heap->regions + heap->accessible; each++) {
        list_node anchors;
        list_init(&anchors);
        list_move_all(&anchors, &each->anchors);
        LIST_EACH(link, &anchors)
            anchor_move(&c->heap->anchors, anchor_of(link), moved_to(&planned, anchor_of(link)->object));
    }
}

/* Neighbours that stay neighbours, to be moved at once. */
typedef struct {
    char *from, *to;
    size_t bytes;
    const region *source;
    const region *vacated; /* the objects of all lower regions have moved */
} run;

/* Regions are claimed in order, and a run moves down, so the wait is for workers that are not waiting for us.
 */
static void move_run(const space *heap, run *moving) {
    if (moving->from == moving->to || !moving->bytes) return;
    const region *needed = MIN(region_of(heap, moving->to + moving->bytes - 1) + 1, moving->source);
    for (unsigned steps = 0; moving->vacated < needed;) {
        if (__atomic_load_n(&moving->vacated->compact_from, __ATOMIC_ACQUIRE))
            spin_step(&steps);
        else
            moving->vacated++;
    }
    memmove(moving->to, moving->from, moving->bytes);
}

ALWAYS_INLINE void walk_region(compaction *c, run *moving, bool updates, bool slides) {
    const space *heap = &c->heap->space;
    moves planned = planned_moves(c);
    const char *previous = NULL;
    moving->bytes = 0;
    for (object_walk walk =
             walk_objects(heap, moving->source->compact_from, region_end(heap, moving->source), true);
         walk_next(&walk);) {
        char *at = walk.object;
        if (updates) visit_fields(walk.type, at, update_field, &planned);
        if (!slides) continue;
        /* Neighbours in one block always stay neighbours. */
        bool follows = at == moving->from + moving->bytes;
        if (!follows || ((uintptr_t)at ^ (uintptr_t)previous) >= BLOCK_BYTES) {
            char *to = object_at(&heap->lens, moved_to(&planned, reference_to(at)));
            if (!follows || to != moving->to + moving->bytes) {
                move_run(heap, moving);
                moving->from = at, moving->to = to, moving->bytes = 0;
            }
        }
        moving->bytes += walk.bytes;
        previous = at;
    }
    move_run(heap, moving);
}

static void slide_regions(void *context, unsigned worker) {
    (void)worker;
    compaction *c = context;
    space *heap = &c->heap->space;
    run moving = {.from = heap->start, .to = heap->start, .vacated = heap->regions};
    for (region *next; (next = space_claim_next(heap, &c->cursor, REGION_SNAPSHOT));) {
        if (!next->compact_from) continue;
        moving.source = next;
        if (reference_to(region_end(heap, next) - 8) < c->first_moved) {
            walk_region(c, &moving, true, false);
        } else if (c->is_shared) { /* the updates need not wait for other workers */
            walk_region(c, &moving, true, false);
            walk_region(c, &moving, false, true);
        } else {
            walk_region(c, &moving, true, true);
        }
        __atomic_store_n(&next->compact_from, NULL, __ATOMIC_RELEASE);
    }
}

static size_t relabel_regions(compaction *c) {
    space *heap = &c->heap->space;
    for (region *each = heap->regions; each < heap->regions + heap->accessible; each++) each->holes = 0;
    for (const packet *part = c->gaps; part; part = part->next) {
        for (size_t i = 0; i < part->count; i++) {
            char *start = object_at(&heap->lens, (reference)(part->at[i] >> 32));
            hole_chain_add(&region_of(heap, start)->holes, start,
                           object_at(&heap->lens, (reference)part->at[i]) + 8);
        }
    }
    packets_return(&c->heap->packets, c->gaps);

    SUB_RELAXED(&heap->old_count, heap->old_count);
    SUB_RELAXED(&heap->old_bytes, heap->old_bytes);
    STORE_RELAXED(&heap->large_count, 0);
    for (region *each = heap->regions; each < heap->regions + heap->accessible; each++) {
        if (!region_flags(heap, each)) continue;
        marks_clear(heap, each);
        each->large = NULL;
        region_flags_set(heap, each, 0);
        if (each->used_bytes) {
            space_make_old(heap, each);
            heap->live_percent[index_of(heap, each)] =
                (uint8_t)((size_t)each->used_bytes * 100 / heap->region_bytes);
            holes_offer(&c->heap->holes, each, each->holes);
        } else {
            space_release(heap, each);
        }
    }
    return heap->old_bytes;
}

static void mark_everything(heap_parts *heap, rgc_thread *t, unsigned workers, uint64_t soft_cutoff,
                            phase_clock *clock) {
    slice whole = {t, NO_DEADLINE, true};
    marking_start(heap, workers, soft_cutoff, true);
    phase_ends(clock, RGC_PHASE_ROOTS);
    marking_finish(heap, &whole, workers);
    phase_ends(clock, RGC_PHASE_MARK);
    weak_clear_before_finalizers(heap, &whole, &(size_t){0});
    marking_resume_from_doomed(heap);
    marking_finish(heap, &whole, heap->anchors.in_use ? workers : 1);
    weak_clear_after_finalizers(heap, &whole, &(size_t){0});
    logs_hand_in(&heap->logs, &t->logs); /* what filling the queues has logged */
    phase_ends(clock, RGC_PHASE_WEAK);
}

size_t compact_heap(heap_parts *heap, rgc_thread *t, unsigned workers, uint64_t soft_cutoff,
                    phase_clock *clock) {
    space *objects = &heap->space;
    size_t offsets_bytes = align_up(
        objects->accessible * objects->region_bytes / BLOCK_BYTES * sizeof *objects->offsets, 64 * KIB);
    mark_everything(heap, t, workers, soft_cutoff, clock);
    young_take_all(&heap->young);
    forget_young_edges(heap);
    holes_forget_all(&heap->holes);

    compaction c = {
        .heap = heap, .free = objects->start, .first_moved = UINT32_MAX, .is_shared = workers > 1};
    plan(&c);
    phase_ends(clock, RGC_PHASE_PLAN);

    visit_all_roots(&c, update_roots);
    visit_all_roots(&c, restore_roots);
    if (heap->anchors.in_use) move_anchors(&c);
    phase_ends(clock, RGC_PHASE_ROOTS);

    parts_run_workers(heap, workers, RGC_PHASE_COMPACT, slide_regions, &c);
    phase_ends(clock, RGC_PHASE_COMPACT);

    size_t live_bytes = relabel_regions(&c);
    memory_discard(objects->offsets, offsets_bytes);
    phase_ends(clock, RGC_PHASE_RELEASE);
    return live_bytes;
}
