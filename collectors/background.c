/* The loop of the background threads: slices of the cycle, and collections when idle. See background.h. */
#include "collectors/background.h"

#include "collectors/cycle.h"
#include "collectors/prefault.h"
#include "collectors/requests.h"
#include "collectors/stop.h"
#include "safepoints/registry.h"

/* With every core taken, a thread checks this often that the mutators are still advancing the cycle. Checking
 * more often restarts a halted cycle sooner, but disturbs the mutators more. */
#define BUSY_WAIT_NS (5 * MILLISECOND)
/* A thread that finds no work sleeps this long. A shorter sleep joins the next stage sooner, but
 * burns CPU. */
#define NO_WORK_WAIT_NS (100 * MICROSECOND)

/* Checking for idleness more often returns memory sooner, but takes more lulls for idleness. */
#define IDLE_CHECK_NS (4 * SECOND)

/* Idle collections that free nothing back off up to this interval, and from then on take at most 1% of the
 * time. A busy program that promotes nothing gets a cycle at that longest interval. */
#define MAX_IDLE_BACKOFF_NS (16 * SECOND)
enum { IDLE_DUTY_DIVISOR = 100 };

/* An idle collection gives up if the mutators have not stopped within this time. Otherwise a thread that
 * blocks outside a safe region would hold up all the others. */
#define IDLE_PATIENCE_NS (20 * MILLISECOND)

/* A heap within this much of min-heap has too little to give back to be worth an idle collection. */
#define SLACK_BYTES (4 * MIB)

typedef struct {
    uint64_t next_check_ns, next_collection_ns, backoff_ns;
    uint64_t allocated_at_check, allocated_at_collection;
    uint32_t wakings_at_collection;
    uint64_t cycles_seen, cycle_seen_ns;
} idle_watch;

static size_t committed_bytes(const collector *gc) {
    return LOAD_RELAXED(&gc->parts.space.resident_count) * gc->parts.space.region_bytes +
           LOAD_RELAXED(&gc->parts.records.bytes);
}

static bool has_memory_to_watch(const collector *gc) {
    return gc->kind->collects_when_idle &&
           committed_bytes(gc) > gc->parts.config.min_heap_bytes + SLACK_BYTES;
}

static uint64_t longest_backoff_ns(uint64_t collection_ns) {
    return MAX(MAX_IDLE_BACKOFF_NS, collection_ns * IDLE_DUTY_DIVISOR);
}

static void collect_for_idleness(collector *gc, rgc_thread *t, idle_watch *idleness) {
    uint64_t start_ns = now_ns();
    size_t committed = committed_bytes(gc);
    collector_run_cycle(gc, t, RGC_CAUSE_IDLE, true, IDLE_PATIENCE_NS);
    gc->parts.anchors.tidy(gc->parts.anchors.context, t);
    collector_shrink(gc, t, 0);
    idleness->backoff_ns = committed_bytes(gc) < committed
                               ? 0
                               : CLAMP(2 * idleness->backoff_ns, IDLE_CHECK_NS, MAX_IDLE_BACKOFF_NS);
    idleness->next_collection_ns =
        now_ns() + (idleness->backoff_ns < MAX_IDLE_BACKOFF_NS ? idleness->backoff_ns
                                                               : longest_backoff_ns(now_ns() - start_ns));
}

/* Only promotion brings on a cycle, and without one the heap would keep the size of data that is
 * long gone. */
static void ask_for_overdue_cycle(collector *gc, idle_watch *idleness) {
    if (idleness->cycles_seen != gc->cycle.started) idleness->cycle_seen_ns = now_ns();
    idleness->cycles_seen = gc->cycle.started;
    if (now_ns() >= idleness->cycle_seen_ns + longest_backoff_ns(gc->cycle.work_ns) &&
        LOAD_RELAXED(&gc->parts.space.old_bytes) > SLACK_BYTES && gc->cycle.stage == IDLE)
        gc->marking_is_due = true;
}

/* Only a thread that has run since the last idle collection can have dropped anything. */
static void check_for_idleness(collector *gc, rgc_thread *t, idle_watch *idleness) {
    mutator_activity activity = world_activity(&gc->parts.world);
    uint64_t allocated = LOAD_RELAXED(&gc->parts.young.allocated_bytes);
    bool is_quiet = allocated < idleness->allocated_at_check + committed_bytes(gc) / 16;
    bool has_run = activity.running || activity.wakings != idleness->wakings_at_collection ||
                   allocated != idleness->allocated_at_collection;
    thread_leave_safe(t);
    if (is_quiet && has_run && now_ns() >= idleness->next_collection_ns) {
        collect_for_idleness(gc, t, idleness);
        idleness->wakings_at_collection = activity.wakings - (activity.running > 0);
        idleness->allocated_at_collection = LOAD_RELAXED(&gc->parts.young.allocated_bytes);
    } else {
        gc->parts.anchors.tidy(gc->parts.anchors.context, t);
        collector_shrink(gc, t, gc->capacity_bytes);
    }
    if (!is_quiet) {
        idleness->backoff_ns = idleness->next_collection_ns = 0;
        ask_for_overdue_cycle(gc, idleness);
    }
    thread_enter_safe(t);
    idleness->allocated_at_check = allocated;
    idleness->next_check_ns = now_ns() + IDLE_CHECK_NS;
}

