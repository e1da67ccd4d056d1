"""The nested list that `treeviz show --as list` prints."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.labels.conditions import Key
from treeviz.importers.handmade.labels.nodes import TextNode, check_size
from treeviz.importers.handmade.printed.own_words import OTHERS, STRING, UNKNOWN, built

LIST = re.compile(rf"\s*+(?:{STRING}|[^(){{}},\"\n]++)\(\{{")
NAME = re.compile(rf"{STRING}|[^(){{}},\"]++")
BRANCH = re.compile(rf"\{{((?:{STRING}|[^{{}}\"]++)*+)\}}")
# The list has its own word for any other category.
OTHER = re.compile(r"^(?:other|其他)(?= or missing$| 或缺失$|$)")


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text is no such list."""
    if not LIST.match(text) or not text.rstrip().endswith(")"):
        return None
    return built(_nodes(text.strip()))


def _nodes(text: str) -> list[TextNode]:
    written: list[TextNode] = []
    # The branches of each split that is still open.
    above: list[list[tuple[Key, int]]] = []
    position = 0
    while True:
        if above:
            if not (branch := BRANCH.match(text, position)):
                break
            above[-1].append((OTHER.sub(OTHERS[0], branch[1]), len(written)))
            position = branch.end()
        if not (name := NAME.match(text, position)):
            break
        position = name.end()
        is_split = text.startswith("(", position)
        branches: list[tuple[Key, int]] = []
        written.append(TextNode(name[0], branches, truncated=not is_split and name[0] == UNKNOWN))
        check_size(len(written))
        if is_split:
            above.append(branches)
        else:
            while above and text.startswith(")", position):
                above.pop()
                position += 1
            if not above and position == len(text):
                return written
            if not above or not text.startswith(",", position):
                break
        position += 1
    raise ModelError(f"it is not a nested list as `show --as list` prints one, at {text[position : position + 20]!r}")
