"""Draws trees that hold reductions, and asks NumPy for a digest of each on several shapes and layouts.

The elements are integers, so that the order of a reduction does not matter. reduction_trees.hpp makes the
same operands and the same digest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from subscripts import Array

CASES_PER_TREE = 6
EXTENTS = (1, 2, 3, 4, 5, 8, 17, 32, 67, 130, 600, 2100)
MOST_ELEMENTS = 9000
LAYOUTS = 4
Operands = dict[str, Array]


@dataclass
class Tree:
    """`axes` names, for each of its axes, the operand's axis that it is; or None, where one was kept."""

    code: str
    numpy: Callable[[Operands], Any]
    axes: tuple[int | None, ...] = (0, 1, 2)


def operand(shape: tuple[int, ...], seed: int, layout: int) -> Array:
    """Row-major; with the first column cut off; transposed; or with every other column, backwards."""
    i, j, k = shape
    stored = [(i, j, k), (i, j, k + 1), (k, j, i), (i, j, 2 * k)][layout]
    count = np.arange(np.prod(stored))
    x = ((count * count // 7 + count * seed) % 23 - 11).astype(np.int32).reshape(stored)
    return [x, x[..., 1:], x.T, x[..., ::-2]][layout]


def draw_leaf(rng: Random) -> Tree:
    return rng.choice([Tree("a", lambda x: x["a"]), Tree("a", lambda x: x["a"]), Tree("b", lambda x: x["b"]),
                       Tree("a(fx::wrap(rows))", lambda x: x["a"][x["rows"] % len(x["a"])]),
                       Tree("b(_, _, fx::wrap(columns))",
                            lambda x: x["b"][:, :, x["columns"] % x["b"].shape[2]])])


def reduced(rng: Random, tree: Tree, keeps: bool) -> Tree:
    name = rng.choice(["sum", "sum", "max", "min", "argmax", "count_nonzero"])
    rank = len(tree.axes)
    count = 1 if name == "argmax" else rng.choice([1, 1, 1, min(2, rank), rank])
    axes = tuple(sorted(rng.choices(range(rank), range(1, rank + 1)) if count == 1
                        else rng.sample(range(rank), count)))
    left = tuple(None if d in axes else axis for d, axis in enumerate(tree.axes) if keeps or d not in axes)
    return Tree(f"fx::{name}({tree.code}, {', '.join(map(str, axes))}{', fx::keepdims' * keeps})",
                lambda x: np.asarray(getattr(np, name)(tree.numpy(x), axes if count > 1 else axes[0],
                                                       keepdims=keeps)), left)


def combined(rng: Random, a: Tree, b: Tree) -> Tree:
    spelling, function = rng.choice([("({} + {})", np.add), ("({} - {})", np.subtract),
                                     ("({} * {})", np.multiply), ("fx::maximum({}, {})", np.maximum)])
    return Tree(spelling.format(a.code, b.code), lambda x: function(a.numpy(x), b.numpy(x)), a.axes)


def draw_broadcast(rng: Random, reductions: int) -> Tree:
    """A tree of the operands' shape."""
    if reductions == 0:
        return draw_leaf(rng) if rng.random() < 0.7 else combined(rng, draw_leaf(rng), draw_leaf(rng))
    inner = rng.randrange(reductions)
    return combined(rng, draw_broadcast(rng, reductions - 1 - inner),
                    reduced(rng, draw_broadcast(rng, inner), keeps=True))


def draw_tree(rng: Random) -> Tree:
    outer = rng.choice([0, 0, 1, 2])
    tree = draw_broadcast(rng, rng.randint(0 if outer else 1, 3 - outer))
    for _ in range(outer):
        tree = reduced(rng, tree, keeps=False) if tree.axes else tree
    return tree


def draw_case(rng: Random, tree: Tree) -> str:
    while np.prod(shape := tuple(rng.choices(EXTENTS, k=3))) > MOST_ELEMENTS:
        pass
    layouts = [rng.choice([0, 0, rng.randrange(LAYOUTS)]) for _ in range(2)]
    result = tree.numpy({"a": operand(shape, 5, layouts[0]), "b": operand(shape, 11, layouts[1]),
                         "rows": np.arange(shape[0]) * 7 + 3, "columns": np.arange(shape[2]) * 7 + 3})
    digest = sum(value * (k % 1009 + 1) for k, value in enumerate(np.ravel(result).tolist())) % 2**64
    return f"{{{{{shape[0]}, {shape[1]}, {shape[2]}}}, {{{layouts[0]}, {layouts[1]}}}, {digest}U}}"


def tree_tests(seed: int, count: int) -> str:
    rng = Random(seed)
    lines = ["// Written by generate.py: do not edit.", "// clang-format off",
             '#include "numpy/reduction_trees.hpp"']
    for number in range(count):
        tree = draw_tree(rng)
        lines += ["", f'TEST_CASE("reduction tree {seed}.{number}") {{',
                  f"  check_tree(TREE_OF({tree.code}), {{",
                  *(f"    {draw_case(rng, tree)}," for _ in range(CASES_PER_TREE)), "  });", "}"]
    return "\n".join(lines) + "\n"
