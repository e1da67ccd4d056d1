"""Whether a target holds classes or amounts, and its labels as the user gave them."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.outcomes.target import Target
from treeviz.tables.categories import as_categories
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.limits import MAX_CLASSES
from treeviz.tables.numbers import PLAIN
from treeviz.tables.raw import RawColumn, RawTable, auto_name, brief, recode, text_of
from treeviz.tables.table import MISSING, Column
from treeviz.tables.text import is_yes_or_no, missing_markers, plain

FEW_CLASSES, NUMBERED_CLASSES = 20, 50

_WHOLE = re.compile(r"([+-]?(?:0|[1-9]\d{0,14}))(?:\.0*|,00?)?")
# Three digits after the comma could be thousands.
_DECIMAL_COMMA = re.compile(r"-?(?:0,\d+|\d+,(?!\d{3}$)\d+)")


def typed_target(columns: ChosenColumns, position: int, task: str | None) -> Column:
    """A table's target, or one that was appended to it, as classes or numbers. Some rows may have none."""
    raw, typer, reading = columns.table.columns[position], columns.typer, columns.reading
    is_apart = position >= len(columns.names.names)
    # Such a source tells the text "1" from the number 1.
    has_types = is_apart or columns.table.lines is None or not columns.table.is_file
    if position in columns.numeric:
        return as_target(raw, columns.typed(position), task or "regression")
    if task == "regression":
        return typer.finite(raw, typer.measured(raw, "numeric"))
    if raw.cells is None or position in columns.categorical:
        return as_target(raw, columns.typed(position), task)
    few_texts = is_apart and len(raw.cells) <= FEW_CLASSES and all(isinstance(cell, str) for cell in raw.cells)
    if typer.is_text(raw):
        reading = _settle_na(raw, columns.table, reading, has_types)
    elif not task and not few_texts:
        return as_target(raw, columns.typed(position), None, has_types, reading)
    column = as_categories(raw, reading, report=True)
    column = replace(column, name=column.name or auto_name(position))
    return as_target(raw, column if has_types or raw.declared else _with_numbers(column), task, has_types)


def _settle_na(raw: RawColumn, table: RawTable, reading: Reading, has_types: bool) -> Reading:
    """NA is a label where the source has missing values of its own. In a file, one as common as a class is in doubt."""
    if reading.missing is not None or reading.tidy is False or raw.declared or "NA" not in raw.texts:
        return reading
    markers = {"", *missing_markers(raw.texts, None)}
    others = [code for code, text in enumerate(raw.texts) if text not in markers]
    if "NA" not in markers or is_yes_or_no([raw.texts[code] for code in others]):
        return reading
    if has_types:
        return replace(reading, missing=tuple(sorted(markers - {"NA"})))
    times = np.bincount(raw.values - MISSING, minlength=len(raw.texts) + 1)[1:]
    if (count := times[raw.texts.index("NA")]) >= max(2, times[others].mean() / 2):
        raise TableError(
            f"'NA' is the target {brief(raw.name)} in {count:,} rows of {table.source}, as a class or as missing; "
            f"keep it with {option('missing', '?')}, or leave those rows out with {option('missing', 'NA')}"
        )
    return reading


def _with_numbers(column: Column) -> Column:
    """A file's classes as numbers, if each is typed just as its number prints: 1 and 1.5, but not 1.10 or 10%."""
    labels: list[int | float] = []
    for text in map(plain, column.categories):
        text = text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
        if whole := _WHOLE.fullmatch(text):
            labels.append(int(whole[1]))
        elif PLAIN.fullmatch(text) and "." in text and text_of(float(text)) == text:
            labels.append(float(text))
        else:
            return column
    positions = {label: position for position, label in enumerate(dict.fromkeys(labels))}
    values = recode(column.values, [positions[label] for label in labels])
    return replace(column, values=values, categories=tuple(map(str, positions)), labels=tuple(positions))


def as_target(
    raw: RawColumn, column: Column, task: str | None = None, has_types: bool = False, reading: Reading | None = None
) -> Column:
    """A typed column as a target: categories if it holds classes, otherwise numbers."""
    holds_classes = task == "classification" or (not task and column.kind == "numeric" and _are_classes(column.values))
    if column.kind == "date" or (column.kind == "numeric" and holds_classes):
        # The source's own cells are exact, where 64-bit floats may not be.
        absent = column.absent()
        cells = raw.as_cells()
        if absent.any():
            cells = replace(cells, values=np.where(absent, MISSING, cells.values).astype(np.int32)).take(slice(None))
        classes = replace(as_categories(cells, replace(reading or Reading(), missing=())), name=column.name)
        column = classes if has_types or raw.cells is None else _with_numbers(classes)
    if has_types and column.kind == "categorical":
        column = _with_spaces(raw, column)
    if len(column.categories) > MAX_CLASSES:
        raise TableError(
            f"the target {brief(column.name)} has {len(column.categories):,} classes, and the limit is "
            f"{MAX_CLASSES:,}; choose another column with {option('target', ...)}"
        )
    return column


def _with_spaces(raw: RawColumn, column: Column) -> Column:
    """Each label as its first cell has it, with any spaces round it, so that it equals the user's own."""
    given = dict(zip(reversed(raw.texts), reversed(raw.cells or ()), strict=True))
    own = column.labels or column.categories
    exact = set(raw.cells or ())
    cells = ((label, given.get(str(label))) for label in own)
    labels = tuple(cell if label not in exact and isinstance(cell, str) else label for label, cell in cells)
    return column if labels == own else replace(column, labels=labels)


def without_target(absent: NDArray[Any], name: str, table: RawTable, kind: Target) -> str:
    """The note on rows that have no target."""
    count = int(absent.sum())
    first = table.line(int(absent.argmax()))
    rows = f"1 row (row {first})" if count == 1 else f"{count:,} rows (the first is row {first})"
    beside = kind.time or kind.exposure
    return f"left out {rows} with no value for the target {brief(name)}" + (
        f" or for {brief(beside)}" if beside else ""
    )


def _are_classes(values: NDArray[np.float64]) -> bool:
    """Whether numbers are a few whole ones that come again and again, rather than amounts."""
    values = values[~np.isnan(values)]
    if not len(values) or (np.rint(values) != values).any() or len(np.unique(values[:1000])) > NUMBERED_CLASSES:
        return False
    distinct = np.unique(values)
    count = len(distinct)
    rows = len(values)
    if count <= 2 or (count <= FEW_CLASSES and rows >= 2 * count):
        return True
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == count - 1
    return bool(numbered and (count <= 3 or count < min(rows, 6) or (count <= NUMBERED_CLASSES and rows >= 5 * count)))
