/* Primitives on integers. A result that does not fit is an error. */
#include "examples/scheme/primitives.h"

static int64_t fitting(machine *m, __int128 result) {
    if (result != (int64_t)result || !fits_integer((int64_t)result)) raise_error(m, "integer overflow");
    return (int64_t)result;
}

static int64_t expect_divisor(machine *m, value v) {
    int64_t divisor = expect_integer(m, v);
    if (!divisor) raise_error(m, "division by zero");
    return divisor;
}

PRIMITIVE(add) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum = fitting(m, sum + expect_integer(m, args[i]));
    return integer(sum);
}

PRIMITIVE(subtract) {
    int64_t first = expect_integer(m, args[0]);
    return integer(fitting(m, count == 1 ? -first : first - integer_of(add(m, args + 1, count - 1))));
}

PRIMITIVE(multiply) {
    int64_t product = 1;
    for (size_t i = 0; i < count; i++) product = fitting(m, (__int128)product * expect_integer(m, args[i]));
    return integer(product);
}

PRIMITIVE(divide) {
    return integer(fitting(m, expect_integer(m, args[0]) / expect_divisor(m, args[1])));
}

PRIMITIVE(take_remainder) {
    return integer(expect_integer(m, args[0]) % expect_divisor(m, args[1]));
}

static int64_t difference(machine *m, const value *args) {
    return expect_integer(m, args[0]) - expect_integer(m, args[1]);
}

PRIMITIVE(is_same) {
    return boolean(difference(m, args) == 0);
}

PRIMITIVE(is_less) {
    return boolean(difference(m, args) < 0);
}

PRIMITIVE(is_greater) {
    return boolean(difference(m, args) > 0);
}

PRIMITIVE(is_number) {
    return boolean(is_integer(args[0]));
}

const primitive number_primitives[] = {
    {"+", add, 0, ANY_COUNT, OP_ADD},       {"-", subtract, 1, ANY_COUNT, OP_SUBTRACT},
    {"*", multiply, 0, ANY_COUNT, 0},       {"quotient", divide, 2, 2, 0},
    {"remainder", take_remainder, 2, 2, 0}, {"=", is_same, 2, 2, OP_SAME_NUMBER},
    {"<", is_less, 2, 2, OP_LESS},          {">", is_greater, 2, 2, 0},
    {"number?", is_number, 1, 1, 0},        {0}};
