/* The workers' loop: copy an object, push its fields, take the next field.
 *
 * An entry of the stack is a chunk task, an edge in a copy or a kept object, or the plain address of an
 * rgc_ref in a copy. The last is by far the commonest, and needs neither decoding nor a log for undoing. */
#include <string.h>

#include "barriers/cards.h"
#include "base/inject.h"
#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/evacuator.h"
#include "tracing/weak.h"

/* A remembered slot is fetched, then its target, then the first children of that, this many entries apart. */
enum { SLOTS_AHEAD = 4, PREFETCHED_FIELDS = 0xff };

/* Workers draw on the survivor space in pieces: larger ones touch its counter less, smaller ones waste less.
 */
enum { SURVIVOR_PIECE_BYTES = 32 << 10 };

enum { SHORT_COPY_BYTES = 64 };

/* Claiming an object waits for all earlier stores, so the memory for the next copies is fetched this far
 * ahead. */
enum { TO_SPACE_AHEAD_BYTES = 1024 };

/* Time, or memory for the log of changes, has run out. */
NEVER_INLINE static void give_up(evacuator *w) {
    STORE_RELAXED(&w->job->out_of_time, true);
    pool_cancel(&w->job->pool);
    w->until_check = 0;
}

NEVER_INLINE static bool may_go_on(evacuator *w) {
    if (w->undoable && (now_ns() > w->deadline_ns || injected(INJECT_DEADLINE))) give_up(w);
    if (LOAD_RELAXED(&w->job->out_of_time)) return false;
    w->until_check = OBJECTS_PER_CHECK;
    if (w->shared) stack_offer(&w->stack, &w->job->pool);
    return true;
}

/* The bitmap of a region that is being evacuated is free, so the original is noted there, to be scanned
 * again. */
NEVER_INLINE static void overflow(evacuator *w, reference original) {
    space *heap = &w->heap->space;
    char *object = object_at(&heap->lens, original);
    region *home = region_of(heap, object);
    if (!home->large) mark_object(heap, object, 8, true);
    STORE_RELAXED(&home->has_kept, true);
    region_flags_add(heap, home, REGION_OVERFLOWED);
    STORE_RELAXED(&w->job->overflowed, true);
}

ALWAYS_INLINE void push(evacuator *w, uintptr_t entry, reference original) {
    if (UNLIKELY(!stack_push(&w->stack, &w->job->pool, entry))) overflow(w, original);
}

NEVER_INLINE static void log_field(evacuator *w, packet **log, edge field) {
    if (!chain_append(log, &w->heap->packets, field)) w->lost_slot = true;
}

/* A kept object may end up young or old. Its fields go to the next pause, which knows. */
ALWAYS_INLINE void remember(evacuator *w, const lens *view, edge field, reference target) {
    unsigned target_flags = flags_at(view, target);
    if (LIKELY(!(target_flags & (REGION_YOUNG | REGION_CHOSEN)))) return;
    unsigned source_flags = flags_at(view, reference_to((void *)field));
    if (source_flags == REGION_YOUNG) return;
    w->slots_to_kept += (target_flags & REGION_FROM) != 0;
    log_field(w, target_flags & REGION_YOUNG || source_flags & REGION_FROM ? &w->slots : &w->unsorted, field);
}

void remember_evacuated(evacuator *w, edge field, reference target) {
    remember(w, &w->heap->space.lens, field, target);
}

typedef struct {
    evacuator *w;
    reference original;
    bool is_copy;
} object_scan;

ALWAYS_INLINE void push_field(void *context, edge field) {
    const object_scan *scan = context;
    const space *heap = &scan->w->heap->space;
    reference target = edge_target(heap, field);
    if (flags_at(&heap->lens, target) & REGION_FROM) {
        __builtin_prefetch(object_at(&heap->lens, target), 1);
        push(scan->w, scan->is_copy && edge_is_ref(field) ? field - EDGE_REF : field, scan->original);
    } else {
        remember(scan->w, &heap->lens, field, target);
    }
}

