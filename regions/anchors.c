#include "regions/anchors.h"

/* Up to this many anchors, a region's list is searched instead of a table. */
enum { SHORT_LIST = 8 };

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

static anchor **bucket_of(const region *home, reference object) {
    return &home->buckets[mix64(object) & (home->bucket_count - 1)];
}

static void index_identity(region *home, anchor *identity) {
    anchor **bucket = bucket_of(home, identity->object);
    identity->next_in_bucket = *bucket;
    *bucket = identity;
}

static void drop_index(const anchor_set *anchors, region *home) {
    metadata_free(anchors->meta, home->buckets, home->bucket_count * sizeof(anchor *));
    home->buckets = NULL;
    home->bucket_count = 0;
}

/* The index is built by the first search that needs it, so never in a pause. Without memory it stays as it
 * is. */
static void grow_index(const anchor_set *anchors, region *home) {
    uint32_t count = UINT32_C(4) << (31 - __builtin_clz(home->anchor_count));
    anchor **buckets = metadata_zeroed(anchors->meta, count * sizeof(anchor *));
    if (!buckets) return;
    drop_index(anchors, home);
    home->buckets = buckets;
    home->bucket_count = count;
    LIST_EACH(link, &home->anchors) {
        if (anchor_of(link)->role == ROLE_IDENTITY) index_identity(home, anchor_of(link));
    }
}

anchor *anchor_find_identity(const anchor_set *anchors, const void *object) {
    region *home = region_of(anchors->space, object);
    reference sought = reference_to(object);
    if (home->anchor_count > MAX(SHORT_LIST, home->bucket_count)) grow_index(anchors, home);
    if (home->buckets) {
        anchor *found = *bucket_of(home, sought);
        while (found && found->object != sought) found = found->next_in_bucket;
        return found;
    }
    LIST_EACH(link, &home->anchors) {
        if (anchor_of(link)->role == ROLE_IDENTITY && anchor_of(link)->object == sought)
            return anchor_of(link);
    }
    return NULL;
}

void anchor_attach(anchor_set *anchors, anchor *added, const void *object) {
    region *home = region_of(anchors->space, object);
    __atomic_store_n(&added->object, reference_to(object), __ATOMIC_RELEASE);
    list_append(&home->anchors, &added->link);
    STORE_RELAXED(&home->anchor_count, home->anchor_count + 1);
    home->pinned_count += added->pinned;
    if (added->role == ROLE_IDENTITY && home->buckets) index_identity(home, added);
    if (!LOAD_RELAXED(&anchors->in_use)) STORE_RELAXED(&anchors->in_use, true);
}

void anchor_detach(anchor_set *anchors, anchor *removed) {
    region *home = home_of(anchors, removed);
    list_remove(&removed->link);
    STORE_RELAXED(&home->anchor_count, home->anchor_count - 1);
    home->pinned_count -= removed->pinned;
    if (removed->role == ROLE_IDENTITY && home->buckets) {
        anchor **link = bucket_of(home, removed->object);
        while (*link != removed) link = &(*link)->next_in_bucket;
        *link = removed->next_in_bucket;
    }
    if (home->anchor_count == 0) drop_index(anchors, home);
}

void anchor_set_pinned(anchor_set *anchors, anchor *held, bool pinned) {
    home_of(anchors, held)->pinned_count += (uint32_t)pinned - held->pinned;
    held->pinned = pinned;
}

void anchor_move(anchor_set *anchors, anchor *moved, reference to) {
    anchor_detach(anchors, moved);
    anchor_attach(anchors, moved, object_at(&anchors->space->lens, to));
}

void anchor_kill(anchor_set *anchors, anchor *dead) {
    anchor_detach(anchors, dead);
    STORE_RELAXED(&dead->object, 0);
    anchors->died(anchors->context, dead);
}

void anchor_make_due(anchor_set *anchors, anchor *doomed) {
    doomed->strength = ANCHOR_STRONG;
    anchors->due(anchors->context, doomed);
}

void anchors_destroy(anchor_set *anchors) {
    for (size_t i = 0; anchors->in_use && i < anchors->space->accessible; i++) {
        LIST_EACH(link, &anchors->space->regions[i].anchors) anchor_kill(anchors, anchor_of(link));
    }
}
