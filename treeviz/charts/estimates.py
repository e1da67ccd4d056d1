"""How a score and its interval are written."""

from math import inf

from treeviz.analysis.intervals import Estimate
from treeviz.wording import numbers
from treeviz.wording.catalogue import Words


def score_text(value: float, digits: int) -> str:
    """Only a score of 1 prints as 1."""
    return numbers.statistic(min(value, 1 - 0.1**digits) if value < 1 else value, digits)


def interval_text(estimate: Estimate, digits: int, words: Words) -> str:
    """Empty for an estimate that has no interval."""
    if estimate.low is None or estimate.high is None:
        return ""
    return words["range"].format(score_text(estimate.low, digits), score_text(estimate.high, digits))


def estimate_text(estimate: Estimate, digits: int, words: Words) -> str:
    """Such as "0.837 (0.809–0.865)"."""
    value = score_text(estimate.value, digits)
    interval = interval_text(estimate, digits, words)
    return words["with interval"].format(value, interval) if interval else value


def deviance_text(deviance: float) -> str:
    """It is infinite where a leaf with a rate of 0 meets an event."""
    return "∞" if deviance == inf else numbers.measure(deviance)
