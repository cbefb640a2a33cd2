#!/usr/bin/env python3
"""Times the benchmark's workloads in PyTorch (eager and compiled), JAX and CuPy on one GPU.

Usage: peers.py [--peers eager,compiled,jax,cupy] [--json FILE] [WORKLOAD ...]
Each peer's result is checked against PyTorch eager before it is timed. Where a peer has several
idioms, the fastest counts. "floor" is the compulsory bytes over this card's measured copy rate.
"""

# mypy: disable-error-code="import-not-found"
import argparse
import functools
import importlib
import json
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import torch

M = 1 << 20
PEERS = ("eager", "compiled", "jax", "cupy")
Fn = Callable[..., Any]


# PyTorch makes the data, so it is always needed. The others are imported when they are first used.
@functools.cache
def jax() -> ModuleType:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = importlib.import_module("jax")
    module.config.update("jax_enable_x64", True)
    return module


@functools.cache
def cupy() -> ModuleType:
    return importlib.import_module("cupy")


@dataclass
class Workload:
    args: list[torch.Tensor]
    nbytes: int  # each distinct input element read once, each output element written once
    eager: list[Fn]  # the first is the reference
    jax: Fn | None
    cupy: Fn | None
    in_place: bool = False  # args[0] is updated and returned
    compiled: list[int] = field(default_factory=lambda: [0])


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def uniform(high: int, *shape: int, dtype: torch.dtype = torch.int64) -> torch.Tensor:
    return torch.randint(0, high, shape, device="cuda", dtype=dtype)


def zipf(high: int, count: int) -> torch.Tensor:
    """floor((high + 1) ** u) - 1 for uniform u: the frequency of rank r falls as 1/r."""
    u = torch.rand(count, device="cuda", dtype=torch.float64)
    return ((high + 1) ** u - 1).long().clamp_(0, high - 1)


def size(*tensors: torch.Tensor) -> int:
    return sum(t.numel() * t.element_size() for t in tensors)


def distinct(index: torch.Tensor) -> int:
    return len(index.unique())


def crop() -> Workload:
    x = normal(8194, 8194)
    return Workload([x], 8 * 8192 * 8192, [lambda x: x[1:-1, 1:-1].contiguous()],
                    lambda x: x[1:-1, 1:-1], lambda x: x[1:-1, 1:-1].copy())


def flip_step() -> Workload:
    x = normal(16384, 8192)
    return Workload([x], size(x), [lambda x: x[::2].flip(1)],
                    lambda x: x[::2, ::-1], lambda x: x[::2, ::-1].copy())


def nchw_to_nhwc() -> Workload:
    x = normal(64, 128, 112, 112, dtype=torch.float16)
    return Workload([x], 2 * size(x), [lambda x: x.permute(0, 2, 3, 1).contiguous()],
                    lambda x: x.transpose(0, 2, 3, 1),
                    lambda x: cupy().ascontiguousarray(x.transpose(0, 2, 3, 1)))


