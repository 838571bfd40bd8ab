/* From lists to instructions: compiler.c has variables and calls, and forms.c the special forms.
 *
 * The compiler never allocates in the heap, so nothing moves while it runs, and it needs no roots. */
#pragma once

#include "examples/scheme/program.h"

/* Code that evaluates the form at top level, and halts. */
const intptr_t *compile_top_level(machine *m, value form);

enum { MAX_VISIBLE_VARIABLES = 4096 };

typedef struct {
    value name;
    unsigned depth, index;
} local;

typedef struct {
    machine *m;
    unsigned depth; /* of scopes; 0 at top level */
    size_t count;   /* of variables in all open scopes */
    local variables[MAX_VISIBLE_VARIABLES];
} compiler;

/* Each gets the list after its keyword. `is_tail` says that the procedure returns the form's value. */
typedef struct {
    const char *keyword;
    void (*compile)(compiler *c, value operands, bool is_tail);
    size_t min_operands, max_operands;
} special_form;

/* NULL unless the head is a keyword that no variable hides. */
const special_form *special_form_of(const compiler *c, value head);

void compile(compiler *c, value form, bool is_tail);
void compile_constant(compiler *c, value constant);

/* Stores the value on top of the stack in a variable. */
void compile_assignment(compiler *c, value name);

/* A scope becomes one frame. Closing it gives that frame's length. */
void scope_open(compiler *c);
void scope_add(compiler *c, value name);
size_t scope_close(compiler *c);

/* The innermost variable of that name, or NULL. */
const local *find_local(const compiler *c, value name);

/* From now on, code looks the global up, and does not take it for a primitive. */
void forget_built_in(compiler *c, value name);

/* Raises an error unless the form is a list of such a length, which it returns. */
size_t expect_list(compiler *c, value form, size_t least, size_t most, const char *what);
