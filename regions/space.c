/* Reserving the heap, taking and releasing regions, and committing and returning their memory. */
#include "regions/space.h"

#include <string.h>

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "regions/quarantine.h"
#include "regions/starts.h"

/* Memory is committed and returned a stretch at a time. A stretch is a huge page, or one region if that is
 * larger. */
static size_t stretch_regions(const object_space *space) {
    return MAX(HUGE_PAGE_BYTES / space->region_bytes, 1);
}

static size_t stretch_end(const object_space *space, size_t index) {
    return MIN(align_up(index + 1, stretch_regions(space)), space->region_count);
}

static size_t block_count(size_t bytes) {
    return bytes / BLOCK_BYTES;
}

/* This runs twice: with a base of 0 to measure the tables, and then to place them. Each starts on a multiple
 * of 64 KiB, which is a page boundary on every system. */
static size_t lay_out_tables(object_space *space, uintptr_t base) {
    size_t used = 0, blocks = block_count(space_bytes(space));
#define PLACE(table, count)                                                                                  \
    ((table) = (void *)(base + used), used += align_up((count) * sizeof *(table), 64 * KIB))
    PLACE(space->marks, blocks);
    PLACE(space->greys, blocks);
    PLACE(space->hole_map, blocks);
    PLACE(space->destructibles, blocks);
    PLACE(space->offsets, blocks);
    PLACE(space->cards, blocks);
    PLACE(space->start_index, blocks);
    PLACE(space->regions, space->region_count);
    PLACE(space->view.flags, WINDOW_BYTES / space->region_bytes + 8);
    PLACE(space->free_units, space->region_count);
    PLACE(space->live_percent, space->region_count);
    PLACE(space->free_bits, space->region_count / 64 + 1);
    PLACE(space->offer_bits, space->region_count / 64 + 1);
#undef PLACE
    return used;
}

void *space_map_side_table(object_space *space, size_t element_bytes) {
    space->side_bytes += element_bytes;
    void *table = memory_map_table(space->region_count * element_bytes);
    if (!table) fail("out of memory for the heap's metadata");
    return table;
}

void space_unmap_side_table(const object_space *space, void *table, size_t element_bytes) {
    memory_unmap_table(table, space->region_count * element_bytes);
}

size_t space_table_bytes(const object_space *space) {
    size_t resident_blocks = block_count(LOAD_RELAXED(&space->resident_count) * space->region_bytes);
    return resident_blocks *
               (sizeof *space->marks * (2 + LOAD_RELAXED(&space->greys_used)) + sizeof *space->cards) +
           block_count(LOAD_RELAXED(&space->indexed_count) * space->region_bytes) *
               sizeof *space->start_index +
           block_count(LOAD_RELAXED(&space->destructible_regions) * space->region_bytes) *
               sizeof *space->destructibles +
           LOAD_RELAXED(&space->accessible) * (sizeof(region) + 2 + space->side_bytes);
}

/* Grows the writable part fourfold, to make few system calls: each waits for other threads' page faults, and
 * a pause would have to wait for this thread meanwhile. */
static bool make_writable(object_space *space, size_t count) {
    if (count <= space->writable) return true;
    size_t generous = MIN(MAX(count, 4 * space->writable), space->region_count);
    if (memory_commit(space->start, generous * space->region_bytes))
        space->writable = generous;
    else if (memory_commit(space->start, count * space->region_bytes))
        space->writable = count;
    space->commit_failed = count > space->writable;
    return !space->commit_failed;
}

bool space_make_accessible(object_space *space, size_t count) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    if (count <= space->accessible) return true;
    count = stretch_end(space, count - 1);
    if (!make_writable(space, count)) return false;
    for (size_t i = space->accessible; i < count; i++) {
        list_init(&space->regions[i].anchors);
        bit_flip(space->free_bits, i);
    }
    /* Release: pairs with the acquire of threads that walk the regions without the lock. */
    __atomic_store_n(&space->accessible, count, __ATOMIC_RELEASE);
    return true;
}

/* A stretch is resident or not as a whole. All of its regions are free when that changes. */
static void set_resident(object_space *space, size_t index, bool resident) {
    size_t first = align_down(index, stretch_regions(space)), end = stretch_end(space, index);
    for (size_t i = first; i < end; i++)
        space->regions[i].resident = resident, space->regions[i].dirty = false;
    size_t change = resident ? end - first : first - end;
    STORE_RELAXED(&space->resident_count, space->resident_count + change);
    STORE_RELAXED(&space->resident_free_count, space->resident_free_count + change);
}

