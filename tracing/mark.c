#include "tracing/mark.h"

#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/weak.h"

/* Objects wait in a queue of this length while their cache lines arrive. */
enum { PREFETCH_DEPTH = 16 };

/* Fewer make a slice end and a pause begin sooner; more read the clock less often. */
enum { OBJECTS_PER_CHECK = 512 };

/* The stack holds the addresses of objects that may be unmarked, and chunk tasks. */
typedef struct {
    heap_parts *heap;
    const slice *turn;
    bool shared; /* other threads may be marking */
    int until_check;
    packet *holders;
    work_stack stack;
} marker;

static void marker_init(marker *m, heap_parts *heap, const slice *turn, bool shared) {
    m->heap = heap, m->turn = turn, m->shared = shared;
    m->until_check = OBJECTS_PER_CHECK;
    m->holders = NULL;
    m->stack.top = m->stack.bottom;
}

NEVER_INLINE static void overflow(space *heap, uintptr_t entry) {
    if (is_chunk_task(entry))
        mark_for_rescan(heap, object_at(&heap->lens, task_array(entry)));
    else if (!is_marked(heap, (char *)entry))
        mark_for_rescan(heap, (char *)entry);
}

ALWAYS_INLINE void push(void *context, uintptr_t entry) {
    marker *m = context;
    if (UNLIKELY(!stack_push(&m->stack, &m->heap->marking.pool, entry))) overflow(&m->heap->space, entry);
}

ALWAYS_INLINE void reach(marker *m, const lens *view, reference target) {
    if (flags_at(view, target) & REGION_SNAPSHOT) push(m, (uintptr_t)object_at(view, target));
}

ALWAYS_INLINE void reach_through(void *context, edge at) {
    marker *m = context;
    reach(m, &m->heap->space.lens, edge_target(&m->heap->space, at));
}

static void reach_ready_values(marker *m, reference key) {
    marking_state *marking = &m->heap->marking;
    spin_acquire(&marking->waiting_lock);
    waiting_wake(&marking->waiting, key);
    for (reference ready; (ready = waiting_take_ready(&marking->waiting));)
        reach_through(m, ephemeron_value_edge(object_at(&m->heap->space.lens, ready)));
    spin_release(&marking->waiting_lock);
}

/* We flag the key's region and then test its mark; whoever marks it tests the flag afterwards. */
static bool wait_for_key(marker *m, const char *ephemeron, reference key) {
    marking_state *marking = &m->heap->marking;
    space *heap = &m->heap->space;
    spin_acquire(&marking->waiting_lock);
    bool waits = waiting_add(&marking->waiting, &m->heap->meta, key, reference_to(ephemeron));
    spin_release(&marking->waiting_lock);
    region_flags_add(heap, region_of(heap, object_at(&heap->lens, key)), REGION_WATCHED);
    if (survives_marking(heap, key)) reach_ready_values(m, key);
    return waits;
}

