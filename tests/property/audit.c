#include "tests/property/audit.h"

#include <stdlib.h>
#include <string.h>

#include "regions/object.h"
#include "tests/property/steps.h"
#include "tests/support/herd.h"

typedef struct {
    actor *actor;
    bool is_exact;
    size_t bytes;
    shadow **reached; /* in order; those from `scanned` on are still to be looked into */
    size_t count, scanned;
} audit;

static bool is_reached(const audit *walk, const shadow *of) {
    return of->audit == walk->actor->model->audits;
}

static pair as_reached(shadow *of) {
    return (pair){of->audited_at, of};
}

static void reach(audit *walk, pair found) {
    if (!found.object) return;
    if (is_reached(walk, found.shadow)) {
        REQUIRE(found.shadow->audited_at == found.object, "object %u is both at %p and at %p",
                found.shadow->id, found.shadow->audited_at, found.object);
        return;
    }
    found.shadow->audit = walk->actor->model->audits;
    found.shadow->audited_at = found.object;
    walk->bytes += shadow_bytes(found.shadow);
    if (found.shadow->hash || found.shadow->home) walk->bytes += hash_word_bytes(*header_of(found.object));
    walk->reached[walk->count++] = found.shadow;
}

static void scan_types(audit *walk, pair at) {
    actor *a = walk->actor;
    shadow *of = at.shadow;
    if (of->keeper) {
        void *keeper = of->defined_type ? rgc_load(a->t, &((rgc_type_object *)at.object)->loader)
                                        : rgc_type_object_of(a->t, of->type);
        reach(walk, recognize_live(a->model, keeper, of->keeper));
    }
    for (shadow *type = of->types; type; type = type->sibling)
        reach(walk, recognize_live(a->model, rgc_type_object_of(a->t, type->defined_type), type));
}

static void scan(audit *walk, pair at) {
    actor *a = walk->actor;
    check_raw(at);
    if (at.shadow->hash) check_hash(a, at);
    scan_types(walk, at);
    for (size_t i = field_count(at.shadow); i--;) {
        pair found = field_load(a, at, i);
        if (found.object && !walk->is_exact && walk->bytes > a->model->plan.live_budget_bytes &&
            !is_reached(walk, found.shadow))
            field_store(a, at, i, (pair){0}, BY_STORE);
        else
            reach(walk, found);
    }
}

/* An exact audit follows only what must have kept its object through the collection. */
static void scan_holder(audit *walk, pair holder) {
    pair value, referent = read_holder(walk->actor, holder, &value);
    if (!walk->is_exact || holder.shadow->strength == RGC_SOFT) reach(walk, referent);
    if (!referent.object || !is_reached(walk, referent.shadow)) return;
    reach(walk, referent);
    reach(walk, value);
}

static audit walk_graph(actor *a, bool is_exact) {
    model *m = a->model;
    audit walk = {a, is_exact, .reached = malloc(m->shadow_count * sizeof(shadow *))};
    REQUIRE(walk.reached, "no memory for an audit");
    m->audits++;
    reach(&walk, recognize(m->table.object, m->table.shadow));
    for (size_t i = 0; i < ROOT_COUNT; i++) reach(&walk, root_load(a, &m->roots[i]));
    for (const fiber *each = m->fibers; each < m->fibers + FIBER_COUNT; each++)
        for (size_t i = fiber_depth(each); i--;) reach(&walk, fiber_load(m, each, i));
    for (size_t i = 0; i < BOARD_LENGTH; i++) reach(&walk, identify(m, rgc_load(a->t, &m->board->at[i])));
    while (walk.scanned < walk.count) {
        while (walk.scanned < walk.count) scan(&walk, as_reached(walk.reached[walk.scanned++]));
        for (size_t i = 0; i < walk.scanned; i++)
            if (walk.reached[i]->referent) scan_holder(&walk, as_reached(walk.reached[i]));
    }
    return walk;
}

void audit_reachable(actor *a) {
    free(walk_graph(a, false).reached);
}

static void check_the_dead_were_found(const audit *walk, const shadow *of) {
    bool reached = is_reached(walk, of);
    REQUIRE(reached || !of->has_finalizer || of->finalized, "object %u was never finalised", of->id);
    if (!reached) check_destroyed(of);
    if (!reached || !of->referent) return;
    bool is_gone = of->cleared || !is_reached(walk, of->referent);
    REQUIRE(!is_gone || of->cleared || of->strength == RGC_PHANTOM, "holder %u keeps a dead referent",
            of->id);
    REQUIRE(!is_gone || !of->has_queue || of->dequeued, "reference %u was never queued", of->id);
}

void audit_exactly(actor *a, rgc_collection kind) {
    model *m = a->model;
    do {
        memset(a->locals, 0, sizeof a->locals);
        wipe_stack();
        rgc_collect(a->t, kind);
    } while (attend_to_the_dead(a));
    size_t live_bytes = rgc_heap_stats(m->heap).live_bytes;

    audit walk = walk_graph(a, true);
    for (size_t id = 0; !m->plan.reads_words && id < m->shadow_count; id++)
        check_the_dead_were_found(&walk, m->shadows[id]);
    size_t expected = walk.bytes + 2 * sizeof(rgc_refs) + (BOARD_LENGTH + SCRATCH_LENGTH) * sizeof(rgc_ref) +
                      align_up(sizeof(queue_object), 8);
    m->tight_audits += m->plan.has_conservative_stacks && live_bytes == expected;
    REQUIRE(m->plan.reads_words ? live_bytes >= expected : live_bytes == expected,
            "a %s collection left %zu bytes, but %zu are reachable", kind == RGC_FULL ? "full" : "concurrent",
            live_bytes, expected);
    free(walk.reached);
}
