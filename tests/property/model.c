#include "tests/property/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void violated(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void root_local(actor *a, void *address_of_local) {
    if (!a->model->plan.has_conservative_stacks) rgc_root(a->t, address_of_local);
}

bool actor_attach(actor *a) {
    a->t = rgc_attach(a->model->heap);
    for (size_t i = 0; a->t && i < LOCAL_COUNT; i++) {
        a->locals[i] = (pair){0};
        root_local(a, &a->locals[i].object);
    }
    return a->t;
}

rgc_shape describe_shape(const shape *form) {
    return (rgc_shape){{"random", form->fixed_bytes, form->refs, form->ref_count},
                       form->values,
                       form->value_count,
                       form->tail,
                       form->element ? &form->element->described : NULL};
}

size_t element_bytes(const shape *form) {
    static const size_t widths[] = {[RGC_TAIL_BYTES] = 1, [RGC_TAIL_REFS] = 4, [RGC_TAIL_VALUES] = 8};
    return form->element ? form->element->fixed_bytes : widths[form->tail];
}

static size_t fields_with_length(const shape *form, size_t length) {
    size_t each = form->element ? fields_with_length(form->element, 0) : form->tail >= RGC_TAIL_REFS;
    return form->ref_count + form->value_count + each * length;
}

size_t field_count(const shadow *of) {
    return fields_with_length(of->shape, of->length);
}

size_t unpadded_bytes(const shadow *of) {
    return of->shape->fixed_bytes + of->length * element_bytes(of->shape);
}

size_t shadow_bytes(const shadow *of) {
    return align_up(unpadded_bytes(of), 8);
}

shadow *shadow_new(model *m, const shape *form, size_t length) {
    shadow *made = calloc(1, sizeof *made + fields_with_length(form, length) * sizeof(rgc_value));
    REQUIRE(made, "no memory for the model");
    made->shape = form, made->type = form->type, made->length = (uint32_t)length;
    made->id = m->shadow_count++;
    REQUIRE(made->id < MAX_SHADOWS, "the model is full");
    return m->shadows[made->id] = made;
}

static uint32_t raw_word(const shadow *of, size_t index) {
    return index == 0 ? of->id : index % 4 ? of->decoy : of->id + (uint32_t)index;
}

/* Calls `each` for the fixed part's raw words, and then for the tail's, of which the last may be short. */
ALWAYS_INLINE void each_raw_word(pair of, void (*each)(pair, size_t offset, uint32_t word, size_t bytes)) {
    const shape *form = of.shadow->shape;
    for (size_t i = 0; i < form->raw_count; i++) each(of, form->raws[i], raw_word(of.shadow, i), 4);
    for (size_t i = 0; form->element && i < of.shadow->length; i++)
        for (size_t j = 0; j < form->element->raw_count; j++)
            each(of, form->fixed_bytes + i * element_bytes(form) + form->element->raws[j],
                 raw_word(of.shadow, i + j), 4);
    size_t bytes = form->tail == RGC_TAIL_BYTES ? of.shadow->length : 0;
    for (size_t i = 0; i < bytes / 4; i++) each(of, form->fixed_bytes + 4 * i, raw_word(of.shadow, i), 4);
    if (bytes % 4) each(of, form->fixed_bytes + bytes - bytes % 4, of.shadow->id, bytes % 4);
}

ALWAYS_INLINE void write_word(pair of, size_t offset, uint32_t word, size_t bytes) {
    memcpy((char *)of.object + offset, &word, bytes);
}

ALWAYS_INLINE void check_word(pair of, size_t offset, uint32_t word, size_t bytes) {
    REQUIRE(!memcmp((char *)of.object + offset, &word, bytes), "object %u at %p has changed at offset %zu",
            of.shadow->id, of.object, offset);
}

void fill_raw(pair fresh) {
    each_raw_word(fresh, write_word);
}

void check_raw(pair checked) {
    each_raw_word(checked, check_word);
}

pair adopt(model *m, void *object, const shape *form, size_t length) {
    if (!object) return (pair){0};
    pair fresh = {object, shadow_new(m, form, length)};
    const char *bytes = object;
    size_t from = form->tail ? sizeof(rgc_refs) : sizeof(rgc_header), to = shadow_bytes(fresh.shadow);
    REQUIRE(from == to || (!bytes[from] && !memcmp(bytes + from, bytes + from + 1, to - from - 1)),
            "the new object at %p is not zeroed", object);
    fresh.shadow->decoy = rgc_fast_reference(object);
    fill_raw(fresh);
    return fresh;
}

