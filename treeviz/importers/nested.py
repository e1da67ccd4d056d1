"""The nested dict of ID3 tutorials: `{feature: {value: subtree or label}}`."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.source import label_of, text_of
from treeviz.importers.text_nodes import TextNode, build, check_size
from treeviz.model.origin import Origin
from treeviz.model.tree import Tree

SHAPE = "a nested tree is {feature: {value: subtree or label}}"


def read(root: Mapping[Any, Any]) -> Tree:
    written = [TextNode("")]
    # Subtrees still to read, each with its place in `written`. A bare id marks the end of that dict's subtree.
    pending: list[tuple[Any, int] | int] = [(root, 0)]
    above: set[int] = set()
    while pending:
        if isinstance(entry := pending.pop(), int):
            above.remove(entry)
            continue
        subtree, place = entry
        if not isinstance(subtree, Mapping):
            written[place] = TextNode(_leaf(subtree))
            continue
        if id(subtree) in above:
            raise ModelError("it contains itself, so it is not a tree")
        above.add(id(subtree))
        feature, branches = _test(subtree)
        places = range(len(written), len(written) + len(branches))
        check_size(places.stop)
        written[place] = TextNode(text_of(feature), list(zip(map(text_of, branches), places, strict=True)))
        written += [TextNode("")] * len(branches)
        pending += [id(subtree), *reversed(list(zip(branches.values(), places, strict=True)))]
    tree = build(written, Origin("nested dict"))
    return replace(tree, nodes=tuple(replace(node, source_id=None) for node in tree.nodes))


def _test(subtree: Mapping[Any, Any]) -> tuple[Any, Mapping[Any, Any]]:
    if len(subtree) != 1:
        found = f"the keys {listing(subtree, 4)}" if subtree else "an empty dict"
        raise ModelError(f"it has {found} where one feature should be; {SHAPE}")
    ((feature, branches),) = subtree.items()
    if not isinstance(branches, Mapping) or not branches:
        raise ModelError(f"{feature!r} has no dict of branches; {SHAPE}")
    return feature, branches


def _leaf(value: Any) -> Any:
    if value is None or isinstance(value, list | tuple | set) or getattr(value, "shape", None) or value != value:
        raise ModelError(
            f"a leaf holds {'NaN' if isinstance(value, float) else type(value).__name__}, not a label; {SHAPE}"
        )
    return label_of(value)
