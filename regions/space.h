/* The object space: one reservation, cut into equal regions as in G1 (Detlefs and others, 2004), with its
 * side tables.
 *
 * Only running threads take the lock, and never across a safepoint, so a pause finds it free. */
#pragma once

#include "base/config.h"
#include "base/list.h"
#include "base/threads.h"
#include "base/work_clock.h"
#include "regions/object.h"

#define MAX_OBJECT_BYTES (16 * GIB)

/* Each region has one byte of flags, which barriers and tracers test. Outside pauses the byte is changed
 * atomically. */
enum {
    REGION_YOUNG = RGC_FAST_YOUNG,
    REGION_CANDIDATE = RGC_FAST_CANDIDATE, /* may join a mixed pause; it has a remembered set */
    REGION_OLD = 4,
    IN_COLLECTION_SET = 8,  /* this pause is evacuating it */
    REGION_SNAPSHOT = 16,   /* old when marking began, so the bitmap says what lives in it */
    REGION_WATCHED = 32,    /* an ephemeron waits for a key in it to be marked */
    REGION_UNSCANNED = 64,  /* its references to candidates are not remembered yet */
    REGION_OVERFLOWED = 128 /* holds objects that were reached, but did not fit on a stack */
};

/* This bit is set in the live_percent of a region that must not become a candidate. */
enum { UNMOVABLE = 128 };

/* What a region has left of its holes; see holes.h. */
typedef struct {
    uint32_t bytes;
    uint32_t next_word; /* atomic: the holes below it have been taken */
    uint32_t largest;   /* atomic: at least the size of the largest */
    bool are_roomy;
} region_holes;

/* What a region's part of the hole map holds. */
typedef enum {
    MAP_UNUSED,    /* nothing: the region can be walked from its start */
    MAP_OF_STARTS, /* a bit where some objects begin; the region is or was eden */
    MAP_OF_GAPS    /* a bit for each word that held no object when the map was made */
} map_kind;

/* See starts.h. */
typedef struct {
    char *spanning;       /* atomic: the object that reaches in from an earlier region */
    uint32_t swept_after; /* the number of trusted markings at its last sweep */
    uint8_t map;          /* a map_kind */
    bool has_index, index_is_resident;
} region_starts;

/* A region that is neither free, young nor old is reserved for a large object that is being zeroed. */
typedef struct region {
    struct region *next_young; /* see young.h */
    struct region *next_fresh; /* see old_allocator.h */
    char *large;               /* the large object for which it was taken, while that lives */
    char *marked_spanning;     /* the marked object that begins in an earlier region and reaches into it */
    uint32_t used_bytes;
    uint32_t born; /* the number of collections before it became old */
    uint64_t born_ns;
    uint32_t released;                              /* the number of collections before it last became free */
    bool has_swept_holes, is_refilled, is_recycled; /* atomic; see quarantine.h */
    uint32_t hash_salt;                             /* atomic; see hashes.h */
    bool is_survivor;
    bool resident; /* counted as committed */
    bool dirty;    /* may hold bytes other than zero */
    bool is_fixed; /* atomic: it is old, and no object that begins in it may move */
    region_holes holes;
    region_starts starts;

    /* See extents.h. The last two fields locate the objects placed since the region was free, so that it can
     * be walked without marks. */
    bool is_packed;
    uint64_t packed_starts; /* a bit for each unit at which an object begins */
    char *packed_spanning;  /* atomic: the object that reaches in from an earlier region */

    bool has_destructibles,
        had_destructibles; /* atomic: its part of that bitmap may have bits; is resident */

    spin_lock anchors_lock; /* see anchors.h */
    uint32_t anchor_count, pinned_count;
    list_node anchors;
    struct indexed_anchor *identities;
} region;

/* What turns a reference into its object, flags and type. Hot loops keep a copy in registers. */
typedef struct {
    uintptr_t window;
    uint8_t *flags; /* covers the whole window, so that NULL has none */
    size_t shift;
    const type_entry *types;
} heap_view;

