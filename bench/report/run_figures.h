/* The figures of one recording. They are taken over all its events, before any thinning. */
#pragma once

#include "bench/report/history.h"

/* Counts, totals and the pauses' percentiles: what a table shows. */
json_t *run_totals(const history *past);

/* The curves and sums that only the page draws. */
json_t *run_curves(const history *past);

json_t *parts_json(const uint64_t *part_ns);
json_t *json_mb(uint64_t bytes);
