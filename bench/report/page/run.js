// The section on one recorded run.

const pausedShare = (run) => run.pause_ms.total / run.duration_ms || 0;

function runTiles(run) {
  const { count, p50, p99, max } = run.pause_ms;
  const goal = run.goal_ms
    ? `${formatCount(run.over_goal_count)} over the goal of ${formatMs(run.goal_ms)}`
    : "no pause goal";
  const help = run.assist_ms ? `helped for ${formatMs(run.assist_ms)}` : "never helped";
  const waits = run.stall_ms ? ` and waited for ${formatMs(run.stall_ms)}` : "";
  return tileRow(
    tile("Pauses", formatCount(count), `${formatPercent(pausedShare(run))} of ${formatMs(run.duration_ms)}`),
    tile("p99 pause", formatMs(p99), `median ${formatMs(p50)}`),
    tile("Longest pause", formatMs(max), goal),
    tile("Concurrent cycles", formatCount(run.cycle_count), `mutators ${help}${waits}`),
  );
}

function runAlerts(run) {
  const more = run.warning_count - run.warnings.length;
  return [
    !run.ended &&
      "The recording stops before the end of its heap: it was cut short, or the program did not destroy the heap.",
    ...run.warnings.map(({ start_ms, text }) => `Warning at ${formatMoment(start_ms)}: ${text}`),
    more && `${plural(more, "more warning")} in the recording.`,
  ]
    .filter(Boolean)
    .map(alertLine);
}

function runFigures(run) {
  const prediction = predictionFigure(run);
  return figureGrid(
    timelineFigure(run),
    phasesFigure(run),
    kindsFigure(run, !prediction),
    prediction,
    regionsFigure(run),
  );
}

// `choices` have a name and a recorded run each.
function runSection(choices) {
  if (!choices.length) return [];
  const { menu, view } = chooser(
    "Run",
    choices.map(({ name }) => name),
    (index) => {
      const { run } = choices[index];
      return [
        muted(
          `${run.program} under ${run.collector} with a heap of ${formatMb(run.heap_mb)}, from the heap's creation on, as recorded in ${run.path}.`,
        ),
        ...runAlerts(run),
        runTiles(run),
        run.pauses.length && runFigures(run),
      ];
    },
  );
  return [heading("Inside one run", menu), view];
}
