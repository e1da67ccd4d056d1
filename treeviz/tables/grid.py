"""Rows of cells into columns: ragged rows, notes under the table, empty columns and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.expected import Expected
from treeviz.tables.identifiers import mostly_once
from treeviz.tables.layout import Row, TableLayout, find_layout
from treeviz.tables.numbers import is_number
from treeviz.tables.raw import RawColumn, RawTable, auto_name, brief, from_cells, recode, text_of
from treeviz.tables.summaries import without_summaries
from treeviz.tables.table import MISSING
from treeviz.tables.text import MISSING_MARKERS

SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 500, 20_000, 40
MOST_NOTE_ROWS = 30
# A lone cell of more words than this, under a table to predict, is a note and not a category.
MOST_CATEGORY_WORDS = 2

_NOTE = re.compile(r"#|//|```|\*|(?:sources?|notes?|注|备注|说明|(?:数据|资料)?来源) ?[:：]", re.IGNORECASE)


@dataclass
class Blanks:
    """A file's rows that hold nothing, and the number of its last row that holds something."""

    rows: list[Row] = field(default_factory=list)
    last_filled: int = 0


def filled_rows(rows: Iterable[Row], reading: Reading, blanks: Blanks) -> Iterator[Row]:
    """The rows that hold something, past those that the user asked to skip. The others go to `blanks`."""
    skip = reading.skip or 0
    for row in rows:
        if row[0] > skip and any(map(holds, row[1])):
            blanks.last_filled = row[0]
            yield row
        elif row[0] > skip:
            blanks.rows.append(row)


