/* The hash table of globals, which uses linear probing, and the scan of all roots by a pause's workers. */
#include "safepoints/roots.h"

/* Workers claim roots in jobs of this many. More cost less to share out; fewer spread better over the
 * workers. */
enum { ROOTS_PER_JOB = 512 };

enum { MIN_GLOBALS = 16, GLOBALS_PER_LINE = CACHE_LINE / sizeof(void *) };

void roots_init(root_set *roots, metadata *meta) {
    *roots = (root_set){.meta = meta};
    ranges_init(&roots->ranges, meta);
    list_init(&roots->callbacks.all);
    list_init(&roots->fibers.all);
}

void roots_destroy(root_set *roots) {
    callbacks_remove_if(&roots->callbacks, roots->meta, NULL);
    LIST_EACH(link, &roots->fibers.all)
        fiber_stack_remove(&roots->fibers, roots->meta, CONTAINER_OF(link, rgc_stack, link));
    metadata_free(roots->meta, roots->globals, roots->global_capacity * sizeof(uintptr_t));
}

/* Variables that share a cache line stay together, so that a scan of the table loads each line once. */
static size_t home_of(const root_set *roots, uintptr_t variable) {
    size_t line = mix64(variable / CACHE_LINE), within = variable / sizeof(void *) % GLOBALS_PER_LINE;
    return (line + within) & (roots->global_capacity - 1);
}

static size_t after(const root_set *roots, size_t index) {
    return (index + 1) & (roots->global_capacity - 1);
}

static void insert(root_set *roots, uintptr_t variable) {
    ASSERT_LOCKED(&roots->lock);
    size_t index = home_of(roots, variable);
    while (roots->globals[index]) index = after(roots, index);
    roots->globals[index] = variable;
}

static bool resize(root_set *roots, size_t capacity) {
    ASSERT_LOCKED(&roots->lock);
    uintptr_t *old = roots->globals, *table = metadata_zeroed(roots->meta, capacity * sizeof *table);
    if (!table) return false;
    size_t old_capacity = roots->global_capacity;
    roots->globals = table;
    roots->global_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i]) insert(roots, old[i]);
    metadata_free(roots->meta, old, old_capacity * sizeof *old);
    return true;
}

bool roots_add_global(root_set *roots, void *variable) {
    spin_acquire(&roots->lock);
    bool room = roots->global_count < roots->global_capacity / 2 ||
                resize(roots, MAX(MIN_GLOBALS, roots->global_capacity * 2));
    if (room) insert(roots, (uintptr_t)variable), roots->global_count++;
    spin_release(&roots->lock);
    return room;
}

/* Deletes an entry without a tombstone, by moving back each later entry that a search could no longer
 * reach. */
static void remove_at(root_set *roots, size_t gap) {
    ASSERT_LOCKED_OR_IN_PAUSE(&roots->lock);
    size_t mask = roots->global_capacity - 1;
    for (size_t index = after(roots, gap); roots->globals[index]; index = after(roots, index)) {
        if (((index - home_of(roots, roots->globals[index])) & mask) < ((index - gap) & mask)) continue;
        roots->globals[gap] = roots->globals[index];
        gap = index;
    }
    roots->globals[gap] = 0;
    roots->global_count--;
}

bool roots_remove_global(root_set *roots, void *variable) {
    spin_acquire(&roots->lock);
    bool found = false;
    if (roots->global_count) {
        size_t index = home_of(roots, (uintptr_t)variable);
        while (roots->globals[index] && roots->globals[index] != (uintptr_t)variable)
            index = after(roots, index);
        found = roots->globals[index] != 0;
        if (found) remove_at(roots, index);
        if (roots->global_count < roots->global_capacity / 8 && roots->global_capacity > MIN_GLOBALS)
            resize(roots, roots->global_capacity / 2);
    }
    spin_release(&roots->lock);
    return found;
}

void roots_remove_globals_if(root_set *roots, bool (*is_gone)(const void *variable)) {
    ASSERT_ALONE_IN_PAUSE();
    for (size_t index = 0; index < roots->global_capacity; index++)
        while (roots->globals[index] && is_gone((void *)roots->globals[index])) remove_at(roots, index);
}

