"""The answers of the leaves of hand-made DOT. They are read together, since what all of them say is no answer."""

import re
from collections.abc import Sequence

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import text_of
from treeviz.importers.handmade.dot.graph import DotNode
from treeviz.importers.handmade.dot.lines import (
    is_captioned_number,
    is_statistic,
    lines_of,
    names_among,
    plain_lines,
    remarks_among,
)
from treeviz.importers.handmade.labels.conditions import NUMBER, quantity
from treeviz.importers.handmade.labels.nodes import TextNode
from treeviz.importers.handmade.labels.remarks import STATISTICS, Remark, plain_key

CAPTIONED = re.compile(r"([^=:：<>!]{1,80}?) ?[=:：] ?(\S.*)")
SURE_CAPTION = re.compile(r"(?i)class|predict|类别|分类|预测")
MEAN = re.compile(rf"(?i)(?:value|mean|均值) ?[=:：] ?\[?({NUMBER})\]?")
BRACKETED = re.compile(r"(.*\S) ?[(（]([^()（）]*\d[^()（）]*)[)）]")
# What stands for a subtree that was left out.
CUT = ("(...)", "...", "…")


def read_leaves(places: Sequence[DotNode]) -> tuple[dict[int, TextNode], str | None]:
    """Each leaf by its position among the places, and the target if the leaves name it."""
    labels = {index: lines_of(place) for index, place in enumerate(places) if not place.edges}
    leaves = {index: TextNode("", truncated=True) for index, lines in labels.items() if " ".join(lines) in CUT}
    labels = {index: lines for index, lines in labels.items() if index not in leaves}
    _refuse_heading(list(labels.values()))
    labels = _with_brackets_apart(labels)
    for index, lines in labels.items():
        if leaf := _stated_leaf(lines, places[index].name):
            leaves[index] = leaf
    firsts = {index: names_among(lines)[0] for index, lines in labels.items() if index not in leaves}
    captioned = {index: CAPTIONED.fullmatch(first) for index, first in firsts.items()}
    caption = _shared_caption(list(captioned.values()))
    for index, first in firsts.items():
        found = captioned[index]
        leaves[index] = TextNode(found[2] if caption and found else first, remarks=remarks_among(labels[index], first))
    return leaves, None if plain_key(caption) in STATISTICS else caption


def _refuse_heading(labels: Sequence[list[str]]) -> None:
    """Raise if the leaves would all get one answer, though they differ in a line that may be the true one."""
    firsts = set()
    others = set()
    for lines in labels:
        remarks = remarks_among(lines)
        if not (plain := plain_lines(lines)) or _answers(remarks, has_name=True):
            return
        firsts.add(plain[0])
        numbers = [one.text for one in remarks if one.key in ("class", "mean") or is_captioned_number(one)]
        others.add((*plain[1:], *(text for text in numbers if not text.startswith(plain[0]))))
    if len(firsts) == 1 and len(others) > 1:
        raise ModelError(f"every leaf starts with {firsts.pop()!r}, which may be a heading; end it in ':' or remove it")


def _shared_caption(found: Sequence[re.Match[str] | None]) -> str | None:
    """The caption that several leaves all put before their answers, as in `Play: yes` and `Play: no`."""
    captions = {one[1] if one else None for one in found}
    if len(found) < 2 or len(captions) > 1:
        return None
    caption = captions.pop()
    return None if caption is None or caption.isdigit() else caption


def _answers(remarks: Sequence[Remark], has_name: bool) -> list[Remark]:
    """The remarks such as `class = yes`. Beside a name, a number or a vaguer caption only adds to that."""
    answers = [one for one in remarks if one.key == "class"]
    if not has_name:
        return answers
    return [one for one in answers if SURE_CAPTION.match(one.text) and not quantity(text_of(one.value))]


def _stated_leaf(lines: Sequence[str], name: str) -> TextNode | None:
    """A leaf whose answer is under a caption such as `class =`, or follows from its statistics; otherwise None."""
    remarks = remarks_among(lines)
    has_name = bool(plain_lines(lines))
    answers = _answers(remarks, has_name)
    if len(different := dict.fromkeys(text_of(one.value) for one in answers)) > 1:
        raise ModelError(f"leaf {name} gives the answers {listing(different)}; keep one")
    if answers:
        return TextNode(answers[0].value, remarks=[one for one in remarks if one not in answers])
    if has_name:
        return None
    if mean := next(filter(None, map(MEAN.fullmatch, lines)), None):
        return TextNode(repr(float(mean[1])), remarks=remarks_among(lines, mean[0]), task="regression")
    for one in remarks:
        if one.key == "counts" and not is_captioned_number(one):
            amounts = one.value if isinstance(one.value, dict) else dict(enumerate(one.value))
            return TextNode(max(amounts, key=amounts.__getitem__), remarks=remarks)
    # One line such as "risk: 0.3" or "size 4" is the answer.
    if sum(map(is_captioned_number, remarks)) == 1 or (len(lines) == 1 and not CAPTIONED.fullmatch(lines[0])):
        return None
    raise ModelError(f"leaf {name} gives no one answer in {listing(lines, 3)}; put it on the first line")


def _with_brackets_apart(labels: dict[int, list[str]]) -> dict[int, list[str]]:
    """The leaves' lines, with the brackets of `yes (3)` and `yes (n=3)` as lines of their own.

    They are taken as part of the answer unless they hold a statistic, or one answer comes with different ones.
    """
    parts = {index: BRACKETED.fullmatch(lines[0][:400]) for index, lines in labels.items()}
    found = {index: (one[1], one[2]) for index, one in parts.items() if one and one[0] == labels[index][0]}
    if len(found) < len(labels):
        return labels
    vary = len({name for name, _ in found.values()}) < len(set(found.values()))
    if not vary and not all(is_statistic(inside) for _, inside in found.values()):
        return labels
    apart = {}
    for index, (name, inside) in found.items():
        apart[index] = [name, inside if is_statistic(inside) else f"({inside})", *labels[index][1:]]
    return apart
