/* Vectors that grow and hash maps that rehash, by doubling: large arrays of references that are filled with
 * young objects, copied and dropped. The last few tables stay alive. */
#include "workloads/cells.h"

enum { KEPT_TABLES = 4, MOST_ROWS = 400000, FIRST_CAPACITY = 8, MOVED_BETWEEN_POLLS = 256 };

/* `index` has twice the length of `rows`, and is probed linearly. A row is a cell whose value is its key. */
typedef struct {
    rgc_header header;
    rgc_ref rows, index;
    uint32_t count;
} table;

static rgc_type table_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    cells_prepare(heap, t, settings);
    table_type = DEFINE_TYPE(heap, table, offsetof(table, rows), offsetof(table, index));
}

/* The slot that holds the key, or the empty one where it belongs. */
static rgc_ref *probe(rgc_thread *t, rgc_refs *index, uint64_t key) {
    for (uint64_t at = random_mix(key);; at++) {
        rgc_ref *slot = &index->at[at & (index->length - 1)];
        const cell *row = rgc_load(t, slot);
        if (!row || row->value == key) return slot;
    }
}

static void grow(mutator *m, table *full) {
    rgc_thread *t = m->t;
    const uint32_t count = full->count, capacity = count ? 2 * count : FIRST_CAPACITY;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &full);
    rgc_refs *rows = need(rgc_new_refs(t, capacity));
    rgc_root(t, &rows);
    rgc_refs *index = need(rgc_new_refs(t, (size_t)2 * capacity));
    rgc_root(t, &index);
    for (uint32_t from = 0; from < count; from += MOVED_BETWEEN_POLLS) {
        uint32_t moved =
            count < MOVED_BETWEEN_POLLS ? count : MOVED_BETWEEN_POLLS; /* both are powers of two */
        const rgc_refs *old_rows = rgc_load(t, &full->rows);
        rgc_copy(t, &rows->at[from], &old_rows->at[from], moved);
        for (uint32_t i = from; i < from + moved; i++) {
            cell *row = rgc_load(t, &rows->at[i]);
            rgc_store(t, probe(t, index, row->value), row);
        }
        mutator_poll(m, 8 * moved);
    }
    rgc_store(t, &full->rows, rows);
    rgc_store(t, &full->index, index);
    rgc_frame_leave(t, frame);
}

/* Its keys count up from `first`. */
static table *table_new(mutator *m, uint32_t count, uint64_t first) {
    rgc_thread *t = m->t;
    table *fresh = need(rgc_new(t, table_type));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &fresh);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || i == ((const rgc_refs *)rgc_load(t, &fresh->rows))->length) grow(m, fresh);
        cell *row = list_new(t, 2, first + i);
        rgc_store(t, &((rgc_refs *)rgc_load(t, &fresh->rows))->at[fresh->count++], row);
        rgc_store(t, probe(t, rgc_load(t, &fresh->index), row->value), row);
        mutator_progress(m, 16);
    }
    rgc_frame_leave(t, frame);
    return fresh;
}

/* Looks up every eighth row. */
static uint64_t query(mutator *m, table *queried) {
    rgc_thread *t = m->t;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &queried);
    uint64_t total = 0;
    for (uint32_t i = 0; i < queried->count; i += 8) {
        const cell *row = rgc_load(t, &((const rgc_refs *)rgc_load(t, &queried->rows))->at[i]);
        EXPECT(rgc_load(t, probe(t, rgc_load(t, &queried->index), row->value)) == row,
               "the index has lost a row");
        total += list_sum(t, row);
        mutator_poll(m, 32);
    }
    rgc_frame_leave(t, frame);
    return total;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    const uint32_t most_rows = live_count(m->settings, MOST_ROWS);
    rgc_refs *kept = need(rgc_new_refs(t, KEPT_TABLES));
    rgc_root(t, &kept);

    uint64_t check = 0;
    for (uint64_t round = 0, rows = 0; rows < m->steps || round <= KEPT_TABLES; round++) {
        if (round >= KEPT_TABLES) check = fold(check, query(m, rgc_load(t, &kept->at[round % KEPT_TABLES])));
        uint32_t count = most_rows - random_below(&m->random, most_rows / 2);
        table *fresh = table_new(m, count, rows);
        rgc_store(t, &kept->at[round % KEPT_TABLES], fresh);
        rows += count;
    }
    mutator_finish(m);
    return check;
}

const workload tables_workload = {.name = "tables",
                                  .summary = "growing vectors and rehashing maps, with large arrays",
                                  .heap_bytes = 512 << 20,
                                  .live_bytes = 84 << 20,
                                  .steps = 7e6,
                                  .has_java_twin = true,
                                  .prepare = prepare,
                                  .run = run};
