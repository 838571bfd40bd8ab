/* A heap's settings, as the options table has read and completed them. Constant once the heap exists. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/profile.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define MIN_HEAP_BYTES (1 * MIB)
#define MAX_HEAP_BYTES (32 * GIB)
#define MIN_REGION_BYTES (32 * KIB)
#define MAX_REGION_BYTES (32 * MIB)
#define MAX_WORKERS 64
#define MIN_HEAP_REGIONS 8

/* The lines of the unified log, by their tags. */
typedef enum {
    TAG_GC,
    TAG_NOTE,
    TAG_INIT,
    TAG_START,
    TAG_TASK,
    TAG_PHASES,
    TAG_OWN_PHASES,
    TAG_HEAP,
    TAG_LIVE,
    TAG_METASPACE,
    TAG_PROMOTION,
    TAG_FREELIST,
    TAG_REF,
    TAG_MARKING,
    TAG_CPU,
    TAG_EXIT,
    TAG_AGE,
    TAG_SAFEPOINT,
    TAG_COUNT
} log_tag;

/* These have the level debug, and the others info. */
enum { DEBUG_TAGS = 1 << TAG_OWN_PHASES | 1 << TAG_AGE };

/* The decorators that stand in brackets before each line of the unified log, in this order. */
typedef enum {
    DECORATE_TIME,
    DECORATE_UTCTIME,
    DECORATE_UPTIME,
    DECORATE_TIMEMILLIS,
    DECORATE_UPTIMEMILLIS,
    DECORATE_TIMENANOS,
    DECORATE_UPTIMENANOS,
    DECORATE_HOSTNAME,
    DECORATE_PID,
    DECORATE_TID,
    DECORATE_LEVEL,
    DECORATE_TAGS,
    DECORATE_COUNT
} log_decorator;

typedef struct {
    char path[PATH_MAX];   /* "" for none, "stdout", "stderr" or a file */
    bool from_environment; /* from RGC_OPTIONS, which gives every heap of the process the same path */
} log_target;

/* What the logs show. */
typedef struct {
    log_target unified, classic, record; /* classic is the form of -XX:+PrintGCDetails */
    log_target profile;
    unsigned tags, decorators; /* of the unified log: a bit for each log_tag and log_decorator */
    bool collections, details, timestamps, datestamps, stopped_time, tenuring_distribution; /* classic */
} log_config;

/* Where a field is "0 if unset", the collector chooses the value unless the user has given one. */
typedef struct {
    const collector_profile *collector;
    size_t heap_bytes;     /* a multiple of region_bytes, and at least 8 regions */
    size_t min_heap_bytes; /* at most heap_bytes */
    bool min_heap_is_set;
    size_t region_bytes; /* a power of two */
    bool pretouch;
    uint64_t pause_goal_ns;
    bool concurrent;
    bool generational;
    int mixed_live_percent; /* -1 if unset */
    unsigned barrier;       /* its parts; see rgc/barriers.h */
    bool reads_stacks;      /* the roots are conservative */
    bool counts;
    bool repeatable;
    unsigned headroom_percent; /* what a growing heap may hold beyond its live bytes */
    bool verify;
    uint64_t stress;
    size_t profile_step_bytes; /* 0 if unset */

    unsigned cpus;               /* how many processors the process may use */
    unsigned workers;            /* threads that work in a pause, its leader included; 1 for serial */
    unsigned concurrent_workers; /* background threads; 0 leaves concurrent work to the mutators */
    bool parallel_young, parallel_full;

    size_t young_bytes;              /* eden and both survivor spaces; 0 if unset */
    unsigned new_ratio;              /* 0 if unset */
    unsigned survivor_ratio;         /* 0 if unset */
    unsigned max_tenuring_threshold; /* above RGC_MAX_AGE, no object is promoted for its age */
    bool tenuring_threshold_is_set;
    unsigned target_survivor_percent;
    bool target_survivor_is_set;
    size_t pretenure_bytes; /* larger objects are born old; 0 turns that off */
    bool handle_promotion_failure;
    bool adaptive_sizes, adaptive_survivors;
    unsigned gc_time_ratio;
    bool gc_time_ratio_is_set;
    bool scavenge_before_full;
    int initiating_percent; /* of the heap for g1, of old space for cms; -1 if unset */
    bool initiating_only;   /* no prediction starts marking before that */

    bool use_tlab, resize_tlab;
    size_t tlab_bytes; /* 0 if unset */

    bool disable_explicit, explicit_is_concurrent;
    size_t max_record_bytes;    /* limits the memory of anchors; SIZE_MAX if the user has sized the heap */
    size_t max_metaspace_bytes; /* SIZE_MAX if unset */

    char policy_path[PATH_MAX]; /* "" for none */
    log_config log;
} heap_config;
