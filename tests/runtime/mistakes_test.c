/* The mistakes that embedders make, each in a child process, and the messages that name them.
 *
 * This is a checked program. The mistakes that `verify=on` must find alone go round the checked calls. */
#define RGC_CHECKED

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#define HUNTING "heap=8m stress=1 verify=on"

typedef struct {
    rgc_header header;
    rgc_ref first, second;
    uint32_t count;
} box;

static char said[4096];

/* Runs the mistake, leaves its stderr in `said`, and returns how the child ended. */
static int commit(void (*mistake)(program *), void **state, const char *options) {
    heard_child child = child_start_heard();
    if (child.id == 0) {
        program p = program_start_under(state, options);
        mistake(&p);
        child_end(true);
    }
    return child_wait_heard(child, said, sizeof said);
}

static void expect_fault(void (*mistake)(program *), void **state, const char *options, const char *names,
                         const char *advice) {
    int status = commit(mistake, state, options);
    assert_contains(said, "rgc: fault: ");
    assert_contains(said, names);
    assert_contains(said, advice);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

static rgc_type define_box(const program *p, size_t size, size_t ref_count) {
    const size_t offsets[] = {offsetof(box, first), offsetof(box, second), offsetof(box, count)};
    return rgc_type_define(p->heap, &(rgc_layout){"box", size, offsets, ref_count});
}

static box *new_box(const program *p) {
    return rgc_new(p->t, define_box(p, sizeof(box), 2));
}

/* A root that needs no frame. */
static box *held;

static void hold(const program *p, box *object) {
    held = object;
    rgc_global_add(p->t, &held);
}

static void hold_old_box(const program *p) {
    hold(p, new_box(p));
    rgc_collect(p->t, RGC_FULL);
}

static box *stale_box(const program *p) {
    box *unrooted = new_box(p);
    item_new(p, 0);
    return unrooted;
}

/* A store as a program that is not checked would make it. */
static void store_unchecked(const program *p, rgc_ref *field, void *value) {
    if (!rgc_fast_is_young(p->t, field))
        rgc_fast_barrier(p->t, field, RGC_FAST_EDGE_REF, field->opaque, rgc_fast_reference(value));
    field->opaque = rgc_fast_reference(value);
}

static void load_from_stale(program *p) {
    rgc_load(p->t, &stale_box(p)->second);
}

static void store_stale(program *p) {
    hold_old_box(p);
    box *stale = stale_box(p);
    rgc_store(p->t, &held->second, stale);
}

static void store_stale_unchecked(program *p) {
    hold_old_box(p);
    box *stale = stale_box(p);
    store_unchecked(p, &held->second, stale);
    item_new(p, 0);
}

static void store_into_stale_unchecked(program *p) {
    box *stale = new_box(p);
    item *fresh = item_new(p, 0);
    rgc_fast_barrier(p->t, &stale->second, RGC_FAST_EDGE_REF, 0, rgc_fast_reference(fresh));
    item_new(p, 0);
}

static void root_too_late(program *p) {
    box *stale = stale_box(p);
    rgc_root(p->t, &stale);
}

static void hold_stale(program *p) {
    hold(p, stale_box(p));
    item_new(p, 0);
}

static void a_forgotten_root_is_named(void **state) {
    expect_fault(load_from_stale, state, HUNTING, "offset 8 of the stale 'box'", "root forgotten");
    expect_fault(store_stale, state, HUNTING, "offset 8 of the 'box'", "given a stale 'box'");
    expect_fault(root_too_late, state, HUNTING, "a stale 'box'", "rooted too late");
}

static void a_forgotten_root_is_named_by_the_verifier_alone(void **state) {
    expect_fault(store_stale_unchecked, state, HUNTING, "offset 8 of the 'box'", "refers to a stale 'box'");
    expect_fault(store_into_stale_unchecked, state, HUNTING, "offset 8 of the stale 'box'", "root forgotten");
    expect_fault(hold_stale, state, HUNTING, "a global root refers to a stale 'box'", "rooted too late");
}

/* One write through a stale pointer: to what, and how that went stale. */
static struct {
    enum { TO_NUMBER, TO_REFERENCE, TO_BYTES, TO_LARGE_VALUES, TARGET_COUNT } target;
    bool is_old, is_dead, is_beside_pin;
    rgc_collection collection;
} stale_write;

enum { LARGE_LENGTH = 40000 };

static void write_through_stale(program *p) {
    static void *neighbour;
    rgc_global_add(p->t, (void *)&neighbour);
    neighbour = new_box(p);
    if (stale_write.is_beside_pin) rgc_pin(p->t, neighbour);
    hold(p, stale_write.target == TO_BYTES          ? (box *)rgc_new_bytes(p->t, 100)
            : stale_write.target == TO_LARGE_VALUES ? (box *)rgc_new_values(p->t, LARGE_LENGTH)
                                                    : new_box(p));
    if (stale_write.is_old) rgc_collect(p->t, RGC_FULL);
    box *stale = held;
    if (stale_write.is_dead) held = NULL;
    rgc_collect(p->t, stale_write.collection);
    if (held == stale) return;
    item_new(p, 0);
    switch (stale_write.target) {
    case TO_NUMBER: stale->count = 1; break;
    case TO_REFERENCE: stale->second.opaque = rgc_fast_reference(neighbour); break;
    case TO_BYTES: ((rgc_bytes *)stale)->data[99] = 0; break;
    default: ((rgc_values *)stale)->at[LARGE_LENGTH - 1].opaque = 1;
    }
    rgc_collect(p->t, RGC_YOUNG);
    fputs("the write was lost", stderr);
}

static void a_plain_write_through_a_stale_pointer_is_named_by_the_next_pause(void **state) {
    static const char *const names[TARGET_COUNT] = {
        "offset 12 of the stale 'box'", "offset 8 of the stale 'box'", "offset 107 of the stale 'rgc_bytes'",
        "offset 320000 of the stale 'rgc_values'"};
    static const rgc_collection collections[] = {RGC_YOUNG, RGC_CONCURRENT, RGC_FULL};
    for (size_t i = 0; i < TARGET_COUNT * COUNT_OF(collections) * 8; i++) {
        stale_write.is_old = i & 1, stale_write.is_dead = i & 2, stale_write.is_beside_pin = i & 4;
        stale_write.target = i / 8 % TARGET_COUNT, stale_write.collection = collections[i / 8 / TARGET_COUNT];
        commit(write_through_stale, state, "heap=16m verify=on");
        bool may_stay = !stale_write.is_dead && stale_write.collection != RGC_FULL &&
                        (stale_write.is_old || stale_write.target == TO_LARGE_VALUES);
        if ((may_stay && !said[0]) || strstr(said, "use-after-poison"))
            continue; /* AddressSanitizer is first */
        assert_contains(said, names[stale_write.target]);
        assert_contains(said, "was written after a collection");
    }
}

static void write_long_after(program *p) {
    hold_old_box(p);
    box *stale = held;
    for (size_t i = 0; i < 20; i++) item_new(p, 0);
    stale->count = 1;
    rgc_poll(p->t);
}

static void *write_after_a_safe_region(void *first) {
    program p = program_attach(first);
    box *stale = held;
    rgc_safe_region_enter(p.t);
    rgc_safe_region_leave(p.t);
    stale->count = 1;
    rgc_detach(p.t);
    return NULL;
}

static void write_on_another_thread(program *p) {
    hold_old_box(p);
    pthread_t writer;
    rgc_safe_region_enter(p->t);
    pthread_create(&writer, NULL, write_after_a_safe_region, p);
    pthread_join(writer, NULL);
}

static void a_pointer_to_an_old_object_goes_stale_under_stress(void **state) {
    void (*const mistakes[])(program *) = {write_long_after, write_on_another_thread};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        commit(mistakes[i], state, "heap=256m stress=1 verify=on");
        if (!strstr(said, "use-after-poison")) assert_contains(said, "offset 12 of the stale 'box'");
    }
}

