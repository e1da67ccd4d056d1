"""Narrow floats as the decimals that were typed: a 32-bit 0.3 is 0.3, and not 0.30000001192092896."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.model.segments import Floats
from treeviz.model.thresholds import EXACT_POWER

BLOCK_ROWS = 1 << 14
POWERS = 10.0 ** np.arange(EXACT_POWER + 1)


def is_narrow(values: NDArray[Any]) -> bool:
    return values.dtype in (np.float16, np.float32)


def as_typed(values: NDArray[Any]) -> Floats:
    """The values in 64 bits. A narrow float that a short decimal rounds to becomes that decimal."""
    if not is_narrow(values):
        return values.astype(np.float64, copy=False)
    wide = np.empty(len(values))
    for start in range(0, len(values), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        wide[rows] = _shortest(np.ascontiguousarray(values[rows]))
    return wide


def _shortest(values: NDArray[Any]) -> Floats:
    exact = values.astype(np.float64)
    # Every decimal of `digits` digits survives in this type, and most of those with one more.
    digits = np.finfo(values.dtype).precision
    found = exact
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values), dtype=np.float32)).astype(np.intp)
        for more in (1, 0):
            power = POWERS.take(places + more, mode="clip")
            short = np.rint(exact * power) / power
            found = np.where(short.astype(values.dtype) == values, short, found)
    return found


def as_compared(values: NDArray[Any], thresholds: Floats) -> NDArray[Any]:
    """The values as `as_typed` gives them if that changes the side of a threshold for any; otherwise as they are."""
    if not is_narrow(values):
        return values
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(values.dtype)
    is_doubtful = np.sign(as_typed(nearest) - thresholds) != np.sign(nearest - thresholds)
    return as_typed(values) if np.isin(values, nearest[is_doubtful]).any() else values
