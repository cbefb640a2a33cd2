"""Draws the benchmark's chart: for each workload, fancy's time against the best peer's and the floor."""

# mypy: disable-error-code="import-not-found"
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from tables import shown

OURS, PEER, INK = "#1565c0", "#c4c9cf", "#24292f"
LONGEST_SHARE = 2  # a longer bar is cut off, or it would flatten all the others


@dataclass
class Comparison:
    workload: str
    ours: float
    floor: float
    peer: str
    peer_time: float


def draw(comparisons: list[Comparison], card: str, path: Path) -> None:
    """Each row is scaled to its best peer, because the workloads' times span a factor of 500."""
    rows = sorted(comparisons, key=lambda row: row.ours / row.peer_time)
    places = range(len(rows))
    shares = [min(row.ours / row.peer_time, LONGEST_SHARE) for row in rows]
    right = max(1, *shares)
    figure = Figure(figsize=(9, 1.5 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    peers = axes.barh(places, 1, 0.78, color=PEER, label="fastest peer")
    ours = axes.barh(places, shares, 0.46, color=OURS, label="fancy")
    floors = axes.scatter([row.floor / row.peer_time for row in rows], places, 140, INK, marker="|",
                          zorder=3, label="floor: compulsory bytes at the copy rate")
    for place, row in zip(places, rows, strict=True):
        if row.ours / row.peer_time > LONGEST_SHARE:
            axes.scatter(LONGEST_SHARE, place, 60, OURS, marker=">")
        for x, text, colour, side in ((1.12, f"{row.peer_time / row.ours:.2f}×", INK, "right"),
                                      (1.28, f"{shown(row.ours)} µs", OURS, "right"),
                                      (1.44, f"{shown(row.peer_time)} µs", INK, "right"),
                                      (1.46, row.peer, INK, "left")):
            axes.text(x * right, place, text, color=colour, ha=side, va="center", size=9)
    for x, title in ((1.12, "speed-up"), (1.28, "fancy"), (1.44, "peer")):
        axes.text(x * right, -1, title, ha="right", va="center", size=9, weight="bold")
    axes.set_yticks(places, [row.workload for row in rows], size=9)
    ticks = [quarters / 4 for quarters in range(int(4 * right) + 1)]
    axes.set_xticks(ticks, [f"{tick:.0%}" if tick else "0" for tick in ticks], size=9)
    axes.set(xlim=(0, 1.7 * right), ylim=(len(rows) - 0.4, -1.5))
    axes.tick_params(left=False)
    for side in ("top", "right", "bottom"):
        axes.spines[side].set_visible(False)
    figure.suptitle(f"Time as a share of the fastest peer's, on one {card} (shorter is better)", size=11)
    figure.legend(handles=[ours, peers, floors], loc="outside lower center", ncols=3, frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "fancy"}):  # the same figures give the same file
        figure.savefig(path, facecolor="white", metadata={"Date": None})