static const char *called;

static void finalize_nothing(rgc_thread *t, void *object, void *context) {
    (void)t, (void)object, (void)context;
}

static void pass_stale(program *p) {
    hold_old_box(p);
    box *stale = held;
    rgc_poll(p->t);
    if (strstr(called, "rgc_hash")) rgc_hash(p->t, stale);
    if (strstr(called, "rgc_pin")) rgc_pin(p->t, stale);
    if (strstr(called, "rgc_handle_new")) rgc_handle_new(p->t, stale);
    if (strstr(called, "rgc_reference_new")) rgc_reference_new(p->t, RGC_WEAK, stale, NULL);
    if (strstr(called, "rgc_finalizer_add")) rgc_finalizer_add(p->t, stale, finalize_nothing, NULL);
    if (strstr(called, "rgc_monitor_enter")) rgc_monitor_enter(p->t, stale);
    if (strstr(called, "copied into")) rgc_copy(p->t, &stale->first, &held->first, 2);
    if (strstr(called, "copied from")) rgc_copy(p->t, &held->first, &stale->first, 2);
    if (strstr(called, "interned")) rgc_intern(p->t, &stale->count, sizeof stale->count);
}

static void a_stale_argument_is_named(void **state) {
    static const char *const calls[] = {"rgc_hash",          "rgc_pin",           "rgc_handle_new",
                                        "rgc_reference_new", "rgc_finalizer_add", "rgc_monitor_enter",
                                        "copied into",       "copied from",       "interned"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        called = calls[i];
        expect_fault(pass_stale, state, HUNTING, "stale 'box'", called);
    }
}

