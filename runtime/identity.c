/* Hashes and pins. No call here contains a safepoint. */
#include "runtime/identity.h"

#include "base/error.h"

/* A thread takes this many serial numbers from the heap at once. */
enum { HASHES_PER_BLOCK = 1 << 16 };

identity *identity_find_or_add(rgc_thread *t, const void *object) {
    identity *found = identity_find(t, object);
    if (found) return found;
    identity *added = anchored_take_record(t, "an object's hash, pin or monitor");
    if (!added) return NULL;
    *added = (identity){.anchor = {.strength = ANCHOR_WEAK, .role = ROLE_IDENTITY}};
    anchored_add(t, &added->anchor, object);
    return added;
}

void identity_settle(rgc_thread *t, identity *changed) {
    bool is_root = changed->pins || changed->monitor;
    anchor_set_pinned(&parts_of(t)->anchors, &changed->anchor, changed->pins != 0);
    anchored_set_strength(t, &changed->anchor, is_root ? ANCHOR_STRONG : ANCHOR_WEAK);
    if (is_root || changed->hash) return;
    anchored_remove(t, &changed->anchor);
    anchored_return_record(t, &changed->anchor);
}

/* Serial numbers start above 0 and mix64 is a bijection, so no hash is 0 and no two are equal. */
static uint64_t next_hash(rgc_thread *t) {
    if (t->hash_serial % HASHES_PER_BLOCK == 0)
        t->hash_serial = ADD_RELAXED(&t->heap->hash_serial, HASHES_PER_BLOCK);
    return mix64(t->hash_serial++);
}

uint64_t rgc_hash(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return 0;
    region *home = anchors_lock(&parts_of(t)->anchors, object);
    identity *hashed = identity_find_or_add(t, object);
    if (hashed && !hashed->hash) hashed->hash = next_hash(t);
    uint64_t hash = hashed ? hashed->hash : 0;
    anchors_unlock(home);
    return hash;
}

bool rgc_pin(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return false;
    region *home = anchors_lock(&parts_of(t)->anchors, object);
    identity *pinned = identity_find_or_add(t, object);
    if (pinned && pinned->pins++ == 0) identity_settle(t, pinned);
    anchors_unlock(home);
    return pinned != NULL;
}

void rgc_unpin(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return;
    region *home = anchors_lock(&parts_of(t)->anchors, object);
    identity *pinned = identity_find(t, object);
    if (!pinned || !pinned->pins)
        fail("the object at %p is not pinned", object);
    else if (--pinned->pins == 0)
        identity_settle(t, pinned);
    anchors_unlock(home);
}
