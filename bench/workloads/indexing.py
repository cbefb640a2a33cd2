"""Slices, gathers, scatters and masks: each the plain statement, with index checks on and no hint."""

# mypy: disable-error-code="import-not-found"
from typing import Any

import torch
import torch.nn.functional as F

from workloads.data import (
    M,
    arange,
    big,
    distinct,
    f16,
    free,
    i32,
    normal,
    permutation,
    row_permutations,
    size,
    u8,
    uniform,
    zipf,
)
from workloads.definition import Code, Group, Idiom, Tolerance, Work
from workloads.optional_peers import cupy, jax

group = Group("indexing", "fancy/core.hpp")


def everywhere(args: list[Any], idiom: Idiom, statement: str, **more: Any) -> Work:
    """For an idiom that PyTorch, JAX and CuPy spell alike."""
    return Work(args, [idiom], statement, jax=idiom, cupy=idiom, **more)


def take(x: Any, i: Any) -> Any:
    return x[i]


def assign(target: Any, index: Any, value: Any) -> Any:
    target[index] = value
    return target


def cupy_add_at(out: Any, index: Any, value: Any) -> Any:
    cupy().add.at(out, index, value)
    return out


def thrust_gather(source: str, index: str) -> Code:
    return Code("thrust::gather(thrust::cuda::par_nosync.on(exec.stream), "
                f"{index}.data(), {index}.data() + {index}.size(), {source}.data(), y.data())",
                headers=("thrust/execution_policy.h", "thrust/gather.h"), gpu_only=True)


@group.workload(bar=185)
def crop() -> Work:
    columns, rows = free(8192), big(8192)
    x = normal(rows + 2, columns + 2)
    return Work([x], [lambda x: x[1:-1, 1:-1].contiguous()],
                'fx::assign(exec, y, x("1:-1"_s, "1:-1"_s))', compulsory_bytes=2 * size(x[2:, 2:]),
                jax=lambda x: x[1:-1, 1:-1], cupy=lambda x: x[1:-1, 1:-1].copy())


@group.workload(bar=185)
def flip_step() -> Work:
    columns = free(8192)
    x = normal(big(16384), columns)
    return Work([x], [lambda x: x[::2].flip(1)], 'fx::assign(exec, y, x("::2"_s, "::-1"_s))',
                compulsory_bytes=size(x), jax=lambda x: x[::2, ::-1], cupy=lambda x: x[::2, ::-1].copy())


@group.workload(bar=146)
def nchw_to_nhwc() -> Work:
    image = free(128), free(112, most=256), free(112, most=256)
    return Work([normal(big(64), *image, dtype=f16)], [lambda x: x.permute(0, 2, 3, 1).contiguous()],
                "fx::assign(exec, y, fx::transpose(x, 0, 2, 3, 1))", jax=lambda x: x.transpose(0, 2, 3, 1),
                cupy=lambda x: cupy().ascontiguousarray(x.transpose(0, 2, 3, 1)))


