/* Roots by callback: the runtime is asked in a pause, and visits its own slots.
 *
 * What must stay in place has to be known before anything moves, while slots are read as objects move. So the
 * callbacks are asked once for each, and the visitor passes over whichever it has not been made for. Running
 * threads change the list under the lock; a pause needs none. */
#pragma once

#include "regions/edge.h"
#include "safepoints/stacks.h"

typedef struct {
    spin_lock lock;
    list_node all;
} root_callbacks;

/* False if there is no memory, or no such callback. */
bool callbacks_add(root_callbacks *callbacks, metadata *meta, rgc_root_callback call, void *context);
bool callbacks_remove(root_callbacks *callbacks, metadata *meta, rgc_root_callback call, void *context);

/* In a pause: removes those whose context is gone, or with NULL all. */
void callbacks_remove_if(root_callbacks *callbacks, metadata *meta, bool (*is_gone)(const void *context));

/* One thread at a time asks. Slots come as batches of edges. */
typedef void edges_visitor(void *context, edge *edges, size_t count);
void callbacks_ask_for_slots(const root_callbacks *callbacks, edges_visitor *visit, void *context);
void callbacks_ask_for_words(const root_callbacks *callbacks, words_visitor words);

/* What a callback's calls do. */
void visitor_add_slots(rgc_visitor *visitor, void *first, size_t count, edge_kind kind);
void visitor_add_words(rgc_visitor *visitor, const void *start, size_t bytes);
