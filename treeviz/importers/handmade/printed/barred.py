"""What trees that are printed with a bar for each level share: finding their lines, and linking them into nodes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treeviz.errors import ModelError, listing
from treeviz.importers.handmade.labels.conditions import LONGEST, Key, numeric_test
from treeviz.importers.handmade.labels.nodes import TextNode, check_size


class Line(NamedTuple):
    """A branch, with the leaf that it ends in unless deeper lines follow."""

    depth: int
    feature: str
    condition: Key
    leaf: TextNode | None = None


def block(text: str) -> tuple[list[str], str]:
    """The lines up to the first blank one, and the text after that."""
    lines, *rest = re.split(r"\n[ \t]*\n", text.strip(), maxsplit=1)
    return [line.strip() for line in lines.split("\n")], "".join(rest)


def refuse_strays(text: str, branch: re.Pattern[str]) -> None:
    """Raise if the text round a tree has a line that `branch` matches, since it would be lost."""
    for line in text.split("\n"):
        if branch.match(line.strip()[:LONGEST]):
            raise ModelError(
                f"the line {line.strip()[:60]!r} stands apart from the tree; keep one tree, with no blank line in it"
            )


def linked(lines: Iterable[Line]) -> list[TextNode]:
    """The nodes that these lines make, with the root first."""
    written: list[TextNode] = []
    # The feature and the branches of each open node, from the root down.
    above: list[tuple[str, list[tuple[Key, int]]]] = []
    opens = True
    for line in lines:
        if line.depth > len(above) or (line.depth == len(above)) != opens:
            raise ModelError(f"a line that tests {line.feature!r} is not indented as its place needs")
        if opens:
            above.append((line.feature, []))
            written.append(TextNode(line.feature, above[-1][1]))
        del above[line.depth + 1 :]
        feature, branches = above[-1]
        if feature != line.feature:
            raise ModelError(f"the branches of one node test both {feature!r} and {line.feature!r}")
        branches.append((line.condition, len(written)))
        if line.leaf:
            written.append(line.leaf)
        check_size(len(written))
        opens = line.leaf is None
    if opens or any(len(node.branches) == 1 for node in written):
        raise ModelError("a test lacks a branch or a leaf, so it was cut short")
    for node in written:
        keys = [key for key, _ in node.branches]
        compares = any(isinstance(key, str) and key.startswith(("<", ">")) for key in keys)
        if compares and not numeric_test(str(node.text), keys):
            raise ModelError(f"the branches {listing(keys, 4)} of {node.text!r} are not two sides of one threshold")
    return written
