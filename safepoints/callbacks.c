/* The list of root callbacks, and the visitor that they are given; see callbacks.h. */
#include "safepoints/callbacks.h"

enum { SLOTS_PER_BATCH = 256 };

typedef struct {
    list_node link;
    rgc_root_callback call;
    void *context;
} callback;

/* It has either `visit_slots` or `words`. */
struct rgc_visitor {
    edges_visitor *visit_slots;
    void *context;
    words_visitor words;
    stack_frame frame; /* the callback's own variables lie below it */
    size_t count;
    edge batch[SLOTS_PER_BATCH];
};

static callback *callback_of(list_node *link) {
    return CONTAINER_OF(link, callback, link);
}

bool callbacks_add(root_callbacks *callbacks, metadata *meta, rgc_root_callback call, void *context) {
    callback *added = metadata_allocate(meta, sizeof *added);
    if (!added) return false;
    *added = (callback){.call = call, .context = context};
    spin_acquire(&callbacks->lock);
    list_append(&callbacks->all, &added->link);
    spin_release(&callbacks->lock);
    return true;
}

/* The search goes from the newest on, since callbacks tend to nest. */
bool callbacks_remove(root_callbacks *callbacks, metadata *meta, rgc_root_callback call, void *context) {
    spin_acquire(&callbacks->lock);
    list_node *link = callbacks->all.previous;
    while (link != &callbacks->all &&
           (callback_of(link)->call != call || callback_of(link)->context != context))
        link = link->previous;
    bool found = link != &callbacks->all;
    if (found) list_remove(link);
    spin_release(&callbacks->lock);
    if (found) metadata_free(meta, callback_of(link), sizeof(callback));
    return found;
}

void callbacks_remove_if(root_callbacks *callbacks, metadata *meta, bool (*is_gone)(const void *context)) {
    ASSERT_ALONE_IN_PAUSE();
    LIST_EACH(link, &callbacks->all) {
        if (is_gone && !is_gone(callback_of(link)->context)) continue;
        list_remove(link);
        metadata_free(meta, callback_of(link), sizeof(callback));
    }
}

NEVER_INLINE static void ask_each(const root_callbacks *callbacks, rgc_visitor *visitor) {
    ASSERT_IN_PAUSE();
    visitor->frame = (stack_frame){__builtin_frame_address(0), unsafe_stack_pointer()};
    LIST_EACH(link, &callbacks->all) callback_of(link)->call(visitor, callback_of(link)->context);
}

void callbacks_ask_for_slots(const root_callbacks *callbacks, edges_visitor *visit, void *context) {
    rgc_visitor visitor = {.visit_slots = visit, .context = context};
    ask_each(callbacks, &visitor);
    visit(context, visitor.batch, visitor.count);
}

void callbacks_ask_for_words(const root_callbacks *callbacks, words_visitor words) {
    if (!list_is_empty(&callbacks->all)) ask_each(callbacks, &(rgc_visitor){.words = words});
}

void visitor_add_words(rgc_visitor *visitor, const void *start, size_t bytes) {
    uintptr_t from = align_up((uintptr_t)start, WORD_BYTES),
              to = align_down((uintptr_t)start + bytes, WORD_BYTES);
    if (visitor->words.visit && from < to)
        visitor->words.visit(visitor->words.context, (const uintptr_t *)from, (const uintptr_t *)to);
}

void visitor_add_slots(rgc_visitor *visitor, void *first, size_t count, edge_kind kind) {
    if (UNLIKELY(is_in_callee_frame(first, visitor->frame))) {
        visitor_add_words(visitor, first, count * WORD_BYTES);
        return;
    }
    for (size_t i = 0; visitor->visit_slots && i < count; i++) {
        visitor->batch[visitor->count++] = edge_at((uintptr_t *)first + i, kind);
        if (visitor->count < SLOTS_PER_BATCH) continue;
        visitor->visit_slots(visitor->context, visitor->batch, visitor->count);
        visitor->count = 0;
    }
}
