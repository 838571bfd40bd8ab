// A pause or a wait in words, and what the names of kinds, causes and phases mean.
//
// A name that has no meaning here is shown as it is.

const KIND_MEANINGS = {
  young: "collects eden and the survivors; while g1 has no eden, it only steers the cycle",
  "initial-mark": "starts a concurrent marking of old space",
  mixed: "a young pause that also evacuates some old regions",
  remark: "finishes the concurrent marking",
  cleanup: "ends a concurrent cycle",
  full: "collects and compacts the whole heap",
  other: "stops the threads but collects nothing",
};

const CAUSE_MEANINGS = {
  allocation: "eden was full",
  "large-allocation": "there was no room for a large object",
  remembered: "the remembered fields were all that one pause can take",
  explicit: "the program called rgc_collect",
  cycle: "the concurrent cycle needed it",
  "promotion-guarantee": "old space might not hold what a young pause would promote",
  "promotion-failure": "old space filled up during a young pause",
  "concurrent-mode-failure": "old space filled up before the concurrent cycle had ended",
  "heap-full": "it was the last resort before refusing an allocation",
  metaspace: "types, handles or other records outside the heap had grown",
  external: "the program had reported more external memory",
  idle: "the program was idle",
  stress: "the option stress asked for it",
  inspection: "the program asked to inspect the heap",
  fork: "the process forked",
};

// While there is no eden, a pause still comes after a planned amount of allocation.
const WITHOUT_EDEN = "the program had allocated as much as was planned between two pauses";

const EDEN_REASONS = {
  goal: "a larger one would miss the pause goal",
  speed: "it grows while pauses are costly, and shrinks while they are negligible",
  room: "old space needs the rest of the heap",
  imposed: "an option or a policy hook has set it",
  trial: "copying is being tried again, after a time without an eden",
};

const MARKING_REASONS = {
  room: "a later one would not end before old space is full",
  eden: "eden's lack of free regions had cost more than a cycle does",
  readers: "reads of weak references had kept much garbage alive",
  overdue: "there had been none for long",
  imposed: "an option or a policy hook asked for one",
  requested: "the pause's cause asked for one",
};

const PART_MEANINGS = {
  "time to safepoint": "waiting for every thread to stop",
  prepare: "taking over the threads' buffers and setting up the work",
  roots: "scanning stacks, handles and globals",
  remembered: "scanning old fields that point into the collected regions",
  copy: "copying live objects",
  undo: "putting back an evacuation that was given up",
  mark: "finding the live objects",
  weak: "handling weak references and finalisers",
  sweep: "freeing what marking found dead",
  rebuild: "finding the references into the regions to be evacuated",
  plan: "choosing regions, or the objects' new places",
  compact: "moving live objects together",
  clear: "clearing the marks",
  release: "freeing or relabelling the collected regions",
  other: "time that no phase accounts for",
};

const meaningIn = (meanings, name) => (Object.hasOwn(meanings, name) ? meanings[name] : "");
const withMeaning = (text, meaning) => (meaning ? `${text}: ${meaning}` : text);

// The parts that took a twentieth of the pause, longest first. A pause's `parts` follow report.pause_parts.
function mainParts(pause) {
  return report.pause_parts
    .map((name, i) => ({ name, ms: pause.parts[i] }))
    .filter(({ ms }) => ms > 0 && ms >= 0.05 * pause.duration_ms)
    .sort((a, b) => b.ms - a.ms)
    .map(({ name, ms }, i) => {
      const share = `${Math.round((100 * ms) / pause.duration_ms)}%`;
      return `${name} ${formatMs(ms)} (${withMeaning(share, i === 0 && meaningIn(PART_MEANINGS, name))})`;
    });
}

// A stop may go on to another collection after one that was undone.
const endedUndone = (pause) => Boolean(pause.undone) && pause.kind !== "full" && !pause.old_regions_taken;

function pauseWork(pause) {
  if (endedUndone(pause))
    return "Its evacuation was given up and undone, so it took no old region, and promoted the young ones in place.";
  const work = [
    pause.undone && "undid a first evacuation",
    pause.copied_mb && `copied ${formatMb(pause.copied_mb)}`,
    pause.remembered_slots && `scanned ${plural(pause.remembered_slots, "remembered slot")}`,
    pause.old_regions_taken && `took ${plural(pause.old_regions_taken, "old region")}`,
    pause.promoted_in_place && "promoted the young regions in place",
    pause.evacuation_failed && "ran out of room to copy into",
  ].filter(Boolean);
  return work.length && `It ${listOf(work)}.`;
}

