/* With roots=conservative: what the words of a stack keep, and what they must not revive. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/inject.h"
#include "runtime/heap.h"
#include "tests/support/child.h"
#include "tests/support/crowd.h"
#include "tests/support/herd.h"
#include "tests/support/stages.h"

#define OWN_FRAME __attribute__((noinline))

static void finish(const program *p, herd *all) {
    free(all);
    rgc_heap_destroy(p->heap);
}

static void assert_herd_dies(const program *p, const herd *all) {
    wipe_stack();
    rgc_collect(p->t, RGC_FULL);
    assert_in_range(herd_alive(p, all), 0, A_FEW);
}

typedef enum { START, INSIDE, LAST_BYTE, PAST_THE_END, TAGGED, LOW_HALF, HIGH_HALF, FORM_COUNT } word_form;

static const rgc_tagging nan_boxing = {0xffff000000000000, 0xfffc000000000000, 0xfffffffffff8};

static uint64_t word_for(const item *object, word_form form) {
    uint64_t address = (uintptr_t)object, compressed = rgc_fast_reference(object);
    return (uint64_t[]){address,
                        address + offsetof(item, payload),
                        address + sizeof(item) - 1,
                        address + sizeof(item),
                        address | nan_boxing.tag,
                        compressed | UINT64_C(0xABCDEF01) << 32,
                        compressed << 32 | 0xABCDEF01}[form];
}

static void each_form_of_word_keeps_its_object_in_place(void **state) {
    char options[100];
    snprintf(options, sizeof options, CONSERVATIVE "%s", (char *)*state);
    for (unsigned round = 0; round < 2 * FORM_COUNT; round += is_instrumented() ? 3 : 1) {
        program p = {.heap = rgc_heap_create(options)};
        assert_true(rgc_tagging_set(p.heap, nan_boxing));
        p.item_type = rgc_type_define(p.heap, &item_layout);
        p = program_attach(&p);
        herd *all = herd_new(&p);
        if (round % 2) make_old(&p), herd_settle(&p, all);
        volatile uint64_t words[HERD_SIZE];
        for (size_t i = 0; i < HERD_SIZE; i++) words[i] = word_for(all->homes[i], round / 2);
        herd_release(&p, all);
        collect_and_overwrite(&p);
        assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
        for (size_t i = 0; i < HERD_SIZE; i++) {
            assert_int_equal(words[i], word_for(all->homes[i], round / 2));
            words[i] = 0;
        }
        assert_herd_dies(&p, all);
        finish(&p, all);
    }
}

static void a_word_keeps_a_large_object_from_any_of_its_regions(void **state) {
    program p = program_start_under(state, CONSERVATIVE "heap=32m region=64k");
    const size_t lengths[] = {20 * KIB, 40 * KIB, 64 * KIB - sizeof(rgc_bytes), 90 * KIB, 300 * KIB};
    enum { EACH = 4, COUNT = EACH * COUNT_OF(lengths) };
    unsigned char *volatile words[COUNT];
    static watch *watches[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        rgc_new_bytes(p.t, lengths[i / EACH]);
        rgc_bytes *made = rgc_new_bytes(p.t, lengths[i / EACH]);
        words[i] = made->data + made->length * (i % EACH) / (EACH - 1);
        watches[i] = watch_new(&p, made);
    }
    wipe_stack();
    collect_and_overwrite(&p);
    for (size_t i = 0; i < COUNT; i++) {
        const rgc_bytes *kept = watched(&p, watches[i]);
        assert_non_null(kept);
        assert_ptr_equal(words[i], kept->data + lengths[i / EACH] * (i % EACH) / (EACH - 1));
    }
    rgc_heap_destroy(p.heap);
}

static void precise_roots_ignore_the_stack(void **state) {
    program p = program_start_under(state, "roots=precise heap=8m");
    herd *all = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, all, words);
    rgc_collect(p.t, RGC_FULL);
    assert_int_equal(herd_alive(&p, all), 0);
    finish(&p, all);
}

static void the_neighbours_of_kept_objects_still_move(void **state) {
    for (unsigned round = 0; round < 2; round++) {
        program p = program_start_under(state, CONSERVATIVE "pause-goal=10s");
        herd *all = herd_new(&p);
        item *volatile words[HERD_SIZE / 3];
        for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = all->homes[3 * i];
        wipe_stack();
        rgc_collect(p.t, round ? RGC_FULL : RGC_YOUNG);
        assert_int_equal(herd_alive(&p, all), HERD_SIZE);
        assert_in_range(herd_at_home(&p, all), COUNT_OF(words), COUNT_OF(words) + A_FEW);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            assert_ptr_equal(watched(&p, all->watches[3 * i]), words[i]);
        finish(&p, all);
    }
}

static void precise_roots_work_beside_the_stack(void **state) {
    program p = program_start_under(state, CONSERVATIVE "pause-goal=10s");
    herd *all = herd_new(&p);
    static item *elsewhere[HERD_SIZE / 2];
    item *locals[HERD_SIZE / 2];
    for (size_t i = 0; i < HERD_SIZE / 2; i++) {
        locals[i] = all->homes[2 * i], elsewhere[i] = all->homes[2 * i + 1];
        rgc_root(p.t, &locals[i]), rgc_root(p.t, &elsewhere[i]);
    }
    herd_release(&p, all);
    collect_and_overwrite(&p);
    assert_int_equal(herd_alive(&p, all), HERD_SIZE);
    assert_in_range(herd_at_home(&p, all), 0, HERD_SIZE / 2 + A_FEW);
    for (size_t i = 0; i < HERD_SIZE; i++)
        assert_ptr_equal(watched(&p, all->watches[i]), (i % 2 ? elsewhere : locals)[i / 2]);
    finish(&p, all);
}

/* There are more kept objects than regions, and they are spread over several times the heap's size. */
static void a_kept_object_does_not_cost_its_region(void **state) {
    enum { KEPT = 512, CHAIN_BYTES = 1 << 20 };
    program p = program_start_under(state, "roots=conservative heap=4m region=64k");
    uint32_t *volatile words[KEPT] = {0}; /* a word at the start would keep the array before it too */
    for (uint32_t i = 0; i < KEPT; i++) {
        words[i] = &item_new(&p, i)->number;
        for (size_t left = 16; left; left--) assert_non_null(rgc_new_bytes(p.t, 1000));
    }
    item *chain = NULL;
    assert_true(items_prepend(&p, &chain, CHAIN_BYTES / sizeof(item)));
    rgc_collect(p.t, RGC_FULL);
    assert_in_range(rgc_heap_stats(p.heap).live_bytes, CHAIN_BYTES, CHAIN_BYTES + 128 * KIB);
    assert_int_equal(items_count(&p, chain), CHAIN_BYTES / sizeof(item));
    for (uint32_t i = 0; i < KEPT; i++) assert_int_equal(*words[i], i);
    rgc_heap_destroy(p.heap);
}

