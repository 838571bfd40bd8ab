/* The dials of the workload `dials`, which models a program that is not at hand. */
#pragma once

typedef enum {
    DIAL_ALLOCATION_RATE,
    DIAL_SMALLEST,
    DIAL_LARGEST,
    DIAL_LIFETIME,
    DIAL_SURVIVAL,
    DIAL_LIVE_SET,
    DIAL_MUTATION,
    DIAL_SHARING,
    DIAL_COUNT
} dial;

typedef struct {
    const char *name;
    enum { DIAL_IN_BYTES, DIAL_IS_NUMBER } unit;
    double standard, least, most;
    const char *help;
} dial_description;

extern const dial_description dial_descriptions[DIAL_COUNT];
