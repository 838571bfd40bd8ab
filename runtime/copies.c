/* A mutator's bulk copies of fields, with the SATB and remembering barriers. Only a long copy and
 * resizing contain safepoints; in the others, an overdue pause just arms the poll. */
#include <limits.h>

#include "barriers/fields.h"
#include "base/bits.h"
#include "base/error.h"
#include "runtime/anchored.h"
#include "runtime/checks.h"
#include "runtime/stress.h"
#include "tracing/verify.h"

/* The fences give the vectors' accesses the order of rgc_store and rgc_load. */
static void fence(memory_order order) {
#ifdef UNDER_THREAD_SANITIZER
    (void)order;
#else
    atomic_thread_fence(order);
#endif
}

static void record_overwritten(rgc_thread *t, edge to_edge, size_t bytes) {
    heap_parts *parts = parts_of(t);
    size_t entries = 0;
    for (size_t offset = 0; offset < bytes; offset += edge_bytes(to_edge)) {
        reference overwritten = edge_target(&parts->space, edge_plus_bytes(to_edge, offset));
        if (UNLIKELY(t->world->audits_stores)) store_audit_note_overwritten(parts, overwritten);
        if (t->world->marking && flags_of(&parts->space, edge_place(to_edge)) & REGION_SNAPSHOT)
            entries += satb_record(&parts->satb, &t->satb, overwritten);
    }
    if (UNLIKELY(t->world->counts_stores))
        ADD_RELAXED(&counts_shard(&heap_of(t)->stores, t)->satb_entries, entries);
}

static void copy(rgc_thread *t, edge to_edge, edge from_edge, size_t count) {
    if (!count) return;
    check_field(t, edge_place(to_edge), "copied into");
    check_field(t, edge_place(from_edge), "copied from");
    heap_parts *parts = parts_of(t);
    size_t bytes = count * edge_bytes(to_edge);
    unsigned flags = flags_of(&parts->space, edge_place(to_edge));
    if (t->world->audits_stores || (t->world->marking && flags & REGION_SNAPSHOT))
        record_overwritten(t, to_edge, bytes);
    if (UNLIKELY(t->world->counts_stores))
        ADD_RELAXED(&counts_shard(&heap_of(t)->stores, t)->copied_fields, count);
    fence(memory_order_release);
    if (flags & REGION_YOUNG)
        move_adjacent(to_edge, from_edge, bytes);
    else if (!parts->remembering.kind->while_copying(&parts->remembering, &t->remembered, to_edge, from_edge,
                                                     bytes))
        thread_arm_poll(t);
    fence(memory_order_acquire);
}

void rgc_copy(rgc_thread *t, rgc_ref *to_refs, const rgc_ref *from_refs, size_t count) {
    copy(t, ref_edge(to_refs), ref_edge(from_refs), count);
}

void rgc_copy_values(rgc_thread *t, rgc_tagged *to_values, const rgc_tagged *from_values, size_t count) {
    copy(t, edge_at(to_values, EDGE_VALUE), edge_at(from_values, EDGE_VALUE), count);
}

/* A long copy polls after this much: less lets a pause begin sooner, and more costs less. */
enum { BYTES_PER_POLL = 32 << 10 };

static void copy_with_polls(rgc_thread *t, char *to_object, edge to_edge, const char *from_object,
                            edge from_edge, size_t count) {
    const char *to_origin = to_object, *from_origin = from_object; /* a poll may move the objects */
    size_t width = edge_bytes(to_edge);
    bool backwards = to_object == from_object && edge_place(to_edge) > edge_place(from_edge);
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &to_object);
    rgc_root(t, &from_object);
    stress_point(t);
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, BYTES_PER_POLL / width);
        size_t offset = (backwards ? count - done - part : done) * width;
        copy(t, edge_in_copy(to_edge, to_origin, to_object + offset),
             edge_in_copy(from_edge, from_origin, from_object + offset), part);
        rgc_poll(t);
    }
    rgc_frame_leave(t, frame);
}

