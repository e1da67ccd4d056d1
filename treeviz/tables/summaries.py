"""Rows of totals or means under a table."""

import re
from math import isclose

import numpy as np

from treeviz.notes import warn
from treeviz.tables.expected import Expected
from treeviz.tables.numbers import is_number, number_in
from treeviz.tables.raw import RawColumn, RawTable
from treeviz.tables.text import MISSING_MARKERS, plain

MOST_SUMMARY_ROWS = 4

_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|合 ?计|总 ?计|小计|总和|汇总|合計|總計):?", re.IGNORECASE
)
_MEAN = re.compile(r"(?:average|mean|平均值?):?", re.IGNORECASE)


def without_summaries(table: RawTable, expected: Expected) -> RawTable:
    end = table.rows
    while end > max(2, table.rows - MOST_SUMMARY_ROWS) and _label(table, end - 1, expected):
        end -= 1
    # A row of sums may have no label.
    end = min(end, table.rows - 1)
    if end < 2 or not _summarises(table, end, expected):
        return table
    label = _label(table, end, expected)
    warn(f"left out row {table.line(end)} of {table.source}, which holds totals" + (f" ({label!r})" if label else ""))
    return table.take(np.arange(table.rows) < end)


def _label(table: RawTable, row: int, expected: Expected) -> str:
    """The word by which a row calls itself a summary. In a tree's categorical feature, Average is a category."""
    for column in table.columns:
        if (text := column.text_at(row)) and not is_number(text):
            is_mean = _MEAN.fullmatch(plain(text)) and not expected.is_categorical(column.name)
            is_label = (is_mean or _TOTAL.fullmatch(plain(text))) and not expected.is_category(text)
            return text if is_label and np.count_nonzero(column.values == column.values[row]) == 1 else ""
    return ""


def _summarises(table: RawTable, row: int, expected: Expected) -> bool:
    """Whether a row sums up those above it: a company may be called Total, but then its figures are its own."""
    label = _label(table, row, expected)
    cells = [(column, column.text_at(row)) for column in table.columns]
    cells = [(column, text) for column, text in cells if text not in {"", "-", label} | MISSING_MARKERS]
    has_gap = len(cells) + bool(label) < len(table.columns)
    if not all(is_number(text) for _, text in cells):
        return False
    sums = (_is_summary(column, text, row, table.decimal or ".", bool(label)) for column, text in cells)
    if label and label == next(filter(None, (column.text_at(row) for column in table.columns))):
        # A record that awaits its prediction may well have a gap.
        return (has_gap and not (expected.records and cells)) or any(sums)
    if label:
        return all(sums)
    return not expected.records and row > 2 and bool(cells) and not table.columns[0].text_at(row) and all(sums)


def _is_summary(column: RawColumn, text: str, row: int, mark: str, labelled: bool) -> bool:
    """Whether `text` is the sum of the cells above it or, in a labelled row, their mean."""
    values = column.values[:row]
    if column.cells is not None:
        values = np.array([*(number_in(own, mark) for own in column.texts), None], dtype=float)[values]
    values = values[np.isfinite(values)]
    number = number_in(text, mark)
    if number is None or np.count_nonzero(values) < 2:
        return False
    if labelled:
        return any(isclose(number, summary, rel_tol=5e-3) for summary in (values.sum(), values.mean()))
    return number > values.max() and isclose(number, values.sum())
