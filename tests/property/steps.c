/* The steps that make, link and drop objects. */
#include "tests/property/steps.h"

#include <sched.h>
#include <string.h>

size_t any_length(actor *a, const shape *form) {
    dice *d = &a->dice;
    if (!form->tail) return 0;
    size_t region_bytes = a->model->plan.region_bytes;
    size_t most_bytes = !one_in(d, 8)    ? 64
                        : !one_in(d, 12) ? 3000
                        : !one_in(d, 3)  ? region_bytes * 3 / 4
                                         : region_bytes * 5 / 2;
    return below(d, most_bytes) / element_bytes(form);
}

static size_t any_field(actor *a, pair of) {
    return below(&a->dice, field_count(of.shadow));
}

static bool has_fields(pair of) {
    return of.shadow && field_count(of.shadow);
}

pair make_object(actor *a, const shape *form, rgc_type type, shadow *type_object) {
    size_t length = any_length(a, form);
    bool is_fixed = a->model->plan.fixed_period && one_in(&a->dice, a->model->plan.fixed_period);
    void *object = is_fixed                  ? rgc_new_fixed(a->t, type, length)
                   : type == RGC_TYPE_REFS   ? rgc_new_refs(a->t, length)
                   : type == RGC_TYPE_BYTES  ? rgc_new_bytes(a->t, length)
                   : type == RGC_TYPE_VALUES ? rgc_new_values(a->t, length)
                   : form->tail              ? rgc_new_tailed(a->t, type, length)
                                             : rgc_new(a->t, type);
    pair fresh = adopt(a->model, object, form, length);
    if (!object) return fresh;
    fresh.shadow->type = type, fresh.shadow->keeper = type_object;
    if (is_fixed) fresh.shadow->home = object, a->model->fixed_objects++;
    REQUIRE(!is_fixed || (uintptr_t)object % 16 == 0, "the fixed object at %p is not aligned", object);
    for (size_t left = has_fields(fresh) ? below(&a->dice, 3) : 0; left; left--) {
        size_t index = any_field(a, fresh);
        if (!fresh.shadow->fields[index]) field_store(a, fresh, index, *any_local(a), BY_INIT);
    }
    return fresh;
}

static pair make_any_object(actor *a) {
    const shape *form = &a->model->shapes[below(&a->dice, SHAPE_COUNT)];
    if (form->fixed_bytes > 1000 && !one_in(&a->dice, 30)) form = a->model->shapes;
    return make_object(a, form, form->type, NULL);
}

static void store_in_table(actor *a, pair stored) {
    field_store(a, a->model->table, any_field(a, a->model->table), stored, BY_STORE);
}

static void note_refusal(actor *a) {
    REQUIRE(strstr(rgc_last_error(), "out of memory"), "a refusal says: %s", rgc_last_error());
    a->model->refusals++;
    memset(a->locals, 0, sizeof a->locals);
    for (size_t left = a->model->table.shadow->length; left; left--) store_in_table(a, (pair){0});
}

void keep(actor *a, pair fresh) {
    if (!fresh.object) note_refusal(a);
    *any_local(a) = fresh;
    if (one_in(&a->dice, 3)) store_in_table(a, fresh);
}

static void allocate(actor *a) {
    keep(a, make_any_object(a));
}

static void make_garbage(actor *a) {
    for (size_t left = below(&a->dice, 16); left; left--) {
        rgc_bytes *junk = rgc_new_bytes(a->t, below(&a->dice, a->model->plan.heap_bytes / 2048));
        if (!junk) {
            note_refusal(a);
            return;
        }
        memset(junk->data, 0xEE, junk->length);
    }
}

static void make_chain(actor *a) {
    pair *head = any_local(a);
    for (size_t left = below(&a->dice, 400); left; left--) {
        pair link = make_any_object(a);
        if (!link.object) {
            note_refusal(a);
            return;
        }
        if (!has_fields(link)) continue;
        field_store(a, link, any_field(a, link), *head, BY_STORE);
        *head = link;
    }
    store_in_table(a, *head);
}

