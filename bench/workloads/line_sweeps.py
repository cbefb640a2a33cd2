"""Segments, scans, sorts and top-k over a grid of lengths. These groups run only when they are named."""

# mypy: disable-error-code="import-not-found"
import warnings
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, arange, big, f32, i32, normal, uniform, zipf
from workloads.definition import Group, Tolerance, Work, Workload, returning

by_segment = Group("segment_sweep", "fancy/segments.hpp")
by_length = Group("order_sweep", "fancy/sort.hpp")
ELEMENTS = 32 * M


def sorted_ids(kind: str, total: int) -> tuple[Tensor, int]:
    """Each element's segment, and the number of segments."""
    count = {"ones": total, "empty": total // 2}.get(kind, total // 32 + 1)
    ids = {"ones": lambda: arange(total), "32s": lambda: arange(total) // 32,
           "zipf": lambda: zipf(count, total), "empty": lambda: uniform(count, total) // 64 * 64,
           "single": lambda: arange(total) * 0 + count // 2}[kind]()
    return ids.sort().values, count


def small_integers(*shape: int) -> Tensor:
    """Their sums are exact in any order."""
    return (uniform(3, *shape, dtype=i32) - 1).to(f32)


def ragged_rows(kind: str, width: int) -> tuple[Tensor, Tensor, tuple[int, ...]]:
    ids, count = sorted_ids(kind, big(ELEMENTS // width))
    offsets = F.pad(ids.bincount(minlength=count).cumsum(0), (1, 0))
    return ids.int(), offsets.int(), (width,) if width > 1 else ()


def sums(kind: str, width: int) -> Work:
    def scattered(v: Tensor, offsets: Tensor, ids: Tensor) -> Tensor:
        return v.new_zeros(len(offsets) - 1, *v.shape[1:]).index_add_(0, ids, v)

    def segmented(v: Tensor, offsets: Tensor, ids: Tensor) -> Tensor:
        """CUB's segmented reduce for one axis; for two, a thread for each result."""
        return torch.segment_reduce(v, "sum", offsets=offsets, unsafe=True)
    ids, offsets, row = ragged_rows(kind, width)
    takes_seconds = kind in ("zipf", "single") and width > 1
    return Work([small_integers(len(ids), *row), offsets, ids], [scattered, segmented][:2 - takes_seconds],
                "y(ellipsis) = fx::sum(v, fx::segments(offsets, v.extent(0)))", compiled=())


def products(kind: str, width: int) -> Work:
    def scattered(x: Tensor, offsets: Tensor, ids: Tensor, column: Tensor, weight: Tensor) -> Tensor:
        terms = x[column] * weight.view(-1, *[1] * len(row))
        return x.new_zeros(len(offsets) - 1, *row).index_add_(0, ids, terms)
    ids, offsets, row = ragged_rows(kind, width)
    n = len(ids) // 16 + 1
    column, weight = uniform(n, len(ids), dtype=i32), small_integers(len(ids))
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
        matrix = torch.sparse_csr_tensor(offsets, column, weight, (len(offsets) - 1, n))
    return Work([small_integers(n, *row), offsets, ids, column, weight],
                [scattered, lambda x, *_: matrix @ x],
                f"y(ellipsis) = fx::sum(x(column) * weight{'(_, newaxis)' if row else ''},"
                "fx::segments(offsets, column.size()))", compiled=())


def lines(length: int) -> Tensor:
    return normal(max(big(ELEMENTS) // length, 1), min(length, big(ELEMENTS)))


def scan(length: int) -> Work:
    return Work([lines(length).round()], [lambda x: x.cumsum(1)], "y(ellipsis) = fx::cumulative_sum(x, 1)",
                compiled=())


def sort(length: int) -> Work:
    return Work([lines(length)], [lambda x: x.sort(1).values], returning("fx::sort(x, 1)"), compiled=())


def argsort(length: int) -> Work:
    return Work([lines(length)], [lambda x: x.argsort(dim=1, stable=True)], returning("fx::argsort(x, 1)"),
                compiled=())


def top(length: int, k: int, kind: str = "random") -> Work:
    x = lines(length)
    x = {"random": lambda: x, "equal": lambda: x * 0 + 1, "rising": lambda: x.sort(1).values,
         "masked": lambda: x.masked_fill(x < 3, -torch.inf)}[kind]()
    return Work([x], [lambda x: x.topk(k, 1).values], returning("fx::topk(x, y.extent(1)).values"),
                Tolerance(), compiled=())


def add(group: Group, define: partial[Work]) -> None:
    name = "_".join(map(str, (define.func.__name__, *define.args)))
    group.workloads.append(Workload(name, group, None, False, define))


for kind in ("ones", "32s", "zipf", "empty", "single"):
    for width in (1, 3, 8, 64, 512):
        add(by_segment, partial(sums, kind, width))
    for width in (1, 4, 32, 512):
        add(by_segment, partial(products, kind, width))

for length in (4, 20, 128, 1000, 4096, 10_000, 65_536, M, 16 * M):
    for job in (scan, sort, argsort):
        add(by_length, partial(job, length))
    for k in (1, 8, 100, 2048):
        if k <= length:
            add(by_length, partial(top, length, k))
for kind in ("equal", "rising", "masked"):
    for length, k in ((128, 8), (4096, 100), (65_536, 100)):
        add(by_length, partial(top, length, k, kind))