ALWAYS_INLINE void push_task(void *context, uintptr_t task) {
    const object_scan *scan = context;
    push(scan->w, task, scan->original);
}

/* Soft referents are left to marking. A holder that there is no room to note keeps its referent, this once.
 */
static bool postpones_referent(evacuator *w, const char *object) {
    rgc_type type = LOAD_RELAXED(header_of(object)) & RGC_FAST_TYPE_MASK;
    return is_holder(type) &&
           (type == RGC_TYPE_EPHEMERON || ((const reference_object *)object)->strength != RGC_SOFT) &&
           flags_at(&w->heap->space.lens, LOAD_RELAXED(referent_field(object))) & REGION_FROM &&
           chain_append(&w->holders, &w->heap->packets, (uintptr_t)object);
}

static void scan_object(evacuator *w, const type_entry *type, const char *object, reference original) {
    object_scan scan = {w, original, reference_to(object) != original};
    if (LIKELY(type->plain)) {
        visit_fixed_fields(type, object, push_field, &scan);
        return;
    }
    if (postpones_referent(w, object)) {
        visit_queue_fields(object, push_field, &scan);
        return;
    }
    size_t length = traced_length(type, object);
    if (length > CHUNK_ELEMENTS)
        push_task(&scan, whole_array_task(original, length));
    else
        visit_elements(type, object, 0, length, push_field, &scan);
    visit_fixed_fields(type, object, push_field, &scan);
    w->until_check -= (int)MIN(length, CHUNK_ELEMENTS) / 8;
}

NEVER_INLINE static void scan_chunk(evacuator *w, uintptr_t task) {
    const space *heap = &w->heap->space;
    reference original = task_array(task);
    uint64_t first = LOAD_RELAXED((heap_word *)object_at(&heap->lens, original));
    object_scan scan = {w, original, first & HEADER_FORWARDED};
    const char *array = object_at(&heap->lens, scan.is_copy ? (reference)(first >> 32) : original);
    run_chunk_task(task, type_of(&heap->types, array), array, push_task, push_field, &scan);
    w->until_check -= CHUNK_ELEMENTS / 8;
}

static inline reference forwarded_by(uint64_t first, reference original) {
    return first & HEADER_FORWARDED ? (reference)(first >> 32) : original;
}

/* Replaces the object's first word, which decides who evacuates it. Else `first` becomes the winner's word.
 */
