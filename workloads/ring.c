/* A message buffer: every object survives its first collections, and the oldest dies first. */
#include "workloads/mutator.h"

#include <string.h>

enum { MESSAGES = 200000, MESSAGE_BYTES = 1024 };

static uint64_t run(mutator *m) {
    rgc_thread *t = m->t;
    const uint32_t length = live_count(m->settings, MESSAGES);
    rgc_refs *ring = need(rgc_new_refs(t, length));
    rgc_root(t, &ring);

    uint64_t check = 0;
    for (uint64_t step = 0, steps = m->steps, at = 0; step < steps;
         step++, at = at + 1 == length ? 0 : at + 1) {
        const rgc_bytes *oldest = rgc_load(t, &ring->at[at]);
        if (oldest) {
            unsigned char last = oldest->data[MESSAGE_BYTES - 1];
            EXPECT(last == ((step - length) & 127), "a message has changed");
            check = fold(check, last);
        }
        rgc_bytes *message = need(rgc_new_bytes(t, MESSAGE_BYTES));
        memset(message->data, (int)(step & 127), MESSAGE_BYTES);
        rgc_store(t, &ring->at[at], message);
        mutator_progress(m, 32);
    }
    mutator_finish(m);
    return check;
}

const workload ring_workload = {.name = "ring",
                                .summary = "a message buffer: all survive, and the oldest dies first",
                                .heap_bytes = 1 << 30,
                                .live_bytes = 198 << 20,
                                .steps = 4e6,
                                .has_java_twin = true,
                                .run = run};
