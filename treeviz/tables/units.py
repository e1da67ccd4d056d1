"""A later table's numbers beside the unit that a tree was learned in."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError
from treeviz.model.notation import Notation
from treeviz.model.segments import Floats
from treeviz.notes import note, warn
from treeviz.options.spelling import option
from treeviz.tables.floats import as_typed
from treeviz.tables.numbers import is_unit, power_of, shifted, unit_in
from treeviz.tables.raw import RawColumn, RawTable, brief, text_of
from treeviz.tables.table import Column

NO_THRESHOLDS = np.empty(0)


def check_units(raw: RawColumn, words: NDArray[np.bool_], learned: Notation, table: RawTable, lenient: bool) -> None:
    """Raise if one of the distinct cells that `words` flags is a number in another unit than the tree's.

    Where words may be missing values, so may a stray unit among cells that have the right one.
    """
    if not learned.symbol or (lenient and any(unit_in(text) == learned.symbol for text in raw.texts)):
        return
    for code in np.flatnonzero(words).tolist():
        if (unit := unit_in(raw.texts[code])) and (is_unit(unit) or not lenient):
            raise TableError(
                f"{table.cell(raw, int(np.argmax(raw.values == code)))} is in {unit}, and the tree was learned in "
                f"{learned.symbol}; convert it to {learned.symbol}"
            )


def in_trees_scale(column: Column, learned: Notation, raw: RawColumn, table: RawTable, thresholds: Floats) -> Column:
    """The numbers on the tree's scale, where just one side has a per cent sign or a numeral such as 万."""
    own = column.notation.symbol
    wanted = learned.symbol
    name = brief(column.name)
    if own == wanted:
        return column
    if own == "%":
        # A tree that records nothing was given what the cells hold: 45 by a text file, and 0.45 by a workbook.
        if learned.fraction or (table.stores_fractions and (learned.flag or not learned.whole)):
            (note if learned.fraction else warn)(f"read the percentages of {name} as fractions: 45% is 0.45")
            return _shifted(column, -2)
        if _is_nearer(column.values / 100, column.values, thresholds):
            raise _ambiguous(column, raw, table, -2, "")
    elif power_of(wanted):
        warn(f"the tree has {name} in {wanted}, and these numbers have no {wanted}; read 10000 as 1万")
        return _shifted(column, -power_of(wanted))
    elif wanted == "%" and not learned.fraction:
        sizes = np.abs(column.values)
        are_parts = not (sizes > 1).any() and ((sizes > 0) & (sizes < 1)).any()
        if are_parts or _is_nearer(column.values * 100, column.values, thresholds):
            raise _ambiguous(column, raw, table, 2, "%")
    if own:
        note(f"read {name} as numbers, in {own}")
    return column


def _is_nearer(other_way: Floats, values: Floats, thresholds: Floats) -> bool:
    """Whether the typical number is nearer the typical threshold, in orders of magnitude, when read the other way."""
    sizes = [np.abs(own[np.isfinite(own) & (own != 0)]) for own in (other_way, values, thresholds)]
    if not all(map(len, sizes)):
        return False
    other, given, tested = (np.median(np.log10(own)) for own in sizes)
    return bool(abs(other - tested) < abs(given - tested))


def _ambiguous(column: Column, raw: RawColumn, table: RawTable, places: int, unit: str) -> TableError:
    """For a column that could also be read with its decimal point moved by `places`, in the tree's `unit`."""
    row = int(np.argmax(np.nan_to_num(column.values) != 0))
    number = float(as_typed(column.values[row : row + 1])[0])
    readings = f"{text_of(number)}{unit} or {text_of(shifted(number, places))}{unit}"
    cause = "was learned in %; write the sign" if unit else "was learned without %; leave the sign out"
    return TableError(
        f"{table.cell(raw, row)} could be {readings}, and the tree {cause}, "
        f"or take them as they are with {option('numeric', column.name)}"
    )


def _shifted(column: Column, places: int) -> Column:
    distinct, positions = np.unique(column.values.astype(np.float64), return_inverse=True)
    return replace(column, values=np.array([shifted(number, places) for number in distinct.tolist()])[positions])
