"""Draws the cases of a formula, and asks NumPy for their outcomes."""

from random import Random
from typing import Any

import numpy as np
from formulas import SOURCES, Draw, Formula
from outcomes import FIRST_SOURCE_ELEMENT, FIRST_VALUE_ELEMENT, counting, failure, success
from patterns import spell_test
from subscripts import Array, Item, Shape, UnsuitableError, arguments, array_text, draw_shape, shape_text

CASES_PER_FORMULA = 16
MAX_SOURCE_SIZE = 300


def spelled(argument: Any, position: int) -> tuple[str, str]:
    """The C++ that reads an argument, and its text in the case."""
    if isinstance(argument, np.ndarray) and argument.dtype == bool:
        return f"in.mask<{argument.ndim}>({position})", array_text(argument.astype(np.int64))
    if isinstance(argument, np.ndarray):
        item = Item("stored", argument.ndim)
    else:
        item = Item("slice" if isinstance(argument, slice) else "integer")
    return item.spelling(position), arguments(item, argument)[0]


def after_write(operation: str, x: Array, named: Array, value: Array) -> Array:
    """`named` is the target, read: each element is its own position from 1, and a skipped one is 0."""
    elements = np.concatenate([[0], x.ravel()])
    written = np.broadcast_to(value, named.shape)
    if operation == "add_at":
        np.add.at(elements, named, written)
    elif len(np.unique(named[named > 0])) != np.count_nonzero(named):
        raise UnsuitableError  # any writer may win a duplicate
    elif operation == "add":
        elements[named] += written
    else:
        elements[named] = written
    return elements[1:].reshape(x.shape)


def draw_case(rng: Random, formula: Formula, shape: Shape) -> tuple[list[Any], Array | str]:
    """The arguments, and the elements that the formula names or its error."""
    source = SOURCES[formula.source](counting(shape, FIRST_SOURCE_ELEMENT))
    drawn = formula.draw(Draw(rng, source.shape))
    try:
        return drawn, formula.numpy(source, *drawn)
    except (IndexError, ValueError) as error:
        return drawn, failure(error)


def formula_cases(rng: Random, formula: Formula, number: int) -> tuple[str, list[str]]:
    """The C++ test, and its cases. The first succeeds, and so shows the rank of the value."""
    cases: list[str] = []
    value_rank = 0
    while len(cases) < CASES_PER_FORMULA:
        shape = draw_shape(rng, formula.rank)
        if len(cases) == CASES_PER_FORMULA - 1 and rng.random() < 0.9:
            shape = (*shape[:-1], 0)
        if np.prod(shape) > MAX_SOURCE_SIZE:
            continue
        try:
            drawn, named = draw_case(rng, formula, shape)
            if isinstance(named, str):
                if not cases:
                    continue
                value_shape, expected = (1,) * value_rank, named
            else:
                value_rank = 0 if formula.single_value else named.ndim
                value_shape = named.shape[:value_rank]
                if formula.operation != "read":
                    value = counting(value_shape, FIRST_VALUE_ELEMENT)
                    named = after_write(
                        formula.operation, counting(shape, FIRST_SOURCE_ELEMENT), named, value
                    )
                expected = success(named)
        except UnsuitableError:
            continue
        spellings = [spelled(argument, position) for position, argument in enumerate(drawn, 1)]
        tokens = [shape_text(shape), *(text for _, text in spellings)]
        if formula.operation != "read":
            tokens.append(shape_text(value_shape))
        cases.append(" ".join([*tokens, "->", expected]))
    target = formula.spelling.format(*(code for code, _ in spellings), x=formula.source)
    value_code = f"in.value<{value_rank}>({len(spellings) + 1})"
    return spell_test(number, formula.operation, formula.rank, target, value_code), cases
