/* Regions that cannot be freed because they hold pinned objects. Such a region is best young, so that eden
 * fills its gaps: in old space only promotion does, and each pin would soon hold a region of its own.
 *
 * But every young pause visits each young pin, and each remembered field that refers to one. When the visits
 * are too many, the regions with the most pins become old. A mixed pause or a compaction gives them back to
 * eden once they are sparse. This scheme is rgc's own. Whatever changes a region runs in a pause. */
#pragma once

#include "tracing/ambiguous.h"

/* The pins of a region in the collection set: the program's, and those of ambiguous roots. */
static inline size_t pins_in(const heap_parts *parts, const region *of) {
    return of->pinned_count + (has_ambiguous_roots(parts) ? notes_of(parts, of)->ambiguous_pins : 0);
}

/* A histogram: pins[n] sums the pins of the regions that have from 2^n to 2^(n+1) - 1 each. */
typedef struct {
    size_t pins[32];
} pin_census;

void pin_census_add(pin_census *pins, size_t count);

/* Says which regions may be young. All with fewer pins than `border` may. Those with up to twice as many may
 * as long as `left`, a number of pins, lasts. */
typedef struct {
    size_t border, left;
} pin_allowance;

/* A young pause can afford `visits`, of which `field_visits` already go to remembered fields. */
pin_allowance pin_allowance_for(const heap_parts *parts, const pin_census *pins, size_t visits,
                                size_t field_visits);
bool pin_allowance_take(pin_allowance *allowance, size_t count);

/* Goes by the region's `used_bytes`. */
bool pinned_region_is_sparse(const object_space *space, const region *pinned);

/* Says whether a region should be young, after an evacuation has kept `live_bytes` in it. */
bool pinned_region_suits_eden(const heap_parts *parts, const region *pinned, size_t live_bytes);

/* Adds the region, whose live objects are marked, to the young generation. */
void pinned_region_join_eden(heap_parts *parts, region *pinned, size_t live_bytes);

/* After a compaction, which leaves every region old: if many of them suit eden, makes most of those young. */
void pinned_regions_return_to_eden(heap_parts *parts, rgc_thread *t, unsigned workers);
