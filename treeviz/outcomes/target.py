"""The arithmetic on one kind of true values: summing rows up, comparing splits of them, and judging predictions.

A *table* has a row for each node: the weight of each class, say, or a mean and a variance. A *cell table* is what the
search for subsets of categories adds up. It has a column for each cell, and only figures that can be added.

Where an answer is a number, a table's first column is the answer and its second the node's impurity.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from treeviz.model.routing import Visits
from treeviz.model.segments import Array, Bools, Floats, Ints, Segments, distinct
from treeviz.model.training import Algorithm, Criterion
from treeviz.model.tree import Label, Node, Tree
from treeviz.outcomes.scores import Scores

# For some fields of `Node`, the value at each node.
Fields = dict[str, Sequence[Any]]
# From the targets of some rows, and a node for each, to each row's loss at its node.
NodeLosses = Callable[[Array, Ints], Floats]


class Counter(Protocol):
    """Sums up the rows that visit the nodes of a finished tree."""

    def add(self, visits: Visits, y: Array) -> None:
        """`y` has the target of each visit."""

    def fields(self) -> Fields:
        """The statistics of the target at each node."""

    def answers(self) -> Array:
        """What each node would predict from these rows alone."""


class Target(ABC):
    task: ClassVar[Literal["classification", "regression", "survival"]]
    # The field of `Node` that holds an answer.
    answer_field: ClassVar[str]
    # How a message says what a column of this kind is.
    holds: ClassVar[str]
    # The criteria that can score its splits, and the algorithm that learns it by default.
    criteria: ClassVar[tuple[Criterion, ...]]
    algorithm: ClassVar[Algorithm]
    # The algorithms that can learn it by tests of significance.
    testers: ClassVar[tuple[Algorithm, ...]] = ("ctree", "chaid")
    # The algorithm and criterion that score a column with no minimum and no deduction.
    plainest: ClassVar[tuple[Algorithm, Criterion]]
    # What the mean of `losses` is called, and what `score` makes of that.
    loss_name: ClassVar[str]
    score_name: ClassVar[str]
    # The format of a score, and that of its spread among folds.
    score_formats: ClassVar[tuple[str, str]]
    # The figures in the target's unit that `group_figures` gives.
    summaries: ClassVar[tuple[str, ...]] = ()
    # What a worked calculation calls a node whose rows all have one target.
    purity: ClassVar[str]
    # That of an array of answers.
    dtype: ClassVar[type]
    # Whether the best subset of categories is always a cut of them in the first of `orderings`.
    cut_suffices: bool
    # In tie order. `y` holds positions among them, if there are any.
    classes: tuple[Label, ...] = ()
    # Whether `details` gives any.
    has_details: ClassVar[bool] = False
    # The option that names a second column, if the target may have one.
    paired_with: ClassVar[Literal["time", "exposure"] | None] = None
    # The columns that go with the target: its times or its exposures. `flags` are as in `Tree`.
    time: str | None = None
    exposure: str | None = None
    flags: tuple[str, ...] = ()

    @abstractmethod
    def summary(self, y: Array) -> str:
        """How a note says what these targets were taken for."""

    def prepared(self, y: Array, weights: Array) -> Array:
        """The targets as they are when these weights, some of which may be 0, say what is learned from."""
        return y

    def cells(self, y: Array) -> list[Array]:
        """The columns of numbers that the targets were read from. Rows are held out evenly along the first."""
        return [y]

    def plotted(self, y: Array) -> Array:
        """The one class or number that a plot shows of each row."""
        return y

    def usual_min_leaf(self, rows: int) -> float | None:
        """The fewest rows in a leaf of CART, unless the user says otherwise."""
        return None

    def usual_alpha(self, price: float, root: Floats, columns: int) -> float:
        """The price of a leaf in CART, from the one that the root's impurity gives and the root's row of a table."""
        return price

    def worth(self, gains: Floats, weights: Floats) -> Floats:
        """By which splits of different nodes are compared, when only some can be kept."""
        return gains * weights

    def details(self, visits: Iterable[Visits], y: Array, weights: Floats | None, size: int) -> Fields:
        """What a finished tree of `size` nodes keeps besides `fields`, which would be too much to keep as it grows."""
        return {}

    @abstractmethod
    def tally(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> tuple[Floats, Floats]:
        """The weight at each of `size` nodes, and their table."""

    @abstractmethod
    def joined(self, table: Floats, weights: Floats) -> Floats:
        """The row of a table for all its nodes together."""

    @abstractmethod
    def table_of(self, nodes: Sequence[Node]) -> Floats:
        """The table of finished nodes, as far as their impurity needs it."""

    @abstractmethod
    def answers(self, table: Floats) -> Array:
        """What each node of a table predicts."""

    @abstractmethod
    def fields(self, table: Floats, ids: Ints, size: int, scale: float) -> Fields:
        """The statistics of `size` nodes, of which `ids` have the table's rows, with weights `scale` times theirs."""

    @abstractmethod
    def group_figures(self, row: Floats, scale: float) -> dict[str, Any]:
        """What a worked calculation shows of one row of a table, besides its impurity."""

    def contrasts(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        """A row for each node, with what a worked calculation shows of how it differs from the other nodes."""
        return np.empty((size, 0))

    def row_counts(self, nodes: Ints, y: Array, fractions: Floats | None, size: int) -> Floats | None:
        """The table that a weighted tree keeps of its unweighted rows, if it keeps one."""
        return None

    @abstractmethod
    def weights_apart(self, nodes: Ints, y: Array, weights: Floats | None, size: int) -> Floats:
        """A row for each node: its weight, in the parts that a gain must know of rows that it leaves out."""

    @abstractmethod
    def is_pure(self, table: Floats) -> Bools:
        """Whether all of a node's rows have the same target."""

    @abstractmethod
    def gain_unit(self, table: Floats) -> Floats:
        """What a gain of 1 stands for at each node. Sweeps measure gains so that all nodes are alike."""

    @abstractmethod
    def for_sweeps(self, y: Array, table: Floats, runs: Segments, shares: Floats) -> Array:
        """The targets of rows, with each node's in a run, as sweeps take them. `shares` are of each node's weight."""

    @abstractmethod
    def cell_table(self, cells: Ints, y: Array, shares: Floats | None, weights: Floats) -> Floats:
        """`cells` has each row's cell in each column, and `weights` the weight of each cell's node."""

    @abstractmethod
    def cell_weights(self, table: Floats) -> Floats:
        """The weight of each cell of a cell table."""

    @abstractmethod
    def orderings(self, table: Floats, runs: Segments) -> Iterator[Floats]:
        """Keys by which to sort each run of a cell table, so that a good subset is a cut."""

    @abstractmethod
    def counter(self, size: int) -> Counter:
        """For a tree of `size` nodes."""

    def test_scores(self, y: Array) -> Floats | None:
        """The number that stands for each of these targets in a test of significance. None for classes."""
        return None

    def stratified(self, order: Ints, y: Array) -> Ints:
        """Shuffled rows, arranged so that dealing them out in turn gives folds that are alike."""
        return order

    @abstractmethod
    def absent(self, y: Array) -> Bools:
        """Which rows have no target, or no answer."""

    @abstractmethod
    def losses(self, actual: Array, predicted: Array) -> Floats: ...

    @property
    def forecast_loss_name(self) -> str:
        """What the mean of `forecast_losses` is called."""
        return self.loss_name

    def forecast_losses(self, tree: Tree) -> NodeLosses | None:
        """The losses of nodes that say more than their answer, such as how sure they are. None if they do not."""
        return None

    @abstractmethod
    def score(self, error: float) -> float:
        """The figure that is reported for a mean loss."""

    def validation_score(self, error: float) -> float:
        """The figure that a worked decision of pruning gives for a mean loss."""
        return error

    @abstractmethod
    def scores(self, actual: Array, predicted: Array) -> Scores: ...


class Visitors:
    """Keeps the rows that visit each node, for statistics that cannot be added up a block at a time."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._added: list[tuple[Ints, Array, Floats]] = []

    def add(self, visits: Visits, y: Array) -> None:
        self._added.append((visits.nodes, y, visits.fractions))

    def gathered(self) -> tuple[Ints, Ints, Array, Floats | None]:
        """The nodes with rows; and each visit's place among those, its target, and its weight unless all are 1."""
        nodes, y, weights = map(np.concatenate, zip(*self._added, strict=True))
        ids, places = distinct(nodes, self.size)
        return ids, places, y, None if (weights == 1).all() else weights


class TallyCounter(Visitors):
    """Sums up the rows at a finished tree's nodes just as growth does."""

    def __init__(self, target: Target, size: int) -> None:
        super().__init__(size)
        self._target = target

    def fields(self) -> Fields:
        ids, table = self._table()
        return self._target.fields(table, ids, self.size, 1.0)

    def answers(self) -> Floats:
        ids, table = self._table()
        return np.array(placed(self._target.answers(table).tolist(), ids, self.size, 0.0))

    def _table(self) -> tuple[Ints, Floats]:
        ids, places, y, weights = self.gathered()
        return ids, self._target.tally(places, y, weights, len(ids))[1]


def placed(values: Sequence[Any], ids: Ints, size: int, default: object = None) -> list[Any]:
    """A field of `size` nodes, of which `ids` have these values."""
    field = [default] * size
    for node, value in zip(ids.tolist(), values, strict=True):
        field[node] = value
    return field
