/* Finding an object from an address inside it (Handbook, section 11.2), for conservative roots, cards and
 * rgc_base_of. The method is rgc's own.
 *
 * Noting each object would tax every program. So a search goes back to the nearest boundary that is known
 * anyway, and walks forward from there. The region's part of the hole map has those boundaries. The walk
 * enters the objects that it passes in an index, so no stretch is walked twice; the index costs memory only
 * where somebody has searched.
 *
 * Invariant (starts): in a pause, a search finds every object that no finished trace has left for dead, and
 * nothing else. So what it finds has a sound type and no dangling field. Outside a pause, it finds every live
 * object. No walk to one crosses memory that another thread is still filling. */
#pragma once

#include "regions/space.h"

/* Keeping the boundaries. */

/* For a free region that joins eden. */
void starts_open_eden(object_space *space, region *fresh);

/* From any running thread: an object begins here in eden. The first of every TLAB must be noted. */
void starts_note_in_eden(object_space *space, const char *object);

/* For a region whose words all hold objects, or all lie in gaps, until the caller changes some in the map. */
void starts_open_gaps(object_space *space, region *of, bool is_all_gaps);

/* From any running thread: an object has the memory to itself, whatever lies before it. It may reach into
 * further regions, and need not have its header yet. */
void starts_note_extent(object_space *space, char *object, size_t bytes);
void starts_note_spanning(object_space *space, char *object, size_t bytes);

/* From the pause that ends a marking, the marks of the snapshot say what lives. Each region's must be passed
 * to starts_keep_marked before they are cleared, unless the marking is dropped before anything has come of
 * it. */
void starts_trust_marks(object_space *space, bool are_trusted);
void starts_keep_marked(object_space *space, region *swept);
bool starts_await_sweep(const object_space *space, const region *of);

/* In a pause, for a region that joins eden with only its marked objects. */
void starts_keep_marked_in_eden(object_space *space, region *kept);

/* For a region that is free, or whose objects are about to move. */
void starts_forget(object_space *space, region *of);

/* Searching. */

/* The object that holds an address of the heap, or NULL if that lies in a gap or in a dead object. */
char *starts_object_around(object_space *space, const char *address);

/* In a pause: the first object that begins in [from, end), which lies within one region, or else `end`. */
char *starts_next_object(object_space *space, const char *from, const char *end);
