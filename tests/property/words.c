/* The steps that deal in addresses other than an object's own, and the callback that visits shared roots. */
#include "runtime/heap.h"
#include "tests/property/steps.h"

static char *any_byte_of(actor *a, pair of) {
    return (char *)of.object + below(&a->dice, shadow_bytes(of.shadow));
}

static void find_base(actor *a) {
    pair sought = *any_local(a);
    if (!sought.object) return;
    const char *inside = any_byte_of(a, sought);
    void *found = rgc_base_of(a->t, inside);
    REQUIRE(found == sought.object, "the base of %p is %p, not %p", inside, sought.object, found);
    a->model->bases_found++;
}

static uint64_t any_word_for(actor *a, pair of) {
    uint64_t compressed = rgc_fast_reference(of.object), noise = (uint32_t)roll(&a->dice);
    return PICK(&a->dice, (uintptr_t)any_byte_of(a, of), (uintptr_t)of.object + unpadded_bytes(of.shadow),
                box(a->model, of.object), compressed | noise << 32, compressed << 32 | noise);
}

/* A word for an object first waits outside the stack, so it may come back after the object has died. */
static void drop_litter(actor *a) {
    const object_space *space = &a->model->heap->gc.parts.space;
    pair near = *any_local(a);
    uint64_t anywhere = (uintptr_t)space->start + below(&a->dice, space_bytes(space));
    uint64_t stale = atomic_exchange(&a->model->old_words[below(&a->dice, OLD_WORD_COUNT)],
                                     near.object ? any_word_for(a, near) : 0);
    a->litter[below(&a->dice, LITTER_COUNT)] = PICK(&a->dice, roll(&a->dice), anywhere, stale, stale);
}

/* The object's address is hidden while one word stands for it. */
static void hold_by_a_word(actor *a) {
    pair *local = any_local(a);
    if (!local->object || !a->model->plan.has_conservative_stacks) return;
    volatile uint64_t word = any_word_for(a, *local), hidden = ~(uintptr_t)local->object;
    shadow *of = local->shadow;
    *local = (pair){0};
    keep(a, make_object(a, a->model->shapes, a->model->shapes->type, NULL));
    if (one_in(&a->dice, 100)) rgc_collect(a->t, RGC_YOUNG);
    *local = recognize_live(a->model, (void *)~hidden, of);
    check_raw(*local);
    (void)word;
}

const step word_steps[] = {{find_base, 30}, {drop_litter, 20}, {hold_by_a_word, 20}, {NULL, 0}};

void visit_shared_roots(rgc_visitor *visitor, void *context) {
    model *m = context;
    for (shared_root *root = m->roots; root < m->roots + ROOT_COUNT; root++) {
        if (!is_visited(root->hold)) continue; /* another worker may be updating it */
        void *copy = root->held.object;
        if (root->hold == BY_VISIT) rgc_visit(visitor, &root->held.object);
        if (root->hold == BY_VISIT_OF_VALUE) rgc_visit_values(visitor, &root->value, 1);
        if (root->hold == BY_VISIT_OF_COPY) rgc_visit(visitor, &copy);
        if (root->hold == BY_VISIT_OF_WORD)
            rgc_visit_conservatively(visitor, &root->value, sizeof root->value);
        if (copy) m->visited_roots++;
    }
}
