/* Roots that the runtime visits when a pause asks. The stack is no root here. */
#include <stdlib.h>

#include "base/inject.h"
#include "tests/support/crowd.h"
#include "tests/support/herd.h"
#include "tests/support/stages.h"

#define PRECISE "heap=8m verify=on pause-goal=10s "

typedef struct {
    item *pointers[HERD_SIZE];
    rgc_value values[HERD_SIZE];
} slots;

static void visit_pointers(rgc_visitor *visitor, void *context) {
    slots *own = context;
    for (size_t i = 0; i < HERD_SIZE; i++) rgc_visit(visitor, &own->pointers[i]);
}

static void visit_values(rgc_visitor *visitor, void *context) {
    rgc_visit_values(visitor, ((slots *)context)->values, HERD_SIZE);
}

static void visit_all_twice(rgc_visitor *visitor, void *context) {
    for (size_t i = 0; i < 2; i++) visit_pointers(visitor, context), visit_values(visitor, context);
}

static void visit_copies(rgc_visitor *visitor, void *context) {
    for (size_t i = 0; i < HERD_SIZE; i++) {
        item *copy = ((slots *)context)->pointers[i];
        rgc_value value = ((slots *)context)->values[i];
        if (i % 2)
            rgc_visit(visitor, &copy);
        else
            rgc_visit_values(visitor, &value, 1);
    }
}

static void visit_words(rgc_visitor *visitor, void *context) {
    rgc_visit_conservatively(visitor, ((slots *)context)->values, sizeof(rgc_value[HERD_SIZE]));
}

static herd *fill(const program *p, slots *own, rgc_root_callback callback) {
    herd *all = herd_new(p);
    for (size_t i = 0; i < HERD_SIZE; i++) own->values[i] = (uintptr_t)(own->pointers[i] = all->homes[i]);
    assert_true(rgc_root_callback_add(p->t, callback, own));
    herd_release(p, all);
    return all;
}

static void assert_slots_follow(const program *p, const herd *all, const slots *own,
                                rgc_root_callback callback) {
    assert_int_equal(herd_alive(p, all), HERD_SIZE);
    for (size_t i = 0; i < HERD_SIZE; i++) {
        if (callback != visit_values) assert_ptr_equal(own->pointers[i], watched(p, all->watches[i]));
        if (callback != visit_pointers) assert_ptr_equal(own->values[i], watched(p, all->watches[i]));
    }
}

static void remove_and_finish(const program *p, herd *all, slots *own, rgc_root_callback callback) {
    rgc_root_callback_remove(p->t, callback, own);
    rgc_collect(p->t, RGC_FULL);
    assert_int_equal(herd_alive(p, all), 0);
    free(all);
    rgc_heap_destroy(p->heap);
}

static void visited_slots_follow_their_objects(void **state) {
    const rgc_root_callback callbacks[] = {visit_pointers, visit_values, visit_all_twice};
    for (unsigned round = 0; round < 2 * COUNT_OF(callbacks); round++) {
        program p = program_start_under(state, PRECISE);
        slots own;
        herd *all = fill(&p, &own, callbacks[round / 2]);
        rgc_collect(p.t, round % 2 ? RGC_FULL : RGC_YOUNG);
        assert_in_range(herd_at_home(&p, all), 0, A_FEW);
        collect_and_overwrite(&p);
        assert_slots_follow(&p, all, &own, callbacks[round / 2]);
        remove_and_finish(&p, all, &own, callbacks[round / 2]);
    }
}

static void copies_and_words_keep_their_objects_in_place(void **state) {
    for (unsigned round = 0; round < 4; round++) {
        rgc_root_callback callback = round / 2 ? visit_words : visit_copies;
        program p = program_start_under(state, PRECISE);
        slots own;
        herd *all = fill(&p, &own, callback);
        for (size_t i = 0; callback == visit_words && i < HERD_SIZE; i++)
            own.values[i] += i % (sizeof(item) + 1);
        if (round % 2) make_old(&p);
        collect_and_overwrite(&p);
        assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
        remove_and_finish(&p, all, &own, callback);
    }
}

/* The heap has kept no record of where its old objects begin, since nothing had asked for one. */
static void words_find_objects_that_were_old_before_the_callback(void **state) {
    program p = program_start_under(state, PRECISE);
    herd *all = herd_new(&p);
    rgc_collect(p.t, RGC_CONCURRENT);
    herd_settle(&p, all);
    slots own;
    for (size_t i = 0; i < HERD_SIZE; i++) own.values[i] = (uintptr_t)&all->homes[i]->number;
    assert_true(rgc_root_callback_add(p.t, visit_words, &own));
    herd_release(&p, all);
    collect_and_overwrite(&p);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    remove_and_finish(&p, all, &own, visit_words);
}

static void slots_without_objects_are_left_alone(void **state) {
    program p = program_start_under(state, PRECISE);
    static item outside;
    slots own = {{NULL, &outside}, {0, (uintptr_t)&outside, (uintptr_t)item_new(&p, 1) | 1}}, before = own;
    assert_true(rgc_root_callback_add(p.t, visit_all_twice, &own));
    collect_every_way(&p);
    assert_memory_equal(&own, &before, sizeof own);
    assert_int_equal(rgc_heap_stats(p.heap).live_bytes, 0);
    rgc_heap_destroy(p.heap);
}

