/* A pipeline: the first thread makes batches, and each further one rebuilds half of every batch and passes it
 * on. Threads wait for one another in safe regions, and objects die on another thread than they were born on.
 *
 * A channel is a stretch of `slots` with one writer and one reader, ordered by its two semaphores. */
#include "workloads/cells.h"

#include <semaphore.h>

enum { BATCH_ITEMS = 64, ITEM_CELLS = 4, CHANNEL_BATCHES = 1024 };

static struct { _Alignas(128) sem_t filled, empty; } channels[MOST_THREADS];

static rgc_refs *slots;
static uint32_t capacity;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    capacity = live_count(settings, CHANNEL_BATCHES);
    share(t, &slots, rgc_new_refs(t, (size_t)capacity * settings->threads));
    for (unsigned i = 0; i < settings->threads; i++) {
        sem_init(&channels[i].filled, 0, 0);
        sem_init(&channels[i].empty, 0, capacity);
    }
}

static void acquire(mutator *m, sem_t *semaphore) {
    if (sem_trywait(semaphore) == 0) return;
    mutator_block(m);
    while (sem_wait(semaphore) != 0) continue; /* a signal interrupted it */
    mutator_unblock(m);
}

static rgc_ref *slot(unsigned channel, uint64_t step) {
    return &slots->at[(size_t)channel * capacity + step % capacity];
}

static rgc_refs *receive(mutator *m, uint64_t step) {
    unsigned channel = m->index - 1;
    acquire(m, &channels[channel].filled);
    rgc_refs *batch = rgc_load(m->t, slot(channel, step));
    rgc_store(m->t, slot(channel, step), NULL);
    sem_post(&channels[channel].empty);
    return batch;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    const unsigned stage = m->index;
    random_source contents = {m->settings->seed}; /* the same on every stage, which so knows what to expect */
    rgc_refs *received = NULL, *made = NULL;
    rgc_root(t, &received);
    rgc_root(t, &made);

    uint64_t check = 0;
    for (uint64_t step = 0; step < m->steps; step++) {
        uint64_t base = random_next(&contents);
        if (stage > 0) received = receive(m, step);
        made = need(rgc_new_refs(t, BATCH_ITEMS));
        for (unsigned k = 0; k < BATCH_ITEMS; k++) {
            cell *item = received ? rgc_load(t, &received->at[k]) : NULL;
            bool is_rebuilt = k % 2;
            if (item)
                EXPECT(list_check(t, item) == base + k + (is_rebuilt ? stage - 1 : 0),
                       "an item changed on its way");
            if (!item || is_rebuilt) item = list_new(t, ITEM_CELLS, base + k + stage);
            rgc_store(t, &made->at[k], item);
            check = fold(check, item->value);
        }
        if (stage + 1 < m->settings->threads) {
            acquire(m, &channels[stage].empty);
            rgc_store(t, slot(stage, step), made);
            sem_post(&channels[stage].filled);
        }
        mutator_progress(m, BATCH_ITEMS * ITEM_CELLS);
    }
    mutator_finish(m);
    return check;
}

const workload pipeline_workload = {.name = "pipeline",
                                    .summary = "producers and consumers that block in safe regions",
                                    .heap_bytes = 128 << 20,
                                    .live_bytes = 4360 << 10,
                                    .steps = 500e3,
                                    .prepare = prepare,
                                    .run = run};
