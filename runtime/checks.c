/* The checks that a program compiled with -DRGC_CHECKED makes at every inline call, and those that the other
 * calls make under `stress` or `verify`. Each takes a few loads; only naming a mistake stops the world and
 * searches the heap. */
#include "runtime/checks.h"

#include "collectors/stop.h"
#include "tracing/verify.h"

/* How long a report waits for the world to stop. After that it goes on with less detail, which is better than
 * hanging. */
#define PATIENCE_NS (500 * MILLISECOND)

void rgc_on_fault(rgc_heap *heap, void (*handler)(const char *message, void *context), void *context) {
    heap->gc.parts.on_fault.handler = handler;
    heap->gc.parts.on_fault.context = context;
}

/* Finds the object that contains the field. The world is left stopped, since a fault follows. */
static const char *find_owner(rgc_thread *t, const void *field) {
    stop s;
    collector *gc = collector_of(t);
    bool stopped = stop_begin(&s, gc, runtime_part(t)->safe_depth ? NULL : t, deadline_after(PATIENCE_NS));
    const char *reachable = stopped ? stop_verify(&s, false, field) : NULL;
    return reachable ? reachable : object_around(&gc->parts.space, field);
}

static phrase find_field(rgc_thread *t, const void *field) {
    return name_field(&parts_of(t)->space, find_owner(t, field), field);
}

static bool is_in_layout(const object_space *space, const char *object, const char *field, bool is_value) {
    const type_entry *type = type_of(&space->types, object);
    const type_details *details = type->details;
    size_t offset = (size_t)(field - object);
    if (offset >= type->fixed_bytes) {
        if (!details->element) return type->tail == (is_value ? RGC_TAIL_VALUES : RGC_TAIL_REFS);
        offset = (offset - type->fixed_bytes) % type->element_bytes;
        details = details->element;
    }
    for (size_t i = 0; i < listed_count(details); i++)
        if (details->offsets[i] == offset) return is_value == (i >= details->ref_count);
    return false;
}

/* Reports a field that holds no valid object: either the collector could not keep it up to date, or it never
 * held a reference. */
static _Noreturn void report_bad_content(rgc_thread *t, const void *field, bool is_value,
                                         const char *target) {
    const object_space *space = &parts_of(t)->space;
    const char *owner = find_owner(t, field);
    report_fault(parts_of(t), "%s refers to %s: %s", name_field(space, owner, field).text,
                 name_unsound(space, target).text,
                 owner && !is_in_layout(space, owner, field, is_value)
                     ? "the type's layout does not list this field"
                     : "was it stored without its barrier, or was a root forgotten?");
}

/* Values and roots may point outside the heap. */
static bool is_bad_target(const object_space *space, const void *object, bool may_be_foreign) {
    return object && (!may_be_foreign || space_contains(space, object)) && !is_sound_object(space, object);
}

void check_field_now(rgc_thread *t, const void *field, const char *verb) {
    const heap_parts *parts = parts_of(t);
    if (runtime_part(t)->safe_depth)
        report_fault(parts, "%s was %s inside a safe region", find_field(t, field).text, verb);
    if (is_stale(&parts->space, field))
        report_fault(parts,
                     "%s was %s after a collection had moved or freed its object: was a root forgotten?",
                     find_field(t, field).text, verb);
}

void check_argument_now(const rgc_thread *t, const void *object, const char *call) {
    const heap_parts *parts = parts_of(t);
    if (runtime_part(t)->safe_depth) report_fault(parts, "%s was called inside a safe region", call);
    if (!is_sound_object(&parts->space, object))
        report_fault(parts, "%s was given %s: was a root forgotten?", call,
                     name_unsound(&parts->space, object).text);
}

/* An object that is not in eden is new only if something has been born old since the last pause. */
static bool has_survived(const rgc_thread *t, const void *field) {
    const collector *gc = collector_of(t);
    const object_space *space = &gc->parts.space;
    if (flags_of(space, field) & REGION_YOUNG) return region_of(space, field)->is_survivor;
    return !LOAD_RELAXED(&gc->born_old_bytes) && !t->old.top && !t->fixed_end;
}

static void check_initialization(rgc_thread *t, const void *field, const void *held) {
    if (held)
        report_fault(parts_of(t), "%s was initialised, but is not empty: it needs the barrier of rgc_store",
                     find_field(t, field).text);
    if (has_survived(t, field))
        report_fault(parts_of(t),
                     "%s was initialised after a collection, and so stored without its barrier: use rgc_init "
                     "only on the object just allocated",
                     find_field(t, field).text);
}

