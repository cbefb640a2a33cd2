"""Rearrangements and computed indices: no reduction, and every byte moves once."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, arange, bf16, big, f16, free, i32, normal, u8, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work

group = Group("layouts", "fancy/core.hpp")


def image_of(side: int) -> tuple[int, int]:
    return free(side, 4, 2 * side), free(side, 4, 4 * side)


@group.workload(bar=150)
def concat_columns() -> Work:
    first, other = free(4096), free(1024, scales=False)
    other = max(1, other * first // 4096)
    return Work([normal(big(16384), n, dtype=f16) for n in (first, other, other)],
                [lambda a, b, c: torch.cat([a, b, c], 1)],
                "y(ellipsis) = fx::concatenate(fx::axis{1}, a, b, c)")


@group.workload(bar=150)
def stack_last() -> Work:
    return Work([normal(big(16 * M)) for _ in range(3)], [lambda a, b, c: torch.stack([a, b, c], 1)],
                "y(ellipsis) = fx::stack(fx::axis{1}, a, b, c)")


@group.workload(bar=160)
def pad_zero() -> Work:
    image = image_of(224)
    return Work([normal(big(32), 64, *image, dtype=f16)], [lambda x: F.pad(x, (1, 1, 1, 1))],
                "y(ellipsis) = fx::pad(x, {{0, 0}, {0, 0}, {1, 1}, {1, 1}})")


@group.workload(bar=195)
def pad_reflect() -> Work:
    image = image_of(250)
    return Work([normal(big(16), 64, *image)], [lambda x: F.pad(x, (3, 3, 3, 3), "reflect")],
                "y(ellipsis) = fx::pad(x, {{0, 0}, {0, 0}, {3, 3}, {3, 3}}, fx::pad_mode::reflect)")


@group.workload(bar=120)
def shifted_windows() -> Work:
    def windows(x: Tensor) -> Tensor:
        return x.roll((-3, -3), (1, 2)).view(-1, 8, 7, 8, 7, width).permute(0, 1, 3, 2, 4, 5).contiguous()
    width = free(96)
    return Work([normal(big(256), 56, 56, width, dtype=f16)], [windows],
                "y(ellipsis) = fx::transpose(fx::reshape("
                "fx::roll(x, {-3, -3}, {1, 2}), -1, 8, 7, 8, 7, x.extent(3)), 0, 1, 3, 2, 4, 5)")


@group.workload(bar=190)
def roll_inner() -> Work:
    width = free(4096)
    return Work([normal(big(16384), width)], [lambda x: x.roll(5, 1)], "y(ellipsis) = fx::roll(x, 5, 1)")


@group.workload(bar=240)
def repeat_heads() -> Work:
    head = free(4096, most=4096), free(128, most=512)
    return Work([normal(big(16), 8, *head, dtype=bf16)], [lambda x: x.repeat_interleave(4, 1)],
                "y(ellipsis) = fx::repeat(x, 4, 1)")


@group.workload(bar=200)
def pixel_shuffle() -> Work:
    image = image_of(128)
    return Work([normal(big(32), 256, *image, dtype=f16)], [lambda x: F.pixel_shuffle(x, 2)],
                "y(ellipsis) = fx::reshape(fx::transpose("
                "fx::reshape(x, -1, 64, 2, 2, x.extent(2), x.extent(3)), 0, 1, 4, 2, 5, 3), y.shape())")


@group.workload(bar=135)
def upsample() -> Work:
    image = image_of(128)
    return Work([normal(big(32), 64, *image, dtype=f16)], [lambda x: F.interpolate(x, scale_factor=2)],
                "y(ellipsis) = fx::repeat(fx::repeat(x, 2, 2), 2, 3)")


@group.workload(bar=120)
def im2col() -> Work:
    image = image_of(56)
    return Work([normal(big(32), 64, *image)], [lambda x: F.unfold(x, 3, padding=1)],
                "y(ellipsis) = fx::reshape(fx::sliding_window_view("
                "fx::pad(x, {{0, 0}, {0, 0}, {1, 1}, {1, 1}}),"
                " fx::shape{x.extent(2), x.extent(3)}, {2, 3}), y.shape())")


@group.workload(bar=142)
def decode_image() -> Work:
    image, colours = image_of(224), free(3)
    return Work([uniform(256, big(512), *image, colours, dtype=u8), normal(colours), normal(colours)],
                [lambda x, mean, scale: ((x - mean) * scale).permute(0, 3, 1, 2).contiguous()],
                "y(ellipsis) = fx::transpose((x - mean) * scale, 0, 3, 1, 2)", ROUNDED)


@group.workload(bar=250, estimate=True)
def transpose_odd() -> Work:
    width = free(8193)
    return Work([normal(big(8191), width)], [lambda x: x.t().contiguous()], "y(ellipsis) = fx::transpose(x)")


@group.workload(bar=187)
def transpose_small() -> Work:
    matrix = free(8), free(8)
    return Work([normal(big(M), *matrix)], [lambda x: x.transpose(1, 2).contiguous()],
                "y(ellipsis) = fx::swapaxes(x, 1, 2)")


@group.workload(bar=200, estimate=True)
def rotary() -> Work:
    def turn(q: Tensor, c: Tensor, s: Tensor, position: Tensor) -> Tensor:
        a, b = q[..., :half].float(), q[..., half:].float()
        cosine, sine = c[position][:, None], s[position][:, None]
        q[..., :half], q[..., half:] = a * cosine - b * sine, b * cosine + a * sine
        return q
    heads, half = free(32), free(64)
    angle = normal(8192, half).float()
    q = normal(big(32768), heads, 2 * half, dtype=bf16)
    return Work([q, angle.cos(), angle.sin(), uniform(8192, len(q))], [turn],
                "const auto a = q(ellipsis, slice(c.extent(1))), b = q(ellipsis, slice(c.extent(1), none));"
                "const auto cosine = c(position)(_, newaxis), sine = s(position)(_, newaxis);"
                "fx::assign(fx::tie(a, b), a * cosine - b * sine, b * cosine + a * sine)",
                ROUNDED, in_place=True)


@group.workload(bar=185)
def swiglu() -> Work:
    half = free(11008)
    return Work([normal(big(8192), 2 * half, dtype=bf16)], [lambda x: F.silu(x[:, :half]) * x[:, half:]],
                "const auto half = y.extent(1); const auto g = f32(x(_, slice(half)));"
                "y(ellipsis) = g / (1 + fx::exp(-g)) * x(_, slice(half, none))", Tolerance(2e-2, 1e-2))


@group.workload(bar=186)
def causal_mask() -> Work:
    def mask(x: Tensor) -> Tensor:
        t = torch.arange(x.shape[-1], device=x.device)
        return torch.where(t[:, None] >= t, x * 0.125, -1e4)
    n = free(1024, most=4096)
    return Work([normal(max(1, big(128) * 1024 // n), n, n, dtype=f16)], [mask],
                "const auto t = fx::arange(x.extent(2));"
                "y(ellipsis) = fx::where(t(_, newaxis) >= t, x * 0.125, -1e4)", ROUNDED)


@group.workload(bar=255)
def dequantize() -> Work:
    def unpack(q: Tensor, scale: Tensor) -> Tensor:
        k = torch.arange(2 * q.shape[1], device=q.device, dtype=i32)
        return ((q[:, k // 2] >> (k % 2 * 4) & 15) - 8) * scale[:, k // 128]
    groups, rows = free(64), big(28672)
    return Work([uniform(256, rows, 64 * groups, dtype=u8), normal(rows, groups, dtype=f16)], [unpack],
                "const auto k = fx::arange(y.extent(1));"
                "y(ellipsis) = ((q(_, k / 2) >> k % 2 * 4 & 15) - 8) * scale(_, k / 128)", ROUNDED)


def turned_grid(n: int, low: float, high: float) -> tuple[Tensor, Tensor]:
    """Where to sample an n by n image, to turn and enlarge it a little."""
    r, c = arange(n).float()[:, None], arange(n).float()
    return (0.9 * r + 0.09 * c).clamp(low, high), (0.9 * c + 0.09 * (n - r)).clamp(low, high)


@group.workload(bar=285)
def bilinear() -> Work:
    def sample(image: Tensor, u: Tensor, v: Tensor) -> Tensor:
        i, j = u.floor().int(), v.floor().int()
        a, b = (u - i)[..., None], (v - j)[..., None]
        return ((image[i, j] * (1 - b) + image[i, j + 1] * b) * (1 - a)
                + (image[i + 1, j] * (1 - b) + image[i + 1, j + 1] * b) * a)
    colours = free(3, most=8, scales=False)
    n = big(4096) + 8
    return Work([normal(n, n, colours), *turned_grid(n, 0, n - 1.5)], [sample],
                "const auto i = fx::astype<int>(fx::floor(u)); const auto j = fx::astype<int>(fx::floor(v));"
                "const auto a = (u - i)(ellipsis, newaxis); const auto b = (v - j)(ellipsis, newaxis);"
                "y(ellipsis) = (image(i, j) * (1 - b) + image(i, j + 1) * b) * (1 - a)"
                " + (image(i + 1, j) * (1 - b) + image(i + 1, j + 1) * b) * a", ROUNDED)


@group.workload(bar=215)
def periodic_laplace() -> Work:
    def laplace(x: Tensor) -> Tensor:
        return (x.roll(1, 0) + x.roll(-1, 0) + x.roll(1, 1) + x.roll(-1, 1) + x.roll(1, 2) + x.roll(-1, 2)
                - 6 * x)
    plane = image_of(400)
    return Work([normal(big(400), *plane)], [laplace],
                "y(ellipsis) = fx::roll(x, 1, 0) + fx::roll(x, -1, 0) + fx::roll(x, 1, 1)"
                " + fx::roll(x, -1, 1) + fx::roll(x, 1, 2) + fx::roll(x, -1, 2) - 6 * x", ROUNDED)


@group.workload(bar=325)
def adam() -> Work:
    def step(state: Tensor, g: Tensor) -> Tensor:
        p, m, v = state
        m1, v1 = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        p.sub_(0.001 * m1 / (v1.sqrt() + 1e-3))
        m.copy_(m1)
        v.copy_(v1)
        return state
    return Work([normal(3, big(32 * M)).abs_(), normal(big(32 * M))], [step],
                "const auto p = state(0), m = state(1), v = state(2);"
                "const auto m1 = 0.9 * m + 0.1 * g; const auto v1 = 0.999 * v + 0.001 * g * g;"
                "fx::assign(fx::tie(p, m, v), p - 0.001 * m1 / (fx::sqrt(v1) + 1e-3), m1, v1)",
                Tolerance(1e-4, 1e-4), in_place=True)  # a step moves p and v by about 1e-3
