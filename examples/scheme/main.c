/* A small Scheme on rgc's public headers: `scheme FILE [ARGUMENT...]`. README.md is the tour. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/compiler.h"
#include "examples/scheme/interpreter.h"
#include "examples/scheme/primitives.h"
#include "examples/scheme/reader.h"
#include "examples/scheme/threads.h"

enum { EXIT_WRONG_CALL = 2 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The build turns prelude.scm into a list of bytes. */
static char prelude[] = {
#include "prelude.inc"
    0};

static _Noreturn void quit(const char *subject, const char *reason) {
    fprintf(stderr, "%s: %s\n", subject, reason);
    exit(EXIT_FAILURE);
}

static char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) quit(path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    if (!text || (length < 0 && !feof(file))) quit(path, strerror(errno));
    if (length < 0) text[0] = '\0';
    if (length > 0 && !text[length - 1]) quit(path, "it holds a NUL byte, so it is not UTF-8 text");
    fclose(file);
    return text;
}

static global *define(machine *m, const char *name, value content) {
    global *defined = global_named(m, name, strlen(name));
    *defined->slot = content;
    return defined;
}

static void define_primitives(machine *m) {
    const primitive *const tables[] = {
        control_primitives, data_primitives,   number_primitives, printing_primitives,
        string_primitives,  thread_primitives, weak_primitives,   NULL};
    for (size_t i = 0; tables[i]; i++)
        for (const primitive *each = tables[i]; each->name; each++)
            define(m, each->name, tagged(each, TAG_PRIMITIVE))->built_in = each;
}

/* Each is read as a form, so that 20 is a number. */
static void define_arguments(machine *m, char **words) {
    const value *first = m->stack.end;
    for (; *words; words++) read_form(m, &(source){*words, 0});
    push(m, NIL);
    fold_list(m, first);
    define(m, "arguments", pop(m));
}

static void evaluate(machine *m, source text) {
    while (read_form(m, &text)) {
        run(m, compile_top_level(m, pop(m)));
        m->pc = NULL;
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: scheme FILE [ARGUMENT...]\nThe heap takes its options from RGC_OPTIONS.\n", stderr);
        return EXIT_WRONG_CALL;
    }
    program.path = argv[1];
    char *text = read_file(program.path);
    program.heap = rgc_heap_create(NULL);
    rgc_thread *t = program.heap && define_types(program.heap) ? rgc_attach(program.heap) : NULL;
    if (!t) quit("scheme", rgc_last_error());
    machine *m = machine_new(t);
    if (!m) quit("scheme", "out of memory for the stack");
    machine_start(m, t);
    program_open(m);
    define_primitives(m);
    define_arguments(m, argv + 2);

    evaluate(m, (source){prelude, 0});
    size_t mark = strlen(BYTE_ORDER_MARK);
    evaluate(m, (source){text + (strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0), 1});
    await_threads(m);

    program_close(m);
    machine_free(m, t);
    rgc_heap_destroy(program.heap);
    free(text);
    if (fflush(stdout) != 0) quit("cannot write the output", strerror(errno));
    return EXIT_SUCCESS;
}
