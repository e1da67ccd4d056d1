"""The one routine that fills a tree of any structure with the statistics of a table's rows."""

from collections.abc import Sequence
from math import isclose
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.analysis.arrivals import Arrivals
from treeviz.analysis.predictions import Answers, has_probabilities
from treeviz.errors import ModelError
from treeviz.model.columns import Columns
from treeviz.model.counts import Counts, amounts, positions
from treeviz.model.packing import packed
from treeviz.model.routing import Visits, walk_in_blocks
from treeviz.model.segments import Floats
from treeviz.model.tree import Label, Node, Tree, nodes_from
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.target import Counter

# What a node knew of the rows that it was learned from, and that other rows do not renew.
FORGOTTEN = (
    "weight",
    "counts",
    "rows",
    "unknown",
    "errors",
    "loss_gain",
    "hessian",
    "mean",
    "variance",
    "proba",
    "quartiles",
    "events",
    "exposure",
    "survival",
    "impurity",
)
# Shares of a missing value that differ by less than this are the same.
SETTLED = 1e-12


def recount(
    tree: Tree,
    columns: Columns,
    count: int,
    y: NDArray[Any],
    classes: Sequence[Label],
    renew: bool = False,
    weights: Floats | None = None,
) -> Tree:
    """`tree` with the statistics of these rows, and with conditions that are true of them.

    `y` holds positions in `classes`, which begin with a classifier's own; or numbers, if there are none. The tree
    predicts as before unless it is to `renew` its answers, and its shares of missing values, from these rows too.
    Without `weights`, each row counts once.
    """
    tree = with_classes(tree, tuple(classes))
    if renew and not outcome_of(tree).is_prediction:
        raise ModelError("a booster's scores cannot be renewed from a table, since each depends on the other trees")
    if renew:
        tree = _with_own_shares(tree, columns, count, weights)
    counter = outcome_of(tree).target.counter(len(tree.nodes))
    arrivals = Arrivals(tree, columns, count)
    samples, weight = np.zeros((2, len(tree.nodes)))
    unweighted = outcome_of(tree).target.counter(len(tree.nodes))
    for visits in walk_in_blocks(tree, columns, count):
        np.add.at(samples, visits.nodes, visits.fractions)
        arrivals.add(visits)
        if weights is not None:
            unweighted.add(visits, y[visits.rows])
            visits = _weighed(visits, weights)
            np.add.at(weight, visits.nodes, visits.fractions)
        counter.add(visits, y[visits.rows])
    kept = (name for name in Node.__struct_fields__ if name not in FORGOTTEN)
    fields: dict[str, Sequence[Any]] = {name: [getattr(node, name) for node in tree.nodes] for name in kept}
    fields |= {"split": arrivals.splits(), "samples": samples.tolist(), "shares": _shares(tree), **counter.fields()}
    if weights is not None:
        fields["weight"] = weight.tolist()
        fields["rows"] = unweighted.fields().get("counts", [None] * len(weight))
    if "unknown" in fields:
        # A row that stops at a split, for want of shares, is in none of its branches.
        lacking = zip(fields["unknown"], fields["shares"], strict=True)
        fields["unknown"] = [own if shares else None for own, shares in lacking]
    if renew or not outcome_of(tree).has_answers:
        fields[outcome_of(tree).target.answer_field] = _renewed_answers(tree, counter, samples)
    elif has_probabilities(tree):
        fields["proba"] = _kept_probabilities(tree, fields["counts"])
    return replace(tree, recounted=True, nodes=nodes_from(fields))


def _weighed(visits: Visits, weights: Floats | None) -> Visits:
    return visits if weights is None else visits._replace(fractions=visits.fractions * weights[visits.rows])


def _shares(tree: Tree) -> list[tuple[float, ...] | None]:
    """Each split's shares of a missing value, which the new counts must not change."""
    sharing = (tree.missing_shares(node) if node.split and node.split.missing is None else None for node in tree.nodes)
    return [tuple(shares) if shares else None for shares in sharing]


