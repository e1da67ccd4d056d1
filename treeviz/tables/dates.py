"""Dates as people write them, as days since 1970-01-01."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from treeviz.tables.text import plain

EPOCH = datetime(1970, 1, 1)
DAY = timedelta(days=1)
# As strptime reads two-digit years: 69 is 1969, and 68 is 2068.
PIVOT_YEAR = 69

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
_TIME = r"(?:,?[T ] ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?)?"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>\d{4}) ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
        r"(?P<first>\d\d?)/(?P<then>\d\d?)/(?P<year>\d{4}|\d\d)",
        r"(?P<first>\d\d?)(?P<mark>[-.])(?P<then>\d\d?)(?P=mark)(?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]{3,9})\.?,?[ -](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_MONTH_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>(?:1[89]|2[01])\d\d)[-/](?P<month>\d\d?)",
        r"(?P<year>\d{4}) ?年 ?(?P<month>\d\d?) ?月份?",
        r"(?P<month>\d\d?)[-/](?P<year>(?:1[89]|2[01])\d\d)",
        r"(?P<month>[a-z]{3,9})\.?[ -](?P<year>\d{4})",
    )
]
_CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)


def month_in(text: str) -> float | None:
    """The first day of the month that a tidy text such as 2024-01 spells."""
    for form in _MONTH_FORMS:
        if match := form.fullmatch(plain(text)):
            month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.get(match["month"].lower(), 0)
            return days(date(int(match["year"]), month, 1)) if 1 <= month <= 12 and int(match["year"]) else None
    return None


def time_in(text: str) -> float | None:
    """The time of day that a tidy text spells, as a fraction of a day."""
    if not (match := _CLOCK.fullmatch(plain(text))):
        return None
    hour = int(match[1])
    if match[4]:
        hour = hour % 12 + (12 if match[4] in "pP" else 0)
    return timedelta(hours=hour, minutes=int(match[2]), seconds=float(match[3] or 0)) / DAY


def moment_of(texts: Sequence[str]) -> Literal["month", "time"] | None:
    """Whether nearly all the texts are months, or times of day. A few could as well be seasons or scores."""
    if 10 * sum(month_in(text) is not None for text in texts) > 9 * len(texts):
        return "month"
    return "time" if 10 * sum(time_in(text) is not None for text in texts) > 9 * len(texts) else None


def days(moment: date) -> float:
    """A time with a zone counts as that instant in UTC."""
    if not isinstance(moment, datetime):
        return float((moment - EPOCH.date()).days)
    return (moment - (EPOCH if moment.utcoffset() is None else EPOCH.replace(tzinfo=UTC))) / DAY


def date_in(text: str, order: str = "dmy") -> float | None:
    """The date that a tidy text spells. `order` decides 01/02/2024."""
    text = plain(text)
    try:
        if _ISO.fullmatch(text):
            return days(datetime.fromisoformat(text.removesuffix(" UTC")))
    except ValueError:
        pass  # it may have a twelve-hour time
    for form in _FORMS:
        if match := form.fullmatch(text):
            try:
                return days(_moment(match.groupdict(""), order))
            except ValueError:
                return None
    return None


def is_date(text: str) -> bool:
    return date_in(text) is not None or date_in(text, "mdy") is not None


def _moment(parts: dict[str, str], order: str) -> datetime:
    if "first" not in parts:
        day, month = parts["day"], parts["month"]
    else:
        day, month = (parts["first"], parts["then"]) if order == "dmy" else (parts["then"], parts["first"])
    year = int(parts["year"])
    hour = int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= PIVOT_YEAR else 2000
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    moment = datetime(year, _MONTHS.get(month.lower()) or int(month), int(day), hour, int(parts["minute"] or 0))
    return moment + timedelta(seconds=float(parts["second"] or 0))
