/* The loop that runs instructions, and the primitives that change the flow of control.
 *
 * Variables live in frames in the heap. A call that is not in tail position saves the caller's frame and the
 * address to return to on the operand stack. Jumps only go forward, so every loop is a call; and every call
 * allocates a frame, so no loop needs rgc_poll. */
#include "examples/scheme/interpreter.h"

#include <string.h>

#include "examples/scheme/primitives.h"

#define APPLY (&control_primitives[0])

/* A frame whose first variables are `count` values on the stack. The caller fills in its parent. */
static inline rgc_values *frame_new(machine *m, size_t length, const value *values, size_t count) {
    rgc_values *frame = allocated(m, rgc_new_values(m->t, length));
    for (size_t i = 0; i < count; i++) rgc_init_value(m->t, &frame->at[1 + i], values[i]);
    return frame;
}

static inline rgc_values *frame_above(const machine *m, intptr_t levels) {
    rgc_values *frame = m->frame;
    while (levels--) frame = (rgc_values *)(uintptr_t)rgc_load_value(m->t, &frame->at[0]);
    return frame;
}

static inline void check_count(machine *m, const char *name, size_t count, size_t least, size_t most) {
    if (count < least) raise_error(m, "too few arguments for %s: %zu, but it needs %zu", name, count, least);
    if (count > most) raise_error(m, "too many arguments for %s: %zu, but it takes %zu", name, count, most);
}

/* Replaces the arguments by the result, and returns the new top of the stack. */
static inline value *call_primitive(machine *m, const primitive *callee, size_t count) {
    value *args = m->stack.end - count;
    check_count(m, callee->name, count, callee->min_count, callee->max_count);
    args[0] = callee->run(m, args, count);
    return args + 1;
}

static inline bool are_integers(const value *two) {
    return is_integer(two[0]) && is_integer(two[1]);
}

/* Makes a list of the arguments beyond the required ones. The procedure stays on top. */
static void gather_rest(machine *m, const intptr_t *code, size_t count) {
    size_t required = (size_t)code[PROCEDURE_REQUIRED];
    check_count(m, "the procedure", count, required, code[PROCEDURE_HAS_REST] ? ANY_COUNT : required);
    value *rest = m->stack.end - 1 - (count - required), procedure = pop(m);
    rgc_frame roots = rgc_frame_enter(m->t);
    rgc_root_value(m->t, &procedure);
    push(m, NIL);
    fold_list(m, rest);
    push(m, procedure);
    rgc_frame_leave(m->t, roots);
}

/* Turns "procedure list apply" on the stack into "elements... procedure", and counts the elements. */
static size_t spread_list(machine *m, size_t count) {
    check_count(m, "apply", count, 2, 2);
    pop(m);
    value list = pop(m), procedure = pop(m);
    for (count = 0; is_pair(list); list = cdr(m, list), count++) push(m, car(m, list));
    if (list != NIL) raise_expected(m, "a list", list);
    push(m, procedure);
    return count;
}

/* The top of the stack and the place in the code are kept in registers. The machine has to learn them before
 * anything that may move objects or raise an error. */
#define PUBLISH() (m->stack.end = sp, m->pc = pc)

/* The end of a short cut, which skips the operands of OP_PRIMITIVE. */
#define ANSWER(count, result) (sp[-(count)] = (result), sp -= (count)-1, pc += 2)

