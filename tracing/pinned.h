/* Regions that hold little but pinned objects. Such a region is best young, so that eden fills its gaps: in
 * old space only promotion does, and each pin would soon hold a region of its own. */
#pragma once

#include "tracing/parts.h"

/* Whether the region should be young, when young pauses already make that many visits to pinned objects and
 * to the slots that refer to them. */
bool pinned_region_suits_eden(const heap_parts *heap, const region *pinned, size_t live_bytes, size_t visits);

/* In a pause: adds the region, whose live objects are marked, to the young generation. */
void pinned_region_join_eden(heap_parts *heap, region *pinned, size_t live_bytes);

/* After a compaction, which leaves every region old: if many of them suit eden, makes most of those young. */
void pinned_regions_rejuvenate(heap_parts *heap, rgc_thread *t, unsigned workers);
