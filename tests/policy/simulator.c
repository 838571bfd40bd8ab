/* The heap and the machine of simulator.h. It drives the policy as collectors/g1/ does. */
#include "tests/policy/simulator.h"

#include <math.h>
#include <stdlib.h>

#include "base/basics.h"
#include "policy/defragmentation.h"
#include "policy/heap_size.h"
#include "policy/young_plan.h"

/* One core's costs, near those measured. */
#define MUTATOR_NS_PER_BYTE 0.4
#define COLD_NS_PER_BYTE 0.03
#define COPY_NS_PER_WORK 18.0
#define MARK_NS_PER_OBJECT 14.0
#define SATB_SHARE 0.05   /* of the mutators' time, while marking runs */
#define UNDO_SHARE 0.4    /* of the copying that is undone */
#define REBUILD_SHARE 0.6 /* of a marking */
#define HOLES_SHARE 0.5   /* of a marking, to step through all the holes that it leaves */
#define CRUMB_SHARE 0.03  /* of the live bytes, in gaps that are too small to use */
#define TAIL_SHARE 0.1    /* of a cycle, in waiting for its pauses, which no estimate counts */
#define STOP_NS 15e3
#define WORKER_NS 3e3
#define WAKING_NS 60e3
#define LOST_CORE_NS 4e6

#define REGION_BYTES (256.0 * KIB)
#define WINDOW_NS 10e6
enum { MAX_STEPS = 400000, PAUSES_PER_LOST_CORE = 150, EDGE_BYTES = 8 };

typedef struct {
    double ns, lost_ns, pause_ns;
} step;

typedef struct {
    simulated_program program;
    const program_phase *phase;
    heap_config config;

    double long_lived, short_lived; /* alive now */
    double old_regions, holes, hole_ns_per_byte;
    double surviving_long, surviving_short; /* in the survivor space */
    double candidate_live, candidate_holes;

    enum { IDLE, MARKING, REBUILDING } stage;
    double marked, garbage, work_ns, done_ns, predicted_ns, assist_rate, entered;
    bool is_thorough;
    bool holes_are_withheld; /* from the pause after a remark */

    heap_figures figures;
    cost_model costs;
    young_controller young;
    pause_plan plan;
    bool marking_is_due;

    step *steps, now;
    size_t step_count;
    double alone_ns, stalled_ns;
    outcome seen;
} simulation;

/* Within a fifth of 1. */
static double noise(const simulation *sim) {
    return 0.8 + 0.4 * (double)(mix64(sim->step_count + 1) >> 11) / (double)(UINT64_C(1) << 53);
}

static void lose(simulation *sim, double ns) {
    sim->now.ns += ns, sim->now.lost_ns += ns;
}

static double free_bytes(const simulation *sim) {
    return MAX((double)sim->config.heap_bytes - sim->old_regions - sim->surviving_long - sim->surviving_short,
               0);
}

static double marking_ns(const simulation *sim, double bytes) {
    return bytes / sim->program.object_bytes * MARK_NS_PER_OBJECT;
}

static unsigned cycle_threads(const simulation *sim) {
    return MIN(sim->program.threads + MAX(sim->program.cores / 4, 1), sim->program.cores);
}

static void take_figures(simulation *sim) {
    heap_figures *heap = &sim->figures;
    heap->capacity_bytes = heap_capacity(&sim->config, heap->live_bytes, 0);
    heap->reserve_bytes = reserve_regions_for(heap, (size_t)REGION_BYTES) * (size_t)REGION_BYTES;
    heap->old_region_bytes = (size_t)sim->old_regions;
    heap->hole_bytes = (size_t)(sim->holes + sim->candidate_holes);
    heap->survivor_bytes = (size_t)(sim->surviving_long + sim->surviving_short);
    heap->free_bytes = (size_t)free_bytes(sim);
}

static void set_pace(simulation *sim) {
    size_t runway_bytes = runway_left(&sim->figures, sim->plan.wanted_bytes);
    bool rebuilds = sim->stage == REBUILDING;
    sim->assist_rate =
        cycle_assist_rate(&sim->costs, sim->predicted_ns, sim->done_ns, runway_bytes / (1 + rebuilds));
    if (rebuilds) sim->assist_rate = MAX(sim->assist_rate, cycle_brisk_rate(&sim->costs));
}

