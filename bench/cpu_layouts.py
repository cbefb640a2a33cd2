"""The CPU's layouts, at their usual shapes or at drawn ones. Those that only move elements take any size of
element; the others work in float32, since plain C++ has no half type."""

from collections.abc import Callable
from typing import Any

import numpy as np
from cpu_workloads import Array, Idiom, M, Workload, normal, poisoned, rng, uniform
from extents import Extents
from numpy.lib.stride_tricks import sliding_window_view


class Sizes:
    """The usual ones, if it has no seed."""

    def __init__(self, seed: int | None = None) -> None:
        self.drawn = None if seed is None else Extents(seed)

    def free(self, usual: int, least: int = 1, most: int = M, scales: bool = True) -> int:
        """If the data `scales` with it, a later `big` makes up for it."""
        return self.drawn.extent(usual, least, most, scales) if self.drawn else usual

    def big(self, usual: int) -> int:
        return self.drawn.big(usual) if self.drawn else usual

    def image(self, side: int) -> tuple[int, int]:
        return self.free(side, 4, 2 * side), self.free(side, 4, 4 * side)

    def element_bytes(self, usual: int) -> int:
        if not self.drawn:
            return usual
        size = self.drawn.dice.choice((1, 2, 4, 8))
        self.drawn.shrinkage *= size / usual
        return size


def moving(idiom: Idiom, element_bytes: int, *shapes: tuple[int, ...]) -> Workload:
    """Where the idiom gives a view, it is copied to the target."""
    args = [rng.integers(0, 256 ** element_bytes, shape, f"u{element_bytes}") for shape in shapes]
    result = idiom(*args)
    target = np.zeros(result.shape, result.dtype)
    if np.may_share_memory(result, args[0]):
        return Workload([target, *args], [lambda y, *given: np.copyto(y, idiom(*given))])
    return Workload([target, *args], [lambda y, *given: idiom(*given)], returns_result=True)


def framed(x: Array, width: int, mode: Any = "constant") -> Array:
    padded: Array = np.pad(x, ((0, 0), (width, width), (width, width)), mode)
    return padded


