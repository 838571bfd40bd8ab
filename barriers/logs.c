/* The logs of slots and cards: filling them, and handing them to pauses and to refinement. */
#include <string.h>

#include "barriers/slots/cards.h"
#include "base/bits.h"
#include "base/memory.h"

void remembering_init(remembering_state *remembering, const remembering_kind *kind, object_space *space,
                      packet_store *store, pause_backlog *backlog) {
    *remembering = (remembering_state){
        .kind = kind, .space = space, .store = store, .backlog = backlog, .uses_cards = kind->gather != NULL};
    queue_init(&remembering->pending.slots, store);
    queue_init(&remembering->pending.cards, store);
    queue_init(&remembering->deferred.slots, store);
    queue_init(&remembering->deferred.cards, store);
}

bool append_to_new_packet(remembering_state *remembering, packet **own, packet_queue *queue, uintptr_t entry,
                          size_t work_each) {
    bool in_time = !*own || backlog_add(remembering->backlog, PACKET_WORDS * work_each);
    queue_add(queue, chain_take(own));
    if (chain_append(own, remembering->store, entry)) return in_time;
    STORE_RELAXED(&remembering->has_overflowed, true);
    return backlog_add(remembering->backlog, remembering->backlog->limit + 1);
}

void remembering_hand_in(remembering_state *remembering, remembering_buffer *own_buffer) {
    if (own_buffer->slots) backlog_add(remembering->backlog, own_buffer->slots->count * WORK_PER_EDGE);
    if (own_buffer->slots || remembering_has_overflowed(remembering))
        memset(own_buffer->recent, 0, sizeof own_buffer->recent);
    queue_add(&remembering->pending.slots, chain_take(&own_buffer->slots));
    queue_add(&remembering->pending.cards, chain_take(&own_buffer->cards));
}

void remembering_note(remembering_state *remembering, remembering_notes *notes, edge field,
                      bool is_deferred) {
    if (!chain_append(is_deferred ? &notes->deferred : &notes->pending, remembering->store,
                      edge_as_entry(field)))
        notes->has_overflowed = true;
}

void remembering_hand_in_notes(remembering_state *remembering, remembering_notes *notes) {
    ASSERT_ALONE_IN_PAUSE();
    queue_add(&remembering->pending.slots, chain_take(&notes->pending));
    queue_add(&remembering->deferred.slots, chain_take(&notes->deferred));
    remembering->has_overflowed |= notes->has_overflowed;
}

void remembering_drop_notes(remembering_state *remembering, remembering_notes *notes) {
    packets_return(remembering->store, chain_take(&notes->pending));
    packets_return(remembering->store, chain_take(&notes->deferred));
}

void remembering_drop_repeats(remembering_state *remembering) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = remembering->space;
    size_t bytes = space->accessible * space->region_bytes / sizeof(rgc_ref) / 8;
    uint64_t *seen = memory_map_table(bytes);
    packet *slots = queue_take_all(&remembering->pending.slots);
    if (!seen) {
        packets_return(remembering->store, slots);
        remembering->has_overflowed = true;
        return;
    }
    for (packet *part = slots; part; part = part->next) {
        size_t kept = 0;
        for (size_t i = 0; i < part->count; i++) {
            size_t bit =
                (size_t)(edge_inner_address(edge_from_entry(part->at[i])) - space->start) / sizeof(rgc_ref);
            if (!bit_is_set(seen, bit)) part->at[kept++] = part->at[i];
            bits_set(seen, bit, bit + 1);
        }
        part->count = kept;
    }
    queue_add(&remembering->pending.slots, slots);
    memory_unmap_table(seen, bytes);
}

static pending_fields take_all(const remembering_state *remembering, slot_queues *pair) {
    ASSERT_ALONE_IN_PAUSE();
    return (pending_fields){queue_take_all(&pair->slots), queue_take_all(&pair->cards), remembering->space};
}

static void add_all(slot_queues *pair, pending_fields *pending) {
    queue_add(&pair->slots, chain_take(&pending->slots));
    queue_add(&pair->cards, chain_take(&pending->cards));
}

static void drop_all(remembering_state *remembering, pending_fields *pending) {
    packets_return(remembering->store, chain_take(&pending->slots));
    packets_return(remembering->store, chain_take(&pending->cards));
}

