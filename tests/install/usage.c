/* Every inline call and macro of the headers, as ordinary C or C++ uses them. It is compiled for its warnings
 * and never run. An optimiser warns about what it sees after inlining, so the shapes of the code matter. */
#include <rgc/rgc.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#define AS(type, value) static_cast<type>(value)
#define NONE nullptr
#else
#define AS(type, value) ((type)(value))
#define NONE NULL
#endif

typedef struct {
    rgc_header header;
    long number;
    rgc_ref next, name;
    rgc_tagged value;
} node;

rgc_heap *make_heap(void);
void chain_loads(rgc_thread *t, node *first);
void write_through_loads(rgc_thread *t, node *first);
void pass_fields_to_libc(rgc_thread *t, node *first, char *buffer);
node *use_roots(rgc_thread *t, rgc_type type, node *tail);
void root_for_the_caller(rgc_thread *t);
size_t use_arrays(rgc_thread *t, size_t length);
bool use_values(rgc_thread *t, node *first, rgc_value value);

rgc_heap *make_heap(void) {
    return rgc_heap_create(NONE);
}

static node *next_of(rgc_thread *t, const node *n) {
    return AS(node *, rgc_load(t, &n->next));
}

static void show_next(rgc_thread *t, node *n) {
    if (!next_of(t, n))
        puts("none");
    else
        printf("%ld\n", next_of(t, n)->number);
}

/* The program knows that these fields are not empty, but the compiler does not. */
void chain_loads(rgc_thread *t, node *first) {
    show_next(t, next_of(t, first));
    for (node *each = next_of(t, next_of(t, first)); each; each = next_of(t, each)) rgc_poll(t);
}

void write_through_loads(rgc_thread *t, node *first) {
    rgc_store(t, &next_of(t, first)->next, first);
    rgc_store(t, &next_of(t, first)->name, NONE);
    rgc_cas(t, &next_of(t, first)->next, first, NONE);
    rgc_store_value(t, &next_of(t, first)->value, rgc_load_value(t, &next_of(t, first)->value));
    rgc_cas_value(t, &next_of(t, first)->value, 1, 3);
    rgc_store_value(t, &first->value,
                    rgc_load_value_plain(t, &AS(node *, rgc_load_plain(t, &first->next))->value));
    rgc_store(t, &AS(rgc_refs *, rgc_load_nonnull(t, &first->name))->at[2], first);
    printf("%u\n", rgc_type_of(next_of(t, first)));
}

// NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): the loads are unchecked on purpose
void pass_fields_to_libc(rgc_thread *t, node *first, char *buffer) {
    rgc_bytes *name = AS(rgc_bytes *, rgc_load(t, &first->name));
    memcpy(buffer, name->data, 16);
    name = AS(rgc_bytes *, rgc_load(t, &first->name));
    memset(name->data, 0, name->length);
    name = AS(rgc_bytes *, rgc_load(t, &first->name));
    printf("%s %zu\n", name->data, strlen(AS(const char *, AS(const void *, name->data))));
}
// NOLINTEND(clang-analyzer-core.NonNullParamChecker)

node *use_roots(rgc_thread *t, rgc_type type, node *tail) {
    rgc_frame frame = rgc_frame_enter(t);
    rgc_root(t, &tail);
    for (long i = 0; i < 4; i++) {
        rgc_frame inner = rgc_frame_enter(t);
        node *made = AS(node *, rgc_new(t, type));
        rgc_root(t, &made);
        rgc_init(t, &made->next, tail);
        rgc_init_value(t, &made->value, 1);
        rgc_poll(t);
        tail = made;
        rgc_frame_leave(t, inner);
    }
    rgc_frame_leave(t, frame);
    return tail;
}

/* Its caller leaves the frame. */
void root_for_the_caller(rgc_thread *t) {
    node *local = NONE;
    rgc_value value = 0;
    rgc_root(t, &local);
    rgc_root_value(t, &value);
}

size_t use_arrays(rgc_thread *t, size_t length) {
    rgc_bytes *bytes = rgc_new_bytes(t, 6);
    memcpy(bytes->data, "bytes", 6);
    rgc_values *values = rgc_new_values(t, length);
    rgc_init_value(t, &values->at[0], 1);
    rgc_refs *refs = rgc_new_refs(t, 3);
    rgc_init(t, &refs->at[2], NONE);
    return refs->length + (rgc_type_of(refs) == RGC_TYPE_REFS);
}

bool use_values(rgc_thread *t, node *first, rgc_value value) {
    rgc_store_value(t, &first->value, value);
    return rgc_cas_value(t, &first->value, value, 0) && rgc_finalizers_run(t, RGC_FOREVER);
}

static double by_age(const rgc_candidate *region, double proposed, void *context) {
    return context ? proposed : AS(double, region->age);
}

RGC_POLICY = {by_age, NONE, NONE, NONE, NONE};