static bool keeps_softly(marking_state *marking, const char *holder) {
    if (!has_strength(holder, RGC_SOFT)) return false;
    uint64_t used = LOAD_RELAXED(&((const reference_object *)holder)->last_used);
    if (used < marking->soft_cutoff) return false;
    for (uint64_t oldest = LOAD_RELAXED(&marking->oldest_soft); used < oldest;)
        __atomic_compare_exchange_n(&marking->oldest_soft, &oldest, used, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    return true;
}

/* A holder that there is no room to note keeps its referent, this once. */
static void scan_holder(marker *m, const type_entry *type, const char *holder) {
    reference referent = LOAD_RELAXED(referent_field(holder));
    bool is_weak = !(referent && keeps_softly(&m->heap->marking, holder)) &&
                   !survives_marking(&m->heap->space, referent) &&
                   chain_append(&m->holders, &m->heap->packets, (uintptr_t)holder) &&
                   (rgc_type_of(holder) == RGC_TYPE_REFERENCE || wait_for_key(m, holder, referent));
    if (is_weak)
        visit_queue_fields(holder, reach_through, m);
    else
        visit_fixed_fields(type, holder, reach_through, m);
}

NEVER_INLINE static void scan_unusual(marker *m, const type_entry *type, const char *object) {
    if (is_holder(rgc_type_of(object))) {
        scan_holder(m, type, object);
        return;
    }
    if (type->details->object) reach(m, &m->heap->space.lens, LOAD_RELAXED(type->details->object));
    visit_fixed_fields(type, object, reach_through, m);
    size_t length = traced_length(type, object);
    if (length > CHUNK_ELEMENTS)
        push(m, whole_array_task(reference_to(object), length));
    else
        visit_elements(type, object, 0, length, reach_through, m);
    m->until_check -= (int)MIN(length, CHUNK_ELEMENTS) / 8;
}

NEVER_INLINE static void scan_chunk(marker *m, uintptr_t task) {
    const char *array = object_at(&m->heap->space.lens, task_array(task));
    run_chunk_task(task, type_of(&m->heap->space.types, array), array, push, reach_through, m);
    m->until_check -= CHUNK_ELEMENTS / 8;
}

ALWAYS_INLINE void scan(marker *m, const lens *view, const type_entry *type, const char *object) {
    reference self = reference_to(object);
    if (UNLIKELY(__atomic_load_n(&view->flags[self >> view->shift], __ATOMIC_SEQ_CST) & REGION_WATCHED))
        reach_ready_values(m, self);
    if (UNLIKELY(!type->plain)) {
        scan_unusual(m, type, object);
        return;
    }
    for (uint64_t mask = type->ref_mask; mask; mask &= mask - 1)
        reach(m, view, LOAD_RELAXED(header_of(object) + __builtin_ctzll(mask)));
}

/* Compaction plans by blocks, and needs to know where a block's last object ends. */
static inline void note_overhang(space *heap, const char *object, size_t bytes) {
    size_t index = word_index(heap, object), end = index % 64 + bytes / 8;
    if (end > 64) STORE_RELAXED(&heap->offsets[index / 64], (uint32_t)(end - 64));
}

ALWAYS_INLINE void mark_and_scan(marker *m, space *heap, const lens *view, char *object) {
    if (is_marked(heap, object)) return;
    const type_entry *type = &view->types[rgc_type_of(object)];
    size_t bytes = object_bytes(type, object);
    mark_object(heap, object, bytes, m->shared);
    if (m->heap->marking.for_compaction) note_overhang(heap, object, bytes);
    scan(m, view, type, object);
}

static bool may_go_on(marker *m) {
    m->until_check = OBJECTS_PER_CHECK;
    if (m->shared) stack_offer(&m->stack, &m->heap->marking.pool);
    return !slice_is_over(m->turn);
}

/* Returns false, with the rest on the stack, when the slice is over. */
static bool drain(marker *m) {
    space *heap = &m->heap->space;
    const lens view = heap->lens;
    uintptr_t ahead[PREFETCH_DEPTH];
    size_t entered = 0, left = 0;
    for (;;) {
        while (entered - left < PREFETCH_DEPTH && m->stack.top != m->stack.bottom) {
            uintptr_t entry = *--m->stack.top;
            ahead[entered++ % PREFETCH_DEPTH] = entry;
            if (UNLIKELY(is_chunk_task(entry))) break;
            __builtin_prefetch((void *)entry);
            __builtin_prefetch(&heap->marks[word_index(heap, (void *)entry) / 64], 1);
        }
        if (entered == left) return true;
        uintptr_t entry = ahead[left++ % PREFETCH_DEPTH];
        if (UNLIKELY(is_chunk_task(entry)))
            scan_chunk(m, entry);
        else
            mark_and_scan(m, heap, &view, (char *)entry);
        if (UNLIKELY(--m->until_check <= 0) && !may_go_on(m)) break;
    }
    while (left < entered) push(m, ahead[left++ % PREFETCH_DEPTH]);
    return false;
}

/* Invariant (published): between slices, all of the marking's work is where any thread can take it. */
static void publish(marker *m) {
    work_stack *stack = &m->stack;
    while (stack_depth(stack))
        if (!stack_spill(stack, &m->heap->marking.pool, MIN(stack_depth(stack), PACKET_WORDS)))
            overflow(&m->heap->space, *--stack->top);
    queue_add(&m->heap->marking.holders, chain_take(&m->holders));
}

static bool take_anchors(marker *m) {
    marking_state *marking = &m->heap->marking;
    region *next = LOAD_RELAXED(&m->heap->anchors.in_use)
                       ? space_claim_next(&m->heap->space, &marking->anchor_cursor, REGION_SNAPSHOT)
                       : NULL;
    if (!next) return false;
    spin_acquire(&next->anchors_lock);
    LIST_EACH(link, &next->anchors) {
        if (anchor_of(link)->strength == marking->root_strength)
            reach(m, &m->heap->space.lens, anchor_of(link)->object);
    }
    m->until_check -= (int)MIN(next->anchor_count + 1, OBJECTS_PER_CHECK);
    spin_release(&next->anchors_lock);
    return true;
}

static bool take_overwritten(marker *m) {
    packet *taken = queue_take(&m->heap->logs.overwritten);
    if (!taken) return false;
    for (size_t i = 0; i < taken->count; i++) reach(m, &m->heap->space.lens, (reference)taken->at[i]);
    packets_return(&m->heap->packets, taken);
    return true;
}

static bool mark_available(marker *m) {
    do {
        if (!drain(m) || (m->until_check <= 0 && !may_go_on(m))) return false;
    } while (take_overwritten(m) || stack_steal(&m->stack, &m->heap->marking.pool) || take_anchors(m));
    return true;
}

bool marking_step(heap_parts *heap, const slice *turn) {
    marker m;
    marker_init(&m, heap, turn, true);
    queue_add(&heap->logs.overwritten, chain_take(&turn->thread->logs.overwritten));
    bool drained = mark_available(&m);
    publish(&m);
    return drained;
}

bool marking_is_drained(heap_parts *heap) {
    return pool_is_empty(&heap->marking.pool);
}

typedef struct {
    heap_parts *heap;
    const slice *turn;
    bool shared;
    size_t tickets;
} marking_job;

static void mark_to_the_end(void *context, unsigned worker) {
    marking_job *job = context;
    work_pool *pool = &job->heap->marking.pool;
    if (worker && !pool_join(pool)) return;
    marker m;
    marker_init(&m, job->heap, job->turn, job->shared);
    while (mark_available(&m) && stack_steal_or_finish(&m.stack, pool)) continue;
    publish(&m);
}

/* Scans every marked object of the regions in which a stack overflowed; that may overflow it again. */
static bool rescan_overflowed(heap_parts *parts, rgc_thread *t) {
    space *heap = &parts->space;
    slice whole = {t, NO_DEADLINE, true};
    marker m;
    marker_init(&m, parts, &whole, true);
    size_t cursor = 0;
    bool found = false;
    for (region *next; (next = space_claim_next(heap, &cursor, REGION_OVERFLOWED)); found = true) {
        region_flags_remove(heap, next, REGION_OVERFLOWED);
        char *end = region_end(heap, next);
        for (char *at = marked_region_start(heap, next); at < end && (at = next_marked(heap, at, end)) < end;
             at += size_of(heap, at)) {
            if (parts->marking.for_compaction) note_overhang(heap, at, size_of(heap, at));
            scan(&m, &heap->lens, type_of(&heap->types, at), at);
            drain(&m);
        }
    }
    publish(&m);
    return found;
}

bool marking_finish(heap_parts *heap, const slice *turn, unsigned workers) {
    /* A worker that runs out of time would leave the others waiting, so a deadline means one worker. */
    if (turn->deadline_ns != NO_DEADLINE) workers = 1;
    marking_job job = {heap, turn, workers > 1 || !turn->in_pause, 0};
    do {
        pool_open(&heap->marking.pool);
        if (turn->in_pause)
            parts_run_workers(heap, workers, RGC_PHASE_MARK, mark_to_the_end, &job);
        else
            mark_to_the_end(&job, 0);
        if (!pool_is_finished(&heap->marking.pool)) return false;
    } while (rescan_overflowed(heap, turn->thread));
    waiting_clear(&heap->marking.waiting, &heap->meta);
    return true;
}

static void reach_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    for (size_t i = 0; i < count; i++) reach_through(context, edges[i]);
}

