/* Many objects that a test treats alike, to see whether they die or move. A stale word on the stack may keep
 * any one of them, but not more than a few. */
#pragma once

#include "tests/support/watch.h"

#define CONSERVATIVE "roots=conservative heap=8m verify=on "

enum { HERD_SIZE = 96, A_FEW = HERD_SIZE / 6 };

/* It lies in malloc's memory, which no pause reads. Each item has a child that only it refers to. */
typedef struct {
    item *homes[HERD_SIZE];
    watch *watches[HERD_SIZE];
    rgc_handle *holders[HERD_SIZE];
} herd;

/* The items are young, and handles hold them. Free it with `free`. */
herd *herd_new(const program *p);

/* Notes where the items are now as their homes, for a herd that is still held. */
void herd_settle(const program *p, herd *all);

/* Frees the handles. */
void herd_release(const program *p, herd *all);

/* Copies the homes to `words`, and releases the herd. */
void herd_hand_over(const program *p, herd *all, item *volatile *words);

/* Both count only items that are intact, with their children. */
size_t herd_alive(const program *p, const herd *all);
size_t herd_at_home(const program *p, const herd *all);

/* Collects in every way, and allocates over whatever that has freed. */
void collect_and_overwrite(const program *p);

/* Zeroes the part of the stack that earlier calls have left their words in. */
void wipe_stack(void);
