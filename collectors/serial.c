/* serial: one thread copies the young generation, and compacts the whole heap when old space is full. */
#include "collectors/classic.h"

static void collect_young(stop *s, rgc_cause cause, unsigned needs) {
    (void)needs;
    if (!classic_may_scavenge(s, MIN_HOLE_BYTES, RGC_CAUSE_PROMOTION_GUARANTEE)) return;
    scavenge done = classic_scavenge(s, cause, false);
    classic_finish(s, &done);
}

const recipe serial_recipe = {classic_resize, collect_young, .marks_concurrently = false};