pair recognize(void *object, shadow *expected) {
    pair found = {object, expected};
    REQUIRE(!object == !expected, "found %p in place of object %d", object,
            expected ? (int)expected->id : -1);
    if (!object) return found;
    REQUIRE(!LOAD_RELAXED(&expected->destroyed), "object %u has been destroyed, but is reachable",
            expected->id);
    REQUIRE(!expected->home || expected->home == object, "the fixed object %u has moved", expected->id);
    REQUIRE(rgc_type_of(object) == expected->type, "object %u at %p has the type %u, not %u", expected->id,
            object, rgc_type_of(object), expected->type);
    REQUIRE(!expected->shape->tail || ((rgc_refs *)object)->length == expected->length,
            "object %u at %p has another length", expected->id, object);
    if (expected->shape->raw_count) check_word(found, expected->shape->raws[0], expected->id, 4);
    return found;
}

/* What only a finalisable object kept can come back through the pool or a queue. */
pair recognize_live(const model *m, void *object, shadow *expected) {
    bool may_return = !expected || m->plan.resurrects || expected->is_string || expected->has_queue;
    REQUIRE(may_return || !LOAD_RELAXED(&expected->found_dead),
            "object %u was reported dead, but is reachable", expected->id);
    return recognize(object, expected);
}

pair identify(const model *m, void *object) {
    if (!object) return (pair){0};
    for (const shape *form = m->shapes; form < m->shapes + SHAPE_COUNT; form++) {
        if (form->type != rgc_type_of(object) || !form->raw_count) continue;
        uint32_t id;
        memcpy(&id, (char *)object + form->raws[0], sizeof id);
        if (id < m->shadow_count) return recognize_live(m, object, m->shadows[id]);
    }
    violated("%p is no object that the test has made", object);
}

rgc_value box(const model *m, const void *address) {
    return address ? (uintptr_t)address | m->plan.tagging.tag : 0;
}

void *unbox(const model *m, rgc_value value) {
    const rgc_tagging *tagging = &m->plan.tagging;
    return (value & tagging->tag_mask) == tagging->tag ? (void *)(value & tagging->address_mask) : NULL;
}

typedef struct {
    void *place;
    bool is_value;
} field;

static field field_in(const shape *form, char *object, size_t index) {
    if (index < form->ref_count) return (field){object + form->refs[index], false};
    index -= form->ref_count;
    if (index < form->value_count) return (field){object + form->values[index], true};
    index -= form->value_count;
    char *tail = object + form->fixed_bytes;
    if (!form->element) return (field){tail + index * element_bytes(form), form->tail == RGC_TAIL_VALUES};
    size_t each = MAX(fields_with_length(form->element, 0), 1);
    return field_in(form->element, tail + index / each * element_bytes(form), index % each);
}

static field field_at(pair of, size_t index) {
    return field_in(of.shadow->shape, of.object, index);
}

/* The shadow's lock keeps other threads from storing, so a plain load will do as well. */
static rgc_value load_field(actor *a, field at, bool is_plain) {
    if (at.is_value) return is_plain ? rgc_load_value_plain(a->t, at.place) : rgc_load_value(a->t, at.place);
    const rgc_ref *ref = at.place;
    if (is_plain && ref->opaque && one_in(&a->dice, 2)) return box(a->model, rgc_load_nonnull(a->t, ref));
    return box(a->model, is_plain ? rgc_load_plain(a->t, at.place) : rgc_load(a->t, at.place));
}

static pair load_locked(actor *a, pair from, size_t index) {
    const model *m = a->model;
    field at = field_at(from, index);
    rgc_value expected = from.shadow->fields[index], found = load_field(a, at, (from.shadow->id + index) % 2);
    uint64_t fixed_bits = unbox(m, expected) ? ~m->plan.tagging.address_mask : UINT64_MAX;
    REQUIRE(!((found ^ expected) & fixed_bits) && !unbox(m, found) == !unbox(m, expected),
            "field %zu of object %u at %p holds %#zx; its shadow holds %#zx", index, from.shadow->id,
            from.object, (size_t)found, (size_t)expected);
    return recognize_live(m, unbox(m, found), unbox(m, expected));
}

pair field_load(actor *a, pair from, size_t index) {
    spin_acquire(&from.shadow->lock);
    pair found = load_locked(a, from, index);
    spin_release(&from.shadow->lock);
    return found;
}

static void store_value(actor *a, rgc_tagged *place, rgc_value value, store_kind kind) {
    if (kind == BY_INIT) {
        rgc_init_value(a->t, place, value);
    } else if (kind == BY_STORE) {
        rgc_store_value(a->t, place, value);
    } else {
        rgc_value held = rgc_load_value(a->t, place);
        REQUIRE(!rgc_cas_value(a->t, place, ~held, value) && rgc_cas_value(a->t, place, held, value),
                "rgc_cas_value gave the wrong answer");
    }
}

