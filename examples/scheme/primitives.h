/* The procedures that are written in C, and the checks of their arguments. */
#pragma once

#include "examples/scheme/program.h"

#define PRIMITIVE(name)                                                                                      \
    static value name(__attribute__((unused)) machine *m, __attribute__((unused)) value *args,               \
                      __attribute__((unused)) size_t count)

/* Each ends with an entry that has no name. */
extern const primitive control_primitives[], data_primitives[], number_primitives[], printing_primitives[],
    string_primitives[], thread_primitives[], weak_primitives[];

static inline int64_t expect_integer(machine *m, value v) {
    if (!is_integer(v)) raise_expected(m, "an integer", v);
    return integer_of(v);
}

static inline size_t expect_below(machine *m, value v, size_t limit) {
    int64_t index = expect_integer(m, v);
    if ((size_t)index >= limit) raise_error(m, "%lld is not from 0 to below %zu", (long long)index, limit);
    return (size_t)index;
}

static inline void *expect_object(machine *m, value v) {
    if (!is_reference(v)) raise_expected(m, "an object in the heap", v);
    return address_of(v);
}

static inline void *expect_type(machine *m, value v, rgc_type type, const char *what) {
    if (!has_type(v, type)) raise_expected(m, what, v);
    return address_of(v);
}