/* Calls function(t, kind) with the words in the callee-saved registers, and nowhere on the stack. */
void call_holding(rgc_thread *t, rgc_collection kind, item *const *words, void (*function)(void));
#ifdef __x86_64__
enum { REGISTER_COUNT = 6 };
__asm__(".pushsection .text\n"
        "call_holding:\n"
        "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push $0\n"
        "mov (%rdx), %rbx; mov 8(%rdx), %rbp; mov 16(%rdx), %r12\n"
        "mov 24(%rdx), %r13; mov 32(%rdx), %r14; mov 40(%rdx), %r15\n"
        "call *%rcx\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"
        ".popsection");
#else
enum { REGISTER_COUNT = 19 };
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "call_holding:\n"
        "stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]\n"
        "stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]; stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
        "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "ldp x19, x20, [x2]; ldp x21, x22, [x2, 16]; ldp x23, x24, [x2, 32]; ldp x25, x26, [x2, 48]\n"
        "ldp x27, x28, [x2, 64]; ldp d8, d9, [x2, 80]; ldp d10, d11, [x2, 96]; ldp d12, d13, [x2, 112]\n"
        "ldp d14, d15, [x2, 128]; ldr x29, [x2, 144]\n"
        "blr x3\n"
        "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]\n"
        "ldp x27, x28, [sp, 80]; ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]\n"
        "ldp d14, d15, [sp, 144]; ldp x29, x30, [sp], 160; ret\n"
        ".popsection");
