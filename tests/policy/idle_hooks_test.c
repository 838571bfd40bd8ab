/* A hook that returns what was proposed changes nothing: under `repeatable`, the same program has the very
 * same pauses with it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/program.h"

enum { MAX_PAUSES = 4096, ENTRIES = 20000 };

typedef struct {
    size_t count, questions;
    uint64_t pauses[MAX_PAUSES][7];
} history;

static void note_pause(const rgc_event *event, void *context) {
    history *run = context;
    const rgc_collection_event *pause = &event->collection;
    if (event->kind != RGC_EVENT_COLLECTION || run->count == MAX_PAUSES) return;
    const uint64_t facts[] = {pause->kind,
                              pause->copied_bytes,
                              pause->promoted_bytes,
                              pause->old_regions_taken,
                              pause->tenuring_threshold,
                              pause->after.eden_capacity,
                              pause->after.old_bytes};
    for (size_t i = 0; i < COUNT_OF(facts); i++) run->pauses[run->count][i] = facts[i];
    run->count++;
}

#define IDLE_HOOK(name, subject_type, answer_type)                                                           \
    static answer_type name(const subject_type *subject, answer_type proposed, void *run) {                  \
        (void)subject;                                                                                       \
        ((history *)run)->questions++;                                                                       \
        return proposed;                                                                                     \
    }
IDLE_HOOK(same_rank, rgc_candidate, double)
IDLE_HOOK(same_eden, rgc_situation, size_t)
IDLE_HOOK(same_start, rgc_situation, bool)
IDLE_HOOK(same_threshold, rgc_situation, unsigned)

/* Chains that survive whole, and then a cache whose entries die at random. Handles make some regions costly
 * to evacuate, so that the order of rank is not that of garbage. */
static void run_program(const program *p) {
    item *chain = NULL;
    rgc_root(p->t, &chain);
    for (int round = 0; round < 6; round++, chain = NULL) assert_true(items_prepend(p, &chain, 200000));
    rgc_refs *cache = rgc_new_refs(p->t, ENTRIES);
    rgc_root(p->t, &cache);
    unsigned short seed[3] = {1, 2, 3};
    for (long step = 0; step < 8 * ENTRIES; step++) {
        rgc_bytes *entry = rgc_new_bytes(p->t, 248);
        assert_non_null(entry);
        rgc_store(p->t, &cache->at[nrand48(seed) % ENTRIES], entry);
        for (int i = 0; step % 1500 == 0 && i < 1000; i++) assert_non_null(rgc_handle_new(p->t, entry));
    }
}

static history *history_under(const char *options, rgc_policy policy) {
    history *run = policy.context = calloc(1, sizeof *run);
    program p = {.heap = rgc_heap_create(options)};
    assert_non_null(p.heap);
    assert_true(rgc_policy_set(p.heap, &policy));
    rgc_on_event(p.heap, note_pause, run);
    p.item_type = rgc_type_define(p.heap, &item_layout);
    p = program_attach(&p);
    run_program(&p);
    rgc_heap_destroy(p.heap);
    return run;
}

static void expect_no_change(const char *options, const rgc_policy *policies, size_t count) {
    history *plain = history_under(options, (rgc_policy){0});
    assert_in_range(plain->count, 5, MAX_PAUSES - 1);
    for (size_t i = 0; i < count; i++) {
        history *hooked = history_under(options, policies[i]);
        if (hooked->count != plain->count || memcmp(hooked->pauses, plain->pauses, sizeof plain->pauses) != 0)
            fail_msg("hook %zu changed the pauses under %s", i, options);
        assert_true(hooked->questions > 0);
        free(hooked);
    }
    free(plain);
}

/* A collector that has a use for one of them has a use for those before it. */
static const rgc_policy idle_policies[] = {{.eden_bytes = same_eden},
                                           {.tenuring_threshold = same_threshold},
                                           {.start_marking = same_start},
                                           {.rank_region = same_rank}};

static void an_idle_hook_changes_no_pause(void **state) {
    size_t count = strstr(*state, "g1") ? 4 : strstr(*state, "cms") ? 3 : 2;
    char options[128];
    /* By itself, g1 may never lack free regions here, and so rank none. */
    snprintf(options, sizeof options, "%s heap=16m repeatable=on%s", (const char *)*state,
             count == 4 ? " mixed-live-percent=85" : "");
    expect_no_change(options, idle_policies, count);
}

static void an_idle_hook_leaves_an_eden_of_under_a_region(void **state) {
    (void)state;
    expect_no_change("collector=serial heap=32m region=1m new-ratio=40", idle_policies, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {UNDER_EACH_COLLECTOR(an_idle_hook_changes_no_pause),
                                       cmocka_unit_test(an_idle_hook_leaves_an_eden_of_under_a_region)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