def sample_of(rows: Iterator[Row]) -> list[Row]:
    """Take enough rows to show a layout."""
    sample = list(islice(rows, FEWEST_SAMPLE_ROWS))
    wanted = min(SAMPLE_ROWS, SAMPLE_CELLS // len(sample[-1][1])) if sample else 0
    return sample + list(islice(rows, max(0, wanted - len(sample))))


def read_grid(rows: Iterable[Row], source: str, reading: Reading, expected: Expected) -> RawTable:
    """The table in a sheet's rows."""
    blanks = Blanks()
    filled = filled_rows(rows, reading, blanks)
    sample = sample_of(filled)
    layout = find_layout(sample, source, reading, expected)
    body = even_rows(chain(sample[layout.start :], filled), layout, source, reading, expected)
    table = trimmed(gathered(list(body), layout, source), expected)
    return with_blank_records(table, blanks, layout, sample[layout.start - 1][0]) if expected.records else table


def with_blank_records(table: RawTable, blanks: Blanks, layout: TableLayout, header: int) -> RawTable:
    """A row with an empty cell for each column is a record whose values are all missing. An empty line is not.

    In a table of one column the two look alike, and an empty line among the rows counts. `header` is a line number.
    """
    if table.lines is None or not blanks.rows:
        return table
    start = header if layout.start else 0
    width = len(layout.names)
    end = last = int(table.lines[-1]) if table.rows else start
    # Those at the end are records too, unless they only set off totals or a note.
    if blanks.last_filled <= last:
        for line, cells in blanks.rows:
            if line == end + 1 and len(cells) >= width:
                end = line
    first = int(table.lines[0]) if table.rows else end
    among = range(first, last) if width == 1 else ()
    added = [line for line, cells in blanks.rows if start < line <= end and (len(cells) >= width or line in among)]
    if not added:
        return table
    if added[-1] > last:
        warn(f"took the empty cells that end {table.source}, from row {last + 1}, for records with no values")
    places = np.searchsorted(table.lines, added)
    columns = (
        replace(column, values=np.insert(column.values, places, np.nan if column.cells is None else MISSING))
        for column in table.columns
    )
    return replace(
        table, columns=tuple(columns), rows=table.rows + len(added), lines=np.insert(table.lines, places, added)
    )


def gathered(body: Sequence[Row], layout: TableLayout, source: str) -> RawTable:
    """Rows of one length as columns."""
    columns = zip(*(cells for _, cells in body), strict=True) if body else [()] * len(layout.names)
    return RawTable(
        tuple(from_cells(name, cells, empty="") for name, cells in zip(layout.names, columns, strict=True)),
        len(body),
        source,
        layout.named,
        np.array([line for line, _ in body], dtype=np.int64),
    )


def even_rows(
    rows: Iterable[Row], layout: TableLayout, source: str, reading: Reading, expected: Expected
) -> Iterator[Row]:
    """Each row with exactly one cell a column. Raises for a ragged one, unless the user has said what to do."""
    width = len(layout.names)
    skipped = []
    for line, cells in _without_notes(rows, layout, source, expected):
        if len(cells) == width:
            yield line, cells
        elif len(cells) > width and not any(map(holds, cells[width:])):
            yield line, cells[:width]
        elif len(cells) < width and text_of(cells[0]).startswith(("# ", "//", "```")):
            continue
        elif reading.ragged == "skip":
            skipped.append(line)
        elif reading.ragged == "pad" and len(cells) < width:
            yield line, [*cells, *[""] * (width - len(cells))]
        else:
            raise _ragged(line, cells, layout, source)
    if skipped:
        warn(f"left out {len(skipped):,} of the rows of {source} for their length, starting with row {skipped[0]}")


def _ragged(line: int, cells: Sequence[Any], layout: TableLayout, source: str) -> TableError:
    start = f"row {line} of {source} has {len(cells)} cells for {len(layout.names)} columns"
    if len(cells) < len(layout.names):
        return TableError(
            f"{start}, and stops before column {brief(layout.names[len(cells)])}; mend the row, or use "
            f"{option('ragged', 'pad')} to read the rest as missing "
            f"or {option('ragged', 'skip')} to leave such rows out"
        )
    return TableError(
        f"{start}, and runs past column {brief(layout.names[-1])}; put quotes round a cell that holds the "
        f"delimiter, name the right one with {option('delimiter', ...)}, "
        f"or use {option('ragged', 'skip')} to leave such rows out"
    )


def _without_notes(rows: Iterable[Row], layout: TableLayout, source: str, expected: Expected) -> Iterator[Row]:
    """All but the lone cells that end a file and are no rows of it."""
    width = len(layout.names)
    held: list[Row] = []
    last = None
    for row in rows:
        cells = row[1]
        is_note = width > 1 and (held or _starts_note(row, last, layout)) and not any(map(holds, cells[1:]))
        if is_note and not (expected.records and len(cells) >= width and _could_be_value(text_of(cells[0]), expected)):
            held.append(row)
            if len(held) <= MOST_NOTE_ROWS:
                continue
        else:
            held.append(row)
        yield from held
        held, last = [], row
    if held and held[0][1][0] != "```":
        note(f"passed over the text under the table, from row {held[0][0]} of {source}")


def _starts_note(row: Row, last: Row | None, layout: TableLayout) -> bool:
    """Whether a lone text starts as a note does, follows a gap, names a column, or is a word under a number."""
    line, cells = row
    if last is None or not isinstance(cells[0], str) or (cells[-1] != "" and len(cells) > 1):
        return False
    text = cells[0].strip()
    if _NOTE.match(cells[0]):
        return True
    if is_number(text):
        return False
    if line > last[0] + 1:
        return True
    is_under_number = is_number(text_of(last[1][0]).strip()) and text not in MISSING_MARKERS
    return len(cells) == 1 and (text in layout.names or is_under_number)


def _could_be_value(text: str, expected: Expected) -> bool:
    return expected.is_category(text) or not (_NOTE.match(text) or len(text.split()) > MOST_CATEGORY_WORDS)


def holds(cell: object) -> bool:
    """Whether a cell has anything in it but spaces and padding."""
    return bool(cell.strip(" \t\xa0\u3000\x1a\0")) if isinstance(cell, str) else cell is not None


def trimmed(table: RawTable, expected: Expected) -> RawTable:
    """Without repeated headers, totals, a row index, and unnamed columns that are more or less empty."""
    table = without_summaries(_without_repeated_header(_without_comments(table)), expected)
    columns: list[RawColumn] = []
    for column in table.columns:
        if column.name and table.named:
            columns.append(column)
            continue
        filled = table.rows - int(column.empty().sum())
        if (
            expected.records
            and table.named
            and filled
            and auto_name(len(columns)) in set(expected.names) - set(table.names)
        ):
            columns.append(replace(column, name=auto_name(len(columns))))
            continue
        if not filled and (table.named or not columns):
            continue
        if table.named and 2 * filled < table.rows:
            warn(f"left out an unnamed column of {table.source} that is mostly empty")
        elif table.named and not columns and len(table.columns) > 1 and _is_index(column):
            note(f"left out the unnamed first column of {table.source}, which labels the rows")
        else:
            columns.append(replace(column, name=auto_name(len(columns))))
    return replace(table, columns=tuple(columns))


def _without_comments(table: RawTable) -> RawTable:
    """Without any `// comment` that ends a row of a text file, after a number or a value that other rows have too."""
    if not table.delimiter or not table.columns or " //" not in "".join(map(text_of, table.columns[-1].cells or ())):
        return table
    column = table.columns[-1]
    cells = list(column.cells or ())
    known = set(column.texts)
    commented = []
    for code, text in enumerate(column.texts):
        value, mark, _ = text.partition(" //")
        if mark and (is_number(value) or known & {value, value.removesuffix(".")}):
            cells[code] = value.removesuffix(".") if value not in known else value
            commented.append(code)
    if not commented:
        return table
    first = table.line(int(np.isin(column.values, commented).argmax()))
    warn(f"passed over the comments after // in {table.source}, starting with row {first}")
    distinct = from_cells(column.name, cells)
    column = replace(distinct, values=recode(column.values, distinct.values))
    return replace(table, columns=(*table.columns[:-1], column))


def _is_index(column: RawColumn) -> bool:
    """Names or whole numbers that seldom repeat; or counts that start again, as in frames joined end to end."""
    if column.cells is None and (np.diff(column.values) == 1).all():
        return True
    column = column.as_cells()
    whole = all(text.isdecimal() for text in column.texts)
    if mostly_once(np.bincount(column.values - MISSING)[1:]):
        return whole or not any(map(is_number, column.texts))
    if not whole or not column.texts:
        return False
    counts = np.array([*column.texts, "nan"], dtype=float)[column.values]
    return bool(np.mean(np.diff(counts) == 1) > 0.85)


def _without_repeated_header(table: RawTable) -> RawTable:
    """Files that were joined end to end each bring a header."""
    named = [column for column in table.columns if column.name]
    if len(named) < 2 or not table.named:
        return table
    same = np.ones(table.rows, dtype=bool)
    for column in named:
        if column.cells is None or column.name not in column.cells:
            return table
        same &= column.values == column.cells.index(column.name)
    if same.any():
        note(f"passed over the header where it comes again, first in row {table.line(int(same.argmax()))}")
    return table.take(~same)
