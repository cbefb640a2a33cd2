"""Segments of uneven length. Each side may use the offsets or the expanded ids, whichever suits it."""

# mypy: disable-error-code="import-not-found"
import warnings

import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, big, distinct, f16, i32, normal, segments, size, uniform
from workloads.definition import ROUNDED, Code, Group, Tolerance, Work

group = Group("ragged", "fancy/segments.hpp")


def sparse_product(n: int, edges: int, *width: int) -> Work:
    def scattered(x: Tensor, offsets: Tensor, row: Tensor, column: Tensor, weight: Tensor) -> Tensor:
        return torch.zeros_like(x).index_add_(0, row, x[column] * weight.view(-1, *[1] * len(width)))
    offsets, row = segments(n, edges)
    x, column, weight = normal(n, *width), uniform(n, edges, dtype=i32), normal(edges)
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
        matrix = torch.sparse_csr_tensor(offsets.int(), column, weight, (n, n))
    return Work([x, offsets.int(), row.int(), column, weight], [scattered, lambda x, *_: matrix @ x],
                f"y(ellipsis) = fx::sum(x(column) * weight{'(_, newaxis)' if width else ''},"
                "fx::segments(offsets, column.size()))",
                ROUNDED, compulsory_bytes=size(x, x, column, weight) + 4 * n)


@group.workload(bar=760)
def csr_matrix() -> Work:
    return sparse_product(big(M // 4), big(4 * M), 128)


@group.workload(bar=585)
def csr_vector() -> Work:
    return sparse_product(big(2 * M), big(64 * M))


@group.workload(bar=450)
def ragged_bags() -> Work:
    def bags(w: Tensor, ids: Tensor, offsets: Tensor, bag: Tensor) -> Tensor:
        return F.embedding_bag(ids, w, offsets, mode="sum", include_last_offset=True)

    def scattered(w: Tensor, ids: Tensor, offsets: Tensor, bag: Tensor) -> Tensor:
        return w.new_zeros(len(offsets) - 1, 128).index_add_(0, bag, w[ids])
    offsets, bag = segments(big(65536), big(2 * M))
    w, ids = normal(big(4 * M), 128), uniform(big(4 * M), big(2 * M))
    return Work([w, ids, offsets, bag], [bags, scattered],
                "y(ellipsis) = fx::sum(w(ids), fx::segments(offsets, ids.size()))",
                ROUNDED, compulsory_bytes=(distinct(ids) + len(offsets)) * size(w[0]) + size(ids, offsets),
                compiled=(1,))


@group.workload(bar=225)
def segment_sums() -> Work:
    offsets, ids = segments(big(M), big(128 * M))
    v = normal(len(ids))
    return Work([v, offsets, ids.int()],
                [lambda v, offsets, ids: v.new_zeros(len(offsets) - 1).index_add_(0, ids, v),
                 lambda v, offsets, ids: torch.segment_reduce(v, "sum", offsets=offsets, unsafe=True)],
                "y(ellipsis) = fx::sum(v, fx::segments(offsets, v.size()))", ROUNDED,
                compulsory_bytes=size(v, offsets) + 4 * len(offsets))


@group.workload(bar=330, estimate=True)
def edge_softmax() -> Work:
    def softmax(s: Tensor, offsets: Tensor, ids: Tensor) -> Tensor:
        top = s.new_full((len(offsets) - 1, 8), -1e30)
        top.scatter_reduce_(0, ids[:, None].expand(-1, 8), s, "amax")
        e = (s - top[ids]).exp()
        return e / torch.zeros_like(top).index_add_(0, ids, e)[ids]
    offsets, ids = segments(big(M // 2), big(8 * M))
    s = normal(len(ids), 8)
    return Work([s, offsets, ids], [softmax],
                "y(ellipsis) = fx::softmax(s, fx::segments(offsets, s.extent(0)))",
                Tolerance(1e-2, 1e-6), compulsory_bytes=size(s, s, offsets))


@group.workload(bar=285)
def ragged_to_padded() -> Work:
    def padded(v: Tensor, offsets: Tensor) -> Tensor:
        place = offsets[:-1, None] + torch.arange(256, device=v.device)
        return torch.where((place < offsets[1:, None])[..., None], v[place.clamp(max=len(v) - 1)], 0)

    def jagged(v: Tensor, offsets: Tensor) -> Tensor:
        return torch.ops.aten._jagged_to_padded_dense_forward(v, [offsets], [256], 0.0)
    offsets = F.pad(uniform(257, big(4096)).cumsum(0), (1, 0))
    return Work([normal(int(offsets[-1]), 256, dtype=f16), offsets], [padded, jagged],
                'const auto place = offsets(":-1"_s, newaxis) + fx::arange(256);'
                'y(ellipsis) = v(fx::or_skip(fx::where(place < offsets("1:"_s, newaxis), place, -1)))')


@group.workload(bar=240, estimate=True)
def repeat_counts() -> Work:
    offsets, ids = segments(big(M), big(8 * M))
    total = len(ids)
    return Work([normal(big(M), 16), offsets.diff()],
                [lambda x, n: x.repeat_interleave(n, 0, output_size=total)],
                "y(ellipsis) = x(fx::segments_of_lengths(n, y.extent(0)))")


@group.workload(bar=None)
def graph_attention() -> Work:
    def attend(x: Tensor, offsets: Tensor, row: Tensor, column: Tensor, source_score: Tensor,
               target_score: Tensor) -> Tensor:
        score = F.leaky_relu(source_score[column] + target_score[row], 0.2)
        top = torch.zeros_like(target_score).scatter_reduce_(0, row, score, "amax", include_self=False)
        e = (score - top[row]).exp()
        attention = e / torch.zeros_like(top).index_add_(0, row, e)[row]
        return torch.zeros_like(x).index_add_(0, row, x[column] * attention[:, None])
    n, edges = big(M // 4), big(4 * M)
    offsets, row = segments(n, edges)
    x, column, scores = normal(n, 128), uniform(n, edges, dtype=i32), [normal(n), normal(n)]
    return Work([x, offsets.int(), row, column, *scores], [attend],
                "const auto rows = fx::segments(offsets, column.size());"
                "const auto score = source_score(column) + target_score(rows);"
                "const auto attention = fx::softmax(fx::maximum(score, 0.2F * score), rows);"
                "y(ellipsis) = fx::sum(x(column) * attention(_, newaxis), rows)",
                ROUNDED, compulsory_bytes=size(x, x, column, *scores) + 4 * n,
                cccl=Code("attend({y.extent(0), offsets.data(), column.data(), source_score.data(),"
                          "target_score.data(), x.data(), 0.2F, y.data()}, exec.stream)",
                          headers=("harness/graph_attention.cuh",), gpu_only=True))
