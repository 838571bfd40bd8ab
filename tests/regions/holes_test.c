/* Offering and filling the holes of old regions, on regions whose marks the tests lay out. */
#include <string.h>

#include "collectors/stop.h"
#include "regions/marks.h"
#include "regions/starts.h"
#include "runtime/heap.h"
#include "tests/support/crowd.h"

enum { REGION = 32 << 10, LIVE = 0xee };

static program start(void) {
    return program_start("heap=32m min-heap=32m region=32k concurrent-workers=0");
}

static hole_offers *holes_of(const program *p) {
    return &parts_of(p->t)->holes;
}

/* Sweeps a new old region in which objects of up to `live_bytes` alternate with holes of up to `hole_bytes`.
 * With the seed 0 they have just those sizes. Each live byte is LIVE, and each other one is 0. */
static region *sweep_new_region(const program *p, size_t live_bytes, size_t hole_bytes, uint64_t seed) {
    object_space *space = &parts_of(p->t)->space;
    space_lock(space);
    region *made = space_take_region(space);
    space_make_old(space, made);
    space_unlock(space);
    char *at = memset(region_start(space, made), 0, REGION), *end = at + REGION;
    for (bool is_live = seed % 2 == 0; at < end; is_live = !is_live) {
        size_t bytes = is_live ? live_bytes : hole_bytes;
        if (seed) bytes = align_up(1 + (seed = mix64(seed)) % bytes, WORD_BYTES);
        bytes = MIN(bytes, (size_t)(end - at));
        if (is_live) mark_object(space, memset(at, LIVE, bytes), bytes, false);
        at += bytes;
    }
    space_set_used(space, made, marked_bytes(space, made));
    starts_keep_marked(holes_of(p)->space, made);
    holes_offer_swept(holes_of(p), made);
    marks_clear(space, made);
    return made;
}

static size_t count_bytes(const char *start, size_t bytes, unsigned value) {
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++) count += (unsigned char)start[i] == value;
    return count;
}

/* NULL if no hole fits. It takes no fresh region. */
static char *allocate(const program *p, old_allocator *allocator, size_t bytes) {
    hole_request request = {.bytes = bytes, .batch_bytes = 2 * KIB, .spare_regions = SIZE_MAX};
    if (bytes > (size_t)(allocator->end - allocator->top) &&
        !old_allocator_refill(holes_of(p), allocator, request))
        return NULL;
    allocator->top += bytes;
    return allocator->top - bytes;
}

static void a_region_offers_exactly_its_unmarked_runs(void **state) {
    (void)state;
    program p = start();
    hole_offers *holes = holes_of(&p);
    for (uint64_t seed = 1; seed <= 60; seed++) {
        region *swept = sweep_new_region(&p, 16 << seed % 4, 24 << seed % 7, seed);
        const char *first = region_start(holes->space, swept);
        size_t offered = holes_bytes(holes, false), largest = holes_largest(holes), rover = 0;
        bool is_roomy = holes_bytes(holes, true) != 0;
        assert_int_equal(offered, count_bytes(first, REGION, 0));
        assert_ptr_equal(holes_claim(holes, &rover, (hole_search){.bytes = largest}), swept);
        assert_null(holes_claim(holes, &rover, (hole_search){.most_regions = SIZE_MAX}));
        size_t taken = 0, longest = 0, count = 0;
        for (char *hole, *end; (hole = holes_take_next(holes, swept, REGION, &end)); count++) {
            size_t bytes = (size_t)(end - hole);
            assert_int_equal(count_bytes(hole, bytes, 0), bytes);
            taken += bytes, longest = MAX(longest, bytes);
        }
        holes_end_claim(holes, swept, taken);
        assert_int_equal(taken, offered);
        assert_int_equal(longest, largest);
        assert_int_equal(is_roomy, taken >= count * ROOMY_HOLE_BYTES);
        assert_int_equal(holes_bytes(holes, false), 0);
    }
    rgc_heap_destroy(p.heap);
}

enum { FILLERS = 4, SHARED_REGIONS = 64 };

