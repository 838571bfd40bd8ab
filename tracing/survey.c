/* The walk of the heap behind the census and the path to an object; see survey.h. */
#include "tracing/survey.h"

#include "base/error.h"
#include "base/memory.h"
#include "regions/marks.h"
#include "tracing/ambiguous.h"
#include "tracing/references.h"

enum {
    VIA_LOCAL = ROOT_LOCAL,
    VIA_GLOBAL = ROOT_GLOBAL,
    VIA_RANGE = ROOT_RANGE,
    VIA_CALLBACK = ROOT_CALLBACK,
    VIA_STACK = ROOT_STACK,
    VIA_HANDLE,
    VIA_PIN,
    VIA_MONITOR,
    VIA_FINALIZER,
    VIA_PERMANENT_TYPE,
    VIA_FIELD,
    VIA_SOFT_REFERENCE,
    VIA_EPHEMERON,
    VIA_TYPE
};

const char *survey_via(const survey_step *step) {
    static const char *const names[] = {[VIA_LOCAL] = "local",
                                        [VIA_GLOBAL] = "global",
                                        [VIA_RANGE] = "range",
                                        [VIA_CALLBACK] = "callback",
                                        [VIA_STACK] = "stack",
                                        [VIA_HANDLE] = "handle",
                                        [VIA_PIN] = "pin",
                                        [VIA_MONITOR] = "monitor",
                                        [VIA_FINALIZER] = "finalizer",
                                        [VIA_PERMANENT_TYPE] = "permanent type",
                                        [VIA_FIELD] = "field",
                                        [VIA_SOFT_REFERENCE] = "soft reference",
                                        [VIA_EPHEMERON] = "ephemeron",
                                        [VIA_TYPE] = "type"};
    return names[step->via];
}

typedef struct {
    survey *walk;
    const object_space *space;
    void *const *sought;
    bool found, is_on_a_stack;
    size_t scanning;       /* the step whose fields are being followed */
    waiting_table waiting; /* holds the index of an ephemeron's step, plus one, in place of the ephemeron */
} walker;

bool survey_has_reached(const survey *surveying, reference target) {
    const object_space *space = &surveying->parts->space;
    return bit_is_set(surveying->reached, word_index(space, object_at(&space->view, target)));
}

static void reach(walker *walking, reference target, size_t parent, size_t offset, unsigned via) {
    if (reference_is_null(target) || walking->found || survey_has_reached(walking->walk, target)) return;
    char *object = object_at(&walking->space->view, target);
    bit_flip(walking->walk->reached, word_index(walking->space, object));
    walking->walk->steps[walking->walk->count++] =
        (survey_step){target, (uint32_t)parent, (uint32_t)(offset / sizeof(rgc_ref)), (uint8_t)via};
    walking->found = object == *walking->sought;
}

static char *object_of(const walker *walking, size_t step) {
    return object_at(&walking->space->view, walking->walk->steps[step].object);
}

static void reach_through(walker *walking, size_t parent, edge at, unsigned via) {
    reach(walking, edge_target(walking->space, at), parent,
          (size_t)((char *)edge_place(at) - object_of(walking, parent)), via);
}

static void reach_field(void *context, edge at) {
    walker *walking = context;
    reach_through(walking, walking->scanning, at, VIA_FIELD);
}

static void reach_roots(void *context, root_kind kind, const edge *edges, size_t count) {
    walker *walking = context;
    for (size_t i = 0; i < count; i++)
        if (edge_place(edges[i]) != walking->sought)
            reach(walking, edge_target(walking->space, edges[i]), walking->walk->count, 0, kind);
}

/* The stack of whoever asks holds the object, so that path is the answer only if there is no other. */
static void reach_ambiguous(void *context, root_kind kind, char *object) {
    walker *walking = context;
    if (kind == ROOT_STACK && object == *walking->sought)
        walking->is_on_a_stack = true;
    else
        reach(walking, reference_to(object), walking->walk->count, 0, kind);
}