const because = (text, reason) => (reason ? `${text}, because ${reason}.` : `${text}.`);

function edenDecision(pause) {
  const period = formatMb(pause.period_mb);
  if (pause.eden !== "none") return because(`The next eden is ${period}`, meaningIn(EDEN_REASONS, pause.eden));
  return `Copying does not pay, so the next ${period} of objects are born in old space.`;
}

function candidatesDecision({ missing_mb, candidates }) {
  const chosen = `it chose ${plural(candidates, "old region")} for mixed pauses`;
  return missing_mb
    ? `The heap lacked ${formatMb(missing_mb)} of free regions, and ${chosen}.`
    : `The heap lacked no free regions, but on a request or for a large object ${chosen}.`;
}

const pauseDecisions = (pause) => [
  pause.with_eden_ms &&
    `The policy put this eden's cost at ${formatMs(pause.with_eden_ms)}, ` +
      `against an estimated ${formatMs(pause.without_eden_ms)} without one.`,
  pause.eden && edenDecision(pause),
  pause.marking && because("It started a cycle", meaningIn(MARKING_REASONS, pause.marking)),
  "candidates" in pause && candidatesDecision(pause),
];

function pauseExplanation(pause) {
  const isByPeriod = pause.had_no_eden && pause.cause === "allocation" && pause.kind !== "full";
  const reason = isByPeriod ? WITHOUT_EDEN : meaningIn(CAUSE_MEANINGS, pause.cause);
  const slowToStop = pause.parts[0] >= 0.25 * pause.duration_ms && pause.last_thread;
  const length = withMeaning(formatMs(pause.duration_ms), listOf(mainParts(pause)));
  return sentences(
    `The ${pause.kind} pause at ${formatMoment(pause.start_ms)} took ${length}.`,
    `${withMeaning(`Its cause was “${pause.cause}”`, reason)}.`,
    slowToStop && `Thread ${pause.last_thread} was the last to stop.`,
    pause.had_no_eden && pause.kind === "young" && "There was no eden, so it only steered the cycle.",
    pauseWork(pause),
    pause.predicted_ms && `The policy predicted ${formatMs(pause.predicted_ms)}.`,
    pauseDecisions(pause),
  );
}

const endOf = (event) => event.start_ms + event.duration_ms;

function waitExplanation(run, wait) {
  const overlaps = (event) => event.start_ms < endOf(wait) && endOf(event) > wait.start_ms;
  const inside = run.pauses.filter(overlaps);
  const pausedMs = sumOf(inside.map((pause) => pause.duration_ms));
  const cycle = run.cycles.find(overlaps);
  return sentences(
    `At ${formatMoment(wait.start_ms)}, thread ${wait.thread} waited ${formatMs(wait.duration_ms)} for memory.`,
    "This is no pause: other threads could run on, while this one needed the collector to get further.",
    cycle && `The concurrent cycle of that time ended at ${formatMoment(endOf(cycle))}.`,
    inside.length && `The wait holds ${plural(inside.length, "pause")} shown here, of ${formatMs(pausedMs)}.`,
  );
}

const explanation = (run, event) => (event.kind ? pauseExplanation(event) : waitExplanation(run, event));

// The names that this run's figures use.
function glossary(run) {
  const parts = report.pause_parts.filter((_, i) => run.kinds.some((kind) => kind.parts[i]));
  const causes = run.pauses.some((pause) => pause.had_no_eden)
    ? { ...CAUSE_MEANINGS, allocation: `${CAUSE_MEANINGS.allocation}; or without an eden, ${WITHOUT_EDEN}` }
    : CAUSE_MEANINGS;
  const lists = [
    ["Kinds of pause", KIND_MEANINGS, run.kinds.map(({ kind }) => kind)],
    ["Phases", PART_MEANINGS, parts],
    ["Causes", causes, distinct(run.pauses.map(({ cause }) => cause))],
  ].map(([title, meanings, names]) => {
    const entries = names.flatMap((name) => [
      element("dt", {}, name),
      element("dd", {}, meaningIn(meanings, name)),
    ]);
    return element("div", {}, element("h3", {}, title), element("dl", {}, entries));
  });
  return element("section", { className: "glossary", ariaLabel: "What the names mean" }, lists);
}
