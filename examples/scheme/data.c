/* Primitives on pairs and vectors. A change to an object takes a barrier; filling a new one does not. */
#include "examples/scheme/primitives.h"

static pair *expect_pair(machine *m, value v) {
    return expect_type(m, v, types.pair, "a pair");
}

static vector *expect_vector(machine *m, value v) {
    return expect_type(m, v, types.vector, "a vector");
}

static rgc_tagged *expect_element(machine *m, const value *args) {
    vector *elements = expect_vector(m, args[0]);
    return &elements->at[expect_below(m, args[1], elements->length)];
}

static value assign(machine *m, rgc_tagged *field, value v) {
    rgc_store_value(m->t, field, v);
    return UNSPECIFIED;
}

PRIMITIVE(is_eq) {
    return boolean(args[0] == args[1]);
}

PRIMITIVE(is_false) {
    return boolean(args[0] == FALSE);
}

PRIMITIVE(is_null) {
    return boolean(args[0] == NIL);
}

PRIMITIVE(is_a_pair) {
    return boolean(is_pair(args[0]));
}

PRIMITIVE(make_pair) {
    return cons(m, args);
}

PRIMITIVE(get_car) {
    return rgc_load_value(m->t, &expect_pair(m, args[0])->car);
}

PRIMITIVE(get_cdr) {
    return rgc_load_value(m->t, &expect_pair(m, args[0])->cdr);
}

PRIMITIVE(set_car) {
    return assign(m, &expect_pair(m, args[0])->car, args[1]);
}

PRIMITIVE(set_cdr) {
    return assign(m, &expect_pair(m, args[0])->cdr, args[1]);
}

PRIMITIVE(is_vector) {
    return boolean(has_type(args[0], types.vector));
}

PRIMITIVE(make_vector) {
    size_t length = expect_below(m, args[0], UINT32_MAX);
    vector *made = allocated(m, rgc_new_tailed(m->t, types.vector, length));
    value fill = count > 1 ? args[1] : FALSE;
    for (size_t i = 0; i < length; i++) rgc_init_value(m->t, &made->at[i], fill);
    return tagged(made, TAG_OBJECT);
}

PRIMITIVE(vector_of) {
    vector *made = allocated(m, rgc_new_tailed(m->t, types.vector, count));
    for (size_t i = 0; i < count; i++) rgc_init_value(m->t, &made->at[i], args[i]);
    return tagged(made, TAG_OBJECT);
}

PRIMITIVE(vector_length) {
    return integer(expect_vector(m, args[0])->length);
}

PRIMITIVE(vector_ref) {
    return rgc_load_value(m->t, expect_element(m, args));
}

PRIMITIVE(vector_set) {
    return assign(m, expect_element(m, args), args[2]);
}

const primitive data_primitives[] = {{"eq?", is_eq, 2, 2, OP_IS_EQ},
                                     {"not", is_false, 1, 1, OP_NOT},
                                     {"null?", is_null, 1, 1, OP_IS_NULL},
                                     {"pair?", is_a_pair, 1, 1, OP_IS_PAIR},
                                     {"cons", make_pair, 2, 2, OP_CONS},
                                     {"car", get_car, 1, 1, OP_CAR},
                                     {"cdr", get_cdr, 1, 1, OP_CDR},
                                     {"set-car!", set_car, 2, 2, 0},
                                     {"set-cdr!", set_cdr, 2, 2, 0},
                                     {"vector?", is_vector, 1, 1, 0},
                                     {"make-vector", make_vector, 1, 2, 0},
                                     {"vector", vector_of, 0, ANY_COUNT, 0},
                                     {"vector-length", vector_length, 1, 1, 0},
                                     {"vector-ref", vector_ref, 2, 2, 0},
                                     {"vector-set!", vector_set, 3, 3, 0},
                                     {0}};
