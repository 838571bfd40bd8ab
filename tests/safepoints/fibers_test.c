/* The C stacks of fibers, as conservative roots. They are switched by swapcontext, which musl lacks. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/herd.h"
#include "tests/support/scratch.h"

enum { STACK_BYTES = 256 << 10 };

static void a_stack_that_never_ran_keeps_nothing(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    herd *all = herd_new(&p);
    rgc_stack *declared = rgc_stack_add(p.t, all->homes, sizeof all->homes);
    assert_non_null(declared);
    herd_release(&p, all);
    wipe_stack();
    collect_every_way(&p);
    assert_in_range(herd_alive(&p, all), 0, A_FEW);
    free(all);
    rgc_heap_destroy(p.heap);
}

#ifdef __GLIBC__
#include <ucontext.h>

/* ThreadSanitizer keeps a record of calls for each stack. */
void *__tsan_get_current_fiber(void) __attribute__((weak));
void *__tsan_create_fiber(unsigned flags) __attribute__((weak));
void __tsan_destroy_fiber(void *fiber) __attribute__((weak));
void __tsan_switch_to_fiber(void *fiber, unsigned flags) __attribute__((weak));

/* It lies in malloc's memory, so no pause reads the registers that swapcontext saves. */
typedef struct fiber {
    ucontext_t context;
    void *memory, *sanitizer_record;
    rgc_stack *stack;
    const program *p;      /* of the thread that runs it */
    struct fiber *resumer; /* a thread's own stack is a fiber without memory */
    void (*body)(struct fiber *self);
    herd *all;
    size_t result;
} fiber;

static fiber *starting;

static void jump(void *context) {
    fiber **ends = context, *from = ends[0], *to = ends[1];
    if (__tsan_switch_to_fiber) {
        from->sanitizer_record = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(to->sanitizer_record, 0);
    }
    swapcontext(&from->context, &to->context);
}

static void yield(fiber *self) {
    rgc_stack_switch(self->p->t, self->resumer->stack, jump, (fiber *[]){self, self->resumer});
}

static void resume_from(fiber *from, const program *p, fiber *to) {
    to->p = p, to->resumer = from, starting = to;
    rgc_stack_switch(p->t, to->stack, jump, (fiber *[]){from, to});
}

static void resume(const program *p, fiber *to) {
    fiber *own = calloc(1, sizeof *own);
    resume_from(own, p, to);
    free(own);
}

static void fiber_main(void) {
    fiber *self = starting;
    self->body(self);
    yield(self);
}

static fiber *fiber_new(const program *p, void (*body)(fiber *self)) {
    fiber *made = calloc(1, sizeof *made);
    assert_non_null(made);
    made->body = body, made->memory = calloc(1, STACK_BYTES);
    assert_non_null(made->stack = rgc_stack_add(p->t, made->memory, STACK_BYTES));
    if (__tsan_create_fiber) made->sanitizer_record = __tsan_create_fiber(0);
    getcontext(&made->context);
    made->context.uc_stack = (stack_t){.ss_sp = made->memory, .ss_size = STACK_BYTES};
    makecontext(&made->context, fiber_main, 0);
    return made;
}

static void fiber_free(const program *p, fiber *ended) {
    rgc_stack_remove(p->t, ended->stack);
    if (__tsan_destroy_fiber) __tsan_destroy_fiber(ended->sanitizer_record);
    free(ended->memory);
    free(ended);
}

/* Collects on its own stack, and leaves the others a turn before it counts. */
static void hold_a_herd(fiber *self) {
    item *volatile words[HERD_SIZE];
    herd_hand_over(self->p, self->all, words);
    collect_and_overwrite(self->p);
    yield(self);
    collect_and_overwrite(self->p);
    self->result = words[0] ? herd_at_home(self->p, self->all) : 0;
}

static fiber *start_holder(const program *p) {
    fiber *holder = fiber_new(p, hold_a_herd);
    holder->all = herd_new(p);
    resume(p, holder);
    return holder;
}

static void assert_holder_ends_well(const program *p, fiber *holder) {
    assert_int_equal(holder->result, HERD_SIZE);
    free(holder->all);
    fiber_free(p, holder);
}

static void running_and_suspended_stacks_are_roots(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    herd *own = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, own, words);
    fiber *holders[3];
    for (size_t i = 0; i < COUNT_OF(holders); i++) holders[i] = start_holder(&p);
    collect_and_overwrite(&p);
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        resume(&p, holders[i]), assert_holder_ends_well(&p, holders[i]);
    assert_int_equal(herd_at_home(&p, own), HERD_SIZE);
    assert_ptr_equal(words[0], own->homes[0]);
    free(own);
    rgc_heap_destroy(p.heap);
}

static void a_removed_stack_keeps_nothing(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    fiber *holder = start_holder(&p);
    herd *all = holder->all;
    fiber_free(&p, holder);
    wipe_stack();
    collect_every_way(&p);
    assert_in_range(herd_alive(&p, all), 0, A_FEW);
    free(all);
    rgc_heap_destroy(p.heap);
}

static bool resume_once(const program *p, crowd *others) {
    resume(p, others->context);
    return true;
}

static void a_fiber_outlives_its_thread_and_goes_on_in_another(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    fiber *holder = fiber_new(&p, hold_a_herd);
    holder->all = herd_new(&p);
    crowd_run(&p, 1, resume_once, holder);
    collect_and_overwrite(&p);
    resume(&p, holder);
    assert_holder_ends_well(&p, holder);
    rgc_heap_destroy(p.heap);
}

