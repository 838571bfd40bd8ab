/* Passes the collector's decisions through the policy hooks; see hooks.h. */
#include "collectors/hooks.h"

#include <math.h>

#include "collectors/collector.h"

/* Passes `answer` through the hook of that name in each policy. */
#define ASK(hooks, name, subject, answer)                                                                    \
    for (const rgc_policy *each = (hooks)->policies; each < (hooks)->policies + POLICY_COUNT; each++)        \
    (answer) = each->name ? each->name(subject, answer, each->context) : (answer)

static const rgc_situation *current_situation(collector *gc) {
    rgc_situation *now = &gc->hooks.situation;
    now->limit_bytes = space_bytes(&gc->parts.space);
    now->old_bytes = gc->parts.space.old_bytes;
    now->live_bytes = gc->live_bytes;
    now->goal_ns = gc->parts.config.pause_goal_ns;
    return now;
}

static void ask_about_eden(collector *gc) {
    const rgc_situation *now = current_situation(gc);
    size_t bytes = gc->parts.young.eden_limit;
    ASK(&gc->hooks, eden_bytes, now, bytes);
    gc->hooks.overrule_eden = bytes != gc->parts.young.eden_limit;
    if (gc->hooks.overrule_eden) /* the collector itself may choose less than a region */
        gc->parts.young.eden_limit = CLAMP(bytes, gc->parts.space.region_bytes, now->limit_bytes);
}

static bool ask_about_marking(collector *gc, bool proposed) {
    bool answer = proposed;
    ASK(&gc->hooks, start_marking, current_situation(gc), answer);
    gc->hooks.marking = (marking_verdict){proposed, answer};
    return answer;
}

static void ask_about_tenuring(collector *gc) {
    unsigned proposed = gc->tenuring_threshold, threshold = proposed;
    ASK(&gc->hooks, tenuring_threshold, current_situation(gc), threshold);
    gc->hooks.overrule_ageing = threshold && threshold != proposed;
    if (threshold != proposed) gc->tenuring_threshold = MIN(threshold, RGC_MAX_AGE);
    INVARIANT(idle hook,
              threshold != proposed || (gc->tenuring_threshold == proposed && !gc->hooks.overrule_ageing));
}

void hooks_apply(const stop *s, size_t eden_bytes, size_t survived_bytes) {
    ASSERT_ALONE_IN_PAUSE();
    collector *gc = s->gc;
    uint64_t stopping_ns = gc->parts.config.repeatable ? 0 : s->pause.time_to_safepoint_ns;
    gc->hooks.situation = (rgc_situation){.eden_bytes = eden_bytes,
                                          .survived_bytes = survived_bytes,
                                          .pause_ns = stopping_ns + collector_now_ns(gc) - s->began_ns};
    ask_about_eden(gc);
    if (collector_has(gc, MARKS_CONCURRENTLY) && gc->cycle.stage == IDLE)
        gc->marking_is_due = ask_about_marking(gc, gc->marking_is_due);
    ask_about_tenuring(gc);
}

bool hooks_reconsider_marking(collector *gc, bool proposed) {
    ASSERT_ALONE_IN_PAUSE();
    marking_verdict last_verdict = gc->hooks.marking;
    return proposed == last_verdict.proposed ? last_verdict.answer : ask_about_marking(gc, proposed);
}

double hooks_rank_region(const policy_hooks *hooks, const rgc_candidate *described, double proposed) {
    double rank = proposed;
    ASK(hooks, rank_region, described, rank);
    return isnan(rank) ? -INFINITY : rank; /* a NaN would put the other regions out of order */
}

bool hooks_can_rank(const policy_hooks *hooks) {
    return hooks->policies[POLICY_OF_PROGRAM].rank_region || hooks->policies[POLICY_FROM_FILE].rank_region;
}
