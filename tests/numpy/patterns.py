"""The patterns: the compile-time part of a statement, drawn at random and spelled in C++."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from subscripts import Item, Subscript, rank_after

MAX_RANK = 8
STATEMENTS = {
    "assign": "fx::assign(exec, target, {value});",
    "add": "fx::update(exec, target, {value}, fx::plus{{}});",
    "add_at": "fx::add_at(exec, target, {value});",
}
INDEX_TYPES = ["int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64"]
LAYOUTS = ["stored", "stored", "stored", "reversed", "strided", "transposed"]
LAZY_KINDS = ["shifted", "gathered", "list", "arange"]


def spell_test(number: int, operation: str, rank: int, target: str, value: str) -> str:
    body = [f"const auto x = in.source<{rank}>();"]
    if operation == "read":
        body.append(f"return success(fx::eval(exec, {target}));")
    else:
        statement = STATEMENTS[operation].format(value=value)
        body += [f"const auto target = {target};", statement, "return success(x);"]
    return (
        f'TEST_CASE("pattern {number}: {operation}") {{\n'
        f"  check_cases({number}, statement([](const auto& exec, const inputs& in) {{\n"
        + "".join(f"    {line}\n" for line in body)
        + "  }));\n}\n"
    )


@dataclass(frozen=True)
class Pattern:
    operation: str  # "read", or a key of STATEMENTS
    rank: int
    chain: tuple[Subscript, ...]
    value_rank: int

    def spelling(self, number: int) -> str:
        target, position = "x", 1
        for subscript in self.chain:
            items = []
            for item in subscript:
                items.append(item.spelling(position))
                position += item.argument_count
            target += "(" + ", ".join(items) + ")"
        value = f"in.value<{self.value_rank}>({position})"
        return spell_test(number, self.operation, self.rank, target, value)


def draw_subscript(rng: Random, rank: int, arrays: list[Item]) -> Subscript:
    """The given index arrays, shuffled among basic items."""
    basic_count = rng.randint(0 if arrays else 1, rank - len(arrays))
    kinds = rng.choices(["integer", "slice", "whole"], weights=[3, 4, 2], k=basic_count)
    kinds += [kind for kind in ("newaxis", "ellipsis") if rng.random() < 0.35]
    items = arrays + [Item(kind) for kind in kinds]
    rng.shuffle(items)
    return tuple(items)


def draw_pattern(rng: Random, operation: str, arrays: list[list[Item]]) -> Pattern:
    """A chain with one subscript for each list of index arrays."""
    while True:
        rank = source_rank = rng.choice([1, 2, 3, 3, 4, 4, 5])
        chain = []
        for step in arrays:
            if not max(len(step), 1) <= rank <= MAX_RANK:
                break
            chain.append(draw_subscript(rng, rank, step))
            rank = rank_after(chain[-1], rank)
        if len(chain) == len(arrays) and rank <= MAX_RANK:
            value_rank = rng.choice([rank, rank, rng.randint(0, rank)])
            return Pattern(operation, source_rank, tuple(chain), value_rank)


def draw_groups(rng: Random) -> dict[str, list[Pattern]]:
    """The patterns of each generated file.

    Kernels differ by the number and the types of the index arrays, and by nothing else here, so
    those vary little within a file. The device compiles "sample" by default.
    """

    def stored(dtype: str = "int32") -> Item:
        kind = rng.choice(LAYOUTS)
        ranks = {"stored": [0, 1, 1, 2, 3], "transposed": [2]}.get(kind, [1, 1, 2])
        return Item(kind, rng.choice(ranks), dtype)

    def lazy(kind: str) -> Item:
        return Item(kind, 1 if kind in ("list", "arange") else rng.randint(1, 2))

    def with_counts(operation: str, *counts: int) -> Pattern:
        return draw_pattern(rng, operation, [[stored() for _ in range(n)] for n in counts])

    def repeat(times: int, draw: Callable[..., Pattern], *arguments: object) -> list[Pattern]:
        return [draw(*arguments) for _ in range(times)]

    return {
        "sample": [
            *(with_counts("read", n) for n in (0, 0, 1, 1, 1, 2, 2, 2, 2)),
            *repeat(2, with_counts, "read", 1, 1),
            *repeat(3, with_counts, "assign", 2),
            *repeat(3, with_counts, "add", 1),
            *repeat(3, with_counts, "add_at", 2),
        ],
        "reads": [
            *(with_counts("read", n) for n in [0] * 4 + [1] * 6 + [2] * 8 + [3] * 3 + [4]),
            *(draw_pattern(rng, "read", [[stored(dtype)]]) for dtype in INDEX_TYPES),
            *(draw_pattern(rng, "read", [[lazy(kind), stored()]]) for kind in LAZY_KINDS),
        ],
        "chains": [
            *(with_counts("read", *counts) for counts in [(0, 0), (0, 1), (1, 0), (1, 1)] * 2),
            *(with_counts("read", *counts) for counts in [(2, 1), (1, 2), (1, 0, 1), (0, 2, 0)]),
            *(with_counts("assign", *counts) for counts in [(0, 1), (1, 0), (1, 1), (1, 1)]),
            *repeat(2, with_counts, "add_at", 1, 1),
        ],
        "writes": [
            *(with_counts("assign", n) for n in [0] * 3 + [1] * 5 + [2] * 5 + [3]),
            *(draw_pattern(rng, "assign", [[lazy(kind)]]) for kind in ("list", "gathered")),
            draw_pattern(rng, "assign", [[stored("uint8"), stored("int64")]]),
        ],
        "accumulations": [
            *(with_counts("add", n) for n in (0, 0, 1, 1, 2, 2, 2)),
            *(with_counts("add_at", n) for n in (0, 1, 1, 1, 2, 2, 2, 3)),
            draw_pattern(rng, "add_at", [[lazy("shifted"), stored("uint16")]]),
        ],
    }
