/* Compiles the special forms. */
#include <string.h>

#include "examples/scheme/compiler.h"

static value first(const compiler *c, value list) {
    return car(c->m, list);
}

static value rest(const compiler *c, value list) {
    return cdr(c->m, list);
}

static value second(const compiler *c, value list) {
    return first(c, rest(c, list));
}

static bool is_keyword(const compiler *c, value v, const char *keyword) {
    const rgc_bytes *name = address_of(v);
    return is_symbol(v) && name->length == strlen(keyword) &&
           memcmp(name->data, keyword, name->length) == 0 && !find_local(c, v);
}

/* Emits a jump whose target comes later. Jumps to one target are chained through their operands. */
static intptr_t *jump(compiler *c, opcode op, const intptr_t *earlier_jumps) {
    emit(c->m, op);
    return emit(c->m, (intptr_t)earlier_jumps);
}

static void land(intptr_t *jumps) {
    for (intptr_t *earlier; jumps; jumps = earlier) {
        earlier = (intptr_t *)*jumps;
        *jumps = (intptr_t)(program.code + program.code_words);
    }
}

static void compile_begin(compiler *c, value forms, bool is_tail) {
    if (forms == NIL) compile_constant(c, UNSPECIFIED);
    for (; forms != NIL; forms = rest(c, forms)) {
        bool is_last = rest(c, forms) == NIL;
        compile(c, first(c, forms), is_tail && is_last);
        if (!is_last) emit(c->m, OP_POP);
    }
}

static void compile_quote(compiler *c, value operands, bool is_tail) {
    (void)is_tail;
    compile_constant(c, first(c, operands));
}

/* Ends a branch that is not the last. */
static intptr_t *leave_branch(compiler *c, const intptr_t *earlier_jumps, bool is_tail) {
    if (is_tail) emit(c->m, OP_RETURN);
    return is_tail ? (intptr_t *)earlier_jumps : jump(c, OP_JUMP, earlier_jumps);
}

static void compile_if(compiler *c, value operands, bool is_tail) {
    compile(c, first(c, operands), false);
    intptr_t *to_else = jump(c, OP_JUMP_IF_FALSE, NULL);
    compile(c, second(c, operands), is_tail);
    intptr_t *to_end = leave_branch(c, NULL, is_tail);
    land(to_else);
    compile_begin(c, rest(c, rest(c, operands)), is_tail);
    land(to_end);
}

/* (test form...) */
static intptr_t *compile_clause(compiler *c, value clause, intptr_t *to_end, bool is_tail) {
    compile(c, first(c, clause), false);
    if (rest(c, clause) == NIL) return jump(c, OP_OR, to_end);
    intptr_t *to_next = jump(c, OP_JUMP_IF_FALSE, NULL);
    compile_begin(c, rest(c, clause), is_tail);
    to_end = leave_branch(c, to_end, is_tail);
    land(to_next);
    return to_end;
}

static void compile_when(compiler *c, value operands, bool is_tail) {
    intptr_t *to_end = compile_clause(c, operands, NULL, is_tail);
    compile_constant(c, UNSPECIFIED);
    land(to_end);
}

static void compile_cond(compiler *c, value clauses, bool is_tail) {
    intptr_t *to_end = NULL;
    value otherwise = NIL;
    for (; clauses != NIL; clauses = rest(c, clauses)) {
        value clause = first(c, clauses);
        expect_list(c, clause, 1, ANY_COUNT, "clause");
        if (!is_keyword(c, first(c, clause), "else"))
            to_end = compile_clause(c, clause, to_end, is_tail);
        else if (rest(c, clauses) == NIL)
            otherwise = rest(c, clause);
        else
            raise_error(c->m, "else must be the last clause");
    }
    compile_begin(c, otherwise, is_tail);
    land(to_end);
}

static void compile_junction(compiler *c, value forms, opcode op, bool is_tail) {
    intptr_t *to_end = NULL;
    if (forms == NIL) compile_constant(c, boolean(op == OP_AND));
    for (; forms != NIL; forms = rest(c, forms)) {
        bool is_last = rest(c, forms) == NIL;
        compile(c, first(c, forms), is_tail && is_last);
        if (!is_last) to_end = jump(c, op, to_end);
    }
    land(to_end);
}

static void compile_and(compiler *c, value forms, bool is_tail) {
    compile_junction(c, forms, OP_AND, is_tail);
}

static void compile_or(compiler *c, value forms, bool is_tail) {
    compile_junction(c, forms, OP_OR, is_tail);
}

static value defined_name(const compiler *c, value operands) {
    value target = first(c, operands);
    return is_pair(target) ? first(c, target) : target;
}

/* The definitions of a body join the open scope first, so that they can refer to each other. */
static void compile_body(compiler *c, value body, bool is_tail) {
    for (value forms = body; forms != NIL; forms = rest(c, forms)) {
        value form = first(c, forms);
        if (is_pair(form) && is_keyword(c, first(c, form), "define") && is_pair(rest(c, form)))
            scope_add(c, defined_name(c, rest(c, form)));
    }
    compile_begin(c, body, is_tail);
}

