/* Ambiguous roots: words that may or may not be pointers, on stacks and in what callbacks visit
 * conservatively.
 *
 * Such a word cannot be updated, so its object stays in place for that pause, while all else moves. This is
 * mostly-copying collection (Bartlett, 1988; Shahriyar, Blackburn and McKinley, 2014). A stale word may keep
 * garbage, but by the invariant "starts" only garbage that is whole. */
#pragma once

#include "tracing/parts.h"

static inline bool has_ambiguous_roots(const heap_parts *parts) {
    return parts->config.reads_stacks || !list_is_empty(&parts->roots.callbacks.all);
}

/* The leader of a pause calls this before any object is forwarded. It visits the objects that such words lead
 * to in regions with any of the flags, some of them more than once. */
typedef void object_visitor(void *context, root_kind kind, char *object);
void ambiguous_roots_visit(heap_parts *parts, unsigned flags, object_visitor *visit, void *context);
