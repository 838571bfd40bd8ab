/* The workers' loop: claim an object, copy it, push its fields, take the next field. Workers race to install
 * the forwarding word with a compare-and-swap (Flood and others, 2001).
 *
 * An entry of the stack is a chunk task, an edge in a copy or a kept object, or the plain address of an
 * rgc_ref in a copy. The last is by far the commonest, and needs neither decoding nor a log for undoing. */
#include <string.h>

#include "base/inject.h"
#include "regions/hashes.h"
#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/evacuator.h"

/* Up to this size, a loop over the words is quicker than a call of memcpy. */
enum { SHORT_COPY_BYTES = 64 };

/* Claiming an object waits for all earlier stores, so the memory for the next copies is fetched this far
 * ahead. */
enum { TO_SPACE_AHEAD_BYTES = 1024 };

/* A worker gives up only once it has handled one byte for every BUDGET_NS_PER_BYTE of the budget, which takes
 * about a tenth of the budget. */
enum { BUDGET_NS_PER_BYTE = 16 };

void give_up(evacuator *worker) {
    STORE_RELAXED(&worker->job->out_of_time, true);
    pool_cancel(&worker->job->pool);
    worker->until_check = 0;
}

size_t charge_for_work(evacuator *worker) {
    size_t work_bytes =
        worker->remembered_edges * WORK_PER_EDGE * COPIED_BYTES_PER_WORK + worker->scanned_bytes;
    for (size_t age = 0; age <= RGC_MAX_AGE; age++)
        work_bytes += worker->copied_bytes[false][age] + worker->copied_bytes[true][age];
    work_clock_charge(&worker->parts->world.clock,
                      (work_bytes - worker->charged_bytes) * NS_PER_WORK / COPIED_BYTES_PER_WORK);
    return worker->charged_bytes = work_bytes;
}

/* Time that passes without work, as when the thread loses its core, says nothing about what is left. */
static bool is_out_of_time(evacuator *worker) {
    return charge_for_work(worker) * BUDGET_NS_PER_BYTE >= worker->job->plan->budget_ns &&
           work_clock_ns(&worker->parts->world.clock) > worker->deadline_ns;
}

NEVER_INLINE static bool may_go_on(evacuator *worker) {
    if (worker->undoable && (is_out_of_time(worker) || injected(INJECT_DEADLINE))) give_up(worker);
    if (LOAD_RELAXED(&worker->job->out_of_time)) return false;
    worker->until_check = OBJECTS_PER_CHECK;
    if (worker->shared) stack_offer(&worker->stack, &worker->job->pool);
    return true;
}

static inline reference forwarded_by(uint64_t first, reference original) {
    return first & HEADER_FORWARDED ? reference_from_high_half(first) : original;
}

/* The worker that replaces an object's first word evacuates it. A loser gets the winner's word in `first`. */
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

/* The word is loaded once for both type and length, since another worker's forwarding word would overwrite
 * the length. */
ALWAYS_INLINE uint64_t first_word(const char *object) {
    return __atomic_load_n((const heap_word *)object, __ATOMIC_ACQUIRE);
}

static inline uint64_t forwarding_word(uint64_t first, const char *copy) {
    return (uint32_t)first | HEADER_FORWARDED | reference_as_high_half(reference_to(copy));
}

static inline uint64_t undo_entry(reference original, uint64_t first) {
    return reference_as_high_half(original) | first >> 32;
}

ALWAYS_INLINE bool log_first_word(evacuator *worker, const char *object, uint64_t first) {
    if (!worker->undoable ||
        log_for_undo(worker, &worker->undo_objects, undo_entry(reference_to(object), first)))
        return true;
    give_up(worker);
    return false;
}

ALWAYS_INLINE bool claim(evacuator *worker, char *object, uint64_t *first, uint64_t claimed) {
    if (!log_first_word(worker, object, *first)) return false;
    if (swap_first_word(object, first, claimed, worker->shared)) return true;
    if (worker->undoable) worker->undo_objects->count--;
    return false;
}

static void scan_kept(evacuator *worker, char *object) {
    object_space *space = &worker->parts->space;
    region *home = region_of(space, object);
    if (!home->large) mark_object(space, object, size_of(space, object), worker->shared);
    STORE_RELAXED(&notes_of(worker->parts, home)->has_kept, true);
    if (worker->watching) waiting_wake(&worker->job->waiting, reference_to(object));
    scan_object(worker, type_of(&space->types, object), object, reference_to(object));
}

