/* The string pool: weak anchors in a table that is read without locks.
 *
 * Invariant (canonical): at most one live entry holds any given type and bytes. A dead entry matches nothing,
 * and stays beside its successor until the table's maintenance frees it. */
#include <string.h>

#include "base/error.h"
#include "base/inject.h"
#include "collectors/pacing.h"
#include "runtime/anchored.h"
#include "runtime/checks.h"
#include "runtime/stress.h"
#include "tracing/weak.h"

typedef struct {
    anchor anchor;
    rcu_node node;
} entry;

ASSERT_FITS_A_RECORD(entry);

typedef struct {
    rgc_thread *thread;
    rgc_type type;
    const void *bytes;
    size_t length;
    void *found;
    bool is_undecided; /* the search met an entry whose string a finalisable object may yet keep alive */
} lookup;

static void free_entry(rcu_table *strings, rcu_node *node) {
    record_return(&CONTAINER_OF(strings, rgc_heap, strings)->gc.parts.records, NULL,
                  CONTAINER_OF(node, entry, node));
}

void strings_init(rgc_heap *heap) {
    rcu_table_init(&heap->strings, &heap->gc.parts.meta, free_entry);
}

void string_died(rgc_heap *heap, anchor *dead) {
    rcu_table_retire(&heap->strings, &((entry *)dead)->node);
}

/* Seeded by the heap's address, so that colliding strings cannot be prepared in advance. */
static uint64_t hash_bytes(const rgc_heap *heap, const char *bytes, size_t length) {
    uint64_t hash = mix64((uintptr_t)heap) ^ length, word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix64(hash ^ word);
    }
    for (word = 0; length; length--) word = word << 8 | (unsigned char)bytes[length - 1];
    return mix64(hash ^ word);
}

static bool weak_reads_are_undecided(const collector *gc, const rgc_thread *t) {
    (void)t;
    return weak_reads_may_be_undecided(&gc->parts);
}

/* A tail's length is left out, as it follows from the number of bytes. */
static lookup lookup_of(rgc_thread *t, const char *string) {
    const type_entry *type = type_of(&parts_of(t)->space.types, string);
    size_t first = type->tail ? sizeof(rgc_bytes) : sizeof(rgc_header);
    size_t end = type->fixed_bytes + (type->tail ? (size_t)length_of(string) * type->element_bytes : 0);
    return (lookup){.thread = t, .type = rgc_type_of(string), .bytes = string + first, .length = end - first};
}

static bool matches(const rcu_node *node, void *key) {
    lookup *sought = key;
    rgc_thread *t = sought->thread;
    weak_answer answer = weak_read_anchor(parts_of(t), t, &CONTAINER_OF(node, entry, node)->anchor);
    sought->is_undecided = answer.verdict == WEAK_UNDECIDED;
    if (answer.verdict != WEAK_ALIVE) return sought->is_undecided;
    char *string = object_at(&parts_of(t)->space.view, answer.target);
    lookup held = lookup_of(t, string);
    if (held.type != sought->type || held.length != sought->length ||
        memcmp(held.bytes, sought->bytes, held.length) != 0)
        return false;
    sought->found = string;
    return true;
}

static void *find_equal(rgc_thread *t, const void *string, uint64_t hash) {
    lookup sought = lookup_of(t, string);
    rcu_table_find(&heap_of(t)->strings, t, hash, matches, &sought);
    return sought.found;
}

