"""Short numbers to print in place of long thresholds."""

import numpy as np

from treeviz.model.segments import Floats

# A threshold of this many significant digits is printed whole, so that the figure is exactly the model.
EXACT_DIGITS = 6
FEWEST_DIGITS = 3
# Powers of ten are exact doubles up to here, so dividing by one gives the double nearest a short decimal.
EXACT_POWER = 22


def shorten(thresholds: Floats, lows: Floats) -> Floats:
    """For each threshold the shortest decimal in `[low, threshold]`, or NaN where it is best printed as it is.

    `lows` holds the largest value among each node's rows that takes the first branch. Rounding down keeps
    `≤` true of the printed number itself. Whole digits are never rounded away.
    """
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(thresholds)))

        def scale(digits: int) -> Floats:
            return np.asarray(10.0 ** np.clip(digits - 1 - magnitude, 0, EXACT_POWER))

        exact = scale(EXACT_DIGITS)
        pending = np.round(thresholds * exact) / exact != thresholds
        shown = np.full(len(thresholds), np.nan)
        for digits in range(FEWEST_DIGITS, 16):
            if not pending.any():
                break
            power = scale(digits)
            short = np.floor(thresholds * power) / power
            fits = pending & (lows <= short) & (short <= thresholds) & (short != 0)
            shown[fits] = short[fits]
            pending &= ~fits
    return shown


def rounded_up(lows: Floats, highs: Floats) -> Floats:
    """Each of `lows` if it has few digits, or else the shortest decimal in `[low, high)`. Whole digits all stay."""
    with np.errstate(all="ignore"):
        magnitude = np.floor(np.log10(np.abs(lows)))
        powers = 10.0 ** np.clip(np.arange(FEWEST_DIGITS, 16)[:, None] - 1 - magnitude, 0, EXACT_POWER)
        exact = powers[EXACT_DIGITS - FEWEST_DIGITS]
        shorts = np.ceil(lows * powers) / powers
        fits = (lows <= shorts) & (shorts < highs) & (np.round(lows * exact) / exact != lows)
    return np.where(fits.any(axis=0), shorts[fits.argmax(axis=0), np.arange(len(lows))], lows)


def are_cents(values: Floats) -> bool:
    """Whether no number among these has more than two decimals."""
    with np.errstate(all="ignore"):
        return not any((np.abs(np.round(part, 2) - part) > 0).any() for part in (values[:100], values))
