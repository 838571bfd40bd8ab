/* Stopping and releasing the world, as both the leader and the stopped threads run it. */
#include "safepoints/world.h"

#include "base/clock.h"
#include "base/inject.h"

/* How long a stopped thread stays on its core, ready to work or to go on. A longer time burns CPU; a shorter
 * one more often costs a wake-up, of 30 to 80 us. */
#define VOLUNTEER_NS (2 * MILLISECOND)

/* How long the leader spins for a thread before it gives up its core, which that thread may need. */
#define LEADER_SPIN_NS (50 * MICROSECOND)

/* The leader warns of a thread that has not stopped after LATE_THREAD_NS. It wakes every RECHECK_NS to see
 * whether that time has come, or the heap has been abandoned. */
#define LATE_THREAD_NS SECOND
#define RECHECK_NS (100 * MILLISECOND)

void world_init(mutator_world *world, const object_space *space, unsigned cpus, telemetry *stream) {
    *world = (mutator_world){
        .registry = PTHREAD_MUTEX_INITIALIZER, .cpus = cpus, .space = space, .telemetry = stream};
    world->gang.cpu = &world->cpu;
    list_init(&world->threads);
    list_init(&world->spare_threads);
}

static inline void announce_safe(rgc_thread *t) {
    /* Also a release: pairs with the load in wait_for_thread, so that the leader sees our roots. */
    atomic_store(&t->state, THREAD_SAFE);
    racy_point();
    if (UNLIKELY(atomic_load(&t->world->leader_sleeps))) futex_wake(&t->state, 1);
}

void thread_enter_safe(rgc_thread *t) {
    ASSERT_RUNNING(t);
    ASSERT_NO_LOCK_HELD();
    if (t->stacks.current) stacks_save(&t->stacks);
    announce_safe(t);
}

/* With more stopped threads than cores, only the first few stay awake. */
static bool volunteer(mutator_world *world) {
    if (atomic_fetch_add(&world->gang.volunteers, 1) + 1 < world->cpus) return true;
    atomic_fetch_sub(&world->gang.volunteers, 1);
    return false;
}

static void work_until_release(mutator_world *world, uint32_t epoch) {
    uint64_t cpu_began_ns = cpu_span_begin(&world->cpu), until = now_ns() + VOLUNTEER_NS;
    for (unsigned steps = 0; atomic_load(&world->epoch) == epoch;) {
        if (gang_help(&world->gang)) until = now_ns() + VOLUNTEER_NS, steps = 0;
        if (steps % 64 == 63 && now_ns() > until) break;
        spin_step(&steps);
    }
    atomic_fetch_sub(&world->gang.volunteers, 1);
    cpu_span_end(&world->cpu, cpu_began_ns);
}

/* Sleepers wake as a tree: each wakes a few more. So the leader pays for one short system call, and the last
 * thread waits for few others. With few cores the tree is a chain, which does not flood them. */
static void wake_next(mutator_world *world) {
    if (atomic_load(&world->sleepers))
        futex_wake(&world->epoch, (int)CLAMP(world->cpus / 2, 1, WAKING_FAN_OUT));
}

static void wait_for_release(mutator_world *world) {
    uint32_t epoch = atomic_load(&world->epoch);
    if (!(epoch & 1)) return;
    if (volunteer(world)) work_until_release(world, epoch);
    if (atomic_load(&world->epoch) != epoch) return;
    atomic_fetch_add(&world->sleepers, 1);
    racy_point();
    while ((epoch = atomic_load(&world->epoch)) & 1) futex_wait(&world->epoch, epoch, NO_DEADLINE);
    atomic_fetch_sub(&world->sleepers, 1);
    wake_next(world);
}

void thread_leave_safe(rgc_thread *t) {
    ASSERT_SAFE(t);
    for (;;) {
        atomic_store(&t->state, THREAD_RUNNING);
        racy_point();
        /* Also an acquire: pairs with world_release, so that we see what the pause did. */
        if (LIKELY(!world_is_stopping(t->world))) break;
        announce_safe(t);
        wait_for_release(t->world);
    }
    INVARIANT(stopped, !t->world->is_stopped);
}

void thread_yield(rgc_thread *t) {
    ASSERT_RUNNING(t);
    ASSERT_NO_LOCK_HELD();
    if (LIKELY(!world_is_stopping(t->world))) return;
    thread_enter_safe(t);
    wait_for_release(t->world);
    thread_leave_safe(t);
}

