"""Numbers as people write them: either decimal mark, grouped thousands, brackets for a loss, a unit."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import nan
from typing import Literal, NamedTuple

from treeviz.tables.text import plain

Mark = Literal[".", ","]

# More distinct numbers than this are measurements, whatever stands beside them.
FEW_NUMBERS = 10

PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
LEADING_ZERO = re.compile(r"0[0-9]+")
# A school grade or a test's strength, such as 2- or 3+.
GRADE = re.compile(r"[0-9]{1,2}[+-]?")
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
_UNITS = frozenset("% ‰ $ € £ ¥ ₹ ₩ °C °F kg mg cm mm km ml lb lbs 元 岁 公斤 厘米".split())  # noqa: SIM905
_SAME_UNIT = {"lbs": "lb", "公斤": "kg", "千克": "kg", "厘米": "cm", "公里": "km", "¥": "元"}
# Chinese numerals that follow digits, as powers of ten.
_POWERS = {"千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8, "万亿": 12}
_SCALED = re.compile(f"({'|'.join(_POWERS)})(元|美元|円|人|)")


class Parsed(NamedTuple):
    """A column's texts under one decimal mark. NaN stands for a text that is not a number."""

    numbers: list[float]
    # That of `numbers`; empty if no text has one.
    unit: str = ""
    mark: Mark = "."

    @property
    def found(self) -> int:
        return sum(number == number for number in self.numbers)


def parse(texts: Sequence[str], mark: Mark, wanted: str | None = None) -> Parsed:
    """Each tidy text's number, in the unit `wanted` or else the column's own. Any other unit spoils its cell.

    An empty `wanted` stands for a tree that knows of no unit.
    """
    pairs = [_number_and_unit(text, mark) for text in texts]
    units = Counter(unit for _, unit in pairs if unit)
    if not units:
        return Parsed([number for number, _ in pairs], "", mark)
    unit, times = units.most_common(1)[0]
    if wanted:
        unit = wanted
    elif _SCALED.fullmatch(unit):
        has_bare = any(number == number and not own for number, own in pairs)
        unit = "" if unit in _POWERS and (has_bare or wanted == "") else unit
    elif not is_unit(unit) and (times <= max(FEW_NUMBERS, len(texts) / 2) or not unit.lstrip("°")[0].isalpha()):
        unit = ""
    shifts = {own: _shift(own, unit) for own in ("", *units)}
    moved = ((number, shifts[own]) for number, own in pairs)
    return Parsed([nan if places is None else shifted(number, places) for number, places in moved], unit, mark)


def shifted(number: float, places: int) -> float:
    """Times a power of ten, without the noise of binary arithmetic."""
    return float(Decimal(repr(number)).scaleb(places)) if places else number


def power_of(unit: str) -> int:
    """The power of ten of a numeral such as 万; 0 for a unit, which a bare number beside it is taken to have too."""
    return _POWERS.get(unit, 0)


def _shift(own: str, unit: str) -> int | None:
    """How many places the point moves from one unit to the other; None if they measure different things."""
    if not own:
        return -power_of(unit)
    (power, base) = _split(own)
    (other_power, other_base) = _split(unit)
    return power - other_power if base == other_base or (power and not base and other_base == "元") else None


def _split(unit: str) -> tuple[int, str]:
    match = _SCALED.fullmatch(unit)
    power, base = (_POWERS[match[1]], match[2]) if match else (0, unit)
    base = base.lower() if base.lower() in _UNITS else base
    return power, _SAME_UNIT.get(base, base)


def is_unit(unit: str) -> bool:
    return unit in _UNITS or bool(_SCALED.fullmatch(unit))


def unit_in(text: str) -> str:
    """What stands beside the number in a tidy text, whether or not it is a common unit."""
    return _number_and_unit(text, ".")[1] or _number_and_unit(text, ",")[1]


def affixes(texts: Iterable[str], unit: str) -> tuple[str, str]:
    """What stands before and after the digits, as the first text in this unit has it."""
    text = next((plain(text) for text in texts if unit_in(text) == unit), unit).strip("()+-")
    if text.startswith(unit) and text != unit:
        return (f"{unit} " if text.startswith(f"{unit} ") else unit), ""
    return "", (f" {unit}" if text.endswith(f" {unit}") else unit)


def number_in(text: str, mark: str = ".") -> float | None:
    """The number that one tidy text spells, with or without a common unit."""
    number, unit = _number_and_unit(text, mark)
    return number if number == number and (not unit or is_unit(unit)) else None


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
