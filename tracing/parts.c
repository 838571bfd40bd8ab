/* Makes and destroys the parts of a heap, and runs a pause's workers. */
#include "tracing/parts.h"

#include "barriers/choice.h"
#include "regions/marks.h"
#include "safepoints/registry.h"
#include "tracing/evacuate.h"
#include "tracing/mark.h"
#include "tracing/verify.h"

bool parts_init(heap_parts *parts) {
    parts->packets.meta = &parts->meta;
    parts->young.space = parts->holes.space = parts->extents.space = &parts->space;
    parts->holes.planned_old_bytes = SIZE_MAX;
    parts->anchors.space = &parts->space;
    parts->telemetry = telemetry_create(&parts->config, &parts->meta);
    satb_init(&parts->satb, &parts->space, &parts->packets);
    remembering_init(&parts->remembering, barrier_remembering(parts->config.barrier), &parts->space,
                     &parts->packets, &parts->backlog);
    world_init(&parts->world, &parts->space, parts->config.cpus, parts->telemetry);
    roots_init(&parts->roots, &parts->meta);
    marking_init(parts);
    bool made = parts->telemetry && space_init(&parts->space, &parts->config, &parts->meta);
    parts->world.clock.counts_work = parts->config.repeatable;
    parts->world.reads_stacks = parts->config.reads_stacks;
    parts->world.counts_stores = parts->config.counts;
    parts->space.clock = &parts->world.clock;
    if (made && parts->config.verify) stale_watch_init(parts);
    if (made && parts->config.verify && parts->config.barrier & RGC_FAST_SATB) store_audit_init(parts);
    if (made) parts->notes = space_map_side_table(&parts->space, sizeof(region_notes));
    return parts->notes && remsets_init(&parts->remsets, &parts->space, &parts->meta) &&
           evacuators_init(parts);
}

void parts_destroy(heap_parts *parts) {
    gang_close(&parts->world.gang);
    WHEN_COUNTING(counts_report(parts->young.allocated_bytes));
    marking_forget(parts);
    remembering_forget_pending(&parts->remembering);
    remembering_forget_deferred(&parts->remembering);
    remsets_destroy(&parts->remsets);
    packets_return(&parts->packets, chain_take(&parts->weak.old_weak_refs));
    while (packets_trim(&parts->packets, 0)) continue;
    evacuators_destroy(parts);
    stale_watch_destroy(parts);
    store_audit_destroy(parts);
    roots_destroy(&parts->roots);
    registry_destroy(&parts->world);
    if (parts->notes) space_unmap_side_table(&parts->space, parts->notes, sizeof(region_notes));
    space_destroy(&parts->space);
    if (parts->telemetry) telemetry_destroy(parts->telemetry);
}

void parts_take_buffers(heap_parts *parts, rgc_thread *t) {
    satb_hand_in(&parts->satb, &t->satb);
    remembering_hand_in(&parts->remembering, &t->remembered);
}

/* rgc_init has no barrier, so the objects of an old TLAB are read once here, while they are still cached. No
 * field can refer to a young object, since there is none while TLABs are old. */
void parts_retire_old_tlab(heap_parts *parts, rgc_thread *t) {
    if (!t->old.top) return;
    ASSERT(!parts->young.regions);
    if (t->tlab.end) t->old.top = (char *)t->fast.top;
    t->tlab.zeroed = t->tlab.end = NULL;
    t->fast.top = NO_TLAB;
    if (UNLIKELY(parts->remsets.are_in_use))
        for (object_walk walk = walk_objects(&parts->space, t->old.begin, t->old.top, false);
             walk_next(&walk);)
            visit_fields(walk.type, walk.object, remsets_consider, &parts->remsets);
    old_allocator_settle(&parts->holes, &t->old);
}

void parts_report_born_old(heap_parts *parts, rgc_thread *t) {
    size_t bytes = old_allocator_finish(&parts->holes, &t->old);
    if (bytes) young_count_born_old(&parts->young, bytes);
}

void parts_retire_fixed_tlab(heap_parts *parts, rgc_thread *t) {
    if (!t->fixed_end) return;
    t->fixed_end = NULL;
    young_count_born_old(&parts->young, old_allocator_finish(&parts->holes, &t->fixed));
}

size_t parts_hole_bytes(const heap_parts *parts, bool only_roomy) {
    size_t bytes = holes_bytes(&parts->holes, only_roomy);
    for (unsigned i = 0; i < parts->config.workers; i++)
        bytes += old_allocator_room(&parts->holes, &parts->promoters[i],
                                    only_roomy ? ROOMY_HOLE_BYTES : MIN_HOLE_BYTES);
    return bytes;
}

size_t parts_take_from_thread(heap_parts *parts, rgc_thread *t) {
    parts_retire_old_tlab(parts, t);
    parts_report_born_old(parts, t);
    parts_retire_fixed_tlab(parts, t);
    parts_take_buffers(parts, t);
    return tlab_retire(&t->tlab, &t->fast);
}

void parts_adjust_external(heap_parts *parts, size_t added_bytes, size_t released_bytes) {
    size_t before = LOAD_RELAXED(&parts->external_bytes), after;
    do {
        after = minus_or_zero(before + MIN(added_bytes, SIZE_MAX - before), released_bytes);
    } while (after != before && !__atomic_compare_exchange_n(&parts->external_bytes, &before, after, true,
                                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static void raise_to(size_t *peak, size_t bytes) {
    if (bytes > *peak) STORE_RELAXED(peak, bytes);
}

void parts_note_remembered(const heap_parts *parts, rgc_stats *peaks) {
    size_t log_bytes = remembering_log_bytes(&parts->remembering),
           card_bytes = remembering_card_bytes(&parts->remembering),
           set_bytes = LOAD_RELAXED(&parts->remsets.bytes);
    raise_to(&peaks->remembered_log_bytes, log_bytes);
    raise_to(&peaks->remembered_card_bytes, card_bytes);
    raise_to(&peaks->remembered_set_bytes, set_bytes);
    raise_to(&peaks->remembered_bytes, log_bytes + card_bytes + set_bytes);
}

typedef struct {
    telemetry *events;
    rgc_phase phase;
    gang_task *task;
    void *context;
} timed_task;

static void run_timed(void *context, unsigned worker) {
    const timed_task *timed = context;
    rgc_event event = {
        .kind = RGC_EVENT_SLICE,
        .slice = {
            .start_ns = now_ns(), .kind = RGC_SLICE_WORKER, .phase = timed->phase, .thread = thread_id()}};
    timed->task(timed->context, worker);
    event.slice.duration_ns = now_ns() - event.slice.start_ns;
    telemetry_emit(timed->events, &event);
}

unsigned parts_run_workers(heap_parts *parts, unsigned workers, rgc_phase phase, gang_task *task,
                           void *context) {
    if (!telemetry_wants(parts->telemetry, RGC_EVENT_SLICE) ||
        (workers <= 1 && !telemetry_wants_detail(parts->telemetry)))
        return gang_run(&parts->world.gang, workers, task, context);
    timed_task timed = {parts->telemetry, phase, task, context};
    return gang_run(&parts->world.gang, workers, run_timed, &timed);
}
