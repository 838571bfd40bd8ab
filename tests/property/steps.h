/* What a thread does to the graph, a random step at a time. Any step may find an allocation refused. */
#pragma once

#include "tests/property/model.h"

typedef struct {
    void (*take)(actor *a);
    unsigned weight; /* the usual one; each run scales it, or leaves the step out */
} step;

/* Each list ends with an empty step. */
extern const step graph_steps[], feature_steps[], fiber_steps[], pattern_steps[], shape_steps[], word_steps[];

size_t any_length(actor *a, const shape *form);

/* An object of the shape, as an instance of `type`, with some fields set from the locals. */
pair make_object(actor *a, const shape *form, rgc_type type, shadow *type_object);

/* Puts a new object, or the NULL of a refusal, into a local, and sometimes into the table. */
void keep(actor *a, pair fresh);

/* fibers.c. The caller holds the fiber's lock, or is the only thread. */

size_t fiber_depth(const fiber *of);
pair fiber_load(const model *m, const fiber *from, size_t index);

/* shapes.c */

/* Gives a new type of the shape its destructor, if the shape has one. */
void set_destructor(model *m, const shape *form, rgc_type type);

/* For an object that a collection, or the end of the heap, must have found dead. */
void check_destroyed(const shadow *dead);

/* words.c. The context is the model. */

void visit_shared_roots(rgc_visitor *visitor, void *context);

/* features.c */

void make_strings(model *m);

/* The referent, or NULLs once it has gone. An ephemeron also gives its value. */
pair read_holder(actor *a, pair holder, pair *value);

void check_hash(actor *a, pair hashed);

/* Runs the due finalisers and empties the queue. Returns how many there were of both. */
size_t attend_to_the_dead(actor *a);
