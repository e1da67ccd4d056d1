"""From the conditions that R's packages and C5.0 print to a tree's splits and features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import isfinite
from typing import Literal, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import MAX_CATEGORIES, within
from treeviz.importers.handmade.labels.conditions import NUMBER
from treeviz.importers.handmade.labels.nodes import check_size
from treeviz.importers.levels import LETTERS
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.splits import Categories, Stop, Threshold
from treeviz.model.tree import Feature, Node, in_preorder

# What each lower branch's sign makes of a value on the threshold, by the signs of the lower and the upper branch.
SIDES: dict[tuple[str, str], Literal["<=", "<"]] = {("<=", ">"): "<=", ("<", ">="): "<", ("<", ">"): "<"}
# Of one factor. Each split lists them all, so this bounds the work.
MOST_CUTS = 1_000
# A level that `cut` made, such as (0,10].
INTERVAL = r"[(\[][^][(),]{1,40},[^][(),]{1,40}[])]"


class Condition(NamedTuple):
    feature: str
    # A comparison's sign; "in" before a list of levels, "=" before one level, or "range" before the two ends of some.
    sign: str
    value: str


class Branch(NamedTuple):
    """A printed node: what it holds, the condition that leads to it, and its parent's position."""

    node: Node
    condition: Condition | None = None
    parent: int = -1


class Structure(NamedTuple):
    nodes: tuple[Node, ...]
    features: tuple[Feature, ...]
    # The features whose levels the printout does not name one by one.
    coded: tuple[str, ...]


def structure(branches: Sequence[Branch], comma: str, missing: Stop | None, may_be_letters: bool = False) -> Structure:
    """The tree of these branches, in which a parent comes before its children. `comma` parts the levels in a list."""
    check_size(len(branches))
    forks = _forks(branches)
    by_feature: dict[str, dict[int, list[Condition]]] = {}
    for parent, children in forks.items():
        conditions = [condition for child in children if (condition := branches[child].condition)]
        by_feature.setdefault(conditions[0].feature, {})[parent] = conditions
    nodes = [branch.node for branch in branches]
    features, coded = [], []
    has_letters = may_be_letters and _are_letters(by_feature.values())
    for name, own in by_feature.items():
        signs = {condition.sign for conditions in own.values() for condition in conditions}
        splits: Mapping[int, Threshold | Categories]
        if signs <= {"in", "=", "range"}:
            splits, feature, is_coded = _sets(name, own, branches, comma, has_letters)
        else:
            for parent, conditions in own.items():
                if conditions[0].sign.startswith(">"):
                    conditions.reverse()
                    forks[parent].reverse()
                _check_sides(conditions)
            is_coded = not all(re.fullmatch(NUMBER, conditions[0].value) for conditions in own.values())
            splits, feature = _cuts(name, own, branches, forks) if is_coded else _thresholds(name, own)
        features.append(feature)
        coded += [name] if is_coded else []
        for parent, split in splits.items():
            stopping = replace(split, missing_stop=missing)
            nodes[parent] = replace(nodes[parent], split=stopping, children=tuple(forks[parent]))
    return Structure(in_preorder(nodes), tuple(features), tuple(coded))


def _forks(branches: Sequence[Branch]) -> dict[int, list[int]]:
    """The children of each split, in the order of the printout."""
    forks: dict[int, list[int]] = {}
    for position, branch in enumerate(branches[1:], 1):
        forks.setdefault(branch.parent, []).append(position)
    for children in forks.values():
        names = dict.fromkeys(own.feature for child in children if (own := branches[child].condition))
        if len(names) > 1:
            raise ModelError(f"the branches of one node test {listing(names, 2)}")
        if len(children) == 1:
            raise ModelError(f"a test of {listing(names)} has only one branch, so the printout was cut short")
    return forks


def _check_sides(conditions: Sequence[Condition]) -> None:
    signs = tuple(condition.sign for condition in conditions)
    if signs not in SIDES or conditions[0].value != conditions[1].value:
        written = listing((f"{own.sign} {own.value}" for own in conditions), 4)
        raise ModelError(f"the branches {written} of {conditions[0].feature!r} are not two sides of one threshold")


def _thresholds(name: str, forks: Mapping[int, Sequence[Condition]]) -> tuple[dict[int, Threshold], Feature]:
    splits = {}
    for parent, (low, high) in forks.items():
        if not isfinite(number := float(low.value)):
            raise ModelError(f"the threshold {low.value[:60]} of {name!r} is too large")
        splits[parent] = Threshold(name, number, op=SIDES[low.sign, high.sign])
    return splits, Feature(name, "numeric")


def _factor(name: str, levels: Iterable[str], notation: Notation = PLAIN) -> Feature:
    categories = tuple(dict.fromkeys(levels))
    within(len(categories), MAX_CATEGORIES, "categories")
    return Feature(name, "categorical", categories, notation)