def stencil() -> Workload:
    def f(x: Any) -> Any:
        return (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.25
    x = normal(8194, 8194)
    return Workload([x], size(x) + 4 * 8192 * 8192, [f], f, f)


def embed() -> Workload:
    w, ids = normal(128256, 4096, dtype=torch.float16), uniform(128256, 32768)
    return Workload([w, ids], (distinct(ids) + 32768) * 8192 + size(ids),
                    [lambda w, i: w[i], lambda w, i: w.index_select(0, i)],
                    lambda w, i: w[i], lambda w, i: w[i])


def embed_fused() -> Workload:
    def f(w: Any, p: Any, ids: Any) -> Any:
        return w[ids] * 27.7 + p[None, :, :]
    w, p, ids = normal(50257, 768), normal(1024, 768), uniform(50257, 128, 1024)
    return Workload([w, p, ids], (distinct(ids) + ids.numel()) * 3072 + size(p, ids), [f], f, f)


def points() -> Workload:
    def f(p: Any, nbr: Any) -> Any:
        return p[nbr] - p[:, None, :]
    p, nbr = normal(M, 3), uniform(M, M, 32, dtype=torch.int32)
    return Workload([p, nbr], size(p, nbr) + 12 * nbr.numel(), [f], f, f)


def take_random() -> Workload:
    x, i = normal(64 * M), uniform(64 * M, 64 * M, dtype=torch.int32)
    return Workload([x, i], 4 * distinct(i) + 2 * size(i),
                    [lambda x, i: x[i], lambda x, i: x.index_select(0, i)],
                    lambda x, i: x[i], lambda x, i: x[i])


def lut() -> Workload:
    table, img = uniform(256, 256, dtype=torch.uint8), uniform(256, 16384, 16384, dtype=torch.uint8)
    return Workload([table, img], 2 * size(img), [lambda t, i: t[i.int()]],
                    lambda t, i: t[i], lambda t, i: t[i])


def take_along() -> Workload:
    x = normal(16384, 4096)
    i = x.argsort(1)
    return Workload([x, i], 2 * size(x) + size(i), [lambda x, i: x.gather(1, i)],
                    lambda x, i: jax().numpy.take_along_axis(x, i, 1),
                    lambda x, i: cupy().take_along_axis(x, i, 1))


def columns() -> Workload:
    x, i = normal(16384, 4096), torch.randperm(4096, device="cuda")
    return Workload([x, i], 2 * size(x), [lambda x, i: x[:, i], lambda x, i: x.index_select(1, i)],
                    lambda x, i: x[:, i], lambda x, i: x[:, i])


def split_axes() -> Workload:
    def f(x: Any, i: Any, j: Any) -> Any:
        return x[i, :, j, :]
    x, i, j = normal(256, 32, 512, 64), uniform(256, 32768), uniform(512, 32768)
    return Workload([x, i, j], (distinct(i * 512 + j) + 32768) * 8192 + size(i, j), [f], f, f)


def paged_read() -> Workload:
    def f(cache: Any, table: Any, t: Any) -> Any:
        return cache[table[:, t // 16], t % 16]
    cache = normal(16384, 16, 8, 128, dtype=torch.float16)
    table = torch.randperm(16384, device="cuda")[:8192].int().view(64, 128)
    t = torch.arange(2048, device="cuda", dtype=torch.int32)
    return Workload([cache, table, t], 2 * 64 * 2048 * 2048, [f], f, f)


def assign(dst: Any, index: Any, value: Any) -> Any:
    dst[index] = value
    return dst


def cache_write() -> Workload:
    cache, k = normal(262144, 8, 128, dtype=torch.float16), normal(131072, 8, 128, dtype=torch.float16)
    slots = torch.randperm(262144, device="cuda")[:131072].clone()
    return Workload([cache, slots, k], 2 * size(k) + size(slots),
                    [assign, lambda c, s, k: c.index_copy_(0, s, k)],
                    lambda c, s, k: c.at[s].set(k, unique_indices=True), assign, True)


def put_along() -> Workload:
    src = normal(64, 1024, 1024)
    i = src.argsort(1)

    def with_cupy(out: Any, i: Any, src: Any) -> Any:
        cupy().put_along_axis(out, i, src, 1)
        return out
    return Workload([torch.zeros_like(src), i, src], 2 * size(src) + size(i),
                    [lambda o, i, s: o.scatter_(1, i, s)],
                    lambda o, i, s: jax().numpy.put_along_axis(o, i, s, 1, inplace=False), with_cupy, True)


def cupy_add_at(out: Any, index: Any, value: Any) -> Any:
    cupy().add.at(out, index, value)
    return out


def message_pass() -> Workload:
    x, w = normal(M // 4, 128), normal(4 * M)
    src, dst = uniform(M // 4, 4 * M), uniform(M // 4, 4 * M)
    return Workload([torch.zeros_like(x), x, src, dst, w], 3 * size(x) + size(src, dst, w),
                    [lambda o, x, s, d, w: o.index_add_(0, d, x[s] * w[:, None])],
                    lambda o, x, s, d, w: o.at[d].add(x[s] * w[:, None]),
                    lambda o, x, s, d, w: cupy_add_at(o, d, x[s] * w[:, None]), True)


def index_put_accumulate(out: Any, index: Any, value: Any) -> Any:
    return out.index_put_((index,), value, accumulate=True)


def embed_grad() -> Workload:
    g, ids = normal(131072, 768), zipf(50257, 131072)
    return Workload([torch.zeros(50257, 768, device="cuda"), ids, g],
                    size(g, ids) + 2 * 3072 * distinct(ids),
                    [lambda o, i, g: o.index_add_(0, i, g), index_put_accumulate],
                    lambda o, i, g: o.at[i].add(g), cupy_add_at, True)


def embed_grad_deterministic() -> Workload:
    """Of PyTorch's two idioms, only index_put_ sorts, and so gives the same bits on every run."""
    return replace(embed_grad(), eager=[index_put_accumulate], jax=None, cupy=None, compiled=[])


def histogram() -> Workload:
    w, bins = normal(64 * M).abs_(), uniform(1024, 64 * M, dtype=torch.int32)
    return Workload([torch.zeros(1024, device="cuda"), bins, w], size(w, bins),
                    [lambda o, b, w: o.index_add_(0, b, w),
                     lambda o, b, w: o.add_(torch.bincount(b, w, 1024))],
                    lambda o, b, w: o.at[b].add(w), cupy_add_at, True)


def segment_max() -> Workload:
    v, seg = normal(64 * M), uniform(M // 4, 64 * M).sort().values

    def with_cupy(out: Any, seg: Any, v: Any) -> Any:
        cupy().maximum.at(out, seg, v)
        return out
    return Workload([torch.full((M // 4,), -1e30, device="cuda"), seg, v], size(v, seg) + 2 * M,
                    [lambda o, s, v: o.scatter_reduce_(0, s, v, "amax")],
                    lambda o, s, v: o.at[s].max(v), with_cupy, True)


def mask_select() -> Workload:
    x = normal(128 * M)
    return Workload([x], size(x) * 3 // 2, [lambda x: x[x > 0]], None, lambda x: x[x > 0], compiled=[])


def mask_assign() -> Workload:
    x, mask = normal(128 * M), normal(128 * M) > 0
    return Workload([x, mask], size(mask) + size(x),
                    [lambda x, m: assign(x, m, 0.0), lambda x, m: x.masked_fill_(m, 0.0)],
                    lambda x, m: jax().numpy.where(m, jax().numpy.float32(0), x),
                    lambda x, m: assign(x, m, 0.0), True, [1])


def embed_bag() -> Workload:
    def f(w: Any, ids: Any) -> Any:
        return w[ids].sum(1)
    w, ids = normal(4 * M, 128), uniform(4 * M, 32768, 32)
    return Workload([w, ids], (distinct(ids) + 32768) * 512 + size(ids),
                    [f, lambda w, i: torch.nn.functional.embedding_bag(i, w, mode="sum")], f, f)


def tiny() -> Workload:
    def f(w: Any, ids: Any, b: Any) -> Any:
        return w[ids] + b
    w, ids, b = normal(1000, 128), uniform(1000, 64), normal(128)
    return Workload([w, ids, b], 2 * 64 * 512, [f], f, f)


WORKLOADS = [crop, flip_step, nchw_to_nhwc, stencil, embed, embed_fused, points, take_random, lut,
             take_along, columns, split_axes, paged_read, cache_write, put_along, message_pass,
             embed_grad, embed_grad_deterministic, histogram, segment_max, mask_select, mask_assign,
             embed_bag, tiny]


def microseconds(step: Callable[[], Any], wait: Callable[[Any], Any]) -> float:
    """The median of five batches of back-to-back calls, each batch about 30 ms long."""
    def batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            last = step()
        wait(last)
        return (time.perf_counter() - start) / calls * 1e6
    calls = max(2, min(500, int(30_000 / batch(3))))
    return statistics.median(batch(calls) for _ in range(5))


def wait_for_device(_result: Any) -> None:
    torch.cuda.synchronize()


def time_peer(peer: str, fn: Fn, work: Workload, expected: torch.Tensor) -> float:
    args = list(work.args)
    if work.in_place:
        args[0] = args[0].clone()
    torch.cuda.synchronize()
    wait: Callable[[Any], Any] = wait_for_device
    if peer == "jax":
        args = [jax().numpy.array(jax().numpy.from_dlpack(a), copy=True) for a in args]
        fn = jax().jit(fn, donate_argnums=(0,) if work.in_place else ())
        wait = jax().block_until_ready
    elif peer == "cupy":
        args = [cupy().from_dlpack(a) for a in args]
    elif peer == "compiled":
        torch.compiler.reset()
        fn = torch.compile(fn, dynamic=False)

    def step() -> Any:
        result = fn(*args)
        if work.in_place:
            args[0] = result
        return result
    first = step()
    wait(first)
    got = (torch.from_dlpack(first) if peer in ("jax", "cupy") else first).float()
    torch.testing.assert_close(got, expected.float(), rtol=2e-3, atol=2e-2)
    del got, first
    return microseconds(step, wait)


def measure(work: Workload, peers: list[str]) -> dict[str, float]:
    expected = work.eager[0](work.args[0].clone(), *work.args[1:])
    idioms = {"eager": work.eager, "compiled": [work.eager[k] for k in work.compiled],
              "jax": [work.jax] if work.jax else [], "cupy": [work.cupy] if work.cupy else []}
    times: dict[str, float] = {}
    for peer in peers:
        for fn in idioms[peer]:
            try:
                times[peer] = min(times.get(peer, float("inf")), time_peer(peer, fn, work, expected))
            except Exception as error:  # a peer that cannot do the job is reported, not timed
                print(f"  {peer}: {type(error).__name__}: {str(error)[:120]!r}", flush=True)
    return times


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD")
    parser.add_argument("--peers", type=lambda text: text.split(","), default=list(PEERS))
    parser.add_argument("--json", metavar="FILE")
    options = parser.parse_args()
    if unknown := set(options.peers) - set(PEERS):
        parser.error(f"unknown peers {sorted(unknown)}; choose from {','.join(PEERS)}")
    if unknown := set(options.names) - {make.__name__ for make in WORKLOADS}:
        parser.error(f"unknown workloads {sorted(unknown)}")
    return options


def main() -> None:
    options = parse_options()
    libraries = [torch, *(load() for load in (jax, cupy) if load.__name__ in options.peers)]
    versions = ", ".join(f"{library.__name__} {library.__version__}" for library in libraries)
    a, b = normal(256 * M), normal(256 * M)
    rate = size(a, b) / microseconds(lambda: b.copy_(a), wait_for_device)
    print(f"{torch.cuda.get_device_name()}: copy {rate / 1e3:.0f} GB/s; {versions}; times in microseconds")
    columns_shown = ["floor", *options.peers]
    print(f"{'':25}" + "".join(f"{c:>10}" for c in columns_shown))
    rows = {}
    for make in WORKLOADS:
        if options.names and make.__name__ not in options.names:
            continue
        torch.manual_seed(0)
        work = make()
        row = rows[make.__name__] = {"floor": work.nbytes / rate, **measure(work, options.peers)}
        print(f"{make.__name__:25}" + "".join(
            f"{row[c]:10.1f}" if c in row else f"{'-':>10}" for c in columns_shown), flush=True)
        del work
        torch.cuda.empty_cache()
        if "cupy" in options.peers:
            cupy().get_default_memory_pool().free_all_blocks()
        if options.json:
            with open(options.json, "w") as file:
                json.dump(rows, file, indent=1)


if __name__ == "__main__":
    main()
