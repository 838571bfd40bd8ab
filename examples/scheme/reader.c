/* The reader: integers, booleans, strings, symbols, lists, quotes and comments. */
#include "examples/scheme/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DELIMITERS " \t\r\n\f\v()\";'"

static char take(source *from) {
    if (*from->next == '\n' && from->line) from->line++;
    return *from->next++;
}

/* The first character after any space and comments. */
static char peek(source *from) {
    for (;; take(from)) {
        if (*from->next == ';') from->next += strcspn(from->next, "\n");
        if (!isspace((unsigned char)*from->next)) return *from->next;
    }
}

static value symbol(machine *m, const char *name, size_t length) {
    return tagged(allocated(m, rgc_intern(m->t, name, length)), TAG_OBJECT);
}

static value read_string(machine *m, source *from) {
    char *start = ++from->next, *end = start;
    for (char next; (next = take(from)) != '"'; *end++ = next) {
        if (next == '\r' && *from->next == '\n') next = take(from);
        if (!next) raise_error(m, "this string is not closed");
        if (next != '\\') continue;
        next = take(from);
        if (next != 'n' && next != '"' && next != '\\') raise_error(m, "the escapes are \\n, \\\" and \\\\");
        if (next == 'n') next = '\n';
    }
    return string_new(m, start, (size_t)(end - start));
}

static value read_atom(machine *m, source *from) {
    char *start = from->next, *digits_end;
    int length = (int)strcspn(start, DELIMITERS);
    from->next += length;
    int64_t number = strtoll(start, &digits_end, 10);
    if (digits_end == from->next && fits_integer(number)) return integer(number);
    if (digits_end != start) raise_error(m, "%.*s is not an integer of 62 bits", length, start);
    if (length == 2 && start[0] == '#' && strchr("tf", start[1])) return boolean(start[1] == 't');
    if (strchr("#`,", start[0]) || (length == 1 && start[0] == '.'))
        raise_error(m, "unexpected %.*s", length, start);
    return symbol(m, start, (size_t)length);
}

static void read_needed_form(machine *m, source *from) {
    if (!read_form(m, from)) raise_error(m, "the text ends where a form should follow");
}

static void finish_list(machine *m, const value *first, unsigned line) {
    fold_list(m, first);
    if (is_pair(*first)) pair_of(*first)->line = line;
}

static void read_list(machine *m, source *from) {
    const value *first = m->stack.end;
    unsigned line = from->line;
    bool is_dotted = false;
    for (take(from); peek(from) != ')';) {
        m->line = line;
        if (!*from->next) raise_error(m, "this list is not closed");
        if (is_dotted) raise_error(m, "only one form may follow a dot");
        is_dotted = m->stack.end > first && from->next[0] == '.' && strchr(DELIMITERS, from->next[1]);
        from->next += is_dotted;
        read_needed_form(m, from);
    }
    take(from);
    if (!is_dotted) push(m, NIL);
    finish_list(m, first, line);
}

static void read_quoted(machine *m, source *from) {
    const value *first = m->stack.end;
    take(from);
    push(m, symbol(m, "quote", strlen("quote")));
    read_needed_form(m, from);
    push(m, NIL);
    finish_list(m, first, from->line);
}

bool read_form(machine *m, source *from) {
    char first = peek(from);
    if (!first) return false;
    m->line = from->line;
    nest(m);
    switch (first) {
    case ')': raise_error(m, "unexpected )");
    case '(': read_list(m, from); break;
    case '\'': read_quoted(m, from); break;
    case '"': push(m, read_string(m, from)); break;
    default: push(m, read_atom(m, from));
    }
    unnest(m);
    return true;
}
