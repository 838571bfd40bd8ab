/* The read barrier of weak fields, which mutators run; see weak.h. */
#include "tracing/weak.h"

#include "regions/marks.h"

static bool finalizers_may_mark(const heap_parts *parts, weak_phase phase) {
    return (phase == BEFORE_FINALIZER_MARKING || phase == IN_FINALIZER_MARKING) &&
           LOAD_RELAXED(&parts->anchors.has_finalizers);
}

bool weak_reads_may_be_undecided(const heap_parts *parts) {
    return finalizers_may_mark(parts, parts->weak.phase);
}

/* Acquire: pairs with weak_enter_phase, so that once processing is over we see the cleared field. */
static weak_phase current_phase(const weak_state *weak) {
    return atomic_load_explicit(&weak->phase, memory_order_acquire);
}

/* A field that `outlasts_finalizers` is decided in step 4 of references.h. If `*was_unmarked`, the object is
 * being marked only for a finaliser, and the answer must wait: its children may still be unmarked, and the
 * SATB barrier is off. */
static weak_answer decide(heap_parts *parts, const void *field, bool outlasts_finalizers,
                          const bool *was_unmarked) {
    weak_state *weak = &parts->weak;
    spin_lock *held = NULL;
    weak_phase phase = current_phase(weak);
    if (phase != FIELDS_ARE_EXACT) {
        held = &weak->verdict_locks[mix64((uintptr_t)field) % VERDICT_LOCKS].lock;
        spin_acquire(held);
        phase = current_phase(weak); /* no later phase's work begins while we hold the lock */
    }
    reference target = reference_load_acquire(field);
    weak_verdict verdict = reference_is_null(target) ? WEAK_DEAD : WEAK_ALIVE;
    if (phase != FIELDS_ARE_EXACT && !survives_marking(&parts->space, target))
        verdict = outlasts_finalizers && finalizers_may_mark(parts, phase) ? WEAK_UNDECIDED : WEAK_DEAD;
    else if (phase == IN_FINALIZER_MARKING && was_unmarked && LOAD_RELAXED(was_unmarked))
        verdict = WEAK_UNDECIDED;
    if (held) spin_release(held);
    return (weak_answer){verdict, verdict == WEAK_ALIVE ? target : NULL_REFERENCE};
}

weak_answer weak_peek_referent(heap_parts *parts, const char *weak_ref) {
    return decide(parts, referent_field(weak_ref), has_strength(weak_ref, RGC_PHANTOM), NULL);
}

weak_answer weak_read_referent(heap_parts *parts, rgc_thread *t, char *weak_ref) {
    ASSERT_RUNNING(t);
    weak_answer answer = decide(parts, referent_field(weak_ref), false, NULL);
    uint32_t *read_in = &((reference_object *)weak_ref)->read_in, marking = parts->marking.number;
    t->satb.read_weakly_in = marking;
    if (t->world->marking && flags_at(&parts->space.view, answer.target) & REGION_SNAPSHOT &&
        LOAD_RELAXED(read_in) != marking) {
        STORE_RELAXED(read_in, marking);
        satb_record_revived(&parts->satb, &t->satb, answer.target);
    }
    return answer;
}

weak_answer weak_read_anchor(heap_parts *parts, rgc_thread *t, const anchor *weak_anchor) {
    ASSERT_RUNNING(t);
    weak_answer answer = decide(parts, &weak_anchor->object, true, &weak_anchor->was_unmarked);
    if (t->world->marking) satb_record(&parts->satb, &t->satb, answer.target);
    return answer;
}

void weak_enter_phase(heap_parts *parts, weak_phase phase) {
    atomic_store_explicit(&parts->weak.phase, phase, memory_order_release);
    for (size_t i = 0; i < VERDICT_LOCKS; i++) {
        spin_acquire(&parts->weak.verdict_locks[i].lock);
        spin_release(&parts->weak.verdict_locks[i].lock);
    }
}
