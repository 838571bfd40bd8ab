/* Destructors: the collector itself calls a type's function for each instance that it leaves for dead, as
 * JavaScriptCore does when it sweeps. Unlike a finaliser, a destructor cannot resurrect, so it needs no
 * record and no second trace: a bitmap of the space has a bit at the first word of each such object.
 *
 * Invariant (destroyed once): an object has its bit from its birth until its destructor is called, and the
 * bit moves with it. Whatever frees memory, poisons it or unloads a type settles the bits first.
 *
 * Mutators set bits. The workers of a pause move and clear them, and so do the slices of a cycle. */
#pragma once

#include "regions/marks.h"
#include "tracing/parts.h"

static inline bool destructors_are_in_use(const object_space *space) {
    return LOAD_RELAXED(&space->types.has_destructors);
}

void destructors_begin_region(object_space *space, region *home);

/* For an object that has just been born or moved. Release: pairs with the acquire in destructors_step, which
 * must see the mark of an object that was allocated black. */
static inline void destructor_is_owed(object_space *space, const char *object) {
    size_t index = word_index(space, object);
    region *home = region_of(space, object);
    if (UNLIKELY(!LOAD_RELAXED(&home->has_destructibles))) destructors_begin_region(space, home);
    __atomic_fetch_or(&space->destructibles[index / 64], UINT64_C(1) << index % 64, __ATOMIC_RELEASE);
}

/* In a pause. */
static inline bool awaits_destructor(const object_space *space, const char *object) {
    return region_of(space, object)->has_destructibles &&
           bit_is_set(space->destructibles, word_index(space, object));
}

/* Where an object is about to be, or NULL_REFERENCE if it is dead. */
typedef reference new_place(const void *context, reference from);

/* In a pause, while the dead objects are intact: destroys those of one region, and moves the others' bits. An
 * object may move only down, or to a region that is not being settled. */
void destructors_settle(heap_parts *parts, region *home, new_place *place_of, const void *context);

/* The same for every region with one of the flags, from the lowest up. */
void destructors_settle_all(heap_parts *parts, unsigned flags, new_place *place_of, const void *context);

/* After a finished marking: destroys the unmarked objects of the snapshot. Threads share the cursor, which
 * starts at 0. True if there was no more to take. */
bool destructors_step(heap_parts *parts, const slice *turn, size_t *cursor);

/* When the heap ends. */
void destructors_run_all(heap_parts *parts);
