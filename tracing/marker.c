/* The marking loop, which any marking thread runs. Objects are marked when they leave the stack, after a wait
 * in a prefetch queue (Cher and others, 2004; Garner and others, 2007). Marking the neighbours in one block
 * with a single write is rgc's own. */
#include "tracing/marker.h"

#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/references.h"

/* Objects wait in a queue of this length while their cache lines arrive. A longer one hides more of a miss,
 * but strays further from depth-first order. */
enum { PREFETCH_DEPTH = 16 };

/* An object within NEAR_WORDS is probably cached, so it is marked without a prefetch. While a stack entry
 * yields over CLUSTERED_WORDS on average, whole blocks are prefetched, and all of a block counts as near. */
enum { NEAR_WORDS = 12, CLUSTERED_WORDS = 5 };

/* Beyond this, reached objects go to the grey bitmap, which is slower but has a fixed size. Each queue
 * in use may add the packet that its marker has offered, and the one that it has published. */
enum { MAX_POOLED_PACKETS = 128, PACKETS_PER_QUEUE = 2 };

void marker_init(marker *self, heap_parts *parts, const slice *turn, unsigned owner, bool shared) {
    self->parts = parts, self->turn = turn, self->shared = shared;
    self->until_check = OBJECTS_PER_CHECK;
    self->marked_bytes = 0;
    self->weak_refs = NULL;
    self->grey_cursor = LOAD_RELAXED(&parts->marking.grey_cursor);
    stack_init(&self->stack, owner);
}

static void make_target_grey(void *context, edge at) {
    object_space *space = context;
    reference target = edge_target(space, at);
    if (flags_at(&space->view, target) & REGION_SNAPSHOT) grey_add(space, object_at(&space->view, target));
}

static void make_grey(void *context, uintptr_t entry) {
    object_space *space = context;
    if (is_chunk_task(entry)) { /* its halves nest a few dozen deep at most */
        const char *array = object_at(&space->view, task_array(entry));
        run_chunk_task(entry, type_of(&space->types, array), array, make_grey, make_target_grey, space);
    } else {
        grey_add(space, (char *)entry);
    }
}

/* The pool is bounded because an object is pushed once for each edge to it, which in a dense graph
 * is often. */
static bool pool_is_large(const work_pool *pool) {
    size_t queues = (size_t)__builtin_popcountll(LOAD_RELAXED(&pool->filled));
    return LOAD_RELAXED(&pool->packet_count) >= MAX_POOLED_PACKETS + queues * PACKETS_PER_QUEUE;
}

NEVER_INLINE static void push_on_full_stack(marker *self, uintptr_t entry) {
    work_pool *pool = &self->parts->marking.pool;
    bool may_spill = is_chunk_task(entry) || !pool_is_large(pool);
    if (!may_spill || !stack_push(&self->stack, pool, entry)) make_grey(&self->parts->space, entry);
}

ALWAYS_INLINE void push(void *context, uintptr_t entry) {
    marker *self = context;
    if (LIKELY(stack_depth(&self->stack) < STACK_WORDS))
        *self->stack.top++ = entry;
    else
        push_on_full_stack(self, entry);
}

ALWAYS_INLINE void reach(marker *self, const heap_view *view, reference target) {
    if (flags_at(view, target) & REGION_SNAPSHOT) push(self, (uintptr_t)object_at(view, target));
}

ALWAYS_INLINE void reach_through(void *context, edge at) {
    marker *self = context;
    reach(self, &self->parts->space.view, edge_target(&self->parts->space, at));
}

/* Bit n of `keys` stands for the object n words after `first_word`. */
NEVER_INLINE static void reach_ready_values(marker *self, reference first_word, uint64_t keys) {
    marking_state *marking = &self->parts->marking;
    spin_acquire(&marking->waiting_lock);
    for (; keys; keys &= keys - 1)
        waiting_wake(&marking->waiting, reference_plus_words(first_word, (uint32_t)__builtin_ctzll(keys)));
    for (reference ready; !reference_is_null(ready = waiting_take_ready(&marking->waiting));)
        reach_through(self, ephemeron_value_edge(object_at(&self->parts->space.view, ready)));
    spin_release(&marking->waiting_lock);
}

static inline bool is_watched(const heap_view *view, reference marked) {
    return __atomic_load_n(&view->flags[reference_region(marked, view->shift)], __ATOMIC_SEQ_CST) &
           REGION_WATCHED;
}

/* We flag the key's region and then test the key's mark. A marker sets the mark and then tests the flag. So
 * at least one of us sees the other, and the ephemeron's value is traced. */
