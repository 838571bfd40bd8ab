/* A hash table that running threads search and add to without locks: the one wrapper of liburcu's rculfhash.
 *
 * Nodes that are given up wait on a list until some thread tends the table, from a safe region: it unlinks
 * them, waits for a grace period, frees them, and resizes. So neither a pause nor a running thread ever
 * waits.
 *
 * The grace periods are counted on the heap's own threads, and not by one of liburcu's flavours, which belong
 * to the whole process. The host may call us from inside a read-side section of its own, where waiting would
 * never end; and a flavour's fork hooks must be called exactly once, by either the host or us. */
#pragma once

#include <urcu/rculfhash.h>

#include "safepoints/world.h"

typedef struct rcu_node {
    struct cds_lfht_node link;
    struct rcu_node *next_retired;
} rcu_node;

typedef struct {
    struct cds_lfht *buckets; /* atomic; NULL until the first node */
    size_t bucket_count;      /* atomic; written under `tending` */
    metadata *meta;
    pthread_mutex_t tending; /* taken only in a safe region, and by fork before it stops the world */

    _Alignas(CACHE_LINE) size_t count; /* atomic; retired nodes included */
    _Alignas(CACHE_LINE) spin_lock retiring;
    rcu_node *retired;
    size_t retired_count; /* also read without the lock */
} rcu_table;

typedef bool rcu_match(const rcu_node *node, void *key);
typedef void rcu_free(metadata *meta, rcu_node *node);

/* The nodes that one turn of tending frees: more share a grace period, and fewer delay a mutator less. */
enum { RCU_BATCH = 256 };

void rcu_table_init(rcu_table *table, metadata *meta);

/* Every node has been retired. */
void rcu_table_destroy(rcu_table *table, rcu_free *free_node);

/* For running threads. `match` contains no safepoint, and is the only place in which to read a node. */
void rcu_table_find(rcu_table *table, rgc_thread *t, uint64_t hash, rcu_match *match, void *key);

/* Adds the node unless another matches. The table has been tended once. */
bool rcu_table_add(rcu_table *table, rgc_thread *t, uint64_t hash, rcu_match *match, void *key,
                   rcu_node *added);

/* From any running thread, in a pause too. The node must never match again. */
void rcu_table_retire(rcu_table *table, rcu_node *node);

static inline bool rcu_table_has_garbage(const rcu_table *table) {
    return LOAD_RELAXED(&table->retired_count) >= RCU_BATCH;
}

/* Makes sure that there are buckets, and tends the table if that is due. May enter a safe region. */
bool rcu_table_prepare(rcu_table *table, rgc_thread *t, rcu_free *free_node);

/* Enters a safe region. Frees one batch unless another thread is at it, or with `wholly` everything. */
void rcu_table_tend(rcu_table *table, rgc_thread *t, rcu_free *free_node, bool wholly);
