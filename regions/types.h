/* The type table: what the collector knows of each type.
 *
 * The table is reserved whole and never moves, so it is read without locks. An entry is written before its
 * number is handed out, and changes again only when no object of the type is left to be read. */
#pragma once

#include <pthread.h>

#include "base/basics.h"
#include "base/metadata.h"
#include "regions/reference.h"

#define MAX_TYPES ((size_t)RGC_FAST_TYPE_MASK + 1)
#define MAX_FIXED_BYTES ((size_t)1 << 30)

/* A filler is a dummy object that covers a gap, so that a walk can step over it. */
enum { TYPE_FILLER = RGC_TYPE_FIRST - 1 };

typedef struct {
    rgc_header header;
    rgc_ref referent; /* weak */
    rgc_ref queue;
    uint32_t read_in; /* atomic: the last marking during which the referent was read */
    rgc_ref next_in_queue;
    uint32_t strength;
    uint64_t last_used; /* of a soft reference: the heap's allocated bytes at its last use */
} reference_object;

typedef struct {
    rgc_header header;
    rgc_ref key; /* weak; at the same offset as a reference's referent */
    rgc_ref value;
    uint32_t read_in; /* as in reference_object */
} ephemeron_object;

typedef struct {
    rgc_header header;
    rgc_ref first, last;
} queue_object;

typedef struct {
    rgc_header header;
    rgc_ref types; /* chained by rgc_type_object.sibling */
} loader_object;

enum { MOST_MASKED_FIELDS = 64, MAX_ELEMENT_BYTES = 1024 };

/* The parts of a type's description that tracing seldom needs. */
typedef struct type_details {
    const char *name;
    size_t bytes; /* of this block */
    uint32_t ref_count, value_count;
    const reference *object;      /* where the reference to the rgc_type_object is kept; NULL if none */
    struct type_details *element; /* the fields of one struct of the tail; NULL without RGC_TAIL_STRUCTS */
    rgc_destructor *destructor;   /* or NULL */
    void *destructor_context;
    uint32_t offsets[]; /* those of the references, then those of the values; each part ascending */
} type_details;

typedef struct {
    uint64_t ref_mask; /* bit n: a reference at offset 4n; complete only if `plain` */
    uint32_t fixed_bytes;
    uint16_t element_bytes; /* 0 without a tail */
    bool plain;             /* ref_mask is all that tracing needs to know */
    uint8_t short_bytes;    /* an instance's size if plain, tailless and under 256 bytes; else 0 */
    type_details *details;  /* NULL for a free number */
    uint32_t next_free;
    uint16_t element_fields; /* how many fields of one element may hold references */
    uint8_t tail;            /* an rgc_tail; structs without such fields count as RGC_TAIL_BYTES */
    bool has_destructor;
} type_entry;

typedef struct {
    type_entry *entries;
    uint32_t *inverted_sizes; /* by type: ~size, which the inline rgc_new reads */
    pthread_mutex_t lock;
    size_t count; /* atomic: every number in use is lower */
    size_t first_free;
    size_t bytes, limit_bytes; /* the metaspace; `bytes` is atomic */
    bool has_destructors;      /* atomic: some type has had one */
    metadata *meta;
} type_table;

bool types_init(type_table *types, metadata *meta, size_t limit_bytes);
void types_destroy(type_table *types);

/* Returns the new type, or 0 with an error; `out_of_room` then says whether unloading could help. `target`,
 * if not NULL, is where the reference to the type's rgc_type_object is kept. Instances keep that object
 * alive. */
rgc_type types_define(type_table *types, const rgc_shape *shape, const reference *target, bool *out_of_room);
void types_unload(type_table *types, rgc_type type);

/* False with an error. From here on, the type's instances take the slow path of allocation. */
bool types_set_destructor(type_table *types, rgc_type type, rgc_destructor *destructor, void *context);

/* NULL unless the number names a type. */
static inline const type_entry *types_find(const type_table *types, rgc_type type) {
    if (type >= MAX_TYPES) return NULL;
    return __atomic_load_n(&types->entries[type].details, __ATOMIC_ACQUIRE) ? &types->entries[type] : NULL;
}
