"""Race rgc against its peers through `rgc compare`, and print each target beside what was measured.

Figures are medians. In brackets stands the spread: the range between the least and the most favourable runs.
"G1's best" is the best of HotSpot G1's three settings, taken separately for each figure and workload.
"""
import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

HEADLINE = ["churn", "trees", "gcbench", "cache", "ring", "shuffle"]
G1S = ["hotspot-g1", "hotspot-g1-5ms", "hotspot-g1-8m"]
OPEN_LOOP = ["--threads=1", "--heap=512m", "--rate=200000", "--config=g1-0.1ms=pause-goal=0.1ms"]
TIGHT = ["--config=1.5x=heap=1.5x", "--config=1.25x=heap=1.25x"]
IDLE_SECONDS = 5


class Figure(NamedTuple):
    median: float
    least: float
    most: float

    def over(self, other: "Figure") -> "Figure":
        pairs = (self.median, other.median), (self.least, other.most), (self.most, other.least)
        return Figure(*(a / b if b else math.inf if a else 1.0 for a, b in pairs))

    def show(self, unit: str) -> str:
        median, least, most = (f"{x:.0f}" if x >= 100 else f"{x:.3g}" for x in self)
        return f"{median}{unit} [{least}-{most}]"


class Missing(Exception):
    """No run of some configuration finished."""


class Results:
    """What one call of `rgc compare` printed."""

    def __init__(self, records: list[dict[str, Any]]) -> None:
        self.records = {(record["workload"], record["config"]): record for record in records}

    def figure(self, workload: str, config: str, key: str) -> Figure:
        record = self.records.get((workload, config), {})
        if record.get(key) is None or record["failures"]:
            raise Missing(f"{workload} failed under {config}")
        return Figure(record[key], record[f"{key}_least"], record[f"{key}_most"])

    def best(self, workload: str, configs: list[str], key: str) -> Figure:
        return min(self.figure(workload, config, key) for config in configs)


@dataclass
class Race:
    options: argparse.Namespace
    details: dict[str, dict[str, Figure]] = field(default_factory=dict)  # by title and workload
    done: dict[str, Results] = field(default_factory=dict)
    all_ran: bool = True

    def compare(self, name: str, workloads: list[str], flags: list[str], scale: float = 1) -> Results:
        if name not in self.done:
            print(f"Racing: {name}", file=sys.stderr)
            given = self.options
            command = [given.rgc, "compare", *workloads, *flags, f"--scale={scale * given.scale}", "--json",
                       f"--runs={given.runs}", f"--out={Path(given.out, name)}"]
            finished = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
            if not finished.stdout:
                sys.exit(finished.returncode or 1)
            self.all_ran &= finished.returncode == 0
            self.done[name] = Results(json.loads(finished.stdout))
        return self.done[name]

    def standard(self) -> Results:
        """Every collector that some chosen row needs, in one interleaved experiment."""
        collectors = dict.fromkeys(name for row in self.options.rows for name in ROWS[row].collectors)
        return self.compare("standard", self.options.workloads, [f"--collectors={','.join(collectors)}"])

    def each(self, title: str, figure_of: Callable[[str], Figure]) -> dict[str, Figure]:
        self.details[title] = {workload: figure_of(workload) for workload in self.options.workloads}
        return self.details[title]

    def own(self, title: str, key: str) -> dict[str, Figure]:
        return self.each(title, lambda w: self.standard().figure(w, "g1", key))

    def g1_best(self, title: str, key: str) -> dict[str, Figure]:
        return self.each(f"G1's best {title}", lambda w: self.standard().best(w, G1S, key))


class Verdict(NamedTuple):
    measured: str
    meets_must: bool
    meets_aim: bool


def mean(figures: Iterable[Figure]) -> Figure:
    return Figure(*(geometric_mean(max(x, 1e-9) for x in column) for column in zip(*figures)))


def extreme(choose: Callable[..., str], figures: dict[str, Figure], unit: str) -> tuple[float, str]:
    workload = choose(figures, key=lambda w: figures[w].median)
    return figures[workload].median, f"{figures[workload].show(unit)} on {workload}"


