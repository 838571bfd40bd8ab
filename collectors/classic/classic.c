/* The sizing and the young collection that serial, parallel and cms share; see classic.h. */
#include "collectors/classic/classic.h"

#include "collectors/full.h"
#include "collectors/room.h"
#include "collectors/stop.h"

/* Remembered fields may take this share of the heap, as a divisor, before they bring on a collection. */
enum { REMEMBERED_SHARE = 32 };
#define LEAST_REMEMBERED_BYTES (1 * MIB)

/* The weight of a new sample in the average promotion. More follows a change sooner, but is noisier. */
#define PROMOTION_WEIGHT 0.25

/* Without a pause goal, visits to young pins are bounded by their cost beside that of filling eden. */
enum { EDEN_BYTES_PER_PIN_VISIT = 4096, LEAST_PIN_VISITS = 6144 };

/* A pin costs a pause about as much as this many edges. */
enum { EDGES_PER_PIN = 8 };

/* Fewer pins than this cost too little to matter. */
enum { MANY_PINS = 256 };

/* Copying less than this is quicker on one thread. */
#define BYTES_PER_WORKER (64 * KIB)

/* While less than this share of old space has died, the program is taken to be filling the heap. */
enum { FILLING_DIVISOR = 16 };

const room_step classic_room_steps[] = {
    {room_by_young_pause, .in_pause = true},
    {room_by_compaction, .in_pause = true},
    {0},
};

size_t classic_old_capacity(const collector *gc) {
    const young_sizes *sizes = &classic_of(gc)->sizes;
    return minus_or_zero(LOAD_RELAXED(&gc->capacity_bytes),
                         LOAD_RELAXED(&sizes->eden_bytes) + 2 * LOAD_RELAXED(&sizes->survivor_bytes));
}

size_t classic_old_footprint(const collector *gc, bool only_roomy) {
    return minus_or_zero(space_old_region_bytes(&gc->parts.space),
                         parts_hole_bytes(&gc->parts, only_roomy) + gc->parts.extents.free_bytes);
}

/* The logs show whatever exceeds old space's capacity as part of eden. */
void classic_describe(const collector *gc, rgc_occupancy *spaces) {
    spaces->old_capacity = classic_old_capacity(gc);
    size_t overflow_bytes = minus_or_zero(spaces->old_bytes, spaces->old_capacity);
    spaces->eden_bytes += overflow_bytes;
    spaces->old_bytes -= overflow_bytes;
}

void classic_set_sizes(collector *gc, size_t capacity_bytes, young_sizes sizes) {
    heap_parts *parts = &gc->parts;
    const heap_config *config = &parts->config;
    size_t region_bytes = parts->space.region_bytes;
    gc->capacity_bytes = MIN(MAX(capacity_bytes, config->min_heap_bytes), space_bytes(&parts->space));
    classic_of(gc)->sizes = sizes;
    gc->survivor_limit = sizes.survivor_bytes;
    gc->born_old_limit = minus_or_zero(classic_old_capacity(gc), parts->space.old_bytes);
    parts->young.eden_limit = sizes.eden_bytes;
    /* An empty eden takes any small object, however low its limit. */
    gc->born_old_above = MIN(MAX(sizes.eden_bytes, region_bytes / 2),
                             config->pretenure_bytes ? config->pretenure_bytes : SIZE_MAX);
    /* What old space cannot hold counts against eden, and never takes the survivors' room. */
    bool overflows = config->young_bytes && parts->space.old_bytes > classic_old_capacity(gc);
    parts->young.reserve_regions = overflows ? 2 * sizes.survivor_bytes / region_bytes : 0;
    gc->reserve_is_firm = true;
    parts->backlog.limit =
        remembering_backlog_for(MAX(gc->capacity_bytes / REMEMBERED_SHARE, LEAST_REMEMBERED_BYTES));
}

size_t classic_waiting_bytes(const collector *gc, const room_request *wanted_room) {
    return wanted_room->born_old || is_large(&gc->parts.space, wanted_room->bytes) ? wanted_room->bytes : 0;
}

static size_t old_demand(const collector *gc, const room_request *wanted_room) {
    return space_old_region_bytes(&gc->parts.space) + classic_waiting_bytes(gc, wanted_room);
}

size_t classic_room_for_young(const collector *gc, size_t capacity_bytes, const room_request *wanted_room) {
    return young_bytes_beside_old(&gc->parts.config, capacity_bytes, old_demand(gc, wanted_room),
                                  classic_of(gc)->is_filling);
}