value run(machine *m, const intptr_t *pc) {
    rgc_thread *t = m->t;
    value *sp = m->stack.end;
    const value *stack_limit = m->stack.begin + STACK_VALUES;
    for (;;) {
        opcode op = (opcode)*pc++;
        int64_t sum;
        switch (op) {
        case OP_IMMEDIATE: *sp++ = (value)*pc++; continue;
        case OP_CONSTANT: *sp++ = *(const value *)*pc++; continue;
        case OP_GLOBAL: {
            const global *variable = (const global *)*pc++;
            /* Acquire: pairs with the release below, as globals can pass objects between threads. */
            *sp = __atomic_load_n(variable->slot, __ATOMIC_ACQUIRE);
            if (*sp++ == UNDEFINED) PUBLISH(), raise_error(m, "%s is not defined", variable->name);
            continue;
        }
        case OP_SET_GLOBAL:
            __atomic_store_n(((const global *)*pc++)->slot, sp[-1], __ATOMIC_RELEASE);
            sp[-1] = UNSPECIFIED;
            continue;
        case OP_LOCAL:
            *sp = rgc_load_value(t, &m->frame->at[*pc++]);
            if (*sp++ == UNDEFINED) goto undefined;
            continue;
        case OP_OUTER:
            *sp = rgc_load_value(t, &frame_above(m, pc[0])->at[pc[1]]);
            pc += 2;
            if (*sp++ == UNDEFINED) goto undefined;
            continue;
        case OP_SET_LOCAL:
            rgc_store_value(t, &frame_above(m, pc[0])->at[pc[1]], sp[-1]);
            sp[-1] = UNSPECIFIED;
            pc += 2;
            continue;
        case OP_POP: sp--; continue;
        case OP_JUMP: pc = (const intptr_t *)*pc; continue;
        case OP_JUMP_IF_FALSE: pc = *--sp == FALSE ? (const intptr_t *)*pc : pc + 1; continue;
        case OP_AND:
        case OP_OR:
            if ((sp[-1] == FALSE) == (op == OP_AND))
                pc = (const intptr_t *)*pc;
            else
                sp--, pc++;
            continue;
        case OP_ENTER: {
            PUBLISH();
            sp -= pc[0];
            rgc_values *frame = frame_new(m, (size_t)pc[1], sp, (size_t)pc[0]);
            rgc_init_value(t, &frame->at[0], tagged(m->frame, TAG_OBJECT));
            m->frame = frame;
            pc += 2;
            continue;
        }
        case OP_LEAVE: m->frame = frame_above(m, 1); continue;
        case OP_CLOSURE: {
            PUBLISH();
            closure *made = allocated(m, rgc_new(t, types.closure));
            rgc_init(t, &made->frame, m->frame);
            made->code = pc + 1;
            *sp++ = tagged(made, TAG_CLOSURE);
            pc = (const intptr_t *)*pc;
            continue;
        }
        case OP_CALL:
        case OP_TAIL_CALL: {
            size_t count = (size_t)*pc++;
            PUBLISH();
            while (__builtin_expect(sp[-1] == tagged(APPLY, TAG_PRIMITIVE), 0)) {
                count = spread_list(m, count);
                sp = m->stack.end;
            }
            if (tag_of(sp[-1]) != TAG_CLOSURE) {
                if (tag_of(sp[-1]) != TAG_PRIMITIVE) raise_expected(m, "a procedure", sp[-1]);
                sp = call_primitive(m, address_of(pop(m)), count);
                continue;
            }
            const intptr_t *code = ((const closure *)address_of(sp[-1]))->code;
            if (count != (size_t)code[PROCEDURE_REQUIRED] || code[PROCEDURE_HAS_REST]) {
                gather_rest(m, code, count);
                count = (size_t)code[PROCEDURE_REQUIRED] + 1;
                sp = m->stack.end;
            }
            if (sp >= stack_limit) raise_error(m, "stack overflow");
            sp -= count + 1;
            rgc_values *frame = frame_new(m, (size_t)code[PROCEDURE_FRAME_LENGTH], sp, count);
            const closure *callee = address_of(sp[count]);
            rgc_init_value(t, &frame->at[0], tagged(rgc_load(t, &callee->frame), TAG_OBJECT));
            if (op == OP_CALL) {
                *sp++ = tagged(m->frame, TAG_OBJECT);
                *sp++ = tagged(pc, TAG_CONSTANT);
            }
            m->frame = frame;
            pc = code + PROCEDURE_BODY;
            continue;
        }
        case OP_RETURN:
            sp -= 2;
            m->frame = address_of(sp[-1]);
            pc = address_of(sp[0]);
            sp[-1] = sp[1];
            continue;
        case OP_HALT: PUBLISH(); return pop(m);

        /* A short cut breaks out of the switch when it does not apply. */
        case OP_PRIMITIVE: break;
        case OP_ADD:
            if (!are_integers(sp - 2) || __builtin_add_overflow((int64_t)sp[-2], (int64_t)sp[-1] - 1, &sum))
                break;
            ANSWER(2, (value)sum);
            continue;
        case OP_SUBTRACT:
            if (!are_integers(sp - 2) || __builtin_sub_overflow((int64_t)sp[-2], (int64_t)sp[-1] - 1, &sum))
                break;
            ANSWER(2, (value)sum);
            continue;
        case OP_LESS:
            if (!are_integers(sp - 2)) break;
            ANSWER(2, boolean((int64_t)sp[-2] < (int64_t)sp[-1]));
            continue;
        case OP_SAME_NUMBER:
            if (!are_integers(sp - 2)) break;
            /* fall through */
        case OP_IS_EQ: ANSWER(2, boolean(sp[-2] == sp[-1])); continue;
        case OP_CONS: PUBLISH(), ANSWER(2, cons(m, sp - 2)); continue;
        case OP_CAR:
            if (!is_pair(sp[-1])) break;
            ANSWER(1, car(m, sp[-1]));
            continue;
        case OP_CDR:
            if (!is_pair(sp[-1])) break;
            ANSWER(1, cdr(m, sp[-1]));
            continue;
        case OP_IS_PAIR: ANSWER(1, boolean(is_pair(sp[-1]))); continue;
        case OP_IS_NULL: ANSWER(1, boolean(sp[-1] == NIL)); continue;
        case OP_NOT: ANSWER(1, boolean(sp[-1] == FALSE)); continue;
        default: __builtin_unreachable();
        }
        pc += 2;
        PUBLISH();
        sp = call_primitive(m, (const primitive *)pc[-2], (size_t)pc[-1]);
    }
undefined:
    PUBLISH();
    raise_error(m, "a variable is used before its definition");
}

value call_thunk(machine *m) {
    static const intptr_t call[] = {OP_CALL, 0, OP_HALT};
    return run(m, call);
}

/* Calls a thunk, and returns the message of its error, or #f. Leaving one frame of roots also leaves those
 * that longjmp has skipped. */
PRIMITIVE(catch_error) {
    jmp_buf here, *outer = m->on_error;
    const intptr_t *pc = m->pc;
    unsigned nesting = m->nesting;
    nest(m);
    push(m, tagged(m->frame, TAG_OBJECT));
    push(m, args[0]);
    rgc_frame roots = rgc_frame_enter(m->t);
    m->on_error = &here;
    volatile bool failed = true;
    if (setjmp(here) == 0) call_thunk(m), failed = false;
    rgc_frame_leave(m->t, roots);
    m->on_error = outer, m->pc = pc, m->nesting = nesting;
    m->frame = address_of(args[1]);
    m->stack.end = args + 1;
    return failed ? string_new(m, m->message, strlen(m->message)) : FALSE;
}

/* The first is APPLY. */
const primitive control_primitives[] = {{"apply", NULL, 2, 2, 0}, {"catch-error", catch_error, 1, 1, 0}, {0}};
