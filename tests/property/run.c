#include "tests/property/run.h"

#include <stdlib.h>

#include "runtime/heap.h"
#include "tests/property/audit.h"
#include "tests/property/footprint.h"
#include "tests/property/steps.h"
#include "tests/support/chosen_barrier.h"

enum { MAX_STEP_KINDS = 48, MEAN_STEPS_PER_VISIT = 1000 };

/* Runs differ in their mix of steps, since some faults show only while certain steps are rare. */
typedef struct {
    step steps[MAX_STEP_KINDS];
    size_t count, total_weight;
} step_mix;

typedef struct {
    actor actor;
    const step_mix *mix;
    pthread_t thread;
} player;

static void add_steps(step_mix *mix, dice *d, const step *steps) {
    for (; steps->take; steps++) {
        unsigned weight = steps->weight * (steps == graph_steps ? 2 : PICK(d, 0, 1, 2, 2, 2, 6));
        mix->steps[mix->count++] = (step){steps->take, weight};
        mix->total_weight += weight;
    }
}

static void take_step(actor *a, const step_mix *mix) {
    const step *chosen = mix->steps;
    for (size_t left = below(&a->dice, mix->total_weight); left >= chosen->weight; chosen++)
        left -= chosen->weight;
    chosen->take(a);
}

/* The thread comes and goes, and may end while it is attached. */
static void *play(void *argument) {
    player *self = argument;
    actor own = self->actor, *a = &own;
    for (size_t left = a->model->plan.steps_per_round / a->model->plan.threads; left;) {
        if (!actor_attach(a)) continue;
        do take_step(a, self->mix);
        while (--left && !one_in(&a->dice, MEAN_STEPS_PER_VISIT));
        if (left || one_in(&a->dice, 2)) rgc_detach(a->t);
    }
    return NULL;
}

static void play_round(actor *leader, const step_mix *mix) {
    player players[MAX_THREADS];
    size_t count = leader->model->plan.threads;
    rgc_safe_region_enter(leader->t);
    for (player *each = players; each < players + count; each++) {
        *each = (player){.actor = {leader->model, .dice = {roll(&leader->dice)}}, .mix = mix};
        REQUIRE(pthread_create(&each->thread, NULL, play, each) == 0, "no thread for the test");
    }
    for (size_t i = 0; i < count; i++) pthread_join(players[i].thread, NULL);
    rgc_safe_region_leave(leader->t);
}

/* Lays out fields from `offset` on. The size is aligned for the values of a tail, or of a next element. */
static shape any_fields(dice *d, rgc_tail tail, size_t offset, size_t words, size_t gap_bytes) {
    shape form = {.tail = tail};
    bool is_element = offset == 0;
    for (bool has_values = one_in(d, 3); words--; offset += 4 + gap_bytes) {
        if (has_values && offset % 8 == 0 && one_in(d, 2))
            form.values[form.value_count++] = offset, offset += 4;
        else if (one_in(d, 2))
            form.refs[form.ref_count++] = offset;
        else
            form.raws[form.raw_count++] = offset;
    }
    form.fixed_bytes =
        tail >= RGC_TAIL_VALUES || (is_element && form.value_count) ? align_up(offset, 8) : offset;
    return form;
}

static shape any_shape(dice *d, shape *element, size_t words, size_t gap_bytes) {
    rgc_tail tail = one_in(d, 2) ? PICK(d, RGC_TAIL_BYTES, RGC_TAIL_REFS, RGC_TAIL_VALUES, RGC_TAIL_STRUCTS,
                                        RGC_TAIL_STRUCTS)
                                 : 0;
    shape form = any_fields(d, tail, tail ? sizeof(rgc_refs) : sizeof(rgc_header), words, gap_bytes);
    if (tail != RGC_TAIL_STRUCTS) return form;
    *element = any_fields(d, RGC_TAIL_NONE, 0, PICK(d, 1, 2, 3, 3, 5, 11, MAX_FIXED_WORDS), 0);
    element->described = describe_shape(element);
    form.element = element;
    return form;
}

