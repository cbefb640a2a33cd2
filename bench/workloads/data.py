"""The tensors that workloads are made of."""

# mypy: disable-error-code="import-not-found"
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from workloads.draws import Draw

M = 1 << 20
f16, bf16, f32, i32, u8 = torch.float16, torch.bfloat16, torch.float32, torch.int32, torch.uint8
_device: str | None = None
_draw: Draw | None = None


@contextmanager
def made_on(device: str, draw: Draw | None = None) -> Iterator[None]:
    """The functions below work only inside this, so an idiom takes its device from its arguments."""
    global _device, _draw
    _device, _draw = device, draw
    torch.manual_seed(0)
    try:
        yield
    finally:
        _device = _draw = None


def device() -> str:
    if _device is None:
        raise RuntimeError("data is made only while a workload is defined")
    return _device


def free(n: int, least: int = 1, most: int = M, scales: bool = True) -> int:
    """An extent that a search may change. If the data `scales` with it, a later `big` makes up for it."""
    return _draw.extent(n, least, most, scales) if _draw else n


def big(n: int) -> int:
    """An extent that shrinks on the CPU, where a workload only shows its types or is checked."""
    n = _draw.big(n) if _draw else n
    return n if device() == "cuda" else max(2, n // 512)


def normal(*shape: int, dtype: torch.dtype = f32) -> Tensor:
    return torch.randn(*shape, device=device(), dtype=_draw.types.get(dtype, dtype) if _draw else dtype)


def uniform(high: int, *shape: int, dtype: torch.dtype = torch.int64) -> Tensor:
    return torch.randint(0, high, shape, device=device(), dtype=dtype)


def zipf(high: int, count: int) -> Tensor:
    """floor((high + 1) ** u) - 1 for uniform u: the frequency of rank r falls as 1/r."""
    u = torch.rand(count, device=device(), dtype=torch.float64)
    return ((high + 1) ** u - 1).long().clamp_(0, high - 1)


def arange(n: int, dtype: torch.dtype = torch.int64) -> Tensor:
    return torch.arange(n, device=device(), dtype=dtype)


def permutation(n: int) -> Tensor:
    return torch.randperm(n, device=device())


def row_permutations(*shape: int) -> Tensor:
    """Each line along axis 1 is a permutation of its own."""
    return normal(*shape).argsort(1).contiguous()


def segments(count: int, total: int) -> tuple[Tensor, Tensor]:
    """Offsets and sorted ids of `count` segments with heavy-tailed lengths, some empty, in random order."""
    weight = torch.exp(1.5 * normal(count).double())
    ends = (weight.cumsum(0) / weight.sum() * total).round().long()
    offsets = torch.cat([ends.new_zeros(1), ends])
    return offsets, torch.repeat_interleave(offsets.diff())


def shifted(tensor: Tensor, offset: int) -> Tensor:
    """A contiguous copy that starts `offset` elements into its allocation."""
    return tensor.new_empty(offset + tensor.numel())[offset:].view(tensor.shape).copy_(tensor)


def size(*tensors: Tensor) -> int:
    return sum(t.numel() * t.element_size() for t in tensors)


def distinct(index: Tensor) -> int:
    return int(index.unique().numel())
