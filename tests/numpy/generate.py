#!/usr/bin/env python3
"""Rewrite generated/ with what NumPy gives for seeded random statements.

The output is committed, so the tests need no Python. cases.hpp describes the format.
"""

from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from edges import edge_lines
from formula_cases import formula_cases
from formulas import formula_groups
from jobs import job_lines
from outcomes import FIRST_SOURCE_ELEMENT, FIRST_VALUE_ELEMENT, counting, failure, success
from patterns import Pattern, draw_groups
from random_subscripts import digest_lines
from reduction_trees import tree_tests
from subscripts import (
    Array,
    Shape,
    UnsuitableError,
    arguments,
    draw_keys,
    draw_shape,
    plant_mistake,
    shape_text,
)
from tables import table_lines

SEED = 1
CASES_PER_PATTERN = 24
MISTAKE_SHARE = 0.12
MAX_SIZE = 3000
PREAMBLE = """\
// Written by generate.py: do not edit.
// clang-format off
#include "numpy/patterns.hpp"
"""
MASKS_HEADER = "#include <fancy/masks.hpp>\n"

Key = tuple[Any, ...]


def read(x: Array, chain: list[Key]) -> Array:
    for key in chain:
        x = np.asarray(x[key])
    return x


def write(operation: str, x: Array, chain: list[Key], value: Array) -> Array:
    positions = read(counting(x.shape, 0), chain)
    # A write through a chain reaches the source, where NumPy would change a copy.
    holder, key = (x, chain[0]) if len(chain) == 1 else (x.reshape(-1), (positions,))
    written = np.broadcast_to(value, positions.shape)
    if operation == "add_at":
        np.add.at(holder, key, value)
        return x
    # Some writer wins a duplicate, so only writers that agree give one answer.
    pairs = set(zip(positions.ravel().tolist(), written.ravel().tolist(), strict=True))
    if len(pairs) != len(np.unique(positions)):
        raise UnsuitableError
    if operation == "add":
        holder[key] += value
    else:
        holder[key] = value
    return x


def outcome(operation: str, shape: Shape, chain: list[Key], value_shape: Shape) -> str:
    x = counting(shape, FIRST_SOURCE_ELEMENT)
    try:
        if operation == "read":
            return success(read(x, chain))
        return success(write(operation, x, chain, counting(value_shape, FIRST_VALUE_ELEMENT)))
    except (IndexError, ValueError) as error:
        return failure(error)


def draw_case(rng: Random, pattern: Pattern, *, mistaken: bool) -> str:
    shape = draw_shape(rng, pattern.rank)
    result = np.zeros(shape, np.int64)
    chain = []
    for subscript in pattern.chain:
        last_shape = result.shape
        chain.append(draw_keys(rng, subscript, last_shape))
        result = read(result, [tuple(chain[-1])])
    if max(int(np.prod(shape)), result.size) > MAX_SIZE:
        raise UnsuitableError
    trailing = result.shape[result.ndim - pattern.value_rank :]
    value_shape = tuple(1 if rng.random() < 0.2 else extent for extent in trailing)

    if mistaken:
        # Only an index that some element uses must be checked: so the last subscript is the one
        # to spoil, and the result must not be empty.
        if result.size == 0:
            raise UnsuitableError
        if pattern.operation != "read" and value_shape and rng.random() < 0.3:
            value_shape = (*value_shape[:-1], trailing[-1] + 1)
        else:
            plant_mistake(rng, pattern.chain[-1], last_shape, chain[-1])

    tokens = [shape_text(shape)]
    for subscript, keys in zip(pattern.chain, chain, strict=True):
        for item, key in zip(subscript, keys, strict=True):
            tokens += arguments(item, key)
    if pattern.operation != "read":
        tokens.append(shape_text(value_shape))
    expected = outcome(pattern.operation, shape, [tuple(keys) for keys in chain], value_shape)
    return " ".join([*tokens, "->", expected])


def draw_cases(rng: Random, pattern: Pattern) -> list[str]:
    cases: list[str] = []
    while len(cases) < CASES_PER_PATTERN:
        try:
            case = draw_case(rng, pattern, mistaken=rng.random() < MISTAKE_SHARE)
        except UnsuitableError:
            continue
        if case not in cases:
            cases.append(case)
    return cases


def main() -> None:
    output = Path(__file__).parent / "generated"
    rng = Random(SEED)
    lines = []
    number = 0
    for group, patterns in draw_groups(rng).items():
        source = [PREAMBLE]
        for pattern in patterns:
            number += 1
            source.append(pattern.spelling(number))
            lines += [f"{number} {case}\n" for case in draw_cases(rng, pattern)]
        (output / f"numpy_{group}.cpp").write_text("\n".join(source))
    for group, formulas in formula_groups().items():
        source = [PREAMBLE + (MASKS_HEADER if group == "masks" else "")]
        for formula in formulas:
            number += 1
            spelling, cases = formula_cases(rng, formula, number)
            source.append(spelling)
            lines += [f"{number} {case}\n" for case in cases]
        (output / f"numpy_{group}.cpp").write_text("\n".join(source))
    for seed in range(1, 5):
        (output / f"numpy_reduction_trees_{seed}.cpp").write_text(tree_tests(seed, 7))
    (output / "random_subscripts.txt").write_text("".join(digest_lines()))
    (output / "cases.txt").write_text("".join(lines))
    (output / "tables.txt").write_text("".join(table_lines()))
    (output / "jobs.txt").write_text("".join(job_lines()))
    (output / "edges.txt").write_text("".join(edge_lines()))
    print(f"{len(lines)} cases over {number} patterns, from NumPy {np.__version__}")


if __name__ == "__main__":
    main()
