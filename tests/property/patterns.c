/* The steps that repeat one pattern thousands of times, so that whatever it leaves behind outside the heap
 * adds up past the bound of footprint.h.
 *
 * Their objects have no shadows: each is a token, a string of four bytes that holds a number, or it leads to
 * tokens. None is reachable once the step has ended. A refusal ends the pattern. */
#include <string.h>

#include "tests/property/footprint.h"
#include "tests/property/steps.h"

/* Stores and reads are cheap, so they are repeated this many times more. */
enum { CHEAP_FACTOR = 128 };

enum { REPEATS_PER_CHECK = 64, WATCHED_COUNT = 128, PARKED_VALUES = 32 };

static void *token_new(const actor *a, uint32_t number) {
    rgc_bytes *token = rgc_new_bytes(a->t, sizeof number);
    if (token) memcpy(token->data, &number, sizeof number);
    return token;
}

static uint32_t token_number(const rgc_bytes *token) {
    uint32_t number;
    REQUIRE(token && rgc_type_of(token) == RGC_TYPE_BYTES && token->length == sizeof number, "%p is no token",
            (const void *)token);
    memcpy(&number, token->data, sizeof number);
    return number;
}

static void check_token(const rgc_bytes *token, uint32_t number) {
    REQUIRE(token_number(token) == number, "found token %u in place of %u", token_number(token), number);
}

static void check_now_and_then(const actor *a, size_t repeat, const char *activity) {
    if (repeat % REPEATS_PER_CHECK == 0) check_metadata(a->model, activity);
}

/* Threads race here, so every token in the array has the same number. Emptying the field first makes the
 * barrier log it again. */
static void refill(const actor *a, uint32_t index, void *token) {
    rgc_ref *field = &a->model->scratch->at[index];
    const void *held = rgc_load(a->t, field);
    if (held) check_token(held, SCRATCH_LENGTH);
    rgc_store(a->t, field, NULL);
    rgc_store(a->t, field, token);
}

static void refill_scratch(const actor *a, void *token) {
    for (uint32_t i = 0; i < SCRATCH_LENGTH; i++) refill(a, i, token);
}

/* Each pause finds that the fields refer to a young object, and so must keep them in the log. */
static void empty_and_refill(actor *a, uint32_t repeats) {
    for (size_t left = 1 + (size_t)repeats * CHEAP_FACTOR / SCRATCH_LENGTH; left; left--) {
        refill_scratch(a, token_new(a, SCRATCH_LENGTH));
        rgc_poll(a->t);
        check_metadata(a->model, "while fields are emptied and refilled");
    }
    refill_scratch(a, NULL);
}

/* Each visit leaves a log of one entry. It allocates nothing, so no pause comes to clear them away. */
static void attach_store_and_detach(actor *a, uint32_t repeats) {
    rgc_handle *token = rgc_handle_new(a->t, token_new(a, SCRATCH_LENGTH));
    if (!token) return;
    for (uint32_t i = 0; i < repeats / 2; i++) {
        rgc_detach(a->t);
        while (!actor_attach(a)) continue;
        refill(a, i % SCRATCH_LENGTH, rgc_handle_get(a->t, token));
        check_now_and_then(a, i, "while a thread attaches, stores and detaches");
    }
    refill_scratch(a, NULL);
    rgc_handle_free(a->t, token);
}

/* A tracer finds each link only through the value of the one before, so each takes a round of its own. */
static void chain_ephemerons(actor *a, uint32_t repeats) {
    void *key = token_new(a, repeats), *chain = NULL;
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &key);
    root_local(a, &chain);
    uint32_t links = 0;
    for (void *link; key && links < repeats && (link = rgc_ephemeron_new(a->t, key, chain)); links++)
        chain = link;
    rgc_collect(a->t, PICK(&a->dice, RGC_YOUNG, RGC_YOUNG, RGC_CONCURRENT));
    check_metadata(a->model, "after a chain of ephemerons was traced");
    for (; chain; chain = rgc_ephemeron_value(a->t, chain), links--)
        check_token(rgc_ephemeron_key(a->t, chain), repeats);
    REQUIRE(!links, "a chain of ephemerons has lost %u links", links);
    rgc_frame_leave(a->t, frame);
}

