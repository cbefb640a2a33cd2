"""Tables of distances and products: each line of one operand meets each line of another."""

# mypy: disable-error-code="import-not-found"
import torch

from workloads.data import big, f16, free, normal
from workloads.definition import ROUNDED, Group, Tolerance, Work

group = Group("pairs", "fancy/reduce.hpp")
workload = group.workload(bar=None)


@workload
def distances() -> Work:
    width, others = free(64), free(1024)
    return Work([normal(big(8192), width), normal(others, width)],
                [lambda p, c: (p[:, None] - c).abs().sum(2), lambda p, c: torch.cdist(p, c, 1)],
                "y(ellipsis) = fx::sum(fx::abs(p(_, newaxis) - c), 2)", ROUNDED)


@workload
def nearest_code() -> Work:
    width, codes = free(64), free(1024)
    return Work([normal(big(8192), width), normal(codes, width)],
                [lambda p, c: (p[:, None] - c).square().sum(2).argmin(1)],
                "y(ellipsis) = fx::argmin(fx::sum(fx::square(p(_, newaxis) - c), 2), 1)",
                Tolerance(share_wrong=1e-3))


@workload
def shortest_paths() -> Work:
    stops, ends = free(256), free(512)
    return Work([normal(big(4096), stops), normal(stops, ends)], [lambda a, b: (a[..., None] + b).amin(1)],
                "y(ellipsis) = fx::min(a(ellipsis, newaxis) + b, 1)")


@workload
def head_scores() -> Work:
    """A matrix product, for which PyTorch has tensor cores."""
    tokens, width = free(128, most=512), free(64)
    q, k = (normal(big(512) * 128 // tokens + 1, tokens, width, dtype=f16) for _ in range(2))
    return Work([q, k], [lambda q, k: (q[:, :, None].float() * k[:, None]).sum(3).to(q.dtype),
                         lambda q, k: q @ k.mT],
                "y(ellipsis) = fx::sum(f32(q(_, _, newaxis)) * k(_, newaxis), 3)", Tolerance(2e-2, 3e-2))
