/* Mutators touch free regions and stock spare packets ahead of time, so that a pause takes no page fault. */
#pragma once

#include "runtime/heap.h"

/* Objects may move. */
void touch_ahead(rgc_thread *t);
