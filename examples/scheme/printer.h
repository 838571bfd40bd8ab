/* From values to text. Nothing here allocates in the heap. */
#pragma once

#include "examples/scheme/machine.h"

/* Writes the values into the buffer with spaces between, cut short if need be, and returns it. Strings are
 * in quotes, but for the first value of a message. */
const char *describe(machine *m, const value *values, size_t count, bool is_message, char *buffer,
                     size_t capacity);
