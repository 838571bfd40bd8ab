/* Compiles constants, variables and calls, and keeps track of scopes. */
#include "examples/scheme/compiler.h"

size_t expect_list(compiler *c, value form, size_t least, size_t most, const char *what) {
    size_t length = 0;
    value rest = form;
    for (; is_pair(rest); rest = cdr(c->m, rest)) length++;
    if (rest != NIL || length < least || length > most) raise_error(c->m, "malformed %s", what);
    return length;
}

static const rgc_bytes *expect_name(compiler *c, value name) {
    if (!is_symbol(name)) raise_expected(c->m, "a name", name);
    return address_of(name);
}

void scope_open(compiler *c) {
    c->depth++;
}

/* A frame's first element is its parent. */
static unsigned frame_length(const compiler *c) {
    bool has_variables = c->count && c->variables[c->count - 1].depth == c->depth;
    return has_variables ? c->variables[c->count - 1].index + 1 : 1;
}

void scope_add(compiler *c, value name) {
    expect_name(c, name);
    if (c->count == MAX_VISIBLE_VARIABLES)
        raise_error(c->m, "more than %d variables are in scope", MAX_VISIBLE_VARIABLES);
    c->variables[c->count] = (local){name, c->depth, frame_length(c)};
    c->count++;
}

size_t scope_close(compiler *c) {
    size_t length = frame_length(c);
    c->count -= length - 1;
    c->depth--;
    return length;
}

const local *find_local(const compiler *c, value name) {
    for (size_t i = c->count; i-- > 0;)
        if (c->variables[i].name == name) return &c->variables[i];
    return NULL;
}

static global *find_global(compiler *c, value name) {
    const rgc_bytes *text = expect_name(c, name);
    return global_named(c->m, text->data, text->length);
}

void forget_built_in(compiler *c, value name) {
    if (!find_local(c, name)) find_global(c, name)->built_in = NULL;
}

void compile_constant(compiler *c, value constant) {
    emit(c->m, is_reference(constant) ? OP_CONSTANT : OP_IMMEDIATE);
    emit(c->m, is_reference(constant) ? (intptr_t)slot_new(c->m, constant) : (intptr_t)constant);
}

static void compile_access(compiler *c, value name, opcode on_global, opcode on_local) {
    const local *variable = find_local(c, name);
    if (!variable) {
        emit(c->m, on_global);
        emit(c->m, (intptr_t)find_global(c, name));
        return;
    }
    bool is_near = on_local == OP_OUTER && variable->depth == c->depth;
    emit(c->m, is_near ? OP_LOCAL : on_local);
    if (!is_near) emit(c->m, c->depth - variable->depth);
    emit(c->m, variable->index);
}

void compile_assignment(compiler *c, value name) {
    compile_access(c, name, OP_SET_GLOBAL, OP_SET_LOCAL);
}

static void compile_call(compiler *c, value form, bool is_tail) {
    machine *m = c->m;
    size_t count = expect_list(c, form, 1, ANY_COUNT, "call") - 1;
    value head = car(m, form);
    for (value rest = cdr(m, form); rest != NIL; rest = cdr(m, rest)) compile(c, car(m, rest), false);
    const primitive *known = is_symbol(head) && !find_local(c, head) ? find_global(c, head)->built_in : NULL;
    if (known && known->run) {
        bool has_short_cut = known->short_cut && count == (known->max_count == 1 ? 1 : 2);
        emit(m, has_short_cut ? known->short_cut : OP_PRIMITIVE);
        emit(m, (intptr_t)known);
    } else {
        compile(c, head, false);
        emit(m, is_tail ? OP_TAIL_CALL : OP_CALL);
    }
    emit(m, (intptr_t)count);
}

static void compile_list(compiler *c, value form, bool is_tail) {
    machine *m = c->m;
    unsigned outer_line = m->line;
    m->line = pair_of(form)->line;
    nest(m);
    const special_form *special = special_form_of(c, car(m, form));
    if (special) {
        expect_list(c, cdr(m, form), special->min_operands, special->max_operands, special->keyword);
        special->compile(c, cdr(m, form), is_tail);
    } else {
        compile_call(c, form, is_tail);
    }
    unnest(m);
    m->line = outer_line;
}

void compile(compiler *c, value form, bool is_tail) {
    if (form == NIL) raise_error(c->m, "() is no expression; the empty list is '()");
    if (is_pair(form))
        compile_list(c, form, is_tail);
    else if (is_symbol(form))
        compile_access(c, form, OP_GLOBAL, OP_OUTER);
    else
        compile_constant(c, form);
}

const intptr_t *compile_top_level(machine *m, value form) {
    const intptr_t *start = program.code + program.code_words;
    compiler c;
    c.m = m, c.depth = 0, c.count = 0;
    compile(&c, form, false);
    emit(m, OP_HALT);
    return start;
}