static void assign_without_barrier(program *p) {
    hold_old_box(p);
    item *young = item_new(p, 0);
    held->second.opaque = rgc_fast_reference(young);
    item_new(p, 0);
}

static void initialize_old_object(program *p) {
    hold_old_box(p);
    item *young = item_new(p, 0);
    rgc_init(p->t, &held->first, young);
    item_new(p, 0);
}

static void initialize_too_late(program *p) {
    hold(p, new_box(p));
    rgc_poll(p->t);
    rgc_init(p->t, &held->first, held);
}

/* Only a marking that is under way would miss the item, and only if it were still in use. */
static void clear_without_barrier(program *p) {
    hold_old_box(p);
    item *made = item_new(p, 0);
    rgc_store(p->t, &held->first, made);
    rgc_poll(p->t);
    held->first.opaque = 0;
    rgc_poll(p->t);
}

static void initialize_twice(program *p) {
    box *fresh = new_box(p);
    rgc_init(p->t, &fresh->second, fresh);
    rgc_init(p->t, &fresh->second, NULL);
}

static void a_store_without_its_barrier_is_named(void **state) {
    expect_fault(assign_without_barrier, state, HUNTING, "offset 8 of the 'box'", "without its barrier");
    expect_fault(initialize_old_object, state, HUNTING, "offset 4 of the 'box'", "without its barrier");
    expect_fault(clear_without_barrier, state, HUNTING, "offset 4 of the 'box'", "held the 'item'");
    expect_fault(initialize_too_late, state, HUNTING, "offset 4 of the 'box'", "only on the object just");
    expect_fault(initialize_twice, state, "", "offset 8 of the 'box'", "is not empty");
}

static void load_inside_safe_region(program *p) {
    box *object = new_box(p);
    rgc_safe_region_enter(p->t);
    rgc_load(p->t, &object->second);
}

static void store_inside_safe_region(program *p) {
    hold_old_box(p);
    rgc_safe_region_enter(p->t);
    rgc_store(p->t, &held->first, NULL);
}

static void allocate_inside_safe_region(program *p) {
    rgc_safe_region_enter(p->t);
    new_box(p);
}

static void an_access_inside_a_safe_region_is_named(void **state) {
    expect_fault(load_inside_safe_region, state, "", "offset 8 of the 'box'", "loaded from inside a safe");
    expect_fault(store_inside_safe_region, state, "", "offset 4 of the 'box'", "stored into inside a safe");
    expect_fault(allocate_inside_safe_region, state, "", "allocated", "inside a safe region");
}

static void load_empty_field_as_nonnull(program *p) {
    rgc_load_nonnull(p->t, &new_box(p)->second);
}

static void a_null_that_was_ruled_out_is_named(void **state) {
    expect_fault(load_empty_field_as_nonnull, state, "", "offset 8 of the 'box'", "holds NULL");
}

