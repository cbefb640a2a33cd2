"""Longer formulas from graphics, finance and simulation, most with names used many times. No bars."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, arange, bf16, big, f16, free, i32, normal, u8, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work
from workloads.layouts import image_of
from workloads.rows import matrix

group = Group("formulas", "fancy/reduce.hpp")
workload = group.workload(bar=None)
HALVES = Tolerance(2e-2, 3e-2)


def nearby(n: int, *shape: int) -> Tensor:
    """For each of `n` items, the numbers of some that lie close to it, and are not itself."""
    own = arange(n).view(n, *[1] * len(shape))
    return ((own + 1 + uniform(min(64, n - 1), n, *shape)) % n).to(i32)


@workload
def trilinear() -> Work:
    def sample(volume: Tensor, u: Tensor, v: Tensor, w: Tensor) -> Tensor:
        i, j, k = u.int(), v.int(), w.int()

        def line(i: Tensor, j: Tensor) -> Tensor:
            return torch.lerp(volume[i, j, k], volume[i, j, k + 1], w - k)
        return torch.lerp(torch.lerp(line(i, j), line(i, j + 1), v - j),
                          torch.lerp(line(i + 1, j), line(i + 1, j + 1), v - j), u - i)
    side, place = free(128, 2, 256, scales=False), arange(big(24 * M)).double()
    return Work([normal(side, side, side),
                 *((place * speed % (side - 1.5)).float() for speed in (5e-6, 1e-3, 0.3))], [sample],
                "const auto i = fx::astype<int>(u), j = fx::astype<int>(v), k = fx::astype<int>(w);"
                "const auto a = u - f32(i), b = v - f32(j), c = w - f32(k);"
                "const auto line = [&](auto p, auto q) {"
                " return volume(p, q, k) * (1 - c) + volume(p, q, k + 1) * c; };"
                "const auto plane = [&](auto p) { return line(p, j) * (1 - b) + line(p, j + 1) * b; };"
                "y(ellipsis) = plane(i) * (1 - a) + plane(i + 1) * a", ROUNDED)


@workload
def option_prices() -> Work:
    def price(spot: Tensor, strike: Tensor, years: Tensor) -> Tensor:
        spread = 0.3 * years.sqrt()
        d = ((spot / strike).log() + 0.065 * years) / spread
        return (spot * 0.5 * (1 + (d * 0.70710678).erf())
                - strike * (-0.02 * years).exp() * 0.5 * (1 + ((d - spread) * 0.70710678).erf()))
    return Work([normal(big(24 * M)).abs_() + 0.5 for _ in range(3)], [price],
                "const auto spread = 0.3 * fx::sqrt(years);"
                "const auto d = (fx::log(spot / strike) + 0.065 * years) / spread;"
                "const auto below = [](auto z) { return 0.5 * (1 + fx::erf(z * 0.70710678)); };"
                "y(ellipsis) = spot * below(d) - strike * fx::exp(-0.02 * years) * below(d - spread)",
                ROUNDED)


@workload
def smooth_step() -> Work:
    def step(x: Tensor, low: Tensor, scale: Tensor) -> Tensor:
        t = ((x - low) * scale).clamp(0, 1)
        return (t * t * t * (t * (t * 6 - 15) + 10)).to(x.dtype)
    x = matrix(65536, 1500, f16)
    return Work([x, normal(x.shape[1]), normal(x.shape[1])], [step],
                "const auto t = fx::clip((x - low) * scale, 0, 1);"
                "y(ellipsis) = t * t * t * (t * (t * 6 - 15) + 10)", ROUNDED)


@workload
def turn_by_quaternions() -> Work:
    def turn(q: Tensor, v: Tensor) -> Tensor:
        t = 2 * torch.linalg.cross(q[:, 1:], v)
        return v + q[:, :1] * t + torch.linalg.cross(q[:, 1:], t)
    v = normal(big(10 * M), 3)
    return Work([normal(len(v), 4), v], [turn],
                "const auto cross = [](auto a, auto b) {"
                " return fx::roll(a, -1, 1) * fx::roll(b, 1, 1) - fx::roll(a, 1, 1) * fx::roll(b, -1, 1); };"
                'const auto axis = q(_, "1:"_s); const auto t = 2 * cross(axis, v);'
                'y(ellipsis) = v + q(_, ":1"_s) * t + cross(axis, t)', ROUNDED)


@workload
def norm_then_gelu() -> Work:
    x = matrix(65536, 1536, bf16)
    return Work([x, normal(x.shape[1], dtype=bf16), normal(x.shape[1], dtype=bf16)],
                [lambda x, g, b: F.gelu(F.layer_norm(x.float(), g.shape, g.float(), b.float()),
                                        approximate="tanh").to(x.dtype)],
                "const auto c = f32(x) - fx::mean(f32(x), 1, fx::keepdims);"
                "const auto h = c * fx::rsqrt(fx::mean(c * c, 1, fx::keepdims) + 1e-5) * g + b;"
                "y(ellipsis) = 0.5 * h * (1 + fx::tanh(0.7978845608 * (h + 0.044715 * h * h * h)))", HALVES)


@workload
def life() -> Work:
    def step(x: Tensor) -> Tensor:
        rows = x + x.roll(1, 0) + x.roll(-1, 0)
        near = rows + rows.roll(1, 1) + rows.roll(-1, 1) - x
        return ((near == 3) | ((near == 2) & (x == 1))).to(u8)
    width = free(12000, 3)
    return Work([uniform(2, big(12000), width, dtype=u8)], [step],
                "const auto rows = x + fx::roll(x, 1, 0) + fx::roll(x, -1, 0);"
                "const auto near = rows + fx::roll(rows, 1, 1) + fx::roll(rows, -1, 1) - x;"
                "y(ellipsis) = (near == 3) | ((near == 2) & (x == 1))")


@workload
def hue() -> Work:
    def hue_of(x: Tensor) -> Tensor:
        r, g, b = x.unbind(1)
        top = x.amax(1)
        span = top - x.amin(1) + 1e-3
        return torch.where(top == r, (g - b) / span,
                           torch.where(top == g, 2 + (b - r) / span, 4 + (r - g) / span))
    return Work([normal(big(24 * M), 3)], [hue_of],
                "const auto r = x(_, 0), g = x(_, 1), b = x(_, 2);"
                "const auto top = fx::maximum(fx::maximum(r, g), b);"
                "const auto span = top - fx::minimum(fx::minimum(r, g), b) + 1e-3;"
                "y(ellipsis) = fx::where(top == r, (g - b) / span,"
                " fx::where(top == g, 2 + (b - r) / span, 4 + (r - g) / span))", ROUNDED)


@workload
def pair_forces() -> Work:
    def force(p: Tensor, j: Tensor) -> Tensor:
        d = p[j] - p
        s = 1 / ((d * d).sum(1, True) + 1)
        return d * s * s * (2 * s - 1)
    width = free(3, most=16)
    p = normal(big(16 * M), width)
    return Work([p, nearby(len(p))], [force],
                "const auto d = p(j) - p; const auto s = 1 / (fx::sum(d * d, 1, fx::keepdims) + 1);"
                "y(ellipsis) = d * s * s * (2 * s - 1)", ROUNDED)


@workload
def wave_step() -> Work:
    def step(now: Tensor, before: Tensor) -> Tensor:
        p = F.pad(now[None], (1, 1, 1, 1), "replicate")[0]
        return 2 * now - before + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * now)
    now = matrix(8000, 5001)
    return Work([now, normal(*now.shape)], [step],
                'const auto p = fx::pad(now, {{1, 1}, {1, 1}}, fx::pad_mode::edge); const auto in = "1:-1"_s;'
                'y(ellipsis) = 2 * now - before + 0.2 * (p(":-2"_s, in) + p("2:"_s, in)'
                ' + p(in, ":-2"_s) + p(in, "2:"_s) - 4 * now)', ROUNDED)


@workload
def sharpen() -> Work:
    def sharpened(x: Tensor) -> Tensor:
        p = F.pad(x, (1, 1, 1, 1), "reflect").float()
        around = p[:, :-2, 1:-1] + p[:, 2:, 1:-1] + p[:, 1:-1, :-2] + p[:, 1:-1, 2:]
        return (5 * x.float() - around).to(x.dtype)
    width = free(1280, 3)
    return Work([normal(big(128), 720, width, dtype=f16)], [sharpened],
                "const auto p = f32(fx::pad(x, {{0, 0}, {1, 1}, {1, 1}}, fx::pad_mode::reflect));"
                'const auto in = "1:-1"_s; y(ellipsis) = 5 * f32(x) - p(_, ":-2"_s, in) - p(_, "2:"_s, in)'
                ' - p(_, in, ":-2"_s) - p(_, in, "2:"_s)', HALVES)


@workload
def focal_loss() -> Work:
    def loss(x: Tensor, label: Tensor) -> Tensor:
        p = x.float().sigmoid()
        is_right = label[:, None] == torch.arange(x.shape[1], device=x.device)
        q = torch.where(is_right, p, 1 - p)
        return (-(1 - q) * (1 - q) * q.log()).sum(1)
    x = matrix(2 * M, 80, f16)
    return Work([x, uniform(x.shape[1], len(x), dtype=i32)], [loss],
                "const auto p = 1 / (1 + fx::exp(-f32(x)));"
                "const auto q = fx::where(label(_, newaxis) == fx::arange<int>(x.extent(1)), p, 1 - p);"
                "y(ellipsis) = fx::sum(-(1 - q) * (1 - q) * fx::log(q), 1)", ROUNDED)


@workload
def triangle_areas() -> Work:
    def areas(p: Tensor, f: Tensor) -> Tensor:
        a, b = p[f[:, 1]] - p[f[:, 0]], p[f[:, 2]] - p[f[:, 0]]
        return 0.5 * (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]).abs()
    p = normal(big(16 * M), 2)
    return Work([p, nearby(len(p), 3)], [areas],
                "const auto a = p(f(_, 1)) - p(f(_, 0)), b = p(f(_, 2)) - p(f(_, 0));"
                "y(ellipsis) = 0.5 * fx::abs(a(_, 0) * b(_, 1) - a(_, 1) * b(_, 0))", ROUNDED)


@workload
def kernel_density() -> Work:
    width, centres = free(2, most=16), free(200)
    return Work([normal(big(M), width), normal(centres, width)],
                [lambda p, c: (-(p[:, None] - c).square().sum(2)).exp().mean(1)],
                "y(ellipsis) = fx::mean(fx::exp(-fx::sum(fx::square(p(_, newaxis) - c), 2)), 1)", ROUNDED)


@workload
def depthwise() -> Work:
    def convolve(x: Tensor, w: Tensor) -> Tensor:
        windows = F.pad(x, (0, 0, 1, 1, 1, 1)).unfold(1, 3, 1).unfold(2, 3, 1)
        return (windows.float() * w.permute(2, 0, 1)).sum((4, 5)).to(x.dtype)
    image, channels = image_of(56), free(96)
    x = normal(big(192), *image, channels, dtype=f16)
    return Work([x, normal(3, 3, channels, dtype=f16)], [convolve],
                "const auto padded = fx::pad(x, {{0, 0}, {1, 1}, {1, 1}, {0, 0}});"
                "y(ellipsis) = fx::sum(f32(fx::sliding_window_view(padded, fx::shape{3, 3}, {1, 2}))"
                " * fx::transpose(w, 2, 0, 1), 4, 5)", HALVES)


@workload
def red_from_video() -> Work:
    def red(luma: Tensor, chroma: Tensor) -> Tensor:
        spread = chroma.repeat_interleave(2, 1).repeat_interleave(2, 2)
        return (luma + 1.5 * (spread.float() - 128)).clamp(0, 255).to(u8)
    (rows, columns), n = image_of(540), big(160)
    return Work([uniform(256, n, 2 * rows, 2 * columns, dtype=u8), uniform(256, n, rows, columns, dtype=u8)],
                [red], "y(ellipsis) = fx::clip("
                "f32(luma) + 1.5 * (f32(fx::repeat(fx::repeat(chroma, 2, 1), 2, 2)) - 128), 0, 255)")


@workload
def gravity() -> Work:
    def pull(p: Tensor, q: Tensor, mass: Tensor) -> Tensor:
        dx, dy, dz = (q - p[:, None]).unbind(2)
        return (mass * (dx * dx + dy * dy + dz * dz + 0.1).rsqrt()).sum(1)
    bodies = free(512)
    return Work([normal(big(M // 2), 3), normal(bodies, 3), normal(bodies)], [pull],
                "const auto d = q - p(_, newaxis);"
                "const auto dx = d(ellipsis, 0), dy = d(ellipsis, 1), dz = d(ellipsis, 2);"
                "y(ellipsis) = fx::sum(mass * fx::rsqrt(dx * dx + dy * dy + dz * dz + 0.1), 1)", ROUNDED)


@workload
def upwind() -> Work:
    def step(x: Tensor, speed: Tensor) -> Tensor:
        back, ahead = x - x.roll(1, 1), x.roll(-1, 1) - x
        slope = torch.where(back * ahead > 0, torch.where(back.abs() < ahead.abs(), back, ahead), 0)
        return x - speed * (back + 0.5 * slope)
    x = matrix(12000, 3333)
    return Work([x, normal(*x.shape)], [step],
                "const auto back = x - fx::roll(x, 1, 1); const auto ahead = fx::roll(x, -1, 1) - x;"
                "const auto slope ="
                " fx::where(back * ahead > 0, fx::where(fx::abs(back) < fx::abs(ahead), back, ahead), 0);"
                "y(ellipsis) = x - speed * (back + 0.5 * slope)", ROUNDED)
