"""Workloads of `indexing` at shapes and types that take other paths, and scatter-adds with hot rows."""

# mypy: disable-error-code="import-not-found"
from dataclasses import replace

import torch

from workloads import indexing
from workloads.data import M, big, distinct, f16, normal, row_permutations, size, u8, uniform
from workloads.definition import Code, Group, Tolerance, Work

group = Group("other_shapes", "fancy/core.hpp")


@group.workload(bar=332)
def mask_assign_halves() -> Work:
    x, mask = normal(big(200_000_033), dtype=f16), normal(big(200_000_033)) > 0
    return replace(indexing.mask_assign(), args=[x, mask], compulsory_bytes=size(x, mask))


@group.workload(bar=207)
def split_axes_50() -> Work:
    x, i, j = normal(big(256), 21, 512, 50), uniform(big(256), big(60000)), uniform(512, big(60000))
    return replace(indexing.split_axes(), args=[x, i, j],
                   compulsory_bytes=(distinct(i * 512 + j) + len(i)) * size(x[0, :, 0]) + size(i, j))


@group.workload(bar=342)
def palette() -> Work:
    colours, image = uniform(256, 4096, 3, dtype=u8), uniform(4096, big(9000), 9000, dtype=torch.int16)
    return replace(indexing.lut(), args=[colours, image], compulsory_bytes=None, cccl=None)


@group.workload(bar=136)
def flip_step_halves() -> Work:
    x = normal(big(30001), 6002, dtype=f16)
    return replace(indexing.flip_step(), args=[x], compulsory_bytes=size(x))


@group.workload(bar=230)
def histogram_30000() -> Work:
    return indexing.histogram_of(30000)


@group.workload(bar=1086)
def put_along_3001() -> Work:
    v, i = normal(big(50), 3001, 333), row_permutations(big(50), 3001, 333)
    return replace(indexing.put_along(), args=[torch.full_like(v, torch.nan), i, v],
                   compulsory_bytes=size(v, v, i))


@group.workload(bar=None)
def one_hot_row() -> Work:
    """Nine updates in ten go to row 0, as those of a padding token may."""
    rows, count = big(50257), big(M // 4)
    ids, g = uniform(rows, count) * (uniform(10, count) == 0), normal(count, 256)
    return replace(indexing.embed_grad(), args=[normal(rows, 256), ids, g], tolerance=Tolerance(absolute=0.1),
                   compulsory_bytes=size(g, ids))


@group.workload(bar=None)
def concat_many() -> Work:
    return Work([normal(40, big(4096), 400)], [lambda x: torch.cat(x.unbind(), 1)],
                Code("y(ellipsis) = fx::concatenate(parts, 1)",
                     setup="std::vector<decltype(x(0))> parts;"
                           "for (int k = 0; k < x.extent(0); ++k) parts.push_back(x(k));"))
