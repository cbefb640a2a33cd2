"""Builds bags.cu, and tells autograd and torch.compile of its operator."""

# mypy: disable-error-code="import-not-found"
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils.cpp_extension import load

HERE = Path(__file__).resolve().parent

load("fancy_bags", [str(HERE / "bags.cu")], extra_include_paths=[str(HERE.parent.parent / "include")],
     extra_cuda_cflags=["-std=c++20", "-O2"], is_python_module=False)
weighted_bags = torch.ops.fancy_bags.forward
sync = torch.ops.fancy_bags.sync


def save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def gradients(ctx: Any, upstream: Tensor) -> tuple[Tensor, None, None, Tensor]:
    of_table, of_weights = torch.ops.fancy_bags.backward(upstream, *ctx.saved_tensors)
    return of_table, None, None, of_weights


torch.library.register_autograd("fancy_bags::forward", gradients, setup_context=save_inputs)
torch.library.register_fake(
    "fancy_bags::forward",
    lambda table, ids, offsets, weights: table.new_empty(offsets.shape[0] - 1, table.shape[1]))
torch.library.register_fake(
    "fancy_bags::backward",
    lambda upstream, table, ids, offsets, weights: (torch.empty_like(table), torch.empty_like(weights)))
