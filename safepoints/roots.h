/* The roots that have no barrier: locals, globals and the embedder's ranges. Handles are anchors.
 *
 * Running threads change the globals and ranges under the lock; a pause reads them without. */
#pragma once

#include "base/stealing.h"
#include "safepoints/world.h"

typedef struct {
    spin_lock lock;
    metadata *meta;
    uintptr_t *globals; /* an open-addressed table of addresses, one entry for each time it was added */
    size_t global_count, global_capacity;
    list_node ranges;
    list_node parked_ranges;  /* that may still refer to young objects */
    list_node settled_ranges; /* parked, and with none */
} root_set;

void roots_init(root_set *roots, metadata *meta);
void roots_destroy(root_set *roots);

bool roots_add_global(root_set *roots, void *variable);
bool roots_remove_global(root_set *roots, void *variable);

/* Moves a range, which may be new, to one of the set's lists, or with NULL out of the set. */
void roots_move_range(root_set *roots, rgc_range *range, bool is_new, list_node *to);

/* After a young pause. */
void roots_settle_ranges(root_set *roots, const space *heap, bool young_is_empty);

typedef enum { ROOT_LOCAL, ROOT_GLOBAL, ROOT_RANGE } root_kind;

/* Gets batches of edges. The same variable may come more than once. */
typedef void root_visitor(void *context, root_kind kind, const edge *edges, size_t count);

/* In a pause, by any number of workers. `young_only` skips the roots that hold no young object. */
void roots_visit(const root_set *roots, world *all, bool young_only, job_tickets *tickets,
                 root_visitor *visit, void *context);

/* How many roots a young pause reads. */
size_t roots_count(const root_set *roots, world *all);