pending_fields remembering_take_pending(remembering_state *remembering) {
    return take_all(remembering, &remembering->pending);
}

static bool visit_cards(const object_space *space, const packet *cards, const remembered_visitor *visitor) {
    for (const uintptr_t *entry = cards->at; entry < cards->at + cards->count; entry++)
        if (!(is_run_entry(*entry)
                  ? run_visit(space, *entry, visitor)
                  : visitor->adjacent(visitor->context, edge_from_entry(*entry), CARD_BYTES)))
            return false;
    return true;
}

void pending_fields_visit(const pending_fields *pending, job_tickets *tickets,
                          const remembered_visitor *visitor) {
    for (const packet *slots = pending->slots; slots; slots = slots->next)
        if (next_job_is_mine(tickets) && !visitor->scattered(visitor->context, slots->at, slots->count))
            return;
    for (const packet *cards = pending->cards; cards; cards = cards->next)
        if (next_job_is_mine(tickets) && !visit_cards(pending->space, cards, visitor)) return;
}

void remembering_release(remembering_state *remembering, pending_fields *pending) {
    cards_clean(remembering->space, pending->cards);
    drop_all(remembering, pending);
    STORE_RELAXED(&remembering->backlog->work, 0);
}

void remembering_put_back(remembering_state *remembering, pending_fields *pending) {
    add_all(&remembering->pending, pending);
}

void remembering_defer_pending(remembering_state *remembering) {
    pending_fields pending = take_all(remembering, &remembering->pending);
    cards_clean(remembering->space, pending.cards);
    add_all(&remembering->deferred, &pending);
}

void remembering_forget_pending(remembering_state *remembering) {
    pending_fields pending = take_all(remembering, &remembering->pending);
    remembering_release(remembering, &pending);
    remembering->has_overflowed = false;
}

bool remembering_refine(remembering_state *remembering, const remembered_visitor *visitor) {
    packet *slots = queue_take(&remembering->deferred.slots),
           *taken = slots ? slots : queue_take(&remembering->deferred.cards);
    if (!taken) return false;
    for (size_t i = 0; i < taken->count; i++) __builtin_prefetch((void *)taken->at[i]);
    if (slots)
        visitor->scattered(visitor->context, slots->at, slots->count);
    else
        visit_cards(remembering->space, taken, visitor);
    packets_return(remembering->store, taken);
    return true;
}

static size_t bytes_of(const slot_queues *pair) {
    return (queue_length(&pair->slots) + queue_length(&pair->cards)) * sizeof(packet);
}

size_t remembering_deferred_bytes(const remembering_state *remembering) {
    return bytes_of(&remembering->deferred);
}

size_t remembering_log_bytes(const remembering_state *remembering) {
    return bytes_of(&remembering->pending) + bytes_of(&remembering->deferred);
}

size_t remembering_card_bytes(const remembering_state *remembering) {
    const object_space *space = remembering->space;
    if (!LOAD_RELAXED(&remembering->uses_cards)) return 0;
    return LOAD_RELAXED(&space->resident_count) * space->region_bytes / CARD_BYTES;
}

void remembering_forget_deferred(remembering_state *remembering) {
    pending_fields pending = take_all(remembering, &remembering->deferred);
    drop_all(remembering, &pending);
}

size_t remembering_backlog_for(size_t bytes) {
    return bytes / sizeof(edge) * WORK_PER_EDGE;
}

bool remembering_has_overflowed(const remembering_state *remembering) {
    return LOAD_RELAXED(&remembering->has_overflowed);
}

static void inspect(const remembering_state *remembering, slot_queues *pair,
                    const remembered_visitor *visitor) {
    pending_fields pending = take_all(remembering, pair);
    pending_fields_visit(&pending, &(job_tickets){&(size_t){0}, 0, 0}, visitor);
    add_all(pair, &pending);
}

void remembering_inspect(remembering_state *remembering, const remembered_visitor *pending_visitor,
                         const remembered_visitor *deferred) {
    inspect(remembering, &remembering->pending, pending_visitor);
    inspect(remembering, &remembering->deferred, deferred);
}
