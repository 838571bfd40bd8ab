/* A hash map of counters that all threads share, without locks. A bucket is a chain that never changes: a
 * writer builds a new one and swaps it in.
 *
 * Additions commute, so the final map, and with it the checksum, is the same however the
 * threads interleave. */
#include "workloads/cells.h"

enum { KEYS = 250000, KEYS_IN_BUCKET = 2, READS_IN_REQUEST = 3, REPLY_CELLS = 16 };

typedef struct {
    rgc_header header;
    rgc_ref next, receipt; /* the receipt is a list that starts at key + count */
    uint32_t key;
    uint64_t count;
} counter;

static rgc_type counter_type;
static rgc_refs *buckets;
static uint32_t keys;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    counter_type = DEFINE_TYPE(heap, counter, offsetof(counter, next), offsetof(counter, receipt));
    keys = live_count(settings, (double)KEYS * settings->threads);
    share(t, &buckets, rgc_new_refs(t, keys / KEYS_IN_BUCKET + 1));
}

static rgc_ref *bucket_of(uint32_t key) {
    return &buckets->at[random_below(&(random_source){key}, buckets->length)];
}

static counter *counter_new(rgc_thread *t, uint32_t key, uint64_t count, cell *receipt, counter *next) {
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &receipt);
    rgc_root(t, &next);
    counter *fresh = need(rgc_new(t, counter_type));
    fresh->key = key;
    fresh->count = count;
    rgc_init(t, &fresh->receipt, receipt);
    rgc_init(t, &fresh->next, next);
    rgc_frame_leave(t, frame);
    return fresh;
}

/* Copies the chain as far as the key, and shares the rest. */
static counter *chain_adding(rgc_thread *t, counter *chain, uint32_t key, uint64_t added) {
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &chain);
    counter *fresh;
    if (chain && chain->key != key) {
        counter *rest = chain_adding(t, rgc_load(t, &chain->next), key, added);
        fresh = counter_new(t, chain->key, chain->count, rgc_load(t, &chain->receipt), rest);
    } else {
        uint64_t count = added + (chain ? chain->count : 0);
        cell *receipt = list_new(t, 2, key + count);
        fresh = counter_new(t, key, count, receipt, chain ? rgc_load(t, &chain->next) : NULL);
    }
    rgc_frame_leave(t, frame);
    return fresh;
}

static void add(rgc_thread *t, uint32_t key, uint64_t added) {
    counter *seen = NULL, *fresh;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &seen);
    do {
        seen = rgc_load(t, bucket_of(key));
        fresh = chain_adding(t, seen, key, added);
    } while (!rgc_cas(t, bucket_of(key), seen, fresh));
    rgc_frame_leave(t, frame);
}

static uint64_t count_of(rgc_thread *t, uint32_t key) {
    const counter *found = rgc_load(t, bucket_of(key));
    while (found && found->key != key) found = rgc_load(t, &found->next);
    if (!found) return 0;
    EXPECT(list_check(t, rgc_load(t, &found->receipt)) == key + found->count,
           "a counter has a stranger's receipt");
    return found->count;
}

static uint64_t check_map(mutator *m) {
    uint64_t check = 0, total = 0;
    for (uint32_t key = 0; key < keys; key++) {
        uint64_t count = count_of(m->t, key);
        total += count;
        check = fold(check, count);
        rgc_poll(m->t);
    }
    EXPECT(total == m->steps * m->settings->threads, "the map has lost an addition");
    return check;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    for (uint32_t key = m->index; key < keys; key += m->settings->threads) {
        add(t, key, 0);
        mutator_progress(m, 32);
    }
    for (uint64_t request = 0; request < m->steps; request++) {
        request_begin(m, request);
        uint64_t found = 0;
        for (int i = 0; i < READS_IN_REQUEST; i++) found += count_of(t, random_below(&random, keys));
        EXPECT(list_check(t, list_new(t, REPLY_CELLS, found)) == found, "a reply has changed");
        add(t, random_below(&random, keys), 1);
        request_end(m, request);
        mutator_progress(m, 128);
    }
    mutator_finish(m);
    return m->index == 0 ? check_map(m) : 0;
}

const workload map_workload = {.name = "map",
                               .summary = "a lock-free hash map that all threads share",
                               .heap_bytes = 128 << 20,
                               .live_bytes = 14 << 20,
                               .steps = 700e3,
                               .serves_requests = true,
                               .prepare = prepare,
                               .run = run};
