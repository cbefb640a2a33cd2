"""NumPy's outcomes for random run-time subscripts, as one 16-bit digest each.

The subscripts are not stored: drawn_subscripts.cpp draws the same ones, call for call.
"""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from outcomes import FIRST_VALUE_ELEMENT, counting, failure, success
from patterns import MAX_RANK
from subscripts import Array, Shape

COUNT = 21000
DIGESTS_PER_LINE = 25
UNSPECIFIED = "----"
OPERATIONS = ["read", "offsets", "assign", "add_at"]
INDEX_TYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]


class Dice:
    """A linear congruential generator, which both languages can state in two lines."""

    state = 1

    def below(self, limit: int) -> int:
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % limit

    def one_in(self, odds: int) -> bool:
        return self.below(odds) == 0

    def pick(self, *choices: Any) -> Any:
        return choices[self.below(len(choices))]


def draw_shape(dice: Dice) -> Shape:
    rank = dice.pick(0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8)
    shape = [0 if dice.one_in(60) else 1 + dice.below(2 if rank > 4 else 5) for _ in range(rank)]
    if 0 < rank < 4 and dice.one_in(4):
        shape[-1] = dice.pick(8, 16, 33)
    return tuple(shape)


def draw_slice(dice: Dice, extent: int) -> slice:
    start = dice.below(2 * extent + 5) - extent - 2 if dice.one_in(3) else None
    stop = dice.below(2 * extent + 5) - extent - 2 if dice.one_in(4) else None
    return slice(start, stop, 0 if dice.one_in(80) else dice.pick(1, 1, 1, -1, -1, 2, -2, 3))


def draw_indices(dice: Dice, block: Shape, extent: int) -> Array:
    dtype = dice.pick(*INDEX_TYPES)
    rank = dice.pick(0, 1, 1, 1, 2, 2)
    shape = [dice.pick(1, 1, 1, 5) if dice.one_in(6) else n for n in block[2 - rank :]]
    low = 0 if dtype.startswith("u") else -extent
    return np.array([low + dice.below(extent - low) for _ in range(prod(shape))], dtype).reshape(shape)


def draw_mask(dice: Dice, extents: Shape, count: int) -> Any:
    """Mostly with `count` true elements, so that it broadcasts with the other index arrays."""
    shape = (*extents[:-1], extents[-1] + dice.one_in(30))
    size, flags = prod(shape), []
    if dice.one_in(4):
        count = dice.below(size + 1)
    for position in range(size):
        flags.append(dice.below(size - position) < count)
        count -= flags[-1]
    return np.array(flags, bool).reshape(shape)


def draw_items(dice: Dice, shape: Shape) -> tuple[list[Any], list[Any] | None]:
    """A subscript, and sometimes a copy of it with one index out of range."""
    block = (1 + dice.below(3), 0 if dice.one_in(40) else 1 + dice.below(3))
    wants_bad_index = dice.one_in(8)
    items: list[Any] = []
    bad = None
    axis, skipped = 0, False
    while axis < len(shape):
        extent = shape[axis]
        kind = dice.pick(*"iissssaaaammne.")
        if kind == "." and not skipped and items:
            break
        if kind == "n":
            items.append(None)
        elif kind == "e" and not skipped:
            items.append(Ellipsis)
            axis, skipped = axis + dice.below(len(shape) - axis + 1), True
        elif kind == "m":
            rank = 1 + dice.below(min(3, len(shape) - axis))
            items.append(draw_mask(dice, shape[axis : axis + rank], block[1]))
            axis += rank
        elif kind in "ia" and extent > 0:
            index = dice.below(2 * extent) - extent if kind == "i" else draw_indices(dice, block, extent)
            if wants_bad_index and bad is None and np.size(index) > 0:
                spoiled = np.array(index)
                spoiled.flat[-1] = -extent - 1 if spoiled.dtype.kind == "i" and dice.one_in(2) else extent
                bad = len(items), int(spoiled) if kind == "i" else spoiled
            items.append(index)
            axis += 1
        else:
            items.append(draw_slice(dice, extent))
            axis += 1
    if axis == len(shape) and dice.one_in(12):
        items.append(dice.pick(None, None, Ellipsis, slice(None)))
    return items, bad and [*items[: bad[0]], bad[1], *items[bad[0] + 1 :]]


def laid_out(storage: Array, shape: Shape, layout: int) -> Array:
    """Row-major, column-major, or row-major backwards."""
    return (storage[::-1] if layout == 2 else storage).reshape(shape, order="F" if layout == 1 else "C")


def outcome(operation: str, shape: Shape, layout: int, key: tuple[Any, ...]) -> str:
    storage = counting((prod(shape),), 0)
    x = laid_out(storage, shape, layout)
    try:
        named = np.array(x[key])
    except (IndexError, ValueError) as error:
        return failure(error)
    if named.ndim > MAX_RANK:
        return "shape_error"
    if operation == "read":
        return success(named)
    if operation == "offsets":
        return success(named - (storage.size - 1 if layout == 2 else 0))
    if operation == "assign":
        x[key] = named + FIRST_VALUE_ELEMENT  # duplicates agree, since any of them may win
    else:
        np.add.at(storage, named.ravel(), counting((named.size,), FIRST_VALUE_ELEMENT))
    return success(storage)


def digest(text: str) -> str:
    value = 0
    for character in text.encode():
        value = (value * 257 + character) % 65521
    return f"{value:04x}"


def draw_digest(dice: Dice) -> str:
    operation = dice.pick(*OPERATIONS)
    layout = dice.below(3)
    shape = draw_shape(dice)
    items, spoiled = draw_items(dice, shape)
    if spoiled is None:
        return digest(outcome(operation, shape, layout, tuple(items)))
    # Either of two mistakes may be reported, and an index that no element uses need not be checked.
    if (
        outcome("read", shape, layout, tuple(items)) == "shape_error"
        or np.empty(shape)[tuple(items)].size == 0
    ):
        return UNSPECIFIED
    return digest(outcome(operation, shape, layout, tuple(spoiled)))


def digest_lines() -> Iterator[str]:
    dice = Dice()
    for _ in range(COUNT // DIGESTS_PER_LINE):
        yield " ".join(draw_digest(dice) for _ in range(DIGESTS_PER_LINE)) + "\n"
