/* Relocation moves the old objects to fresh regions, only so that pointers to them go stale. The checking
 * tools use it; no collector does.
 *
 * It is a breadth-first copy on one thread, and treats weak fields and anchors as strong. Large objects move
 * too, but young, pinned and fixed ones stay. If there is no room to move everything, the regions take turns
 * from one relocation to the next. */
#pragma once

#include "tracing/parts.h"

/* Runs in a pause led by `t`, with no marking under way and no candidates. */
void relocate_old_objects(heap_parts *parts, rgc_thread *t);

/* Instead of sliding, for a full collection that has marked the heap and cleared its weak fields. Leaves
 * every object old, and returns the live bytes. */
size_t relocate_marked_heap(heap_parts *parts, rgc_thread *t);
