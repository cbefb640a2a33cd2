"""Reductions that feed, or are fed by, other work on the same row."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, bf16, big, distinct, f16, free, i32, normal, permutation, size, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work
from workloads.layouts import image_of, turned_grid

group = Group("rows", "fancy/reduce.hpp")


def softmax_of(x: Tensor) -> Work:
    def spelled_out(x: Tensor) -> Tensor:
        e = (x.float() - x.amax(1, True)).exp()
        return (e / e.sum(1, True)).to(x.dtype)
    return Work([x], [lambda x: x.softmax(1), spelled_out],
                "const auto e = fx::exp(f32(x) - fx::max(x, 1)(_, newaxis));"
                "y(ellipsis) = e / fx::sum(e, 1)(_, newaxis)", Tolerance(2e-2, 1e-7), compiled=(0, 1))


def matrix(rows: int, width: int, dtype: torch.dtype = torch.float32) -> Tensor:
    width = free(width, least=2)
    return normal(big(rows), width, dtype=dtype)


@group.workload(bar=215)
def softmax() -> Work:
    return softmax_of(matrix(32768, 4096, f16))


@group.workload(bar=190)
def softmax_short() -> Work:
    return softmax_of(matrix(M, 64))


@group.workload(bar=280, estimate=True)
def softmax_vocabulary() -> Work:
    return softmax_of(matrix(1024, 128256, bf16))


@group.workload(bar=7)
def softmax_decode() -> Work:
    return softmax_of(normal(64, 2048, dtype=f16))


@group.workload(bar=192)
def rms_norm() -> Work:
    x = matrix(32768, 4096, bf16)
    return Work([x, normal(x.shape[1], dtype=bf16)], [lambda x, w: F.rms_norm(x, w.shape, w, 1e-6)],
                "y(ellipsis) = f32(x) * fx::rsqrt(fx::mean(fx::square(f32(x)), 1) + 1e-6)(_, newaxis) * w",
                Tolerance(2e-2, 1e-2))


@group.workload(bar=297)
def embed_norm() -> Work:
    width = free(768, least=8)
    w, p, ids = normal(big(50257), width), normal(512, width), uniform(big(50257), big(256), 512)
    return Work([w, p, ids, normal(width), normal(width)],
                [lambda w, p, ids, g, b: F.layer_norm(w[ids] + p, g.shape, g, b, 1e-5)],
                "const auto h = w(ids) + p; const auto c = h - fx::mean(h, 2)(ellipsis, newaxis);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 2) + 1e-5)(ellipsis, newaxis) * g + b",
                ROUNDED, compulsory_bytes=(distinct(ids) + ids.numel()) * size(w[0]) + size(p, ids))


@group.workload(bar=230, estimate=True)
def cross_entropy() -> Work:
    x = matrix(4096, 50257, bf16)
    return Work([x, uniform(x.shape[1], len(x))],
                [lambda x, label: F.cross_entropy(x.float(), label, reduction="none")],
                "const auto top = f32(fx::max(x, 1));"
                "y(ellipsis) = fx::log(fx::sum(fx::exp(x - top(_, newaxis)), 1)) + top"
                " - x(fx::arange(x.extent(0)), label)", ROUNDED)


@group.workload(bar=145)
def quantize_groups() -> Work:
    return Work([matrix(M, 128, f16)],
                [lambda x: (x.float() * (127 / x.abs().amax(1, True).float())).round().to(torch.int8)],
                "y(ellipsis) = fx::round(x * (127 / f32(fx::max(fx::abs(x), 1)))(_, newaxis))",
                Tolerance(share_wrong=1e-3))


@group.workload(bar=190)
def argmax_vocabulary() -> Work:
    return Work([matrix(2048, 128256, f16)], [lambda x: x.argmax(1)],
                "y(ellipsis) = fx::argmax(x, 1)")


@group.workload(bar=225, estimate=True)
def experts_combine() -> Work:
    k, width, n = free(8), free(4096), big(8192)
    return Work([normal(k * n, width, dtype=bf16), permutation(k * n).view(n, k), normal(n, k)],
                [lambda e, place, w: (e[place] * w[..., None]).sum(1).to(bf16)],
                "y(ellipsis) = fx::sum(e(place) * w(ellipsis, newaxis), 1)", ROUNDED)


@group.workload(bar=450)
def edge_scores() -> Work:
    width, n, edges = free(64), big(M // 8), big(8 * M)
    a, b = normal(n, width), normal(n, width)
    return Work([a, b, uniform(n, edges, dtype=i32).sort().values, uniform(n, edges, dtype=i32)],
                [lambda a, b, i, j: (a[i] * b[j]).sum(1)], "y(ellipsis) = fx::sum(a(i) * b(j), 1)", ROUNDED)


@group.workload(bar=140)
def max_pool() -> Work:
    image = image_of(113)
    return Work([normal(big(128), 64, *image, dtype=f16)], [lambda x: F.max_pool2d(x, 3, 2)],
                "y(ellipsis) = fx::max("
                'fx::sliding_window_view(x, fx::shape{3, 3}, {2, 3})(_, _, "::2"_s, "::2"_s), 4, 5)')


@group.workload(bar=290)
def channel_norm() -> Work:
    def norm(x: Tensor) -> Tensor:
        c = x - x.mean((0, 2, 3), True)
        return c * ((c * c).mean((0, 2, 3), True) + 1e-5).rsqrt()
    channels, image = free(256, most=512), image_of(56)
    x = normal(big(64), channels, *image)
    return Work([x], [norm, lambda x: F.batch_norm(x, None, None, training=True)],
                "const auto c = x - fx::mean(x, 0, 2, 3)(_, newaxis, newaxis);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 0, 2, 3) + 1e-5)(_, newaxis, newaxis)",
                Tolerance(1e-4, 1e-4),  # the data is normal already, so norming moves it by about 1e-3
                compulsory_bytes=3 * size(x), in_double=True, compiled=(0, 1))


@group.workload(bar=410)
def nearest_centre() -> Work:
    width, centres = free(3), free(256)
    return Work([normal(big(M), width), normal(centres, width)],
                [lambda p, c: (p[:, None] - c).square().sum(2).argmin(1)],
                "y(ellipsis) = fx::argmin(fx::sum(fx::square(p(_, newaxis) - c), 2), 1)",
                Tolerance(share_wrong=1e-4))


@group.workload(bar=145)
def unit_vectors() -> Work:
    return Work([matrix(16 * M, 3)], [lambda x: x * (x * x).sum(1, True).rsqrt()],
                "y(ellipsis) = x * fx::rsqrt(fx::sum(x * x, 1))(_, newaxis)", ROUNDED)


@group.workload(bar=100)
def masked_mean() -> Work:
    def mean(x: Tensor, n: Tensor) -> Tensor:
        is_token = torch.arange(512, device=x.device) < n[:, None]
        return (torch.where(is_token[..., None], x.float(), 0).sum(1) / n[:, None]).half()
    width = free(1024)
    return Work([normal(big(256), 512, width, dtype=f16), uniform(512, big(256)) + 1], [mean],
                "y(ellipsis) = fx::sum(fx::where((fx::arange(512) < n(_, newaxis))(ellipsis, newaxis),"
                " f32(x), 0), 1) / n(_, newaxis)", ROUNDED)


@group.workload(bar=520)
def bicubic() -> Work:
    def taps(p: Tensor) -> Tensor:
        return p.floor().int()[..., None] + (torch.arange(4, device=p.device, dtype=i32) - 1)

    def weight(t: Tensor) -> Tensor:
        t = t.abs()
        return torch.where(t <= 1, (1.5 * t - 2.5) * t * t + 1, ((-0.5 * t + 2.5) * t - 4) * t + 2)

    def sample(image: Tensor, u: Tensor, v: Tensor) -> Tensor:
        i, j = taps(u), taps(v)
        w = weight(u[..., None] - i)[..., None] * weight(v[..., None] - j)[..., None, :]
        return (image[i[..., None], j[..., None, :]] * w[..., None]).sum((2, 3))
    n = big(2048) + 8
    return Work([normal(n, n, 3), *turned_grid(n, 1, n - 2.5)], [sample],
                "const auto taps = [](auto p) {"
                " return fx::astype<int>(fx::floor(p))(ellipsis, newaxis) + fx::arange<int>(-1, 3); };"
                "const auto weight = [](auto d) { const auto t = fx::abs(d); return"
                " fx::where(t <= 1, (1.5 * t - 2.5) * t * t + 1, ((-0.5 * t + 2.5) * t - 4) * t + 2); };"
                "const auto i = taps(u)(ellipsis, newaxis); const auto j = taps(v)(ellipsis, newaxis, _);"
                "const auto w ="
                " weight(u(ellipsis, newaxis, newaxis) - i) * weight(v(ellipsis, newaxis, newaxis) - j);"
                "y(ellipsis) = fx::sum(image(i, j) * w(ellipsis, newaxis), 2, 3)", ROUNDED)