NEVER_INLINE static reference keep_in_place(evacuator *worker, char *object, uint64_t first) {
    worker->scanned_bytes += CACHE_LINE;
    if (claim(worker, object, &first, first | HEADER_KEPT)) scan_kept(worker, object);
    return forwarded_by(first, reference_to(object));
}

/* Only the header is touched, since a thread in a safe region may be writing the rest of the first word. */
void evacuate_pinned(evacuator *worker, char *object) {
    if (!log_first_word(worker, object, 0)) return;
    *header_of(object) |= HEADER_KEPT;
    scan_kept(worker, object);
}

static inline size_t age_of(uint64_t first) {
    return (first & HEADER_AGE) >> AGE_SHIFT;
}

ALWAYS_INLINE void copy_short(char *copy, const char *object, size_t bytes) {
    for (size_t offset = WORD_BYTES; offset < bytes; offset += WORD_BYTES) {
        *(heap_word *)(copy + offset) = *(const heap_word *)(object + offset);
        __asm__(""); /* keeps the compiler from turning the loop into memcpy */
    }
}

reference survivor_of(evacuator *worker, reference original) {
    const heap_view *view = &worker->parts->space.view;
    char *object = object_at(view, original);
    uint64_t first = first_word(object);
    if (first & (HEADER_FORWARDED | HEADER_KEPT)) return forwarded_by(first, original);

    const type_entry *type = &view->types[first & RGC_FAST_TYPE_MASK];
    size_t original_bytes = size_with_length(type, first >> 32) + hash_word_bytes((uint32_t)first);
    size_t bytes = original_bytes + (is_hashed_by_address((uint32_t)first) ? sizeof(heap_word) : 0);
    bool stays_young = age_of(first) < worker->tenuring_threshold;
    size_t room = stays_young ? (size_t)(worker->survivor_limit - worker->survivor_top)
                              : (size_t)(worker->old->end - worker->old->top);
    destination to = stays_young ? TO_SURVIVOR : TO_OLD;
    if (UNLIKELY(bytes > room || bytes > MIN_REGION_BYTES / 2)) {
        to = make_room_for_copy(worker, object, bytes, stays_young);
        if (to == KEEP) return keep_in_place(worker, object, first);
        stays_young = to == TO_SURVIVOR;
    }
    char **top = stays_young    ? &worker->survivor_top
                 : to == TO_OLD ? &worker->old->top
                                : &worker->extent,
         *copy = *top;
    uint64_t winner = first;
    if (UNLIKELY(!claim(worker, object, &winner, forwarding_word(first, copy)))) {
        if (to == TO_EXTENT) fill_gap(copy, copy + bytes); /* it is garbage until the next sweep */
        return forwarded_by(winner, original);
    }

    *top = copy + bytes;
    worker->copied_bytes[stays_young][age_of(first)] += bytes;
    *(heap_word *)copy = first + ((uint64_t)(stays_young && age_of(first) < RGC_MAX_AGE) << AGE_SHIFT);
    for (size_t ahead = 0; ahead < MIN(bytes, TO_SPACE_AHEAD_BYTES); ahead += CACHE_LINE)
        __builtin_prefetch(copy + bytes + TO_SPACE_AHEAD_BYTES - ahead, 1);
    if (bytes > SHORT_COPY_BYTES)
        memcpy(copy + WORD_BYTES, object + WORD_BYTES, original_bytes - WORD_BYTES);
    else
        copy_short(copy, object, original_bytes);
    if (UNLIKELY(bytes != original_bytes))
        append_hash_word(&worker->parts->space, object, copy, original_bytes);
    worker->until_check -= (int)(bytes / SHORT_COPY_BYTES);
    if (UNLIKELY(worker->watching)) waiting_wake(&worker->job->waiting, original);
    if (type->ref_mask || !type->plain) scan_object(worker, type, copy, original);
    return reference_to(copy);
}

/* The common case of survivor_of and scan_object, as a loop that makes no call and so stays in registers:
 * short plain objects that all go to one place, through fields that need no remembering. It leaves on the
 * stack the first entry that is anything else. */