#endif

static void assert_registers_kept_theirs(const program *p, const herd *all) {
    for (size_t i = 0; i < REGISTER_COUNT; i++) assert_ptr_equal(watched(p, all->watches[i]), all->homes[i]);
    assert_in_range(herd_alive(p, all), REGISTER_COUNT, REGISTER_COUNT + A_FEW);
}

static void registers_are_roots(void **state) {
    for (rgc_collection kind = RGC_YOUNG; kind <= RGC_FULL; kind++) {
        program p = program_start_under(state, CONSERVATIVE "pause-goal=10s");
        herd *all = herd_new(&p);
        herd_release(&p, all);
        wipe_stack();
        call_holding(p.t, kind, all->homes, (void (*)(void))rgc_collect);
        assert_registers_kept_theirs(&p, all);
        finish(&p, all);
    }
}

static bool collect_when_told(const program *p, crowd *others) {
    others->arrived++;
    while (others->arrived == others->size) doze(p, 100 * MICROSECOND);
    collect_and_overwrite(p);
    others->arrived++;
    return true;
}

static void start_collector(crowd *others, const program *p) {
    crowd_start(others, p, 1, collect_when_told, NULL);
    crowd_await(others);
}

/* The caller is in a safe region, unless it polls. */
static void await_collections(crowd *others, rgc_thread *polling) {
    for (others->arrived++; others->arrived < 3; sched_yield())
        if (polling) rgc_poll(polling);
}

static void a_safe_region_keeps_the_registers_of_its_entry(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd others;
    start_collector(&others, &p);
    herd *all = herd_new(&p);
    herd_release(&p, all);
    wipe_stack();
    call_holding(p.t, 0, all->homes, (void (*)(void))rgc_safe_region_enter);
    wipe_stack();
    await_collections(&others, NULL);
    rgc_safe_region_leave(p.t);
    assert_registers_kept_theirs(&p, all);
    crowd_join(&others);
    finish(&p, all);
}

static void a_polling_thread_keeps_its_objects(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd others;
    start_collector(&others, &p);
    herd *all = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, all, words);
    await_collections(&others, p.t);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    assert_ptr_equal(words[0], all->homes[0]);
    crowd_join(&others);
    finish(&p, all);
}

/* As a wrapper does that has saved its caller's registers in its own frame. */
static OWN_FRAME void enter_holding(const program *p, herd *all) {
    item *volatile words[HERD_SIZE];
    herd_hand_over(p, all, words);
    rgc_safe_region_enter(p->t);
    (void)words[0];
}

static void the_function_that_entered_a_safe_region_may_return(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd others;
    start_collector(&others, &p);
    herd *all = herd_new(&p);
    enter_holding(&p, all);
    wipe_stack();
    await_collections(&others, NULL);
    rgc_safe_region_leave(p.t);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    crowd_join(&others);
    assert_herd_dies(&p, all);
    finish(&p, all);
}

static void an_inner_attach_keeps_the_outer_frames(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd others;
    start_collector(&others, &p);
    herd *all = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, all, words);
    rgc_safe_region_enter(p.t);
    assert_ptr_equal(rgc_attach(p.heap), p.t);
    collect_and_overwrite(&p);
    doze(&p, 1);
    rgc_detach(p.t);
    wipe_stack();
    await_collections(&others, NULL);
    rgc_safe_region_leave(p.t);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    assert_ptr_equal(words[0], all->homes[0]);
    crowd_join(&others);
    finish(&p, all);
}