static void plan_next_pause(simulation *sim) {
    take_figures(sim);
    young_room room = young_room_in(&sim->figures, &sim->costs);
    sim->plan = young_plan(&sim->young, &sim->costs, &room,
                           (young_duties){.has_candidates = sim->candidate_live > 0});
    old_space old = old_space_in(&sim->figures, sim->plan.wanted_bytes);
    old.entered_bytes = (size_t)sim->entered;
    old.entering_bytes = (size_t)((double)sim->plan.period_bytes * MIN(sim->costs.old_per_byte, 1));
    old.has_candidates = sim->candidate_live > 0;
    bool is_starved = !old.has_candidates && eden_is_starved(&sim->young.eden, &sim->costs, old.old_bytes);
    sim->marking_is_due = sim->stage == IDLE && (cycle_is_due(&sim->costs, &old) || is_starved);
    set_pace(sim);
}

static void start_marking(simulation *sim, bool is_thorough) {
    sim->is_thorough = is_thorough;
    sim->holes += sim->candidate_holes, sim->candidate_holes = sim->candidate_live = 0;
    double used = sim->old_regions - sim->holes;
    sim->marked = MIN(sim->long_lived + sim->short_lived, used);
    sim->garbage = MAX(used - sim->marked * (1 + CRUMB_SHARE), 0);
    sim->work_ns = marking_ns(sim, sim->marked) * noise(sim) + STOP_NS;
    sim->predicted_ns = costs_cycle_ns(&sim->costs, (size_t)used);
    sim->done_ns = sim->entered = sim->young.eden.starved_ns = 0;
    sim->stage = MARKING;
    sim->seen.of[CYCLES]++;
}

/* The regions' live shares are spread evenly around their mean. */
static void choose_regions(simulation *sim) {
    region_census census = {
        .region_bytes = (size_t)REGION_BYTES,
        .wanted_bytes = MAX(sim->plan.wanted_bytes, sim->figures.reserve_bytes / 4),
        .missing_bytes = sim->is_thorough
                             ? SIZE_MAX
                             : missing_free_bytes(&sim->figures, sim->plan.wanted_bytes, sim->plan.has_eden),
        .most_live_bytes = INFINITY};
    double mean = 100 * (1 - sim->holes / MAX(sim->old_regions, 1)), spread = MIN(mean, 100 - mean);
    unsigned least = (unsigned)MAX(ceil(mean - spread), 1), most = (unsigned)MAX(mean + spread, least);
    double each = sim->old_regions / REGION_BYTES / (most - least + 1);
    for (unsigned percent = least; percent <= most; percent++)
        census.regions_by_percent[percent] =
            (uint32_t)(each * (percent - least + 1)) - (uint32_t)(each * (percent - least));
    candidate_choice choice = choose_candidates(&census);
    for (unsigned percent = 1; percent <= choice.percent; percent++) {
        double bytes = REGION_BYTES * (percent < choice.percent ? census.regions_by_percent[percent]
                                                                : (double)choice.at_percent);
        sim->candidate_live += bytes * percent / 100, sim->candidate_holes += bytes * (100 - percent) / 100;
    }
    sim->candidate_holes = MIN(sim->candidate_holes, sim->holes);
    sim->holes -= sim->candidate_holes;
}

static void sweep(simulation *sim) {
    sim->costs.cycle_ns = sim->work_ns * (1 - TAIL_SHARE);
    sim->costs.cycle_old_bytes = (size_t)(sim->marked * (1 + CRUMB_SHARE) + sim->garbage);
    sim->figures.live_bytes = (size_t)sim->marked;
    if (sim->program.dies_in_order)
        sim->old_regions -= sim->garbage;
    else
        sim->holes += sim->garbage;
    sim->hole_ns_per_byte = HOLES_SHARE * sim->work_ns / MAX(sim->holes, REGION_BYTES);
    sim->holes_are_withheld = true;
    lose(sim, 2 * STOP_NS);
    take_figures(sim);
    choose_regions(sim);
    sim->stage = sim->candidate_live > 0 ? REBUILDING : IDLE;
    sim->predicted_ns = sim->work_ns, sim->work_ns *= REBUILD_SHARE, sim->done_ns = 0;
    set_pace(sim);
}

/* Background threads work all the time, and the mutators make up what the schedule asks beyond that. */
static void advance_cycle(simulation *sim, double bytes, double running_ns) {
    if (sim->stage == IDLE) return;
    unsigned threads = sim->program.threads, helpers = cycle_threads(sim) - threads;
    double left_ns = sim->work_ns - sim->done_ns, owed_ns = MIN(bytes * sim->assist_rate, left_ns);
    if (sim->stage == MARKING) lose(sim, running_ns * SATB_SHARE);
    lose(sim, MAX(owed_ns - running_ns * helpers, 0) / (threads + helpers));
    sim->done_ns += MAX(owed_ns, running_ns * helpers);
    if (sim->done_ns < sim->work_ns * 0.999) return;
    if (sim->stage == MARKING)
        sweep(sim);
    else
        sim->stage = IDLE;
}

