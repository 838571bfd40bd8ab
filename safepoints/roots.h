/* The roots that have no barrier: locals, globals, and the embedder's ranges, callbacks and fibers. Handles
 * are anchors.
 *
 * Running threads change the globals under the lock; a pause reads them without. */
#pragma once

#include "base/stealing.h"
#include "safepoints/callbacks.h"
#include "safepoints/ranges.h"
#include "safepoints/world.h"

typedef struct {
    spin_lock lock;
    metadata *meta;
    uintptr_t *globals; /* an open-addressed table of addresses, one entry for each time it was added */
    size_t global_count, global_capacity;
    range_set ranges;
    root_callbacks callbacks;
    fiber_stacks fibers;
} root_set;

void roots_init(root_set *roots, metadata *meta);
void roots_destroy(root_set *roots);

bool roots_add_global(root_set *roots, void *variable);
bool roots_remove_global(root_set *roots, void *variable);

/* In a pause: removes every global whose variable is gone. */
void roots_remove_globals_if(root_set *roots, bool (*is_gone)(const void *variable));

typedef enum { ROOT_LOCAL, ROOT_GLOBAL, ROOT_RANGE, ROOT_CALLBACK, ROOT_STACK } root_kind;

/* A visitor receives the roots as batches of edges. The same variable may come more than once. */
typedef void root_visitor(void *context, root_kind kind, const edge *edges, size_t count);

typedef enum {
    ALL_ROOTS,
    UNSETTLED_ROOTS, /* all but the settled ranges */
    EVACUATED_ROOTS  /* the unsettled roots that refer into the collection set */
} root_scope;

/* Visits the exact roots in a pause. Any number of workers may call this, and share the jobs through
 * `tickets`. */
void roots_visit(const root_set *roots, mutator_world *world, root_scope scope, job_tickets *tickets,
                 root_visitor *visit, void *context);

/* How many roots a young pause reads. */
size_t roots_count(const root_set *roots, mutator_world *world);
