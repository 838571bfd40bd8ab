/* Saving, suspending and reading C stacks; see stacks.h. */
#include "safepoints/stacks.h"

/* Present only in a program that has the sanitizer, whether the library was compiled with it or not. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((weak)) void *__asan_get_current_fake_stack(void);
__attribute__((weak)) void *__asan_addr_is_in_fake_stack(void *fake_stack, void *address, void **from,
                                                         void **to);
__attribute__((weak)) void *__get_unsafe_stack_ptr(void);
__attribute__((weak)) void *__get_unsafe_stack_top(void);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void stacks_init(thread_stacks *stacks, void *copy) {
    *stacks = (thread_stacks){.own.bounds = thread_stack_bounds(), .current = &stacks->own, .copy = copy};
}

static void *current_fake_stack(void) {
    return __asan_get_current_fake_stack ? __asan_get_current_fake_stack() : NULL;
}

const void *unsafe_stack_pointer(void) {
    return __get_unsafe_stack_ptr ? __get_unsafe_stack_ptr() : NULL;
}

/* The caller's frame, with the registers that it has spilled, lies above the result. */
NEVER_INLINE static void find_top(stack_top *top) {
    *top = (stack_top){__builtin_frame_address(0), current_fake_stack(), {0}};
    if (__get_unsafe_stack_top)
        top->unsafe = (stack_bounds){__get_unsafe_stack_ptr(), __get_unsafe_stack_top()};
}

/* The sanitizers would check a call of memcpy. Returns the number of words. */
READS_ANY_MEMORY NEVER_INLINE static size_t copy_top(uintptr_t *copy, const uintptr_t *from,
                                                     const uintptr_t *end) {
    typedef uintptr_t __attribute__((vector_size(32), aligned(8), may_alias)) four_words;
    size_t count = MIN((size_t)(end - from), COPIED_STACK_BYTES / sizeof *from), done = 0;
    for (; done + 4 <= count; done += 4) {
        *(four_words *)&copy[done] = *(const four_words *)&from[done];
        __asm__("" ::: "memory");
    }
    for (; done < count; done++) copy[done] = ((const volatile uintptr_t *)from)[done];
    return count;
}

NEVER_INLINE void stacks_save(thread_stacks *stacks) {
    __builtin_unwind_init(); /* spills every callee-saved register */
    find_top(&stacks->saved);
    stack_bounds *bounds = &stacks->current->bounds;
    if (UNLIKELY(!stack_holds(*bounds, stacks->saved.pointer)) && stacks->current == &stacks->own)
        *bounds = thread_stack_bounds(); /* the main thread's limit may have been raised */
    if (!stack_holds(*bounds, stacks->saved.pointer))
        stacks->saved.pointer = NULL;
    else
        stacks->copied_words = copy_top(stacks->copy, stacks->saved.pointer, bounds->high);
}

NEVER_INLINE void stacks_suspend_and_call(rgc_stack *suspended, void (*jump)(void *context), void *context) {
    __builtin_unwind_init();
    find_top(&suspended->suspended);
    jump(context);
    suspended->suspended.pointer = NULL;
}

rgc_stack *fiber_stack_add(fiber_stacks *fibers, metadata *meta, stack_bounds bounds) {
    rgc_stack *added = metadata_allocate(meta, sizeof *added);
    if (!added) return NULL;
    *added = (rgc_stack){.bounds = bounds};
    spin_acquire(&fibers->lock);
    list_append(&fibers->all, &added->link);
    spin_release(&fibers->lock);
    return added;
}

void fiber_stack_remove(fiber_stacks *fibers, metadata *meta, rgc_stack *removed) {
    spin_acquire(&fibers->lock);
    list_remove(&removed->link);
    spin_release(&fibers->lock);
    metadata_free(meta, removed, sizeof *removed);
}

/* A function whose locals are in a fake frame keeps that frame's address until it returns. */
READS_ANY_MEMORY static void read_words(const stack_top *top, const uintptr_t *from, const uintptr_t *to,
                                        words_visitor visitor) {
    visitor.visit(visitor.context, from, to);
    for (void *frame, *frame_end; top->fake_stack && from < to; from++)
        if (__asan_addr_is_in_fake_stack(top->fake_stack, (void *)*from, &frame, &frame_end))
            visitor.visit(visitor.context, frame, frame_end);
}

static void read_stack(const stack_top *top, stack_bounds bounds, words_visitor visitor) {
    if (!stack_holds(bounds, top->pointer)) return;
    read_words(top, top->pointer, bounds.high, visitor);
    if (top->unsafe.high) visitor.visit(visitor.context, top->unsafe.low, top->unsafe.high);
}

void stacks_read(const thread_stacks *stacks, words_visitor visitor) {
    read_words(&stacks->saved, stacks->copy, stacks->copy + stacks->copied_words, visitor);
    read_stack(&stacks->saved, stacks->current->bounds, visitor);
    read_stack(&stacks->own.suspended, stacks->own.bounds, visitor);
}

void fiber_stacks_read(const fiber_stacks *fibers, words_visitor visitor) {
    LIST_EACH(link, &fibers->all) {
        const rgc_stack *fiber = CONTAINER_OF(link, rgc_stack, link);
        read_stack(&fiber->suspended, fiber->bounds, visitor);
    }
}

bool is_in_callee_frame(const void *variable, stack_frame frame) {
    void *fake_stack = current_fake_stack();
    void *real_frame =
        fake_stack ? __asan_addr_is_in_fake_stack(fake_stack, (void *)variable, NULL, NULL) : NULL;
    if (real_frame) return (uintptr_t)real_frame < (uintptr_t)frame.address;
    return stack_holds((stack_bounds){__builtin_frame_address(0), frame.address}, variable) ||
           (frame.unsafe_address &&
            stack_holds((stack_bounds){unsafe_stack_pointer(), frame.unsafe_address}, variable));
}