/* With `are_bindings`, each parameter is the first of a list, as in a named let. */
static void compile_procedure(compiler *c, value parameters, bool are_bindings, value body) {
    intptr_t *to_end = jump(c, OP_CLOSURE, NULL), *header = to_end + 1;
    for (int word = 0; word < PROCEDURE_BODY; word++) emit(c->m, 0);
    scope_open(c);
    for (; is_pair(parameters); parameters = rest(c, parameters), header[PROCEDURE_REQUIRED]++)
        scope_add(c, are_bindings ? first(c, first(c, parameters)) : first(c, parameters));
    header[PROCEDURE_HAS_REST] = parameters != NIL;
    if (parameters != NIL) scope_add(c, parameters);
    compile_body(c, body, true);
    emit(c->m, OP_RETURN);
    header[PROCEDURE_FRAME_LENGTH] = (intptr_t)scope_close(c);
    land(to_end);
}

static void compile_lambda(compiler *c, value operands, bool is_tail) {
    (void)is_tail;
    compile_procedure(c, first(c, operands), false, rest(c, operands));
}

static void compile_define(compiler *c, value operands, bool is_tail) {
    (void)is_tail;
    value target = first(c, operands), name = defined_name(c, operands);
    const local *variable = find_local(c, name);
    if (c->depth && (!variable || variable->depth != c->depth))
        raise_error(c->m, "a definition belongs at top level, or directly in a body");
    forget_built_in(c, name);
    if (is_pair(target)) {
        compile_procedure(c, rest(c, target), false, rest(c, operands));
    } else {
        expect_list(c, operands, 2, 2, "define");
        compile(c, second(c, operands), false);
    }
    compile_assignment(c, name);
}

/* A global is read first, which fails if it is not defined. */
static void compile_set(compiler *c, value operands, bool is_tail) {
    (void)is_tail;
    value name = first(c, operands);
    forget_built_in(c, name);
    if (!find_local(c, name)) compile(c, name, false), emit(c->m, OP_POP);
    compile(c, second(c, operands), false);
    compile_assignment(c, name);
}

/* Pushes the value of each (name form), and counts them. */
static size_t compile_initial_values(compiler *c, value bindings) {
    size_t count = expect_list(c, bindings, 0, ANY_COUNT, "bindings");
    for (; bindings != NIL; bindings = rest(c, bindings)) {
        expect_list(c, first(c, bindings), 2, 2, "binding");
        compile(c, second(c, first(c, bindings)), false);
    }
    return count;
}

/* Opens a scope that takes `count` values from the stack. Returns where its frame's length belongs. */
static intptr_t *enter(compiler *c, size_t count) {
    scope_open(c);
    emit(c->m, OP_ENTER);
    emit(c->m, (intptr_t)count);
    return emit(c->m, 0);
}

static void leave(compiler *c, intptr_t *frame_length) {
    *frame_length = (intptr_t)scope_close(c);
    emit(c->m, OP_LEAVE);
}

static void compile_named_let(compiler *c, value name, value operands, bool is_tail) {
    expect_list(c, operands, 2, ANY_COUNT, "let");
    size_t count = compile_initial_values(c, first(c, operands));
    intptr_t *frame_length = enter(c, 0);
    scope_add(c, name);
    compile_procedure(c, first(c, operands), true, rest(c, operands));
    compile_assignment(c, name);
    emit(c->m, OP_POP);
    compile(c, name, false);
    leave(c, frame_length);
    emit(c->m, is_tail ? OP_TAIL_CALL : OP_CALL);
    emit(c->m, (intptr_t)count);
}

static void compile_let(compiler *c, value operands, bool is_tail) {
    value bindings = first(c, operands);
    if (is_symbol(bindings)) {
        compile_named_let(c, bindings, rest(c, operands), is_tail);
        return;
    }
    intptr_t *frame_length = enter(c, compile_initial_values(c, bindings));
    for (; bindings != NIL; bindings = rest(c, bindings)) scope_add(c, first(c, first(c, bindings)));
    compile_body(c, rest(c, operands), is_tail);
    leave(c, frame_length);
}

static void compile_let_star(compiler *c, value operands, bool is_tail) {
    expect_list(c, first(c, operands), 0, ANY_COUNT, "bindings");
    intptr_t *frame_length = enter(c, 0);
    for (value bindings = first(c, operands); bindings != NIL; bindings = rest(c, bindings)) {
        value binding = first(c, bindings);
        expect_list(c, binding, 2, 2, "binding");
        compile(c, second(c, binding), false);
        scope_add(c, first(c, binding));
        compile_assignment(c, first(c, binding));
        emit(c->m, OP_POP);
    }
    compile_body(c, rest(c, operands), is_tail);
    leave(c, frame_length);
}

const special_form *special_form_of(const compiler *c, value head) {
    static const special_form forms[] = {
        {"quote", compile_quote, 1, 1},           {"if", compile_if, 2, 3},
        {"define", compile_define, 2, ANY_COUNT}, {"set!", compile_set, 2, 2},
        {"lambda", compile_lambda, 2, ANY_COUNT}, {"let", compile_let, 2, ANY_COUNT},
        {"let*", compile_let_star, 2, ANY_COUNT}, {"begin", compile_begin, 0, ANY_COUNT},
        {"cond", compile_cond, 1, ANY_COUNT},     {"when", compile_when, 2, ANY_COUNT},
        {"and", compile_and, 0, ANY_COUNT},       {"or", compile_or, 0, ANY_COUNT}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (is_keyword(c, head, forms[i].keyword)) return &forms[i];
    return NULL;
}
