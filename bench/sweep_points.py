"""The points of the sweep, for both sides: a row gather `y = x[i]` and a scatter-add `add.at(out, i, v)`."""

from collections.abc import Iterator
from dataclasses import dataclass

KB, MB = 1 << 10, 1 << 20
ELEMENT_BYTES = {"uint8": 1, "float16": 2, "bfloat16": 2, "float32": 4, "float64": 8}
INDEX_BYTES = 8
WIDTHS = (1, 2, 3, 4, 7, 16, 33, 128, 1000, 4096)
HITS_PER_TARGET = 4
# Atomics on one address run one after another, so these scatters are cut to this many indices.
MOST_COLLIDING_INDICES = {"equal": 1 << 18, "zipf": 1 << 22}
# A peer's two-byte atomic may be a compare-and-swap loop, whose time grows as the square of the collisions.
MOST_COLLIDING_HALF_INDICES = {"equal": 1 << 11, "zipf": 1 << 15}


@dataclass(frozen=True)
class Point:
    operation: str  # "gather" or "add"
    dtype: str
    width: int
    distribution: str = "uniform"
    offset: int = 0  # elements by which each base is misaligned
    nominal_bytes: int = 256 * MB

    @property
    def bytes_per_index(self) -> float:
        """A gather reads and writes a row. A scatter reads one, and its share of the target twice."""
        rows_moved = 2 if self.operation == "gather" else 1 + 2 / HITS_PER_TARGET
        return INDEX_BYTES + rows_moved * self.width * ELEMENT_BYTES[self.dtype]

    @property
    def count(self) -> int:
        count = max(1, round(self.nominal_bytes / self.bytes_per_index))
        limits = MOST_COLLIDING_HALF_INDICES if ELEMENT_BYTES[self.dtype] == 2 else MOST_COLLIDING_INDICES
        return min(count, limits.get(self.distribution, count)) if self.operation == "add" else count

    @property
    def rows(self) -> int:
        return max(2, self.count if self.operation == "gather" else self.count // HITS_PER_TARGET)

    @property
    def name(self) -> str:
        moved = self.count * self.bytes_per_index
        size = f"{moved / MB:.0f}MB" if moved >= MB / 2 else f"{moved / KB:.0f}KB"
        misaligned = "-misaligned" if self.offset else ""
        return f"{self.operation}-{self.dtype}-w{self.width}-{self.distribution}-{size}{misaligned}"

    def line(self) -> str:
        """As fancy_sweep reads it."""
        return (f"{self.name} {self.operation} {self.dtype} {self.distribution} "
                f"{self.width} {self.count} {self.rows} {self.offset}\n")


def all_points() -> Iterator[Point]:
    for operation in ("gather", "add"):
        for dtype in ("uint8", "float16", "float32", "float64"):
            yield from (Point(operation, dtype, width) for width in WIDTHS)
        for dtype in ("float16", "float32"):
            for distribution in ("zipf", "sorted", "equal"):
                yield from (Point(operation, dtype, width, distribution) for width in (1, 4, 33, 128, 4096))
            yield from (Point(operation, dtype, width, offset=1) for width in (4, 128, 4096))
        for width in (4, 64):
            for size in (KB, MB, 16 * MB, 5000 * MB):
                yield Point(operation, "float32", width, nominal_bytes=size)
    yield from (Point("add", "bfloat16", width) for width in (1, 33, 128))
    yield Point("add", "bfloat16", 128, "zipf")
