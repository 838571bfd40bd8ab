/* First-fit allocation of extents, and the bitmaps of free units that it searches. */
#include "regions/extents.h"

#include "regions/marks.h"
#include "regions/quarantine.h"
#include "regions/starts.h"

#define NO_UNIT SIZE_MAX
#define ALL_UNITS UINT64_MAX

/* Packing a free region also claims the free regions above it, so that eden does not come between one object
 * and the next. The claim is CLAIMED_OBJECTS times the object's size and at least LEAST_CLAIMED_REGIONS, but
 * at most 1/CLAIMED_DIVISOR of the free regions. Larger claims pack more tightly, and leave eden less. */
enum { CLAIMED_OBJECTS = 8, LEAST_CLAIMED_REGIONS = 8, CLAIMED_DIVISOR = 8 };

/* Free units are kept for extents while over 1/WANTED_DIVISOR of them is taken between two markings. A larger
 * divisor favours extents; a smaller one gives the space to holes sooner. */
enum { WANTED_DIVISOR = 8 };

static size_t units_for(const object_space *space, size_t bytes) {
    return align_up(bytes, unit_bytes(space)) / unit_bytes(space);
}

static size_t regions_for(size_t units) {
    return align_up(units, REGION_UNITS) / REGION_UNITS;
}

static size_t *cursor_for(extent_space *extents, size_t units) {
    return &extents->cursors[63 - __builtin_clzll(units / LEAST_EXTENT_UNITS)];
}

static bool is_free(const object_space *space, size_t index) {
    return index >= space->accessible || bit_is_set(space->free_bits, index);
}

static bool may_extend_into(const extent_space *extents, size_t index) {
    const object_space *space = extents->space;
    return is_free(space, index) &&
           (!extents->keeps_to_resident || (index < space->accessible && space->regions[index].resident));
}

static bool may_take_regions(const object_space *space, extent_request request) {
    return space->free_count >= request.spare_regions + regions_for(units_for(space, request.bytes));
}

/* Acquire: pairs with region_flags_remove, so that a walk of the region is over before we write to it. */
static uint64_t usable_units(const object_space *space, size_t index, unsigned avoid) {
    uint64_t units = space->free_units[index];
    return units && __atomic_load_n(&space->flags[index], __ATOMIC_ACQUIRE) & avoid ? 0 : units;
}

/* Finds the first run of units that fits and that begins or ends in a packed region. Free regions may make up
 * the rest of the run. */
static size_t find_beside_packed(const extent_space *extents, size_t from, extent_request request) {
    const object_space *space = extents->space;
    size_t units = units_for(space, request.bytes), run = 0;
    size_t end = MIN(space->accessible + regions_for(units), space->region_count);
    bool takes_regions = may_take_regions(space, request), begins_packed = false;
    for (size_t index = from; index < end; index++) {
        uint64_t own = usable_units(space, index, request.avoid);
        if (!own && takes_regions && may_extend_into(extents, index)) {
            begins_packed &= run != 0;
            run += REGION_UNITS;
            if (begins_packed && run >= units) return (index + 1) * REGION_UNITS - run;
            continue;
        }
        for (size_t first = 0; first < REGION_UNITS;) {
            size_t taken = bit_find(&own, first, REGION_UNITS, false);
            begins_packed |= run == 0;
            run += taken - first;
            if (taken > first && run >= units)
                return index * REGION_UNITS + taken - (begins_packed ? run : units);
            if (taken < REGION_UNITS) run = 0;
            first = bit_find(&own, taken, REGION_UNITS, true);
        }
    }
    return NO_UNIT;
}

/* Finds the highest run of free regions that is long enough, since eden takes the lowest regions. */
static size_t find_in_free_regions(const object_space *space, extent_request request) {
    if (!may_take_regions(space, request)) return NO_UNIT;
    free_run run = space_find_run(space, regions_for(units_for(space, request.bytes)));
    return run.count ? run.first * REGION_UNITS : NO_UNIT;
}

static size_t find(extent_space *extents, extent_request request) {
    ASSERT_LOCKED_OR_IN_PAUSE(&extents->space->lock);
    object_space *space = extents->space;
    if (space->spares_holes && quarantine_has_room(space)) return NO_UNIT;
    size_t units = units_for(space, request.bytes), *cursor = cursor_for(extents, units);
    size_t first = extents->free_bytes ? find_beside_packed(extents, *cursor, request) : NO_UNIT;
    if (first == NO_UNIT) first = find_in_free_regions(space, request);
    if (first == NO_UNIT && extents->free_bytes) first = find_beside_packed(extents, 0, request);
    if (first == NO_UNIT || !space_make_accessible(space, regions_for(first + units))) return NO_UNIT;
    *cursor = first / REGION_UNITS;
    return first;
}

static void set_free_units(extent_space *extents, size_t index, uint64_t units) {
    ASSERT_LOCKED_OR_IN_PAUSE(&extents->space->lock);
    object_space *space = extents->space;
    size_t change = (size_t)(__builtin_popcountll(units) - __builtin_popcountll(space->free_units[index]));
    STORE_RELAXED(&extents->free_bytes, extents->free_bytes + change * unit_bytes(space));
    space->free_units[index] = units;
}

