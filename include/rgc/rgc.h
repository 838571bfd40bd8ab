/* rgc: a concurrent, region-based, garbage-first collector. This header declares the whole interface.
 *
 * Objects move only inside calls that make an object, poll, collect, wait, attach, fork or span a safe
 * region. Such a call keeps its own object arguments alive and current; the caller's unrooted copies go
 * stale. A call that fails returns NULL, 0 or false, and rgc_last_error says why. */
#ifndef RGC_RGC_H
#define RGC_RGC_H

#include "rgc/core.h"
#include "rgc/events.h"
#include "rgc/fast_paths.h"
#include "rgc/inspect.h"
#include "rgc/options.h"
#include "rgc/policy.h"
#include "rgc/references.h"
#include "rgc/roots.h"
#include "rgc/types.h"
#include "rgc/values.h"

#endif
