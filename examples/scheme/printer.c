/* The printer, and the primitives that write. What is too deep or too long, as a cycle is, becomes "...". */
#include "examples/scheme/printer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/scheme/primitives.h"

enum { MAX_PRINTED_DEPTH = 200, MAX_PRINTED_VALUES = 1 << 22 };

typedef struct {
    machine *m;
    FILE *out;
    bool quotes_strings;
    size_t values_left;
} printer;

static void print(printer *p, value v, unsigned depth);

static void print_list(printer *p, value list, unsigned depth) {
    for (char before = '('; is_pair(list); list = cdr(p->m, list), before = ' ') {
        bool is_last = !p->values_left;
        fputc(before, p->out);
        print(p, car(p->m, list), depth + 1);
        if (is_last) break;
    }
    if (list != NIL && !is_pair(list)) {
        fputs(" . ", p->out);
        print(p, list, depth + 1);
    }
    fputc(')', p->out);
}

static void print_vector(printer *p, const vector *elements, unsigned depth) {
    fputs("#(", p->out);
    bool is_last = false;
    for (size_t i = 0; i < elements->length && !is_last; i++) {
        is_last = !p->values_left;
        if (i) fputc(' ', p->out);
        print(p, rgc_load_value(p->m->t, &elements->at[i]), depth + 1);
    }
    fputc(')', p->out);
}

static void print_bytes(printer *p, const rgc_bytes *text, bool in_quotes) {
    if (in_quotes) fputc('"', p->out);
    fwrite(text->data, 1, text->length, p->out);
    if (in_quotes) fputc('"', p->out);
}

static void print(printer *p, value v, unsigned depth) {
    static const char *const constants[] = {"#f", "#t", "()", "#<unspecified>"};
    bool is_cut = !p->values_left || depth > MAX_PRINTED_DEPTH;
    if (p->values_left) p->values_left--;
    if (is_cut)
        fputs("...", p->out);
    else if (is_integer(v))
        fprintf(p->out, "%" PRId64, integer_of(v));
    else if (tag_of(v) == TAG_CONSTANT)
        fputs(constants[v >> 3], p->out);
    else if (tag_of(v) == TAG_PRIMITIVE)
        fprintf(p->out, "#<procedure %s>", ((const primitive *)address_of(v))->name);
    else if (is_pair(v))
        print_list(p, v, depth);
    else if (has_type(v, types.vector))
        print_vector(p, address_of(v), depth);
    else if (is_symbol(v) || has_type(v, types.string))
        print_bytes(p, address_of(v), p->quotes_strings && !is_symbol(v));
    else
        fprintf(p->out, "#<%s>", rgc_type_name(program.heap, rgc_type_of(address_of(v))));
}

const char *describe(machine *m, const value *values, size_t count, bool is_message, char *buffer,
                     size_t capacity) {
    buffer[0] = buffer[capacity - 1] = '\0';
    printer p = {m, fmemopen(buffer, capacity - 1, "w"), .values_left = capacity};
    if (!p.out) return "(no memory to print it)";
    for (size_t i = 0; i < count; i++) {
        p.quotes_strings = i > 0 || !is_message;
        if (i) fputc(' ', p.out);
        print(&p, values[i], 0);
    }
    fclose(p.out);
    return buffer;
}

/* Writing may block, so the text is first copied out of the heap, and then written in a safe region. */
PRIMITIVE(display) {
    char *text;
    size_t length;
    printer p = {m, open_memstream(&text, &length), .values_left = MAX_PRINTED_VALUES};
    if (p.out) print(&p, args[0], 0);
    if (!p.out || fclose(p.out) != 0) raise_error(m, "out of memory for the output");
    rgc_safe_region_enter(m->t);
    bool written = fwrite(text, 1, length, stdout) == length;
    rgc_safe_region_leave(m->t);
    free(text);
    if (!written) raise_error(m, "cannot write the output: %m");
    return UNSPECIFIED;
}

PRIMITIVE(signal_error) {
    char text[MAX_MESSAGE_BYTES];
    raise_error(m, "%s", describe(m, args, count, true, text, sizeof text));
}

const primitive printing_primitives[] = {
    {"display", display, 1, 1, 0}, {"error", signal_error, 1, ANY_COUNT, 0}, {0}};
