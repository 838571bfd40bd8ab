/* Turns what the user asked for into a heap's settings: picks the collector, refuses what cannot be honoured,
 * and fills in the defaults. Where the program's string and RGC_OPTIONS clash, RGC_OPTIONS wins. */
#include "options/options.h"

#include <stdlib.h>
#include <string.h>

#include "barriers/choice.h"
#include "base/basics.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "options/logs.h"
#include "options/policy_file.h"
#include "options/values.h"
#include "options/words.h"

/* Smaller regions make finer mixed pauses; larger ones make fewer objects large. */
#define DEFAULT_REGION_BYTES (256 * KIB)
/* Small heaps get smaller regions, to have this many. With fewer, the young spaces cannot be sized finely. */
#define WANTED_REGIONS 256
#define DEFAULT_MIN_HEAP_BYTES (4 * MIB)
#define DEFAULT_MAX_RAM (WHOLE_IN_MILLIONTHS / 4)
#define DEFAULT_INITIATING_OLD_PERCENT 92 /* HotSpot's */
#define MIN_YOUNG_REGIONS 3               /* eden and two survivor spaces */

static uint64_t value_or(const request *asked, option_id id, uint64_t fallback) {
    return asked->options[id].source ? asked->options[id].value : fallback;
}

static bool is_given(const request *asked, option_id id) {
    return asked->options[id].source != FROM_NOWHERE;
}

/* Of two settings that cannot both hold, drops the one from the weaker source. If both have the same source,
 * the pair is refused. */
static bool resolve_conflict(request *asked, option_id one, option_id other) {
    setting *one_given = &asked->options[one], *other_given = &asked->options[other];
    if (one_given->source == other_given->source) return refuse_pair(one_given, other_given);
    *(one_given->source < other_given->source ? one_given : other_given) = (setting){0};
    return true;
}

/* Folds HotSpot's collector flags from one source into the option `collector`. */
static bool choose_collector(request *asked, option_source source) {
    setting *chosen = &asked->options[OPTION_COLLECTOR];
    const setting *flagged = NULL;
    for (size_t kind = 0; kind < COLLECTOR_COUNT; kind++) {
        const setting *flag = &asked->collector_flags[kind];
        if (flag->source != source || !flag->value) continue;
        if (flagged) return refuse(flag, "contradicts '%s': choose one collector", flagged->word);
        flagged = flag;
        *chosen = *flag;
        chosen->value = kind;
    }
    if (chosen->source == source) return true;

    /* Given alone, -XX:+UseParNewGC selects serial, and -XX:+UseParallelOldGC selects parallel. */
    const setting *parallel_young = &asked->options[OPTION_PARALLEL_YOUNG],
                  *full = &asked->options[OPTION_PARALLEL_FULL];
    bool par_new = parallel_young->source == source && parallel_young->hotspot && parallel_young->value;
    bool parallel_old = full->source == source && full->hotspot && full->value;
    if (!parallel_old && (!par_new || chosen->value == ROW_OF_cms)) return true;
    *chosen = parallel_old ? *full : *parallel_young;
    chosen->value = parallel_old ? ROW_OF_parallel : ROW_OF_serial;
    return true;
}

static bool is_honoured(const request *asked, option_id id, const collector_profile *profile) {
    const option_row *row = &option_table[id];
    const setting *given = &asked->options[id];
    unsigned needs = row->needs | (given->value ? row->on_needs : row->off_needs);
    /* In HotSpot's spelling, these two options name generations that only some collectors have. */
    if (given->hotspot && given->value && id == OPTION_PARALLEL_YOUNG) needs |= CAN_COPY_SERIALLY;
    if (given->hotspot && given->value && id == OPTION_PARALLEL_FULL) needs |= ADAPTS_SIZES;
    if (id == OPTION_WORKERS && given->value > 1 && !value_or(asked, OPTION_PARALLEL_YOUNG, false))
        needs |= USES_WORKERS;
    return has_features(profile, needs);
}

