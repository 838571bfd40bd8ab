/* Starting threads, and the monitors with which they wait for each other. */
#include "examples/scheme/threads.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/interpreter.h"
#include "examples/scheme/primitives.h"

/* Nobody reaches a safepoint while holding the lock, so a running thread may wait for it. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    long count;
} running = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void count_threads(long change) {
    pthread_mutex_lock(&running.lock);
    running.count += change;
    pthread_cond_signal(&running.changed);
    pthread_mutex_unlock(&running.lock);
}

void await_threads(machine *m) {
    rgc_safe_region_enter(m->t);
    pthread_mutex_lock(&running.lock);
    while (running.count) pthread_cond_wait(&running.changed, &running.lock);
    pthread_mutex_unlock(&running.lock);
    rgc_safe_region_leave(m->t);
}

static void *thread_main(void *own_machine) {
    machine *m = own_machine;
    rgc_thread *t = rgc_attach(program.heap);
    if (!t) {
        fprintf(stderr, "%s: %s\n", program.path, rgc_last_error());
        exit(EXIT_FAILURE);
    }
    machine_start(m, t);
    call_thunk(m);
    machine_free(m, t);
    rgc_detach(t);
    count_threads(-1);
    return NULL;
}

/* The thunk crosses over on the new machine's stack, which is a root before its thread exists. */
PRIMITIVE(start_thread) {
    machine *child = machine_new(m->t);
    if (!child) raise_error(m, "out of memory for a thread");
    push(child, args[0]);
    count_threads(1);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, thread_main, child);
    if (error) {
        count_threads(-1);
        machine_free(child, m->t);
        raise_error(m, "cannot start a thread: %s", strerror(error));
    }
    pthread_detach(thread);
    return UNSPECIFIED;
}

static value on_monitor(machine *m, bool (*call)(rgc_thread *, void *), value object) {
    require(m, call(m->t, expect_object(m, object)));
    return UNSPECIFIED;
}

static bool wait_for_ever(rgc_thread *t, void *object) {
    return rgc_monitor_wait(t, object, RGC_FOREVER);
}

PRIMITIVE(lock) {
    return on_monitor(m, rgc_monitor_enter, args[0]);
}

PRIMITIVE(unlock) {
    return on_monitor(m, rgc_monitor_exit, args[0]);
}

PRIMITIVE(await_notice) {
    return on_monitor(m, wait_for_ever, args[0]);
}

PRIMITIVE(notify_all) {
    return on_monitor(m, rgc_monitor_notify_all, args[0]);
}

const primitive thread_primitives[] = {{"start-thread", start_thread, 1, 1, 0},
                                       {"lock!", lock, 1, 1, 0},
                                       {"unlock!", unlock, 1, 1, 0},
                                       {"wait!", await_notice, 1, 1, 0},
                                       {"notify-all!", notify_all, 1, 1, 0},
                                       {0}};
