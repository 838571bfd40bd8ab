/* Reference processing for an evacuation; see references.h. The work is in proportion to the weak references
 * that were copied and to the anchors in the collection set. Where those are many, the workers share each
 * step, by packets and by regions. Only the leader waits for the keys of ephemerons, and clears. */
#include "base/inject.h"
#include "tracing/destructors.h"
#include "tracing/evacuator.h"
#include "tracing/references.h"

static reference referent_reached_at(const evacuator *worker, const char *weak_ref) {
    return reached_at(&worker->parts->space, referent_of(weak_ref));
}

static void consider_ephemeron(evacuator *worker, const char *ephemeron) {
    reference key = referent_of(ephemeron);
    if (reference_is_null(referent_reached_at(worker, ephemeron)) &&
        waiting_add(&worker->job->waiting, &worker->parts->meta, key, reference_to(ephemeron))) {
        worker->watching = true;
        return;
    }
    evacuate_object(worker, key);
    evacuate_field(worker, ephemeron_value_edge(ephemeron));
}

/* Traces the values of the ephemerons whose keys are reached, until no further key is (Hayes, 1997). */
static bool trace_ephemerons(evacuator *worker) {
    evacuation *job = worker->job;
    for (unsigned i = 1; i < job->workers; i++)
        chain_join(&worker->weak_refs, chain_take(&worker->parts->evacuators[i].weak_refs));
    bool in_time = evacuator_finish(worker);
    while (in_time && (worker->weak_refs || job->waiting.ready)) {
        packet *met = chain_take(&worker->weak_refs);
        for (const packet *part = met; part; part = part->next)
            for (size_t i = 0; i < part->count; i++)
                if (rgc_type_of(weak_ref_of(part->at[i])) == RGC_TYPE_EPHEMERON)
                    consider_ephemeron(worker, weak_ref_of(part->at[i]));
        chain_merge(&job->weak_refs, met, &worker->parts->packets);
        for (reference ready;
             !reference_is_null(ready = waiting_take_ready(&job->waiting)) && evacuator_drain(worker);)
            evacuate_field(worker, ephemeron_value_edge(object_at(&worker->parts->space.view, ready)));
        in_time = evacuator_finish(worker);
    }
    waiting_clear(&job->waiting, &worker->parts->meta);
    worker->watching = false;
    return in_time;
}

/* Adds the old weak references whose referents are in the collection set. A weak reference that lies in the
 * collection set itself is skipped, since tracing has met it if it lives. */
static void add_old_weak_refs(evacuator *worker) {
    const object_space *space = &worker->parts->space;
    for (const packet *part = worker->parts->weak.old_weak_refs; part; part = part->next) {
        for (size_t i = 0; i < part->count; i++) {
            const char *weak_ref = weak_ref_of(part->at[i]);
            if (flags_of(space, weak_ref) & IN_COLLECTION_SET ||
                !(flags_at(&space->view, referent_of(weak_ref)) & IN_COLLECTION_SET))
                continue;
            if (!chain_append(&worker->weak_refs, &worker->parts->packets, (uintptr_t)weak_ref))
                evacuate_strongly(worker, ref_edge(referent_field(weak_ref)));
        }
    }
}

static bool has_movable_anchors(const region *from_region) {
    return from_region->anchor_count != from_region->pinned_count;
}

static bool is_worth_sharing(const evacuation *job) {
    size_t count = 0;
    for (const packet *part = job->weak_refs; part; part = part->next) count += part->count;
    if (job->parts->anchors.in_use)
        EACH_IN_COLLECTION_SET(from, job) count += from->anchor_count - from->pinned_count;
    return count >= LEAST_SHARED_REFERENCES || injected(INJECT_SHARING);
}

/* Only as many workers may join as have copied, since each needs its evacuator. */
static void run_step(evacuation *job, gang_task *step) {
    job->tickets = 0;
    if (job->shares_weak_steps)
        parts_run_workers(job->parts, job->workers, RGC_PHASE_WEAK, step, job);
    else
        step(job, 0);
}

/* The ticket comes before the look at the region's counts, which its owner may be changing. */
#define EACH_OWN_ANCHORED_REGION(from, job, tickets)                                                         \
    EACH_IN_COLLECTION_SET(from, job) if (next_job_is_mine(tickets) && has_movable_anchors(from))

static void pick_finalizable(void *context, unsigned worker_index) {
    (void)worker_index;
    evacuation *job = context;
    job_tickets tickets = {&job->tickets, 0, 0};
    EACH_OWN_ANCHORED_REGION(from, job, &tickets) {
        spin_acquire(&from->anchors_lock);
        if (anchors_pick_finalizable(&job->parts->space, from, reached_at))
            STORE_RELAXED(&job->has_finalizable, true);
        spin_release(&from->anchors_lock);
    }
}

