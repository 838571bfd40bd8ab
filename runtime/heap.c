/* Creating and destroying a heap, and the calls that concern it as a whole. */
#include "runtime/heap.h"

#include <string.h>

#include "barriers/choice.h"
#include "base/error.h"
#include "base/memory.h"
#include "collectors/background.h"
#include "options/options.h"
#include "options/policy_file.h"
#include "runtime/anchored.h"
#include "runtime/profiler.h"
#include "safepoints/registry.h"

/* How long an exiting process waits for a pause to end: longer gives exact final figures more often, but
 * delays the exit. */
enum { EXIT_PATIENCE_SECONDS = 2 };

const char *rgc_version(void) {
    return RGC_VERSION;
}

static void release(rgc_heap *heap) {
    profiler_destroy(heap);
    if (heap->has_key) pthread_key_delete(heap->key);
    WHEN_TESTING(note_pause_begun());
    collector_destroy(&heap->gc);
    anchored_destroy(heap);
    WHEN_TESTING(note_pause_ended());
    policy_file_unload(heap->policy_file);
    memory_unmap_table(heap, sizeof *heap);
}

/* Measures the heap between pauses, by taking the registry's lock, which a pause's leader holds. The wait is
 * limited, since a stop may be waiting for a thread that will never come. */
static rgc_occupancy measure_at_exit(rgc_heap *heap) {
    const rgc_thread *caller = rgc_current(heap);
    pthread_mutex_t *registry = &heap->gc.parts.world.registry;
    bool is_running = caller && !runtime_part(caller)->safe_depth;
    bool locked =
        !is_running && pthread_mutex_timedlock(
                           registry, &(struct timespec){.tv_sec = time(NULL) + EXIT_PATIENCE_SECONDS}) == 0;
    rgc_occupancy occupancy = collector_sample_occupancy(&heap->gc);
    if (locked) pthread_mutex_unlock(registry);
    return occupancy;
}

rgc_heap *rgc_heap_create_with(const char *options, const rgc_allocator *host_allocator,
                               const char *header_version) {
    if (!header_version || strcmp(header_version, RGC_VERSION) != 0)
        return fail("the program was compiled with the headers of rgc %s, but the library is %s",
                    header_version ? header_version : "(no version)", RGC_VERSION),
               NULL;
    if (host_allocator && (!host_allocator->allocate || !host_allocator->release))
        return fail("an allocator needs both of its functions"), NULL;
    rgc_heap *heap = memory_map_table(sizeof *heap);
    if (!heap) return fail("out of memory for the heap's metadata"), NULL;
    if (!options_read(options, &heap->gc.parts.config) || !barrier_check(heap->gc.parts.config.barrier) ||
        !policy_file_load(heap->gc.parts.config.policy_path, &heap->policy_file,
                          &heap->gc.hooks.policies[POLICY_FROM_FILE])) {
        memory_unmap_table(heap, sizeof *heap);
        return NULL;
    }
    metadata_init(&heap->gc.parts.meta, host_allocator);
    anchored_init(heap);
    WHEN_TESTING(note_pause_begun());
    bool is_made = collector_init(&heap->gc);
    WHEN_TESTING(note_pause_ended());
    if (is_made && profiler_init(heap)) {
        heap->gc.parts.world.record_bytes = sizeof(runtime_thread);
        heap->has_key = pthread_key_create(&heap->key, detach_at_thread_exit) == 0 ||
                        fail("too many heaps: each needs one of the process's thread-specific keys");
        if (heap->has_key)
            telemetry_watch(heap->gc.parts.telemetry,
                            (heap_gauges){heap, rgc_heap_stats, measure_at_exit, &heap->gc.parts.world.cpu});
        if (heap->has_key && heaps_add(heap)) return heap;
    }
    release(heap);
    return NULL;
}

rgc_heap *(rgc_heap_create)(const char *options) {
    return rgc_heap_create(options);
}

void rgc_heap_destroy(rgc_heap *heap) {
    if (!heap) return;
    heap_parts *parts = &heap->gc.parts;
    heaps_remove(heap); /* first, so that no fork can hold up the detach */
    rgc_thread *caller = rgc_current(heap);
    if (caller) detach_wholly(caller);
    /* A thread that is still attached has promised not to come back, so no pause should wait for it. */
    parts->world.abandoned = true;
    background_close(&heap->gc);
    WHEN_TESTING(note_pause_begun());
    LIST_EACH(link, &parts->world.threads) {
        parts_take_from_thread(parts, thread_of(link));
        thread_release_runtime_state(thread_of(link));
        registry_remove(&parts->world, thread_of(link));
    }
    telemetry_emit(parts->telemetry,
                   &(rgc_event){.kind = RGC_EVENT_END,
                                .end = {.time_ns = now_ns(), .occupancy = collector_occupancy(&heap->gc)}});
    WHEN_TESTING(note_pause_ended());
    telemetry_flush(parts->telemetry);
    release(heap);
}

