"""The GPU benchmark's workloads, scaled down to about 30 MB moved, and NumPy's ways of doing each.

NumPy writes into the target wherever it can. `take` is also tried with mode="wrap", which spares it the
buffer that it uses when it checks indices. The fastest idiom counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

M = 1 << 20
Array = NDArray[Any]
Idiom = Callable[..., Any]
rng = np.random.default_rng(0)


@dataclass
class Workload:
    args: list[Array]  # the first is the target
    idioms: list[Idiom]  # the first is the reference
    tolerance: float = 0  # absolute
    returns_result: bool = False  # NumPy makes a new array, and is not charged for a copy into the target


def normal(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    return rng.standard_normal(shape, np.float32).astype(dtype)


def uniform(high: int, *shape: int, dtype: DTypeLike = np.int64) -> Array:
    return rng.integers(0, high, shape).astype(dtype)


def poisoned(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    return np.full(shape, np.nan, dtype)


def in_both_modes(idiom: Idiom) -> list[Idiom]:
    return [partial(idiom, mode=mode) for mode in ("raise", "wrap")]


def takes(axis: int) -> list[Idiom]:
    return in_both_modes(lambda y, x, i, mode: x.take(i, axis, y, mode))


def crop() -> Workload:
    return Workload([poisoned(2048, 2048), normal(2050, 2050)], [lambda y, x: np.copyto(y, x[1:-1, 1:-1])])


def flip_step() -> Workload:
    return Workload([poisoned(2048, 2048), normal(4096, 2048)], [lambda y, x: np.copyto(y, x[::2, ::-1])])


def nchw_to_nhwc() -> Workload:
    x = normal(5, 128, 112, 112, dtype=np.float16)
    return Workload([poisoned(5, 112, 112, 128, dtype=np.float16), x],
                    [lambda y, x: np.copyto(y, x.transpose(0, 2, 3, 1))])


def stencil() -> Workload:
    def f(y: Array, x: Array) -> None:
        np.add(x[:-2, 1:-1], x[2:, 1:-1], y)
        y += x[1:-1, :-2]
        y += x[1:-1, 2:]
        y *= 0.25
    return Workload([poisoned(2048, 2048), normal(2050, 2050)], [f], 1e-5)


def embed() -> Workload:
    w = normal(8016, 4096, dtype=np.float16)
    return Workload([poisoned(2048, 4096, dtype=np.float16), w, uniform(8016, 2048)], takes(0))


def embed_fused() -> Workload:
    def f(y: Array, w: Array, p: Array, ids: Array, mode: Any) -> None:
        w.take(ids, 0, y, mode)
        y *= 27.7
        y += p
    return Workload([poisoned(6, 1024, 768), normal(2356, 768), normal(1024, 768), uniform(2356, 6, 1024)],
                    in_both_modes(f), 1e-4)


def points() -> Workload:
    def f(y: Array, p: Array, nbr: Array, mode: Any) -> None:
        p.take(nbr, 0, y, mode)
        y -= p[:, None]
    n = M // 16
    return Workload([poisoned(n, 32, 3), normal(n, 3), uniform(n, n, 32, dtype=np.int32)], in_both_modes(f))


def take_random() -> Workload:
    return Workload([poisoned(3 * M), normal(3 * M), uniform(3 * M, 3 * M, dtype=np.int32)], takes(0))


def lut() -> Workload:
    table, image = uniform(256, 256, dtype=np.uint8), uniform(256, 4096, 4096, dtype=np.uint8)
    return Workload([np.zeros_like(image), table, image], [*takes(0), lambda y, t, i: np.copyto(y, t[i])])


def take_along() -> Workload:
    x = normal(512, 4096)
    return Workload([poisoned(512, 4096), x, x.argsort(1)], [lambda y, x, i: np.take_along_axis(x, i, 1)],
                    returns_result=True)


def columns() -> Workload:
    return Workload([poisoned(1024, 4096), normal(1024, 4096), rng.permutation(4096)], takes(1))


def split_axes() -> Workload:
    return Workload([poisoned(2048, 32, 64), normal(64, 32, 128, 64), uniform(64, 2048), uniform(128, 2048)],
                    [lambda y, x, i, j: x[i, :, j, :]], returns_result=True)


def paged_read() -> Workload:
    cache, t = normal(1024, 16, 8, 128, dtype=np.float16), np.arange(2048, dtype=np.int32)
    table = rng.permutation(1024)[:512].astype(np.int32).reshape(4, 128)
    return Workload([poisoned(4, 2048, 8, 128, dtype=np.float16), cache, table, t],
                    [lambda y, cache, table, t: cache[table[:, t // 16], t % 16]], returns_result=True)


def cache_write() -> Workload:
    cache, keys = normal(16384, 8, 128, dtype=np.float16), normal(8192, 8, 128, dtype=np.float16)
    return Workload([cache, rng.permutation(16384)[:8192], keys], [np.ndarray.__setitem__])


def put_along() -> Workload:
    v = normal(2, 1024, 1024)
    return Workload([poisoned(*v.shape), v.argsort(1), v], [partial(np.put_along_axis, axis=1)])


def add_rows_at(out: Array, index: Array, rows: Array) -> None:
    """add.at has a fast path for one dimension only, which repays building the flat index."""
    width = out.shape[1]
    np.add.at(out.ravel(), (index[:, None] * width + np.arange(width)).ravel(), rows.ravel())


def message_pass() -> Workload:
    nodes, edges = 4096, 65536
    return Workload(
        [normal(nodes, 128), normal(nodes, 128), uniform(nodes, edges), uniform(nodes, edges), normal(edges)],
        [lambda o, x, s, d, w: np.add.at(o, d, x[s] * w[:, None]),
         lambda o, x, s, d, w: add_rows_at(o, d, x[s] * w[:, None])], 1e-3)


def embed_grad() -> Workload:
    zipf = ((3141 + 1) ** rng.random(8192) - 1).astype(np.int64)
    return Workload([normal(3141, 768), zipf, normal(8192, 768)], [np.add.at, add_rows_at], 1e-2)


def histogram() -> Workload:
    return Workload([normal(1024), uniform(1024, 4 * M, dtype=np.int32), np.abs(normal(4 * M))],
                    [np.add.at, lambda o, b, w: np.add(o, np.bincount(b, w, 1024), o)], 5e-2)


def segment_max() -> Workload:
    return Workload([np.full(12288, -1e30, np.float32), np.sort(uniform(12288, 3 * M)), normal(3 * M)],
                    [np.maximum.at])


def mask_select() -> Workload:
    x = normal(5 * M)
    return Workload([poisoned(int(np.count_nonzero(x > 0))), x],
                    [lambda y, x: x[x > 0], lambda y, x: x.compress(x > 0)], returns_result=True)


def mask_assign() -> Workload:
    return Workload([normal(6 * M), normal(6 * M) > 0],
                    [lambda x, m: x.__setitem__(m, 0), lambda x, m: np.putmask(x, m, 0)])


def embed_bag() -> Workload:
    return Workload([poisoned(2048, 128), normal(M // 8, 128), uniform(M // 8, 2048, 32)],
                    [lambda y, w, ids: w.take(ids, 0).sum(1, out=y)], 1e-4)


def tiny() -> Workload:
    def f(y: Array, w: Array, ids: Array, b: Array, mode: Any) -> None:
        w.take(ids, 0, y, mode)
        y += b
    return Workload([poisoned(64, 128), normal(1000, 128), uniform(1000, 64), normal(128)], in_both_modes(f))


def reduction(name: str, function: Idiom, make: Callable[[], Array], axis: int | None,
              tolerance: float = 0) -> Callable[[], Workload]:
    def define() -> Workload:
        x = make()
        return Workload([np.zeros_like(np.atleast_1d(function(x, axis))), x],
                        [lambda y, x: np.atleast_1d(function(x, axis))], tolerance, returns_result=True)
    define.__name__ = f"{name}_{'all' if axis is None else axis}"
    return define


def softmax() -> Workload:
    def f(y: Array, x: Array) -> None:
        np.exp(np.subtract(x, x.max(1, keepdims=True), out=y), out=y)
        y /= y.sum(1, keepdims=True)
    return Workload([poisoned(2000, 2000), normal(2000, 2000)], [f], 1e-6)


def floats() -> Array:
    return normal(2000, 2000)


def falses() -> Array:
    return floats() > 100


REDUCTIONS = [reduction(name, function, make, axis, tolerance)
              for name, function, make, tolerance in (
                  ("sum", np.sum, floats, 1e-2), ("max", np.max, floats, 0), ("argmax", np.argmax, floats, 0),
                  ("any", np.any, falses, 0), ("count", np.count_nonzero, lambda: floats() > 0, 0))
              for axis in (None, 0, 1)]


def named(name: str, define: Callable[[], Workload]) -> Callable[[], Workload]:
    def make() -> Workload:
        return define()
    make.__name__ = name
    return make


def offsets_of(count: int, total: int) -> Array:
    """Heavy-tailed lengths, none of them 0, which reduceat does not take."""
    weight = np.exp(1.5 * rng.standard_normal(count))
    ends = np.rint(weight.cumsum() / weight.sum() * (total - count)) + np.arange(1, count + 1)
    return np.concatenate([[0], ends]).astype(np.int32)


def segment_sums(count: int, total: int, *width: int) -> Workload:
    return Workload([poisoned(count, *width), normal(total, *width), offsets_of(count, total)],
                    [lambda y, v, offsets: np.add.reduceat(v, offsets[:-1], out=y)], 1e-2)


def csr_product(n: int, total: int, *width: int) -> Workload:
    """SciPy's product is one of the idioms, if it is installed."""
    def gathered(y: Array, x: Array, offsets: Array, column: Array, weight: Array) -> Any:
        return np.add.reduceat(x[column] * weight.reshape(-1, *[1] * len(width)), offsets[:-1])
    offsets, column, weight = offsets_of(n, total), uniform(n, total, dtype=np.int32), normal(total)
    idioms: list[Idiom] = [gathered]
    if find_spec("scipy"):
        matrix = import_module("scipy.sparse").csr_array((weight, column, offsets), (n, n))
        idioms.append(lambda y, x, *_: matrix @ x)
    return Workload([poisoned(n, *width), normal(n, *width), offsets, column, weight], idioms, 1e-2,
                    returns_result=True)


