/* The card table, which remembers bulk stores into arrays 512 bytes at a time.
 *
 * Only a card that lies wholly inside the elements of one array is ever dirty, so scanning it needs no object
 * to be found. Dirty cards are logged, so no pause searches the table; it only keeps them from being logged
 * twice. An entry of the log is the edge of the card's first element. */
#pragma once

#include "barriers/logs.h"

static inline size_t edge_bytes(edge at) {
    return edge_is_ref(at) ? sizeof(rgc_ref) : sizeof(rgc_tagged);
}

ALWAYS_INLINE void visit_card(edge first, edge_visitor *visit, void *context) {
    for (size_t offset = 0; offset < BLOCK_BYTES; offset += edge_bytes(first)) visit(context, first + offset);
}

/* In a pause, for a chain of entries that have left the log. */
void cards_clean(space *heap, const packet *chain);

/* Both return false when the next pause is overdue. */

/* memmove with both barriers, for `count` fields from the edges `to` and `from` on. */
bool copy_fields(barrier_logs *logs, thread_logs *own, bool marking, edge to, edge from, size_t count);

/* Remembers every field of an object that is born old, so that rgc_init needs no barrier. */
bool remember_all_fields(barrier_logs *logs, thread_logs *own, const char *object);
