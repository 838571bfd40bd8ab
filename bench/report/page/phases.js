// Why a pause was long: its phases, the same in words, and what the policy had predicted.

const BARS_SHOWN = 40;

// A pause's `parts` follow report.pause_parts: time to safepoint, the phases, and the rest.
const partColumns = (parts) =>
  Object.fromEntries(report.pause_parts.map((name, i) => [`${name}_ms`, parts[i]]));
const pauseRow = ({ parts, ...pause }) => ({ ...pause, ...partColumns(parts) });

function explanation(pause) {
  const parts = report.pause_parts
    .map((name, i) => ({ name, ms: pause.parts[i] }))
    .filter(({ ms }) => ms >= 0.05 * pause.duration_ms)
    .sort((a, b) => b.ms - a.ms)
    .map(({ name, ms }) => `${name} ${formatMs(ms)} (${Math.round((100 * ms) / pause.duration_ms)}%)`);
  const slowToStop = pause.parts[0] >= 0.25 * pause.duration_ms && pause.last_thread;
  const work = [
    pause.copied_mb && `copied ${formatMb(pause.copied_mb)}`,
    pause.remembered_slots && `scanned ${plural(pause.remembered_slots, "remembered slot")}`,
    pause.old_regions_taken && `took ${plural(pause.old_regions_taken, "old region")}`,
    pause.promoted_in_place && "promoted the young regions in place",
    pause.evacuation_failed && "ran out of room to copy into",
  ].filter(Boolean);
  return [
    `The ${pause.kind} pause at ${formatMoment(pause.start_ms)} (cause: ${pause.cause})`,
    `took ${formatMs(pause.duration_ms)}: ${listOf(parts)}.`,
    slowToStop && `Thread ${pause.last_thread} was the last to stop.`,
    work.length && `It ${listOf(work)}.`,
    pause.predicted_ms && `The policy predicted ${formatMs(pause.predicted_ms)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const longestPauses = (run, count) =>
  [...run.pauses].sort((a, b) => b.duration_ms - a.duration_ms).slice(0, count);

// Parts too small to see in any bar stay out of the legend; the CSV has them all.
function partSeries(bars) {
  const visible = (part) => bars.some((bar) => bar.parts[part] > 0.005 * bar.duration_ms);
  return report.pause_parts
    .map((label, part) => ({
      label,
      data: bars.map((bar) => bar.parts[part]),
      backgroundColor: areaFill(part),
      borderColor: theme.card,
      pointStyle: "rect",
      maxBarThickness: 34,
    }))
    .filter((_, part) => visible(part));
}

// The longest pauses, or by the slider any stretch of the run's pauses in order.
function phasesFigure(run) {
  let chart, bars;
  const readout = element("p", { className: "readout" }, "Click a bar to have its pause explained.");
  const slider = element("input", { type: "range", ariaLabel: "First pause shown", disabled: true });
  Object.assign(slider, { max: Math.max(0, run.pauses.length - BARS_SHOWN), value: 0, oninput: show });
  const views = ["The longest", "In order of time"].map((name) => element("option", {}, name));
  const view = element("select", { ariaLabel: "Which pauses", onchange: show }, views);
  function show() {
    const first = slider.valueAsNumber;
    slider.disabled = view.selectedIndex === 0;
    bars = slider.disabled ? longestPauses(run, BARS_SHOWN) : run.pauses.slice(first, first + BARS_SHOWN);
    chart.data = { labels: bars.map((pause) => formatMoment(pause.start_ms)), datasets: partSeries(bars) };
    chart.update();
  }
  function paint(canvas) {
    chart = drawChart(canvas, {
      type: "bar",
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          ticks: { maxRotation: 0, autoSkipPadding: 24 },
          title: { display: true, text: "Start of the pause" },
        },
        y: linearAxis("Pause", formatMs, { stacked: true }),
      },
      categoryPercentage: 0.92,
      describe: (ms, series, i) =>
        `${series.label}: ${formatMs(ms)} of a ${bars[i].kind} pause of ${formatMs(bars[i].duration_ms)}`,
      onClick: (_, [hit]) => hit && (readout.textContent = explanation(bars[hit.index])),
    });
    show();
  }
  return figure({
    title: "Phases of each pause",
    caption: `Each bar is one pause, from the request to stop until the release.${thinningNote(run)}`,
    wide: true,
    controls: [view, slider],
    below: readout,
    paint,
    rows: () => run.pauses.map(pauseRow),
  });
}

function kindsFigure(run, wide) {
  const shares = run.kinds.map(({ total_ms, parts }) => ({
    duration_ms: 1,
    parts: parts.map((ms) => ms / total_ms),
  }));
  const labels = run.kinds.map((kind) => [
    kind.kind,
    `${formatCount(kind.count)} × ${formatMs(kind.total_ms / kind.count)}`,
  ]);
  return figure({
    title: "Where pause time goes",
    caption: `Over all ${plural(run.pause_ms.count, "pause")}, with each kind's count and mean length.`,
    wide,
    height: 330,
    paint: (canvas) =>
      drawChart(canvas, {
        type: "bar",
        indexAxis: "y",
        labels,
        datasets: partSeries(shares),
        scales: {
          x: linearAxis("Share of the kind's pause time", formatPercent, { stacked: true, max: 1 }),
          y: { stacked: true, grid: { display: false } },
        },
        describe: (share, series) => `${series.label}: ${formatPercent(share)}`,
      }),
    rows: () => run.kinds.map(pauseRow),
  });
}

function predictionFigure(run) {
  const pauses = run.pauses.filter((pause) => pause.predicted_ms > 0);
  if (!pauses.length) return null;
  const values = pauses.flatMap((pause) => [pause.predicted_ms, pause.collecting_ms]);
  function paint(canvas) {
    const x = logAxis("Predicted", formatMs, values);
    const series = pauseSeries({ ...run, pauses }, (pause) => ({
      x: pause.predicted_ms,
      y: pause.collecting_ms,
    }));
    const exact = guide(
      "exact",
      [x.min, x.max].map((value) => ({ x: value, y: value })),
    );
    drawChart(canvas, {
      datasets: [...series.filter(({ data }) => data.length), exact],
      scales: { x, y: logAxis("Actual, without time to safepoint", formatMs, values) },
      describe: (point) => `${pauseTooltip(point)}, predicted ${formatMs(point.x)}`,
    });
  }
  return figure({
    title: "Predicted against actual pause",
    caption: `${formatPercent(run.overrun_count / run.predicted_count)} of ${plural(run.predicted_count, "pause")} ran longer than predicted: they lie above the line.${thinningNote(run)}`,
    height: 330,
    paint,
    rows: () =>
      pauses.map(({ start_ms, kind, predicted_ms, collecting_ms }) => ({
        start_ms,
        kind,
        predicted_ms,
        actual_ms: collecting_ms,
      })),
  });
}
