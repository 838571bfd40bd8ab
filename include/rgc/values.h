/* Tagged 64-bit values, which hold either an immediate or a reference, and ranges of them as roots. */
#include "rgc/core.h" /* outside the guard, since the inline paths at its end need this header */

#ifndef RGC_VALUES_H
#define RGC_VALUES_H

#ifdef __cplusplus
#pragma GCC system_header
extern "C" {
#endif

typedef uint64_t rgc_value;

/* A field that holds a value, as rgc_ref is a field that holds a reference. */
typedef struct {
    uint64_t opaque;
} rgc_tagged;

typedef struct {
    rgc_header header;
    uint32_t length;
    rgc_tagged at[];
} rgc_values;

/* A value refers to the object at `value & address_mask` if `(value & tag_mask) == tag` and that address is
 * in the heap; any other is left alone. When the object moves, the bits outside the address stay.
 *
 *   low-bit tags (the default)   {7, 0, ~7}
 *   NaN-boxing                   {0xffff000000000000, 0xfffc000000000000, 0x0000fffffffffff8} */
typedef struct {
    uint64_t tag_mask, tag, address_mask;
} rgc_tagging;

/* Call it before the first thread attaches. */
RGC_API bool rgc_tagging_set(rgc_heap *heap, rgc_tagging tagging);

RGC_INLINE rgc_values *rgc_new_values(rgc_thread *t, size_t length);

/* These do for values what rgc_load, rgc_store and the others do for references. */
RGC_INLINE rgc_value rgc_load_value(rgc_thread *t, const rgc_tagged *field);
RGC_INLINE rgc_value rgc_load_value_plain(rgc_thread *t, const rgc_tagged *field);
RGC_INLINE void rgc_store_value(rgc_thread *t, rgc_tagged *field, rgc_value value);
RGC_INLINE void rgc_init_value(rgc_thread *t, rgc_tagged *field, rgc_value value);
RGC_INLINE bool rgc_cas_value(rgc_thread *t, rgc_tagged *field, rgc_value expected, rgc_value desired);
RGC_API void rgc_copy_values(rgc_thread *t, rgc_tagged *to, const rgc_tagged *from, size_t count);
RGC_API void rgc_copy_values_long(rgc_thread *t, void *to_object, rgc_tagged *to, const void *from_object,
                                  const rgc_tagged *from, size_t count);
RGC_INLINE void rgc_root_value(rgc_thread *t, rgc_value *local);

/* Values in the embedder's own memory that are roots: an operand stack, the stack of a coroutine, a table of
 * globals. The embedder owns this struct too, keeps it in place while it is added, and changes both fields
 * and the values with plain stores. */
typedef struct {
    rgc_value *begin, *end;
    void *opaque[3];
} rgc_range;

RGC_API void rgc_range_add(rgc_thread *t, rgc_range *range);
RGC_API void rgc_range_remove(rgc_thread *t, rgc_range *range);

/* A parked range is not written until it is unparked, so young pauses skip it once its objects are old. */
RGC_API void rgc_range_park(rgc_thread *t, rgc_range *range);
RGC_API void rgc_range_unpark(rgc_thread *t, rgc_range *range);

#ifdef __cplusplus
}
#endif

#endif
