/* What all threads share: the heap, the compiled code, and the globals and constants that it refers to.
 *
 * Only the first thread adds to it. Code lies outside the heap and never moves; the objects that it needs
 * lie in slots of one root range. */
#pragma once

#include "examples/scheme/machine.h"

enum { MAX_CODE_WORDS = 1 << 20, MAX_SLOTS = 1 << 16 };

/* The instructions, with their operands. Those that end an expression leave its value on the stack. */
typedef enum {
    OP_IMMEDIATE,  /* value */
    OP_CONSTANT,   /* slot */
    OP_GLOBAL,     /* global */
    OP_SET_GLOBAL, /* global */
    OP_LOCAL,      /* index in the innermost frame */
    OP_OUTER,      /* frames to go up, index */
    OP_SET_LOCAL,  /* frames to go up, index */
    OP_POP,
    OP_JUMP,          /* target */
    OP_JUMP_IF_FALSE, /* target */
    OP_AND,           /* target: jumps and keeps a false value, or drops a true one */
    OP_OR,            /* target: the other way round */
    OP_ENTER,         /* values to take from the stack, frame length */
    OP_LEAVE,
    OP_CLOSURE,   /* the end of the procedure that follows */
    OP_CALL,      /* argument count; the procedure lies above the arguments */
    OP_TAIL_CALL, /* argument count */
    OP_RETURN,
    OP_HALT,
    OP_PRIMITIVE, /* primitive, argument count */
    /* These are OP_PRIMITIVE, with a short cut for the usual arguments. */
    OP_ADD,
    OP_SUBTRACT,
    OP_LESS,
    OP_SAME_NUMBER,
    OP_CONS,
    OP_CAR,
    OP_CDR,
    OP_IS_EQ,
    OP_IS_PAIR,
    OP_IS_NULL,
    OP_NOT
} opcode;

/* The words before a procedure's first instruction. */
enum { PROCEDURE_REQUIRED, PROCEDURE_HAS_REST, PROCEDURE_FRAME_LENGTH, PROCEDURE_BODY };

enum { ANY_COUNT = INT32_MAX };

/* Its arguments lie on the stack, so they stay current when it allocates. */
typedef struct {
    const char *name;
    value (*run)(machine *m, value *args, size_t count);
    size_t min_count, max_count;
    opcode short_cut; /* or 0; it takes two arguments if max_count allows, else one */
} primitive;

typedef struct {
    char *name;
    value *slot;
    const primitive *built_in; /* which code calls directly, until the program assigns to the name */
} global;

typedef struct {
    rgc_heap *heap;
    const char *path;
    intptr_t code[MAX_CODE_WORDS];
    unsigned lines[MAX_CODE_WORDS];
    size_t code_words;
    value slots[MAX_SLOTS];
    rgc_range used_slots;
    void *globals; /* a tsearch tree */
} shared_program;

extern shared_program program;

void program_open(machine *m);
void program_close(machine *m);

/* Appends a word to the code. */
intptr_t *emit(machine *m, intptr_t word);

/* 0 for code that is not from the program's file. */
unsigned line_before(const intptr_t *pc);

value *slot_new(machine *m, value content);

/* Adds it, undefined, if it is new. */
global *global_named(machine *m, const void *name, size_t length);
