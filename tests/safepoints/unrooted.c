/* A program without a single root, in the styles that lead a compiler to keep something other than an
 * object's address. It is built at each level of optimisation, and every allocation in it collects. */
#include <stdio.h>
#include <string.h>

#include "rgc/rgc.h"

#define OWN_FRAME __attribute__((noinline))

typedef struct {
    rgc_header header;
    rgc_ref left, right;
    uint32_t number;
} node;

static const rgc_tagging nan_boxing = {0xffff000000000000, 0xfffc000000000000, 0xfffffffffff8};
static rgc_thread *t;
static rgc_type node_type;

enum { COUNT = 12, SUM = COUNT * (COUNT + 1) / 2 };

static node *node_new(uint32_t number, node *left, node *right) {
    node *made = rgc_new(t, node_type);
    made->number = number;
    rgc_init(t, &made->left, left);
    rgc_init(t, &made->right, right);
    return made;
}

/* The left child waits in a temporary, perhaps as the reference that will be stored. */
static node *tree(uint32_t from, uint32_t to) {
    uint32_t middle = (from + to) / 2;
    return from == to ? NULL : node_new(middle, tree(from, middle), tree(middle + 1, to));
}

/* Numbers take a way through the heap, so that reading them collects too. */
static OWN_FRAME uint32_t boxed(uint32_t number) {
    return node_new(number, NULL, NULL)->number;
}

static uint32_t tree_sum(const node *root) {
    if (!root) return 0;
    return tree_sum(rgc_load(t, &root->left)) + boxed(root->number) + tree_sum(rgc_load(t, &root->right));
}

static uint32_t by_recursion(void) {
    return tree_sum(tree(1, COUNT + 1));
}

/* Only a cursor and the end are left of the array. */
static uint32_t by_cursor(void) {
    rgc_refs *array = rgc_new_refs(t, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) rgc_store(t, &array->at[i], node_new(i + 1, NULL, NULL));
    uint32_t sum = 0;
    for (const rgc_ref *at = array->at, *end = at + COUNT; at < end; at++)
        sum += boxed(((node *)rgc_load(t, at))->number);
    return sum;
}

static OWN_FRAME const unsigned char *end_of_bytes(void) {
    rgc_bytes *array = rgc_new_bytes(t, 16);
    for (unsigned i = 0; i < COUNT; i++) array->data[15 - i] = i + 1;
    return array->data + 16;
}

static uint32_t from_the_end(void) {
    const unsigned char *end = end_of_bytes();
    uint32_t sum = boxed(0);
    for (unsigned i = 0; i < COUNT; i++) sum += boxed(*--end);
    return sum;
}

static OWN_FRAME double as_double(const node *object) {
    uint64_t bits = (uintptr_t)object | nan_boxing.tag;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static OWN_FRAME node *from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (node *)(uintptr_t)(bits & nan_boxing.address_mask);
}

static uint32_t in_doubles(void) {
    double first = as_double(tree(1, 5)), second = as_double(tree(5, 9)),
           third = as_double(tree(9, COUNT + 1));
    return tree_sum(from_double(first)) + tree_sum(from_double(second)) + tree_sum(from_double(third));
}

static OWN_FRAME void make_into(node **place, uint32_t number) {
    *place = node_new(number, NULL, NULL);
}

/* AddressSanitizer may move an array whose address is taken to a frame off the stack. */
static uint32_t in_an_array(void) {
    node *nodes[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) make_into(&nodes[i], i + 1);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < COUNT; i++) sum += tree_sum(nodes[i]);
    return sum;
}

static int check_under(const char *collector) {
    char options[100];
    snprintf(options, sizeof options, "collector=%s roots=conservative stress=1 verify=on heap=4m",
             collector);
    rgc_heap *heap = rgc_heap_create(options);
    if (!heap || !rgc_tagging_set(heap, nan_boxing) || !(t = rgc_attach(heap)))
        return puts(rgc_last_error()), 1;
    const size_t offsets[] = {offsetof(node, left), offsetof(node, right)};
    node_type = rgc_type_define(heap, &(rgc_layout){"node", sizeof(node), offsets, 2});
    uint32_t (*const styles[])(void) = {by_recursion, by_cursor, from_the_end, in_doubles, in_an_array};
    int failures = 0;
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
        uint32_t sum = styles[i]();
        if (sum != SUM) printf("under %s, style %zu gives %u, not %d\n", collector, i, sum, SUM), failures++;
    }
    rgc_stats stats = rgc_heap_stats(heap);
    if (stats.young_pauses + stats.full_pauses < 5 * COUNT)
        printf("%s has not collected\n", collector), failures++;
    rgc_heap_destroy(heap);
    return failures;
}

int main(void) {
    return check_under("g1") + check_under("serial") + check_under("parallel") + check_under("cms");
}
