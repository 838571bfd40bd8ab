/* Pushing the fields of a reached object on a worker's stack, and recovering when the stack overflows. */
#include "regions/marks.h"
#include "tracing/chunks.h"
#include "tracing/evacuator.h"
#include "tracing/references.h"

/* The mark bitmap is unused in the collection set, so an object whose fields did not fit on the stack is
 * marked there. The leader scans it again later. */
NEVER_INLINE static void overflow(evacuator *worker, reference original) {
    object_space *space = &worker->parts->space;
    char *object = object_at(&space->view, original);
    region *home = region_of(space, object);
    if (!home->large) mark_object(space, object, WORD_BYTES, true);
    STORE_RELAXED(&notes_of(worker->parts, home)->has_kept, true);
    region_flags_add(space, home, REGION_OVERFLOWED);
    STORE_RELAXED(&worker->job->overflowed, true);
}

ALWAYS_INLINE void push(evacuator *worker, uintptr_t entry, reference original) {
    if (UNLIKELY(!stack_push(&worker->stack, &worker->job->pool, entry))) overflow(worker, original);
}

typedef struct {
    evacuator *worker;
    reference original;
    bool is_copy;
} object_scan;

ALWAYS_INLINE void push_field(void *context, edge field) {
    const object_scan *scanning = context;
    const object_space *space = &scanning->worker->parts->space;
    reference target = edge_target(space, field);
    if (flags_at(&space->view, target) & IN_COLLECTION_SET) {
        __builtin_prefetch(object_at(&space->view, target), 1);
        push(scanning->worker,
             scanning->is_copy && edge_is_ref(field) ? (uintptr_t)edge_place(field) : edge_as_entry(field),
             scanning->original);
    } else {
        remember(scanning->worker, &space->view, field, target);
    }
}

ALWAYS_INLINE void push_task(void *context, uintptr_t task) {
    const object_scan *scanning = context;
    push(scanning->worker, task, scanning->original);
}

/* Only marking clears soft references. If there is no memory to list a weak reference, this pause treats it
 * as a strong one. */
static bool postpones_referent(evacuator *worker, const char *object) {
    rgc_type type = rgc_type_of(object);
    return is_weak_ref(type) &&
           (type == RGC_TYPE_EPHEMERON || ((const reference_object *)object)->strength != RGC_SOFT) &&
           flags_at(&worker->parts->space.view, referent_of(object)) & IN_COLLECTION_SET &&
           chain_append(&worker->weak_refs, &worker->parts->packets, (uintptr_t)object);
}

void scan_object(evacuator *worker, const type_entry *type, const char *object, reference original) {
    object_scan scanning = {worker, original, !reference_equals(reference_to(object), original)};
    if (LIKELY(type->plain)) {
        visit_fixed_fields(type, object, push_field, &scanning);
        return;
    }
    if (postpones_referent(worker, object)) {
        visit_queue_fields(object, push_field, &scanning);
        return;
    }
    size_t length = traced_length(type, object), fields = length * type->element_fields;
    if (fields > CHUNK_FIELDS)
        push_task(&scanning, whole_array_task(type, original, length));
    else
        visit_elements(type, object, 0, length, push_field, &scanning);
    visit_fixed_fields(type, object, push_field, &scanning);
    worker->until_check -= (int)MIN(fields, CHUNK_FIELDS) / 8;
}

void scan_array_chunk(evacuator *worker, uintptr_t task) {
    const object_space *space = &worker->parts->space;
    reference original = task_array(task);
    uint64_t first = LOAD_RELAXED((heap_word *)object_at(&space->view, original));
    object_scan scanning = {worker, original, first & HEADER_FORWARDED};
    const char *array =
        object_at(&space->view, scanning.is_copy ? reference_from_high_half(first) : original);
    run_chunk_task(task, type_of(&space->types, array), array, push_task, push_field, &scanning);
    worker->until_check -= CHUNK_FIELDS / 8;
    worker->scanned_bytes += CHUNK_FIELDS * sizeof(rgc_ref);
}

/* Returns false when time has run out. */
static bool drain_stack_and_pool(evacuator *worker) {
    ASSERT_ALONE_IN_PAUSE();
    evacuation *job = worker->job;
    do {
        if (job->out_of_time || !evacuator_drain(worker)) return false;
    } while (stack_steal(&worker->stack, &job->pool));
    return true;
}

/* The stack is drained after each field. A plain address on it must still refer to an original when it is
 * popped, and the rescan could update that field first. */
static void evacuate_field_at_once(void *context, edge field) {
    evacuate_field(context, field);
    drain_stack_and_pool(context);
}

/* Evacuates one field at a time, so that it makes progress even with no room on the stack. */
static void rescan(evacuator *worker, const char *object) {
    if (postpones_referent(worker, object))
        visit_queue_fields(object, evacuate_field_at_once, worker);
    else
        visit_fields(type_of(&worker->parts->space.types, object), object, evacuate_field_at_once, worker);
}

static void rescan_region(evacuator *worker, const region *from_region) {
    object_space *space = &worker->parts->space;
    if (from_region->large)
        rescan(worker, object_at(&space->view, reached_at(space, reference_to(from_region->large))));
    char *end = region_end(space, from_region);
    for (char *at = region_start(space, from_region); (at = next_marked(space, at, end)) < end;) {
        char *object = object_at(&space->view, reached_at(space, reference_to(at)));
        if (object != at) bit_flip(space->marks, word_index(space, at));
        rescan(worker, object);
        at += object == at ? size_of(space, object) : sizeof(heap_word);
    }
}

bool evacuator_finish(evacuator *worker) {
    ASSERT_ALONE_IN_PAUSE();
    evacuation *job = worker->job;
    for (;;) {
        if (!drain_stack_and_pool(worker)) return false;
        if (!job->overflowed) return !job->out_of_time;
        job->overflowed = false;
        EACH_IN_COLLECTION_SET(from, job) {
            if (region_flags_remove(&worker->parts->space, from, REGION_OVERFLOWED))
                rescan_region(worker, from);
        }
    }
}