/* AddressSanitizer would move the variable off the stack. */
__attribute__((noinline, no_sanitize_address)) static void return_early(const program *p) {
    box *local = new_box(p);
    rgc_frame_enter(p->t);
    rgc_root(p->t, &local);
}

static void forget_to_leave(program *p) {
    return_early(p);
    rgc_poll(p->t);
}

static void leave_out_of_order(program *p) {
    rgc_frame outer = rgc_frame_enter(p->t);
    rgc_root(p->t, &held);
    rgc_frame inner = rgc_frame_enter(p->t);
    rgc_frame_leave(p->t, outer);
    rgc_frame_leave(p->t, inner);
}

static bool fill_the_roots(const program *p, crowd *all) {
    (void)all;
    rgc_frame first = rgc_frame_enter(p->t);
    rgc_roots_reserve(p->t, 5000000);
    rgc_frame_leave(p->t, rgc_frame_enter(p->t));
    rgc_frame_leave(p->t, first);
    for (int i = 0; i < 5000000; i++) rgc_root(p->t, &held);
    return true;
}

/* On a small stack, which is soon done. */
static void root_for_ever(program *p) {
    crowd_run_with_stack(p, 256 * KIB, fill_the_roots);
}

static void root_the_object(program *p) {
    rgc_root(p->t, new_box(p));
}

static void an_unbalanced_frame_is_named(void **state) {
    expect_fault(forget_to_leave, state, "", "held 'box'", "without rgc_frame_leave");
    expect_fault(leave_out_of_order, state, "", "rgc_frame_leave", "left already");
    expect_fault(root_for_ever, state, "", "stack of roots is full", "rgc_roots_reserve");
    expect_fault(root_the_object, state, "", "offset 0 of the 'box'", "address of a variable");
}

static void leave_out_a_field(program *p) {
    hold(p, rgc_new(p->t, define_box(p, sizeof(box), 1)));
    item *child = item_new(p, 0);
    rgc_store(p->t, &held->second, child);
    item_new(p, 0);
    rgc_load(p->t, &held->second);
}

static void list_a_number(program *p) {
    hold(p, rgc_new(p->t, define_box(p, sizeof(box), 3)));
    held->count = 7;
    item_new(p, 0);
}

static void understate_the_size(program *p) {
    hold(p, rgc_new(p->t, define_box(p, offsetof(box, second), 1)));
    new_box(p);
    held->second.opaque = UINT32_MAX;
    rgc_collect(p->t, RGC_YOUNG);
}

static void overrun_the_newest_object(program *p) {
    box *newest = rgc_new(p->t, define_box(p, offsetof(box, second), 1));
    newest->count = 1;
    rgc_poll(p->t);
}

static void a_bad_layout_is_named(void **state) {
    expect_fault(overrun_the_newest_object, state, HUNTING, "offset 12 of the 'box'", "size too small");
    expect_fault(leave_out_a_field, state, HUNTING, "offset 8 of the 'box'", "does not list this field");
    expect_fault(list_a_number, state, HUNTING, "offset 12 of the 'box'", "holds no reference");
    expect_fault(understate_the_size, state, "verify=on", "offset 8 of the 'box'", "size too small");
}

static void write_to_parked_range(program *p) {
    static rgc_value values[2];
    static rgc_range range = {values, values + 2, {0}};
    rgc_range_add(p->t, &range);
    rgc_range_park(p->t, &range);
    values[1] = (uintptr_t)new_box(p);
    item_new(p, 0);
}

static void a_write_to_a_parked_range_is_named(void **state) {
    expect_fault(write_to_parked_range, state, HUNTING, "value 1 of a range has got a 'box'", "parked");
}

static void *poll_for_another(void *t) {
    rgc_poll(t);
    return NULL;
}

static void lend_the_thread(program *p) {
    pthread_t borrower;
    pthread_create(&borrower, NULL, poll_for_another, p->t);
    pthread_join(borrower, NULL);
}

static void a_borrowed_thread_is_named(void **state) {
    expect_fault(lend_the_thread, state, "", "has used the rgc_thread of thread", "detached");
}

