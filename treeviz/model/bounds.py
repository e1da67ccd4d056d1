"""A threshold as the largest float that passes it, whatever its operator and precision."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from treeviz.model.segments import Floats
from treeviz.model.splits import Threshold


def exact_bounds(splits: Collection[Threshold]) -> Floats:
    """For each split, the largest 64-bit float that takes its first branch."""
    bounds = np.array([split.threshold for split in splits], dtype=float)
    strict = np.array([split.op == "<" for split in splits], dtype=bool)
    single = np.array([split.precision == "float32" for split in splits], dtype=bool)
    bounds[strict] = np.nextafter(bounds[strict], -np.inf)
    bounds[single] = _last_rounding_within(bounds[single])
    return bounds


def single_within(bounds: Floats) -> NDArray[np.float32]:
    """For each bound, the largest 32-bit float that is not above it."""
    with np.errstate(over="ignore"):
        low = bounds.astype(np.float32)
        return np.where(low > bounds, np.nextafter(low, np.float32(-np.inf)), low)


def _last_rounding_within(bounds: Floats) -> Floats:
    """For each bound, the largest 64-bit float that is still within it once rounded to 32 bits."""
    with np.errstate(over="ignore"):
        low = single_within(bounds)
        high = np.nextafter(low, np.float32(np.inf))
        # Rounding treats infinity as the next power of two.
        middle = (np.maximum(low.astype(float), -(2.0**128)) + np.minimum(high.astype(float), 2.0**128)) / 2
        last: Floats = np.where(middle.astype(np.float32) == low, middle, np.nextafter(middle, -np.inf))
    return last
