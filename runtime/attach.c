/* Attaching and detaching threads, and entering and leaving safe regions. Each thread runs this for
 * itself. */
#include "base/error.h"
#include "base/inject.h"
#include "collectors/pacing.h"
#include "runtime/heap.h"
#include "runtime/stress.h"
#include "runtime/thread_stacks.h"
#include "safepoints/registry.h"

rgc_thread *rgc_current(rgc_heap *heap) {
    return pthread_getspecific(heap->key);
}

static void resume(rgc_thread *t) {
    thread_leave_safe(t);
    atomic_store_explicit(&t->wakings, atomic_load_explicit(&t->wakings, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    cycle_hold_back_reader(collector_of(t), t);
}

void safe_region_enter(rgc_thread *t) {
    ASSERT_OWN_THREAD(t);
    if (runtime_part(t)->safe_depth++ == 0) thread_enter_safe(t);
}

void safe_region_leave(rgc_thread *t) {
    ASSERT_OWN_THREAD(t);
    if (runtime_part(t)->safe_depth && --runtime_part(t)->safe_depth == 0) resume(t);
}

void rgc_safe_region_enter(rgc_thread *t) {
    if (!runtime_part(t)->safe_depth) stress_point(t);
    safe_region_enter(t);
}

void rgc_safe_region_leave(rgc_thread *t) {
    safe_region_leave(t);
    if (!runtime_part(t)->safe_depth) stress_point(t);
}

void sleep_in_safe_region(rgc_thread *t, _Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns) {
    safe_region_enter(t);
    futex_wait(word, expected, deadline_ns);
    safe_region_leave(t);
}

static rgc_thread *attach_again(rgc_thread *t) {
    runtime_thread *in_runtime = runtime_part(t);
    if (in_runtime->nesting == in_runtime->nesting_capacity) {
        size_t capacity = MAX(2 * in_runtime->nesting_capacity, 8),
               each = sizeof *in_runtime->outer_safe_depths;
        unsigned *grown = metadata_resize(&parts_of(t)->meta, in_runtime->outer_safe_depths,
                                          in_runtime->nesting_capacity * each, capacity * each);
        if (!grown) return fail("out of memory for a nested attach"), NULL;
        in_runtime->outer_safe_depths = grown, in_runtime->nesting_capacity = capacity;
    }
    in_runtime->outer_safe_depths[in_runtime->nesting++] = in_runtime->safe_depth;
    if (in_runtime->safe_depth) resume(t);
    in_runtime->safe_depth = 0;
    stress_point(t);
    return t;
}

/* False if the thread is not on its own stack, as in a fiber or a signal handler. */
static bool begin_reading_stack(rgc_thread *t) {
    stacks_init(&t->stacks, (char *)t + t->world->record_bytes);
    stacks_save(&t->stacks);
    if (!t->stacks.saved.pointer) t->stacks.current = NULL;
    return t->stacks.current != NULL;
}

rgc_thread *rgc_attach(rgc_heap *heap) {
    rgc_thread *t = rgc_current(heap);
    if (t) return attach_again(t);
    heap->has_had_threads = true;
    t = registry_add(&heap->gc.parts.world, false);
    if (t && pthread_setspecific(heap->key, t) != 0) {
        registry_remove(&heap->gc.parts.world, t);
        t = NULL;
    }
    if (!t) return fail("out of memory for a thread's stack of roots"), NULL;
    t->keeps_poll_armed = heap->gc.parts.config.stress != 0 || heap->profiler;
    thread_stacks_note_own();
    resume(t);
    if (t->world->reads_stacks && !begin_reading_stack(t)) {
        detach_wholly(t);
        return fail("with roots=conservative, a thread must attach while it is on its own stack"), NULL;
    }
    /* a new thread counts as a recent reader of weak references */
    t->satb.read_weakly_in = parts_of(t)->marking.number;
    cycle_hold_back_reader(&heap->gc, t);
    stress_point(t);
    return t;
}

void thread_release_runtime_state(rgc_thread *t) {
    runtime_thread *in_runtime = runtime_part(t);
    if (t->is_background) return;
    monitors_abandon(t);
    records_return_cache(&parts_of(t)->records, &in_runtime->records);
    parts_take_buffers(parts_of(t), t); /* releasing the monitors may have filled SATB buffers */
    if (in_runtime->outer_safe_depths)
        metadata_free(&parts_of(t)->meta, in_runtime->outer_safe_depths,
                      in_runtime->nesting_capacity * sizeof *in_runtime->outer_safe_depths);
    in_runtime->outer_safe_depths = NULL; /* a fork may still find the record */
}

void detach_wholly(rgc_thread *t) {
    if (runtime_part(t)->safe_depth) thread_leave_safe(t);
    t->fast.root_top = t->roots.base;
    thread_release_runtime_state(t);
    parts_retire_old_tlab(parts_of(t), t);
    young_give_back(&parts_of(t)->young, &t->tlab, &t->fast);
    parts_take_from_thread(parts_of(t), t);
    t->stacks.current = NULL;
    thread_enter_safe(t);
    pthread_setspecific(heap_of(t)->key, NULL);
    pass_window(WINDOW_DETACH_IS_LISTED);
    registry_remove(t->world, t);
}

/* The first round of destructors only drops the roots, whose frames are gone: the host's own destructors run
 * in that round too, in any order, and may still use the thread or detach it. */
void detach_at_thread_exit(void *thread) {
    rgc_thread *t = thread;
    if (runtime_part(t)->is_ending || pthread_setspecific(heap_of(t)->key, t) != 0) {
        detach_wholly(t);
        return;
    }
    runtime_part(t)->is_ending = true;
    if (runtime_part(t)->safe_depth) thread_leave_safe(t);
    if (t->stacks.current) t->stacks.current = &t->stacks.own; /* it may have ended in a fiber */
    t->fast.root_top = t->roots.base;
    if (runtime_part(t)->safe_depth) thread_enter_safe(t);
}

void rgc_detach(rgc_thread *t) {
    if (!t) return;
    if (runtime_part(t)->nesting == 0) {
        if (runtime_part(t)->safe_depth) thread_leave_safe(t);
        runtime_part(t)->safe_depth = 0;
        t->fast.root_top = t->roots.base; /* the frames of its roots may be gone */
        stress_point(t);
        detach_wholly(t);
        return;
    }
    unsigned outer_depth = runtime_part(t)->outer_safe_depths[--runtime_part(t)->nesting];
    if (!outer_depth && runtime_part(t)->safe_depth) resume(t), runtime_part(t)->safe_depth = 0;
    if (!runtime_part(t)->safe_depth) stress_point(t);
    if (outer_depth && !runtime_part(t)->safe_depth) thread_enter_safe(t);
    runtime_part(t)->safe_depth = outer_depth;
}
