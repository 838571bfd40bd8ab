/* Finds the dead objects that have a destructor, and calls it; see destructors.h. */
#include "tracing/destructors.h"

/* A slice can end after each job of this many bytes. Smaller jobs keep it shorter when destructors are slow;
 * larger ones touch the shared cursor less often. */
#define JOB_BYTES (16 * KIB)

void destructors_begin_region(object_space *space, region *home) {
    STORE_RELAXED(&home->has_destructibles, true);
    if (!__atomic_exchange_n(&home->had_destructibles, true, __ATOMIC_RELAXED))
        ADD_RELAXED(&space->destructible_regions, 1);
}

static size_t block_at(const object_space *space, const char *address) {
    return word_index(space, address) / BLOCK_WORDS;
}

/* The lowest of a block's objects that `bits` names. */
static char *first_object(const object_space *space, size_t block, uint64_t bits) {
    return word_address(space, block * BLOCK_WORDS + (size_t)__builtin_ctzll(bits));
}

/* Returns the bytes outside the heap that it has released. */
static size_t destroy(const object_space *space, char *object) {
    const type_details *details = type_of(&space->types, object)->details;
    INVARIANT(destroyed once, details && details->destructor);
    return details->destructor(object, details->destructor_context);
}

void destructors_settle(heap_parts *parts, region *home, new_place *place_of, const void *context) {
    ASSERT_IN_PAUSE();
    object_space *space = &parts->space;
    if (!home->has_destructibles) return;
    home->has_destructibles = false;
    size_t released_bytes = 0, end = block_at(space, region_end(space, home));
    for (size_t block = block_at(space, region_start(space, home)); block < end; block++) {
        uint64_t bits = space->destructibles[block];
        if (bits) space->destructibles[block] = 0;
        for (; bits; bits &= bits - 1) {
            char *object = first_object(space, block, bits);
            reference to = place_of(context, reference_to(object));
            if (reference_is_null(to))
                released_bytes += destroy(space, object);
            else
                destructor_is_owed(space, object_at(&space->view, to));
        }
    }
    parts_adjust_external(parts, 0, released_bytes);
}

void destructors_settle_all(heap_parts *parts, unsigned flags, new_place *place_of, const void *context) {
    if (!destructors_are_in_use(&parts->space)) return;
    size_t cursor = 0;
    for (region *next; (next = space_claim_next(&parts->space, &cursor, flags));)
        destructors_settle(parts, next, place_of, context);
}

static reference nowhere(const void *context, reference from) {
    (void)context, (void)from;
    return NULL_REFERENCE;
}

void destructors_run_all(heap_parts *parts) {
    destructors_settle_all(parts, REGION_YOUNG | REGION_OLD, nowhere, NULL);
}

static size_t job_bytes(const object_space *space) {
    return MIN(JOB_BYTES, space->region_bytes);
}

/* The cursor is an offset in the space. NULL if no job is left. */
static const char *claim_job(const object_space *space, size_t *cursor) {
    size_t end = __atomic_load_n(&space->accessible, __ATOMIC_ACQUIRE) * space->region_bytes;
    for (size_t from = LOAD_RELAXED(cursor); from < end;) {
        size_t offset = from;
        for (const region *each = region_of(space, space->start + from);
             offset < end &&
             !(region_flags(space, each) & REGION_SNAPSHOT && LOAD_RELAXED(&each->has_destructibles));
             each++)
            offset = (size_t)(region_end(space, each) - space->start);
        if (__atomic_compare_exchange_n(cursor, &from, offset + job_bytes(space), false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return offset < end ? space->start + offset : NULL;
    }
    return NULL;
}

/* Returns the number of objects destroyed. */
static size_t destroy_unmarked(heap_parts *parts, const char *job) {
    object_space *space = &parts->space;
    size_t count = 0, released_bytes = 0, end = block_at(space, job + job_bytes(space));
    for (size_t block = block_at(space, job); block < end; block++) {
        uint64_t dead = __atomic_load_n(&space->destructibles[block], __ATOMIC_ACQUIRE);
        if (dead) dead &= ~LOAD_RELAXED(&space->marks[block]);
        if (dead) __atomic_fetch_and(&space->destructibles[block], ~dead, __ATOMIC_RELAXED);
        for (; dead; dead &= dead - 1, count++)
            released_bytes += destroy(space, first_object(space, block, dead));
    }
    parts_adjust_external(parts, 0, released_bytes);
    return count;
}

bool destructors_step(heap_parts *parts, const slice *turn, size_t *cursor) {
    ASSERT_RUNNING(turn->thread);
    if (!destructors_are_in_use(&parts->space)) return true;
    for (const char *job; (job = claim_job(&parts->space, cursor));)
        if (slice_is_over(turn, (1 + destroy_unmarked(parts, job)) * NS_PER_ENTRY)) return false;
    return true;
}
