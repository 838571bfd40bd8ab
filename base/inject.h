/* Faults and delays that test builds (RGC_TESTING) can switch on. Other builds contain none of this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    INJECT_EVACUATION_FAILURE,
    INJECT_DEADLINE, /* a young pause runs out of time */
    INJECT_STACK_OVERFLOW,
    INJECT_METADATA_FAILURE,
    INJECT_COMMIT_FAILURE,
    INJECT_THREAD_FAILURE,
    INJECT_DELAY,     /* a thread yields or sleeps at a racy_point */
    INJECT_SHARING,   /* the workers share a step that is too small to be worth it */
    INJECT_PLACEMENT, /* g1 gives up its eden, or takes it up again */
    INJECT_COUNT
} injection;

/* Places at which a test can act in the middle of a call. */
typedef enum {
    WINDOW_COPY_HAS_WRITTEN, /* a bulk copy has written its fields, but has remembered none yet */
    WINDOW_CYCLE_IS_AWAITED, /* a thread has seen that its cycle has not ended, but has not read the stage */
    WINDOW_DETACH_IS_LISTED, /* the thread has freed its state, and pauses no longer wait for it */
    WINDOW_INTERN_WILL_WAIT, /* interning is about to wait for marking's verdict on an equal string */
    WINDOW_SPAN_IS_READ,     /* a thread has read eden's span, but has cut nothing from it yet */
    WINDOW_SPAN_IS_TAKEN,    /* a thread has eden's next span, but others still cut from the old one */
    WINDOW_COUNT
} race_window;

#ifdef RGC_TESTING
/* For the whole process: from now on the fault strikes at one chance in `period`, or with 0 never. */
void inject_set(injection fault, uint32_t period);
uint64_t inject_strikes(injection fault);
bool injected(injection fault);
void racy_point(void);

/* The next time that the calling thread passes the window, it runs the action there. */
void inject_once_at(race_window window, void (*action)(void *context), void *context);
void pass_window(race_window window);
#else
#define injected(fault) false
#define racy_point() ((void)0)
#define pass_window(window) ((void)0)
#endif
