/* Types beyond a plain layout: tagged fields, a variable tail, and types that can be unloaded. */
#ifndef RGC_TYPES_H
#define RGC_TYPES_H

#include "rgc/core.h"

#ifdef __cplusplus
#pragma GCC system_header
extern "C" {
#endif

typedef enum { RGC_TAIL_NONE, RGC_TAIL_BYTES, RGC_TAIL_REFS, RGC_TAIL_VALUES, RGC_TAIL_STRUCTS } rgc_tail;

/* An object with a tail has a `uint32_t length` straight after its header, which the library sets. Its
 * elements start at `fixed.size`: give the offset of the flexible array member there. */
typedef struct rgc_shape {
    rgc_layout fixed;
    const size_t *value_offsets; /* of rgc_tagged fields */
    size_t value_count;
    rgc_tail tail;
    /* Only for RGC_TAIL_STRUCTS: one struct, of 1 to 1024 bytes, without a header or a tail. Its offsets
     * count from its own start. */
    const struct rgc_shape *element;
} rgc_shape;

/* As rgc_type_define, for a shape. */
RGC_API rgc_type rgc_type_define_shape(rgc_heap *heap, const rgc_shape *shape);

/* As rgc_new, for a type with a tail. */
RGC_API void *rgc_new_tailed(rgc_thread *t, rgc_type type, size_t length);

/* A new object of the same type with a tail of `length` elements. It has the fixed fields and as many
 * elements of `object` as fit, and is zero after them. `object` is unchanged. Pauses may run during a long
 * copy. */
RGC_API void *rgc_new_resized(rgc_thread *t, const void *object, size_t length);

/* The collector calls this once for each dead instance, after its finalisers, and rgc_heap_destroy calls it
 * for the rest. It runs on any thread, several at once, often in a pause. So it must be brief, may read only
 * the object's plain fields, must not call the library, and must not wait for a lock that an attached thread
 * holds across a call that may move objects. It returns the bytes that it has released of those that
 * rgc_external_adjust declared. */
typedef size_t rgc_destructor(void *object, void *context);

/* Call it once, before the type's first instance is made; an earlier one is not destroyed. */
RGC_API bool rgc_type_set_destructor(rgc_heap *heap, rgc_type type, rgc_destructor *destructor,
                                     void *context);

/* The name is valid while the type lives. It is NULL for a number that names no type, as after unloading. */
RGC_API const char *rgc_type_name(rgc_heap *heap, rgc_type type);

/* A heap object that keeps its types alive, as each of them keeps it alive. */
typedef struct rgc_loader rgc_loader;

/* The heap object that stands for a loaded type. Every instance keeps it alive. */
typedef struct {
    rgc_header header;
    uint32_t length; /* the number of `fields` */
    rgc_type type;
    rgc_ref loader;
    rgc_ref sibling;  /* only the library uses it */
    rgc_ref fields[]; /* the type's statics and constants, for rgc_load and rgc_store */
} rgc_type_object;

RGC_API rgc_loader *rgc_loader_new(rgc_thread *t);

/* Defines a type that is unloaded, and whose number is reused, once it has no instances, its loader is dead
 * and nothing refers to its object. With a NULL loader it lives as long as the heap. */
RGC_API rgc_type_object *rgc_type_load(rgc_thread *t, rgc_loader *loader, const rgc_shape *shape,
                                       size_t field_count);

/* NULL for a type that rgc_type_load did not make. */
RGC_API rgc_type_object *rgc_type_object_of(rgc_thread *t, rgc_type type);

#ifdef __cplusplus
}
#endif

#endif