static bool check_against_collector(request *asked) {
    const setting *chosen = &asked->options[OPTION_COLLECTOR];
    const collector_profile *profile = &collectors[chosen->value]->profile;
    const setting *flag = &asked->collector_flags[chosen->value];
    if (flag->source && !flag->value) return refuse(flag, "leaves no collector: choose another");
    for (option_id id = OPTION_COUNT; id-- > 0;) { /* backwards, since `workers` depends on a later row */
        setting *given = &asked->options[id];
        if (!given->source || is_honoured(asked, id, profile)) continue;
        bool is_dropped = given->source < chosen->source || (!given->hotspot && option_table[id].portable);
        if (!is_dropped && chosen->hotspot)
            misfits_add(&asked->left_over, given,
                        "cannot be honoured by the %s collector, which '%s' selects", profile->name,
                        chosen->word);
        else if (!is_dropped)
            misfits_add(&asked->left_over, given, "cannot be honoured by the %s collector", profile->name);
        *given = (setting){0};
    }
    return misfits_check(&asked->left_over, value_or(asked, OPTION_IGNORE_UNRECOGNIZED, false));
}

/* A repeatable heap has one worker and no background thread. */
static bool check_repeatable(request *asked) {
    if (value_or(asked, OPTION_REPEATABLE, false) && value_or(asked, OPTION_WORKERS, 1) > 1 &&
        !resolve_conflict(asked, OPTION_REPEATABLE, OPTION_WORKERS))
        return false;
    return !value_or(asked, OPTION_REPEATABLE, false) || !value_or(asked, OPTION_CONCURRENT_WORKERS, 0) ||
           resolve_conflict(asked, OPTION_REPEATABLE, OPTION_CONCURRENT_WORKERS);
}

static bool check_generational(request *asked) {
    static const option_id of_young[] = {OPTION_YOUNG, OPTION_NEW_RATIO, OPTION_SURVIVOR_RATIO,
                                         OPTION_MAX_TENURING, OPTION_TARGET_SURVIVOR};
    for (size_t i = 0; i < COUNT_OF(of_young); i++) {
        bool clash = is_given(asked, of_young[i]) && !value_or(asked, OPTION_GENERATIONAL, true);
        if (clash && !resolve_conflict(asked, of_young[i], OPTION_GENERATIONAL)) return false;
    }
    return true;
}

static bool check_dependents(request *asked) {
    static const struct {
        option_id dependent, needs;
    } pairs[] = {{OPTION_CONCURRENT_WORKERS, OPTION_CONCURRENT},
                 {OPTION_PRETENURE, OPTION_GENERATIONAL},
                 {OPTION_TLAB_SIZE, OPTION_TLAB},
                 {OPTION_RESIZE_TLAB, OPTION_TLAB},
                 {OPTION_ADAPTIVE_SURVIVORS, OPTION_ADAPTIVE_SIZES}};
    if (!check_repeatable(asked) || !check_generational(asked)) return false;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        bool clash = value_or(asked, pairs[i].dependent, 0) && !value_or(asked, pairs[i].needs, true);
        if (clash && !resolve_conflict(asked, pairs[i].dependent, pairs[i].needs)) return false;
    }
    return true;
}

static size_t share_of(size_t memory_bytes, uint64_t millionths) {
    return (size_t)((double)memory_bytes * (double)millionths / WHOLE_IN_MILLIONTHS);
}

/* Turns the shares of memory into sizes. As in HotSpot a size wins over its share, unless the share has the
 * stronger source. */
static void apply_shares(request *asked, size_t memory_bytes) {
    setting *options = asked->options, *heap = &options[OPTION_HEAP], *min_heap = &options[OPTION_MIN_HEAP];
    if (options[OPTION_MAX_RAM].source > heap->source) {
        *heap = options[OPTION_MAX_RAM];
        size_t least = min_heap->source >= heap->source ? min_heap->value : 0;
        heap->value = CLAMP(share_of(memory_bytes, heap->value), MAX(least, MIN_HEAP_BYTES), MAX_HEAP_BYTES);
    }
    if (options[OPTION_INITIAL_RAM].source > min_heap->source) {
        size_t most =
            value_or(asked, OPTION_HEAP, MIN(share_of(memory_bytes, DEFAULT_MAX_RAM), MAX_HEAP_BYTES));
        *min_heap = options[OPTION_INITIAL_RAM];
        min_heap->value = MIN(share_of(memory_bytes, min_heap->value), most);
    }
}

