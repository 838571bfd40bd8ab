/* The one table of options: names, HotSpot's spellings, ranges, help and the collectors that honour each. */
#pragma once

#include "collectors/table.h"
#include "rgc/rgc.h"

typedef enum {
    OPTION_COLLECTOR,
    OPTION_HEAP,
    OPTION_MIN_HEAP,
    OPTION_HEADROOM,
    OPTION_MAX_RAM,
    OPTION_INITIAL_RAM,
    OPTION_PRETOUCH,
    OPTION_PAUSE_GOAL,
    OPTION_ROOTS,
    OPTION_LOG,
    OPTION_RECORD,
    OPTION_PROFILE,
    OPTION_PROFILE_STEP,
    OPTION_CONCURRENT,
    OPTION_GENERATIONAL,
    OPTION_MIXED_LIVE,
    OPTION_BARRIER,
    OPTION_COUNTING,
    OPTION_REPEATABLE,
    OPTION_VERIFY,
    OPTION_STRESS,
    OPTION_POLICY,
    OPTION_WORKERS,
    OPTION_CONCURRENT_WORKERS,
    OPTION_PARALLEL_YOUNG,
    OPTION_PARALLEL_FULL,
    OPTION_REGION,
    OPTION_YOUNG,
    OPTION_NEW_RATIO,
    OPTION_SURVIVOR_RATIO,
    OPTION_MAX_TENURING,
    OPTION_TARGET_SURVIVOR,
    OPTION_PRETENURE,
    OPTION_HANDLE_PROMOTION_FAILURE,
    OPTION_SCAVENGE_BEFORE_FULL,
    OPTION_ADAPTIVE_SIZES,
    OPTION_ADAPTIVE_SURVIVORS,
    OPTION_GC_TIME_RATIO,
    OPTION_INITIATING_HEAP,
    OPTION_INITIATING_OLD,
    OPTION_INITIATING_ONLY,
    OPTION_TLAB,
    OPTION_TLAB_SIZE,
    OPTION_RESIZE_TLAB,
    OPTION_DISABLE_EXPLICIT,
    OPTION_EXPLICIT_CONCURRENT,
    OPTION_MAX_METASPACE,
    OPTION_IGNORE_UNRECOGNIZED,
    OPTION_LOG_FILE,
    OPTION_VERBOSE,
    OPTION_PRINT_GC,
    OPTION_PRINT_DETAILS,
    OPTION_PRINT_TIMESTAMPS,
    OPTION_PRINT_DATESTAMPS,
    OPTION_PRINT_STOPPED_TIME,
    OPTION_PRINT_TENURING,
    OPTION_COUNT
} option_id;

typedef enum {
    VALUE_SWITCH,
    VALUE_COUNT,
    VALUE_PERCENT,
    VALUE_SIZE,
    VALUE_TIME,
    VALUE_FILE,
    VALUE_COLLECTOR,
    VALUE_BARRIER,
    VALUE_ROOTS
} value_kind;

/* A HotSpot spelling is a switch ("-XX:+UseTLAB"), takes its value after "=" ("-XX:TLABSize"), or takes it
 * at once ("-Xmx", "-Xloggc:"). */
typedef struct {
    rgc_option text;
    value_kind kind;
    uint64_t least, most;
    unsigned needs;               /* the option is refused under a collector that lacks these features */
    unsigned on_needs, off_needs; /* further features that a value other than 0 needs, and that 0 needs */
    bool portable;                /* in rgc's spelling, a collector that lacks the features ignores it */
} option_row;

extern const option_row option_table[OPTION_COUNT];

/* Both arrays are in the order of collectors/table.h. */
extern const collector_kind *const collectors[COLLECTOR_COUNT];
extern const char *const collector_names[COLLECTOR_COUNT];
