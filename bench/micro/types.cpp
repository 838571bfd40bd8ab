/* Defining, loading and looking up types. */
#include "bench/micro/fixtures.h"

/* A defined type lives as long as its heap, which has room for a limited number. */
TIME_CALLS(type_define, Heap, must(rgc_type_define(f.heap, &node_layout)))->Iterations(50000);
TIME_CALLS(type_name, Mutator, must(rgc_type_name(f.heap, f.node_type)));

struct OneLoadedType : Mutator {
    Root<rgc_type_object> type{*this, rgc_type_load(t, must(rgc_loader_new(t)), &vector_shape, 0)};
};

TIME_CALLS(type_object_of, OneLoadedType, must(rgc_type_object_of(f.t, f.type->type)));
TIME_CALLS(type_load_and_unload, Mutator,
           must(rgc_type_load(f.t, must(rgc_loader_new(f.t)), &vector_shape, 0)));
