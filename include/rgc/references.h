/* What a runtime attaches to objects: weak references, finalisers, the string pool, hashes, pins and
 * monitors. */
#ifndef RGC_REFERENCES_H
#define RGC_REFERENCES_H

#include "rgc/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A timeout that never ends. */
#define RGC_FOREVER UINT64_MAX

/* All three are heap objects, and are rooted and stored like any other. */
typedef struct rgc_reference rgc_reference;
typedef struct rgc_queue rgc_queue;
typedef struct rgc_ephemeron rgc_ephemeron;

/* Soft referents go by least recent use as memory runs short, and always before an allocation is refused.
 * Weak ones go at the first collection that finds them dead, before their finalisers run; phantoms after. */
typedef enum { RGC_SOFT, RGC_WEAK, RGC_PHANTOM } rgc_strength;

RGC_API rgc_reference *rgc_reference_new(rgc_thread *t, rgc_strength strength, void *referent,
                                         rgc_queue *queue_or_null);

/* Always NULL for a phantom. */
RGC_API void *rgc_reference_get(rgc_thread *t, rgc_reference *reference);

/* Whether the referent is `object`, which may be NULL, without keeping it alive. For phantoms too. */
RGC_API bool rgc_reference_refers_to(rgc_thread *t, rgc_reference *reference, const void *object);

/* A reachable reference joins its queue once, when its referent goes. Queues are current when rgc_collect
 * returns. The wait is a safe region, and gives NULL at the timeout. */
RGC_API rgc_queue *rgc_queue_new(rgc_thread *t);
RGC_API rgc_reference *rgc_queue_poll(rgc_thread *t, rgc_queue *queue);
RGC_API rgc_reference *rgc_queue_wait(rgc_thread *t, rgc_queue *queue, uint64_t timeout_ns);

/* An ephemeron (Hayes, 1997) keeps its value alive while something else keeps its key alive. Once the key has
 * died, both read as NULL. */
RGC_API rgc_ephemeron *rgc_ephemeron_new(rgc_thread *t, void *key, void *value);
RGC_API void *rgc_ephemeron_key(rgc_thread *t, rgc_ephemeron *ephemeron);
RGC_API void *rgc_ephemeron_value(rgc_thread *t, rgc_ephemeron *ephemeron);
RGC_API void rgc_ephemeron_set_value(rgc_thread *t, rgc_ephemeron *ephemeron, void *value);

/* A finaliser runs once, after its object has become unreachable, on a thread that calls
 * rgc_finalizers_run. It may allocate, and may store the object to resurrect it. */
typedef void (*rgc_finalizer)(rgc_thread *t, void *object, void *context);
RGC_API bool rgc_finalizer_add(rgc_thread *t, void *object, rgc_finalizer finalizer, void *context);

/* Runs the finalisers that are due, and returns their number. If none is, it first waits in a safe region
 * for up to timeout_ns. */
RGC_API size_t rgc_finalizers_run(rgc_thread *t, uint64_t timeout_ns);

/* The pool holds its strings weakly. The bytes may lie in a heap object. Do not write to the result. */
RGC_API rgc_bytes *rgc_intern(rgc_thread *t, const void *bytes, size_t length);

/* The one pooled object of this one's type, which has no references, with the same bytes after the header. If
 * there was none, that is the argument, which must not be written from then on. */
RGC_API void *rgc_intern_object(rgc_thread *t, void *object);

/* The object's identity hash. It stays the same when the object moves, and is 0 only if the call failed. */
RGC_API uint64_t rgc_hash(rgc_thread *t, void *object);

/* A pinned object stays alive and does not move. Pins nest. */
RGC_API bool rgc_pin(rgc_thread *t, void *object);
RGC_API void rgc_unpin(rgc_thread *t, void *object);

/* Any object can be locked, re-entrantly. A held monitor is a root, and a blocked thread is in a safe
 * region, so entering and waiting may move objects. A thread that detaches releases its monitors. All but
 * rgc_monitor_enter fail unless the caller holds the monitor; waiting also returns false at the timeout. */
RGC_API bool rgc_monitor_enter(rgc_thread *t, void *object);
RGC_API bool rgc_monitor_exit(rgc_thread *t, void *object);
RGC_API bool rgc_monitor_wait(rgc_thread *t, void *object, uint64_t timeout_ns);
RGC_API bool rgc_monitor_notify(rgc_thread *t, void *object);
RGC_API bool rgc_monitor_notify_all(rgc_thread *t, void *object);

/* Declares memory that objects own outside the heap. Growth brings collections forward. */
RGC_API void rgc_external_adjust(rgc_thread *t, ptrdiff_t bytes);

#ifdef __cplusplus
}
#endif

#endif
