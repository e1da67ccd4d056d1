"""A column as categories: its own, or those of a tree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from treeviz.options.reading import Reading
from treeviz.tables.dates import date_in
from treeviz.tables.numbers import PLAIN, number_in
from treeviz.tables.raw import Cell, RawColumn, recode, text_of
from treeviz.tables.table import MISSING, Column
from treeviz.tables.text import initials_among, missing_markers, plain, tidy, value_key

UNKNOWN = -2


def as_categories(raw: RawColumn, reading: Reading) -> Column:
    """Spellings of one value become one category, under the commonest. Declared categories stay as they are."""
    raw = raw.as_cells()
    cells, texts = raw.cells or [], raw.texts
    declared = raw.declared == "categorical"
    markers = {"", *missing_markers(texts, reading.missing or () if declared else reading.missing)}
    present = [code for code, text in enumerate(texts) if text not in markers]
    initials = initials_among([texts[code] for code in present[:5]])
    positions: dict[str, int] = {}
    new = [MISSING] * len(texts)
    for code in present:
        key = texts[code] if declared else value_key(texts[code], initials)
        new[code] = positions.setdefault(key, len(positions))
    shown = present
    if len(positions) < len(present):
        times = np.bincount(raw.values + 1, minlength=len(texts) + 1)[1:].tolist()
        commonest: dict[int, int] = {}
        for code in present:
            if times[code] > times[commonest.setdefault(new[code], code)]:
                commonest[new[code]] = code
        shown = list(commonest.values())
    labels = tuple(_label(cells[code], texts[code]) for code in shown)
    return Column(
        tidy(raw.name),
        "categorical",
        raw.values if len(positions) == len(texts) else recode(raw.values, new),
        tuple(texts[code] for code in shown),
        labels if any(not isinstance(label, str) for label in labels) else None,
    )


def _label(cell: Cell, text: str) -> str | bool | int | float:
    if isinstance(cell, float):
        return int(text) if text.lstrip("-").isdecimal() else cell if np.isfinite(cell) else text
    return cell if isinstance(cell, int) else text


class Matcher:
    """Finds cells among a tree's categories: exactly first, and loosely only where just one category fits."""

    def __init__(self, categories: Sequence[str]) -> None:
        self.categories = categories
        self.exact = {name: position for position, name in enumerate(categories)}
        self.initials = initials_among(categories)
        self._indexes: dict[int, dict[Hashable, list[int]]] = {}

    def positions(self, raw: RawColumn, reading: Reading, mark: str = ".") -> list[int]:
        """For each of a column's distinct cells its category, or MISSING, or UNKNOWN."""
        cells = raw.cells or []
        found = [self.exact.get(cell if isinstance(cell, str) else text_of(cell), UNKNOWN) for cell in cells]
        if UNKNOWN not in found:
            return found
        markers = {"", *missing_markers([*raw.texts, *self.categories], reading.missing)}
        return [
            position if position != UNKNOWN else self._loosely(text, mark, text in markers)
            for position, text in zip(found, raw.texts, strict=True)
        ]

    def _loosely(self, text: str, mark: str, is_marker: bool) -> int:
        if mark == "," and (number := number_in(text, mark)) is not None and text not in self.exact:
            text = text_of(number)
        keys: list[Callable[[str], Hashable]] = [tidy, lambda name: value_key(tidy(name), self.initials), _meaning]
        for level, key in enumerate(keys[:1] if is_marker else keys):
            if level not in self._indexes:
                self._indexes[level] = defaultdict(list)
                for position, name in enumerate(self.categories):
                    self._indexes[level][key(name)].append(position)
            if len(fitting := self._indexes[level].get(key(text), [])) == 1:
                return fitting[0]
        return MISSING if is_marker else UNKNOWN


def _meaning(text: str) -> Hashable:
    """Equal for 1, 1.0 and true, and for two ways of writing a date."""
    text = plain(tidy(text))
    if text.lstrip("+-").isdecimal() and len(text) < 400 and PLAIN.fullmatch(text):
        return int(text)  # a long key would lose digits as a float
    if PLAIN.fullmatch(text):
        return float(text)
    if (day := date_in(text)) is not None and day == date_in(text, "mdy"):
        return "date", day
    return {"true": 1, "false": 0}.get(text.lower(), text)
