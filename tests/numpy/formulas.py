"""Statements on masks, index policies and rearrangements, each spelled in C++ and in NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from subscripts import Array, Shape, UnsuitableError, draw_slice

# What a formula is applied to, in both languages. A transposed source has no axes that merge.
SOURCES: dict[str, Callable[[Array], Array]] = {
    "x": lambda x: x,
    "fx::transpose(x)": np.transpose,
    "(x * 1000 + fx::flip(x))": lambda x: x * 1000 + np.flip(x),
}
VIEW, TRANSPOSED, EXPRESSION = SOURCES
PAD_MODES = ["constant", "edge", "wrap", "reflect"]


class Draw:
    """Random arguments for a source of a given shape. Some are wrong on purpose."""

    def __init__(self, rng: Random, shape: Shape) -> None:
        self.rng = rng
        self.shape = shape
        self.integer = rng.randint

    def rarely(self) -> bool:
        return self.rng.random() < 0.06

    def axis(self, added: int = 0) -> int:
        rank = len(self.shape) + added
        return self.rng.choice([rank, -rank - 1]) if self.rarely() else self.rng.randrange(-rank, rank)

    def range(self, axis: int) -> slice:
        return draw_slice(self.rng, self.shape[axis])

    def width(self) -> int:
        return -1 if self.rng.random() < 0.02 else self.rng.choice([0, 0, 1, 2, 3, 9])

    def factors(self, count: int) -> list[int]:
        """Extents of the source's size, one of them perhaps -1."""
        rest, extents = int(np.prod(self.shape)), []
        for _ in range(count - 1):
            extents.append(self.rng.choice([n for n in range(1, rest + 1) if rest % n == 0] or [1, 3]))
            rest //= extents[-1]
        extents.append(rest + self.rarely())
        self.rng.shuffle(extents)
        if self.rng.random() < 0.4:
            extents[self.rng.randrange(count)] = -1
        return extents

    def mask(self, *axes: int, count: int | None = None) -> Any:
        shape = [self.shape[axis] for axis in axes]
        shape[-1] += self.rarely()
        size = int(np.prod(shape))
        if count is None:
            count = self.rng.choice([0, size, *(self.integer(0, size) for _ in range(6))])
        flags = np.zeros(size, bool)
        flags[self.rng.sample(range(size), min(count, size))] = True
        return flags.reshape(shape)

    def within(self, shape: Shape, low: int, high: int) -> Array:
        if low == high:
            raise UnsuitableError
        return np.reshape(self.rng.choices(range(low, high), k=int(np.prod(shape))), shape).astype(np.int64)

    def valid(self, axis: int, *shape: int) -> Array:
        return self.within(shape, -self.shape[axis], self.shape[axis])

    def wild(self, axis: int, *shape: int) -> Array:
        """Indices on both sides of the axis, up to several turns away."""
        reach = self.shape[axis] * self.rng.choice([1, 1, 3])
        return self.within(shape, -reach, reach + self.shape[axis])


@dataclass(frozen=True)
class Formula:
    spelling: str  # {x} is the source; {0}, {1}, ... are the drawn arguments
    rank: int
    draw: Callable[[Draw], list[Any]]
    numpy: Callable[..., Array]
    operation: str = "read"  # or a key of patterns.STATEMENTS
    source: str = VIEW
    single_value: bool = False


def or_fill(x: Array, i: Array, axis: int, fill: int) -> Array:
    inside = (i >= 0) & (i < x.shape[axis])
    spare = np.full_like(x.take([0], axis), fill)
    return np.concatenate([x, spare], axis).take(np.where(inside, i, -1), axis)


def written(formula: Formula, *operations: str) -> list[Formula]:
    return [formula, *(replace(formula, operation=operation) for operation in operations)]


