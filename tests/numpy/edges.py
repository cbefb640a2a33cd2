"""NumPy's results for every pointwise function and cast, on the edge values of every element type.

edges.hpp describes the rows. Where docs/indexing.md lists a difference from NumPy, it is applied here.
"""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from subscripts import Array

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
HALVES = ["float16", "bfloat16"]
TYPES = ["bool", *INTEGERS, *HALVES, "float32", "float64", "complex64", "complex128"]

ANALYTIC = [
    *["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "rsqrt"],
    *["sin", "cos", "tan", "sinh", "cosh", "tanh"],
    *["arcsin", "arccos", "arctan", "arcsinh", "arccosh", "arctanh"],
]
IN_FLOATS = [*ANALYTIC, "rint", "cbrt", "erf", "arctan2", "hypot", "copysign"]
# Integers are only converted for those: the widest that becomes a float, and the next.
CONVERTED = ["int16", "uint32"]
UNARY = [
    *ANALYTIC,
    *["cbrt", "erf", "rint", "round", "floor", "ceil", "trunc", "positive", "negative", "invert"],
    *["logical_not", "square", "abs", "sign", "isnan", "isinf", "isfinite", "real", "imag", "conj"],
]
EXTREMES = ["minimum", "maximum", "fmin", "fmax"]
BINARY = [
    *EXTREMES,
    *["add", "subtract", "multiply", "divide", "remainder", "power", "arctan2", "hypot", "copysign"],
    *["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"],
    *["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"],
    *["logical_and", "logical_or", "logical_xor", "where"],
]
WITH_SCALAR = ["divide", "remainder", "power", "less", "equal", "clip_below", "clip_above"]
ROUNDED = [*ANALYTIC, "cbrt", "erf", "arctan2", "hypot", "power"]
# The parts of these complex results are sums that may cancel, so errors are relative to the whole.
CANCELLING = ["multiply", "square", "divide", "power", "rsqrt", "log1p", "expm1"]

CODES = [chr(code) for code in range(ord("0"), ord("~"))]
ANY, ANY_ZERO, OVERFLOW_ERROR = "?", "+-0", "!"


def stored(values: Any, dtype: str) -> Array:
    """NumPy has no bfloat16: it is a float32 rounded to its upper half, ties to even."""
    if dtype != "bfloat16":
        return np.asarray(values).astype(dtype)
    single = np.asarray(values).astype(np.float32)
    bits = single.view(np.uint32)
    rounded = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)
    return np.where(np.isnan(single), single, rounded)


def extremes(dtype: str) -> tuple[float, float, float]:
    """The least subnormal, least normal and greatest finite values."""
    if dtype == "bfloat16":
        return 2.0**-133, 2.0**-126, 255 * 2.0**120
    limits = np.finfo(dtype)
    return float(limits.smallest_subnormal), float(limits.smallest_normal), float(limits.max)


def signed(*magnitudes: float) -> list[float]:
    return [sign * magnitude for magnitude in magnitudes for sign in (1.0, -1.0)]


