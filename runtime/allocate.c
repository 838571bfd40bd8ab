/* The slow path of allocation, which a mutator runs when the inline bump fails: it zeroes more of its TLAB
 * (Handbook, section 7.7), gets another TLAB, pretenures the object, or has the collector make room.
 *
 * No safepoint lies between taking an object's memory and returning it, except while a large object is only
 * reserved (see regions/large.h). */
#include <string.h>

#include "base/error.h"
#include "collectors/cycle.h"
#include "collectors/pacing.h"
#include "collectors/prefault.h"
#include "collectors/requests.h"
#include "collectors/room.h"
#include "regions/starts.h"
#include "runtime/born_old.h"
#include "runtime/profiler.h"
#include "runtime/stress.h"
#include "tracing/destructors.h"
#include "tracing/verify.h"

/* Memory is zeroed this far ahead. A long memset need not read the lines that it clears; a longer one than
 * this would push them out of the cache again. */
enum { ZEROED_AHEAD_BYTES = 64 << 10 };

/* A TLAB starts small and doubles, until each thread refills REFILLS_PER_EDEN times in one eden. Larger TLABs
 * take the space's lock less often; smaller ones leave less of eden unused at a pause. */
enum { MIN_TLAB_BYTES = 2 << 10, REFILLS_PER_EDEN = 8 };

/* While a TLAB has more than 1/TLAB_WASTE_DIVISOR of the next one's size left, it is kept, and an object that
 * does not fit goes directly to eden. A larger divisor wastes less, but takes the lock more often. */
enum { TLAB_WASTE_DIVISOR = 16 };

/* The limit stays so close that an object above the pretenuring size never fits under it, and so takes the
 * slow path. Under stress a TLAB is soon retired, so little is zeroed. */
static size_t zeroed_ahead(const collector *gc) {
    return gc->parts.config.stress ? GUARD_BYTES
                                   : align_down(MIN(ZEROED_AHEAD_BYTES, gc->born_old_above), WORD_BYTES);
}

static char *bump(rgc_thread *t, size_t bytes) {
    char *object = (char *)t->fast.top, *zeroed = t->tlab.zeroed;
    if (!t->tlab.end || bytes > (size_t)(t->tlab.end - object)) return NULL;
    t->fast.top += bytes;
    if (object + bytes <= zeroed) return object;
    if (!t->old.top) starts_note_in_eden(&parts_of(t)->space, object); /* so that searches stay short */
    t->tlab.zeroed = object + MIN(bytes + zeroed_ahead(collector_of(t)), (size_t)(t->tlab.end - object));
    thread_set_limit(t, (uintptr_t)t->tlab.zeroed); /* first, so that its fence need not wait for the zeros */
    memset(zeroed, 0, (size_t)(t->tlab.zeroed - zeroed));
    return object;
}

static size_t next_tlab_bytes(rgc_thread *t) {
    const heap_parts *parts = parts_of(t);
    const heap_config *config = &parts->config;
    size_t share = parts->young.eden_limit / REFILLS_PER_EDEN / MAX(parts->young.tlab_owners, 1);
    size_t most = CLAMP(share, MIN_TLAB_BYTES, parts->space.region_bytes);
    if (!config->use_tlab) return 0;
    if (!config->resize_tlab) return config->tlab_bytes ? config->tlab_bytes : most;
    if (!t->tlab.next_bytes) t->tlab.next_bytes = config->tlab_bytes;
    size_t bytes = MAX(MIN(t->tlab.next_bytes, cycle_bytes_per_slice(collector_of(t))), MIN_TLAB_BYTES);
    t->tlab.next_bytes = MIN(2 * bytes, most);
    return bytes;
}

static char *start_tlab(rgc_thread *t, char *start, char *end, size_t bytes) {
    t->fast.top = (uintptr_t)start;
    t->tlab.zeroed = start;
    t->tlab.end = end;
    t->tlab.was_taken = true;
    return bump(t, bytes);
}

static char *start_old_tlab(rgc_thread *t, size_t bytes) {
    heap_parts *parts = parts_of(t);
    size_t most_bytes = parts->config.use_tlab ? MAX(bytes, MAX_OLD_TLAB_BYTES) : bytes;
    return start_tlab(t, t->old.top, old_allocator_open_tlab(&parts->holes, &t->old, most_bytes), bytes);
}