typedef struct {
    _Atomic unsigned next_filler;
    size_t bytes[FILLERS];
} filling;

/* Each thread fills its objects with a byte that no header or link of a hole is made of alone. */
static bool fill_holes(const program *p, crowd *all) {
    filling *shared = all->context;
    unsigned filler = shared->next_filler++;
    old_allocator own = {0};
    for (uint64_t random = filler + 1, failures = 0; failures < 100;) {
        size_t bytes = WORD_BYTES * (1 + (random = mix64(random)) % 40);
        char *object = allocate(p, &own, bytes);
        failures += !object;
        if (object) memset(object, LIVE + 1 + (int)filler, bytes), shared->bytes[filler] += bytes;
    }
    return old_allocator_finish(holes_of(p), &own) == shared->bytes[filler];
}

static size_t bytes_in_words_of(const char *start, size_t bytes, unsigned value) {
    size_t found = 0;
    for (const char *word = start; word < start + bytes; word += WORD_BYTES)
        found += count_bytes(word, WORD_BYTES, value) == WORD_BYTES ? WORD_BYTES : 0;
    return found;
}

static void threads_fill_holes_without_touching_each_other_or_what_lives(void **state) {
    (void)state;
    program p = start();
    const object_space *space = &parts_of(p.t)->space;
    for (uint64_t seed = 1; seed <= SHARED_REGIONS; seed++) sweep_new_region(&p, 100, 64 << seed % 8, seed);
    size_t live_bytes = space->old_bytes, offered = holes_bytes(holes_of(&p), false), filled = 0;
    filling shared = {0};
    crowd_run(&p, FILLERS, fill_holes, &shared);
    assert_int_equal(bytes_in_words_of(space->start, SHARED_REGIONS * REGION, LIVE), live_bytes);
    for (unsigned i = 0; i < FILLERS; filled += shared.bytes[i++])
        assert_int_equal(bytes_in_words_of(space->start, SHARED_REGIONS * REGION, LIVE + 1 + i),
                         shared.bytes[i]);
    assert_int_equal(space->old_bytes, live_bytes + filled);
    assert_in_range(filled, offered / 2, offered);
    rgc_heap_destroy(p.heap);
}

static void only_a_pause_fills_a_region_that_the_rebuild_will_walk_without_marks(void **state) {
    (void)state;
    program p = start();
    hole_offers *holes = holes_of(&p);
    region *unscanned = sweep_new_region(&p, 64, 64, 0);
    region_flags_add(holes->space, unscanned, REGION_UNSCANNED);
    old_allocator mutator = {0}, worker = {0};
    assert_null(allocate(&p, &mutator, 64));
    stop s;
    assert_true(stop_begin(&s, &p.heap->gc, p.t, NO_DEADLINE));
    assert_false(holes_have_room(holes, 64, false));
    assert_true(old_allocator_refill(holes, &worker, (hole_request){.bytes = 64, .in_pause = true}));
    assert_ptr_equal(region_of(holes->space, worker.top), unscanned);
    stop_end(&s);
    region_flags_add(holes->space, unscanned, REGION_SNAPSHOT);
    assert_non_null(allocate(&p, &mutator, 64));
    rgc_heap_destroy(p.heap);
}

static void a_new_era_voids_the_holes_that_an_allocator_holds(void **state) {
    (void)state;
    program p = start();
    hole_offers *holes = holes_of(&p);
    sweep_new_region(&p, 64, 64, 0);
    old_allocator own = {0};
    assert_non_null(allocate(&p, &own, 64));
    old_allocator_finish(holes, &own);
    assert_true(old_allocator_room(holes, &own, 64) > 0);
    stop s;
    assert_true(stop_begin(&s, &p.heap->gc, p.t, NO_DEADLINE));
    holes_forget(holes, REGION_OLD);
    stop_end(&s);
    assert_int_equal(old_allocator_room(holes, &own, 64), 0);
    assert_null(allocate(&p, &own, 64));
    rgc_heap_destroy(p.heap);
}

