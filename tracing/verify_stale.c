/* The part of the verifier that watches the places which objects have left, by moving or by dying.
 *
 * Every object that the verifier meets has its place noted. After a pause, a place whose object is no longer
 * reachable there is stale: it is poisoned, and copied to an image. Before the next pause it is compared with
 * the image, since only a stale pointer can have changed it. No collector takes part in this, except that the
 * watch ends on memory that is handed out again; see regions/quarantine.h. */
#include <string.h>

#include "base/bits.h"
#include "base/memory.h"
#include "tracing/destructors.h"
#include "tracing/verify.h"

/* Under `stress`, a pause compares what went stale in the last RECENT_PAUSES, and about COMPARED_BYTES of the
 * older places, in turns. Comparing more finds a write sooner, but slows every pause. */
#define COMPARED_BYTES (2 * MIB)
enum { RECENT_PAUSES = 4 };

typedef struct {
    reference object;
    uint32_t words, header, length;
} place;

typedef struct {
    uint32_t count, stale_count; /* of the places that begin in the region; the stale ones come first */
    uint32_t stale_words;        /* how many of the region's words are stale */
    uint32_t last_vacated;       /* the last pause at which a place in the region went stale */
    bool was_in_use;             /* at the start of this pause, so the pause may write to it */
} watched_region;

typedef struct stale_watch {
    size_t mapped_bytes;
    uint32_t pauses;
    place *places;   /* each region has room for one place for each of its words */
    uint64_t *noted; /* a bit at the first word of each place */
    uint64_t *stale; /* a bit at every word of each stale one */
    watched_region regions[];
} stale_watch;

static size_t word_of(const object_space *space, const void *address) {
    return (size_t)((const char *)address - space->start) / WORD_BYTES;
}

static size_t region_words(const object_space *space) {
    return space->region_bytes / WORD_BYTES;
}

static place *places_of(const heap_parts *parts, size_t index) {
    return parts->stale_watch->places + index * region_words(&parts->space);
}

void stale_watch_init(heap_parts *parts) {
    size_t words = space_bytes(&parts->space) / WORD_BYTES;
    size_t own_bytes =
        align_up(sizeof(stale_watch) + parts->space.region_count * sizeof(watched_region), CACHE_LINE);
    size_t bytes = own_bytes + words * (WORD_BYTES + sizeof(place)) + 2 * words / 8;
    stale_watch *watch = parts->stale_watch = memory_map_data(bytes);
    if (!watch) {
        telemetry_warn(parts->telemetry,
                       "the system has no memory for finding writes through stale pointers");
        return;
    }
    watch->mapped_bytes = bytes;
    parts->space.stale_image = (char *)watch + own_bytes;
    watch->places = (place *)(parts->space.stale_image + words * WORD_BYTES);
    watch->noted = (uint64_t *)(watch->places + words);
    watch->stale = watch->noted + words / 64;
}

void stale_watch_destroy(heap_parts *parts) {
    if (parts->stale_watch) memory_unmap_data(parts->stale_watch, parts->stale_watch->mapped_bytes);
}

bool stale_watch_note(const heap_parts *parts, const char *object) {
    stale_watch *watch = parts->stale_watch;
    const object_space *space = &parts->space;
    if (!watch || bit_is_set(watch->noted, word_of(space, object))) return false;
    bit_flip(watch->noted, word_of(space, object));
    size_t index = index_of(space, region_of(space, object));
    places_of(parts, index)[watch->regions[index].count++] =
        (place){reference_to(object), (uint32_t)(size_of(space, object) / WORD_BYTES), *header_of(object),
                type_of(&space->types, object)->tail ? length_of(object) : 0};
    return true;
}

bool is_stale_place(const heap_parts *parts, const void *address) {
    const object_space *space = &parts->space;
    const region *home = region_of(space, address);
    return parts->stale_watch && bit_is_set(parts->stale_watch->stale, word_of(space, address)) &&
           !LOAD_RELAXED(&home->is_recycled) && !LOAD_RELAXED(&home->is_refilled);
}

