/* The mutators' calls for the stacks of fibers; see safepoints/stacks.h. */
#include "base/error.h"
#include "runtime/heap.h"

rgc_stack *rgc_stack_add(rgc_thread *t, void *lowest_address, size_t bytes) {
    uintptr_t low = (uintptr_t)lowest_address;
    if (!low || !bytes || low + bytes < low)
        return fail("a stack needs its lowest address and its size, but got %p and %zu", lowest_address,
                    bytes),
               NULL;
    if (space_contains(&parts_of(t)->space, lowest_address))
        return fail("a stack must lie outside the heap"), NULL;
    stack_bounds bounds = {lowest_address, (void *)align_down(low + bytes, WORD_BYTES)};
    rgc_stack *added = fiber_stack_add(&parts_of(t)->roots.fibers, &parts_of(t)->meta, bounds);
    if (!added) fail("out of memory for a fiber's stack");
    return added;
}

void rgc_stack_remove(rgc_thread *t, rgc_stack *stack) {
    if (stack && stack_holds(stack->bounds, __builtin_frame_address(0)))
        fail("a fiber cannot remove the stack that it is on");
    else if (stack)
        fiber_stack_remove(&parts_of(t)->roots.fibers, &parts_of(t)->meta, stack);
}

/* A fiber that ends goes back to its resumer without this call, so the resumer says for itself where it is.
 */
void rgc_stack_switch(rgc_thread *t, rgc_stack *to, void (*jump)(void *context), void *context) {
    ASSERT_RUNNING(t);
    rgc_heap *heap = heap_of(t);
    rgc_stack *from = t->stacks.current;
    if (!from) {
        jump(context);
        return;
    }
    t->stacks.current = to ? to : &t->stacks.own;
    stacks_suspend_and_call(from, jump, context);
    rgc_current(heap)->stacks.current = from;
}