rgc_stats rgc_heap_stats(rgc_heap *heap) {
    const heap_parts *parts = &heap->gc.parts;
    const object_space *space = &parts->space;
    const rgc_stats *stats = &heap->gc.counts;
    size_t metadata_bytes = LOAD_RELAXED(&parts->meta.bytes) + space_table_bytes(space) + sizeof *heap +
                            LOAD_RELAXED(&space->types.count) * sizeof(type_entry);
    rgc_stats present = {
        .used_bytes = LOAD_RELAXED(&space->old_bytes) + LOAD_RELAXED(&parts->young.eden_bytes) +
                      LOAD_RELAXED(&parts->young.survivor_bytes),
        .live_bytes = heap->gc.live_bytes,
        .committed_bytes = LOAD_RELAXED(&space->resident_count) * space->region_bytes + metadata_bytes,
        .young_pauses = LOAD_RELAXED(&stats->young_pauses),
        .mixed_pauses = LOAD_RELAXED(&stats->mixed_pauses),
        .full_pauses = LOAD_RELAXED(&stats->full_pauses),
        .concurrent_cycles = LOAD_RELAXED(&stats->concurrent_cycles),
        .metadata_bytes = metadata_bytes,
        .metaspace_bytes = LOAD_RELAXED(&space->types.bytes),
        .limit_bytes = space_bytes(space),
        .allocated_bytes = LOAD_RELAXED(&parts->young.allocated_bytes),
        .assist_ns = LOAD_RELAXED(&stats->assist_ns),
        .stall_ns = LOAD_RELAXED(&stats->stall_ns),
        .background_ns = LOAD_RELAXED(&stats->background_ns),
        .collector_cpu_ns = parts->world.cpu.spent_ns,
        .remembered_bytes = LOAD_RELAXED(&stats->remembered_bytes),
        .remembered_log_bytes = LOAD_RELAXED(&stats->remembered_log_bytes),
        .remembered_card_bytes = LOAD_RELAXED(&stats->remembered_card_bytes),
        .remembered_set_bytes = LOAD_RELAXED(&stats->remembered_set_bytes),
        .is_counting = parts->config.counts};
    parts_note_remembered(parts, &present);
    if (!present.is_counting) return present;
    counts_add(&present.counts, &stats->counts);
    for (size_t i = 0; i < COUNT_SHARDS; i++) counts_add(&present.counts, &heap->stores.shards[i].counts);
    return present;
}

void rgc_on_pause(rgc_heap *heap, void (*listener)(const rgc_pause *, void *), void *context) {
    telemetry_on_pause(heap->gc.parts.telemetry, listener, context);
}

void rgc_on_event(rgc_heap *heap, void (*listener)(const rgc_event *, void *), void *context) {
    telemetry_on_event(heap->gc.parts.telemetry, listener, context);
}

bool rgc_policy_set(rgc_heap *heap, const rgc_policy *policy) {
    if (heap->has_had_threads) return fail("the policy must be set before the first thread attaches");
    heap->gc.hooks.policies[POLICY_OF_PROGRAM] = policy ? *policy : (rgc_policy){0};
    return true;
}

bool rgc_tagging_set(rgc_heap *heap, rgc_tagging tagging) {
    const uint64_t address_bits = (UINT64_C(1) << 47) - WORD_BYTES,
                   heap_bits = (uintptr_t)heap->gc.parts.space.start | address_bits;
    if (heap->has_had_threads) return fail("the tagging must be set before the first thread attaches");
    if (tagging.tag & ~tagging.tag_mask) return fail("the tag has bits outside its mask");
    if ((tagging.address_mask & heap_bits) != heap_bits || tagging.tag_mask & heap_bits ||
        tagging.address_mask % WORD_BYTES || tagging.tag & tagging.address_mask)
        return fail("the address mask must cover the bits %#llx, and neither the lowest three nor the tag",
                    (unsigned long long)heap_bits);
    heap->gc.parts.space.tagging = tagging;
    return true;
}
