"""A threshold on a scaled column, as the very double where the unscaled values change sides.

Inverting the scaler's formula would land a few doubles off, and further once the model has rounded to 32 bits.
So the boundary is found by bisection, through the same arithmetic that the model applies.
"""

from collections.abc import Callable, Sequence
from math import ulp
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.errors import ModelError
from treeviz.model.splits import Threshold

Floats = NDArray[np.float64]
Steps = Sequence[Callable[[Any], Any]]

# Read as integers, positive doubles are in order; this is the largest.
LARGEST = int(np.array(np.finfo(float).max).view(np.int64))
# scikit-learn never splits between values closer than 1e-7, so nothing lies within half that of a threshold.
SKLEARN_GAP = 4.9e-8


def transform(steps: Steps, values: Any) -> Floats:
    result = np.array(values, dtype=float)
    with np.errstate(all="ignore"):
        for step in steps:
            result = np.asarray(step(result), dtype=float)
    return result


def in_original_units(steps: Steps, splits: Sequence[Threshold], feature: str) -> list[Threshold]:
    """For each split of `steps(x)`, the split of `x` that parts all numbers alike."""
    if not splits:
        return []
    limits = np.array([s.threshold if s.op == "<=" else np.nextafter(s.threshold, -np.inf) for s in splits])
    # One model compares in one precision.
    precision = splits[0].precision
    bounds = _last_within(lambda values: transform(steps, values).astype(precision), limits)
    shown = _short_forms(steps, splits, bounds)
    zero = any(split.zero_is_missing for split in splits) and _zero_stays_zero(steps, splits, feature)
    return [
        replace(split, threshold=bound, shown=short, op="<=", precision="float64", zero_is_missing=zero)
        for split, bound, short in zip(splits, bounds.tolist(), shown, strict=True)
    ]


def _last_within(function: Callable[[Floats], Any], limits: Floats) -> Floats:
    """The largest doubles whose images do not exceed `limits`. Numbers outside a function's domain are low ones."""

    def double(rank: NDArray[np.int64]) -> Floats:
        return np.asarray(np.copysign(np.abs(rank).view(float), rank))

    low, high = np.full(len(limits), -LARGEST), np.full(len(limits), LARGEST + 1)
    with np.errstate(all="ignore"):
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            above = function(double(middle)) > limits
            low, high = np.where(above, low, middle), np.where(above, middle, high)
    return double(low)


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