def edge_values(dtype: str, *, paired: bool) -> Array:
    """Fewer values are taken in all pairs than alone."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
        wanted = {low, low + 1, -7, -2, -1, 0, 1, 2, 3, bits - 1, bits, high // 2 + 1, high - 1, high}
        return np.array(sorted(value for value in wanted if value >= low), dtype)
    tiny, normal, huge = extremes(dtype)
    inf, nan = math.inf, math.nan
    if "complex" not in dtype:
        values = [*signed(0, tiny, 0.5, 1, 3, huge, inf), nan, 2, normal]
        return stored(values if paired else [*values, *signed(1e-3, 1.5, 2.5, 30, 89, 710)], dtype)
    if paired:
        parts = [(0, 0), (-0.0, 0), (0, -0.0), (1, 0), (-1, 0), (-1, -0.0), (0, 1), (2, 0), (3, 0), (-2, 0)]
        parts += [(5, 0), (0.5, 0), (3, 4), (3, -4), (-0.5, 2), (tiny, 0), (0, -tiny), (huge, 0)]
        parts += [(huge, huge), (inf, 0), (-inf, 1), (1, inf), (inf, -inf), (nan, 0), (1, nan), (inf, nan)]
    else:
        parts = list(product([*signed(0, 1, inf), nan, tiny, 0.5, -2.5, -huge], repeat=2))
        parts += [(3, 4), (1e-6, -1e-5), (0.6, 0.75), (89, 1), (710, 1), (1, -710), (30, 2), (1e9, -1e11)]
    return np.array([complex(*pair) for pair in parts], dtype)


def cast_values(dtype: str) -> Array:
    """Floats also come from both sides of each integer type's limits, and of the narrower floats'."""
    values = edge_values(dtype, paired=True)
    if "complex" in dtype:
        return np.append(values, stored([260 - 1j, -1.5, 5e9, -1e19], dtype))
    if "float" not in dtype:
        return values
    powers = signed(*(2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64)))
    near = [value for power in powers for value in (power, power - 0.5, power - 1, power * (1 - 2**-24))]
    more = [-1.5, 7.9, 260, 65519, 65520, 3e9, -5e9, 1.5e19, 1e-40, 1e-7, 1 + 2**-11 + 2**-40]
    return np.append(values, np.unique(stored([*near, *more], dtype)))


def weak_scalars(dtype: str) -> Array:
    if dtype == "uint64":
        return edge_values(dtype, paired=True)
    if dtype == "bool":
        return np.array([-1, 0, 1, 2])
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        beyond = [max(limits.min - 1, -(2**63)), min(limits.max + 1, 2**63 - 1)]
        return np.array(sorted({*edge_values(dtype, paired=True).tolist(), *beyond}))
    return np.array([*signed(0, 0.5, 1, 2, math.inf), 3, math.nan, extremes(dtype)[0]])


def integer_power(base: Array, exponent: Any) -> Array:
    exponent = np.asarray(exponent, np.result_type(base, exponent))
    truncated = np.where((base == 1) | (base == -1), np.power(base, exponent & 1), 0)
    return np.where(exponent < 0, truncated, np.power(base, np.maximum(exponent, 0))).astype(exponent.dtype)


OUTSIDE_NUMPY: dict[str, Callable[..., Any]] = {
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": lambda x: np.array([math.erf(value) for value in x.tolist()], x.dtype),
    "where": lambda x, y: np.where(x, y, x),
    "clip_below": lambda x, low: np.clip(x, low, 100),
    "clip_above": lambda x, high: np.clip(x, 1, high),
}


def apply(name: str, dtype: str, x: Array, *others: Any) -> tuple[Array, str]:
    """The result and its type. Raises TypeError where NumPy has no such function."""
    function = OUTSIDE_NUMPY.get(name) or getattr(np, name)
    if dtype in HALVES:
        x = x.astype(np.float32)
    elif x.dtype.kind in "iu" and name in IN_FLOATS:
        x = x.astype(np.result_type(x, np.float32))
    elif x.dtype.kind in "biu":
        function = {"divide": np.floor_divide, "power": integer_power}.get(name, function)
        weak = any(isinstance(other, int) for other in others)
        if dtype == "bool" and name in ("square", "power", "conj", "round") and not weak:
            return getattr(np, name)(x, *others).astype(bool), dtype
    result = function(x, *others)
    if dtype in HALVES and result.dtype.kind == "f":
        return stored(result, dtype), dtype
    return result, result.dtype.name


def cast(x: Array, dtype: str) -> Array:
    """One element at a time, since NumPy's vector loops warn of more. Where it warns, fancy saturates."""
    if dtype != "bool" and "complex" not in dtype:
        x = x.real
    if dtype not in INTEGERS:
        return stored(x, dtype)
    results = []
    for k, value in enumerate(x.tolist()):
        try:
            with np.errstate(invalid="raise"):
                results.append(x[k : k + 1].astype(dtype).item())
        except FloatingPointError:
            limits = np.iinfo(dtype)
            results.append(0 if math.isnan(value) else limits.max if value > 0 else limits.min)
    return np.array(results, dtype)


def tokens(values: Array) -> list[str]:
    if values.dtype.kind == "c":
        values = np.stack([values.real, values.imag], -1).ravel()
    if values.dtype.kind in "biu":
        return [str(int(value)) for value in values]
    return [str(value).removesuffix(".0") for value in values.astype(np.result_type(values, np.float32))]