static bool require_fields(const rgc_thread *t, const char *object, edge first, size_t count,
                           const char *call) {
    if (!require_object(t, object, call)) return false;
    size_t offset = (size_t)((const char *)edge_place(first) - object),
           bytes = size_of(&parts_of(t)->space, object);
    return (offset <= bytes && count <= (bytes - offset) / edge_bytes(first)) ||
           fail("%s: %zu fields at %p do not lie in the object at %p", call, count, edge_place(first),
                (const void *)object);
}

static void copy_long(rgc_thread *t, void *to_object, edge to_edge, const void *from_object, edge from_edge,
                      size_t count, const char *call) {
    if (require_fields(t, to_object, to_edge, count, call) &&
        require_fields(t, from_object, from_edge, count, call))
        copy_with_polls(t, to_object, to_edge, from_object, from_edge, count);
}

void rgc_copy_long(rgc_thread *t, void *to_object, rgc_ref *to_refs, const void *from_object,
                   const rgc_ref *from_refs, size_t count) {
    copy_long(t, to_object, ref_edge(to_refs), from_object, ref_edge(from_refs), count, __func__);
}

void rgc_copy_values_long(rgc_thread *t, void *to_object, rgc_tagged *to_values, const void *from_object,
                          const rgc_tagged *from_values, size_t count) {
    copy_long(t, to_object, value_edge(to_values), from_object, value_edge(from_values), count, __func__);
}

static void remember_if_needed(void *context, edge field) {
    rgc_thread *t = context;
    const object_space *space = &parts_of(t)->space;
    if (flags_at(&space->view, edge_target(space, field)) & (REGION_YOUNG | REGION_CANDIDATE))
        rgc_slow_remember(t, edge_as_entry(field));
}

/* Copies the bytes from the offset `start`, which is aligned, to `end`. The copy is still zero there, so SATB
 * has nothing to record. No other thread stores into it, so it holds what was written. */
static void fill_part(rgc_thread *t, const type_entry *type, char *resized, const char *object, size_t start,
                      size_t end) {
    size_t whole = align_down(end, WORD_BYTES);
    move_fields(resized + start, object + start, whole - start, EDGE_VALUE, false);
    if (end > whole)
        STORE_RELAXED((heap_word *)(resized + whole),
                      __atomic_load_n((const heap_word *)(object + whole), __ATOMIC_ACQUIRE) &
                          bit_span(0, (end - whole) * CHAR_BIT));
    fence(memory_order_acquire);
    if (!(flags_of(&parts_of(t)->space, resized) & REGION_YOUNG))
        visit_fields_between(type, resized, resized + start, resized + align_up(end, WORD_BYTES),
                             remember_if_needed, t);
}

static bool is_resizable(const type_entry *type, const void *object) {
    const char *obstacle = !type->tail                                   ? "has no tail"
                           : rgc_type_of(object) == RGC_TYPE_TYPE_OBJECT ? "stands for one loaded type"
                           : type->has_destructor ? "has a destructor, which would run for both copies"
                                                  : NULL;
    return !obstacle || fail("rgc_new_resized: an object of type '%s' %s", type->details->name, obstacle);
}

void *rgc_new_resized(rgc_thread *t, const void *object, size_t length) {
    if (!require_object(t, object, __func__)) return NULL;
    const type_entry *type = type_of(&parts_of(t)->space.types, object);
    if (!is_resizable(type, object)) return NULL;
    size_t end = type->fixed_bytes + MIN(length, length_of(object)) * type->element_bytes;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &object);
    char *resized = rgc_new_tailed(t, rgc_type_of(object), length);
    rgc_root(t, &resized);
    for (size_t start = sizeof(rgc_refs); resized && start < end; start += BYTES_PER_POLL) {
        if (start > BYTES_PER_POLL) rgc_poll(t);
        fill_part(t, type, resized, object, start, MIN(end, start + BYTES_PER_POLL));
    }
    rgc_frame_leave(t, frame);
    return resized;
}
