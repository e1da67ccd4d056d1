"""The number and operator that a threshold is printed with."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import ROUND_FLOOR, Decimal
from math import floor, log10, ulp

from msgspec import Struct

from treeviz.model.splits import Threshold
from treeviz.model.tree import Tree

# Two 32-bit floats and their midpoint lie this close, relatively, to the decimal that was meant.
FLOAT32_NOISE = 2.0**-23
# The significant digits that a 32-bit float can tell apart.
FLOAT32_DIGITS = 7
# Beyond this, whole numbers are not all 64-bit floats.
LARGEST_WHOLE = 2.0**53
# An imported threshold of more than LONG digits was never typed by anyone, and is cut to ROUNDED.
LONG, ROUNDED = 12, 6


class Bound(Struct, frozen=True, gc=False):
    """A threshold as it is printed."""

    number: float
    # Whether the number itself takes the first branch: `≤` and `>`, rather than `<` and `≥`.
    inclusive: bool

    def admits(self, value: float) -> bool:
        return value <= self.number if self.inclusive else value < self.number


def printed_bound(split: Threshold, value: float | None = None, usual: bool | None = None) -> Bound:
    """The shortest honest form of a threshold. A row's `value`, if given, is on the side that the model puts it.

    The operator follows the printed number: scikit-learn sends 0.15 right of its threshold 0.1500000022,
    so that test prints as `< 0.15`. Of two forms that are as short, the one whose `inclusive` is `usual` is taken.
    """
    bound = next(_forms(split))
    if usual not in (None, bound.inclusive) and split.precision == "float32" and abs(bound.number) < LARGEST_WHOLE:
        other = Bound(_neighbour(bound), not bound.inclusive)
        if _digits(other.number) <= _digits(bound.number) and abs(other.number) < 10**FLOAT32_DIGITS:
            bound = other if _parts_decimals(split, other) else bound
    if value is None:
        return bound
    forms = (bound, _at(split, split.threshold), _at(split, value))
    return next((form for form in forms if form.admits(value) == split.takes_first(value)), bound)


def last_whole(split: Threshold) -> int | None:
    """The largest whole number that takes the first branch; None where floats are too coarse to have one."""
    if not abs(split.threshold) < LARGEST_WHOLE / 2:
        return None
    reach = 2 + floor(2 * FLOAT32_NOISE * abs(split.threshold))
    low = floor(split.threshold) - reach
    high = floor(split.threshold) + reach
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if split.takes_first(middle) else (low, middle)
    return low


def last_cent(split: Threshold) -> float | None:
    """The largest number of two decimals that takes the first branch, unless the one that is shown is as short."""
    number = split.threshold if split.shown is None else split.shown
    if round(number, 2) == number or not abs(number) < 1e12:
        return split.shown
    near = (round(round(split.threshold, 2) + step, 2) for step in (0.01, 0.0, -0.01))
    return next((cent for cent in near if split.takes_first(cent)), split.shown)


def rounded_thresholds(tree: Tree) -> dict[Threshold, float]:
    """Short numbers for an import's very long thresholds, where no rows were given to find one by.

    Each keeps its whole digits, six digits of its feature's span if that is known, and its place
    among the other thresholds of its feature.
    """
    if tree.origin is None:
        return {}
    numeric = {own.name: own for own in tree.features if own.kind == "numeric" and not own.notation.whole}
    splits: defaultdict[str, list[Threshold]] = defaultdict(list)
    for node in tree.nodes:
        if isinstance(split := node.split, Threshold) and split.feature in numeric and split.precision == "float64":
            splits[split.feature].append(split)
    rounded = {}
    for name, own in splits.items():
        numbers = sorted({split.threshold for split in own})
        before = dict(zip(numbers[1:], numbers, strict=False))
        for split in own:
            number = split.threshold if split.shown is None else split.shown
            fewest = ROUNDED
            if 0 < (span := numeric[name].span or 0.0) < abs(number):
                fewest = min(LONG - 1, ROUNDED + floor(log10(abs(number))) - floor(log10(span)))
            if _digits(number) > LONG and abs(number) < LARGEST_WHOLE / 2:
                shorter = (_floored(number, digits) for digits in range(fewest, LONG))
                least = before.get(split.threshold, -LARGEST_WHOLE)
                fitting = (short for short in shorter if short > least and _parts_wholes(split, _at(split, short)))
                if (short := next(fitting, None)) is not None:
                    rounded[split] = short
    return rounded


def _forms(split: Threshold) -> Iterator[Bound]:
    """The true forms, shortest first."""
    number = split.threshold
    if split.shown is not None and _parts_wholes(split, bound := _at(split, split.shown)):
        yield bound
    if split.precision == "float32" and 0 < abs(number) < 2.0**127:
        # A shorter number that is near enough is also what six digits round to.
        for digits in range(6, 10):
            short = float(f"{number:.{digits}g}")
            if abs(short - number) <= FLOAT32_NOISE * abs(number):
                bound = _at(split, short)
                if _parts_wholes(split, bound) and _parts_decimals(split, bound):
                    yield bound
        if (whole := last_whole(split)) is not None and not _parts_wholes(split, _at(split, number)):
            # The branches part halfway between two 32-bit floats, and at this size that is a whole number.
            yield Bound(whole, True) if not split.takes_first(whole + ulp(whole)) else Bound(whole + 1, False)
    yield _at(split, number)


def _at(split: Threshold, number: float) -> Bound:
    return Bound(number, split.takes_first(number))


def _parts_wholes(split: Threshold, bound: Bound) -> bool:
    """Whether the bound puts every whole number on the side that the model does."""
    if not abs(bound.number) < LARGEST_WHOLE / 2:
        return True
    last = floor(bound.number)
    if not bound.admits(last):
        last -= 1
    return split.takes_first(last) and not split.takes_first(last + 1)


def _parts_decimals(split: Threshold, bound: Bound) -> bool:
    """The same, of every decimal that is no longer than the bound or than a 32-bit float can hold."""
    beside = _neighbour(bound)
    return split.takes_first(bound.number) == bound.inclusive != split.takes_first(beside)


def _neighbour(bound: Bound) -> float:
    """The nearest such decimal, or whole number, on the other side of the bound."""
    if not bound.number:
        return ulp(0.0) if bound.inclusive else -ulp(0.0)
    decimals = max(0, FLOAT32_DIGITS - 1 - floor(log10(abs(bound.number))))
    # No 32-bit float needs more decimals.
    scale: int = 10 ** min(decimals, 60)
    steps = round(bound.number * scale)
    if steps / scale == bound.number:
        return (steps + (1 if bound.inclusive else -1)) / scale
    number = Decimal(repr(float(bound.number)))
    step = Decimal(1).scaleb(-decimals)
    below = (number / step).to_integral_value(ROUND_FLOOR) * step
    if bound.inclusive:
        return float(below + step)
    return float(below - step if below == number else below)


def _digits(number: float) -> int:
    return len(Decimal(repr(float(number))).normalize().as_tuple().digits)


def _floored(number: float, digits: int) -> float:
    exact = Decimal(repr(number))
    return float(exact.quantize(Decimal(1).scaleb(min(0, exact.adjusted() + 1 - digits)), ROUND_FLOOR))
