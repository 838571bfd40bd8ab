/* Leads an evacuation: prepares the collection set, runs the workers, and then commits or undoes. */
#include "base/error.h"
#include "base/memory.h"
#include "tracing/ambiguous.h"
#include "tracing/evacuator.h"

#include <string.h>

/* Smaller jobs balance the workers better; larger ones touch the shared ticket counter less often. */
enum { REMSET_ENTRIES_PER_JOB = 512 };

bool evacuators_init(heap_parts *parts) {
    parts->evacuators = memory_map_table(parts->config.workers * sizeof(evacuator));
    parts->promoters = memory_map_table(parts->config.workers * sizeof(old_allocator));
    return (parts->evacuators && parts->promoters) || fail("out of memory for the heap's metadata");
}

void evacuators_destroy(heap_parts *parts) {
    memory_unmap_table(parts->promoters, parts->config.workers * sizeof(old_allocator));
    memory_unmap_table(parts->evacuators, parts->config.workers * sizeof(evacuator));
}

static evacuator *prepare_worker(evacuation *job, unsigned worker_index) {
    evacuator *worker = memset(&job->parts->evacuators[worker_index], 0, offsetof(evacuator, stack));
    worker->job = job;
    worker->parts = job->parts;
    worker->shared = job->plan->workers > 1;
    worker->undoable = job->plan->budget_ns != 0;
    worker->tenuring_threshold = job->plan->old_count ? 0 : job->plan->tenuring_threshold;
    worker->deadline_ns = NO_DEADLINE;
    worker->old = &job->parts->promoters[worker_index];
    stack_init(&worker->stack, worker_index);
    return worker;
}

static void evacuate_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    (void)kind;
    evacuator *worker = context;
    for (size_t i = 0; i < count; i++) evacuate_root(worker, edges[i]);
    work_clock_charge(&worker->parts->world.clock, count * NS_PER_ENTRY);
}

static void evacuate_anchored(evacuator *worker, job_tickets *tickets) {
    EACH_IN_COLLECTION_SET(from, worker->job) {
        if (from->anchor_count == from->pinned_count || !next_job_is_mine(tickets)) continue;
        LIST_EACH(link, &from->anchors) {
            const anchor *held = anchor_of(link);
            if (!held->pinned && (held->strength == ANCHOR_STRONG || held->strength == ANCHOR_SOFTLY_HELD))
                evacuate_object(worker, held->object);
        }
    }
}

static void evacuate_remembered(evacuator *worker, job_tickets *tickets) {
    const evacuation *job = worker->job;
    pending_fields_visit(&job->remembered, tickets,
                         &(remembered_visitor){evacuate_scattered, evacuate_adjacent, worker});
    for (size_t i = 0; i < job->plan->old_count; i++) {
        const remset *set = remset_of(&job->parts->remsets, job->plan->old_regions[i]);
        for (size_t from = 0; from < set->count; from += REMSET_ENTRIES_PER_JOB)
            if (next_job_is_mine(tickets) &&
                !evacuate_remset_entries(worker, set->entries + from,
                                         MIN(REMSET_ENTRIES_PER_JOB, set->count - from)))
                return;
    }
}

/* Undoing cannot make the roots and the pins cheaper, so where they are many, the budget grows with them. */
static uint64_t deadline_after_roots(const evacuation *job, uint64_t roots_began_ns) {
    if (!job->plan->budget_ns) return NO_DEADLINE;
    uint64_t now = work_clock_ns(&job->parts->world.clock);
    return MAX(job->start_ns + job->plan->budget_ns, now + 2 * (now - roots_began_ns + job->pins_ns));
}

static void work(void *context, unsigned worker_index) {
    evacuation *job = context;
    heap_parts *parts = job->parts;
    evacuator *worker = worker_index ? prepare_worker(job, worker_index) : &parts->evacuators[0];
    /* If the pause gave up before it had claimed every pinned object, a worker could move one. */
    if (worker_index ? !pool_join(&job->pool) : pool_is_finished(&job->pool)) return;
    job_tickets tickets = {&job->tickets, 0, 0};

    uint64_t began_ns = work_clock_ns(&parts->world.clock);
    roots_visit(&parts->roots, &parts->world, EVACUATED_ROOTS, &tickets, evacuate_roots, worker);
    worker->deadline_ns = deadline_after_roots(job, began_ns);
    worker->roots_ns = work_clock_ns(&parts->world.clock) - began_ns;
    if (!worker_index) phase_ends(job->clock, RGC_PHASE_ROOTS);

    if (parts->anchors.in_use) evacuate_anchored(worker, &tickets);
    evacuator_drain(worker);
    if (!worker_index) phase_ends(job->clock, RGC_PHASE_COPY);

    evacuate_remembered(worker, &tickets);
    if (!worker_index) phase_ends(job->clock, RGC_PHASE_REMEMBERED);

    while (evacuator_drain(worker) && stack_steal_or_finish(&worker->stack, &job->pool)) continue;
}

