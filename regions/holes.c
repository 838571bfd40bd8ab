/* Offering, finding and taking the holes of old regions; see holes.h. */
#include "regions/holes.h"

#include "regions/marks.h"
#include "regions/quarantine.h"
#include "regions/starts.h"

/* A swept region offers its holes only if they are this share of it, as a divisor. For less, mapping them
 * takes longer than collecting as many bytes elsewhere. */
enum { WORTH_OFFERING_DIVISOR = 64 };

static size_t first_word_of(const object_space *space, const region *of) {
    return word_index(space, region_start(space, of));
}

static size_t end_word_of(const object_space *space, const region *of) {
    return word_index(space, region_end(space, of));
}

static uint64_t *offer_word(const object_space *space, const region *owner) {
    return &space->offer_bits[index_of(space, owner) / 64];
}

static uint64_t offer_bit(const object_space *space, const region *owner) {
    return UINT64_C(1) << index_of(space, owner) % 64;
}

/* Release: pairs with the acquire in try_to_claim, so that the next claimant sees the region's holes. */
static void publish(const object_space *space, const region *owner) {
    if (owner->holes.bytes)
        __atomic_fetch_or(offer_word(space, owner), offer_bit(space, owner), __ATOMIC_RELEASE);
}

static bool try_to_claim(const object_space *space, const region *owner) {
    uint64_t bit = offer_bit(space, owner);
    return __atomic_fetch_and(offer_word(space, owner), ~bit, __ATOMIC_ACQUIRE) & bit;
}

void holes_offer_again(hole_offers *holes, const region *owner) {
    ADD_RELAXED(&holes->offered_bytes[owner->holes.are_roomy], owner->holes.bytes);
    publish(holes->space, owner);
}

static void withdraw_offer(hole_offers *holes, const region *owner) {
    ASSERT_ALONE_IN_PAUSE();
    if (try_to_claim(holes->space, owner))
        SUB_RELAXED(&holes->offered_bytes[owner->holes.are_roomy], owner->holes.bytes);
}

static size_t longest_run(uint64_t bits) {
    size_t length = 0;
    for (; bits; bits &= bits << 1) length++;
    return length;
}

/* Counts the holes a word of the map at a time, since visiting each would cost half as much as marking. */
void holes_offer_mapped(hole_offers *holes, region *owner) {
    const object_space *space = holes->space;
    owner->holes.bytes = 0;
    if (owner->starts.map != MAP_OF_GAPS) return;
    size_t words = 0, runs = 0, longest = 0, open_run = 0;
    size_t first = first_word_of(space, owner) / 64, end = end_word_of(space, owner) / 64;
    for (size_t i = first; i < end; i++) {
        uint64_t bits = space->hole_map[i], marks = ~bits;
        if (bits == -(uint64_t)(open_run != 0)) { /* a long hole or a long object goes on */
            words += bits & 64, open_run += bits & 64;
            continue;
        }
        size_t low_run = marks ? (size_t)__builtin_ctzll(marks) : 64,
               free_words = (size_t)__builtin_popcountll(bits);
        words += free_words;
        runs += (size_t)__builtin_popcountll(bits & ~(bits << 1 | (open_run != 0)));
        longest = MAX(longest, open_run + low_run);
        if (UNLIKELY(free_words > longest)) longest = MAX(longest, longest_run(bits));
        open_run = marks ? (size_t)__builtin_clzll(marks) : open_run + 64;
    }
    longest = MAX(longest, open_run);
    owner->holes.bytes = longest * WORD_BYTES < MIN_HOLE_BYTES ? 0 : (uint32_t)(words * WORD_BYTES);
    owner->holes.are_roomy = words * WORD_BYTES >= runs * ROOMY_HOLE_BYTES;
    STORE_RELAXED(&owner->holes.largest, (uint32_t)(longest * WORD_BYTES));
    holes_offer_again(holes, owner);
}

void holes_offer_swept(hole_offers *holes, region *owner) {
    const object_space *space = holes->space;
    owner->holes.bytes = 0;
    size_t free_bytes = space->region_bytes - owner->used_bytes;
    if (free_bytes >= space->region_bytes / WORTH_OFFERING_DIVISOR && quarantine_allows_holes(space, owner))
        holes_offer_mapped(holes, owner);
}

void holes_offer_gap(hole_offers *holes, char *start, char *end) {
    fill_gap(start, end);
    if (end - start < MIN_HOLE_BYTES) return;
    object_space *space = holes->space;
    region *owner = region_of(space, start);
    ASSERT(!(LOAD_RELAXED(offer_word(space, owner)) & offer_bit(space, owner)));
    starts_open_gaps(space, owner, false);
    bits_set(space->hole_map, word_index(space, start), word_index(space, end));
    owner->holes.bytes = (uint32_t)(end - start);
    STORE_RELAXED(&owner->holes.largest, owner->holes.bytes);
    owner->holes.are_roomy = owner->holes.bytes >= ROOMY_HOLE_BYTES;
    holes_offer_again(holes, owner);
}

/* The first region from `index` on that has holes on offer, or `count`. */
static size_t next_offer(const object_space *space, size_t index, size_t count) {
    for (; index < count; index = (index | 63) + 1) {
        uint64_t bits = LOAD_RELAXED(&space->offer_bits[index / 64]) >> index % 64;
        if (bits) return MIN(index + (size_t)__builtin_ctzll(bits), count);
    }
    return count;
}

#define EACH_OFFER(index, space, count)                                                                      \
    for (size_t index = 0; (index = next_offer(space, index, count)) < (count); index++)

