"""The kinds of item in a subscript: how each is drawn at random, and how C++ spells it."""

from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]
Shape = tuple[int, ...]

# In a spelling, {0}, {1}, ... are the positions of the item's run-time arguments.
BASIC_SPELLINGS = {
    "integer": "in.integer({0})",
    "slice": "in.range({0})",
    "whole": "_",
    "newaxis": "newaxis",
    "ellipsis": "ellipsis",
}
ARRAY_SPELLINGS = {
    "stored": "in.indices<{type}, {rank}>({0})",
    "reversed": 'in.indices<{type}, {rank}>({0})("::-1"_s)',
    "strided": 'in.indices<{type}, {rank}>({0})(ellipsis, "::2"_s)',
    "transposed": "fx::transpose(in.indices<{type}, {rank}>({0}))",
    "shifted": "in.indices<{type}, {rank}>({0}) + 3",
    "gathered": "in.indices<{type}, 1>({0})(in.indices<{type}, {rank}>({1}))",
    "list": "fx::list(in.integer({0}), in.integer({1}))",
    "arange": "fx::arange(in.integer({0}), in.integer({1}), in.integer({2}))",
}
LIST_LENGTH = 2
NEVER_VALID = 120


class UnsuitableError(Exception):
    """This draw cannot make a case; draw again."""


@dataclass(frozen=True)
class Item:
    """All that C++ must know of an item at compile time."""

    kind: str
    rank: int = 0
    dtype: str = "int32"

    @property
    def is_array(self) -> bool:
        return self.kind in ARRAY_SPELLINGS

    @property
    def takes_axis(self) -> bool:
        return self.kind not in ("newaxis", "ellipsis")

    @property
    def template(self) -> str:
        return (BASIC_SPELLINGS | ARRAY_SPELLINGS)[self.kind]

    @property
    def argument_count(self) -> int:
        return sum(f"{{{k}}}" in self.template for k in range(3))

    def spelling(self, position: int) -> str:
        positions = range(position, position + self.argument_count)
        return self.template.format(*positions, type=f"std::{self.dtype}_t", rank=self.rank)


Subscript = tuple[Item, ...]


def rank_after(subscript: Subscript, rank: int) -> int:
    removed = sum(item.is_array or item.kind == "integer" for item in subscript)
    added = sum(item.kind == "newaxis" for item in subscript)
    return rank - removed + added + max(item.rank for item in subscript)


def shape_text(shape: Shape) -> str:
    return "(" + ",".join(map(str, shape)) + ")"


def array_text(values: Array) -> str:
    return shape_text(values.shape) + "[" + ",".join(map(str, values.ravel())) + "]"


def arguments(item: Item, key: Any) -> list[str]:
    """The run-time arguments from which the item's C++ spelling rebuilds NumPy's `key`."""
    match item.kind:
        case "integer":
            return [str(key)]
        case "slice":
            return [":".join("" if b is None else str(b) for b in (key.start, key.stop, key.step))]
        case "stored":
            return [array_text(key)]
        case "reversed":
            return [array_text(key[::-1])]
        case "strided":
            padded = np.repeat(key, 2, axis=-1)
            padded[..., 1::2] = NEVER_VALID
            return [array_text(padded)]
        case "transposed":
            return [array_text(key.T)]
        case "shifted":
            return [array_text(key - 3)]
        case "gathered":
            table, picks = np.unique(key, return_inverse=True)
            return [array_text(table), array_text(picks.reshape(key.shape))]
        case "list":
            return [str(value) for value in key]
        case "arange":
            step = key[1] - key[0] if len(key) > 1 else 1
            first = key[0] if len(key) else 0
            return [str(first), str(first + step * len(key)), str(step)]
    return []


