"""A threshold on a scaled column, as the very double where the unscaled values change sides.

Inverting the scaler's formula would land a few doubles off, and further once the model has rounded to 32 bits.
So the boundary is found by search, through the same arithmetic that the model applies.
"""

from collections.abc import Callable, Sequence
from math import inf, nextafter, ulp
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.errors import ModelError
from treeviz.model.segments import Floats
from treeviz.model.splits import Threshold

Steps = Sequence[Callable[[Any], Any]]

# scikit-learn never splits between values closer than 1e-7, so nothing lies within half that of a threshold.
SKLEARN_GAP = 4.9e-8
# For this few thresholds a call costs more than its arithmetic, so each call tries 15 values for each.
FEW_LIMITS = 512


def transform(steps: Steps, values: Any, dtype: Any = np.float64) -> Floats:
    """The values after the steps. They start in `dtype`, and stay in it unless a step gives wider floats."""
    with np.errstate(all="ignore"):
        result = np.array(values, dtype=dtype)
        for step in steps:
            made = np.asarray(step(result))
            result = made if made.dtype == np.float64 else made.astype(result.dtype, copy=False)
    return result.astype(np.float64, copy=False)


def in_original_units(steps: Steps, splits: Sequence[Threshold], feature: str) -> list[Threshold]:
    """For each split of `steps(x)`, the split of `x` that parts all numbers alike."""
    if not splits:
        return []
    bounds = _bounds(steps, splits, np.float64)
    shown = _short_forms(steps, splits, bounds)
    zero = any(split.zero_is_missing for split in splits) and _zero_stays_zero(steps, splits, feature)
    return [
        replace(split, threshold=bound, shown=short, op="<=", precision="float64", zero_is_missing=zero)
        for split, bound, short in zip(splits, bounds.tolist(), shown, strict=True)
    ]


def single_thresholds(steps: Steps, splits: Sequence[Threshold], moved: Sequence[Threshold]) -> list[float]:
    """For each split of `steps(x)`, the threshold on an `x` of 32 bits. It is that of `moved` wherever that will do."""
    if not splits:
        return []
    bounds = _bounds(steps, splits, np.float32)
    wide = np.array([split.threshold for split in moved])
    with np.errstate(over="ignore"):
        following = np.nextafter(bounds.astype(np.float32), np.float32(np.inf))
    return list(np.where((bounds <= wide) & (wide < following), wide, bounds).tolist())


def _bounds(steps: Steps, splits: Sequence[Threshold], dtype: Any) -> Floats:
    limits = np.array([s.threshold if s.op == "<=" else nextafter(s.threshold, -inf) for s in splits])
    # One model compares in one precision.
    precision = splits[0].precision
    return _last_within(lambda values: transform(steps, values, dtype).astype(precision), limits, dtype)


def _last_within(function: Callable[[Floats], Any], limits: Floats, dtype: Any = np.float64) -> Floats:
    """The largest floats whose images do not exceed `limits`. Numbers outside a function's domain are low ones.

    Each float has a rank, an unsigned integer that rises with it, and the answer's is found a few bits at a time.
    """
    size = np.finfo(dtype).bits
    unsigned = np.dtype(f"u{size // 8}").type
    zero = unsigned(1 << size - 1)
    largest = np.array(np.finfo(dtype).max).view(unsigned)

    def number(ranks: NDArray[Any]) -> Any:
        magnitude = np.minimum(np.where(ranks >= zero, ranks - zero, zero - ranks), largest).view(dtype)
        return np.where(ranks >= zero, magnitude, -magnitude)

    bits = 4 if len(limits) <= FEW_LIMITS else 1
    digits = np.arange(1, 1 << bits, dtype=unsigned)
    found = np.zeros(len(limits), dtype=unsigned)
    with np.errstate(all="ignore"):
        for shift in map(unsigned, range(size - bits, -1, -bits)):
            tried = found[:, None] + (digits << shift)
            above = function(number(tried).ravel()).reshape(tried.shape) > limits[:, None]
            within = (~np.logical_or.accumulate(above, axis=1)).sum(axis=1, dtype=unsigned)
            found += within << shift
        return np.asarray(number(found), dtype=np.float64)


def _short_forms(steps: Steps, splits: Sequence[Threshold], bounds: Floats) -> list[float | None]:
    """The shortest decimals that differ from `bounds` by no more than the model's own rounding."""
    thresholds = np.array([split.threshold for split in splits])
    if splits[0].precision == "float64":
        noise = 1e-14 * np.maximum(np.abs(thresholds), 1)
    elif splits[0].op == "<=":
        noise = np.maximum(2.0**-23 * np.abs(thresholds), SKLEARN_GAP)
    else:
        noise = 2.0**-24 * np.abs(thresholds)
    spacing = np.array([4 * ulp(bound) for bound in bounds.tolist()])
    shown: list[float | None] = [None] * len(splits)
    for digits in range(15, -1, -1):
        short = np.array([float(f"{bound:.{digits}g}") if digits else 0.0 for bound in bounds.tolist()])
        image = transform(steps, short)
        with np.errstate(all="ignore"):
            # Where a step is flat, as a bin is, numbers far apart have one image.
            sloped = image != transform(steps, short / 2 + bounds / 2)
            fits = (np.abs(short - bounds) <= spacing) | (sloped & (np.abs(image - thresholds) <= noise))
        for index in np.flatnonzero(fits & np.isfinite(short)):
            shown[index] = float(short[index])
    return shown


def _zero_stays_zero(steps: Steps, splits: Sequence[Threshold], feature: str) -> bool:
    """For a model that takes zeros as missing: whether the numbers that become zero are just zero itself."""
    low, high = _last_within(lambda values: transform(steps, values), np.array([-5e-324, 0.0])).tolist()
    if low >= high:
        return False
    if max(-low, high) < 1e-30:
        return True
    # A mean with endless digits is a value that no row has.
    lone = high - low < 1e-12 * abs(high) and abs(float(f"{high:.7g}") - high) > 1e-12 * abs(high)
    if not lone and any(split.missing != (not split.takes_first(0.0)) for split in splits):
        raise ModelError(
            f"the booster takes {feature} = {high:g} as missing, because it is scaled to 0, and a split cannot say "
            "so; pass the pipeline's last step alone to draw it in scaled units"
        )
    return False
