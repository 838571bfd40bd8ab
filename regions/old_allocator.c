/* The size classes of holes, and the allocators that fill them; see old_allocator.h. */
#include "regions/old_allocator.h"

#include "regions/marks.h"
#include "regions/quarantine.h"

/* Below EXACT_BYTES each size has its own class. From there on, each power of two has four. */
enum { EXACT_BYTES = 128, EXACT_CLASSES = EXACT_BYTES / WORD_BYTES, LAST_CLASS = HOLE_CLASSES - 1 };

/* A batch ends at this many holes or bytes. A larger one claims a region less often; a smaller one is still
 * cached when it is used. */
enum { HOLES_PER_BATCH = 256, BYTES_PER_BATCH = 32 << 10 };

/* This much of each hole is fetched when it is taken, so that the misses of a batch overlap. The processor
 * fetches the rest of a long hole by itself. */
enum { FETCHED_BYTES = 1024 };

/* While old space may grow, a search takes holes from at most BATCHES_SEARCHED batches, and passes over at
 * most REGIONS_PASSED regions. Longer searches use fewer fresh regions, and more time. */
enum { BATCHES_SEARCHED = 8, REGIONS_PASSED = 64 };

/* No hole is cut shorter than this, since each cut wastes a few bytes. */
enum { LEAST_PIECE_BYTES = 2048 };

static size_t class_of(size_t bytes) {
    if (bytes < EXACT_BYTES) return bytes / WORD_BYTES;
    size_t doublings = (size_t)(63 - __builtin_clzll(bytes / EXACT_BYTES));
    return MIN(EXACT_CLASSES + 4 * doublings + (bytes >> doublings) / (EXACT_BYTES / 4) % 4, LAST_CLASS);
}

/* The lowest class whose holes all fit. It is HOLE_CLASSES if there is none. */
static size_t first_class_with_room(size_t bytes) {
    return class_of(bytes - WORD_BYTES) + 1;
}

static void put_in_bin(old_allocator *allocator, char *start, char *end) {
    size_t bytes = (size_t)(end - start), size_class = class_of(bytes);
    hole_chain_add(&allocator->bins[size_class], start, end);
    if (bytes < MIN_HOLE_BYTES) return;
    allocator->filled_classes |= UINT64_C(1) << size_class;
    allocator->class_bytes[size_class] += (uint32_t)bytes;
}

static void empty_bin(old_allocator *allocator, size_t size_class) {
    allocator->bins[size_class] = NULL_REFERENCE;
    allocator->class_bytes[size_class] = 0;
    allocator->filled_classes &= ~(UINT64_C(1) << size_class);
}

/* An allocator keeps at most `most_bytes` of holes. It gives up the smallest, which the next sweep finds
 * again, and may join to their neighbours. */
static void trim_bins(old_allocator *allocator, size_t most_bytes) {
    size_t kept_bytes = 0;
    for (uint64_t classes = allocator->filled_classes; classes;) {
        size_t size_class = (size_t)(63 - __builtin_clzll(classes));
        classes ^= UINT64_C(1) << size_class;
        if (kept_bytes >= most_bytes) empty_bin(allocator, size_class);
        kept_bytes += allocator->class_bytes[size_class];
    }
}

size_t old_allocator_room(const hole_offers *holes, const old_allocator *allocator, size_t bytes) {
    size_t room = 0;
    for (size_t i = first_class_with_room(bytes); allocator->era == holes->era && i < HOLE_CLASSES; i++)
        room += allocator->class_bytes[i];
    return room;
}

static bool allocates_black(const object_space *space, const old_allocator *allocator) {
    return space->allocates_black && flags_of(space, allocator->begin) & REGION_SNAPSHOT;
}

char *old_allocator_open_tlab(hole_offers *holes, old_allocator *allocator, size_t most_bytes) {
    ASSERT(allocator->begin == allocator->top && !allocator->marked_end);
    size_t bytes = MIN((size_t)(allocator->end - allocator->top), most_bytes);
    if (allocates_black(holes->space, allocator)) {
        mark_object(holes->space, allocator->top, bytes, true);
        allocator->marked_end = allocator->top + bytes;
    }
    return allocator->top + bytes;
}