static void touch_regions(const object_space *space, size_t index, size_t end) {
    size_t offset = index * space->region_bytes, bytes = (end - index) * space->region_bytes;
    memory_touch(space->start + offset, bytes);
    memory_touch(&space->marks[block_count(offset)], block_count(bytes) * sizeof *space->marks);
}

static bool pretouch(object_space *space, size_t bytes) {
    size_t count = MIN(align_up(bytes, space->region_bytes) / space->region_bytes, space->region_count);
    if (!space_make_accessible(space, count))
        return fail("the system has no memory for a min-heap of %zu bytes", bytes);
    for (size_t i = 0; i < space->accessible; i += stretch_regions(space)) set_resident(space, i, true);
    touch_regions(space, 0, space->accessible);
    return true;
}

static size_t reserved_bytes(const object_space *space) {
    return align_up(space_bytes(space), HUGE_PAGE_BYTES);
}

bool space_init(object_space *space, const heap_config *config, metadata *meta) {
    /* The start of the window is NULL, so no object may lie there. */
    size_t usable = WINDOW_BYTES - MAX(HUGE_PAGE_BYTES, config->region_bytes);
    *space = (object_space){.region_bytes = config->region_bytes,
                            .region_count = MIN(config->heap_bytes, usable) / config->region_bytes,
                            .tagging = {WORD_BYTES - 1, 0, ~(uint64_t)(WORD_BYTES - 1)},

                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .quarantines = config->verify || config->stress,
                            .spares_holes = config->stress != 0};
    space->free_count = space->region_count;
    space->start = memory_reserve_in_window(reserved_bytes(space), MAX(HUGE_PAGE_BYTES, space->region_bytes),
                                            WINDOW_BYTES);
    space->tables_bytes = lay_out_tables(space, 0);
    space->tables = memory_map_table(space->tables_bytes);
    if (!space->start || !space->tables)
        return fail("out of address space for a heap of %zu bytes", config->heap_bytes);
    lay_out_tables(space, (uintptr_t)space->tables);
    space->view.window = align_down((uintptr_t)space->start, WINDOW_BYTES);
    space->view.shift = (size_t)__builtin_ctzll(space->region_bytes / WORD_BYTES);
    space->flags = &space->view.flags[reference_region(reference_to(space->start), space->view.shift)];
    if (!types_init(&space->types, meta, config->max_metaspace_bytes)) return false;
    space->view.types = space->types.entries;

    /* A heap that stays tiny should not cost a huge page. */
    size_t small = config->pretouch ? 0 : MIN(HUGE_PAGE_BYTES, space_bytes(space));
    memory_prefer_huge_pages(space->start + small, space_bytes(space) - small);
    size_t marks_bytes = block_count(space_bytes(space)) * sizeof *space->marks;
    if (marks_bytes > small) memory_prefer_huge_pages((char *)space->marks + small, marks_bytes - small);
    return !config->pretouch || pretouch(space, config->min_heap_bytes);
}

void space_destroy(object_space *space) {
    types_destroy(&space->types);
    memory_unpoison(space->start, space->accessible * space->region_bytes);
    memory_unmap(space->start, reserved_bytes(space));
    memory_unmap_table(space->tables, space->tables_bytes);
}

void space_take_this(object_space *space, region *free_region) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    size_t index = index_of(space, free_region);
    if (!free_region->resident) {
        set_resident(space, index, true);
        if (stretch_regions(space) > 1)
            STORE_RELAXED(&space->untouched, align_down(index, stretch_regions(space)));
    }
    STORE_RELAXED(&free_region->is_recycled, true);
    STORE_RELAXED(&free_region->has_swept_holes, false);
    bit_flip(space->free_bits, index);
    STORE_RELAXED(&space->free_count, space->free_count - 1);
    STORE_RELAXED(&space->resident_free_count, space->resident_free_count - 1);
    STORE_RELAXED(&space->live_percent[index], 100);
    memory_unpoison(region_start(space, free_region), space->region_bytes);
}

static size_t rested_run(object_space *space, size_t count) {
    size_t first = space->quarantines ? quarantine_find_run(space, count) : SIZE_MAX;
    return first != SIZE_MAX && space_make_accessible(space, first + count) ? first : SIZE_MAX;
}

region *space_take_region(object_space *space) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    size_t index = rested_run(space, 1);
    if (index == SIZE_MAX)
        index = space->lowest_free = bit_find(space->free_bits, space->lowest_free, space->accessible, true);
    if (index == space->region_count || !space_make_accessible(space, index + 1)) return NULL;
    space_take_this(space, &space->regions[index]);
    return &space->regions[index];
}

