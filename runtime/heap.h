/* A heap as the public calls see it. */
#pragma once

#include "collectors/collector.h"

struct rgc_heap {
    collector gc;
    pthread_key_t key; /* to each attached thread's record */
    bool has_key;
    atomic_bool has_had_threads;
    spin_lock born_old_lock; /* guards the last of the old allocators */
    list_node link;          /* among the heaps of the process */
    stop fork_stop;
};

static inline heap_parts *parts_of(const rgc_thread *t) {
    return &t->heap->gc.heap;
}

/* attach.c: frees what the runtime keeps in the record of a thread that leaves, or that a fork has dropped.
 */
void thread_release_runtime_state(rgc_thread *t);
void detach_at_thread_exit(void *thread);

/* polls.c: the safepoint of an armed poll, which it disarms. */
void serve_poll(rgc_thread *t);

/* fork.c */
bool heaps_add(rgc_heap *heap);
void heaps_remove(rgc_heap *heap);
