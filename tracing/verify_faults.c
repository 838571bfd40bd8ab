/* The part of the verifier that tells objects from other memory, names them in faults, and poisons them. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tracing/verify.h"

enum { POISON_BYTE = 0xDB };

void report_fault(const heap_parts *parts, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (parts->on_fault.handler)
        parts->on_fault.handler(message, parts->on_fault.context);
    else
        fprintf(stderr, "rgc: fault: %s\n", message);
    abort();
}

static size_t accessible_bytes_from(const object_space *space, const void *address) {
    size_t offset = (uintptr_t)address - (uintptr_t)space->start;
    return minus_or_zero(LOAD_RELAXED(&space->accessible) * space->region_bytes, offset);
}

size_t plausible_bytes(const object_space *space, const char *address) {
    size_t room = accessible_bytes_from(space, address);
    if (!room || (uintptr_t)address % WORD_BYTES) return 0;
    const type_entry *type =
        types_find(&space->types, LOAD_RELAXED(header_of(address)) & ~(HEADER_AGE | HEADER_HASH_BITS));
    size_t bytes = type ? object_bytes(type, address) : 0;
    return bytes <= room ? bytes : 0;
}

static const heap_parts *parts_around(const object_space *space) {
    return CONTAINER_OF(space, heap_parts, space);
}

bool is_stale(const object_space *space, const void *address) {
    return !flags_of(space, address) || is_stale_place(parts_around(space), address);
}

bool is_sound_object(const object_space *space, const char *address) {
    if (!space_contains(space, address) || is_stale(space, address)) return false;
    size_t bytes = plausible_bytes(space, address);
    return bytes && rgc_type_of(address) != TYPE_FILLER && flags_of(space, address + bytes - WORD_BYTES);
}

const char *object_around(const object_space *space, const void *address) {
    if (!accessible_bytes_from(space, address)) return NULL;
    const char *watched = stale_object_around(parts_around(space), address, &(rgc_type){0});
    if (watched) return watched;
    const region *home = region_of(space, address);
    char *at = home->large ? home->large : region_start(space, home);
    memory_unpoison(region_start(space, home), space->region_bytes); /* it may be free */
    for (size_t bytes; (bytes = plausible_bytes(space, at)); at += bytes)
        if (at + bytes > (const char *)address) return rgc_type_of(at) == TYPE_FILLER ? NULL : at;
    return NULL;
}

__attribute__((format(printf, 1, 2))) static phrase say(const char *format, ...) {
    phrase said;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said.text, sizeof said.text, format, arguments);
    va_end(arguments);
    return said;
}

const char *name_type(const object_space *space, const char *object) {
    rgc_type number;
    if (!stale_object_around(parts_around(space), object, &number)) number = rgc_type_of(object);
    const type_entry *type = types_find(&space->types, number);
    return type ? type->details->name : "(unloaded type)";
}

phrase name_unsound(const object_space *space, const char *address) {
    if (!space_contains(space, address)) return say("%p, which is outside the heap", address);
    const char *around = object_around(space, address);
    if (around == address)
        return say("a stale '%s' at %p, which a collection has moved or freed", name_type(space, around),
                   around);
    if (around) return say("%p, which is inside the '%s' at %p", address, name_type(space, around), around);
    return say("%p, where no object is", address);
}

phrase name_field(const object_space *space, const char *object, const void *field) {
    if (!object) return say("the field at %p", field);
    return say("the field at offset %zu of the %s'%s' at %p", (size_t)((const char *)field - object),
               is_stale(space, object) ? "stale " : "", name_type(space, object), object);
}

/* Poisons the bytes from `from` to `end` that are in none of the listed fields. */
static void poison_around_fields(const type_details *details, char *base, size_t from, size_t end) {
    const uint32_t *ref = details->offsets, *refs_end = ref + details->ref_count;
    const uint32_t *value = refs_end, *values_end = value + details->value_count;
    while (ref < refs_end || value < values_end) {
        bool is_ref = value == values_end || (ref < refs_end && *ref < *value);
        size_t offset = is_ref ? *ref++ : *value++;
        if (offset > from) memset(base + from, POISON_BYTE, offset - from);
        from = MAX(from, offset + (is_ref ? sizeof(rgc_ref) : sizeof(rgc_tagged)));
    }
    if (end > from) memset(base + from, POISON_BYTE, end - from);
}

void poison_data(const type_entry *type, char *object, size_t length, size_t spared_bytes) {
    poison_around_fields(type->details, object,
                         MAX(spared_bytes, type->tail ? sizeof(rgc_bytes) : sizeof(rgc_header)),
                         type->element_fields ? type->fixed_bytes : size_with_length(type, length));
    for (size_t i = 0; type->tail == RGC_TAIL_STRUCTS && i < length; i++) {
        size_t offset = type->fixed_bytes + i * type->element_bytes;
        poison_around_fields(type->details->element, object + offset, minus_or_zero(spared_bytes, offset),
                             type->element_bytes);
    }
}

void poison_former_place(const object_space *space, char *object) {
    if (*header_of(object) & HEADER_FORWARDED) { /* the copy may have gained a hash word */
        *header_of(object) &= ~HEADER_FORWARDED;
        header_of(object)[1] = length_of(object_at(&space->view, forwarding_reference(object)));
    }
    poison_data(type_of(&space->types, object), object, length_of(object), 0);
}

void poison_evacuated_region(const object_space *space, const region *evacuated) {
    for (char *at = region_start(space, evacuated); at < region_end(space, evacuated);
         at += size_of(space, at))
        if (rgc_type_of(at) != TYPE_FILLER) poison_former_place(space, at);
}