typedef struct {
    const object_space *space;
    root_scope scope;
    job_tickets *tickets;
    root_visitor *visit;
    void *context;
} visit_plan;

/* Locals and globals are listed by address; the words of a range are the roots themselves. */
ALWAYS_INLINE size_t find_edges(root_kind kind, const uintptr_t *words, size_t count, edge *edges) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t root = kind == ROOT_RANGE ? (uintptr_t)&words[i] + RGC_FAST_ROOT_IS_VALUE : words[i];
        edges[found] = root & RGC_FAST_ROOT_IS_VALUE
                           ? edge_at((void *)(root - RGC_FAST_ROOT_IS_VALUE), EDGE_VALUE)
                           : edge_at((void *)root, EDGE_POINTER);
        found += root != 0;
        if (kind == ROOT_GLOBAL && root) __builtin_prefetch((void *)root);
    }
    return found;
}

static size_t keep_edges_into_collection_set(const object_space *space, edge *edges, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        edge root = edges[i];
        if (edge_is_ref(root)) __builtin_unreachable();
        if (UNLIKELY(flags_at(&space->view, edge_target(space, root)) & IN_COLLECTION_SET))
            edges[kept++] = root;
    }
    return kept;
}

ALWAYS_INLINE void visit_edges(const visit_plan *visiting, root_kind kind, edge *edges, size_t count) {
    if (visiting->scope == EVACUATED_ROOTS)
        count = keep_edges_into_collection_set(visiting->space, edges, count);
    visiting->visit(visiting->context, kind, edges, count);
}

ALWAYS_INLINE void visit_words(const visit_plan *visiting, root_kind kind, const uintptr_t *words,
                               size_t count) {
    for (size_t from = 0; from < count; from += ROOTS_PER_JOB) {
        if (!next_job_is_mine(visiting->tickets)) continue;
        edge edges[ROOTS_PER_JOB];
        visit_edges(visiting, kind, edges,
                    find_edges(kind, words + from, MIN(count - from, ROOTS_PER_JOB), edges));
    }
}

static void visit_called_back(void *visiting, edge *edges, size_t count) {
    visit_edges(visiting, ROOT_CALLBACK, edges, count);
}

static void visit_ranges(const visit_plan *visiting, const list_node *range_list) {
    LIST_EACH(link, range_list)
        visit_words(visiting, ROOT_RANGE, range_of(link)->begin, range_length(range_of(link)));
}

static size_t local_count(const rgc_thread *t) {
    size_t count = 0;
    EACH_ROOT_SEGMENT(segment, t) count += root_segment_count(segment, t->fast.root_top);
    return count;
}

static void visit_locals(const visit_plan *visiting, const rgc_thread *t) {
    EACH_ROOT_SEGMENT(segment, t)
        visit_words(visiting, ROOT_LOCAL, segment->base, root_segment_count(segment, t->fast.root_top));
}

void roots_visit(const root_set *roots, mutator_world *world, root_scope scope, job_tickets *tickets,
                 root_visitor *visit, void *context) {
    ASSERT_IN_PAUSE();
    visit_plan visiting = {world->space, scope, tickets, visit, context};
    if (!list_is_empty(&roots->callbacks.all) && next_job_is_mine(tickets))
        callbacks_ask_for_slots(&roots->callbacks, visit_called_back, &visiting);
    LIST_EACH(link, &world->threads) visit_locals(&visiting, thread_of(link));
    visit_words(&visiting, ROOT_GLOBAL, roots->globals, roots->global_capacity);
    visit_ranges(&visiting, &roots->ranges.in_use);
    visit_ranges(&visiting, &roots->ranges.parked);
    if (scope != ALL_ROOTS) return;
    visit_ranges(&visiting, &roots->ranges.settled);
    visit_ranges(&visiting, &roots->ranges.unwalked);
}

size_t roots_count(const root_set *roots, mutator_world *world) {
    size_t count = roots->global_count;
    LIST_EACH(link, &world->threads) count += local_count(thread_of(link));
    LIST_EACH(link, &roots->ranges.in_use) count += range_length(range_of(link));
    LIST_EACH(link, &roots->ranges.parked) count += range_length(range_of(link));
    return count;
}
