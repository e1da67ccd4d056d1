"""A single row, given by its values or by its number in a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from treeviz.dataset.features import feature_places, lists_all_categories, tested_values
from treeviz.dataset.pipelines import as_pipeline_sees, likely_places
from treeviz.dataset.positions import knows_only_positions
from treeviz.dataset.treatments import invalid_rows
from treeviz.errors import OptionError, TableError, listing
from treeviz.model.columns import UNSEEN, Columns
from treeviz.model.routing import router
from treeviz.model.treatments import BLANK_CATEGORIES
from treeviz.model.tree import Feature, Tree
from treeviz.options.reading import Reading, row_number
from treeviz.options.spelling import option
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.expected import NOTHING
from treeviz.tables.frames import from_values, library_of
from treeviz.tables.memory import read_memory, renamed
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn, RawTable, brief, from_cells
from treeviz.tables.text import name_key

if TYPE_CHECKING:
    from treeviz.dataset.dataset import Dataset


def given_row(tree: Tree, row: object, dataset: "Dataset | None") -> Columns:
    """One row as routing takes it, from its values or from its number in the dataset."""
    if (number := row_number(row)) is None:
        return read_row(tree, row, dataset.reading if dataset else Reading())
    if dataset is None:
        mend = f"Add {option('data', 'TABLE')}, or give values: {option('row', 'COL=VALUE')}"
        raise OptionError(f"row {number} of which table? {mend}")
    rows = dataset.rows(tree, labelled=False)
    if not 1 <= number <= rows.count:
        raise OptionError(f"there is no row {number}: the table's rows are numbered from 1 to {rows.count}")
    columns = {name: values[number - 1 : number] for name, values in rows.columns.items()}
    for feature in router(tree).features:
        _check_valid(feature, columns[feature.name], rows.table.columns[rows.places[feature.name]].text_at(number - 1))
    return columns


def read_row(tree: Tree, row: Any, reading: Reading) -> Columns:
    """One row, from a mapping, a series, a frame of one row or "COL=VALUE" strings. A column not given is missing."""
    raw = _given_columns(tree, row, reading)
    typer = ColumnTyper(RawTable((), 1, option("row")), reading)
    columns = {}
    for feature in router(tree).features:
        column = raw.get(feature.name) or from_cells(feature.name, [None])
        values = columns[feature.name] = tested_values(tree, feature, column, typer)
        text = column.text_at(0)
        _check_valid(feature, values, text)
        is_unseen = feature.kind == "categorical" and values[0] == UNSEEN and text not in BLANK_CATEGORIES.values()
        if is_unseen and lists_all_categories(tree):
            raise TableError(
                f"{feature.name!r} has no category {brief(text)}; it has {listing(feature.categories, 30)}"
            )
    return columns


def _check_valid(feature: Feature, values: NDArray[Any], text: str) -> None:
    """A row with an invalid value takes no route at all."""
    if invalid_rows(feature, values).any():
        value = brief(text) if text else "a missing value"
        known = f"; it has {listing(feature.categories, 30)}" if feature.categories else ""
        raise TableError(f"the model gives no answer for {value} in {feature.name!r}, which it declares invalid{known}")


def _given_columns(tree: Tree, row: Any, reading: Reading) -> dict[str, RawColumn]:
    """A column of one cell for each feature that the row has."""
    names = Names([feature.name for feature in tree.features], "the tree")
    row = row._asdict() if hasattr(row, "_asdict") else row
    if library_of(row):
        if len(row.shape) != 2:
            row = dict(zip(map(str, getattr(row, "index", ())), row.to_numpy(), strict=False))
        table = read_memory(row, Reading(), NOTHING)
        if table.rows != 1:
            raise OptionError(f"{option('row')} takes one row with its columns' names, and this has {table.rows:,}")
        if len(reading.names) == len(table.columns):
            table = renamed(table, reading)
        ignored = {at for name in reading.ignore for at in Names(table.names, table.source).twins(name)}
        table = as_pipeline_sees(tree, row, table, likely_places(tree, table, None, ignored))
        table = replace(table, columns=tuple(own for at, own in enumerate(table.columns) if at not in ignored))
        if all(names.find(name) is None for name in table.names):
            places = feature_places(tree, router(tree).features, table, None)
            return {name: table.columns[at] for name, at in places.items()}
        return _by_name(tree, table.columns, names, is_listed=False)
    if not hasattr(row, "items"):
        pairs = _pairs([row] if isinstance(row, str) else row, names)
        return _by_name(tree, [from_values(name, [text]) for name, text in pairs], names, is_listed=True)
    table = RawTable(tuple(from_values(str(name), [value]) for name, value in row.items()), 1)
    places = {names.names[own]: at for at, name in enumerate(table.names) if (own := names.find(name)) is not None}
    return _by_name(tree, as_pipeline_sees(tree, dict(row.items()), table, places).columns, names, is_listed=False)


def _by_name(tree: Tree, given: Sequence[RawColumn], names: Names, is_listed: bool) -> dict[str, RawColumn]:
    """The given columns under their features' names. `is_listed` says that the user typed each of them."""
    found = {names.names[at] for column in given if (at := names.find(column.name)) is not None}
    # A table's row brings its other columns along. Among fewer, a name that the tree lacks is likely a slip.
    is_whole = not is_listed and all(feature.name in found for feature in router(tree).features)
    if is_whole and knows_only_positions(tree):
        # Refuses a row that numbers its columns otherwise than the tree.
        feature_places(tree, router(tree).features, RawTable(tuple(given), 1), None)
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