static bool collect_once(const program *p, crowd *others) {
    (void)others;
    collect_and_overwrite(p);
    return true;
}

static void block_holding(fiber *self) {
    item *volatile words[HERD_SIZE];
    herd_hand_over(self->p, self->all, words);
    crowd_run(self->p, 1, collect_once, NULL);
    self->result = words[0] ? herd_at_home(self->p, self->all) : 0;
}

static void a_fiber_may_enter_a_safe_region(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    item *volatile own = item_new(&p, 1);
    fiber *holder = fiber_new(&p, block_holding);
    holder->all = herd_new(&p);
    resume(&p, holder);
    assert_holder_ends_well(&p, holder);
    assert_int_equal(items_count(&p, own), 1);
    rgc_heap_destroy(p.heap);
}

enum { TURNS = 8 };

/* Its chain is in a register as it yields, if the compiler likes. */
static void build_in_turns(fiber *self) {
    item *chain = NULL;
    for (uint32_t number = 1; number <= TURNS; number++) {
        item *first = item_new(self->p, number);
        rgc_init(self->p->t, &first->next, chain);
        chain = first;
        yield(self);
    }
    self->result = items_count(self->p, chain);
}

static void run_builders(fiber *self) {
    fiber *builders[4];
    for (size_t i = 0; i < COUNT_OF(builders); i++) builders[i] = fiber_new(self->p, build_in_turns);
    for (size_t turn = 0; turn <= TURNS; turn++)
        for (size_t i = 0; i < COUNT_OF(builders); i++) resume_from(self, self->p, builders[i]);
    for (size_t i = 0; i < COUNT_OF(builders); i++) {
        self->result += builders[i]->result;
        fiber_free(self->p, builders[i]);
    }
}

static void fibers_resume_each_other_under_stress(void **state) {
    program p = program_start_under(state, CONSERVATIVE "stress=1");
    fiber *scheduler = fiber_new(&p, run_builders);
    resume(&p, scheduler);
    assert_int_equal(scheduler->result, 4 * TURNS);
    fiber_free(&p, scheduler);
    rgc_heap_destroy(p.heap);
}

static void a_child_keeps_the_suspended_fibers(void **state) {
    program p = program_start_under(state, CONSERVATIVE "workers=1");
    fiber *holder = start_holder(&p);
    pid_t child = child_start();
    collect_and_overwrite(&p);
    if (!child) child_end(herd_at_home(&p, holder->all) == HERD_SIZE);
    resume(&p, holder);
    assert_true(child_wait(child));
    assert_holder_ends_well(&p, holder);
    rgc_heap_destroy(p.heap);
}

/* Runs the body on a stack that the heap has not heard of. The body ends the process. */
static void run_undeclared(const program *p, void (*body)(fiber *self), bool is_attached) {
    fiber *stray = starting = fiber_new(p, body);
    rgc_stack_remove(p->t, stray->stack);
    if (!is_attached) rgc_detach(p->t);
    stray->p = p;
    static fiber own;
    jump((fiber *[]){&own, stray});
}

static void attach_and_end(fiber *self) {
    bool is_refused = !rgc_attach(self->p->heap);
    fputs(rgc_last_error(), stderr);
    child_end(is_refused);
}

static void attaching_on_an_undeclared_stack_is_refused(void **state) {
    heard_child child = child_start_heard();
    if (!child.id) {
        program p = program_start_under(state, CONSERVATIVE);
        run_undeclared(&p, attach_and_end, false);
    }
    char said[4096];
    assert_int_equal(child_wait_heard(child, said, sizeof said), 0);
    assert_contains(said, "its own stack");
}

static void collect_and_end(fiber *self) {
    rgc_collect(self->p->t, RGC_YOUNG);
    child_end(false);
}

static void tell_and_end(const char *message, void *context) {
    (void)context;
    fputs(message, stderr);
    child_end(true);
}

static void a_pause_on_an_undeclared_stack_is_a_fault(void **state) {
    heard_child child = child_start_heard();
    if (!child.id) {
        program p = program_start_under(state, "roots=conservative heap=8m");
        rgc_on_fault(p.heap, tell_and_end, NULL);
        run_undeclared(&p, collect_and_end, true);
    }
    char said[4096];
    assert_int_equal(child_wait_heard(child, said, sizeof said), 0);
    assert_contains(said, "rgc_stack_add");
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
#ifdef __GLIBC__
        UNDER_EACH_COLLECTOR(running_and_suspended_stacks_are_roots),
        UNDER_EACH_COLLECTOR(a_removed_stack_keeps_nothing),
        UNDER_EACH_COLLECTOR(a_fiber_outlives_its_thread_and_goes_on_in_another),
        UNDER_EACH_COLLECTOR(a_fiber_may_enter_a_safe_region),
        UNDER_EACH_COLLECTOR(fibers_resume_each_other_under_stress),
        UNDER_EACH_COLLECTOR(a_child_keeps_the_suspended_fibers),
        UNDER_EACH_COLLECTOR(attaching_on_an_undeclared_stack_is_refused),
        UNDER_EACH_COLLECTOR(a_pause_on_an_undeclared_stack_is_a_fault),
#endif
        UNDER_EACH_COLLECTOR(a_stack_that_never_ran_keeps_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