static bool is_running(const rgc_thread *t) {
    return atomic_load(&t->state) == THREAD_RUNNING;
}

static bool wait_for_thread(mutator_world *world, rgc_thread *t, uint64_t start_ns, uint64_t deadline_ns) {
    for (unsigned steps = 0; is_running(t) && now_ns() < start_ns + LEADER_SPIN_NS;) spin_step(&steps);
    if (!is_running(t)) return true;
    atomic_store(&world->leader_sleeps, true);
    racy_point();
    uint64_t warn_ns = start_ns + LATE_THREAD_NS;
    for (uint64_t now; is_running(t) && (now = now_ns()) < deadline_ns && !world->abandoned;) {
        if (now >= warn_ns) {
            telemetry_warn(world->telemetry,
                           "thread %u has not reached a safepoint for a second; it needs rgc_poll in a long "
                           "loop, or a safe region around a call that blocks",
                           t->id);
            telemetry_deliver(world->telemetry); /* at once, since the stop may never end */
            warn_ns = NO_DEADLINE;
        }
        futex_wait(&t->state, THREAD_RUNNING, MIN(now + RECHECK_NS, deadline_ns));
    }
    atomic_store(&world->leader_sleeps, false);
    return !world->abandoned && now_ns() < deadline_ns;
}

static void let_threads_go(mutator_world *world) {
    pthread_mutex_unlock(&world->registry);
    atomic_fetch_add(&world->epoch, 1);
    wake_next(world);
}

bool world_stop(mutator_world *world, rgc_thread *caller, uint64_t deadline_ns, rgc_pause *pause) {
    if (caller) ASSERT_RUNNING(caller);
    ASSERT_NO_LOCK_HELD();
    uint32_t epoch = atomic_load(&world->epoch) & ~1U;
    racy_point();
    pause->start_ns = now_ns();
    if (!atomic_compare_exchange_strong(&world->epoch, &epoch, epoch + 1)) {
        if (caller)
            thread_yield(caller);
        else
            wait_for_release(world);
        return false;
    }
    pthread_mutex_lock(&world->registry);
    LIST_EACH(link, &world->threads) {
        if (is_running(thread_of(link))) thread_arm_poll(thread_of(link));
    }
    if (caller && caller->stacks.current) stacks_save(&caller->stacks);
    pause->last_thread = caller && !caller->is_background ? caller->id : 0;
    LIST_EACH(link, &world->threads) {
        rgc_thread *t = thread_of(link);
        if (t == caller || !is_running(t)) continue;
        pause->last_thread = t->id;
        if (wait_for_thread(world, t, pause->start_ns, deadline_ns)) continue;
        let_threads_go(world);
        return false;
    }
    pause->time_to_safepoint_ns = now_ns() - pause->start_ns;
    WHEN_TESTING(world->is_stopped = true);
    WHEN_TESTING(note_pause_begun());
    WHEN_COUNTING(count_enter(SERIAL_WORK));
    return true;
}

void world_release(mutator_world *world) {
    WHEN_TESTING(world->is_stopped = false);
    WHEN_TESTING(note_pause_ended());
    WHEN_COUNTING(count_pause_end());
    let_threads_go(world);
}

void world_set_marking(mutator_world *world, bool marking) {
    ASSERT_ALONE_IN_PAUSE();
    world->marking = marking;
    LIST_EACH(link, &world->threads) thread_of(link)->fast.marking = world_wants_slow_satb(world);
}

mutator_activity world_activity(mutator_world *world) {
    ASSERT_OUTSIDE_PAUSE();
    pthread_mutex_lock(&world->registry);
    mutator_activity seen = {.wakings = world->departed_wakings};
    LIST_EACH(link, &world->threads) {
        const rgc_thread *t = thread_of(link);
        if (t->is_background) continue;
        seen.running += is_running(t);
        seen.wakings += atomic_load_explicit(&t->wakings, memory_order_relaxed);
    }
    pthread_mutex_unlock(&world->registry);
    seen.running +=
        /* just released, and about to run */
        atomic_load(&world->gang.volunteers) + atomic_load(&world->sleepers);
    return seen;
}

void world_after_fork(mutator_world *world) {
    ASSERT_ALONE_IN_PAUSE();
    world->gang = (gang){.cpu = &world->cpu};
    atomic_store(&world->sleepers, 0);
    atomic_store(&world->prefaulting, 0);
}
