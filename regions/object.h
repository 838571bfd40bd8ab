/* The layout of objects, and how tracing visits their fields as edges. */
#pragma once

#include "regions/edge.h"
#include "regions/types.h"

/* The header, from the low bits up: type (20), age (4), six bits for the hash (see hashes.h), and two that
 * exist only inside a pause. */
enum { AGE_SHIFT = 20, HASH_EPOCH_SHIFT = 26 };
#define HEADER_AGE ((uint32_t)RGC_MAX_AGE << AGE_SHIFT)
#define HEADER_HASHED (UINT32_C(1) << 24)
#define HEADER_HASH_WORD (UINT32_C(1) << 25) /* the hash is in an extra word at the object's end */
#define HEADER_HASH_EPOCH (UINT32_C(15) << HASH_EPOCH_SHIFT)
#define HEADER_HASH_BITS (HEADER_HASHED | HEADER_HASH_WORD | HEADER_HASH_EPOCH)
#define HEADER_KEPT (UINT32_C(1) << 30)      /* survives in place */
#define HEADER_FORWARDED (UINT32_C(1) << 31) /* the next four bytes are the reference to its copy */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == WORD_BYTES,
               "the header must be the low half of an object's first word");

static inline half_word *header_of(const void *object) {
    return (half_word *)object;
}

/* The load is atomic because a worker that loses the race to keep an object in place still tries its CAS on
 * this word. */
static inline uint32_t length_of(const void *object) {
    return LOAD_RELAXED(&header_of(object)[1]);
}

/* Returns the copy of an object that has HEADER_FORWARDED. */
static inline reference forwarding_reference(const void *object) {
    return reference_read(&header_of(object)[1]);
}

static inline const type_entry *type_of(const type_table *types, const void *object) {
    return &types->entries[rgc_type_of(object)];
}

/* A type without a tail has no bytes per element, so any `length` gives its size. */
static inline size_t size_with_length(const type_entry *type, size_t length) {
    return align_up(type->fixed_bytes + length * type->element_bytes, WORD_BYTES);
}

static inline size_t hash_word_bytes(uint32_t header) {
    return header & HEADER_HASH_WORD ? sizeof(heap_word) : 0;
}

static inline size_t object_bytes(const type_entry *type, const void *object) {
    return size_with_length(type, type->tail ? length_of(object) : 0) +
           hash_word_bytes(LOAD_RELAXED(header_of(object)));
}

/* Makes a gap look like an object, so that a walk can step over it. */
static inline void fill_gap(char *start, const char *end) {
    if (start < end) *(heap_word *)start = TYPE_FILLER | (uint64_t)(end - start - WORD_BYTES) << 32;
}

/* The fields that `details` lists are those of an object's fixed part, or of one struct of its tail. */
static inline size_t listed_count(const type_details *details) {
    return details->ref_count + details->value_count;
}

ALWAYS_INLINE edge listed_field(const type_details *details, const char *base, size_t index) {
    return edge_at(base + details->offsets[index], index < details->ref_count ? EDGE_REF : EDGE_VALUE);
}

ALWAYS_INLINE void visit_listed(const type_details *details, const char *base, edge_visitor *visit,
                                void *context) {
    for (size_t i = 0; i < listed_count(details); i++) visit(context, listed_field(details, base, i));
}

ALWAYS_INLINE void visit_listed_between(const type_details *details, const char *base, const char *start,
                                        const char *end, edge_visitor *visit, void *context) {
    for (size_t i = 0; i < listed_count(details); i++)
        if (base + details->offsets[i] >= start && base + details->offsets[i] < end)
            visit(context, listed_field(details, base, i));
}

ALWAYS_INLINE void visit_fixed_fields(const type_entry *type, const char *object, edge_visitor *visit,
                                      void *context) {
    if (LIKELY(type->plain)) {
        /* The mask is tested bit by bit, so that the processor can predict the branch and load a field before
         * the mask has arrived. */
        const half_word *field = header_of(object);
        for (uint64_t mask = type->ref_mask; field++, mask >>= 1;)
            if (mask & 1) visit(context, ref_edge(field));
        return;
    }
    visit_listed(type->details, object, visit, context);
}

/* How many elements of the tail may hold references. */
static inline size_t traced_length(const type_entry *type, const void *object) {
    return type->element_fields ? length_of(object) : 0;
}

ALWAYS_INLINE void visit_elements(const type_entry *type, const char *object, size_t from, size_t to,
                                  edge_visitor *visit, void *context) {
    const char *tail = object + type->fixed_bytes;
    if (type->tail == RGC_TAIL_REFS)
        for (size_t i = from; i < to; i++) visit(context, ref_edge(tail + i * sizeof(rgc_ref)));
    else if (type->tail == RGC_TAIL_VALUES)
        for (size_t i = from; i < to; i++) visit(context, value_edge(tail + i * sizeof(rgc_tagged)));
    else
        for (size_t i = from; i < to; i++)
            visit_listed(type->details->element, tail + i * type->element_bytes, visit, context);
}

/* Visits the fields that lie in [start, end), both of which are aligned to a word. Either may cut a struct.
 */
ALWAYS_INLINE void visit_fields_between(const type_entry *type, const char *object, const char *start,
                                        const char *end, edge_visitor *visit, void *context) {
    const char *tail = object + type->fixed_bytes;
    if (object >= start && tail <= end)
        visit_fixed_fields(type, object, visit, context);
    else if (tail > start)
        visit_listed_between(type->details, object, start, end, visit, context);
    size_t length = traced_length(type, object), stride = type->element_bytes;
    if (!length || tail >= end) return;
    size_t from = (size_t)(MAX(tail, start) - tail) / stride,
           to = MIN(length, ((size_t)(end - tail) + stride - 1) / stride);
    if (type->tail != RGC_TAIL_STRUCTS)
        visit_elements(type, object, from, to, visit, context);
    else
        for (size_t i = from; i < to; i++)
            visit_listed_between(type->details->element, tail + i * stride, start, end, visit, context);
}

/* Visits every field that may hold a reference, including the weak ones. */
ALWAYS_INLINE void visit_fields(const type_entry *type, const char *object, edge_visitor *visit,
                                void *context) {
    visit_fixed_fields(type, object, visit, context);
    if (!type->plain) visit_elements(type, object, 0, traced_length(type, object), visit, context);
}