/* Every link has a leaf that waits while the next link is traced, so the tracers' stacks grow deep. */
static void make_comb(actor *a) {
    const shape *form = &a->model->shapes[PAIR_SHAPE];
    pair *head = any_local(a);
    size_t leaf_field = below(&a->dice, 2);
    for (size_t left = below(&a->dice, one_in(&a->dice, 5) ? 6000 : 200); left; left--) {
        pair made = adopt(a->model, rgc_new(a->t, form->type), form, 0);
        if (!made.object) {
            note_refusal(a);
            return;
        }
        if (left % 2 == 0) {
            field_store(a, made, !leaf_field, *head, BY_INIT);
            *head = made;
        } else if (has_fields(*head)) {
            field_store(a, *head, leaf_field % field_count(head->shadow), made, BY_STORE);
        }
    }
    store_in_table(a, *head);
}

/* So many children that the tracers' stacks spill. */
static void make_fan(actor *a) {
    pair *parent = one_in(&a->dice, 4) ? &a->model->table : any_local(a);
    if (!has_fields(*parent)) return;
    size_t count = field_count(parent->shadow), first = any_field(a, *parent);
    for (size_t i = below(&a->dice, MIN(count, 1600)); i--;) {
        pair child = make_any_object(a);
        if (!child.object) {
            note_refusal(a);
            return;
        }
        field_store(a, *parent, (first + i) % count, child, BY_STORE);
    }
}

static void store(actor *a) {
    pair to = *any_local(a), stored = one_in(&a->dice, 4) ? (pair){0} : *any_local(a);
    if (has_fields(to)) field_store(a, to, any_field(a, to), stored, one_in(&a->dice, 4) ? BY_CAS : BY_STORE);
}

/* Sometimes takes the object out of its field, so that only the barrier tells a marker of it. */
static void follow(actor *a) {
    pair at = one_in(&a->dice, 2) ? a->model->table : *any_local(a);
    for (size_t left = 1 + below(&a->dice, 6); left && has_fields(at); left--) {
        size_t index = any_field(a, at);
        pair next = field_load(a, at, index);
        if (!next.object) continue;
        if (one_in(&a->dice, 12)) field_store(a, at, index, (pair){0}, BY_STORE);
        *any_local(a) = at = next;
    }
}

static pair any_array(actor *a) {
    pair found = *any_local(a);
    rgc_tail tail = found.shadow ? found.shadow->shape->tail : RGC_TAIL_NONE;
    return tail == RGC_TAIL_REFS || tail == RGC_TAIL_VALUES ? found : a->model->table;
}

static void copy(actor *a) {
    pair to = any_array(a), from = one_in(&a->dice, 3) ? to : any_array(a);
    if (to.shadow->shape->tail != from.shadow->shape->tail) return;
    size_t most = MIN(to.shadow->length, from.shadow->length);
    size_t count = below(&a->dice, 1 + (to.shadow == a->model->table.shadow ? MIN(most, 300) : most));
    size_t to_index = below(&a->dice, to.shadow->length - count + 1);
    tail_copy(a, to, to_index, from, below(&a->dice, from.shadow->length - count + 1), count);
}

static pair make_array(actor *a, const shape *form, size_t length) {
    void *array =
        form->tail == RGC_TAIL_REFS ? (void *)rgc_new_refs(a->t, length) : rgc_new_values(a->t, length);
    return adopt(a->model, array, form, length);
}

