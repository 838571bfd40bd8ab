/* Destructors, and the step that resizes objects. */
#include <string.h>

#include "tests/property/steps.h"

static size_t destroy(void *object, void *context) {
    const destructor_context *of = context;
    uint32_t id;
    memcpy(&id, (char *)object + of->form->raws[0], sizeof id);
    REQUIRE(id < of->model->shadow_count && of->model->shadows[id]->shape == of->form,
            "a destructor got %p, which is no instance of its type", object);
    pair dead = recognize(object, of->model->shadows[id]);
    check_raw(dead);
    REQUIRE(!__atomic_exchange_n(&dead.shadow->destroyed, true, __ATOMIC_RELAXED),
            "object %u was destroyed twice", id);
    return id % 1000;
}

void set_destructor(model *m, const shape *form, rgc_type type) {
    REQUIRE(!form->has_destructor ||
                rgc_type_set_destructor(m->heap, type, destroy, &m->destructors[form - m->shapes]),
            "%s", rgc_last_error());
}

void check_destroyed(const shadow *dead) {
    REQUIRE(!dead->shape->has_destructor || LOAD_RELAXED(&dead->destroyed), "object %u was never destroyed",
            dead->id);
}

/* Compares all but the fields, which may have changed, and checks that the rest of the copy is zero. */
static void check_resized(pair resized, pair original) {
    shadow seen = {.shape = original.shadow->shape,
                   .id = original.shadow->id,
                   .decoy = original.shadow->decoy,
                   .length = MIN(resized.shadow->length, original.shadow->length)};
    /* The last word of a tail of bytes depends on the length. */
    size_t end = seen.shape->fixed_bytes + seen.length * element_bytes(seen.shape);
    if (seen.shape->tail == RGC_TAIL_BYTES) seen.length -= seen.length % 4;
    check_raw((pair){resized.object, &seen});
    for (; end < shadow_bytes(resized.shadow); end++)
        REQUIRE(!((char *)resized.object)[end], "a resized object is not zero at offset %zu", end);
}

/* No lock may be held across the call's polls, so the original is a new one that no other thread knows. */
static void resize(actor *a) {
    enum { MEAN_GAP = 10 };
    const shape *form = &a->model->shapes[below(&a->dice, SHAPE_COUNT)];
    if (!form->tail || form->has_destructor) return;
    pair original = make_object(a, form, form->type, NULL), resized = {0};
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &original.object);
    size_t length = any_length(a, form);
    if (original.object) {
        for (size_t i = 0; i < field_count(original.shadow); i += 1 + below(&a->dice, 2 * (size_t)MEAN_GAP))
            field_store(a, original, i, *any_local(a), BY_STORE);
        if (one_in(&a->dice, 2))
            length = original.shadow->length / 2 + below(&a->dice, original.shadow->length + 1);
        resized.object = rgc_new_resized(a->t, original.object, length);
    }
    rgc_frame_leave(a->t, frame);
    if (resized.object) {
        resized.shadow = shadow_new(a->model, form, length);
        size_t common = MIN(field_count(resized.shadow), field_count(original.shadow));
        memcpy(resized.shadow->fields, original.shadow->fields, common * sizeof(rgc_value));
        check_resized(resized, original);
        fill_raw(resized);
        for (size_t i = 0; i < common; i++) field_load(a, resized, i);
    }
    keep(a, resized);
}

const step shape_steps[] = {{resize, 15}, {NULL, 0}};
