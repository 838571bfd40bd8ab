/* Roots that a program does not list one by one: the stacks of its fibers, and slots that it visits on
 * request. */
#ifndef RGC_ROOTS_H
#define RGC_ROOTS_H

#include "rgc/values.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The C stack of a fiber. With `roots=conservative`, every pause reads the part that is in use. Any attached
 * thread may run it, or remove it while none does. */
typedef struct rgc_stack rgc_stack;
RGC_API rgc_stack *rgc_stack_add(rgc_thread *t, void *lowest_address, size_t bytes);
RGC_API void rgc_stack_remove(rgc_thread *t, rgc_stack *stack);

/* Suspends the caller's stack, and calls `jump`, which must go on to the stack `to` without calling the
 * library, as swapcontext does. NULL is the thread's own. It returns when `jump` does, perhaps on another
 * thread. */
RGC_API void rgc_stack_switch(rgc_thread *t, rgc_stack *to, void (*jump)(void *context), void *context);

/* A callback visits the runtime's own roots, a few times in each pause, and the same ones each time. It runs
 * on any thread, but never beside another, and may call only the three functions below. Objects may be moving
 * meanwhile, so it reads only fixed and pinned ones, and no other root. */
typedef struct rgc_visitor rgc_visitor;
typedef void (*rgc_root_callback)(rgc_visitor *visitor, void *context);
RGC_API bool rgc_root_callback_add(rgc_thread *t, rgc_root_callback callback, void *context);
RGC_API void rgc_root_callback_remove(rgc_thread *t, rgc_root_callback callback, void *context);

/* These slots are updated by the end of the pause, and may be visited twice. A variable of the callback
 * itself is gone by then, so its object stays in place instead. */
RGC_API void rgc_visit(rgc_visitor *visitor, void *address_of_pointer);
RGC_API void rgc_visit_values(rgc_visitor *visitor, rgc_value *values, size_t count);

/* Reads the aligned words of any memory as it would a stack: whatever one points into stays alive and in
 * place. */
RGC_API void rgc_visit_conservatively(rgc_visitor *visitor, const void *start, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
