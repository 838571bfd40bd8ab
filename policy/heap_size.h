/* The controller of a growing heap's size, for every collector. Its aim: memory follows the live data.
 *
 * As in Go, the size is a multiple of the live bytes. It reads no time, so a busy machine does not change it.
 */
#pragma once

#include "base/basics.h"
#include "base/config.h"

/* Even a program with no live data gets this much for each 100% of headroom. Less makes small programs
 * collect more often. */
#define BASE_HEADROOM_BYTES (32 * MIB)

/* `lingering_bytes` of the live ones were kept only for finalisers, or because weak references were read.
 * They are the last cycle's garbage, and earn no headroom: the more room, the more of them there would be.
 * They use up half of it at most. */
static inline size_t heap_capacity(const heap_config *config, size_t live_bytes, size_t lingering_bytes) {
    size_t base_bytes = config->min_heap_is_set ? MIN_HEAP_BYTES : BASE_HEADROOM_BYTES;
    size_t headroom_bytes =
        (minus_or_zero(live_bytes, lingering_bytes) + base_bytes) / 100 * config->headroom_percent;
    headroom_bytes -= MIN(lingering_bytes, headroom_bytes / 2);
    return CLAMP(live_bytes + headroom_bytes + config->young_bytes, config->min_heap_bytes,
                 config->heap_bytes);
}
