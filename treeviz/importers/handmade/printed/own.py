"""The indented tree and the nested list that `treeviz show` prints, and the conditions on any figure's edges.

The words are listed here and not taken from the language files, since what a release has printed must stay readable.
"""

import json
import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.labels.conditions import GROUPING, Key, numeric_test
from treeviz.importers.handmade.labels.nodes import TextNode, build, check_size, opened, typed_labels
from treeviz.importers.handmade.labels.remarks import STATISTICS, Remark, plain_key, remark
from treeviz.model.origin import Origin

WHOLE = "pass the model, or what `show --as dict` prints"
HEADING = re.compile(r"\A\s*+((?:node|节点)(?:  .*)?)\n *\d+  ")
ROW = re.compile(r" *\d+  (?:\[(\d+)\] )?((?:│  |   )*+)(?:([├└])─ )?(\S.*)")
FOLD = re.compile(r"\+[\d,]+ (?:nodes?|个节点)|subtree left out|子树已省略")
TIE = re.compile(r" \(tie\)$|（(?:票数相同|平局)）$")
RULES = re.compile(r"\s*(?:Node \d+: (?:IF|ALWAYS) |节点 \d+：(?:如果|总是) )")
STRING = r'"(?:[^"\\]++|\\.)*+"'
LIST = re.compile(rf"\s*+(?:{STRING}|[^(){{}},\"\n]++)\(\{{")
LIST_NAME = re.compile(rf"{STRING}|[^(){{}},\"]++")
LIST_BRANCH = re.compile(rf"\{{((?:{STRING}|[^{{}}\"]++)*+)\}}")
MEMBER = re.compile(rf"(?:({STRING})|(.+?))(?:, |、|$)")
MISSING = re.compile(r"(?:^(?:missing|缺失)| or missing| 或缺失)$")
OTHER = re.compile(r"other|all others|其他|其余各项")


def read(text: str) -> OpenedModel | None:
    if heading := HEADING.match(text):
        return _indented(heading[1], text[heading.end(1) + 1 :].split("\n"))
    if RULES.match(text):
        raise ModelError(f"rules merge the conditions on each feature, so they do not give the tree back; {WHOLE}")
    if LIST.match(text) and text.rstrip().endswith(")"):
        return built(_nested_list(text.strip()))
    return None


def built(written: Sequence[TextNode], target: str | None = None) -> OpenedModel:
    """The tree of nodes whose branches are as treeviz words them."""
    nodes = []
    for node in written:
        keys = _keys(str(node.text), [str(text) for text, _ in node.branches])
        branches = [(key, child) for key, (_, child) in zip(keys, node.branches, strict=True)]
        nodes.append(node._replace(text=node.text if branches else TIE.sub("", str(node.text)), branches=branches))
    kinds = {one.key for node in nodes for one in node.remarks}
    leaves = [node for node in nodes if not node.branches and not node.truncated]
    if "counts" not in kinds:
        nodes = [n if n.branches else n._replace(text=GROUPING.sub("", str(n.text))) for n in nodes]
    if kinds & {"counts", "mean", "sd"} and leaves:
        nodes = [node._replace(task="classification" if "counts" in kinds else "regression") for node in nodes]
    return opened(replace(build(typed_labels(nodes), Origin("treeviz"), whole_steps=True), target=target))


def _keys(name: str, texts: list[str]) -> Sequence[Key]:
    # A threshold is printed with a space after its sign, which the band "<=30" lacks.
    if not texts or (texts[0][1:2] == " " and numeric_test(name, texts, whole_steps=True)):
        return texts
    if texts in (["present", "missing"], ["有值", "缺失"]):
        return "is present", "is missing"
    bare = [MISSING.sub("", text) for text in texts]
    if len(texts) == 2 and all(re.match("[≤≥=<>] ", text) for text in bare):
        # Whole numbers: "= 0" beside "= 1" or "≥ 1".
        steps = [sign + text[1:] for sign, text in zip("≤≥", texts, strict=True)]
        if numeric_test(name, steps, whole_steps=True):
            return steps
        raise ModelError(f"the test on {name!r} does not list its ordered categories; {WHOLE}")
    keys = []
    for place, text in enumerate(bare):
        names: list[Any]
        negated = {f"{word} {other}" for word in ("not", "非", "≠") for other in bare[:place] + bare[place + 1 :][:1]}
        if len(texts) == 2 and (text in negated or OTHER.fullmatch(text)):
            names = [...]
        elif len(texts) == 2 or text.startswith('"'):
            names = [json.loads(quoted) if quoted else plain for quoted, plain in MEMBER.findall(text)]
        else:
            names = [text] if text else []
        if names[1:] and re.fullmatch(r"\+\d+ more|另 \d+ 项", str(names[-1])):
            raise ModelError(f"a branch of {name!r} lists only some of its categories; {WHOLE}")
        keys.append((*names, None) if text != texts[place] else tuple(names))
    return keys