def draw_slice(rng: Random, extent: int) -> slice:
    """Mostly a slice that selects something, since an empty result tests little."""
    while True:
        start, stop = (rng.choice([None, rng.randint(-extent - 2, extent + 2)]) for _ in range(2))
        drawn = slice(start, stop, rng.choice([None, None, None, -1, -1, 2, -2, 3, -3]))
        if range(extent)[drawn] or rng.random() < 0.06:
            return drawn


def draw_indices(rng: Random, item: Item, block: Shape, extent: int) -> Array:
    """Valid indices on an axis of `extent`, in a shape that broadcasts to `block`."""
    shape = block[len(block) - item.rank :]
    if item.kind != "list":
        shape = tuple(1 if rng.random() < 0.2 else n for n in shape)
    size = int(np.prod(shape))
    if size and not extent:
        raise UnsuitableError
    if item.kind == "arange":
        values = rng.randint(-extent, extent) + rng.choice([1, -1, 2]) * np.arange(size)
        if ((values < -extent) | (values >= extent)).any():
            raise UnsuitableError
        return values
    distinct = size <= extent and rng.random() < 0.5
    drawn = rng.sample(range(extent), size) if distinct else rng.choices(range(extent), k=size)
    if not item.dtype.startswith("u"):
        drawn = [value - extent if rng.random() < 0.3 else value for value in drawn]
    return np.array(drawn, np.int64).reshape(shape)


def extents_met(subscript: Subscript, shape: Shape) -> list[int]:
    """The extent of the axis that each item takes, or 0 where it takes none."""
    skipped = len(shape) - sum(item.takes_axis for item in subscript)
    extents, axis = [], 0
    for item in subscript:
        extents.append(shape[axis] if item.takes_axis else 0)
        axis += skipped if item.kind == "ellipsis" else item.takes_axis
    return extents


def draw_keys(rng: Random, subscript: Subscript, shape: Shape) -> list[Any]:
    """A valid NumPy key for each item."""
    block_rank = max(item.rank for item in subscript)
    block = tuple(rng.choices(range(5), weights=[1, 5, 14, 12, 8], k=block_rank))
    if any(item.kind == "list" for item in subscript):
        block = (*block[:-1], LIST_LENGTH)
    constants = {"whole": slice(None), "newaxis": None, "ellipsis": Ellipsis}
    keys: list[Any] = []
    for item, extent in zip(subscript, extents_met(subscript, shape), strict=True):
        if item.is_array:
            keys.append(draw_indices(rng, item, block, extent))
        elif item.kind == "slice":
            keys.append(draw_slice(rng, extent))
        elif item.kind == "integer":
            if not extent:
                raise UnsuitableError
            keys.append(rng.randrange(-extent, extent))
        else:
            keys.append(constants[item.kind])
    return keys


def plant_mistake(rng: Random, subscript: Subscript, shape: Shape, keys: list[Any]) -> None:
    """Spoil one key: an index out of range, a zero step, or an array of another length."""
    position = rng.randrange(len(subscript))
    item, extent = subscript[position], extents_met(subscript, shape)[position]
    outside = [extent, extent + 9] + ([] if item.dtype.startswith("u") else [-extent - 1])
    if item.dtype.endswith("64"):
        outside.append(2**32)
    if item.kind == "integer":
        keys[position] = rng.choice(outside)
    elif item.kind == "slice":
        keys[position] = slice(None, None, 0)
    elif item.kind == "stored" and item.rank and rng.random() < 0.4:
        keys[position] = np.zeros((*keys[position].shape[:-1], 5), np.int64)
    elif item.is_array and item.kind != "arange":
        keys[position].flat[rng.randrange(keys[position].size)] = rng.choice(outside)
    else:
        raise UnsuitableError


def draw_shape(rng: Random, rank: int) -> Shape:
    shape = rng.choices(range(8), weights=[1, 6, 12, 14, 14, 10, 6, 4], k=rank)
    if rng.random() < 0.4:  # long enough for vector accesses, with and without a remainder
        shape[-1] = rng.choice([8, 12, 16, 32, 33, 64, 100])
    return tuple(shape)
