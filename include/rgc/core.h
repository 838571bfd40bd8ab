/* Heaps, threads, objects, roots and collections: what every embedding program uses. */
#ifndef RGC_CORE_H
#define RGC_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RGC_VERSION "0.1.1"

#define RGC_API __attribute__((visibility("default")))

/* The library defines this once more, to export each inline call for dlsym and foreign languages. */
#ifndef RGC_INLINE
#define RGC_INLINE static inline __attribute__((always_inline))
#endif

#ifdef __cplusplus
/* Flexible array members are an extension in C++. */
#pragma GCC system_header
extern "C" {
#endif

typedef struct rgc_heap rgc_heap;
typedef struct rgc_thread rgc_thread;

/* Why the calling thread's last failed call failed. */
RGC_API const char *rgc_last_error(void);

/* The version of the library, as RGC_VERSION is that of the headers. */
RGC_API const char *rgc_version(void);

/* Where a heap gets its small metadata. Called from any thread, inside pauses too; blocks are aligned as
 * malloc's are. */
typedef struct {
    void *(*allocate)(size_t bytes, void *context);
    void (*release)(void *block, size_t bytes, void *context);
    void *context;
} rgc_allocator;

/* Options are words separated by white space: "collector=g1 heap=1g pause-goal=2ms", or HotSpot's own,
 * "-XX:+UseG1GC -Xmx1g". NULL or "" gives good defaults, and the variable RGC_OPTIONS wins over both. */
RGC_API rgc_heap *rgc_heap_create(const char *options);

/* With a NULL allocator, metadata comes from malloc. Pass RGC_VERSION: the fast paths are compiled into the
 * caller, so headers of another version are refused. */
RGC_API rgc_heap *rgc_heap_create_with(const char *options, const rgc_allocator *allocator,
                                       const char *header_version);
#define rgc_heap_create(options) rgc_heap_create_with((options), NULL, RGC_VERSION)

/* No other thread may use the heap from here on. Finalisers that have not run never will; destructors do. */
RGC_API void rgc_heap_destroy(rgc_heap *heap);

/* Attaches nest, for callbacks from foreign code: an inner one leaves the thread's safe region until its
 * detach. A thread that ends while attached is detached. A thread may be attached to several heaps, and
 * keeps itself in a safe region of all but one. */
RGC_API rgc_thread *rgc_attach(rgc_heap *heap);
RGC_API void rgc_detach(rgc_thread *t);

/* The calling thread's attachment to the heap, or NULL if it is not attached. */
RGC_API rgc_thread *rgc_current(rgc_heap *heap);

/* An object is a C struct that starts with the header. Its references are rgc_ref fields. */
typedef struct {
    uint32_t opaque;
} rgc_header;

typedef struct {
    uint32_t opaque;
} rgc_ref;

typedef struct {
    rgc_header header;
    uint32_t length;
    rgc_ref at[];
} rgc_refs;

typedef struct {
    rgc_header header;
    uint32_t length;
    unsigned char data[];
} rgc_bytes;

typedef struct {
    const char *name;
    size_t size;
    const size_t *ref_offsets;
    size_t ref_count;
} rgc_layout;

typedef uint32_t rgc_type;

/* The types of the library's own objects. A heap numbers the program's from RGC_TYPE_FIRST on, in the order
 * of their definition, until it unloads one. */
enum {
    RGC_TYPE_REFS = 1,
    RGC_TYPE_BYTES,
    RGC_TYPE_VALUES,
    RGC_TYPE_REFERENCE,
    RGC_TYPE_QUEUE,
    RGC_TYPE_EPHEMERON,
    RGC_TYPE_LOADER,
    RGC_TYPE_TYPE_OBJECT,
    RGC_TYPE_FIRST = RGC_TYPE_TYPE_OBJECT + 2
};

/* Any thread, attached or not, may define a type at any time. The layout is copied. */
RGC_API rgc_type rgc_type_define(rgc_heap *heap, const rgc_layout *layout);
RGC_INLINE rgc_type rgc_type_of(const void *object);

/* New objects are zeroed and aligned to 8 bytes. These give NULL when no collection can make room; the heap
 * stays usable. */
RGC_INLINE void *rgc_new(rgc_thread *t, rgc_type type);
RGC_INLINE rgc_refs *rgc_new_refs(rgc_thread *t, size_t length);
RGC_INLINE rgc_bytes *rgc_new_bytes(rgc_thread *t, size_t length);

/* An object that never moves, aligned to 16 bytes, and dies like any other. `length` is that of its tail or
 * array, or 0. It may move other objects. */
RGC_API void *rgc_new_fixed(rgc_thread *t, rgc_type type, size_t length);

/* The object that holds this address, which lies inside a live object, or else outside the heap, for which
 * the answer is NULL. Moves nothing. */
RGC_API void *rgc_base_of(rgc_thread *t, const void *address);

/* A thread that loads a reference sees the object at least as it was when the reference was stored. */
RGC_INLINE void *rgc_load(rgc_thread *t, const rgc_ref *field);
RGC_INLINE void rgc_store(rgc_thread *t, rgc_ref *field, void *value);

/* rgc_load for a field that no other thread of the program stores to meanwhile. It is not atomic, so the
 * compiler may merge it with others, or move it out of a loop. */
RGC_INLINE void *rgc_load_plain(rgc_thread *t, const rgc_ref *field);

/* rgc_load_plain for a field that does not hold NULL, which saves the test for that. */
RGC_INLINE void *rgc_load_nonnull(rgc_thread *t, const rgc_ref *field);

/* rgc_store for a still empty field of the object just allocated, before that object is stored anywhere
 * and before any call that may move objects. */
RGC_INLINE void rgc_init(rgc_thread *t, rgc_ref *field, void *value);

/* Stores `desired` if the field holds `expected`, and says whether it did. Sequentially consistent. */
RGC_INLINE bool rgc_cas(rgc_thread *t, rgc_ref *field, void *expected, void *desired);

/* memmove for `count` neighbouring references, inside one object or between two. */
RGC_API void rgc_copy(rgc_thread *t, rgc_ref *to, const rgc_ref *from, size_t count);

/* As rgc_copy, but pauses may run meanwhile and move objects. It takes the objects that hold the fields. */
RGC_API void rgc_copy_long(rgc_thread *t, void *to_object, rgc_ref *to, const void *from_object,
                           const rgc_ref *from, size_t count);

/* Roots are addresses of ordinary pointer variables, which a collection updates. The library owns the stack
 * of them, so longjmp is safe: leaving a frame also leaves every frame entered after it. */
typedef struct {
    size_t opaque;
} rgc_frame;

RGC_INLINE rgc_frame rgc_frame_enter(rgc_thread *t);
RGC_INLINE void rgc_root(rgc_thread *t, void *address_of_local);
RGC_INLINE void rgc_frame_leave(rgc_thread *t, rgc_frame frame);

/* A thread has room for two roots for each word of its own stack. This makes room for `count` more, for
 * variables that lie elsewhere, until a frame that was entered before the call is left. */
RGC_API bool rgc_roots_reserve(rgc_thread *t, size_t count);

/* A global outlives the thread that added it. Every pause reads every global. */
RGC_API bool rgc_global_add(rgc_thread *t, void *address_of_variable);
RGC_API void rgc_global_remove(rgc_thread *t, void *address_of_variable);

/* A root for native code to hold, from any attached thread. It costs a pause nothing unless its object
 * moves. The object may be NULL. */
typedef struct rgc_handle rgc_handle;
RGC_API rgc_handle *rgc_handle_new(rgc_thread *t, void *object);
RGC_API void *rgc_handle_get(rgc_thread *t, const rgc_handle *handle);
RGC_API void rgc_handle_set(rgc_thread *t, rgc_handle *handle, void *object);
RGC_API void rgc_handle_free(rgc_thread *t, rgc_handle *handle);

/* A safepoint, at which a pause may stop the thread. Call it in long loops that do not allocate. */
RGC_INLINE void rgc_poll(rgc_thread *t);

/* Put a safe region around anything that blocks, so that pauses need not wait for the thread. Inside, touch
 * no unpinned object and no root. Safe regions nest. */
RGC_API void rgc_safe_region_enter(rgc_thread *t);
RGC_API void rgc_safe_region_leave(rgc_thread *t);

/* Returns when a collection that began after the call has ended. For RGC_CONCURRENT, a collector without
 * concurrent marking runs a full one. With `disable-explicit=on`, no kind collects. */
typedef enum { RGC_YOUNG, RGC_CONCURRENT, RGC_FULL } rgc_collection;
RGC_API void rgc_collect(rgc_thread *t, rgc_collection kind);

/* What a heap counts with `count=on`; docs/lab.md defines each. The list lets a program print them all. */
/* clang-format off */
#define RGC_EACH_COUNT(count) \
    count(young_stores) count(old_to_young_stores) count(old_to_old_stores) count(old_to_null_stores) \
    count(copied_fields) count(remembering_runs) count(remembering_slow_paths) \
    count(satb_runs) count(satb_slow_paths) count(satb_entries) \
    count(markings) count(kept_bytes) count(floating_bytes)
/* clang-format on */

#define RGC_COUNT_AS_FIELD(name) uint64_t name;
typedef struct {
    RGC_EACH_COUNT(RGC_COUNT_AS_FIELD)
} rgc_counts;

typedef struct {
    size_t used_bytes;      /* objects not yet found dead */
    size_t live_bytes;      /* as of the last marking or full collection */
    size_t committed_bytes; /* metadata included */
    uint64_t young_pauses, mixed_pauses, full_pauses, concurrent_cycles;
    size_t metadata_bytes;    /* the part of committed_bytes that holds no objects */
    size_t metaspace_bytes;   /* the part of metadata_bytes that describes types */
    size_t limit_bytes;       /* the option `heap` */
    uint64_t allocated_bytes; /* since the heap was made */
    uint64_t assist_ns;       /* mutators doing concurrent work, summed over threads */
    uint64_t stall_ns;        /* mutators waiting for memory outside pauses, summed over threads */
    uint64_t background_ns;   /* the library's own threads doing concurrent work */
    /* The three above are elapsed time. This is the CPU time of all threads in pauses and in concurrent work,
     * counted only while the heap has an event listener or a recording. */
    uint64_t collector_cpu_ns;
    /* The peak of what remembering takes, and the peak of each part: logs of fields, cards, remembered sets.
     */
    size_t remembered_bytes, remembered_log_bytes, remembered_card_bytes, remembered_set_bytes;
    bool is_counting; /* the option `count`; without it, `counts` is zero */
    rgc_counts counts;
} rgc_stats;

/* Any thread may call it, and it causes no pause. */
RGC_API rgc_stats rgc_heap_stats(rgc_heap *heap);

#ifdef __cplusplus
}
#endif

/* The definitions of the inline calls, so that each header can be included alone. */
#include "rgc/fast_paths.h"

#endif