const char *stale_object_around(const heap_parts *parts, const void *address, rgc_type *type) {
    const object_space *space = &parts->space;
    if (!space_contains(space, address) || !is_stale_place(parts, address)) return NULL;
    for (size_t index = index_of(space, region_of(space, address)) + 1; index--;) {
        const place *first_place = places_of(parts, index);
        for (const place *each_place = first_place;
             each_place < first_place + parts->stale_watch->regions[index].stale_count; each_place++) {
            if (reference_words_between(each_place->object, reference_to(address)) >= each_place->words)
                continue;
            *type = each_place->header & RGC_FAST_TYPE_MASK;
            return object_at(&space->view, each_place->object);
        }
    }
    return NULL;
}

static bool touches_recycled_region(const object_space *space, const place *noted) {
    const char *object = object_at(&space->view, noted->object);
    const region *last = region_of(space, object + (size_t)noted->words * WORD_BYTES - 1);
    for (const region *each = region_of(space, object); each <= last; each++)
        if (each->is_recycled) return true;
    return false;
}

/* The region's last place takes over the entry. That breaks the order unless the place is not stale, or all
 * the stale ones are being forgotten. */
static void forget_place(const heap_parts *parts, size_t index, size_t entry) {
    const object_space *space = &parts->space;
    place *places = places_of(parts, index);
    bit_flip(parts->stale_watch->noted, word_of(space, object_at(&space->view, places[entry].object)));
    places[entry] = places[--parts->stale_watch->regions[index].count];
}

void stale_watch_forget_recycled(heap_parts *parts) {
    stale_watch *watch = parts->stale_watch;
    object_space *space = &parts->space;
    for (size_t i = 0; watch && i < space->accessible; i++) {
        watched_region *watched = &watch->regions[i];
        region *each = &space->regions[i];
        for (size_t entry = watched->count; entry-- > watched->stale_count;)
            if (touches_recycled_region(space, &places_of(parts, i)[entry])) forget_place(parts, i, entry);
        if (!each->is_recycled && !each->is_refilled) continue;
        while (watched->stale_count) forget_place(parts, i, --watched->stale_count);
        if (watched->stale_words)
            memset(&watch->stale[i * region_words(space) / 64], 0, region_words(space) / 8);
        watched->stale_words = 0;
        each->is_recycled = each->is_refilled = false;
    }
}

typedef void run_visitor(const heap_parts *parts, const char *run, char *image, size_t bytes);

static void visit_stale_runs(const heap_parts *parts, size_t index, run_visitor *visit) {
    const object_space *space = &parts->space;
    const stale_watch *watch = parts->stale_watch;
    char *start = region_start(space, &space->regions[index]);
    bool is_free = bit_is_set(space->free_bits, index);
    if (is_free) memory_unpoison(start, space->region_bytes);
    size_t from = index * region_words(space), end = from + region_words(space);
    for (size_t left = watch->regions[index].stale_words, to; left && from < end;
         left -= to - from, from = to) {
        from = bit_find(watch->stale, from, end, true);
        to = bit_find(watch->stale, from, end, false);
        visit(parts, space->start + from * WORD_BYTES, space->stale_image + from * WORD_BYTES,
              (to - from) * WORD_BYTES);
    }
    if (is_free) memory_poison(start, space->region_bytes);
}

static void copy_run(const heap_parts *parts, const char *run, char *image, size_t bytes) {
    (void)parts;
    memcpy(image, run, bytes);
}

/* A write need not change the first byte of its field. Plain fields are taken to be four bytes wide. */
static const char *field_around(const heap_parts *parts, const char *byte) {
    rgc_type number = 0;
    const char *object = stale_object_around(parts, byte, &number);
    const type_entry *type = types_find(&parts->space.types, number);
    if (!object || !type) return byte;
    size_t offset = (size_t)(byte - object);
    const type_details *details = type->details;
    if (type->tail && offset >= type->fixed_bytes) {
        offset = (offset - type->fixed_bytes) % type->element_bytes;
        details = details->element;
    }
    const char *base = byte - offset;
    if (!details) return base;
    const uint32_t *values = details->offsets + details->ref_count;
    for (size_t i = 0; i < details->value_count; i++)
        if (offset - values[i] < sizeof(rgc_tagged)) return base + values[i];
    return base + align_down(offset, sizeof(rgc_ref));
}

static void compare_run(const heap_parts *parts, const char *run, char *image, size_t bytes) {
    if (memcmp(image, run, bytes) == 0) return;
    while (*run == *image) run++, image++;
    report_fault(parts,
                 "%s was written after a collection had moved or freed its object: was a root forgotten?",
                 name_field(&parts->space, object_around(&parts->space, run), field_around(parts, run)).text);
}

