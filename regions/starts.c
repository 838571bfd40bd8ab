/* Keeping the boundaries between objects, and searching from them; see starts.h.
 *
 * A region's anchors_lock keeps a search apart from the sweep of that region, and from other searches. */
#include "regions/starts.h"

#include <string.h>

#include "regions/marks.h"

static size_t first_block_of(const object_space *space, const region *of) {
    return word_index(space, region_start(space, of)) / BLOCK_WORDS;
}

static size_t blocks_per_region(const object_space *space) {
    return space->region_bytes / BLOCK_BYTES;
}

static void fill_part(const object_space *space, uint64_t *bitmap, const region *of, int byte) {
    memset(&bitmap[first_block_of(space, of)], byte, blocks_per_region(space) * sizeof *bitmap);
}

void starts_open_eden(object_space *space, region *fresh) {
    fill_part(space, space->hole_map, fresh, 0);
    fresh->starts.map = MAP_OF_STARTS;
}

void starts_note_in_eden(object_space *space, const char *object) {
    size_t index = word_index(space, object);
    __atomic_fetch_or(&space->hole_map[index / 64], UINT64_C(1) << index % 64, __ATOMIC_RELAXED);
}

void starts_open_gaps(object_space *space, region *of, bool is_all_gaps) {
    fill_part(space, space->hole_map, of, is_all_gaps ? UINT8_MAX : 0);
    of->starts.map = MAP_OF_GAPS;
    of->holes.next_word = 0;
}

static void open_index(object_space *space, region *of) {
    of->starts.has_index = true;
    if (!of->starts.index_is_resident) ADD_RELAXED(&space->indexed_count, 1);
    of->starts.index_is_resident = true;
}

void starts_note_spanning(object_space *space, char *object, size_t bytes) {
    for (region *entered = region_of(space, object + bytes - 1); entered > region_of(space, object);
         entered--)
        STORE_RELAXED(&entered->starts.spanning, object);
}

static void note_boundary(object_space *space, const char *address) {
    region *home = region_of(space, address);
    size_t index = word_index(space, address);
    spin_acquire(&home->anchors_lock);
    open_index(space, home);
    space->start_index[index / 64] |= UINT64_C(1) << index % 64;
    spin_release(&home->anchors_lock);
}

/* The end is a boundary too, so that no search for a later object reads this one before it has its header. */
void starts_note_extent(object_space *space, char *object, size_t bytes) {
    note_boundary(space, object);
    if (object + bytes != region_end(space, region_of(space, object + bytes - 1)))
        note_boundary(space, object + bytes);
    size_t index = word_index(space, object);
    bits_clear_shared(space->hole_map, index, index + bytes / WORD_BYTES);
    starts_note_spanning(space, object, bytes);
}

void starts_trust_marks(object_space *space, bool are_trusted) {
    ASSERT_ALONE_IN_PAUSE();
    space->trusts_marks = are_trusted;
    space->trusted_markings += are_trusted;
}

bool starts_await_sweep(const object_space *space, const region *of) {
    return space->trusts_marks && region_flags(space, of) & REGION_SNAPSHOT &&
           of->starts.swept_after != space->trusted_markings;
}

/* GCC makes vector code only of a loop whose length it knows. A region has a multiple of this many blocks. */
enum { BLOCKS_AT_ONCE = MIN_REGION_BYTES / BLOCK_BYTES };

static void invert(uint64_t *restrict map, const uint64_t *restrict marks, size_t count) {
    for (size_t done = 0; done < count; done += BLOCKS_AT_ONCE)
        for (size_t i = 0; i < BLOCKS_AT_ONCE; i++) map[done + i] = ~marks[done + i];
}

/* A region without gaps leaves its part of the map untouched. */
void starts_keep_marked(object_space *space, region *swept) {
    size_t first = first_block_of(space, swept), count = blocks_per_region(space);
    const uint64_t *restrict marks = &space->marks[first];
    bool has_gaps = marked_region_start(space, swept) != region_end(space, swept) &&
                    bit_find(marks, 0, count * 64, false) < count * 64;
    spin_acquire(&swept->anchors_lock);
    if (has_gaps) invert(&space->hole_map[first], marks, count);
    if (swept->starts.has_index)
        for (size_t i = 0; i < count; i++) space->start_index[first + i] &= marks[i];
    swept->starts.map = has_gaps ? MAP_OF_GAPS : MAP_UNUSED;
    swept->holes.next_word = 0;
    STORE_RELAXED(&swept->starts.spanning, swept->marked_spanning);
    swept->starts.swept_after = space->trusted_markings;
    spin_release(&swept->anchors_lock);
}

void starts_keep_marked_in_eden(object_space *space, region *kept) {
    ASSERT_ALONE_IN_PAUSE();
    starts_forget(space, kept);
    size_t first = first_block_of(space, kept), count = blocks_per_region(space);
    const uint64_t *restrict marks = &space->marks[first];
    uint64_t *restrict map = &space->hole_map[first];
    map[0] = marks[0] & ~(marks[0] << 1);
    for (size_t i = 1; i < count; i++) map[i] = marks[i] & ~(marks[i] << 1 | marks[i - 1] >> 63);
    kept->starts.map = MAP_OF_STARTS;
}

void starts_forget(object_space *space, region *of) {
    if (of->starts.has_index) fill_part(space, space->start_index, of, 0);
    of->starts = (region_starts){.index_is_resident = of->starts.index_is_resident};
}

