/* The growth of the shared code, slots and table of globals. */
#include "examples/scheme/program.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

shared_program program;

void program_open(machine *m) {
    program.used_slots.begin = program.used_slots.end = program.slots;
    rgc_range_add(m->t, &program.used_slots);
}

static void global_free(void *entry) {
    free(((global *)entry)->name);
    free(entry);
}

void program_close(machine *m) {
    rgc_range_remove(m->t, &program.used_slots);
    tdestroy(program.globals, global_free);
}

intptr_t *emit(machine *m, intptr_t word) {
    if (program.code_words == MAX_CODE_WORDS)
        raise_error(m, "the program is over the limit of %d words of code", MAX_CODE_WORDS);
    program.lines[program.code_words] = m->line;
    program.code[program.code_words] = word;
    return &program.code[program.code_words++];
}

unsigned line_before(const intptr_t *pc) {
    size_t index = ((uintptr_t)pc - (uintptr_t)program.code) / sizeof *pc - 1;
    return index < MAX_CODE_WORDS ? program.lines[index] : 0;
}

value *slot_new(machine *m, value content) {
    if (program.used_slots.end == program.slots + MAX_SLOTS)
        raise_error(m, "the program is over the limit of %d globals and constants", MAX_SLOTS);
    *program.used_slots.end = content;
    return program.used_slots.end++;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const global *)a)->name, ((const global *)b)->name);
}

global *global_named(machine *m, const void *name, size_t length) {
    global *wanted = calloc(1, sizeof *wanted), **found = NULL;
    if (wanted) wanted->name = strndup(name, length);
    if (wanted && wanted->name) found = tsearch(wanted, &program.globals, by_name);
    if (wanted && (!found || *found != wanted)) global_free(wanted);
    if (!found) raise_error(m, "out of memory for a global");
    if (!(*found)->slot) (*found)->slot = slot_new(m, UNDEFINED);
    return *found;
}
