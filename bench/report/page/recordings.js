// The part of the report on recordings that belong to no result. They need not have done the same work, nor on
// the same machine, so only their pauses are set side by side.

function recordingsAnswer(runs) {
  const paused = runs.filter((run) => run.pauses.length);
  if (!paused.length) return [element("h1", {}, "The collector never paused.")];
  if (paused.length === 1) {
    const [run] = paused;
    const { p99, max } = run.pause_ms;
    const answer = `Under ${run.collector}, 99% of the pauses in ${run.name} ended within ${formatMs(p99)}, and the longest took ${formatMs(max)}.`;
    return [element("h1", {}, answer), muted(explanation(longestPauses(run, 1)[0]))];
  }
  const [best, next] = paused.sort((a, b) => a.pause_ms.p99 - b.pause_ms.p99);
  const margin = formatTimes(next.pause_ms.p99 / best.pause_ms.p99);
  return [
    element(
      "h1",
      {},
      `${best.name} has the shortest p99 pause: ${formatMs(best.pause_ms.p99)}, ${margin} shorter than ${next.name}.`,
    ),
    muted("Each recording is one run, so nothing here tells a difference from noise."),
  ];
}

function recordingsPart(runs) {
  const curves = (field) => runs.map((run, index) => ({ name: run.name, index, points: run[field] }));
  return [
    ...recordingsAnswer(runs),
    figureGrid(
      percentileFigure(
        "Pause percentiles",
        "Over every pause of the recording. Lower is better.",
        curves("percentiles"),
      ),
      utilisationFigure(curves("utilisation")),
    ),
    ...runSection(runs.map((run) => ({ name: run.name, run }))),
  ];
}
