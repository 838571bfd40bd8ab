/* The single events of one recording that the page shows, thinned to a share of what one page can hold. */
#pragma once

#include "bench/report/history.h"

json_t *run_events(const history *past, size_t runs_in_page);