ALWAYS_INLINE void copy_common_objects(evacuator *worker, bool shared, bool stay_young) {
    const heap_view view = worker->parts->space.view;
    char **top = stay_young ? &worker->survivor_top : &worker->old->top, *copy = *top;
    const char *end = stay_young ? worker->survivor_limit : worker->old->end;
    uintptr_t *stack = worker->stack.top, *undo = worker->unneeded_undo, *undo_end = undo + OBJECTS_PER_CHECK;
    if (worker->undoable) {
        if (!worker->undo_objects) return;
        undo = worker->undo_objects->at + worker->undo_objects->count;
        undo_end = MIN(undo + OBJECTS_PER_CHECK, worker->undo_objects->at + PACKET_WORDS);
    }
    const uintptr_t *undo_start = undo;
    const size_t ageing_limit = MIN(worker->tenuring_threshold, RGC_MAX_AGE); /* an age stops there */

    half_word *field = (half_word *)*--stack;
    while (undo < undo_end && stack < worker->stack.bottom + STACK_WORDS - MOST_MASKED_FIELDS) {
        reference original = reference_read(field);
        char *object = object_at(&view, original);
        uint64_t first = first_word(object);
        const type_entry *type = &view.types[first & RGC_FAST_TYPE_MASK];
        size_t bytes = type->short_bytes,
               age = first >> AGE_SHIFT & (UINT32_MAX >> AGE_SHIFT); /* flags make it huge */
        bool goes_there = stay_young
                              ? age < ageing_limit && flags_at(&view, reference_to(field)) == REGION_YOUNG
                              : age >= worker->tenuring_threshold && age <= RGC_MAX_AGE;
        if (UNLIKELY(!goes_there || bytes - 1 >= (size_t)(end - copy))) break;
        __builtin_prefetch(copy + TO_SPACE_AHEAD_BYTES, 1);
        if (UNLIKELY(!swap_first_word(object, &(uint64_t){first}, forwarding_word(first, copy), shared)))
            break;
        *undo++ = undo_entry(original, first);
        worker->copied_bytes[stay_young][age] += bytes;
        reference_write(field, reference_to(copy));
        *(heap_word *)copy = first + ((uint64_t)stay_young << AGE_SHIFT);
        copy_short(copy, object, bytes);

        /* This is visit_fixed_fields, inlined. The first child is copied next, right behind its parent. */
        field = NULL;
        half_word *child = header_of(copy);
        for (uint64_t mask = type->ref_mask; child++, mask >>= 1;) {
            if (!(mask & 1) || reference_is_null(reference_read(child))) continue;
            unsigned flags = flags_at(&view, reference_read(child));
            if (!(flags & IN_COLLECTION_SET)) {
                if (UNLIKELY(flags & REGION_CANDIDATE)) *stack++ = edge_as_entry(ref_edge(child));
            } else if (field) {
                __builtin_prefetch(object_at(&view, reference_read(child)), 1);
                *stack++ = (uintptr_t)child;
            } else {
                field = child;
            }
        }
        copy += bytes;
        if (field) continue;
        if (stack == worker->stack.bottom || stack[-1] & ENTRY_TAG_MASK) break;
        field = (half_word *)*--stack;
    }
    if (field) *stack++ = (uintptr_t)field;
    worker->stack.top = stack;
    *top = copy;
    worker->until_check -= (int)(undo - undo_start);
    if (worker->undoable) worker->undo_objects->count += (size_t)(undo - undo_start);
}

/* The stack's top entry must be a plain address. Returns whether anything was copied. */
NEVER_INLINE static bool copied_common_objects(evacuator *worker, bool stay_young) {
    int before = worker->until_check;
    if (worker->shared && stay_young)
        copy_common_objects(worker, true, true);
    else if (worker->shared)
        copy_common_objects(worker, true, false);
    else if (stay_young)
        copy_common_objects(worker, false, true);
    else
        copy_common_objects(worker, false, false);
    return worker->until_check != before;
}

static void evacuate_from_top(evacuator *worker) {
    const heap_view *view = &worker->parts->space.view;
    half_word *field = (half_word *)worker->stack.top[-1];
    uint64_t first = first_word(object_at(view, reference_read(field)));
    bool may_be_common = !(first & (HEADER_FORWARDED | HEADER_HASHED)) &&
                         view->types[first & RGC_FAST_TYPE_MASK].short_bytes && !worker->watching;
    if (may_be_common && copied_common_objects(worker, age_of(first) < worker->tenuring_threshold)) return;
    worker->stack.top--;
    reference target = survivor_of(worker, reference_read(field));
    reference_write(field, target);
    remember(worker, view, ref_edge(field), target);
}

bool evacuator_drain(evacuator *worker) {
    for (;;) {
        if (UNLIKELY(--worker->until_check < 0) && !may_go_on(worker)) return false;
        if (worker->stack.top == worker->stack.bottom) return true;
        uintptr_t entry = worker->stack.top[-1];
        if (LIKELY((entry & ENTRY_TAG_MASK) == 0)) {
            evacuate_from_top(worker);
            continue;
        }
        worker->stack.top--;
        if (is_chunk_task(entry))
            scan_array_chunk(worker, entry);
        else
            evacuate_field(worker, edge_from_entry(entry));
    }
}
