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
    INJECT_DELAY, /* at a racy point */
    INJECT_COUNT
} injection;

#ifdef RGC_TESTING
/* For the whole process: from now on the fault strikes at one chance in `period`, or with 0 never. */
void inject_set(injection fault, uint32_t period);
uint64_t inject_strikes(injection fault);
bool injected(injection fault);
void racy_point(void);
#else
#define injected(fault) false
#define racy_point() ((void)0)
#endif