typedef struct {
    heap_view view;
    char *start;
    size_t region_bytes, region_count;
    rgc_tagging tagging;
    type_table types;

    region *regions;
    uint8_t *flags;                  /* the heap's part of `view.flags`, by region index */
    uint8_t *live_percent;           /* as last marked */
    uint64_t *marks, *greys;         /* see marks.h */
    uint64_t *hole_map, *offer_bits; /* see holes.h */
    uint64_t *destructibles;         /* a bit at each object whose destructor has yet to run */
    uint8_t *cards;                  /* one a block, for remembering */
    uint64_t *free_units;            /* see extents.h */
    uint32_t *offsets;               /* one a block, for compaction */
    uint64_t *start_index;           /* see starts.h */
    void *tables;
    size_t tables_bytes;
    const work_clock *clock;
    size_t side_bytes; /* bytes per region in the side tables of upper layers */

    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    uint64_t *free_bits;
    size_t writable;                /* how many regions are mapped writable; at least `accessible` */
    bool commit_failed;             /* the last attempt to raise `writable` failed */
    size_t lowest_free;             /* no lower region is free */
    bool quarantines, spares_holes; /* see quarantine.h */
    char *stale_image;              /* see quarantine.h */
    uint32_t collections;
    bool allocates_black; /* changes in pauses; see old_allocator.h */
    bool trusts_marks;    /* this and the next change in pauses; see starts.h */
    uint32_t trusted_markings;

    /* Written under the lock or in a pause, and read without. */
    size_t accessible; /* the regions below it can be read and written; it never falls */
    size_t free_count, resident_count, resident_free_count, large_count;
    size_t untouched; /* begins a stretch of several regions, which went into use untouched; or 0 */
    size_t old_count, old_bytes; /* atomic */
    size_t indexed_count;        /* atomic: the regions whose part of `start_index` is resident */
    uint32_t hash_salts;         /* atomic: how many have been drawn */
    size_t destructible_regions; /* atomic: those with had_destructibles */
    size_t grey_regions;         /* atomic: the snapshot's regions with REGION_OVERFLOWED */
    bool greys_used;             /* atomic: the grey bitmap has been touched, and so is resident */
} object_space;

bool space_init(object_space *space, const heap_config *config, metadata *meta);
void space_destroy(object_space *space);

static inline void space_lock(object_space *space) {
    pthread_mutex_lock(&space->lock);
    WHEN_TESTING(note_lock_acquired(&space->lock));
    WHEN_COUNTING(count_lock(&space->lock, __FILE__));
}

static inline void space_unlock(object_space *space) {
    WHEN_TESTING(note_lock_released(&space->lock));
    pthread_mutex_unlock(&space->lock);
}

/* The functions from here to space_release need the lock, or a pause.
 *
 * These two return NULL when there is no room or no memory. The regions have no flags yet. Single regions
 * come from the bottom and runs from the top, to keep them apart. */
region *space_take_region(object_space *space);
region *space_take_run(object_space *space, size_t count);

/* Takes the region after this one too, if it is free and committed. A quarantine picks regions singly. */
bool space_take_next(object_space *space, region *taken);

/* Makes every region accessible. Runs then come from the very top, and never divide the free space of a
 * compacted heap. */
void space_open_all(object_space *space);

/* space_find_run returns the highest run of at least `count` free regions. If the accessible regions hold
 * none, the run lies at their top and reaches past them. Its count is 0 if there is no such run either. */
typedef struct {
    size_t first, count;
} free_run;

free_run space_find_run(const object_space *space, size_t count);

/* Makes the first `count` regions accessible. False if the system has no memory for them. */
bool space_make_accessible(object_space *space, size_t count);

/* Takes a given free region below `accessible`. */
void space_take_this(object_space *space, region *free_region);
void space_release(object_space *space, region *released);

/* One worker's regions, which it has taken in a batch but has not used yet. Zeroed, it is empty. */
typedef struct {
    region *next, *end;
    size_t handed_out;
} region_stock;

/* For one of that many workers in a pause: as space_take_region, but takes the lock itself, and only when the
 * stock is empty. Before the pause ends, its leader frees what is left. */
region *space_take_stocked(object_space *space, region_stock *stock, unsigned workers);
void space_release_stock(object_space *space, region_stock *stock);

void space_make_old(object_space *space, region *promoted);
void space_set_used(object_space *space, region *old_region, size_t used_bytes);

/* Returns the first region of a stretch that should be touched, or NULL. That is one which is already in use,
 * or else a fresh one if fewer than `regions` free regions are committed. Takes the lock. */
region *space_commit_ahead(object_space *space, size_t regions);

/* Touches the pages of such a stretch, or of regions that have been taken, so that they do not fault later.
 * Any thread may call this, even in a safe region. */
void space_touch_stretch(const object_space *space, const region *stretch);
void space_touch_regions(const object_space *space, const region *first, const region *end);

