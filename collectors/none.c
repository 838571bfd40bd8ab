/* none: never collects, as HotSpot's Epsilon (JEP 318). It shows what a program costs with allocation alone,
 * and it is the least that a collector must supply. Eden is the whole heap, so no object is ever old and the
 * write barrier has nothing to remember. */
#include "collectors/room.h"

static void start(collector *gc) {
    heap_parts *parts = &gc->parts;
    gc->capacity_bytes = parts->young.eden_limit = space_bytes(&parts->space);
    gc->born_old_above = parts->backlog.limit = SIZE_MAX;
}

static bool refuse(room_search *search) {
    collector *gc = search->gc;
    gc->live_bytes = gc->parts.young.eden_bytes;
    refuse_room(&search->stop, " or dead, no free region is left for it, and collector=none frees nothing");
    return false;
}

static const room_step room_steps[] = {
    {refuse, .in_pause = true},
    {0},
};

const collector_kind none_collector = {
    .profile = {.name = "none",
                .log_name = "Epsilon",
                .dialect = DIALECT_SERIAL,
                .features = CAN_COPY_SERIALLY},
    .start = start,
    .room_steps = room_steps,
};
