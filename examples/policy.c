/* An experiment with rgc_policy: does it matter which old regions are collected?
 *
 * One workload runs three times, each with another ranking of regions. Each cycle reclaims as much under
 * any of them, so the rankings differ in how many live bytes they have to copy for it. */
#include <rgc/rgc.h>
#include <stdio.h>
#include <stdlib.h>

#define OPTIONS "collector=g1 heap=32m min-heap=32m region=128k young=2m max-tenuring-threshold=0"

enum { ENTRIES = 64000, ENTRY_BYTES = 248, REPLACEMENTS = 1500000, MIB = 1 << 20, REGION_BYTES = 128 << 10 };

typedef struct {
    const char *name;
    double (*rank)(const rgc_candidate *region, double proposed, void *context);
    unsigned short seed[3];
    double regions, copied_bytes, pause_ns; /* of mixed pauses */
} trial;

/* The built-in rank: bytes freed for the time that is predicted. */
static double garbage_first(const rgc_candidate *region, double proposed, void *context) {
    (void)region, (void)context;
    return proposed;
}

static double oldest_first(const rgc_candidate *region, double proposed, void *context) {
    (void)proposed, (void)context;
    return -(double)region->born;
}

static double at_random(const rgc_candidate *region, double proposed, void *context) {
    (void)region, (void)proposed;
    return erand48(((trial *)context)->seed);
}

/* Every young survivor is promoted, so the rest of what was copied came from old regions. */
static void observe(const rgc_event *event, void *context) {
    const rgc_collection_event *pause = &event->collection;
    if (event->kind != RGC_EVENT_COLLECTION || pause->kind != RGC_PAUSE_MIXED) return;
    trial *run = context;
    run->regions += (double)pause->old_regions_taken;
    run->copied_bytes += (double)(pause->copied_bytes - pause->promoted_bytes);
    run->pause_ns += (double)pause->duration_ns;
}

/* A cache in which a tenth of the entries get nine tenths of the replacements. Old regions come to hold
 * entries that seldom die, so age is a poor guide to garbage. */
static bool replace_entries(rgc_thread *t) {
    unsigned short seed[3] = {1, 2, 3};
    rgc_refs *cache = rgc_new_refs(t, ENTRIES);
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &cache);
    bool has_room = cache != NULL;
    for (long step = 0; has_room && step < ENTRIES + REPLACEMENTS; step++) {
        long among = nrand48(seed) % 10 ? ENTRIES / 10 : ENTRIES;
        rgc_bytes *entry = rgc_new_bytes(t, ENTRY_BYTES);
        rgc_store(t, &cache->at[step < ENTRIES ? step : nrand48(seed) % among], entry);
        has_room = entry != NULL;
    }
    rgc_frame_leave(t, frame);
    return has_room;
}

static bool measure(trial *run) {
    rgc_heap *heap = rgc_heap_create(OPTIONS);
    if (!heap) return false;
    rgc_on_event(heap, observe, run);
    bool is_set = rgc_policy_set(heap, &(rgc_policy){.rank_region = run->rank, .context = run});
    rgc_thread *t = is_set ? rgc_attach(heap) : NULL;
    bool finished = t && replace_entries(t);
    rgc_heap_destroy(heap);
    return finished;
}

int main(void) {
    trial trials[] = {{.name = "garbage first", .rank = garbage_first},
                      {.name = "oldest first", .rank = oldest_first},
                      {.name = "random", .rank = at_random}};
    printf("%-14s %8s %11s %10s %15s %16s\n", "ranking", "regions", "copied MiB", "freed MiB",
           "copied / freed", "mixed pauses ms");
    for (trial *run = trials; run < trials + sizeof trials / sizeof *trials; run++) {
        if (!measure(run)) {
            fprintf(stderr, "policy: %s\n", rgc_last_error());
            return EXIT_FAILURE;
        }
        double freed_bytes = run->regions * REGION_BYTES - run->copied_bytes;
        printf("%-14s %8.0f %11.1f %10.1f %15.2f %16.1f\n", run->name, run->regions, run->copied_bytes / MIB,
               freed_bytes / MIB, run->copied_bytes / freed_bytes, run->pause_ns / 1e6);
    }
    return EXIT_SUCCESS;
}