void holes_forget(hole_offers *holes, unsigned flags) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = holes->space;
    EACH_OFFER(index, space, space->accessible) {
        if (space->flags[index] & flags) withdraw_offer(holes, &space->regions[index]);
    }
    holes->era++;
}

size_t holes_largest(const hole_offers *holes) {
    size_t largest = 0, count = LOAD_RELAXED(&holes->space->accessible);
    EACH_OFFER(index, holes->space, count)
    largest = MAX(largest, LOAD_RELAXED(&holes->space->regions[index].holes.largest));
    return largest;
}

/* The rebuild walks a region outside the snapshot object by object, and would meet one that is half built.
 * Acquire: pairs with region_flags_remove, so that a walk of the region is over before we write to it. */
static bool suits(const object_space *space, size_t index, hole_search search) {
    unsigned flags = __atomic_load_n(&space->flags[index], __ATOMIC_ACQUIRE);
    const region *owner = &space->regions[index];
    return LOAD_RELAXED(&owner->holes.largest) >= search.bytes &&
           (search.among == ALL_REGIONS ||
            LOAD_RELAXED(&owner->is_fixed) == (search.among == FIXED_REGIONS)) &&
           (search.in_pause || (flags & (REGION_UNSCANNED | REGION_SNAPSHOT)) != REGION_UNSCANNED);
}

/* Returns the first word of the next hole from `from` on, or the region's end. */
ALWAYS_INLINE size_t find_hole(const object_space *space, const region *owner, size_t from, size_t *to) {
    size_t end = end_word_of(space, owner);
    from = bit_find(space->hole_map, from, end, true);
    *to = bit_find(space->hole_map, from, end, false);
    return from;
}

bool holes_have_room(const hole_offers *holes, size_t bytes, bool is_fixed) {
    ASSERT_ALONE_IN_PAUSE();
    const object_space *space = holes->space;
    EACH_OFFER(index, space, space->accessible) {
        const region *owner = &space->regions[index];
        if (!suits(space, index, (hole_search){.bytes = bytes, .among = ALL_REGIONS})) continue;
        for (size_t to = first_word_of(space, owner) + owner->holes.next_word;
             to < end_word_of(space, owner);) {
            size_t from = find_hole(space, owner, to, &to);
            bool may_fit_exactly = owner->is_fixed && from * WORD_BYTES % FIXED_ALIGNMENT == 0;
            size_t needed = may_fit_exactly ? bytes : bytes_sure_to_fit(bytes, is_fixed);
            if ((to - from) * WORD_BYTES >= MAX(needed, MIN_HOLE_BYTES)) return true;
        }
    }
    return false;
}

region *holes_claim(hole_offers *holes, size_t *rover, hole_search search) {
    object_space *space = holes->space;
    if (!holes_bytes(holes, false)) return NULL;
    size_t count = __atomic_load_n(&space->accessible, __ATOMIC_ACQUIRE), first = MIN(*rover, count);
    for (size_t lap = 0; lap < 2; lap++) {
        size_t end = lap ? first : count;
        for (size_t index = lap ? 0 : first; (index = next_offer(space, index, end)) < end; index++) {
            *rover = index;
            if (suits(space, index, search) && try_to_claim(space, &space->regions[index]))
                return &space->regions[index];
            if (!search.most_regions--) return NULL;
        }
    }
    return NULL;
}

/* Two threads may fill the parts of one hole at once, so a search for an object in the second must not begin
 * in the first. A filler parts them in the map. Its size keeps fixed objects aligned. */
static size_t cut_hole(const object_space *space, region *owner, size_t at, size_t end) {
    size_t rest = at + FIXED_ALIGNMENT / WORD_BYTES;
    fill_gap(word_address(space, at), word_address(space, rest));
    fill_gap(word_address(space, rest), word_address(space, end));
    bits_clear_shared(space->hole_map, at, rest);
    owner->holes.bytes -= FIXED_ALIGNMENT;
    return at;
}

char *holes_take_next(hole_offers *holes, region *owner, size_t most_bytes, char **end) {
    const object_space *space = holes->space;
    size_t first = first_word_of(space, owner), to,
           from = find_hole(space, owner, first + owner->holes.next_word, &to);
    if ((to - from) * WORD_BYTES >= 2 * most_bytes + FIXED_ALIGNMENT) {
        to = cut_hole(space, owner, from + most_bytes / WORD_BYTES, to);
        SUB_RELAXED(&holes->offered_bytes[owner->holes.are_roomy], FIXED_ALIGNMENT);
    }
    STORE_RELAXED(&owner->holes.next_word, (uint32_t)(to - first));
    *end = word_address(space, to);
    return from < to ? word_address(space, from) : NULL;
}

void holes_end_claim(hole_offers *holes, region *owner, size_t taken_bytes) {
    ASSERT(taken_bytes <= owner->holes.bytes);
    owner->holes.bytes -= (uint32_t)taken_bytes;
    SUB_RELAXED(&holes->offered_bytes[owner->holes.are_roomy], taken_bytes);
    publish(holes->space, owner);
}

reference fill_unmarked(const object_space *space, const region *kept, size_t min_bytes) {
    ASSERT_IN_PAUSE();
    if (!quarantine_allows_holes(space, kept)) min_bytes = SIZE_MAX;
    reference first_hole = NULL_REFERENCE;
    size_t end = end_word_of(space, kept);
    for (size_t from = word_index(space, marked_region_start(space, kept)), to; from < end; from = to) {
        from = bit_find(space->marks, from, end, false);
        to = bit_find(space->marks, from, end, true);
        if ((to - from) * WORD_BYTES >= min_bytes)
            hole_chain_add(&first_hole, word_address(space, from), word_address(space, to));
        else
            fill_gap(word_address(space, from), word_address(space, to));
    }
    return first_hole;
}