/* Returns false if there was no room for all of it. */
static bool put_in_old_space(simulation *sim, double bytes, double spare_bytes) {
    double in_holes = sim->holes_are_withheld ? 0 : MIN(bytes * (1 - sim->program.misfits), sim->holes);
    if (bytes - in_holes > free_bytes(sim) - spare_bytes) return false;
    sim->holes -= in_holes, sim->old_regions += bytes - in_holes;
    return true;
}

static void evacuate_candidates(simulation *sim, double live_bytes) {
    double holes = sim->candidate_holes * live_bytes / sim->candidate_live;
    sim->candidate_live -= live_bytes, sim->candidate_holes -= holes;
    sim->old_regions -= live_bytes + holes;
    if (!put_in_old_space(sim, live_bytes, 0)) sim->old_regions += live_bytes;
}

static double copying_ns(double work, unsigned workers) {
    return work * COPY_NS_PER_WORK / workers + WORKER_NS * workers;
}

/* Finishes the cycle under way, or else runs a whole one, and takes every candidate. */
static void stall(simulation *sim) {
    double work_ns = 0;
    if (sim->stage == IDLE && sim->candidate_live == 0) start_marking(sim, true);
    if (sim->stage == MARKING) work_ns += sim->work_ns - sim->done_ns, sweep(sim);
    if (sim->stage == REBUILDING) work_ns += sim->work_ns - sim->done_ns;
    sim->stage = IDLE, sim->holes_are_withheld = false;
    work_ns += copying_ns(evacuation_work((size_t)sim->candidate_live, 0), 1);
    if (sim->candidate_live > 0) evacuate_candidates(sim, sim->candidate_live);
    lose(sim, work_ns / cycle_threads(sim));
    sim->stalled_ns += work_ns / cycle_threads(sim);
}

static void compact(simulation *sim) {
    sim->old_regions = sim->long_lived + sim->short_lived;
    sim->holes = sim->surviving_long = sim->surviving_short = 0;
    sim->figures.live_bytes = (size_t)sim->old_regions;
    lose(sim, 3 * marking_ns(sim, sim->old_regions) / sim->program.cores);
    sim->seen.of[FULL_COLLECTIONS]++;
}

/* How much the mutators can allocate before the next pause. */
static double allocatable_bytes(const simulation *sim) {
    double bytes = (double)sim->plan.period_bytes,
           fresh = free_bytes(sim) - (double)sim->figures.reserve_bytes;
    if (!sim->plan.has_eden) fresh -= (double)sim->plan.wanted_bytes;
    if (!sim->plan.has_eden)
        return MIN(bytes, MIN(MAX(fresh, 0) + sim->holes, MAX(fresh, 1) / MAX(sim->program.misfits, 1e-12)));
    return MIN(bytes, fresh);
}

static double find_room(simulation *sim) {
    for (int stalls = 0; allocatable_bytes(sim) < MIN_EDEN_BYTES / 4.0 && stalls <= 2; stalls++) {
        if (stalls < 2)
            stall(sim);
        else
            compact(sim);
        plan_next_pause(sim);
    }
    double backlog_per_byte = sim->plan.has_eden ? evacuation_work(0, 1) * sim->phase->slots_per_byte : 0;
    return MIN(MAX(allocatable_bytes(sim), MIN_EDEN_BYTES / 4.0),
               (double)(sim->plan.backlog_limit + 1) / MAX(backlog_per_byte, 1e-12));
}

static double old_work_to_take(const simulation *sim) {
    if (sim->stage != IDLE) return 0;
    double work = (double)sim->plan.old_budget_ns * sim->program.cores / sim->costs.ns_per_old_work;
    return MIN(MAX(work, 1), sim->candidate_live / COPIED_BYTES_PER_WORK);
}