bool space_take_next(object_space *space, region *taken) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    size_t index = index_of(space, taken) + 1;
    bool is_ready = !space->quarantines && index < space->accessible && bit_is_set(space->free_bits, index) &&
                    space->regions[index].resident;
    if (is_ready) space_take_this(space, &space->regions[index]);
    return is_ready;
}

free_run space_find_run(const object_space *space, size_t count) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    free_run highest = {0};
    size_t top_run = space->accessible;
    for (size_t from = space->lowest_free, to; from < space->accessible; from = to) {
        from = bit_find(space->free_bits, from, space->accessible, true);
        to = bit_find(space->free_bits, from, space->accessible, false);
        if (to - from >= count) highest = (free_run){from, to - from};
        if (to == space->accessible) top_run = from;
    }
    return highest.count || top_run + count > space->region_count ? highest : (free_run){top_run, count};
}

region *space_take_run(object_space *space, size_t count) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    size_t rested = rested_run(space, count);
    free_run run = rested == SIZE_MAX ? space_find_run(space, count) : (free_run){rested, count};
    size_t end = run.first + run.count;
    if (!run.count || !space_make_accessible(space, end)) return NULL;
    for (size_t i = end - count; i < end; i++) space_take_this(space, &space->regions[i]);
    return &space->regions[end - count];
}

void space_open_all(object_space *space) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    space_make_accessible(space, space->region_count);
}

void space_release(object_space *space, region *released) {
    ASSERT_LOCKED_OR_IN_PAUSE(&space->lock);
    size_t index = index_of(space, released);
    if (region_flags(space, released) & REGION_OLD) {
        space_set_used(space, released, 0);
        SUB_RELAXED(&space->old_count, 1);
    }
    if (released->large) SUB_RELAXED(&space->large_count, 1);
    released->large = NULL;
    released->used_bytes = 0;
    released->hash_salt = 0;
    region_end_packing(released);
    starts_forget(space, released);
    STORE_RELAXED(&released->is_fixed, false);
    released->is_survivor = false;
    released->dirty = true;
    released->released = space->collections;
    region_flags_set(space, released, 0);
    bit_flip(space->free_bits, index);
    space->lowest_free = MIN(space->lowest_free, index);
    STORE_RELAXED(&space->free_count, space->free_count + 1);
    STORE_RELAXED(&space->resident_free_count, space->resident_free_count + 1);
    memory_poison(region_start(space, released), space->region_bytes);
}

/* Idle regions must not make another worker's copying fail. So a batch is no larger than what the worker has
 * used, and all batches together take at most the free regions over STOCKED_DIVISOR. */
enum { STOCKED_DIVISOR = 8 };

region *space_take_stocked(object_space *space, region_stock *stock, unsigned workers) {
    ASSERT_IN_PAUSE();
    if (stock->next == stock->end) {
        space_lock(space);
        size_t most = MIN(MIN(stock->handed_out, workers / 2), space->free_count / STOCKED_DIVISOR / workers);
        region *first = space_take_region(space);
        if (first) stock->next = first, stock->end = first + 1;
        while (first && stock->end < first + most && space_take_next(space, stock->end - 1)) stock->end++;
        space_unlock(space);
        if (!first) return NULL;
    }
    stock->handed_out++;
    return stock->next++;
}

void space_release_stock(object_space *space, region_stock *stock) {
    while (stock->next != stock->end) space_release(space, stock->next++);
}

void space_make_old(object_space *space, region *promoted) {
    promoted->born = space->collections;
    promoted->born_ns = work_clock_ns(space->clock);
    promoted->is_survivor = false;
    region_flags_set(space, promoted, REGION_OLD);
    ADD_RELAXED(&space->old_count, 1);
    ADD_RELAXED(&space->old_bytes, promoted->used_bytes);
}

void space_set_used(object_space *space, region *old_region, size_t used_bytes) {
    ADD_RELAXED(&space->old_bytes, used_bytes - old_region->used_bytes);
    old_region->used_bytes = (uint32_t)used_bytes;
}

static region *commit_next_stretch(object_space *space) {
    size_t index = align_down(space->lowest_free, stretch_regions(space));
    while (index < space->accessible && space->regions[index].resident) index += stretch_regions(space);
    if (index >= space->region_count || !space_make_accessible(space, index + 1)) return NULL;
    set_resident(space, index, true);
    return &space->regions[index];
}

