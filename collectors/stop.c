/* Begins and ends a stop of the world, and the collections inside it, on their leader; see stop.h. */
#include "collectors/stop.h"

#include <sys/resource.h>

#include "collectors/background.h"
#include "policy/generations.h"
#include "tracing/verify.h"

const char *stop_verify(const stop *s, bool has_collected, const void *sought) {
    heap_parts *parts = &s->gc->parts;
    if (s->thread) parts_take_buffers(parts, s->thread); /* enqueuing has run the write barrier */
    cycle_stage stage = s->gc->cycle.stage;
    bool marks_are_complete = stage > MARKING && (stage < SWEEPING || parts->space.allocates_black);
    return verify_heap(parts, marks_are_complete, has_collected, sought);
}

/* Where eden is never emptied, the rest of a retired TLAB is lost for good. So it goes back if it can, and
 * the thread's next TLAB starts small. */
static void spare_tlab(heap_parts *parts, rgc_thread *stopped) {
    young_give_back(&parts->young, &stopped->tlab, &stopped->fast);
    stopped->tlab.next_bytes = 0;
}

/* The time is reported as the first phase of the stop's first collection. */
static void gather_remembered(stop *s) {
    heap_parts *parts = &s->gc->parts;
    s->gathering_ns = 0;
    if (!parts->remembering.kind->gather) return;
    uint64_t start_ns = now_ns();
    size_t bytes = parts->remembering.kind->gather(&parts->remembering);
    work_clock_charge(&parts->world.clock, bytes / BYTES_REBUILT_PER_NS);
    s->gathering_ns = now_ns() - start_ns;
}

bool stop_begin(stop *s, collector *gc, rgc_thread *t, uint64_t deadline_ns) {
    heap_parts *parts = &gc->parts;
    s->gc = gc, s->thread = t, s->request = (room_request){0}, s->compacted = false;
    s->guarantee = (guarantee_record){RGC_GUARANTEE_UNASKED, 0, 0};
    s->pause = (rgc_pause){.kind = RGC_PAUSE_OTHER, .cause = RGC_CAUSE_INSPECTION};
    s->cpu_began_ns = cpu_span_begin(&parts->world.cpu);
    if (!world_stop(&parts->world, t, deadline_ns, &s->pause)) return false;
    size_t unused_bytes = 0;
    parts->young.tlab_owners = 0;
    LIST_EACH(link, &parts->world.threads) {
        rgc_thread *stopped = thread_of(link);
        parts->young.tlab_owners += stopped->tlab.was_taken;
        stopped->tlab.was_taken = false;
        if (parts->config.verify) verify_buffer(parts, stopped);
        if (!collector_has(gc, RECLAIMS)) spare_tlab(parts, stopped);
        size_t unused = parts_take_from_thread(parts, stopped);
        /* A thread that allocates little should not hold much of eden. */
        if (unused && parts->config.resize_tlab) stopped->tlab.next_bytes /= 2;
        unused_bytes += unused;
    }
    eden_close(&parts->young, unused_bytes);
    WHEN_COUNTING(count_serial_step("hand-in"));
    s->began_ns = collector_now_ns(gc);
    gather_remembered(s);
    parts_note_remembered(parts, &gc->counts);
    if (parts->config.verify) stop_verify(s, false, NULL);
    return true;
}

void deliver_events(collector *gc, rgc_thread *t) {
    ASSERT_RUNNING(t);
    if (!telemetry_wants(gc->parts.telemetry, RGC_EVENT_PAUSE)) return;
    thread_enter_safe(t);
    telemetry_deliver(gc->parts.telemetry);
    thread_leave_safe(t);
}

void stop_end(stop *s) {
    ASSERT_ALONE_IN_PAUSE();
    heap_parts *parts = &s->gc->parts;
    if (parts->config.verify && s->pause.kind != RGC_PAUSE_OTHER) stop_verify(s, true, NULL);
    parts->extents.keeps_to_resident =
        parts->space.resident_count * parts->space.region_bytes >= s->gc->capacity_bytes;
    parts_note_remembered(parts, &s->gc->counts);
    /* The event is queued before the release, so that events stay in order and rgc_collect cannot return
     * without it. */
    s->pause.duration_ns = now_ns() - s->pause.start_ns;
    telemetry_emit(parts->telemetry, &(rgc_event){.kind = RGC_EVENT_PAUSE, .pause = s->pause});
    world_release(&parts->world);
    if (s->pause.kind != RGC_PAUSE_OTHER) cpu_span_end(&parts->world.cpu, s->cpu_began_ns);
    if (!s->thread) return;
    background_notice(s->gc);
    deliver_events(s->gc, s->thread);
}

