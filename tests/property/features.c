/* The steps that use what a language runtime needs: references, finalisers, the pool, hashes, monitors and
 * loaded types.
 *
 * When an object dies is up to the collector. So whenever the library reports one dead, its shadow says so
 * from then on, and the test fails if any thread can still reach it. Audits check that the dead are found. */
#include <string.h>

#include "regions/types.h"
#include "tests/property/footprint.h"
#include "tests/property/steps.h"

static const shape string_shape = {RGC_TYPE_BYTES, sizeof(rgc_bytes), .tail = RGC_TAIL_BYTES},
                   reference_shape = {RGC_TYPE_REFERENCE, .fixed_bytes = sizeof(reference_object)},
                   ephemeron_shape = {RGC_TYPE_EPHEMERON, .fixed_bytes = sizeof(ephemeron_object)},
                   loader_shape = {RGC_TYPE_LOADER, .fixed_bytes = sizeof(loader_object)},
                   type_shape = {RGC_TYPE_TYPE_OBJECT, offsetof(rgc_type_object, fields),
                                 .tail = RGC_TAIL_REFS};

enum { MAX_STRING_BYTES = 8 + 3 * STRING_COUNT };

static pair with_shadow(actor *a, void *object, const shape *form, size_t length) {
    return (pair){object, object ? shadow_new(a->model, form, length) : NULL};
}

static pair *local_of_type(actor *a, rgc_type type) {
    for (size_t i = 0, first = below(&a->dice, LOCAL_COUNT); i < LOCAL_COUNT; i++) {
        pair *local = &a->locals[(first + i) % LOCAL_COUNT];
        if (local->shadow && local->shadow->type == type) return local;
    }
    return NULL;
}

static void note_dead(shadow *dead) {
    STORE_RELAXED(&dead->found_dead, true);
}

void check_hash(actor *a, pair hashed) {
    if (!hashed.object || hashed.shadow->is_string) return;
    spin_acquire(&hashed.shadow->lock);
    uint64_t hash = rgc_hash(a->t, hashed.object);
    REQUIRE(!hashed.shadow->hash || hash == hashed.shadow->hash, "the hash of object %u has changed",
            hashed.shadow->id);
    if (!hashed.shadow->hash) hashed.shadow->hash = hash;
    spin_release(&hashed.shadow->lock);
}

static void take_hash(actor *a) {
    check_hash(a, *any_local(a));
}

/* A reference has no id, so one that comes off the queue is known by its hash. No pause can have queued it
 * before this, as its referent is in a local. In the rare case of two with one hash, neither is followed. */
static void expect_on_queue(actor *a, pair reference) {
    model *m = a->model;
    reference.shadow->has_queue = true;
    check_hash(a, reference);
    spin_acquire(&m->queued_lock);
    shadow **bucket = &m->queued[reference.shadow->hash % QUEUED_BUCKETS];
    for (shadow *other = *bucket; other; other = other->next_queued)
        if (other->hash == reference.shadow->hash) other->has_queue = reference.shadow->has_queue = false;
    reference.shadow->next_queued = *bucket;
    *bucket = reference.shadow;
    spin_release(&m->queued_lock);
}

static void make_reference(actor *a) {
    pair *referent = any_local(a);
    if (!referent->object) return;
    rgc_strength strength = PICK(&a->dice, RGC_SOFT, RGC_WEAK, RGC_WEAK, RGC_PHANTOM);
    bool has_queue = strength == RGC_PHANTOM || one_in(&a->dice, 2);
    pair made = with_shadow(
        a, rgc_reference_new(a->t, strength, referent->object, has_queue ? a->model->queue : NULL),
        &reference_shape, 0);
    if (made.object) made.shadow->strength = strength, made.shadow->referent = referent->shadow;
    if (made.object && has_queue) expect_on_queue(a, made);
    keep(a, made);
}

static void make_ephemeron(actor *a) {
    pair *key = any_local(a), *value = any_local(a);
    if (!key->object) return;
    pair made = with_shadow(a, rgc_ephemeron_new(a->t, key->object, value->object), &ephemeron_shape, 0);
    if (made.object) {
        made.shadow->strength = RGC_WEAK;
        made.shadow->referent = key->shadow, made.shadow->value = value->shadow;
    }
    keep(a, made);
}

