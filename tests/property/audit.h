/* Comparing the whole graph with the model, on one thread while the others are away. */
#pragma once

#include "tests/property/model.h"

/* Nothing reachable is lost or changed. It collects nothing, so a cycle under way goes on afterwards, and it
 * cuts the graph down to the scenario's budget. */
void audit_reachable(actor *a);

/* Also: after a collection of that kind, nothing unreachable remains, unless a word may have kept it. No
 * fault may be injected meanwhile. */
void audit_exactly(actor *a, rgc_collection kind);
