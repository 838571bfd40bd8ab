/* The part of rgc's core API that the workloads use, on Boehm's collector. With this folder's parent on the
 * include path, the same sources run on the peer. A workload that needs more is left out; see select.cmake.
 *
 * Boehm gets its best case: no header, no barrier, no root bookkeeping, thread-local inline free lists, no
 * padding byte, huge pages and the whole heap up front. */
#pragma once

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
} rgc_header;

typedef struct {
    void *pointer;
} rgc_ref;

typedef struct {
    uint32_t length;
    rgc_ref at[];
} rgc_refs;

typedef struct {
    uint32_t length;
    _Alignas(8) unsigned char data[];
} rgc_bytes;

typedef struct {
    const char *name;
    size_t size;
    const size_t *ref_offsets;
    size_t ref_count;
} rgc_layout;

typedef struct {
    uint64_t start_ns, duration_ns, time_to_safepoint_ns;
} rgc_pause;

typedef struct {
    void *free_lists[GC_TINY_FREELISTS];
    bool registered;
} rgc_thread;

typedef struct rgc_heap rgc_heap;
typedef uint32_t rgc_type; /* its size in granules */
typedef int rgc_frame;

/* Boehm has one heap. With 0 bytes it grows as it sees fit. NULL if there is not that much memory. */
rgc_heap *boehm_heap_create(size_t bytes);
void rgc_on_pause(rgc_heap *heap, void (*listener)(const rgc_pause *, void *), void *context);
rgc_thread *rgc_attach(rgc_heap *heap);
void rgc_detach(rgc_thread *t);

static inline void *rgc_new(rgc_thread *t, rgc_type granules) {
    void *object;
    GC_FAST_MALLOC_GRANS(object, granules, t->free_lists, 0, GC_I_NORMAL,
                         GC_malloc((size_t)granules * GC_GRANULE_BYTES), *(void **)object = NULL);
    return object;
}

static inline rgc_refs *rgc_new_refs(rgc_thread *t, size_t length) {
    (void)t;
    rgc_refs *array = GC_malloc(sizeof *array + length * sizeof(rgc_ref));
    if (array) array->length = (uint32_t)length;
    return array;
}

static inline rgc_bytes *rgc_new_bytes(rgc_thread *t, size_t length) {
    (void)t;
    rgc_bytes *array = GC_malloc_atomic(sizeof *array + length);
    if (!array) return NULL;
    array->length = (uint32_t)length;
    memset(array->data, 0, length);
    return array;
}

static inline bool rgc_cas(rgc_thread *t, rgc_ref *field, void *expected, void *desired) {
    (void)t;
    return __atomic_compare_exchange_n(&field->pointer, &expected, desired, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
}

#define rgc_last_error() "out of memory"
#define rgc_type_define(heap, layout)                                                                        \
    ((void)(heap), (rgc_type)(((layout)->size + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES))
#define rgc_load(t, field) ((void)(t), __atomic_load_n(&(field)->pointer, __ATOMIC_ACQUIRE))
#define rgc_load_plain(t, field) ((void)(t), (field)->pointer)
#define rgc_load_nonnull rgc_load_plain
#define rgc_store(t, field, value)                                                                           \
    ((void)(t), __atomic_store_n(&(field)->pointer, (void *)(value), __ATOMIC_RELEASE))
#define rgc_init(t, field, value) ((void)(t), (void)((field)->pointer = (value)))
#define rgc_copy(t, to, from, count) ((void)(t), (void)memmove(to, from, (count) * sizeof(rgc_ref)))
#define rgc_frame_enter(t) ((void)(t), 0)
#define rgc_frame_leave(t, frame) ((void)(frame))
#define rgc_root(t, local) ((void)(t))
#define rgc_poll(t) ((void)(t))
#define rgc_global_add(t, variable) ((void)(t), true) /* static data is scanned anyway */
#define rgc_safe_region_enter(t) ((void)(t))
#define rgc_safe_region_leave(t) ((void)(t))
