/* Faulting in memory ahead of need, on the mutators; see prefault.h. */
#include "runtime/prefault.h"

#include "base/memory.h"

/* Each amount is the committed memory over its divisor, up to its maximum. Larger amounts cost resident
 * memory. */
enum { TOUCHED_DIVISOR = 4, STOCKED_DIVISOR = 128 };
#define MAX_TOUCHED_AHEAD_BYTES (16 * MIB)
#define MAX_STOCKED_BYTES (1 * MIB)

/* Spare packets beyond the stock and 1/SPARE_DIVISOR of the committed memory are left over from a burst, and
 * are freed. Keeping more saves allocating them again. */
enum { SPARE_DIVISOR = 16 };

/* Lets only as many threads fault in memory as there are cores. With more, the threads that a pause waits for
 * would queue behind them for a core. */
static void wait_for_prefaulting(rgc_thread *t) {
    for (uint32_t faulting_threads; (faulting_threads = t->world->prefaulting) >= t->world->cpus;) {
        thread_enter_safe(t);
        futex_wait(&t->world->prefaulting, faulting_threads, NO_DEADLINE);
        thread_leave_safe(t);
    }
}

/* A huge page can take milliseconds to arrive, so it is waited for in a safe region. */
void touch_ahead(rgc_thread *t) {
    heap_parts *parts = parts_of(t);
    object_space *space = &parts->space;
    size_t committed = LOAD_RELAXED(&space->resident_count) * space->region_bytes;
    packets_stock(&parts->packets, MIN(committed / STOCKED_DIVISOR, MAX_STOCKED_BYTES) / sizeof(packet));
    packets_trim(&parts->packets, (MAX_STOCKED_BYTES + committed / SPARE_DIVISOR) / sizeof(packet));
    wait_for_prefaulting(t);
    size_t room_bytes =
        minus_or_zero(collector_of(t)->capacity_bytes, space_bytes(space) - space_free_bytes(space));
    region *fresh = space_commit_ahead(space, MIN(MIN(committed / TOUCHED_DIVISOR, MAX_TOUCHED_AHEAD_BYTES),
                                                  MAX(room_bytes, HUGE_PAGE_BYTES)) /
                                                  space->region_bytes);
    if (!fresh) return;
    t->world->prefaulting++;
    thread_enter_safe(t);
    space_touch_stretch(space, fresh);
    t->world->prefaulting--;
    futex_wake(&t->world->prefaulting, INT_MAX);
    thread_leave_safe(t);
}
