/* The part of the verifier that follows every reference that the program could. */
#include "tracing/verify.h"

#include "base/bits.h"
#include "base/memory.h"
#include "regions/starts.h"
#include "tracing/ambiguous.h"

/* The bitmaps have a bit for every four bytes of the heap. */
typedef struct {
    heap_parts *parts;
    const object_space *space;
    bool marks_are_complete, has_collected, is_clearing_weak;
    bool may_be_garbage;        /* what is being traced is reachable only from ambiguous roots */
    bool is_partial;            /* a weak field or anchor was passed over */
    uint64_t *starts, *covered; /* of the objects reached */
    uint64_t *pending_bits;     /* the pending fields, which the next young pause will read */
    uint64_t *in_remsets;       /* the fields that are in a remembered set, or deferred */
    uint32_t *reached_bytes;    /* by region */
    reference *unscanned;
    size_t unscanned_count;
} verifier;

static size_t bit_of(const verifier *verifying, const void *address) {
    return (size_t)((const char *)address - verifying->space->start) / 4;
}

static void set_bit(uint64_t *bits, size_t index) {
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

static char *target_of(const verifier *verifying, const void *place, bool is_value) {
    if (!is_value) return object_or_null(&verifying->space->view, reference_read(place));
    char *object = rgc_fast_value_object(&verifying->space->tagging, *(const heap_word *)place);
    return space_contains(verifying->space, object) ? object : NULL;
}

typedef struct {
    verifier *verifier;
    uint64_t *bits;
} field_set;

/* The barrier takes a stale object for an old one, so the remembered fields show the stores into them. */
static bool note_adjacent(void *context, edge first, size_t bytes) {
    const field_set *fields = context;
    verifier *verifying = fields->verifier;
    const char *place = edge_place(first);
    if (!space_contains(verifying->space, place) || !flags_of(verifying->space, place))
        report_fault(verifying->parts, "%s has been stored into: was a root forgotten?",
                     name_field(verifying->space, object_around(verifying->space, place), place).text);
    for (size_t offset = 0; offset < bytes; offset += sizeof(rgc_ref))
        set_bit(fields->bits, bit_of(verifying, place + offset));
    return true;
}

static bool note_scattered(void *context, const uintptr_t *entries, size_t count) {
    for (size_t i = 0; i < count; i++) note_adjacent(context, edge_from_entry(entries[i]), sizeof(rgc_ref));
    return true;
}

static void note_remembered(verifier *verifying) {
    heap_parts *parts = verifying->parts;
    remembering_inspect(
        &parts->remembering,
        &(remembered_visitor){note_scattered, note_adjacent,
                              &(field_set){verifying, verifying->pending_bits}},
        &(remembered_visitor){note_scattered, note_adjacent, &(field_set){verifying, verifying->in_remsets}});
    for (const packet *part = parts->weak.old_weak_refs; part; part = part->next)
        for (size_t i = 0; i < part->count; i++)
            set_bit(verifying->pending_bits, bit_of(verifying, &((reference_object *)part->at[i])->referent));
    for (const region *each = verifying->space->regions;
         each < verifying->space->regions + verifying->space->accessible; each++) {
        const remset *set = remset_of(&parts->remsets, each);
        for (size_t i = 0; i < set->count; i++) {
            edge field = remset_entry_edge(&parts->remsets, set->entries[i]);
            const char *target =
                edge_is_null(field) ? NULL : target_of(verifying, edge_place(field), !edge_is_ref(field));
            if (target && region_of(verifying->space, target) == each)
                set_bit(verifying->in_remsets, bit_of(verifying, edge_place(field)));
        }
    }
}

static bool is_left_unmarked(const verifier *verifying, const char *object) {
    return verifying->marks_are_complete && flags_of(verifying->space, object) & REGION_SNAPSHOT &&
           !bit_is_set(verifying->space->marks, bit_of(verifying, object) / 2);
}

static void cover(verifier *verifying, const char *object) {
    size_t from = bit_of(verifying, object), to = from + size_of(verifying->space, object) / 4;
    if (bit_find(verifying->covered, from, to, true) < to)
        report_fault(verifying->parts,
                     "the '%s' at %p overlaps another reachable object: was a root forgotten?",
                     type_of(&verifying->space->types, object)->details->name, object);
    for (size_t bit = from, end; bit < to; bit = end) {
        end = MIN((bit | 63) + 1, to);
        verifying->covered[bit / 64] |= bit_span(bit % 64, (end - 1) % 64 + 1);
        verifying->reached_bytes[bit * 4 / verifying->space->region_bytes] += (uint32_t)(end - bit) * 4;
    }
}

/* A stale word may lead to garbage that the collector has yet to find, or that only a finaliser will keep.
 * The program cannot get there. */
static bool is_known_garbage(const verifier *verifying, const char *object) {
    if (!verifying->may_be_garbage || !space_contains(verifying->space, object)) return false;
    if (verifying->is_clearing_weak && is_left_unmarked(verifying, object)) return true;
    return is_stale(verifying->space, object) &&
           starts_object_around(&verifying->parts->space, object) == object;
}

/* False if the object is unsound or was missed by marking; see `complain`. */
static bool reach(verifier *verifying, const char *object) {
    if (is_known_garbage(verifying, object)) return true;
    if (!is_sound_object(verifying->space, object) || is_left_unmarked(verifying, object)) return false;
    if (bit_is_set(verifying->starts, bit_of(verifying, object))) return true;
    set_bit(verifying->starts, bit_of(verifying, object));
    cover(verifying, object);
    bool is_new = stale_watch_note(verifying->parts, object);
    store_audit_object(verifying->parts, object, !is_new && !verifying->has_collected);
    verifying->unscanned[verifying->unscanned_count++] = reference_to(object);
    return true;
}

static _Noreturn void complain(const verifier *verifying, const char *source, const char *object,
                               const char *guess) {
    if (!is_sound_object(verifying->space, object))
        report_fault(verifying->parts, "%s refers to %s: %s", source,
                     name_unsound(verifying->space, object).text, guess);
    report_fault(
        verifying->parts,
        "%s refers to the '%s' at %p, which marking has missed: was a field that held it overwritten "
        "without its barrier, or a root forgotten? (invariant: snapshot, or black allocation)",
        source, type_of(&verifying->space->types, object)->details->name, object);
}

static bool is_remembered(const verifier *verifying, const char *field, const char *target) {
    unsigned from = flags_of(verifying->space, field), to = flags_of(verifying->space, target);
    if (from & REGION_YOUNG || remembering_has_overflowed(&verifying->parts->remembering) ||
        bit_is_set(verifying->pending_bits, bit_of(verifying, field)))
        return true;
    if (to & REGION_YOUNG) return false;
    return !(to & REGION_CANDIDATE) || from & REGION_UNSCANNED ||
           bit_is_set(verifying->in_remsets, bit_of(verifying, field)) ||
           region_of(verifying->space, field) == region_of(verifying->space, target);
}

static void follow_field(verifier *verifying, const char *object, size_t offset, bool is_value) {
    const char *field = object + offset, *target = target_of(verifying, field, is_value);
    if (!target) return;
    if (!reach(verifying, target))
        complain(verifying, name_field(verifying->space, object, field).text, target,
                 "was a root forgotten, or does the layout list a field that holds no reference?");
    if (!is_remembered(verifying, field, target))
        report_fault(verifying->parts,
                     "%s refers to the '%s' at %p, but was stored without its barrier: use rgc_store or "
                     "rgc_copy, and rgc_init only on the object just allocated (invariant: remembered)",
                     name_field(verifying->space, object, field).text,
                     type_of(&verifying->space->types, target)->details->name, target);
}

/* While the weak fields are being cleared, the program cannot get at what marking has not reached. */
static bool hides_referent(const verifier *verifying, const char *object) {
    rgc_type type = rgc_type_of(object);
    if (!verifying->is_clearing_weak || (type != RGC_TYPE_REFERENCE && type != RGC_TYPE_EPHEMERON))
        return false;
    const reference_object *weak_ref = (const reference_object *)object;
    const char *referent = target_of(verifying, &weak_ref->referent, false);
    return (type == RGC_TYPE_REFERENCE && weak_ref->strength == RGC_PHANTOM) ||
           (referent && is_left_unmarked(verifying, referent));
}

static void follow_element(verifier *verifying, const type_entry *type, const char *object, size_t offset) {
    const type_details *element = type->details->element;
    if (!element) follow_field(verifying, object, offset, type->tail == RGC_TAIL_VALUES);
    for (size_t i = 0; element && i < element->ref_count + element->value_count; i++)
        follow_field(verifying, object, offset + element->offsets[i], i >= element->ref_count);
}

static void follow_fields(verifier *verifying, const char *object) {
    const type_entry *type = type_of(&verifying->space->types, object);
    const type_details *details = type->details;
    size_t hidden = !hides_referent(verifying, object)          ? 0
                    : rgc_type_of(object) == RGC_TYPE_EPHEMERON ? 2
                                                                : 1;
    verifying->is_partial |= hidden != 0;
    for (size_t i = hidden; i < details->ref_count + details->value_count; i++)
        follow_field(verifying, object, details->offsets[i], i >= details->ref_count);
    for (size_t i = 0; type->tail >= RGC_TAIL_REFS && i < length_of(object); i++)
        follow_element(verifying, type, object, type->fixed_bytes + i * type->element_bytes);
    if (details->object && !reach(verifying, target_of(verifying, details->object, false)))
        complain(verifying, details->name, target_of(verifying, details->object, false),
                 "its type has been lost");
}

static const char *follow_root(verifier *verifying, const char *kind, const void *place, bool is_value) {
    const char *object = is_value ? target_of(verifying, place, true) : *(char *const *)place;
    if (!space_contains(verifying->space, object)) return NULL;
    if (!reach(verifying, object))
        complain(verifying, kind, object, "was it rooted too late, or its frame never left?");
    return object;
}

static void follow_ranges(verifier *verifying, const list_node *range_list, bool are_settled) {
    LIST_EACH(link, range_list) {
        const rgc_range *range = CONTAINER_OF(link, rgc_range, opaque);
        for (const rgc_value *value = range->begin; value < range->end; value++) {
            const char *object = follow_root(verifying, "a value in a range", value, true);
            if (object && are_settled && flags_of(verifying->space, object) & REGION_YOUNG)
                report_fault(
                    verifying->parts,
                    "value %td of a range has got a '%s' while the range was parked (invariant: settled)",
                    value - range->begin, type_of(&verifying->space->types, object)->details->name);
        }
    }
}

static void follow_slots(void *verifying, edge *slots, size_t count) {
    for (size_t i = 0; i < count; i++)
        follow_root(verifying, "a slot of a root callback", edge_place(slots[i]), edge_is_value(slots[i]));
}

static void follow_ambiguous(void *context, root_kind kind, char *object) {
    verifier *verifying = context;
    (void)kind;
    if (!is_stale(verifying->space, object) && !reach(verifying, object))
        complain(verifying, "a word that is read conservatively", object,
                 "is the header damaged? (invariant: starts)");
}

static void follow_roots(verifier *verifying) {
    const root_set *roots = &verifying->parts->roots;
    LIST_EACH(link, &verifying->parts->world.threads) {
        const rgc_thread *t = thread_of(link);
        EACH_ROOT_SEGMENT(segment, t)
            for (const uintptr_t *root = segment->base;
                 root < segment->base + root_segment_count(segment, t->fast.root_top); root++)
                follow_root(verifying, "a local root", (void *)(*root & ~(uintptr_t)RGC_FAST_ROOT_IS_VALUE),
                            *root & RGC_FAST_ROOT_IS_VALUE);
    }
    for (size_t i = 0; i < roots->global_capacity; i++)
        if (roots->globals[i]) follow_root(verifying, "a global root", (void *)roots->globals[i], false);
    callbacks_ask_for_slots(&roots->callbacks, follow_slots, verifying);
    follow_ranges(verifying, &roots->ranges.in_use, false);
    follow_ranges(verifying, &roots->ranges.parked, false);
    follow_ranges(verifying, &roots->ranges.settled, true);
    follow_ranges(verifying, &roots->ranges.unwalked, true);
}

static void follow_anchors(verifier *verifying) {
    for (const region *each = verifying->space->regions;
         each < verifying->space->regions + verifying->space->accessible; each++) {
        LIST_EACH(link, &each->anchors) {
            const char *object = anchor_object(verifying->space, anchor_of(link));
            if (verifying->is_clearing_weak && anchor_of(link)->strength != ANCHOR_STRONG)
                verifying->is_partial = true;
            else if (!reach(verifying, object))
                complain(verifying, "a handle, pin or finaliser", object, "was a root forgotten?");
        }
    }
}

/* Returns the object around `sought` if it meets that, and otherwise `found`. */
static const char *follow_unscanned(verifier *verifying, const char *sought, const char *found) {
    while (verifying->unscanned_count) {
        const char *object =
            object_at(&verifying->space->view, verifying->unscanned[--verifying->unscanned_count]);
        if (sought >= object && sought < object + size_of(verifying->space, object)) found = object;
        follow_fields(verifying, object);
    }
    return found;
}

static const char *trace(verifier *verifying, const char *sought) {
    follow_roots(verifying);
    follow_anchors(verifying);
    const char *found = follow_unscanned(verifying, sought, NULL);
    verifying->may_be_garbage = true;
    ambiguous_roots_visit(verifying->parts, REGION_OLD | REGION_YOUNG, follow_ambiguous, verifying);
    found = follow_unscanned(verifying, sought, found);
    for (size_t i = 0; i < verifying->space->accessible; i++)
        if (verifying->reached_bytes[i] > verifying->space->regions[i].used_bytes)
            report_fault(verifying->parts, "region %zu is recorded to hold %u bytes, but %u are reachable", i,
                         verifying->space->regions[i].used_bytes, verifying->reached_bytes[i]);
    return found;
}

const char *verify_heap(heap_parts *parts, bool marks_are_complete, bool has_collected, const void *sought) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = &parts->space;
    stale_watch_forget_recycled(parts);
    if (has_collected)
        store_audit_forget(parts);
    else
        stale_watch_compare(parts);
    verify_regions(parts);
    size_t heap_bytes = space->accessible * space->region_bytes, words = heap_bytes / 4 / 64;
    size_t bytes =
        4 * words * sizeof(uint64_t) + (space->accessible + heap_bytes / WORD_BYTES + 1) * sizeof(uint32_t);
    uint64_t *tables = memory_map_table(bytes);
    if (!tables) {
        telemetry_warn(parts->telemetry, "the system has no memory for verifying the heap at this pause");
        if (has_collected) stale_watch_vacate(parts, NULL, true);
        return NULL;
    }
    verifier verifying = {.parts = parts,
                          .space = space,
                          .marks_are_complete = marks_are_complete,
                          .has_collected = has_collected,
                          .is_clearing_weak = parts->weak.phase != FIELDS_ARE_EXACT,
                          .starts = tables,
                          .covered = tables + words,
                          .pending_bits = tables + 2 * words,
                          .in_remsets = tables + 3 * words,
                          .reached_bytes = (uint32_t *)(tables + 4 * words)};
    verifying.unscanned = (reference *)(verifying.reached_bytes + space->accessible);
    note_remembered(&verifying);
    const char *found = trace(&verifying, sought);
    for (size_t i = 0; !has_collected && i < space->accessible;
         i++) /* one may be born old, and dead already */
        if (space->regions[i].large) stale_watch_note(parts, space->regions[i].large);
    if (has_collected) stale_watch_vacate(parts, verifying.starts, verifying.is_partial);
    memory_unmap_table(tables, bytes);
    return found;
}
