#include "barriers/cards.h"

/* What scanning a card is taken to cost, in scattered slots. */
enum { SLOTS_PER_CARD = 16 };

static uint8_t *card_of(const space *heap, edge at) {
    return &heap->cards[(at - (uintptr_t)heap->start) / BLOCK_BYTES];
}

void cards_clean(space *heap, const packet *chain) {
    for (; chain; chain = chain->next)
        for (size_t i = 0; i < chain->count; i++) *card_of(heap, chain->at[i]) = 0;
}

static bool dirty_card(barrier_logs *logs, thread_logs *own, edge first) {
    uint8_t *card = card_of(logs->space, first);
    if (LOAD_RELAXED(card)) return true;
    bool in_time = log_entry(logs, &own->cards, &logs->cards, first, SLOTS_PER_CARD);
    if (own->cards) STORE_RELAXED(card, 1); /* only the log leads back to it */
    return in_time;
}

static bool is_remembered_target(const space *heap, edge at) {
    return flags_at(&heap->lens, edge_target(heap, at)) & (REGION_YOUNG | REGION_CHOSEN);
}

/* Whole cards as cards, and the ends as slots. `all` includes the fields that need no remembering yet. */
ALWAYS_INLINE bool remember_run(barrier_logs *logs, thread_logs *own, edge first, size_t count, bool all) {
    size_t width = edge_bytes(first);
    bool in_time = true;
    for (edge at = first, end = first + count * width; at < end;) {
        bool whole = (uintptr_t)edge_place(at) % BLOCK_BYTES == 0 && end - at >= BLOCK_BYTES;
        edge next = at + (whole ? BLOCK_BYTES : width), found = at;
        while (!all && found < next && !is_remembered_target(logs->space, found)) found += width;
        if (found < next) in_time &= whole ? dirty_card(logs, own, at) : log_slot(logs, own, at);
        at = next;
    }
    return in_time;
}

/* Field by field, so that no reader sees a torn one; ordered as rgc_load and rgc_store are. */
ALWAYS_INLINE void move_fields(char *to, const char *from, size_t count, size_t width) {
    size_t offset = to > from ? (count - 1) * width : 0, step = to > from ? -width : width;
    for (; count; count--, offset += step) {
        if (width == sizeof(rgc_ref))
            __atomic_store_n((half_word *)(to + offset),
                             __atomic_load_n((const half_word *)(from + offset), __ATOMIC_ACQUIRE),
                             __ATOMIC_RELEASE);
        else
            __atomic_store_n((heap_word *)(to + offset),
                             __atomic_load_n((const heap_word *)(from + offset), __ATOMIC_ACQUIRE),
                             __ATOMIC_RELEASE);
    }
}

ALWAYS_INLINE bool copy_of_kind(barrier_logs *logs, thread_logs *own, bool marking, char *to,
                                const char *from, size_t count, edge kind) {
    if ((uintptr_t)to % edge_bytes(kind)) __builtin_unreachable(); /* so that an edge's kind is a constant */
    edge first = (edge)to | kind;
    bool is_old = !(flags_of(logs->space, to) & REGION_YOUNG);
    for (size_t i = 0; is_old && marking && i < count; i++)
        log_overwritten(logs, own, edge_target(logs->space, first + i * edge_bytes(kind)));
    move_fields(to, from, count, edge_bytes(kind));
    return !is_old || remember_run(logs, own, first, count, false);
}

bool copy_fields(barrier_logs *logs, thread_logs *own, bool marking, edge to, edge from, size_t count) {
    return edge_is_ref(to)
               ? copy_of_kind(logs, own, marking, edge_place(to), edge_place(from), count, EDGE_REF)
               : copy_of_kind(logs, own, marking, edge_place(to), edge_place(from), count, EDGE_VALUE);
}

typedef struct {
    barrier_logs *logs;
    thread_logs *own;
    bool in_time;
} birth;

static void remember_field(void *context, edge at) {
    birth *born = context;
    born->in_time &= log_slot(born->logs, born->own, at);
}

bool remember_all_fields(barrier_logs *logs, thread_logs *own, const char *object) {
    const type_entry *type = type_of(&logs->space->types, object);
    birth born = {logs, own, true};
    visit_fixed_fields(type, object, remember_field, &born);
    edge tail = (edge)object + type->fixed_bytes + (type->tail == RGC_TAIL_REFS ? EDGE_REF : EDGE_VALUE);
    return remember_run(logs, own, tail, traced_length(type, object), true) && born.in_time;
}