def unportable(name: str, dtype: str, result: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """Where the result, and where only the sign of a zero, depends on NumPy's processor and C library."""
    nowhere = np.zeros(result.shape, bool)
    if name in EXTREMES or name.startswith("clip"):
        return nowhere, x == y
    if result.dtype.kind != "c":
        return nowhere, nowhere
    tiny, _, huge = extremes(dtype)
    parts = np.abs([x.real, x.imag, y.real, y.imag])
    extreme = ((parts == tiny) | (parts == huge)).any(0)
    if name in ("multiply", "square"):  # A fused product does not overflow before it is added.
        left, right = parts[:2, None], parts[None, 2:]
        overflows = np.isinf(left * right) & np.isfinite(left) & np.isfinite(right)
        return overflows.any((0, 1)), extreme
    if name == "power":  # A huge angle has no digits left, and a zero may take the sign of a computed NaN.
        exponent = np.abs(y.astype(np.clongdouble) * np.log(x.astype(np.clongdouble)))
        return np.isfinite(exponent) & (exponent > 20), extreme | ~np.isfinite(parts).all(0)
    return nowhere, extreme if name in CANCELLING else nowhere


def result_tokens(name: str, dtype: str, x: Array, *others: Any) -> tuple[list[str], str]:
    result, result_type = apply(name, dtype, x, *others)
    unknown, unsigned = unportable(name, dtype, result, x, np.broadcast_to((x, *others)[-1], x.shape))
    words = tokens(result)
    for k, word in enumerate(words):
        element = k * len(x) // len(words)
        if unknown[element]:
            words[k] = ANY
        elif unsigned[element] and word in ("0", "-0") and result.dtype.kind in "fc":
            words[k] = ANY_ZERO
    return words, result_type


def tolerance(name: str, dtype: str, result_type: str) -> str:
    """CUDA's real functions are within 4 ulp, as are NumPy's; a complex one chains several."""
    if "complex" in dtype and name in CANCELLING:
        # NumPy's log1p takes the logarithm of a rounded |1 + z|.
        return {"power": "128 whole", "log1p": "16 unit"}.get(name, "16 whole")
    if "complex" in dtype and name in (*ROUNDED, "abs", "sign"):
        return "16 parts"
    if "float" in result_type and name in ROUNDED:
        return "1 parts" if result_type in HALVES else "8 parts"
    return "0 parts"


def row(name: str, dtype: str, words: list[str], allowed: str = "0 parts") -> str:
    distinct = {word: k for k, word in enumerate(dict.fromkeys(words))}
    spellings = CODES if len(distinct) <= len(CODES) else [a + b for a, b in product(CODES, repeat=2)]
    return " ".join([name, dtype, allowed, "".join(spellings[distinct[w]] for w in words), *distinct]) + "\n"


def type_rows(dtype: str) -> Iterator[str]:
    alone, paired = edge_values(dtype, paired=False), edge_values(dtype, paired=True)
    sources, scalars = cast_values(dtype), weak_scalars(dtype)
    for name, values in ("alone", alone), ("paired", paired), ("sources", sources):
        yield row(f"{dtype}.{name}", dtype, tokens(values))
    yield row(f"{dtype}.scalars", scalars.dtype.name, tokens(scalars))

    pairs = np.tile(paired, len(paired)), np.repeat(paired, len(paired))
    for name in UNARY + BINARY:
        if name in IN_FLOATS and dtype in ("bool", *INTEGERS) and dtype not in CONVERTED:
            continue
        try:
            words, result_type = result_tokens(name, dtype, *((alone,) if name in UNARY else pairs))
        except TypeError:
            continue
        yield row(f"{dtype}.{name}", result_type, words, tolerance(name, dtype, result_type))

    for name in WITH_SCALAR:
        if name == "remainder" and "complex" in dtype:
            continue
        words = []
        for scalar in scalars.tolist():
            try:
                more, result_type = result_tokens(name, dtype, paired, scalar)
            except OverflowError:
                more = [OVERFLOW_ERROR] * len(paired)
            words += more
        yield row(f"{dtype}.{name}_scalar", result_type, words, tolerance(name, dtype, result_type))

    for target in TYPES:
        yield row(f"{dtype}.to_{target}", target, tokens(cast(sources, target)))


def edge_lines() -> list[str]:
    with np.errstate(all="ignore"):
        return [line for dtype in TYPES for line in type_rows(dtype)]