typedef struct {
    herd *all;
    item *volatile words[HERD_SIZE];
} mailbox;

static bool deliver(const program *p, crowd *others) {
    mailbox *box = others->context;
    box->all = herd_new(p);
    herd_hand_over(p, box->all, box->words);
    wipe_stack();
    collect_and_overwrite(p);
    return true;
}

static void another_thread_may_fill_the_variables_of_a_blocked_one(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    mailbox box = {0};
    rgc_safe_region_enter(p.t);
    crowd_run(&p, 1, deliver, &box);
    rgc_safe_region_leave(p.t);
    assert_int_equal(herd_at_home(&p, box.all), HERD_SIZE);
    finish(&p, box.all);
}

/* Returns how many of the frames found their items again. */
static OWN_FRAME size_t descend(const program *p, uint32_t depth) {
    if (!depth) {
        doze(p, 1);
        collect_and_overwrite(p);
        return 0;
    }
    item *volatile frame[16] = {item_new(p, depth)};
    size_t intact = descend(p, depth - 1);
    return intact + (frame[0]->number == depth);
}

static bool descend_deeply(const program *p, crowd *others) {
    (void)others;
    enum { DEPTH = 6000 };
    return descend(p, DEPTH) == DEPTH;
}

static void every_frame_of_a_deep_stack_is_read(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd_run_with_stack(&p, 8 * MIB, descend_deeply);
    rgc_heap_destroy(p.heap);
}

static OWN_FRAME void block_far_below(const program *p, crowd *others) {
    volatile char filler[300 * KIB];
    filler[0] = 0;
    rgc_safe_region_enter(p->t);
    await_collections(others, NULL);
    rgc_safe_region_leave(p->t);
    (void)filler[0];
}

static void frames_far_above_a_safe_region_are_read(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    crowd others;
    start_collector(&others, &p);
    herd *all = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, all, words);
    block_far_below(&p, &others);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    assert_ptr_equal(words[0], all->homes[0]);
    crowd_join(&others);
    finish(&p, all);
}

static OWN_FRAME void hold_and_throw(const program *p, herd *all, jmp_buf handler) {
    item *volatile words[HERD_SIZE];
    herd_hand_over(p, all, words);
    collect_and_overwrite(p);
    longjmp(handler, herd_at_home(p, all) == HERD_SIZE && words[0] ? 1 : 2);
}

static void longjmp_drops_the_frames_that_it_leaves(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    item *volatile outer = item_new(&p, 1);
    herd *volatile all = herd_new(&p);
    static jmp_buf handler;
    switch (setjmp(handler)) {
    case 0: hold_and_throw(&p, all, handler); break;
    case 1: break;
    default: fail_msg("the inner frame lost its objects");
    }
    assert_herd_dies(&p, all);
    assert_int_equal(items_count(&p, outer), 1);
    finish(&p, all);
}

static bool hold_until_dismissed(const program *p, crowd *others) {
    item *volatile words[HERD_SIZE];
    herd_hand_over(p, others->context, words);
    others->arrived++;
    while (!others->dismissed) doze(p, 200 * MICROSECOND);
    return words[0] && herd_at_home(p, others->context) == HERD_SIZE;
}

static void a_child_reads_only_the_stack_that_forked(void **state) {
    program p = program_start_under(state, CONSERVATIVE "workers=1");
    herd *own = herd_new(&p), *lost = herd_new(&p);
    item *volatile words[HERD_SIZE];
    herd_hand_over(&p, own, words);
    crowd others;
    crowd_start(&others, &p, 1, hold_until_dismissed, lost);
    crowd_await(&others);
    pid_t child = child_start();
    wipe_stack();
    rgc_collect(p.t, RGC_YOUNG);
    rgc_collect(p.t, RGC_FULL);
    if (!child) child_end(herd_at_home(&p, own) == HERD_SIZE && herd_alive(&p, lost) <= A_FEW);
    assert_true(child_wait(child));
    crowd_join(&others);
    assert_int_equal(herd_at_home(&p, own), HERD_SIZE);
    assert_ptr_equal(words[0], own->homes[0]);
    free(lost);
    finish(&p, own);
}

