/* Free regions are touched, and spare packets stocked, ahead of time. A huge page can take milliseconds to
 * arrive, so it is waited for in a safe region: no pause takes that fault, or waits for a thread that does.
 */
#pragma once

#include "collectors/collector.h"

/* A mutator calls it before it takes more of the heap. Objects may move. */
void touch_ahead(collector *gc, rgc_thread *t);

/* Touches one more stretch, if too few are resident. The caller is running, and objects may move. */
bool touch_stretch_if_wanted(collector *gc, rgc_thread *t);
