"""Another model's predictions for a table, as the target to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from treeviz.dataset.dataset import Dataset, predictions_of, stand_in
from treeviz.dataset.features import are_numbered, check_codes
from treeviz.dataset.positions import holds_words
from treeviz.errors import ModelError, OptionError, TableError, TreevizError, listing
from treeviz.importers.common.source import is_a, label_of
from treeviz.importers.opening import HeldTree, open_whole
from treeviz.importers.recognise import trusted_object
from treeviz.model.tree import Label, Tree
from treeviz.notes import warn
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.choices import ChosenColumns
from treeviz.tables.frames import library_of
from treeviz.tables.sources import open_table
from treeviz.tables.table import Column

MICROSECONDS_A_DAY = 86_400e6


class Predicted(NamedTuple):
    values: NDArray[Any]
    # The table's columns that the model does not take, and that the tree must therefore not test.
    unused: tuple[str, ...]
    # Each row's probability of each of `classes`, if the model gives them.
    proba: NDArray[Any] | None = None
    classes: tuple[Label, ...] = ()


class Mimicked:
    """The model that the option `mimic` gives: any object with `predict`, or else whatever treeviz opens."""

    def __init__(self, options: Options) -> None:
        self._options = options
        source: Any = options.learning.mimic
        file = Path(source).name if isinstance(source, str | PathLike) and Path(source).is_file() else None
        if file and options.opening.trust_pickle:
            source = trusted_object(source)
        # A bare booster's `predict` gives scores for classes, and may want its library's own kind of table.
        is_asked = callable(getattr(source, "predict", None)) and not is_a(source, HeldTree.__name__, "Booster")
        self._model: Any = (
            source if is_asked else open_whole(source, Options.of(output_index=options.opening.output_index))
        )
        self._tree = None if is_asked else stand_in(self._model)
        self.name = _tree_name(self._tree, file) if self._tree else _object_name(source)
        self.task = _tree_task(self._tree) if self._tree else _object_task(source)
        self.target: str | None = options.tables.target or (self._tree.target if self._tree else None)

    def class_names(self, classes: Sequence[object]) -> tuple[str, ...]:
        """What the model shows for these of its labels, if it has names for them."""
        if not self._tree or not self._tree.class_names or self._tree.decoded or not classes:
            return ()
        names = dict(zip(self._tree.classes, self._tree.class_names, strict=True))
        return tuple(names.get(label, str(label)) for label in classes)  # type: ignore[call-overload]

    def predicted(self, table: Any) -> Predicted:
        # The user may hide a column from the tree that the model needs, and the model knows its own spellings.
        reading = replace(self._options.reading, ignore=(), ordered={}, frequency=None)
        as_typed = replace(reading, tidy=False)
        columns = ChosenColumns(open_table(table, as_typed), as_typed)
        taken = self._taken(columns)
        names = columns.table.names
        unused = tuple(name for at, name in enumerate(names) if at not in taken)
        if self._tree:
            options = structs.replace(self._options.with_tables(data=table), reading=replace(reading, ignore=unused))
            return self._routed(self._tree, options, unused)
        part = _part(table, columns, taken, self._model)
        values = self._asked(part, columns.table.rows)
        if self._features() is None and not self._has_target(columns):
            _warn_of_target(columns, taken, values)
        classes = getattr(self._model, "classes_", None)
        if (
            classes is None
            or not hasattr(self._model, "predict_proba")
            or self._options.opening.output_index is not None
        ):
            return Predicted(values, unused)
        proba = np.asarray(self._model.predict_proba(part), dtype=np.float64)
        if proba.shape != (len(values), len(classes)):
            return Predicted(values, unused)
        return Predicted(values, unused, proba, tuple(map(label_of, classes)))

    def _features(self) -> list[str] | None:
        """The names of the model's columns, which are numbered if it knows only how many there are."""
        if self._tree:
            return [feature.name for feature in self._tree.features]
        for attribute in ("feature_names_in_", "feature_names_"):
            if (names := getattr(self._model, attribute, None)) is not None:
                return list(map(str, names))
        count = getattr(self._model, "n_features_in_", None)
        return list(map(str, range(count))) if count else None

    def _taken(self, columns: ChosenColumns) -> list[int]:
        """The positions of the columns that the model takes."""
        table = columns.table
        find = columns.names.find
        features = self._features()
        found = [find(name) for name in features or ()]
        matched = all if are_numbered(features or ()) else any
        if features and table.named and matched(at is not None for at in found):
            lacking = [name for name, at in zip(features, found, strict=True) if at is None]
            if lacking and not self._tree:
                raise TableError(f"{table.source} has no column {listing(lacking)}, which {self.name} takes")
            if self.target and (at := find(self.target)) is not None and at in found:
                raise OptionError(f"{self.target!r} is one of the features of {self.name}, so it is not its target")
            return [at for at in found if at is not None]
        weights = self._options.tables.weights
        apart = {
            find(name) for name in (self.target, weights, self._options.reading.frequency) if isinstance(name, str)
        }
        free = [at for at in range(len(table.columns)) if at not in apart]
        ignored = {find(name) for name in self._options.reading.ignore}
        if features is None or len(free) > len(features):
            free = [at for at in free if at not in ignored]
        if features and len(free) == len(features) + 1 and not self._has_target(columns):
            last = table.columns[free.pop()]
            by_position = f"{self.name} takes {len(free)} columns by position"
            if not holds_words(last, table):
                mend = f"name the spare one with {option('target', ...)} or {option('ignore', ...)}"
                raise TableError(f"{by_position}, and {table.source} has {len(free) + 1}; {mend}")
            warn(f"{by_position}, so {last.name!r} is left out; {option('target', ...)} picks another")
        return free

    def _has_target(self, columns: ChosenColumns) -> bool:
        return self.target is not None and columns.names.find(self.target) is not None

    def _routed(self, tree: Tree, options: Options, unused: tuple[str, ...]) -> Predicted:
        rows = Dataset([tree], options).rows(tree, labelled=False)
        check_codes(tree, rows.columns)
        found = predictions_of(self._model, rows.columns, rows.count)
        return Predicted(
            found.labels(), unused, found.proba() if found.gives_probabilities else None, found.tree.labels()
        )

    def _asked(self, table: Any, rows: int) -> NDArray[Any]:
        try:
            given = self._model.predict(table)
        except TreevizError:
            raise
        except Exception as cause:  # someone else's code, which may raise anything
            mend = f"if the table holds the true values, name their column with {option('target', ...)}"
            detail = " ".join(str(cause).split())[:200]
            raise ModelError(f"{self.name} could not predict the table ({detail}); {mend}") from cause
        # NumPy would turn a list's 1 into "1" beside a text.
        is_mixed = isinstance(given, list | tuple) and len(set(map(type, given))) > 1
        values = np.asarray(given, dtype=object if is_mixed else None)
        output = self._options.opening.output_index
        if values.ndim not in (1, 2) or len(values) != rows:
            raise ModelError(f"{self.name} gave predictions of shape {values.shape} for {rows:,} rows")
        values = values.reshape(rows, -1)
        if (output or 0) >= values.shape[1] or (output is None and values.shape[1] > 1):
            raise OptionError(
                f"{self.name} gives {values.shape[1]:,} for each row; "
                f"{option('output_index', ...)} picks one of these values, from 0 to {values.shape[1] - 1}"
            )
        return values[:, output or 0]


