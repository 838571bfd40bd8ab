/* A small embedding program for tests: a heap, an attached thread, and chains of numbered items. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/basics.h"
#include "base/clock.h"
#include "base/config.h"
#include "rgc/rgc.h"

/* Four entries for a table of tests. The test's state is the option that selects its collector. */
#define UNDER_COLLECTOR(test, name)                                                                          \
    { #test " (" name ")", test, NULL, NULL, "collector=" name }
#define UNDER_EACH_COLLECTOR(test)                                                                           \
    UNDER_COLLECTOR(test, "g1"), UNDER_COLLECTOR(test, "serial"), UNDER_COLLECTOR(test, "parallel"),         \
        UNDER_COLLECTOR(test, "cms")

typedef struct {
    rgc_header header;
    rgc_ref next, payload;
    uint32_t number;
} item;

extern const rgc_layout item_layout;

typedef struct {
    rgc_heap *heap;
    rgc_thread *t;
    rgc_type item_type;
} program;

/* Both end the test if the heap cannot be made. `state` is that of UNDER_COLLECTOR. */
program program_start(const char *options);
program program_start_under(void **state, const char *options);

/* The same heap, for the calling thread. */
program program_attach(const program *other);

/* NULL if the heap is full. */
item *item_new(const program *p, uint32_t number);

/* Puts `count` items, numbered on from the first one, in front of a rooted chain. False if the heap
 * is full. */
bool items_prepend(const program *p, item **chain, size_t count);

/* The length of a chain whose numbers count down to 1, and SIZE_MAX for any other. */
size_t items_count(const program *p, const item *chain);

/* Allocates that many bytes of items, and drops them. False if the heap is full. */
bool make_garbage(const program *p, size_t bytes);

/* A young, a concurrent and a full collection. */
void collect_every_way(const program *p);

uint64_t pause_count(const program *p);

/* Whether a sanitizer or an emulator slows the test down, and has mappings and threads of its own. */
bool is_instrumented(void);

/* `amount`, or an eighth of it if the test is instrumented. */
size_t scaled(size_t amount);

/* Ends the test unless the calling thread's last error contains the words. */
#define assert_error_has(words) assert_error_has_at(words, __FILE__, __LINE__)
void assert_error_has_at(const char *words, const char *file, int line);