pair read_holder(actor *a, pair holder, pair *value) {
    shadow *of = holder.shadow;
    bool is_ephemeron = of->type == RGC_TYPE_EPHEMERON;
    spin_acquire(&of->lock);
    void *referent =
        is_ephemeron ? rgc_ephemeron_key(a->t, holder.object) : rgc_reference_get(a->t, holder.object);
    REQUIRE(!referent || (!of->cleared && of->strength != RGC_PHANTOM), "holder %u has revived its referent",
            of->id);
    REQUIRE(!referent || is_ephemeron || rgc_reference_refers_to(a->t, holder.object, referent),
            "reference %u denies the referent that it gave", of->id);
    if (!referent && of->strength != RGC_PHANTOM) of->cleared = true, note_dead(of->referent);
    *value = recognize_live(a->model, is_ephemeron ? rgc_ephemeron_value(a->t, holder.object) : NULL,
                            referent ? of->value : NULL);
    spin_release(&of->lock);
    return recognize_live(a->model, referent, referent ? of->referent : NULL);
}

static void use_holder(actor *a) {
    const pair *local = local_of_type(a, PICK(&a->dice, RGC_TYPE_REFERENCE, RGC_TYPE_EPHEMERON));
    if (!local) return;
    pair holder = *local, value, referent = read_holder(a, holder, &value), stored = *any_local(a);
    *any_local(a) = one_in(&a->dice, 2) ? referent : value;
    if (holder.shadow->type != RGC_TYPE_EPHEMERON || !one_in(&a->dice, 3)) return;
    spin_acquire(&holder.shadow->lock);
    rgc_ephemeron_set_value(a->t, holder.object, stored.object);
    holder.shadow->value = stored.shadow;
    spin_release(&holder.shadow->lock);
}

/* A string's shadow stands for several objects, and a cleared reference's referent may be resurrected. */
static void ask_reference(actor *a) {
    const pair *holder = local_of_type(a, RGC_TYPE_REFERENCE);
    if (!holder) return;
    shadow *of = holder->shadow;
    spin_acquire(&of->lock);
    for (const pair *local = a->locals; local < a->locals + LOCAL_COUNT; local++) {
        if (!local->object) continue;
        bool is_referent = local->shadow == of->referent;
        REQUIRE(rgc_reference_refers_to(a->t, holder->object, local->object)
                    ? is_referent
                    : !is_referent || local->shadow->is_string ||
                          rgc_reference_refers_to(a->t, holder->object, NULL),
                "reference %u is wrong about object %u", of->id, local->shadow->id);
    }
    if (rgc_reference_refers_to(a->t, holder->object, NULL))
        of->cleared = true, note_dead(of->referent);
    else
        REQUIRE(!of->cleared, "reference %u has a referent again", of->id);
    spin_release(&of->lock);
}

static bool dequeue(actor *a) {
    model *m = a->model;
    rgc_reference *reference =
        one_in(&a->dice, 8) ? rgc_queue_wait(a->t, m->queue, 1000) : rgc_queue_poll(a->t, m->queue);
    if (!reference) return false;
    uint64_t hash = rgc_hash(a->t, reference);
    spin_acquire(&m->queued_lock);
    shadow *of = m->queued[hash % QUEUED_BUCKETS];
    while (of && of->hash != hash) of = of->next_queued;
    REQUIRE(of && !of->dequeued, "the queue gave %p, which is unknown or has come before", (void *)reference);
    bool is_followed = of->dequeued = of->has_queue;
    spin_release(&m->queued_lock);
    if (!is_followed) return true;
    note_dead(of->referent);
    pair value;
    REQUIRE(!read_holder(a, recognize(reference, of), &value).object, "reference %u was queued uncleared",
            of->id);
    return true;
}

/* The actor whose thread is running the finalisers. */
static _Thread_local actor *finalizing;

static void finalize(rgc_thread *t, void *object, void *context) {
    REQUIRE(t == finalizing->t, "a finaliser runs on another thread");
    pair dead = recognize(object, context);
    check_raw(dead);
    REQUIRE(!__atomic_exchange_n(&dead.shadow->finalized, true, __ATOMIC_RELAXED),
            "object %u was finalised twice", dead.shadow->id);
    note_dead(dead.shadow);
    count_anchors(finalizing->model, -1);
    if (finalizing->model->plan.resurrects) keep(finalizing, dead);
}

static void add_finalizer(actor *a) {
    pair local = *any_local(a);
    if (!local.object || local.shadow->is_string) return;
    spin_acquire(&local.shadow->lock);
    if (!local.shadow->has_finalizer) {
        local.shadow->has_finalizer = rgc_finalizer_add(a->t, local.object, finalize, local.shadow);
        count_anchors(a->model, local.shadow->has_finalizer);
    }
    spin_release(&local.shadow->lock);
}

size_t attend_to_the_dead(actor *a) {
    finalizing = a;
    size_t count = rgc_finalizers_run(a->t, 0);
    while (dequeue(a)) count++;
    return count;
}

static void attend(actor *a) {
    attend_to_the_dead(a);
}

