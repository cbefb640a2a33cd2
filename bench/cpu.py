#!/usr/bin/env python3
"""Times the CPU executor, on one thread and on all, beside NumPy and (where it was built in) xtensor.

Every side runs on the same arrays, and every result is checked against NumPy's.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from cpu_layouts import LAYOUTS, Sizes
from cpu_workloads import WORKLOADS, Array, Idiom, M, Workload

Times = dict[str, float]
WAYS = ("one_thread", "all_threads", "numpy", "xtensor")
SPEEDUPS = {"numpy/one": ("numpy", "one_thread"), "numpy/all": ("numpy", "all_threads"),
            "xtensor/one": ("xtensor", "one_thread")}


def microseconds(call: Callable[[], object]) -> float:
    """The median of five batches of about 20 ms."""
    calls = max(1, min(2000, int(0.02 / timeit.timeit(call, number=1))))
    return statistics.median(timeit.repeat(call, number=calls, repeat=5)) / calls * 1e6


def result_of(idiom: Idiom, work: Workload) -> Array:
    target = work.args[0].copy()
    returned = idiom(target, *work.args[1:])
    return np.asarray(returned) if work.returns_result else target


def check(way: str, got: Array, expected: Array, tolerance: float) -> None:
    if not (np.abs(got - expected) <= tolerance if tolerance else got == expected).all():
        raise ValueError(f"the result of {way} is wrong")


def time_program(program: Path, name: str, work: Workload, expected: Array) -> Times:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for k, array in enumerate(work.args):
            with open(folder / str(k), "wb") as file:
                np.array([array.itemsize, array.ndim, *array.shape], np.int64).tofile(file)
                array.tofile(file)
        output = subprocess.check_output([program, name, folder], text=True)
        times = {way: float(time) for way, time in map(str.split, output.splitlines())}
        for way in times:
            got = np.fromfile(folder / way, expected.dtype).reshape(expected.shape)
            check(way, got, expected, work.tolerance)
    return times


def measure(program: Path, name: str, work: Workload) -> Times:
    expected = result_of(work.idioms[0], work)
    for idiom in work.idioms[1:]:
        check("a NumPy idiom", result_of(idiom, work), expected, work.tolerance)
    times = time_program(program, name, work, expected)
    return times | {"numpy": min(microseconds(partial(idiom, *work.args)) for idiom in work.idioms)}


def speedups(times: Times) -> Times:
    return {title: times[peer] / times[ours] for title, (peer, ours) in SPEEDUPS.items() if peer in times}


def mean_speedups(rows: list[Times]) -> Times:
    each = [speedups(times) for times in rows]
    return {title: statistics.geometric_mean(ratios)
            for title in SPEEDUPS if (ratios := [row[title] for row in each if title in row])}


def print_row(name: str, times: Times, ratios: Times, note: str = "") -> None:
    cells = [f"{times[way]:.1f}" if way in times else "-" for way in WAYS]
    cells += [f"{ratios[title]:.2f}" if title in ratios else "-" for title in SPEEDUPS]
    print(f"{name:24}" + "".join(f"{cell:>12}" for cell in cells) + note, flush=True)


def maker_of(name: str) -> Callable[[], Workload] | None:
    """A layout's name may end in a seed, as in pad_zero:17."""
    layout, _, seed = name.partition(":")
    for define in LAYOUTS:
        if define.__name__ == layout and (layout == name or seed.isdecimal()):
            return partial(define, Sizes(int(seed) if seed else None))
    return next((make for make in WORKLOADS if make.__name__ == name), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--build", type=Path, required=True, help="a CMake build with fancy_cpu_bench made")
    parser.add_argument("--json", type=Path, metavar="FILE")
    parser.add_argument("--draws", type=int, default=0, help="times each layout at this many drawn shapes")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    layouts = [define.__name__ for define in LAYOUTS]
    names = options.names or layouts + ([] if options.draws else [make.__name__ for make in WORKLOADS])
    if options.draws:
        if others := set(names) - set(layouts):
            parser.error(f"only layouts are drawn, not {sorted(others)}")
        dice = random.Random(options.seed)
        names = [f"{name}:{dice.randrange(M)}" for name in names for _ in range(options.draws)]
    makers = {name: make for name in names if (make := maker_of(name))}
    if unknown := set(names) - set(makers):
        parser.error(f"unknown workloads {sorted(unknown)}")
    print(f"NumPy {np.__version__}; times in microseconds; a ratio above 1 means that fancy is faster")
    print(f"{'':24}" + "".join(f"{title:>12}" for title in (*WAYS, *SPEEDUPS)))
    program = options.build / "bench" / "cpu" / "fancy_cpu_bench"
    rows, failed = {}, False
    for name, make in makers.items():
        try:
            work = make()
            rows[name] = measure(program, name.partition(":")[0], work)
            drawn = f"  {work.args[0].dtype} {work.args[0].shape}" if ":" in name else ""
            print_row(name, rows[name], speedups(rows[name]), drawn)
        except (ValueError, subprocess.CalledProcessError) as error:
            print(f"{name}: FAILED: {error}")
            failed = True
    print_row("geometric mean", {}, mean_speedups(list(rows.values())))
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
