#include "tracing/mark.h"

#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/weak.h"

/* Objects wait in a queue of this length while their cache lines arrive. */
enum { PREFETCH_DEPTH = 16 };

/* An object this near is likely to be in the cache already. While one reference leads to more words than the
 * second number, whole blocks are fetched, and all of a block is near. */
enum { NEAR_WORDS = 12, CLUSTERED_WORDS = 5 };

/* Fewer make a slice end and a pause begin sooner; more read the clock less often. */
enum { OBJECTS_PER_CHECK = 512 };

/* Beyond this, reached objects go to the grey bitmap, which is slower but has a fixed size. */
enum { MAX_POOLED_PACKETS = 128 };

/* The stack holds the addresses of objects that may be unmarked, and chunk tasks. */
typedef struct {
    heap_parts *heap;
    const slice *turn;
    bool shared; /* other threads may be marking */
    int until_check;
    packet *holders;
    size_t grey_cursor;
    work_stack stack;
} marker;

static void marker_init(marker *m, heap_parts *heap, const slice *turn, bool shared) {
    m->heap = heap, m->turn = turn, m->shared = shared;
    m->until_check = OBJECTS_PER_CHECK;
    m->holders = NULL;
    m->grey_cursor = LOAD_RELAXED(&heap->marking.grey_cursor);
    m->stack.top = m->stack.bottom;
}

static void make_target_grey(void *context, edge at) {
    space *heap = context;
    reference target = edge_target(heap, at);
    if (flags_at(&heap->lens, target) & REGION_SNAPSHOT) grey_add(heap, object_at(&heap->lens, target));
}

static void make_grey(void *context, uintptr_t entry) {
    space *heap = context;
    if (is_chunk_task(entry)) { /* its halves nest a few dozen deep at most */
        const char *array = object_at(&heap->lens, task_array(entry));
        run_chunk_task(entry, type_of(&heap->types, array), array, make_grey, make_target_grey, heap);
    } else {
        grey_add(heap, (char *)entry);
    }
}

/* In a graph with many edges the stacks would hold most of them, and many objects more than once. */
static bool pool_is_large(const work_pool *pool) {
    return LOAD_RELAXED(&pool->packet_count) >= MAX_POOLED_PACKETS;
}

NEVER_INLINE static void push_on_full_stack(marker *m, uintptr_t entry) {
    work_pool *pool = &m->heap->marking.pool;
    bool may_spill = is_chunk_task(entry) || !pool_is_large(pool);
    if (!may_spill || !stack_push(&m->stack, pool, entry)) make_grey(&m->heap->space, entry);
}

ALWAYS_INLINE void push(void *context, uintptr_t entry) {
    marker *m = context;
    if (LIKELY(stack_depth(&m->stack) < STACK_WORDS))
        *m->stack.top++ = entry;
    else
        push_on_full_stack(m, entry);
}

ALWAYS_INLINE void reach(marker *m, const lens *view, reference target) {
    if (flags_at(view, target) & REGION_SNAPSHOT) push(m, (uintptr_t)object_at(view, target));
}

ALWAYS_INLINE void reach_through(void *context, edge at) {
    marker *m = context;
    reach(m, &m->heap->space.lens, edge_target(&m->heap->space, at));
}

/* Bit n of `keys` stands for the object n words after `first`. */
NEVER_INLINE static void reach_ready_values(marker *m, reference first, uint64_t keys) {
    marking_state *marking = &m->heap->marking;
    spin_acquire(&marking->waiting_lock);
    for (; keys; keys &= keys - 1) waiting_wake(&marking->waiting, first + (reference)__builtin_ctzll(keys));
    for (reference ready; (ready = waiting_take_ready(&marking->waiting));)
        reach_through(m, ephemeron_value_edge(object_at(&m->heap->space.lens, ready)));
    spin_release(&marking->waiting_lock);
}

