/* Starts the library's threads, measures stacks, and wraps Linux's futex. */
#include "base/threads.h"

#include <errno.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/basics.h"
#include "base/clock.h"
#include "base/config.h"
#include "base/inject.h"

/* Fewer spins waste less of a core that is shared; more save system calls on one that is not. */
enum { SPINS_BEFORE_YIELDING = 256 };

/* Linux's own numbers. They are in no header of the C library, and musl comes without the kernel's. */
enum { FUTEX_WAKE_PRIVATE = 128 | 1, FUTEX_WAIT_BITSET_PRIVATE = 128 | 9, FUTEX_BITSET_MATCH_ANY = -1 };

/* The stack of a library thread. rgc needs an eighth; the rest is for the host's callbacks. */
#define OWN_STACK_BYTES (256 * KIB)

/* A stack with no limit is taken to be twice Linux's default. A limit above MAX_STACK_BYTES is cut to it. */
#define UNLIMITED_STACK_BYTES (16 * MIB)
#define MAX_STACK_BYTES (4 * GIB)

/* glibc takes the program's thread-local variables out of each thread's stack. */
static size_t thread_local_bytes;

static int add_thread_locals(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size, (void)context;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS) thread_local_bytes += object->dlpi_phdr[i].p_memsz;
    return 0;
}

/* Runs when the library is loaded, since a pause or a forked child must not wait for the loader's lock. */
__attribute__((constructor(101))) static void measure_thread_locals(void) {
    dl_iterate_phdr(add_thread_locals, NULL);
}

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    if (injected(INJECT_THREAD_FAILURE)) return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OWN_STACK_BYTES + thread_local_bytes);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_attr_destroy(&attributes);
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

size_t thread_stack_bytes(void) {
    size_t bytes = UNLIMITED_STACK_BYTES;
    struct rlimit limit;
    pthread_attr_t attributes;
    if (gettid() == getpid()) { /* for the main thread, pthread_getattr_np would read /proc */
        if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            bytes = MIN(limit.rlim_cur, MAX_STACK_BYTES);
    } else if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return bytes;
}

/* For the main thread, glibc would need /proc, and musl gives only what is mapped so far. The kernel has put
 * the bytes of AT_RANDOM above that thread's first frame. The child of a fork may be on any thread's stack.
 */
stack_bounds thread_stack_bounds(void) {
    struct rlimit limit;
    if (gettid() == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0) {
        uintptr_t top = align_down(getauxval(AT_RANDOM), sizeof top);
        stack_bounds first = {(void *)(top - MIN(limit.rlim_cur, top / 2)), (void *)top};
        if (stack_holds(first, __builtin_frame_address(0))) return first;
    }
    void *low = NULL;
    size_t bytes = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return (stack_bounds){0};
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    return (stack_bounds){low, (void *)align_down((uintptr_t)low + bytes, sizeof low)};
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