/* One shadow stands for each text, however often its string dies. So audits see if the pool makes two. */
void make_strings(model *m) {
    for (size_t i = 0; i < STRING_COUNT; i++) {
        m->strings[i] = shadow_new(m, &string_shape, 4 + 3 * i);
        m->strings[i]->is_string = true;
    }
}

static void intern(actor *a) {
    shadow *text = a->model->strings[below(&a->dice, STRING_COUNT)];
    char image[MAX_STRING_BYTES + sizeof(rgc_bytes)];
    fill_raw((pair){image, text});
    void *string = rgc_intern(a->t, image + sizeof(rgc_bytes), text->length);
    keep(a, recognize(string, string ? text : NULL));
}

static void set_monitor_owner(pair locked, const void *from, const void *to) {
    REQUIRE(locked.shadow->monitor_owner == from, "two threads hold the monitor of object %u",
            locked.shadow->id);
    locked.shadow->monitor_owner = to;
}

/* The board's objects are the likeliest to be wanted by another thread too. */
static void synchronize(actor *a) {
    pair locked = identify(a->model, rgc_load(a->t, &a->model->board->at[0]));
    if (!locked.object) locked = *any_local(a);
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &locked.object);
    if (locked.object && rgc_monitor_enter(a->t, locked.object)) {
        set_monitor_owner(locked, NULL, a);
        keep(a, make_object(a, a->model->shapes, a->model->shapes->type, NULL));
        set_monitor_owner(locked, a, NULL);
        REQUIRE(rgc_monitor_notify_all(a->t, locked.object), "a monitor has lost its owner");
        if (one_in(&a->dice, 8)) rgc_monitor_wait(a->t, locked.object, 1000);
        REQUIRE(rgc_monitor_exit(a->t, locked.object), "a monitor has lost its owner");
    }
    rgc_frame_leave(a->t, frame);
}

/* Both walk the heap inside a pause, at any stage of a cycle. */
static void inspect(actor *a) {
    pair *sought = any_local(a);
    if (!sought->object || !one_in(&a->dice, 4)) return;
    size_t found =
        one_in(&a->dice, 2) ? rgc_census(a->t, NULL, 0) : rgc_path_to(a->t, sought->object, NULL, 0);
    REQUIRE(found || strstr(rgc_last_error(), "out of memory"), "an inspection says: %s", rgc_last_error());
}

static void own_external_memory(actor *a) {
    ptrdiff_t bytes = (ptrdiff_t)below(&a->dice, 20 << 20);
    rgc_external_adjust(a->t, one_in(&a->dice, 3) ? -bytes : bytes);
}

static void load_type(actor *a) {
    pair *loader = one_in(&a->dice, 2) ? local_of_type(a, RGC_TYPE_LOADER) : NULL;
    if (!loader) {
        keep(a, with_shadow(a, rgc_loader_new(a->t), &loader_shape, 0));
        return;
    }
    const shape *form = &a->model->shapes[below(&a->dice, SHAPE_COUNT)];
    size_t fields = below(&a->dice, 4);
    rgc_shape described = describe_shape(form);
    pair made = with_shadow(a, rgc_type_load(a->t, loader->object, &described, fields), &type_shape, fields);
    if (made.object) {
        made.shadow->keeper = loader->shadow, made.shadow->defined_shape = form;
        made.shadow->defined_type = ((rgc_type_object *)made.object)->type;
        set_destructor(a->model, form, made.shadow->defined_type);
        spin_acquire(&loader->shadow->lock);
        made.shadow->sibling = loader->shadow->types;
        loader->shadow->types = made.shadow;
        spin_release(&loader->shadow->lock);
    }
    if (made.object || !strstr(rgc_last_error(), "metaspace is full")) keep(a, made);
}

static void instantiate(actor *a) {
    pair *local = any_local(a);
    shadow *kept = local->shadow ? local->shadow->keeper : NULL;
    if (kept && kept->defined_type)
        *local = recognize_live(a->model, rgc_type_object_of(a->t, local->shadow->type), kept);
    local = local_of_type(a, RGC_TYPE_TYPE_OBJECT);
    if (local)
        keep(a, make_object(a, local->shadow->defined_shape, local->shadow->defined_type, local->shadow));
}

const step feature_steps[] = {{make_reference, 40},
                              {make_ephemeron, 40},
                              {use_holder, 80},
                              {ask_reference, 40},
                              {add_finalizer, 15},
                              {attend, 5},
                              {intern, 20},
                              {take_hash, 20},
                              {synchronize, 10},
                              {load_type, 20},
                              {instantiate, 40},
                              {inspect, 1},
                              {own_external_memory, 2},
                              {NULL, 0}};
