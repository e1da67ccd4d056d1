"""treeviz's learners as scikit-learn estimators. They take frames with text columns and missing values as they are."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from treeviz.api.learning import FittedTree
from treeviz.api.tree import Tree
from treeviz.fitting.estimating import column_places, fit_labelled, has_names, is_frame, most_likely

__all__ = ["TreeClassifier", "TreeRegressor"]

# scikit-learn has a name of its own for one option, and expects `cv` to take its splitters.
RENAMED = {"min_weight_fraction_leaf": "min_share", "folds": "cv"}


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    tree_: Tree

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn `tree_`, which `treeviz.render` and `treeviz.plot` draw."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        table = self._checked(X, reset=True)
        name = getattr(y, "name", None)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if sample_weight is not None:
            sample_weight = column_or_1d(check_array(sample_weight, ensure_2d=False, input_name="sample_weight"))
        check_consistent_length(table, y, sample_weight)
        options = {RENAMED.get(key, key): value for key, value in self.get_params().items()}
        self.tree_ = FittedTree(fit_labelled(table, name, *self._target(y), sample_weight, options))
        self._places = column_places(self.tree_.model, table)
        return self

    def apply(self, X: Any) -> NDArray[Any]:
        """The id of each row's leaf; -1 where a missing value shares the row among branches."""
        table = self._table(X)
        return self.tree_.apply(table)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each input column's share of the impurity that the splits remove."""
        check_is_fitted(self)
        shares = np.zeros(self.n_features_in_)
        shares[self._places] = list(self.tree_.importances.values())
        return shares

    def get_depth(self) -> int:
        check_is_fitted(self)
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        check_is_fitted(self)
        return self.tree_.model.leaf_count()

    def _target(self, y: NDArray[Any]) -> tuple[NDArray[Any], Sequence[Any]]:
        """Positions among some classes, and those; or numbers, and no classes."""
        raise NotImplementedError

    def _table(self, X: Any) -> Any:
        """The columns that the tree has. As in scikit-learn, they go by position."""
        check_is_fitted(self, "tree_")
        table = self._checked(X, reset=False)
        if not self._places:
            return {"unused": np.zeros(table.shape[0])}
        if is_frame(table) and not (hasattr(self, "feature_names_in_") and has_names(table)):
            table = np.asarray(table)
        if is_frame(table) or len(self._places) == self.n_features_in_:
            return table
        return table[:, self._places]

    def _checked(self, X: Any, reset: bool) -> Any:
        if is_frame(X) and len(X.shape) == 2:
            return validate_data(self, X, reset=reset, skip_check_array=True)
        # NumPy would turn the numbers of a list that also has text into text.
        rows = np.array(X, dtype=object) if isinstance(X, list) and np.array(X).dtype.kind == "U" else X
        return validate_data(self, rows, reset=reset, dtype=None, ensure_all_finite="allow-nan")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """ID3, C4.5, CART, ctree or CHAID, with the parameters of `treeviz.fit`; `folds` and `seed` serve `alpha="cv"`.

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
        significance: float | None = None,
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
        self.significance = significance
        self.prune = prune
        self.confidence = confidence
        self.alpha = alpha
        self.class_weight = class_weight
        self.categorical = categorical
        self.folds = folds
        self.seed = seed
        self.threads = threads

    def predict(self, X: Any) -> NDArray[Any]:
        table = self._table(X)
        return np.asarray(self.classes_[most_likely(self.tree_.model, table)])

    def predict_proba(self, X: Any) -> NDArray[Any]:
        table = self._table(X)
        return self.tree_.predict_proba(table)

    def _target(self, y: NDArray[Any]) -> tuple[NDArray[Any], Sequence[Any]]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes, list(self.classes_)


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """CART, ctree or CHAID. The parameters are those of `treeviz.fit`; `folds` and `seed` serve `alpha="cv"`."""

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
        significance: float | None = None,
        prune: bool = True,
        alpha: float | Literal["cv"] | None = None,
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
        self.significance = significance
        self.prune = prune
        self.alpha = alpha
        self.categorical = categorical
        self.folds = folds
        self.seed = seed
        self.threads = threads

    def predict(self, X: Any) -> NDArray[Any]:
        table = self._table(X)
        return self.tree_.predict(table)

    def _target(self, y: NDArray[Any]) -> tuple[NDArray[Any], Sequence[Any]]:
        return check_array(y, ensure_2d=False, dtype=np.float64, input_name="y"), ()
