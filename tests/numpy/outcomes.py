"""The data of a case, and its outcome as cases.hpp spells it."""

import re

import numpy as np
from subscripts import Array, Shape, shape_text

FIRST_SOURCE_ELEMENT = 1
FIRST_VALUE_ELEMENT = 100000
SHAPE_COMPLAINTS = [
    *["broadcast", "step cannot be zero", "boolean index did not match", "too many indices"],
    *["single ellipsis", "cannot reshape", "repeated axis", "cannot be the same", "squeeze out"],
    *["negative", "window shape", "must match exactly", "extend empty axis", "boolean array indexing"],
]


def counting(shape: Shape, first: int) -> Array:
    return np.arange(first, first + np.prod(shape, dtype=np.int64)).reshape(shape)


def success(result: Array) -> str:
    checksum = 2166136261  # FNV-1a over whole elements, as in cases.cpp
    for value in result.ravel().tolist():
        checksum = (checksum ^ value) * 16777619 % 2**32
    return f"{shape_text(result.shape)} {checksum:x}"


def failure(error: Exception) -> str:
    """Raises an error that is not known, since it may be the generator's own mistake."""
    if found := re.match(r"index (\S+) is out of bounds for axis (\d+) .* (\d+)", str(error)):
        return "index_error " + " ".join(found.groups())
    if isinstance(error, np.exceptions.AxisError) or re.search("|".join(SHAPE_COMPLAINTS), str(error)):
        return "shape_error"
    raise error
