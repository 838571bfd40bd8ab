/* Anchors: records outside the heap that follow one object as it moves, and learn of its death. They are
 * rgc's own mechanism.
 *
 * Handles, pins, monitors, finalisers, pooled strings and loaded types are all anchors. Each is on a list of
 * its object's region, under that region's lock. So a collection visits only the anchors of the regions that
 * it collects, and an object without an anchor costs nothing. */
#pragma once

#include "regions/space.h"

typedef enum {
    ANCHOR_WEAK,        /* dies with its object */
    ANCHOR_SOFTLY_HELD, /* as weak, but only marking can find the object dead */
    ANCHOR_FINAL,       /* keeps its object for a finaliser once nothing else does */
    ANCHOR_FINALIZABLE, /* a final one whose object this collection has found unreachable */
    ANCHOR_STRONG
} anchor_strength;

/* What the runtime uses the anchor for. Only an identity can be looked up by its object. */
typedef enum { ROLE_HANDLE, ROLE_IDENTITY, ROLE_FINALIZER, ROLE_STRING, ROLE_TYPE, ROLE_SAMPLE } anchor_role;

typedef struct anchor {
    list_node link;
    reference object; /* atomic; null while it is in no region */
    uint8_t strength, role;
    bool pinned; /* a pinned anchor is always strong */
    /* Atomic. The object of this softly held anchor was unmarked when the last marking picked the finalisable
     * objects. */
    bool was_unmarked;
} anchor;

/* An anchor with ROLE_IDENTITY. The identities of a region form a digital search tree (Coffman and Eve,
 * 1970), keyed by a hash of the object's address. Such a tree never needs to allocate or rebalance. */
typedef struct indexed_anchor {
    anchor anchor;
    struct indexed_anchor *children[2];
} indexed_anchor;

typedef struct {
    object_space *space;
    bool in_use, has_finalizers; /* atomic: any anchor, and any finaliser, has ever been added */

    /* The runtime's hooks. They run on any running thread, with the region locked, and must not wait. */
    void (*died)(void *context, anchor *dead);       /* the anchor is detached, and the hook frees it */
    void (*due)(void *context, anchor *finalizable); /* the anchor is strong from now on */

    /* Frees the records that `died` could not free at once. It runs outside pauses, and may enter a safe
     * region. */
    void (*tidy)(void *context, rgc_thread *t);
    void *context;
} anchor_set;

static inline anchor *anchor_of(list_node *link) {
    return CONTAINER_OF(link, anchor, link);
}

/* A region's pins come first on its list, so that a pause's leader finds them without reading the rest. */
#define EACH_PIN(link, home)                                                                                 \
    for (list_node *link = (home)->anchors.next; link != &(home)->anchors && anchor_of(link)->pinned;        \
         link = link->next)

/* An abandoned collection may have left a finaliser's anchor as ANCHOR_FINALIZABLE, so both count. */
static inline bool anchor_is_final(const anchor *held) {
    return held->strength == ANCHOR_FINAL || held->strength == ANCHOR_FINALIZABLE;
}

static inline char *anchor_object(const object_space *space, const anchor *held) {
    /* Acquire: pairs with the release in anchor_attach, for a handle that another thread has set. */
    reference to = reference_load_acquire(&held->object);
    return object_or_null(&space->view, to);
}

/* Locks the object's region. Everything below needs that lock, or a pause. */
region *anchors_lock(const anchor_set *anchors, const void *object);
void anchors_unlock(region *locked);

/* These cannot fail. Detaching leaves `object` as it is. */
void anchor_attach(anchor_set *anchors, anchor *added, const void *object);
void anchor_detach(anchor_set *anchors, anchor *removed);
void anchor_set_pinned(anchor_set *anchors, anchor *held, bool pinned);

anchor *anchor_find_identity(const anchor_set *anchors, const void *object);

/* A collection calls these when the object has moved, has died, or is due to be finalised. */
void anchor_move(anchor_set *anchors, anchor *moved, reference to);
void anchor_kill(anchor_set *anchors, anchor *dead);
void anchor_make_due(anchor_set *anchors, anchor *finalizable);

/* Kills every anchor, whatever its strength. */
void anchors_destroy(anchor_set *anchors);
