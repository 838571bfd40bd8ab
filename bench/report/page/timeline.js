// One run over time: its pauses, its concurrent cycles and its occupancy, on one axis that a drag zooms.

// A kind keeps its colour and shape in every figure.
const kindIndex = (kind) => report.pause_kinds.indexOf(kind);

const thinningNote = (run) =>
  run.pauses.length < run.pause_ms.count
    ? ` Showing ${formatCount(run.pauses.length)} of ${plural(run.pause_ms.count, "pause")}: the longest, and a sample of the rest.`
    : "";

function pauseSeries(run, point, more = {}) {
  return run.kinds.map(({ kind }) => ({
    label: kind,
    data: run.pauses.filter((pause) => pause.kind === kind).map((pause) => ({ ...point(pause), pause })),
    ...pointMarks(kindIndex(kind)),
    backgroundColor: faded(seriesColour(kindIndex(kind)), 0.55),
    pointBorderWidth: 1,
    pointRadius: run.pauses.length > 400 ? 2 : 3.5,
    order: -kindIndex(kind), // rare kinds are drawn over the young pauses
    ...more,
  }));
}

const pauseTooltip = ({ pause }) =>
  `${pause.kind}, ${formatMs(pause.duration_ms)} at ${formatMoment(pause.start_ms)}`;

// Shades the time of each concurrent cycle, behind everything else.
const cycleBands = (cycles) => ({
  id: "cycles",
  beforeDraw({ ctx: pen, chartArea: area, scales: { x } }) {
    pen.save();
    pen.fillStyle = faded(theme.muted, 0.16);
    for (const cycle of cycles) {
      const from = Math.max(area.left, x.getPixelForValue(cycle.start_ms));
      const to = Math.min(area.right, x.getPixelForValue(cycle.start_ms + cycle.duration_ms));
      if (to > from) pen.fillRect(from, area.top, to - from, area.height);
    }
    pen.restore();
  },
});

function dragToZoom(zoomTo) {
  const SHORTEST_DRAG_PIXELS = 8;
  let drag = null;
  return {
    id: "zoom",
    beforeEvent(chart, args) {
      const { type, x } = args.event;
      if (args.replay) return;
      if (type === "mousedown") drag = [x, x];
      else if (drag && type === "mousemove") drag[1] = x;
      else if (drag) {
        const ends = [drag[0], x].sort((a, b) => a - b);
        drag = null;
        if (ends[1] - ends[0] >= SHORTEST_DRAG_PIXELS)
          zoomTo(...ends.map((end) => chart.scales.x.getValueForPixel(end)));
      } else return;
      chart.draw();
    },
    afterDraw({ ctx: pen, chartArea: area }) {
      pen.fillStyle = faded(theme.series[0], 0.2);
      if (drag) pen.fillRect(drag[0], area.top, drag[1] - drag[0], area.height);
    },
  };
}

function occupancySeries(run) {
  const collections = run.pauses.filter((pause) => "collection" in pause);
  const curve = (label, data, marks) => ({
    label,
    data,
    yAxisID: "heap",
    showLine: true,
    pointRadius: 0,
    order: 1,
    ...marks,
  });
  const level = (field) => collections.map((pause) => ({ x: pause.start_ms, y: pause[field] }));
  const line = { pointStyle: "line", borderWidth: 1.5 };
  return [
    curve("heap before", level("before_mb"), {
      ...line,
      borderColor: theme.muted,
      borderDash: [2, 2],
      borderWidth: 1,
    }),
    curve("heap after", level("after_mb"), { ...line, borderColor: theme.ink }),
    curve("old space", level("old_mb"), {
      borderWidth: 0,
      pointStyle: "rect",
      fill: "origin",
      backgroundColor: faded(theme.series[5], 0.4),
    }),
  ];
}

function timelineSeries(run) {
  const series = pauseSeries(run, (pause) => ({ x: pause.start_ms, y: pause.duration_ms }), {
    yAxisID: "pause",
  });
  const stalls = run.stalls.map((stall) => ({ x: stall.start_ms, y: stall.duration_ms }));
  const goal = [0, run.duration_ms].map((x) => ({ x, y: run.goal_ms }));
  const band = { pointStyle: "rect", borderWidth: 0, backgroundColor: faded(theme.muted, 0.3) };
  if (stalls.length)
    series.push({
      label: "wait for memory",
      data: stalls,
      yAxisID: "pause",
      pointStyle: "cross",
      borderColor: theme.ink,
    });
  if (run.goal_ms) series.push(guide("pause goal", goal, { yAxisID: "pause" }));
  if (run.cycles.length) series.push({ label: "concurrent cycle", data: [], yAxisID: "pause", ...band });
  return [...series, ...occupancySeries(run)];
}

const timelineRows = (run) =>
  [
    ...run.pauses.map(pauseRow),
    ...run.cycles.map((cycle) => ({ ...cycle, kind: "concurrent cycle" })),
    ...run.stalls.map((stall) => ({ ...stall, kind: "wait for memory" })),
  ].sort((a, b) => a.start_ms - b.start_ms);

function timelineFigure(run) {
  let chart;
  // Touching a large heap up front can take much of a short run, and shows nothing.
  const firstEvent = Math.min(
    ...[run.pauses, run.stalls, run.cycles].map((events) => events[0]?.start_ms ?? Infinity),
  );
  const start = Math.max(0, firstEvent - 0.01 * run.duration_ms);
  const readout = element("p", { className: "readout" }, explanation(longestPauses(run, 1)[0]));
  const wholeRun = button("Show the whole run", () => zoomTo(start, run.duration_ms));
  wholeRun.disabled = true;
  function zoomTo(min, max) {
    Object.assign(chart.options.scales.x, { min, max });
    wholeRun.disabled = min === start && max === run.duration_ms;
    chart.update();
  }
  const lengths = [...run.pauses, ...run.stalls].map((event) => event.duration_ms);
  const panel = { stack: "timeline", position: "left" };
  const paint = (canvas) =>
    (chart = drawChart(canvas, {
      datasets: timelineSeries(run),
      scales: {
        x: linearAxis("", formatMoment, { min: start, max: run.duration_ms }),
        y: { display: false },
        heap: linearAxis("", (mb) => `${formatCount(mb)} MiB`, { ...panel, stackWeight: 9, min: 0 }),
        gap: {
          ...panel,
          type: "linear",
          stackWeight: 2,
          ticks: { display: false },
          grid: { display: false, drawBorder: false },
        },
        pause: logAxis("", formatMs, [...lengths, run.goal_ms], { ...panel, stackWeight: 14 }),
      },
      describe: (point, series) =>
        point.pause
          ? pauseTooltip(point)
          : `${series.label}: ${(series.yAxisID === "heap" ? formatMb : formatMs)(point.y)}`,
      events: ["mousedown", "mousemove", "mouseup", "mouseout", "click", "touchstart"],
      onClick(_, hits) {
        const pause = hits
          .map((hit) => chart.data.datasets[hit.datasetIndex].data[hit.index].pause)
          .find(Boolean);
        if (pause) readout.textContent = explanation(pause);
      },
      plugins: [cycleBands(run.cycles), dragToZoom(zoomTo)],
    }));
  return figure({
    title: "Timeline",
    caption: `Pauses above, the heap below. Drag to zoom; click a pause to have it explained.${thinningNote(run)}`,
    wide: true,
    height: 430,
    controls: [wholeRun],
    below: readout,
    paint,
    rows: () => timelineRows(run),
  });
}
