/* Primitives on strings, which are bytes that never change, and on symbols, which the pool makes unique.
 *
 * A pointer into an object is no root, so each source is looked up again after the allocation. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "examples/scheme/primitives.h"

static string *expect_string(machine *m, value v) {
    return expect_type(m, v, types.string, "a string");
}

static value copy_of(machine *m, const value *source, size_t start, size_t end) {
    string *made = allocated(m, rgc_new_tailed(m->t, types.string, end - start));
    memcpy(made->data, ((const rgc_bytes *)address_of(*source))->data + start, end - start);
    return tagged(made, TAG_OBJECT);
}

PRIMITIVE(is_string) {
    return boolean(has_type(args[0], types.string));
}

PRIMITIVE(is_a_symbol) {
    return boolean(is_symbol(args[0]));
}

PRIMITIVE(string_length) {
    return integer(expect_string(m, args[0])->length);
}

PRIMITIVE(is_same_string) {
    const string *left = expect_string(m, args[0]), *right = expect_string(m, args[1]);
    return boolean(left->length == right->length && memcmp(left->data, right->data, left->length) == 0);
}

PRIMITIVE(substring) {
    size_t end = expect_below(m, args[2], (size_t)expect_string(m, args[0])->length + 1);
    return copy_of(m, &args[0], expect_below(m, args[1], end + 1), end);
}

PRIMITIVE(string_append) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) length += expect_string(m, args[i])->length;
    string *made = allocated(m, rgc_new_tailed(m->t, types.string, length));
    unsigned char *end = made->data;
    for (size_t i = 0; i < count; i++) {
        const string *part = address_of(args[i]);
        end = mempcpy(end, part->data, part->length);
    }
    return tagged(made, TAG_OBJECT);
}

/* rgc_intern is the one call that may be given bytes inside the heap. */
PRIMITIVE(string_to_symbol) {
    const string *name = expect_string(m, args[0]);
    return tagged(allocated(m, rgc_intern(m->t, name->data, name->length)), TAG_OBJECT);
}

PRIMITIVE(symbol_to_string) {
    const rgc_bytes *name = expect_type(m, args[0], RGC_TYPE_BYTES, "a symbol");
    return copy_of(m, &args[0], 0, name->length);
}

PRIMITIVE(number_to_string) {
    char digits[24];
    return string_new(m, digits, (size_t)sprintf(digits, "%" PRId64, expect_integer(m, args[0])));
}

const primitive string_primitives[] = {{"string?", is_string, 1, 1, 0},
                                       {"symbol?", is_a_symbol, 1, 1, 0},
                                       {"string-length", string_length, 1, 1, 0},
                                       {"string=?", is_same_string, 2, 2, 0},
                                       {"substring", substring, 3, 3, 0},
                                       {"string-append", string_append, 0, ANY_COUNT, 0},
                                       {"string->symbol", string_to_symbol, 1, 1, 0},
                                       {"symbol->string", symbol_to_string, 1, 1, 0},
                                       {"number->string", number_to_string, 1, 1, 0},
                                       {0}};
