#!/usr/bin/env python3
"""Measures what nvcc spends on a file: CPU time and peak memory beside the first release's, and kernels made.

Exits with status 1 if a file passes a limit.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NVCC = ["nvcc", "-std=c++20", "-O3", "-arch=sm_90", "--extended-lambda", "-c"]
RELEASE = "3b8eb45"


@dataclass(frozen=True)
class Limits:
    """Time and memory are shares of the release's."""

    time: float
    memory: float | None = None
    kernels: int | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    kernels: int


SMALL_FILES = {
    ROOT / "bench/build_cost/empty.cu": Limits(time=0.5),
    ROOT / "bench/build_cost/embed_fused.cu": Limits(time=0.75, kernels=6),
}
PROGRAM_LIMITS = Limits(time=0.5, memory=0.5, kernels=160)
EXAMPLES = sorted((ROOT / "examples").glob("*.cu"))


def cost_of(source: Path, include: Path) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        outputs = ["-o", f"{scratch}/out.o", "--keep", "--keep-dir", scratch]
        command = [*NVCC, f"-I{include}", str(source), *outputs]
        _, status, usage = os.wait4(os.posix_spawnp("nvcc", command, os.environ), 0)
        if status != 0:
            sys.exit(f"{source} does not compile with {include}")
        ptx = Path(scratch, f"{source.stem}.ptx").read_text()
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, len(re.findall(r"\.entry\b", ptx)))


def unpack_release(folder: Path) -> Path:
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "include"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder / "include"


def report(what: str, value: float, limit: float | None, detail: str = "") -> bool:
    holds = limit is None or value <= limit
    verdict = "" if limit is None else f"limit {limit:g}" + ("" if holds else ": OVER")
    print(f"  {what:8}{value:6.3g}  {detail:24}{verdict}".rstrip(), flush=True)
    return holds


def compare(source: Path, limits: Limits, release: Path, rounds: int) -> bool:
    # The two take turns, so that a busy spell does not fall on one of them alone.
    pairs = [(cost_of(source, ROOT / "include"), cost_of(source, release)) for _ in range(rounds)]
    new, old = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*pairs, strict=True))
    verdicts = [
        report("time", new.seconds / old.seconds, limits.time, f"{new.seconds:.1f} s of {old.seconds:.1f}"),
        report("memory", new.megabytes / old.megabytes, limits.memory,
               f"{new.megabytes:.0f} MB of {old.megabytes:.0f}"),
        report("kernels", new.kernels, limits.kernels, f"of {old.kernels}"),
    ]
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, default=EXAMPLES,
                        help="real files; by default the examples")
    parser.add_argument("--rounds", type=int, default=3, help="compilations of which the fastest counts")
    parser.add_argument("--kernels-only", action="store_true", help="only count the small files' kernels")
    options = parser.parse_args()
    verdicts = []
    if options.kernels_only:
        for source, limits in SMALL_FILES.items():
            print(source.name)
            verdicts.append(report("kernels", cost_of(source, ROOT / "include").kernels, limits.kernels))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            release = unpack_release(Path(scratch))
            for source, limits in (SMALL_FILES | dict.fromkeys(options.programs, PROGRAM_LIMITS)).items():
                print(source.name)
                verdicts.append(compare(source, limits, release, options.rounds))
    if not all(verdicts):
        sys.exit("a file is over its limit")


if __name__ == "__main__":
    main()
