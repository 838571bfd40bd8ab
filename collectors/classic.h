/* What serial, parallel and cms share: an eden, two survivor spaces and an old generation, by HotSpot's
 * rules. The spaces are sizes rather than address ranges; their regions lie anywhere. */
#pragma once

#include "collectors/collector.h"

/* Sizes the generations for the data that is old now. */
void classic_resize(collector *gc, const room_request *waiting);

/* Gives the young generation these sizes, and old space the rest. */
void classic_set_sizes(collector *gc, young_sizes sizes);

/* Asks the promotion guarantee, counting only holes of min_hole_bytes, and notes the answer for the log. */
bool classic_may_scavenge(stop *s, size_t min_hole_bytes);

typedef struct {
    size_t eden_bytes, survived_bytes;
    uint64_t mutator_ns;
    bool promotion_failed;
} scavenge;

/* Begins a young collection, copies, and sets the dynamic tenuring threshold. */
scavenge classic_scavenge(stop *s, rgc_cause cause, bool promotes_all);

/* Ends that collection. */
void classic_finish(stop *s, const scavenge *done);
