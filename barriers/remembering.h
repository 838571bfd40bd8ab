/* Remembering: how a young or mixed pause finds the old fields that refer into its collection set, without
 * reading all of old space (Ungar, 1984). This is the whole interface, and no other code knows how the fields
 * are stored. A kind of remembering is a folder of barriers/ and an inline half in include/rgc/. The program
 * chooses one when it is compiled. All kinds end in the same logs, so one library serves them all.
 *
 * Invariant (remembered): in a pause, every field of an old object that refers to a young one is pending,
 * unless remembering has overflowed. One that refers into a candidate region is pending, or deferred, or in
 * that region's remembered set, or in a region that the rebuild has yet to scan.
 *
 * Pending fields are read by the next young pause, and add to its backlog. Deferred fields refer to nothing
 * young; they are refined into remembered sets beside the mutators. A field may be visited more than once,
 * and may no longer refer to what it did. */
#pragma once

#include "barriers/backlog.h"
#include "barriers/logs.h"
#include "base/packets.h"
#include "base/stealing.h"
#include "regions/space.h"

/* logs.h defines four types. All but the first are empty when zeroed.
 *
 *   remembering_state    the heap's shared state
 *   remembering_buffer   what one mutator has recorded
 *   remembering_notes    what one worker has recorded in a pause
 *   pending_fields       what a pause has taken
 *
 * It also defines remember_field, which logs one field under any kind. */

/* Recording, by running threads, neither pauses nor fails. A result of false means that the next pause is
 * overdue, and that the caller should arm its poll. */
typedef struct remembering_kind {
    /* Remembers every field of a pretenured object, so that rgc_init needs no barrier. */
    bool (*all_fields)(remembering_state *remembering, remembering_buffer *own_buffer, const char *object);

    /* Moves fields into an old object, as memmove does, and remembers those that need it. */
    bool (*while_copying)(remembering_state *remembering, remembering_buffer *own_buffer, edge to_edge,
                          edge from_edge, size_t bytes);

    /* As a pause begins: logs what the mutators have recorded elsewhere, and returns the bytes that it has
     * read. NULL if they write to the logs themselves. */
    size_t (*gather)(remembering_state *remembering);
} remembering_kind;

extern const remembering_kind slots_remembering, cards_remembering;

void remembering_init(remembering_state *remembering, const remembering_kind *kind, object_space *space,
                      packet_store *store, pause_backlog *backlog);

/* Hands in a thread's buffer, when the thread stops or detaches. */
void remembering_hand_in(remembering_state *remembering, remembering_buffer *own_buffer);

/* Recording, by the workers of a pause. Their notes count only once they are handed in. */

void remembering_note(remembering_state *remembering, remembering_notes *notes, edge field, bool is_deferred);
void remembering_hand_in_notes(remembering_state *remembering, remembering_notes *notes);
void remembering_drop_notes(remembering_state *remembering, remembering_notes *notes);

/* Once the notes are handed in: leaves each field pending only once. Without memory, it overflows. */
void remembering_drop_repeats(remembering_state *remembering);

/* Enumerating. A visitor returns false to end the visit. */

typedef struct {
    /* Fields that lie anywhere, each as edge_as_entry gives it. */
    bool (*scattered)(void *context, const uintptr_t *entries, size_t count);

    /* Adjacent elements of one array. */
    bool (*adjacent)(void *context, edge first, size_t bytes);
    void *context;
} remembered_visitor;

/* A pause takes the pending fields, and its workers share out the visit. Then it either releases them, which
 * empties the backlog, or puts them back. */
pending_fields remembering_take_pending(remembering_state *remembering);
void pending_fields_visit(const pending_fields *pending, job_tickets *tickets,
                          const remembered_visitor *visitor);
void remembering_release(remembering_state *remembering, pending_fields *pending);
void remembering_put_back(remembering_state *remembering, pending_fields *pending);

/* For a pause that leaves no young object. It defers the pending fields if there are candidate regions, and
 * forgets them if not. */
void remembering_defer_pending(remembering_state *remembering);
void remembering_forget_pending(remembering_state *remembering);

/* From any running thread: visits some deferred fields, and drops them. False if there were none. */
bool remembering_refine(remembering_state *remembering, const remembered_visitor *visitor);
size_t remembering_deferred_bytes(const remembering_state *remembering);

/* In a pause, once there is no candidate region. */
void remembering_forget_deferred(remembering_state *remembering);

/* Cost. */

/* From any thread: the memory of the logs that were handed in, and of the card table. */
size_t remembering_log_bytes(const remembering_state *remembering);
size_t remembering_card_bytes(const remembering_state *remembering);

/* Converts a memory budget to a backlog: the work of as many fields as can be remembered in `bytes`. */
size_t remembering_backlog_for(size_t bytes);

/* Whether a field went unrecorded for lack of memory, so that the young objects cannot be traced on their
 * own. This stays true until the pending fields are forgotten. */
bool remembering_has_overflowed(const remembering_state *remembering);

/* Verifying, in a pause: visits every field, and changes nothing. */
void remembering_inspect(remembering_state *remembering, const remembered_visitor *pending_visitor,
                         const remembered_visitor *deferred);
