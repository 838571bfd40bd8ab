/* Making, reusing and freeing thread records. A record shares one mapping with its thread's first segment of
 * roots. */
#include "safepoints/registry.h"

#include <string.h>

#include "barriers/card_table.h"
#include "base/memory.h"

/* This many records of detached threads are kept for reuse. More make attaching cheaper when many threads
 * come and go; fewer hold less memory. */
enum { SPARE_RECORDS = 8 };

static rgc_thread *take_spare(mutator_world *world, size_t bytes) {
    pthread_mutex_lock(&world->registry);
    rgc_thread *spare = world->spare_count ? thread_of(world->spare_threads.next) : NULL;
    bool fits = spare && spare->mapped_bytes >= bytes;
    if (fits) list_remove(&spare->link), world->spare_count--;
    pthread_mutex_unlock(&world->registry);
    return fits ? spare : NULL;
}

/* A record, and then the copy of its thread's stack. */
static size_t bytes_before_roots(const mutator_world *world, bool is_background) {
    return world->record_bytes + (world->reads_stacks && !is_background ? COPIED_STACK_BYTES : 0);
}

static void fill_in(rgc_thread *t, mutator_world *world, size_t mapped_bytes, bool is_background) {
    const object_space *space = world->space;
    uintptr_t *first_root = (uintptr_t *)((char *)t + bytes_before_roots(world, is_background));
    memset(t + 1, 0, world->record_bytes - sizeof *t);
    *t = (rgc_thread){.fast = {.top = NO_TLAB,
                               .window = space->view.window,
                               .root_top = first_root,
                               .inverted_sizes = space->types.inverted_sizes,
                               .region_flags = space->view.flags,
                               .region_shift = (uint8_t)space->view.shift,
                               .marking = world_wants_slow_satb(world),
                               .tagging = space->tagging,
                               .cards = card_table_base(space)},
                      .world = world,
                      .id = thread_id(),
                      .is_background = is_background,
                      .roots = {.base = first_root, .end = (uintptr_t *)((char *)t + mapped_bytes)},
                      .mapped_bytes = mapped_bytes};
    /* With no flags, no field seems young and no target worth remembering. Every store then takes the SATB
     * barrier's slow path, and no other. */
    static const uint8_t no_flags[2];
    if (world->counts_stores) t->fast.region_flags = no_flags, t->fast.region_shift = 31;
}

/* Mapping and unmapping wait for other threads' page faults, so neither holds the lock that a pause needs. */
rgc_thread *registry_add(mutator_world *world, bool is_background) {
    size_t bytes = is_background ? 64 * KIB : bytes_before_roots(world, false) + root_stack_first_bytes();
    rgc_thread *spare = is_background ? NULL : take_spare(world, bytes),
               *t = spare ? spare : memory_map_table(bytes);
    if (!t) return NULL;
    pthread_mutex_lock(&world->registry);
    fill_in(t, world, spare ? spare->mapped_bytes : bytes, is_background);
    list_append(&world->threads, &t->link);
    pthread_mutex_unlock(&world->registry);
    return t;
}

/* Returns whether the record has become a spare. */
static bool unlist(mutator_world *world, rgc_thread *t) {
    root_stack_trim(&t->roots);
    list_remove(&t->link);
    world->departed_wakings += t->wakings;
    if (world->spare_count == SPARE_RECORDS || t->is_background) return false;
    list_append(&world->spare_threads, &t->link);
    world->spare_count++;
    return true;
}

void registry_remove_stopped(mutator_world *world, rgc_thread *t) {
    ASSERT_ALONE_IN_PAUSE();
    if (!unlist(world, t)) memory_unmap_table(t, t->mapped_bytes);
}

void registry_remove(mutator_world *world, rgc_thread *t) {
    PRECONDITION(in a safe region, thread_own_state(t) == THREAD_SAFE || world->abandoned);
    ASSERT(!t->tlab.end);
    pthread_mutex_lock(&world->registry);
    bool is_spare = unlist(world, t);
    pthread_mutex_unlock(&world->registry);
    if (!is_spare) memory_unmap_table(t, t->mapped_bytes);
}

void registry_destroy(mutator_world *world) {
    LIST_EACH(link, &world->spare_threads) memory_unmap_table(thread_of(link), thread_of(link)->mapped_bytes);
}
