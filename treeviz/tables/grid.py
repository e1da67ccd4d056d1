"""Rows of cells into columns: ragged rows, notes under the table, empty columns and totals."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import isclose
from typing import Any

import numpy as np

from treeviz.errors import TableError
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.layout import Row, TableLayout, find_layout
from treeviz.tables.numbers import is_number, number_in
from treeviz.tables.raw import RawColumn, RawTable, auto_name, brief, from_cells, text_of
from treeviz.tables.text import MISSING_MARKERS, plain

SAMPLE_ROWS, SAMPLE_CELLS, FEWEST_SAMPLE_ROWS = 500, 20_000, 40
MOST_SUMMARY_ROWS = 4
MOST_NOTE_ROWS = 30

_NOTE = re.compile(r"#|//|```|\*|(?:sources?|notes?|注|备注|说明|(?:数据|资料)?来源) ?[:：]", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|average|mean|合 ?计|总 ?计|小计|总和|汇总|平均值?|合計|總計):?",
    re.IGNORECASE,
)


def filled_rows(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    """The rows that hold something, past those that the user asked to skip."""
    skip = reading.skip or 0
    return (row for row in rows if row[0] > skip and any(map(holds, row[1])))


def sample_of(rows: Iterator[Row]) -> list[Row]:
    """Take enough rows to show a layout."""
    sample = list(islice(rows, FEWEST_SAMPLE_ROWS))
    wanted = min(SAMPLE_ROWS, SAMPLE_CELLS // len(sample[-1][1])) if sample else 0
    return sample + list(islice(rows, max(0, wanted - len(sample))))


def read_grid(rows: Iterable[Row], source: str, reading: Reading, expected: Collection[str]) -> RawTable:
    """The table in a sheet's rows."""
    filled = filled_rows(rows, reading)
    sample = sample_of(filled)
    layout = find_layout(sample, source, reading, expected)
    body = even_rows(chain(sample[layout.start :], filled), layout, source, reading)
    return trimmed(gathered(list(body), layout, source))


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


def even_rows(rows: Iterable[Row], layout: TableLayout, source: str, reading: Reading) -> Iterator[Row]:
    """Each row with exactly one cell a column. Raises for a ragged one, unless the user has said what to do."""
    width, skipped = len(layout.names), []
    for line, cells in _without_notes(rows, width, source):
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


def _without_notes(rows: Iterable[Row], width: int, source: str) -> Iterator[Row]:
    """All but the lone cells that end a file, where they follow a gap or start as a note does."""
    held: list[Row] = []
    last = None
    for row in rows:
        cells = row[1]
        if width > 1 and (held or _starts_note(row, last)) and not any(map(holds, cells[1:])):
            held.append(row)
            if len(held) <= MOST_NOTE_ROWS:
                continue
        else:
            held.append(row)
        yield from held
        held, last = [], row[0]
    if held and held[0][1][0] != "```":
        note(f"passed over the text under the table, from row {held[0][0]} of {source}")


def _starts_note(row: Row, last: int | None) -> bool:
    line, cells = row
    if last is None or not isinstance(cells[0], str) or cells[-1] != "" and len(cells) > 1:  # noqa: RUF021
        return False
    return bool(_NOTE.match(cells[0])) or (line > last + 1 and not is_number(cells[0].strip()))


def holds(cell: object) -> bool:
    """Whether a cell has anything in it but spaces and padding."""
    return bool(cell.strip(" \t\xa0\u3000\x1a\0")) if isinstance(cell, str) else cell is not None


def trimmed(table: RawTable) -> RawTable:
    """Without repeated headers, totals, a row index, and unnamed columns that are more or less empty."""
    table = _without_summaries(_without_repeated_header(table))
    columns: list[RawColumn] = []
    for column in table.columns:
        if column.name and table.named:
            columns.append(column)
            continue
        filled = table.rows - int(column.empty().sum())
        if not filled and (table.named or not columns):
            continue
        if table.named and 2 * filled < table.rows:
            warn(f"left out an unnamed column of {table.source} that is mostly empty")
        elif table.named and not columns and len(table.columns) > 1 and _is_index(column):
            note(f"left out the unnamed first column of {table.source}, which labels the rows")
        else:
            columns.append(replace(column, name=auto_name(len(columns))))
    return replace(table, columns=tuple(columns))


def _is_index(column: RawColumn) -> bool:
    if column.cells is None:
        return bool((np.rint(column.values) == column.values).all())
    return all(text.isdecimal() for text in column.texts) or (
        len(column.texts) == len(column.values) and not any(map(is_number, column.texts))
    )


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


def _without_summaries(table: RawTable) -> RawTable:
    end = table.rows
    while end > max(2, table.rows - MOST_SUMMARY_ROWS) and _summary_label(table, end - 1):
        end -= 1
    # A row of sums may have no label.
    end = min(end, table.rows - 1)
    if end < 2 or not _summarises(table, end):
        return table
    label = _summary_label(table, end)
    warn(f"left out row {table.line(end)} of {table.source}, which holds totals" + (f" ({label!r})" if label else ""))
    return table.take(np.arange(table.rows) < end)


def _summary_label(table: RawTable, row: int) -> str:
    for column in table.columns:
        if (text := column.text_at(row)) and not is_number(text):
            is_label = _SUMMARY.fullmatch(plain(text)) and np.count_nonzero(column.values == column.values[row]) == 1
            return text if is_label else ""
    return ""


def _summarises(table: RawTable, row: int) -> bool:
    """Whether a row sums up those above it: a company may be called Total, but then its figures are its own."""
    label = _summary_label(table, row)
    cells = [(column, column.text_at(row)) for column in table.columns]
    cells = [(column, text) for column, text in cells if text not in {"", "-", label} | MISSING_MARKERS]
    has_gap = len(cells) + bool(label) < len(table.columns)
    if not all(is_number(text) for _, text in cells):
        return False
    sums = (_is_summary(column, text, row, table.decimal or ".", bool(label)) for column, text in cells)
    if label and label == next(filter(None, (column.text_at(row) for column in table.columns))):
        return has_gap or any(sums)
    if label:
        return all(sums)
    return row > 2 and bool(cells) and not table.columns[0].text_at(row) and all(sums)


def _is_summary(column: RawColumn, text: str, row: int, mark: str, labelled: bool) -> bool:
    """Whether `text` is the sum of the cells above it or, in a labelled row, their mean."""
    values = column.values[:row]
    if column.cells is not None:
        values = np.array([*(number_in(own, mark) for own in column.texts), None], dtype=float)[values]
    values, number = values[np.isfinite(values)], number_in(text, mark)
    if number is None or np.count_nonzero(values) < 2:
        return False
    if labelled:
        return any(isclose(number, summary, rel_tol=5e-3) for summary in (values.sum(), values.mean()))
    return number > values.max() and isclose(number, values.sum())
