"""Checks and times a workload in PyTorch (eager and compiled), JAX and CuPy."""

# mypy: disable-error-code="import-not-found"
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from checking import fresh_arguments, require_agreement
from torch import Tensor
from workloads.definition import Idiom, Work
from workloads.optional_peers import cupy, jax


def wait_for_device(_result: Any = None) -> None:
    torch.cuda.synchronize()


def microseconds(step: Callable[[], Any], wait: Callable[[Any], Any], batch_milliseconds: float) -> float:
    """The median of five batches of back-to-back calls, as in harness/timing.cuh."""
    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            last = step()
        wait(last)
        return (time.perf_counter() - start) / calls * 1e6
    calls = max(2, min(500, int(batch_milliseconds * 1e3 / batch(3))))
    return statistics.median(batch(calls) for _ in range(5))


def idioms_of(peer: str, work: Work) -> list[Idiom]:
    return {"eager": work.eager, "compiled": [work.eager[k] for k in work.compiled],
            "jax": [work.jax] if work.jax else [], "cupy": [work.cupy] if work.cupy else []}[peer]


def time_idiom(peer: str, idiom: Idiom, work: Work, expected: Tensor, batch_milliseconds: float) -> float:
    args = fresh_arguments(work)
    wait_for_device()
    wait: Callable[[Any], Any] = wait_for_device
    if peer == "jax":
        args = [jax().numpy.array(jax().numpy.from_dlpack(a), copy=True) for a in args]
        idiom = jax().jit(idiom, donate_argnums=(0,) if work.in_place else ())
        wait = jax().block_until_ready
    elif peer == "cupy":
        cupy().get_default_memory_pool().free_all_blocks()  # what earlier workloads left there
        args = [cupy().from_dlpack(a) for a in args]
    elif peer == "compiled":
        torch.compiler.reset()
        idiom = torch.compile(idiom, dynamic=False)

    def step() -> Any:
        result = idiom(*args)
        if work.in_place:
            args[0] = result
        return result
    first = step()
    wait(first)
    got = torch.from_dlpack(first) if peer in ("jax", "cupy") else first
    require_agreement(got, expected, work.tolerance)
    del got, first
    return microseconds(step, wait, batch_milliseconds)
