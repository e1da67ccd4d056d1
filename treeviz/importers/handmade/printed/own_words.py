"""The words in which treeviz prints conditions, answers and statistics, in its text forms and on a figure's edges.

They are listed here and not taken from the language files, since what a release has printed must stay readable.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.labels.conditions import OR_MISSING, Key, numeric_test, quantity
from treeviz.importers.handmade.labels.nodes import Task, TextNode, build, opened, typed_labels
from treeviz.importers.handmade.labels.remarks import STATISTICS, Remark, plain_key, remark
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.origin import Origin

WHOLE = "pass the model, or what `show --as dict` prints"
# The title of a node whose subtree the source left out.
UNKNOWN = "?"
FOLD = re.compile(r"\+[\d,]+ (?:nodes?|个节点)|subtree left out|子树已省略")
TIE = re.compile(r" \(tie\)$|（(?:票数相同|平局)）$")
STRING = r'"(?:[^"\\]++|\\.)*+"'
MEMBER = re.compile(rf"(?:({STRING})|(.+?))(?:, |、|$)")
MISSING = re.compile(r"(?:^(?:missing|缺失)| or missing| 或缺失)$")
NEGATION = re.compile(r"(?:not|非|≠) ")
MORE = re.compile(r"(?:, |、)(?:\+\d+ more|另 \d+ 项)$")
OTHERS = ("all others", "其余各项")
CLASS_STATISTICS = {"counts", "entropy", "gini", "correct"}


def built(
    written: Sequence[TextNode], target: str | None = None, task: Task | None = None, weighted: bool = False
) -> OpenedModel:
    """The tree of nodes whose branches and answers are as treeviz words them. Without `task`, the nodes tell it."""
    nodes = [with_keys(node) for node in written]
    stated = {one.key for node in nodes for one in node.remarks}
    if stated & CLASS_STATISTICS:
        task = "classification"
    elif task is None and stated & {"mean", "sd", "error_reduction"}:
        task = "regression"
    unit = None if task == "classification" else _unit_of_numbers(nodes, is_known=task is not None)
    if unit is None:
        nodes = [node._replace(task="classification") for node in typed_labels(nodes)]
    else:
        nodes = [n._replace(text=number(str(n.text)), task=task or "regression") if n.is_leaf else n for n in nodes]
    tree = build(nodes, Origin("treeviz"), whole_steps=True, weighted=weighted)
    return opened(replace(tree, target=target, target_notation=unit if unit and tree.task == "regression" else PLAIN))


def _unit_of_numbers(nodes: Sequence[TextNode], is_known: bool) -> Notation | None:
    """The answers' unit, or None if they are classes. Whole numbers are classes unless `is_known` says otherwise."""
    found = [quantity(str(node.text)) for node in nodes if node.is_leaf]
    amounts = list(filter(None, found))
    units = {amount.notation for amount in amounts}
    if len(amounts) < len(found) or len(units) != 1:
        return None
    return units.pop() if is_known or any(amount.number % 1 for amount in amounts) else None


def number(text: str) -> float:
    """The number in an answer, whatever its unit."""
    if not (amount := quantity(text)):
        raise ModelError(f"a leaf answers {text!r}, and the other leaves answer with numbers")
    return amount.number


@lru_cache(maxsize=1024)
def statistic(caption: str, text: str, shown: str) -> Remark:
    """The remark of a statistic that is printed as `text`, perhaps in the target's unit."""
    key = STATISTICS.get(plain_key(caption))
    if key in ("mean", "sd") and (amount := quantity(text)):
        return remark(caption, f"{amount.number:f}".rstrip("0") if amount.notation != PLAIN else text, shown)
    # Only a hand-made label gives its answer under a caption.
    return remark("" if key == "class" else caption, text, shown)


def name_in(text: str) -> str:
    """A name without the quotes or the marks of direction that it was printed with."""
    if text.startswith('"') and re.fullmatch(STRING, text):
        try:
            text = json.loads(text)
        except ValueError:
            return text
    return "" if text == "“”" else text.strip("\u200e")


def with_keys(node: TextNode) -> TextNode:
    """The node with its name bare, and with the printed conditions of its branches as keys."""
    if not node.branches:
        return node._replace(text=name_in(TIE.sub("", str(node.text))))
    name = name_in(str(node.text))
    keys = _keys(name, [str(text) for text, _ in node.branches])
    return node._replace(
        text=name, branches=[(key, child) for key, (_, child) in zip(keys, node.branches, strict=True)]
    )


def _keys(name: str, texts: list[str]) -> Sequence[Key]:
    # A threshold is printed with a space after its sign, which the band "<=30" lacks.
    if texts[0][1:2] == " " and numeric_test(name, texts, whole_steps=True):
        return texts
    if texts in (["present", "missing"], ["有值", "缺失"]):
        return "is present", "is missing"
    signed = [bool(re.match("[≤≥=<>] ", OR_MISSING.sub("", text))) for text in texts]
    if signed == [True]:
        raise ModelError(f"the test on {name!r} lacks a branch; {WHOLE}")
    if len(texts) > 2 and all(signed[:-1]) and any("," in text for text in texts):
        raise ModelError(f"the ranges of {name!r} do not follow one another; {WHOLE}")
    if signed == [True, True]:
        # Whole numbers: "= 0" beside "= 1" or "≥ 1".
        steps = [sign + text[1:] for sign, text in zip("≤≥", texts, strict=True)]
        if numeric_test(name, steps, whole_steps=True):
            return steps
        raise ModelError(f"the test on {name!r} has no one threshold, or does not list its ordered categories; {WHOLE}")
    bare = [MISSING.sub("", text) for text in texts]
    keys = []
    for place, text in enumerate(bare):
        if MORE.search(text):
            raise ModelError(f"a branch of {name!r} lists only some of its categories; {WHOLE}")
        names = _categories(text, bare[1 - place] if len(bare) == 2 else None)
        keys.append((*names, None) if text != texts[place] else tuple(names))
    return keys


def _categories(text: str, sibling: str | None) -> list[Any]:
    """The categories on a branch, with `...` for any other. `sibling` is the other branch's text, if there are two."""
    negation = NEGATION.match(text)
    negated = text[negation.end() :] if negation else None
    if text in OTHERS or (negated is not None and (negated == sibling or negated.startswith('"'))):
        return [...]
    if sibling is None and not text.startswith('"'):
        return [name_in(text)] if text else []
    return [name_in(quoted or plain) for quoted, plain in MEMBER.findall(text)]
