/* The library's own threads. While a core is free they work on the cycle, and fault in memory for a growing
 * heap. The first of them gives memory back when the program goes idle. They start when first needed; without
 * them the mutators run the cycle. */
#pragma once

#include "collectors/collector.h"

/* Starts or wakes the threads if they have work. A running thread calls it outside a pause, after the heap
 * has grown or a cycle has begun. */
void background_notice(collector *gc);

/* Leaves the touching of memory to the threads. False if there are none, or the mutators need every core. */
bool background_take_prefaulting(collector *gc);

/* Ends and joins the threads. The caller must not hold up a pause, since they may be waiting for one. */
void background_close(collector *gc);
