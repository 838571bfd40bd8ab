/* A thread's whole record: what the runtime keeps for it, after what the lower layers do. */
#pragma once

#include "base/records.h"
#include "collectors/collector.h"

/* What a checked program remembers of a call of rgc_root. */
typedef struct {
    const void *local, *call;
    rgc_type type;
} checked_root;

typedef struct {
    collector_thread lower;
    unsigned safe_depth;         /* how deeply its safe regions nest; no other thread changes it */
    uint64_t calls_since_stress; /* see stress.h */
    unsigned *outer_safe_depths; /* one for each nested attach */
    size_t nesting, nesting_capacity;
    bool is_ending;                 /* see attach.c */
    rgc_thread *next_suspended;     /* see fork.c */
    int uncharged_anchors;          /* see anchored.c */
    unsigned uncharged_destructors; /* see allocate.c */
    record_cache records;           /* see anchored.c */
    _Atomic uint32_t table_reads;   /* odd while it reads an RCU table; see rcu_table.c */
    struct {
        list_node held;             /* zeroed until it has held one */
        struct monitor *wanted;     /* the monitor that it waits for, whose lock guards the rest */
        list_node link;             /* in one of that monitor's queues */
        _Atomic uint32_t is_queued; /* the thread sleeps on it */
        bool was_notified;
    } monitors;
    struct {
        stack_bounds stack;     /* empty until it is needed */
        checked_root roots[16]; /* the innermost ones */
    } checked;                  /* see checks.c */
} runtime_thread;

static inline runtime_thread *runtime_part(const rgc_thread *t) {
    return CONTAINER_OF(t, runtime_thread, lower.thread);
}
