"""A table as treeviz understands it: named, typed columns."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from treeviz.model.notation import PLAIN, Notation
from treeviz.outcomes.classes.target import ClassTarget
from treeviz.outcomes.numbers.target import NumberTarget
from treeviz.outcomes.target import Target

Kind = Literal["numeric", "categorical", "date"]

MISSING = -1


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    # Numbers: finite float64, NaN where missing. Dates: the same, as days since 1970-01-01.
    # Categories: int32 positions in `categories`, MISSING where missing.
    values: NDArray[Any]
    # As typed, in order of first appearance or in the declared order.
    categories: tuple[str, ...] = ()
    # The Python values behind `categories` where the source had types, so that the class 1 comes back as 1.
    labels: tuple[str | bool | int | float, ...] | None = None
    notation: Notation = PLAIN
    # Of a target that is neither classes nor numbers to average. Its `values` are then as this takes them.
    outcome: Target | None = None

    def as_target(self) -> Target:
        """The kind of outcome that a tree learns from this column."""
        if self.outcome:
            return self.outcome
        return ClassTarget(self.labels or self.categories) if self.kind == "categorical" else NumberTarget()

    def parts(self) -> list["Column"]:
        """The plain columns that a target was read from."""
        if not self.outcome:
            return [self]
        return [Column(self.name, "numeric", values) for values in self.outcome.cells(self.values)]

    def at(self, rows: NDArray[np.intp]) -> "Column":
        return replace(self, values=self.values[rows])

    def absent(self) -> NDArray[np.bool_]:
        """Which rows have no value."""
        if self.outcome:
            return self.outcome.absent(self.values)
        return np.asarray(self.values == MISSING if self.kind == "categorical" else np.isnan(self.values))


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: int


@dataclass(frozen=True)
class Examples:
    """Rows to learn from or to score. Every row has a target: classes if it is categorical, else numbers."""

    features: tuple[Column, ...]
    target: Column
    weights: NDArray[Any] | None = None
    # Where another model is imitated, its probability of each of the target's categories for each row.
    proba: NDArray[Any] | None = None

    def at(self, rows: NDArray[np.intp]) -> "Examples":
        """These rows, in this order."""
        features = tuple(column.at(rows) for column in self.features)
        weights, proba = (None if own is None else own[rows] for own in (self.weights, self.proba))
        return Examples(features, self.target.at(rows), weights, proba)