static bool size_heap(request *asked, size_t memory_bytes, heap_config *config) {
    size_t region_bytes = value_or(asked, OPTION_REGION, 0);
    if (region_bytes & (region_bytes - 1))
        return refuse(&asked->options[OPTION_REGION], "must be a power of two");
    if (value_or(asked, OPTION_MIN_HEAP, 0) > value_or(asked, OPTION_HEAP, MAX_HEAP_BYTES) &&
        !resolve_conflict(asked, OPTION_MIN_HEAP, OPTION_HEAP))
        return false;
    size_t least =
        MAX(value_or(asked, OPTION_MIN_HEAP, 0), MAX(MIN_HEAP_BYTES, MIN_HEAP_REGIONS * region_bytes));
    size_t heap_bytes =
        value_or(asked, OPTION_HEAP, CLAMP(share_of(memory_bytes, DEFAULT_MAX_RAM), least, MAX_HEAP_BYTES));

    if (heap_bytes < MIN_HEAP_REGIONS * region_bytes) {
        if (asked->options[OPTION_REGION].source >= asked->options[OPTION_HEAP].source)
            return refuse(&asked->options[OPTION_REGION], "leaves '%s' fewer than %d regions",
                          asked->options[OPTION_HEAP].word, MIN_HEAP_REGIONS);
        region_bytes = 0;
    }
    if (!region_bytes) {
        region_bytes = DEFAULT_REGION_BYTES;
        while (region_bytes > MIN_REGION_BYTES && heap_bytes / region_bytes < WANTED_REGIONS)
            region_bytes /= 2;
        while (region_bytes < value_or(asked, OPTION_TLAB_SIZE, 0) &&
               heap_bytes / region_bytes >= 2 * MIN_HEAP_REGIONS)
            region_bytes *= 2;
    }
    config->max_record_bytes = is_given(asked, OPTION_HEAP) ? SIZE_MAX : memory_bytes / 2;
    config->region_bytes = region_bytes;
    config->min_heap_is_set = is_given(asked, OPTION_MIN_HEAP);
    config->heap_bytes = align_up(heap_bytes, region_bytes);
    config->min_heap_bytes = MIN(
        align_up(value_or(asked, OPTION_MIN_HEAP, DEFAULT_MIN_HEAP_BYTES), region_bytes), config->heap_bytes);
    return true;
}

/* Refuses a size that does not fit the heap or its regions. But if the program gave the size and RGC_OPTIONS
 * has since changed the heap or the regions, the size is only dropped. */
static bool refuse_or_drop_size(request *asked, option_id id, const char *reason, size_t bytes) {
    setting *given = &asked->options[id];
    if (given->source >= MAX(asked->options[OPTION_HEAP].source, asked->options[OPTION_REGION].source))
        return refuse(given, "%s (%zuk)", reason, bytes / KIB);
    *given = (setting){0};
    return true;
}