static void note_roots(void *context, unsigned worker) {
    (void)worker;
    marking_job *job = context;
    marker m;
    marker_init(&m, job->heap, NULL, true);
    job_tickets tickets = {&job->tickets, 0, 0};
    roots_visit(&job->heap->roots, &job->heap->world, false, &tickets, reach_roots, &m);
    publish(&m);
}

static void trace_from_anchors(marking_state *marking, anchor_strength strength) {
    marking->anchor_cursor = 0;
    marking->root_strength = strength;
}

void marking_start(heap_parts *heap, unsigned workers, uint64_t soft_cutoff, bool for_compaction) {
    marking_state *marking = &heap->marking;
    marking->for_compaction = for_compaction;
    marking->soft_cutoff = soft_cutoff;
    marking->oldest_soft = UINT64_MAX;
    trace_from_anchors(marking, ANCHOR_STRONG);
    space_flag_all(&heap->space, REGION_OLD | REGION_YOUNG, 0, REGION_SNAPSHOT);
    marking_job job = {.heap = heap};
    parts_run_workers(heap, workers, RGC_PHASE_ROOTS, note_roots, &job);
}

void marking_resume_from_doomed(heap_parts *heap) {
    trace_from_anchors(&heap->marking, ANCHOR_DOOMED);
}

void marking_init(heap_parts *heap) {
    heap->marking.pool.store = &heap->packets;
    heap->marking.oldest_soft = UINT64_MAX;
    queue_init(&heap->marking.holders);
    queue_init(&heap->marking.phantoms);
}

void marking_forget(heap_parts *heap) {
    pool_discard(&heap->marking.pool);
    packets_return(&heap->packets, queue_take_all(&heap->logs.overwritten));
    packets_return(&heap->packets, queue_take_all(&heap->marking.holders));
    packets_return(&heap->packets, queue_take_all(&heap->marking.phantoms));
    waiting_clear(&heap->marking.waiting, &heap->meta);
}

bool marking_clear_step(heap_parts *heap, const slice *turn, size_t *cursor) {
    for (region *next; (next = space_claim_next(&heap->space, cursor, REGION_SNAPSHOT));) {
        marks_clear(&heap->space, next);
        region_flags_remove(&heap->space, next, REGION_SNAPSHOT | REGION_WATCHED | REGION_OVERFLOWED);
        if (slice_is_over(turn)) return false;
    }
    return true;
}
