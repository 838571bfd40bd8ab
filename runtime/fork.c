/* Surviving fork. The forking thread stops every heap first, so that the child gets each in a consistent
 * state: no slice is running, so all of a cycle's remaining work lies where any thread can take it. The lists
 * of heaps and of stacks, and the choice of barrier, are the library's only global state.
 *
 * `changing` is held through a fork. Whoever waits for it first enters a safe region in every heap, or the
 * fork would wait for that thread for ever. `listing` only guards the links, for a moment at a time. */
#include "base/error.h"
#include "collectors/stop.h"
#include "regions/large.h"
#include "runtime/heap.h"
#include "runtime/stress.h"
#include "runtime/thread_stacks.h"
#include "safepoints/registry.h"

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER, listing = PTHREAD_MUTEX_INITIALIZER;
static list_node heaps = {&heaps, &heaps};
static bool handlers_installed;
static _Atomic unsigned forks; /* how many forks are under way */

/* The calling thread's records, one for each heap, that suspend_own_threads has put into a safe region. */
static _Thread_local rgc_thread *suspended;

static rgc_heap *listed_heap(list_node *link) {
    return CONTAINER_OF(link, rgc_heap, link);
}

static void suspend_own_threads(void) {
    pthread_mutex_lock(&listing);
    LIST_EACH(link, &heaps) {
        rgc_thread *t = rgc_current(listed_heap(link));
        if (!t || runtime_part(t)->safe_depth) continue;
        safe_region_enter(t);
        runtime_part(t)->next_suspended = suspended;
        suspended = t;
    }
    pthread_mutex_unlock(&listing);
}

static void end_change(void) {
    pthread_mutex_unlock(&changing);
    for (; suspended; suspended = runtime_part(suspended)->next_suspended) safe_region_leave(suspended);
}

static void before_fork(void) {
    forks++;
    suspend_own_threads();
    pthread_mutex_lock(&changing);
    LIST_EACH(link, &heaps) {
        rgc_heap *heap = listed_heap(link);
        /* Locked before the stop, since the thread that has this lock may need the registry. */
        pthread_mutex_lock(&heap->strings.maintenance);
        while (!stop_begin(&heap->fork_stop, &heap->gc, NULL, NO_DEADLINE)) continue;
        heap->fork_stop.pause.cause = RGC_CAUSE_FORK;
    }
    /* These locks are taken only once every heap has stopped, since a thread that runs in one heap may take
     * those of another. */
    LIST_EACH(link, &heaps) {
        heap_parts *parts = &listed_heap(link)->gc.parts;
        pthread_mutex_lock(&parts->space.types.lock);
        telemetry_before_fork(parts->telemetry);
    }
    pthread_mutex_lock(&listing);
    thread_stacks_before_fork();
}

static void drop_lost_roots(heap_parts *parts) {
    roots_remove_globals_if(&parts->roots, thread_stacks_have_lost);
    callbacks_remove_if(&parts->roots.callbacks, &parts->meta, thread_stacks_have_lost);
    LIST_EACH(link, &parts->roots.fibers.all) {
        rgc_stack *fiber = CONTAINER_OF(link, rgc_stack, link);
        if (thread_stacks_have_lost(fiber->bounds.low)) fiber->suspended.pointer = NULL;
    }
    range_set *ranges = &parts->roots.ranges;
    list_node *lists[] = {&ranges->in_use, &ranges->parked, &ranges->settled, &ranges->unwalked};
    satb_buffers buffers = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        LIST_EACH(link, lists[i]) {
            rgc_range *range = range_of(link);
            if (thread_stacks_have_lost(range) || thread_stacks_have_lost(range->begin))
                ranges_change(ranges, range, RANGE_REMOVED, &parts->satb, &buffers, parts->world.marking);
        }
    }
    satb_hand_in(&parts->satb, &buffers);
}

static void drop_other_threads(rgc_heap *heap) {
    heap_parts *parts = &heap->gc.parts;
    LIST_EACH(link, &parts->world.threads) {
        rgc_thread *t = thread_of(link);
        if (t == rgc_current(heap)) {
            t->id = thread_id();
            continue;
        }
        if (collector_part(t)->reserved)
            large_cancel(&parts->space, collector_part(t)->reserved, collector_part(t)->reserved_bytes);
        thread_release_runtime_state(t);
        registry_remove_stopped(&parts->world, t);
    }
    drop_lost_roots(parts);
    world_after_fork(&parts->world);
    heap->gc.background = (background_threads){0};
    parts->weak.waiters = 0;
    heap->finalizers.waiters = 0;
}

static void after_fork(bool in_child) {
    pthread_mutex_unlock(&listing);
    LIST_EACH(link, &heaps) {
        rgc_heap *heap = listed_heap(link);
        telemetry_after_fork(heap->gc.parts.telemetry, in_child);
        pthread_mutex_unlock(&heap->gc.parts.space.types.lock);
        pthread_mutex_unlock(&heap->strings.maintenance);
        if (in_child) drop_other_threads(heap);
        stop_end(&heap->fork_stop);
    }
    thread_stacks_after_fork(in_child);
    if (in_child)
        forks = 0;
    else
        forks--;
    end_change();
}

static void after_fork_in_parent(void) {
    rgc_thread *running = suspended;
    after_fork(false);
    if (running) stress_point(running);
}

static void after_fork_in_child(void) {
    after_fork(true);
}

/* A safe region lets objects move, so it is entered only while a fork is under way. */
static void begin_change(void) {
    for (unsigned steps = 0; !forks; spin_step(&steps))
        if (pthread_mutex_trylock(&changing) == 0) return;
    suspend_own_threads();
    pthread_mutex_lock(&changing);
}

bool heaps_add(rgc_heap *heap) {
    begin_change();
    handlers_installed =
        handlers_installed || pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    bool added = (handlers_installed || fail("out of memory for the handlers of fork")) &&
                 (!list_is_empty(&heaps) || thread_stacks_open() ||
                  fail("too many heaps: the process has no thread-specific key left"));
    pthread_mutex_lock(&listing);
    if (added) list_append(&heaps, &heap->link);
    pthread_mutex_unlock(&listing);
    end_change();
    return added;
}

void heaps_remove(rgc_heap *heap) {
    begin_change();
    pthread_mutex_lock(&listing);
    list_remove(&heap->link);
    pthread_mutex_unlock(&listing);
    if (list_is_empty(&heaps)) thread_stacks_close();
    end_change();
}

rgc_heap *heaps_first(void) {
    pthread_mutex_lock(&listing);
    rgc_heap *first = list_is_empty(&heaps) ? NULL : listed_heap(heaps.next);
    pthread_mutex_unlock(&listing);
    return first;
}
