/* The public calls that define permanent types, name them and give them destructors. loaders.c has the types
 * that can be unloaded. */
#include "base/error.h"
#include "runtime/heap.h"

rgc_type rgc_type_define_shape(rgc_heap *heap, const rgc_shape *shape) {
    bool out_of_room;
    return shape ? types_define(&heap->gc.parts.space.types, shape, NULL, &out_of_room)
                 : fail("a type needs a shape");
}

rgc_type rgc_type_define(rgc_heap *heap, const rgc_layout *layout) {
    return layout ? rgc_type_define_shape(heap, &(rgc_shape){.fixed = *layout})
                  : fail("a type needs a layout");
}

bool rgc_type_set_destructor(rgc_heap *heap, rgc_type type, rgc_destructor *destructor, void *context) {
    return destructor ? types_set_destructor(&heap->gc.parts.space.types, type, destructor, context)
                      : fail("rgc_type_set_destructor needs a function");
}

const char *rgc_type_name(rgc_heap *heap, rgc_type type) {
    const type_entry *entry = types_find(&heap->gc.parts.space.types, type);
    return entry ? entry->details->name : NULL;
}
