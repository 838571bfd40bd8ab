/* The two ends of an evacuation. Committing frees and relabels the regions of the collection set, on the
 * leader alone. Undoing puts everything back, on all workers. */
#include "regions/hashes.h"
#include "regions/large.h"
#include "regions/marks.h"
#include "regions/starts.h"
#include "tracing/evacuator.h"
#include "tracing/pinned.h"
#include "tracing/verify.h"

/* Undoing prefetches this many objects ahead. More hide a longer miss, but crowd the cache. */
enum { UNDONE_AHEAD = 32 };

/* A field that refers to a kept object is noted again as often as it was pending, so its entries can pile up
 * from pause to pause. Above this many such notes, the repeats are dropped, which costs a few page faults. */
enum { MOST_UNCHECKED_NOTES = 16 << 10 };

#define EACH_WORKER(worker, job)                                                                             \
    for (evacuator *worker = (job)->parts->evacuators; worker < (job)->parts->evacuators + (job)->workers;   \
         worker++)

typedef struct {
    evacuation *job;
    evacuation_result *result;
    size_t pin_visits; /* that the next pause will make to the fields that refer to kept objects */
    pin_allowance allowance;
} commit;

static void add_survivors(young_generation *young, region *survivors) {
    young_add_region(young, survivors);
    STORE_RELAXED(&young->survivor_bytes, young->survivor_bytes + survivors->used_bytes);
}

static void settle_large(commit *ending, region *first_region) {
    heap_parts *parts = ending->job->parts;
    half_word *header = header_of(first_region->large);
    if (*header & HEADER_FORWARDED) { /* copied to an extent; size_of needs the length back */
        header[1] = length_of(object_at(&parts->space.view, forwarding_reference(header)));
        *header &= ~HEADER_FORWARDED;
    }
    size_t bytes = size_of(&parts->space, first_region->large), age = (*header & HEADER_AGE) >> AGE_SHIFT;
    bool lives = *header & HEADER_KEPT;
    bool stays_young =
        lives && age < ending->job->plan->tenuring_threshold && bytes <= ending->job->survivor_room;
    bool ages = stays_young && age < RGC_MAX_AGE;
    *header = (*header & ~HEADER_KEPT) + ((uint32_t)ages << AGE_SHIFT);
    if (stays_young) {
        ending->job->survivor_room -= bytes;
        parts->young.kept_bytes += bytes;
        ending->result->age_bytes[age + ages] += bytes;
    } else if (lives) {
        ending->result->promoted_bytes += bytes;
        young_earn_packing(&parts->young, extent_saving(&parts->space, bytes));
    }
    notes_of(parts, first_region)->has_kept = false;
    for (region *part_region = first_region,
                *last = region_of(&parts->space, first_region->large + bytes - 1);
         part_region <= last; part_region++) {
        if (stays_young) {
            part_region->is_survivor = true;
            add_survivors(&parts->young, part_region);
        } else if (lives) {
            space_make_old(&parts->space, part_region);
            large_offer_rest(&parts->holes, part_region);
        } else {
            space_release(&parts->space, part_region);
        }
    }
}

static void settle_kept(commit *ending, region *from_region, size_t kept_bytes) {
    heap_parts *parts = ending->job->parts;
    object_space *space = &parts->space;
    char *end = region_end(space, from_region);
    bool needs_salt = false;
    for (char *at = region_start(space, from_region); (at = next_marked(space, at, end)) < end;
         at += size_of(space, at)) {
        *header_of(at) &= ~HEADER_KEPT;
        needs_salt |= is_hashed_by_address(*header_of(at));
    }
    if (!needs_salt) from_region->hash_salt = 0;

    bool was_young = region_flags(space, from_region) & REGION_YOUNG;
    if (!ending->job->plan->leaves_no_young && !ending->job->out_of_room &&
        pinned_region_suits_eden(parts, from_region, kept_bytes) &&
        pin_allowance_take(&ending->allowance, pins_in(parts, from_region))) {
        pinned_region_join_eden(parts, from_region, kept_bytes);
        return;
    }
    if (was_young) {
        from_region->used_bytes = 0;
        space_make_old(space, from_region);
        ending->result->promoted_bytes += kept_bytes;
    }
    region_flags_set(space, from_region, REGION_OLD);
    space_set_used(space, from_region, kept_bytes);
    starts_keep_marked(space, from_region);
    fill_unmarked(space, from_region, SIZE_MAX);
    holes_offer_swept(&parts->holes, from_region);
}

