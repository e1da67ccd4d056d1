"""How numbers are printed. A value that is not zero never prints as zero."""

import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from math import floor, log10

from msgspec.structs import replace

from treeviz.model.notation import PLAIN, Notation

EPOCH = datetime(1970, 1, 1)
# Outside this range, plain digits are harder to read than an exponent.
SMALLEST_PLAIN, LARGEST_PLAIN = 1e-6, 1e15
LARGEST_WHOLE_DIGITS = 1e6
NOTHING = "–"
# After a figure of the test rows that differs from that of the training rows.
DOES_NOT_HOLD = "*"


Writer = Callable[[float], str]


def statistic(value: float, digits: int = 3) -> str:
    """A fixed number of decimals, or one significant digit where those would all be zero."""
    text = f"{value:.{digits}f}"
    return text if value >= 0.1 or not value or float(text) else exact(float(f"{value:.1g}"))


def p_value(value: float, digits: int = 3) -> str:
    """As papers print it: 0.012, or < 0.001."""
    least = 10.0 ** -max(digits, 3)
    return f"< {exact(least)}" if value < least else f"{value:.{max(digits, 3)}f}"


def amount(value: float) -> str:
    """A count of rows or a weight: whole where it is whole, otherwise to one decimal or two."""
    whole = round(value)
    if whole == value:
        return str(whole)
    if abs(value - whole) <= 1e-9 * value:
        return str(whole)
    return statistic(value, 2 if value < 10 else 1)


def measure(value: float, digits: int = 4) -> str:
    """A quantity in the user's own units: `digits` significant digits, and every whole digit."""
    if not value:
        return "0"
    if abs(value) >= LARGEST_PLAIN:
        return exact(float(f"{value:.{digits}g}"))
    return exact(round(value, max(0, digits - 1 - floor(log10(abs(value))))))


def short(value: float, digits: int) -> str:
    """As `measure`, but with an exponent from a million on: 7.762e8."""
    if abs(value) < LARGEST_WHOLE_DIGITS:
        return measure(value, digits)
    return f"{Decimal(f'{value:.{digits}g}').normalize():e}".replace("e+", "e")


def quantity(value: float, digits: int, notation: Notation) -> str:
    """A measure with its unit. Money that would end in tenths has its cents."""
    if is_money(notation) and 10 ** (digits - 2) <= abs(value) < 10 ** (digits - 1):
        digits += 1
    return with_unit(measure(value, digits), notation)


def percent(share: float, decimals: int = 0) -> str:
    """A share of a whole. Only none of it is 0%, and only all of it is 100%: near those, it gains decimals."""
    if 0.01 <= share <= 0.99:
        return f"{share:.{decimals}%}"
    gap = min(share, 1 - share)
    if share <= 0 or 1 - share < 1e-9:
        return f"{abs(share):.0%}"
    return f"{share:.{max(decimals, -floor(log10(float(f'{gap * 100:.1g}'))))}%}"


def fine_percent(share: float | None) -> str:
    """As `percent`, to one decimal."""
    return NOTHING if share is None else percent(share, 1)


def rate(share: float) -> str:
    """A share as a decimal. Only all of it is 1.000."""
    text = statistic(share)
    return "0.999" if text == "1.000" and share < 1 else text


def fraction(part: float, whole: float) -> str:
    return f"{amount(part)}/{amount(whole)}"


def score(value: float | None, digits: int, in_units: bool = False) -> str:
    """An impurity or its fall in a report or chart. One `in_units` of the target has significant digits."""
    if value is None:
        return NOTHING
    return (measure(value, digits + 1) if in_units else statistic(value, digits)).replace("-", "−")


def feature_value(value: float, kind: str, notation: Notation = PLAIN) -> str:
    """A value or threshold of a feature of this kind, with all its digits, written as its column is."""
    if kind != "date":
        return with_unit(exact(value), notation)
    text = date(value)
    if notation.moment == "time" and 0 <= value < 1:
        return text.partition(" ")[2] or "00:00"
    return text[:7] if notation.moment == "month" else text


def with_unit(number: str, notation: Notation) -> str:
    """Thousands are marked where the table did so, or in a quantity. 20240120 and "2019 AD" may be dates."""
    if not notation.symbol and notation.thousands is None:
        return number
    digits = number.lstrip("-−")
    whole, point, rest = digits.partition(".")
    if whole.isdigit() and len(whole) > (3 if notation.prefix or notation.thousands else 4):
        whole = f"{int(whole):,}"
    if len(rest) == 1 and is_money(notation):
        rest += "0"
    return f"{number.removesuffix(digits)}{notation.prefix}{whole}{point}{rest}{notation.unit}"


def is_money(notation: Notation) -> bool:
    """A sum in a currency's own units, and not in its thousands or millions."""
    return any(unicodedata.category(sign) == "Sc" for sign in notation.symbol[-1:])


def in_unit(notation: Notation, unit: str) -> Notation:
    """A currency's sign goes before the number. A word of an alphabet stands apart from it, and any other sign not."""
    if unit and unicodedata.category(unit[-1]) == "Sc":
        return replace(notation, prefix=unit, unit="")
    apart = unit[:1].isalpha() and unicodedata.east_asian_width(unit[0]) != "W"
    return replace(notation, prefix="", unit=f" {unit}" if apart else unit)


def exact(value: float) -> str:
    """The shortest digits that read back as this very number."""
    if not value:
        return "0"
    text = repr(float(value))
    if 1e-4 <= abs(value) < LARGEST_PLAIN:
        return text.removesuffix(".0")
    number = Decimal(text).normalize()
    return f"{number:f}" if SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN else f"{number:e}".replace("e+", "e")


def date(days: float) -> str:
    """Days since 1970 as an ISO date, with the time of day if there is one."""
    try:
        moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    except OverflowError:
        return exact(days)
    if moment.microsecond:
        return moment.isoformat(" ", "milliseconds")
    return moment.isoformat(" ").removesuffix(":00").removesuffix(" 00:00")
