/* Attaching anchors to regions, and each region's digital search tree of identities. */
#include "regions/anchors.h"

region *anchors_lock(const anchor_set *anchors, const void *object) {
    region *home = region_of(anchors->space, object);
    spin_acquire(&home->anchors_lock);
    return home;
}

void anchors_unlock(region *locked) {
    spin_release(&locked->anchors_lock);
}

static region *home_of(const anchor_set *anchors, const anchor *held) {
    return region_of(anchors->space, anchor_object(anchors->space, held));
}

/* The link that leads to the object's identity, or the empty one where it belongs. */
static indexed_anchor **identity_link(region *home, reference target) {
    indexed_anchor **branch = &home->identities;
    for (uint64_t path = mix64(reference_number(target));
         *branch && !reference_equals((*branch)->anchor.object, target); path >>= 1)
        branch = &(*branch)->children[path & 1];
    return branch;
}

static void index_identity(region *home, indexed_anchor *added_identity) {
    added_identity->children[0] = added_identity->children[1] = NULL;
    *identity_link(home, added_identity->anchor.object) = added_identity;
}

/* Any leaf below the node shares the node's path, and so can take its place. */
static void unindex_identity(region *home, indexed_anchor *removed_identity) {
    indexed_anchor **branch = identity_link(home, removed_identity->anchor.object), **leaf_link = branch;
    ASSERT(*branch == removed_identity);
    while ((*leaf_link)->children[0] || (*leaf_link)->children[1])
        leaf_link = &(*leaf_link)->children[!(*leaf_link)->children[0]];
    indexed_anchor *leaf = *leaf_link;
    *leaf_link = NULL;
    if (leaf == removed_identity) return;
    leaf->children[0] = removed_identity->children[0], leaf->children[1] = removed_identity->children[1];
    *branch = leaf;
}

anchor *anchor_find_identity(const anchor_set *anchors, const void *object) {
    ASSERT_LOCKED_OR_IN_PAUSE(&region_of(anchors->space, object)->anchors_lock);
    return (anchor *)*identity_link(region_of(anchors->space, object), reference_to(object));
}

static void enlist(region *home, anchor *added) {
    list_append(added->pinned ? home->anchors.next : &home->anchors, &added->link);
    home->pinned_count += added->pinned;
}

static void delist(region *home, anchor *removed) {
    list_remove(&removed->link);
    home->pinned_count -= removed->pinned;
}

void anchor_attach(anchor_set *anchors, anchor *added, const void *object) {
    ASSERT_LOCKED_OR_IN_PAUSE(&region_of(anchors->space, object)->anchors_lock);
    region *home = region_of(anchors->space, object);
    reference_store_release(&added->object, reference_to(object));
    enlist(home, added);
    STORE_RELAXED(&home->anchor_count, home->anchor_count + 1);
    if (added->role == ROLE_IDENTITY) index_identity(home, (indexed_anchor *)added);
    if (!LOAD_RELAXED(&anchors->in_use)) STORE_RELAXED(&anchors->in_use, true);
}

void anchor_detach(anchor_set *anchors, anchor *removed) {
    ASSERT_LOCKED_OR_IN_PAUSE(&home_of(anchors, removed)->anchors_lock);
    region *home = home_of(anchors, removed);
    delist(home, removed);
    STORE_RELAXED(&home->anchor_count, home->anchor_count - 1);
    if (removed->role == ROLE_IDENTITY) unindex_identity(home, (indexed_anchor *)removed);
}

void anchor_set_pinned(anchor_set *anchors, anchor *held, bool pinned) {
    ASSERT_LOCKED_OR_IN_PAUSE(&home_of(anchors, held)->anchors_lock);
    if (held->pinned == pinned) return;
    region *home = home_of(anchors, held);
    delist(home, held);
    held->pinned = pinned;
    enlist(home, held);
}

void anchor_move(anchor_set *anchors, anchor *moved, reference to) {
    ASSERT_IN_PAUSE();
    anchor_detach(anchors, moved);
    anchor_attach(anchors, moved, object_at(&anchors->space->view, to));
}

void anchor_kill(anchor_set *anchors, anchor *dead) {
    anchor_detach(anchors, dead);
    reference_store(&dead->object, NULL_REFERENCE);
    anchors->died(anchors->context, dead);
}

void anchor_make_due(anchor_set *anchors, anchor *finalizable) {
    ASSERT_LOCKED_OR_IN_PAUSE(&home_of(anchors, finalizable)->anchors_lock);
    finalizable->strength = ANCHOR_STRONG;
    anchors->due(anchors->context, finalizable);
}

void anchors_destroy(anchor_set *anchors) {
    ASSERT_ALONE_IN_PAUSE();
    for (size_t i = 0; anchors->in_use && i < anchors->space->accessible; i++) {
        LIST_EACH(link, &anchors->space->regions[i].anchors) anchor_kill(anchors, anchor_of(link));
    }
}
