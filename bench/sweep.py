#!/usr/bin/env python3
"""Looks for cliffs: times row gathers and scatter-adds beside PyTorch, over widths, types, index
distributions, alignments and sizes, and lists the points where fancy is more than 10% behind.

Exits with status 1 if any of fancy's results is wrong or missing.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sweep_points import Point, all_points

TOLERATED_RATIO = 1.1
BATCH_MILLISECONDS = 4


@dataclass
class Row:
    point: str
    peers: dict[str, float]
    strategy: str = "-"
    ours: float | None = None
    forced: dict[str, float | None] = field(default_factory=dict)

    @property
    def ratio(self) -> float:
        """Our time over the best peer's, or 0 if either is missing."""
        return self.ours / min(self.peers.values()) if self.ours and self.peers else 0


def peer_times(points: list[Point], options: argparse.Namespace) -> dict[str, dict[str, float]]:
    if options.reuse_peers:
        saved: dict[str, dict[str, float]] = json.loads(options.reuse_peers.read_text())
        return saved
    from sweep_peers import time_peers  # PyTorch is slow to import, and only this path needs it
    times = time_peers(points, options.workers)
    (options.out / "sweep_peers.json").write_text(json.dumps(times, indent=1))
    return times


def our_answers(points: list[Point], options: argparse.Namespace) -> list[str]:
    command = [options.build / "bench" / "fancy_sweep", "--batch-ms", str(BATCH_MILLISECONDS)]
    command += [word for settings in options.force for word in ("--force", settings)]
    command += ["--explain"] if options.explain else []
    lines = "".join(point.line() for point in points)
    # If the program stops part of the way, the points that it reached are still worth showing.
    answers = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    if not answers:
        sys.exit("fancy_sweep measured nothing")
    return answers


def measure(points: list[Point], options: argparse.Namespace) -> list[Row]:
    answers = our_answers(points, options)
    peers = peer_times(points, options)
    rows = {point.name: Row(point.name, peers.get(point.name, {})) for point in points}
    for answer in map(json.loads, answers):
        row = rows[answer["point"]]
        if answer["variant"] == "automatic":
            row.strategy, row.ours = answer["strategy"], answer["microseconds"]
        else:
            row.forced[answer["variant"]] = answer["microseconds"]
    return list(rows.values())


def table(rows: list[Row], forced: list[str]) -> str:
    def cells(*times: float | None) -> str:
        return "".join(f"{time:9.1f}" if time else f"{'-':>9}" for time in times)
    lines = [f"#{k}: {settings}" for k, settings in enumerate(forced, 1)]
    titles = ["ours", "eager", "compiled", *(f"#{k + 1}" for k in range(len(forced)))]
    lines.append(f"{'point (microseconds)':46}ratio" + "".join(f"{t:>9}" for t in titles) + " strategy")
    for row in rows:
        times = cells(row.ours, *map(row.peers.get, ("eager", "compiled")), *map(row.forced.get, forced))
        ratio = f"{row.ratio:5.2f}" if row.ratio else f"{'-':>5}"
        lines.append(f"{row.point:46}{ratio}{times} {row.strategy}")
    return "\n".join(lines)


def count_failures(rows: list[Row], forced: list[str]) -> int:
    return sum(None in (row.ours, *map(row.forced.get, forced)) for row in rows)


def verdict(rows: list[Row], forced: list[str]) -> str:
    behind = sorted((row for row in rows if row.ratio > TOLERATED_RATIO), key=lambda row: -row.ratio)
    ratios = [row.ratio for row in rows if row.ratio]
    summary = f"{len(rows)} points, {count_failures(rows, forced)} failed, {len(ratios)} compared"
    if ratios:
        summary += (f", {len(behind)} more than {TOLERATED_RATIO - 1:.0%} behind; our time over the best "
                    f"peer's: geometric mean {statistics.geometric_mean(ratios):.2f}, "
                    f"worst {max(ratios):.2f}")
    return f"{table(behind, forced)}\n{summary}" if behind else summary


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a CMake build with fancy_sweep made")
    parser.add_argument("--out", type=Path, required=True, help="for sweep.txt, sweep.json, sweep_peers.json")
    parser.add_argument("--only", default="", metavar="REGEX", help="the points whose names match")
    parser.add_argument("--force", action="append", default=[], metavar="KEY=VALUE,...",
                        help="add a column that overrides the planner, as in report.py; may be repeated")
    parser.add_argument("--explain", action="store_true", help="print each plan")
    parser.add_argument("--all", action="store_true", help="print every point, not just those behind")
    parser.add_argument("--reuse-peers", type=Path, metavar="FILE", help="an earlier run's sweep_peers.json")
    parser.add_argument("--workers", type=int, default=12, help="processes that compile the peers")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    points = [point for point in all_points() if re.search(options.only, point.name)]
    if not points:
        sys.exit(f"no point matches {options.only!r}")
    options.out.mkdir(parents=True, exist_ok=True)
    rows = measure(points, options)
    everything, conclusion = table(rows, options.force), verdict(rows, options.force)
    (options.out / "sweep.json").write_text(json.dumps([asdict(row) for row in rows], indent=1))
    (options.out / "sweep.txt").write_text(f"{everything}\n\n{conclusion}\n")
    print(f"{everything}\n\n{conclusion}" if options.all else conclusion)
    sys.exit(1 if count_failures(rows, options.force) else 0)


if __name__ == "__main__":
    main()
