/* The C stacks of threads and fibers, as `roots=conservative` reads them (Boehm and Weiser, 1988).
 *
 * A thread saves its stack whenever it stops, enters a safe region or leads a pause. Its registers are
 * spilled first, so that every pointer that it holds is then on the stack.
 *
 * Invariant (saved stack): whatever a thread held as it saved its stack is found by a pause. The thread may
 * run on in a safe region, and there move a pointer from a frame into a register, or return from the frame
 * that a register was spilled to. So the top of the stack is copied. The whole is also read where it lies,
 * since another thread may store into it. A suspended fiber needs no copy: none of its frames runs. */
#pragma once

#include "base/basics.h"
#include "base/list.h"
#include "base/metadata.h"
#include "base/threads.h"

/* A thread returns through less than this in one safe region. More makes entering one slower on a deep stack.
 */
enum { COPIED_STACK_BYTES = 128 << 10 };

/* The part of a stack that is in use, and the locals that a sanitizer has moved off it. */
typedef struct {
    const uintptr_t *pointer; /* NULL if there is nothing to read */
    void *fake_stack;         /* AddressSanitizer's */
    stack_bounds unsafe;      /* SafeStack's */
} stack_top;

struct rgc_stack {
    list_node link;
    stack_bounds bounds;
    stack_top suspended; /* empty while a thread runs it, and until one has */
};

/* A thread changes its own while it runs. */
typedef struct {
    rgc_stack own, *current; /* `current` is NULL unless pauses read this thread's stacks */
    stack_top saved;
    uintptr_t *copy; /* has room for COPIED_STACK_BYTES */
    size_t copied_words;
} thread_stacks;

/* The fibers' stacks. Running threads hold the lock; a pause needs none. */
typedef struct {
    spin_lock lock;
    list_node all;
} fiber_stacks;

/* Any memory that is read conservatively may be changing, uninitialised or poisoned. */
#define READS_ANY_MEMORY __attribute__((no_sanitize("address", "thread")))

/* These three are for the thread that the stacks belong to. Saving leaves `saved` empty if the thread is not
 * on `current`. */
void stacks_init(thread_stacks *stacks, void *copy);
void stacks_save(thread_stacks *stacks);
void stacks_suspend_and_call(rgc_stack *suspended, void (*jump)(void *context), void *context);

/* NULL if there is no memory. */
rgc_stack *fiber_stack_add(fiber_stacks *fibers, metadata *meta, stack_bounds bounds);
void fiber_stack_remove(fiber_stacks *fibers, metadata *meta, rgc_stack *removed);

/* Reading, in a pause. */
typedef struct {
    void (*visit)(void *context, const uintptr_t *from, const uintptr_t *to);
    void *context;
} words_visitor;
void stacks_read(const thread_stacks *stacks, words_visitor visitor);
void fiber_stacks_read(const fiber_stacks *fibers, words_visitor visitor);

/* NULL in a program without SafeStack. */
const void *unsafe_stack_pointer(void);

/* How deep a function's frame lies, on the thread's stack and on SafeStack's. */
typedef struct {
    const void *address, *unsafe_address;
} stack_frame;

/* Whether a variable belongs to a function of the calling thread that was called from within `frame`. */
bool is_in_callee_frame(const void *variable, stack_frame frame);
