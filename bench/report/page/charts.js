// What the figures share of Chart.js: the theme, the marks of a series, axes and a few overlays.
//
// No series is told from another by colour alone: each also has a shape, a dash or a hatching.

const theme = {};

function readTheme() {
  const style = getComputedStyle(document.body);
  for (const name of ["card", "ink", "muted", "line"])
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  theme.series = style.getPropertyValue("--series").trim().split(" ");
  theme.font = style.fontFamily;
  Object.assign(Chart.defaults, { color: theme.muted, borderColor: theme.line, animation: false });
  Object.assign(Chart.defaults, { maintainAspectRatio: false, devicePixelRatio: PIXEL_RATIO, locale: "en" });
  Chart.defaults.font.family = theme.font;
}

const SHAPES = ["circle", "rect", "triangle", "rectRot", "crossRot", "star", "cross"];
const DASHES = [[], [7, 3], [2, 3], [10, 3, 2, 3], [4, 4]];
const seriesColour = (index) => theme.series[index % theme.series.length];
const faded = (colour, opacity) =>
  colour +
  Math.round(255 * opacity)
    .toString(16)
    .padStart(2, "0");

const pointMarks = (index) => ({
  borderColor: seriesColour(index),
  backgroundColor: seriesColour(index),
  pointStyle: SHAPES[index % SHAPES.length],
  pointRadius: 4.5,
  pointHoverRadius: 6,
  pointBorderWidth: 1.5,
});

const lineMarks = (index) => ({
  ...pointMarks(index),
  showLine: true,
  clip: 8,
  borderWidth: 2,
  borderDash: DASHES[index % DASHES.length],
});

// The colours once over, and then again with hatching.
function areaFill(index) {
  if (index < theme.series.length) return seriesColour(index);
  const pen = element("canvas", { width: 6, height: 6 }).getContext("2d");
  pen.fillStyle = seriesColour(index);
  pen.fillRect(0, 0, 6, 6);
  pen.strokeStyle = theme.card;
  strokeLine(pen, 0, 6, 6, 0);
  return pen.createPattern(pen.canvas, "repeat");
}

function strokeLine(pen, fromX, fromY, toX, toY) {
  pen.beginPath();
  pen.moveTo(fromX, fromY);
  pen.lineTo(toX, toY);
  pen.stroke();
}

const linearAxis = (title, format, more = {}) => ({
  type: "linear",
  title: { display: Boolean(title), text: title },
  ticks: { callback: format, maxRotation: 0, maxTicksLimit: 9, includeBounds: false },
  ...more,
});

// Spans the positive `values` from one round number to another, with ticks at round numbers only.
function logAxis(title, format, values, more = {}) {
  const positive = values.filter((value) => value > 0);
  const low = positive.length ? positive.reduce((a, b) => Math.min(a, b)) / 1.05 : 0.1;
  const high = positive.length ? positive.reduce((a, b) => Math.max(a, b)) * 1.05 : 1;
  const round = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.ceil(Math.log10(high)); power++)
    round.push(...[1, 2, 5].map((digit) => ({ value: Number(`${digit}e${power}`), digit })));
  const min = round.findLast(({ value }) => value <= low).value;
  const max = round.find(({ value }) => value >= high).value;
  const ticks = round.filter(
    ({ value, digit }) => value >= min && value <= max && (digit === 1 || max / min <= 250),
  );
  return {
    ...fixedTicks(
      title,
      format,
      ticks.map(({ value }) => value),
    ),
    min,
    max,
    ...more,
  };
}

const fixedTicks = (title, format, values) => ({
  ...linearAxis(title, format),
  type: "logarithmic",
  afterBuildTicks: (scale) =>
    (scale.ticks = values
      .filter((value) => value >= scale.min && value <= scale.max)
      .map((value) => ({ value }))),
});

// Draws a point's `low` and `high` as a whisker. An end beyond the axis gets no cap.
const whiskers = {
  id: "whiskers",
  afterDatasetDraw({ ctx: pen, data }, { index, meta }) {
    const series = data.datasets[index];
    const { min, max } = meta.yScale;
    const pixel = (value) => meta.yScale.getPixelForValue(Math.min(max, Math.max(min, value)));
    pen.save();
    pen.strokeStyle = meta.type === "bar" ? theme.ink : series.borderColor;
    pen.lineWidth = 1;
    series.data.forEach(({ low, high }, i) => {
      if (!(high > low)) return;
      const { x } = meta.data[i];
      strokeLine(pen, x, pixel(low), x, pixel(high));
      for (const end of [low, high])
        if (end >= min && end <= max) strokeLine(pen, x - 3, pixel(end), x + 3, pixel(end));
    });
    pen.restore();
  },
};

// A dashed line to read the data against.
const guide = (label, data, more = {}) => ({
  label,
  data,
  showLine: true,
  borderColor: theme.muted,
  borderWidth: 1,
  borderDash: [5, 4],
  pointStyle: "line",
  pointRadius: 0,
  pointHitRadius: 0,
  ...more,
});

// `describe` gives the tooltip for a point of a series.
function drawChart(canvas, { type = "scatter", datasets, labels, describe, plugins = [], ...options }) {
  const legend = {
    position: "bottom",
    labels: {
      usePointStyle: true,
      boxHeight: 7,
      color: theme.ink,
      sort: (a, b) => a.datasetIndex - b.datasetIndex,
    },
  };
  const label = ({ raw, dataset, dataIndex }) => describe(raw, dataset, dataIndex);
  return new Chart(canvas, {
    type,
    data: { datasets, labels },
    plugins: [whiskers, ...plugins],
    options: {
      plugins: {
        legend,
        tooltip: { usePointStyle: true, filter: (_, i) => i < 4, callbacks: { label, title: () => "" } },
      },
      ...options,
    },
  });
}

// Slot i is centred on the number i.
const slotAxis = (names) => ({
  type: "linear",
  min: -0.5,
  max: names.length - 0.5,
  afterBuildTicks: (scale) => (scale.ticks = names.map((_, value) => ({ value }))),
  ticks: { callback: (slot) => names[slot], color: theme.ink },
  offset: false,
  grid: { offset: true },
});
