"""Where a table starts in a sheet or a text file, and whether its first row is a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from treeviz.errors import TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.dates import is_date
from treeviz.tables.expected import Expected
from treeviz.tables.limits import check_shape
from treeviz.tables.numbers import is_number, number_in
from treeviz.tables.raw import auto_name, text_of
from treeviz.tables.text import MISSING_MARKERS, name_key, tidy, value_key

# A row's number in its file, and its cells.
Row = tuple[int, Sequence[Any]]

MOST_TITLE_ROWS = 30
# How many cells of a column decide whether it holds numbers.
TRIED_CELLS = 12


@dataclass(frozen=True)
class TableLayout:
    # How many of the sampled rows come before the first row of data.
    start: int
    # One for each column up to the last that is used; "" where the header has none.
    names: list[str]
    named: bool


class Votes(NamedTuple):
    """How many of a row's cells speak for it being a header, and for it being data."""

    strong: int  # a word above numbers or dates, or a name that the caller expects
    weak: int  # a word that never comes again, above words that do
    data: int  # a number above numbers, or a word that comes again
    series: bool = False  # its numbers count up, as years or numbered columns do

    @property
    def header(self) -> int:
        return self.strong + self.weak


class _Below:
    """The cells of one column under a row."""

    def __init__(self, texts: list[str], blank: Collection[str]) -> None:
        self.texts = [text for text in texts if text not in blank]

    @cached_property
    def measured(self) -> bool:
        tried = self.texts[:TRIED_CELLS]
        return 2 * sum(map(_is_measure, tried)) > len(tried)

    @cached_property
    def keys(self) -> set[str]:
        return {value_key(tidy(text)) for text in set(self.texts)}


