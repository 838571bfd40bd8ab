/* The slow paths of allocation that put an object directly into old space, or into regions of its own. Each
 * returns NULL if the collector must make room first. */
#pragma once

#include "runtime/heap.h"

/* A TLAB in old space is at most this large, since a pause may have to read that of every thread. */
enum { MAX_OLD_TLAB_BYTES = 32 << 10 };

/* An object that is being allocated. */
typedef struct {
    rgc_type type;
    const type_entry *entry;
    size_t length, bytes;
    bool is_fixed, is_aligned; /* where nothing moves, rgc_new_fixed needs only the second */
} allocation;

static inline void *write_header(char *object, const allocation *wanted) {
    *(heap_word *)object = wanted->type | (wanted->entry->tail ? (uint64_t)wanted->length << 32 : 0);
    return object;
}

/* The room that is taken counts toward the next pause, whether it finds a use or not. */
bool refill_old_allocator(rgc_thread *t, old_allocator *allocator, hole_request request);

void *allocate_in_old(rgc_thread *t, const allocation *wanted);
void *allocate_fixed(rgc_thread *t, const allocation *wanted);
void *allocate_in_extent(rgc_thread *t, const allocation *wanted);
void *allocate_large(rgc_thread *t, const allocation *wanted);
