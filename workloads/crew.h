/* Runs a workload on its threads, and times it from the start of the first to the finish of the last. */
#pragma once

#include "workloads/workload.h"

typedef struct {
    uint64_t checksum; /* the wrapping sum of the threads' own */
    uint64_t start_ns, end_ns;
    uint64_t cpu_ns; /* of the process, between the two */
    uint64_t longest_gap_ns;
    uint64_t *latencies_ns; /* of every request, for the caller to free; NULL without a rate */
    size_t requests;
} crew_outcome;

/* From a thread that is not attached. A failure ends the process. */
crew_outcome crew_run(rgc_heap *heap, const workload *w, const workload_settings *settings);
