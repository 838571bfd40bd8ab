/* Finding out why an object is alive, and hearing of mistakes in the embedding program. */
#ifndef RGC_INSPECT_H
#define RGC_INSPECT_H

#include "rgc/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    rgc_type type;
    const char *name; /* valid while the type lives */
    size_t objects, bytes;
} rgc_census_row;

/* Counts the reachable objects by type, in a pause, most bytes first. Returns the number of types found,
 * and fills in at most `capacity` of them. */
RGC_API size_t rgc_census(rgc_thread *t, rgc_census_row *rows, size_t capacity);

typedef struct {
    void *object; /* not a root: stale once objects may have moved */
    rgc_type type;
    /* For the first step "local", "global", "range", "callback", "stack", "handle", "pin", "monitor",
     * "finalizer" or "permanent type"; then "field", "soft reference", "ephemeron" or "type". */
    const char *via;
    size_t offset; /* of the field in the object of the step before */
} rgc_path_step;

/* Finds a shortest path from a root to the object, in a pause. Returns its length, or 0 if there is none,
 * and fills in at most `capacity` steps from the root on. */
RGC_API size_t rgc_path_to(rgc_thread *t, void *object, rgc_path_step *steps, size_t capacity);

/* A fault is a mistake that `verify=on`, or a program compiled with -DRGC_CHECKED, has found. The heap is
 * damaged by then, so the process aborts if the handler returns. Without one the message goes to stderr. */
RGC_API void rgc_on_fault(rgc_heap *heap, void (*handler)(const char *message, void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