static void store_ref(actor *a, rgc_ref *place, void *object, store_kind kind) {
    if (kind == BY_INIT)
        rgc_init(a->t, place, object);
    else if (kind == BY_STORE)
        rgc_store(a->t, place, object);
    else
        REQUIRE(!rgc_cas(a->t, place, a->model->board, object) &&
                    rgc_cas(a->t, place, rgc_load(a->t, place), object),
                "rgc_cas gave the wrong answer");
}

void field_store(actor *a, pair to, size_t index, pair stored, store_kind kind) {
    const model *m = a->model;
    field at = field_at(to, index);
    spin_acquire(&to.shadow->lock);
    load_locked(a, to, index);
    rgc_value spare_bits = 0;
    if (at.is_value) {
        /* An immediate that looks as much like a reference as it can, or the bits that a move must keep. */
        const rgc_tagging *tagging = &m->plan.tagging;
        spare_bits = stored.object ? roll(&a->dice) & ~(tagging->tag_mask | tagging->address_mask)
                                   : (uintptr_t)to.object | 2;
        store_value(a, at.place, box(m, stored.object) | spare_bits, kind);
    } else {
        store_ref(a, at.place, stored.object, kind);
    }
    to.shadow->fields[index] = box(m, stored.shadow) | spare_bits;
    spin_release(&to.shadow->lock);
}

void tail_copy(actor *a, pair to, size_t to_index, pair from, size_t from_index, size_t count) {
    to_index += field_count(to.shadow) - to.shadow->length;
    from_index += field_count(from.shadow) - from.shadow->length;
    shadow *first = MIN(to.shadow, from.shadow), *second = MAX(to.shadow, from.shadow);
    spin_acquire(&first->lock);
    if (second != first) spin_acquire(&second->lock);
    field target = field_at(to, to_index), source = field_at(from, from_index);
    if (target.is_value)
        rgc_copy_values(a->t, target.place, source.place, count);
    else
        rgc_copy(a->t, target.place, source.place, count);
    memmove(&to.shadow->fields[to_index], &from.shadow->fields[from_index], count * sizeof(rgc_value));
    if (second != first) spin_release(&second->lock);
    spin_release(&first->lock);
}

pair root_load(actor *a, shared_root *root) {
    spin_acquire(&root->lock);
    void *object = root->held.object;
    if (root->hold == BY_RANGE || root->hold == BY_PARKED_RANGE || root->hold == BY_VISIT_OF_VALUE)
        object = unbox(a->model, root->value);
    if (root->handle) object = rgc_handle_get(a->t, root->handle);
    pair found = recognize_live(a->model, object, root->held.shadow);
    spin_release(&root->lock);
    return found;
}

/* Each returns false if the root has ended up empty, for want of memory. */
static bool hold_by_handle(actor *a, shared_root *root, void *object) {
    if (root->handle && one_in(&a->dice, 2)) return rgc_handle_set(a->t, root->handle, object), true;
    if (root->handle) rgc_handle_free(a->t, root->handle);
    root->handle = rgc_handle_new(a->t, object);
    return root->handle;
}

static bool hold_by_address(actor *a, shared_root *root, void *object) {
    bool is_pin = root->hold == BY_PIN;
    if (root->held.object && is_pin) rgc_unpin(a->t, root->held.object);
    if (root->held.object && !is_pin) rgc_global_remove(a->t, &root->held.object);
    bool held = object && (is_pin ? rgc_pin(a->t, object) : rgc_global_add(a->t, &root->held.object));
    root->held.object = held ? object : NULL;
    return held;
}

void root_store(actor *a, shared_root *root, pair stored) {
    spin_acquire(&root->lock);
    bool held = true;
    if (root->hold == BY_HANDLE) {
        held = hold_by_handle(a, root, stored.object);
    } else if (root->hold == BY_GLOBAL || root->hold == BY_PIN) {
        held = hold_by_address(a, root, stored.object);
    } else if (is_visited(root->hold)) {
        root->held.object = stored.object;
        root->value = root->hold == BY_VISIT_OF_WORD && stored.object
                          ? (uintptr_t)stored.object + below(&a->dice, unpadded_bytes(stored.shadow) + 1)
                          : box(a->model, stored.object);
    } else {
        if (root->hold == BY_PARKED_RANGE) rgc_range_unpark(a->t, &root->range);
        root->value = box(a->model, stored.object);
        if (root->hold == BY_PARKED_RANGE) rgc_range_park(a->t, &root->range);
    }
    root->held.shadow = held ? stored.shadow : NULL;
    spin_release(&root->lock);
}