static void check_access(rgc_thread *t, rgc_check_kind kind, const void *field, const void *stored) {
    const heap_parts *parts = parts_of(t);
    const object_space *space = &parts->space;
    bool is_value = kind >= RGC_CHECK_LOAD_VALUE,
         is_load = kind == RGC_CHECK_LOAD || kind == RGC_CHECK_LOAD_NONNULL || kind == RGC_CHECK_LOAD_VALUE;
    const char *verb = is_load ? "loaded from" : "stored into";
    if (!space_contains(space, field))
        report_fault(parts, "%p was %s, but is no field of an object of this heap", field, verb);
    check_field_now(t, field, verb);
    if (is_bad_target(space, stored, is_value))
        report_fault(parts, "%s was given %s: was a root forgotten?", find_field(t, field).text,
                     name_unsound(space, stored).text);

    const void *held =
        is_value ? rgc_fast_value_object(&space->tagging, rgc_load_value(t, field)) : rgc_load(t, field);
    if (is_bad_target(space, held, is_value)) report_bad_content(t, field, is_value, held);
    if (kind == RGC_CHECK_LOAD_NONNULL && !held)
        report_fault(parts, "%s holds NULL, but was loaded with rgc_load_nonnull", find_field(t, field).text);
    if (kind == RGC_CHECK_INIT || kind == RGC_CHECK_INIT_VALUE) check_initialization(t, field, held);
}

/* Counts the roots in the innermost segment. */
static size_t root_count(rgc_thread *t) {
    return (size_t)(t->fast.root_top - root_stack_segment_of(&t->roots, t->fast.root_top)->base);
}

static void check_root(rgc_thread *t, const void *local, const void *object, const void *call) {
    const heap_parts *parts = parts_of(t);
    const object_space *space = &parts->space;
    if (space_contains(space, local))
        report_fault(parts, "%s was rooted: pass the address of a variable, not its value",
                     find_field(t, local).text);
    if (is_bad_target(space, object, true))
        report_fault(parts, "a variable was rooted too late: it holds %s", name_unsound(space, object).text);
    if (t->fast.root_top == root_stack_segment_of(&t->roots, t->fast.root_top)->end)
        report_fault(parts, "the stack of roots is full: leave frames, or call rgc_roots_reserve");
    runtime_part(t)->checked.roots[root_count(t) % COUNT_OF(runtime_part(t)->checked.roots)] =
        (checked_root){local, call, space_contains(space, object) ? rgc_type_of(object) : 0};
}

/* A root below the caller's stack pointer is a variable of a function that has returned. */
static void check_frames(rgc_thread *t, const char *stack_pointer) {
    stack_bounds *own = &runtime_part(t)->checked.stack;
    if (!own->high) *own = thread_stack_bounds();
    if (!root_count(t) || !stack_holds(*own, stack_pointer)) return; /* a coroutine has a stack of its own */
    uintptr_t local = t->fast.root_top[-1] & ~(uintptr_t)RGC_FAST_ROOT_IS_VALUE;
    if (!stack_holds((stack_bounds){own->low, stack_pointer}, (void *)local)) return;
    checked_root note =
        runtime_part(t)->checked.roots[(root_count(t) - 1) % COUNT_OF(runtime_part(t)->checked.roots)];
    if ((uintptr_t)note.local != local) note = (checked_root){0};
    const char *name = rgc_type_name(heap_of(t), note.type);
    report_fault(parts_of(t),
                 "a function has returned without rgc_frame_leave: its variable at %p, which held '%s' when "
                 "the code at %p rooted it, is still a root",
                 (void *)local, name ? name : "NULL", note.call);
}

static void check_leave(const rgc_thread *t, const uintptr_t *frame) {
    EACH_ROOT_SEGMENT(segment, t) {
        if (root_segment_holds(segment, frame) &&
            frame <= segment->base + root_segment_count(segment, t->fast.root_top))
            return;
    }
    report_fault(parts_of(t),
                 "rgc_frame_leave got a frame that has been left already, or is another thread's");
}

void rgc_slow_check(rgc_thread *t, rgc_check_kind kind, const void *place, const void *object) {
    if (rgc_current(heap_of(t)) != t)
        report_fault(parts_of(t), "thread %u has used the rgc_thread of thread %u, or one that is detached",
                     thread_id(), t->id);
    if (kind != RGC_CHECK_CALL && kind != RGC_CHECK_ROOT && kind != RGC_CHECK_LEAVE)
        check_access(t, kind, place, object);
    else if (runtime_part(t)->safe_depth)
        report_fault(parts_of(t), "a thread has allocated, polled or changed its roots inside a safe region");
    else if (kind == RGC_CHECK_LEAVE)
        check_leave(t, place);
    else
        check_frames(t, __builtin_dwarf_cfa());
    if (kind == RGC_CHECK_ROOT) check_root(t, place, object, __builtin_return_address(0));
}
