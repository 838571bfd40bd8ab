/* Starts and finishes a marking, and feeds the markers: from the SATB queues, the shared pool, the anchors,
 * the settled ranges and the grey bitmap. mark.h says which threads run each part. */
#include "tracing/mark.h"

#include "base/inject.h"
#include "regions/marks.h"
#include "regions/starts.h"
#include "tracing/ambiguous.h"
#include "tracing/marker.h"

/* A remark takes one more worker for this many packets. For fewer, waking it costs more than it saves. */
enum { PACKETS_PER_REMARK_WORKER = 4 };

static bool take_anchors(marker *self) {
    marking_state *marking = &self->parts->marking;
    region *next = LOAD_RELAXED(&self->parts->anchors.in_use)
                       ? space_claim_next(&self->parts->space, &marking->anchor_cursor, REGION_SNAPSHOT)
                       : NULL;
    if (!next) return false;
    spin_acquire(&next->anchors_lock);
    LIST_EACH(link, &next->anchors) {
        if (anchor_of(link)->strength == marking->root_strength) marker_reach(self, anchor_of(link)->object);
    }
    self->until_check -= (int)MIN(next->anchor_count + 1, OBJECTS_PER_CHECK);
    spin_release(&next->anchors_lock);
    return true;
}

static bool take_recorded(marker *self, packet_queue *queue) {
    packet *taken = queue_take(queue);
    if (!taken) return false;
    for (size_t i = 0; i < taken->count; i++) marker_reach(self, reference_from_entry(taken->at[i]));
    stock_put(&self->stack.stock, &self->parts->packets, taken);
    return true;
}

static bool take_ranges(marker *self) {
    range_set *ranges = &self->parts->roots.ranges;
    if (!ranges_await_walk(ranges)) return false;
    reference found_targets[VALUES_PER_STEP];
    size_t count = ranges_mark_step(ranges, &self->parts->space, found_targets);
    for (size_t i = 0; i < count; i++) marker_reach(self, found_targets[i]);
    self->until_check -= OBJECTS_PER_CHECK / 4;
    return true;
}

static bool take_greys(marker *self) {
    object_space *space = &self->parts->space;
    if (!greys_remain(space)) return false;
    self->stack.top =
        greys_take(space, &self->grey_cursor, self->stack.bottom, self->stack.bottom + PACKET_WORDS);
    STORE_RELAXED(&self->parts->marking.grey_cursor, self->grey_cursor);
    self->until_check -= OBJECTS_PER_CHECK / 8;
    return true;
}

static bool mark_available(marker *self) {
    heap_parts *parts = self->parts;
    do {
        if (!marker_drain(self) || (self->until_check <= 0 && !marker_may_go_on(self))) return false;
    } while (take_recorded(self, &parts->satb.overwritten) ||
             stack_steal(&self->stack, &parts->marking.pool) || take_anchors(self) || take_ranges(self) ||
             take_greys(self) || (parts->marking.takes_revived && take_recorded(self, &parts->satb.revived)));
    return true;
}

bool marking_step(heap_parts *parts, const slice *turn) {
    ASSERT_RUNNING(turn->thread);
    marker self;
    marker_init(&self, parts, turn, turn->thread->id, true);
    queue_add(&parts->satb.overwritten, chain_take(&turn->thread->satb.overwritten));
    bool drained = mark_available(&self);
    marker_publish(&self);
    return drained;
}

bool marking_is_drained(heap_parts *parts) {
    return pool_is_empty(&parts->marking.pool) && !greys_remain(&parts->space);
}

typedef struct {
    heap_parts *parts;
    const slice *turn;
    bool shared;
    size_t tickets;
} marking_job;

static void mark_to_the_end(void *context, unsigned worker) {
    marking_job *marking_task = context;
    work_pool *pool = &marking_task->parts->marking.pool;
    if (worker && !pool_join(pool)) return;
    marker self;
    marker_init(&self, marking_task->parts, marking_task->turn, worker, marking_task->shared);
    do {
        if (!mark_available(&self)) pool_cancel(pool); /* time is up, and the others must not wait for us */
    } while (stack_steal_or_finish(&self.stack, pool));
    marker_publish(&self);
}

void marking_end_watch(heap_parts *parts) {
    waiting_clear(&parts->marking.waiting, &parts->meta);
}

static unsigned remark_workers(const heap_parts *parts) {
    size_t packets = queue_length(&parts->satb.overwritten) + parts->marking.pool.packet_count +
                     (parts->marking.takes_revived ? queue_length(&parts->satb.revived) : 0);
    return injected(INJECT_SHARING) ? MAX_WORKERS
                                    : (unsigned)MIN(1 + packets / PACKETS_PER_REMARK_WORKER, MAX_WORKERS);
}