void old_allocator_settle(hole_offers *holes, old_allocator *allocator) {
    object_space *space = holes->space;
    size_t used = (size_t)(allocator->top - allocator->begin);
    if (allocator->marked_end)
        unmark_unused(space, allocator->top, allocator->marked_end);
    else if (used && allocates_black(space, allocator))
        mark_object(space, allocator->begin, used, true);
    allocator->marked_end = NULL;
    if (!used) return;
    ADD_RELAXED(&region_of(space, allocator->begin)->used_bytes, (uint32_t)used);
    allocator->unreported_bytes += used;
    allocator->begin = allocator->top;
}

static void leave_hole(hole_offers *holes, old_allocator *allocator) {
    old_allocator_settle(holes, allocator);
    if (allocator->top != allocator->end) put_in_bin(allocator, allocator->top, allocator->end);
    allocator->begin = allocator->top = allocator->end = NULL;
}

/* The object's own class may hold holes that are too small, so only its first hole is tried. That hole is
 * often the rest of the one that was used last. */
static size_t first_class_to_try(const object_space *space, const old_allocator *allocator, size_t bytes) {
    size_t sure = first_class_with_room(bytes);
    reference first_hole = allocator->bins[class_of(bytes)];
    if (sure == class_of(bytes) || reference_is_null(first_hole)) return sure;
    char *end, *start = hole_chain_take(space, &first_hole, &end);
    return (size_t)(end - start) >= bytes ? class_of(bytes) : sure;
}

bool old_allocator_next_hole(hole_offers *holes, old_allocator *allocator, size_t bytes) {
    const object_space *space = holes->space;
    leave_hole(holes, allocator);
    if (UNLIKELY(allocator->era != holes->era)) {
        trim_bins(allocator, 0);
        allocator->era = holes->era, allocator->rover = 0;
    }
    size_t first = first_class_to_try(space, allocator, bytes);
    if (first == HOLE_CLASSES || !(allocator->filled_classes >> first)) return false;
    size_t size_class = first + (size_t)__builtin_ctzll(allocator->filled_classes >> first);
    allocator->begin = allocator->top = hole_chain_take(space, &allocator->bins[size_class], &allocator->end);
    allocator->class_bytes[size_class] -= (uint32_t)(allocator->end - allocator->top);
    if (reference_is_null(allocator->bins[size_class])) empty_bin(allocator, size_class);
    if (UNLIKELY(space->quarantines)) quarantine_note_refill(region_of(space, allocator->top));
    return true;
}

/* The first hole that fits becomes the current one, and the others go into the bins. A hole that movable
 * objects have left may begin a word too early for fixed ones. */
static bool take_batch(hole_offers *holes, old_allocator *allocator, region *owner, hole_request request) {
    object_space *space = holes->space;
    size_t sure_bytes = bytes_sure_to_fit(request.bytes, request.is_fixed), taken_bytes = 0;
    size_t most_bytes =
        align_up(MAX(MAX(sure_bytes, request.batch_bytes), LEAST_PIECE_BYTES), FIXED_ALIGNMENT);
    size_t enough_bytes = MIN(request.batch_bytes, BYTES_PER_BATCH);
    trim_bins(allocator, space->region_bytes);
    quarantine_note_refill(owner);
    char *start, *end;
    for (size_t count = 0; count < HOLES_PER_BATCH && (!allocator->top || taken_bytes < enough_bytes) &&
                           (start = holes_take_next(holes, owner, most_bytes, &end));
         count++) {
        taken_bytes += (size_t)(end - start);
        if (request.is_fixed && (uintptr_t)start % FIXED_ALIGNMENT) {
            fill_gap(start, start + WORD_BYTES);
            start += WORD_BYTES;
        }
        for (const char *line = start; line < MIN(end, start + FETCHED_BYTES); line += CACHE_LINE)
            __builtin_prefetch(line, 1);
        if (!allocator->top && (size_t)(end - start) >= request.bytes)
            allocator->begin = allocator->top = start, allocator->end = end;
        else
            put_in_bin(allocator, start, end);
    }
    uint8_t *live_percent = &space->live_percent[index_of(space, owner)];
    if (request.is_fixed) STORE_RELAXED(&owner->is_fixed, true);
    STORE_RELAXED(live_percent,
                  (uint8_t)((request.is_fixed ? UNMOVABLE : LOAD_RELAXED(live_percent) & UNMOVABLE) | 100));
    holes_end_claim(holes, owner, taken_bytes);
    allocator->taken_bytes += taken_bytes;
    return allocator->top != NULL;
}

static region_choice own_regions(hole_request request) {
    return request.is_fixed ? FIXED_REGIONS : MOVABLE_REGIONS;
}