/* Each pause scans a kept object again, so every this many bytes of its fields count as a further pin. */
enum { SCANNED_BYTES_PER_PIN = 512 };

typedef struct {
    evacuator *leader;
    size_t pins;
} pinning;

static void pin_ambiguous(void *context, root_kind kind, char *object) {
    (void)kind;
    pinning *so_far = context;
    heap_parts *parts = so_far->leader->parts;
    if (*header_of(object) & HEADER_KEPT) return;
    const type_entry *type = type_of(&parts->space.types, object);
    const region *home = region_of(&parts->space, object);
    size_t pins =
        1 + (home->large ? 0 : traced_length(type, object) * type->element_bytes / SCANNED_BYTES_PER_PIN);
    notes_of(parts, home)->ambiguous_pins += (uint32_t)pins;
    so_far->pins += pins;
    evacuate_pinned(so_far->leader, object);
}

/* Pinned objects are claimed first, before any worker can copy them. Returns their number. */
static size_t flag_regions_and_pins(evacuation *job, evacuator *leader) {
    heap_parts *parts = job->parts;
    object_space *space = &parts->space;
    EACH_IN_COLLECTION_SET(from, job)
    region_flags_set(space, from, region_flags(space, from) | IN_COLLECTION_SET);
    if (!parts->anchors.in_use && !has_ambiguous_roots(parts)) return 0;
    pinning so_far = {leader, 0};
    EACH_IN_COLLECTION_SET(from, job) {
        notes_of(parts, from)->ambiguous_pins = 0;
        if (!from->pinned_count) continue;
        so_far.pins += from->pinned_count;
        EACH_PIN(link, from) evacuate_pinned(leader, anchor_object(space, anchor_of(link)));
    }
    ambiguous_roots_visit(parts, IN_COLLECTION_SET, pin_ambiguous, &so_far);
    return so_far.pins;
}

evacuation_result evacuate(heap_parts *parts, rgc_thread *t, const evacuation_plan *plan,
                           phase_clock *clock) {
    ASSERT_ALONE_IN_PAUSE();
    ASSERT_RUNNING(t);
    ASSERT(!remembering_has_overflowed(&parts->remembering));
    evacuation job = {.parts = parts,
                      .plan = plan,
                      .leader = t,
                      .start_ns = work_clock_ns(&parts->world.clock),
                      .clock = clock,
                      .remembered = remembering_take_pending(&parts->remembering),
                      .survivor_room = plan->survivor_bytes,
                      .pool.store = &parts->packets};
    evacuator *leader = prepare_worker(&job, 0);
    pool_open(&job.pool);
    leader->shared = false;
    size_t pins = flag_regions_and_pins(&job, leader);
    phase_ends(clock, RGC_PHASE_PREPARE);
    if (pins) job.pins_ns = work_clock_ns(&parts->world.clock) - job.start_ns;

    leader->shared = plan->workers > 1;
    job.workers = parts_run_workers(parts, plan->workers, RGC_PHASE_COPY, work, &job);
    leader->shared = false;
    evacuation_result result = {.completed = evacuator_finish(leader), .workers = job.workers, .pins = pins};
    phase_ends(clock, RGC_PHASE_COPY);

    result.completed = result.completed && evacuate_weakly_held(leader);
    phase_ends(clock, RGC_PHASE_WEAK);

    for (evacuator *worker = parts->evacuators; worker < parts->evacuators + job.workers; worker++) {
        result.remembered_edges += worker->remembered_edges;
        result.roots_ns = MAX(result.roots_ns, worker->roots_ns);
        charge_for_work(worker);

        for (size_t age = 0; age <= RGC_MAX_AGE; age++) {
            size_t promoted = worker->copied_bytes[false][age], aged = worker->copied_bytes[true][age];
            result.young_copied_bytes += promoted + aged;
            result.recopied_bytes += age ? promoted + aged : 0;
            result.promoted_bytes += promoted;
            result.age_bytes[MIN(age + 1, RGC_MAX_AGE)] += aged;
        }
    }
    /* The workers do not tell old objects from young ones, but marking has said how many of them live. */
    for (size_t i = 0; i < plan->old_count; i++) result.old_copied_bytes += plan->old_regions[i]->used_bytes;
    result.old_copied_bytes = MIN(result.old_copied_bytes, result.promoted_bytes);
    result.young_copied_bytes -= result.old_copied_bytes;
    result.promoted_bytes -= result.old_copied_bytes;
    if (result.completed)
        evacuation_commit(&job, &result);
    else
        evacuation_undo(&job);
    return result;
}
