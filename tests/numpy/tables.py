"""NumPy's pointwise results and type promotions, as named rows of numbers."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

REAL_X = [-7.5, -2.5, -1.0, -0.25, 0.0, 0.5, 1.0, 1.5, 2.5, 9.0, 3.0, np.inf, np.nan, 4.0]
REAL_Y = [2.0, -2.0, -1.0, 3.0, 0.0, 0.5, -3.0, 0.75, 2.5, -4.0, np.nan, 2.0, 1.0, 0.0]
INTEGER_X = [7, -7, 7, -7, 6, -6, 0, 5, -5, 3, -(2**31), 2**31 - 1]
INTEGER_Y = [2, 2, -2, -2, 3, 3, 4, 0, 0, 3, -1, 5]
INTEGER_TYPES = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]

COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
SHARED_BINARY = ["add", "subtract", "multiply", "minimum", "maximum", *COMPARISONS]
REAL_UNARY = [
    *["negative", "abs", "sign", "square", "sqrt", "cbrt", "isnan", "isinf", "isfinite"],
    *["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "floor", "ceil", "trunc", "round"],
    *["sin", "cos", "tan", "sinh", "cosh", "tanh"],
    *["arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"],
]
REAL_BINARY = [*SHARED_BINARY, "divide", "remainder", "power", "arctan2", "hypot", "copysign", "fmin", "fmax"]
INTEGER_UNARY = ["negative", "abs", "invert", "logical_not"]
INTEGER_BINARY = [
    *SHARED_BINARY,
    *["floor_divide", "remainder", "bitwise_and", "bitwise_or", "bitwise_xor"],
    *["logical_and", "logical_or"],
]


def row(name: str, values: ArrayLike) -> str:
    return " ".join([name, *(f"{value:.17g}" for value in np.asarray(values, np.float64))]) + "\n"


def function_rows(
    dtype: str, inputs: tuple[ArrayLike, ArrayLike], unary: list[str], binary: list[str]
) -> Iterator[str]:
    x, y = (np.array(values, dtype) for values in inputs)
    yield row(f"{dtype}.x", x)
    yield row(f"{dtype}.y", y)
    with np.errstate(all="ignore"):
        yield from (row(f"{dtype}.{name}", getattr(np, name)(x)) for name in unary)
        yield from (row(f"{dtype}.{name}", getattr(np, name)(x, y)) for name in binary)


def integer_code(dtype: np.dtype[np.generic]) -> int:
    """The size in bytes, negated for a signed type; 0 where NumPy leaves the integers."""
    return {"i": -1, "u": 1}.get(dtype.kind, 0) * dtype.itemsize


def table_lines() -> Iterator[str]:
    yield from function_rows("float32", (REAL_X, REAL_Y), REAL_UNARY, REAL_BINARY)
    yield from function_rows("float64", (REAL_X, REAL_Y), REAL_UNARY, REAL_BINARY)
    yield from function_rows("int32", (INTEGER_X, INTEGER_Y), INTEGER_UNARY, INTEGER_BINARY)
    for left in INTEGER_TYPES:
        codes = [integer_code(np.promote_types(left, right)) for right in INTEGER_TYPES]
        yield row(f"promote.{left}", codes)
