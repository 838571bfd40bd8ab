/* The shadow model: for every object that the test makes, a record outside the heap of what it must hold.
 *
 * A field and its shadow change together under the shadow's lock, and no lock is held across a safepoint.
 * Shadows last until the end of the run, so the model itself never dangles. */
#pragma once

#include "base/threads.h"
#include "tests/property/scenario.h"

enum { MAX_FIXED_WORDS = 96, MAX_SHADOWS = 1 << 24 };

/* The offsets of a fixed part's references, values and raw words. The first raw word is the shadow's id. */
typedef struct shape {
    rgc_type type;
    size_t fixed_bytes;
    rgc_tail tail;
    size_t ref_count, value_count, raw_count;
    size_t refs[MAX_FIXED_WORDS], values[MAX_FIXED_WORDS], raws[MAX_FIXED_WORDS];
    const struct shape *element; /* of a tail of structs */
    rgc_shape described;         /* of such an element */
    bool has_destructor;
} shape;

typedef struct shadow {
    spin_lock lock;
    const shape *shape;
    rgc_type type;
    uint32_t id, length;
    uint32_t decoy;   /* raw words hold it: a reference that was good once, and that nothing may update */
    const void *home; /* of a fixed object */

    /* Under the lock. See features.c. */
    bool is_string;
    bool found_dead; /* a weak field, a queue or a finaliser has said so */
    bool has_finalizer, finalized;
    bool has_queue, dequeued, cleared;
    rgc_strength strength;
    uint64_t hash;
    const void *monitor_owner;
    struct shadow *referent, *value; /* of a reference or an ephemeron */
    struct shadow *keeper;           /* an instance's type object, or a type object's loader */
    struct shadow *types, *sibling;  /* a loader's type objects */
    const shape *defined_shape;      /* of a type object */
    rgc_type defined_type;
    struct shadow *next_queued; /* among the references that have the queue, by their hash */

    bool destroyed; /* atomic */

    unsigned audit; /* the last that reached it */
    void *audited_at;

    /* Tagged values that refer to shadows where the fields refer to objects. */
    rgc_value fields[];
} shadow;

/* An object and its shadow, or two NULLs. */
typedef struct {
    void *object;
    shadow *shadow;
} pair;

/* Those from BY_PIN on keep their objects in place, and the last two perhaps garbage too. */
typedef enum {
    BY_GLOBAL,
    BY_RANGE,
    BY_PARKED_RANGE,
    BY_VISIT,
    BY_VISIT_OF_VALUE,
    BY_HANDLE,
    BY_PIN,
    BY_VISIT_OF_COPY,
    BY_VISIT_OF_WORD,
    HOLD_COUNT
} hold;

static inline bool is_visited(hold by) {
    return by == BY_VISIT || by == BY_VISIT_OF_VALUE || by > BY_PIN;
}

/* A root that all threads share. */
typedef struct {
    spin_lock lock;
    hold hold;
    pair held; /* the object is kept here only by a global, a pin or a callback */
    rgc_value value;
    rgc_range range;
    rgc_handle *handle;
} shared_root;

/* A parked range of several values, which comes and goes. See fibers.c. */
typedef struct fiber_stack fiber_stack;
typedef struct {
    spin_lock lock;
    fiber_stack *stack; /* or NULL */
} fiber;

/* The three kinds of array come first among the shapes, then a plain pair, and then random ones. */
enum {
    REFS_SHAPE = 0,
    VALUES_SHAPE = 2,
    PAIR_SHAPE = 3,
    SHAPE_COUNT = 16,
    ROOT_COUNT = 60,
    FIBER_COUNT = 16,
    BOARD_LENGTH = 8,
    SCRATCH_LENGTH = 2048, /* more fields than a barrier remembers having logged */
    STRING_COUNT = 64,
    OLD_WORD_COUNT = 64,
    QUEUED_BUCKETS = 1024
};

/* A destructor needs the shape, to find its object's id. */
typedef struct {
    const struct model *model;
    const shape *form;
} destructor_context;

typedef struct model {
    scenario plan;
    rgc_heap *heap;
    shape shapes[SHAPE_COUNT], elements[SHAPE_COUNT];
    destructor_context destructors[SHAPE_COUNT];
    shadow **shadows; /* by id */
    _Atomic uint32_t shadow_count;
    _Atomic size_t refusals, fixed_objects, bases_found, visited_roots;
    size_t tight_audits;                  /* those with conservative stacks that found no garbage kept */
    _Atomic size_t anchors, most_anchors; /* that the program holds now, and has held in this round */
    unsigned audits;

    pair table;        /* a global array, whose elements are the long-lived part of the graph */
    rgc_refs *board;   /* a global array without a shadow, for stores that race */
    rgc_refs *scratch; /* another, for patterns.c; empty between steps */
    rgc_queue *queue;
    shared_root roots[ROOT_COUNT];
    fiber fibers[FIBER_COUNT];
    _Atomic uint64_t old_words[OLD_WORD_COUNT]; /* see words.c */
    shadow *strings[STRING_COUNT];
    spin_lock queued_lock;
    shadow *queued[QUEUED_BUCKETS];
} model;

enum { LOCAL_COUNT = 12, LITTER_COUNT = 16 };

/* One thread of the test, on whose stack it lies. The locals' objects are roots. */
typedef struct {
    model *model;
    rgc_thread *t;
    dice dice;
    pair locals[LOCAL_COUNT];
    uint64_t litter[LITTER_COUNT]; /* interior, stale and random words */
} actor;

/* Any thread: ends the process with the message. */
_Noreturn void violated(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : violated(__VA_ARGS__))

/* Attaches the calling thread, with empty locals. False if that is refused. */
bool actor_attach(actor *a);

/* rgc_root, unless the stack is a root already. */
void root_local(actor *a, void *address_of_local);

rgc_shape describe_shape(const shape *form);
size_t element_bytes(const shape *form);

shadow *shadow_new(model *m, const shape *form, size_t length);
size_t unpadded_bytes(const shadow *of);
size_t shadow_bytes(const shadow *of);
size_t field_count(const shadow *of);

/* Gives a new object, which must be zeroed, its shadow and its raw contents. */
pair adopt(model *m, void *object, const shape *form, size_t length);
void fill_raw(pair fresh);

/* Both check that the object is the one that the shadow stands for. The second reads every raw byte. */
pair recognize(void *object, shadow *expected);
void check_raw(pair checked);

/* As recognize, for an object that the program can reach, and so must not have been reported dead. */
pair recognize_live(const model *m, void *object, shadow *expected);

/* For an object with an id, from a field that has no shadow. */
pair identify(const model *m, void *object);

rgc_value box(const model *m, const void *address);
void *unbox(const model *m, rgc_value value);

typedef enum { BY_STORE, BY_INIT, BY_CAS } store_kind;

/* Each checks what the field held. A value field may get an immediate instead of NULL. */
pair field_load(actor *a, pair from, size_t index);
void field_store(actor *a, pair to, size_t index, pair stored, store_kind kind);

/* Between tails of the same kind. */
void tail_copy(actor *a, pair to, size_t to_index, pair from, size_t from_index, size_t count);

pair root_load(actor *a, shared_root *root);
void root_store(actor *a, shared_root *root, pair stored);

static inline pair *any_local(actor *a) {
    return &a->locals[below(&a->dice, LOCAL_COUNT)];
}