def against_g1(race: Race, title: str, key: str, must: float, floor: float, aim: float) -> Verdict:
    ours, theirs = race.own(f"{title}, ms", key), race.g1_best(f"{title}, ms", key)
    ratios = race.each(f"{title}, times better", lambda w: theirs[w].over(ours[w]))
    overall, (worst, where) = mean(ratios.values()), extreme(min, ratios, "x")
    meets_must = overall.median >= must and worst >= floor
    return Verdict(f"{overall.show('x')}; worst {where}", meets_must, meets_must and overall.median >= aim)


def against_peer(race: Race, collector: str, peer: str, must: float, aim: float) -> Verdict:
    figure = race.standard().figure
    ratios = race.each(f"speed of {collector} against {peer}",
                       lambda w: figure(w, peer, "wall_ms").over(figure(w, collector, "wall_ms")))
    overall = mean(ratios.values())
    return Verdict(overall.show("x"), overall.median >= must, overall.median >= aim)


def idle_gap_ms() -> float:
    longest, last = 0.0, time.monotonic()
    end = last + IDLE_SECONDS
    while last < end:
        now = time.monotonic()
        longest, last = max(longest, now - last), now
    return longest * 1000


def longest(race: Race, title: str, key: str, share: float, floor_ms: float, aim_ms: float) -> Verdict:
    ours, theirs = race.own(f"{title}, ms", key), race.g1_best("longest pause, ms", "pause_ms.max")
    over = [w for w in ours if ours[w].median > max(share * theirs[w].median, floor_ms)]
    worst, where = extreme(max, ours, " ms")
    return Verdict(where + (f"; over on {', '.join(over)}" if over else ""), not over, worst <= aim_ms)


def longest_pause(race: Race) -> Verdict:
    idle_ms = idle_gap_ms()
    verdict = longest(race, "longest pause", "pause_ms.max", 0.5, 6, idle_ms)
    return verdict._replace(measured=f"{verdict.measured}; idle loop {idle_ms:.3g} ms")


def latency(race: Race) -> Verdict:
    collectors = ",".join(["g1", *G1S, "hotspot-zgc"])
    results = race.compare("open-loop", ["cache"], [f"--collectors={collectors}", *OPEN_LOOP], scale=0.5)
    ours, tight, g1, zgc = (results.best("cache", configs, "latency_ms.p999")
                            for configs in (["g1"], ["g1-0.1ms"], G1S, ["hotspot-zgc"]))
    return Verdict(f"{ours.show(' ms')}, G1's best {g1.show(' ms')}; "
                   f"at 0.1ms {tight.show(' ms')}, ZGC {zgc.show(' ms')}",
                   ours.median <= g1.median / 4, tight.median <= zgc.median)


def full_collections(race: Race) -> Verdict:
    results = race.compare("tight", race.options.workloads, TIGHT)

    def culprits(heap: str) -> list[str]:
        records = {workload: results.records[workload, heap] for workload in race.options.workloads}
        return [f"{workload} failed" if each["failures"] else f"{each['collections.full_most']} on {workload}"
                for workload, each in records.items() if each["failures"] or each["collections.full_most"]]

    found = {heap: culprits(heap) for heap in ("1.5x", "1.25x")}
    measured = "; ".join(f"at {heap}: {', '.join(names) or 'none'}" for heap, names in found.items())
    return Verdict(measured, not found["1.5x"], not found["1.5x"] and not found["1.25x"])


def metadata(race: Race) -> Verdict:
    figure = race.standard().figure
    percents = race.each("metadata, % of the heap", lambda w: figure(w, "g1", "metadata_bytes").over(
        Figure(*(size / 100 for size in figure(w, "g1", "heap_bytes")))))
    worst, where = extreme(max, percents, "%")
    return Verdict(where, worst < 6, worst <= 3)


