"""95% confidence intervals of a rate and of a mean, and whether two estimates differ."""

from functools import lru_cache
from math import atan, copysign, cos, exp, hypot, lgamma, log, pi, sin, sqrt
from typing import NamedTuple

from treeviz.outcomes.normal import Z as Z

# With more degrees of freedom, Student's t comes from a series that is exact to ten digits.
MOST_SUMMED = 300
# From this shape on, the approximate quantile of a gamma distribution is right to nine digits.
LARGE_SHAPE = 1e5
MOST_STEPS = 50


class Estimate(NamedTuple):
    samples: float
    value: float
    # The ends of its interval; None where too few rows give one.
    low: float | None = None
    high: float | None = None
    # Of a rate: the rows, or their weight, that have the event.
    events: float | None = None


def wilson(events: float, total: float, samples: float) -> Estimate:
    """Wilson's (1927) score interval. A weighted rate is given the certainty of its `samples` rows."""
    rate = min(events / total, 1.0)
    spread = Z * Z / samples
    middle = rate + spread / 2
    half = sqrt(spread * (rate * (1 - rate) + spread / 4))
    low, high = (middle - half) / (1 + spread), (middle + half) / (1 + spread)
    return Estimate(samples, rate, low if rate > 0 else 0.0, high if rate < 1 else 1.0, events)


def mean_interval(mean: float, variance: float | None, samples: float) -> Estimate:
    """Student's interval. `variance` is the mean squared deviation, as a tree keeps it."""
    if variance is None or samples < 2:
        return Estimate(samples, mean)
    half = student(int(samples) - 1) * sqrt(variance / (samples - 1))
    return Estimate(samples, mean, mean - half, mean + half)


def garwood(events: float, exposure: float, samples: float, weight: float) -> Estimate:
    """Garwood's (1936) exact interval of a Poisson rate. A weighted one has the certainty of its `samples` rows."""
    count, unit = events * samples / weight, exposure * samples / weight
    low = gamma_quantile(count, 0.025) if count else 0.0
    return Estimate(samples, events / exposure, low / unit, gamma_quantile(count + 1, 0.975) / unit, events)


def gamma_quantile(shape: float, share: float) -> float:
    """For a `share` of 0.025 or 0.975: Wilson and Hilferty's (1931) approximation, refined by Newton's method."""
    root = 1 - 1 / (9 * shape) + copysign(Z, share - 0.5) / (3 * sqrt(shape))
    if shape > LARGE_SHAPE:
        return shape * root**3
    log_x = log(shape * root**3) if shape >= 1 else (log(share) + lgamma(shape + 1)) / shape
    for _ in range(MOST_STEPS):
        x = exp(log_x)
        # The distribution function is this series times the density of log(x).
        term = series = 1 / shape
        divisor = shape
        while term > 1e-17 * series:
            divisor += 1
            term *= x / divisor
            series += term
        step = series - share / exp(shape * log_x - x - lgamma(shape))
        log_x -= step
        if abs(step) < 1e-12:
            break
    return exp(log_x)


def differ(one: Estimate, other: Estimate) -> bool:
    """Whether Newcombe's (1998) interval of the difference, which he builds from the two intervals, excludes 0."""
    lower, upper = sorted((one, other), key=lambda estimate: estimate.value)
    if lower.high is None or upper.low is None:
        return False
    return upper.value - lower.value > hypot(lower.high - lower.value, upper.value - upper.low)


@lru_cache(maxsize=MOST_SUMMED)
def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by Abramowitz and Stegun 26.7.3 to 26.7.5."""
    if freedom > MOST_SUMMED:
        terms = (
            (Z**3 + Z) / 4,
            (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
            (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        )
        return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))
    low, high = Z, 13.0
    while high - low > 1e-11:
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < 0.95 else (low, middle)
    return high


def _within(t: float, freedom: int) -> float:
    """The chance that Student's t lies between -t and t."""
    angle = atan(t / sqrt(freedom))
    is_odd = freedom % 2
    term = cos(angle) if is_odd else 1.0
    total = 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * total) if is_odd else sin(angle) * total
