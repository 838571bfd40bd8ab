/* A workload with dials. Every object is a payload of bytes behind a small record. Most pass through a
 * window, in which they die at random; survivors replace a random member of the live set, which is either
 * the thread's own or the one that all threads share.
 *
 * Threads race for the shared set, so what they read there is checked but stays out of the checksum. */
#include "workloads/mutator.h"

#include <math.h>

#define MIB (1024.0 * 1024)

const dial_description dial_descriptions[DIAL_COUNT] = {
    [DIAL_ALLOCATION_RATE] = {"allocation-rate", DIAL_IN_BYTES, 0, 0, 1024 * 1024 * MIB,
                              "bytes that a thread allocates in a second; 0 for as many as it can"},
    [DIAL_SMALLEST] = {"smallest", DIAL_IN_BYTES, 16, 1, 256 * MIB, "the smallest payload"},
    [DIAL_LARGEST] = {"largest", DIAL_IN_BYTES, 256, 1, 256 * MIB,
                      "the largest payload; sizes are spread evenly over the powers of two"},
    [DIAL_LIFETIME] = {"lifetime", DIAL_IN_BYTES, MIB, 1, 16 * 1024 * MIB,
                       "bytes that its thread allocates in the mean life of a short-lived object"},
    [DIAL_SURVIVAL] = {"survival", DIAL_IS_NUMBER, 0.02, 0, 1, "the share of objects that join the live set"},
    [DIAL_LIVE_SET] = {"live-set", DIAL_IN_BYTES, 31 * MIB, 1, 32 * 1024 * MIB,
                       "long-lived bytes for each thread"},
    [DIAL_MUTATION] = {"mutation", DIAL_IS_NUMBER, 0.05, 0, 1000,
                       "stores between long-lived objects for each object made"},
    [DIAL_SHARING] = {"sharing", DIAL_IS_NUMBER, 0.1, 0, 1,
                      "the share of the live set that all threads read and replace"},
};

enum { SIZE_CLASSES = 256, ARRAY_HEADER_BYTES = 8, SLOT_BYTES = 4, PACED_EVERY = 16 };

/* What one step is worth, so that a run allocates the same bytes whatever the sizes. */
static const double BYTES_IN_STEP = 128;

typedef struct {
    rgc_header header;
    rgc_ref payload;
} record;

static rgc_type record_type;
static rgc_refs *shared_set;

/* Constant once the threads start. */
static uint32_t payload_sizes[SIZE_CLASSES];
static double mean_object_bytes;

static size_t live_bytes(const workload_settings *settings) {
    const double *dials = settings->dials;
    return (size_t)(dials[DIAL_LIVE_SET] + dials[DIAL_LIFETIME] / settings->live);
}

static double long_lived_objects(const workload_settings *settings) {
    return settings->dials[DIAL_LIVE_SET] / (mean_object_bytes + SLOT_BYTES);
}

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    const double *dials = settings->dials;
    record_type = DEFINE_TYPE(heap, record, offsetof(record, payload));
    for (int i = 0; i < SIZE_CLASSES; i++) {
        double spread = pow(dials[DIAL_LARGEST] / dials[DIAL_SMALLEST], i / (SIZE_CLASSES - 1.0));
        payload_sizes[i] = (uint32_t)lround(dials[DIAL_SMALLEST] * spread);
        size_t bytes = sizeof(record) + ARRAY_HEADER_BYTES + ((payload_sizes[i] + 7) & ~7U);
        mean_object_bytes += (double)bytes / SIZE_CLASSES;
    }
    double shared = long_lived_objects(settings) * dials[DIAL_SHARING] * settings->threads;
    share(t, &shared_set, rgc_new_refs(t, live_count(settings, shared)));
}

/* Both ends of a payload carry the same stamp. */
static inline record *record_new(mutator *m, uint64_t draw) {
    rgc_thread *t = m->t;
    uint32_t bytes = payload_sizes[draw % SIZE_CLASSES];
    rgc_bytes *payload = need(rgc_new_bytes(t, bytes));
    payload->data[0] = payload->data[bytes - 1] = (unsigned char)(draw >> 8);
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &payload);
    record *fresh = need(rgc_new(t, record_type));
    rgc_init(t, &fresh->payload, payload);
    rgc_frame_leave(t, frame);
    mutator_progress(m, 4 + bytes / 32);
    return fresh;
}

