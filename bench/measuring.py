"""Takes the chosen workloads through their stages: building, fancy's check and time, and the peers'.

A failure is recorded, and the other workloads go on.
"""

# mypy: disable-error-code="import-not-found"
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from checking import fresh_operands, reference
from libraries import HOST, JIT, Builder, Library, source_of
from peers import idioms_of, microseconds, time_idiom, wait_for_device
from results import Result, Run, Times
from statement import CheckedStatement
from torch import Tensor
from workloads.data import M, size
from workloads.definition import Work, Workload


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"


def target_of_this_card() -> str | None:
    return "sm_{}{}".format(*torch.cuda.get_device_capability()) if torch.cuda.is_available() else None


def cccl_name(workload: Workload) -> str:
    return f"{workload.name}.cccl"


def build(workloads: list[Workload], folder: Path, include: Path, target: str, jobs: int,
          with_cccl: bool) -> dict[str, Library]:
    def sources() -> Iterator[tuple[str, str]]:
        # Within a group the statements that need the heavier headers come last, and should start first.
        for workload in reversed(workloads):
            work = workload.make("cpu")
            operands, _ = fresh_operands(work, reference(work))
            cccl = work.cccl if with_cccl and work.has_peers else None
            for name, code in ((workload.name, workload.fancy_code(work)), (cccl_name(workload), cccl)):
                if code and not (code.gpu_only and target in (HOST, JIT)):
                    yield name, source_of(code, operands)
    torch.set_num_threads(1)  # its threads would spin against the compilers
    start = time.monotonic()
    libraries = Builder(folder, include, target).build_all(sources(), jobs)
    if target == JIT:
        libraries = {name: each for name, each in libraries.items() if "by nvcc" not in (each.error or "")}
    errors = {name: library.error for name, library in libraries.items() if library.error}
    print(f"{len(libraries)} statements for {target} in {time.monotonic() - start:.0f} s: "
          f"{sum(library.reused for library in libraries.values())} up to date, {len(errors)} failed",
          *(f"{name}: {error}" for name, error in errors.items()), sep="\n", flush=True)
    return libraries


@dataclass
class Bench:
    libraries: dict[str, Library]
    device: str  # on "cpu" the data is small, and nothing is timed
    forced: list[str]
    explain: bool
    batch_milliseconds: float
    jit_libraries: dict[str, Library] = field(default_factory=dict)

    def start_run(self) -> Run:
        """The copy rate counts bytes read plus bytes written."""
        source = torch.randn(256 * M, device=self.device)
        target = source.clone()
        wait_for_device()
        taken = microseconds(lambda: target.copy_(source), wait_for_device, self.batch_milliseconds)
        return Run(torch.cuda.get_device_name(), size(source, target) / taken / 1e3, self.forced)

    def made(self, workload: Workload) -> tuple[Work, Tensor]:
        torch.cuda.empty_cache()  # so that where the data lies does not depend on the workloads before
        work = workload.make(self.device)
        return work, reference(work)

    def measure_fancy(self, workload: Workload, copy_gb_per_second: float | None) -> Result:
        result = Result(workload.name, workload.group.name, workload.bar, workload.bar_is_estimate)
        try:
            work, expected = self.made(workload)
        except RuntimeError as error:
            result.failures.append(f"making the data: {described(error)}")
            return result
        if copy_gb_per_second:
            result.floor = (work.compulsory_bytes or size(*work.args, expected)) / copy_gb_per_second / 1e3
        code = workload.fancy_code(work)
        if code is None or (code.gpu_only and self.device == "cpu"):
            result.not_run = "needs a GPU" if code else "no spelling yet"
            return result
        library = self.libraries[workload.name]
        result.build_seconds = library.build_seconds
        for forced in ("", *self.forced):
            try:
                self.record(CheckedStatement(library, code, work, expected, forced), result)
            except Exception as error:
                result.failures.append(f"{forced or 'automatic'}: {described(error)}")
        if generating := self.jit_libraries.get(workload.name):
            try:
                self.record_jit(partial(CheckedStatement, generating, code, work, expected), result)
            except Exception as error:
                result.failures.append(f"fx::jit: {described(error)}")
        return result

    def record_jit(self, checked: Callable[[str], CheckedStatement], result: Result) -> None:
        statement = checked("")
        result.jit_first_call = statement.first_call_seconds
        result.jit = statement.microseconds(self.batch_milliseconds)
        if self.explain and statement.has_plan:
            print(f"{result.workload}, fx::jit:\n{statement.explain()[1]}")
        for forced in self.forced:
            result.forced[f"jit {forced}"] = checked(forced).microseconds(self.batch_milliseconds)

    def record(self, statement: CheckedStatement, result: Result) -> None:
        if self.device != "cpu":
            taken = statement.microseconds(self.batch_milliseconds)
            if statement.forced:
                result.forced[statement.forced] = taken
            else:
                result.ours = taken
        strategies, plan = statement.explain() if statement.has_plan else ("", "")
        if not statement.forced:
            result.strategies = strategies
        if self.explain:
            print(f"{result.workload}, {statement.forced or 'automatic'}:\n{plan}")

    def measure_peers(self, workload: Workload, peers: list[str]) -> Times:
        """Of a peer's idioms the fastest counts. One that cannot do the job is reported, not timed."""
        times: Times = {}
        try:
            work, expected = self.made(workload)
        except RuntimeError as error:
            print(f"  {workload.name}, making the data: {described(error)}", flush=True)
            return times
        for peer in peers if work.has_peers else []:
            for timer in self.timers(peer, workload, work, expected):
                try:
                    times[peer] = min(times.get(peer, float("inf")), timer())
                except Exception as error:
                    print(f"  {workload.name}, {peer}: {described(error)}", flush=True)
        return times

    def timers(self, peer: str, workload: Workload, work: Work,
               expected: Tensor) -> list[Callable[[], float]]:
        """One for each of the peer's idioms: it checks the idiom, then times it."""
        if peer != "cccl":
            return [partial(time_idiom, peer, idiom, work, expected, self.batch_milliseconds)
                    for idiom in idioms_of(peer, work)]
        if (code := work.cccl) is None:
            return []
        library = self.libraries[cccl_name(workload)]
        return [lambda: CheckedStatement(library, code, work, expected).microseconds(self.batch_milliseconds)]
