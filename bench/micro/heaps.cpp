/* Making a heap, setting it up, and asking it questions. */
#include <fstream>
#include <unistd.h>
#include <vector>

#include "bench/micro/fixtures.h"

static double resident_bytes() {
    double mapped_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/* As a host with one heap for each plug-in or request has them: small, and with one object made. */
static rgc_heap *small_heap_in_use() {
    rgc_heap *heap = must(rgc_heap_create_with("heap=16m", nullptr, RGC_VERSION));
    rgc_thread *t = must(rgc_attach(heap));
    must(rgc_new_bytes(t, 8));
    rgc_detach(t);
    return heap;
}

static void small_heap_create_destroy(State &state) {
    for (auto _ : state) rgc_heap_destroy(small_heap_in_use());

    std::vector<rgc_heap *> heaps(32);
    double before = resident_bytes();
    for (rgc_heap *&heap : heaps) heap = small_heap_in_use();
    state.counters["resident_bytes"] = (resident_bytes() - before) / static_cast<double>(heaps.size());
    for (rgc_heap *heap : heaps) rgc_heap_destroy(heap);
}
BENCHMARK(small_heap_create_destroy)->UseRealTime();

static constexpr rgc_policy built_in_policy = {};

TIME_CALLS(policy_set, Heap, must(rgc_policy_set(f.heap, &built_in_policy)));
TIME_CALLS(tagging_set, Heap, must(rgc_tagging_set(f.heap, {7, 0, ~UINT64_C(7)})));
TIME_CALLS(on_pause, Heap, rgc_on_pause(f.heap, nullptr, nullptr));
TIME_CALLS(on_event, Heap, rgc_on_event(f.heap, nullptr, nullptr));
TIME_CALLS(on_fault, Heap, rgc_on_fault(f.heap, nullptr, nullptr));
TIME_CALLS(heap_stats, Mutator, DoNotOptimize(rgc_heap_stats(f.heap)));
