/* Faulting in memory ahead of need; see prefault.h. */
#include "collectors/prefault.h"

#include "base/memory.h"
#include "collectors/background.h"

/* Each amount is the committed memory over its divisor, up to its maximum. Larger amounts cost resident
 * memory. */
enum { TOUCHED_DIVISOR = 4, STOCKED_DIVISOR = 128 };
#define MAX_TOUCHED_AHEAD_BYTES (16 * MIB)
#define MAX_STOCKED_BYTES (1 * MIB)

/* This covers what one pause copies. A heap that uses less keeps only as much again. */
#define MIN_TOUCHED_AHEAD_BYTES (2 * HUGE_PAGE_BYTES)

/* Spare packets beyond the stock and 1/SPARE_DIVISOR of the committed memory are left over from a burst, and
 * are freed. Keeping more saves allocating them again. */
enum { SPARE_DIVISOR = 16 };

static size_t committed_bytes(const object_space *space) {
    return LOAD_RELAXED(&space->resident_count) * space->region_bytes;
}

static size_t wanted_bytes(const collector *gc) {
    const object_space *space = &gc->parts.space;
    size_t used_bytes = space_bytes(space) - space_free_bytes(space);
    size_t planned_bytes = MIN(MIN(committed_bytes(space) / TOUCHED_DIVISOR, MAX_TOUCHED_AHEAD_BYTES),
                               minus_or_zero(gc->capacity_bytes, used_bytes));
    size_t bytes = MAX(planned_bytes, MIN(used_bytes, MIN_TOUCHED_AHEAD_BYTES));
    return align_down(MIN(bytes, space_free_bytes(space)), space->region_bytes);
}

/* A stretch counts as resident from the moment that a thread begins to touch it. The stock is of no use
 * while regions are being taken elsewhere, as extents are. */
static size_t touched_bytes(const object_space *space, uint32_t faulting_threads) {
    if (LOAD_RELAXED(&space->untouched)) return 0;
    return minus_or_zero(LOAD_RELAXED(&space->resident_free_count) * space->region_bytes,
                         faulting_threads * MAX(HUGE_PAGE_BYTES, space->region_bytes));
}

bool touch_stretch_if_wanted(collector *gc, rgc_thread *t) {
    object_space *space = &gc->parts.space;
    region *fresh = space_commit_ahead(space, wanted_bytes(gc) / space->region_bytes);
    if (!fresh) return false;
    t->world->prefaulting++;
    thread_enter_safe(t);
    space_touch_stretch(space, fresh);
    t->world->prefaulting--;
    futex_wake(&t->world->prefaulting, INT_MAX);
    thread_leave_safe(t);
    return true;
}

static void wait_for_prefaulting(rgc_thread *t, uint32_t faulting_threads) {
    thread_enter_safe(t);
    futex_wait(&t->world->prefaulting, faulting_threads, NO_DEADLINE);
    thread_leave_safe(t);
}

/* A mutator faults in memory only if that leaves no more such threads than cores. With more, the threads that
 * a pause waits for would queue behind them for a core. */
void touch_ahead(collector *gc, rgc_thread *t) {
    heap_parts *parts = &gc->parts;
    size_t committed = committed_bytes(&parts->space);
    packets_stock(&parts->packets, MIN(committed / STOCKED_DIVISOR, MAX_STOCKED_BYTES) / sizeof(packet));
    packets_trim(&parts->packets, (MAX_STOCKED_BYTES + committed / SPARE_DIVISOR) / sizeof(packet));
    for (uint32_t faulting_threads;; wait_for_prefaulting(t, faulting_threads)) {
        faulting_threads = t->world->prefaulting;
        if (faulting_threads >= t->world->cpus) continue;
        size_t touched = touched_bytes(&parts->space, faulting_threads), wanted = wanted_bytes(gc);
        bool is_urgent = touched < wanted / 2;
        if (touched >= wanted || (!is_urgent && background_take_prefaulting(gc))) return;
        if (touch_stretch_if_wanted(gc, t) || !is_urgent || !faulting_threads) return;
    }
}
