"""The upper tails of the chi-square and F distributions, as natural logarithms.

On a large table most p-values are too small for a float, and columns must still be ranked by them.
"""

import math
from collections.abc import Callable

import numpy as np

from treeviz.model.segments import Array, Floats, Segments, ranges

# From here on erfc comes near the smallest float, and four terms of its asymptotic series are as good.
FAR = 25.0
FIRST_DEPTH = 24
SETTLED = 1e-14
TINY = 1e-300


def log_chi_square(statistic: Floats, df: Array) -> Floats:
    """The degrees of freedom are whole. With none, the p-value is 1.

    The tail is then a finite sum: Abramowitz and Stegun, 26.4.4 and 26.4.5.
    """
    shape = statistic.shape
    half = statistic.ravel() / 2
    df = np.where(half > 0, df.ravel(), 0).astype(np.intp)
    found = np.where(df > 0, -np.inf, 0.0)
    odd = df % 2 == 1
    found[odd] = _log_erfc(np.sqrt(half[odd]))
    if (summed := df > 1).any():
        runs = Segments(df[summed] // 2)
        powers = ranges(np.zeros_like(runs.sizes), runs.sizes) + runs.spread(odd[summed] / 2)
        terms = powers * runs.spread(np.log(half[summed])) - _each(math.lgamma, powers + 1)
        top = np.maximum.reduceat(terms, runs.starts)
        sums = np.log(runs.sum(np.exp(terms - runs.spread(top)))) + top - half[summed]
        found[summed] = np.logaddexp(found[summed], sums)
    return np.minimum(found, 0).reshape(shape)


def log_f(statistic: Floats, df: Array, residual_df: Floats) -> Floats:
    """Without degrees of freedom of either kind, the p-value is 1."""
    found = np.zeros(statistic.shape)
    real = (statistic > 0) & (df > 0) & (residual_df > 0)
    a = residual_df[real] / 2
    b = df[real] / 2
    odds = statistic[real] * b / a
    log_beta = _each(math.lgamma, a) + _each(math.lgamma, b) - _each(math.lgamma, a + b)
    front = b * np.log(odds) - (a + b) * np.log1p(odds) - log_beta
    # The fraction settles quickly only in the nearer tail, so the other is found as its complement.
    is_upper = odds > (b + 1) / (a + 1)
    first = np.where(is_upper, a, b)
    fraction = _beta_fraction(first, np.where(is_upper, b, a), np.where(is_upper, 1, odds) / (1 + odds))
    near = front - np.log(first * fraction)
    found[real] = np.where(is_upper, near, np.log(np.maximum(-np.expm1(near), TINY)))
    return np.minimum(found, 0)


def _beta_fraction(a: Floats, b: Floats, x: Floats) -> Floats:
    """The continued fraction of the incomplete beta function, Abramowitz and Stegun 26.5.8, taken ever deeper."""
    found = np.ones(len(x))
    pending = np.arange(len(x))
    depth = FIRST_DEPTH
    while len(pending):
        m = np.arange(depth, 0, -1)[:, None]
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1))
        # Two ways to end the fraction, which come to the same once it is deep enough.
        values = np.outer([1.0, 1e-9], np.ones(len(x)))
        for lower, upper in zip(even, odd, strict=True):
            values = 1 + upper / (1 + lower / values)
        found[pending] = values[0]
        unsettled = np.abs(values[0] - values[1]) > SETTLED
        pending, a, b, x = pending[unsettled], a[unsettled], b[unsettled], x[unsettled]
        depth *= 4
    return found


def _log_erfc(z: Floats) -> Floats:
    found: Floats = np.log(_each(math.erfc, np.minimum(z, FAR)))
    if (far := z > FAR).any():
        z = z[far]
        u = 1 / (2 * z * z)
        series = 1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u)))
        found[far] = np.log(series / (z * math.sqrt(math.pi))) - z * z
    return found


def _each(function: Callable[[float], float], values: Array) -> Floats:
    return np.fromiter(map(function, values.tolist()), float, len(values))