static inline bool is_watched(const lens *view, reference marked) {
    return __atomic_load_n(&view->flags[marked >> view->shift], __ATOMIC_SEQ_CST) & REGION_WATCHED;
}

/* We flag the key's region and then test its mark; whoever marks it tests the flag afterwards. */
static bool wait_for_key(marker *m, const char *ephemeron, reference key) {
    marking_state *marking = &m->heap->marking;
    space *heap = &m->heap->space;
    spin_acquire(&marking->waiting_lock);
    bool waits = waiting_add(&marking->waiting, &m->heap->meta, key, reference_to(ephemeron));
    spin_release(&marking->waiting_lock);
    region_flags_add(heap, region_of(heap, object_at(&heap->lens, key)), REGION_WATCHED);
    if (survives_marking(heap, key)) reach_ready_values(m, key, 1);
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

/* Compaction plans by blocks, and needs to know where a block's last object ends. */
static inline void note_overhang(space *heap, const char *object, size_t bytes) {
    size_t index = word_index(heap, object), end = index % 64 + bytes / 8;
    if (end > 64) STORE_RELAXED(&heap->offsets[index / 64], (uint32_t)(end - 64));
}

static void mark_and_scan(marker *m, char *object) {
    space *heap = &m->heap->space;
    const type_entry *type = type_of(&heap->types, object);
    size_t bytes = object_bytes(type, object);
    mark_object(heap, object, bytes, m->shared);
    if (m->heap->marking.for_compaction) note_overhang(heap, object, bytes);
    if (UNLIKELY(is_watched(&heap->lens, reference_to(object))))
        reach_ready_values(m, reference_to(object), 1);
    if (type->plain)
        visit_fixed_fields(type, object, reach_through, m);
    else
        scan_unusual(m, type, object);
}

/* The common case of mark_and_scan. Objects that lie together mostly refer to each other, so it follows the
 * references that stay inside the block, depth first, and sets all of their marks with one write. Returns how
 * many. */
ALWAYS_INLINE int mark_within_block(marker *m, const lens *view, uint64_t *word, reference first,
                                    reference near) {
    reference block = first & ~63U, inside[BLOCK_BYTES / sizeof(rgc_ref)], *top = inside;
    uint64_t before = LOAD_RELAXED(word), marked = before, starts = 0;
    for (reference next = first;; next = *--top) {
        while (!(marked >> next % 64 & 1)) {
            const half_word *field = header_of(object_at(view, next));
            const type_entry *type = &view->types[*field & RGC_FAST_TYPE_MASK];
            size_t words = type->short_bytes / 8;
            if (UNLIKELY(words - 1 >= 64 - next % 64)) {
                if (next == first) {
                    mark_and_scan(m, (char *)field);
                    return 0;
                }
                push(m, (uintptr_t)field);
                break;
            }
            marked |= ((UINT64_C(1) << words) - 1) << next % 64;
            starts |= UINT64_C(1) << next % 64;
            bool descends = false;
            for (uint64_t mask = type->ref_mask; field++, mask >>= 1;) {
                reference target = mask & 1 ? LOAD_RELAXED(field) : 0;
                if (!target) continue;
                if ((target ^ block) >= 64 || target - first + near > 2 * near)
                    reach(m, view, target);
                else if (descends)
                    *top++ = target;
                else
                    next = target, descends = true;
            }
        }
        if (top == inside) break;
    }
    if (marked == before) return 0;
    mark_bits(word, marked ^ before, m->shared);
    if (UNLIKELY(is_watched(view, block))) reach_ready_values(m, block, starts);
    return __builtin_popcountll(marked ^ before);
}

ALWAYS_INLINE void prefetch_block(uintptr_t address) {
    for (size_t line = 0; line < BLOCK_BYTES; line += CACHE_LINE)
        __builtin_prefetch((char *)align_down(address, BLOCK_BYTES) + line);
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
    int recent_words = 0; /* that one block has yielded; a mean, times 8 */
    for (;;) {
        bool is_clustered = recent_words > 8 * CLUSTERED_WORDS;
        while (entered - left < PREFETCH_DEPTH && m->stack.top != m->stack.bottom) {
            uintptr_t entry = *--m->stack.top;
            ahead[entered++ % PREFETCH_DEPTH] = entry;
            if (UNLIKELY(is_chunk_task(entry))) break;
            if (is_clustered)
                prefetch_block(entry);
            else
                __builtin_prefetch((void *)entry);
            __builtin_prefetch(&heap->marks[word_index(heap, (void *)entry) / 64], 1);
        }
        if (entered == left) return true;
        uintptr_t entry = ahead[left++ % PREFETCH_DEPTH];
        if (UNLIKELY(is_chunk_task(entry))) {
            scan_chunk(m, entry);
        } else {
            uint64_t *word = &heap->marks[word_index(heap, (char *)entry) / 64];
            int words = mark_within_block(m, &view, word, reference_to((char *)entry),
                                          is_clustered ? 64 : NEAR_WORDS);
            recent_words += words - recent_words / 8;
            m->until_check -= words / 4;
        }
        if (UNLIKELY(--m->until_check <= 0) && !may_go_on(m)) break;
    }
    while (left < entered) push(m, ahead[left++ % PREFETCH_DEPTH]);
    return false;
}

/* Invariant (published): between slices, all of the marking's work is where any thread can take it. */
static void publish(marker *m) {
    work_stack *stack = &m->stack;
    if (pool_is_large(&m->heap->marking.pool)) {
        const uintptr_t *end = stack->top;
        stack->top = stack->bottom;
        for (const uintptr_t *entry = stack->bottom; entry < end; entry++) {
            if (is_chunk_task(*entry))
                *stack->top++ = *entry;
            else
                make_grey(&m->heap->space, *entry);
        }
    }
    while (stack_depth(stack))
        if (!stack_spill(stack, &m->heap->marking.pool, MIN(stack_depth(stack), PACKET_WORDS)))
            make_grey(&m->heap->space, *--stack->top);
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

static bool take_greys(marker *m) {
    space *heap = &m->heap->space;
    if (!greys_remain(heap)) return false;
    m->stack.top = greys_take(heap, &m->grey_cursor, m->stack.bottom, m->stack.bottom + PACKET_WORDS);
    STORE_RELAXED(&m->heap->marking.grey_cursor, m->grey_cursor);
    m->until_check -= OBJECTS_PER_CHECK / 8;
    return true;
}

static bool mark_available(marker *m) {
    do {
        if (!drain(m) || (m->until_check <= 0 && !may_go_on(m))) return false;
    } while (take_overwritten(m) || stack_steal(&m->stack, &m->heap->marking.pool) || take_anchors(m) ||
             take_greys(m));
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
    return pool_is_empty(&heap->marking.pool) && !greys_remain(&heap->space);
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

void marking_end_watch(heap_parts *heap) {
    waiting_clear(&heap->marking.waiting, &heap->meta);
}

bool marking_finish(heap_parts *heap, const slice *turn, unsigned workers) {
    /* A worker that runs out of time would leave the others waiting, so a deadline means one worker. */
    if (turn->deadline_ns != NO_DEADLINE) workers = 1;
    marking_job job = {heap, turn, workers > 1, 0};
    pool_open(&heap->marking.pool);
    parts_run_workers(heap, workers, RGC_PHASE_MARK, mark_to_the_end, &job);
    if (!pool_is_finished(&heap->marking.pool)) return false;
    marking_end_watch(heap);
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
    greys_forget(&heap->space);
    pool_discard(&heap->marking.pool);
    packets_return(&heap->packets, queue_take_all(&heap->logs.overwritten));
    packets_return(&heap->packets, queue_take_all(&heap->marking.holders));
    packets_return(&heap->packets, queue_take_all(&heap->marking.phantoms));
    marking_end_watch(heap);
}
