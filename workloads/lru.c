/* A cache of rendered pages that evicts the least recently used. Its entries form one long doubly linked
 * list, which no two threads can trace at once. A miss builds its page by concatenating strings. */
#include "workloads/mutator.h"

#include <string.h>

enum { CAPACITY = 150000, KEYS_FOR_ENTRY = 4, PAGE_PARTS = 8, SHORTEST_PART = 8, PART_SPREAD = 32 };

typedef struct {
    rgc_header header;
    rgc_ref newer, older, page;
    uint32_t key;
} lru_entry;

static rgc_type entry_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    (void)t, (void)settings;
    entry_type = DEFINE_TYPE(heap, lru_entry, offsetof(lru_entry, newer), offsetof(lru_entry, older),
                             offsetof(lru_entry, page));
}

/* Every byte of a page is the low seven bits of its key. */
static lru_entry *render(rgc_thread *t, uint32_t key) {
    random_source parts = {key};
    rgc_bytes *page = need(rgc_new_bytes(t, 0));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &page);
    for (int i = 0; i < PAGE_PARTS; i++) {
        size_t before = page->length, added = SHORTEST_PART + random_below(&parts, PART_SPREAD);
        rgc_bytes *longer = need(rgc_new_bytes(t, before + added));
        memcpy(longer->data, page->data, before);
        memset(longer->data + before, (int)(key & 127), added);
        page = longer;
    }
    lru_entry *fresh = need(rgc_new(t, entry_type));
    fresh->key = key;
    rgc_init(t, &fresh->page, page);
    rgc_frame_leave(t, frame);
    return fresh;
}

static inline void join(rgc_thread *t, lru_entry *newer, lru_entry *older) {
    rgc_store(t, &newer->older, older);
    rgc_store(t, &older->newer, newer);
}

static inline void take_out(rgc_thread *t, lru_entry *entry) {
    join(t, rgc_load(t, &entry->newer), rgc_load(t, &entry->older));
}

static void check_list(rgc_thread *t, const lru_entry *ends, const rgc_refs *index, uint32_t held) {
    for (const lru_entry *each = rgc_load(t, &ends->older); each != ends; each = rgc_load(t, &each->older))
        EXPECT(held-- > 0 && rgc_load(t, &index->at[each->key]) == each, "the list holds a stranger");
    EXPECT(held == 0, "the list has lost an entry");
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint32_t capacity = live_count(m->settings, CAPACITY), keys = KEYS_FOR_ENTRY * capacity;
    rgc_refs *index = need(rgc_new_refs(t, keys));
    rgc_root(t, &index);
    lru_entry *ends = need(rgc_new(t, entry_type)); /* closes the list into a circle */
    rgc_root(t, &ends);
    join(t, ends, ends);

    uint64_t check = 0;
    uint32_t held = 0;
    for (uint64_t step = 0; step < capacity + m->steps; step++) {
        const bool is_request = step >= capacity; /* the first steps fill the cache */
        if (is_request) request_begin(m, step - capacity);
        uint32_t key = is_request ? random_below(&random, 1 + random_below(&random, keys)) : (uint32_t)step;
        lru_entry *entry = rgc_load(t, &index->at[key]);
        if (entry) {
            take_out(t, entry);
        } else {
            entry = render(t, key);
            rgc_store(t, &index->at[key], entry);
            held++;
        }
        join(t, entry, rgc_load(t, &ends->older));
        join(t, ends, entry);
        const rgc_bytes *page = rgc_load(t, &entry->page);
        EXPECT(page->data[0] == (key & 127), "an entry has a stranger's page");
        check = fold(check, page->length);
        if (held > capacity) {
            lru_entry *oldest = rgc_load(t, &ends->newer);
            take_out(t, oldest);
            rgc_store(t, &index->at[oldest->key], NULL);
            held--;
        }
        if (is_request) request_end(m, step - capacity);
        mutator_poll(m, 64);
    }
    mutator_finish(m);

    check_list(t, ends, index, held);
    return check;
}

const workload lru_workload = {.name = "lru",
                               .summary = "a doubly linked cache of concatenated strings",
                               .heap_bytes = 256 << 20,
                               .live_bytes = 35 << 20,
                               .steps = 2e6,
                               .serves_requests = true,
                               .has_java_twin = true,
                               .prepare = prepare,
                               .run = run};
