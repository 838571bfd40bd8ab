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

/* A run of fields is remembered in pieces: whole cards as cards, and the ends as slots. This is the size of
 * the piece that begins or ends at `border`. */
ALWAYS_INLINE size_t piece_bytes(const void *border, size_t bytes_left, size_t width) {
    return (uintptr_t)border % BLOCK_BYTES == 0 && bytes_left >= BLOCK_BYTES ? BLOCK_BYTES : width;
}

ALWAYS_INLINE bool remember_piece(barrier_logs *logs, thread_logs *own, edge first, size_t bytes) {
    return bytes == BLOCK_BYTES ? dirty_card(logs, own, first) : log_slot(logs, own, first);
}

/* Field by field, so that no reader sees a torn one; ordered as rgc_load and rgc_store are. With a space, it
 * returns the flags of all the regions that the moved fields refer into. */
ALWAYS_INLINE unsigned move_fields(const space *heap, char *to, const char *from, size_t bytes, edge kind) {
    size_t width = edge_bytes(kind), offset = to > from ? bytes - width : 0,
           step = to > from ? -width : width;
    unsigned flags = 0;
    for (; bytes; bytes -= width, offset += step) {
        uint64_t bits = kind == EDGE_REF
                            ? __atomic_load_n((const half_word *)(from + offset), __ATOMIC_ACQUIRE)
                            : __atomic_load_n((const heap_word *)(from + offset), __ATOMIC_ACQUIRE);
        if (kind == EDGE_REF)
            __atomic_store_n((half_word *)(to + offset), (uint32_t)bits, __ATOMIC_RELEASE);
        else
            __atomic_store_n((heap_word *)(to + offset), bits, __ATOMIC_RELEASE);
        if (heap && !(flags & REGION_YOUNG)) flags |= flags_at(&heap->lens, edge_decode(heap, kind, bits));
    }
    return flags;
}

/* What was written decides, not what the field holds afterwards: a racing store that has overwritten a young
 * reference relies on its writer to have remembered the field. */
ALWAYS_INLINE bool copy_of_kind(barrier_logs *logs, thread_logs *own, bool marking, char *to,
                                const char *from, size_t count, edge kind) {
    const space *heap = logs->space;
    size_t width = edge_bytes(kind), bytes = count * width;
    if ((uintptr_t)to % width || !heap) __builtin_unreachable(); /* so that tests of either fall away */
    if (flags_of(heap, to) & REGION_YOUNG) return move_fields(NULL, to, from, bytes, kind), true;
    for (size_t offset = 0; marking && offset < bytes; offset += width)
        log_overwritten(logs, own, edge_target(heap, (edge)(to + offset) | kind));
    bool in_time = true;
    for (size_t left = bytes, piece; left; left -= piece) {
        piece = piece_bytes(to + (to > from ? left : bytes - left), left, width);
        size_t offset = to > from ? left - piece : bytes - left;
        if (move_fields(heap, to + offset, from + offset, piece, kind) & (REGION_YOUNG | REGION_CHOSEN))
            in_time &= remember_piece(logs, own, (edge)(to + offset) | kind, piece);
    }
    return in_time;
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
    const char *at = object + type->fixed_bytes,
               *end = at + traced_length(type, object) * type->element_bytes;
    edge kind = type->tail == RGC_TAIL_REFS ? EDGE_REF : EDGE_VALUE;
    for (size_t piece; at < end; at += piece) {
        piece = piece_bytes(at, (size_t)(end - at), type->element_bytes);
        born.in_time &= remember_piece(logs, own, (edge)at + kind, piece);
    }
    return born.in_time;
}
