#!/usr/bin/env python3
"""Builds, checks and times the GPU's workloads beside the installed peers, and writes into a folder:
report.md, chart.svg (which needs matplotlib), fancy.json and peers.json. PyTorch makes the data.

Exits with status 1 if one of fancy's statements does not build, throws or gives a wrong result.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from results import PEER_TITLES, Result, Run, load_peers, load_run
from tables import cpu_table, gpu_table, shown

if TYPE_CHECKING:  # These import PyTorch, which --help and --redraw can do without.
    from measuring import Bench
    from workloads.definition import Workload

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build" / "bench"


def build_programs(options: argparse.Namespace) -> Path:
    """The sweep and the CPU's benchmark are CMake's."""
    targets = ["fancy_sweep"] * options.sweep + ["fancy_cpu_bench"] * options.cpu
    only_bench = ["-DBUILD_TESTING=OFF", "-DFANCY_BUILD_BENCH=ON"]
    for arguments in (["-S", str(BENCH.parent), "-B", str(BUILD), *only_bench],
                      ["--build", str(BUILD), "--parallel", str(options.jobs), "--target", *targets]):
        subprocess.run(["cmake", *arguments], check=True)
    return BUILD


def run_into(output: Path, *command: str | Path) -> bool:
    """Runs a command that writes `output`, so that a file from an earlier run cannot pass for this one's."""
    output.unlink(missing_ok=True)
    return subprocess.run(command).returncode == 0


def run_programs(options: argparse.Namespace) -> bool:
    folder, out, python, passed = options.build, options.out, sys.executable, []
    if options.sweep:
        sweep = out / "sweep.txt"
        passed.append(run_into(sweep, python, BENCH / "sweep.py", "--build", folder, "--out", out))
    if options.cpu:
        cpu = out / "cpu.json"
        passed.append(run_into(cpu, python, BENCH / "cpu.py", "--build", folder, "--json", cpu))
    return all(passed)


def print_progress(result: Result) -> None:
    outcome = " ".join(f"FAILED, {failure}" for failure in result.failures) or result.not_run or "right"
    print(f"{result.workload:25}{shown(result.ours):>7} {outcome}", flush=True)


def check_on_cpu(bench: "Bench", workloads: list["Workload"]) -> bool:
    passed = True
    for workload in workloads:
        result = bench.measure_fancy(workload, None)
        print_progress(result)
        passed = passed and not result.failures
    return passed


def measure(bench: "Bench", workloads: list["Workload"], options: argparse.Namespace) -> Run:
    """fancy goes first, because the peers' compilers leave threads and processes that would slow the host.
    Results are saved as they come, so that --redraw can show those of a run that was cut short."""
    reused_peers = load_peers(options.reuse_peers) if options.reuse_peers else {}
    options.out.mkdir(parents=True, exist_ok=True)
    run = bench.start_run()
    run.peers = reused_peers
    print(f"{run.card}: copy {run.copy_gb_per_second:.0f} GB/s; times in microseconds", flush=True)
    for workload in workloads:
        run.results.append(bench.measure_fancy(workload, run.copy_gb_per_second))
        print_progress(run.results[-1])
        run.save(options.out)
    for workload in workloads if options.peers else []:
        times = run.peers[workload.name] = bench.measure_peers(workload, options.peers)
        print(f"{workload.name:25}", *(f"{peer} {shown(time)}" for peer, time in times.items()), flush=True)
        run.save(options.out)
    return run


def draw_chart(run: Run, path: Path) -> bool:
    path.unlink(missing_ok=True)
    if not find_spec("matplotlib") or not any(r.ours and run.best_peer(r) for r in run.results):
        print("Skipped the chart: it needs matplotlib and a peer's times")
        return False
    from chart import Comparison, draw
    draw([Comparison(r.workload, r.ours, r.floor, PEER_TITLES[best[0]], best[1])
          for r in run.results if r.ours and r.floor and (best := run.best_peer(r))], run.card, path)
    return True


def write_report(run: Run, options: argparse.Namespace) -> None:
    out = options.out
    parts = ["# Benchmark\n",
             f"Microseconds on one {run.card}. The floor is the compulsory bytes at its measured copy rate, "
             f"{run.copy_gb_per_second:.0f} GB/s. Bars are for an H100 80GB HBM3; * marks an estimate. "
             "Steps are the kernels and calls to CUB that fx::explain lists.\n"]
    for group in dict.fromkeys(result.group for result in run.results):
        parts += [f"## {group}\n", gpu_table(run, [r for r in run.results if r.group == group])]
    if failures := [f"- {r.workload}, {failure}\n" for r in run.results for failure in r.failures]:
        parts += ["## Failures\n", "".join(failures)]
    if draw_chart(run, out / "chart.svg"):
        parts.append("![fancy's time against the fastest peer's](chart.svg)\n")
    if options.sweep and (out / "sweep.txt").exists():
        conclusion = (out / "sweep.txt").read_text().split("\n\n")[-1]
        parts += ["## Sweep\n", f"```\n{conclusion}```\n"]
    if options.cpu and (out / "cpu.json").exists():
        parts += ["## CPU\n", cpu_table(json.loads((out / "cpu.json").read_text()))]
    report = "\n".join(parts)
    (out / "report.md").write_text(report)
    print(f"\n{report}")


