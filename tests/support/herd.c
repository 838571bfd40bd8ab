#include "tests/support/herd.h"

#include <stdlib.h>
#include <string.h>

/* Garbage lies on both sides of each item, so that a compaction has a reason to move it, and a word at its
 * edge keeps no other. */
herd *herd_new(const program *p) {
    herd *all = calloc(1, sizeof *all);
    assert_non_null(all);
    for (uint32_t i = 0; i < HERD_SIZE; i++) {
        make_garbage(p, 2 * sizeof(item));
        all->holders[i] = rgc_handle_new(p->t, item_new(p, i));
        make_garbage(p, 2 * sizeof(item));
        item *child = item_new(p, ~i), *parent = rgc_handle_get(p->t, all->holders[i]);
        rgc_store(p->t, &parent->payload, child);
        all->watches[i] = watch_new(p, parent);
    }
    herd_settle(p, all);
    return all;
}

void herd_settle(const program *p, herd *all) {
    for (size_t i = 0; i < HERD_SIZE; i++) all->homes[i] = rgc_handle_get(p->t, all->holders[i]);
}

void herd_release(const program *p, herd *all) {
    for (size_t i = 0; i < HERD_SIZE; i++) rgc_handle_free(p->t, all->holders[i]);
}

void herd_hand_over(const program *p, herd *all, item *volatile *words) {
    for (size_t i = 0; i < HERD_SIZE; i++) words[i] = all->homes[i];
    herd_release(p, all);
}

static bool has_number(const program *p, const item *checked, uint32_t number) {
    return checked && rgc_type_of(checked) == p->item_type && checked->number == number;
}

static size_t count_intact(const program *p, const herd *all, bool must_be_at_home) {
    size_t count = 0;
    for (uint32_t i = 0; i < HERD_SIZE; i++) {
        const item *found = watched(p, all->watches[i]);
        count += has_number(p, found, i) && has_number(p, rgc_load(p->t, &found->payload), ~i) &&
                 (!must_be_at_home || found == all->homes[i]);
    }
    return count;
}

size_t herd_alive(const program *p, const herd *all) {
    return count_intact(p, all, false);
}

size_t herd_at_home(const program *p, const herd *all) {
    return count_intact(p, all, true);
}

void collect_and_overwrite(const program *p) {
    for (rgc_collection kind = RGC_YOUNG; kind <= RGC_FULL; kind++) {
        rgc_collect(p->t, kind);
        make_garbage(p, 32 * KIB);
    }
}

__attribute__((noinline, no_sanitize("address"))) void wipe_stack(void) {
    char below[32 * KIB];
    explicit_bzero(below, sizeof below);
}