static bool wait_for_key(marker *self, const char *ephemeron, reference key) {
    marking_state *marking = &self->parts->marking;
    object_space *space = &self->parts->space;
    spin_acquire(&marking->waiting_lock);
    bool waits = waiting_add(&marking->waiting, &self->parts->meta, key, reference_to(ephemeron));
    spin_release(&marking->waiting_lock);
    region_flags_add(space, region_of(space, object_at(&space->view, key)), REGION_WATCHED);
    if (survives_marking(space, key)) reach_ready_values(self, key, 1);
    return waits;
}

static bool keeps_softly(marking_state *marking, const char *weak_ref) {
    if (!has_strength(weak_ref, RGC_SOFT)) return false;
    uint64_t used = LOAD_RELAXED(&((const reference_object *)weak_ref)->last_used);
    if (used < marking->soft_cutoff) return false;
    for (uint64_t oldest = LOAD_RELAXED(&marking->oldest_soft); used < oldest;)
        __atomic_compare_exchange_n(&marking->oldest_soft, &oldest, used, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    return true;
}

/* If there is no memory to list a weak reference, this marking treats it as a strong one. */
static void scan_weak_ref(marker *self, const type_entry *type, const char *weak_ref) {
    reference referent = referent_of(weak_ref);
    bool is_weak = !reference_is_null(referent) && !keeps_softly(&self->parts->marking, weak_ref) &&
                   !survives_marking(&self->parts->space, referent) &&
                   chain_append(&self->weak_refs, &self->parts->packets, (uintptr_t)weak_ref) &&
                   (rgc_type_of(weak_ref) == RGC_TYPE_REFERENCE || wait_for_key(self, weak_ref, referent));
    if (is_weak)
        visit_queue_fields(weak_ref, reach_through, self);
    else
        visit_fixed_fields(type, weak_ref, reach_through, self);
}

NEVER_INLINE static void scan_unusual(marker *self, const type_entry *type, const char *object) {
    if (is_weak_ref(rgc_type_of(object))) {
        scan_weak_ref(self, type, object);
        return;
    }
    if (type->details->object) reach(self, &self->parts->space.view, reference_load(type->details->object));
    visit_fixed_fields(type, object, reach_through, self);
    size_t length = traced_length(type, object), fields = length * type->element_fields;
    if (fields > CHUNK_FIELDS)
        push(self, whole_array_task(type, reference_to(object), length));
    else
        visit_elements(type, object, 0, length, reach_through, self);
    self->until_check -= (int)MIN(fields, CHUNK_FIELDS) / 8;
}

NEVER_INLINE static void scan_chunk(marker *self, uintptr_t task) {
    const char *array = object_at(&self->parts->space.view, task_array(task));
    run_chunk_task(task, type_of(&self->parts->space.types, array), array, push, reach_through, self);
    self->until_check -= CHUNK_FIELDS / 8;
}

/* Compaction plans by blocks, and needs to know where a block's last object ends. */
static inline void note_overhang(object_space *space, const char *object, size_t bytes) {
    size_t index = word_index(space, object), end = index % 64 + bytes / WORD_BYTES;
    uint32_t *entry = &space->offsets[index / 64];
    if (end > 64) STORE_RELAXED(entry, (LOAD_RELAXED(entry) & BLOCK_STAYS) | (uint32_t)(end - 64));
}

void marker_reach(marker *self, reference target) {
    reach(self, &self->parts->space.view, target);
}

static void mark_and_scan(marker *self, char *object) {
    object_space *space = &self->parts->space;
    const type_entry *type = type_of(&space->types, object);
    size_t bytes = object_bytes(type, object);
    mark_object(space, object, bytes, self->shared);
    self->marked_bytes += bytes;
    if (self->parts->marking.for_compaction) note_overhang(space, object, bytes);
    if (UNLIKELY(is_watched(&space->view, reference_to(object))))
        reach_ready_values(self, reference_to(object), 1);
    if (type->plain)
        visit_fixed_fields(type, object, reach_through, self);
    else
        scan_unusual(self, type, object);
}

/* The common case of mark_and_scan. Objects that lie together mostly refer to each other, so it follows the
 * references that stay inside the block, depth first, and sets all of their marks with one write. Returns the
 * number of words that this write marks. The marks are read anew for each object, since a mutator may have
 * put one into the block meanwhile; see regions/old_allocator.h. */
ALWAYS_INLINE int mark_within_block(marker *self, const heap_view *view, uint64_t *word, reference first_word,
                                    uint32_t near) {
    reference block_start = reference_block_start(first_word), inside[BLOCK_BYTES / sizeof(rgc_ref)],
              *top = inside;
    uint64_t marked = 0, starts = 0;
    for (reference next_word = first_word;; next_word = *--top) {
        while (!((marked | LOAD_RELAXED(word)) >> reference_word_in_block(next_word) & 1)) {
            const half_word *field = header_of(object_at(view, next_word));
            uint32_t header = LOAD_RELAXED(field);
            const type_entry *type = &view->types[header & RGC_FAST_TYPE_MASK];
            size_t words = type->short_bytes / WORD_BYTES;
            if (UNLIKELY(words - 1 >= BLOCK_WORDS - reference_word_in_block(next_word) ||
                         header & HEADER_HASH_WORD)) {
                if (reference_equals(next_word, first_word)) {
                    mark_and_scan(self, (char *)field);
                    return 0;
                }
                push(self, (uintptr_t)field);
                break;
            }
            marked |= ((UINT64_C(1) << words) - 1) << reference_word_in_block(next_word);
            starts |= UINT64_C(1) << reference_word_in_block(next_word);
            bool descends = false;
            for (uint64_t mask = type->ref_mask; field++, mask >>= 1;) {
                reference target = mask & 1 ? reference_load(field) : NULL_REFERENCE;
                if (reference_is_null(target)) continue;
                if (!references_share_block(target, block_start) ||
                    reference_words_between(first_word, target) + near > 2 * near)
                    reach(self, view, target);
                else if (descends)
                    *top++ = target;
                else
                    next_word = target, descends = true;
            }
        }
        if (top == inside) break;
    }
    if (!marked) return 0;
    mark_bits(word, marked, self->shared);
    if (UNLIKELY(is_watched(view, block_start))) reach_ready_values(self, block_start, starts);
    return __builtin_popcountll(marked);
}

ALWAYS_INLINE void prefetch_block(uintptr_t address) {
    for (size_t line = 0; line < BLOCK_BYTES; line += CACHE_LINE)
        __builtin_prefetch((char *)align_down(address, BLOCK_BYTES) + line);
}

bool marker_may_go_on(marker *self) {
    self->until_check = OBJECTS_PER_CHECK;
    if (self->shared) stack_offer(&self->stack, &self->parts->marking.pool);
    return !slice_is_over(self->turn, OBJECTS_PER_CHECK * NS_PER_MARKED_OBJECT);
}

bool marker_drain(marker *self) {
    object_space *space = &self->parts->space;
    const heap_view view = space->view;
    uintptr_t ahead[PREFETCH_DEPTH];
    size_t entered = 0, left = 0;
    int recent_words = 0; /* a running mean of the words marked for each entry, times 8 */
    for (;;) {
        bool is_clustered = recent_words > 8 * CLUSTERED_WORDS;
        while (entered - left < PREFETCH_DEPTH && self->stack.top != self->stack.bottom) {
            uintptr_t entry = *--self->stack.top;
            ahead[entered++ % PREFETCH_DEPTH] = entry;
            if (UNLIKELY(is_chunk_task(entry))) break;
            if (is_clustered)
                prefetch_block(entry);
            else
                __builtin_prefetch((void *)entry);
            __builtin_prefetch(&space->marks[word_index(space, (void *)entry) / 64], 1);
        }
        if (entered == left) return true;
        uintptr_t entry = ahead[left++ % PREFETCH_DEPTH];
        if (UNLIKELY(is_chunk_task(entry))) {
            scan_chunk(self, entry);
        } else {
            uint64_t *word = &space->marks[word_index(space, (char *)entry) / 64];
            int words = mark_within_block(self, &view, word, reference_to((char *)entry),
                                          is_clustered ? BLOCK_WORDS : NEAR_WORDS);
            recent_words += words - recent_words / 8;
            self->until_check -= words / 4;
            self->marked_bytes += (size_t)words * WORD_BYTES;
        }
        if (UNLIKELY(--self->until_check <= 0) && !marker_may_go_on(self)) break;
    }
    while (left < entered) push(self, ahead[left++ % PREFETCH_DEPTH]);
    return false;
}

/* Invariant (published): between slices, all of the marking's work is where any thread can take it. */
void marker_publish(marker *self) {
    work_stack *stack = &self->stack;
    if (pool_is_large(&self->parts->marking.pool)) {
        const uintptr_t *end = stack->top;
        stack->top = stack->bottom;
        for (const uintptr_t *entry = stack->bottom; entry < end; entry++) {
            if (is_chunk_task(*entry))
                *stack->top++ = *entry;
            else
                make_grey(&self->parts->space, *entry);
        }
    }
    while (stack_depth(stack))
        if (!stack_spill(stack, &self->parts->marking.pool, MIN(stack_depth(stack), PACKET_WORDS)))
            make_grey(&self->parts->space, *--stack->top);
    stack_release(stack, &self->parts->marking.pool);
    ADD_RELAXED(&self->parts->marking.marked_bytes, self->marked_bytes);
    queue_add(&self->parts->marking.weak_refs, chain_take(&self->weak_refs));
}