def _with_own_shares(tree: Tree, columns: Columns, count: int, weights: Floats | None) -> Tree:
    """The tree with each missing value shared as the rows that have the value divide. Each pass settles a depth."""
    sharing = [node for node in tree.nodes if node.split and node.split.missing is None]
    known = np.zeros(len(tree.nodes))
    while sharing:
        samples, shared = np.zeros((2, len(tree.nodes)))
        for visits in walk_in_blocks(tree, columns, count):
            visits = _weighed(visits, weights)
            np.add.at(samples, visits.nodes, visits.fractions)
            np.add.at(shared, visits.nodes, visits.fractions * visits.shared)
        for node in sharing:
            samples[list(node.children)] -= shared[node.id] * np.array(tree.missing_shares(tree.nodes[node.id]) or 0.0)
        before = known
        known = np.where(samples > SETTLED, samples, 0.0)
        nodes = list(tree.nodes)
        for node in sharing:
            sizes = known[list(node.children)]
            nodes[node.id] = replace(node, shares=tuple((sizes / sizes.sum()).tolist()) if sizes.any() else None)
        tree = replace(tree, recounted=True, nodes=tuple(nodes))
        if not shared.any() or np.allclose(before, known, rtol=SETTLED, atol=0):
            break
    return tree


def _renewed_answers(tree: Tree, counter: Counter, samples: Floats) -> list[Any]:
    """A node without rows answers as its parent does."""
    answers = counter.answers().tolist()
    parents = tree.parents()
    for node in np.flatnonzero(samples == 0).tolist():
        answers[node] = answers[parents[node]]
    return list(answers)


def _kept_probabilities(tree: Tree, counts: Sequence[Counts]) -> list[Counts | None]:
    """What each node predicted before, where its new counts would say otherwise."""
    size = len(tree.nodes), len(tree.classes)
    before = packed(*Answers(tree).shares.of(np.arange(len(tree.nodes))), size)
    return [None if _is_mix_of(own, held) else own for own, held in zip(before, counts, strict=True)]


def _is_mix_of(shares: Counts, counts: Counts) -> bool:
    if not any(amounts(shares)):
        return True
    total = sum(amounts(counts)) or 1.0
    return positions(shares) == positions(counts) and list(amounts(shares)) == [own / total for own in amounts(counts)]


def has_same_rows(tree: Tree, counted: Tree) -> bool:
    """Whether a recount found at every node the rows that the tree says it has."""
    return all(map(_holds_alike, tree.nodes, counted.nodes))


def _holds_alike(own: Node, other: Node) -> bool:
    if not _same_rows(own, other):
        return False
    if own.weight is None and own.events is not None and not isclose(own.events, other.events or 0.0, abs_tol=1e-6):
        return False
    if rows := own.counts if own.weight is None else own.rows:
        return own.counts == other.counts or np.allclose(list(rows), list(other.counts or ())[: len(rows)], atol=1e-9)
    if own.weight is None and own.variance is not None and other.variance is not None:
        return isclose(own.variance, other.variance, rel_tol=1e-4, abs_tol=1e-9 * (other.mean or 1.0) ** 2)
    return True


def with_own_weights(tree: Tree, counted: Tree) -> Tree | None:
    """A weighted tree with what its recount adds: plain rows, short thresholds and notations.

    None unless the recount gave every node the rows that it has, as only its training table would.
    """
    root = tree.nodes[0]
    if root.weight is None or counted.classes != tree.classes or bool(root.counts) != bool(counted.nodes[0].counts):
        return None
    pairs = list(zip(tree.nodes, counted.nodes, strict=True))
    if not all(_same_rows(own, other) for own, other in pairs):
        return None
    nodes = tuple(replace(own, split=other.split, rows=own.counts and other.counts) for own, other in pairs)
    return replace(counted, recounted=False, nodes=nodes)


def _same_rows(own: Node, other: Node) -> bool:
    if own.samples is None or not isclose(own.samples, other.samples or 0.0, rel_tol=1e-6, abs_tol=1e-9):
        return False
    return not own.counts or _present(own.counts, 1e-9 * (own.weight or 0.0)) <= _present(other.counts or (), 0.0)


def _present(counts: Counts, noise: float) -> set[int]:
    return {position for position, amount in zip(positions(counts), amounts(counts), strict=True) if amount > noise}


def with_classes(tree: Tree, classes: tuple[Label, ...]) -> Tree:
    """The tree with a table's further classes after its own, or with a table's in place of a booster's codes."""
    if classes[: len(tree.classes)] != tree.classes:
        return replace(tree, classes=classes, class_names=(), decoded=())
    more = classes[len(tree.classes) :]
    training = tree.training
    if training and training.class_factors:
        training = replace(training, class_factors=(*training.class_factors, *(1.0 for _ in more)))
    return replace(
        tree,
        classes=classes,
        class_names=tree.class_names and (*tree.class_names, *map(str, more)),
        decoded=tree.decoded and (*tree.decoded, *more),
        training=training,
    )