static bool search_holes(hole_offers *holes, old_allocator *allocator, hole_request request,
                         region_choice among, bool is_thorough) {
    size_t most_batches = is_thorough ? SIZE_MAX : BATCHES_SEARCHED;
    size_t bytes = among == ALL_REGIONS ? bytes_sure_to_fit(request.bytes, request.is_fixed) : request.bytes;
    hole_search search = {bytes, is_thorough ? SIZE_MAX : REGIONS_PASSED, request.in_pause, among};
    for (region *owner; most_batches-- && (owner = holes_claim(holes, &allocator->rover, search));)
        if (take_batch(holes, allocator, owner, request)) return true;
    return false;
}

/* A worker keeps all of a fresh region, so that undoing can free it. A mutator may never fill one, so it
 * takes only a batch, and offers the rest. */
static bool use_fresh_region(hole_offers *holes, old_allocator *allocator, hole_request request,
                             size_t most_old_bytes) {
    object_space *space = holes->space;
    space_lock(space);
    bool is_allowed =
        space->free_count > request.spare_regions && space_old_region_bytes(space) < most_old_bytes;
    region *fresh = is_allowed ? space_take_region(space) : NULL;
    if (fresh) space_make_old(space, fresh);
    space_unlock(space);
    if (!fresh) return false;
    size_t bytes = request.in_pause ? space->region_bytes
                                    : MIN(MAX(request.bytes, request.batch_bytes), space->region_bytes);
    STORE_RELAXED(&fresh->is_fixed, request.is_fixed);
    fresh->next_fresh = allocator->fresh;
    allocator->fresh = fresh;
    allocator->begin = allocator->top = region_start(space, fresh);
    allocator->end = allocator->top + bytes;
    allocator->taken_bytes += bytes;
    holes_offer_gap(holes, allocator->end, region_end(space, fresh));
    if (allocator->end != region_end(space, fresh)) allocator->last_fresh = fresh;
    return true;
}

/* A search may have moved the rover far away from the rest of that region. */
static bool use_last_fresh_region(hole_offers *holes, old_allocator *allocator, hole_request request) {
    if (!allocator->last_fresh) return false;
    size_t index = index_of(holes->space, allocator->last_fresh);
    region *owner =
        holes_claim(holes, &index, (hole_search){request.bytes, 0, request.in_pause, own_regions(request)});
    if (owner != allocator->last_fresh) allocator->last_fresh = NULL;
    return owner && take_batch(holes, allocator, owner, request);
}

/* A movable object in a fixed region only stays there. A fixed one among movable ones holds them all in
 * place, so that is the last resort, and only where it is sure to fit. */
bool old_allocator_refill(hole_offers *holes, old_allocator *allocator, hole_request request) {
    /* A hash can add a word to an object that fills a region. */
    return request.bytes <= holes->space->region_bytes &&
           (old_allocator_next_hole(holes, allocator, request.bytes) ||
            use_last_fresh_region(holes, allocator, request) ||
            search_holes(holes, allocator, request, own_regions(request), false) ||
            use_fresh_region(holes, allocator, request, holes->planned_old_bytes) ||
            search_holes(holes, allocator, request, request.is_fixed ? FIXED_REGIONS : ALL_REGIONS, true) ||
            (!request.keeps_to_plan && use_fresh_region(holes, allocator, request, SIZE_MAX)) ||
            (request.is_fixed && search_holes(holes, allocator, request, ALL_REGIONS, true)));
}

size_t old_allocator_finish(hole_offers *holes, old_allocator *allocator) {
    leave_hole(holes, allocator);
    size_t bytes = allocator->unreported_bytes;
    if (bytes) ADD_RELAXED(&holes->space->old_bytes, bytes);
    allocator->unreported_bytes = 0;
    allocator->fresh = NULL;
    return bytes;
}

void old_allocator_abandon(hole_offers *holes, old_allocator *allocator) {
    ASSERT_ALONE_IN_PAUSE();
    region *fresh = allocator->fresh;
    old_allocator_finish(holes, allocator);
    if (!fresh) return;
    /* The allocator's bins hold the ends of the fresh regions, so they are emptied. The next sweep finds the
     * other holes again. */
    trim_bins(allocator, 0);
    for (region *next; fresh; fresh = next) {
        next = fresh->next_fresh;
        space_release(holes->space, fresh);
    }
}
