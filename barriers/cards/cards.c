/* Remembering by cards: classic card marking (Wilson and Moher, 1989; Hölzle, 1993). Every store dirties its
 * card, whatever the object's age and whatever it stores, so the barrier has no test and no slow path.
 *
 * The pause pays instead. Its leader searches the table, finds the objects on each dirty card of old space,
 * and logs those of their fields that matter. It does so before any object is copied, so it never meets one
 * that is half built. Nothing tells how many cards are dirty, so they never bring a pause forward. */
#include <string.h>

#include "barriers/card_table.h"
#include "barriers/fields.h"
#include "barriers/remembering.h"
#include "regions/starts.h"

enum { REMEMBERED_TARGETS = REGION_YOUNG | REGION_CANDIDATE };

static void dirty(const object_space *space, const char *from, size_t bytes) {
    for (uint8_t *card = card_at(space, from); card <= card_at(space, from + bytes - 1); card++)
        STORE_RELAXED(card, 1);
}

static bool dirty_object(remembering_state *remembering, remembering_buffer *own_buffer, const char *object) {
    (void)own_buffer;
    const type_entry *type = type_of(&remembering->space->types, object);
    dirty(remembering->space, object, type->fixed_bytes + traced_length(type, object) * type->element_bytes);
    return true;
}

static bool copy_and_dirty(remembering_state *remembering, remembering_buffer *own_buffer, edge to_edge,
                           edge from_edge, size_t bytes) {
    (void)own_buffer;
    move_adjacent(to_edge, from_edge, bytes);
    dirty(remembering->space, edge_place(to_edge), bytes);
    return true;
}

typedef struct {
    remembering_state *remembering;
    object_space *space;
    remembering_notes notes;
    size_t noted, scanned_bytes;
    const char *start, *end;     /* of the dirty cards that are being scanned */
    const char *last, *last_end; /* the object that was scanned last; a long one is searched for only once */
} card_scan;

ALWAYS_INLINE void note_if_needed(void *context, edge field) {
    card_scan *scan = context;
    if (!(flags_at(&scan->space->view, edge_target(scan->space, field)) & REMEMBERED_TARGETS)) return;
    remembering_note(scan->remembering, &scan->notes, field, false);
    scan->noted++;
}

static void scan_object(card_scan *scan, const char *object) {
    const type_entry *type = type_of(&scan->space->types, object);
    visit_fields_between(type, object, scan->start, scan->end, note_if_needed, scan);
    scan->last = object, scan->last_end = object + object_bytes(type, object);
}

static void scan_cards(card_scan *scan, const char *start, const char *end) {
    scan->start = start, scan->end = end;
    scan->scanned_bytes += (size_t)(end - start);
    const char *object = scan->last_end > start ? scan->last : starts_object_around(scan->space, start);
    if (!object) object = starts_next_object(scan->space, start, end);
    for (; object < end; object = starts_next_object(scan->space, MIN(scan->last_end, end), end))
        scan_object(scan, object);
}

static void clean_region(card_scan *scan, const region *of, bool scans) {
    const char *start = region_start(scan->space, of);
    uint8_t *first = card_at(scan->space, start), *end = first + scan->space->region_bytes / CARD_BYTES;
    for (uint8_t *card = first, *clean; (card = memchr(card, 1, (size_t)(end - card))); card = clean) {
        clean = memchr(card, 0, (size_t)(end - card));
        if (!clean) clean = end;
        memset(card, 0, (size_t)(clean - card));
        if (scans)
            scan_cards(scan, start + (card - first) * CARD_BYTES, start + (clean - first) * CARD_BYTES);
    }
}

static size_t log_dirty_cards(remembering_state *remembering) {
    ASSERT_ALONE_IN_PAUSE();
    object_space *space = remembering->space;
    card_scan scan = {.remembering = remembering, .space = space, .last_end = space->start};
    bool has_targets = space_has_flag(space, REMEMBERED_TARGETS);
    size_t cursor = 0;
    for (const region *next; (next = space_claim_next(space, &cursor, REGION_OLD | REGION_YOUNG));)
        clean_region(&scan, next, has_targets && region_flags(space, next) & REGION_OLD);
    remembering_hand_in_notes(remembering, &scan.notes);
    backlog_add(remembering->backlog, scan.noted * WORK_PER_EDGE);
    return scan.scanned_bytes;
}

const remembering_kind cards_remembering = {
    .all_fields = dirty_object, .while_copying = copy_and_dirty, .gather = log_dirty_cards};