static void leave_quietly(const char *message, void *context) {
    fprintf(stderr, "%s%s", (const char *)context, message);
    _exit(3);
}

static void handle_own_fault(program *p) {
    rgc_on_fault(p->heap, leave_quietly, "handled: ");
    initialize_twice(p);
}

static void a_handler_gets_the_message_instead_of_stderr(void **state) {
    assert_int_equal(WEXITSTATUS(commit(handle_own_fault, state, "")), 3);
    assert_ptr_equal(strstr(said, "handled: the field at offset 8"), said);
}

static void *collect_as_a_guest(void *heap) {
    rgc_collect(rgc_attach(heap), RGC_YOUNG);
    return NULL;
}

/* Blocks outside a safe region until the warning has been written, and passes it on. */
static void hold_up_a_pause(program *p) {
    int ends[2], parent = dup(STDERR_FILENO);
    if (pipe(ends) != 0) return;
    dup2(ends[1], STDERR_FILENO);
    pthread_t guest;
    pthread_create(&guest, NULL, collect_as_a_guest, p->heap);
    char warning[512];
    dprintf(parent, "%.*s", (int)read(ends[0], warning, sizeof warning), warning);
    rgc_safe_region_enter(p->t);
    pthread_join(guest, NULL);
}

static void a_late_thread_is_named_on_stderr_when_verifying(void **state) {
    assert_int_equal(commit(hold_up_a_pause, state, "verify=on"), 0);
    assert_contains(said, "rgc: warning: thread ");
    assert_contains(said, "has not reached a safepoint");
}

/* Every checked call, used rightly, through enough collections for a cycle and a compaction. */
static void behave(program *p) {
    rgc_values *values = NULL;
    rgc_value last = 0;
    rgc_frame frame = rgc_frame_enter(p->t);
    rgc_root(p->t, &values);
    rgc_root_value(p->t, &last);
    values = rgc_new_values(p->t, 8);
    rgc_init_value(p->t, &values->at[0], (uintptr_t)&said);
    for (size_t i = 0; i < 200; i++) {
        box *fresh = new_box(p);
        rgc_init(p->t, &fresh->first, (void *)last);
        rgc_cas(p->t, &fresh->second, NULL, rgc_load(p->t, &fresh->first));
        rgc_store_value(p->t, &values->at[i % 8], last = (uintptr_t)fresh);
        rgc_cas_value(p->t, &values->at[7], rgc_load_value(p->t, &values->at[7]), last + 1);
        rgc_copy_values(p->t, &values->at[1], &values->at[2], 3);
        rgc_poll(p->t);
    }
    rgc_frame_leave(p->t, frame);
}

static void a_correct_program_hears_nothing(void **state) {
    assert_int_equal(commit(behave, state, HUNTING), 0);
    assert_string_equal(said, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(a_forgotten_root_is_named),
        UNDER_EACH_COLLECTOR(a_forgotten_root_is_named_by_the_verifier_alone),
        UNDER_EACH_COLLECTOR(a_plain_write_through_a_stale_pointer_is_named_by_the_next_pause),
        UNDER_EACH_COLLECTOR(a_pointer_to_an_old_object_goes_stale_under_stress),
        UNDER_EACH_COLLECTOR(a_stale_argument_is_named),
        UNDER_EACH_COLLECTOR(a_store_without_its_barrier_is_named),
        UNDER_EACH_COLLECTOR(an_access_inside_a_safe_region_is_named),
        UNDER_EACH_COLLECTOR(a_bad_layout_is_named),
        UNDER_EACH_COLLECTOR(a_correct_program_hears_nothing),
        UNDER_COLLECTOR(a_null_that_was_ruled_out_is_named, "g1"),
        UNDER_COLLECTOR(an_unbalanced_frame_is_named, "g1"),
        UNDER_COLLECTOR(a_write_to_a_parked_range_is_named, "g1"),
        UNDER_COLLECTOR(a_borrowed_thread_is_named, "g1"),
        UNDER_COLLECTOR(a_handler_gets_the_message_instead_of_stderr, "g1"),
        UNDER_COLLECTOR(a_late_thread_is_named_on_stderr_when_verifying, "g1"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
