"""Checks and times the sweep's points in PyTorch, eager and compiled.

Worker processes compile their shares of the points side by side, then take turns to time them.
"""

# mypy: disable-error-code="import-not-found"
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from types import FunctionType
from typing import Any

import torch
from sweep_points import Point

DEVICE = "cuda"
BATCH_MICROSECONDS = 4000
# Sums are checked on zeros and ones, thinned to about this many ones for each target, so that they are exact.
ONES_PER_TARGET = {"float16": 1024, "bfloat16": 128}
Fn = Callable[..., Any]
compiled_in_this_worker: dict[Point, Fn] = {}


def gather(x: Any, index: Any) -> Any:
    return x[index]


def select(x: Any, index: Any) -> Any:
    return x.index_select(0, index)


def add(out: Any, index: Any, v: Any) -> Any:
    return out.index_add_(0, index, v)


def allocate(point: Point, dtype: torch.dtype, *shape: int) -> torch.Tensor:
    storage = torch.empty(torch.Size(shape).numel() + point.offset, dtype=dtype, device=DEVICE)
    return storage[point.offset:].view(shape).detach()


def fill_noise(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.uniform_(-1, 1) if tensor.is_floating_point() else tensor.random_(0, 256)


def make_index(point: Point) -> torch.Tensor:
    index = allocate(point, torch.int64, point.count)
    if point.distribution == "equal":
        return index.fill_(point.rows // 2)
    if point.distribution == "zipf":
        u = torch.rand(point.count, dtype=torch.float64, device=DEVICE)
        return index.copy_(((point.rows + 1) ** u - 1).long().clamp_(0, point.rows - 1))
    index.random_(0, point.rows)
    return index.copy_(index.sort().values) if point.distribution == "sorted" else index


def make_arguments(point: Point) -> list[torch.Tensor]:
    def rows(count: int) -> torch.Tensor:
        return fill_noise(allocate(point, getattr(torch, point.dtype), count, point.width))
    values = [rows(point.count)] if point.operation == "add" else []
    return [rows(point.rows), make_index(point), *values]


def gathers_correctly(fn: Fn, x: torch.Tensor, index: torch.Tensor) -> bool:
    return bool(torch.equal(fn(x, index), x.gather(0, index[:, None].expand(-1, x.shape[1]))))


def adds_correctly(fn: Fn, point: Point, out: torch.Tensor, index: torch.Tensor, v: torch.Tensor) -> bool:
    hits = torch.zeros(point.rows, device=DEVICE).index_add_(0, index, torch.ones(point.count, device=DEVICE))
    chance = 1 / (2 + hits[index] / ONES_PER_TARGET.get(point.dtype, 1 << 22))
    v.copy_(torch.rand(v.shape, device=DEVICE) < chance[:, None])
    expected = out.random_(0, 8).int().index_add_(0, index, v.int()).to(out.dtype)
    fn(out, index, v)
    fill_noise(v)
    return bool(torch.equal(out, expected))


def microseconds(fn: Fn, arguments: list[torch.Tensor]) -> float:
    """The median of five batches of back-to-back calls; a slow call is timed just once."""
    def batch(calls: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            fn(*arguments)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls * 1e6
    first = batch(1)
    if first > 5 * BATCH_MICROSECONDS:
        return min(first, batch(1))
    calls = max(2, min(500, int(BATCH_MICROSECONDS / batch(3))))
    return statistics.median(batch(calls) for _ in range(5))


def report_failure(point: Point, peer: str, error: Exception) -> None:
    print(f"  {point.name}, {peer}: {type(error).__name__}: {str(error)[:100]!r}", flush=True)


def compile_share(points: list[Point]) -> None:
    for point in points:
        # Dynamo caches by code object and ignores alignment, so each point gets a copy of the function.
        code = (gather if point.operation == "gather" else add).__code__
        own_copy = FunctionType(code.replace(co_name=f"point_{len(compiled_in_this_worker)}"), globals())
        try:
            fn = torch.compile(own_copy, dynamic=False, fullgraph=True)
            fn(*make_arguments(point))
            torch.cuda.synchronize()
            compiled_in_this_worker[point] = fn
        except Exception as error:  # a peer that cannot do the job is reported, not timed
            report_failure(point, "compiled", error)
        torch.cuda.empty_cache()


def time_point(point: Point) -> dict[str, float]:
    arguments = make_arguments(point)
    is_gather = point.operation == "gather"
    idioms: list[tuple[str, Fn]] = [("eager", gather), ("eager", select)] if is_gather else [("eager", add)]
    if point in compiled_in_this_worker:
        idioms.append(("compiled", compiled_in_this_worker[point]))
    times: dict[str, float] = {}
    for peer, fn in idioms:
        try:
            right = gathers_correctly(fn, *arguments) if is_gather else adds_correctly(fn, point, *arguments)
            if not right:
                raise ValueError("wrong result")
            times[peer] = min(times.get(peer, float("inf")), microseconds(fn, arguments))
        except Exception as error:
            report_failure(point, peer, error)
    return times


def time_share(points: list[Point]) -> dict[str, dict[str, float]]:
    times = {}
    for point in points:
        try:
            times[point.name] = time_point(point)
        except RuntimeError as error:
            report_failure(point, "making data", error)
    torch.cuda.empty_cache()
    return times


def time_peers(points: list[Point], worker_count: int) -> dict[str, dict[str, float]]:
    """Microseconds by point and peer."""
    os.environ.update(TORCHINDUCTOR_COMPILE_THREADS="1", OMP_NUM_THREADS="1")
    shares = [points[k::worker_count] for k in range(min(worker_count, len(points)))]
    times: dict[str, dict[str, float]] = {}
    start = time.monotonic()
    with ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        workers = [(stack.enter_context(ProcessPoolExecutor(1, context)), share) for share in shares]
        wait([worker.submit(compile_share, share) for worker, share in workers])
        print(f"Peers compiled after {time.monotonic() - start:.0f} s", flush=True)
        for worker, share in workers:
            try:
                times |= worker.submit(time_share, share).result()
            except (BrokenProcessPool, RuntimeError) as error:
                print(f"  a worker lost its {len(share)} points: {str(error)[:100]!r}", flush=True)
        print(f"Peers timed after {time.monotonic() - start:.0f} s", flush=True)
        for worker, _ in workers:
            worker.shutdown(wait=False)
    return times