def mask_formulas() -> list[Formula]:
    lone = Formula("{x}({0})", 2, lambda d: [d.mask(0, 1)], lambda x, m: x[m])
    rows = Formula("{x}({0})", 2, lambda d: [d.mask(0)], lambda x, m: x[m])
    last = Formula("{x}(ellipsis, {0})", 3, lambda d: [d.mask(2)], lambda x, m: x[..., m])
    separated = Formula(
        "{x}(-1, {0}, newaxis, {1})",
        4,
        lambda d: [d.range(1), d.mask(2, 3)],
        lambda x, s, m: x[-1, s, None, m],
    )
    with_array = Formula(
        "{x}({0}, _, {1})",
        3,
        lambda d: [d.mask(0, count=2), d.valid(2, 3, 2)],
        lambda x, m, i: x[m, :, i],
    )
    paired = Formula(
        "{x}(_, {0}, {1})",
        3,
        lambda d: [d.mask(1, count=2), d.mask(2, count=d.integer(1, 3))],
        lambda x, m, n: x[:, m, n],
    )
    return [
        *written(lone, "assign", "add_at"),
        replace(lone, source=TRANSPOSED),
        *written(rows, "assign"),
        *written(last, "assign"),
        *written(separated, "assign"),
        *written(with_array, "add_at"),
        paired,
        *(
            replace(formula, operation=operation, single_value=True)
            for formula in (lone, rows, last, separated)
            for operation in ("assign", "add")
        ),
    ]


def policy_formulas() -> list[Formula]:
    def rows(d: Draw) -> list[Any]:
        return [d.wild(0, 5)]

    def columns(d: Draw) -> list[Any]:
        return [d.wild(1, 9)]

    def both(policy: str, numpy: Callable[[Array, Array, int], Array]) -> list[Formula]:
        return [
            Formula(f"{{x}}({policy})", 2, rows, lambda x, i: numpy(x, i, 0)),
            Formula(f"{{x}}(_, {policy})", 2, columns, lambda x, i: numpy(x, i, 1)),
        ]

    clip = both("fx::clip({0})", lambda x, i, axis: x.take(i, axis, mode="clip"))
    wrap = both("fx::wrap({0})", lambda x, i, axis: x.take(i, axis, mode="wrap"))
    skip = both("fx::or_skip({0})", lambda x, i, axis: or_fill(x, i, axis, 0))
    return [
        *clip,
        *wrap,
        *both("fx::or_fill({0}, -7)", lambda x, i, axis: or_fill(x, i, axis, -7)),
        *(each for formula in skip for each in written(formula, "assign", "add_at")),
        replace(clip[0], operation="add_at"),
        replace(wrap[1], operation="assign"),
        Formula(
            "{x}(fx::wrap({0}), _, fx::or_fill({1}, -7))",
            3,
            lambda d: [d.wild(0, 3, 1), d.wild(2, 4)],
            lambda x, i, j: or_fill(x, j, 2, -7)[i % len(x), :, np.arange(4)],
        ),
    ]


def step_rewrites() -> list[Formula]:
    """The writable rearrangements that leave a view a view."""
    return [
        Formula("fx::swapaxes({x}, {0}, {1})", 3, lambda d: [d.axis(), d.axis()], np.swapaxes),
        Formula("fx::moveaxis({x}, {0}, {1})", 4, lambda d: [d.axis(), d.axis()], np.moveaxis),
        Formula("fx::flip({x})", 2, lambda d: [], np.flip),
        Formula("fx::flip({x}, {0}, {1})", 3, lambda d: [d.axis(), d.axis()], lambda x, *a: np.flip(x, a)),
        Formula(
            "fx::expand_dims({x}, {0}, {1})",
            2,
            lambda d: [d.axis(2), d.axis(2)],
            lambda x, *axes: np.expand_dims(x, axes),
        ),
        Formula(
            'fx::squeeze({x}(":1"_s, _, "-1:"_s), {0})',
            3,
            lambda d: [d.axis()],
            lambda x, axis: x[:1, :, -1:].squeeze(axis),
        ),
        Formula("fx::diagonal({x})", 2, lambda d: [], np.diagonal),
        Formula(
            "fx::diagonal({x}, {0}, {1}, {2})",
            3,
            lambda d: [d.integer(-4, 4), d.axis(), d.axis()],
            np.diagonal,
        ),
    ]


def reshape(rank: int, new_rank: int) -> Formula:
    extents = "".join(f", {{{k}}}" for k in range(new_rank))
    return Formula(f"fx::reshape({{x}}{extents})", rank, lambda d: d.factors(new_rank), np.ndarray.reshape)