/* Steps to the next hole of the thread's own batch. With small holes this is the commonest slow path. */
static char *allocate_in_next_hole(rgc_thread *t, size_t bytes) {
    heap_parts *parts = parts_of(t);
    parts_retire_old_tlab(parts, t);
    bool has_room =
        bytes <= (size_t)(t->old.end - t->old.top) || old_allocator_next_hole(&parts->holes, &t->old, bytes);
    return has_room ? start_old_tlab(t, bytes) : NULL;
}

/* While the sweep is about to bring holes, the thread helps with that rather than let old space grow. */
static char *allocate_in_new_batch(rgc_thread *t, size_t bytes, size_t batch_bytes) {
    collector *gc = collector_of(t);
    hole_request request = {bytes, align_down(batch_bytes, WORD_BYTES), gc->parts.young.reserve_regions,
                            .keeps_to_plan = cycle_withholds_holes(gc)};
    return collector_may_pretenure(gc, bytes) && refill_old_allocator(t, &t->old, request)
               ? start_old_tlab(t, bytes)
               : NULL;
}

static char *allocate_beyond_tlab(rgc_thread *t, size_t bytes) {
    collector *gc = collector_of(t);
    if (gc->tlabs_are_old) {
        char *object = allocate_in_next_hole(t, bytes);
        if (object) return object;
        parts_report_born_old(&gc->parts, t);
    }
    size_t tlab_bytes = next_tlab_bytes(t), wanted = MAX(tlab_bytes, bytes),
           left = t->tlab.end ? (size_t)(t->tlab.end - (char *)t->fast.top) : 0;
    bool keeps_tlab = left > wanted / TLAB_WASTE_DIVISOR;
    if (keeps_tlab) wanted = bytes;
    cycle_assist(gc, t, gc->tlabs_are_old ? bytes : wanted);
    rcu_table_maintain_if_due(&heap_of(t)->strings, t);
    touch_ahead(gc, t);
    /* Any of those three may have let a pause through, which decides anew where objects are born. */
    if (gc->tlabs_are_old) return allocate_in_new_batch(t, bytes, wanted);
    char *taken = eden_take(&gc->parts.young, bytes, &wanted);
    if (!taken || keeps_tlab) return taken ? memset(taken, 0, bytes) : NULL;
    tlab_retire(&t->tlab, &t->fast);
    return start_tlab(t, taken, taken + wanted, bytes);
}

static void *allocate_movable(rgc_thread *t, const allocation *wanted) {
    const collector *gc = collector_of(t);
    size_t bytes = wanted->bytes;
    if (bytes > gc->born_old_above)
        return collector_may_pretenure(gc, bytes) ? allocate_in_old(t, wanted) : NULL;
    char *object = bump(t, bytes);
    if (!object) object = allocate_beyond_tlab(t, bytes);
    if (object) return write_header(object, wanted);
    return gc->eden_is_gone ? allocate_in_old(t, wanted) : NULL;
}

/* The spare word becomes a filler. */
static void *allocate_aligned(rgc_thread *t, const allocation *wanted) {
    size_t bytes = wanted->bytes + WORD_BYTES;
    char *room = bump(t, bytes);
    if (!room && !(room = allocate_beyond_tlab(t, bytes))) return NULL;
    char *object = (char *)align_up((uintptr_t)room, FIXED_ALIGNMENT),
         *spare = object == room ? object + wanted->bytes : room;
    fill_gap(spare, spare + WORD_BYTES);
    return write_header(object, wanted);
}

ALWAYS_INLINE void *try_allocate(rgc_thread *t, const allocation *wanted) {
    const collector *gc = collector_of(t);
    const object_space *space = &gc->parts.space;
    bool is_packed = collector_pretenures_in_extent(gc, wanted->bytes);
    if (UNLIKELY(is_packed || (wanted->is_fixed && suits_extent(space, wanted->bytes))) &&
        !collector_part(t)->reserved) {
        void *object = allocate_in_extent(t, wanted);
        if (object || is_packed) return object;
    }
    if (is_large(space, wanted->bytes)) return allocate_large(t, wanted);
    return wanted->is_fixed     ? allocate_fixed(t, wanted)
           : wanted->is_aligned ? allocate_aligned(t, wanted)
                                : allocate_movable(t, wanted);
}