def _nested_list(text: str) -> list[TextNode]:
    written: list[TextNode] = []
    above: list[list[tuple[Key, int]]] = []
    position = 0
    while True:
        if above and (branch := LIST_BRANCH.match(text, position)):
            above[-1].append((branch[1], len(written)))
            position = branch.end()
        elif above:
            break
        if not (name := LIST_NAME.match(text, position)):
            break
        branches: list[tuple[Key, int]] = []
        written.append(TextNode(json.loads(name[0]) if name[0].startswith('"') else name[0], branches))
        check_size(len(written))
        position = name.end()
        if text.startswith("(", position):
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


def _indented(heading: str, rows: list[str]) -> OpenedModel:
    columns = _cells(heading)[1:]
    target = columns.pop(0)[0].removeprefix("→ ") if columns and columns[0][0].startswith("→ ") else None
    written: list[TextNode] = []
    above: list[list[tuple[Key, int]]] = []
    asking = []
    for row in rows:
        if not row.strip():
            break
        if not (found := ROW.fullmatch(row.rstrip())):
            raise ModelError(f"the line {row[:60]!r} is not as `treeviz show` prints one")
        restart, rails, corner, rest = found.groups()
        depth = int(restart or 0) + len(rails) // 3 + bool(corner)
        if depth > len(above) or (written and not depth):
            raise ModelError(f"the line {row[:60]!r} is under no test")
        (text, _), *cells = _cells(rest, _width(row[: found.start(4)]))
        text, notes = _without_notes(text)
        is_cut = any(map(FOLD.fullmatch, notes))
        asks = text.endswith(("?", "？")) and not text.startswith("→ ") and (not depth or ": " in text)
        branch, _, title = text[:-1].rpartition(": ") if asks and depth else ("", "", text[:-1])
        if not asks:
            branch, _, title = text.rpartition("→ ")
        del above[depth:]
        if depth:
            above[-1].append((branch.rstrip(), len(written)))
        remarks, branches = _remarks(columns, cells), list[tuple[Key, int]]()
        remarks += [Remark("", None, note) for note in notes if not FOLD.fullmatch(note)]
        if asks and is_cut:
            remarks.insert(0, Remark("", None, f"{title}?"))
        elif asks:
            above.append(branches)
            asking.append(branches)
        written.append(TextNode(title, branches, remarks, truncated=is_cut))
        check_size(len(written))
    if not all(asking) or any("├" in row for row in rows[len(written) - 1 : len(written)]):
        raise ModelError("a test lacks a branch, so it was cut short")
    return built(written, target)


def _without_notes(text: str) -> tuple[str, list[str]]:
    """A line, and the notes that follow it in brackets."""
    ends = [len(text)]
    while text.endswith("]", 0, ends[-1]) and (start := text.rfind(" [", 0, ends[-1])) > 0 and text[start - 1] != "→":
        ends.append(start)
    return text[: ends[-1]], [text[start + 2 : end - 1] for start, end in pairwise(reversed(ends))]


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(one) else 2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in text
    )


def _cells(line: str, start: int = 0) -> list[tuple[str, int]]:
    """The texts that two spaces part, each with the terminal column at which it ends."""
    cells, end = [], 0
    for found in re.finditer(r"\S++(?: \S++)*+", line):
        start += _width(line[end : found.end()])
        cells.append((found[0], start))
        end = found.end()
    return cells


def _remarks(columns: list[tuple[str, int]], cells: list[tuple[str, int]]) -> list[Remark]:
    """Numbers are flush right under their captions. A caption that is no statistic's is a class."""
    captions = {end: caption for caption, end in columns}
    remarks, counts = [], {}
    for text, end in cells:
        caption = captions.get(end, "counts")
        if _is_statistic(caption):
            remarks.append(remark(caption, text, text if caption == "counts" else f"{caption} = {text}"))
        else:
            counts[caption] = GROUPING.sub("", text).partition(" (")[0]
    shown = ", ".join(f"{name}: {count}" for name, count in counts.items())
    return [*remarks, remark("counts", counts, shown)] if counts else remarks


def _is_statistic(caption: str) -> bool:
    # Not the short captions of hand-made trees, such as n, which may be classes here.
    others = ("median", "loss gain", "hessian sum", "fall in Gini", "中位数", "损失增益", "二阶导数和", "基尼值下降量")
    if caption in ("constrained value", "prediction", "约束值", "预测值"):
        return True
    return caption in others or (plain_key(caption) in STATISTICS and (len(caption) > 3 or not caption.isascii()))