enum { CORPSES = 64 };

/* Outside the stack until a test copies them there. */
static void *corpses[CORPSES];
static rgc_type corpse_types[CORPSES];

/* Old objects between live ones, each with a type of its own, and with a field into regions of their own. */
static OWN_FRAME void make_corpses(const program *p) {
    rgc_handle *holders[CORPSES];
    for (uint32_t i = 0; i < CORPSES; i++) {
        rgc_handle_new(p->t, item_new(p, i));
        corpse_types[i] =
            rgc_type_load(p->t, rgc_loader_new(p->t), &(rgc_shape){.fixed = item_layout}, 0)->type;
        item *made = rgc_new(p->t, corpse_types[i]);
        holders[i] = rgc_handle_new(p->t, made);
        if (i % 8) continue;
        rgc_refs *large = rgc_new_refs(p->t, 40 * KIB);
        rgc_store(p->t, &made->payload, large);
    }
    make_old(p);
    for (size_t i = 0; i < CORPSES; i++) {
        corpses[i] = rgc_handle_get(p->t, holders[i]);
        rgc_handle_free(p->t, holders[i]);
    }
}

static size_t count_unloaded(const program *p) {
    size_t count = 0;
    for (size_t i = 0; i < CORPSES; i++) count += !rgc_type_name(p->heap, corpse_types[i]);
    return count;
}

/* The words appear once a marking has begun without them. The verifier reads whatever they revive. */
static OWN_FRAME void haunt(const program *p, rgc_collection first) {
    void *volatile words[CORPSES];
    for (size_t i = 0; i < CORPSES; i++) words[i] = corpses[i];
    rgc_collect(p->t, first);
    rgc_census(p->t, NULL, 0);
    if (stage_of(p) != IDLE) stages_finish(p);
    memset(rgc_new_bytes(p->t, 400 * KIB)->data, 0xEE, 400 * KIB);
    collect_and_overwrite(p);
    rgc_census_row rows[2 * CORPSES];
    for (size_t i = rgc_census(p->t, rows, COUNT_OF(rows)); i--;)
        assert_non_null(rgc_type_name(p->heap, rows[i].type));
    assert_ptr_equal(words[0], corpses[0]);
}

/* A full collection aborts the cycle, and the words outlast that too. */
static void stale_words_do_no_harm_at_any_stage(void **state) {
    for (unsigned round = 0, stages_left = 1; stages_left || round % 2; round += is_instrumented() ? 3 : 1) {
        program p = program_start_stepped_with(state, CONSERVATIVE "min-heap=8m");
        make_corpses(&p);
        wipe_stack();
        stages_begin(&p);
        for (unsigned passed = 0; passed < round / 2 && stage_of(&p) != IDLE; passed++) stages_run_past(&p);
        stages_left = stage_of(&p) != IDLE;
        if (!stages_left) assert_in_range(count_unloaded(&p), CORPSES - A_FEW, CORPSES);
        haunt(&p, round % 2 ? RGC_FULL : RGC_YOUNG);
        rgc_heap_destroy(p.heap);
    }
}

static void stale_words_do_no_harm_after_an_aborted_cycle(void **state) {
    for (cycle_stage stage = MARKING; stage <= SWEEPING; stage += SWEEPING - MARKING) {
        program p = program_start_stepped_with(state, CONSERVATIVE "min-heap=8m");
        make_corpses(&p);
        wipe_stack();
        stages_begin(&p);
        stages_run_to(&p, stage);
        rgc_collect(p.t, RGC_FULL);
        assert_in_range(count_unloaded(&p), CORPSES - A_FEW, CORPSES);
        haunt(&p, RGC_CONCURRENT);
        rgc_heap_destroy(p.heap);
    }
}

