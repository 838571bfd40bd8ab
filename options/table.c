/* The rows of the table of options. docs/options.md repeats them, and a test checks that the two agree. */
#include "options/table.h"

#include "base/clock.h"
#include "options/values.h"

#define SWITCH(name, hotspot, default_value, help)                                                           \
    .text = {name, "on|off", hotspot, default_value, help}, .kind = VALUE_SWITCH, .most = 1
#define COUNT(name, hotspot, default_value, help, low, high)                                                 \
    .text = {name, "N", hotspot, default_value, help}, .kind = VALUE_COUNT, .least = (low), .most = (high)
#define SIZE(name, hotspot, default_value, help, low, high)                                                  \
    .text = {name, "SIZE", hotspot, default_value, help}, .kind = VALUE_SIZE, .least = (low), .most = (high)
#define PERCENT(name, hotspot, default_value, help)                                                          \
    .text = {name, "PERCENT", hotspot, default_value, help}, .kind = VALUE_PERCENT,                          \
    .most = WHOLE_IN_MILLIONTHS
#define OUTPUT(name, hotspot, help)                                                                          \
    .text = {name, "FILE|stdout|stderr", hotspot, "none", help}, .kind = VALUE_FILE

#define AS_KIND(name, flag) &name##_collector,
#define AS_NAME(name, flag) #name,
const collector_kind *const collectors[COLLECTOR_COUNT] = {EACH_COLLECTOR(AS_KIND)};
const char *const collector_names[COLLECTOR_COUNT] = {EACH_COLLECTOR(AS_NAME)};

/* These join into one string, whose first separator is then skipped. */
#define AS_CHOICE(name, flag) "|" #name
#define AS_BARRIER_CHOICE(name, text, parts) "|" text
#define AS_SPELLING(name, flag) " " flag