/* No lock may be held across the call's polls, so the arrays are new ones that no other thread knows. */
static void copy_long(actor *a) {
    enum { MOST_BYTES = 80 << 10, MEAN_GAP = 30 }; /* the call polls up to three times */
    if (!one_in(&a->dice, 4)) return;
    bool of_values = one_in(&a->dice, 2);
    const shape *form = &a->model->shapes[of_values ? VALUES_SHAPE : REFS_SHAPE];
    size_t length = 1 + below(&a->dice, MOST_BYTES / (of_values ? sizeof(rgc_tagged) : sizeof(rgc_ref)));
    pair from = make_array(a, form, length), to = {0};
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &from.object);
    root_local(a, &to.object);
    if (from.object) to = one_in(&a->dice, 2) ? from : make_array(a, form, length);
    if (to.object) {
        for (size_t i = 0; i < length; i += 1 + below(&a->dice, 2 * (size_t)MEAN_GAP))
            field_store(a, from, i, *any_local(a), BY_STORE);
        size_t to_index = below(&a->dice, 1 + length / 8), from_index = below(&a->dice, 1 + length / 8);
        size_t count = length - MAX(to_index, from_index);
        if (of_values)
            rgc_copy_values_long(a->t, to.object, ((rgc_values *)to.object)->at + to_index, from.object,
                                 ((rgc_values *)from.object)->at + from_index, count);
        else
            rgc_copy_long(a->t, to.object, ((rgc_refs *)to.object)->at + to_index, from.object,
                          ((rgc_refs *)from.object)->at + from_index, count);
        memmove(&to.shadow->fields[to_index], &from.shadow->fields[from_index], count * sizeof(rgc_value));
        for (size_t i = 0; i < length; i++) field_load(a, to, i);
    }
    rgc_frame_leave(a->t, frame);
    keep(a, to);
}

/* No lock orders these stores, so any object that was ever stored may come back. */
static void race(actor *a) {
    rgc_ref *field = &a->model->board->at[below(&a->dice, BOARD_LENGTH)];
    pair *local = any_local(a), found = identify(a->model, rgc_load(a->t, field));
    bool has_id = local->shadow && local->shadow->shape->raw_count && !local->shadow->keeper;
    if (one_in(&a->dice, 4))
        rgc_copy(a->t, a->model->board->at, field, (size_t)(a->model->board->at + BOARD_LENGTH - field));
    else if (one_in(&a->dice, 2))
        rgc_store(a->t, field, has_id ? local->object : NULL);
    else
        rgc_cas(a->t, field, found.object, has_id ? local->object : NULL);
    *local = found;
}

static void swap_with_root(actor *a) {
    shared_root *root = &a->model->roots[below(&a->dice, ROOT_COUNT)];
    pair *local = any_local(a), found = root_load(a, root);
    if (one_in(&a->dice, 2)) root_store(a, root, *local);
    *local = found;
}

/* The same object in a value and in a variable that is rooted twice, across a possible collection. */
static void root_in_a_frame(actor *a) {
    pair *local = any_local(a), held = *local;
    rgc_value value = box(a->model, held.object);
    *local = (pair){0};
    rgc_frame frame = rgc_frame_enter(a->t);
    rgc_root(a->t, &held.object);
    rgc_root_value(a->t, &value);
    rgc_root(a->t, &held.object);
    make_garbage(a);
    rgc_frame_leave(a->t, frame);
    REQUIRE(unbox(a->model, value) == held.object, "two roots of one object have parted");
    *local = recognize_live(a->model, held.object, held.shadow);
}

static void block(actor *a) {
    rgc_safe_region_enter(a->t);
    if (one_in(&a->dice, 8)) sched_yield();
    if (one_in(&a->dice, 2) && rgc_attach(a->model->heap)) {
        allocate(a);
        rgc_detach(a->t);
    }
    rgc_safe_region_leave(a->t);
}

static void poll_once(actor *a) {
    rgc_poll(a->t);
}

static void collect(actor *a) {
    if (one_in(&a->dice, 4))
        rgc_collect(a->t, PICK(&a->dice, RGC_YOUNG, RGC_YOUNG, RGC_YOUNG, RGC_CONCURRENT, RGC_CONCURRENT,
                               RGC_CONCURRENT, RGC_FULL));
}

const step graph_steps[] = {{allocate, 500},
                            {make_garbage, 150},
                            {make_chain, 3},
                            {make_fan, 4},
                            {store, 400},
                            {follow, 400},
                            {copy, 30},
                            {race, 60},
                            {block, 10},
                            {swap_with_root, 60},
                            {root_in_a_frame, 20},
                            {poll_once, 40},
                            {collect, 2},
                            {make_comb, 1},
                            {copy_long, 1},
                            {NULL, 0}};