static void define_shapes(model *m, dice *d) {
    shape *form = m->shapes;
    *form++ = (shape){RGC_TYPE_REFS, sizeof(rgc_refs), .tail = RGC_TAIL_REFS};
    *form++ = (shape){RGC_TYPE_BYTES, sizeof(rgc_bytes), .tail = RGC_TAIL_BYTES};
    *form++ = (shape){RGC_TYPE_VALUES, sizeof(rgc_values), .tail = RGC_TAIL_VALUES};
    for (bool has_destructors = one_in(d, 2); form < m->shapes + SHAPE_COUNT; form++) {
        shape *element = &m->elements[form - m->shapes];
        bool is_huge = form == &m->shapes[SHAPE_COUNT - 1];
        *form = is_huge ? any_shape(d, element, 40, PICK(d, 64, 512, 2048))
                        : any_shape(d, element, PICK(d, 0, 1, 2, 3, 3, 4, 5, 7, 12, MAX_FIXED_WORDS), 0);
        if (form == &m->shapes[PAIR_SHAPE])
            *form = (shape){.fixed_bytes = 16, .ref_count = 2, .raw_count = 1, .refs = {4, 8}, .raws = {12}};
        rgc_shape described = describe_shape(form);
        form->type = rgc_type_define_shape(m->heap, &described);
        REQUIRE(form->type, "%s", rgc_last_error());
        form->has_destructor = has_destructors && form->raw_count && one_in(d, 3);
        m->destructors[form - m->shapes] = (destructor_context){m, form};
        set_destructor(m, form, form->type);
    }
}

static void add_roots(actor *a, bool has_features) {
    model *m = a->model;
    REQUIRE(rgc_global_add(a->t, &m->table.object) && rgc_global_add(a->t, &m->board) &&
                rgc_global_add(a->t, &m->scratch) && rgc_global_add(a->t, &m->queue),
            "%s", rgc_last_error());
    size_t length = m->plan.heap_bytes / PICK(&a->dice, 256, 1024, 8192);
    m->table = adopt(m, rgc_new_refs(a->t, length), m->shapes, length);
    m->board = rgc_new_refs(a->t, BOARD_LENGTH);
    m->scratch = rgc_new_refs(a->t, SCRATCH_LENGTH);
    m->queue = rgc_queue_new(a->t);
    REQUIRE(m->table.object && m->board && m->scratch && m->queue, "%s", rgc_last_error());
    size_t holds =
        has_features ? PICK(&a->dice, BY_PIN, BY_VISIT_OF_COPY) : PICK(&a->dice, BY_VISIT, BY_HANDLE);
    if (m->plan.reads_words && (!m->plan.has_conservative_stacks || one_in(&a->dice, 4))) holds = HOLD_COUNT;
    bool mostly_pins = holds > BY_PIN && one_in(&a->dice, 2); /* so that they hold most regions */
    for (shared_root *root = m->roots; root < m->roots + ROOT_COUNT; root++) {
        root->hold = mostly_pins && !one_in(&a->dice, 4) ? BY_PIN : below(&a->dice, holds);
        root->range = (rgc_range){&root->value, &root->value + 1, {0}};
        if (root->hold == BY_RANGE || root->hold == BY_PARKED_RANGE) rgc_range_add(a->t, &root->range);
        if (root->hold == BY_PARKED_RANGE) rgc_range_park(a->t, &root->range);
    }
    REQUIRE(holds == BY_VISIT || rgc_root_callback_add(a->t, visit_shared_roots, m), "%s", rgc_last_error());
}

static void count_event(const rgc_event *event, void *context) {
    if (event->kind != RGC_EVENT_COLLECTION) return;
    const rgc_collection_event *collection = &event->collection;
    coverage *seen = context;
    seen->pauses[collection->kind]++;
    seen->promoted_in_place += collection->promoted_in_place && !collection->phase_ns[RGC_PHASE_UNDO];
    seen->undone += collection->phase_ns[RGC_PHASE_UNDO] != 0;
    seen->failed_evacuations += collection->evacuation_failed;
    seen->shared_pauses += collection->workers > 1 && collection->kind != RGC_PAUSE_FULL;
    seen->references_cleared += collection->references_cleared;
    seen->types_unloaded += collection->types_unloaded;
}

