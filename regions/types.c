/* Checking a type's shape, and entering it in the type table. Any thread may define a type. */
#include "regions/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

#define TABLE_BYTES (MAX_TYPES * (sizeof(type_entry) + sizeof(uint32_t)))
#define REFS(...) (const size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t)

static size_t element_bytes(const rgc_shape *shape) {
    static const uint8_t widths[] = {
        [RGC_TAIL_BYTES] = 1, [RGC_TAIL_REFS] = sizeof(rgc_ref), [RGC_TAIL_VALUES] = sizeof(rgc_tagged)};
    return shape->tail == RGC_TAIL_STRUCTS ? shape->element->fixed.size : widths[shape->tail];
}

static size_t element_alignment(const rgc_shape *shape) {
    if (shape->tail != RGC_TAIL_STRUCTS) return element_bytes(shape);
    return shape->element->value_count       ? sizeof(rgc_tagged)
           : shape->element->fixed.ref_count ? sizeof(rgc_ref)
                                             : 1;
}

static const char *name_of(const rgc_shape *shape) {
    return shape->fixed.name ? shape->fixed.name : "unnamed";
}

static bool check_offsets(const rgc_shape *shape, const size_t *offsets, size_t count, size_t width,
                          size_t first) {
    const char *name = name_of(shape), *what = width == sizeof(rgc_ref) ? "reference" : "value";
    size_t size = shape->fixed.size;
    if (count && !offsets) return fail("type '%s' has %zu %s fields but no offsets", name, count, what);
    if (count > size / width) return fail("type '%s' has no room for %zu %s fields", name, count, what);
    for (size_t i = 0; i < count; i++) {
        const char *mistake = offsets[i] < first          ? "lies in the header or the length"
                              : offsets[i] > size - width ? "lies past the end of the object"
                              : offsets[i] % width        ? "is misaligned"
                                                          : NULL;
        if (mistake) return fail("type '%s': the %s field at offset %zu %s", name, what, offsets[i], mistake);
    }
    return true;
}

/* No field may lie before the offset `first`. */
static bool check_fields(const rgc_shape *shape, size_t first) {
    return check_offsets(shape, shape->fixed.ref_offsets, shape->fixed.ref_count, sizeof(rgc_ref), first) &&
           check_offsets(shape, shape->value_offsets, shape->value_count, sizeof(rgc_tagged), first);
}

static bool check_element(const rgc_shape *shape) {
    if (!shape->element) return fail("type '%s' has a tail of structs but no element", name_of(shape));
    if (shape->element->tail) return fail("type '%s': its element has a tail of its own", name_of(shape));
    size_t size = element_bytes(shape);
    if (size < 1 || size > MAX_ELEMENT_BYTES)
        return fail("type '%s' has an element of %zu bytes; it must be from 1 to %d", name_of(shape), size,
                    MAX_ELEMENT_BYTES);
    return size % element_alignment(shape) == 0 ||
           fail("type '%s': with an element of %zu bytes, the next one is misaligned", name_of(shape), size);
}

static size_t header_bytes(const rgc_shape *shape) {
    return shape->tail ? sizeof(rgc_refs) : sizeof(rgc_header);
}

static bool check_shape(const rgc_shape *shape) {
    size_t size = shape->fixed.size, least = header_bytes(shape);
    if ((size_t)shape->tail > RGC_TAIL_STRUCTS)
        return fail("type '%s' has an unknown kind of tail", name_of(shape));
    if (size < least || size > MAX_FIXED_BYTES)
        return fail("type '%s' has a size of %zu bytes; it must be from %zu to %zu", name_of(shape), size,
                    least, MAX_FIXED_BYTES);
    if (shape->tail == RGC_TAIL_STRUCTS && !check_element(shape)) return false;
    return !shape->tail || size % element_alignment(shape) == 0 ||
           fail("type '%s': the tail at offset %zu is misaligned", name_of(shape), size);
}

