// The frame around every figure: its caption, its canvas, and its export as PNG and CSV.

// Canvases hold at least two pixels a point, so that an exported figure is sharp on a slide.
const PIXEL_RATIO = Math.max(2, window.devicePixelRatio);

// A canvas has no size until it is in the document, so figures wait here to be painted.
const unpainted = [];

function paintFigures() {
  for (const paint of unpainted.splice(0)) paint();
}

function download(title, extension, blob) {
  const name = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");
  const link = element("a", { href: URL.createObjectURL(blob), download: `${name}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function exportPng(title, canvas) {
  const margin = 16 * PIXEL_RATIO;
  const sheet = element("canvas", { width: canvas.width + 2 * margin, height: canvas.height + 4 * margin });
  const pen = sheet.getContext("2d");
  pen.fillStyle = theme.card;
  pen.fillRect(0, 0, sheet.width, sheet.height);
  pen.fillStyle = theme.ink;
  pen.font = `600 ${15 * PIXEL_RATIO}px ${theme.font}`;
  pen.fillText(title, margin, 2 * margin, canvas.width);
  pen.drawImage(canvas, margin, 3 * margin);
  sheet.toBlob((blob) => download(title, "png", blob));
}

// The byte order mark tells a spreadsheet that the text is UTF-8.
const exportCsv = (title, rows) =>
  download(title, "csv", new Blob(["\ufeff", csvText(rows)], { type: "text/csv" }));

// `paint` draws on the canvas, and `rows` gives the data that it shows. A figure without `paint` is a table.
function figure({ title, caption, wide, height = 300, paint, rows, controls = [], below }) {
  const canvas = paint && element("canvas", { role: "img", ariaLabel: `${title}. ${caption}` });
  if (paint) unpainted.push(() => paint(canvas));
  return element(
    "figure",
    { className: wide ? "wide" : "" },
    element(
      "figcaption",
      {},
      element("h3", {}, title),
      paint && button("PNG", () => exportPng(title, canvas)),
      button("CSV", () => exportCsv(title, rows())),
      muted(caption),
    ),
    element("div", { className: "controls" }, controls),
    paint && element("div", { className: "plot", style: height ? `height: ${height}px` : "" }, canvas),
    below,
  );
}
