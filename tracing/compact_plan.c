/* Computes the new addresses for a compaction; see compact_plan.h. The leader of the pause does it alone. */
#include "tracing/compact_plan.h"

#include "regions/hashes.h"
#include "regions/marks.h"
#include "regions/starts.h"

/* An object that crosses a border keeps both regions from being evacuated. To avoid that, up to this share of
 * a region, as a divisor, is left empty. */
enum { BORDER_WASTE_DIVISOR = 64 };

static uint64_t *gaps_around(object_space *space, const char *address) {
    region *home = region_of(space, address);
    if (home->starts.map != MAP_OF_GAPS) starts_open_gaps(space, home, false);
    return space->hole_map;
}

static void note_gap(compaction *compacting, const char *start, const char *end) {
    object_space *space = &compacting->parts->space;
    if (start < end) bits_set(gaps_around(space, start), word_index(space, start), word_index(space, end));
}

/* Leaves a gap up to `address`. Regions that lie wholly in the gap will be free, and so are not noted. */
static void skip_to(compaction *compacting, char *address) {
    const object_space *space = &compacting->parts->space;
    size_t from = (size_t)(compacting->free - space->start), to = (size_t)(address - space->start);
    size_t first_border = MIN(align_up(from, space->region_bytes), to);
    note_gap(compacting, compacting->free, space->start + first_border);
    note_gap(compacting, space->start + MAX(align_down(to, space->region_bytes), first_border), address);
    compacting->free = address;
}

/* A region that the objects reach into gets one of them as `spanning`; compact.c walks on to the right one.
 */
static void occupy(compaction *compacting, size_t bytes, bool stays) {
    object_space *space = &compacting->parts->space;
    char *first = compacting->free;
    while (bytes) {
        region *target_region = region_of(space, compacting->free);
        if (!region_flags(space, target_region)) {
            space_take_this(space, target_region);
            region_flags_set(space, target_region, REGION_SNAPSHOT);
        }
        if (compacting->free != first)
            target_region->starts.spanning = stays ? target_region->marked_spanning : first;
        size_t part = MIN(bytes, (size_t)(region_end(space, target_region) - compacting->free));
        target_region->used_bytes += (uint32_t)part;
        compacting->free += part, bytes -= part;
    }
}

/* Returns the hash words that the objects from `first` to the end of its block gain. An object that moves at
 * all moves down by a word at least, so even with a hash word its new end never passes its old one. */
static size_t plan_hash_words(compaction *compacting, char *first) {
    object_space *space = &compacting->parts->space;
    region *home = region_of(space, first);
    if (!home->hash_salt) return 0;
    size_t gained = 0;
    char *to = compacting->free, *end = (char *)align_up((uintptr_t)first + 1, BLOCK_BYTES);
    for (object_walk walk = walk_objects(space, first, end, true); walk_next(&walk); to += walk.bytes) {
        if (!is_hashed_by_address(*header_of(walk.object))) continue;
        if (to == walk.object) {
            notes_of(compacting->parts, home)->has_kept = true;
            continue;
        }
        bit_flip(space->greys, word_index(space, walk.object));
        compacting->objects_grow = true;
        to += sizeof(heap_word), gained++;
    }
    return gained;
}

/* Plans the block's objects from word `index` on, and returns the index at which to go on. */
static size_t plan_block(compaction *compacting, size_t index) {
    object_space *space = &compacting->parts->space;
    size_t block = index / 64;
    uint64_t own = space->marks[block] & bit_span(index % 64, 64);
    if (!own) return (block + 1) * 64;
    size_t overhang = space->offsets[block] & ~BLOCK_STAYS,
           words = (size_t)__builtin_popcountll(own) + overhang;
    char *first = word_address(space, block * 64 + (size_t)__builtin_ctzll(own));
    if (space->offsets[block] & BLOCK_STAYS || region_of(space, first)->is_fixed) {
        space->offsets[block] = 0;
        notes_of(compacting->parts, region_of(space, first))->has_kept = true;
        skip_to(compacting, first);
        size_t spanned = (size_t)(64 - __builtin_clzll(own) - __builtin_ctzll(own)) + overhang;
        region_of(space, first)->used_bytes -= (uint32_t)(spanned - words) * WORD_BYTES;
        if (spanned != words)
            gaps_around(space, first)[block] |=
                ~own & bit_span((size_t)__builtin_ctzll(own), (size_t)(64 - __builtin_clzll(own)));
        occupy(compacting, spanned * WORD_BYTES, true);
    } else {
        char *border = region_end(space, region_of(space, compacting->free));
        size_t room = (size_t)(border - compacting->free);
        if (words * WORD_BYTES > room && room <= space->region_bytes / BORDER_WASTE_DIVISOR &&
            border <= first)
            skip_to(compacting, border);
        space->offsets[block] = reference_number(reference_to(compacting->free)) -
                                (uint32_t)__builtin_popcountll(space->marks[block] ^ own);
        bool any_moves =
            compacting->free + (words - overhang) * WORD_BYTES != word_address(space, (block + 1) * 64) ||
            compacting->free != first;
        if (any_moves && reference_is_below(reference_to(first), compacting->first_moved))
            compacting->first_moved = reference_to(first);
        occupy(compacting, (words + plan_hash_words(compacting, first)) * WORD_BYTES, false);
    }
    return (block + 1) * 64 + overhang;
}

void plan_compaction(compaction *compacting) {
    ASSERT_ALONE_IN_PAUSE();
    object_space *space = &compacting->parts->space;
    for (region *each = space->regions; each < space->regions + space->accessible; each++) {
        if (!region_flags(space, each)) continue;
        each->used_bytes = 0;
        notes_of(compacting->parts, each)->compact_from = marked_region_start(space, each);
        starts_forget(space, each);
        char *end = region_end(space, each);
        if (each->is_fixed) each->is_fixed = next_marked(space, marked_region_start(space, each), end) < end;
        EACH_PIN(link, each) plan_to_keep(space, anchor_object(space, anchor_of(link)));
    }
    size_t index = 0;
    for (region *each = space->regions; each < space->regions + space->accessible; each++) {
        size_t end = word_index(space, region_end(space, each));
        if (notes_of(compacting->parts, each)->compact_from) {
            while (index < end) index = plan_block(compacting, index);
            /* What slid into a fixed region could never leave it. */
            if (each->is_fixed) skip_to(compacting, MAX(compacting->free, region_end(space, each)));
        } else if (!bit_is_set(space->free_bits, index_of(space, each))) { /* reserved for a large object */
            skip_to(compacting, region_start(space, each));
            compacting->free = region_end(space, each);
        }
        index = MAX(index, end);
    }
    skip_to(compacting, space->start + space_bytes(space));
}
