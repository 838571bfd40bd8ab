/* Turns ambiguous words into objects; see ambiguous.h. */
#include "tracing/ambiguous.h"

#include "regions/starts.h"
#include "tracing/verify.h"

/* The same few words fill most of a stack and of its copy, so a direct-mapped cache of this many drops
 * repeats. */
enum { RECENT_WORDS = 256 };

typedef struct {
    heap_parts *parts;
    unsigned flags;
    root_kind kind;
    object_visitor *visit;
    void *context;
    uintptr_t recent[RECENT_WORDS];
} word_scan;

static char *wanted_around(const word_scan *scan, uintptr_t address) {
    object_space *space = &scan->parts->space;
    bool is_wanted = space_contains(space, (char *)address) && flags_of(space, (char *)address) & scan->flags;
    return is_wanted ? starts_object_around(space, (char *)address) : NULL;
}

static void visit_around(const word_scan *scan, uintptr_t address) {
    char *object = wanted_around(scan, address);
    if (object && flags_of(&scan->parts->space, object) & scan->flags)
        scan->visit(scan->context, scan->kind, object);
}

/* C allows a pointer just past an object, which is also one to the next. Padding tells most of them apart. */
static void visit_before(const word_scan *scan, uintptr_t address) {
    const char *object = address % WORD_BYTES ? NULL : wanted_around(scan, address - 1);
    const type_entry *type = object ? type_of(&scan->parts->space.types, object) : NULL;
    if (type &&
        (uintptr_t)object + type->fixed_bytes + (size_t)length_of(object) * type->element_bytes == address)
        visit_around(scan, (uintptr_t)object);
}

NEVER_INLINE static void visit_word(word_scan *scan, uintptr_t word) {
    uintptr_t *recent = &scan->recent[mix64(word) % RECENT_WORDS];
    if (*recent == word) return;
    *recent = word;
    const object_space *space = &scan->parts->space;
    visit_around(scan, word & space->tagging.address_mask);
    visit_before(scan, word);
    /* The compiler may have kept only a reference, in either half, or its offset in the window. */
    visit_around(scan, (uintptr_t)object_at(&space->view, reference_from_entry(word)));
    visit_around(scan, (uintptr_t)object_at(&space->view, reference_from_high_half(word)));
    if (word < WINDOW_BYTES) visit_around(scan, space->view.window + word);
}

READS_ANY_MEMORY static void scan_words(void *context, const uintptr_t *from, const uintptr_t *to) {
    word_scan *scan = context;
    const object_space *space = &scan->parts->space;
    const uintptr_t start = (uintptr_t)space->start, offset = start - space->view.window,
                    mask = space->tagging.address_mask;
    const size_t bytes = space->accessible * space->region_bytes;
    const uint32_t first = (uint32_t)(offset / WORD_BYTES), words = (uint32_t)(bytes / WORD_BYTES);
    work_clock_charge(&scan->parts->world.clock, (uint64_t)(to - from) / WORDS_SCANNED_PER_NS);
    for (; from < to; from++) {
        uintptr_t word = *(const volatile uintptr_t *)from;
        if (((word & mask) - start <= bytes) | (word - offset < bytes) | ((uint32_t)word - first < words) |
            ((uint32_t)(word >> 32) - first < words))
            visit_word(scan, word);
    }
}

void ambiguous_roots_visit(heap_parts *parts, unsigned flags, object_visitor *visit, void *context) {
    ASSERT_ALONE_IN_PAUSE();
    if (!has_ambiguous_roots(parts)) return;
    word_scan scan = {parts, flags, ROOT_CALLBACK, visit, context, {0}};
    words_visitor words = {scan_words, &scan};
    callbacks_ask_for_words(&parts->roots.callbacks, words);
    if (!parts->config.reads_stacks) return;

    scan.kind = ROOT_STACK;
    LIST_EACH(link, &parts->world.threads) {
        const rgc_thread *t = thread_of(link);
        if (!t->stacks.current) continue;
        if (!t->stacks.saved.pointer)
            report_fault(parts,
                         "thread %u is on a stack that the collector does not know: declare a fiber's with "
                         "rgc_stack_add, and change to it with rgc_stack_switch",
                         t->id);
        stacks_read(&t->stacks, words);
    }
    fiber_stacks_read(&parts->roots.fibers, words);
}
