/* What every micro-benchmark starts from: a fresh heap, an attached thread and rooted objects. */
#pragma once

#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
#include <rgc/rgc.h>

using benchmark::DoNotOptimize;
using benchmark::State;

/* A call that fails would be timed as a fast one. */
template <typename Result> Result must(Result result) {
    if (!result) {
        std::fprintf(stderr, "a call failed: %s\n", rgc_last_error());
        std::_Exit(1);
    }
    return result;
}

struct Node {
    rgc_header header;
    rgc_ref left, right;
    uint32_t number;
};

inline constexpr size_t node_refs[] = {offsetof(Node, left), offsetof(Node, right)};
inline constexpr rgc_layout node_layout = {"node", sizeof(Node), node_refs, 2};

/* An array of references, as a type with a tail. */
inline constexpr rgc_shape vector_shape = {
    {"vector", sizeof(rgc_refs), nullptr, 0}, nullptr, 0, RGC_TAIL_REFS, nullptr};

struct Heap {
    rgc_heap *const heap;

    explicit Heap(const char *options = "heap=256m") : heap(must(rgc_heap_create(options))) {
    }
    Heap(const Heap &) = delete;
    ~Heap() {
        rgc_heap_destroy(heap);
    }
};

struct Mutator : Heap {
    const rgc_type node_type = must(rgc_type_define(heap, &node_layout));
    rgc_thread *const t = must(rgc_attach(heap));
    const rgc_frame frame = rgc_frame_enter(t);

    ~Mutator() {
        rgc_frame_leave(t, frame);
        rgc_detach(t);
    }

    Node *new_node() const {
        return static_cast<Node *>(must(rgc_new(t, node_type)));
    }

    /* Every object alive now is old afterwards. */
    void promote_all() const {
        rgc_collect(t, RGC_FULL);
    }
};

/* A local that is a root until its Mutator ends. */
template <typename Object> struct Root {
    Object *object;

    Root(const Mutator &mutator, Object *initial) : object(must(initial)) {
        rgc_root(mutator.t, &object);
    }
    Root(const Root &) = delete;
    operator Object *() const {
        return object;
    }
    Object *operator->() const {
        return object;
    }
};

/* The clobber keeps the compiler from hoisting any part of the calls out of the loop. */
template <typename Fixture, typename Calls> void time_calls(State &state, Calls calls) {
    Fixture fixture;
    for (auto _ : state) {
        calls(fixture);
        benchmark::ClobberMemory();
    }
}

/* Defines the benchmark `name`, which times the statements over and over on one Fixture, named `f`. */
#define TIME_CALLS(name, Fixture, ...)                                                                       \
    static void name(State &state) {                                                                         \
        time_calls<Fixture>(state, []([[maybe_unused]] Fixture &f) { __VA_ARGS__; });                        \
    }                                                                                                        \
    BENCHMARK(name)

struct OneNode : Mutator {
    Root<Node> node{*this, new_node()};

    rgc_value value() const {
        return reinterpret_cast<rgc_value>(node.object);
    }
};