def _cuts(
    name: str, forks: Mapping[int, Sequence[Condition]], branches: Sequence[Branch], children: Mapping[int, list[int]]
) -> tuple[dict[int, Categories], Feature]:
    """The splits of an ordered factor, of which only the levels at the cuts are printed.

    A stand-in before and after each of those keeps every condition true, whatever the other levels are.
    """
    if any(low.value.lstrip("-") == "Inf" for low, _ in forks.values()):
        raise ModelError(f"it parts the missing values of {name!r} from the rest, and does not say which way they go")
    order: TopologicalSorter[str] = TopologicalSorter()
    # The nearest cuts below and above the levels that reach each node.
    bounds: list[tuple[str | None, str | None]] = [(None, None)] * len(branches)
    for parent in sorted(children):
        below, above = bounds[parent]
        ends = [bounds[parent]] * len(children[parent])
        if parent in forks:
            cut = forks[parent][0].value
            order.add(cut)
            for lower, higher in pairwise(level for level in (below, cut, above) if level is not None):
                order.add(higher, lower)
            ends = [(below, cut), (cut, above)]
        for child, own in zip(children[parent], ends, strict=True):
            bounds[child] = own
    try:
        cuts = list(order.static_order())
    except CycleError:
        raise ModelError(f"its cuts of {name!r} fit no order of the levels") from None
    within(len(cuts), MOST_CUTS, f"cuts of the ordered factor {name!r}")
    levels = [f"below {cuts[0]}", *(level for cut in cuts for level in (cut, f"above {cut}"))]
    splits = {}
    for parent, (low, _) in forks.items():
        end = levels.index(low.value) + (low.sign == "<=")
        splits[parent] = Categories(name, (tuple(levels[:end]), tuple(levels[end:])))
    return splits, _factor(name, levels, Notation(ordered=True))


def _are_letters(features: Iterable[Mapping[int, Sequence[Condition]]]) -> bool:
    """Whether each level is one letter with no comma after it, as in `region=bd` and `region=ac`."""
    forks = [[own.value for own in fork] for forks in features for fork in forks.values() if fork[0].sign == "in"]
    for values in forks:
        places = [[LETTERS.find(letter) for letter in value] for value in values]
        is_rising = all(first < second for own in places for first, second in pairwise([-1, *own]))
        if not is_rising or len(set("".join(values))) < len("".join(values)):
            return False
    is_whole = (set("".join(values)) == set(LETTERS[: len("".join(values))]) for values in forks)
    return any(len(value) > 1 for values in forks for value in values) and any(is_whole)


def _sets(
    name: str, forks: Mapping[int, Sequence[Condition]], branches: Sequence[Branch], comma: str, has_letters: bool
) -> tuple[dict[int, Categories], Feature, bool]:
    """The splits of a factor, the factor, and whether some of their categories only stand for levels."""
    groups = {parent: [_levels(own, comma, has_letters) for own in fork] for parent, fork in forks.items()}
    is_coded = any(own.sign == "range" for fork in forks.values() for own in fork)
    if any(len({level for group in own for level in group}) < sum(map(len, own)) for own in groups.values()):
        # No level is listed twice, so some commas are inside levels.
        groups = {parent: [[own.value] for own in fork] for parent, fork in forks.items()}
        is_coded = True
    if is_coded:
        _include_nested(groups, branches)
    splits = {parent: Categories(name, tuple(map(tuple, own))) for parent, own in groups.items()}
    levels = (level for own in groups.values() for group in own for level in group)
    return splits, _factor(name, levels), is_coded or has_letters


def _levels(condition: Condition, comma: str, has_letters: bool) -> list[str]:
    text = condition.value
    if has_letters:
        return list(text)
    if condition.sign != "in":
        return [text]
    if comma == ",":
        # A space after a comma is part of one level, unless the levels all start with a space.
        comma = ", " if text.startswith(" ") else ",(?! )"
    pieces = re.finditer(rf"(?:^|{comma})((?:{INTERVAL}|(?!{comma}).)*+)", text.strip())
    return [piece[1].strip() for piece in pieces]


def _include_nested(groups: Mapping[int, list[list[str]]], branches: Sequence[Branch]) -> None:
    """Add to each group the stand-ins that splits below it test, so that a row can meet both conditions."""
    # For each node, the group that its rows took at the nearest split on this feature.
    nearest: list[list[str] | None] = [None] * len(branches)
    met = dict.fromkeys(groups, 0)
    for position, branch in enumerate(branches[1:], 1):
        nearest[position] = nearest[branch.parent]
        if branch.parent in groups:
            nearest[position] = groups[branch.parent][met[branch.parent]]
            met[branch.parent] += 1
    for parent in sorted(groups, reverse=True):
        if (outer := nearest[parent]) is not None:
            outer[:] = dict.fromkeys([*outer, *(level for group in groups[parent] for level in group)])
            within(len(outer), MOST_CUTS, "ranges of one factor")