ALWAYS_INLINE bool swap_first_word(char *object, uint64_t *first, uint64_t claimed, bool shared) {
    if (!shared) {
        *(heap_word *)object = claimed;
        return true;
    }
    racy_point();
    /* Release: pairs with the acquire in first_word, so that others see the flags of the copy's region. */
    return __atomic_compare_exchange_n((heap_word *)object, first, claimed, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

/* Loaded once, for both type and length: the forwarding word of another worker would overwrite the length. */
ALWAYS_INLINE uint64_t first_word(const char *object) {
    return __atomic_load_n((const heap_word *)object, __ATOMIC_ACQUIRE);
}

static inline uint64_t forwarding_word(uint64_t first, const char *copy) {
    return (uint32_t)first | HEADER_FORWARDED | (uint64_t)reference_to(copy) << 32;
}

static inline uint64_t undo_entry(reference original, uint64_t first) {
    return (uint64_t)original << 32 | first >> 32;
}

ALWAYS_INLINE bool log_first_word(evacuator *w, const char *object, uint64_t first) {
    if (!w->undoable ||
        chain_append(&w->undo_objects, &w->heap->packets, undo_entry(reference_to(object), first)))
        return true;
    give_up(w);
    return false;
}

ALWAYS_INLINE bool claim(evacuator *w, char *object, uint64_t *first, uint64_t claimed) {
    if (!log_first_word(w, object, *first)) return false;
    if (swap_first_word(object, first, claimed, w->shared)) return true;
    if (w->undoable) w->undo_objects->count--;
    return false;
}

static void scan_kept(evacuator *w, char *object) {
    space *heap = &w->heap->space;
    region *home = region_of(heap, object);
    if (!home->large) mark_object(heap, object, size_of(heap, object), true);
    STORE_RELAXED(&home->has_kept, true);
    if (w->watching) waiting_wake(&w->job->waiting, reference_to(object));
    scan_object(w, type_of(&heap->types, object), object, reference_to(object));
}

NEVER_INLINE static reference keep_in_place(evacuator *w, char *object, uint64_t first) {
    if (claim(w, object, &first, first | HEADER_KEPT)) scan_kept(w, object);
    return forwarded_by(first, reference_to(object));
}

/* Only the header is touched, since a thread in a safe region may be writing the rest of the first word. */
void evacuate_pinned(evacuator *w, char *object) {
    if (!log_first_word(w, object, 0)) return;
    *header_of(object) |= HEADER_KEPT;
    scan_kept(w, object);
}

static bool take_survivor_region(evacuator *w) {
    space *heap = &w->heap->space;
    pthread_mutex_lock(&heap->lock);
    region *fresh = space_take_region(heap);
    pthread_mutex_unlock(&heap->lock);
    if (!fresh) return false;
    survivor_region_close(w);
    fresh->is_survivor = true;
    region_flags_set(heap, fresh, REGION_YOUNG);
    fresh->next = w->survivor_regions;
    w->survivor_regions = fresh;
    w->survivor_top = w->survivor_limit = region_start(heap, fresh);
    w->survivor_end = region_end(heap, fresh);
    return true;
}

static bool refill_survivor(evacuator *w, size_t bytes) {
    size_t *shared_room = &w->job->survivor_room;
    size_t room = ADD_RELAXED(shared_room, (size_t)(w->survivor_limit - w->survivor_top)), piece;
    w->survivor_limit = w->survivor_top;
    if (room < bytes || ((size_t)(w->survivor_end - w->survivor_top) < bytes && !take_survivor_region(w)))
        return false;
    do {
        piece = MIN(MIN(MAX(bytes, SURVIVOR_PIECE_BYTES), room), (size_t)(w->survivor_end - w->survivor_top));
        if (piece < bytes) return false;
    } while (!__atomic_compare_exchange_n(shared_room, &room, room - piece, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    w->survivor_limit += piece;
    return true;
}

typedef enum { TO_OLD, TO_SURVIVOR, KEEP } destination;

NEVER_INLINE static destination make_room(evacuator *w, const char *object, size_t bytes, bool stays_young) {
    heap_parts *heap = w->heap;
    if (region_of(&heap->space, object)->large) return KEEP;
    bool fails = injected(INJECT_EVACUATION_FAILURE);
    if (stays_young && !fails) {
        if (refill_survivor(w, bytes)) return TO_SURVIVOR;
        if (bytes <= BLOCK_BYTES) w->tenuring_threshold = 0; /* it is full, so stop asking */
    }
    bool fits = bytes <= (size_t)(w->old->end - w->old->top);
    if (!fails && (fits || (!w->old_is_full && old_allocator_refill(&heap->holes, w->old, bytes, 0))))
        return TO_OLD;
    if (bytes <= BLOCK_BYTES) w->old_is_full = true;
    STORE_RELAXED(&w->job->out_of_room, true);
    return KEEP;
}

static inline size_t age_of(uint64_t first) {
    return (first & HEADER_AGE) >> AGE_SHIFT;
}

ALWAYS_INLINE void copy_short(char *copy, const char *object, size_t bytes) {
    for (size_t offset = 8; offset < bytes; offset += 8) {
        *(heap_word *)(copy + offset) = *(const heap_word *)(object + offset);
        __asm__(""); /* or the compiler calls memcpy */
    }
}

/* Where an object of a region with REGION_FROM is after this pause. It handles every case. */
static reference survivor_of(evacuator *w, reference original) {
    const lens *view = &w->heap->space.lens;
    char *object = object_at(view, original);
    uint64_t first = first_word(object);
    if (first & (HEADER_FORWARDED | HEADER_KEPT)) return forwarded_by(first, original);

    const type_entry *type = &view->types[first & RGC_FAST_TYPE_MASK];
    size_t bytes = size_with_length(type, first >> 32);
    bool stays_young = age_of(first) < w->tenuring_threshold;
    size_t room =
        stays_young ? (size_t)(w->survivor_limit - w->survivor_top) : (size_t)(w->old->end - w->old->top);
    if (UNLIKELY(bytes > room || bytes > MIN_REGION_BYTES / 2)) {
        destination to = make_room(w, object, bytes, stays_young);
        if (to == KEEP) return keep_in_place(w, object, first);
        stays_young = to == TO_SURVIVOR;
    }
    char **top = stays_young ? &w->survivor_top : &w->old->top, *copy = *top;
    uint64_t winner = first;
    if (UNLIKELY(!claim(w, object, &winner, forwarding_word(first, copy))))
        return forwarded_by(winner, original);

    *top = copy + bytes;
    w->copied_bytes[stays_young][age_of(first)] += bytes;
    *(heap_word *)copy = first + ((uint64_t)stays_young << AGE_SHIFT);
    for (size_t ahead = 0; ahead < MIN(bytes, TO_SPACE_AHEAD_BYTES); ahead += CACHE_LINE)
        __builtin_prefetch(copy + bytes + TO_SPACE_AHEAD_BYTES - ahead, 1);
    if (bytes > SHORT_COPY_BYTES)
        memcpy(copy + 8, object + 8, bytes - 8);
    else
        copy_short(copy, object, bytes);
    w->until_check -= (int)(bytes / SHORT_COPY_BYTES);
    if (UNLIKELY(w->watching)) waiting_wake(&w->job->waiting, original);
    if (type->ref_mask || !type->plain) scan_object(w, type, copy, original);
    return reference_to(copy);
}

/* The common case of survivor_of and scan_object, as a loop that makes no call and so stays in registers:
 * short plain objects that all go to one place, through fields that need no remembering. It leaves on the
 * stack the first entry that is anything else. */
ALWAYS_INLINE void copy_common_objects(evacuator *w, bool shared, bool stay_young) {
    const lens view = w->heap->space.lens;
    char **top = stay_young ? &w->survivor_top : &w->old->top, *copy = *top;
    const char *end = stay_young ? w->survivor_limit : w->old->end;
    uintptr_t *stack = w->stack.top, *undo = w->unneeded_undo, *undo_end = undo + OBJECTS_PER_CHECK;
    if (w->undoable) {
        if (!w->undo_objects) return;
        undo = w->undo_objects->at + w->undo_objects->count;
        undo_end = MIN(undo + OBJECTS_PER_CHECK, w->undo_objects->at + PACKET_WORDS);
    }
    const uintptr_t *undo_start = undo;

    half_word *field = (half_word *)*--stack;
    while (undo < undo_end && stack < w->stack.bottom + STACK_WORDS - MOST_MASKED_FIELDS) {
        reference original = *field;
        char *object = object_at(&view, original);
        uint64_t first = first_word(object);
        const type_entry *type = &view.types[first & RGC_FAST_TYPE_MASK];
        size_t bytes = type->short_bytes,
               age = first >> AGE_SHIFT & (UINT32_MAX >> AGE_SHIFT); /* flags make it huge */
        bool goes_there =
            stay_young ? age < w->tenuring_threshold && flags_at(&view, reference_to(field)) == REGION_YOUNG
                       : age >= w->tenuring_threshold && age <= RGC_MAX_AGE;
        if (UNLIKELY(!goes_there || bytes - 1 >= (size_t)(end - copy))) break;
        __builtin_prefetch(copy + TO_SPACE_AHEAD_BYTES, 1);
        if (UNLIKELY(!swap_first_word(object, &(uint64_t){first}, forwarding_word(first, copy), shared)))
            break;
        *undo++ = undo_entry(original, first);
        w->copied_bytes[stay_young][age] += bytes;
        *field = reference_to(copy);
        *(heap_word *)copy = first + ((uint64_t)stay_young << AGE_SHIFT);
        copy_short(copy, object, bytes);

        /* As visit_fixed_fields does. The first child comes next, and so lies right behind its parent. */
        field = NULL;
        half_word *child = header_of(copy);
        for (uint64_t mask = type->ref_mask; child++, mask >>= 1;) {
            if (!(mask & 1) || !*child) continue;
            unsigned flags = flags_at(&view, *child);
            if (!(flags & REGION_FROM)) {
                if (UNLIKELY(flags & REGION_CHOSEN)) *stack++ = ref_edge(child);
            } else if (field) {
                __builtin_prefetch(object_at(&view, *child), 1);
                *stack++ = (uintptr_t)child;
            } else {
                field = child;
            }
        }
        copy += bytes;
        if (field) continue;
        if (stack == w->stack.bottom || stack[-1] & 3) break;
        field = (half_word *)*--stack;
    }
    if (field) *stack++ = (uintptr_t)field;
    w->stack.top = stack;
    *top = copy;
    w->until_check -= (int)(undo - undo_start);
    if (w->undoable) w->undo_objects->count += (size_t)(undo - undo_start);
}

/* For a stack whose top entry is a plain address. Says whether it copied anything. */
NEVER_INLINE static bool copied_common_objects(evacuator *w, bool stay_young) {
    int before = w->until_check;
    if (w->shared && stay_young)
        copy_common_objects(w, true, true);
    else if (w->shared)
        copy_common_objects(w, true, false);
    else if (stay_young)
        copy_common_objects(w, false, true);
    else
        copy_common_objects(w, false, false);
    return w->until_check != before;
}

void evacuate_object(evacuator *w, reference target) {
    if (flags_at(&w->heap->space.lens, target) & REGION_FROM) survivor_of(w, target);
}

/* Returns what the edge refers to afterwards. */
ALWAYS_INLINE reference evacuate_edge(evacuator *w, edge at, bool outside_copies) {
    const space *heap = &w->heap->space;
    uint64_t bits = edge_load(at);
    reference original = edge_decode(heap, at, bits);
    if (!(flags_at(&heap->lens, original) & REGION_FROM)) return original;
    reference target = survivor_of(w, original);
    if (target == original) return target;
    if (outside_copies && w->undoable) {
        if (!chain_append(&w->undo_edges, &w->heap->packets, at)) return give_up(w), original;
        w->undo_edges->at[w->undo_edges->count++] = original;
    }
    edge_update(at, bits, target);
    return target;
}

void evacuate_root(evacuator *w, edge root) {
    evacuate_edge(w, root, true);
}

NEVER_INLINE void evacuate_field(evacuator *w, edge field) {
    const lens *view = &w->heap->space.lens;
    remember(w, view, field,
             evacuate_edge(w, field, flags_at(view, reference_to((void *)field)) & REGION_FROM));
}

static void evacuate_from_top(evacuator *w) {
    const lens *view = &w->heap->space.lens;
    half_word *field = (half_word *)w->stack.top[-1];
    uint64_t first = first_word(object_at(view, *field));
    bool may_be_common =
        !(first & HEADER_FORWARDED) && view->types[first & RGC_FAST_TYPE_MASK].short_bytes && !w->watching;
    if (may_be_common && copied_common_objects(w, age_of(first) < w->tenuring_threshold)) return;
    w->stack.top--;
    reference target = *field = survivor_of(w, *field);
    remember(w, view, ref_edge(field), target);
}

bool evacuator_drain(evacuator *w) {
    for (;;) {
        if (UNLIKELY(--w->until_check < 0) && !may_go_on(w)) return false;
        if (w->stack.top == w->stack.bottom) return true;
        uintptr_t entry = w->stack.top[-1];
        if (LIKELY((entry & 3) == 0)) {
            evacuate_from_top(w);
            continue;
        }
        w->stack.top--;
        if (is_chunk_task(entry))
            scan_chunk(w, entry);
        else
            evacuate_field(w, entry);
    }
}

ALWAYS_INLINE void evacuate_old_field(void *context, edge field) {
    evacuator *w = context;
    remember(w, &w->heap->space.lens, field, evacuate_edge(w, field, true));
}

/* A slot in a region that is being evacuated is found through its object, if that lives. */
ALWAYS_INLINE edge slot_of(const space *heap, uintptr_t entry, bool of_remset) {
    edge slot = of_remset ? remset_entry_edge(heap, entry) : entry;
    return flags_of(heap, (void *)slot) & REGION_FROM ? 0 : slot;
}

ALWAYS_INLINE void prefetch_children(const lens *view, reference parent) {
    if (!(flags_at(view, parent) & REGION_FROM)) return;
    const half_word *field = header_of(object_at(view, parent));
    uint64_t mask = view->types[LOAD_RELAXED(field) & RGC_FAST_TYPE_MASK].ref_mask & PREFETCHED_FIELDS;
    while (field++, mask >>= 1)
        if (mask & 1 && LOAD_RELAXED(field)) __builtin_prefetch(object_at(view, LOAD_RELAXED(field)), 1);
}

void evacuate_slots(evacuator *w, const uintptr_t *entries, size_t count, bool of_remset) {
    const space *heap = &w->heap->space;
    edge slots[4 * SLOTS_AHEAD] = {0};
    w->slots_read += count;
    for (size_t i = 0; i < count + 3 * SLOTS_AHEAD; i++) {
        edge fresh = slots[(i + 3 * SLOTS_AHEAD) % COUNT_OF(slots)] =
            i < count ? slot_of(heap, entries[i], of_remset) : 0;
        edge arrived = slots[(i + 2 * SLOTS_AHEAD) % COUNT_OF(slots)],
             near = slots[(i + SLOTS_AHEAD) % COUNT_OF(slots)];
        edge due = slots[i % COUNT_OF(slots)];
        if (fresh) __builtin_prefetch((void *)fresh, 1);
        if (arrived) __builtin_prefetch(object_at(&heap->lens, edge_target(heap, arrived)), 1);
        if (near) prefetch_children(&heap->lens, edge_target(heap, near));
        if (!due) continue;
        evacuate_old_field(w, due);
        if (!evacuator_drain(w)) return;
    }
}

void evacuate_card(evacuator *w, edge card) {
    if (!slot_of(&w->heap->space, card, false)) return;
    visit_card(card, evacuate_old_field, w);
    w->until_check -= BLOCK_BYTES / 32;
}

/* For the leader alone. */
static bool drain_stack_and_pool(evacuator *w) {
    evacuation *job = w->job;
    do {
        if (job->out_of_time || !evacuator_drain(w)) return false;
    } while (!pool_is_empty(&job->pool) && stack_steal(&w->stack, &job->pool));
    return true;
}

/* No entry may be left anywhere: a plain address is trusted to hold an original, which a rescan would change.
 */
static void evacuate_field_at_once(void *context, edge field) {
    evacuate_field(context, field);
    drain_stack_and_pool(context);
}

/* Field by field, so that it gets on with no room at all on the stack. */
static void rescan(evacuator *w, const char *object) {
    if (postpones_referent(w, object))
        visit_queue_fields(object, evacuate_field_at_once, w);
    else
        visit_fields(type_of(&w->heap->space.types, object), object, evacuate_field_at_once, w);
}

static void rescan_region(evacuator *w, const region *from) {
    space *heap = &w->heap->space;
    if (from->large) rescan(w, from->large);
    char *end = region_end(heap, from);
    for (char *at = region_start(heap, from); (at = next_marked(heap, at, end)) < end;) {
        char *object = object_at(&heap->lens, reached_at(heap, reference_to(at)));
        if (object != at) bit_flip(heap->marks, word_index(heap, at));
        rescan(w, object);
        at += size_of(heap, object);
    }
}

bool evacuator_finish(evacuator *w) {
    evacuation *job = w->job;
    for (;;) {
        if (!drain_stack_and_pool(w)) return false;
        if (!job->overflowed) return !job->out_of_time;
        job->overflowed = false;
        EACH_FROM_REGION(from, job) {
            if (region_flags_remove(&w->heap->space, from, REGION_OVERFLOWED)) rescan_region(w, from);
        }
    }
}
