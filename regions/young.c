/* Handing out eden to TLABs, and the young generation's list of regions. */
#include "regions/young.h"

#include "base/inject.h"
#include "regions/extents.h"
#include "regions/holes.h"
#include "regions/starts.h"

/* For each byte that promotion in place has wasted, this many bytes are pretenured into extents. More waste
 * less space; fewer notice sooner that such objects have stopped surviving. */
enum { PACKED_PER_WASTED_BYTE = 32 };

/* A span has a region for each thread that allocates, up to MOST_SPAN_REGIONS and to the spare regions over
 * SPAN_SPARE_DIVISOR. A longer one takes the lock less often, but keeps regions from large objects. */
enum { MOST_SPAN_REGIONS = 16, SPAN_SPARE_DIVISOR = 8 };

/* A span is one word, so that it changes atomically: a reference to its start, and its length in words. */
static uint64_t span_of(const char *start, size_t bytes) {
    return reference_as_high_half(reference_to(start)) | bytes / WORD_BYTES;
}

static char *span_start(const young_generation *young, uint64_t span) {
    return object_at(&young->space->view, reference_from_high_half(span));
}

static size_t span_bytes(uint64_t span) {
    return (size_t)(uint32_t)span * WORD_BYTES;
}

static uint64_t span_after(const young_generation *young, uint64_t span, size_t bytes) {
    return span_of(span_start(young, span) + bytes, span_bytes(span) - bytes);
}

/* No TLAB and no filler may cross the end of a region. */
static size_t bytes_in_first_region(const young_generation *young, uint64_t span) {
    size_t region_bytes = young->space->region_bytes;
    return MIN(span_bytes(span), region_bytes - ((uintptr_t)span_start(young, span) & (region_bytes - 1)));
}

static void fill_span(const young_generation *young, uint64_t span) {
    for (size_t bytes; (bytes = bytes_in_first_region(young, span)); span = span_after(young, span, bytes))
        fill_gap(span_start(young, span), span_start(young, span) + bytes);
}

void young_add_region(young_generation *young, region *joining) {
    ASSERT_LOCKED_OR_IN_PAUSE(&young->space->lock);
    joining->next_young = young->regions;
    young->regions = joining;
    STORE_RELAXED(&young->region_count, young->region_count + 1);
    STORE_RELAXED(&young->survivor_count, young->survivor_count + joining->is_survivor);
    region_flags_set(young->space, joining, REGION_YOUNG);
}

bool eden_has_room(const young_generation *young) {
    return LOAD_RELAXED(&young->space->free_count) > young->reserve_regions;
}

bool eden_has_gaps(const young_generation *young, size_t bytes) {
    ASSERT_ALONE_IN_PAUSE();
    size_t found = 0;
    for (reference rest = young->gaps; !reference_is_null(rest) && found < young->space->region_bytes;) {
        char *end, *gap = hole_chain_take(young->space, &rest, &end);
        if ((size_t)(end - gap) >= bytes) found += (size_t)(end - gap);
    }
    return found >= young->space->region_bytes;
}

static size_t most_span_regions(const young_generation *young) {
    const object_space *space = young->space;
    size_t in_eden = minus_or_zero(young->eden_limit, LOAD_RELAXED(&young->eden_bytes)) / space->region_bytes;
    size_t spare = minus_or_zero(space->free_count, young->reserve_regions) / SPAN_SPARE_DIVISOR;
    return MIN(MIN(young->tlab_owners, MOST_SPAN_REGIONS), MIN(in_eden, spare));
}

/* Returns a gap, or else fresh regions, or else 0. */
static uint64_t take_span(young_generation *young) {
    ASSERT_LOCKED(&young->space->lock);
    object_space *space = young->space;
    if (!reference_is_null(young->gaps)) {
        char *end, *gap = hole_chain_take(space, &young->gaps, &end);
        return span_of(gap, (size_t)(end - gap));
    }
    size_t most = most_span_regions(young), count = 1;
    region *first = eden_has_room(young) ? space_take_region(space) : NULL;
    if (!first) return 0;
    while (count < most && space_take_next(space, first + count - 1)) count++;
    for (size_t i = 0; i < count; i++) {
        starts_open_eden(space, first + i);
        young_add_region(young, first + i);
    }
    return span_of(region_start(space, first), count * space->region_bytes);
}

/* Replaces the span, unless another thread has just done so. False if there is no other. */
static bool advance_eden(young_generation *young, size_t min_bytes) {
    space_lock(young->space);
    bool is_used_up = span_bytes(LOAD_RELAXED(&young->span)) < min_bytes;
    uint64_t fresh = is_used_up ? take_span(young) : 0;
    pass_window(WINDOW_SPAN_IS_TAKEN);
    /* Release: pairs with the acquire in cut_from_span, so that others see the regions' flags. They may have
     * cut smaller pieces from the old span until now. */
    if (fresh) fill_span(young, __atomic_exchange_n(&young->span, fresh, __ATOMIC_RELEASE));
    space_unlock(young->space);
    return fresh || !is_used_up;
}

