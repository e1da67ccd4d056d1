"""econml's trees: those of causal forests, policy trees, and the single trees that interpret an estimator."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, is_a, label_of, numbered, numeric
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.segments import Floats
from treeviz.model.splits import Threshold
from treeviz.model.tree import Label, Node, Tree, in_preorder

LIBRARY = "econml"
INTERPRET = "summarise it with econml's SingleTreeCateInterpreter, and pass that"


class _Names(NamedTuple):
    model: str
    features: Sequence[str] | None = None
    # Of a policy; the first is the control.
    treatments: tuple[Label, ...] = ()


def read(model: Any) -> OpenedModel:
    names = _Names(type(model).__name__)
    if is_a(model, "_SingleTreeInterpreter"):
        return _interpreter(model, names)
    if is_a(model, "_BaseDRPolicyLearner"):
        learner = _fitted(model, "drlearner_")
        treatments = tuple(map(label_of, learner.transformer.categories_[0]))
        return _members(_forest(model.policy_model_), _Names(names.model, model.policy_feature_names(), treatments))
    if is_a(model, "CausalForestDML"):
        _fitted(model, "_ortho_learner_model_final")
        return _members(list(model), _Names(names.model, model.cate_feature_names()))
    if is_a(model, "GRFTree", "CausalForest", "CausalIVForest", "PolicyTree", "PolicyForest"):
        return _members(_forest(model), names)
    raise ModelError(f"{names.model} has no trees of effects; {INTERPRET}")


def _fitted(model: Any, attribute: str) -> Any:
    if getattr(model, attribute, None) is None:
        raise ModelError(f"this {type(model).__name__} is not fitted yet")
    return getattr(model, attribute)


def _forest(model: Any) -> list[list[Any]]:
    """For each member, its tree for each outcome."""
    if is_a(model, "BaseTree"):
        _fitted(model, "tree_")
        return [[model]]
    return [[member] for member in _fitted(model, "estimators_")]


def _members(members: Sequence[Sequence[Any]], names: _Names) -> OpenedModel:
    """An output is one treatment's effect on one outcome. A policy weighs all its treatments in one."""
    first = members[0][0]
    is_policy = is_a(first, "PolicyTree")
    treatments = 1 if is_policy else first.n_relevant_outputs_
    outputs = len(members[0]) * treatments

    def read_member(index: int, output: int) -> Tree:
        outcome, treatment = divmod(output, treatments)
        own = members[index][outcome]
        member = Member(index, len(members), output=str(output) if outputs > 1 else None)
        origin = Origin(LIBRARY, names.model, member=member if members[1:] else None, is_honest=bool(own.honest))
        if is_policy:
            return _policy(own.tree_, names, origin)
        return _tree(own.tree_, names, origin, own.tree_.value[:, treatment, 0])

    def combine(output: int) -> Combination:
        obstacle = "its own way of pooling its trees"
        return Combination(in_turn(len(members), output=output), "vote" if is_policy else "mean", obstacle=obstacle)

    return OpenedModel(read_member, len(members), outputs, combine=combine if members[1:] else None)


def _interpreter(model: Any, names: _Names) -> OpenedModel:
    if not hasattr(model, "node_dict_"):
        raise ModelError(f"this {names.model} has no tree yet; call its interpret first")
    arrays = model.tree_model_.tree_
    names = names._replace(features=getattr(model.tree_model_, "feature_names_in_", None))
    level = 1 - model.uncertainty_level if model.include_uncertainty else None
    origin = Origin(LIBRARY, names.model, level=level)
    found = [model.node_dict_[node] for node in range(arrays.node_count)]
    means = np.array([np.ravel(own["mean"]) for own in found if "ci" in own or not level])
    intervals = {node: np.reshape(own["ci"], (2, -1)) for node, own in enumerate(found) if "ci" in own}
    if is_a(model, "SingleTreeCateInterpreter"):

        def read_output(_: int, output: int) -> Tree:
            ends = {node: own[:, output] for node, own in intervals.items()}
            return _tree(arrays, names, origin, arrays.value[:, output, 0], ends)

        return OpenedModel(read_output, outputs=arrays.n_outputs)
    # With several outcomes, the policy goes by their mean, of which econml gives no interval.
    if not level or means.shape[1] != arrays.n_outputs - 1:
        values: Literal["net", "bound"] = "net" if model.risk_level is None else "bound"
        return OpenedModel(lambda *_: _policy(arrays, names, Origin(LIBRARY, names.model, values=values)))
    effects = np.zeros((arrays.node_count, means.shape[1]))
    effects[list(intervals)] = means
    return OpenedModel(lambda *_: _policy(arrays, names, origin, _filled_upwards(arrays, effects), intervals))


def _filled_upwards(arrays: Any, effects: Floats) -> Floats:
    """Each split's effects as the mean of its branches'. Its own record has the costs taken off, and theirs do not."""
    for node in np.flatnonzero(arrays.children_left >= 0)[::-1]:
        children = [arrays.children_left[node], arrays.children_right[node]]
        effects[node] = np.average(effects[children], axis=0, weights=arrays.weighted_n_node_samples[children])
    return effects


def _policy(
    arrays: Any,
    names: _Names,
    origin: Origin,
    effects: Floats | None = None,
    intervals: dict[int, Floats] | None = None,
) -> Tree:
    """A node recommends the treatment of most value, and has the effect of the best one that is not the control."""
    values = arrays.value[:, :, 0]
    if values.shape[1] < 2:
        raise ModelError("the policy has only one treatment to choose from")
    best = values[:, 1:].argmax(axis=1)
    if effects is None:
        effects = values[:, 1:] - values[:, :1]
    ends = {node: own[:, best[node]] for node, own in (intervals or {}).items()}
    treatments = names.treatments or tuple(range(values.shape[1]))
    labels = values.argmax(axis=1).tolist()
    tree = _tree(
        arrays, names._replace(treatments=treatments), origin, effects[np.arange(len(best)), best], ends, labels
    )
    if any(isinstance(own, str) for own in treatments):
        return tree
    others = [f"treatment {own}" for own in treatments[1:]] if treatments[2:] else ["treatment"]
    return replace(tree, class_names=("control", *others))


def _tree(
    arrays: Any,
    names: _Names,
    origin: Origin,
    effects: Floats,
    intervals: dict[int, Floats] | None = None,
    labels: Sequence[int] = (),
) -> Tree:
    """econml compares 32-bit values, and gives no answer for a missing one."""
    features = numbered(arrays.n_features) if names.features is None else list(map(str, names.features))
    is_weighted = not np.array_equal(arrays.n_node_samples, arrays.weighted_n_node_samples)
    nodes = []
    for at, children in enumerate(zip(arrays.children_left.tolist(), arrays.children_right.tolist(), strict=True)):
        split = None
        if children[0] >= 0:
            feature, threshold = features[arrays.feature[at]], float(arrays.threshold[at])
            split = Threshold(feature, threshold, precision="float32", missing_stop="abstain")
        ends = (intervals or {}).get(at)
        nodes.append(
            Node(
                at,
                split,
                children if split else (),
                label=labels[at] if labels else None,
                value=float(effects[at]),
                interval=None if ends is None or not np.isfinite(ends).all() else (float(ends[0]), float(ends[1])),
                samples=int(arrays.n_node_samples[at]),
                weight=float(arrays.weighted_n_node_samples[at]) if is_weighted else None,
                source_id=at,
            )
        )
    task: Literal["effect", "policy"] = "policy" if labels else "effect"
    return Tree(
        task=task, classes=names.treatments, features=numeric(features), origin=origin, nodes=in_preorder(nodes)
    )
