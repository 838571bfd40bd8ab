/* The out-of-line halves of the two write barriers, SATB and remembering, which mutators run. Neither moves
 * objects: an overdue pause just arms the poll. */
#include "barriers/choice.h"
#include "runtime/heap.h"
#include "tracing/verify.h"

/* True if it has made an entry. */
ALWAYS_INLINE bool note_overwritten(rgc_thread *t, uint32_t overwritten) {
    reference target = reference_from_number(overwritten);
    if (UNLIKELY(t->world->audits_stores)) store_audit_note_overwritten(parts_of(t), target);
    return LIKELY(t->world->marking) && satb_record(&parts_of(t)->satb, &t->satb, target);
}

/* Does what the inline paths of the heap's barrier would with the true flags, and counts each step. */
NEVER_INLINE static void count_store(rgc_thread *t, uint32_t overwritten, uintptr_t field, uint32_t stored) {
    const heap_parts *parts = parts_of(t);
    const rgc_fast_state truth = {.region_flags = parts->space.view.flags,
                                  .region_shift = (uint8_t)parts->space.view.shift};
    rgc_counts *counts = counts_shard(&heap_of(t)->stores, t);
    const void *place = edge_place(edge_from_entry(field));
    unsigned barrier = parts->config.barrier, target_flags = rgc_fast_flags(&truth, stored);
    if (barrier & RGC_FAST_CARDS) {
        rgc_fast_mark_card(&t->fast, place); /* the store may come from a file with the default barrier */
        ADD_RELAXED(&counts->remembering_runs, 1);
    }
    if (flags_of(&parts->space, place) & REGION_YOUNG) {
        ADD_RELAXED(&counts->young_stores, 1);
        return;
    }
    ADD_RELAXED(target_flags & REGION_YOUNG ? &counts->old_to_young_stores
                : target_flags              ? &counts->old_to_old_stores
                                            : &counts->old_to_null_stores,
                1);
    ADD_RELAXED(&counts->satb_runs, 1);
    if (t->world->marking) ADD_RELAXED(&counts->satb_slow_paths, 1);
    if (note_overwritten(t, overwritten)) ADD_RELAXED(&counts->satb_entries, 1);
    bool has_slots = barrier & RGC_FAST_SLOTS, is_new = rgc_fast_slot_is_new(&truth, overwritten, stored);
    if (has_slots) ADD_RELAXED(&counts->remembering_runs, 1);
    if (has_slots && is_new) ADD_RELAXED(&counts->remembering_slow_paths, 1);
    /* A pause enqueues references after it has gathered the cards, and may then collect again. */
    if (is_new && (has_slots || world_is_stopping(t->world))) rgc_slow_remember(t, field);
}

void rgc_slow_satb(rgc_thread *t, uint32_t overwritten, const void *field, uint32_t stored, unsigned kind,
                   bool remembers_slots) {
    ASSERT_RUNNING(t);
    uintptr_t entry = (uintptr_t)field + kind;
    if (UNLIKELY(t->world->counts_stores)) {
        count_store(t, overwritten, entry, stored);
        return;
    }
    note_overwritten(t, overwritten);
    if (remembers_slots && rgc_fast_slot_is_new(&t->fast, overwritten, stored)) rgc_slow_remember(t, entry);
}

void rgc_slow_remember(rgc_thread *t, uintptr_t field) {
    ASSERT_RUNNING(t);
    if (UNLIKELY(!remember_field(&parts_of(t)->remembering, &t->remembered, edge_from_entry(field))))
        thread_arm_poll(t);
}

/* Code that is loaded beside a heap cannot be refused, and its first store would damage the heap. */
void rgc_slow_declare_barrier(unsigned parts) {
    barrier_declare(parts);
    const rgc_heap *heap = heaps_first();
    if (heap && parts != RGC_FAST_DEFAULT_BARRIER && parts != heap->gc.parts.config.barrier)
        report_fault(
            &heap->gc.parts,
            "code with the barrier '%s' has been loaded beside a heap with the barrier '%s': give all "
            "files one RGC_BARRIER",
            barrier_name(parts), barrier_name(heap->gc.parts.config.barrier));
}
