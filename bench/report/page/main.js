// Puts the report together, and draws it again when the theme changes.
//
// Each machine's results are a part of their own, and so are the recordings that belong to no result.

const report = JSON.parse(document.getElementById("data").textContent);

function drawReport(dark) {
  document.documentElement.classList.toggle("dark", dark);
  readTheme();
  const parts = report.machines.map((machine) => ({ name: machine.name, draw: () => machinePart(machine) }));
  const lone = report.runs.filter((run) => !run.of_a_result);
  if (lone.length) parts.push({ name: "recordings", draw: () => recordingsPart(lone) });
  const { menu, view } = chooser(
    "Results from",
    parts.map(({ name }) => name),
    (index) => parts[index].draw(),
  );
  const scrolled = window.scrollY;
  replaceContent(document.getElementById("report"), [menu, view]);
  paintFigures();
  window.scrollTo(0, scrolled);
}

document.addEventListener("DOMContentLoaded", () => {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => drawReport(prefersDark.matches);
  document.getElementById("theme").onclick = () =>
    drawReport(!document.documentElement.classList.contains("dark"));
  drawReport(prefersDark.matches);
});