/* The tokens' numbers are their hashes. A hash is no anchor, so the bound does not rise. */
static void hash_many(actor *a, uint32_t repeats) {
    rgc_refs *tokens = rgc_new_refs(a->t, repeats);
    if (!tokens) return;
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &tokens);
    uint32_t count = 0;
    for (rgc_bytes *token; count < repeats && (token = token_new(a, 0)); count++) {
        uint32_t hash = (uint32_t)rgc_hash(a->t, token);
        memcpy(token->data, &hash, sizeof hash);
        rgc_store(a->t, &tokens->at[count], token);
        check_now_and_then(a, count, "while objects are hashed");
    }
    rgc_collect(a->t, RGC_YOUNG);
    while (count--) {
        void *token = rgc_load(a->t, &tokens->at[count]);
        check_token(token, (uint32_t)rgc_hash(a->t, token));
    }
    rgc_frame_leave(a->t, frame);
}

/* Only its pin keeps each token, until it is the oldest of the window. */
static void pin_and_unpin(actor *a, uint32_t repeats) {
    enum { MOST_PINS = 1024 };
    void *pinned[MOST_PINS] = {0};
    uint32_t window = PICK(&a->dice, 1, 30, MOST_PINS), made = 0;
    count_anchors(a->model, window);
    for (uint32_t released = 0; made < repeats || released < made;) {
        if (made == repeats || made - released == window) {
            check_token(pinned[released % MOST_PINS], released);
            rgc_unpin(a->t, pinned[released++ % MOST_PINS]);
            continue;
        }
        void *token = pinned[made % MOST_PINS] = token_new(a, made);
        if (token && rgc_pin(a->t, token))
            check_now_and_then(a, made++, "while objects are pinned and unpinned");
        else
            repeats = made;
    }
    count_anchors(a->model, -(ptrdiff_t)window);
}

/* The texts have a length that none of the model's strings has. */
static void intern_and_drop(actor *a, uint32_t repeats) {
    for (uint32_t i = 0; i < 2 * repeats; i++) {
        uint64_t text = roll(&a->dice);
        const rgc_bytes *string = rgc_intern(a->t, &text, sizeof text);
        if (!string) return;
        REQUIRE(string->length == sizeof text && !memcmp(string->data, &text, sizeof text),
                "the pool gave another string");
        check_now_and_then(a, i, "while strings are interned and dropped");
    }
}

static void park_and_unpark(actor *a, uint32_t repeats) {
    rgc_value values[PARKED_VALUES] = {0};
    rgc_range range = {.begin = values, .end = values + PARKED_VALUES};
    rgc_range_add(a->t, &range);
    for (uint32_t i = 0; i < repeats; i++) {
        rgc_range_park(a->t, &range);
        void *token = token_new(a, i);
        rgc_range_unpark(a->t, &range);
        if (!token) break;
        if (i >= PARKED_VALUES) check_token(unbox(a->model, values[i % PARKED_VALUES]), i - PARKED_VALUES);
        values[i % PARKED_VALUES] = box(a->model, token);
        check_now_and_then(a, i, "while a range is parked and unparked");
    }
    rgc_range_remove(a->t, &range);
}

/* A list of weak references, in which each that is found cleared gets a new referent. */
static void poll_weak_references(actor *a, uint32_t repeats) {
    rgc_refs *watched = rgc_new_refs(a->t, WATCHED_COUNT);
    if (!watched) return;
    rgc_frame frame = rgc_frame_enter(a->t);
    root_local(a, &watched);
    bool reads = one_in(&a->dice, 2);
    for (uint32_t i = 0; i < repeats * CHEAP_FACTOR / 8; i++) {
        uint32_t index = i % WATCHED_COUNT;
        rgc_reference *reference = rgc_load(a->t, &watched->at[index]);
        void *token = reference && reads ? rgc_reference_get(a->t, reference) : NULL;
        if (token) check_token(token, index);
        bool is_gone = !reference || (reads ? !token : rgc_reference_refers_to(a->t, reference, NULL));
        if (!(token = token_new(a, index))) break;
        if (is_gone) reference = rgc_reference_new(a->t, RGC_WEAK, token, NULL);
        if (is_gone) rgc_store(a->t, &watched->at[index], reference);
        check_now_and_then(a, i, "while weak references are polled");
    }
    rgc_frame_leave(a->t, frame);
}

static void repeat_a_pattern(actor *a) {
    static void (*const patterns[])(actor * a, uint32_t repeats) = {
        empty_and_refill, attach_store_and_detach, chain_ephemerons, hash_many,
        pin_and_unpin,    intern_and_drop,         park_and_unpark,  poll_weak_references};
    if (one_in(&a->dice, 2)) patterns[below(&a->dice, COUNT_OF(patterns))](a, a->model->plan.repeats);
}

const step pattern_steps[] = {{repeat_a_pattern, 1}, {NULL, 0}};
