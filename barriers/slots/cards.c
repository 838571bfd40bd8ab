/* Dirtying and cleaning cards, and remembering all the fields of a pretenured object. */
#include "barriers/slots/cards.h"

void cards_clean(object_space *space, const packet *chain) {
    ASSERT_IN_PAUSE();
    for (; chain; chain = chain->next)
        for (size_t i = 0; i < chain->count; i++)
            if (!is_run_entry(chain->at[i])) *card_of(space, edge_from_entry(chain->at[i])) = 0;
}

static bool enqueue(remembering_state *remembering, remembering_buffer *own_buffer, uintptr_t entry,
                    size_t work) {
    return append_entry(remembering, &own_buffer->cards, &remembering->pending.cards, entry, 0) &&
           backlog_add(remembering->backlog, work);
}

bool card_make_dirty(remembering_state *remembering, remembering_buffer *own_buffer, edge first,
                     size_t work) {
    uint8_t *card = card_of(remembering->space, first);
    if (LOAD_RELAXED(card)) return true;
    if (!LOAD_RELAXED(&remembering->uses_cards)) STORE_RELAXED(&remembering->uses_cards, true);
    bool in_time = enqueue(remembering, own_buffer, edge_as_entry(first), work);
    if (own_buffer->cards) STORE_RELAXED(card, 1); /* only a queued card is ever cleaned again */
    return in_time;
}

/* The entry of a run holds, from the low bits up, the offset of its first struct in the space, the object's
 * type and the number of structs. So it is read without the object's header, which a pause may be
 * overwriting. */
enum { RUN_TYPE_SHIFT = 35, RUN_LENGTH_SHIFT = 55 };

_Static_assert(WINDOW_BYTES == (size_t)1 << RUN_TYPE_SHIFT &&
                   MAX_TYPES == 1 << (RUN_LENGTH_SHIFT - RUN_TYPE_SHIFT) &&
                   RUN_FIELDS < 1 << (64 - RUN_LENGTH_SHIFT),
               "a run must fit in an entry");

static bool remember_structs(remembering_state *remembering, remembering_buffer *own_buffer,
                             const type_entry *type, const char *object) {
    size_t tail = (size_t)(object - remembering->space->start) + type->fixed_bytes,
           length = length_of(object), step = MAX(RUN_FIELDS / type->element_fields, 1);
    bool in_time = true;
    for (size_t first = 0; first < length; first += step) {
        size_t count = MIN(step, length - first);
        uintptr_t entry = (tail + first * type->element_bytes) |
                          (uintptr_t)rgc_type_of(object) << RUN_TYPE_SHIFT | count << RUN_LENGTH_SHIFT;
        in_time &= enqueue(remembering, own_buffer, entry,
                           MIN(count * type->element_fields * WORK_PER_EDGE, WORK_PER_CARD));
    }
    return in_time;
}

typedef struct {
    const object_space *space;
    size_t count;
    uintptr_t entries[MAX_ELEMENT_BYTES / sizeof(rgc_ref)];
} run_fields;

ALWAYS_INLINE void gather_if_needed(void *context, edge field) {
    run_fields *fields = context;
    if (flags_at(&fields->space->view, edge_target(fields->space, field)) &
        (REGION_YOUNG | REGION_CANDIDATE | IN_COLLECTION_SET))
        fields->entries[fields->count++] = edge_as_entry(field);
}

bool run_visit(const object_space *space, uintptr_t entry, const remembered_visitor *visitor) {
    const type_entry *type = &space->types.entries[entry >> RUN_TYPE_SHIFT & RGC_FAST_TYPE_MASK];
    const char *first = space->start + entry % WINDOW_BYTES;
    run_fields fields;
    fields.space = space, fields.count = 0;
    for (size_t i = 0; i < entry >> RUN_LENGTH_SHIFT; i++)
        visit_listed(type->details->element, first + i * type->element_bytes, gather_if_needed, &fields);
    return visitor->scattered(visitor->context, fields.entries, fields.count);
}

typedef struct {
    remembering_state *all;
    remembering_buffer *own;
    bool in_time;
} pretenured_object;

static void remember_fixed_field(void *context, edge at) {
    pretenured_object *born = context;
    born->in_time &= remember_field(born->all, born->own, at);
}

static bool remember_all_fields(remembering_state *remembering, remembering_buffer *own_buffer,
                                const char *object) {
    const type_entry *type = type_of(&remembering->space->types, object);
    pretenured_object born = {remembering, own_buffer, true};
    visit_fixed_fields(type, object, remember_fixed_field, &born);
    if (type->tail == RGC_TAIL_STRUCTS)
        return remember_structs(remembering, own_buffer, type, object) && born.in_time;
    const char *at = object + type->fixed_bytes,
               *end = at + traced_length(type, object) * type->element_bytes;
    edge_kind kind = type->tail == RGC_TAIL_REFS ? EDGE_REF : EDGE_VALUE;
    while (at < end) { /* whole cards are dirtied, and the elements at either end become slots */
        bool is_card = (uintptr_t)at % CARD_BYTES == 0 && end - at >= CARD_BYTES;
        born.in_time &= is_card ? card_make_dirty(remembering, own_buffer, edge_at(at, kind), WORK_PER_CARD)
                                : remember_field(remembering, own_buffer, edge_at(at, kind));
        at += is_card ? CARD_BYTES : type->element_bytes;
    }
    return born.in_time;
}

const remembering_kind slots_remembering = {.all_fields = remember_all_fields,
                                            .while_copying = remember_while_copying};
