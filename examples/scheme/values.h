/* How Scheme's values are laid out. The lowest bits of a value say what it is:
 *
 *   000  an object, whose header gives its type      x01  an integer of 62 bits
 *   010  a pair                                      011  a primitive's address
 *   100  a closure                                   111  a constant, or an address to return to
 *
 * The collector is told only that even values are references. It keeps the other two bits when it moves an
 * object. */
#pragma once

#include <rgc/rgc.h>

typedef rgc_value value;

enum { TAG_OBJECT = 0, TAG_PAIR = 2, TAG_CLOSURE = 4, TAG_PRIMITIVE = 3, TAG_CONSTANT = 7, TAG_MASK = 7 };

#define SCHEME_TAGGING ((rgc_tagging){.tag_mask = 1, .tag = 0, .address_mask = ~(value)TAG_MASK})

/* New objects are zeroed, so a new variable is UNDEFINED. Programs never get hold of that value. */
enum {
    UNDEFINED = 0,
    FALSE = 0 << 3 | TAG_CONSTANT,
    TRUE = 1 << 3 | TAG_CONSTANT,
    NIL = 2 << 3 | TAG_CONSTANT,
    UNSPECIFIED = 3 << 3 | TAG_CONSTANT
};

typedef struct {
    rgc_header header;
    uint32_t line; /* of a list in the source, else 0; it fills what would be padding */
    rgc_tagged car, cdr;
} pair;

typedef struct {
    rgc_header header;
    rgc_ref frame; /* an rgc_values: the enclosing frame, then the variables */
    const intptr_t *code;
} closure;

/* Strings and vectors have the layouts of the library's arrays, and types of their own. A symbol is a plain
 * rgc_bytes from the string pool. */
typedef rgc_bytes string;
typedef rgc_values vector;

typedef struct {
    rgc_type pair, closure, string, vector;
} scheme_types;

extern scheme_types types;

bool define_types(rgc_heap *heap);

static inline unsigned tag_of(value v) {
    return v & TAG_MASK;
}

static inline void *address_of(value v) {
    return (void *)(uintptr_t)(v & ~(value)TAG_MASK);
}

static inline value tagged(const void *address, unsigned tag) {
    return (uintptr_t)address + tag;
}

static inline bool is_reference(value v) {
    return !(v & 1);
}

static inline bool is_pair(value v) {
    return tag_of(v) == TAG_PAIR;
}

static inline bool has_type(value v, rgc_type type) {
    return is_reference(v) && rgc_type_of(address_of(v)) == type;
}

static inline bool is_symbol(value v) {
    return has_type(v, RGC_TYPE_BYTES);
}

static inline bool is_integer(value v) {
    return (v & 3) == 1;
}

static inline value integer(int64_t number) {
    return (value)number << 2 | 1;
}

static inline int64_t integer_of(value v) {
    return (int64_t)v >> 2;
}

static inline bool fits_integer(int64_t number) {
    return integer_of(integer(number)) == number;
}

static inline value boolean(bool truth) {
    return truth ? TRUE : FALSE;
}

static inline pair *pair_of(value v) {
    return (pair *)(uintptr_t)(v - TAG_PAIR);
}