static void pack_region(extent_space *extents, size_t index) {
    region *free_region = &extents->space->regions[index];
    space_take_this(extents->space, free_region);
    free_region->is_packed = true;
    free_region->packed_starts = 0;
    starts_open_gaps(extents->space, free_region, true);
    space_make_old(extents->space, free_region);
    set_free_units(extents, index, ALL_UNITS);
}

static void claim_regions(extent_space *extents, size_t from, extent_request request) {
    const object_space *space = extents->space;
    size_t wanted = MAX(CLAIMED_OBJECTS * request.bytes / space->region_bytes, LEAST_CLAIMED_REGIONS);
    size_t count = MIN(wanted, minus_or_zero(space->free_count, request.spare_regions) / CLAIMED_DIVISOR);
    size_t end = MIN(from + count, space->region_count);
    for (size_t index = from;
         index < end && may_extend_into(extents, index) && space_make_accessible(extents->space, index + 1);
         index++)
        pack_region(extents, index);
}

/* Records the part of the object that lies in one region, and marks it if that region is in the snapshot. */
static void occupy(extent_space *extents, char *object, char *from, char *to) {
    object_space *space = extents->space;
    region *home = region_of(space, from);
    size_t first = (size_t)(from - region_start(space, home)) / unit_bytes(space),
           bytes = (size_t)(to - from);
    set_free_units(extents, index_of(space, home),
                   space->free_units[index_of(space, home)] &
                       ~bit_span(first, first + units_for(space, bytes)));
    quarantine_note_refill(home);
    ADD_RELAXED(&home->used_bytes, (uint32_t)bytes);
    ADD_RELAXED(&space->old_bytes, bytes);
    if (from == object)
        home->packed_starts |= UINT64_C(1) << first;
    else
        STORE_RELAXED(&home->packed_spanning, object);
    if (!space->allocates_black || !(region_flags(space, home) & REGION_SNAPSHOT)) return;
    mark_object(space, from, bytes, true);
    if (from != object) STORE_RELAXED(&home->marked_spanning, object);
}

static char *place(extent_space *extents, size_t first_unit, extent_request request) {
    object_space *space = extents->space;
    char *object = space->start + first_unit * unit_bytes(space), *end = object + request.bytes;
    size_t last = index_of(space, region_of(space, end - 1));
    bool ends_in_free_region = is_free(space, last);
    for (char *from = object, *to; from < end; from = to) {
        region *home = region_of(space, from);
        if (is_free(space, index_of(space, home))) pack_region(extents, index_of(space, home));
        to = MIN(end, region_end(space, home));
        occupy(extents, object, from, to);
    }
    if (ends_in_free_region) claim_regions(extents, last + 1, request);
    extents->taken_bytes += request.bytes;
    return object;
}

char *extent_take(extent_space *extents, extent_request request) {
    space_lock(extents->space);
    size_t first = find(extents, request);
    char *object = first == NO_UNIT ? NULL : place(extents, first, request);
    if (object) starts_note_extent(extents->space, object, request.bytes);
    space_unlock(extents->space);
    return object;
}

bool extents_have_room(extent_space *extents, extent_request request) {
    space_lock(extents->space);
    bool has_room = find(extents, request) != NO_UNIT;
    space_unlock(extents->space);
    return has_room;
}

uint64_t extent_units_from_marks(const object_space *space, const region *packed) {
    if (!quarantine_allows_holes(space, packed)) return 0;
    size_t start = word_index(space, region_start(space, packed)),
           unit_words = unit_bytes(space) / WORD_BYTES;
    size_t first =
        align_up(word_index(space, marked_region_start(space, packed)) - start, unit_words) / unit_words;
    uint64_t units = 0;
    for (size_t unit = first; unit < REGION_UNITS; unit++) {
        size_t from = start + unit * unit_words;
        units |= (uint64_t)(bit_find(space->marks, from, from + unit_words, true) == from + unit_words)
                 << unit;
    }
    return units;
}

void extents_offer(extent_space *extents, region *packed, uint64_t free_units) {
    if (!free_units) return;
    size_t index = index_of(extents->space, packed);
    space_lock(extents->space);
    set_free_units(extents, index, free_units);
    for (size_t i = 0; i < EXTENT_CLASSES; i++)
        extents->cursors[i] = MIN(extents->cursors[i], minus_or_zero(index, regions_for(MOST_EXTENT_UNITS)));
    space_unlock(extents->space);
}

void extents_forget_snapshot(extent_space *extents) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = extents->space;
    extents->are_wanted = extents->taken_bytes > extents->free_bytes / WANTED_DIVISOR;
    extents->taken_bytes = 0;
    for (size_t index = 0; extents->free_bytes && index < space->accessible; index++)
        if (space->free_units[index] && space->flags[index] & REGION_SNAPSHOT)
            set_free_units(extents, index, 0);
}
