"""A column as categories: its own, or those of a tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from treeviz.errors import TableError, listing
from treeviz.model.notation import Notation
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.dates import date_in
from treeviz.tables.numbers import PLAIN, number_in
from treeviz.tables.raw import Cell, RawColumn, brief, recode, text_of
from treeviz.tables.table import MISSING, Column
from treeviz.tables.text import PLACEHOLDERS, initials_among, is_yes_or_no, missing_markers, plain, tidy, value_key

UNKNOWN = -2
MOST_MERGES_LISTED = 20
UNSTORABLE = re.compile("[\\0\\ud800-\\udfff]")


def as_categories(raw: RawColumn, reading: Reading, *, report: bool = False) -> Column:
    """Spellings of one value become one category, under the commonest. Declared categories stay as they are.

    With `report`, the user is told of each merge, and of placeholders that were read as missing.
    """
    raw = raw.as_cells()
    exact = reading.tidy is False
    cells = raw.cells or []
    texts = list(map(text_of, cells)) if exact else raw.texts
    declared = exact or raw.declared == "categorical"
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
        spellings: dict[int, Counter[str]] = defaultdict(Counter)
        for code in present:
            spellings[new[code]][texts[code]] += times[code]
        first = {texts[code]: code for code in reversed(present)}
        shown = [first[max(own, key=lambda text: (own[text], -len(text)))] for own in spellings.values()]
        if report:
            _report_merges(raw.name, [(texts[code], spellings[new[code]]) for code in shown])
    if report and reading.missing is None:
        report_placeholders(raw.name, markers)
        if "NA" in markers and "NA" in texts and not is_yes_or_no([texts[code] for code in present]):
            warn(f"read 'NA' in {brief(tidy(raw.name))} as missing; if it is a category, add {option('missing', '?')}")
    labels = tuple(_label(cells[code], texts[code]) for code in shown)
    categories = tuple(texts[code] for code in shown)
    notation = Notation(ordered=raw.ordered, missing=reading.missing, exact=exact)
    if not exact:
        notation = _with_spellings(notation, raw, {code: categories[new[code]] for code in present})
    return Column(
        tidy(raw.name),
        "categorical",
        raw.values if len(positions) == len(texts) else recode(raw.values, new),
        categories,
        labels if any(not isinstance(label, str) for label in labels) else None,
        notation,
    )


def _with_spellings(notation: Notation, raw: RawColumn, categories: Mapping[int, str]) -> Notation:
    """With what tidying changed. `categories` has the category of each distinct cell, by its position."""
    cells = raw.cells or []
    changed = {cell: name for code, name in categories.items() if isinstance(cell := cells[code], str) and cell != name}
    padded = raw.padded or any(cell != cell.strip(" ") for cell in changed)
    spellings = {(cell.strip(" "), name) for cell, name in changed.items() if cell.strip(" ") != name}
    # No file holds a lone surrogate, and no SQL a NUL.
    storable = (pair for pair in spellings if not UNSTORABLE.search(pair[0]))
    return structs.replace(notation, padded=padded, spellings=tuple(sorted(storable)))


def _report_merges(name: str, groups: Sequence[tuple[str, Collection[str]]]) -> None:
    merges = [
        f"{listing(text for text in spellings if text != kept)} as {brief(kept)}"
        for kept, spellings in groups
        if len(spellings) > 1
    ]
    if merges:
        rest = f"; and {len(merges) - MOST_MERGES_LISTED:,} more" if len(merges) > MOST_MERGES_LISTED else ""
        warn(
            f"in {brief(tidy(name))}, read {'; '.join(merges[:MOST_MERGES_LISTED])}{rest}; "
            f"{option('tidy', False)} keeps them apart"
        )


def report_placeholders(name: str, markers: Iterable[str]) -> None:
    if found := sorted(PLACEHOLDERS.intersection(markers)):
        note(f"read {listing(found)} in {brief(tidy(name))} as missing; {option('missing', ...)} names other markers")


def in_order(raw: RawColumn, order: Sequence[str], reading: Reading, mark: str) -> RawColumn:
    """The column with these as its declared categories. A value that is none of them is an error."""
    raw = raw.as_cells()
    positions = Matcher(order).positions(raw, reading, mark)
    values = recode(raw.values, positions)
    if (values == UNKNOWN).any():
        lacking = (raw.texts[code] for code in np.unique(raw.values[values == UNKNOWN]).tolist())
        raise TableError(
            f"{brief(tidy(raw.name))} also has {listing(lacking)}, and {option('ordered')} gives only "
            f"{listing(order)}; list every category"
        )
    return replace(raw, values=values, cells=list(order), declared="categorical", ordered=True)


def _label(cell: Cell, text: str) -> str | bool | int | float:
    if isinstance(cell, float) and text.lstrip("-").isdecimal():
        return int(text)
    if isinstance(cell, float) and np.isfinite(cell):
        return cell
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
        if reading.tidy is False:
            return [
                position if position != UNKNOWN else self._strictly(cell, reading.missing or ())
                for position, cell in zip(found, cells, strict=True)
            ]
        markers = {"", *missing_markers([*raw.texts, *self.categories], reading.missing)}
        return [
            position if position != UNKNOWN else self._loosely(text, mark, text in markers)
            for position, text in zip(found, raw.texts, strict=True)
        ]

    def _strictly(self, cell: Cell, markers: Collection[str]) -> int:
        """Text is matched only as it is. A number or a date has no spelling, so it is matched by its value."""
        if (text := text_of(cell)) in markers or not text:
            return MISSING
        return UNKNOWN if isinstance(cell, str) else self._loosely(text, ".", False)

    def _loosely(self, text: str, mark: str, is_marker: bool) -> int:
        if mark == "," and (number := number_in(text, mark)) is not None and text not in self.exact:
            text = text_of(number)
        keys: list[Callable[[str], Hashable]] = [
            tidy,
            lambda name: value_key(tidy(name), self.initials),
            _meaning,
            # C4.5's own files may end each row, and so its class, with a full stop.
            lambda name: value_key(tidy(name).removesuffix("."), self.initials),
        ]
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