static void stale_words_do_not_revive_what_a_collection_has_freed(void **state) {
    for (rgc_collection kind = RGC_YOUNG; kind <= RGC_FULL; kind++) {
        program p = program_start_under(state, CONSERVATIVE "repeatable=on");
        make_corpses(&p);
        wipe_stack();
        rgc_collect(p.t, RGC_CONCURRENT);
        size_t unloaded = count_unloaded(&p);
        assert_in_range(unloaded, CORPSES - A_FEW, CORPSES);
        haunt(&p, kind);
        assert_in_range(count_unloaded(&p), unloaded, CORPSES);
        rgc_heap_destroy(p.heap);
    }
}

/* The words point at, around and between objects, and the arrays hold what looks like headers. */
static void random_words_corrupt_nothing(void **state) {
    enum { WORDS = 400, LINKS = 100 };
    program p = program_start_under(state, CONSERVATIVE "heap=4m region=32k");
    uintptr_t start = (uintptr_t)p.heap->gc.parts.space.start;
    volatile uint64_t words[WORDS];
    item *chain = NULL;
    uint64_t random = 1;
    size_t rounds = scaled(64);
    for (size_t round = 0; round < rounds; round++) {
        assert_true(items_prepend(&p, &chain, LINKS));
        for (size_t i = 0; i < WORDS; i++) {
            random = mix64(random + i);
            rgc_bytes *junk = rgc_new_bytes(p.t, random % (i ? 100 : 80 * KIB));
            assert_non_null(junk);
            memset(junk->data, (int)(random >> 8) % 3, junk->length);
            uint64_t anywhere = start - KIB + (random >> 16) % (round % 2 ? 4 * MIB + 2 * KIB : MIB / 2);
            words[i] = (uint64_t[]){random, anywhere, (uintptr_t)junk + random % 512, anywhere << 29}[i % 4];
        }
        rgc_collect(p.t, round % 4 ? RGC_YOUNG : round % 8 ? RGC_FULL : RGC_CONCURRENT);
    }
    (void)words[0];
    assert_int_equal(items_count(&p, chain), rounds * LINKS);
    rgc_heap_destroy(p.heap);
}

static void kept_objects_outlast_a_pause_that_goes_wrong(void **state) {
    const injection faults[] = {INJECT_DEADLINE, INJECT_EVACUATION_FAILURE, INJECT_STACK_OVERFLOW,
                                INJECT_METADATA_FAILURE};
    uint64_t strikes = 0;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        program p = program_start_under(state, CONSERVATIVE "young=2m");
        item *chain = NULL;
        assert_true(items_prepend(&p, &chain, 5000));
        herd *all = herd_new(&p);
        item *volatile words[HERD_SIZE];
        herd_hand_over(&p, all, words);
        strikes -= inject_strikes(faults[i]);
        inject_set(faults[i], 1);
        for (uint64_t before = pause_count(&p); pause_count(&p) == before;) rgc_new_bytes(p.t, 4 * KIB);
        collect_every_way(&p);
        strikes += inject_strikes(faults[i]);
        inject_set(faults[i], 0);
        collect_and_overwrite(&p);
        assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
        assert_int_equal(items_count(&p, chain), 5000);
        for (size_t j = 0; j < HERD_SIZE; j++) words[j] = NULL;
        assert_herd_dies(&p, all);
        finish(&p, all);
    }
    assert_true(strikes > 0);
}

static void count_undone(const rgc_event *event, void *count) {
    if (event->kind == RGC_EVENT_COLLECTION)
        *(size_t *)count += event->collection.phase_ns[RGC_PHASE_UNDO] > 0;
}

