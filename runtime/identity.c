/* Hashes, pins and the object around an address. No call here contains a safepoint. */
#include "runtime/identity.h"

#include "base/error.h"
#include "regions/hashes.h"
#include "regions/starts.h"
#include "runtime/checks.h"

identity *identity_find_or_add(rgc_thread *t, const void *object) {
    identity *known = identity_find(t, object);
    INVARIANT(identity in use, !known || known->pins || known->monitor);
    if (known) return known;
    identity *created = anchored_take_record(t, "an object's pin or monitor");
    if (!created) return NULL;
    *created = (identity){.indexed.anchor = {.strength = ANCHOR_STRONG, .role = ROLE_IDENTITY}};
    anchored_add(t, &created->indexed.anchor, object);
    return created;
}

void identity_settle(rgc_thread *t, identity *changed) {
    anchor *held = &changed->indexed.anchor;
    anchor_set_pinned(&parts_of(t)->anchors, held, changed->pins != 0);
    if (changed->pins || changed->monitor) return;
    anchored_remove(t, held);
    anchored_return_record(t, held);
}

uint64_t rgc_hash(rgc_thread *t, void *object) {
    return require_object(t, object, __func__) ? object_hash(&parts_of(t)->space, object) : 0;
}

void *rgc_base_of(rgc_thread *t, const void *address) {
    object_space *space = &parts_of(t)->space;
    check_field(t, address, "given to rgc_base_of");
    return space_contains(space, address) ? starts_object_around(space, address) : NULL;
}

bool rgc_pin(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return false;
    region *home = anchors_lock(&parts_of(t)->anchors, object);
    identity *known = identity_find_or_add(t, object);
    if (known && known->pins++ == 0) identity_settle(t, known);
    anchors_unlock(home);
    return known != NULL;
}

void rgc_unpin(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return;
    region *home = anchors_lock(&parts_of(t)->anchors, object);
    identity *known = identity_find(t, object);
    if (!known || !known->pins)
        fail("the object at %p is not pinned", object);
    else if (--known->pins == 0)
        identity_settle(t, known);
    anchors_unlock(home);
}
