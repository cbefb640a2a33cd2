"""Further everyday statements with reductions. They have no bars, and show how far those of `rows` carry."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, arange, bf16, big, f16, free, i32, normal, size, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work
from workloads.layouts import image_of
from workloads.rows import matrix

group = Group("more_rows", "fancy/reduce.hpp")
workload = group.workload(bar=None)
PROBABILITIES = Tolerance(2e-2, 1e-6)
HALVES = Tolerance(2e-2, 3e-2)


@workload
def norm_backward() -> Work:
    def gradient(h: Tensor, d: Tensor, g: Tensor, r: Tensor) -> Tensor:
        e = d.float() * g
        return (r[:, None] * (e - e.mean(1, True) - h * (e * h).mean(1, True))).to(h.dtype)
    h = matrix(65536, 1024, bf16)
    return Work([h, normal(*h.shape, dtype=bf16), normal(h.shape[1]), normal(len(h))], [gradient],
                "const auto e = d * g; y(ellipsis) = r(_, newaxis)"
                " * (e - fx::mean(e, 1, fx::keepdims) - h * fx::mean(e * h, 1, fx::keepdims))", HALVES)


@workload
def softmax_backward() -> Work:
    p = matrix(M // 4, 197)
    return Work([p, normal(*p.shape)], [lambda p, d: p * (d - (p * d).sum(1, True))],
                "y(ellipsis) = p * (d - fx::sum(p * d, 1, fx::keepdims))", ROUNDED)


@workload
def causal_softmax() -> Work:
    def attend(x: Tensor) -> Tensor:
        t = torch.arange(x.shape[-1], device=x.device)
        return torch.where(t[:, None] >= t, x.float() * 0.125, -torch.inf).softmax(2).to(x.dtype)
    n = free(512, 2, 2048)
    return Work([normal(max(1, big(512) * 512 // n), n, n, dtype=f16)], [attend],
                "const auto t = fx::arange(x.extent(2));"
                "y(ellipsis) = fx::softmax(fx::where(t(_, newaxis) >= t, f32(x) * 0.125, -INFINITY), 2)",
                PROBABILITIES)


@workload
def class_softmax() -> Work:
    classes, image = free(21, 2, 256), image_of(256)
    return Work([normal(big(48), classes, *image)], [lambda x: x.softmax(1)],
                "y(ellipsis) = fx::softmax(x, 1)", PROBABILITIES)


@workload
def class_map() -> Work:
    classes, image = free(21, 2, 256), image_of(256)
    return Work([normal(big(128), classes, *image, dtype=f16)], [lambda x: x.argmax(1)],
                "y(ellipsis) = fx::argmax(x, 1)")


@workload
def ten_classes() -> Work:
    return Work([matrix(6 * M, 10)], [lambda x: x.log_softmax(1)], "y(ellipsis) = fx::log_softmax(x, 1)",
                ROUNDED)


@workload
def group_norm() -> Work:
    def norm(x: Tensor, g: Tensor, b: Tensor) -> Tensor:
        return F.group_norm(x.flatten(1, 2), 32, g.flatten(), b.flatten()).view(x.shape)
    channels, places = free(10, most=64), free(4096, 4, 16384)
    return Work([normal(big(96), 32, channels, places, dtype=f16), normal(32, channels, dtype=f16),
                 normal(32, channels, dtype=f16)], [norm],
                "const auto c = f32(x) - fx::mean(f32(x), 2, 3, fx::keepdims);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 2, 3, fx::keepdims) + 1e-5)"
                " * g(ellipsis, newaxis) + b(ellipsis, newaxis)", HALVES)


@workload
def standardise_columns() -> Work:
    return Work([matrix(M, 50)], [lambda x: (x - x.mean(0)) / x.std(0, correction=0)],
                "y(ellipsis) = (x - fx::mean(x, 0)) / fx::stddev(x, 0)", Tolerance(1e-4, 1e-4),
                in_double=True)


@workload
def residual_norm() -> Work:
    def step(x: Tensor, r: Tensor, w: Tensor) -> Tensor:
        h = x.float() + r
        return (h * (h.square().mean(1, True) + 1e-6).rsqrt() * w).to(x.dtype)
    x = matrix(16384, 4096, bf16)
    return Work([x, normal(*x.shape, dtype=bf16), normal(x.shape[1], dtype=bf16)], [step],
                "const auto h = f32(x) + r;"
                "y(ellipsis) = h * fx::rsqrt(fx::mean(h * h, 1, fx::keepdims) + 1e-6) * w", HALVES)


@workload
def cosine() -> Work:
    a = matrix(M // 2, 96)
    return Work([a, normal(*a.shape)],
                [lambda a, b: (a * b).sum(1) * ((a * a).sum(1) * (b * b).sum(1)).rsqrt()],
                "y(ellipsis) = fx::sum(a * b, 1) * fx::rsqrt(fx::sum(a * a, 1) * fx::sum(b * b, 1))", ROUNDED)


@workload
def divergence() -> Work:
    p = matrix(8192, 5001).abs_()
    return Work([p, normal(*p.shape)], [lambda p, q: (p * ((p + 1e-6).log() - q)).sum(1)],
                "y(ellipsis) = fx::sum(p * (fx::log(p + 1e-6) - q), 1)", ROUNDED)


@workload
def decode_scores() -> Work:
    length, width = free(2048, most=8192), free(128, most=512)
    return Work([normal(big(1024), length, width, dtype=bf16), normal(big(1024), width, dtype=bf16)],
                [lambda k, q: (k.float() * q[:, None]).sum(2)],
                "y(ellipsis) = fx::sum(f32(k) * q(_, newaxis), 2)", ROUNDED)


@workload
def decode_values() -> Work:
    length, width = free(2048, most=8192), free(128, most=512)
    return Work([normal(big(1024), length, width, dtype=bf16), normal(big(1024), length)],
                [lambda v, p: (v * p[..., None]).sum(1)],
                "y(ellipsis) = fx::sum(v * p(ellipsis, newaxis), 1)", ROUNDED)


@workload
def bias_gradient() -> Work:
    channels, image = free(256, most=1024), image_of(14)
    return Work([normal(big(4096), channels, *image, dtype=f16)], [lambda x: x.float().sum((0, 2, 3))],
                "y(ellipsis) = fx::sum(f32(x), 0, 2, 3)", Tolerance(1e-2, 1e-1))


@workload
def global_pool() -> Work:
    image = image_of(7)
    return Work([normal(big(2048), 2048, *image, dtype=f16)], [lambda x: x.mean((2, 3))],
                "y(ellipsis) = fx::mean(x, 2, 3)", ROUNDED)


@workload
def average_pool() -> Work:
    rows, columns = image_of(56)
    return Work([normal(big(6144), 2 * rows, 2 * columns)], [lambda x: F.avg_pool2d(x, 2)],
                "y(ellipsis) = fx::mean(fx::reshape(x, -1, y.extent(1), 2, y.extent(2), 2), 2, 4)", ROUNDED)


@workload
def causal_filter() -> Work:
    length = free(2048, 8)
    return Work([normal(big(16), 2048, length, dtype=bf16), normal(2048, 4, dtype=bf16)],
                [lambda x, w: (x.unfold(2, 4, 1).float() * w[:, None]).sum(3).to(x.dtype)],
                "y(ellipsis) = fx::sum(f32(fx::sliding_window_view(x, 4, 2)) * w(_, newaxis), 3)", HALVES)


@workload
def blur() -> Work:
    width = free(4096, 8)
    return Work([normal(big(12288), width), normal(3, 3)],
                [lambda x, w: (x.unfold(0, 3, 1).unfold(1, 3, 1) * w).sum((2, 3))],
                "y(ellipsis) = fx::sum(fx::sliding_window_view(x, fx::shape{3, 3}, {0, 1}) * w, 2, 3)",
                ROUNDED)


@workload
def turn_vectors() -> Work:
    n, count = free(3, 2, 8), big(6 * M)
    return Work([normal(count * 3 // n, n, n), normal(count * 3 // n, n)],
                [lambda m, v: (m * v[:, None]).sum(2)],
                "y(ellipsis) = fx::sum(m * v(_, newaxis), 2)", ROUNDED)


@workload
def grey() -> Work:
    colours = free(3, 2, 8)
    return Work([uniform(256, big(48 * M), colours, dtype=torch.uint8), normal(colours)],
                [lambda x, w: (x * w).sum(1)], "y(ellipsis) = fx::sum(x * w, 1)", ROUNDED)


@workload
def face_centres() -> Work:
    width, corners, n = free(3, most=16), free(3, most=16), big(8 * M)
    near = (arange(n)[:, None] + uniform(64, n, corners)) % n
    return Work([normal(n, width), near.to(i32)], [lambda p, faces: p[faces].mean(1)],
                "y(ellipsis) = fx::mean(p(faces), 1)", ROUNDED)


@workload
def quantize_blocks() -> Work:
    def quantize(x: Tensor) -> Tensor:
        return (x.float() * (127 / x.abs().amax((1, 3), True).float())).round().to(torch.int8)
    return Work([normal(big(192), 128, 56, 128, dtype=bf16)], [quantize],
                "y(ellipsis) = fx::round(x * (127 / f32(fx::max(fx::abs(x), 1, 3, fx::keepdims))))",
                Tolerance(share_wrong=1e-3))


@workload
def stretch_contrast() -> Work:
    def stretch(x: Tensor) -> Tensor:
        low = x.amin(1, True)
        return (x - low) / (x.amax(1, True) - low)
    return Work([matrix(384, 150528)], [stretch],
                "const auto low = fx::min(x, 1, fx::keepdims);"
                "y(ellipsis) = (x - low) / (fx::max(x, 1, fx::keepdims) - low)", ROUNDED)


@workload
def mean_of_valid() -> Work:
    x = matrix(M // 4, 365)
    return Work([x, uniform(4, *x.shape) > 0],
                [lambda x, valid: torch.where(valid, x, 0).sum(1) / (valid.sum(1) + 1)],
                "y(ellipsis) = fx::sum(fx::where(valid, x, 0), 1) / (fx::count_nonzero(valid, 1) + 1)",
                ROUNDED)


@workload
def padded_pool() -> Work:
    image = image_of(112)
    return Work([normal(big(96), 64, *image).abs_()], [lambda x: F.max_pool2d(x, 3, 2, 1)],
                "y(ellipsis) = fx::max(fx::sliding_window_view(fx::pad(x, {{0, 0}, {0, 0}, {1, 1}, {1, 1}}),"
                ' fx::shape{3, 3}, {2, 3})(_, _, "::2"_s, "::2"_s), 4, 5)')


@workload
def lattice_energy() -> Work:
    plane = image_of(256)
    return Work([normal(big(1536), *plane)], [lambda s: (s * (s.roll(1, 1) + s.roll(1, 2))).sum((1, 2))],
                "y(ellipsis) = fx::sum(s * (fx::roll(s, 1, 1) + fx::roll(s, 1, 2)), 1, 2)",
                Tolerance(1e-3, 1e-1))


@workload
def scale_groups() -> Work:
    def scaled(x: Tensor) -> Tensor:
        groups = x.view(len(x), -1, 32)
        return (groups / groups.abs().amax(2, True)).view(x.shape)
    groups = free(128)
    return Work([normal(big(32768), 32 * groups, dtype=f16)], [scaled],
                "const auto groups = fx::reshape(x, x.extent(0), -1, 32);"
                "y(ellipsis) = fx::reshape(groups / fx::max(fx::abs(groups), 2, fx::keepdims), x.shape())",
                ROUNDED)


@workload
def shared_heads() -> Work:
    length = free(2048, most=8192)
    return Work([normal(big(32), 8, length, 128, dtype=bf16), normal(big(32), 32, 128, dtype=bf16)],
                [lambda k, q: (k.repeat_interleave(4, 1).float() * q[:, :, None]).sum(3)],
                "y(ellipsis) = fx::sum(f32(fx::repeat(k, 4, 1)) * q(_, _, newaxis), 3)", ROUNDED)


@workload
def sparse_rows() -> Work:
    entries, n = free(27, most=256), big(2 * M)
    columns = (arange(n)[:, None] + uniform(4096, n, entries)) % n
    return Work([normal(n, entries), columns.to(i32), normal(n)], [lambda a, j, x: (a * x[j]).sum(1)],
                "y(ellipsis) = fx::sum(a * x(j), 1)", ROUNDED)


@workload
def channel_groups() -> Work:
    channels, image = 32 * free(8, most=32), image_of(32)
    return Work([normal(big(256), channels, *image), normal(channels), normal(channels)],
                [lambda x, g, b: F.group_norm(x, 32, g, b)],
                "const auto groups = fx::reshape(x, x.extent(0), 32, -1);"
                "const auto c = groups - fx::mean(groups, 2, fx::keepdims);"
                "y(ellipsis) = fx::reshape(c * fx::rsqrt(fx::mean(c * c, 2, fx::keepdims) + 1e-5), x.shape())"
                " * g(_, newaxis, newaxis) + b(_, newaxis, newaxis)", ROUNDED)


@workload
def double_centre() -> Work:
    return Work([matrix(8192, 8192)], [lambda x: x - x.mean(1, True) - x.mean(0) + x.mean()],
                "y(ellipsis) = x - fx::mean(x, 1, fx::keepdims) - fx::mean(x, 0) + fx::mean(x)",
                Tolerance(1e-4, 1e-4), in_double=True)


@workload
def volume_pool() -> Work:
    side = free(32, most=64)
    return Work([normal(big(384), 64, 64, 2 * side)], [lambda x: F.max_pool3d(x, 2)],
                "y(ellipsis) = fx::max(fx::reshape(x, -1, 32, 2, 32, 2, y.extent(3), 2), 2, 4, 6)")


@workload
def small_products() -> Work:
    n, count = free(4, 2, 8), big(2 * M)
    return Work([normal(count * 4 // n, n, n), normal(count * 4 // n, n, n)],
                [lambda a, b: (a[..., None] * b[:, None]).sum(2)],
                "y(ellipsis) = fx::sum(a(ellipsis, newaxis) * b(_, newaxis), 2)", ROUNDED)


@workload
def best_values() -> Work:
    x = matrix(M, 80)
    return Work([x, normal(*x.shape)], [lambda x, v: v.gather(1, x.argmax(1, True))],
                "y(ellipsis) = fx::take_along_axis(v, fx::argmax(x, 1, fx::keepdims), 1)",
                compulsory_bytes=size(x) + 36 * len(x))


@workload
def image_norm() -> Work:
    channels, image = free(64, most=512), image_of(128)
    def norm(x: Tensor) -> Tensor:
        c = x.float() - x.float().mean((1, 2), True)
        return (c * ((c * c).mean((1, 2), True) + 1e-5).rsqrt()).to(x.dtype)
    return Work([normal(big(96), *image, channels, dtype=f16)], [norm],
                "const auto c = f32(x) - fx::mean(f32(x), 1, 2, fx::keepdims);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 1, 2, fx::keepdims) + 1e-5)", HALVES)


@workload
def differing_bytes() -> Work:
    width = free(100)
    return Work([uniform(4, big(3 * M), width, dtype=torch.uint8), uniform(4, width, dtype=torch.uint8)],
                [lambda x, wanted: (x != wanted).sum(1)], "y(ellipsis) = fx::sum(x != wanted, 1)")


@workload
def centred_rows() -> Work:
    table = matrix(M // 4, 128)
    return Work([table, uniform(len(table), big(M // 2))], [lambda t, ids: t[ids] - t.mean(1)[ids][:, None]],
                "y(ellipsis) = t(ids) - fx::mean(t, 1)(ids)(_, newaxis)", ROUNDED)