static void inject_faults(const scenario *plan, bool on) {
    for (injection fault = 0; fault < INJECT_COUNT; fault++)
        inject_set(fault, on ? plan->fault_periods[fault] : 0);
}

static model *model_new(const scenario *plan, coverage *seen) {
    model *m = calloc(1, sizeof *m);
    REQUIRE(m && (m->shadows = malloc(MAX_SHADOWS * sizeof(shadow *))), "no memory for the model");
    m->plan = *plan;
    choose_barrier(barrier_names[plan->barrier]);
    m->heap = rgc_heap_create(plan->options);
    REQUIRE(m->heap && rgc_tagging_set(m->heap, plan->tagging), "%s", rgc_last_error());
    rgc_on_event(m->heap, count_event, seen);
    make_strings(m);
    return m;
}

static void model_free(model *m) {
    rgc_heap_destroy(m->heap);
    for (size_t id = 0; id < m->shadow_count; id++) check_destroyed(m->shadows[id]);
    for (size_t id = 0; id < m->shadow_count; id++) free(m->shadows[id]);
    for (size_t i = 0; i < FIBER_COUNT; i++) free(m->fibers[i].stack);
    free(m->shadows);
    free(m);
}

void run_scenario(const scenario *plan, coverage *seen) {
    actor leader = {model_new(plan, seen), .dice = plan->rest};
    dice *d = &leader.dice;
    bool has_features = !one_in(d, 3);
    step_mix mix = {0};
    add_steps(&mix, d, graph_steps);
    if (has_features) add_steps(&mix, d, feature_steps);
    add_steps(&mix, d, fiber_steps);
    add_steps(&mix, d, shape_steps);
    add_steps(&mix, d, word_steps);
    if (plan->repeats) add_steps(&mix, d, pattern_steps);
    define_shapes(leader.model, d);
    REQUIRE(actor_attach(&leader), "%s", rgc_last_error());
    add_roots(&leader, has_features);

    for (unsigned round = 1; round <= plan->rounds; round++) {
        inject_faults(plan, true);
        play_round(&leader, &mix);
        check_metadata(leader.model, "after a round");
        REQUIRE(!plan->has_no_young || !leader.model->heap->gc.parts.young.regions, "a region is young");
        leader.model->most_anchors = leader.model->anchors;
        seen->extent_bytes += bytes_put_in_extents(leader.model);
        audit_reachable(&leader);
        if (round < plan->rounds && !one_in(d, 8)) continue;
        inject_faults(plan, false);
        audit_exactly(&leader, PICK(d, RGC_CONCURRENT, RGC_FULL));
    }
    if (one_in(d, 2)) play_round(&leader, &mix); /* so that the heap is destroyed in any state */

    seen->barrier_runs[plan->barrier]++;
    seen->runs_without_young += plan->has_no_young;
    seen->counted_stores += rgc_heap_stats(leader.model->heap).counts.satb_runs;
    seen->refusals += leader.model->refusals;
    for (size_t id = 0; id < leader.model->shadow_count; id++)
        seen->destroyed += LOAD_RELAXED(&leader.model->shadows[id]->destroyed);
    seen->conservative_runs += plan->has_conservative_stacks;
    seen->tight_audits += leader.model->tight_audits;
    seen->fixed_objects += leader.model->fixed_objects;
    seen->bases_found += leader.model->bases_found;
    seen->visited_roots += leader.model->visited_roots;
    seen->objects += leader.model->shadow_count;
    model_free(leader.model);
    for (injection fault = 0; fault < INJECT_COUNT; fault++) seen->strikes[fault] += inject_strikes(fault);
}