/* Times an evacuation, and decides whether it is undone. */
static void time_evacuation(simulation *sim, pause_sample *sample) {
    const pause_plan *plan = &sim->plan;
    unsigned threads = sim->program.threads;
    sample->workers = sample->old_work > 0  ? sim->program.cores
                      : plan->wakes_workers ? plan->workers
                                            : MIN(plan->workers, threads);
    double ns = copying_ns(sample->young_work + sample->old_work, sample->workers) * noise(sim) +
                (sample->workers > threads ? WAKING_NS : 0);
    sample->fixed_ns = (uint64_t)(sim->phase->roots_ms * MILLISECOND / sample->workers);
    double allowed_ns =
        MAX((double)plan->budget_ns - (double)sample->fixed_ns, 2.0 * (double)sample->fixed_ns);
    sample->completed = ns <= allowed_ns || sample->old_work > 0;
    if (!sample->completed) {
        sample->copied_bytes = (size_t)((double)sample->copied_bytes * allowed_ns / ns);
        sample->young_work *= allowed_ns / ns;
        ns = allowed_ns * (1 + UNDO_SHARE);
    }
    if (sim->program.loses_cores && mix64(sim->step_count) % PAUSES_PER_LOST_CORE == 0) {
        sample->completed &= ns < allowed_ns / 4 || sample->old_work > 0;
        ns += LOST_CORE_NS;
    }
    sample->variable_ns = (uint64_t)ns;
}

static pause_sample collect(simulation *sim, double eden, double new_long, double new_short, double decay) {
    double survivors = sim->surviving_long + sim->surviving_short,
           again = sim->surviving_long + sim->surviving_short * decay;
    double slots = eden * sim->phase->slots_per_byte, fresh = new_long + new_short;
    pause_sample sample = {.eden_was_full = eden >= (double)sim->plan.period_bytes / 2,
                           .backlog_was_full =
                               slots * WORK_PER_EDGE >= 0.99 * (double)sim->plan.backlog_limit,
                           .eden_bytes = (size_t)eden,
                           .survivor_bytes = (size_t)survivors,
                           .copied_bytes = (size_t)(fresh + again),
                           .recopied_bytes = (size_t)again,
                           .young_work = evacuation_work((size_t)(fresh + again), (size_t)slots),
                           .old_work = old_work_to_take(sim)};
    sample.traced = sim->plan.has_eden || sample.old_work > 0;
    if (!sample.traced) return sample;
    time_evacuation(sim, &sample);
    bool ages =
        sim->plan.tenuring_threshold && !sim->marking_is_due && sample.old_work == 0 && fresh <= eden / 2;
    double promoted = again + (ages ? 0 : fresh);
    sim->surviving_long = sim->surviving_short = 0;
    if (!sample.completed || (ages && free_bytes(sim) < eden + fresh) ||
        !put_in_old_space(sim, promoted, eden + survivors))
        sim->old_regions += promoted = eden + survivors;
    else if (ages)
        sim->surviving_long = new_long, sim->surviving_short = new_short;
    sample.promoted_bytes = (size_t)promoted;
    if (sample.old_work > 0)
        evacuate_candidates(sim, MIN(sample.old_work * COPIED_BYTES_PER_WORK, sim->candidate_live));
    return sample;
}

static void learn(simulation *sim, pause_sample *sample, double bytes) {
    bool had_eden = sim->plan.has_eden;
    mutator_sample period = {.allocated_bytes = (size_t)bytes,
                             .old_bytes = had_eden ? sample->promoted_bytes : (size_t)bytes,
                             .duration_ns = (uint64_t)sim->now.ns,
                             .cycle_threads = cycle_threads(sim),
                             .had_eden = had_eden};
    sample->mutators = sim->program.threads;
    sample->allocated_bytes = period.allocated_bytes, sample->mutator_ns = period.duration_ns;
    sim->entered += (double)period.old_bytes;
    costs_learn_mutators(&sim->costs, &period);
    costs_learn_pause(&sim->costs, sample);
    take_figures(sim);
    young_room room = young_room_in(&sim->figures, &sim->costs);
    young_learn(&sim->young, &sim->costs, sample, &room,
                (young_duties){.has_candidates = sim->candidate_live > 0});
    if (sim->young.places.has_eden) return;
    sim->old_regions += sim->surviving_long + sim->surviving_short;
    sim->surviving_long = sim->surviving_short = 0;
}

