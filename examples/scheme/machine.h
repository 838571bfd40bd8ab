/* One thread's state: its operand stack, which is a root range, and where its errors go.
 *
 * Invariant (rooted): whatever is needed after a call that may move objects lies on the operand stack. So
 * functions that allocate take their operands there, and hardly any C variable has to be a root. */
#pragma once

#include <setjmp.h>

#include "examples/scheme/values.h"

enum { STACK_VALUES = 1 << 22, MAX_NESTING = 1000, MAX_MESSAGE_BYTES = 400 };

typedef struct {
    rgc_thread *t;
    rgc_range stack;    /* `end` is its top */
    rgc_values *frame;  /* of the innermost scope; a local root */
    const intptr_t *pc; /* just after the instruction that is running; NULL while reading or compiling */
    unsigned line;      /* that is being read or compiled */
    unsigned nesting;   /* of recursive C functions */
    rgc_frame roots;    /* as they were before `frame` joined them */
    jmp_buf *on_error;  /* NULL ends the process */
    char message[MAX_MESSAGE_BYTES];
} machine;

/* The stack is a root from here on. NULL without memory. */
machine *machine_new(rgc_thread *creator);

/* On the thread that will run the machine. */
void machine_start(machine *m, rgc_thread *t);
void machine_free(machine *m, rgc_thread *t);

_Noreturn void raise_error(machine *m, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "expected a pair, but got 5" */
_Noreturn void raise_expected(machine *m, const char *what, value got);

/* Around each level of recursion in C, so that its stack cannot overflow. */
void nest(machine *m);
void unnest(machine *m);

void push(machine *m, value v);

static inline value pop(machine *m) {
    return *--m->stack.end;
}

/* Turns the failure of a call to the library into an error. */
static inline void require(machine *m, bool succeeded) {
    if (__builtin_expect(!succeeded, 0)) raise_error(m, "%s", rgc_last_error());
}

static inline void *allocated(machine *m, void *object) {
    require(m, object != NULL);
    return object;
}

static inline value car(const machine *m, value v) {
    return rgc_load_value(m->t, &pair_of(v)->car);
}

static inline value cdr(const machine *m, value v) {
    return rgc_load_value(m->t, &pair_of(v)->cdr);
}

/* Of two neighbours on the stack, which are read only after the allocation. */
static inline value cons(machine *m, const value *operands) {
    pair *made = allocated(m, rgc_new(m->t, types.pair));
    rgc_init_value(m->t, &made->car, operands[0]);
    rgc_init_value(m->t, &made->cdr, operands[1]);
    return tagged(made, TAG_PAIR);
}

/* Replaces the values from `first` up by a list of them, which ends in the topmost. */
void fold_list(machine *m, const value *first);

/* The bytes lie outside the heap. */
value string_new(machine *m, const char *bytes, size_t length);
