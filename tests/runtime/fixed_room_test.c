/* Fixed objects in a heap that is full: an allocation ends, and is refused only if nothing fits. */
#include "runtime/heap.h"
#include "tests/support/child.h"
#include "tests/support/journal.h"

enum { HEAP_BYTES = 8 << 20 };

/* Adds fixed arrays of this size to a rooted chain until one is refused, and returns their bytes. */
static size_t fill_with_fixed(const program *p, rgc_refs **chain, size_t bytes) {
    size_t length = (bytes - sizeof(rgc_refs)) / sizeof(rgc_ref), total = 0;
    for (rgc_refs *added; (added = rgc_new_fixed(p->t, RGC_TYPE_REFS, length)); total += bytes) {
        assert_int_equal((uintptr_t)added % FIXED_ALIGNMENT, 0);
        rgc_store(p->t, &added->at[0], *chain);
        *chain = added;
    }
    return total;
}

static void drop_every_other(const program *p, rgc_refs *chain) {
    for (rgc_refs *next; chain && (next = rgc_load(p->t, &chain->at[0]));) {
        rgc_store(p->t, &chain->at[0], rgc_load(p->t, &next->at[0]));
        chain = rgc_load(p->t, &chain->at[0]);
    }
}

static void holes_that_fit_exactly_are_filled_again(void **state) {
    for (size_t bytes = 32; bytes <= 512; bytes *= 16) {
        program p = program_start_under(state, "heap=8m");
        rgc_refs *first = NULL, *second = NULL;
        rgc_root(p.t, &first);
        rgc_root(p.t, &second);
        size_t filled = fill_with_fixed(&p, &first, bytes);
        drop_every_other(&p, first);
        size_t refilled = fill_with_fixed(&p, &second, bytes);
        rgc_heap_destroy(p.heap);
        assert_in_range(filled, HEAP_BYTES / 16 * 15, HEAP_BYTES);
        assert_in_range(refilled, filled / 16 * 7, HEAP_BYTES);
    }
}

/* Old space has room for the object, but not for its padding. */
static void the_last_bytes_of_old_space_do_not_make_pauses_for_ever(void **state) {
    enum { OLD_BYTES = 10 << 20, LEFT_BYTES = 24 };
    pid_t child = child_start();
    if (!child) {
        program p = program_start_under(state, TEXTBOOK);
        rgc_bytes *most = rgc_new_bytes(p.t, OLD_BYTES - LEFT_BYTES - sizeof(rgc_bytes));
        rgc_root(p.t, &most);
        rgc_collect(p.t, RGC_FULL);
        bool is_tight = most && p.heap->gc.born_old_limit == LEFT_BYTES;
        bool is_made = rgc_new_fixed(p.t, RGC_TYPE_BYTES, LEFT_BYTES - sizeof(rgc_bytes));
        child_end(is_tight && is_made);
    }
    assert_true(child_wait(child));
}

/* Movable objects leave holes in fixed regions that are long enough for a fixed one, but misaligned. */
static void holes_that_are_misaligned_do_not_make_stalls_for_ever(void **state) {
    enum { SLOTS = 40000, ROUNDS = 6, LENGTH = 104 };
    pid_t child = child_start();
    if (!child) {
        program p = program_start_under(state, "heap=4m repeatable=on");
        rgc_refs *table = rgc_new_refs(p.t, SLOTS);
        rgc_root(p.t, &table);
        size_t refusals = 0;
        for (size_t round = 0; round < ROUNDS; round++) {
            for (size_t i = 0; i < SLOTS && refusals == round; i++) {
                if (rgc_load(p.t, &table->at[i])) continue;
                uint64_t random_bits = mix64(round * SLOTS + i + 1);
                void *made = round % 2 || random_bits % 64 == 0
                                 ? rgc_new_fixed(p.t, RGC_TYPE_BYTES, LENGTH)
                                 : rgc_new_bytes(p.t, random_bits & 1024 ? LENGTH - WORD_BYTES : LENGTH);
                rgc_store(p.t, &table->at[i], made);
                refusals += !made;
            }
            for (size_t i = 0; i < SLOTS; i++)
                if (mix64(~(round * SLOTS + i)) % 2 == 0) rgc_store(p.t, &table->at[i], NULL);
        }
        child_end(refusals == ROUNDS);
    }
    assert_true(child_wait(child));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(holes_that_fit_exactly_are_filled_again),
        UNDER_COLLECTOR(the_last_bytes_of_old_space_do_not_make_pauses_for_ever, "serial"),
        UNDER_COLLECTOR(holes_that_are_misaligned_do_not_make_stalls_for_ever, "g1"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