static uint64_t timeval_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* The first call of a collection stores the counters' values. The second replaces them with their growth. */
static void take_readings(stop *s) {
    rgc_collection_event *collection = &s->event;
    collection->references_cleared = s->gc->parts.weak.cleared - collection->references_cleared;
    collection->types_unloaded = s->gc->types_unloaded - collection->types_unloaded;
    struct rusage usage;
    if (!telemetry_writes(s->gc->parts.telemetry) || getrusage(RUSAGE_SELF, &usage) != 0) return;
    collection->user_ns = timeval_ns(usage.ru_utime) - collection->user_ns;
    collection->system_ns = timeval_ns(usage.ru_stime) - collection->system_ns;
}

void collection_begin(stop *s, rgc_pause_kind kind, rgc_cause cause) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    bool of_cycle = kind == RGC_PAUSE_REMARK || kind == RGC_PAUSE_CLEANUP;
    s->event = (rgc_collection_event){.id = of_cycle ? gc->cycle.id : gc->next_id++,
                                      .start_ns = now_ns(),
                                      .kind = kind,
                                      .cause = cause,
                                      .workers = 1,
                                      .guarantee = s->guarantee.answer,
                                      .guarantee_room_bytes = s->guarantee.room_bytes,
                                      .average_promoted_bytes = s->guarantee.average_promoted_bytes};
    s->guarantee.answer = RGC_GUARANTEE_UNASKED;
    s->clock = (phase_clock){s->event.start_ns, s->event.phase_ns};
    s->event.start_ns -= s->gathering_ns;
    s->event.phase_ns[RGC_PHASE_REMEMBERED] = s->gathering_ns;
    s->gathering_ns = 0;
    gc->parts.space.collections++;
    if (telemetry_wants(gc->parts.telemetry, RGC_EVENT_COLLECTION)) s->event.before = collector_occupancy(gc);
    take_readings(s);
}

static void count_collection(const stop *s) {
    collector *gc = s->gc;
    rgc_pause_kind kind = s->event.kind;
    if (s->event.cause == RGC_CAUSE_CYCLE) return;
    ADD_RELAXED(kind == RGC_PAUSE_FULL    ? &gc->counts.full_pauses
                : kind == RGC_PAUSE_MIXED ? &gc->counts.mixed_pauses
                                          : &gc->counts.young_pauses,
                1);
    const young_generation *young = &gc->parts.young;
    gc->eden_is_gone = gc->eden_is_gone && !eden_has_room(young) && !eden_has_gaps(young, s->request.bytes);
}

void collection_end(stop *s) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    rgc_collection_event *collection = &s->event;
    s->pause.kind = collection->kind, s->pause.cause = collection->cause;
    count_collection(s);
    if (!telemetry_wants(gc->parts.telemetry, RGC_EVENT_COLLECTION)) return;
    collection->after = collector_occupancy(gc);
    collection->live_bytes = gc->live_bytes;
    collection->tenuring_threshold = gc->tenuring_threshold;
    collection->max_tenuring_threshold = gc->parts.config.max_tenuring_threshold;
    collection->desired_survivor_bytes =
        gc->tlabs_are_old ? 0 : desired_survivor_bytes(&gc->parts.config, gc->survivor_limit);
    take_readings(s);
    phase_ends(&s->clock, RGC_PHASE_RELEASE);
    collection->duration_ns = s->clock.since_ns - collection->start_ns;
    telemetry_emit(gc->parts.telemetry,
                   &(rgc_event){.kind = RGC_EVENT_COLLECTION, .collection = *collection});
}

evacuation_result collection_evacuate(stop *s, const evacuation_plan *plan) {
    evacuation_result result = evacuate(&s->gc->parts, s->thread, plan, &s->clock);
    rgc_collection_event *collection = &s->event;
    collection->workers = result.workers;
    collection->remembered_slots = result.remembered_edges;
    if (!result.completed) return result;
    collection->copied_bytes = result.young_copied_bytes + result.old_copied_bytes;
    collection->promoted_bytes = result.promoted_bytes;
    collection->evacuation_failed = result.failed;
    for (size_t age = 0; age <= RGC_MAX_AGE; age++) collection->age_bytes[age] = result.age_bytes[age];
    return result;
}

mutator_sample collection_note_promotion(stop *s) {
    collector *gc = s->gc;
    const heap_config *config = &gc->parts.config;
    uint64_t allocated = gc->parts.young.allocated_bytes;
    mutator_sample period = {.allocated_bytes = minus_or_zero(allocated, gc->allocated_at_young),
                             .old_bytes = s->event.promoted_bytes + gc->born_old_bytes,
                             .duration_ns = minus_or_zero(s->began_ns, gc->young_end_ns),
                             .cycle_threads = (unsigned)CLAMP(
                                 gc->parts.young.tlab_owners + config->concurrent_workers, 1, config->cpus),
                             .had_eden = !gc->tlabs_are_old};
    if (config->repeatable) period.duration_ns = period.allocated_bytes / BYTES_ALLOCATED_PER_NS;
    costs_learn_mutators(&gc->costs, &period);
    gc->entered_bytes += period.old_bytes;
    gc->born_old_bytes = 0;
    gc->allocated_at_young = allocated;
    gc->young_end_ns = collector_now_ns(gc);
    return period;
}