void stale_watch_compare(const heap_parts *parts) {
    stale_watch *watch = parts->stale_watch;
    const object_space *space = &parts->space;
    if (!watch) return;
    size_t stale_bytes = 0;
    for (size_t i = 0; i < space->accessible; i++)
        stale_bytes += (size_t)watch->regions[i].stale_words * WORD_BYTES;
    size_t period = parts->config.stress ? stale_bytes / COMPARED_BYTES + 1 : 1;
    watch->pauses++;
    for (size_t i = 0; i < space->accessible; i++) {
        watched_region *watched = &watch->regions[i];
        watched->was_in_use = space->flags[i] != 0;
        if (watched->stale_words &&
            (watched->was_in_use || watch->pauses - watched->last_vacated <= RECENT_PAUSES ||
             (i + watch->pauses) % period == 0))
            visit_stale_runs(parts, i, compare_run);
    }
}

/* In a region that is in use, the header is the collector's: it may begin a hole, or be walked over. A hole
 * may also begin where the place crosses into such a region, and then nothing is poisoned. */
static void poison_place(const object_space *space, const place *left, char *object) {
    size_t bytes = (size_t)left->words * WORD_BYTES;
    const region *last = region_of(space, object + bytes - 1);
    const type_entry *type = types_find(&space->types, left->header & RGC_FAST_TYPE_MASK);
    bool is_unloaded = !type || size_with_length(type, left->length) + hash_word_bytes(left->header) != bytes;
    if (is_unloaded || (last != region_of(space, object) && last->has_swept_holes)) return;
    memory_unpoison(object, bytes);
    if (!flags_of(space, object)) {
        header_of(object)[0] = left->header;
        if (type->tail) header_of(object)[1] = left->length;
    }
    poison_data(type, object, left->length, rgc_type_of(object) == TYPE_FILLER ? HOLE_HEAD_BYTES : 0);
}

static void make_stale(const heap_parts *parts, const place *left) {
    stale_watch *watch = parts->stale_watch;
    const object_space *space = &parts->space;
    char *object = object_at(&space->view, left->object);
    poison_place(space, left, object);
    for (size_t word = word_of(space, object), to = word + left->words, end; word < to; word = end) {
        end = MIN((word | 63) + 1, to);
        watch->stale[word / 64] |= bit_span(word % 64, (end - 1) % 64 + 1);
        watched_region *watched = &watch->regions[word >> space->view.shift];
        watched->stale_words += (uint32_t)(end - word);
        watched->last_vacated = watch->pauses;
    }
}

/* Until its region is free, an unreachable reference may yet join its queue, and a destructor may yet
 * read its object. An object that a partial trace has passed over may still be handed out. Sweeping could
 * reuse such a place before the next pause, so it is forgotten. */
static bool may_be_read(const object_space *space, const place *left, bool is_partial) {
    rgc_type type = left->header & RGC_FAST_TYPE_MASK;
    return flags_at(&space->view, left->object) &&
           (is_partial || type == RGC_TYPE_REFERENCE || type == RGC_TYPE_EPHEMERON ||
            type == RGC_TYPE_QUEUE || awaits_destructor(space, object_at(&space->view, left->object)));
}

void stale_watch_vacate(const heap_parts *parts, const uint64_t *reached, bool is_partial) {
    stale_watch *watch = parts->stale_watch;
    const object_space *space = &parts->space;
    if (!watch) return;
    for (size_t i = 0; i < space->accessible; i++) {
        watched_region *watched = &watch->regions[i];
        place *places = places_of(parts, i);
        for (size_t next = watched->stale_count; next < watched->count;) {
            place left = places[next];
            if (reached && bit_is_set(reached, 2 * word_of(space, object_at(&space->view, left.object)))) {
                next++;
            } else if (!reached || may_be_read(space, &left, is_partial)) {
                forget_place(parts, i, next);
            } else {
                make_stale(parts, &left);
                places[next++] = places[watched->stale_count];
                places[watched->stale_count++] = left;
            }
        }
    }
    for (size_t i = 0; i < space->accessible; i++) {
        const watched_region *watched = &watch->regions[i];
        if (watched->stale_words && (watched->was_in_use || watched->last_vacated == watch->pauses))
            visit_stale_runs(parts, i, copy_run);
    }
}
