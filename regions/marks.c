#include "regions/marks.h"

#include <string.h>

static void mark_words(space *heap, size_t from, size_t to, bool shared) {
    for (size_t first = from, end; from < to; from = end) {
        end = MIN((from | 63) + 1, to);
        uint64_t bits = bit_span(from % 64, (end - 1) % 64 + 1);
        if (end - from == 64 && from != first) /* is_marked orders itself by the first word */
            STORE_RELAXED(&heap->marks[from / 64], bits);
        else
            mark_bits(&heap->marks[from / 64], bits, shared);
    }
}

void mark_across_blocks(space *heap, char *object, size_t bytes, bool shared) {
    size_t from = word_index(heap, object), to = from + bytes / 8, region_words = heap->region_bytes / 8;
    size_t first_end = MIN(align_up(from + 1, region_words), to);
    mark_words(heap, from, first_end, shared);
    for (size_t start = first_end; start < to; start += region_words) {
        STORE_RELAXED(&region_of(heap, word_address(heap, start))->marked_spanning, object);
        if (to - start < region_words) mark_words(heap, start, to, shared);
    }
}

void mark_for_rescan(space *heap, char *object) {
    mark_object(heap, object, size_of(heap, object), true);
    region_flags_add(heap, region_of(heap, object), REGION_OVERFLOWED);
}

char *marked_region_start(const space *heap, const region *of) {
    if (!of->marked_spanning) return region_start(heap, of);
    return MIN(of->marked_spanning + size_of(heap, of->marked_spanning), region_end(heap, of));
}

size_t marked_bytes(const space *heap, const region *of) {
    if (marked_region_start(heap, of) == region_end(heap, of)) return heap->region_bytes;
    const uint64_t *words = &heap->marks[word_index(heap, region_start(heap, of)) / 64];
    size_t count = 0;
    for (size_t i = 0; i < heap->region_bytes / BLOCK_BYTES; i++)
        count += (size_t)__builtin_popcountll(words[i]);
    return count * 8;
}

void marks_clear(space *heap, region *of) {
    memset(&heap->marks[word_index(heap, region_start(heap, of)) / 64], 0, heap->region_bytes / 64);
    of->marked_spanning = NULL;
}
