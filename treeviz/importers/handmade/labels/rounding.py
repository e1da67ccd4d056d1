"""Telling when a program printed a tree's thresholds with too few digits for it to be the same tree."""

from math import inf

from treeviz.errors import ModelError
from treeviz.model.splits import Threshold
from treeviz.model.tree import Tree
from treeviz.notes import note


def refuse_lost_digits(tree: Tree, program: str, keyword: str) -> None:
    """As `check_digits`, for a function that takes a model. `keyword` is how it is asked for digits."""
    check_digits(tree, program, f"export it with {keyword}=8, or pass the model")


def check_digits(tree: Tree, program: str, mend: str) -> None:
    """Raise if rounding has left a branch that no value can reach."""
    # For each node that is still to come, the values of each feature that reach it: above the first, up to the second.
    ranges: dict[int, dict[str, tuple[float, float]]] = {0: {}}
    for node in tree.nodes:
        own = ranges.pop(node.id)
        ranges |= dict.fromkeys(node.children, own)
        if not isinstance(split := node.split, Threshold):
            continue
        low, high = own.get(split.feature, (-inf, inf))
        if split.threshold in (low, high):
            raise ModelError(
                f"{program} rounded two thresholds of {split.feature!r} to {split.threshold:g}, so some rows would "
                f"get wrong answers; {mend}"
            )
        first, second = node.children
        ranges[first] = own | {split.feature: (low, split.threshold)}
        ranges[second] = own | {split.feature: (split.threshold, high)}
    if any(isinstance(node.split, Threshold) for node in tree.nodes):
        note(f"{program} rounds thresholds, so a row close to one may go the other way in the model itself")
