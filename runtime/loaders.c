/* Loaders, and types that can be unloaded.
 *
 * An instance keeps its type's object alive, that object its loader, and a loader all its types' objects. So
 * the three conditions of unloading come to one: marking finds the type's object dead, and kills
 * its anchor. */
#include "base/error.h"
#include "collectors/full.h"
#include "collectors/requests.h"
#include "collectors/stop.h"
#include "runtime/anchored.h"
#include "tracing/weak.h"

/* The metaspace brings on a major collection when it has doubled and grown by the first, and by the share of
 * the live bytes that the second divides off, which that collection has to mark. */
#define METASPACE_SLACK_BYTES (2 * MIB)
enum { LIVE_BYTES_DIVISOR = 8 };

typedef struct {
    anchor anchor;
    rgc_type type;
} loaded_type;

ASSERT_FITS_A_RECORD(loaded_type);

typedef struct {
    const rgc_shape *shape;
    rgc_type_object *object; /* rooted */
    bool out_of_room;
} load;

rgc_loader *rgc_loader_new(rgc_thread *t) {
    return rgc_new(t, RGC_TYPE_LOADER);
}

void type_died(rgc_heap *heap, anchor *dead) {
    type_table *types = &heap->gc.heap.space.types;
    types_unload(types, ((loaded_type *)dead)->type);
    record_return(&heap->records, NULL, dead);
    ADD_RELAXED(&heap->gc.types_unloaded, 1);
    if (LOAD_RELAXED(&types->bytes) < LOAD_RELAXED(&heap->settled_metaspace_bytes))
        STORE_RELAXED(&heap->settled_metaspace_bytes, LOAD_RELAXED(&types->bytes));
}

/* Types take next to none of the heap, so nothing else would ever ask for the marking that unloads them. */
static void collect_if_metaspace_grew(rgc_thread *t) {
    rgc_heap *heap = t->heap;
    size_t settled = LOAD_RELAXED(&heap->settled_metaspace_bytes),
           bytes = LOAD_RELAXED(&parts_of(t)->space.types.bytes),
           slack = METASPACE_SLACK_BYTES + LOAD_RELAXED(&heap->gc.counts.live_bytes) / LIVE_BYTES_DIVISOR;
    if (bytes <= 2 * settled + slack) return;
    /* The mark rises only afterwards, so that other loaders wait too, and do not outrun the collection. */
    collector_run_cycle(&heap->gc, t, RGC_CAUSE_METASPACE, false, NO_DEADLINE);
    STORE_RELAXED(&heap->settled_metaspace_bytes, LOAD_RELAXED(&parts_of(t)->space.types.bytes));
}

static bool try_define(rgc_thread *t, load *job) {
    heap_parts *heap = parts_of(t);
    job->out_of_room = false;
    loaded_type *loaded = anchored_take_record(t, "a loaded type");
    if (!loaded) return false;
    *loaded =
        (loaded_type){.anchor = {.strength = job->object->loader.opaque ? ANCHOR_SOFTLY_HELD : ANCHOR_STRONG,
                                 .role = ROLE_TYPE}};
    rgc_type type = types_define(&heap->space.types, job->shape, &loaded->anchor.object, &job->out_of_room);
    job->object->type = loaded->type = type;
    if (type)
        anchored_lock_and_add(t, &loaded->anchor, job->object);
    else
        anchored_return_record(t, &loaded->anchor);
    return type != 0;
}

/* Inside the pause, so that no other thread takes the room first. Soft referents go before a refusal. */
static bool define_after_unloading(rgc_thread *t, load *job) {
    stop s;
    while (!stop_begin(&s, &t->heap->gc, t, NO_DEADLINE)) continue;
    collect_full(&s, RGC_CAUSE_METASPACE, false);
    bool defined = try_define(t, job);
    if (job->out_of_room && soft_referents_remain(s.gc)) {
        collect_full(&s, RGC_CAUSE_METASPACE, true);
        defined = try_define(t, job);
    }
    stop_end(&s);
    return defined;
}

static void add_to_loader(rgc_thread *t, loader_object *loader, rgc_type_object *added) {
    rgc_type_object *first;
    do {
        first = rgc_load(t, &loader->types);
        rgc_store(t, &added->sibling, first);
    } while (!rgc_cas(t, &loader->types, first, added));
}

rgc_type_object *rgc_type_load(rgc_thread *t, rgc_loader *loader, const rgc_shape *shape,
                               size_t field_count) {
    if (!shape) return fail("a type needs a shape"), NULL;
    if (loader && !require_type(t, loader, RGC_TYPE_LOADER, __func__)) return NULL;
    load job = {.shape = shape};
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &loader);
    rgc_root(t, &job.object);
    collect_if_metaspace_grew(t);
    job.object = rgc_new_tailed(t, RGC_TYPE_TYPE_OBJECT, field_count);
    if (job.object) rgc_init(t, &job.object->loader, loader);
    bool defined =
        job.object && (try_define(t, &job) || (job.out_of_room && define_after_unloading(t, &job)));
    if (defined && loader) add_to_loader(t, (loader_object *)loader, job.object);
    rgc_frame_leave(t, frame);
    return defined ? job.object : NULL;
}

/* An object that is being marked for a finaliser's sake may have unmarked children, and no barrier is on. */
static rgc_type_object *read_type_object(rgc_thread *t, const reference *field) {
    rgc_type_object *object = weak_read(parts_of(t), t, field);
    bool is_half_marked = t->heap->gc.cycle.stage == MARKING_DOOMED &&
                          LOAD_RELAXED(&CONTAINER_OF(field, anchor, object)->was_unmarked);
    return is_half_marked ? NULL : object;
}

/* The table's lock keeps a type that is being unloaded from being freed under us. */
rgc_type_object *rgc_type_object_of(rgc_thread *t, rgc_type type) {
    type_table *types = &parts_of(t)->space.types;
    pthread_mutex_lock(&types->lock);
    const type_entry *entry = types_find(types, type);
    rgc_type_object *object =
        entry && entry->details->object ? read_type_object(t, entry->details->object) : NULL;
    pthread_mutex_unlock(&types->lock);
    if (!object) fail("%u is not a type that rgc_type_load made, or it has been unloaded", type);
    return object;
}
