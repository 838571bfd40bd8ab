/* A compiler: each unit is parsed into a syntax tree with scoped symbols, simplified into a second tree that
 * shares parts of the first, and interpreted. The simplified tree replaces an older module. */
#include "workloads/mutator.h"

#include <string.h>

enum { MODULES = 2000, UNIT_DEPTH = 9, SHORTEST_NAME = 4, NAME_SPREAD = 12, UNIT_OBJECTS = 2048 };

typedef enum { CONSTANT, VARIABLE, ADD, MULTIPLY, LET } operation;

typedef struct {
    rgc_header header;
    rgc_ref outer, name;
} symbol;

/* LET gives its symbol the value of `left` within `right`. */
typedef struct {
    rgc_header header;
    rgc_ref left, right, symbol;
    uint32_t operation, constant;
} expression;

typedef struct {
    rgc_header header;
    rgc_ref outer, symbol;
    uint32_t value;
} binding;

static rgc_type symbol_type, expression_type, binding_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    (void)t, (void)settings;
    symbol_type = DEFINE_TYPE(heap, symbol, offsetof(symbol, outer), offsetof(symbol, name));
    expression_type = DEFINE_TYPE(heap, expression, offsetof(expression, left), offsetof(expression, right),
                                  offsetof(expression, symbol));
    binding_type = DEFINE_TYPE(heap, binding, offsetof(binding, outer), offsetof(binding, symbol));
}

static expression *expression_new(rgc_thread *t, operation op, expression *left, expression *right,
                                  symbol *named) {
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &left);
    rgc_root(t, &right);
    rgc_root(t, &named);
    expression *fresh = need(rgc_new(t, expression_type));
    fresh->operation = op;
    rgc_init(t, &fresh->left, left);
    rgc_init(t, &fresh->right, right);
    rgc_init(t, &fresh->symbol, named);
    rgc_frame_leave(t, frame);
    return fresh;
}

static expression *constant_new(rgc_thread *t, uint32_t constant) {
    expression *fresh = need(rgc_new(t, expression_type));
    fresh->constant = constant;
    return fresh;
}

static symbol *declare(mutator *m, symbol *outer) {
    rgc_thread *t = m->t;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &outer);
    rgc_bytes *name = need(rgc_new_bytes(t, SHORTEST_NAME + random_below(&m->random, NAME_SPREAD)));
    memset(name->data, 'a', name->length);
    rgc_root(t, &name);
    symbol *fresh = need(rgc_new(t, symbol_type));
    rgc_init(t, &fresh->outer, outer);
    rgc_init(t, &fresh->name, name);
    rgc_frame_leave(t, frame);
    return fresh;
}

static expression *parse_leaf(mutator *m, symbol *scope) {
    uint32_t draw = random_below(&m->random, 1024);
    for (uint32_t outward = draw % 4; scope && outward > 0; outward--) scope = rgc_load(m->t, &scope->outer);
    return scope ? expression_new(m->t, VARIABLE, NULL, NULL, scope) : constant_new(m->t, draw);
}

static expression *parse(mutator *m, symbol *scope, int depth) {
    if (depth == 0) return parse_leaf(m, scope);
    rgc_thread *t = m->t;
    operation op = ADD + random_below(&m->random, 3);
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &scope);
    expression *left = parse(m, scope, depth - 1);
    rgc_root(t, &left);
    if (op == LET) scope = declare(m, scope);
    expression *right = parse(m, scope, depth - 1);
    rgc_frame_leave(t, frame);
    return expression_new(t, op, left, right, op == LET ? scope : NULL);
}

static uint32_t apply(operation op, uint32_t left, uint32_t right) {
    return op == ADD ? left + right : left * (right | 1);
}

static expression *simplify(rgc_thread *t, expression *tree) {
    if (tree->operation < ADD) return tree;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &tree);
    expression *left = simplify(t, rgc_load(t, &tree->left));
    rgc_root(t, &left);
    expression *right = simplify(t, rgc_load(t, &tree->right));
    rgc_frame_leave(t, frame);
    if (tree->operation == LET && right->operation == CONSTANT) return right;
    if (left->operation == CONSTANT && right->operation == CONSTANT)
        return constant_new(t, apply(tree->operation, left->constant, right->constant));
    return expression_new(t, tree->operation, left, right, rgc_load(t, &tree->symbol));
}

static uint32_t look_up(rgc_thread *t, const binding *environment, const symbol *wanted) {
    while (environment && rgc_load(t, &environment->symbol) != wanted)
        environment = rgc_load(t, &environment->outer);
    EXPECT(environment, "a symbol is no longer the one that was declared");
    return environment->value + ((const rgc_bytes *)rgc_load(t, &wanted->name))->length;
}

static uint32_t interpret(rgc_thread *t, expression *tree, binding *environment) {
    if (tree->operation == CONSTANT) return tree->constant;
    if (tree->operation == VARIABLE) return look_up(t, environment, rgc_load(t, &tree->symbol));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &tree);
    rgc_root(t, &environment);
    operation op = tree->operation;
    uint32_t left = interpret(t, rgc_load(t, &tree->left), environment);
    if (op == LET) {
        binding *inner = need(rgc_new(t, binding_type));
        inner->value = left;
        rgc_init(t, &inner->outer, environment);
        rgc_init(t, &inner->symbol, rgc_load(t, &tree->symbol));
        environment = inner;
    }
    rgc_frame_leave(t, frame);
    uint32_t right = interpret(t, rgc_load(t, &tree->right), environment);
    return op == LET ? right : apply(op, left, right);
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    const uint32_t count = live_count(m->settings, MODULES);
    rgc_refs *modules = need(rgc_new_refs(t, count));
    expression *parsed = NULL;
    rgc_root(t, &modules);
    rgc_root(t, &parsed);

    uint64_t check = 0;
    for (uint64_t unit = 0; unit < count + m->steps; unit++) {
        uint32_t at = unit < count ? (uint32_t)unit : random_below(&m->random, count);
        if (unit >= count) check = fold(check, interpret(t, rgc_load(t, &modules->at[at]), NULL));
        parsed = parse(m, NULL, UNIT_DEPTH);
        expression *simplified = simplify(t, parsed);
        rgc_store(t, &modules->at[at], simplified);
        uint32_t value = interpret(t, simplified, NULL);
        EXPECT(value == interpret(t, parsed, NULL), "a simplified tree means something else");
        check = fold(check, value);
        mutator_progress(m, 4 * UNIT_OBJECTS);
    }
    mutator_finish(m);
    return check;
}

const workload compiler_workload = {.name = "compiler",
                                    .summary = "syntax trees, scoped symbols and an interpreter",
                                    .heap_bytes = 256 << 20,
                                    .live_bytes = 40 << 20,
                                    .steps = 16e3,
                                    .has_java_twin = true,
                                    .prepare = prepare,
                                    .run = run};