static char *cut_from_span(young_generation *young, size_t min_bytes, size_t *bytes) {
    for (;;) {
        uint64_t span = LOAD_RELAXED(&young->span);
        size_t piece = MIN(*bytes, bytes_in_first_region(young, span));
        pass_window(WINDOW_SPAN_IS_READ);
        racy_point();
        if (span_bytes(span) < min_bytes) {
            if (!advance_eden(young, min_bytes)) return NULL;
        } else if (__atomic_compare_exchange_n(&young->span, &span, span_after(young, span, piece), false,
                                               __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            char *start = span_start(young, span);
            if (piece >= min_bytes) return *bytes = piece, start;
            fill_gap(start, start + piece); /* the end of a region */
        }
    }
}

/* How much of `bytes` an eden that holds `eden_bytes` may hand out: min_bytes or more, or else 0. An empty
 * eden takes any small object, however low its limit. */
static size_t allowed_bytes(const young_generation *young, size_t eden_bytes, size_t min_bytes,
                            size_t bytes) {
    size_t allowed = MAX(minus_or_zero(young->eden_limit, eden_bytes), eden_bytes ? 0 : min_bytes);
    return allowed < min_bytes ? 0 : align_down(MIN(bytes, allowed), WORD_BYTES);
}

/* A piece is counted after it has been cut. If other threads have filled eden in between, it is cut short. So
 * eden never passes its limit, and never seems full before it is. */
char *eden_take(young_generation *young, size_t min_bytes, size_t *bytes) {
    size_t eden_bytes = LOAD_RELAXED(&young->eden_bytes);
    size_t piece = allowed_bytes(young, eden_bytes, min_bytes, *bytes), granted;
    char *taken = piece ? cut_from_span(young, min_bytes, &piece) : NULL;
    if (!taken) return NULL;
    do granted = allowed_bytes(young, eden_bytes, min_bytes, piece);
    while (!__atomic_compare_exchange_n(&young->eden_bytes, &eden_bytes, eden_bytes + granted, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    fill_gap(taken + granted, taken + piece);
    if (!granted) return NULL;
    starts_note_in_eden(young->space, taken);
    size_t saving = extent_saving(young->space, min_bytes);
    if (saving) ADD_RELAXED(&young->wasted_bytes, saving);
    ADD_RELAXED(&region_of(young->space, taken)->used_bytes, (uint32_t)granted);
    ADD_RELAXED(&young->allocated_bytes, granted);
    *bytes = granted;
    return taken;
}

/* The lock keeps the span from growing while advance_eden replaces it. */
void young_give_back(young_generation *young, tlab *buffer, const rgc_fast_state *fast) {
    char *top = (char *)fast->top;
    if (!buffer->end || buffer->end == top) return;
    size_t unused = (size_t)(buffer->end - top);
    space_lock(young->space);
    uint64_t span = LOAD_RELAXED(&young->span);
    /* Release: pairs with the acquire in cut_from_span, since we have zeroed part of what we give. */
    if (span_start(young, span) == buffer->end &&
        __atomic_compare_exchange_n(&young->span, &span, span_of(top, unused + span_bytes(span)), false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
        buffer->end = top;
        SUB_RELAXED(&region_of(young->space, top)->used_bytes, (uint32_t)unused);
        SUB_RELAXED(&young->eden_bytes, unused);
        SUB_RELAXED(&young->allocated_bytes, unused);
    }
    space_unlock(young->space);
}

void young_count_born_old(young_generation *young, size_t bytes) {
    ADD_RELAXED(&young->allocated_bytes, bytes);
}

void young_earn_packing(young_generation *young, size_t wasted_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    size_t most_bytes = young->space->resident_count * young->space->region_bytes;
    young->packing_bytes = MIN(young->packing_bytes + wasted_bytes * PACKED_PER_WASTED_BYTE, most_bytes);
}

/* Only large objects have joined since the span's regions did, so the search is short. */
static void release_region(young_generation *young, region *unused) {
    region **link = &young->regions;
    while (*link != unused) link = &(*link)->next_young;
    *link = unused->next_young;
    STORE_RELAXED(&young->region_count, young->region_count - 1);
    space_release(young->space, unused);
}

void eden_close(young_generation *young, size_t unused_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    object_space *space = young->space;
    char *start = span_start(young, young->span), *end = start + span_bytes(young->span);
    for (;
         (size_t)(end - start) >= space->region_bytes && end == region_end(space, region_of(space, end - 1));
         end -= space->region_bytes)
        release_region(young, region_of(space, end - 1));
    young->span = span_of(start, (size_t)(end - start));
    fill_span(young, young->span);
    STORE_RELAXED(&young->eden_bytes, young->eden_bytes - unused_bytes);
    STORE_RELAXED(&young->allocated_bytes, young->allocated_bytes - unused_bytes);
}

region *young_take_all(young_generation *young) {
    ASSERT_ALONE_IN_PAUSE();
    region *young_regions = young->regions;
    young->regions = NULL;
    young->region_count = young->survivor_count = 0;
    young->span = 0;
    young->gaps = NULL_REFERENCE;
    young->gap_bytes = young->wasted_bytes = young->kept_bytes = 0;
    STORE_RELAXED(&young->eden_bytes, 0);
    STORE_RELAXED(&young->survivor_bytes, 0);
    return young_regions;
}

size_t tlab_retire(tlab *buffer, rgc_fast_state *fast) {
    if (!buffer->end) return 0;
    size_t unused = (size_t)(buffer->end - (char *)fast->top);
    INVARIANT(walkable, (char *)fast->top <= buffer->end && unused % WORD_BYTES == 0);
    fill_gap((char *)fast->top, buffer->end);
    buffer->zeroed = buffer->end = NULL;
    fast->top = NO_TLAB;
    return unused;
}
