/* The verifier of `verify=on`: checks the heap around every pause, on one thread.
 *
 * It reads the layouts, the bitmap and the logs for itself, and shares no tracing code with the collectors,
 * so that a mistake in theirs cannot hide. Whatever it finds is a fault, and ends the process. */
#pragma once

#include "tracing/parts.h"

/* In a pause, with every buffer and log handed in. `marks_are_complete` holds from remark until the marks are
 * cleared. Returns the reachable object in which the address `sought` lies, if there is one. */
const char *verify_heap(heap_parts *parts, bool marks_are_complete, const void *sought);

/* verify_regions.c: the accounts of the regions and anchors, and that young regions can be walked. */
void verify_regions(const heap_parts *parts);

/* verify_faults.c */

/* Hands the message to the heap's handler, or to stderr, and aborts. */
_Noreturn void report_fault(const heap_parts *heap, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A part of a message. */
typedef struct {
    char text[256];
} phrase;

/* The size of the object whose header is at the address, or 0 if no sound header is. */
size_t plausible_bytes(const space *heap, const char *address);

/* Whether the address is in a region in use, and holds the header of an object. */
bool is_sound_object(const space *heap, const char *address);

/* The object around an address, as far as a walk of its region can tell; else NULL. */
const char *object_around(const space *heap, const void *address);

/* For an address that is no sound object: what it is instead. */
phrase name_unsound(const space *heap, const char *address);

/* `object` is the one that the field lies in, or NULL if that is not known. */
phrase name_field(const space *heap, const char *object, const void *field);

/* For an evacuated young region that is about to be freed: spoils the objects' data, so that reading it
 * shows, and restores their headers, so that a stale pointer can be named. */
void embalm_region(const space *heap, const region *evacuated);
