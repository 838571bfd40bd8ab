/* The library's own threads. They work on the cycle while a core is free, and the first of them gives memory
 * back when the program goes idle. They start when first needed; without them the mutators do the cycle. */
#pragma once

#include "collectors/collector.h"

/* From a running thread, outside a pause, after the heap has grown or a cycle has begun. */
void background_notice(collector *gc);

/* From a thread that holds up no pause. */
void background_close(collector *gc);
