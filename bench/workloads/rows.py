"""Reductions that feed, or are fed by, other work on the same row."""

# mypy: disable-error-code="import-not-found"
import torch
import torch.nn.functional as F
from torch import Tensor

from workloads.data import M, bf16, big, distinct, f16, i32, normal, permutation, size, uniform
from workloads.definition import ROUNDED, Group, Tolerance, Work
from workloads.layouts import turned_grid

group = Group("rows", "fancy/reduce.hpp")


def softmax_of(x: Tensor) -> Work:
    def spelled_out(x: Tensor) -> Tensor:
        e = (x.float() - x.amax(1, True)).exp()
        return (e / e.sum(1, True)).to(x.dtype)
    return Work([x], [lambda x: x.softmax(1), spelled_out],
                "const auto e = fx::exp(f32(x) - fx::max(x, 1)(_, newaxis));"
                "y(ellipsis) = e / fx::sum(e, 1)(_, newaxis)", Tolerance(2e-2, 1e-7), compiled=(0, 1))


@group.workload(bar=215)
def softmax() -> Work:
    return softmax_of(normal(big(32768), 4096, dtype=f16))


@group.workload(bar=190)
def softmax_short() -> Work:
    return softmax_of(normal(big(M), 64))


@group.workload(bar=280, estimate=True)
def softmax_vocabulary() -> Work:
    return softmax_of(normal(big(1024), 128256, dtype=bf16))


@group.workload(bar=7)
def softmax_decode() -> Work:
    return softmax_of(normal(64, 2048, dtype=f16))


@group.workload(bar=192)
def rms_norm() -> Work:
    return Work([normal(big(32768), 4096, dtype=bf16), normal(4096, dtype=bf16)],
                [lambda x, w: F.rms_norm(x, (4096,), w, 1e-6)],
                "y(ellipsis) = f32(x) * fx::rsqrt(fx::mean(fx::square(f32(x)), 1) + 1e-6)(_, newaxis) * w",
                Tolerance(2e-2, 1e-2))


@group.workload(bar=297)
def embed_norm() -> Work:
    w, p, ids = normal(big(50257), 768), normal(512, 768), uniform(big(50257), big(256), 512)
    return Work([w, p, ids, normal(768), normal(768)],
                [lambda w, p, ids, g, b: F.layer_norm(w[ids] + p, (768,), g, b, 1e-5)],
                "const auto h = w(ids) + p; const auto c = h - fx::mean(h, 2)(ellipsis, newaxis);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 2) + 1e-5)(ellipsis, newaxis) * g + b",
                ROUNDED, compulsory_bytes=(distinct(ids) + ids.numel()) * size(w[0]) + size(p, ids))


@group.workload(bar=230, estimate=True)
def cross_entropy() -> Work:
    return Work([normal(big(4096), 50257, dtype=bf16), uniform(50257, big(4096))],
                [lambda x, label: F.cross_entropy(x.float(), label, reduction="none")],
                "const auto top = f32(fx::max(x, 1));"
                "y(ellipsis) = fx::log(fx::sum(fx::exp(x - top(_, newaxis)), 1)) + top"
                " - x(fx::arange(x.extent(0)), label)", ROUNDED)


@group.workload(bar=145)
def quantize_groups() -> Work:
    return Work([normal(big(M), 128, dtype=f16)],
                [lambda x: (x.float() * (127 / x.abs().amax(1, True).float())).round().to(torch.int8)],
                "y(ellipsis) = fx::round(x * (127 / f32(fx::max(fx::abs(x), 1)))(_, newaxis))",
                Tolerance(share_wrong=1e-3))


@group.workload(bar=190)
def argmax_vocabulary() -> Work:
    return Work([normal(big(2048), 128256, dtype=f16)], [lambda x: x.argmax(1)],
                "y(ellipsis) = fx::argmax(x, 1)")


@group.workload(bar=225, estimate=True)
def experts_combine() -> Work:
    n = big(8192)
    return Work([normal(8 * n, 4096, dtype=bf16), permutation(8 * n).view(n, 8), normal(n, 8)],
                [lambda e, place, w: (e[place] * w[..., None]).sum(1).to(bf16)],
                "y(ellipsis) = fx::sum(e(place) * w(ellipsis, newaxis), 1)", ROUNDED)


@group.workload(bar=450)
def edge_scores() -> Work:
    n, edges = big(M // 8), big(8 * M)
    a, b = normal(n, 64), normal(n, 64)
    return Work([a, b, uniform(n, edges, dtype=i32).sort().values, uniform(n, edges, dtype=i32)],
                [lambda a, b, i, j: (a[i] * b[j]).sum(1)], "y(ellipsis) = fx::sum(a(i) * b(j), 1)", ROUNDED)


@group.workload(bar=140)
def max_pool() -> Work:
    return Work([normal(big(128), 64, 113, 113, dtype=f16)], [lambda x: F.max_pool2d(x, 3, 2)],
                "y(ellipsis) = fx::max("
                'fx::sliding_window_view(x, fx::shape{3, 3}, {2, 3})(_, _, "::2"_s, "::2"_s), 4, 5)')


@group.workload(bar=290)
def channel_norm() -> Work:
    def norm(x: Tensor) -> Tensor:
        c = x - x.mean((0, 2, 3), True)
        return c * ((c * c).mean((0, 2, 3), True) + 1e-5).rsqrt()
    x = normal(big(64), 256, 56, 56)
    return Work([x], [norm, lambda x: F.batch_norm(x, None, None, training=True)],
                "const auto c = x - fx::mean(x, 0, 2, 3)(_, newaxis, newaxis);"
                "y(ellipsis) = c * fx::rsqrt(fx::mean(c * c, 0, 2, 3) + 1e-5)(_, newaxis, newaxis)",
                Tolerance(1e-4, 1e-4),  # the data is normal already, so norming moves it by about 1e-3
                compulsory_bytes=3 * size(x), in_double=True, compiled=(0, 1))


@group.workload(bar=410)
def nearest_centre() -> Work:
    return Work([normal(big(M), 3), normal(256, 3)],
                [lambda p, c: (p[:, None] - c).square().sum(2).argmin(1)],
                "y(ellipsis) = fx::argmin(fx::sum(fx::square(p(_, newaxis) - c), 2), 1)",
                Tolerance(share_wrong=1e-4))


@group.workload(bar=145)
def unit_vectors() -> Work:
    return Work([normal(big(16 * M), 3)], [lambda x: x * (x * x).sum(1, True).rsqrt()],
                "y(ellipsis) = x * fx::rsqrt(fx::sum(x * x, 1))(_, newaxis)", ROUNDED)


@group.workload(bar=100)
def masked_mean() -> Work:
    def mean(x: Tensor, n: Tensor) -> Tensor:
        is_token = torch.arange(512, device=x.device) < n[:, None]
        return (torch.where(is_token[..., None], x.float(), 0).sum(1) / n[:, None]).half()
    return Work([normal(big(256), 512, 1024, dtype=f16), uniform(512, big(256)) + 1], [mean],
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