static void resize(collector *gc, const room_request *wanted_room) {
    const heap_config *config = &gc->parts.config;
    size_t capacity_bytes = collector_capacity_for(gc, old_demand(gc, wanted_room));
    classic_set_sizes(gc, capacity_bytes,
                      split_young(config, classic_room_for_young(gc, capacity_bytes, wanted_room)));
}

void classic_start(collector *gc) {
    resize(gc, &(room_request){0});
}

void classic_after_full(stop *s, size_t old_bytes_before) {
    collector *gc = s->gc;
    size_t live_bytes = gc->live_bytes;
    classic_of(gc)->is_filling = s->request.bytes && live_bytes > space_bytes(&gc->parts.space) / 2 &&
                                 live_bytes > old_bytes_before - old_bytes_before / FILLING_DIVISOR;
    resize(gc, &s->request);
}

bool classic_may_scavenge(stop *s, bool only_roomy, rgc_cause cause_of_full) {
    collector *gc = s->gc;
    const young_generation *young = &gc->parts.young;
    size_t room_bytes = minus_or_zero(classic_old_capacity(gc), classic_old_footprint(gc, only_roomy)),
           average_bytes = (size_t)classic_of(gc)->average_promoted_bytes;
    rgc_guarantee answer = promotion_guarantee(&gc->parts.config, room_bytes,
                                               young->eden_bytes + young->survivor_bytes, average_bytes);
    s->guarantee = (guarantee_record){answer, room_bytes, average_bytes};
    bool refused = answer == RGC_GUARANTEE_REFUSED;
    if (!refused && !remembering_has_overflowed(&gc->parts.remembering)) return true;
    collect_full(s, refused ? cause_of_full : RGC_CAUSE_REMEMBERED, false);
    return false;
}

scavenge classic_scavenge(stop *s, rgc_cause cause, bool promotes_all) {
    collector *gc = s->gc;
    heap_parts *parts = &gc->parts;
    const heap_config *config = &parts->config;
    collection_begin(s, RGC_PAUSE_YOUNG, cause);
    collection_report_regions(s);
    scavenge done = {.eden_bytes = parts->young.eden_bytes, .aged_bytes = young_aged_bytes(&parts->young)};
    size_t useful_workers = (done.eden_bytes + parts->young.survivor_bytes) / BYTES_PER_WORKER;
    evacuation_plan plan = {
        .workers = config->parallel_young ? (unsigned)CLAMP(useful_workers, 1, config->workers) : 1,
        .tenuring_threshold = promotes_all ? 0 : gc->tenuring_threshold,
        .survivor_bytes = gc->survivor_limit,
        .leaves_no_young = promotes_all,
        .pin_visits = MAX(parts->young.eden_limit / EDEN_BYTES_PER_PIN_VISIT, LEAST_PIN_VISITS)};
    evacuation_result result = collection_evacuate(s, &plan);

    /* A promotion fails only when the heap cannot grow to take it. */
    size_t excess_bytes = minus_or_zero(parts->space.old_bytes, classic_old_capacity(gc));
    classic_set_sizes(gc, gc->capacity_bytes + excess_bytes, classic_of(gc)->sizes);
    s->event.evacuation_failed =
        result.failed || (result.promoted_bytes && parts->space.old_bytes > classic_old_capacity(gc));

    done.survived_bytes = result.promoted_bytes + parts->young.survivor_bytes;
    done.survived_again_bytes = result.recopied_bytes;
    done.mutator_ns = collection_note_promotion(s).duration_ns;
    /* The time leaves out the wait for the safepoint. A larger eden only lengthens that wait, because the
     * mutators have more of its pages to fault in. */
    done.pause_ns = gc->young_end_ns - s->began_ns;
    done.is_mostly_pins =
        result.pins > MANY_PINS && evacuation_work(0, result.pins * EDGES_PER_PIN) >
                                       evacuation_work(result.young_copied_bytes, result.remembered_edges);
    double weight = MAX(PROMOTION_WEIGHT, 1.0 / (double)(gc->counts.young_pauses + 1));
    follow_mean(&classic_of(gc)->average_promoted_bytes, (double)result.promoted_bytes, weight);
    gc->tenuring_threshold = dynamic_tenuring_threshold(config, result.age_bytes, gc->survivor_limit);
    return done;
}

void classic_finish(stop *s, const scavenge *done) {
    hooks_apply(s, done->eden_bytes, done->survived_bytes);
    collection_end(s);
    if (s->event.evacuation_failed) collect_full(s, RGC_CAUSE_PROMOTION_FAILURE, false);
}
