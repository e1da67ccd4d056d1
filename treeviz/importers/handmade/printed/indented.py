"""Trees printed with a bar for each level: by Weka, and by scikit-learn's `export_text`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.conditions import Key
from treeviz.importers.handmade.labels.nodes import TextNode, build, check_size, opened, typed_labels
from treeviz.importers.handmade.labels.remarks import remark
from treeviz.importers.handmade.printed import weka
from treeviz.model.origin import Origin
from treeviz.notes import note

EXPORT_TEXT = re.compile(r"(?m)^ *\|(-++) (?:.* <= -?(?:\d|inf)|class: |weights: \[|value: \[)")
EXPORT_LINE = re.compile(r"((?:\| ++)*+)\|-++ (.*)")
EXPORT_TEST = re.compile(r"(.*) (<=|> ) ?(\S+)")
EXPORT_LEAF = re.compile(r"(?:weights: (\[[^]]*\]) )?class: (.*)|value: \[(.*)\]")

WEKA_HEADING = re.compile(r"(?m)^(J48) (?:un)?pruned tree *\n-+$|^(REPTree|RandomTree) *\n=+$")
WEKA_TEST = re.compile(r"(.+?) ((?:!?=|[<>]=?) .*)")
WEKA_BARE = re.compile(r"\A\s*+[^|\n]{1,200} (?:!?=|[<>]=?) .*+(?:\n\|   |(?<=\d\))\n)")


class Line(NamedTuple):
    """A branch, with the leaf that it ends in unless deeper lines follow."""

    depth: int
    feature: str
    condition: str
    leaf: TextNode | None = None


def read(text: str) -> OpenedModel | None:
    if start := EXPORT_TEXT.search(text):
        return _export_text(_block(text[start.start() :]))
    if heading := WEKA_HEADING.search(text):
        return _weka(_block(text[heading.end() :]), heading[1] or heading[2])
    if WEKA_BARE.match(text) and weka.LEAF.fullmatch((lines := _block(text))[-1]):
        return _weka(lines, "REPTree" if " : " in lines[-1] else "J48")
    return None


def _block(text: str) -> list[str]:
    """The lines up to the first blank one."""
    return [line.strip() for line in re.split(r"\n[ \t]*\n", text.strip(), maxsplit=1)[0].split("\n")]


def _export_text(rows: list[str]) -> OpenedModel:
    lines: list[Line] = []
    for row in rows:
        if not (found := EXPORT_LINE.fullmatch(row)):
            if row.startswith("|"):
                raise ModelError(f"the line {row[:60]!r} is not as export_text writes one")
            break
        depth, text = found[1].count("|"), found[2]
        if leaf := _export_leaf(text):
            if not lines:
                return opened(build(typed_labels([leaf]), Origin("scikit-learn", "export_text")))
            if lines[-1].leaf or depth != lines[-1].depth + 1:
                raise ModelError(f"the leaf {text[:60]!r} is under no test")
            lines[-1] = lines[-1]._replace(leaf=leaf)
        elif test := EXPORT_TEST.fullmatch(text):
            name, sign = re.sub(r"^feature_(\d+)$", r"X[\1]", test[1]), test[2].strip()
            presence = "is present" if sign == "<=" else "is missing"
            lines.append(Line(depth, name, presence if test[3] == "inf" else f"{sign} {test[3]}"))
        else:
            raise ModelError(f"the line {row[:60]!r} is not as export_text writes one")
    note("export_text rounds thresholds, so a row close to one may go the other way in the model itself")
    written = _nodes(lines)
    means = any(node.task == "regression" for node in written)
    return opened(build(written if means else typed_labels(written), Origin("scikit-learn", "export_text")))


def _export_leaf(text: str) -> TextNode | None:
    if re.fullmatch(r"truncated branch of depth \d+", text):
        return TextNode("", truncated=True)
    if not (leaf := EXPORT_LEAF.fullmatch(text)):
        return None
    weights, label, value = leaf.groups()
    if value is not None:
        if "," in value:
            raise ModelError("its leaves have several outputs; pass the model, or export_graphviz's DOT")
        return TextNode(float(value), task="regression")
    remarks = [remark("counts", weights, f"weights: {weights}")] if weights else []
    return TextNode(label, remarks=remarks, task="classification")


def _weka(rows: list[str], learner: str) -> OpenedModel:
    if rows[0].startswith(": "):
        return single(weka.build_tree([TextNode(rows[0][2:])], learner))
    lines = []
    for row in rows:
        text = row.lstrip("| ")
        if re.search(r": ?\[S\d+\]$", text):
            raise ModelError("Weka has printed parts of it apart, as subtrees; have it print DOT, with -g")
        leaf = None
        if weka.LEAF.fullmatch(text):
            text, _, answer = text.rpartition(": " if learner == "J48" else " : ")
            leaf = TextNode(answer)
        if not (test := WEKA_TEST.fullmatch(text)):
            raise ModelError(f"the line {row[:60]!r} is not as Weka writes one")
        lines.append(Line(row[: -len(row.lstrip("| "))].count("|"), test[1], test[2], leaf))
    return single(weka.build_tree(_nodes(lines), learner))


def _nodes(lines: Iterable[Line]) -> list[TextNode]:
    written: list[TextNode] = []
    # The feature and the branches of each open node, from the root down.
    above: list[tuple[str, list[tuple[Key, int]]]] = []
    opens = True
    for line in lines:
        if line.depth > len(above) or (line.depth == len(above)) != opens:
            raise ModelError(f"the line for {line.feature!r} {line.condition[:40]} is not indented as its place needs")
        if opens:
            above.append((line.feature, []))
            written.append(TextNode(line.feature, above[-1][1]))
        del above[line.depth + 1 :]
        feature, branches = above[-1]
        if feature != line.feature:
            raise ModelError(f"the branches of one node test both {feature!r} and {line.feature!r}")
        branches.append((line.condition, len(written)))
        written += [line.leaf] if line.leaf else []
        check_size(len(written))
        opens = line.leaf is None
    if opens or any(len(node.branches) == 1 for node in written):
        raise ModelError("a test lacks a branch or a leaf, so it was cut short")
    return written
