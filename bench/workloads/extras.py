"""Plain sums, and workloads of `indexing` through the library's other interfaces."""

from dataclasses import replace

from workloads import indexing
from workloads.data import M, big, distinct, i32, normal, size, uniform
from workloads.definition import Code, Group, Tolerance, Work

group = Group("extras", "fancy/core.hpp")
REDUCE, PREPARE, DYNAMIC = ("fancy/reduce.hpp",), ("fancy/prepare.hpp",), ("fancy/dynamic.hpp",)


@group.workload(bar=None)
def full_sum() -> Work:
    def cub_sum(storage: str, size: str) -> str:
        return (f"require(cub::DeviceReduce::Sum({storage}, {size}, x.data(), y.data(), "
                "static_cast<int>(x.size())));")
    return Work([normal(big(256 * M))], [lambda x: x.sum()],
                Code("fx::assign(exec, y, fx::sum(x))", headers=REDUCE),
                Tolerance(absolute=0.5), in_double=True,  # the sum is of the order of 16,000
                cccl=Code("std::size_t room = bytes;" + cub_sum("storage.data()", "room"),
                          setup="std::size_t bytes = 0;" + cub_sum("nullptr", "bytes")
                          + "const fx::array<std::uint8_t, 1, space> storage(bytes);",
                          headers=("cub/device/device_reduce.cuh",), gpu_only=True))


def matrix_sums(axis: int) -> Work:
    return Work([normal(big(16384), 4096)], [lambda x: x.sum(axis)],
                Code(f"fx::assign(exec, y, fx::sum(x, {axis}))", headers=REDUCE),
                Tolerance(absolute=1e-3), in_double=True)


# The next two bars are a tenth above the floor.
@group.workload(bar=98)
def row_sums() -> Work:
    return matrix_sums(1)


@group.workload(bar=98)
def column_sums() -> Work:
    return matrix_sums(0)


@group.workload(bar=None)
def take_random_partitioned() -> Work:
    return replace(indexing.take_random(), has_peers=False, fancy=Code(
        "fx::assign(exec, y, fx::take(x, partitioned))",
        setup="const auto partitioned = fx::partition_index<float>(i, x.size());", headers=PREPARE))


@group.workload(bar=1000)
def message_pass_prepared() -> Work:
    return replace(indexing.message_pass(), has_peers=False, fancy=Code(
        "fx::add_at(exec, out(prepared), x(src) * w(_, newaxis))",
        setup="const auto prepared = fx::prepare(dst, out.extent(0));", headers=PREPARE))


@group.workload(bar=None)
def message_pass_prepare() -> Work:
    """Only preparing is timed. The check then adds one weight for each edge through the result."""
    nodes, edges = big(M // 4), big(4 * M)
    dst = uniform(nodes, edges)
    return Work([normal(nodes), dst, normal(edges)], [lambda out, dst, w: out.index_add_(0, dst, w)],
                Code("const auto prepared = fx::prepare(exec, dst, out.extent(0));"
                     "if (checked) fx::add_at(out(prepared), w)", headers=PREPARE),
                Tolerance(absolute=1e-3), compulsory_bytes=2 * size(dst), in_place=True, in_double=True,
                has_peers=False)


@group.workload(bar=None)
def thrust_reduce_gather() -> Work:
    """Thrust's reduce over fancy's iterator, beside the same over Thrust's own."""
    def reduce_from(first: str, header: str) -> Code:
        return Code(f"const auto first = {first};"
                    "const float total ="
                    " thrust::reduce(thrust::cuda::par_nosync.on(exec.stream), first, first + i.size());"
                    "require(cudaMemcpy(y.data(), &total, sizeof total, cudaMemcpyHostToDevice))",
                    headers=(header, "thrust/execution_policy.h", "thrust/reduce.h"), gpu_only=True)
    n = big(64 * M)
    x, i = normal(n), uniform(n, n, dtype=i32)
    return Work([x, i], [lambda x, i: x[i].sum()], reduce_from("x(i).begin()", "fancy/iterator.hpp"),
                Tolerance(absolute=0.5), compulsory_bytes=4 * distinct(i) + size(i), in_double=True,
                cccl=reduce_from("thrust::make_permutation_iterator(x.data(), i.data())",
                                 "thrust/iterator/permutation_iterator.h"))


@group.workload(bar=None)
def embed_grad_deterministic() -> Work:
    """Of PyTorch's two idioms, only index_put_ sorts, and so gives the same bits on every run."""
    return replace(indexing.embed_grad(), eager=[indexing.index_put_accumulate], compiled=(), jax=None,
                   cupy=None, fancy=Code("fx::add_at(exec.deterministic(), out(ids), g)",
                                         headers=("fancy/deterministic.hpp",)))


# The subscript is built inside the statement, as a language binding would build it for each call.
# The bars are a tenth above those of the static forms.
@group.workload(bar=211)
def embed_dynamic() -> Work:
    return replace(indexing.embed(), has_peers=False, fancy=Code(
        "fx::assign(exec, target, source({index}))",
        setup="const fx::dynamic_view<__half, space> target(y), source(w);"
              "const fx::dynamic_view<std::int64_t, space> index(ids);", headers=DYNAMIC))


@group.workload(bar=213)
def split_axes_dynamic() -> Work:
    return replace(indexing.split_axes(), has_peers=False, fancy=Code(
        "fx::assign(exec, target, source({first, _, second, _}))",
        setup="const fx::dynamic_view<float, space> target(y), source(x);"
              "const fx::dynamic_view<std::int64_t, space> first(i), second(j);", headers=DYNAMIC))
