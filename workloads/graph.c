/* A mutable graph with cycles and no locality: it is walked and rewired, and vertices are replaced. A
 * replaced vertex loses its edges, and lives on for as long as some edge leads to it. */
#include "workloads/mutator.h"

enum { VERTICES = 400000, DEGREE = 4, WALK_HOPS = 3 };

typedef struct {
    rgc_header header;
    rgc_ref edges; /* NULL once it has been replaced */
    uint64_t name, seal;
} vertex;

static rgc_type vertex_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    (void)t, (void)settings;
    vertex_type = DEFINE_TYPE(heap, vertex, offsetof(vertex, edges));
}

static vertex *vertex_new(rgc_thread *t, uint64_t name) {
    rgc_refs *edges = need(rgc_new_refs(t, DEGREE));
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &edges);
    vertex *fresh = need(rgc_new(t, vertex_type));
    fresh->name = name;
    fresh->seal = random_mix(name);
    rgc_init(t, &fresh->edges, edges);
    rgc_frame_leave(t, frame);
    return fresh;
}

static inline vertex *any_vertex(rgc_thread *t, random_source *random, const rgc_refs *all) {
    return rgc_load(t, &all->at[random_below(random, all->length)]);
}

static inline void connect_at_random(rgc_thread *t, random_source *random, const rgc_refs *all,
                                     const vertex *from) {
    rgc_refs *edges = rgc_load(t, &from->edges);
    for (int e = 0; e < DEGREE; e++) rgc_store(t, &edges->at[e], any_vertex(t, random, all));
}

/* Returns the last edge that it took. */
static inline rgc_ref *walk(rgc_thread *t, random_source *random, const vertex *at, uint64_t *check) {
    rgc_ref *taken = NULL;
    rgc_refs *edges;
    for (int hop = 0; hop < WALK_HOPS && (edges = rgc_load(t, &at->edges)); hop++) {
        taken = &edges->at[random_below(random, DEGREE)];
        at = rgc_load(t, taken);
        EXPECT(at->seal == random_mix(at->name), "an edge leads to no vertex");
        *check = fold(*check, at->name);
    }
    EXPECT(taken, "a vertex has lost its edges");
    return taken;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint32_t count = live_count(m->settings, VERTICES);
    rgc_refs *all = need(rgc_new_refs(t, count));
    rgc_root(t, &all);
    for (uint32_t i = 0; i < count; i++) {
        vertex *fresh = vertex_new(t, i);
        rgc_store(t, &all->at[i], fresh);
        mutator_progress(m, 4);
    }
    for (uint32_t i = 0; i < count; i++) {
        connect_at_random(t, &random, all, rgc_load(t, &all->at[i]));
        mutator_poll(m, 32);
    }

    uint64_t check = 0;
    for (uint64_t step = 0; step < m->steps; step++) {
        vertex *fresh = vertex_new(t, count + step);
        connect_at_random(t, &random, all, fresh);
        rgc_store(t, walk(t, &random, any_vertex(t, &random, all), &check), fresh);
        rgc_ref *slot = &all->at[random_below(&random, count)];
        rgc_store(t, &((vertex *)rgc_load(t, slot))->edges, NULL);
        rgc_store(t, slot, fresh);
        mutator_progress(m, 128);
    }
    mutator_finish(m);
    return check;
}

const workload graph_workload = {.name = "graph",
                                 .summary = "a mutable graph with cycles and no locality",
                                 .heap_bytes = 192 << 20,
                                 .live_bytes = 30 << 20,
                                 .steps = 1.5e6,
                                 .has_java_twin = true,
                                 .prepare = prepare,
                                 .run = run};
