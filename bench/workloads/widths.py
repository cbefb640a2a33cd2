"""Softmax and layer norm over a range of widths and sizes."""

# mypy: disable-error-code="import-not-found"
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F

from workloads.data import M, big, normal
from workloads.definition import Group, Tolerance, Work, Workload

group = Group("widths", "fancy/reduce.hpp")

WIDTHS = (3, 8, 33, 100, 768, 1027, 12289, 32768, 262144)
FEW_ROWS = ((1, 4096), (1, 262144), (24, 50257))


def softmax(rows: int, width: int, dtype: torch.dtype) -> Work:
    return Work([normal(rows, width, dtype=dtype)], [lambda x: x.softmax(1)],
                "y(ellipsis) = fx::softmax(x, 1)", Tolerance(2e-2, 1e-7))


def norm(rows: int, width: int, dtype: torch.dtype) -> Work:
    return Work([normal(rows, width, dtype=dtype), normal(width, dtype=dtype), normal(width, dtype=dtype)],
                [lambda x, g, b: F.layer_norm(x, g.shape, g, b, 1e-5)],
                "const auto c = f32(x) - fx::mean(f32(x), 1, fx::keepdims);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 1, fx::keepdims) + 1e-5) * g + b",
                Tolerance(2e-2, 2e-2))


def add_point(define: Callable[[int, int, torch.dtype], Work], rows: int, width: int,
              dtype: torch.dtype) -> None:
    def make(rows: int) -> Work:
        return define(rows if rows < 64 else big(rows), width, dtype)
    name = f"{define.__name__}{8 * dtype.itemsize}_{rows}x{width}"
    group.workloads.append(Workload(name, group, None, False, partial(make, rows)))


for formula in (softmax, norm):
    for element in (torch.float16, torch.float32):
        for columns in WIDTHS:
            add_point(formula, 128 * M // element.itemsize // columns, columns, element)
        for few, columns in FEW_ROWS:
            add_point(formula, few, columns, element)
    add_point(formula, 65536, 4096, torch.float32)
