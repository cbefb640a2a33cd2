"""Further everyday rearrangements. They have no bars, and show how far those of `layouts` carry."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, bf16, big, f16, free, normal, u8, uniform
from workloads.definition import ROUNDED, Group, Work
from workloads.layouts import image_of

group = Group("more_layouts", "fancy/core.hpp")
workload = group.workload(bar=None)


@workload
def patches() -> Work:
    side = free(14, 2, 32)
    return Work([normal(big(768), 3, 16, side, 16, 14, dtype=f16)],
                [lambda x: x.permute(0, 2, 4, 1, 3, 5).contiguous()],
                "y(ellipsis) = fx::transpose(x, 0, 2, 4, 1, 3, 5)")


@workload
def pixel_unshuffle() -> Work:
    rows, columns = image_of(128)
    return Work([normal(big(2048), rows, 2, columns, 2, dtype=f16)],
                [lambda x: x.permute(0, 2, 4, 1, 3).contiguous()],
                "y(ellipsis) = fx::transpose(x, 0, 2, 4, 1, 3)")


@workload
def encode_image() -> Work:
    colours, image = free(3, most=8), image_of(224)
    return Work([normal(big(512), colours, *image)],
                [lambda x: (x * 64 + 128).clamp(0, 255).to(u8).permute(0, 2, 3, 1).contiguous()],
                "y(ellipsis) = fx::transpose(fx::clip(x * 64 + 128, 0, 255), 0, 2, 3, 1)")


@workload
def mirror_image() -> Work:
    colours, image = free(3, most=8), image_of(224)
    return Work([uniform(256, big(1024), *image, colours, dtype=u8)], [lambda x: x.flip(2)],
                "y(ellipsis) = fx::flip(x, 2)")


@workload
def fields_apart() -> Work:
    fields = free(10, 2)
    return Work([normal(big(12 * M), fields, dtype=f16)], [lambda x: x.t().contiguous()],
                "y(ellipsis) = fx::transpose(x)")


@workload
def fields_together() -> Work:
    fields = free(6, 2)
    return Work([normal(fields, big(10 * M))], [lambda x: x.t().contiguous()],
                "y(ellipsis) = fx::transpose(x)")


@workload
def split_heads() -> Work:
    heads, width = free(12, most=64), free(80, most=256)
    return Work([normal(big(64), 577, 3, heads, width, dtype=bf16), normal(3, heads, width, dtype=bf16)],
                [lambda x, b: (x + b).permute(2, 0, 3, 1, 4).contiguous()],
                "y(ellipsis) = fx::transpose(x + b, 2, 0, 3, 1, 4)", ROUNDED)


@workload
def rotary_pairs() -> Work:
    def turn(x: Tensor, c: Tensor, s: Tensor) -> Tensor:
        a, b, c, s = x[..., 0], x[..., 1], c[:, None], s[:, None]
        return torch.stack([a * c - b * s, b * c + a * s], 3).to(x.dtype)
    heads, pairs, n = free(32, most=64), free(64, most=256), big(24576)
    return Work([normal(n, heads, pairs, 2, dtype=bf16), normal(n, pairs), normal(n, pairs)], [turn],
                "const auto a = x(ellipsis, 0), b = x(ellipsis, 1);"
                "fx::assign(fx::tie(y(ellipsis, 0), y(ellipsis, 1)),"
                " a * c(_, newaxis) - b * s(_, newaxis), b * c(_, newaxis) + a * s(_, newaxis))", ROUNDED)


@workload
def homogeneous() -> Work:
    width = free(3)
    p = normal(big(16 * M), width)
    return Work([p, normal(len(p), 1)], [lambda p, w: torch.cat([p, w], 1)],
                "y(ellipsis) = fx::concatenate(fx::axis{1}, p, w)")


@workload
def first_columns() -> Work:
    width = free(3)
    return Work([normal(big(16 * M), width + 1)], [lambda x: x[:, :-1] / (x[:, -1:].abs() + 1)],
                'y(ellipsis) = x(_, ":-1"_s) / (fx::abs(x(_, "-1:"_s)) + 1)', ROUNDED)


@workload
def cross_product() -> Work:
    a = normal(big(12 * M), 3)
    return Work([a, normal(len(a), 3)], [lambda a, b: torch.linalg.cross(a, b)],
                "y(ellipsis) = fx::roll(a, -1, 1) * fx::roll(b, 1, 1)"
                " - fx::roll(a, 1, 1) * fx::roll(b, -1, 1)", ROUNDED)


@workload
def one_hot() -> Work:
    classes = free(1001, 2)
    return Work([uniform(classes, big(M // 8)), normal(classes, dtype=f16)],
                [lambda label, w: F.one_hot(label, len(w)) * w],
                "y(ellipsis) = (label(_, newaxis) == fx::arange(w.extent(0))) * w")


@workload
def position_bias() -> Work:
    def biased(x: Tensor, table: Tensor) -> Tensor:
        t = torch.arange(x.shape[2], device=x.device)
        return x + table[:, t[:, None] - t + len(t) - 1]
    n = free(512, 2, 1024)
    return Work([normal(max(1, big(32) * 512 // n), 12, n, n, dtype=f16), normal(12, 2 * n - 1, dtype=f16)],
                [biased],
                "const auto t = fx::arange(x.extent(2));"
                "y(ellipsis) = x + table(_, t(_, newaxis) - t + (x.extent(2) - 1))", ROUNDED)


@workload
def resize_nearest() -> Work:
    def resize(x: Tensor) -> Tensor:
        i, j = (torch.arange(n * 7 // 5, device=x.device) * 5 // 7 for n in x.shape[1:])
        return x[:, i[:, None], j]
    image = image_of(160)
    return Work([normal(big(1024), *image)], [resize],
                "y(ellipsis) = x(_, (fx::arange(y.extent(1)) * 5 / 7)(_, newaxis),"
                " fx::arange(y.extent(2)) * 5 / 7)")


@workload
def centre_spectrum() -> Work:
    image = image_of(255)
    return Work([normal(big(1024), *image)], [lambda x: torch.fft.fftshift(x, (1, 2))],
                "y(ellipsis) = fx::roll(x, {x.extent(1) / 2, x.extent(2) / 2}, {1, 2})")


@workload
def channel_scale() -> Work:
    channels, image = free(512, most=2048), image_of(7)
    return Work([normal(big(4096), channels, *image, dtype=f16), normal(channels), normal(channels)],
                [lambda x, g, b: (x * g[:, None, None] + b[:, None, None]).relu().to(x.dtype)],
                "y(ellipsis) = fx::maximum(x * g(_, newaxis, newaxis) + b(_, newaxis, newaxis), 0)", ROUNDED)


@workload
def bias_odd() -> Work:
    width = free(50257)
    return Work([normal(big(2048), width, dtype=bf16), normal(width, dtype=bf16)], [lambda x, b: x + b],
                "y(ellipsis) = x + b", ROUNDED)


@workload
def differences() -> Work:
    width = free(1000, 2)
    return Work([normal(big(65536), width)], [lambda x: x.diff()], "y(ellipsis) = fx::diff(x)")


@workload
def symmetrise() -> Work:
    n = free(96, 2, 1024)
    return Work([normal(max(1, big(6144) * 96 // n), n, n)], [lambda x: (x + x.transpose(1, 2)) * 0.5],
                "y(ellipsis) = (x + fx::swapaxes(x, 1, 2)) * 0.5")


@workload
def short_embedding() -> Work:
    width = free(20)
    return Work([normal(100000, width, dtype=f16), uniform(100000, big(8 * M))], [lambda w, ids: w[ids]],
                "y(ellipsis) = w(ids)")