def running_sums(axis: int) -> Workload:
    return Workload([poisoned(2000, 2000), floats()], [lambda y, x: x.cumsum(axis, out=y)], 1e-2)


def sorted_rows(length: int, kind: Any) -> Workload:
    shape = M // length, length
    return Workload([poisoned(*shape), normal(*shape)], [lambda y, x: np.sort(x, kind=kind)],
                    returns_result=True)


def least(length: int, k: int) -> Workload:
    def f(y: Array, x: Array) -> Array:
        return np.sort(np.take_along_axis(x, x.argpartition(k - 1)[:, :k], 1))
    rows = 4 * M // length
    return Workload([poisoned(rows, k), normal(rows, length)], [f], returns_result=True)


def search(length: int) -> Workload:
    return Workload([np.zeros(M, np.int64), np.sort(normal(length)), normal(M)],
                    [lambda y, table, x: table.searchsorted(x)], returns_result=True)


RAGGED_AND_ORDER = [named(name, define) for name, define in {
    "segment_sums": partial(segment_sums, M // 16, 8 * M),
    "segment_rows": partial(segment_sums, M // 128, M // 8, 64),
    "csr_vector": partial(csr_product, M // 8, 4 * M),
    "csr_matrix": partial(csr_product, M // 128, M // 8, 128),
    **{f"cumsum_{axis}": partial(running_sums, axis) for axis in (0, 1)},
    **{f"{job}_{'all' if length == M else length}": partial(sorted_rows, length, kind)
       for job, kind in (("stable", "stable"), ("sort", None)) for length in (16, 1000, M)},
    "top_experts": partial(least, 256, 8), "top_tokens": partial(least, 128256, 50),
    "top_many": partial(least, 8192, 1000),
    "bucketize": partial(search, 1024), "searchsorted": partial(search, M)}.items()]
WORKLOADS = [crop, flip_step, nchw_to_nhwc, stencil, embed, embed_fused, points, take_random, lut,
             take_along, columns, split_axes, paged_read, cache_write, put_along, message_pass,
             embed_grad, histogram, segment_max, mask_select, mask_assign, embed_bag, tiny,
             *REDUCTIONS, softmax, *RAGGED_AND_ORDER]