/* Takes the lock. Gives one free stretch back to the system, unless only keep_bytes are committed. */
bool space_shrink(object_space *space, size_t keep_bytes);

/* A zeroed table with an element for each region, for what an upper layer keeps about them. NULL with an
 * error if there is no memory. */
void *space_map_side_table(object_space *space, size_t element_bytes);
void space_unmap_side_table(const object_space *space, void *table, size_t element_bytes);

size_t space_table_bytes(const object_space *space);

ALWAYS_INLINE char *object_at(const heap_view *view, reference to) {
    return (char *)(view->window + reference_offset_in_window(to));
}

ALWAYS_INLINE char *object_or_null(const heap_view *view, reference to) {
    return reference_is_null(to) ? NULL : object_at(view, to);
}

ALWAYS_INLINE unsigned flags_at(const heap_view *view, reference to) {
    return LOAD_RELAXED(&view->flags[reference_region(to, view->shift)]);
}

static inline unsigned flags_of(const object_space *space, const void *address) {
    return flags_at(&space->view, reference_to(address));
}

static inline size_t index_of(const object_space *space, const region *of) {
    return (size_t)(of - space->regions);
}

static inline unsigned region_flags(const object_space *space, const region *of) {
    return LOAD_RELAXED(&space->flags[index_of(space, of)]);
}

static inline void region_flags_add(object_space *space, const region *of, unsigned flags) {
    __atomic_fetch_or(&space->flags[index_of(space, of)], (uint8_t)flags, __ATOMIC_SEQ_CST);
}

/* Returns those of them that were set. */
static inline unsigned region_flags_remove(object_space *space, const region *of, unsigned flags) {
    return __atomic_fetch_and(&space->flags[index_of(space, of)], (uint8_t)~flags, __ATOMIC_SEQ_CST) & flags;
}

static inline void region_flags_set(object_space *space, const region *of, unsigned flags) {
    STORE_RELAXED(&space->flags[index_of(space, of)], (uint8_t)flags);
}

/* Shares out the regions that have any of the flags among threads. The cursor starts at 0. */
region *space_claim_next(object_space *space, size_t *cursor, unsigned flags);

bool space_has_flag(const object_space *space, unsigned flag);

/* In a pause: gives the flags `added` to every region that has one of `having` and none of `lacking`, and
 * returns their number. */
size_t space_flag_all(object_space *space, unsigned having, unsigned lacking, unsigned added);

static inline region *region_of(const object_space *space, const void *address) {
    return &space
                ->regions[(size_t)((const char *)address - space->start) >> (space->view.shift + WORD_SHIFT)];
}

static inline char *region_start(const object_space *space, const region *of) {
    return space->start + index_of(space, of) * space->region_bytes;
}

static inline char *region_end(const object_space *space, const region *of) {
    return region_start(space, of) + space->region_bytes;
}

static inline void region_end_packing(region *of) {
    of->is_packed = false;
    STORE_RELAXED(&of->packed_spanning, NULL);
}

static inline size_t space_bytes(const object_space *space) {
    return space->region_count * space->region_bytes;
}

static inline size_t space_old_region_bytes(const object_space *space) {
    return LOAD_RELAXED(&space->old_count) * space->region_bytes;
}

static inline size_t space_free_bytes(const object_space *space) {
    return LOAD_RELAXED(&space->free_count) * space->region_bytes;
}

static inline bool space_contains(const object_space *space, const void *address) {
    return (uintptr_t)address - (uintptr_t)space->start < space_bytes(space);
}

static inline size_t size_of(const object_space *space, const void *object) {
    return object_bytes(type_of(&space->types, object), object);
}

/* A larger object gets regions of its own, and no young pause copies it. */
static inline bool is_large(const object_space *space, size_t bytes) {
    return bytes > space->region_bytes / 2;
}

/* What the bits loaded from an edge refer to. Roots and values may also point outside the heap. */
ALWAYS_INLINE reference edge_decode(const object_space *space, edge at, uint64_t bits) {
    if (edge_is_ref(at)) return reference_from_number((uint32_t)bits);
    void *object = edge_is_value(at) ? rgc_fast_value_object(&space->tagging, bits) : (void *)bits;
    return space_contains(space, object) ? reference_to(object) : NULL_REFERENCE;
}

ALWAYS_INLINE reference edge_target(const object_space *space, edge at) {
    return edge_decode(space, at, edge_load(at));
}
