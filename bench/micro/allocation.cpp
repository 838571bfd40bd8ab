/* Making objects that die at once, with the collections that follow, beside jemalloc and Boehm's collector.
 * The argument is the size of the object in bytes. */
#include <gc.h>
#include <jemalloc/jemalloc.h>

#include "bench/micro/fixtures.h"

static void object_sizes(benchmark::internal::Benchmark *benchmark) {
    benchmark->Arg(16)->Arg(128)->Arg(4096)->Arg(1 << 20);
}

template <typename Allocate> static void time_allocation(State &state, Allocate allocate) {
    size_t bytes = state.range(0);
    for (auto _ : state) DoNotOptimize(must(allocate(bytes)));
    state.SetBytesProcessed(state.iterations() * state.range(0));
}

/* Every kind of array starts with a header and a length. */
static size_t length_for(size_t bytes, size_t element_bytes) {
    return (bytes - sizeof(rgc_bytes)) / element_bytes;
}

static void allocate_object(State &state) {
    Mutator m;
    time_allocation(state, [t = m.t, type = m.node_type](size_t) { return rgc_new(t, type); });
}
BENCHMARK(allocate_object)->Arg(sizeof(Node));

static void allocate_bytes(State &state) {
    Mutator m;
    time_allocation(state, [t = m.t](size_t bytes) { return rgc_new_bytes(t, length_for(bytes, 1)); });
}
BENCHMARK(allocate_bytes)->Apply(object_sizes);

static void allocate_refs(State &state) {
    Mutator m;
    time_allocation(state,
                    [t = m.t](size_t bytes) { return rgc_new_refs(t, length_for(bytes, sizeof(rgc_ref))); });
}
BENCHMARK(allocate_refs)->Apply(object_sizes);

static void allocate_values(State &state) {
    Mutator m;
    time_allocation(
        state, [t = m.t](size_t bytes) { return rgc_new_values(t, length_for(bytes, sizeof(rgc_tagged))); });
}
BENCHMARK(allocate_values)->Apply(object_sizes);

static void allocate_tailed(State &state) {
    Mutator m;
    rgc_type type = must(rgc_type_define_shape(m.heap, &vector_shape));
    time_allocation(state, [t = m.t, type](size_t bytes) {
        return rgc_new_tailed(t, type, length_for(bytes, sizeof(rgc_ref)));
    });
}
BENCHMARK(allocate_tailed)->Apply(object_sizes);

static void allocate_resized(State &state) {
    Mutator m;
    Root<rgc_refs> half{m, rgc_new_refs(m.t, length_for(state.range(0), sizeof(rgc_ref)) / 2)};
    time_allocation(state, [t = m.t, &half](size_t bytes) {
        return rgc_new_resized(t, half.object, length_for(bytes, sizeof(rgc_ref)));
    });
}
BENCHMARK(allocate_resized)->Apply(object_sizes);

/* The best case of malloc: the same block comes back each time, hot in the cache and not zeroed. */
static void allocate_jemalloc_malloc_free(State &state) {
    const char *version = nullptr;
    size_t length = sizeof version;
    must(mallctl("version", static_cast<void *>(&version), &length, nullptr, 0) == 0);
    state.SetLabel(version);
    void *block = nullptr;
    time_allocation(state, [&](size_t bytes) {
        free(block);
        return block = malloc(bytes);
    });
    free(block);
}
BENCHMARK(allocate_jemalloc_malloc_free)->Apply(object_sizes);

static void allocate_boehm(State &state) {
    GC_INIT();
    time_allocation(state, [](size_t bytes) { return GC_MALLOC(bytes); });
}
BENCHMARK(allocate_boehm)->Apply(object_sizes);