static inline uint64_t record_read(rgc_thread *t, const record *held) {
    if (!held) return 0;
    const rgc_bytes *payload = rgc_load(t, &held->payload);
    EXPECT(payload->data[0] == payload->data[payload->length - 1], "a payload has changed");
    return payload->length + payload->data[0];
}

static inline rgc_ref *random_slot(random_source *random, rgc_refs *set) {
    return &set->at[random_below(random, set->length)];
}

/* Returns what the replaced record held. */
static inline uint64_t replace(rgc_thread *t, rgc_ref *slot, record *fresh) {
    uint64_t held = record_read(t, rgc_load(t, slot));
    rgc_store(t, slot, fresh);
    return held;
}

static void trade_payloads(rgc_thread *t, record *a, record *b) {
    rgc_bytes *moved = rgc_load(t, &a->payload);
    rgc_store(t, &a->payload, rgc_load(t, &b->payload));
    rgc_store(t, &b->payload, moved);
}

/* Fills every `stride`th slot. `set` is the address of a root. */
static void fill(mutator *m, rgc_refs **set, uint32_t first, uint32_t stride) {
    for (uint32_t i = first; i < (*set)->length; i += stride) {
        record *fresh = record_new(m, random_next(&m->random));
        rgc_store(m->t, &(*set)->at[i], fresh);
    }
}

static inline bool chance(random_source *random, double share) {
    return (double)(random_next(random) >> 11) * 0x1p-53 < share;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    const double *dials = m->settings->dials;
    rgc_refs *own_set = need(rgc_new_refs(
        t, live_count(m->settings, long_lived_objects(m->settings) * (1 - dials[DIAL_SHARING]))));
    rgc_root(t, &own_set);
    rgc_refs *window = need(rgc_new_refs(t, (size_t)fmax(1, dials[DIAL_LIFETIME] / mean_object_bytes)));
    rgc_root(t, &window);
    fill(m, &own_set, 0, 1);
    fill(m, &shared_set, m->index, m->settings->threads);

    random_source random = m->random;
    const uint64_t objects = (uint64_t)((double)m->steps * BYTES_IN_STEP / mean_object_bytes);
    const double object_ns =
        dials[DIAL_ALLOCATION_RATE] > 0 ? mean_object_bytes * 1e9 / dials[DIAL_ALLOCATION_RATE] : 0;
    const uint64_t start_ns = monotonic_ns();
    uint64_t check = 0, stores = 0;
    for (uint64_t made = 0; made < objects; made++) {
        if (object_ns > 0 && made % PACED_EVERY == 0)
            mutator_spin_until(m, start_ns + (uint64_t)((double)made * object_ns));
        record *fresh = record_new(m, random_next(&random));
        if (!chance(&random, dials[DIAL_SURVIVAL]))
            check = fold(check, replace(t, random_slot(&random, window), fresh));
        else if (!chance(&random, dials[DIAL_SHARING]))
            check = fold(check, replace(t, random_slot(&random, own_set), fresh));
        else
            replace(t, random_slot(&random, shared_set), fresh);

        for (; (double)stores < (double)made * dials[DIAL_MUTATION]; stores += 2) {
            record *first = rgc_load(t, random_slot(&random, own_set));
            trade_payloads(t, first, rgc_load(t, random_slot(&random, own_set)));
            mutator_progress(m, 32);
        }
    }
    mutator_finish(m);
    return check;
}

const workload dials_workload = {.name = "dials",
                                 .summary = "a model of your program, set with --dial",
                                 .heap_bytes = 256 << 20,
                                 .live_bytes = 32 << 20,
                                 .dialled_live_bytes = live_bytes,
                                 .steps = 8e6,
                                 .prepare = prepare,
                                 .run = run};