static bool size_young(request *asked, heap_config *config) {
    size_t young_bytes = value_or(asked, OPTION_YOUNG, 0), region_bytes = config->region_bytes,
           heap_bytes = config->heap_bytes;
    if (young_bytes > heap_bytes - region_bytes &&
        !refuse_or_drop_size(asked, OPTION_YOUNG, "leaves no old space in the heap", heap_bytes))
        return false;
    if (young_bytes && young_bytes < MIN_YOUNG_REGIONS * region_bytes &&
        !refuse_or_drop_size(asked, OPTION_YOUNG, "must hold three regions",
                             MIN_YOUNG_REGIONS * region_bytes))
        return false;
    if (is_given(asked, OPTION_YOUNG) && is_given(asked, OPTION_NEW_RATIO)) {
        size_t by_ratio = heap_bytes / (asked->options[OPTION_NEW_RATIO].value + 1);
        bool agree = MAX(young_bytes, by_ratio) - MIN(young_bytes, by_ratio) <= region_bytes;
        if (!agree && !resolve_conflict(asked, OPTION_YOUNG, OPTION_NEW_RATIO)) return false;
    }
    if (value_or(asked, OPTION_TLAB_SIZE, 0) > region_bytes &&
        !refuse_or_drop_size(asked, OPTION_TLAB_SIZE, "is larger than a region", region_bytes))
        return false;
    config->young_bytes = value_or(asked, OPTION_YOUNG, 0);
    config->new_ratio = (unsigned)value_or(asked, OPTION_NEW_RATIO, 0);
    config->survivor_ratio = (unsigned)value_or(asked, OPTION_SURVIVOR_RATIO, 0);
    config->tlab_bytes = value_or(asked, OPTION_TLAB_SIZE, 0);
    return true;
}

static void choose_threads(const request *asked, unsigned cpus, heap_config *config) {
    bool uses_workers = has_features(config->collector, USES_WORKERS);
    config->cpus = cpus;
    config->parallel_young = value_or(asked, OPTION_PARALLEL_YOUNG, uses_workers);
    config->parallel_full = value_or(asked, OPTION_PARALLEL_FULL, uses_workers);
    bool parallel = config->parallel_young || config->parallel_full;
    config->workers = (unsigned)value_or(asked, OPTION_WORKERS, parallel ? MIN(cpus, MAX_WORKERS) : 1);
    config->concurrent =
        value_or(asked, OPTION_CONCURRENT, has_features(config->collector, MARKS_CONCURRENTLY));
    config->concurrent_workers = (unsigned)value_or(asked, OPTION_CONCURRENT_WORKERS,
                                                    config->concurrent ? CLAMP(cpus / 4, 1, MAX_WORKERS) : 0);
    config->repeatable = value_or(asked, OPTION_REPEATABLE, false);
    if (config->repeatable) config->workers = 1, config->concurrent_workers = 0;
}

static void choose_behaviour(const request *asked, heap_config *config) {
    bool adapts = has_features(config->collector, ADAPTS_SIZES);
    config->pretouch = value_or(asked, OPTION_PRETOUCH, false);
    config->pause_goal_ns = value_or(asked, OPTION_PAUSE_GOAL, config->collector->default_goal_ns);
    config->headroom_percent = (unsigned)value_or(asked, OPTION_HEADROOM, 100);
    config->generational = value_or(asked, OPTION_GENERATIONAL, true);
    config->mixed_live_percent =
        is_given(asked, OPTION_MIXED_LIVE) ? (int)asked->options[OPTION_MIXED_LIVE].value : -1;
    config->reads_stacks = value_or(asked, OPTION_ROOTS, false);
    config->verify = value_or(asked, OPTION_VERIFY, false);
    config->profile_step_bytes = value_or(asked, OPTION_PROFILE_STEP, 0);
    config->stress = value_or(asked, OPTION_STRESS, 0);
    config->max_tenuring_threshold = (unsigned)value_or(asked, OPTION_MAX_TENURING, RGC_MAX_AGE);
    config->tenuring_threshold_is_set = is_given(asked, OPTION_MAX_TENURING);
    config->target_survivor_percent = (unsigned)value_or(asked, OPTION_TARGET_SURVIVOR, 50);
    config->target_survivor_is_set = is_given(asked, OPTION_TARGET_SURVIVOR);
    config->pretenure_bytes = value_or(asked, OPTION_PRETENURE, 0);
    config->handle_promotion_failure = value_or(asked, OPTION_HANDLE_PROMOTION_FAILURE, true);
    config->adaptive_sizes = value_or(asked, OPTION_ADAPTIVE_SIZES, adapts);
    config->adaptive_survivors = value_or(asked, OPTION_ADAPTIVE_SURVIVORS, config->adaptive_sizes);
    config->gc_time_ratio = (unsigned)value_or(asked, OPTION_GC_TIME_RATIO, 12);
    config->gc_time_ratio_is_set = is_given(asked, OPTION_GC_TIME_RATIO);
    config->scavenge_before_full = value_or(asked, OPTION_SCAVENGE_BEFORE_FULL, adapts);
    option_id initiating =
        has_features(config->collector, STARTS_BY_OLD_USE) ? OPTION_INITIATING_OLD : OPTION_INITIATING_HEAP;
    config->initiating_only = value_or(asked, OPTION_INITIATING_ONLY, is_given(asked, initiating));
    config->initiating_percent = is_given(asked, initiating) ? (int)asked->options[initiating].value
                                 : config->initiating_only   ? DEFAULT_INITIATING_OLD_PERCENT
                                                             : -1;
    config->use_tlab = value_or(asked, OPTION_TLAB, true);
    config->resize_tlab = value_or(asked, OPTION_RESIZE_TLAB, config->use_tlab);
    config->disable_explicit = value_or(asked, OPTION_DISABLE_EXPLICIT, false);
    config->explicit_is_concurrent = value_or(asked, OPTION_EXPLICIT_CONCURRENT, false);
    config->max_metaspace_bytes = value_or(asked, OPTION_MAX_METASPACE, SIZE_MAX);
}