static void settle_region(commit *ending, region *from_region) {
    object_space *space = &ending->job->parts->space;
    region_notes *from_notes = notes_of(ending->job->parts, from_region);
    size_t kept_bytes = from_notes->has_kept ? marked_bytes(space, from_region) : 0;
    from_notes->has_kept = false;
    if (kept_bytes) {
        settle_kept(ending, from_region, kept_bytes);
        marks_clear(space, from_region);
    } else {
        if (space->quarantines && region_flags(space, from_region) & REGION_YOUNG)
            poison_evacuated_region(space, from_region);
        space_release(space, from_region);
    }
}

/* A large object is settled through its first region, which relinks the others. */
static region *without_large_rests(const object_space *space, region *regions) {
    for (region **region_link = &regions; *region_link;) {
        if ((*region_link)->large && (*region_link)->large != region_start(space, *region_link))
            *region_link = (*region_link)->next_young;
        else
            region_link = &(*region_link)->next_young;
    }
    return regions;
}

/* A region that was kept for its pins may become young, which a settled range must not refer to. */
static void unsettle_ranges(heap_parts *parts, packet *entries) {
    for (const packet *part = entries; part; part = part->next)
        for (size_t i = 0; i < part->count; i++) ranges_unsettle(&parts->roots.ranges, part->at[i]);
    packets_return(&parts->packets, entries);
}

static void release_logs_and_stocks(evacuator *worker) {
    packets_return(&worker->parts->packets, worker->undo_objects);
    packets_return(&worker->parts->packets, worker->undo_edges);
    stack_release(&worker->stack, &worker->job->pool);
    space_release_stock(&worker->parts->space, &worker->spare_regions);
}

static void hand_over(commit *ending, evacuator *worker) {
    heap_parts *parts = worker->parts;
    survivor_region_close(worker);
    ending->job->survivor_room += (size_t)(worker->survivor_limit - worker->survivor_top);
    for (region *survivors = worker->survivor_regions, *next; survivors; survivors = next) {
        next = survivors->next_young;
        add_survivors(&parts->young, survivors);
    }
    old_allocator_finish(&parts->holes, worker->old);
    remembering_hand_in_notes(&parts->remembering, &worker->notes);
    unsettle_ranges(parts, worker->kept_by_ranges);
    ending->pin_visits += worker->edges_to_kept;
    release_logs_and_stocks(worker);
}

void evacuation_commit(evacuation *job, evacuation_result *result) {
    ASSERT_ALONE_IN_PAUSE();
    heap_parts *parts = job->parts;
    commit ending = {.job = job, .result = result};
    pin_census pins = {0};
    if (result->pins) EACH_IN_COLLECTION_SET(from_region, job)
    pin_census_add(&pins, from_region->large ? 0 : pins_in(parts, from_region));
    update_weakly_held(job);
    phase_ends(job->clock, RGC_PHASE_WEAK);

    remembering_release(&parts->remembering, &job->remembered);
    region *young_region = without_large_rests(&parts->space, young_take_all(&parts->young));
    EACH_WORKER(worker, job) hand_over(&ending, worker);
    if (ending.pin_visits > MOST_UNCHECKED_NOTES) remembering_drop_repeats(&parts->remembering);
    if (result->pins)
        ending.allowance = pin_allowance_for(parts, &pins, job->plan->pin_visits, ending.pin_visits);
    for (region *from_region = young_region, *next; from_region; from_region = next) {
        next = from_region->next_young;
        if (from_region->large)
            settle_large(&ending, from_region);
        else
            settle_region(&ending, from_region);
    }
    for (size_t i = 0; i < job->plan->old_count; i++) {
        region *from_region = job->plan->old_regions[i];
        remsets_drop(&parts->remsets, from_region);
        remset_of(&parts->remsets, from_region)->incarnation++;
        settle_region(&ending, from_region);
    }
    result->failed = job->out_of_room;
    ranges_settle(&parts->roots.ranges, &parts->space, !parts->young.regions);
    phase_ends(job->clock, RGC_PHASE_RELEASE);

    clear_dead_weak_refs(job);
    phase_ends(job->clock, RGC_PHASE_WEAK);
}

