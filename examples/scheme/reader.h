/* From text to lists. What has been read so far lies on the operand stack, where it is safe. */
#pragma once

#include "examples/scheme/machine.h"

typedef struct {
    char *next;    /* in text that ends with a NUL; strings are unescaped where they lie */
    unsigned line; /* stays 0 if it starts so */
} source;

/* Pushes the next form, or returns false at the end of the text. */
bool read_form(machine *m, source *from);
