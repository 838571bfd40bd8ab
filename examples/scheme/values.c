/* Tells the collector where the references are in each kind of object. */
#include "examples/scheme/values.h"

scheme_types types;

bool define_types(rgc_heap *heap) {
    const size_t pair_values[] = {offsetof(pair, car), offsetof(pair, cdr)};
    const size_t closure_refs[] = {offsetof(closure, frame)};
    types.pair = rgc_type_define_shape(
        heap, &(rgc_shape){.fixed = {.name = "pair", .size = sizeof(pair)}, pair_values, 2, RGC_TAIL_NONE});
    types.closure = rgc_type_define(heap, &(rgc_layout){"procedure", sizeof(closure), closure_refs, 1});
    types.string =
        rgc_type_define_shape(heap, &(rgc_shape){.fixed = {.name = "string", .size = offsetof(string, data)},
                                                 .tail = RGC_TAIL_BYTES});
    types.vector =
        rgc_type_define_shape(heap, &(rgc_shape){.fixed = {.name = "vector", .size = offsetof(vector, at)},
                                                 .tail = RGC_TAIL_VALUES});
    return types.pair && types.closure && types.string && types.vector &&
           rgc_tagging_set(heap, SCHEME_TAGGING);
}