def concat_columns(s: Sizes) -> Workload:
    size, first = s.element_bytes(2), s.free(4096)
    other = max(1, s.free(1024, scales=False) * first // 4096)
    return moving(lambda *parts: np.concatenate(parts, 1), size,
                  *[(s.big(1024), n) for n in (first, other, other)])


def stack_last(s: Sizes) -> Workload:
    return moving(lambda *parts: np.stack(parts, 1), s.element_bytes(4), *[(s.big(M),)] * 3)


def pad_zero(s: Sizes) -> Workload:
    size, image = s.element_bytes(2), s.image(224)
    return moving(lambda x: framed(x, 1), size, (s.big(128), *image))


def pad_reflect(s: Sizes) -> Workload:
    size, image = s.element_bytes(4), s.image(250)
    return moving(lambda x: framed(x, 3, "reflect"), size, (s.big(64), *image))


def shifted_windows(s: Sizes) -> Workload:
    size, width = s.element_bytes(2), s.free(96)
    return moving(lambda x: np.roll(x, (-3, -3), (1, 2)).reshape(-1, 8, 7, 8, 7, width).swapaxes(2, 3).copy(),
                  size, (s.big(24), 56, 56, width))


def roll_inner(s: Sizes) -> Workload:
    size, width = s.element_bytes(4), s.free(4096)
    return moving(lambda x: np.roll(x, 5, 1), size, (s.big(1024), width))


def repeat_heads(s: Sizes) -> Workload:
    size, head = s.element_bytes(2), (s.free(2048, most=4096), s.free(128, most=512))
    return moving(lambda x: x.repeat(4, 0), size, (s.big(8), *head))


def tile_twice(s: Sizes) -> Workload:
    size, width = s.element_bytes(4), s.free(1000)
    return moving(lambda x: np.tile(x, (2, 2)), size, (s.big(1000), width))


def ravel_reversed(s: Sizes) -> Workload:
    size, width = s.element_bytes(4), s.free(2000)
    return moving(lambda x: x[::-1].ravel(), size, (s.big(2000), width))


def pixel_shuffle(s: Sizes) -> Workload:
    size, (h, w) = s.element_bytes(2), s.image(128)
    return moving(lambda x: x.reshape(-1, 2, 2, h, w).transpose(0, 3, 1, 4, 2).reshape(-1, 2 * h, 2 * w),
                  size, (4 * s.big(128), h, w))


def upsample(s: Sizes) -> Workload:
    size, image = s.element_bytes(2), s.image(128)
    return moving(lambda x: x.repeat(2, 2).repeat(2, 1), size, (s.big(128), *image))


def im2col(s: Sizes) -> Workload:
    size, (h, w) = s.element_bytes(4), s.image(56)
    return moving(lambda x: sliding_window_view(framed(x, 1), (h, w), (1, 2)).reshape(-1, h * w), size,
                  (s.big(128), h, w))


def decode_image(s: Sizes) -> Workload:
    def f(y: Array, x: Array, mean: Array, scale: Array) -> None:
        np.subtract(x.transpose(0, 3, 1, 2), mean[:, None, None], y)
        y *= scale[:, None, None]
    image, colours = s.image(224), s.free(3)
    x = uniform(256, s.big(40), *image, colours, dtype=np.uint8)
    return Workload([poisoned(len(x), colours, *image), x, normal(colours), normal(colours)], [f], 1e-3)


def transpose_odd(s: Sizes) -> Workload:
    size, width = s.element_bytes(4), s.free(2049)
    return moving(np.transpose, size, (s.big(2047), width))


def transpose_small(s: Sizes) -> Workload:
    size, matrix = s.element_bytes(4), (s.free(8), s.free(8))
    return moving(lambda x: x.swapaxes(1, 2), size, (s.big(M // 16), *matrix))


def rotary(s: Sizes) -> Workload:
    def f(q: Array, cosines: Array, sines: Array, position: Array) -> None:
        a, b = q[..., :half], q[..., half:]
        cosine, sine = cosines[position][:, None], sines[position][:, None]
        a[...], b[...] = a * cosine - b * sine, b * cosine + a * sine
    heads, half = s.free(32), s.free(64)
    q, angle = normal(s.big(1024), heads, 2 * half), normal(2048, half)
    return Workload([q, np.cos(angle), np.sin(angle), uniform(2048, len(q))], [f], 1e-5)


def swiglu(s: Sizes) -> Workload:
    def f(y: Array, x: Array) -> None:
        np.exp(np.negative(x[:, :half], y), y)
        y += 1
        np.divide(x[:, :half], y, y)
        y *= x[:, half:]
    half = s.free(11008)
    x = normal(s.big(224), 2 * half)
    return Workload([poisoned(len(x), half), x], [f], 1e-4)


def causal_mask(s: Sizes) -> Workload:
    def f(y: Array, x: Array) -> None:
        t = np.arange(n)
        np.copyto(np.multiply(x, 0.125, y), -1e4, where=t[:, None] < t)
    n = s.free(512, most=1024)
    x = normal(max(1, s.big(16) * 512 // n), n, n)
    return Workload([poisoned(*x.shape), x], [f])


def dequantize(s: Sizes) -> Workload:
    def f(y: Array, q: Array, scale: Array) -> None:
        k = np.arange(y.shape[1])
        nibbles = (q.take(k // 2, 1) >> (k % 2 * 4).astype(np.uint8) & 15).view(np.int8)
        np.multiply(nibbles - 8, scale.take(k // 128, 1), y)
    groups, rows = s.free(64), s.big(768)
    return Workload([poisoned(rows, 128 * groups), uniform(256, rows, 64 * groups, dtype=np.uint8),
                     normal(rows, groups)], [f], 1e-5)


def bilinear(s: Sizes) -> Workload:
    def f(y: Array, image: Array, u: Array, v: Array) -> Any:
        i, j = u.astype(np.intp), v.astype(np.intp)
        a, b = (u - np.floor(u))[..., None], (v - np.floor(v))[..., None]
        return ((image[i, j] * (1 - b) + image[i, j + 1] * b) * (1 - a)
                + (image[i + 1, j] * (1 - b) + image[i + 1, j + 1] * b) * a)
    colours, n = s.free(3, most=8, scales=False), s.big(960)
    r, c = np.ogrid[:n, :n]
    grid = [(0.9 * p + 0.09 * q).astype(np.float32) for p, q in ((r, c), (c, n - r))]
    return Workload([poisoned(n, n, colours), normal(n, n, colours), *grid], [f], 1e-5, returns_result=True)


def periodic_laplace(s: Sizes) -> Workload:
    plane = s.image(160)
    x = normal(s.big(160), *plane)
    return Workload([poisoned(*x.shape), x],
                    [lambda y, x: sum(np.roll(x, by, d) for d in range(3) for by in (1, -1)) - 6 * x],
                    1e-4, returns_result=True)


def adam(s: Sizes) -> Workload:
    def f(state: Array, g: Array) -> None:
        p, m, v = state
        m *= 0.9
        m += 0.1 * g
        v *= 0.999
        v += 0.001 * g * g
        p -= 0.001 * m / (np.sqrt(v) + 1e-3)
    return Workload([np.abs(normal(3, s.big(M))), normal(s.big(M))], [f], 1e-5)


LAYOUTS: list[Callable[[Sizes], Workload]] = [
    concat_columns, stack_last, pad_zero, pad_reflect, shifted_windows, roll_inner, repeat_heads, tile_twice,
    ravel_reversed, pixel_shuffle, upsample, im2col, decode_image, transpose_odd, transpose_small, rotary,
    swiglu, causal_mask, dequantize, bilinear, periodic_laplace, adam]
