#include "base/threads.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/inject.h"

/* Fewer waste less of a shared core; more save system calls on an own one. */
enum { SPINS_BEFORE_YIELDING = 256 };

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    if (injected(INJECT_THREAD_FAILURE)) return false;
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    if (started) pthread_setname_np(*thread, name);
    pthread_setcancelstate(cancellation, NULL);
    return started;
}

void thread_join(pthread_t thread) {
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancellation, NULL);
}

uint32_t thread_id(void) {
    return (uint32_t)gettid();
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns) {
    int callers_errno = errno; /* a safe region ends between the host's system call and its look at errno */
    struct timespec until = {(time_t)(deadline_ns / SECOND), (long)(deadline_ns % SECOND)};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline_ns == NO_DEADLINE ? NULL : &until,
            NULL, FUTEX_BITSET_MATCH_ANY);
    errno = callers_errno;
}

void futex_wake(_Atomic uint32_t *word, int threads) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

void spin_step(unsigned *steps) {
    if (++*steps > SPINS_BEFORE_YIELDING) {
        sched_yield();
        return;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
