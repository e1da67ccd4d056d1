"""A node's path as one condition for each feature, with its support and confidence."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.analysis.groups import Groups
from treeviz.model.splits import Categories, Ranges, Split, Threshold
from treeviz.model.tree import Node, Tree


class Condition(NamedTuple):
    """All that the splits on a path ask of one feature."""

    feature: str
    # The tightest split that a value must fail, and the tightest that it must pass.
    above: Threshold | None = None
    below: Threshold | None = None
    # The categories that pass. None lets any through but those in `excluded`.
    among: tuple[str, ...] | None = None
    excluded: tuple[str, ...] = ()
    # Whether any value that is present can pass, and whether a missing one does.
    present: bool = True
    missing: bool = True
    # Whether the tree learned where missing values go, so that the rule should say it.
    learned_missing: bool = False
    zero_is_missing: bool = False


class Rule(NamedTuple):
    node: Node
    # In the order that the path first tests each feature.
    conditions: tuple[Condition, ...]
    # The share of all the rows, by weight, that the node holds.
    support: float | None
    # The weight of the node's rows that have the class it predicts.
    correct: float | None
    # The nodes whose rows `node` holds: itself, or the branches that were merged into it.
    members: tuple[int, ...]

    @property
    def confidence(self) -> float | None:
        return self.correct / self.node.total if self.correct is not None and self.node.total else None


def rules(groups: Groups, max_depth: int | None = None) -> list[Rule]:
    """The rule of each leaf or merged group, in preorder unless sorted. A node at `max_depth` counts as a leaf."""
    tree = groups.tree
    found = []
    pending: list[tuple[tuple[int, ...], int, dict[str, Condition]]] = [((0,), 0, {})]
    while pending:
        members, depth, conditions = pending.pop()
        node = tree.nodes[members[0]]
        if members[1:] or (node.split and node.id in groups.agreeing):
            node = replace(groups.pooled(members), id=node.id)
        if node.split is None or depth == max_depth:
            found.append(rule_of(tree, node, conditions.values())._replace(members=members))
            continue
        places = {child: branch for branch, child in enumerate(node.children)}
        for child, joined in reversed(groups.siblings(node.children, groups.merges).items()):
            branches = [places[own] for own in joined or (child,)]
            split = _with_joined(node.split, branches) if joined else node.split
            pending.append((joined or (child,), depth + 1, conditions | narrowed(conditions, split, branches[0])))
    return sorted(found, key=lambda rule: groups.sort_key(rule.members)) if groups.sorts else found


def _with_joined(split: Split, branches: Sequence[int]) -> Categories:
    """The split with all these branches' rows sent down the first of them."""
    assert isinstance(split, Categories)
    first = branches[0]
    groups = [() if at in branches else group for at, group in enumerate(split.groups)]
    groups[first] = tuple(name for at in branches for name in split.groups[at])
    missing, other = (first if own in branches else own for own in (split.missing, split.other))
    return replace(split, groups=tuple(groups), missing=missing, other=other)


def rule_for(tree: Tree, node: int) -> Rule:
    """The rule of any one node."""
    conditions: dict[str, Condition] = {}
    for above, child in pairwise(tree.line_to(node)):
        parent = tree.nodes[above]
        assert parent.split is not None
        conditions |= narrowed(conditions, parent.split, parent.children.index(child))
    return rule_of(tree, tree.nodes[node], conditions.values())


def rule_of(tree: Tree, node: Node, conditions: Iterable[Condition]) -> Rule:
    whole, correct = tree.nodes[0].total, None
    if node.counts and node.label is not None:
        correct = node.counts[node.label]
    elif node.total is not None and node.errors is not None:
        correct = node.total - node.errors
    support = node.total / whole if node.total is not None and whole else None
    return Rule(node, tuple(conditions), support, correct, (node.id,))


def narrowed(conditions: dict[str, Condition], split: Split, branch: int) -> dict[str, Condition]:
    """The condition on the split's feature once a row has also taken this branch, under the feature's name."""
    known = conditions.get(split.feature) or Condition(split.feature)
    takes_missing = split.missing == branch or any(branch in surrogate.leads_to for surrogate in split.surrogates)
    known = known._replace(missing=known.missing and takes_missing)
    if isinstance(split, Threshold):
        known = _within(known, split, branch)
    elif isinstance(split, Ranges):
        known = _in_range(known, split, branch)
    elif isinstance(split, Categories):
        known = _among(known, split, branch)
    else:
        known = known._replace(present=known.present and branch == 0, learned_missing=True)
    return {split.feature: known}


def _within(known: Condition, split: Threshold, branch: int) -> Condition:
    def reach(split: Threshold) -> tuple[float, bool]:
        return split.threshold, split.op == "<="

    if branch == 0:
        known = known._replace(below=min(known.below or split, split, key=reach))
    else:
        known = known._replace(above=max(known.above or split, split, key=reach))
    return known._replace(
        learned_missing=known.learned_missing or split.saw_missing or split.zero_is_missing,
        zero_is_missing=known.zero_is_missing or split.zero_is_missing,
    )


def _in_range(known: Condition, split: Ranges, branch: int) -> Condition:
    above, below = split.bounds(branch)
    if above:
        known = _within(known, above, 1)
    if below:
        known = _within(known, below, 0)
    return known._replace(
        present=known.present and bool(above or below), learned_missing=known.learned_missing or split.saw_missing
    )


def _among(known: Condition, split: Categories, branch: int) -> Condition:
    own = split.groups[branch]
    among, excluded = known.among, known.excluded
    if split.other == branch:
        elsewhere = [name for index, group in enumerate(split.groups) if index != branch for name in group]
        excluded = tuple(dict.fromkeys([*excluded, *elsewhere]))
    else:
        earlier = set(own if among is None else among)
        among = tuple(name for name in own if name in earlier)
    if among is not None:
        barred = set(excluded)
        among, excluded = tuple(name for name in among if name not in barred), ()
    return known._replace(
        among=among,
        excluded=excluded,
        present=known.present and among != (),
        learned_missing=known.learned_missing or split.saw_missing,
    )
