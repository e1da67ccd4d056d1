"""What the scikit-learn estimators need besides the public functions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.training_run import TrainingRun
from treeviz.dataset.dataset import Dataset
from treeviz.errors import TableError
from treeviz.importers.common.source import label_of
from treeviz.model.notation import Notation
from treeviz.model.tree import Tree
from treeviz.options.declarations import Given
from treeviz.options.given import Options
from treeviz.tables.examples import read_examples
from treeviz.tables.frames import library_of
from treeviz.tables.names import Names
from treeviz.tables.raw import auto_name
from treeviz.tables.table import Column


def fit_labelled(
    table: object, name: str | None, y: NDArray[Any], classes: Sequence[Any], weights: object, given: Given
) -> Tree:
    """Learn a target that the table reader does not get to tidy: positions in `classes`, or else numbers."""
    # An estimator always has `prune`, so only False is a wish.
    options = Options.of(given, prune=None if given.get("prune") else False, tidy=False)
    asked, how = options.learning, options.reading
    read = partial(read_examples, y=y, target=name or None, weights=weights, task="regression", reading=how)
    read = read if len(classes) else partial(read, criterion=asked.criterion)
    try:
        examples = read(table)
    except TableError:
        if not isinstance(table, np.ndarray):
            raise
        # An ensemble may draw nothing but identifiers for a member, which is then a single leaf.
        examples = read(np.column_stack([table, np.zeros(len(table))]))
        examples = replace(examples, features=examples.features[:-1])
    target = examples.target
    if labels := tuple(map(label_of, classes)):
        names = tuple(map(str, labels))
        target = Column(target.name, "categorical", y.astype(np.int32), names, labels, Notation(exact=True))
    return TrainingRun(replace(examples, target=target), asked, weights is not None).fit()


def column_places(tree: Tree, table: Any) -> list[int]:
    """The position of each of the tree's features in the table that it was learned from. Identifiers are left out."""
    count = table.shape[1]
    if len(tree.features) == count:
        return list(range(count))
    own = Names(list(map(str, _column_names(table))), "X")
    numbered = Names(list(map(auto_name, range(count))), "X")
    places = ((name, own.find(name)) for name in tree.features_by_name())
    return [numbered.require(name) if place is None else place for name, place in places]


def most_likely(tree: Tree, table: object) -> NDArray[Any]:
    """The position of each row's class; of two that are equally likely, the first."""
    return Dataset([tree], Options.of(data=table)).predictions(tree).row_answers()


def is_frame(table: object) -> bool:
    return bool(library_of(table))


def has_names(frame: Any) -> bool:
    return all(isinstance(name, str) for name in _column_names(frame))


def _column_names(table: Any) -> Sequence[object]:
    if not is_frame(table):
        return list(map(auto_name, range(table.shape[1])))
    return list(table.columns)
