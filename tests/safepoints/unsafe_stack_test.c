/* The locals that SafeStack moves off the stack. The test stands in for its runtime, so that any compiler
 * will do. */
#include "tests/support/program.h"

enum { UNSAFE_WORDS = 4, NUMBER = 77 };

static _Thread_local void *unsafe_stack[UNSAFE_WORDS];
static _Thread_local size_t unsafe_depth;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__get_unsafe_stack_ptr(void);
void *__get_unsafe_stack_top(void);

void *__get_unsafe_stack_ptr(void) {
    return unsafe_stack + UNSAFE_WORDS - unsafe_depth;
}

void *__get_unsafe_stack_top(void) {
    return unsafe_stack + UNSAFE_WORDS;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void visit_a_copy(rgc_visitor *visitor, void *object) {
    void **variable = &unsafe_stack[UNSAFE_WORDS - ++unsafe_depth];
    *variable = object;
    rgc_visit(visitor, variable);
    *variable = NULL;
    unsafe_depth--;
}

static void a_variable_of_the_callback_keeps_its_object_in_place(void **state) {
    program p = program_start_under(state, "heap=8m");
    item *held = item_new(&p, NUMBER);
    assert_true(rgc_root_callback_add(p.t, visit_a_copy, held));
    collect_every_way(&p);
    assert_ptr_equal(rgc_base_of(p.t, held), held);
    assert_int_equal(held->number, NUMBER);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(a_variable_of_the_callback_keeps_its_object_in_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
