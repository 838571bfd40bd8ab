/* The life of a machine, its errors, and the building of lists and strings. */
#include "examples/scheme/machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/printer.h"
#include "examples/scheme/program.h"

machine *machine_new(rgc_thread *creator) {
    machine *m = calloc(1, sizeof *m);
    if (!m) return NULL;
    /* Only calls check the stack. Between two, no instruction runs twice, and each pushes at most
     * one value. */
    m->stack.begin = m->stack.end = malloc((STACK_VALUES + MAX_CODE_WORDS) * sizeof(value));
    if (!m->stack.begin) return free(m), NULL;
    rgc_range_add(creator, &m->stack);
    return m;
}

void machine_start(machine *m, rgc_thread *t) {
    m->t = t;
    m->roots = rgc_frame_enter(t);
    rgc_root(t, &m->frame);
}

void machine_free(machine *m, rgc_thread *t) {
    if (m->t) rgc_frame_leave(t, m->roots);
    rgc_range_remove(t, &m->stack);
    free(m->stack.begin);
    free(m);
}

/* The prelude has no lines, so an error in it is laid to the nearest caller that has. */
static unsigned failing_line(const machine *m) {
    if (!m->pc) return m->line;
    unsigned line = line_before(m->pc);
    for (const value *slot = m->stack.end; !line && slot-- > m->stack.begin;)
        if (tag_of(*slot) == TAG_CONSTANT && *slot > UNSPECIFIED) line = line_before(address_of(*slot));
    return line;
}

void raise_error(machine *m, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(m->message, sizeof m->message, format, arguments);
    va_end(arguments);
    if (m->on_error) longjmp(*m->on_error, 1);
    unsigned line = failing_line(m);
    rgc_safe_region_enter(m->t);
    fflush(stdout);
    fprintf(stderr, "%s:%u: %s\n", program.path, line, m->message);
    exit(EXIT_FAILURE);
}

void raise_expected(machine *m, const char *what, value got) {
    char text[MAX_MESSAGE_BYTES / 2];
    raise_error(m, "expected %s, but got %s", what, describe(m, &got, 1, false, text, sizeof text));
}

void nest(machine *m) {
    if (++m->nesting > MAX_NESTING) raise_error(m, "nested more than %d deep", MAX_NESTING);
}

void unnest(machine *m) {
    m->nesting--;
}

void push(machine *m, value v) {
    if (m->stack.end >= m->stack.begin + STACK_VALUES) raise_error(m, "stack overflow");
    *m->stack.end++ = v;
}

void fold_list(machine *m, const value *first) {
    for (; m->stack.end > first + 1; m->stack.end--) m->stack.end[-2] = cons(m, m->stack.end - 2);
}

value string_new(machine *m, const char *bytes, size_t length) {
    string *made = allocated(m, rgc_new_tailed(m->t, types.string, length));
    memcpy(made->data, bytes, length);
    return tagged(made, TAG_OBJECT);
}
