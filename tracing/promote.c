/* Promotion in place, by the leader of a pause; see promote.h. */
#include "tracing/promote.h"

#include "regions/large.h"

void forget_young_edges(heap_parts *parts) {
    ASSERT_ALONE_IN_PAUSE();
    remembering_forget_pending(&parts->remembering);
    packets_return(&parts->packets, chain_take(&parts->weak.old_weak_refs));
    ranges_settle(&parts->roots.ranges, &parts->space, true);
}

size_t promote_in_place(heap_parts *parts, bool has_candidates) {
    ASSERT_ALONE_IN_PAUSE();
    size_t bytes = 0;
    young_earn_packing(&parts->young, parts->young.wasted_bytes);
    for (region *young_region = young_take_all(&parts->young), *next; young_region; young_region = next) {
        next = young_region->next_young;
        bytes += young_region->used_bytes;
        space_make_old(&parts->space, young_region);
        if (has_candidates) remsets_scan_later(&parts->remsets, young_region);
        if (young_region->large) large_offer_rest(&parts->holes, young_region);
    }
    if (has_candidates) remembering_defer_pending(&parts->remembering);
    forget_young_edges(parts);
    return bytes;
}