/* The mutators run until the next pause, and that runs. Returns the bytes allocated. */
static double take_step(simulation *sim) {
    const program_phase *phase = sim->phase;
    sim->now = (step){0};
    double bytes = find_room(sim), running_ns = bytes * MUTATOR_NS_PER_BYTE / sim->program.threads;
    sim->alone_ns += running_ns, sim->now.ns += running_ns;
    double survival = sim->long_lived < phase->live_mib * MIB ? 1 : phase->survival;
    double decay = exp(-bytes / MAX(phase->lifetime_mib * MIB, 1));
    bool is_lull = phase->has_lulls && sim->step_count % 3 == 0;
    double new_short = is_lull ? 0 : (1 - survival) * phase->lifetime_mib * MIB * (1 - decay),
           eden = sim->plan.has_eden ? bytes : 0;
    sim->long_lived = MIN(sim->long_lived + survival * bytes, phase->live_mib * MIB);
    sim->short_lived = sim->short_lived * decay + new_short;
    sim->holes_are_withheld = false;
    if (!sim->plan.has_eden) {
        double holes_before = sim->holes;
        if (!put_in_old_space(sim, bytes, 0)) sim->old_regions += bytes;
        lose(sim, (bytes * COLD_NS_PER_BYTE + (holes_before - sim->holes) * sim->hole_ns_per_byte) /
                      sim->program.threads);
    }
    double used =
        (double)sim->config.heap_bytes - free_bytes(sim) + eden + eden * phase->slots_per_byte * EDGE_BYTES;
    sim->seen.of[PEAK_MIB] = MAX(sim->seen.of[PEAK_MIB], used / MIB);
    sim->seen.of[MEAN_MIB] += used / MIB * running_ns;
    advance_cycle(sim, bytes, running_ns);

    pause_sample sample = collect(sim, eden, survival * eden, eden > 0 ? new_short : 0, decay);
    learn(sim, &sample, bytes);
    lose(sim, sim->now.pause_ns = STOP_NS + (double)(sample.fixed_ns + sample.variable_ns));
    if (sim->marking_is_due && sim->stage == IDLE) start_marking(sim, false);
    plan_next_pause(sim);
    sim->steps[sim->step_count++] = sim->now;
    return bytes;
}

/* A step's loss is spread evenly over it. */
static double worst_loss(const simulation *sim) {
    double worst = 0, ns = 0, lost_ns = 0;
    for (size_t first = 0, end = 0; end < sim->step_count; end++) {
        ns += sim->steps[end].ns, lost_ns += sim->steps[end].lost_ns;
        for (; ns - sim->steps[first].ns >= WINDOW_NS; first++)
            ns -= sim->steps[first].ns, lost_ns -= sim->steps[first].lost_ns;
        if (ns >= WINDOW_NS) worst = MAX(worst, lost_ns / ns);
    }
    return worst;
}

static int by_pause(const void *one, const void *other) {
    double difference = ((const step *)one)->pause_ns - ((const step *)other)->pause_ns;
    return (difference > 0) - (difference < 0);
}

static outcome sum_up(simulation *sim) {
    double total_ns = 0;
    for (size_t i = 0; i < sim->step_count; i++) total_ns += sim->steps[i].ns;
    sim->seen.of[SLOWDOWN] = total_ns / sim->alone_ns;
    sim->seen.of[STALLED_SHARE] = sim->stalled_ns / total_ns;
    sim->seen.of[MEAN_MIB] /= sim->alone_ns;
    sim->seen.of[WORST_LOSS] = worst_loss(sim);
    qsort(sim->steps, sim->step_count, sizeof(step), by_pause);
    sim->seen.of[P99_OVER_GOAL] =
        sim->steps[sim->step_count * 99 / 100].pause_ns / MILLISECOND / sim->program.goal_ms;
    return sim->seen;
}

static simulated_program with_defaults(simulated_program program) {
    if (program.goal_ms == 0) program.goal_ms = 2;
    if (program.object_bytes == 0) program.object_bytes = 32;
    if (!program.cores) program.cores = 2;
    if (!program.threads) program.threads = program.cores;
    return program;
}

outcome simulate(const simulated_program *program) {
    static step steps[MAX_STEPS];
    size_t fixed_bytes = (size_t)program->heap_mib * MIB;
    simulation sim = {.program = with_defaults(*program),
                      .config = {.heap_bytes = fixed_bytes ? fixed_bytes : 32 * GIB,
                                 .min_heap_bytes = fixed_bytes,
                                 .headroom_percent = 100},
                      .costs = costs_at_start(),
                      .steps = steps};
    sim.figures.limit_bytes = sim.config.heap_bytes;
    sim.young = young_controller_new((uint64_t)(sim.program.goal_ms * MILLISECOND), sim.program.cores);
    plan_next_pause(&sim);
    for (sim.phase = program->phases; sim.phase < program->phases + COUNT_OF(program->phases); sim.phase++)
        for (double bytes = 0; bytes < sim.phase->allocated_mib * MIB && sim.step_count < MAX_STEPS;)
            bytes += take_step(&sim);
    return sum_up(&sim);
}