/* A half of the barrier may be missing only where nothing depends on it. */
static bool choose_barrier(const request *asked, heap_config *config) {
    unsigned parts = config->barrier = is_given(asked, OPTION_BARRIER)
                                           ? barrier_parts[asked->options[OPTION_BARRIER].value]
                                           : barrier_of_process();
    config->counts = value_or(asked, OPTION_COUNTING, false);
    const char *name = barrier_name(parts), *collector_name = config->collector->name;
    bool moves_parts =
        has_features(config->collector, RECLAIMS) && (config->generational || config->mixed_live_percent);
    if (moves_parts && !(parts & ~(unsigned)RGC_FAST_SATB))
        return fail("'barrier=%s' remembers no fields, which the %s pauses of %s need: use collector=none, "
                    "or g1 with "
                    "generational=off mixed-live-percent=0%s",
                    name, config->generational ? "young" : "mixed", collector_name,
                    parts ? "" : " concurrent=off");
    if (parts & RGC_FAST_SATB) return true;
    if (config->concurrent)
        return fail(
            "'barrier=%s' has no SATB half, which the concurrent marking of %s needs: add concurrent=off",
            name, collector_name);
    return !config->counts || refuse(&asked->options[OPTION_COUNTING],
                                     "counts in the SATB half, which 'barrier=%s' lacks", name);
}

bool options_read(const char *options, heap_config *config) {
    memset(config, 0, sizeof *config);
    request asked = {.log = &config->log, .policy_path = config->policy_path};
    /* A set-user-id program must not write to or load files that its caller names. */
    const char *environment = secure_getenv("RGC_OPTIONS");
    if (!request_add(&asked, options, FROM_PROGRAM) || !choose_collector(&asked, FROM_PROGRAM) ||
        !request_add(&asked, environment, FROM_ENVIRONMENT) || !choose_collector(&asked, FROM_ENVIRONMENT) ||
        !check_against_collector(&asked) || !check_dependents(&asked) || !logs_complete(&asked))
        return false;

    process_limits limits = limits_of_process();
    config->collector = &collectors[asked.options[OPTION_COLLECTOR].value]->profile;
    apply_shares(&asked, limits.memory_bytes);
    choose_threads(&asked, limits.cpus, config);
    choose_behaviour(&asked, config);
    return choose_barrier(&asked, config) && size_heap(&asked, limits.memory_bytes, config) &&
           size_young(&asked, config);
}

bool rgc_options_check(const char *options) {
    heap_config config;
    void *file = NULL;
    bool is_valid =
        options_read(options, &config) && policy_file_load(config.policy_path, &file, &(rgc_policy){0});
    policy_file_unload(file);
    return is_valid;
}
