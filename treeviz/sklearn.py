"""treeviz's learners as scikit-learn estimators. They take frames with text columns and missing values as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from treeviz.api.fitting import Job
from treeviz.api.tree import Tree
from treeviz.learn import plan as learning
from treeviz.learn.assembly import majority
from treeviz.options import reading as tables
from treeviz.tables.examples import read_examples
from treeviz.tables.frames import library_of
from treeviz.tables.names import Names
from treeviz.tables.raw import auto_name
from treeviz.tables.table import Column

__all__ = ["TreeClassifier", "TreeRegressor"]

# scikit-learn has a name of its own for one option, and expects `cv` to take its splitters.
RENAMED = {"min_weight_fraction_leaf": "min_share", "folds": "cv"}


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    tree_: Tree

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn `tree_`, which `treeviz.render` and `treeviz.plot` draw."""
        keywords = self.get_params()
        reading = tables.reading(categorical=keywords.pop("categorical"))
        asked = learning.options(**{RENAMED.get(key, key): value for key, value in keywords.items()})
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table, name = self._table(X, reset=True), getattr(y, "name", None)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if sample_weight is not None:
            sample_weight = column_or_1d(check_array(sample_weight, ensure_2d=False, input_name="sample_weight"))
        check_consistent_length(table, y, sample_weight)
        # scikit-learn's labels must come back exactly as given, so the table reader does not get to tidy them.
        examples = read_examples(
            table, np.zeros(len(y)), target=name or None, weights=sample_weight, task="regression", reading=reading
        )
        target = self._target(examples.target.name, y)
        self.tree_ = Job(replace(examples, target=target), asked, sample_weight is not None).fit()
        return self

    def apply(self, X: Any) -> NDArray[Any]:
        """The id of each row's leaf; -1 where a missing value shares the row among branches."""
        table = self._table(X)
        return self.tree_.apply(table)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each input column's share of the impurity that the splits remove."""
        check_is_fitted(self)
        given = getattr(self, "feature_names_in_", [auto_name(at) for at in range(self.n_features_in_)])
        names, shares = Names(list(given), "X"), np.zeros(self.n_features_in_)
        importances = self.tree_.importances
        places = range(len(shares)) if len(importances) == len(shares) else map(names.require, importances)
        shares[list(places)] = list(importances.values())
        return shares

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return sum(not node.children for node in self.tree_.model.nodes)

    def _target(self, name: str, y: NDArray[Any]) -> Column:
        raise NotImplementedError

    def _table(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self, "tree_")
        if library_of(X) and len(X.shape) == 2:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        # NumPy would turn the numbers of a list that also has text into text.
        rows = np.array(X, dtype=object) if isinstance(X, list) and np.array(X).dtype.kind == "U" else X
        return validate_data(self, rows, reset=reset, dtype=None, ensure_all_finite="allow-nan")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """ID3, C4.5 or CART. The parameters are those of `treeviz.fit`; `folds` and `seed` serve `alpha="cv"`.

    Of two equally likely classes, the one that sorts first is predicted, with C4.5 too.
    """

    def __init__(
        self,
        algorithm: str | None = None,
        *,
        criterion: str | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float | None = None,
        min_gain: float | None = None,
        prune: bool = True,
        confidence: float | None = None,
        alpha: float | Literal["cv"] | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        categorical: Sequence[str | int] | None = None,
        folds: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_gain = min_gain
        self.prune = prune
        self.confidence = confidence
        self.alpha = alpha
        self.class_weight = class_weight
        self.categorical = categorical
        self.folds = folds
        self.seed = seed
        self.threads = threads

    def predict(self, X: Any) -> NDArray[Any]:
        best = majority(self.predict_proba(X))
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        table = self._table(X)
        return self.tree_.predict_proba(table)

    def _target(self, name: str, y: NDArray[Any]) -> Column:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        own = (label.item() if isinstance(label, np.generic) else label for label in self.classes_)
        labels = tuple(label if isinstance(label, int | float) else str(label) for label in own)
        return Column(name, "categorical", codes.astype(np.int32), tuple(map(str, labels)), labels)


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A CART regression tree. The parameters are those of `treeviz.fit`; `folds` and `seed` serve `alpha="cv"`."""

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        min_weight_fraction_leaf: float | None = None,
        min_gain: float | None = None,
        prune: bool = True,
        alpha: float | Literal["cv"] | None = None,
        categorical: Sequence[str | int] | None = None,
        folds: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_gain = min_gain
        self.prune = prune
        self.alpha = alpha
        self.categorical = categorical
        self.folds = folds
        self.seed = seed
        self.threads = threads

    def predict(self, X: Any) -> NDArray[Any]:
        table = self._table(X)
        return self.tree_.predict(table)

    def _target(self, name: str, y: NDArray[Any]) -> Column:
        return Column(name, "numeric", check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"))
