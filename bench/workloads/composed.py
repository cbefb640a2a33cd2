"""Everyday statements that compose index arrays, formulas of the position and rearrangements. No bars."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, bf16, big, f16, free, i32, normal, permutation, size, u8, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work
from workloads.layouts import image_of
from workloads.rows import matrix

group = Group("composed", "fancy/reduce.hpp")
workload = group.workload(bar=None)
CANCELLING = Tolerance(1e-2, 0.1)  # terms in 16 bits may be far larger than their sum


def positions(n: int, like: Tensor) -> Tensor:
    return torch.arange(n, device=like.device)


@workload
def random_crop() -> Work:
    def crop(x: Tensor, top: Tensor, left: Tensor) -> Tensor:
        i = top[:, None, None, None] + positions(rows, x)[:, None]
        j = left[:, None, None, None] + positions(columns, x)
        return x[positions(len(x), x)[:, None, None, None], positions(3, x)[:, None, None], i, j]
    (rows, columns), n = image_of(224), big(768)
    x = normal(n, 3, rows + 32, columns + 32, dtype=f16)
    return Work([x, uniform(33, n), uniform(33, n)], [crop],
                "y(ellipsis) = x(fx::arange(y.extent(0))(_, newaxis, newaxis, newaxis),"
                " fx::arange(3)(_, newaxis, newaxis),"
                " top(_, newaxis, newaxis, newaxis) + fx::arange(y.extent(2))(_, newaxis),"
                " left(_, newaxis, newaxis, newaxis) + fx::arange(y.extent(3)))",
                compulsory_bytes=12 * n * rows * columns)


@workload
def token_windows() -> Work:
    length, n = free(1024), big(65536)
    return Work([uniform(50000, big(64 * M), dtype=i32), uniform(big(64 * M) - length, n)],
                [lambda tokens, start: tokens[start[:, None] + positions(length, start)]],
                "y(ellipsis) = tokens(start(_, newaxis) + fx::arange(y.extent(1)))",
                compulsory_bytes=8 * n * length)


@workload
def shift_rows() -> Work:
    x = matrix(32768, 3000, f16)
    return Work([x, uniform(x.shape[1], len(x))],
                [lambda x, by: x.gather(1, (positions(x.shape[1], x) + by[:, None]) % x.shape[1])],
                "y(ellipsis) = fx::take_along_axis(x, (fx::arange(x.extent(1)) + by(_, newaxis))"
                " % x.extent(1), 1)")


@workload
def mixup() -> Work:
    image = image_of(224)
    x = normal(big(512), 3, *image, dtype=f16)
    return Work([x, permutation(len(x)), normal(len(x))],
                [lambda x, other, w: (x * w[:, None, None, None]
                                      + x[other] * (1 - w[:, None, None, None])).to(x.dtype)],
                "const auto share = w(_, newaxis, newaxis, newaxis);"
                "y(ellipsis) = x * share + x(other) * (1 - share)", ROUNDED, compulsory_bytes=3 * size(x))


@workload
def cutout() -> Work:
    def erase(x: Tensor, top: Tensor, left: Tensor) -> Tensor:
        i = positions(x.shape[2], x)[:, None] - top[:, None, None, None]
        j = positions(x.shape[3], x) - left[:, None, None, None]
        return torch.where((i >= 0) & (i < 50) & (j >= 0) & (j < 50), 0, x)
    image = image_of(224)
    x = normal(big(768), 3, *image, dtype=f16)
    return Work([x, uniform(image[0], len(x)), uniform(image[1], len(x))], [erase],
                "const auto i = fx::arange(x.extent(2))(_, newaxis) - top(_, newaxis, newaxis, newaxis);"
                "const auto j = fx::arange(x.extent(3)) - left(_, newaxis, newaxis, newaxis);"
                "y(ellipsis) = fx::where((i >= 0) & (i < 50) & (j >= 0) & (j < 50), 0, x)")


@workload
def linear_bias() -> Work:
    def biased(x: Tensor, slope: Tensor) -> Tensor:
        t = positions(x.shape[-1], x)
        return (x - slope[:, None, None] * (t[:, None] - t).abs()).to(x.dtype)
    n = free(1024, 2, 2048)
    return Work([normal(max(1, big(8) * 1024 // n), 16, n, n, dtype=bf16), normal(16)], [biased],
                "const auto t = fx::arange(x.extent(2));"
                "y(ellipsis) = x - slope(_, newaxis, newaxis) * f32(fx::abs(t(_, newaxis) - t))", ROUNDED)


@workload
def pack_nibbles() -> Work:
    width = free(4096)
    return Work([uniform(16, big(32768), 2 * width, dtype=u8)], [lambda q: q[:, ::2] | q[:, 1::2] << 4],
                'y(ellipsis) = q(_, "::2"_s) | q(_, "1::2"_s) << 4')


@workload
def unpack_bits() -> Work:
    return Work([uniform(256, big(32 * M), dtype=u8)],
                [lambda b: b[:, None] >> positions(8, b).to(u8) & 1],
                "y(ellipsis) = b(_, newaxis) >> fx::arange<std::uint8_t>(8) & 1")


@workload
def complex_product() -> Work:
    def product(a: Tensor, b: Tensor) -> Tensor:
        return torch.stack([a[:, 0] * b[:, 0] - a[:, 1] * b[:, 1], a[:, 0] * b[:, 1] + a[:, 1] * b[:, 0]], 1)
    a = normal(big(20 * M), 2)
    return Work([a, normal(*a.shape)], [product],
                "y(ellipsis) = fx::stack(fx::axis{1}, a(_, 0) * b(_, 0) - a(_, 1) * b(_, 1),"
                " a(_, 0) * b(_, 1) + a(_, 1) * b(_, 0))", ROUNDED)


@workload
def rotate_half() -> Work:
    def turn(x: Tensor, c: Tensor, s: Tensor) -> Tensor:
        return x * c + torch.cat([-x[..., half:], x[..., :half]], -1) * s
    half = free(64, most=256)
    return Work([normal(big(16), 32, 2048, 2 * half, dtype=bf16),
                 *(normal(2048, 2 * half, dtype=bf16) for _ in range(2))], [turn],
                "const auto half = x.extent(3) / 2; y(ellipsis) = x * c + fx::concatenate(fx::axis{3},"
                " -x(ellipsis, slice(half, none)), x(ellipsis, slice(half))) * s", CANCELLING)


@workload
def box_corners() -> Work:
    def corners(b: Tensor) -> Tensor:
        return torch.cat([b[:, :2] - b[:, 2:] / 2, b[:, :2] + b[:, 2:] / 2], 1)
    return Work([normal(big(16 * M), 4)], [corners],
                'const auto centre = b(_, ":2"_s); const auto half = b(_, "2:"_s) / 2;'
                "y(ellipsis) = fx::concatenate(fx::axis{1}, centre - half, centre + half)", ROUNDED)


@workload
def box_overlaps() -> Work:
    def overlap(a: Tensor, b: Tensor) -> Tensor:
        w, h = ((torch.minimum(a[:, None, k + 2], b[:, k + 2]) - torch.maximum(a[:, None, k], b[:, k]))
                .clamp(min=0) for k in range(2))
        return w * h
    others = free(4000)
    return Work([normal(big(24000), 4), normal(others, 4)], [overlap],
                "const auto side = [&](int k) { return fx::maximum(fx::minimum(a(_, newaxis, k + 2),"
                " b(_, k + 2)) - fx::maximum(a(_, newaxis, k), b(_, k)), 0); };"
                "y(ellipsis) = side(0) * side(1)", ROUNDED)


@workload
def swap_colours() -> Work:
    image = image_of(224)
    return Work([uniform(256, big(1024), *image, 3, dtype=u8)], [lambda x: x.flip(3)],
                'y(ellipsis) = x(ellipsis, "::-1"_s)')


@workload
def quarter_turn() -> Work:
    image = image_of(224)
    return Work([uniform(256, big(1024), *image, 3, dtype=u8)], [lambda x: x.rot90(1, (1, 2)).contiguous()],
                "y(ellipsis) = fx::swapaxes(fx::flip(x, 2), 1, 2)")


@workload
def halve_image() -> Work:
    def halve(x: Tensor) -> Tensor:
        return (x[:, ::2, ::2] + x[:, 1::2, ::2] + x[:, ::2, 1::2] + x[:, 1::2, 1::2]) * 0.25
    rows, columns = image_of(128)
    return Work([normal(big(3072), 2 * rows, 2 * columns, dtype=f16)], [halve],
                'const auto even = "::2"_s, odd = "1::2"_s; y(ellipsis) ='
                " (x(_, even, even) + x(_, odd, even) + x(_, even, odd) + x(_, odd, odd)) * 0.25", ROUNDED)


@workload
def edge_strength() -> Work:
    def strength(x: Tensor) -> Tensor:
        def at(i: int, j: int) -> Tensor:
            return x[i:i + len(x) - 2, j:j + x.shape[1] - 2]
        across = at(0, 2) + 2 * at(1, 2) + at(2, 2) - at(0, 0) - 2 * at(1, 0) - at(2, 0)
        down = at(2, 0) + 2 * at(2, 1) + at(2, 2) - at(0, 0) - 2 * at(0, 1) - at(0, 2)
        return (across * across + down * down).sqrt()
    return Work([normal(big(12000) + 2, free(4096, 3))], [strength],
                "const auto at = [&](int i, int j) {"
                " return x(slice(i, i + y.extent(0)), slice(j, j + y.extent(1))); };"
                "const auto across = at(0, 2) + 2 * at(1, 2) + at(2, 2) - at(0, 0) - 2 * at(1, 0) - at(2, 0);"
                "const auto down = at(2, 0) + 2 * at(2, 1) + at(2, 2) - at(0, 0) - 2 * at(0, 1) - at(0, 2);"
                "y(ellipsis) = fx::sqrt(across * across + down * down)", ROUNDED)


@workload
def interpolate() -> Work:
    def between(table: Tensor, t: Tensor) -> Tensor:
        i = t.floor().int()
        return table[i] + (table[i + 1] - table[i]) * (t - i)
    return Work([normal(4097), uniform(4096 * 16, big(64 * M)) / 16], [between],
                "const auto i = fx::astype<int>(fx::floor(t));"
                "y(ellipsis) = table(i) + (table(i + 1) - table(i)) * (t - f32(i))", ROUNDED)


@workload
def edge_vectors() -> Work:
    width, n = free(3, most=16), big(M // 2)
    return Work([normal(n, width), uniform(n, big(16 * M), dtype=i32).sort().values,
                 uniform(n, big(16 * M), dtype=i32)], [lambda p, i, j: p[j] - p[i]],
                "y(ellipsis) = p(j) - p(i)")


@workload
def three_embeddings() -> Work:
    width, n = free(312), big(M // 2)
    return Work([*(normal(rows, width, dtype=f16) for rows in (30000, 512, 2)),
                 *(uniform(rows, n) for rows in (30000, 512, 2))],
                [lambda a, b, c, i, j, k: a[i] + b[j] + c[k]], "y(ellipsis) = a(i) + b(j) + c(k)", ROUNDED)


@workload
def edge_features() -> Work:
    width, n = free(32), big(M // 8)
    return Work([normal(n, width), uniform(n, big(M)).sort().values, uniform(n, big(M)), normal(big(M), 4)],
                [lambda h, i, j, e: torch.cat([h[i], h[j], e], 1)],
                "y(ellipsis) = fx::concatenate(fx::axis{1}, h(i), h(j), e)")


@workload
def shuffle_channels() -> Work:
    channels, image = free(58, most=256), image_of(28)
    return Work([normal(big(1024), *image, 2 * channels, dtype=f16)],
                [lambda x: x.unflatten(3, (2, -1)).transpose(3, 4).flatten(3)],
                "y(ellipsis) = fx::reshape(fx::swapaxes(fx::reshape("
                "x, -1, x.extent(1), x.extent(2), 2, x.extent(3) / 2), 3, 4), y.shape())")


@workload
def shift_tokens() -> Work:
    width = free(2048)
    return Work([normal(big(64), 1024, width, dtype=bf16), normal(width, dtype=bf16)],
                [lambda x, w: x + (F.pad(x, (0, 0, 1, 0))[:, :-1] - x) * w],
                'y(ellipsis) = x + (fx::pad(x, {{0, 0}, {1, 0}, {0, 0}})(_, ":-1"_s) - x) * w', CANCELLING)


@workload
def gated_gelu() -> Work:
    width = free(3072)
    return Work([normal(big(32768), width, dtype=f16), normal(width, dtype=f16)],
                [lambda x, b: F.gelu(x.float() + b, approximate="tanh").to(x.dtype)],
                "const auto h = f32(x) + b;"
                "y(ellipsis) = 0.5 * h * (1 + fx::tanh(0.7978845608 * (h + 0.044715 * h * h * h)))", ROUNDED)


@workload
def centroid() -> Work:
    return Work([matrix(32 * M, 3)], [lambda x: x.mean(0)], "y(ellipsis) = fx::mean(x, 0)", ROUNDED)


@workload
def centre_clouds() -> Work:
    points, width = free(2048, most=16384), free(3, most=16)
    return Work([normal(big(8192), points, width)], [lambda x: x - x.mean(1, True)],
                "y(ellipsis) = x - fx::mean(x, 1, fx::keepdims)", ROUNDED)


@workload
def chosen_probability() -> Work:
    x = matrix(8 * M, 10)
    return Work([x, uniform(x.shape[1], len(x))], [lambda x, k: x.log_softmax(1).gather(1, k[:, None])[:, 0]],
                "y(ellipsis) = x(fx::arange(x.extent(0)), k) - fx::logsumexp(x, 1)", ROUNDED)


@workload
def pair_distances() -> Work:
    width, n = free(3, most=16), big(M // 2)
    return Work([normal(n, width), uniform(n, big(24 * M), dtype=i32).sort().values,
                 uniform(n, big(24 * M), dtype=i32)], [lambda p, i, j: (p[j] - p[i]).square().sum(1).sqrt()],
                "y(ellipsis) = fx::sqrt(fx::sum(fx::square(p(j) - p(i)), 1))", ROUNDED)


@workload
def skin_vertices() -> Work:
    bones, n = free(4, most=16), big(4 * M)
    return Work([normal(200, 12), uniform(200, n, bones, dtype=i32), normal(n, bones)],
                [lambda m, bone, w: (m[bone] * w[..., None]).sum(1)],
                "y(ellipsis) = fx::sum(m(bone) * w(ellipsis, newaxis), 1)", ROUNDED)
