"""Numbers as people write them: either decimal mark, grouped thousands, brackets for a loss, a unit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import nan
from typing import NamedTuple

from treeviz.tables.text import plain

# More distinct numbers than this are measurements, whatever stands beside them.
FEW_NUMBERS = 10

PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
LEADING_ZERO = re.compile(r"0[0-9]+")
_INFINITY = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)
_WRITTEN = re.compile(
    r"(?P<sign>[+-]?) ?(?P<currency>[$€£¥₹₩]?) ?(?P<inner>[+-]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?P<exponent>[eE][+-]?\d+)?(?P<minus>-?) ?(?P<unit>[%‰$€£¥₹₩]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?)?"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in ((".", ","), (",", r"\."))
}
_UNITS = frozenset("% ‰ $ € £ ¥ ₹ ₩ °C °F kg mg cm mm km ml lb lbs 元 万元 岁 公斤 厘米".split())  # noqa: SIM905


class Parsed(NamedTuple):
    """A column's texts under one decimal mark. NaN stands for a text that is not a number."""

    numbers: list[float]
    unit: str = ""

    @property
    def found(self) -> int:
        return sum(number == number for number in self.numbers)


def parse(texts: Sequence[str], mark: str) -> Parsed:
    """Each tidy text's number. A unit is passed over if it is the column's only one; any other spoils its cell."""
    pairs = [_number_and_unit(text, mark) for text in texts]
    unit = ""
    for common, times in Counter(unit for _, unit in pairs if unit).most_common(1):
        if common in _UNITS or times > max(FEW_NUMBERS, len(texts) / 2):
            unit = common
    return Parsed([number if own in ("", unit) else nan for number, own in pairs], unit)


def number_in(text: str, mark: str = ".") -> float | None:
    """The number that one tidy text spells, with or without a common unit."""
    number, unit = _number_and_unit(text, mark)
    return number if number == number and (not unit or unit in _UNITS) else None


def is_number(text: str) -> bool:
    return number_in(text) is not None or ("," in text and number_in(text, ",") is not None)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that some of these texts prove and none contradicts. 1,5 is proof, and 1,500 is not."""
    proven: set[str] = set()
    for text in texts:
        if "," in text or "." in text:
            fitting = [mark for mark in ".," if number_in(text, mark) is not None]
            proven.update(fitting if len(fitting) == 1 else ())
    return proven.pop() if len(proven) == 1 else None


def _number_and_unit(text: str, mark: str) -> tuple[float, str]:
    if mark == "." and PLAIN.fullmatch(text):
        return float(text), ""
    text = plain(text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if not (match := _WRITTEN.fullmatch(text)):
        return float(text) if _INFINITY.fullmatch(text) and text.isascii() else nan, ""
    sign, currency, inner, digits, exponent, minus, unit = match.groups("")
    if len(sign + inner + minus) > 1 or (currency and unit) or not _DIGITS[mark].fullmatch(digits):
        return nan, ""
    whole, _, fraction = digits.partition(mark)
    whole = "".join(filter(str.isdecimal, whole))
    return float(f"{sign}{inner}{minus}{whole}.{fraction}{exponent}"), currency or unit