static int compare_offsets(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void copy_sorted(uint32_t *to, const size_t *offsets, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = (uint32_t)offsets[i];
    qsort(to, count, sizeof *to, compare_offsets);
}

/* A field that is listed twice would be moved twice by a compaction. */
static bool check_overlaps(const type_details *details) {
    const uint32_t *ref = details->offsets, *refs_end = ref + details->ref_count;
    const uint32_t *value = refs_end, *values_end = value + details->value_count;
    for (uint32_t covered = 0; ref < refs_end || value < values_end;) {
        bool is_ref = value == values_end || (ref < refs_end && *ref < *value);
        uint32_t offset = is_ref ? *ref++ : *value++;
        if (offset < covered)
            return fail("type '%s': the field at offset %u overlaps another", details->name, offset);
        covered = offset + (is_ref ? sizeof(rgc_ref) : sizeof(rgc_tagged));
    }
    return true;
}

static void free_details(metadata *meta, type_details *details) {
    if (details->element) metadata_free(meta, details->element, details->element->bytes);
    metadata_free(meta, details, details->bytes);
}

/* NULL with an error if the fields are bad, or if there is no memory. */
static type_details *describe_fields(metadata *meta, const rgc_shape *shape, size_t first) {
    if (!check_fields(shape, first)) return NULL;
    size_t refs = shape->fixed.ref_count, fields = refs + shape->value_count;
    size_t name_bytes = strlen(name_of(shape)) + 1;
    size_t bytes = sizeof(type_details) + fields * sizeof(uint32_t) + name_bytes;
    type_details *details = metadata_allocate(meta, bytes);
    if (!details) return fail("out of memory for the description of type '%s'", name_of(shape)), NULL;
    *details = (type_details){.name = memcpy(details->offsets + fields, name_of(shape), name_bytes),
                              .bytes = bytes,
                              .ref_count = (uint32_t)refs,
                              .value_count = (uint32_t)shape->value_count};
    copy_sorted(details->offsets, shape->fixed.ref_offsets, refs);
    copy_sorted(details->offsets + refs, shape->value_offsets, shape->value_count);
    if (check_overlaps(details)) return details;
    free_details(meta, details);
    return NULL;
}

/* Errors call the element of the type 'table' 'table[]'. */
static type_details *describe_element(metadata *meta, const rgc_shape *shape) {
    char name[128];
    snprintf(name, sizeof name, "%.120s[]", name_of(shape));
    rgc_shape element = *shape->element;
    element.fixed.name = name;
    return describe_fields(meta, &element, 0);
}

static type_details *describe(metadata *meta, const rgc_shape *shape) {
    type_details *details = check_shape(shape) ? describe_fields(meta, shape, header_bytes(shape)) : NULL;
    if (!details || shape->tail != RGC_TAIL_STRUCTS) return details;
    details->element = describe_element(meta, shape);
    if (details->element) return details;
    free_details(meta, details);
    return NULL;
}

static void enter(type_table *types, rgc_type type, const rgc_shape *shape, type_details *details) {
    type_entry *entry = &types->entries[type];
    const type_details *element = details->element;
    entry->fixed_bytes = (uint32_t)shape->fixed.size;
    entry->element_bytes = (uint16_t)element_bytes(shape);
    entry->element_fields =
        (uint16_t)(element ? element->ref_count + element->value_count : shape->tail >= RGC_TAIL_REFS);
    entry->tail = (uint8_t)(shape->tail && !entry->element_fields ? RGC_TAIL_BYTES : shape->tail);
    entry->plain = !entry->element_fields && !details->value_count && !details->object &&
                   type != RGC_TYPE_REFERENCE && type != RGC_TYPE_EPHEMERON;
    entry->has_destructor = false;
    entry->ref_mask = 0;
    for (size_t i = 0; i < details->ref_count; i++) {
        size_t bit = details->offsets[i] / sizeof(rgc_ref);
        if (bit < MOST_MASKED_FIELDS)
            entry->ref_mask |= UINT64_C(1) << bit;
        else
            entry->plain = false;
    }
    size_t bytes = align_up(shape->fixed.size, WORD_BYTES);
    entry->short_bytes = entry->plain && !shape->tail && bytes <= UINT8_MAX ? (uint8_t)bytes : 0;
    types->inverted_sizes[type] = ~(uint32_t)bytes;
    /* Release: pairs with the acquire in types_find. */
    __atomic_store_n(&entry->details, details, __ATOMIC_RELEASE);
}

static size_t metaspace_bytes(const type_details *details) {
    return details->bytes + (details->element ? details->element->bytes : 0) + sizeof(type_entry) +
           sizeof(uint32_t);
}

static rgc_type take_number(type_table *types, const type_details *details) {
    size_t type = types->first_free ? types->first_free : types->count;
    if (type == MAX_TYPES)
        return fail("no room for type '%s': a heap holds at most %zu types", details->name,
                    MAX_TYPES - RGC_TYPE_FIRST);
    if (types->bytes + metaspace_bytes(details) > types->limit_bytes)
        return fail("no room for type '%s': the metaspace is full (MaxMetaspaceSize is %zu bytes)",
                    details->name, types->limit_bytes);
    if (types->first_free)
        types->first_free = types->entries[type].next_free;
    else
        ADD_RELAXED(&types->count, 1);
    ADD_RELAXED(&types->bytes, metaspace_bytes(details));
    return (rgc_type)type;
}

rgc_type types_define(type_table *types, const rgc_shape *shape, const reference *target, bool *out_of_room) {
    *out_of_room = false;
    type_details *details = describe(types->meta, shape);
    if (!details) return 0;
    details->object = target;
    pthread_mutex_lock(&types->lock);
    rgc_type type = take_number(types, details);
    if (type) enter(types, type, shape, details);
    pthread_mutex_unlock(&types->lock);
    *out_of_room = !type;
    if (!type) free_details(types->meta, details);
    return type;
}

void types_unload(type_table *types, rgc_type type) {
    pthread_mutex_lock(&types->lock);
    type_entry *entry = &types->entries[type];
    type_details *details = entry->details;
    STORE_RELAXED(&entry->details, NULL);
    types->inverted_sizes[type] = 0;
    entry->next_free = (uint32_t)types->first_free;
    types->first_free = type;
    SUB_RELAXED(&types->bytes, metaspace_bytes(details));
    pthread_mutex_unlock(&types->lock);
    free_details(types->meta, details);
}

static bool may_get_destructor(const type_table *types, rgc_type type) {
    const type_entry *entry = types_find(types, type);
    if (!entry) return fail("%u is not a type of this heap", type);
    if (type < RGC_TYPE_FIRST)
        return fail("type '%s' is the library's own, and takes no destructor", entry->details->name);
    return !entry->has_destructor || fail("type '%s' has a destructor already", entry->details->name);
}

bool types_set_destructor(type_table *types, rgc_type type, rgc_destructor *destructor, void *context) {
    pthread_mutex_lock(&types->lock);
    bool is_allowed = may_get_destructor(types, type);
    if (is_allowed) {
        type_entry *entry = &types->entries[type];
        entry->details->destructor = destructor, entry->details->destructor_context = context;
        entry->has_destructor = true;
        types->inverted_sizes[type] = 0;
        STORE_RELAXED(&types->has_destructors, true);
    }
    pthread_mutex_unlock(&types->lock);
    return is_allowed;
}

static bool define_builtin_types(type_table *types) {
    /* The shapes are listed in the order of their type numbers. */
    const rgc_shape shapes[RGC_TYPE_FIRST - 1] = {
        {{"rgc_refs", sizeof(rgc_refs), NULL, 0}, .tail = RGC_TAIL_REFS},
        {{"rgc_bytes", sizeof(rgc_bytes), NULL, 0}, .tail = RGC_TAIL_BYTES},
        {{"rgc_values", sizeof(rgc_values), NULL, 0}, .tail = RGC_TAIL_VALUES},
        {.fixed = {"rgc_reference", sizeof(reference_object),
                   REFS(offsetof(reference_object, referent), offsetof(reference_object, queue),
                        offsetof(reference_object, next_in_queue))}},
        {.fixed = {"rgc_queue", sizeof(queue_object),
                   REFS(offsetof(queue_object, first), offsetof(queue_object, last))}},
        {.fixed = {"rgc_ephemeron", sizeof(ephemeron_object),
                   REFS(offsetof(ephemeron_object, key), offsetof(ephemeron_object, value))}},
        {.fixed = {"rgc_loader", sizeof(loader_object), REFS(offsetof(loader_object, types))}},
        {{"rgc_type_object", offsetof(rgc_type_object, fields),
          REFS(offsetof(rgc_type_object, loader), offsetof(rgc_type_object, sibling))},
         .tail = RGC_TAIL_REFS},
        {{"filler", sizeof(rgc_bytes), NULL, 0}, .tail = RGC_TAIL_BYTES},
    };
    bool out_of_room;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (!types_define(types, &shapes[i], NULL, &out_of_room)) return false;
    return true;
}

bool types_init(type_table *types, metadata *meta, size_t limit_bytes) {
    *types = (type_table){.entries = memory_map_table(TABLE_BYTES),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .count = 1,
                          .limit_bytes = limit_bytes,
                          .meta = meta};
    if (!types->entries) return fail("out of address space for the type table");
    types->inverted_sizes = (uint32_t *)(types->entries + MAX_TYPES);
    return define_builtin_types(types);
}

void types_destroy(type_table *types) {
    for (rgc_type type = 1; type < types->count; type++)
        if (types->entries[type].details) types_unload(types, type);
    memory_unmap_table(types->entries, TABLE_BYTES);
}