static bool mark_in_pause(heap_parts *parts, const slice *turn, unsigned workers) {
    if (turn->deadline_ns != NO_DEADLINE) workers = MIN(workers, remark_workers(parts));
    marking_job marking_task = {parts, turn, workers > 1, 0};
    pool_open(&parts->marking.pool);
    parts_run_workers(parts, workers, RGC_PHASE_MARK, mark_to_the_end, &marking_task);
    return !pool_is_cancelled(&parts->marking.pool);
}

static inline bool a_thread_holds_work(mutator_world *world) {
    LIST_EACH(link, &world->threads) {
        if (thread_of(link)->satb.overwritten || thread_of(link)->satb.revived) return true;
    }
    return false;
}

bool marking_finish(heap_parts *parts, const slice *turn, unsigned workers) {
    ASSERT_ALONE_IN_PAUSE();
    INVARIANT(published, !a_thread_holds_work(&parts->world));
    marking_state *marking = &parts->marking;
    if (!mark_in_pause(parts, turn, workers)) return false;
    if (!marking->takes_revived) {
        marking->takes_revived = true;
        marking->strong_bytes = marking->marked_bytes;
        if (queue_length(&parts->satb.revived) && !mark_in_pause(parts, turn, workers)) return false;
    }
    INVARIANT(termination, marking_is_drained(parts) && !queue_length(&parts->satb.overwritten));
    marking_end_watch(parts);
    return true;
}

static void reach_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    marker *self = context;
    for (size_t i = 0; i < count; i++) marker_reach(self, edge_target(&self->parts->space, edges[i]));
}

static void note_roots(void *context, unsigned worker) {
    marking_job *marking_task = context;
    marker self;
    marker_init(&self, marking_task->parts, NULL, worker, true);
    job_tickets tickets = {&marking_task->tickets, 0, 0};
    roots_visit(&marking_task->parts->roots, &marking_task->parts->world, UNSETTLED_ROOTS, &tickets,
                reach_roots, &self);
    marker_publish(&self);
}

static void reach_ambiguous(void *self, root_kind kind, char *object) {
    (void)kind;
    marker_reach(self, reference_to(object));
}

NEVER_INLINE static void note_ambiguous_roots(heap_parts *parts) {
    marker self;
    marker_init(&self, parts, NULL, 0, true);
    ambiguous_roots_visit(parts, REGION_SNAPSHOT, reach_ambiguous, &self);
    marker_publish(&self);
}

static void trace_from_anchors(marking_state *marking, anchor_strength strength) {
    marking->anchor_cursor = 0;
    marking->root_strength = strength;
}

void marking_start(heap_parts *parts, unsigned workers, uint64_t soft_cutoff, bool for_compaction) {
    ASSERT_ALONE_IN_PAUSE();
    marking_state *marking = &parts->marking;
    marking->for_compaction = for_compaction;
    marking->soft_cutoff = soft_cutoff;
    marking->oldest_soft = UINT64_MAX;
    marking->number++;
    marking->takes_revived = false;
    marking->marked_bytes = 0;
    ranges_begin_walk(&parts->roots.ranges, WALK_TO_MARK);
    trace_from_anchors(marking, ANCHOR_STRONG);
    starts_trust_marks(&parts->space, false);
    space_flag_all(&parts->space, REGION_OLD | REGION_YOUNG, 0, REGION_SNAPSHOT);
    if (has_ambiguous_roots(parts)) note_ambiguous_roots(parts);
    marking_job marking_task = {.parts = parts};
    parts_run_workers(parts, workers, RGC_PHASE_ROOTS, note_roots, &marking_task);
}

void marking_resume_from_finalizable(heap_parts *parts) {
    trace_from_anchors(&parts->marking, ANCHOR_FINALIZABLE);
}

void marking_init(heap_parts *parts) {
    parts->marking.pool.store = &parts->packets;
    parts->marking.oldest_soft = UINT64_MAX;
    queue_init(&parts->marking.weak_refs, &parts->packets);
    queue_init(&parts->marking.phantoms, &parts->packets);
}

void marking_forget(heap_parts *parts) {
    greys_forget(&parts->space);
    pool_discard(&parts->marking.pool);
    satb_forget(&parts->satb);
    ranges_end_walk(&parts->roots.ranges);
    packets_return(&parts->packets, queue_take_all(&parts->marking.weak_refs));
    packets_return(&parts->packets, queue_take_all(&parts->marking.phantoms));
    marking_end_watch(parts);
}
