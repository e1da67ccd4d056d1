"""The columns of a table that a tree does not know, and that it might have done better to test."""

from collections.abc import Sequence
from dataclasses import replace

from treeviz.dataset.rows import Rows
from treeviz.errors import TableError
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.reading import Reading
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.limits import MAX_CATEGORIES
from treeviz.tables.names import Names
from treeviz.tables.table import Column


class FurtherColumns:
    """Those that are neither a feature, nor the target, nor the column that `weights` names."""

    def __init__(self, tree: Tree, rows: Rows, reading: Reading, weights: str | None) -> None:
        self._table, self._reading = rows.table, reading
        names = Names(rows.table.names, rows.table.source)
        self._places = {own.name: rows.places.get(own.name, names.find(own.name)) for own in tree.features}
        apart = (names.find(name) for name in (weights, rows.target_name, tree.target) if name)
        taken = {rows.goal, *self._places.values(), *apart}
        self._positions = [position for position in range(len(rows.table.columns)) if position not in taken]

    def names(self) -> list[str]:
        return [self._table.names[position] for position in self._positions]

    def among(self, features: Sequence[Column]) -> tuple[tuple[Column, ...], list[str]]:
        """The features with every further column that `fit` would learn from, in the table's order; and the others."""
        if not self._positions:
            return tuple(features), []
        placed = {self._places[column.name] or 0: column for column in features}
        unscored = []
        for position, name in zip(self._positions, self.names(), strict=True):
            column = self._typed(position)
            if column is None or column.name in self._places:
                unscored.append(name)
            else:
                placed[position] = column
        return tuple(placed[position] for position in sorted(placed)), unscored

    def _typed(self, position: int) -> Column | None:
        """None for a column that only names the rows, or that cannot be read."""
        raw = self._table.columns[position]
        names = Names([raw.name], self._table.source)
        own = replace(
            self._reading,
            categorical=tuple(name for name in self._reading.categorical if names.find(name) == 0),
            numeric=tuple(name for name in self._reading.numeric if names.find(name) == 0),
            ordered={},
            ignore=(),
            frequency=None,
        )
        try:
            chosen = ChosenColumns(replace(self._table, columns=(raw,)), own)
            column, is_key = chosen.feature(0, is_first=position == 0, is_alone=False)
        except TableError as cause:
            warn(f"{raw.name!r} is not scored: {cause}")
            return None
        return None if is_key or len(column.categories) > MAX_CATEGORIES else column