def _tree_name(tree: Tree, file: str | None) -> str:
    origin = tree.origin
    if not outcome_of(tree).is_prediction:
        raise ModelError("this tree is one term in a booster's sum, so it predicts nothing; give the whole model")
    name = (origin.model or origin.library) if origin else file or "treeviz"
    return f"{name} #{origin.member.index}" if origin and origin.member else name


def _tree_task(tree: Tree) -> str:
    return "classification" if outcome_of(tree).answer_field == "label" else "regression"


def _object_name(model: Any) -> str:
    """A pipeline or a search goes by the estimator that answers."""
    while is_a(model, "Pipeline") or hasattr(model, "best_estimator_"):
        model = model[-1] if is_a(model, "Pipeline") else model.best_estimator_
    return type(model).__name__


def _object_task(model: Any) -> str | None:
    """None leaves it to the predictions themselves."""
    kind = getattr(model, "_estimator_type", None)
    if is_a(model, "BaseEstimator") and hasattr(model, "__sklearn_tags__"):
        kind = model.__sklearn_tags__().estimator_type
    if kind == "regressor" or is_a(model, "CatBoostRegressor"):
        return "regression"
    has_classes = np.size(getattr(model, "classes_", ())) > 0 if kind is None else False
    return "classification" if has_classes or kind in ("classifier", "clusterer") else None


def _part(table: Any, columns: ChosenColumns, taken: list[int], model: Any) -> Any:
    """These columns of the table, in the user's own type where it has one that a model takes."""
    library = library_of(table)
    is_whole = taken == list(range(len(columns.table.columns)))
    if isinstance(table, str | PathLike) or hasattr(table, "read"):
        return _frame([columns.typed(at) for at in taken], model)
    if is_whole:
        return table
    if library and table.shape[1] == len(columns.table.columns):
        return table.iloc[:, taken] if library == "pandas" else table[:, taken]
    if isinstance(table, np.ndarray) and table.ndim == 2:
        return table[:, taken]
    wanted = {columns.table.names[at] for at in taken}
    if isinstance(table, dict):
        return {name: values for name, values in table.items() if str(name) in wanted}
    if isinstance(table, list | tuple) and isinstance(table[0], dict):
        return [{name: cell for name, cell in row.items() if str(name) in wanted} for row in table]
    if isinstance(table, list | tuple) and len(table) == columns.table.rows:
        return [[row[at] for at in taken] for row in table]
    return _frame([columns.typed(at) for at in taken], model)


def _frame(columns: Sequence[Column], model: Any) -> Any:
    """A file's columns as pandas has them, or as an array for a model that was fitted on one."""
    is_bare = hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_")
    if (is_bare or not find_spec("pandas")) and all(column.kind == "numeric" for column in columns):
        return np.column_stack([column.values for column in columns])
    if not find_spec("pandas"):
        raise ModelError("a model's own predict needs pandas to be given a file with text in it; install pandas")
    import pandas as pd

    def values(column: Column) -> Any:
        if column.kind == "categorical":
            own = pd.Categorical.from_codes(column.values, list(column.labels or column.categories))
            return own.reorder_categories(sorted(own.categories, key=str))
        if column.kind == "date":
            return pd.to_datetime(np.rint(column.values * MICROSECONDS_A_DAY), unit="us")
        return column.values.astype(np.int64) if column.notation.whole and not column.absent().any() else column.values

    return pd.DataFrame({column.name: values(column) for column in columns})


def _warn_of_target(columns: ChosenColumns, taken: list[int], values: NDArray[Any]) -> None:
    """A model that does not list its columns may pass over the true labels, which would then be the best feature."""
    labels = set(values[:1000].tolist())
    if len(labels) > 1 and all(isinstance(label, str) for label in labels):
        for raw in (columns.table.columns[at] for at in taken):
            if labels <= set(raw.cells or ()):
                mend = f"if it is the true class, leave it out with {option('target', raw.name)}"
                warn(f"the column {raw.name!r} holds the labels that the model predicts; {mend}")
