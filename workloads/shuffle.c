/* Old objects trade their only references: the barriers' and remembered sets' worst case. */
#include "workloads/cells.h"

enum { HOLDERS = 1000000 };

typedef struct {
    rgc_header header;
    rgc_ref item;
    uint64_t moves;
} holder;

static rgc_type holder_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    holder_type = DEFINE_TYPE(heap, holder, offsetof(holder, item));
}

static holder *holder_new(rgc_thread *t, uint64_t first) {
    holder *fresh = need(rgc_new(t, holder_type));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &fresh);
    cell *item = list_new(t, 2, first);
    rgc_store(t, &fresh->item, item);
    rgc_frame_leave(t, frame);
    return fresh;
}

static void check_holders(rgc_thread *t, const rgc_refs *holders, uint64_t steps) {
    uint64_t moves = 0;
    for (uint32_t k = 0; k < holders->length; k++) {
        const holder *each = rgc_load(t, &holders->at[k]);
        moves += each->moves;
        list_check(t, rgc_load(t, &each->item));
    }
    EXPECT(moves == steps, "the holders have lost count of their moves");
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint32_t count = live_count(m->settings, HOLDERS);
    rgc_refs *holders = need(rgc_new_refs(t, count));
    rgc_root(t, &holders);
    for (uint32_t k = 0; k < count; k++) {
        holder *fresh = holder_new(t, k);
        rgc_store(t, &holders->at[k], fresh);
        mutator_progress(m, 4);
    }

    uint64_t check = 0;
    for (uint64_t step = 0, steps = m->steps; step < steps; step++) {
        const cell *fresh = list_new(t, 4, step);
        holder *a = rgc_load(t, &holders->at[random_below(&random, count)]);
        holder *b = rgc_load(t, &holders->at[random_below(&random, count)]);
        cell *moved = rgc_load(t, &a->item), *given = moved;
        rgc_store(t, &a->item, rgc_load(t, &b->item));
        if (step % 4 == 0) given = rgc_load(t, &((const cell *)rgc_load(t, &fresh->next))->next);
        rgc_store(t, &b->item, given);
        check = fold(check, list_sum(t, moved) + list_sum(t, fresh) + a->moves++);
        mutator_progress(m, 32);
    }
    mutator_finish(m);

    check_holders(t, holders, m->steps);
    return check;
}

const workload shuffle_workload = {.name = "shuffle",
                                   .summary = "scattered stores into old objects",
                                   .heap_bytes = 512 << 20,
                                   .live_bytes = 50 << 20,
                                   .steps = 8e6,
                                   .has_java_twin = true,
                                   .prepare = prepare,
                                   .run = run};