static void flag_before_finalizers(void *context, unsigned worker_index) {
    (void)worker_index;
    evacuation *job = context;
    job_tickets tickets = {&job->tickets, 0, 0};
    for (packet *part = job->weak_refs; part; part = part->next)
        if (next_job_is_mine(&tickets))
            weak_refs_flag_dead(&job->parts->space, part, reached_at, BEFORE_FINALIZERS);
}

static void trace_finalizable(void *context, unsigned worker_index) {
    evacuation *job = context;
    evacuator *worker = &job->parts->evacuators[worker_index];
    if (worker_index && !pool_join(&job->pool)) return;
    worker->shared = job->shares_weak_steps && job->workers > 1;
    worker->deadline_ns = job->weak_deadline_ns;
    job_tickets tickets = {&job->tickets, 0, 0};
    EACH_OWN_ANCHORED_REGION(from, job, &tickets) {
        LIST_EACH(link, &from->anchors) {
            if (anchor_of(link)->strength == ANCHOR_FINALIZABLE)
                evacuate_object(worker, anchor_of(link)->object);
        }
        if (!evacuator_drain(worker)) break;
    }
    while (evacuator_drain(worker) && stack_steal_or_finish(&worker->stack, &job->pool)) continue;
    worker->shared = false;
}

bool evacuate_weakly_held(evacuator *worker) {
    ASSERT_ALONE_IN_PAUSE();
    evacuation *job = worker->job;
    add_old_weak_refs(worker);
    if (!trace_ephemerons(worker)) return false;
    job->shares_weak_steps = is_worth_sharing(job);
    if (job->parts->anchors.in_use) run_step(job, pick_finalizable);
    if (!job->has_finalizable) return true;
    if (job->weak_refs) run_step(job, flag_before_finalizers);
    job->weak_deadline_ns = worker->deadline_ns;
    pool_open(&job->pool);
    run_step(job, trace_finalizable);
    return trace_ephemerons(worker);
}

/* A weak reference may be listed twice, so two workers may store the same referent. */
static void update_weak_ref(evacuator *worker, char *weak_ref) {
    heap_parts *parts = worker->parts;
    reference referent = referent_reached_at(worker, weak_ref);
    reference_store(referent_field(weak_ref), referent);
    bool stays_weak = flags_at(&parts->space.view, referent) & REGION_YOUNG &&
                      flags_of(&parts->space, weak_ref) != REGION_YOUNG &&
                      chain_append(&worker->old_weak_refs, &parts->packets, (uintptr_t)weak_ref);
    if (!stays_weak) remember(worker, &parts->space.view, ref_edge(referent_field(weak_ref)), referent);
}

static void update_and_settle(void *context, unsigned worker_index) {
    evacuation *job = context;
    heap_parts *parts = job->parts;
    job_tickets tickets = {&job->tickets, 0, 0};
    for (packet *part = job->weak_refs; part; part = part->next) {
        if (!next_job_is_mine(&tickets)) continue;
        weak_refs_flag_dead(&parts->space, part, reached_at, AFTER_FINALIZERS);
        for (size_t i = 0; i < part->count; i++)
            if (!(part->at[i] & TO_BE_CLEARED))
                update_weak_ref(&parts->evacuators[worker_index], weak_ref_of(part->at[i]));
    }
    if (!LOAD_RELAXED(&parts->anchors.in_use)) return;
    EACH_OWN_ANCHORED_REGION(from, job, &tickets) {
        spin_acquire(&from->anchors_lock);
        anchors_settle(&parts->anchors, from, reached_at);
        spin_release(&from->anchors_lock);
    }
}

static reference place_after_pause(const void *space, reference from) {
    return reached_at(space, from);
}

static void settle_destructibles(void *context, unsigned worker_index) {
    (void)worker_index;
    evacuation *job = context;
    job_tickets tickets = {&job->tickets, 0, 0};
    EACH_IN_COLLECTION_SET(from, job) {
        if (next_job_is_mine(&tickets))
            destructors_settle(job->parts, from, place_after_pause, &job->parts->space);
    }
}

void update_weakly_held(evacuation *job) {
    ASSERT_ALONE_IN_PAUSE();
    heap_parts *parts = job->parts;
    packets_return(&parts->packets, chain_take(&parts->weak.old_weak_refs));
    if (destructors_are_in_use(&parts->space)) run_step(job, settle_destructibles);
    run_step(job, update_and_settle);
    for (unsigned i = 0; i < job->workers; i++)
        chain_merge(&parts->weak.old_weak_refs, parts->evacuators[i].old_weak_refs, &parts->packets);
}

void clear_dead_weak_refs(evacuation *job) {
    ASSERT_ALONE_IN_PAUSE();
    for (const packet *part = job->weak_refs; part; part = part->next)
        weak_refs_clear(job->parts, job->leader, part);
    packets_return(&job->parts->packets, chain_take(&job->weak_refs));
}
