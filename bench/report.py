#!/usr/bin/env python3
"""Runs the benchmark, Thrust's rows and the installed Python peers, and writes into a folder: report.md,
chart.svg (which needs matplotlib) and each program's JSON.

Exits with status 1 if a program fails or one of fancy's results is wrong.
"""

import argparse
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tables import PEER_TITLES, Result, cpu_table, gpu_table, join

BENCH = Path(__file__).resolve().parent
PEER_MODULES = {"eager": "torch", "compiled": "torch", "jax": "jax", "cupy": "cupy"}


def build(options: argparse.Namespace) -> Path:
    folder = BENCH.parent / "build" / "bench"
    targets = ["fancy_bench", *["fancy_sweep"] * options.sweep, *["fancy_cpu_bench"] * options.cpu]
    only_bench = ["-DBUILD_TESTING=OFF", "-DFANCY_BUILD_BENCH=ON"]
    for arguments in (["-S", str(BENCH.parent), "-B", str(folder), *only_bench],
                      ["--build", str(folder), "--parallel", str(os.cpu_count()), "--target", *targets]):
        subprocess.run(["cmake", *arguments], check=True)
    return folder


def run_into(output: Path, *command: str | Path) -> bool:
    """Runs a command that writes `output`, so that a file from an earlier run cannot pass for this one's."""
    output.unlink(missing_ok=True)
    return subprocess.run(command).returncode == 0


def measure(options: argparse.Namespace) -> bool:
    folder, out, python = options.build or build(options), options.out, sys.executable
    ours, peers, cpu = out / "fancy.json", out / "peers.json", out / "cpu.json"
    passed = [run_into(ours, folder / "bench" / "fancy_bench", "--json", ours)]
    if not ours.exists():
        sys.exit("fancy_bench measured nothing")
    if options.reuse_peers:
        peers.write_text(options.reuse_peers.read_text())
    elif find_spec("torch"):
        installed = ",".join(peer for peer, module in PEER_MODULES.items() if find_spec(module))
        passed.append(run_into(peers, python, BENCH / "peers.py", "--peers", installed, "--json", peers))
    else:
        peers.unlink(missing_ok=True)
        print("Skipped the Python peers: they need PyTorch")
    if options.sweep:
        sweep = out / "sweep.txt"
        passed.append(run_into(sweep, python, BENCH / "sweep.py", "--build", folder, "--out", out))
    if options.cpu:
        passed.append(run_into(cpu, python, BENCH / "cpu.py", "--build", folder, "--json", cpu))
    return all(passed)


def load(path: Path) -> Any:
    return json.loads(path.read_text()) if path.exists() else {}


def draw_chart(results: list[Result], card: str, path: Path) -> bool:
    if not find_spec("matplotlib") or not any(r.ours and r.peers for r in results):
        print("Skipped the chart: it needs matplotlib and a peer's times")
        return False
    from chart import Comparison, draw
    draw([Comparison(r.workload, r.ours, r.floor, PEER_TITLES[r.best_peer], r.peers[r.best_peer])
          for r in results if r.ours and r.peers], card, path)
    return True


def write_report(options: argparse.Namespace) -> None:
    out = options.out
    bench = json.loads((out / "fancy.json").read_text())
    results = join(bench["microseconds"], load(out / "peers.json"))
    parts = ["# Benchmark\n",
             f"Microseconds on one {bench['card']}. The floor is the compulsory bytes at its measured copy "
             f"rate, {bench['copy_gb_per_second']:.0f} GB/s. Bars are for an H100 80GB HBM3.\n",
             gpu_table(results)]
    if draw_chart(results, bench["card"], out / "chart.svg"):
        parts.append("![fancy's time against the fastest peer's](chart.svg)\n")
    if options.sweep and (out / "sweep.txt").exists():
        conclusion = (out / "sweep.txt").read_text().split("\n\n")[-1]
        parts += ["## Sweep\n", f"```\n{conclusion}```\n"]
    if options.cpu and (cpu_rows := load(out / "cpu.json")):
        parts += ["## CPU\n", cpu_table(cpu_rows)]
    report = "\n".join(parts)
    (out / "report.md").write_text(report)
    print(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="FOLDER")
    parser.add_argument("--build", type=Path, metavar="DIR", help="a CMake build with the programs made")
    parser.add_argument("--sweep", action="store_true", help="run sweep.py too")
    parser.add_argument("--cpu", action="store_true", help="run cpu.py too")
    parser.add_argument("--reuse-peers", type=Path, metavar="FILE", help="an earlier run's peers.json")
    parser.add_argument("--redraw", action="store_true", help="run nothing; use the results in FOLDER")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    passed = options.redraw or measure(options)
    write_report(options)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
