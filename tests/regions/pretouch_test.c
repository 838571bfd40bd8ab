/* Touching memory ahead, on this system and on one from before Linux 5.14. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "collectors/background.h"
#include "runtime/heap.h"
#include "tests/support/program.h"

enum { LAST_OLD_ADVICE = 21 };

static bool system_is_old;

int madvise(void *start, size_t bytes, int advice) { /* NOLINT(readability-inconsistent-*) */
    if (!system_is_old || advice <= LAST_OLD_ADVICE) return (int)syscall(SYS_madvise, start, bytes, advice);
    errno = EINVAL;
    return -1;
}

static size_t resident_mib_of_first_16(const char *options) {
    static unsigned char pages[16 * MIB / (4 * KIB)];
    rgc_heap *heap = rgc_heap_create(options);
    assert_non_null(heap);
    assert_true(
        memory_commit(heap->gc.parts.space.start, 16 * MIB)); /* an emulator looks only at such pages */
    assert_int_equal(mincore(heap->gc.parts.space.start, 16 * MIB, pages), 0);
    rgc_heap_destroy(heap);
    size_t bytes = 0, page_bytes = (size_t)getpagesize();
    for (size_t i = 0; i < 16 * MIB / page_bytes; i++) bytes += pages[i] & 1 ? page_bytes : 0;
    return bytes / MIB;
}

static void pretouch_faults_in_min_heap(void **state) {
    system_is_old = *state;
    if (!system_is_old && is_instrumented()) skip(); /* an emulator ignores the advice */
    assert_int_equal(resident_mib_of_first_16("heap=64m min-heap=16m pretouch=on"), 16);
    assert_in_range(resident_mib_of_first_16("heap=64m min-heap=16m"), 0, 4);
}

static void touching_leaves_the_contents_alone(void **state) {
    system_is_old = *state;
    unsigned char *memory = memory_map_table(MIB);
    memset(memory, 7, MIB / 2);
    memory_touch(memory, MIB);
    for (size_t i = 0; i < MIB; i += 512) assert_int_equal(memory[i], i < MIB / 2 ? 7 : 0);
    memory_unmap_table(memory, MIB);
}

static void a_stretch_that_was_taken_untouched_is_the_next_to_be_touched(void **state) {
    (void)state;
    rgc_heap *heap = rgc_heap_create("heap=64m region=256k");
    assert_non_null(heap);
    object_space *space = &heap->gc.parts.space;
    const size_t stretch = HUGE_PAGE_BYTES / space->region_bytes;
    space_lock(space);
    assert_ptr_equal(space_take_run(space, stretch + 1), space->regions);
    space_unlock(space);
    assert_ptr_equal(space_commit_ahead(space, 0), &space->regions[stretch]);
    assert_null(space_commit_ahead(space, stretch - 1));
    assert_ptr_equal(space_commit_ahead(space, stretch), &space->regions[2 * stretch]);
    rgc_heap_destroy(heap);
}

/* The test's thread is the only mutator, and takes no memory while it waits. */
static void a_background_thread_touches_ahead_while_a_core_is_free(void **state) {
    (void)state;
    rgc_heap *heap = rgc_heap_create("heap=256m");
    assert_non_null(heap);
    collector *gc = &heap->gc;
    if (gc->parts.config.cpus < 2) {
        rgc_heap_destroy(heap);
        skip();
    }
    rgc_thread *t = rgc_attach(heap);
    assert_true(rgc_pin(t, rgc_new_bytes(t, 16 * MIB)));
    rgc_collect(t, RGC_CONCURRENT);
    object_space *space = &gc->parts.space;
    while (space_shrink(space, 0)) continue;
    assert_true(background_take_prefaulting(gc));
    while (gc->background.is_asked_to_prefault) rgc_poll(t);
    assert_true(LOAD_RELAXED(&space->resident_free_count) * space->region_bytes >= 2 * HUGE_PAGE_BYTES);
    rgc_heap_destroy(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pretouch_faults_in_min_heap),
        cmocka_unit_test(a_stretch_that_was_taken_untouched_is_the_next_to_be_touched),
        cmocka_unit_test(a_background_thread_touches_ahead_while_a_core_is_free),
        cmocka_unit_test_prestate(pretouch_faults_in_min_heap, "old"),
        cmocka_unit_test_prestate(touching_leaves_the_contents_alone, "old")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
