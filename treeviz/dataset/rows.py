"""A table's rows, matched to a tree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.dataset.features import feature_places, tested_values, warn_unseen
from treeviz.dataset.targets import Truth, read_target, target_position
from treeviz.errors import TableError
from treeviz.model.columns import Columns
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.routing import router
from treeviz.model.tree import Label, Tree
from treeviz.notes import warn
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.events import paired_target
from treeviz.tables.frames import from_values
from treeviz.tables.raw import RawColumn, RawTable


@dataclass(frozen=True)
class Rows:
    # One array for each feature that the tree tests, as model.routing takes them.
    columns: Columns
    # The table without any rows that were left out, and the position in it of each feature that was found.
    table: RawTable
    places: Mapping[str, int]
    # As in `Truth`. Rows that were matched without their target have no values.
    truth: NDArray[Any]
    classes: tuple[Label, ...]
    kept: NDArray[np.intp] | None
    target_name: str | None
    # The target's position in the table, if it is there.
    goal: int | None = None

    def for_each_case(self, cases: NDArray[np.intp]) -> "Rows":
        """With each row as often as it is in `cases`, which are positions in the whole table."""
        rows = cases
        if self.kept is not None:
            cases = cases[np.isin(cases, self.kept)]
            rows = self.kept.searchsorted(cases)
        columns = {name: values[rows] for name, values in self.columns.items()}
        return replace(self, columns=columns, table=self.table.at(rows), truth=self.truth[rows], kept=cases)

    @property
    def count(self) -> int:
        return self.table.rows


def match_rows(
    tree: Tree, typer: ColumnTyper, y: object, target: str | None, labelled: bool, beside: RawColumn | None = None
) -> Rows:
    """The columns that the tree tests and, if `labelled`, the target: `y`, or the column `target`, or the tree's.

    `beside` holds the times or the exposures, unless `y` has its own.
    """
    raw = typer.table
    tested = router(tree).features
    if labelled and tree.mimics and y is None:
        _report_own_values(tree, tree.mimics.model, raw, target)
    goal = target_position(tree, raw, target) if labelled and y is None else None
    places = feature_places(tree, tested, raw, goal)
    truth = Truth(np.empty(0), ())
    name = None
    if labelled:
        if outcome_of(tree).target.paired_with == "time" and (paired := paired_target(y)):
            outcome, beside = paired
        else:
            outcome = raw.columns[goal] if goal is not None else from_values(target or tree.target or "y", y)
        # Every feature records the options that held for the whole table.
        shared = next((feature.notation for feature in tree.features), PLAIN)
        by_table = typer.following(Notation(missing=shared.missing, exact=shared.exact)) if tree.classes else typer
        truth = read_target(tree, outcome, replace(by_table, learned=None), beside)
        name = outcome.name
        if truth.kept is not None:
            raw = raw.take(np.isin(np.arange(raw.rows), truth.kept))
    typer = replace(typer, table=raw)
    columns = {own.name: tested_values(tree, own, raw.columns[places[own.name]], typer) for own in tested}
    warn_unseen(tree, tested, columns, raw, places)
    return Rows(columns, raw, places, *truth, name, goal)


def _report_own_values(tree: Tree, model: str, raw: RawTable, target: str | None) -> None:
    """The predictions that a tree imitates are in no table, unless the user put them there."""
    learned = f"this tree was learned from the predictions of {model}"
    try:
        name = raw.names[target_position(tree, raw, target)]
    except TableError as cause:
        raise TableError(f"{learned}, which it does not keep; {cause}") from None
    warn(f"{learned}; here it is measured against the column {name!r}")