/* An undone pause makes the young regions old, with their garbage, where words must still find objects. */
static void words_find_objects_that_an_undone_pause_has_promoted(void **state) {
    (void)state;
    program p = program_start(CONSERVATIVE "pause-goal=10s");
    size_t undone = 0;
    rgc_on_event(p.heap, count_undone, &undone);
    item *chain = NULL;
    assert_true(items_prepend(&p, &chain, 5000));
    herd *all = herd_new(&p);
    item *volatile words[HERD_SIZE];
    for (size_t i = 0; i < HERD_SIZE; i++) words[i] = i % 2 ? all->homes[i] : NULL;
    inject_set(INJECT_DEADLINE, 1);
    for (uint64_t before = pause_count(&p); pause_count(&p) == before;) rgc_new_bytes(p.t, 4 * KIB);
    inject_set(INJECT_DEADLINE, 0);
    herd_hand_over(&p, all, words);
    collect_and_overwrite(&p);
    assert_int_equal(undone, 1);
    assert_int_equal(herd_at_home(&p, all), HERD_SIZE);
    assert_int_equal(items_count(&p, chain), 5000);
    assert_ptr_equal(words[0], all->homes[0]);
    finish(&p, all);
}

static bool build_unrooted(const program *p, crowd *others) {
    (void)others;
    item *chain = NULL;
    size_t length = scaled(80);
    return items_prepend(p, &chain, length) && items_count(p, chain) == length;
}

static void threads_need_no_roots_under_stress(void **state) {
    program p = program_start_under(state, CONSERVATIVE "stress=1");
    crowd_run(&p, 3, build_unrooted, NULL);
    assert_true(pause_count(&p) >= scaled(80));
    rgc_heap_destroy(p.heap);
}

static void a_path_names_the_stack(void **state) {
    program p = program_start_under(state, CONSERVATIVE);
    item *volatile kept = item_new(&p, 1);
    rgc_path_step steps[2];
    assert_int_equal(rgc_path_to(p.t, kept, steps, COUNT_OF(steps)), 1);
    assert_string_equal(steps[0].via, "stack");
    assert_ptr_equal(steps[0].object, kept);
    rgc_heap_destroy(p.heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER_EACH_COLLECTOR(each_form_of_word_keeps_its_object_in_place),
        UNDER_EACH_COLLECTOR(a_word_keeps_a_large_object_from_any_of_its_regions),
        UNDER_EACH_COLLECTOR(precise_roots_ignore_the_stack),
        UNDER_EACH_COLLECTOR(the_neighbours_of_kept_objects_still_move),
        UNDER_EACH_COLLECTOR(precise_roots_work_beside_the_stack),
        UNDER_EACH_COLLECTOR(a_kept_object_does_not_cost_its_region),
        UNDER_EACH_COLLECTOR(registers_are_roots),
        UNDER_EACH_COLLECTOR(a_safe_region_keeps_the_registers_of_its_entry),
        UNDER_EACH_COLLECTOR(a_polling_thread_keeps_its_objects),
        UNDER_EACH_COLLECTOR(the_function_that_entered_a_safe_region_may_return),
        UNDER_EACH_COLLECTOR(an_inner_attach_keeps_the_outer_frames),
        UNDER_EACH_COLLECTOR(another_thread_may_fill_the_variables_of_a_blocked_one),
        UNDER_EACH_COLLECTOR(every_frame_of_a_deep_stack_is_read),
        UNDER_EACH_COLLECTOR(frames_far_above_a_safe_region_are_read),
        UNDER_EACH_COLLECTOR(longjmp_drops_the_frames_that_it_leaves),
        UNDER_EACH_COLLECTOR(a_child_reads_only_the_stack_that_forked),
        UNDER_MARKING_COLLECTORS(stale_words_do_no_harm_at_any_stage),
        UNDER_MARKING_COLLECTORS(stale_words_do_no_harm_after_an_aborted_cycle),
        UNDER_EACH_COLLECTOR(stale_words_do_not_revive_what_a_collection_has_freed),
        UNDER_EACH_COLLECTOR(random_words_corrupt_nothing),
        UNDER_EACH_COLLECTOR(kept_objects_outlast_a_pause_that_goes_wrong),
        cmocka_unit_test(words_find_objects_that_an_undone_pause_has_promoted),
        UNDER_EACH_COLLECTOR(threads_need_no_roots_under_stress),
        UNDER_EACH_COLLECTOR(a_path_names_the_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
