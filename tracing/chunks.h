/* Long arrays are traced in chunks, so that workers can share one and a slice can end inside one. Splitting
 * arrays for load balance is standard in parallel marking (Handbook, chapter 14).
 *
 * A task on a work stack stands for 2^level neighbouring chunks. Its low bits tell it from any edge. */
#pragma once

#include "regions/object.h"

/* Smaller chunks balance the workers better; larger ones need fewer tasks. */
enum { CHUNK_FIELDS = 256, TASK_TAG = 3 };

_Static_assert(MAX_ELEMENT_BYTES / sizeof(rgc_ref) <= CHUNK_FIELDS, "a chunk holds at least one element");

/* How many elements a chunk has. */
static inline size_t chunk_length(const type_entry *type) {
    return (uint32_t)CHUNK_FIELDS / type->element_fields;
}

static inline bool is_chunk_task(uintptr_t entry) {
    return (entry & ENTRY_TAG_MASK) == TASK_TAG;
}

static inline uintptr_t chunk_task(reference array, size_t first_chunk, size_t level) {
    return reference_as_high_half(array) | first_chunk << 7 | level << 2 | TASK_TAG;
}

/* The array must be longer than one chunk. */
static inline uintptr_t whole_array_task(const type_entry *type, reference array, size_t length) {
    return chunk_task(array, 0, (size_t)(64 - __builtin_clzll((length - 1) / chunk_length(type))));
}

static inline reference task_array(uintptr_t task) {
    return reference_from_high_half(task);
}

/* Pushes the later halves of the task, the largest first, and visits its first chunk in `object`. */
ALWAYS_INLINE void run_chunk_task(uintptr_t task, const type_entry *type, const char *object,
                                  void (*push)(void *context, uintptr_t task), edge_visitor *visit,
                                  void *context) {
    size_t first = (uint32_t)task >> 7, length = length_of(object), step = chunk_length(type);
    for (size_t level = task >> 2 & 31; level--;) {
        size_t half = first + ((size_t)1 << level);
        if (half * step < length) push(context, chunk_task(task_array(task), half, level));
    }
    visit_elements(type, object, first * step, MIN(length, (first + 1) * step), visit, context);
}
