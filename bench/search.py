#!/usr/bin/env python3
"""Looks for shapes at which a workload is slow. It draws extents, element types and alignments from a seed,
checks and times each draw, and ranks the draws by time over the floor. The worst are timed beside the peers.

Exits with status 1 if a statement does not build, throws or gives a wrong result.
"""

# mypy: disable-error-code="import-not-found"
import argparse
import json
import os
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from checking import fresh_operands, reference
from libraries import BENCH, HOST, Builder, Library, source_of
from measuring import Bench, described, target_of_this_card
from peers import idioms_of, time_idiom
from report import BUILD, names, positive
from statement import CheckedStatement
from torch import Tensor
from workloads import choose
from workloads.data import size
from workloads.definition import EXACT, Code, Work, Workload
from workloads.draws import Draw

TOO_FAR_BEHIND = 1.15
BATCH_MILLISECONDS = 0.5


@dataclass(frozen=True)
class Variant:
    """A workload with its usual element types or others: one build."""

    workload: Workload
    typing: str
    code: Code
    source: str

    @property
    def name(self) -> str:
        return f"{self.workload.name}.{self.typing}" if self.typing else self.workload.name

    def made(self, device: str, seed: int) -> tuple[Work, Tensor]:
        work = self.workload.make(device, Draw(seed, self.typing))
        return work, reference(work)


@dataclass
class Point:
    variant: str
    seed: int
    operands: str = ""
    strategies: str = ""
    floor: float = 0
    ours: float = 0
    forced: dict[str, float] = field(default_factory=dict)
    best_peer: float | None = None
    failure: str | None = None

    def __str__(self) -> str:
        peer = f"{self.ours / self.best_peer:5.2f}" if self.best_peer else "    -"
        times = self.failure or f"{self.ours / self.floor:6.1f} {peer} {self.ours:7.0f} {self.strategies:18}"
        forced = "".join(f" [{key}: {taken:.0f}]" for key, taken in self.forced.items())
        return f"{f'{self.variant}:{self.seed}':33}{times} {self.operands}{forced}"


def variants_of(workload: Workload) -> Iterator[Variant]:
    """Only exact results are narrowed, since the other tolerances do not allow for it."""
    sources = set()
    for typing in ("", "wide", "narrow"):
        work = workload.make("cpu", Draw(0, typing))
        if (code := workload.fancy_code(work)) is None or (typing == "narrow" and work.tolerance != EXACT):
            return
        source = source_of(code, fresh_operands(work, reference(work))[0])
        if source not in sources:
            sources.add(source)
            yield Variant(workload, typing, code, source)


def described_operand(tensor: Tensor) -> str:
    kind = str(tensor.dtype).removeprefix("torch.")
    offset = f"+{tensor.storage_offset()}" if tensor.storage_offset() else ""
    return f"{kind}({','.join(map(str, tensor.shape))}){offset}"


@dataclass
class Search:
    variants: dict[str, Variant]
    libraries: dict[str, Library]
    device: str  # on "cpu" the data is small, and nothing is timed
    bytes_per_microsecond: float

    def measure(self, name: str, seed: int, forced: list[str]) -> Point:
        variant, point = self.variants[name], Point(name, seed)
        try:
            work, expected = variant.made(self.device, seed)
            point.floor = (work.compulsory_bytes or size(*work.args, expected)) / self.bytes_per_microsecond
            for key in ("", *forced):
                statement = CheckedStatement(self.libraries[name], variant.code, work, expected, key)
                taken = statement.microseconds(BATCH_MILLISECONDS) if self.device != "cpu" else 0
                if key:
                    point.forced[key] = taken
                else:
                    point.ours, point.strategies = taken, statement.explain()[0]
                    point.operands = " ".join(map(described_operand, statement.operands.values()))
        except Exception as error:
            point.failure = f"FAILED, {described(error)}"
        return point

    def time_peers(self, point: Point, peers: list[str]) -> None:
        work, expected = self.variants[point.variant].made(self.device, point.seed)
        times = []
        for peer in peers:
            for idiom in idioms_of(peer, work):
                try:
                    times.append(time_idiom(peer, idiom, work, expected, 10 * BATCH_MILLISECONDS))
                except Exception as error:
                    print(f"  {point.variant}, {peer}: {described(error)}", flush=True)
        point.best_peer = min(times, default=None)


