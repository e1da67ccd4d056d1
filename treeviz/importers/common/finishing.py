"""The last steps for every imported tree: drop what a reader does not need to see, and check the rest."""

from math import frexp, isfinite

import msgspec
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.model.checks import check_tree
from treeviz.model.privacy import without_untested_cells
from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Node, Tree


def finish(tree: Tree) -> Tree:
    """The tree as model.json would give it back, checked. Untested features lose the values that they list."""
    tested = {split.feature for split in tree.splits()}
    features = without_untested_cells(tree.features, tested)
    tree = replace(tree, features=features, nodes=_mark_only_where_missing_arrives(tree.nodes))
    try:
        tree = msgspec.json.decode(msgspec.json.encode(tree), type=Tree)
    except (msgspec.ValidationError, UnicodeError) as cause:
        raise ModelError(f"it holds a value that no tree can have: {cause}") from None
    check_tree(tree)
    return tree


def _mark_only_where_missing_arrives(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """The nodes without `saw_missing` on the splits that no missing value of their feature can reach."""
    marked = {n.split.feature for n in nodes if isinstance(n.split, Threshold | Categories) and n.split.saw_missing}
    if not marked:
        return nodes
    gone: list[frozenset[str]] = [frozenset()] * len(nodes)
    kept = []
    for node in nodes:
        if split := node.split:
            parts = split.feature in marked and split.missing is not None and not split.surrogates
            for branch, child in enumerate(node.children):
                gone[child] = gone[node.id] | {split.feature} if parts and branch != split.missing else gone[node.id]
            if split.feature in gone[node.id] and isinstance(split, Threshold | Categories):
                node = replace(node, split=replace(split, saw_missing=False))
        kept.append(node)
    return tuple(kept)


def without_noise(threshold: float) -> float | None:
    """The decimal that a midpoint of two doubles stands for: 2.65 for 2.6500000000000004. None if it has no other."""
    if not isfinite(threshold):
        return None
    short = float(f"{threshold:.15g}")
    if float(f"{threshold:.12g}") == short:
        return None if short == threshold else short
    # The midpoint of two 32-bit floats has few binary digits and many decimal ones, as 5.449999809265137 has.
    bits = frexp(threshold)[0] * 2**28
    if abs(bits - round(bits)) > 1e-6:
        return None
    shorter = (float(f"{threshold:.{digits}g}") for digits in range(1, 7))
    return next((short for short in shorter if abs(short - threshold) <= 2.0**-24 * abs(threshold)), None)


def without_sharing(tree: Tree) -> Tree:
    """For a source that does not say how it answers a row with a missing value: such a row gets no answer."""
    nodes = tuple(
        replace(node, split=replace(node.split, missing_stop="abstain"))
        if isinstance(node.split, Threshold | Categories) and node.split.missing is None
        else node
        for node in tree.nodes
    )
    return replace(tree, nodes=nodes)