/* Does one slice if a core is free. If none is, the first thread still does one when the cycle has made no
 * progress. Returns the time until which to sleep. */
static uint64_t work_on_cycle(collector *gc, rgc_thread *t, unsigned thread_index, uint64_t *work_seen_ns) {
    bool core_is_free = world_activity(&gc->parts.world).running + thread_index < gc->parts.config.cpus;
    bool has_halted = gc->cycle.work_ns == *work_seen_ns && thread_index == 0, found = false;
    if (core_is_free || has_halted) {
        thread_leave_safe(t);
        found = cycle_step(gc, t, NO_DEADLINE, RGC_SLICE_BACKGROUND);
        thread_enter_safe(t);
        telemetry_deliver(gc->parts.telemetry);
    }
    *work_seen_ns = gc->cycle.work_ns;
    return !core_is_free ? now_ns() + BUSY_WAIT_NS : found ? 0 : now_ns() + NO_WORK_WAIT_NS;
}

static void prefault(collector *gc, rgc_thread *t) {
    thread_leave_safe(t);
    while (!gc->background.closing && touch_stretch_if_wanted(gc, t)) continue;
    gc->background.is_asked_to_prefault = false;
    thread_enter_safe(t);
}

static void *serve(void *argument) {
    collector *gc = argument;
    background_threads *background = &gc->background;
    rgc_thread *t = registry_add(&gc->parts.world, true);
    if (!t) return NULL;
    unsigned thread_index = background->next_index++;
    idle_watch idleness = {.next_check_ns = now_ns() + IDLE_CHECK_NS, .cycle_seen_ns = now_ns()};
    uint64_t work_seen_ns = UINT64_MAX;
    for (uint32_t calls; calls = background->calls, !background->closing;) {
        if (thread_index == 0 && background->is_asked_to_prefault) prefault(gc, t);
        bool watches = thread_index == 0 && has_memory_to_watch(gc);
        if (thread_index == 0) background->watches_memory = watches;
        uint64_t until_ns = watches ? idleness.next_check_ns : NO_DEADLINE;
        if (gc->cycle.stage != IDLE)
            until_ns = work_on_cycle(gc, t, thread_index, &work_seen_ns);
        else if (until_ns <= now_ns())
            check_for_idleness(gc, t, &idleness);
        if (until_ns > now_ns()) futex_wait(&background->calls, calls, until_ns);
    }
    thread_leave_safe(t);
    parts_take_from_thread(&gc->parts, t);
    thread_enter_safe(t);
    registry_remove(&gc->parts.world, t);
    return NULL;
}

static void wake_all(background_threads *background) {
    background->calls++;
    if (background->count) futex_wake(&background->calls, INT_MAX);
}

void background_notice(collector *gc) {
    ASSERT_OUTSIDE_PAUSE();
    background_threads *background = &gc->background;
    uint64_t started = gc->cycle.started;
    bool has_new_cycle = background->cycles_noticed != started;
    if (!has_new_cycle && (background->watches_memory || !has_memory_to_watch(gc))) return;
    background->cycles_noticed = started;
    spin_acquire(&background->starting);
    unsigned wanted =
        has_new_cycle ? gc->parts.config.concurrent_workers : MIN(gc->parts.config.concurrent_workers, 1);
    while (!background->closing && background->count < wanted &&
           thread_start(&background->threads[background->count], "rgc background", serve, gc))
        background->count++;
    spin_release(&background->starting);
    wake_all(background);
}

bool background_take_prefaulting(collector *gc) {
    background_threads *background = &gc->background;
    if (!background->count || MAX(gc->parts.young.tlab_owners, 1) >= gc->parts.config.cpus) return false;
    if (!atomic_exchange(&background->is_asked_to_prefault, true)) wake_all(background);
    return true;
}

void background_close(collector *gc) {
    ASSERT_OUTSIDE_PAUSE();
    background_threads *background = &gc->background;
    spin_acquire(&background->starting);
    background->closing = true;
    spin_release(&background->starting);
    wake_all(background);
    for (unsigned i = 0; i < background->count; i++) thread_join(background->threads[i]);
}
