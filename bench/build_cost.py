#!/usr/bin/env python3
"""Measures what one statement costs to build: compile time over a bare CUDA kernel's, and kernels made.

Exits with status 1 if embed_fused passes a limit.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent
NVCC = ["nvcc", "-std=c++20", "-O3", "-arch=sm_90", "--extended-lambda", f"-I{BENCH.parent / 'include'}"]
SOURCES = ["bare", "embed_fused", "scatter_add"]
MAX_TIME_RATIO = 5
MAX_KERNELS = 8


def compile_source(name: str, mode: str, output: Path) -> None:
    subprocess.run([*NVCC, mode, BENCH / "build_cost" / f"{name}.cu", "-o", output], check=True)


def count_kernels(name: str, scratch: Path) -> int:
    compile_source(name, "-ptx", scratch / "out.ptx")
    return len(re.findall(r"\.entry\b", (scratch / "out.ptx").read_text()))


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_seconds(name: str, scratch: Path) -> float:
    start = child_cpu_seconds()
    compile_source(name, "-c", scratch / "out.o")
    return child_cpu_seconds() - start


def kernels_within_limit(scratch: Path) -> bool:
    kernels = {name: count_kernels(name, scratch) for name in SOURCES}
    print(f"Kernels (limit for embed_fused: {MAX_KERNELS})")
    for name, count in kernels.items():
        print(f"  {name:12}{count:6}")
    return kernels["embed_fused"] <= MAX_KERNELS


def time_within_limit(scratch: Path) -> bool:
    # Rounds interleave the sources, so that a busy spell does not fall on one of them alone.
    rounds = [{name: compile_seconds(name, scratch) for name in SOURCES} for _ in range(3)]
    best = {name: min(times[name] for times in rounds) for name in SOURCES}
    print(f"CPU seconds, best of {len(rounds)} (limit for embed_fused: {MAX_TIME_RATIO} times bare)")
    for name, seconds in best.items():
        print(f"  {name:12}{seconds:6.2f}{seconds / best['bare']:6.1f} times")
    return best["embed_fused"] <= MAX_TIME_RATIO * best["bare"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels-only", action="store_true", help="skip the timing, which varies with load")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [kernels_within_limit(Path(scratch))]
        if not options.kernels_only:
            verdicts.append(time_within_limit(Path(scratch)))
    if not all(verdicts):
        sys.exit("embed_fused is over its limit")


if __name__ == "__main__":
    main()
