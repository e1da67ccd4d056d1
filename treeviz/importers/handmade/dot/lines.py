"""The lines of a hand-made label: which may name the node, and which are statistics and notes."""

import re
from collections.abc import Sequence

from treeviz.errors import ModelError
from treeviz.importers.handmade.dot.graph import DotNode
from treeviz.importers.handmade.labels.conditions import SYMBOLS
from treeviz.importers.handmade.labels.remarks import NODE_NAME, Remark, plain_note, remarks_in

STARTS_WITH_SIGN = re.compile(r"[<>≤≥≦≧⩽⩾≠]|[=!]=? ")


def lines_of(place: DotNode) -> list[str]:
    """A label's lines, joined where one ends in a colon or a sign, or where a split's next starts with a sign."""
    parts: list[list[str]] = []
    for line in place.lines():
        is_unfinished = parts and parts[-1][-1].endswith((":", "：", "=", *SYMBOLS))
        if is_unfinished or (parts and place.edges and STARTS_WITH_SIGN.match(line)):
            parts[-1].append(line)
        else:
            parts.append([line])
    if not parts:
        raise ModelError(f"node {place.name} has an empty label")
    return list(map(" ".join, parts))


def is_statistic(line: str) -> bool:
    return bool(remarks_in(line)[0].key)


def is_captioned_number(one: Remark) -> bool:
    """Whether a remark is one number under a word that is no statistic's: the count of a class, or anything else."""
    return one.key == "counts" and isinstance(one.value, dict) and len(one.value) == 1


def plain_lines(lines: Sequence[str]) -> list[str]:
    """The lines that are neither numbers under a caption nor a node's own number."""
    return [line for line in lines if not is_statistic(line) and not NODE_NAME.fullmatch(line)]


def names_among(lines: Sequence[str]) -> list[str]:
    """The lines that may name a test or an answer: the plain ones, or else those like `doors = 4`, or else all."""
    return plain_lines(lines) or [line for line in lines if is_captioned_number(remarks_in(line)[0])] or list(lines)


def remarks_among(lines: Sequence[str], *used: str) -> list[Remark]:
    """What the lines say, apart from those that are `used`."""
    found = []
    for line in lines:
        if line not in used:
            found += [plain_note(line)] if NODE_NAME.fullmatch(line) else remarks_in(line)
    return found
