"""A single row, given by its values or by its number in a table."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from treeviz.dataset.features import feature_values
from treeviz.errors import OptionError, TableError, listing
from treeviz.model.routing import UNSEEN, Columns, router
from treeviz.model.tree import Tree
from treeviz.options.reading import Reading, row_number
from treeviz.options.spelling import option
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.names import Names
from treeviz.tables.raw import RawTable, brief, from_cells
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
    """One row, from a mapping or "COL=VALUE" strings. A column that is not given is missing."""
    names = Names([feature.name for feature in tree.features], "the tree")
    cells: dict[str, Any] = {}
    pairs = row.items() if hasattr(row, "items") else _pairs([row] if isinstance(row, str) else row, names)
    for name, value in pairs:
        if names.find(str(name)) is None and name_key(str(name)) == name_key(tree.target or ""):
            continue
        if (own := names.names[names.require(str(name))]) in cells:
            raise OptionError(f"the row gives {own!r} twice")
        cells[own] = value
    typer = ColumnTyper(RawTable((), 1, option("row")), reading)
    raw = {name: from_cells(name, [value], empty="") for name, value in cells.items()}
    columns = {}
    for feature in router(tree).features:
        column = raw.get(feature.name) or from_cells(feature.name, [None])
        values = columns[feature.name] = feature_values(feature, column, typer)
        if feature.kind == "categorical" and values[0] == UNSEEN:
            raise TableError(
                f"{feature.name!r} has no category {brief(column.text_at(0))}; it has {listing(feature.categories, 30)}"
            )
    return columns


def _pairs(texts: Iterable[str], names: Names) -> Iterable[tuple[str, str]]:
    for text in texts:
        # Either side may hold an equals sign, as in "balance=<=0".
        cuts = [sign.start() for sign in re.finditer("[=＝]", str(text))]
        if not cuts:
            raise OptionError(f"{option('row')} takes COL=VALUE, not {text!r}; the columns are {listing(names.names)}")
        cut = next((cut for cut in cuts if names.find(text[:cut]) is not None), cuts[0])
        yield text[:cut], text[cut + 1 :]
