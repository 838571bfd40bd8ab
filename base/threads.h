/* Threads of the library's own, and waiting. Nothing here is a cancellation point. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/assert.h"
#include "base/counting.h"

/* Starts a thread with a modest stack, that takes none of the host's signals. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
void thread_join(pthread_t thread);

/* The system's id of the calling thread. */
uint32_t thread_id(void);

/* The size of the calling thread's stack; a generous one, if it has no limit. */
size_t thread_stack_bytes(void);

/* The addresses that a stack may use. */
typedef struct {
    const void *low, *high;
} stack_bounds;

static inline bool stack_holds(stack_bounds bounds, const void *address) {
    return (uintptr_t)address - (uintptr_t)bounds.low < (uintptr_t)bounds.high - (uintptr_t)bounds.low;
}

/* Those of the calling thread's own stack. They are empty if the system does not say. */
stack_bounds thread_stack_bounds(void);

/* Sleeps while the word holds `expected`, until the deadline on now_ns at most. May return early. */
void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns);
void futex_wake(_Atomic uint32_t *word, int threads);

/* Where many threads must wake, each wakes at most this many others. A larger number makes the tree
 * shallower, but each waker spends longer in the kernel. */
enum { WAKING_FAN_OUT = 4 };

/* One step of a busy wait; `steps` starts at 0. A long wait yields the core, since the thread that is being
 * waited for may need it. */
void spin_step(unsigned *steps);

/* A lock of one byte, for short sections that contain no safepoint. Zero is unlocked. */
typedef struct {
    atomic_bool held;
} spin_lock;

static inline void spin_acquire(spin_lock *lock) {
    unsigned steps = 0;
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        while (atomic_load_explicit(&lock->held, memory_order_relaxed)) spin_step(&steps);
    WHEN_TESTING(note_lock_acquired(lock));
    WHEN_COUNTING(count_lock(lock, __BASE_FILE__));
}

static inline void spin_release(spin_lock *lock) {
    WHEN_TESTING(note_lock_released(lock));
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
