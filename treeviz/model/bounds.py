"""A threshold as the largest float that passes it, whatever its operator and precision."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from treeviz.model.segments import Floats, Ints
from treeviz.model.splits import Ranges, Threshold


class RangeTable:
    """The thresholds of the splits into ranges that some of `size` slots have. It is false if none has one."""

    def __init__(self, size: int, splits: Mapping[int, Ranges]) -> None:
        most = max((len(split.thresholds) for split in splits.values()), default=0)
        self._thresholds = np.full((most, size), np.inf)
        for slot, split in splits.items():
            self._thresholds[: len(split.thresholds), slot] = split.thresholds

    def __bool__(self) -> bool:
        return bool(len(self._thresholds))

    def branches(self, slots: Ints, values: Floats) -> Ints:
        """The range of each value at its slot; 0 at a slot with another kind of test."""
        found = np.zeros(len(slots), dtype=np.intp)
        for thresholds in self._thresholds:
            found += values > thresholds.take(slots)
        return found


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