/* If the two disagreed, an allocation would go round between them for ever. */
static void room_is_promised_only_while_a_hole_fits(void **state) {
    (void)state;
    program p = start();
    for (uint64_t seed = 1; seed <= 16; seed++) sweep_new_region(&p, 200, 3000, seed);
    old_allocator own = {0};
    stop s;
    assert_true(stop_begin(&s, &p.heap->gc, p.t, NO_DEADLINE));
    size_t promises = 0;
    for (size_t bytes = 3000; bytes >= 200; bytes -= 200) {
        for (; old_allocator_room(holes_of(&p), &own, bytes) || holes_have_room(holes_of(&p), bytes, false);
             promises++) {
            assert_non_null(allocate(&p, &own, bytes));
            old_allocator_finish(holes_of(&p), &own);
        }
    }
    stop_end(&s);
    assert_true(promises > 50);
    rgc_heap_destroy(p.heap);
}

static void searches_get_past_any_number_of_regions_whose_holes_are_too_small(void **state) {
    (void)state;
    enum { PASSED = 200, FITTING = 100 };
    program p = start();
    hole_offers *holes = holes_of(&p);
    for (size_t i = 0; i < PASSED + FITTING; i++) sweep_new_region(&p, 64, i < PASSED ? 64 : KIB, 0);
    old_allocator own = {0};
    for (size_t bytes = 0; bytes < FITTING * REGION / 2; bytes += KIB) {
        assert_true(old_allocator_refill(holes, &own, (hole_request){.bytes = KIB, .batch_bytes = 2 * KIB}));
        own.top += KIB;
    }
    assert_in_range(holes->space->old_count, PASSED + FITTING, PASSED + FITTING + 8);
    rgc_heap_destroy(p.heap);
}

static void a_fresh_region_is_used_up_before_another_is_taken(void **state) {
    (void)state;
    enum { PASSED = 200, FRESH = 8 };
    program p = start();
    hole_offers *holes = holes_of(&p);
    for (size_t i = 0; i < PASSED; i++) sweep_new_region(&p, 64, 64, 0);
    old_allocator own = {0};
    for (size_t bytes = 0; bytes < FRESH * (REGION - 2 * KIB); bytes += KIB) { /* cuts take a little */
        assert_true(old_allocator_refill(holes, &own, (hole_request){.bytes = KIB, .batch_bytes = 2 * KIB}));
        own.top += KIB;
    }
    assert_int_equal(holes->space->old_count, PASSED + FRESH);
    rgc_heap_destroy(p.heap);
}

static void old_space_outgrows_its_plan_only_if_no_hole_fits_and_the_request_allows(void **state) {
    (void)state;
    enum { PASSED = 200 };
    program p = start();
    hole_offers *holes = holes_of(&p);
    for (size_t i = 0; i < PASSED; i++) sweep_new_region(&p, 64, 64, 0);
    region *fitting = sweep_new_region(&p, 64, KIB, 0);
    holes->planned_old_bytes = space_old_region_bytes(holes->space);
    old_allocator own = {0};
    assert_true(old_allocator_refill(holes, &own, (hole_request){.bytes = KIB}));
    assert_ptr_equal(region_of(holes->space, own.top), fitting);
    assert_false(old_allocator_refill(holes, &own, (hole_request){.bytes = 2 * KIB, .keeps_to_plan = true}));
    assert_true(old_allocator_refill(holes, &own, (hole_request){.bytes = 2 * KIB}));
    assert_int_equal(holes->space->old_count, PASSED + 2);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_offers_exactly_its_unmarked_runs),
        cmocka_unit_test(threads_fill_holes_without_touching_each_other_or_what_lives),
        cmocka_unit_test(only_a_pause_fills_a_region_that_the_rebuild_will_walk_without_marks),
        cmocka_unit_test(a_new_era_voids_the_holes_that_an_allocator_holds),
        cmocka_unit_test(room_is_promised_only_while_a_hole_fits),
        cmocka_unit_test(searches_get_past_any_number_of_regions_whose_holes_are_too_small),
        cmocka_unit_test(a_fresh_region_is_used_up_before_another_is_taken),
        cmocka_unit_test(old_space_outgrows_its_plan_only_if_no_hole_fits_and_the_request_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
