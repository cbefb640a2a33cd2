"""Selection, sorting, searching and running sums."""

# mypy: disable-error-code="import-not-found"
import torch
from torch import Tensor

from workloads.data import M, big, i32, normal, size, uniform
from workloads.definition import ROUNDED, Code, Group, Tolerance, Work, returning

group = Group("order", "fancy/fancy.hpp")


def top(x: Tensor, k: int) -> Work:
    return Work([x], [lambda x: x.topk(k, 1).indices], returning(f"fx::topk(x, {k}).indices"),
                Tolerance(share_wrong=1e-3))


@group.workload(bar=260)
def top_experts() -> Work:
    return top(normal(big(M // 4), 256), 8)


@group.workload(bar=160)
def top_tokens() -> Work:
    return top(normal(big(512), 128256), 50)


@group.workload(bar=850)
def sort_rows() -> Work:
    return Work([normal(big(65536), 1024)], [lambda x: x.sort(1).values], returning("fx::sort(x, 1)"))


@group.workload(bar=350)
def argsort_short() -> Work:
    return Work([normal(big(M), 32)], [lambda x: x.argsort(dim=1, stable=True)],
                returning("fx::argsort(x, 1)"))


@group.workload(bar=1600, estimate=True)
def argsort_all() -> Work:
    return Work([normal(big(32 * M))], [lambda x: x.argsort(stable=True)], returning("fx::argsort(x)"),
                compiled=())


@group.workload(bar=235)
def cumsum_all() -> Work:
    return Work([normal(big(64 * M))], [lambda x: x.cumsum(0)], returning("fx::cumsum(x)"),
                Tolerance(1e-2, 1))


@group.workload(bar=212)
def cumsum_rows() -> Work:
    return Work([normal(big(16384), 4096)], [lambda x: x.cumsum(1)], returning("fx::cumsum(x, 1)"), ROUNDED)


@group.workload(bar=275)
def cumsum_columns() -> Work:
    return Work([normal(big(4096), 16384)], [lambda x: x.cumsum(0)], returning("fx::cumsum(x, 0)"), ROUNDED)


@group.workload(bar=135)
def sample_rows() -> Work:
    p = normal(big(2048), 32000).softmax(1)
    return Work([p, torch.rand_like(p[:, 0])], [lambda p, u: (p.cumsum(1) < u[:, None]).sum(1)],
                "y(ellipsis) = fx::sum(fx::cumulative_sum(p, 1) < u(_, newaxis), 1)",
                Tolerance(share_wrong=0.1))


@group.workload(bar=735)
def bucketize() -> Work:
    return Work([normal(1024).sort().values, normal(big(64 * M))],
                [lambda edges, x: torch.bucketize(x, edges, out_int32=True)],
                "y(ellipsis) = fx::searchsorted(edges, x)")


@group.workload(bar=2660)
def searchsorted() -> Work:
    return Work([normal(big(4 * M)).sort().values, normal(big(32 * M))],
                [lambda a, x: torch.searchsorted(a, x)], "y(ellipsis) = fx::searchsorted(a, x)")


@group.workload(bar=2400, estimate=True)
def unique_inverse() -> Work:
    return Work([uniform(M, big(32 * M), dtype=i32)], [lambda x: x.unique(return_inverse=True)[1]],
                Code(returning("fx::unique_inverse(x).inverse_indices"), has_plan=False), compiled=())


@group.workload(bar=200, estimate=True)
def mask_rows() -> Work:
    x, keep = normal(big(2 * M), 64), normal(big(2 * M)) > 0
    return Work([x, keep], [lambda x, keep: x[keep]], "y(ellipsis) = x(keep)",
                compulsory_bytes=size(x, keep), compiled=())


@group.workload(bar=400, estimate=True)
def nonzero() -> Work:
    return Work([normal(big(16384), 16384) > 2], [lambda m: m.nonzero()[:, 1]],
                returning("fx::nonzero(m)[1]"), compiled=())