class _Sample:
    def __init__(self, rows: Sequence[Row], reading: Reading, expected: Collection[str]) -> None:
        self.lines = [line for line, _ in rows]
        self.rows = [[(cell if type(cell) is str else text_of(cell)).strip() for cell in cells] for _, cells in rows]
        self.blank = {"", *(MISSING_MARKERS if reading.missing is None else reading.missing)}
        self.expected = {name_key(name) for name in expected}
        # The lower half is past any titles.
        lower = self.rows[min(MOST_TITLE_ROWS, len(self.rows) // 2) :]
        self.longest = max(map(len, lower))
        filled = Counter(position for row in lower for position, text in enumerate(row) if text)
        self.used = sorted(position for position, times in filled.items() if 3 * times >= len(lower))

    def votes(self, index: int) -> Votes:
        row, rest = self.rows[index], self.rows[index + 1 :]
        # A header comes again in files that were joined end to end, which does not make its words data.
        if row in rest and (apart := self._votes(row, [other for other in rest if other != row])).strong:
            return apart
        return self._votes(row, rest)

    def _votes(self, row: list[str], rest: list[list[str]]) -> Votes:
        strong = weak = data = 0
        numbers = []
        for position, text in enumerate(row):
            if not text:
                continue
            cells = [other[position] for other in rest if position < len(other)]
            below = _Below(cells, self.blank)
            if _is_measure(text):
                numbers.append(number_in(tidy(text)))
                data += 1
            elif text in self.blank:
                data += text in cells
            elif below.measured or name_key(text) in self.expected:
                strong += 1
            elif value_key(tidy(text)) in below.keys:
                data += 1
            else:
                weak += len(below.keys) < len(below.texts)
        if _counts_up(numbers):
            return Votes(strong, weak, data - len(numbers), series=True)
        return Votes(strong, weak, data)

    def is_full(self, index: int) -> bool:
        """Whether a row could name every column. That of a data frame's index has no name."""
        row = self.rows[index]
        if _is_comment(row) or _extent(row) > self.longest:
            return False
        return all(position < len(row) and row[position] for position in self.used[1:] or self.used)

    def first_row(self) -> int:
        """The first row of the table proper, past titles, comments and a row of group names."""
        reach = range(min(MOST_TITLE_ROWS, len(self.rows) - 1))
        for full in filter(self.is_full, reach):
            if full and (votes := self.votes(full)).header and not votes.data and not self._has_header_before(full):
                return full
            break
        return next((index for index in reach if not self._is_title(index)), len(reach))

    def _has_header_before(self, index: int) -> bool:
        """A header with a gap in it, above a row of data that happens to be unlike the rest."""
        above = self.rows[index - 1]
        return 2 * sum(map(bool, above)) > len(self.used) + 1 and not self.votes(index).strong

    def _is_title(self, index: int) -> bool:
        row = self.rows[index]
        if row[0].startswith("```"):
            return True
        return sum(map(bool, row)) == 1 < len(self.used) and not self.is_full(index) and not self.votes(index).data


def find_layout(rows: Sequence[Row], source: str, reading: Reading, expected: Expected) -> TableLayout:
    """The layout that a table's first rows show, none of them empty."""
    if not rows:
        raise TableError(f"{source} is empty")
    check_shape(0, max(len(cells) for _, cells in rows), source)
    sample = _Sample(rows, reading, [*expected.names, *reading.names])
    first = sample.first_row() if reading.skip is None else 0
    if titles := [index for index in range(first) if not sample.rows[index][0].startswith("```")]:
        count = "the title" if len(titles) == 1 else f"{len(titles)} rows of titles"
        note(f"passed over {count} above row {sample.lines[first]} of {source}")
    has_header = _has_header(sample, first, source, reading) if reading.header is None else reading.header
    body = sample.rows[first:]
    length = len(body[0]) if has_header else Counter(map(len, body)).most_common(1)[0][0]
    width = max((_extent(row[:length]) for row in body), default=0)
    if reading.names:
        width = max(width, min(length, len(reading.names)))
        given = reading.names if has_header else expected.completed(reading.names, sum(map(any, zip_longest(*body))))
        return TableLayout(first + has_header, _given_names(body, width, source, given), named=True)
    if not has_header:
        return TableLayout(first, [auto_name(position) for position in range(width)], named=False)
    names = [text_of(cell) if text else "" for cell, text in zip(rows[first][1][:width], body[0], strict=False)]
    names[0] = re.sub(r"^# (?=[^\W\d])(?!of )", "", names[0])  # as numpy.savetxt writes a header
    return TableLayout(first + 1, names, named=True)


def _has_header(sample: _Sample, first: int, source: str, reading: Reading) -> bool:
    votes = sample.votes(first)
    row = f"row {sample.lines[first]} of {source}"
    if reading.names:
        is_header = votes.strong > votes.data or (votes.weak > 0 and not votes.data)
        if is_header:
            warn(
                f"{row} looks like a header, so {option('names', ...)} replaces it; "
                f"{option('header', False)} reads it as data"
            )
        return is_header
    only_series = votes.series and not votes.header and not votes.data
    if votes.strong >= votes.data + votes.series:
        return True
    if votes.header > votes.data:
        warn(f"took {row} as the header, though some of it looks like data; {option('header', False)} reads it as data")
        return True
    if only_series or 3 * votes.header > votes.data:
        raise TableError(
            f"{row} could be a header or data; say which with {option('header', True)}, "
            f"or with {option('header', False)} or {option('names', ...)}"
        )
    warn(
        f"{row} looks like data, so the columns are called x0, x1, ...; "
        f"name them with {option('names', ...)}, or use {option('header', True)} if it is a header"
    )
    return False


def _given_names(body: list[list[str]], width: int, source: str, given: Sequence[str]) -> list[str]:
    used = [position for position in range(width) if any(position < len(row) and row[position] for row in body)]
    if len(given) == width:
        return list(given)
    if len(given) != len(used):
        raise TableError(f"{option('names', ...)} gives {len(given)} names, and {source} has {len(used)} columns")
    placed = dict(zip(used, given, strict=True))
    return [placed.get(position, "") for position in range(width)]


def _extent(row: list[str]) -> int:
    return next((position for position in range(len(row), 0, -1) if row[position - 1]), 0)


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("#", "//", "```")) and len(row[0]) > 1


def _is_measure(text: str) -> bool:
    text = tidy(text)
    return is_number(text) or is_date(text)


def _counts_up(numbers: list[float | None]) -> bool:
    whole = [number for number in numbers if number is not None and number.is_integer()]
    steps = {later - earlier for earlier, later in pairwise(whole)}
    if len(whole) < len(numbers) or len(steps) != 1 or min(steps) <= 0:
        return False
    return len(whole) > 2 or 1900 <= whole[0] <= 2100
