"""Trees that people write as text on nodes and edges: the common ground of nested dicts and DOT files."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.source import text_of
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

# A subtree that is named twice is drawn twice, so a short text can stand for a huge tree.
MAX_NODES = 500_000

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
COMPARISON = re.compile(rf"(<=|>=|≤|≥|<|>) *({NUMBER}) *[?？]?$")
SIGNS = {"≤": "<=", "≥": ">="}
OPPOSITE = {"<=": ">", "<": ">=", ">": "<=", ">=": "<"}
ANSWERS = dict.fromkeys(("yes", "y", "true", "是"), True) | dict.fromkeys(("no", "n", "false", "否"), False)


class TextNode(NamedTuple):
    """A node: a feature with the text and position of each branch, or a leaf's label."""

    text: Label
    branches: Sequence[tuple[str, int]] = ()


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise ModelError(f"it has more nodes than the limit of {MAX_NODES:,}")


def build(written: Sequence[TextNode], origin: Origin, equals: bool = False) -> Tree:
    """The tree whose root is first. `source_id` is each node's position. With `equals`, edges read `= x`, `!= x`."""
    thresholds = {index: found for index, node in enumerate(written) if node.branches and (found := _threshold(node))}
    # Bands such as "<=30", "31-40" and ">40" are categories, even at a node that has only two of them.
    categorical = {str(node.text) for i, node in enumerate(written) if node.branches and i not in thresholds}
    labels = [node.text for node in written if not node.branches]
    numbers = all(type(label) in (int, float) for label in labels) and any(float(label) % 1 for label in labels)
    classes = {} if numbers else {text_of(label): label for label in labels}
    position = {name: index for index, name in enumerate(sorted(classes, key=lambda name: _rank(classes[name])))}
    nodes = []
    for index, own in enumerate(written):
        node = Node(index, source_id=index)
        if not own.branches:
            node = replace(node, value=float(own.text)) if numbers else replace(node, label=position[text_of(own.text)])
        elif index in thresholds and thresholds[index][0].feature not in categorical:
            node = replace(node, split=thresholds[index][0], children=thresholds[index][1])
        else:
            node = replace(node, split=_categories(own, equals), children=tuple(child for _, child in own.branches))
        nodes.append(node)
    return Tree(
        task="regression" if numbers else "classification",
        classes=tuple(classes[name] for name in position),
        features=_features([node.split for node in nodes if node.split]),
        origin=origin,
        nodes=in_preorder(nodes),
    )


def _rank(label: Label) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _comparison(text: str) -> tuple[str, str, float] | None:
    """`age <= 30` as its subject, which may be empty, its sign and its number."""
    found = COMPARISON.search(text.strip()[-400:])
    if not found:
        return None
    return text.strip().removesuffix(found[0]).strip(), SIGNS.get(found[1], found[1]), float(found[2])


def _threshold(node: TextNode) -> tuple[Threshold, tuple[int, ...]] | None:
    """A numeric test, written on the two edges or else in the node with yes and no on the edges."""
    if len(node.branches) != 2:
        return None
    (first_text, first), (second_text, second) = node.branches
    name, one, other = str(node.text), _comparison(first_text), _comparison(second_text)
    answers = [ANSWERS.get(text.strip().lower()) for text in (first_text, second_text)]
    if one and other and other == (one[0], OPPOSITE[one[1]], one[2]) and one[0] in ("", name):
        _, sign, number = one
    elif set(answers) == {True, False} and (test := _comparison(name)) and test[0]:
        name, sign, number = test[0], test[1] if answers[0] else OPPOSITE[test[1]], test[2]
    else:
        return None
    split = Threshold(name, number, op="<=" if sign in ("<=", ">") else "<")
    return split, (first, second) if sign.startswith("<") else (second, first)


def _categories(node: TextNode, equals: bool) -> Categories:
    texts = [text for text, _ in node.branches]
    if equals and len(texts) == 2 and texts[1] == f"!{texts[0]}":
        return Categories(str(node.text), ((texts[0].removeprefix("= "),), ()), other=1)
    if len(set(texts)) < len(texts):
        raise ModelError(f"{node.text!r} has two branches for {Counter(texts).most_common(1)[0][0]!r}")
    return Categories(str(node.text), tuple((text.removeprefix("= ") if equals else text,) for text in texts))


def _features(splits: Sequence[Split]) -> tuple[Feature, ...]:
    seen: dict[str, dict[str, None]] = {}
    for split in splits:
        names = seen.setdefault(split.feature, {})
        if isinstance(split, Categories):
            names.update((name, None) for group in split.groups for name in group)
    return tuple(Feature(name, "categorical" if own else "numeric", tuple(own)) for name, own in seen.items())