/* A young object's destructor is work for the next pause, and is taken to cost as much as two remembered
 * fields. A thread adds this many at a time to the backlog, to spare the shared counter. */
enum { WORK_PER_DESTRUCTOR = 2 * WORK_PER_EDGE, DESTRUCTORS_PER_CHARGE = 64 };

static void note_destructible(rgc_thread *t, const char *object) {
    heap_parts *parts = parts_of(t);
    destructor_is_owed(&parts->space, object);
    if (flags_of(&parts->space, object) & REGION_YOUNG &&
        ++runtime_part(t)->uncharged_destructors % DESTRUCTORS_PER_CHARGE == 0 &&
        !backlog_add(&parts->backlog, (size_t)DESTRUCTORS_PER_CHARGE * WORK_PER_DESTRUCTOR))
        thread_arm_poll(t);
}

/* Returns the object's size, or 0 with an error if no collection could ever make room for it. */
static size_t checked_size(const heap_parts *parts, const type_entry *entry, size_t length) {
    const char *name = entry->details->name;
    size_t most = MIN(space_bytes(&parts->space), MAX_OBJECT_BYTES);
    if (length && !entry->tail) return fail("type '%s' has no tail, so it takes no length", name);
    if (length > UINT32_MAX)
        return fail("out of memory: the length %zu of '%s' is over the limit of %u", length, name,
                    UINT32_MAX);
    size_t bytes = size_with_length(entry, length);
    if (bytes <= most) return bytes;
    telemetry_count_refusal(parts->telemetry);
    return fail("out of memory: '%s' of %zu bytes is larger than %s, %zu bytes", name, bytes,
                most == MAX_OBJECT_BYTES ? "any object may be" : "the heap", most);
}

ALWAYS_INLINE void *allocate(rgc_thread *t, rgc_type type, size_t length, bool is_aligned) {
    collector *gc = collector_of(t);
    bool is_fixed = is_aligned && collector_has(gc, RECLAIMS);
    const type_entry *entry = types_find(&gc->parts.space.types, type);
    if (UNLIKELY(!entry)) return fail("%u is not a type of this heap", type), NULL;
    size_t bytes = checked_size(&gc->parts, entry, length);
    if (UNLIKELY(!bytes)) return NULL;
    stress_point(t);
    bool is_profiled = t->keeps_poll_armed && heap_of(t)->profiler;
    if (UNLIKELY(is_profiled)) profiler_take_census_if_due(t);
    bool was_refused = false;
    for (uint64_t refusals = gc->refusals.count;;) {
        if (LOAD_RELAXED(&t->fast.limit) == 0) serve_poll(t);
        /* If another thread was refused memory during this call, so is this one; otherwise each would wait
         * for a full collection of its own. A refusal may be out of date by the time this thread runs again,
         * so it is checked first. */
        if (UNLIKELY(gc->refusals.count != refusals) && (was_refused || bytes >= gc->refusals.least_bytes) &&
            !collector_part(t)->reserved && collector_refusal_stands(gc))
            return collector_refuse(gc, bytes), NULL;
        void *object = try_allocate(t, &(allocation){type, entry, length, bytes, is_fixed, is_aligned});
        if (UNLIKELY(is_profiled) && object) profiler_count(t, object, bytes);
        if (UNLIKELY(entry->has_destructor) && object) note_destructible(t, object);
        if (LIKELY(object)) return object;
        was_refused =
            !collector_make_room(gc, t, (room_request){bytes, is_born_old(gc, bytes, is_fixed), is_fixed});
    }
}

void *rgc_slow_new(rgc_thread *t, rgc_type type, size_t length) {
    return allocate(t, type, length, false);
}

void *rgc_new_fixed(rgc_thread *t, rgc_type type, size_t length) {
    if (type >= RGC_TYPE_REFERENCE && type < RGC_TYPE_FIRST)
        return fail("only the library makes objects of the type '%s'", rgc_type_name(heap_of(t), type)), NULL;
    return allocate(t, type, length, true);
}

void *rgc_new_tailed(rgc_thread *t, rgc_type type, size_t length) {
    const type_entry *entry = types_find(&parts_of(t)->space.types, type);
    if (UNLIKELY(!entry || !entry->tail || entry->has_destructor)) return rgc_slow_new(t, type, length);
    return rgc_fast_new(t, type, size_with_length(entry, length), length, true);
}