def drawn_points(names: list[str], seed: int, seconds: int) -> Iterator[tuple[str, int]]:
    """Whole rounds of one draw for each variant."""
    dice, end = random.Random(seed), time.monotonic() + seconds
    while time.monotonic() < end:
        yield from ((name, dice.randrange(10**6)) for name in names)


def worst_of(points: list[Point], count: int, each: int) -> list[Point]:
    """At most `each` of one workload, since some are far from the floor at any shape."""
    taken: Counter[str] = Counter()
    worst = []
    for point in sorted(points, key=lambda point: point.ours / point.floor, reverse=True):
        workload = point.variant.partition(".")[0]
        taken[workload] += 1
        if taken[workload] <= each:
            worst.append(point)
    return worst[:count]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--seconds", type=positive, default=60, metavar="N", help="of drawing; default: 60")
    add("--only", type=names, default=["indexing", "layouts", "rows"], metavar="NAME,...")
    add("--again", type=names, metavar="VARIANT:SEED,...", help="these points of an earlier search")
    add("--worst", type=positive, default=20, metavar="N", help="draws to list; default: 20")
    add("--each", type=positive, default=2, metavar="N", help="the most of those from one workload")
    add("--peers", type=names, default=["eager", "compiled"], metavar="NAME,...")
    add("--no-peers", dest="peers", action="store_const", const=[])
    add("--force", action="append", default=[], metavar="KEY=VALUE,...", help="as for report.py")
    add("--json", type=Path, metavar="FILE", help="write every point there")
    add("--libraries", type=Path, default=BUILD / "libraries", metavar="DIR")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--build-only", action="store_true", help="stop after building, which needs no GPU")
    add("--check-on-cpu", action="store_true", help="only check the results, on small data and no GPU")
    options = parser.parse_args()
    if not (options.build_only or options.check_on_cpu or target_of_this_card()):
        parser.error("PyTorch sees no GPU; without one, use --build-only or --check-on-cpu")
    try:
        options.again = [(name, int(seed)) for name, seed in (p.split(":") for p in options.again or [])]
        options.workloads = choose([name.partition(".")[0] for name, _ in options.again] or options.only)
    except ValueError as error:
        parser.error(f"--only and --again take workloads, and --again their seeds too: {error}")
    return options


def main() -> None:
    options = parse_options()
    torch.set_num_threads(1)  # its threads would spin against the compilers
    variants = {variant.name: variant for each in options.workloads for variant in variants_of(each)}
    if unknown := {name for name, _ in options.again} - set(variants):
        sys.exit(f"There is no variant {', '.join(unknown)}")
    target = HOST if options.check_on_cpu else target_of_this_card() or "sm_90"
    libraries = Builder(options.libraries, BENCH.parent / "include", target).build_all(
        ((name, variant.source) for name, variant in variants.items()), len(os.sched_getaffinity(0)))
    if errors := [f"{name}: {library.error}" for name, library in libraries.items() if library.error]:
        sys.exit("\n".join(errors))
    if options.build_only:
        return
    search = Search(variants, libraries, "cpu", 1)
    if not options.check_on_cpu:
        run = Bench(libraries, "cuda", [], False, 10).start_run()
        print(f"{run.card}: copy {run.copy_gb_per_second:.0f} GB/s", flush=True)
        search = Search(variants, libraries, "cuda", run.copy_gb_per_second * 1e3)
    points = [search.measure(name, seed, options.force)
              for name, seed in options.again or drawn_points(list(variants), options.seed, options.seconds)]
    failed = [point for point in points if point.failure]
    print(f"{len(points)} draws, {len(failed)} failed", *failed, sep="\n", flush=True)
    if not options.check_on_cpu:
        print(f"{'':33}{'/floor':6} {'/peer':5} {'us':>7}")
        worst = worst_of([point for point in points if not point.failure], options.worst, options.each)
        for point in worst:
            search.time_peers(point, options.peers)
            print(point, flush=True)
        if ratios := [point.ours / point.best_peer for point in worst if point.best_peer]:
            behind = sum(ratio > TOO_FAR_BEHIND for ratio in ratios)
            print(f"{behind} of {len(ratios)} take over {TOO_FAR_BEHIND} times as long as the best peer")
    if options.json:
        options.json.write_text(json.dumps([asdict(point) for point in points]))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
