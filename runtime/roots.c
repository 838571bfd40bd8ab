/* The mutators' calls for roots: reserving room for locals, and adding and removing globals, ranges
 * and callbacks. */
#include "base/error.h"
#include "runtime/heap.h"

bool rgc_roots_reserve(rgc_thread *t, size_t count) {
    if (runtime_part(t)->safe_depth) return fail("room for roots cannot be made inside a safe region");
    ASSERT_RUNNING(t);
    return root_stack_reserve(&t->roots, &t->fast.root_top, count) ||
           fail("out of memory for %zu more roots", count);
}

bool rgc_global_add(rgc_thread *t, void *address_of_variable) {
    if (!address_of_variable || (uintptr_t)address_of_variable % sizeof(void *))
        return fail("a global root must be the address of an aligned pointer variable");
    if (space_contains(&parts_of(t)->space, address_of_variable))
        return fail("a global root must lie outside the heap; pass the variable's address, not its value");
    return roots_add_global(&parts_of(t)->roots, address_of_variable) ||
           fail("out of memory for a global root");
}

void rgc_global_remove(rgc_thread *t, void *address_of_variable) {
    if (!roots_remove_global(&parts_of(t)->roots, address_of_variable))
        fail("%p is not a global root", address_of_variable);
}

static void change_range(rgc_thread *t, rgc_range *range, range_state state) {
    heap_parts *parts = parts_of(t);
    size_t work =
        ranges_change(&parts->roots.ranges, range, state, &parts->satb, &t->satb, t->world->marking);
    if (work && !backlog_add(&parts->backlog, work)) thread_arm_poll(t);
}

void rgc_range_add(rgc_thread *t, rgc_range *range) {
    ranges_add(&parts_of(t)->roots.ranges, range);
}

void rgc_range_remove(rgc_thread *t, rgc_range *range) {
    change_range(t, range, RANGE_REMOVED);
}

void rgc_range_park(rgc_thread *t, rgc_range *range) {
    change_range(t, range, RANGE_PARKED);
}

void rgc_range_unpark(rgc_thread *t, rgc_range *range) {
    change_range(t, range, RANGE_IN_USE);
}

bool rgc_root_callback_add(rgc_thread *t, rgc_root_callback callback, void *context) {
    if (!callback) return fail("a root callback needs a function");
    return callbacks_add(&parts_of(t)->roots.callbacks, &parts_of(t)->meta, callback, context) ||
           fail("out of memory for a root callback");
}

void rgc_root_callback_remove(rgc_thread *t, rgc_root_callback callback, void *context) {
    if (!callbacks_remove(&parts_of(t)->roots.callbacks, &parts_of(t)->meta, callback, context))
        fail("there is no such root callback with the context %p", context);
}

void rgc_visit(rgc_visitor *visitor, void *address_of_pointer) {
    visitor_add_slots(visitor, address_of_pointer, 1, EDGE_POINTER);
}

void rgc_visit_values(rgc_visitor *visitor, rgc_value *values, size_t count) {
    visitor_add_slots(visitor, values, count, EDGE_VALUE);
}

void rgc_visit_conservatively(rgc_visitor *visitor, const void *start, size_t bytes) {
    visitor_add_words(visitor, start, bytes);
}