static unsigned via_anchor(const anchor *root_anchor) {
    switch (root_anchor->role) {
    case ROLE_HANDLE: return VIA_HANDLE;
    case ROLE_IDENTITY: return root_anchor->pinned ? VIA_PIN : VIA_MONITOR;
    case ROLE_FINALIZER: return VIA_FINALIZER;
    default: return VIA_PERMANENT_TYPE;
    }
}

static void reach_anchored(walker *walking) {
    for (size_t i = 0; i < walking->space->accessible; i++) {
        LIST_EACH(link, &walking->space->regions[i].anchors) {
            const anchor *held = anchor_of(link);
            if (held->strength == ANCHOR_STRONG)
                reach(walking, held->object, walking->walk->count, 0, via_anchor(held));
        }
    }
}

static void reach_value(walker *walking, size_t ephemeron_step) {
    reach_through(walking, ephemeron_step, ephemeron_value_edge(object_of(walking, ephemeron_step)),
                  VIA_EPHEMERON);
}

static bool scan_weak_ref(walker *walking, const char *weak_ref) {
    heap_parts *parts = walking->walk->parts;
    reference referent = referent_of(weak_ref);
    visit_queue_fields(weak_ref, reach_field, walking);
    if (reference_is_null(referent) ||
        (parts->weak.phase != FIELDS_ARE_EXACT && !survives_marking(walking->space, referent)))
        return true;
    if (has_strength(weak_ref, RGC_SOFT))
        reach_through(walking, walking->scanning, ref_edge(referent_field(weak_ref)), VIA_SOFT_REFERENCE);
    if (rgc_type_of(weak_ref) != RGC_TYPE_EPHEMERON) return true;
    if (!survey_has_reached(walking->walk, referent))
        return waiting_add(&walking->waiting, &parts->meta, referent,
                           reference_from_number((uint32_t)walking->scanning + 1));
    reach_value(walking, walking->scanning);
    return true;
}

static bool scan(walker *walking) {
    const char *object = object_of(walking, walking->scanning);
    waiting_wake(&walking->waiting, reference_to(object));
    for (reference ready; !reference_is_null(ready = waiting_take_ready(&walking->waiting));)
        reach_value(walking, reference_number(ready) - 1);
    if (is_weak_ref(rgc_type_of(object))) return scan_weak_ref(walking, object);
    const type_entry *type = type_of(&walking->space->types, object);
    visit_fields(type, object, reach_field, walking);
    if (type->details->object) reach(walking, *type->details->object, walking->scanning, 0, VIA_TYPE);
    return true;
}

bool survey_run(survey *surveying, heap_parts *parts, void *const *sought) {
    ASSERT_ALONE_IN_PAUSE();
    /* Enough for a heap of the smallest objects; only the pages that are used are committed. */
    size_t words = align_up(parts->space.accessible * parts->space.region_bytes / WORD_BYTES + 1, 64);
    *surveying = (survey){.parts = parts, .mapped_bytes = words / 8 + words * sizeof(survey_step)};
    surveying->reached = memory_map_table(surveying->mapped_bytes);
    if (!surveying->reached) return fail("out of memory for a walk of the heap");
    surveying->steps = (survey_step *)(surveying->reached + words / 64);

    walker walking = {.walk = surveying, .space = &parts->space, .sought = sought};
    roots_visit(&parts->roots, &parts->world, ALL_ROOTS, &(job_tickets){&(size_t){0}, 0, 0}, reach_roots,
                &walking);
    reach_anchored(&walking);
    ambiguous_roots_visit(parts, REGION_OLD | REGION_YOUNG, reach_ambiguous, &walking);
    bool has_memory = true;
    for (; has_memory && !walking.found && walking.scanning < surveying->count; walking.scanning++)
        has_memory = scan(&walking);
    if (walking.is_on_a_stack) reach(&walking, reference_to(*sought), surveying->count, 0, VIA_STACK);
    waiting_clear(&walking.waiting, &parts->meta);
    return has_memory || fail("out of memory for the ephemerons of a walk of the heap");
}

void survey_end(survey *surveying) {
    if (surveying->reached) memory_unmap_table(surveying->reached, surveying->mapped_bytes);
}
