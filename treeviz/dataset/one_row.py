"""A single row, given by its values or by its number in a table."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from treeviz.dataset.features import feature_places, lists_all_categories, tested_values
from treeviz.errors import OptionError, TableError, listing
from treeviz.model.routing import UNSEEN, Columns, router
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.reading import Reading, row_number
from treeviz.options.spelling import option
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.expected import NOTHING
from treeviz.tables.frames import from_values, library_of
from treeviz.tables.memory import read_memory
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, brief, from_cells
from treeviz.tables.text import name_key

if TYPE_CHECKING:
    from treeviz.dataset.dataset import Dataset


def given_row(tree: Tree, row: object, dataset: "Dataset | None") -> Columns:
    if (number := row_number(row)) is None:
        return read_row(tree, row, dataset.reading if dataset else Reading())
    if dataset is None:
        mend = f"Add {option('data', 'TABLE')}, or give values: {option('row', 'COL=VALUE')}"
        raise OptionError(f"row {number} of which table? {mend}")
    rows = dataset.rows(tree, labelled=False)
    if not 1 <= number <= rows.count:
        raise OptionError(f"there is no row {number}: the table's rows are numbered from 1 to {rows.count}")
    return {name: values[number - 1 : number] for name, values in rows.columns.items()}


def read_row(tree: Tree, row: Any, reading: Reading) -> Columns:
    """One row, from a mapping, a series, a frame of one row or "COL=VALUE" strings. A column not given is missing."""
    raw, typer = _given_columns(tree, row), ColumnTyper(RawTable((), 1, option("row")), reading)
    columns = {}
    for feature in router(tree).features:
        column = raw.get(feature.name) or from_cells(feature.name, [None])
        values = columns[feature.name] = tested_values(tree, feature, column, typer)
        if feature.kind == "categorical" and values[0] == UNSEEN and lists_all_categories(tree):
            raise TableError(
                f"{feature.name!r} has no category {brief(column.text_at(0))}; it has {listing(feature.categories, 30)}"
            )
    return columns


def _given_columns(tree: Tree, row: Any) -> dict[str, RawColumn]:
    """A column of one cell for each feature that the row has."""
    names, tested = Names([feature.name for feature in tree.features], "the tree"), router(tree).features
    row = row._asdict() if hasattr(row, "_asdict") else row
    if library_of(row):
        row = (
            row if len(row.shape) == 2 else dict(zip(map(str, getattr(row, "index", ())), row.to_numpy(), strict=False))
        )
        table = read_memory(row, Reading(), NOTHING)
        if table.rows != 1:
            raise OptionError(f"{option('row')} takes one row with its columns' names, and this has {table.rows:,}")
        given = list(table.columns)
        if all(names.find(name) is None for name in table.names):
            goal = None
            if len(given) == len(tree.features) + 1:
                goal = table.names.index(tree.target) if tree.target in table.names else len(given) - 1
                warn(f"took {given[goal].name!r} for the row's target, and its other columns by position")
            return {name: given[at] for name, at in feature_places(tree, tested, table, goal).items()}
    else:
        pairs = row.items() if hasattr(row, "items") else _pairs([row] if isinstance(row, str) else row, names)
        given = [from_values(str(name), [value]) for name, value in pairs]
    found = {names.names[at] for column in given if (at := names.find(column.name)) is not None}
    # A table's row brings its other columns along. Among fewer, a name that the tree lacks is likely a slip.
    is_whole = not isinstance(row, str | list | tuple) and all(feature.name in found for feature in tested)
    columns: dict[str, RawColumn] = {}
    for column in given:
        if names.find(column.name) is None and (is_whole or name_key(column.name) == name_key(tree.target or "")):
            continue
        if (own := names.names[names.require(column.name)]) in columns:
            raise OptionError(f"the row gives {own!r} twice")
        columns[own] = replace(column, name=own)
    return columns


def _pairs(texts: Iterable[str], names: Names) -> Iterable[tuple[str, str]]:
    for text in texts:
        # Either side may hold an equals sign, as in "balance=<=0".
        cuts = [sign.start() for sign in re.finditer("[=＝]", str(text))]
        if not cuts:
            raise OptionError(f"{option('row')} takes COL=VALUE, not {text!r}; the columns are {listing(names.names)}")
        cut = next((cut for cut in cuts if names.find(text[:cut]) is not None), cuts[0])
        yield text[:cut], text[cut + 1 :]
