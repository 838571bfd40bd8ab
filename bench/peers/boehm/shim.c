/* Boehm's heap and threads behind rgc's names. Its events come with its lock held, so they never overlap. */
#include "workloads/mutator.h"

#include <gc/gc_mark.h>
#include <sys/mman.h>
#include <unistd.h>

struct rgc_heap {
    void (*listener)(const rgc_pause *, void *);
    void *context;
    rgc_pause pause; /* the one under way */
};

static rgc_heap the_heap;

static void time_pause(GC_EventType event) {
    rgc_pause *pause = &the_heap.pause;
    if (event == GC_EVENT_PRE_STOP_WORLD) pause->start_ns = monotonic_ns();
    if (event == GC_EVENT_POST_STOP_WORLD) pause->time_to_safepoint_ns = monotonic_ns() - pause->start_ns;
    if (event == GC_EVENT_POST_START_WORLD) {
        pause->duration_ns = monotonic_ns() - pause->start_ns;
        the_heap.listener(pause, the_heap.context);
    }
}

/* Boehm has no call that touches its heap, so one object as large as the heap does. */
static void touch_heap(void) {
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t low = (uintptr_t)GC_least_plausible_heap_addr & ~(page_bytes - 1);
    madvise((void *)low, (uintptr_t)GC_greatest_plausible_heap_addr - low, MADV_HUGEPAGE);
    size_t bytes = GC_get_free_bytes() / 64 * 63;
    volatile char *filler = GC_malloc_atomic_ignore_off_page(bytes);
    for (size_t at = 0; filler && at < bytes; at += page_bytes) filler[at] = 0;
    GC_free((void *)filler);
}

rgc_heap *boehm_heap_create(size_t bytes) {
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_allow_register_threads();
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_max_retries(2);
    if (bytes <= GC_get_heap_size()) return &the_heap;
    if (!GC_expand_hp(bytes - GC_get_heap_size())) return NULL;
    GC_set_max_heap_size(bytes);
    touch_heap();
    return &the_heap;
}

void rgc_on_pause(rgc_heap *heap, void (*listener)(const rgc_pause *, void *), void *context) {
    *heap = (rgc_heap){.listener = listener, .context = context};
    GC_set_on_collection_event(time_pause);
}

rgc_thread *rgc_attach(rgc_heap *heap) {
    (void)heap;
    struct GC_stack_base base;
    GC_get_stack_base(&base);
    bool registered = GC_register_my_thread(&base) == GC_SUCCESS;
    rgc_thread *t = GC_malloc_uncollectable(sizeof *t);
    if (t) t->registered = registered;
    return t;
}

void rgc_detach(rgc_thread *t) {
    bool registered = t->registered;
    GC_free(t);
    if (registered) GC_unregister_my_thread();
}