/* clang-format off */
const option_row option_table[OPTION_COUNT] = {
    [OPTION_COLLECTOR] = {
        .text = {"collector", &EACH_COLLECTOR(AS_CHOICE)[1], &EACH_COLLECTOR(AS_SPELLING)[1], "g1",
                 "Which collector runs"},
        .kind = VALUE_COLLECTOR},
    [OPTION_HEAP] = {
        SIZE("heap", "-Xmx -XX:MaxHeapSize", "a quarter of memory",
             "The most that the heap may hold, without metadata", MIN_HEAP_BYTES, MAX_HEAP_BYTES)},
    [OPTION_MIN_HEAP] = {
        SIZE("min-heap", "-Xms -XX:InitialHeapSize", "4m",
             "The heap starts at this size and never shrinks below it", 0, MAX_HEAP_BYTES)},
    [OPTION_HEADROOM] = {
        COUNT("headroom", "", "100",
              "A growing heap holds N percent more than its live data; more is faster", 10, 10000)},
    [OPTION_MAX_RAM] = {
        PERCENT("max-ram-percentage", "-XX:MaxRAMPercentage", "25",
                "The share of memory that heap takes if it is not given")},
    [OPTION_INITIAL_RAM] = {
        PERCENT("initial-ram-percentage", "-XX:InitialRAMPercentage", "none",
                "The share of memory that min-heap takes if it is not given")},
    [OPTION_PRETOUCH] = {
        SWITCH("pretouch", "-XX:+AlwaysPreTouch", "off", "Fault in min-heap at the start")},
    [OPTION_PAUSE_GOAL] = {
        .text = {"pause-goal", "TIME", "-XX:MaxGCPauseMillis", "2ms for g1, 200ms for parallel",
                 "The longest pause to aim for"},
        .kind = VALUE_TIME, .least = MICROSECOND, .most = 3600 * SECOND,
        .needs = HAS_PAUSE_GOAL, .portable = true},
    [OPTION_ROOTS] = {
        .text = {"roots", "precise|conservative", "", "precise",
                 "With conservative, the stack and registers of each attached thread are roots too"},
        .kind = VALUE_ROOTS},
    [OPTION_LOG] = {
        OUTPUT("log", "-Xlog:", "Write the unified log")},
    [OPTION_RECORD] = {
        OUTPUT("record", "", "Record every event, for rgc report")},
    [OPTION_PROFILE] = {
        OUTPUT("profile", "", "Count what the program allocates and keeps, for rgc report; slow")},
    [OPTION_PROFILE_STEP] = {
        SIZE("profile-step", "", "grows with the program",
             "The bytes allocated between two censuses of a profile", 4 * KIB, 1024 * GIB)},
    [OPTION_CONCURRENT] = {
        SWITCH("concurrent", "", "on", "Mark beside the program; off marks inside a pause"),
        .needs = MARKS_CONCURRENTLY, .portable = true},
    [OPTION_GENERATIONAL] = {
        SWITCH("generational", "", "on", "Have a young generation; with off, every object is born old"),
        .off_needs = COLLECTS_OLD_IN_PARTS},
    [OPTION_MIXED_LIVE] = {
        COUNT("mixed-live-percent", "", "as free regions are needed",
              "After every marking, evacuate the old regions that are at most N percent live; 0 never does",
              0, 99),
        .needs = COLLECTS_OLD_IN_PARTS},
    [OPTION_BARRIER] = {
        .text = {"barrier", &RGC_FAST_EACH_BARRIER(AS_BARRIER_CHOICE)[1], "", "slots, or the program's RGC_BARRIER",
                 "The write barrier that is compiled in; the lab has its workloads in each"},
        .kind = VALUE_BARRIER},
    [OPTION_COUNTING] = {
        SWITCH("count", "", "off", "Count stores, the barriers' work and floating garbage, which is slow")},
    [OPTION_REPEATABLE] = {
        SWITCH("repeatable", "", "off", "Decide by counted work, not by the clock, on one worker")},
    [OPTION_VERIFY] = {
        SWITCH("verify", "-XX:+VerifyBeforeGC -XX:+VerifyAfterGC", "off",
               "Check the heap around every pause")},
    [OPTION_STRESS] = {
        COUNT("stress", "", "0", "Move objects at every Nth call that may; 0 is off", 0, UINT32_MAX),
        .on_needs = RECLAIMS},
    [OPTION_POLICY] = {
        .text = {"policy", "FILE", "", "none", "Load policy hooks from a shared object"}, .kind = VALUE_FILE},

    [OPTION_WORKERS] = {
        COUNT("workers", "-XX:ParallelGCThreads", "one a CPU",
              "Threads that work inside a pause", 1, MAX_WORKERS)},
    [OPTION_CONCURRENT_WORKERS] = {
        COUNT("concurrent-workers", "-XX:ConcGCThreads", "one for four CPUs",
              "Background threads; 0 leaves concurrent work to the program's threads", 0, MAX_WORKERS),
        .needs = MARKS_CONCURRENTLY},
    [OPTION_PARALLEL_YOUNG] = {
        SWITCH("parallel-young", "-XX:+UseParNewGC", "on, but off for serial",
               "Copy the young generation on several threads"),
        .on_needs = RECLAIMS, .off_needs = CAN_COPY_SERIALLY},
    [OPTION_PARALLEL_FULL] = {
        SWITCH("parallel-full", "-XX:+UseParallelOldGC", "on, but off for serial",
               "Compact the whole heap on several threads"),
        .on_needs = USES_WORKERS},

    [OPTION_REGION] = {
        SIZE("region", "-XX:G1HeapRegionSize", "256k, less in heaps under 64m",
             "The size of a region, a power of two", MIN_REGION_BYTES, MAX_REGION_BYTES)},
    [OPTION_YOUNG] = {
        SIZE("young", "-Xmn -XX:NewSize -XX:MaxNewSize", "the collector's choice",
             "Fix the size of eden and both survivor spaces together", 3 * MIN_REGION_BYTES, MAX_HEAP_BYTES),
        .needs = RECLAIMS},
    [OPTION_NEW_RATIO] = {
        COUNT("new-ratio", "-XX:NewRatio", "the collector's choice",
              "Old space is N times the young generation", 1, 1000),
        .needs = RECLAIMS},
    [OPTION_SURVIVOR_RATIO] = {
        COUNT("survivor-ratio", "-XX:SurvivorRatio", "8",
              "Eden is N times one survivor space", 1, 1000000),
        .needs = RECLAIMS},
    [OPTION_MAX_TENURING] = {
        COUNT("max-tenuring-threshold", "-XX:MaxTenuringThreshold", "15",
              "The most young collections that an object survives before it is promoted; 16 is no limit",
              0, RGC_MAX_AGE + 1),
        .needs = RECLAIMS},
    [OPTION_TARGET_SURVIVOR] = {
        COUNT("target-survivor-ratio", "-XX:TargetSurvivorRatio", "50",
              "Lower the threshold once survivors fill N percent of a survivor space", 0, 100),
        .needs = RECLAIMS},
    [OPTION_PRETENURE] = {
        SIZE("pretenure", "-XX:PretenureSizeThreshold", "0",
             "Larger objects are born old; 0 is off", 0, MAX_HEAP_BYTES),
        .on_needs = RECLAIMS},
    [OPTION_HANDLE_PROMOTION_FAILURE] = {
        SWITCH("handle-promotion-failure", "-XX:+HandlePromotionFailure", "on",
               "Risk a young collection when old space can take the average promotion"),
        .needs = HAS_GUARANTEE},
    [OPTION_SCAVENGE_BEFORE_FULL] = {
        SWITCH("scavenge-before-full", "-XX:+ScavengeBeforeFullGC", "on for parallel, else off",
               "Run a young collection before a full one"),
        .needs = HAS_GUARANTEE},
    [OPTION_ADAPTIVE_SIZES] = {
        SWITCH("adaptive-sizes", "-XX:+UseAdaptiveSizePolicy", "on for parallel",
               "Size the young generation toward the goals"),
        .needs = HAS_GUARANTEE, .on_needs = ADAPTS_SIZES},
    [OPTION_ADAPTIVE_SURVIVORS] = {
        SWITCH("adaptive-survivors", "-XX:+UsePSAdaptiveSurvivorSizePolicy", "on for parallel",
               "Adapt the survivor spaces and the tenuring threshold too"),
        .needs = HAS_GUARANTEE, .on_needs = ADAPTS_SIZES},
    [OPTION_GC_TIME_RATIO] = {
        COUNT("gc-time-ratio", "-XX:GCTimeRatio", "12",
              "Aim to spend one part in N+1 of the time collecting", 0, 1000000),
        .needs = ADAPTS_SIZES},
    [OPTION_INITIATING_HEAP] = {
        COUNT("initiating-heap-percent", "-XX:InitiatingHeapOccupancyPercent", "predicted",
              "Start marking when old objects fill N percent of the heap", 0, 100),
        .needs = STARTS_BY_HEAP_USE},
    [OPTION_INITIATING_OLD] = {
        COUNT("initiating-old-percent", "-XX:CMSInitiatingOccupancyFraction", "predicted",
              "Start marking when old objects fill N percent of old space", 0, 100),
        .needs = STARTS_BY_OLD_USE},
    [OPTION_INITIATING_ONLY] = {
        SWITCH("initiating-only", "-XX:+UseCMSInitiatingOccupancyOnly", "on with initiating-old-percent",
               "Start marking only at that percentage, or else at 92, and never by prediction"),
        .needs = STARTS_BY_OLD_USE},

    [OPTION_TLAB] = {
        SWITCH("tlab", "-XX:+UseTLAB", "on", "Give each thread a buffer to allocate from")},
    [OPTION_TLAB_SIZE] = {
        SIZE("tlab-size", "-XX:TLABSize", "0",
             "The first size of that buffer, at most a region; 0 lets rgc choose", 0, MAX_REGION_BYTES)},
    [OPTION_RESIZE_TLAB] = {
        SWITCH("resize-tlab", "-XX:+ResizeTLAB", "on", "Fit each buffer to how much its thread allocates")},
    [OPTION_DISABLE_EXPLICIT] = {
        SWITCH("disable-explicit", "-XX:+DisableExplicitGC", "off",
               "Ignore the program's requests for a collection, of every kind")},
    [OPTION_EXPLICIT_CONCURRENT] = {
        SWITCH("explicit-concurrent", "-XX:+ExplicitGCInvokesConcurrent", "off",
               "Answer a request for a full collection with a concurrent cycle, where the collector has one")},
    [OPTION_MAX_METASPACE] = {
        SIZE("max-metaspace", "-XX:MaxMetaspaceSize", "no limit",
             "The most memory that descriptions of types may take", KIB, 1024 * GIB)},
    [OPTION_IGNORE_UNRECOGNIZED] = {
        SWITCH("ignore-unrecognized", "-XX:+IgnoreUnrecognizedVMOptions", "off",
               "Skip the flags in HotSpot's spelling that rgc lacks or the collector cannot honour")},

    [OPTION_LOG_FILE] = {
        OUTPUT("log-file", "-Xloggc:", "Write the classic log here if it is on, and else the unified one")},
    [OPTION_VERBOSE] = {
        SWITCH("verbose", "-verbose:gc", "off", "Log one line a pause to stdout, if no other log is on")},
    [OPTION_PRINT_GC] = {
        SWITCH("print-gc", "-XX:+PrintGC", "off", "Write the classic log, in its short form")},
    [OPTION_PRINT_DETAILS] = {
        SWITCH("print-details", "-XX:+PrintGCDetails", "off",
               "Write the classic log, with each generation and the heap at exit")},
    [OPTION_PRINT_TIMESTAMPS] = {
        SWITCH("print-timestamps", "-XX:+PrintGCTimeStamps", "on with log-file, else off",
               "Start log lines with the heap's age")},
    [OPTION_PRINT_DATESTAMPS] = {
        SWITCH("print-datestamps", "-XX:+PrintGCDateStamps", "off", "Start log lines with the date and time")},
    [OPTION_PRINT_STOPPED_TIME] = {
        SWITCH("print-stopped-time", "-XX:+PrintGCApplicationStoppedTime", "off",
               "Log every stop of the world and its time to safepoint")},
    [OPTION_PRINT_TENURING] = {
        SWITCH("print-tenuring", "-XX:+PrintTenuringDistribution", "off",
               "Log the survivors' ages and the tenuring threshold")},
};
/* clang-format on */

const rgc_option *rgc_option_at(size_t index) {
    return index < OPTION_COUNT ? &option_table[index].text : NULL;
}