def pad(mode: str) -> Formula:
    fill = {"constant_values": -7} if mode == "constant" else {}
    return Formula(
        "fx::pad({x}, {{{{{0}, {1}}}, {{{2}, {3}}}}}, fx::pad_mode::" + mode + ", -7)",
        2,
        lambda d: [d.width() for _ in range(4)],
        lambda x, *widths: np.pad(x, np.reshape(widths, (2, 2)), mode, **fill),
    )


def rearrangement_formulas() -> dict[str, list[Formula]]:
    roll = Formula("fx::roll({x}, {0}, {1})", 3, lambda d: [d.integer(-20, 20), d.axis()], np.roll)
    take = Formula(
        "fx::take({x}, {0}, {1})",
        3,
        lambda d: [d.valid(axis := d.integer(-3, 2), 2, 3), axis],
        np.take,
    )
    windows = Formula(
        "fx::sliding_window_view({x}, {0}, {1})",
        2,
        lambda d: [d.integer(0, 4), d.axis()],
        sliding_window_view,
    )
    repeat = Formula("fx::repeat({x}, {0}, {1})", 2, lambda d: [d.integer(0, 4), d.axis()], np.repeat)
    tile = Formula(
        "fx::tile({x}, {0}, {1})", 2, lambda d: [d.width(), d.width()], lambda x, *times: np.tile(x, times)
    )
    concatenate = Formula(
        "fx::concatenate(fx::axis({0}), {x}, {x}(_, {1}))",
        2,
        lambda d: [d.rng.choice([1, -1, d.axis()]), d.range(1)],
        lambda x, axis, s: np.concatenate([x, x[:, s]], axis),
    )
    stack = Formula(
        "fx::stack(fx::axis({0}), {x}, fx::flip({x}))",
        2,
        lambda d: [d.axis(1)],
        lambda x, axis: np.stack([x, np.flip(x)], axis),
    )
    mesh = Formula(
        "{x}(fx::ix_({0}, {1}))",
        2,
        lambda d: [d.valid(0, 3), d.valid(1, 2)],
        lambda x, i, j: x[np.ix_(i, j)],
    )
    ravel = Formula("fx::ravel({x})", 3, lambda d: [], np.ravel)
    sliced = Formula(
        "fx::reshape({x}({0}, _, {1}), {2}, -1)",
        3,
        lambda d: [d.range(0), d.range(2), d.rng.choice([1, 2, d.shape[1]])],
        lambda x, s, t, n: x[s, :, t].reshape(n, -1),
    )
    reshapes = [reshape(3, 2), reshape(3, 4), ravel]
    reshapes += [sliced, *(replace(formula, source=TRANSPOSED) for formula in reshapes)]
    computed = [roll, take, repeat, tile, concatenate, stack, mesh, *map(pad, PAD_MODES)]
    return {
        "rearranged_views": [
            *step_rewrites(),
            *reshapes,
            reshape(1, 3),
            *computed,
            windows,
            Formula(
                "fx::sliding_window_view({x}, fx::shape<2>({0}, {1}))",
                2,
                lambda d: [d.integer(1, 3), d.integer(1, 3)],
                lambda x, *window: sliding_window_view(x, window),
            ),
            Formula("fx::roll({x}, {0})", 2, lambda d: [d.integer(-40, 40)], np.roll),
            Formula("fx::repeat({x}, {0})", 1, lambda d: [d.integer(0, 3)], np.repeat),
            replace(tile, rank=1),
            Formula("fx::tile({x}, {0})", 2, lambda d: [d.width()], np.tile),
            Formula("fx::indices<int>({x}.shape())", 2, lambda d: [], lambda x: np.indices(x.shape)),
        ],
        "rearranged_targets": [
            replace(formula, operation="assign")
            for formula in [*step_rewrites(), *reshapes, roll, take, mesh]
        ],
        "rearranged_expressions": [
            replace(formula, source=EXPRESSION)
            for formula in [*step_rewrites(), reshape(3, 2), windows, *computed]
        ],
    }


def formula_groups() -> dict[str, list[Formula]]:
    """The formulas of each generated file."""
    return {"masks": mask_formulas(), "policies": policy_formulas(), **rearrangement_formulas()}