/* Adds the string unless an equal one is there, and returns the one that the pool has. */
static void *add(rgc_thread *t, void *string, uint64_t hash) {
    entry *added_entry = anchored_take_record(t, "an entry of the string pool");
    if (!added_entry) return NULL;
    *added_entry = (entry){.anchor = {.strength = ANCHOR_WEAK, .role = ROLE_STRING}};
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &string);
    lookup sought = {0};
    while (!sought.found) {
        sought = lookup_of(t, string);
        anchored_lock_and_add(t, &added_entry->anchor, string);
        if (rcu_table_add(&heap_of(t)->strings, t, hash, matches, &sought, &added_entry->node)) break;
        /* The anchor is removed before any safepoint, or a fork could keep an entry that is in no table. */
        anchored_lock_and_remove(t, &added_entry->anchor);
        if (!sought.is_undecided) continue;
        pass_window(WINDOW_INTERN_WILL_WAIT);
        cycle_stall_while(collector_of(t), t, weak_reads_are_undecided);
    }
    rgc_frame_leave(t, frame);
    INVARIANT(canonical, sought.found || find_equal(t, string, hash) == string);
    if (!sought.found) return string;
    anchored_return_record(t, &added_entry->anchor);
    return sought.found;
}

/* In a pool of many millions, even one shard takes longer than a slice to resize. */
static bool make_room(rgc_thread *t, uint64_t hash) {
    rcu_table *strings = &heap_of(t)->strings;
    rcu_table_maintain_if_due(strings, t);
    if (rcu_table_has_room(strings, hash)) return true;
    uint64_t start_ns = now_ns();
    bool has_room = rcu_table_make_room(strings, t, hash);
    if (now_ns() - start_ns > MAX_ASSIST_SLICES * MAX_SLICE_NS) report_stall(collector_of(t), t, start_ns);
    return has_room || fail("out of memory for the string pool");
}

static rgc_bytes *copy_and_add(rgc_thread *t, const void *bytes, size_t length, uint64_t hash) {
    if (!make_room(t, hash)) return NULL;
    rgc_bytes *string = rgc_new_bytes(t, length);
    if (!string) return NULL;
    memcpy(string->data, bytes, length);
    return add(t, string, hash);
}

/* A pointer into an object cannot be rooted, so the bytes are taken out of the heap before anything moves. */
static rgc_bytes *add_from_heap(rgc_thread *t, const void *bytes, size_t length, uint64_t hash) {
    char on_stack[256];
    char *outside = length <= sizeof on_stack ? on_stack : metadata_allocate(&parts_of(t)->meta, length);
    if (!outside) return fail("out of memory for a copy of a string of %zu bytes", length), NULL;
    rgc_bytes *string = copy_and_add(t, memcpy(outside, bytes, length), length, hash);
    if (outside != on_stack) metadata_free(&parts_of(t)->meta, outside, length);
    return string;
}

rgc_bytes *rgc_intern(rgc_thread *t, const void *bytes, size_t length) {
    if (length && !bytes) return fail("rgc_intern got NULL for a string of %zu bytes", length), NULL;
    if (length > UINT32_MAX)
        return fail("a string of %zu bytes is over the limit of %u", length, UINT32_MAX), NULL;
    if (length) check_field(t, bytes, "interned");
    lookup sought = {.thread = t, .type = RGC_TYPE_BYTES, .bytes = length ? bytes : "", .length = length};
    uint64_t hash = hash_bytes(heap_of(t), sought.bytes, length);
    rcu_table_find(&heap_of(t)->strings, t, hash, matches, &sought);
    if (sought.found) return stress_point_keeping(t, &sought.found), sought.found;
    return space_contains(&parts_of(t)->space, sought.bytes) ? add_from_heap(t, sought.bytes, length, hash)
                                                             : copy_and_add(t, sought.bytes, length, hash);
}

void *rgc_intern_object(rgc_thread *t, void *object) {
    if (!require_object(t, object, __func__)) return NULL;
    const type_entry *type = type_of(&parts_of(t)->space.types, object);
    if (type->details->ref_count || type->details->value_count || type->tail >= RGC_TAIL_REFS)
        return fail("an object of type '%s' cannot be pooled, since it may hold references",
                    type->details->name),
               NULL;
    stress_point_keeping(t, &object);
    lookup own = lookup_of(t, object);
    uint64_t hash = hash_bytes(heap_of(t), own.bytes, own.length);
    void *found = find_equal(t, object, hash);
    if (found) return found;
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &object);
    bool has_room = make_room(t, hash);
    rgc_frame_leave(t, frame);
    return has_room ? add(t, object, hash) : NULL;
}