def scaling(race: Race) -> Verdict:
    small = race.standard()
    large = race.compare("ten-times", race.options.workloads, ["--collectors=g1", "--live=10"])
    ratios = race.each("p99 pause at ten times, times longer", lambda w: large.figure(
        w, "g1", "pause_ms.p99").over(small.figure(w, "g1", "pause_ms.p99")))
    overall, (worst, where) = mean(ratios.values()), extreme(max, ratios, "x")
    return Verdict(f"{overall.show('x')}; worst {where}", worst <= 1.5, worst <= 1)


class Row(NamedTuple):
    title: str
    must: str
    aim: str
    collectors: list[str]  # that it needs at the standard heaps
    judge: Callable[[Race], Verdict]


ROWS = {
    "speed": Row("Speed against G1's best, geometric mean", "1.5x, none below 1.0x", "2x", ["g1", *G1S],
                 lambda race: against_g1(race, "wall time", "wall_ms", 1.5, 1, 2)),
    "p99": Row("p99 pause against G1's best", "5x shorter, 2x on each", "10x", ["g1", *G1S],
               lambda race: against_g1(race, "p99 pause", "pause_ms.p99", 5, 2, 10)),
    "longest": Row("Longest pause", "half of G1's best, or 6 ms", "an idle loop's gap", ["g1", *G1S],
                   longest_pause),
    "gap": Row("Longest gap on a mutator's clock", "G1's best longest pause, or 12 ms", "6 ms", ["g1", *G1S],
               lambda race: longest(race, "longest gap", "longest_gap_ms", 1, 12, 6)),
    "boehm": Row("Speed against Boehm, geometric mean", "2x", "3x", ["g1", "boehm"],
                 lambda race: against_peer(race, "g1", "boehm", 2, 3)),
    "latency": Row("Open-loop p99.9 latency", "a quarter of G1's best", "ZGC's, at 0.1ms", [], latency),
    "full": Row("Full collections, by heap over live set", "none at 1.5x", "none at 1.25x", [],
                full_collections),
    "serial": Row("serial against HotSpot's Serial", "1.0x", "1.5x", ["serial", "hotspot-serial"],
                  lambda race: against_peer(race, "serial", "hotspot-serial", 1, 1.5)),
    "parallel": Row("parallel against HotSpot's Parallel", "1.0x", "1.5x", ["parallel", "hotspot-parallel"],
                    lambda race: against_peer(race, "parallel", "hotspot-parallel", 1, 1.5)),
    "metadata": Row("Metadata", "under 6% of the heap", "3%", ["g1"], metadata),
    "scaling": Row("p99 pause with ten times the live set", "at most 1.5x", "the same", ["g1"], scaling),
}


def target_cells(race: Race, row: Row) -> list[str]:
    try:
        verdict = row.judge(race)
    except Missing as missing:
        verdict = Verdict(str(missing), False, False)
    return [row.title, verdict.measured, f"{'met' if verdict.meets_must else 'MISSED'}: {row.must}",
            f"{'met' if verdict.meets_aim else 'missed'}: {row.aim}"]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    for cells in header, ["-" * width for width in widths], *rows:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(cells, widths)), "|")


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/race", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each configuration (3)")
    parser.add_argument("--rows", type=names, default=list(ROWS), help=f"of {','.join(ROWS)} (all)")
    parser.add_argument("--workloads", type=names, default=HEADLINE, help="(the headline six)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the steps; the targets are for 1")
    parser.add_argument("--out", required=True, help="keeps the results and reports (build-race)")
    parser.add_argument("--rgc", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.rows or not options.workloads:
        parser.error("--rows and --workloads each need a name")
    for name in options.rows:
        if name not in ROWS:
            parser.error(f"no row is named '{name}'; there are {', '.join(ROWS)}")
    if options.check_arguments:
        return 0

    race = Race(options)
    targets = [target_cells(race, ROWS[name]) for name in options.rows]
    if race.details:
        print_table(["Figure", *options.workloads], [[title, *(each.show("") for each in figures.values())]
                                                     for title, figures in race.details.items()])
        print()
    print_table(["Figure", "Measured", "Must", "Aim"], targets)
    return 0 if race.all_ran else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Interrupted; the same command resumes.")