region *space_commit_ahead(object_space *space, size_t regions) {
    if (!LOAD_RELAXED(&space->untouched) && LOAD_RELAXED(&space->resident_free_count) >= regions) return NULL;
    space_lock(space);
    region *stretch = space->untouched ? &space->regions[space->untouched] : commit_next_stretch(space);
    STORE_RELAXED(&space->untouched, 0);
    space_unlock(space);
    return stretch;
}

void space_touch_stretch(const object_space *space, const region *stretch) {
    touch_regions(space, index_of(space, stretch), stretch_end(space, index_of(space, stretch)));
}

void space_touch_regions(const object_space *space, const region *first, const region *end) {
    touch_regions(space, index_of(space, first), index_of(space, end));
}

static void discard_stretch(object_space *space, size_t index, size_t end) {
    size_t bytes = (end - index) * space->region_bytes, block = block_count(index * space->region_bytes);
    memory_discard(region_start(space, &space->regions[index]), bytes);
    memory_discard(&space->marks[block], block_count(bytes) * sizeof *space->marks);
    memory_discard(&space->greys[block], block_count(bytes) * sizeof *space->greys);
    memory_discard(&space->hole_map[block], block_count(bytes) * sizeof *space->hole_map);
    memory_discard(&space->cards[block], block_count(bytes));
    memory_discard(&space->start_index[block], block_count(bytes) * sizeof *space->start_index);
    for (region *each = &space->regions[index]; each < &space->regions[end]; each++) {
        SUB_RELAXED(&space->indexed_count, each->starts.index_is_resident);
        each->starts.index_is_resident = false;
    }
    if (LOAD_RELAXED(&space->destructible_regions))
        memory_discard(&space->destructibles[block], block_count(bytes) * sizeof *space->destructibles);
    for (size_t i = index; i < end; i++) {
        STORE_RELAXED(&space->regions[i].has_destructibles, false);
        if (__atomic_exchange_n(&space->regions[i].had_destructibles, false, __ATOMIC_RELAXED))
            SUB_RELAXED(&space->destructible_regions, 1);
    }
    if (space->untouched == index) STORE_RELAXED(&space->untouched, 0);
    set_resident(space, index, false);
}

bool space_shrink(object_space *space, size_t keep_bytes) {
    if (space->quarantines) return false; /* the verifier needs the headers of stale objects */
    space_lock(space);
    bool shrunk = false;
    size_t resident_bytes = space->resident_count * space->region_bytes;
    for (size_t end = space->accessible, index; end && !shrunk; end = index) {
        index = align_down(end - 1, stretch_regions(space));
        if (resident_bytes < keep_bytes + (end - index) * space->region_bytes) break;
        shrunk = space->regions[index].resident && bit_find(space->free_bits, index, end, false) == end;
        if (shrunk) discard_stretch(space, index, end);
    }
    space_unlock(space);
    return shrunk;
}

region *space_claim_next(object_space *space, size_t *cursor, unsigned flags) {
    size_t count = __atomic_load_n(&space->accessible, __ATOMIC_ACQUIRE);
    for (size_t from = LOAD_RELAXED(cursor), index; from < count;) {
        for (index = from; index < count && !(LOAD_RELAXED(&space->flags[index]) & flags);) index++;
        if (!__atomic_compare_exchange_n(cursor, &from, index + 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
        return index < count ? &space->regions[index] : NULL;
    }
    return NULL;
}

bool space_has_flag(const object_space *space, unsigned flag) {
    for (size_t i = 0; i < space->accessible; i++)
        if (region_flags(space, &space->regions[i]) & flag) return true;
    return false;
}

size_t space_flag_all(object_space *space, unsigned having, unsigned lacking, unsigned added) {
    ASSERT_ALONE_IN_PAUSE();
    /* Eight regions at a time; the flags past the last accessible one are zero. */
    const uint64_t ones = 0x0101010101010101, low_bits = ones * 0x7f;
    size_t count = 0;
    for (size_t i = 0; i < space->accessible; i += 8) {
        uint64_t flags;
        memcpy(&flags, &space->flags[i], 8);
        uint64_t has = flags & ones * having, lacks = flags & ones * lacking;
        uint64_t matches =
            ((has | ((has & low_bits) + low_bits)) & ~(lacks | ((lacks & low_bits) + low_bits))) >> 7 & ones;
        flags |= matches * added;
        memcpy(&space->flags[i], &flags, 8);
        count += (size_t)__builtin_popcountll(matches);
    }
    return count;
}
