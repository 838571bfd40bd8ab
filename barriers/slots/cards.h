/* Remembering by slots logs exact fields, and uses the card table only for bulk stores into arrays.
 *
 * Only a card that lies wholly inside the elements of one array is ever dirty, so scanning it needs no object
 * to be found. Dirty cards are queued, so no pause searches the table; it only keeps them from being queued
 * twice. An entry of the queue is the edge of the card's first element. Mutators dirty cards, and pauses
 * clean them.
 *
 * A card of a tail of structs cannot be read without its type. So the queue also takes runs of whole structs,
 * for tables that are born old. A run dirties no card. */
#pragma once

#include "barriers/card_table.h"
#include "barriers/remembering.h"

/* The estimated cost of scanning a card that is known to refer to a young object or a candidate. */
enum { WORK_PER_CARD = 16 * WORK_PER_EDGE };

static inline uint8_t *card_of(const object_space *space, edge at) {
    return card_at(space, edge_inner_address(at));
}

/* A run has at most this many fields, or else is one struct. */
enum { RUN_FIELDS = CARD_BYTES / sizeof(rgc_ref) };

static inline bool is_run_entry(uintptr_t entry) {
    return (entry & ENTRY_TAG_MASK) == 0;
}

/* Visits those fields of a run that refer to a young object or a candidate. False if the visitor ends the
 * visit. */
bool run_visit(const object_space *space, uintptr_t entry, const remembered_visitor *visitor);

/* In a pause: cleans the cards of a chain of entries that have left the queue. */
void cards_clean(object_space *space, const packet *chain);

/* If the card was clean, the backlog grows by `work`. False when the next pause is overdue. */
bool card_make_dirty(remembering_state *remembering, remembering_buffer *own_buffer, edge first, size_t work);

/* copy.c: this kind's `while_copying`. */
bool remember_while_copying(remembering_state *remembering, remembering_buffer *own_buffer, edge to_edge,
                            edge from_edge, size_t bytes);
