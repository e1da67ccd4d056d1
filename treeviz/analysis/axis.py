"""The range over which a column is plotted, wherever in a tree it appears."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.model.segments import Floats

# The top or bottom of the values is gathered at the axis's end if it would take up this many times the rest's room.
TAIL, OUTLYING = 0.01, 1.5
# Values are skewed if those above the median reach this many times as far as those below.
SKEWED = 10.0


class Axis(NamedTuple):
    low: float
    high: float
    # Whether there are values beyond each end, which are drawn at it.
    gathers: tuple[bool, bool] = (False, False)
    # Of a logarithmic axis, the value below which it turns linear, so that it can hold zero.
    knee: float | None = None
    # Of rounded values on a linear axis, the distance between two neighbours.
    step: float = 0.0

    def position(self, values: Any) -> Floats:
        """From 0 to 1."""
        start, end, own = map(self._warped, (self.low - self.step / 2, self.high + self.step / 2, values))
        return np.asarray(np.clip((own - start) / ((end - start) or 1.0), 0, 1))

    def _warped(self, values: Any) -> Any:
        return values if self.knee is None else np.log1p(np.maximum(values, 0) / self.knee)


def axis_of(values: Floats, marks: Sequence[float] = (), may_be_log: bool = True) -> Axis:
    """`marks` are values that must lie on the axis, such as thresholds."""
    values = values[np.isfinite(values)]
    if not len(values):
        return Axis(0.0, 1.0)
    least = float(values.min())
    most = float(values.max())
    # Of a few values, one alone may be the outlier.
    ranks = np.array([max(1, int(TAIL * len(values))), len(values) // 2]).clip(0, (len(values) - 1) // 2)
    ordered = np.sort(values)
    bottom = float(ordered[ranks[0]])
    median = float(ordered[ranks[1]])
    top = float(ordered[-1 - ranks[0]])
    knee = None
    if may_be_log and least >= 0 and top - median > SKEWED * (median - bottom) > 0:
        knee = max(float(np.quantile(values[values > 0], 0.05)), median / 100)
    below, lower, upper, above = map(Axis(0, 1, knee=knee)._warped, (least, bottom, top, most))
    reach = OUTLYING * (upper - lower)
    inside = [mark for mark in marks if least <= mark <= most]
    low = least if not reach or lower - below <= reach else min([bottom, *inside])
    high = most if not reach or above - upper <= reach else max([top, *inside])
    steps = (step for step in (1.0, 0.1, 0.01) if high - low < 1000 * step and _are_multiples(ordered, step))
    return Axis(low, high, (low > least, high < most), knee, 0.0 if knee else next(steps, 0.0))


def _are_multiples(values: Floats, step: float) -> bool:
    return bool(np.allclose(values / step, np.round(values / step), rtol=0, atol=1e-4))
