/* The inline paths, which mutators run: allocation, barriers, roots and polls. Nothing declared first here is
 * for programs to call, and all of it may change between versions.
 *
 * Allocation bumps a pointer in a TLAB (Handbook, chapter 7). A store into an old object runs an SATB barrier
 * (Yuasa, 1990) and a generational one (Ungar, 1984). Loading a field needs no barrier.
 *
 * A heap lies inside one aligned window of 32 GiB, so a reference is bits 3 to 34 of an address, and zero is
 * NULL. Define RGC_CHECKED to have every access checked for the mistakes that embedders make. */
#ifndef RGC_FAST_PATHS_H
#define RGC_FAST_PATHS_H

#include "rgc/barriers.h"
#include "rgc/core.h"
#include "rgc/values.h"

#ifdef __cplusplus
#pragma GCC system_header
extern "C" {
#endif

/* GCC follows the NULL of an empty field into the next access, on paths that the program never takes. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wnull-dereference"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* The start of every rgc_thread. Its thread owns it while running, and the collector while it is stopped. */
typedef struct {
    uintptr_t top;    /* the next free address in the TLAB */
    uintptr_t limit;  /* memory is zero from top to here; any thread may set it to 0, which arms the poll */
    uintptr_t window; /* the address that references count from */
    uintptr_t *root_top;
    const uint32_t *inverted_sizes; /* indexed by type: ~size, so that an unknown type never fits */
    const uint8_t *region_flags;    /* indexed by reference >> region_shift */
    uint8_t region_shift;
    bool marking;
    rgc_tagging tagging;
    uintptr_t cards; /* where the card of address 0 would be */
} rgc_fast_state;

/* Objects are aligned to a word and sized in words, and a reference counts words. */
enum { RGC_FAST_WORD_SHIFT = 3, RGC_FAST_WORD_BYTES = 1 << RGC_FAST_WORD_SHIFT };

enum {
    /* region flag: its fields need no barrier, and old fields that refer into it are remembered */
    RGC_FAST_YOUNG = 1,
    RGC_FAST_CANDIDATE = 2, /* region flag: old fields that refer into it are remembered */
    RGC_FAST_TYPE_MASK = (1 << 20) - 1,
    /* These are added to the address of a root or a field, to say what it holds. */
    RGC_FAST_ROOT_IS_VALUE = 1,
    RGC_FAST_EDGE_REF = 1,
    RGC_FAST_EDGE_VALUE = 6
};

RGC_API void *rgc_slow_new(rgc_thread *t, rgc_type type, size_t length);
RGC_API void rgc_slow_poll(rgc_thread *t);
RGC_API void rgc_slow_satb(rgc_thread *t, uint32_t overwritten, const void *field, uint32_t stored,
                           unsigned kind, bool remembers_slots);
RGC_API void rgc_slow_remember(rgc_thread *t, uintptr_t edge);

typedef enum {
    RGC_CHECK_CALL, /* any call that needs a running thread */
    RGC_CHECK_LOAD, /* `place` is an rgc_ref */
    RGC_CHECK_LOAD_NONNULL,
    RGC_CHECK_STORE, /* `object` is about to be stored in the rgc_ref at `place` */
    RGC_CHECK_INIT,
    RGC_CHECK_LOAD_VALUE, /* `place` is an rgc_tagged */
    RGC_CHECK_STORE_VALUE,
    RGC_CHECK_INIT_VALUE,
    RGC_CHECK_ROOT, /* `place` is a local that holds `object` */
    RGC_CHECK_LEAVE /* `place` is the frame */
} rgc_check_kind;

RGC_API void rgc_slow_check(rgc_thread *t, rgc_check_kind kind, const void *place, const void *object);

#ifdef RGC_CHECKED
#define RGC_CHECK(t, kind, place, object) rgc_slow_check(t, kind, place, object)
#else
#define RGC_CHECK(t, kind, place, object) ((void)(t))
#endif

#define RGC_FAST(t) ((rgc_fast_state *)(void *)(t))
#define RGC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RGC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RGC_HELPER static inline __attribute__((always_inline))

RGC_HELPER uint32_t rgc_fast_reference(const void *address) {
    return (uint32_t)((uintptr_t)address >> RGC_FAST_WORD_SHIFT);
}

RGC_HELPER void *rgc_fast_value_object(const rgc_tagging *tagging, rgc_value value) {
    return (value & tagging->tag_mask) == tagging->tag ? (void *)(uintptr_t)(value & tagging->address_mask)
                                                       : NULL;
}

RGC_HELPER unsigned rgc_fast_flags(const rgc_fast_state *fast, uint32_t reference) {
    return __atomic_load_n(&fast->region_flags[reference >> fast->region_shift], __ATOMIC_RELAXED);
}

RGC_HELPER bool rgc_fast_is_young(rgc_thread *t, const void *field) {
    return rgc_fast_flags(RGC_FAST(t), rgc_fast_reference(field)) & RGC_FAST_YOUNG;
}

#include "rgc/remember_cards.h"
#include "rgc/remember_slots.h"

/* A store's barrier has two steps. This one is for every field, and says whether the field needs the other.
 * A young object never does, as a pause traces it anyway, and no snapshot holds one. */
RGC_HELPER bool rgc_fast_begin_barrier(rgc_thread *t, const void *field) {
    if (RGC_FAST_PARTS & RGC_FAST_CARDS) rgc_fast_mark_card(RGC_FAST(t), field);
    if (RGC_FAST_PARTS & RGC_FAST_SLOTS) return !rgc_fast_is_young(t, field);
    return (RGC_FAST_PARTS & RGC_FAST_SATB) && RGC_UNLIKELY(RGC_FAST(t)->marking) &&
           !rgc_fast_is_young(t, field);
}

/* The second step, for a field of an old object, follows the store and makes at most one call. So nothing is
 * spilled around that call: in a slot that is so seldom written, a reference would go stale and keep garbage
 * under roots=conservative. */
RGC_HELPER void rgc_fast_barrier(rgc_thread *t, const void *field, unsigned kind, uint32_t overwritten,
                                 uint32_t stored) {
    if ((RGC_FAST_PARTS & RGC_FAST_SATB) && RGC_UNLIKELY(RGC_FAST(t)->marking))
        rgc_slow_satb(t, overwritten, field, stored, kind, RGC_FAST_PARTS & RGC_FAST_SLOTS);
    else if ((RGC_FAST_PARTS & RGC_FAST_SLOTS) && rgc_fast_slot_is_new(RGC_FAST(t), overwritten, stored))
        rgc_slow_remember(t, (uintptr_t)field + kind);
}

/* A value may point outside the window, where its bits 3 to 34 would name something else. */
RGC_HELPER uint32_t rgc_fast_value_reference(const rgc_fast_state *fast, rgc_value value) {
    const void *object = rgc_fast_value_object(&fast->tagging, value);
    uintptr_t words = ((uintptr_t)object - fast->window) >> RGC_FAST_WORD_SHIFT;
    return words <= UINT32_MAX ? (uint32_t)words : 0;
}

RGC_HELPER void rgc_fast_value_barrier(rgc_thread *t, rgc_tagged *field, rgc_value overwritten,
                                       rgc_value stored) {
    rgc_fast_barrier(t, field, RGC_FAST_EDGE_VALUE, rgc_fast_value_reference(RGC_FAST(t), overwritten),
                     rgc_fast_value_reference(RGC_FAST(t), stored));
}

/* The size of a built-in array: one word for the header and the length, then the elements, in whole words. */
RGC_HELPER size_t rgc_fast_array_bytes(size_t length, size_t element_bytes) {
    const size_t word = RGC_FAST_WORD_BYTES;
    return (word + length * element_bytes + word - 1) & ~(word - 1);
}

/* The one allocation body. `bytes` is a multiple of RGC_FAST_WORD_BYTES. */
RGC_HELPER void *rgc_fast_new(rgc_thread *t, rgc_type type, size_t bytes, size_t length, bool has_length) {
    RGC_CHECK(t, RGC_CHECK_CALL, NULL, NULL);
    rgc_fast_state *fast = RGC_FAST(t);
    uintptr_t top = fast->top;
    if (RGC_UNLIKELY(length > UINT32_MAX || top + bytes > __atomic_load_n(&fast->limit, __ATOMIC_RELAXED)))
        return rgc_slow_new(t, type, length);
    fast->top = top + bytes;
    uint32_t *object = (uint32_t *)top;
    if (!object) __builtin_unreachable();
    object[0] = type;
    if (has_length) object[1] = (uint32_t)length;
    return object;
}

RGC_INLINE rgc_type rgc_type_of(const void *object) {
    /* Atomic, since rgc_hash on another thread sets other bits of the header. */
    return __atomic_load_n((const uint32_t *)object, __ATOMIC_RELAXED) & RGC_FAST_TYPE_MASK;
}

RGC_INLINE void *rgc_new(rgc_thread *t, rgc_type type) {
    return rgc_fast_new(t, type, (uint32_t)~RGC_FAST(t)->inverted_sizes[type], 0, false);
}

RGC_INLINE rgc_refs *rgc_new_refs(rgc_thread *t, size_t length) {
    return (rgc_refs *)rgc_fast_new(t, RGC_TYPE_REFS, rgc_fast_array_bytes(length, sizeof(rgc_ref)), length,
                                    true);
}

RGC_INLINE rgc_bytes *rgc_new_bytes(rgc_thread *t, size_t length) {
    return (rgc_bytes *)rgc_fast_new(t, RGC_TYPE_BYTES, rgc_fast_array_bytes(length, 1), length, true);
}

RGC_INLINE rgc_values *rgc_new_values(rgc_thread *t, size_t length) {
    return (rgc_values *)rgc_fast_new(t, RGC_TYPE_VALUES, rgc_fast_array_bytes(length, sizeof(rgc_tagged)),
                                      length, true);
}

RGC_HELPER void *rgc_fast_object(rgc_thread *t, uint32_t reference) {
    if (!reference) return NULL;
    void *object = (void *)(RGC_FAST(t)->window + (uintptr_t)reference * RGC_FAST_WORD_BYTES);
    if (!object) __builtin_unreachable(); /* lets the caller's test for NULL merge with ours */
    return object;
}

RGC_INLINE void *rgc_load(rgc_thread *t, const rgc_ref *field) {
    RGC_CHECK(t, RGC_CHECK_LOAD, field, NULL);
    /* Acquire: pairs with the release in rgc_store, so that we see the object's contents. */
    return rgc_fast_object(t, __atomic_load_n(&field->opaque, __ATOMIC_ACQUIRE));
}

/* The collector writes a program's fields only in a pause, which begins inside a call that the compiler
 * cannot see into. So it never races with a plain load, and no loaded value is kept across one. */
RGC_INLINE void *rgc_load_plain(rgc_thread *t, const rgc_ref *field) {
    RGC_CHECK(t, RGC_CHECK_LOAD, field, NULL);
    return rgc_fast_object(t, field->opaque);
}

RGC_INLINE void *rgc_load_nonnull(rgc_thread *t, const rgc_ref *field) {
    RGC_CHECK(t, RGC_CHECK_LOAD_NONNULL, field, NULL);
    if (!field->opaque) __builtin_unreachable();
    return rgc_fast_object(t, field->opaque);
}

RGC_INLINE void rgc_store(rgc_thread *t, rgc_ref *field, void *value) {
    RGC_CHECK(t, RGC_CHECK_STORE, field, value);
    uint32_t stored = rgc_fast_reference(value);
    if (!rgc_fast_begin_barrier(t, field)) {
        __atomic_store_n(&field->opaque, stored, __ATOMIC_RELEASE);
        return;
    }
    uint32_t overwritten = __atomic_load_n(&field->opaque, __ATOMIC_RELAXED);
    __atomic_store_n(&field->opaque, stored, __ATOMIC_RELEASE);
    rgc_fast_barrier(t, field, RGC_FAST_EDGE_REF, overwritten, stored);
}

/* This needs no barrier: the fields of an object that is born old are remembered at birth, or read when its
 * TLAB is retired. */
RGC_INLINE void rgc_init(rgc_thread *t, rgc_ref *field, void *value) {
    RGC_CHECK(t, RGC_CHECK_INIT, field, value);
    field->opaque = rgc_fast_reference(value);
}

RGC_INLINE bool rgc_cas(rgc_thread *t, rgc_ref *field, void *expected, void *desired) {
    RGC_CHECK(t, RGC_CHECK_STORE, field, desired);
    uint32_t overwritten = rgc_fast_reference(expected), stored = rgc_fast_reference(desired);
    if (!__atomic_compare_exchange_n(&field->opaque, &overwritten, stored, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return false;
    if (rgc_fast_begin_barrier(t, field)) rgc_fast_barrier(t, field, RGC_FAST_EDGE_REF, overwritten, stored);
    return true;
}

RGC_INLINE rgc_value rgc_load_value(rgc_thread *t, const rgc_tagged *field) {
    RGC_CHECK(t, RGC_CHECK_LOAD_VALUE, field, NULL);
    return __atomic_load_n(&field->opaque, __ATOMIC_ACQUIRE);
}

RGC_INLINE rgc_value rgc_load_value_plain(rgc_thread *t, const rgc_tagged *field) {
    RGC_CHECK(t, RGC_CHECK_LOAD_VALUE, field, NULL);
    return field->opaque;
}

RGC_INLINE void rgc_store_value(rgc_thread *t, rgc_tagged *field, rgc_value value) {
    RGC_CHECK(t, RGC_CHECK_STORE_VALUE, field, rgc_fast_value_object(&RGC_FAST(t)->tagging, value));
    if (!rgc_fast_begin_barrier(t, field)) {
        __atomic_store_n(&field->opaque, value, __ATOMIC_RELEASE);
        return;
    }
    rgc_value overwritten = __atomic_load_n(&field->opaque, __ATOMIC_RELAXED);
    __atomic_store_n(&field->opaque, value, __ATOMIC_RELEASE);
    rgc_fast_value_barrier(t, field, overwritten, value);
}

RGC_INLINE void rgc_init_value(rgc_thread *t, rgc_tagged *field, rgc_value value) {
    RGC_CHECK(t, RGC_CHECK_INIT_VALUE, field, rgc_fast_value_object(&RGC_FAST(t)->tagging, value));
    field->opaque = value;
}

RGC_INLINE bool rgc_cas_value(rgc_thread *t, rgc_tagged *field, rgc_value expected, rgc_value desired) {
    RGC_CHECK(t, RGC_CHECK_STORE_VALUE, field, rgc_fast_value_object(&RGC_FAST(t)->tagging, desired));
    if (!__atomic_compare_exchange_n(&field->opaque, &expected, desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return false;
    if (rgc_fast_begin_barrier(t, field)) rgc_fast_value_barrier(t, field, expected, desired);
    return true;
}

RGC_INLINE rgc_frame rgc_frame_enter(rgc_thread *t) {
    RGC_CHECK(t, RGC_CHECK_CALL, NULL, NULL);
    rgc_frame frame = {(size_t)RGC_FAST(t)->root_top};
    return frame;
}

RGC_INLINE void rgc_root(rgc_thread *t, void *address_of_local) {
    RGC_CHECK(t, RGC_CHECK_ROOT, address_of_local, *(void **)address_of_local);
    *RGC_FAST(t)->root_top++ = (uintptr_t)address_of_local;
}

RGC_INLINE void rgc_root_value(rgc_thread *t, rgc_value *local) {
    RGC_CHECK(t, RGC_CHECK_ROOT, local, rgc_fast_value_object(&RGC_FAST(t)->tagging, *local));
    *RGC_FAST(t)->root_top++ = (uintptr_t)local + RGC_FAST_ROOT_IS_VALUE;
}

RGC_INLINE void rgc_frame_leave(rgc_thread *t, rgc_frame frame) {
    RGC_CHECK(t, RGC_CHECK_LEAVE, (const void *)frame.opaque, NULL);
    RGC_FAST(t)->root_top = (uintptr_t *)frame.opaque;
}

RGC_INLINE void rgc_poll(rgc_thread *t) {
    RGC_CHECK(t, RGC_CHECK_CALL, NULL, NULL);
    if (RGC_UNLIKELY(__atomic_load_n(&RGC_FAST(t)->limit, __ATOMIC_RELAXED) == 0)) rgc_slow_poll(t);
}

#pragma GCC diagnostic pop

#ifdef __cplusplus
}
#endif

#endif
