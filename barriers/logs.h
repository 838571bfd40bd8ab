/* The logs in which every kind of remembering hands fields to the pauses: sequential store buffers of exact
 * fields (Appel, 1989; Hosking and others, 1992), and of cards of arrays. Include barriers/remembering.h, and
 * not this. */
#pragma once

#include "barriers/backlog.h"
#include "base/packets.h"
#include "regions/space.h"

typedef struct {
    packet_queue slots; /* of edges */
    packet_queue cards; /* see slots/cards.h */
} slot_queues;

typedef struct {
    const struct remembering_kind *kind;
    object_space *space;
    packet_store *store;
    pause_backlog *backlog;
    slot_queues pending, deferred;
    bool has_overflowed; /* atomic */
    bool uses_cards;     /* atomic: the card table takes memory */
} remembering_state;

/* A program that keeps storing into the same fields, as into a stack or a ring, would record them for ever.
 * So each thread filters out the slots that it has recorded since the last pause, in a direct-mapped cache:
 * the low bits of an address choose the entry, which holds the remaining bits. More entries filter more, but
 * take longer to clear at each pause. */
enum { RECENT_SLOTS = 1024 };

typedef struct {
    packet *slots, *cards;
    uint32_t recent[RECENT_SLOTS];
} remembering_buffer;

typedef struct {
    packet *pending, *deferred;
    bool has_overflowed;
} remembering_notes;

typedef struct {
    packet *slots, *cards;
    const object_space *space;
} pending_fields;

/* Hands in the full packet, charging `work_each` for its entries, and starts another with this entry. */
bool append_to_new_packet(remembering_state *remembering, packet **own, packet_queue *queue, uintptr_t entry,
                          size_t work_each);

ALWAYS_INLINE bool append_entry(remembering_state *remembering, packet **own, packet_queue *queue,
                                uintptr_t entry, size_t work_each) {
    if (UNLIKELY(!*own || (*own)->count == PACKET_WORDS))
        return append_to_new_packet(remembering, own, queue, entry, work_each);
    (*own)->at[(*own)->count++] = entry;
    return true;
}

ALWAYS_INLINE bool remember_field(remembering_state *remembering, remembering_buffer *own_buffer,
                                  edge field) {
    uintptr_t key = edge_as_entry(field) / sizeof(rgc_ref);
    uint32_t *recent = &own_buffer->recent[key % RECENT_SLOTS];
    uint32_t rest = (uint32_t)(key / RECENT_SLOTS);
    if (*recent == rest) return true;
    bool in_time = append_entry(remembering, &own_buffer->slots, &remembering->pending.slots,
                                edge_as_entry(field), WORK_PER_EDGE);
    if (LIKELY(own_buffer->slots)) *recent = rest;
    return in_time;
}
