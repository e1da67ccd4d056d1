"""The tree on one line: as a nested list, or as the nested dict of the classic tutorials."""

import json
from collections.abc import Callable

from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Node, Tree
from treeviz.wording.conditions import branch_texts
from treeviz.wording.nodes import Wording

_ASCII = str.maketrans({"≤": "<=", "≥": ">="})


def nested_list(wording: Wording, labels: bool = True) -> str:
    """`Outlook({Sunny}Humidity({High}No,{Normal}Yes),...)`. A name that holds such punctuation is quoted."""
    tree, features = wording.tree, wording.tree.features_by_name()

    def parts(node: Node) -> list[str | int]:
        if not node.split:
            return [_quoted(wording.title(node) if node.label is None else str(tree.classes[node.label]), "(){},")]
        texts = branch_texts(node.split, features[node.split.feature], wording.lang)
        found: list[str | int] = [_quoted(node.split.feature, "(){},") + "("]
        for text, child in zip(texts, node.children, strict=True):
            found += ["{" + _quoted(text, "{}") + "}" if labels else "", child, ","]
        return [*found[:-1], ")"]

    return _joined(tree, wording.style.root, parts)


def nested_dict(wording: Wording) -> str:
    """`{'Outlook': {'Sunny': {...}, 'Overcast': 'Yes'}}`, as a Python literal."""
    tree, features = wording.tree, wording.tree.features_by_name()

    def parts(node: Node) -> list[str | int]:
        if not (split := node.split):
            return [repr(node.value if node.label is None else tree.classes[node.label])]
        keys: list[object] = list(branch_texts(split, features[split.feature]))
        if isinstance(split, Threshold):
            keys = [str(key).translate(_ASCII) for key in keys]
        elif isinstance(split, Categories):
            # A tuple cannot be mistaken for one category with a comma in its name.
            keys = [
                group if key == ", ".join(group) and len(group) > 1 else key
                for key, group in zip(keys, split.groups, strict=True)
            ]
        found: list[str | int] = [f"{{{split.feature!r}: {{"]
        for key, child in zip(keys, node.children, strict=True):
            found += [f"{key!r}: ", child, ", "]
        return [*found[:-1], "}}"]

    return _joined(tree, wording.style.root, parts)


def _joined(tree: Tree, root: int, parts: Callable[[Node], list[str | int]]) -> str:
    """`parts` gives a node's text, with ids where its children go."""
    written = []
    pending: list[str | int] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            written.append(part)
        else:
            pending.extend(reversed(parts(tree.nodes[part])))
    return "".join(written)


def _quoted(name: str, punctuation: str) -> str:
    if name and name.isprintable() and not any(mark in name for mark in punctuation + '"'):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())
