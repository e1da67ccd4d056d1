"""XGBoost's JSON model, from a file or from a booster in memory."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import check_lengths, damaged, item, numbers, parsed_json, shaped
from treeviz.importers.common.columns import FLAG, WHOLE, ModelColumn, coded, is_missing, restore
from treeviz.importers.common.source import (
    MAX_CLASSES,
    OpenedModel,
    class_numbers,
    is_a,
    label_of,
    member_of,
    numbered,
    within,
)
from treeviz.importers.libraries.xgboost import trees, ubjson
from treeviz.importers.libraries.xgboost.document import Document, Encoding, Forest, Learner, WrapperNotes
from treeviz.importers.libraries.xgboost.sums import combination
from treeviz.model.ensemble import Combination, Term
from treeviz.model.notation import PLAIN
from treeviz.model.origin import Origin
from treeviz.model.tree import Feature, Label, Tree

# By `feature_types`, which follow a frame's dtypes.
NOTATIONS = {"i": FLAG, "int": WHOLE}
# The first version that saves category names beyond ASCII whole.
KEEPS_NAMES = [3, 4]
# The first that sorts each row's quantiles.
SORTS_QUANTILES = [3, 4]
UNFITTED = "it is not fitted yet; call its fit method first"


def from_object(model: Any) -> OpenedModel:
    """A Booster, or one of the scikit-learn wrappers, which also know the class labels."""
    if not is_a(model, "XGBModel"):
        return read(_saved(model))
    if not model.__sklearn_is_fitted__():
        raise ModelError(UNFITTED)
    if not is_missing(model.missing) and model.missing != 0:
        raise ModelError(
            f"missing={model.missing} is not supported; pass its get_booster(), and give missing values as NaN"
        )
    return read(_saved(model.get_booster()), model)


def _saved(booster: Any) -> Any:
    from xgboost.core import XGBoostError

    try:
        return parsed_json(booster.save_raw("json"))
    except XGBoostError:
        raise ModelError("XGBoost cannot save it; train it, or load a model into it, first") from None


def from_ubjson(data: bytes) -> OpenedModel:
    """What `save_model` writes under any name but .json."""
    document = ubjson.decode(data)
    # A snapshot of training has the model beside its settings.
    return read(document.get("Model", document))


def read(document: Any, wrapper: Any = None) -> OpenedModel:
    """`wrapper` is the scikit-learn estimator that holds the model, if there is one."""
    model = _Model(shaped(document, Document), wrapper)
    lost = frozenset(name for name, known in model.categories.items() if known is None)
    opened = OpenedModel(model.member, model.count, model.width, lost, combine=model.combination)
    if model.groups > model.width and not model.is_multiclass:
        return opened._replace(outputs=model.groups, output_of=model.group_of)
    return opened


class _Model:
    """A group is a class of a multi-class model, or else an output. `width` is how many values a leaf holds."""

    def __init__(self, document: Document, wrapper: Any) -> None:
        self.version, self.learner, self.wrapper = document.version, document.learner, wrapper
        learner, sizes = self.learner, self.learner.learner_model_param
        self.forest, self.scales = _forest(learner)
        self.count = _trees_in_use(learner, self.forest, wrapper is not None)
        names = learner.feature_names or numbered(sizes.num_feature, "f")
        self.types = dict(zip(names, learner.feature_types, strict=False))
        self.is_regressor = _is_regressor(learner, wrapper)
        self.classes = _classes(learner, tuple(map(label_of, getattr(wrapper, "classes_", ()))), self.is_regressor)
        self.is_multiclass = sizes.num_class > 1
        self.categories = _categories(document, self.forest, names, self.types)
        # A code that no split lists goes left, as -1 does.
        self.columns = [
            coded(name, self.categories[name] or (), -1) if self.categories.get(name) else ModelColumn(name)
            for name in names
        ]
        flags = {column for column, kind in enumerate(learner.feature_types) if kind == "i"}
        zero_is_missing = wrapper is not None and wrapper.missing == 0
        self.inputs = trees.Inputs(names, trees.saw_missing(self.forest.trees), flags, zero_is_missing)
        limits = trees.flag_limits(self.forest.trees, flags)
        self.numbers = [
            Feature(name, "numeric", (), NOTATIONS.get(self.types.get(name, ""), PLAIN), None, limits.get(column, ()))
            for column, name in enumerate(names)
        ]
        self.width = within(max(1, self.forest.trees[0].tree_param.size_leaf_vector), MAX_CLASSES, "outputs")
        self.groups = len(self.classes) if self.is_multiclass else within(sizes.num_target, MAX_CLASSES, "outputs")
        self.group_of = [item(range(self.groups), group, "output") for group in self.forest.tree_info[: self.count]]
        alphas = re.findall(r"[\d.eE+-]+", learner.objective.quantile_loss_param.quantile_alpha)
        self.quantiles = numbers(alphas, float)
        if self.width not in (1, self.groups):
            raise damaged(f"its leaves hold {self.width:,} values for {self.groups:,} outputs")

    def member(self, index: int, output: int) -> Tree:
        reader = trees.TreeReader(self.forest.trees[index], self.inputs)
        nodes = reader.nodes(self.scales[index] if self.scales else 1.0, output, self.width)
        group = output if self.width > 1 else self.group_of[index]
        member = member_of(index, self.count, self.classes, group if self.is_multiclass else None)
        if len(self.quantiles) > 1:
            member = replace(member, output=f"{item(self.quantiles, group, 'quantile') * 100:.6g}%")
        features = tuple(_with_codes(feature, reader.codes.get(feature.name)) for feature in self.numbers)
        origin = Origin("XGBoost", None if self.wrapper is None else type(self.wrapper).__name__, member=member)
        tree = Tree(task="score", classes=self.classes, features=features, origin=origin, nodes=nodes)
        return restore(tree, self.columns) if any(self.categories.values()) else tree

    def combination(self, output: int) -> Combination:
        is_sorted = len(self.quantiles) > 1 and self.version >= SORTS_QUANTILES
        scores = range(self.groups) if self.is_multiclass or is_sorted else range(output, output + 1)
        if self.width > 1:
            terms = [Term(index, group, scores.index(group)) for index in range(self.count) for group in scores]
        else:
            terms = [
                Term(index, 0 if self.is_multiclass else group, scores.index(group))
                for index, group in enumerate(self.group_of)
                if group in scores
            ]
        if not terms:
            raise damaged(f"it has no tree for output {output}")
        measure = getattr(self.wrapper, "importance_type", None)
        how = combination(self.learner, terms, scores, measure, self.is_regressor)
        return how._replace(rank=output) if is_sorted else how


def _with_codes(feature: Feature, codes: set[int] | None) -> Feature:
    return Feature(feature.name, "categorical", tuple(map(str, sorted(codes)))) if codes else feature


def _forest(learner: Learner) -> tuple[Forest, Sequence[float] | None]:
    """The trees, and what DART multiplies each by as it predicts."""
    booster = learner.gradient_booster
    if booster.name == "gblinear":
        raise ModelError("XGBoost's gblinear booster is a linear model, with no trees")
    forest = shaped((booster.gbtree or booster).model, Forest)
    if not forest.trees:
        raise ModelError("it has no trees")
    scales = booster.weight_drop or forest.weight_drop or None
    check_lengths("trees", forest.trees, forest.tree_info, scales)
    for arrays in forest.trees:
        trees.check_arrays(arrays)
    return forest, scales


def _is_regressor(learner: Learner, wrapper: Any) -> bool:
    """Whether a wrapper that predicts numbers holds the model, or saved it."""
    if wrapper is not None:
        return is_a(wrapper, "XGBRegressor", "XGBRanker")
    notes = shaped(parsed_json(learner.attributes.scikit_learn or "{}"), WrapperNotes)
    return notes.estimator_type in ("regressor", "ranker")


def _classes(learner: Learner, labels: Sequence[Label], is_regressor: bool) -> tuple[Label, ...]:
    sizes = learner.learner_model_param
    count = sizes.num_class
    if count < 2:
        is_binary = learner.objective.name.startswith("binary:") and not is_regressor
        count = 2 if labels or is_binary else 0
    return tuple(labels) if len(labels) == count and sizes.num_target == 1 else class_numbers(count)


def _trees_in_use(learner: Learner, forest: Forest, is_wrapped: bool) -> int:
    """Early stopping saves the rounds after the best one too. A Booster predicts with them, and a wrapper without."""
    best = learner.attributes.best_iteration
    if best is None or not (is_wrapped or learner.attributes.scikit_learn is not None):
        return len(forest.trees)
    if starts := forest.iteration_indptr:
        used = starts[min(best + 1, len(starts) - 1)]
    else:
        used = (best + 1) * forest.gbtree_model_param.num_parallel_tree * (max(forest.tree_info) + 1)
    if not used:
        raise damaged("its best round has no trees")
    return min(len(forest.trees), used)


def _categories(
    document: Document, forest: Forest, names: Sequence[str], types: Mapping[str, str]
) -> dict[str, list[Any] | None]:
    """Each feature's categories in code order, or None where it had names and they are lost."""
    if forest.cats and forest.cats.enc:
        counts_bytes = document.version >= KEEPS_NAMES
        return {name: _category_names(own, counts_bytes) for name, own in zip(names, forest.cats.enc, strict=False)}
    # Before 3.1 a frame's categories were not saved. An array has no names to lose: its codes are its values.
    from_frame = forest.cats is None and document.learner.feature_names
    return {name: None for name in names if from_frame and types.get(name) == "c"}


def _category_names(encoding: Encoding, counts_bytes: bool) -> list[Any] | None:
    """A feature's categories, or None if their names are lost.

    XGBoost 3.1 to 3.3 count characters but store bytes, so names beyond ASCII are cut short. What is left may even
    read as other names.
    """
    if encoding.offsets is None:
        return list(encoding.values)
    data = bytes(byte & 0xFF for byte in shaped(encoding.values, list[int]))
    if not (counts_bytes or data.isascii()):
        return None
    try:
        return [data[start:end].decode() for start, end in pairwise(encoding.offsets)]
    except UnicodeDecodeError:  # cut short by an older version, and saved again
        return None
