/* Computing an object's hash from its address, and storing it when the object moves. */
#include "regions/hashes.h"

/* The hash is never 0: mix64 is a bijection that maps only 0 to 0, and no object's reference is 0. */
static uint64_t address_hash(uint32_t salt, const char *object, uint32_t header) {
    uint64_t epoch = (header & HEADER_HASH_EPOCH) >> HASH_EPOCH_SHIFT;
    return mix64(((uint64_t)salt << 32 | reference_number(reference_to(object))) ^ epoch << 60);
}

static uint32_t draw_salt(object_space *space, region *home) {
    uint32_t salt = LOAD_RELAXED(&home->hash_salt);
    while (!salt) { /* 0 means none, and the count wraps */
        uint32_t drawn = ADD_RELAXED(&space->hash_salts, 1);
        if (__atomic_compare_exchange_n(&home->hash_salt, &salt, drawn, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            salt = drawn;
    }
    return salt;
}

uint64_t object_hash(object_space *space, char *object) {
    uint32_t header = LOAD_RELAXED(header_of(object));
    if (header & HEADER_HASH_WORD) return *(heap_word *)(object + size_of(space, object) - sizeof(heap_word));
    if (!(header & HEADER_HASHED)) {
        /* Threads that race here set the same bits, since the collection count changes only in a pause. */
        header |= HEADER_HASHED | (space->collections << HASH_EPOCH_SHIFT & HEADER_HASH_EPOCH);
        STORE_RELAXED(header_of(object), header);
    }
    return address_hash(draw_salt(space, region_of(space, object)), object, header);
}

void append_hash_word(const object_space *space, const char *original, char *copy, size_t bytes) {
    uint32_t header = *header_of(copy);
    *(heap_word *)(copy + bytes) = address_hash(region_of(space, original)->hash_salt, original, header);
    *header_of(copy) = header | HEADER_HASH_WORD;
}

/* The count of collections is the salt, since an address is used again only after one. */
void pad_with_hash_word(const object_space *space, char *object, size_t bytes) {
    *(heap_word *)(object + bytes) = address_hash(~space->collections, object, 0);
    *header_of(object) |= HEADER_HASHED | HEADER_HASH_WORD;
}
