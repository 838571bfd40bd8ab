/* A persistent balanced tree, as functional languages have: an update copies the path to its key, and some
 * old versions stay alive. The tree is a treap whose priorities are hashes of the keys. */
#include "workloads/mutator.h"

enum { KEYS = 200000, SNAPSHOTS = 16, UPDATES_BETWEEN_SNAPSHOTS = 1024 };

typedef struct {
    rgc_header header;
    rgc_ref child[2]; /* lower keys, higher keys */
    uint32_t key;
    uint64_t value;
} treap;

static rgc_type treap_type;

static void prepare(rgc_heap *heap, rgc_thread *t, const workload_settings *settings) {
    (void)t, (void)settings;
    treap_type = DEFINE_TYPE(heap, treap, offsetof(treap, child[0]), offsetof(treap, child[1]));
}

/* `near` becomes the child on `side`, and `far` the other. */
static treap *treap_new(rgc_thread *t, uint32_t key, uint64_t value, bool side, treap *near, treap *far) {
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &near);
    rgc_root(t, &far);
    treap *fresh = need(rgc_new(t, treap_type));
    fresh->key = key;
    fresh->value = value;
    rgc_init(t, &fresh->child[side], near);
    rgc_init(t, &fresh->child[!side], far);
    rgc_frame_leave(t, frame);
    return fresh;
}

static treap *adding(rgc_thread *t, treap *node, uint32_t key, uint64_t added) {
    if (!node) return treap_new(t, key, added, false, NULL, NULL);
    const bool side = key > node->key;
    treap *near = rgc_load(t, &node->child[side]);
    if (key == node->key)
        return treap_new(t, key, node->value + added, side, near, rgc_load(t, &node->child[!side]));

    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &node);
    treap *changed = adding(t, near, key, added), *far = rgc_load(t, &node->child[!side]), *result;
    if (changed->key != key || random_mix(key) < random_mix(node->key)) {
        result = treap_new(t, node->key, node->value, side, changed, far);
    } else {
        rgc_root(t, &changed);
        treap *lowered = treap_new(t, node->key, node->value, side, rgc_load(t, &changed->child[!side]), far);
        result = treap_new(t, key, changed->value, side, rgc_load(t, &changed->child[side]), lowered);
    }
    rgc_frame_leave(t, frame);
    return result;
}

static uint64_t value_of(rgc_thread *t, const treap *node, uint32_t key) {
    while (node && node->key != key) node = rgc_load(t, &node->child[key > node->key]);
    return node ? node->value : 0;
}

static uint64_t total_of(rgc_thread *t, const treap *node) {
    return node ? node->value + total_of(t, rgc_load(t, &node->child[0])) +
                      total_of(t, rgc_load(t, &node->child[1]))
                : 0;
}

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    random_source random = m->random;
    const uint32_t keys = live_count(m->settings, KEYS);
    rgc_refs *snapshots = need(rgc_new_refs(t, SNAPSHOTS));
    treap *current = NULL;
    rgc_root(t, &snapshots);
    rgc_root(t, &current);
    for (uint32_t key = 0; key < keys; key++) {
        current = adding(t, current, key, 0);
        mutator_progress(m, 32);
    }

    uint64_t check = 0, total = 0;
    for (uint64_t request = 0; request < m->steps; request++) {
        request_begin(m, request);
        if (request % UPDATES_BETWEEN_SNAPSHOTS == 0)
            rgc_store(t, &snapshots->at[request / UPDATES_BETWEEN_SNAPSHOTS % SNAPSHOTS], current);
        uint32_t key = random_below(&random, keys);
        check = fold(check, value_of(t, rgc_load(t, &snapshots->at[random_below(&random, SNAPSHOTS)]), key));
        current = adding(t, current, key, request);
        total += request;
        request_end(m, request);
        mutator_progress(m, 128);
    }
    mutator_finish(m);

    EXPECT(total_of(t, current) == total, "the tree has lost an update");
    return check;
}

const workload versions_workload = {.name = "versions",
                                    .summary = "a persistent balanced tree with snapshots",
                                    .heap_bytes = 128 << 20,
                                    .live_bytes = 12 << 20,
                                    .steps = 800e3,
                                    .serves_requests = true,
                                    .has_java_twin = true,
                                    .prepare = prepare,
                                    .run = run};
