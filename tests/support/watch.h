/* Seeing whether an object has died, without keeping it alive, and what it leaves behind. */
#pragma once

#include "tests/support/program.h"

typedef rgc_handle watch;

/* May move objects. The end of the heap frees it. */
watch *watch_new(const program *p, void *object);

/* NULL once the object has died. During marking, reading it keeps it alive. */
void *watched(const program *p, const watch *on);

/* Stores a new item in an element of a rooted array, and returns it. */
item *item_put(const program *p, rgc_refs **array, size_t index, uint32_t number);

/* Makes the objects that are alive old. */
void make_old(const program *p);

/* The heap's small metadata, without the packets that it keeps in reserve. */
size_t metadata_in_use(const program *p);
