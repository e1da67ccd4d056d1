"""The options that say how to read a table. Light to import."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal

from treeviz.errors import OptionError, listing

CHOICES = {"decimal": (".", ","), "date_order": ("dmy", "mdy"), "ragged": ("pad", "skip")}
LISTS = ("categorical", "numeric", "ignore", "names", "missing")


@dataclass(frozen=True)
class Reading:
    """None, or an empty tuple, leaves the matter to the table."""

    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    header: bool | None = None
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    # The only markers of a missing value, besides an empty cell. None stands for the usual ones.
    missing: tuple[str, ...] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    ragged: Literal["pad", "skip"] | None = None


KEYWORDS = tuple(field.name for field in fields(Reading))


def reading(**keywords: Any) -> Reading:
    """Checked options from a caller's keywords. One name may stand for a list of one."""
    if unknown := [key for key in keywords if key not in KEYWORDS]:
        raise OptionError(f"unknown option {listing(unknown)}; the options for tables are {listing(KEYWORDS, 20)}")
    given = {key: value for key, value in keywords.items() if value is not None}
    for key in given.keys() & LISTS:
        value = given[key]
        several = isinstance(value, Iterable) and not isinstance(value, str)
        given[key] = tuple(map(str, value)) if several else (str(value),)
    for key, choices in CHOICES.items():
        if given.get(key, choices[0]) not in choices:
            raise OptionError(f"{key} is {given[key]!r}; it must be one of {listing(choices)}")
    if not isinstance(skip := given.get("skip", 0), int) or skip < 0:
        raise OptionError(f"skip is {skip!r}; it must be a number of rows, 0 or more")
    if "delimiter" in given:
        given["delimiter"] = _delimiter(given["delimiter"])
    return Reading(**given)


def _delimiter(typed: object) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(typed), str(typed))
    if len(character) != 1 or character in '"\r\n\0':
        raise OptionError(f"delimiter is {typed!r}; it must be one character, 'tab' or 'space'")
    return character
