"""Whether a tree from a file hangs together. A message names the first node that does not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import inf, isclose, isfinite

from treeviz.errors import ModelError
from treeviz.model.counts import SparseCounts, amounts, positions
from treeviz.model.notation import Notation
from treeviz.model.splits import Categories, Ranges, Split, Surrogate, Threshold, branch_count, stops_of
from treeviz.model.survival import Survival
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature, Node, Tree

MAX_NODES = 5_000_000
# Larger weights overflow the entropy formulas.
MAX_WEIGHT = 1e100


def check_tree(tree: Tree) -> None:
    """Raise ModelError unless the nodes form one tree in preorder whose parts agree with each other."""
    if not 0 < len(tree.nodes) <= MAX_NODES:
        raise ModelError(f"it has {len(tree.nodes):,} nodes, and a tree has from 1 to {MAX_NODES:,}")
    _check_classes(tree)
    _check_notation("the target", "numeric" if tree.task == "regression" else "categorical", tree.target_notation)
    _check_distinct("feature", (feature.name for feature in tree.features))
    for feature in tree.features:
        _check_distinct(f"in {feature.name!r}, category", feature.categories)
        _check_notation(repr(feature.name), feature.kind, feature.notation)
        for treatment in feature.treatments:
            _check_treatment(feature, treatment)
    _check_preorder(tree.nodes)
    features = tree.features_by_name()
    categories = {feature.name: frozenset(feature.categories) for feature in tree.features}
    for node in tree.nodes:
        for fault in _node_faults(tree, node):
            raise ModelError(f"node {node.id} {fault}")
    rejects_rows = any(feature.can_be_invalid() for feature in tree.features)
    for node in tree.nodes:
        if split := node.split:
            for fault in _split_faults(split, features, categories):
                raise ModelError(f"node {node.id} {fault}")
            for fault in _sum_faults(tree, node, rejects_rows):
                raise ModelError(f"node {node.id} {fault}")


def _check_classes(tree: Tree) -> None:
    if len(tree.flags) not in (0, 2):
        raise ModelError(f"it has {len(tree.flags)} flags, where one is for a censored row and one for an event")
    _check_distinct("class", map(str, tree.classes))
    _check_distinct("class name", tree.class_names)
    _check_distinct("label", map(str, tree.decoded))
    factors = tree.training.class_factors if tree.training else None
    for what, own in (("class names", tree.class_names), ("decoded labels", tree.decoded), ("class factors", factors)):
        if own and len(own) != len(tree.classes):
            raise ModelError(f"it has {len(own)} {what} for {len(tree.classes)} classes")


def _check_notation(what: str, kind: str, notation: Notation) -> None:
    if notation.ordered and kind != "categorical":
        raise ModelError(f"{what} is {kind}, so it has no categories to put in order")
    if notation.moment and kind != "date":
        raise ModelError(f"{what} is {kind}, so it holds no {notation.moment}")


def _check_treatment(feature: Feature, treatment: Treatment) -> None:
    if feature.kind == "categorical":
        suits = treatment.of in ("category", "unseen", "missing")
        is_value = treatment.value in feature.categories or not feature.categories
    else:
        # A word among numbers can only mark a missing one.
        suits = treatment.of != "unseen" and (treatment.of != "category" or treatment.becomes == "missing")
        is_value = isinstance(treatment.value, float)
    if not suits or (treatment.of == "category") != (treatment.category is not None):
        raise ModelError(f"{feature.name!r} is {feature.kind}, and its treatment of {treatment.of!r} does not suit it")
    if treatment.of == "missing" and treatment.becomes != "invalid":
        raise ModelError(f"a treatment of {feature.name!r} replaces missing values, which only its splits can route")
    if treatment.becomes == "value" and not is_value:
        raise ModelError(f"a treatment of {feature.name!r} gives {treatment.value!r}, which is not one of its values")


def _check_distinct(what: str, names: Iterable[str]) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise ModelError(f"{what} {name!r} is listed twice")


def _check_preorder(nodes: tuple[Node, ...]) -> None:
    pending = [(0, 0)]
    for position, node in enumerate(nodes):
        if node.id != position:
            raise ModelError(f"the node at position {position} has id {node.id}")
        if not pending:
            raise ModelError(f"node {position} is no node's child")
        expected, parent = pending.pop()
        if expected != position:
            raise ModelError(f"node {parent} has child {expected} where a tree in preorder has {position}")
        pending.extend((child, position) for child in reversed(node.children))
    if pending:
        child, parent = pending[-1]
        fault = "which makes a cycle or a second parent" if 0 <= child < len(nodes) else "which does not exist"
        raise ModelError(f"node {parent} has child {child}, {fault}")


def _node_faults(tree: Tree, node: Node) -> Iterator[str]:
    branches = branch_count(node.split) if node.split else 0
    if len(node.children) != branches or (node.split and not branches):
        yield f"has {len(node.children)} children for {branches} branches"
    classes = len(tree.classes)
    for name in ("counts", "rows", "unknown", "proba", "shares"):
        if (values := getattr(node, name)) is None:
            continue
        size = branches if name == "shares" else classes
        if (given := values.size if isinstance(values, SparseCounts) else len(values)) != size:
            yield f"has {given} {name} where {size} are needed"
        if isinstance(values, SparseCounts) and not _is_sound(values):
            yield f"has {name} whose positions do not rise from 0 to under {size}, one for each amount"
        if max(amounts(values), default=0) > MAX_WEIGHT:
            yield f"has {name} above {MAX_WEIGHT}"
    if node.label is not None and not 0 <= node.label < classes:
        yield f"has label {node.label}, and there are {classes} classes"
    if node.truncated and node.children:
        yield "is marked as truncated, and has children"
    if node.survival:
        yield from _survival_faults(node.survival, node.total)
    elif (node.label if tree.task in ("classification", "policy") else node.value) is None:
        if not node.children and not node.truncated:
            yield "is a leaf that predicts nothing"
        if node.split and "answer" in stops_of(node.split):
            yield "answers for the rows that stop at it, and predicts nothing"
    if node.counts and node.total is not None and not _agree(sum(amounts(node.counts)), node.total):
        yield f"has counts that add up to {sum(node.counts):g}, not {node.total:g}"
    if node.rows and (node.weight is None or node.samples is None):
        yield "has rows, which belong beside samples and a weight"
    if node.rows and not _agree(sum(amounts(node.rows)), node.samples or 0.0):
        yield f"has rows that add up to {sum(node.rows):g}, not {node.samples:g}"
    if node.errors and node.errors > (node.total or 0):
        yield "has more errors than samples"
    if node.shares and not isclose(sum(node.shares), 1, abs_tol=1e-4):
        yield "has shares that do not add up to 1"


def _survival_faults(table: Survival, total: float | None) -> Iterator[str]:
    if not len(table.times) == len(table.events) == len(table.censored):
        yield "has a life table whose times, events and censored differ in length"
    if not all(early < late for early, late in pairwise(table.times)):
        yield "has a life table whose times do not rise"
    if table.times and (table.end is None or not table.times[-1] <= table.end < inf):
        yield "has a life table with no end, or with times after its end"
    held = sum(table.events) + sum(table.censored)
    if table.counted and table.end is not None and not _agree(held, total or 0.0):
        yield f"has a life table that adds up to {held:g}, not {total or 0.0:g}"


def _is_sound(counts: SparseCounts) -> bool:
    return len(counts.at) == len(counts.amounts) and all(a < b for a, b in pairwise((-1, *counts.at, counts.size)))


def _split_faults(
    split: Split, features: Mapping[str, Feature], categories: Mapping[str, frozenset[str]]
) -> Iterator[str]:
    if split.feature not in features:
        yield f"tests {split.feature!r}, which is not among the features"
        return
    feature, routes = features[split.feature], [split.missing]
    if split.missing_stop and split.missing is not None:
        yield "has both a branch and a stop for missing values"
    for surrogate in split.surrogates:
        yield from _surrogate_faults(surrogate)
        yield from _split_faults(surrogate.split, features, categories)
        routes += (target for target in surrogate.leads_to if isinstance(target, int))
    if isinstance(split, Threshold):
        if feature.kind == "categorical":
            yield f"has a threshold on the categorical feature {feature.name!r}"
        if not isfinite(split.threshold):
            yield "has a threshold that is not a finite number"
        if split.shown is not None and not isclose(split.shown, split.threshold, rel_tol=0.02, abs_tol=0.02):
            yield f"shows its threshold {split.threshold:g} as {split.shown:g}"
        if split.single_input:
            routes.append(split.single_input.missing)
    elif isinstance(split, Ranges):
        if feature.kind == "categorical":
            yield f"has thresholds on the categorical feature {feature.name!r}"
        if not split.thresholds or not all(low < high for low, high in pairwise((-inf, *split.thresholds, inf))):
            yield "has thresholds that are not finite numbers in rising order"
        if split.missing == len(split.thresholds) + 1 and not split.saw_missing:
            yield "has a branch for missing values alone, and does not say that it saw any"
    elif isinstance(split, Categories):
        routes.append(split.other)
        if split.other_stop and split.other is not None:
            yield "has both a branch and a stop for other categories"
        listed = [name for group in split.groups for name in group]
        if feature.kind != "categorical":
            yield f"has categories of the {feature.kind} feature {feature.name!r}"
        if len(set(listed)) < len(listed):
            yield "sends one category down two branches"
        for name in listed:
            if name not in categories[feature.name]:
                yield f"tests for {name!r}, which {feature.name!r} lacks"
    for route in routes:
        if route is not None and not 0 <= route < branch_count(split):
            yield f"sends rows down branch {route}, which does not exist"


def _surrogate_faults(surrogate: Surrogate) -> Iterator[str]:
    if len(surrogate.leads_to) != branch_count(surrogate.split):
        yield f"has a surrogate on {surrogate.split.feature!r} that does not say where each of its branches leads"
    if surrogate.split.surrogates or stops_of(surrogate.split):
        yield f"has a surrogate on {surrogate.split.feature!r} with surrogates or stops of its own"


def _sum_faults(tree: Tree, node: Node, rejects_rows: bool) -> Iterator[str]:
    """Rows may stop at a node that cannot route them, but children never hold more than their parent."""
    children = [tree.nodes[child] for child in node.children]
    may_stop = False
    if tree.recounted and node.split:
        # A row with an invalid value stops at the root.
        may_stop = node.split.missing is None or bool(stops_of(node.split)) or (rejects_rows and not node.id)
    for name in ("counts", "rows"):
        if (whole := getattr(node, name)) and all(below := [getattr(child, name) for child in children]):
            for position, own, theirs in _beside_their_sum(whole, below):
                if own != theirs and not _agree(own, theirs) and not (may_stop and theirs < own):
                    yield f"holds {own:g} of class {tree.classes[position]!r}, but its children hold {theirs:g}"
    if node.samples is not None and all(child.samples is not None for child in children):
        theirs = sum(child.samples or 0.0 for child in children)
        if not _agree(node.samples, theirs) and not (may_stop and theirs < node.samples):
            yield f"has {node.samples:g} samples, but its children have {theirs:g}"


def _beside_their_sum(whole: Sequence[float], parts: Sequence[Sequence[float]]) -> Iterable[tuple[int, float, float]]:
    """For each class that any of them has: its position, its amount in the whole, and that in the parts together."""
    if not isinstance(whole, SparseCounts):
        return zip(range(len(whole)), whole, map(sum, zip(*parts, strict=True)), strict=True)
    own = dict(zip(whole.at, whole.amounts, strict=True))
    together = defaultdict(float, dict.fromkeys(own, 0.0))
    for part in parts:
        for position, amount in zip(positions(part), amounts(part), strict=True):
            together[position] += amount
    return ((position, own.get(position, 0.0), amount) for position, amount in together.items())


def _agree(one: float, other: float) -> bool:
    # Loose enough for sources that print their weights to two decimals.
    return isclose(one, other, rel_tol=1e-6, abs_tol=0.05)