/* What a search knows of one region. A word is in a gap if its bit in `map` has the value `in_gap`, unless it
 * is below `filled_below`. */
typedef struct {
    object_space *space;
    region *home;
    const uint64_t *map; /* NULL if there is none */
    bool has_gaps, in_gap, by_marks;
    size_t first_block, filled_below;
} search;

static search search_in(object_space *space, region *home) {
    search in = {space, home, .first_block = first_block_of(space, home)};
    in.by_marks = starts_await_sweep(space, home);
    in.has_gaps = in.by_marks || home->starts.map == MAP_OF_GAPS;
    in.in_gap = !in.by_marks;
    in.map = in.by_marks ? space->marks : home->starts.map == MAP_UNUSED ? NULL : space->hole_map;
    in.filled_below = in.first_block * 64 + (in.by_marks ? 0 : LOAD_RELAXED(&home->holes.next_word));
    return in;
}

/* Acquire: pairs with mark_words. Objects that finalisers keep are still being marked, each from its first
 * word on, so a search that goes backward never sees only the end of one. */
static uint64_t map_word(const search *in, size_t block) {
    return __atomic_load_n(&in->map[block], __ATOMIC_ACQUIRE);
}

static bool is_in_gap(const search *in, size_t index) {
    return in->has_gaps && index >= in->filled_below &&
           (map_word(in, index / 64) >> index % 64 & 1) == in->in_gap;
}

static uint64_t boundaries_in(const search *in, size_t block) {
    uint64_t bits = in->map ? map_word(in, block) : 0;
    if (in->has_gaps) bits ^= bits << 1 | (block > in->first_block ? map_word(in, block - 1) >> 63 : 0);
    return in->home->starts.has_index ? bits | in->space->start_index[block] : bits;
}

static char *nearest_boundary(const search *in, size_t index) {
    size_t block = index / 64;
    uint64_t bits = boundaries_in(in, block) & bit_span(0, index % 64 + 1);
    if (!in->map && !in->home->starts.has_index) block = in->first_block;
    while (!bits && block > in->first_block) bits = boundaries_in(in, --block);
    return word_address(in->space, block * 64 + (bits ? 63 - (size_t)__builtin_clzll(bits) : 0));
}

/* The object that reaches in from an earlier region, or else NULL. `*end` is where the region's own begin. */
static char *spanning_object(const search *in, char **end) {
    char *object = LOAD_RELAXED(in->by_marks ? &in->home->marked_spanning : &in->home->starts.spanning);
    *end = object ? object + size_of(in->space, object) : region_start(in->space, in->home);
    return object;
}

/* A walk that reaches no object, because a caller outside a pause has broken its promise, ends at the first
 * word that is no header. */
static char *walk_to(const search *in, char *object, const char *address) {
    enum { FETCHED_AHEAD_BYTES = 1024 };
    object_space *space = in->space;
    size_t bytes = 0;
    for (uint32_t same_size = 0;; object += bytes) {
        /* As in walk_next, a predicted branch is quicker than the table of types. */
        uint32_t header = LOAD_RELAXED(header_of(object));
        if (!header) return NULL;
        if (header != same_size) {
            const type_entry *type = type_of(&space->types, object);
            if (!(bytes = object_bytes(type, object))) return NULL;
            same_size = type->tail ? 0 : header;
        }
        if (address < object + bytes) return object;
        __builtin_prefetch(object + FETCHED_AHEAD_BYTES);
        if (((uintptr_t)object ^ (uintptr_t)(object + bytes)) < BLOCK_BYTES) continue;
        /* The last object of each block is enough for the index. A filler's place stays a boundary when it is
         * filled. */
        size_t index = word_index(space, object);
        open_index(space, in->home);
        space->start_index[index / 64] |= UINT64_C(1) << index % 64;
    }
}

/* The spanning object is read last and only if need be: it may be newly marked, or still lack its header. */
static char *search_around(const search *in, const char *address) {
    size_t index = word_index(in->space, address);
    char *boundary = nearest_boundary(in, index), *spanning = NULL;
    if (boundary == region_start(in->space, in->home)) spanning = spanning_object(in, &boundary);
    if (address < boundary) return spanning;
    return is_in_gap(in, index) ? NULL : walk_to(in, boundary, address);
}

char *starts_object_around(object_space *space, const char *address) {
    region *home = region_of(space, address);
    if (!region_flags(space, home)) return NULL;
    spin_acquire(&home->anchors_lock);
    search in = search_in(space, home);
    char *object = search_around(&in, address);
    spin_release(&home->anchors_lock);
    return object && rgc_type_of(object) != TYPE_FILLER ? object : NULL;
}

char *starts_next_object(object_space *space, const char *from, const char *end) {
    ASSERT_ALONE_IN_PAUSE();
    if (from >= end) return (char *)end;
    search in = search_in(space, region_of(space, from));
    char *at = search_around(&in, from);
    at = at && at < from ? at + size_of(space, at) : (char *)from;
    while (at < end) {
        size_t index = word_index(space, at);
        if (is_in_gap(&in, index))
            at = word_address(space, bit_find(in.map, index, word_index(space, end), !in.in_gap));
        else if (rgc_type_of(at) == TYPE_FILLER)
            at += size_of(space, at);
        else
            return at;
    }
    return (char *)end;
}