def run_workloads(options: argparse.Namespace) -> bool:
    if not find_spec("torch"):
        sys.exit("The workloads need PyTorch; where nothing is timed, its CPU build will do")
    from libraries import HOST, JIT
    from measuring import Bench, build, target_of_this_card
    from workloads import choose
    try:
        workloads = choose(options.only)
    except ValueError as error:
        sys.exit(f"{error}; try --list")
    if options.list:
        print(*(f"{each.group.name:10}{each.name:26}{shown(each.bar):>6}" for each in workloads), sep="\n")
        return True
    if options.check_on_cpu:
        target = HOST
    elif options.build_only:
        target = options.arch or target_of_this_card() or "sm_90"
    elif card := target_of_this_card():
        target = options.arch or card
    else:
        sys.exit("PyTorch sees no GPU; without one, use --build-only or --check-on-cpu")
    build_for = partial(build, workloads, options.libraries, options.include or BENCH.parent / "include",
                        jobs=options.jobs)
    libraries = build_for(target, with_cccl="cccl" in options.peers)
    jit_libraries = build_for(JIT, with_cccl=False) if options.jit else {}
    if (options.sweep or options.cpu) and not options.build:
        options.build = build_programs(options)
    if options.build_only:
        return not any(library.error for library in (*libraries.values(), *jit_libraries.values()))
    bench = Bench(libraries, "cpu" if target == HOST else "cuda", options.force, options.explain,
                  options.batch_ms, jit_libraries)
    if options.check_on_cpu:
        return check_on_cpu(bench, workloads)
    run = measure(bench, workloads, options)
    programs_passed = run_programs(options)
    write_report(run, options)
    return programs_passed and not any(result.failures for result in run.results)


def names(text: str) -> list[str]:
    return text.split(",")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("out", type=Path, nargs="?", default=BUILD / "report", metavar="FOLDER",
        help="default: build/bench/report")
    add("--only", type=names, action="extend", default=[], metavar="NAME,...",
        help="groups and workloads; default: all")
    add("--include", type=Path, metavar="DIR", help="other headers to measure: the folder that holds fancy/")
    add("--force", action="append", default=[], metavar="KEY=VALUE,...",
        help="add a column that overrides the planner; may be repeated. Keys: strategy, trips, strip_bytes, "
             "splits, members; wide_offsets, unstraightened, uncached and patches (0 or 1)")
    add("--jit", action="store_true", help="add a column for fx::jit, built by g++, where it needs no nvcc")
    add("--explain", action="store_true", help="print each plan")
    add("--batch-ms", type=positive, default=30, metavar="N", help="length of each of the five timed batches")
    add("--libraries", type=Path, default=BUILD / "libraries", metavar="DIR",
        help="where statements are built, and reused if up to date; default: build/bench/libraries")
    add("--arch", metavar="sm_NN", help="default: this card's, or sm_90 where there is none")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N", help="parallel compilers")
    add("--sweep", action="store_true", help="run sweep.py too")
    add("--cpu", action="store_true", help="run cpu.py too")
    add("--build", type=Path, metavar="DIR", help="a CMake build with what --sweep and --cpu need")

    add = parser.add_mutually_exclusive_group().add_argument
    add("--peers", type=names, metavar="NAME,...", help=f"of {','.join(PEER_TITLES)}; default: all installed")
    add("--no-peers", action="store_true", help="time only fancy, which is still checked against PyTorch")
    add("--reuse-peers", type=Path, metavar="FILE", help="an earlier run's peers.json")

    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="print the workloads with their groups and bars")
    add("--build-only", action="store_true", help="stop after building, which needs no GPU")
    add("--check-on-cpu", action="store_true", help="only check the results, on small data and no GPU")
    add("--redraw", action="store_true", help="run nothing; use the results in FOLDER")
    return parser


def parse_options() -> argparse.Namespace:
    parser = make_parser()
    options = parser.parse_args()
    if options.no_peers or options.reuse_peers:
        options.peers = []
    elif options.peers is None:
        options.peers = [peer for peer in PEER_TITLES if peer not in ("jax", "cupy") or find_spec(peer)]
    if unknown := set(options.peers) - set(PEER_TITLES):
        parser.error(f"unknown peers {sorted(unknown)}; choose from {','.join(PEER_TITLES)}")
    if options.arch and not re.fullmatch(r"sm_\d+[a-z]?", options.arch):
        parser.error(f"--arch takes a name such as sm_90, not {options.arch!r}")
    if options.include and not (options.include / "fancy" / "core.hpp").is_file():
        parser.error(f"{options.include} has no fancy/core.hpp")
    if options.jit and options.check_on_cpu:
        parser.error("--jit needs a GPU, so it does not go with --check-on-cpu")
    if (options.sweep or options.cpu) and (options.include or options.check_on_cpu):
        parser.error("--include and --check-on-cpu do not apply to --sweep and --cpu")
    for needed in (options.reuse_peers, options.redraw and options.out / "fancy.json"):
        if needed and not needed.is_file():
            parser.error(f"there is no {needed}")
    return options


def main() -> None:
    options = parse_options()
    if options.redraw:
        write_report(load_run(options.out), options)
    elif not run_workloads(options):
        sys.exit(1)


if __name__ == "__main__":
    main()