static void restore_object(const object_space *space, uint64_t entry) {
    INVARIANT(undo, *header_of(object_at(&space->view, reference_from_high_half(entry))) &
                        (HEADER_FORWARDED | HEADER_KEPT));
    char *object = object_at(&space->view, reference_from_high_half(entry));
    uint32_t header = *header_of(object), second_half = (uint32_t)entry;
    *header_of(object) = header & ~(HEADER_FORWARDED | HEADER_KEPT);
    if (!(header & HEADER_FORWARDED)) return;
    /* A copy in a hole stays behind, and must not be taken for an object. */
    char *copy = object_at(&space->view, forwarding_reference(object));
    header_of(object)[1] = second_half;
    if (flags_of(space, copy) & REGION_OLD) fill_gap(copy, copy + size_of(space, copy));
}

static void undo_changes(void *context, unsigned worker_index) {
    (void)worker_index;
    evacuation *job = context;
    const object_space *space = &job->parts->space;
    job_tickets tickets = {&job->tickets, 0, 0};
    EACH_WORKER(worker, job) {
        for (const packet *part = worker->undo_objects; part; part = part->next) {
            if (!next_job_is_mine(&tickets)) continue;
            for (size_t i = 0; i < part->count; i++) {
                __builtin_prefetch(
                    object_at(&space->view,
                              reference_from_high_half(part->at[MIN(i + UNDONE_AHEAD, part->count - 1)])),
                    1);
                restore_object(space, part->at[i]);
            }
        }
        for (const packet *part = worker->undo_edges; part; part = part->next) {
            if (!next_job_is_mine(&tickets)) continue;
            for (size_t i = 0; i < part->count; i += 2) {
                edge changed_edge = edge_from_entry(part->at[i]);
                uint64_t bits = edge_load(changed_edge);
                if (!reference_is_null(edge_decode(space, changed_edge, bits)))
                    edge_update(changed_edge, bits, reference_from_entry(part->at[i + 1]));
            }
        }
    }
}

static void discard_work(evacuator *worker) {
    heap_parts *parts = worker->parts;
    for (region *survivors = worker->survivor_regions; survivors; survivors = survivors->next_young)
        space_release(&parts->space, survivors);
    old_allocator_abandon(&parts->holes, worker->old);
    remembering_drop_notes(&parts->remembering, &worker->notes);
    packets_return(&parts->packets, worker->weak_refs);
    packets_return(&parts->packets, worker->kept_by_ranges);
    release_logs_and_stocks(worker);
}

void evacuation_undo(evacuation *job) {
    ASSERT_ALONE_IN_PAUSE();
    INVARIANT(undo, job->plan->budget_ns);
    heap_parts *parts = job->parts;
    job->tickets = 0;
    parts_run_workers(parts, job->workers, RGC_PHASE_UNDO, undo_changes, job);
    pool_discard(&job->pool);
    packets_return(&parts->packets, job->weak_refs);
    EACH_WORKER(worker, job) discard_work(worker);
    EACH_IN_COLLECTION_SET(from, job) {
        if (notes_of(parts, from)->has_kept) marks_clear(&parts->space, from);
        notes_of(parts, from)->has_kept = false;
        region_flags_set(&parts->space, from,
                         region_flags(&parts->space, from) &
                             ~(unsigned)(IN_COLLECTION_SET | REGION_OVERFLOWED));
    }
    remembering_put_back(&parts->remembering, &job->remembered);
    phase_ends(job->clock, RGC_PHASE_UNDO);
}
