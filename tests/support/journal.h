/* A program whose collections are kept, as events and as the lines of the unified log. It writes the log into
 * the working folder, so its tests run between scratch_enter and scratch_leave. */
#pragma once

#include "tests/support/program.h"
#include "tests/support/scratch.h"

#define UNDER_EACH_CLASSIC(test)                                                                             \
    UNDER_COLLECTOR(test, "serial"), UNDER_COLLECTOR(test, "parallel"), UNDER_COLLECTOR(test, "cms")

/* The heap of the textbooks' experiments: an eden of 8 MB, survivor spaces of 1 MB, and 10 MB of
 * old space. */
#define TEXTBOOK "-Xms20m -Xmx20m -Xmn10m -XX:SurvivorRatio=8 "

enum { JOURNAL_EVENTS = 4096, JOURNAL_ROOTS = 64 };

typedef struct {
    program p;
    void *roots[JOURNAL_ROOTS];
    _Atomic size_t count; /* the events past JOURNAL_EVENTS are lost */
    rgc_collection_event at[JOURNAL_EVENTS];
    rgc_occupancy at_end;
} journal;

/* There is one at a time. `state` is that of UNDER_COLLECTOR, or NULL. */
journal *journal_start(void **state, const char *options);

/* Puts an array of that length, filled with a pattern, into a root. The root is cleared first. */
void journal_keep(journal *j, size_t root, size_t length);

/* Ends the test unless the root's array still has its pattern. */
void journal_assert_intact(const journal *j, size_t root);

/* Runs rgc_collect, and returns the last collection so far. */
const rgc_collection_event *journal_collect(journal *j, rgc_collection kind);

/* Destroys the heap, which completes the journal, and returns the log, without decorators. */
const char *journal_end(journal *j);

/* The first collection of that kind, or NULL. */
const rgc_collection_event *journal_find(const journal *j, rgc_pause_kind kind);
