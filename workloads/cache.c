/* A key-value server: a large old live set in which entries die at random. */
#include "workloads/cells.h"

#include <string.h>

enum { ENTRIES = 500000, REPLIES = 64, REPLY_CELLS = 64, SHORTEST_BODY = 32, BODY_SPREAD = 480 };

typedef struct {
    rgc_header header;
    rgc_ref body, tags;
    uint64_t version;
} entry;

static rgc_type entry_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    entry_type = DEFINE_TYPE(heap, entry, offsetof(entry, body), offsetof(entry, tags));
}

static entry *entry_new(rgc_thread *t, size_t body_bytes, uint64_t version) {
    rgc_bytes *body = need(rgc_new_bytes(t, body_bytes));
    memset(body->data, (int)(version & 127), body_bytes);
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &body);
    cell *tags = list_new(t, 2, version);
    rgc_root(t, &tags);
    entry *fresh = need(rgc_new(t, entry_type));
    rgc_init(t, &fresh->body, body);
    rgc_init(t, &fresh->tags, tags);
    fresh->version = version;
    rgc_frame_leave(t, frame);
    return fresh;
}

static inline size_t random_body_bytes(random_source *random) {
    return SHORTEST_BODY + random_below(random, BODY_SPREAD);
}

/* An entry's version decides all that it holds. */
static inline uint64_t entry_read(rgc_thread *t, const entry *hit) {
    const rgc_bytes *body = rgc_load(t, &hit->body);
    uint64_t found = hit->version + body->data[body->length - 1] + list_sum(t, rgc_load(t, &hit->tags));
    EXPECT(found == 3 * hit->version + (hit->version & 127) + 1, "an entry has a stranger's body or tags");
    return found;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint32_t keys = live_count(m->settings, ENTRIES);
    rgc_refs *table = need(rgc_new_refs(t, keys));
    rgc_root(t, &table);
    for (uint32_t key = 0; key < keys; key++) {
        entry *fresh = entry_new(t, random_body_bytes(&random), key);
        rgc_store(t, &table->at[key], fresh);
        mutator_progress(m, 16);
    }
    rgc_refs *replies = need(rgc_new_refs(t, REPLIES));
    rgc_root(t, &replies);

    uint64_t check = 0;
    for (uint64_t request = 0, requests = m->steps; request < requests; request++) {
        request_begin(m, request);
        uint64_t found = entry_read(t, rgc_load(t, &table->at[random_below(&random, keys)]));
        check = fold(check, list_sum(t, rgc_load(t, &replies->at[request % REPLIES])));
        cell *reply = list_new(t, REPLY_CELLS, found);
        rgc_store(t, &replies->at[request % REPLIES], reply);
        if (random_below(&random, 2) == 0) {
            entry *fresh = entry_new(t, random_body_bytes(&random), request);
            rgc_store(t, &table->at[random_below(&random, keys)], fresh);
        }
        request_end(m, request);
        mutator_progress(m, 128);
    }
    mutator_finish(m);
    return check;
}

const workload cache_workload = {.name = "cache",
                                 .summary = "a key-value server whose old entries die at random",
                                 .heap_bytes = 1 << 30,
                                 .live_bytes = 164 << 20,
                                 .steps = 4e6,
                                 .serves_requests = true,
                                 .has_java_twin = true,
                                 .prepare = prepare,
                                 .run = run};