static void a_callback_is_known_by_its_context_too(void **state) {
    program p = program_start_under(state, PRECISE);
    slots kept, dropped;
    herd *first = fill(&p, &kept, visit_pointers), *second = fill(&p, &dropped, visit_pointers);
    rgc_root_callback_remove(p.t, visit_pointers, &dropped);
    collect_and_overwrite(&p);
    assert_slots_follow(&p, first, &kept, visit_pointers);
    assert_int_equal(herd_alive(&p, second), 0);
    free(second);
    remove_and_finish(&p, first, &kept, visit_pointers);
}

static void slots_outlast_a_pause_that_goes_wrong(void **state) {
    const injection faults[] = {INJECT_DEADLINE, INJECT_EVACUATION_FAILURE, INJECT_STACK_OVERFLOW,
                                INJECT_METADATA_FAILURE};
    for (size_t round = 0; round < 2 * COUNT_OF(faults); round++) {
        rgc_root_callback callback = round % 2 ? visit_copies : visit_all_twice;
        program p = program_start_under(state, PRECISE);
        item *chain = NULL;
        rgc_root(p.t, &chain);
        assert_true(items_prepend(&p, &chain, 5000));
        slots own;
        herd *all = fill(&p, &own, callback);
        inject_set(faults[round / 2], 1);
        for (uint64_t before = pause_count(&p); pause_count(&p) == before;) rgc_new_bytes(p.t, 4 * KIB);
        collect_every_way(&p);
        inject_set(faults[round / 2], 0);
        assert_slots_follow(&p, all, &own, callback);
        remove_and_finish(&p, all, &own, callback);
    }
}

/* The slots have no barrier, so the initial mark must have noted all that they held. */
static void an_object_may_leave_its_slot_during_marking(void **state) {
    program p = program_start_stepped_with(state, "verify=on");
    slots own;
    herd *all = fill(&p, &own, visit_pointers);
    stages_begin(&p);
    rgc_refs *newer = rgc_new_refs(p.t, HERD_SIZE);
    rgc_root(p.t, &newer);
    for (size_t i = 0; i < HERD_SIZE; i++)
        rgc_store(p.t, &newer->at[i], own.pointers[i]), own.pointers[i] = NULL;
    stages_finish(&p);
    assert_int_equal(herd_alive(&p, all), HERD_SIZE);
    newer = NULL;
    remove_and_finish(&p, all, &own, visit_pointers);
}

static _Atomic unsigned inside, overlaps;

static void visit_chain(rgc_visitor *visitor, void *chain) {
    overlaps += inside++ > 0;
    rgc_visit(visitor, chain);
    inside--;
}

static bool build_by_callback(const program *p, crowd *others) {
    (void)others;
    item *chain = NULL; /* on the stack of a thread that may run the callback, but not a variable of that */
    size_t length = scaled(80);
    bool intact = rgc_root_callback_add(p->t, visit_chain, &chain) && items_prepend(p, &chain, length) &&
                  items_count(p, chain) == length;
    rgc_root_callback_remove(p->t, visit_chain, &chain);
    return intact;
}

static void threads_add_callbacks_that_never_run_together(void **state) {
    program p = program_start_under(state, PRECISE "stress=1");
    inject_set(INJECT_SHARING, 1);
    crowd_run(&p, 3, build_by_callback, NULL);
    inject_set(INJECT_SHARING, 0);
    assert_int_equal(overlaps, 0);
    rgc_heap_destroy(p.heap);
}

static void a_path_names_the_callback(void **state) {
    const rgc_root_callback callbacks[] = {visit_pointers, visit_copies, visit_words};
    for (size_t i = 0; i < COUNT_OF(callbacks); i++) {
        program p = program_start_under(state, PRECISE);
        slots own;
        herd *all = fill(&p, &own, callbacks[i]);
        rgc_path_step steps[2];
        assert_int_equal(rgc_path_to(p.t, rgc_load(p.t, &all->homes[1]->payload), steps, COUNT_OF(steps)), 2);
        assert_string_equal(steps[0].via, "callback");
        remove_and_finish(&p, all, &own, callbacks[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(visited_slots_follow_their_objects),
        UNDER_EACH_COLLECTOR(copies_and_words_keep_their_objects_in_place),
        UNDER_EACH_COLLECTOR(words_find_objects_that_were_old_before_the_callback),
        UNDER_EACH_COLLECTOR(slots_without_objects_are_left_alone),
        UNDER_EACH_COLLECTOR(a_callback_is_known_by_its_context_too),
        UNDER_EACH_COLLECTOR(slots_outlast_a_pause_that_goes_wrong),
        UNDER_MARKING_COLLECTORS(an_object_may_leave_its_slot_during_marking),
        UNDER_EACH_COLLECTOR(threads_add_callbacks_that_never_run_together),
        UNDER_EACH_COLLECTOR(a_path_names_the_callback)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
