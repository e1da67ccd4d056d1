"""What the scikit-learn estimators need besides the public functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.training_run import TrainingRun
from treeviz.api.learning import FittedTree
from treeviz.api.tree import Tree
from treeviz.importers.source import label_of
from treeviz.learn.assembly import majority
from treeviz.options.declarations import Options
from treeviz.options.learning import learning
from treeviz.options.reading import reading
from treeviz.tables.examples import read_examples
from treeviz.tables.frames import library_of
from treeviz.tables.names import Names
from treeviz.tables.raw import auto_name
from treeviz.tables.table import Column


def fit_labelled(
    table: object, name: str | None, y: NDArray[Any], classes: Sequence[Any], weights: object, options: Options
) -> FittedTree:
    """Learn a target that the table reader does not get to tidy: positions in `classes`, or else numbers."""
    asked, how = learning(**options), reading(**options)
    examples = read_examples(
        table, np.zeros(len(y)), target=name or None, weights=weights, task="regression", reading=how
    )
    target = Column(examples.target.name, "numeric", y)
    if labels := tuple(map(label_of, classes)):
        target = Column(target.name, "categorical", y.astype(np.int32), tuple(map(str, labels)), labels)
    return FittedTree(TrainingRun(replace(examples, target=target), asked, weights is not None).fit())


def most_likely(tree: Tree, table: object) -> NDArray[Any]:
    """The position of each row's class; of two that are equally likely, the first."""
    return majority(tree.predict_proba(table))


def column_importances(tree: Tree, names: Sequence[str] | None, count: int) -> NDArray[np.float64]:
    """The importance of each of the `count` columns that the tree was given, those that it left out included."""
    columns = Names(list(map(auto_name, range(count)) if names is None else names), "X")
    importances, shares = tree.importances, np.zeros(count)
    places = range(count) if len(importances) == count else map(columns.require, importances)
    shares[list(places)] = list(importances.values())
    return shares


def is_frame(table: object) -> bool:
    return bool(library_of(table))