@group.workload(bar=200)
def stencil() -> Work:
    columns, rows = free(8192), big(8192)
    return everywhere([normal(rows + 2, columns + 2)],
                      lambda x: (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.25,
                      'fx::assign(exec, y, (x(":-2"_s, "1:-1"_s) + x("2:"_s, "1:-1"_s)'
                      ' + x("1:-1"_s, ":-2"_s) + x("1:-1"_s, "2:"_s)) * 0.25)',
                      tolerance=Tolerance(absolute=1e-5))


@group.workload(bar=192)
def embed() -> Work:
    width = free(4096)
    w, ids = normal(big(128256), width, dtype=f16), uniform(big(128256), big(32768))
    return Work([w, ids], [lambda w, ids: w[ids], lambda w, ids: w.index_select(0, ids)],
                "fx::assign(exec, y, w(ids))",
                compulsory_bytes=(distinct(ids) + len(ids)) * size(w[0]) + size(ids), jax=take, cupy=take)


@group.workload(bar=235)
def embed_fused() -> Work:
    width = free(768)
    w, p, ids = normal(big(50257), width), normal(1024, width), uniform(big(50257), big(128), 1024)
    return everywhere([w, p, ids], lambda w, p, ids: w[ids] * 27.7 + p[None, :, :],
                      "fx::assign(exec, y, w(ids) * 27.7 + p(newaxis))", tolerance=Tolerance(absolute=1e-4),
                      compulsory_bytes=(distinct(ids) + ids.numel()) * size(w[0]) + size(p, ids))


@group.workload(bar=360)
def points() -> Work:
    width, near, n = free(3), free(32), big(M)
    return everywhere([normal(n, width), uniform(n, n, near, dtype=i32)],
                      lambda p, nbr: p[nbr] - p[:, None, :],
                      "fx::assign(exec, y, p(nbr) - p(_, newaxis))")


@group.workload(bar=194)
def split_axes() -> Work:
    heads, width = free(32, most=64), free(64)
    x, i, j = normal(big(256), heads, 512, width), uniform(big(256), big(32768)), uniform(512, big(32768))
    return everywhere([x, i, j], lambda x, i, j: x[i, :, j, :], "fx::assign(exec, y, x(i, _, j, _))",
                      compulsory_bytes=(distinct(i * 512 + j) + len(i)) * size(x[0, :, 0]) + size(i, j))


@group.workload(bar=193)
def paged_read() -> Work:
    width, batch = free(128), big(64)
    cache = normal(256 * batch, 16, 8, width, dtype=f16)
    table = permutation(len(cache))[:128 * batch].int().view(batch, 128)
    return everywhere([cache, table, arange(2048, i32)],
                      lambda cache, table, t: cache[table[:, t // 16], t % 16],
                      "fx::assign(exec, y, cache(table(_, t / 16), t % 16))",
                      compulsory_bytes=2 * table.numel() * size(cache[0]))


@group.workload(bar=5.5)
def tiny() -> Work:
    """So small that the host's work for one launch is all that is measured."""
    w, ids, b = normal(1000, 128), uniform(1000, 64), normal(128)
    return everywhere([w, ids, b], lambda w, ids, b: w[ids] + b, "fx::assign(exec, y, w(ids) + b)",
                      compulsory_bytes=2 * len(ids) * size(b))


@group.workload(bar=2200)
def take_random() -> Work:
    n = big(64 * M)
    x, i = normal(n), uniform(n, n, dtype=i32)
    return Work([x, i], [take, lambda x, i: x.index_select(0, i)], "fx::assign(exec, y, x(i))",
                compulsory_bytes=4 * distinct(i) + size(i, x), jax=take, cupy=take,
                cccl=thrust_gather("x", "i"))


@group.workload(bar=187)
def lut() -> Work:
    table, image = uniform(256, 256, dtype=u8), uniform(256, big(16384), 16384, dtype=u8)
    return Work([table, image], [lambda table, image: table[image.int()]],
                "fx::assign(exec, y, table(image))", compulsory_bytes=2 * size(image), jax=take, cupy=take,
                cccl=thrust_gather("table", "image"))


@group.workload(bar=360)
def take_along() -> Work:
    width = free(4096)
    shape = big(16384), width
    return Work([normal(*shape), row_permutations(*shape)], [lambda x, i: x.gather(1, i)],
                "fx::assign(exec, y, fx::take_along_axis(x, i, 1))",
                jax=lambda x, i: jax().numpy.take_along_axis(x, i, 1),
                cupy=lambda x, i: cupy().take_along_axis(x, i, 1))


@group.workload(bar=200)
def columns() -> Work:
    width = free(4096)
    x = normal(big(16384), width)
    return Work([x, permutation(width)], [lambda x, i: x[:, i], lambda x, i: x.index_select(1, i)],
                "fx::assign(exec, y, x(_, i))", compulsory_bytes=2 * size(x),
                jax=lambda x, i: x[:, i], cupy=lambda x, i: x[:, i])


@group.workload(bar=192)
def cache_write() -> Work:
    row = free(8), free(128)
    cache, keys = normal(big(262144), *row, dtype=f16), normal(big(131072), *row, dtype=f16)
    slots = permutation(len(cache))[:len(keys)].clone()
    return Work([cache, slots, keys],
                [lambda cache, slots, keys: assign(cache, slots, keys),
                 lambda cache, slots, keys: cache.index_copy_(0, slots, keys)],
                "fx::assign(exec, cache(slots), keys)", compulsory_bytes=size(keys, keys, slots),
                in_place=True, jax=lambda c, s, k: c.at[s].set(k, unique_indices=True), cupy=assign)


@group.workload(bar=700)
def put_along() -> Work:
    def with_cupy(out: Any, i: Any, v: Any) -> Any:
        cupy().put_along_axis(out, i, v, 1)
        return out
    plane = free(1024, most=4096), free(1024, most=4096)
    shape = big(64), *plane
    v, i = normal(*shape), row_permutations(*shape)
    return Work([torch.full_like(v, torch.nan), i, v], [lambda out, i, v: out.scatter_(1, i, v)],
                "fx::assign(exec, fx::take_along_axis(out, i, 1), v)", compulsory_bytes=size(v, v, i),
                in_place=True, jax=lambda out, i, v: jax().numpy.put_along_axis(out, i, v, 1, inplace=False),
                cupy=with_cupy)


# Sums start from random values, so that overwriting the target fails the check.
@group.workload(bar=1700)
def message_pass() -> Work:
    width, nodes, edges = free(128, least=8), big(M // 4), big(4 * M)
    out, x = normal(nodes, width), normal(nodes, width)
    return Work([out, x, uniform(nodes, edges), uniform(nodes, edges), normal(edges)],
                [lambda out, x, src, dst, w: out.index_add_(0, dst, x[src] * w[:, None])],
                "fx::add_at(exec, out(dst), x(src) * w(_, newaxis))", Tolerance(absolute=1e-3),
                in_place=True, in_double=True,
                jax=lambda out, x, src, dst, w: out.at[dst].add(x[src] * w[:, None]),
                cupy=lambda out, x, src, dst, w: cupy_add_at(out, dst, x[src] * w[:, None]))


def index_put_accumulate(out: Any, ids: Any, g: Any) -> Any:
    return out.index_put_((ids,), g, accumulate=True)


@group.workload(bar=310)
def embed_grad() -> Work:
    width = free(768, least=16)
    out, ids, g = normal(big(50257), width), zipf(big(50257), big(131072)), normal(big(131072), width)
    return Work([out, ids, g], [lambda out, ids, g: out.index_add_(0, ids, g), index_put_accumulate],
                "fx::add_at(exec, out(ids), g)",
                Tolerance(absolute=2e-2),  # the hottest row takes about 8,400 float roundings
                compulsory_bytes=2 * distinct(ids) * size(out[0]) + size(g, ids), in_place=True,
                in_double=True, jax=lambda out, ids, g: out.at[ids].add(g), cupy=cupy_add_at)


@group.workload(bar=200)
def histogram() -> Work:
    return histogram_of(free(1024, least=256, scales=False))


def histogram_of(count: int) -> Work:
    """One of 1024 bins reaches 52,000, where adding floats one by one drifts by 0.2."""
    bins, w = uniform(count, big(64 * M), dtype=i32), normal(big(64 * M)).abs_()
    return Work([normal(count), bins, w],
                [lambda out, bins, w: out.index_add_(0, bins, w),
                 lambda out, bins, w: out.add_(torch.bincount(bins, w, count))],
                "fx::add_at(exec, out(bins), w)",
                Tolerance(absolute=1.5 * max(1, 1024 / count) ** 1.5),
                compulsory_bytes=size(bins, w), in_place=True, in_double=True,
                jax=lambda out, bins, w: out.at[bins].add(w), cupy=cupy_add_at)


@group.workload(bar=280)
def segment_max() -> Work:
    def with_cupy(out: Any, segment: Any, v: Any) -> Any:
        cupy().maximum.at(out, segment, v)
        return out
    v, segment = normal(big(64 * M)), uniform(big(M // 4), big(64 * M)).sort().values
    return Work([v.new_full((big(M // 4),), -torch.inf), segment, v],
                [lambda out, segment, v: out.scatter_reduce_(0, segment, v, "amax")],
                "fx::maximum_at(exec, out(segment), v)", in_place=True,
                jax=lambda out, segment, v: out.at[segment].max(v), cupy=with_cupy)


@group.workload(bar=210)
def embed_bag() -> Work:
    def summed(w: Any, ids: Any) -> Any:
        return w[ids].sum(1)
    width, bag = free(128, least=8), free(32, most=128, scales=False)
    w, ids = normal(big(4 * M), width), uniform(big(4 * M), big(M) // bag, bag)
    return Work([w, ids], [summed, lambda w, ids: F.embedding_bag(ids, w, mode="sum")],
                Code("fx::assign(exec, y, fx::sum(w(ids), 1))", headers=("fancy/reduce.hpp",)),
                Tolerance(absolute=1e-4), in_double=True, jax=summed, cupy=summed,
                compulsory_bytes=(distinct(ids) + len(ids)) * size(w[0]) + size(ids))


@group.workload(bar=365)
def mask_select() -> Work:
    """Into an existing buffer, with the count left on the device. The peers wait for the count."""
    x = normal(big(128 * M))
    return Work([x], [lambda x: x[x > 0]],
                Code("fx::compact(exec, out, count, x, x > 0);"
                     "if (checked) y(ellipsis) = out(slice(fx::item(count)))", headers=("fancy/masks.hpp",)),
                buffers={"out": torch.empty_like(x), "count": x.new_empty(1, dtype=torch.int64)},
                compiled=(), cupy=lambda x: x[x > 0])


@group.workload(bar=410)
def mask_assign() -> Work:
    def clear(x: Any, mask: Any) -> Any:
        return assign(x, mask, 0.0)
    x, mask = normal(big(128 * M)), normal(big(128 * M)) > 0
    return Work([x, mask], [clear, lambda x, mask: x.masked_fill_(mask, 0.0)],
                "fx::assign(exec, x(mask), 0)",
                compulsory_bytes=size(x, mask), in_place=True, compiled=(1,),
                jax=lambda x, mask: jax().numpy.where(mask, jax().numpy.float32(0), x), cupy=clear)
