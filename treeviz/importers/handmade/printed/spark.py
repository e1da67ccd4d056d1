"""What `toDebugString` gives for Spark's trees and ensembles. `If` and `Else` pair up, so indents are not needed."""

import re
from collections.abc import Sequence
from math import isfinite
from typing import Literal, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import number, numbers
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import OpenedModel, class_numbers, member_of, numbered, text_of
from treeviz.importers.handmade.labels.nodes import check_size
from treeviz.importers.handmade.printed.pasted import only_match, unlike
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Feature, Node, Tree

LIBRARY = "Spark MLlib"
KINDS = r"(?:DecisionTree|RandomForest|GBT)(?:Classification|Regression)Model|(?:DecisionTree|TreeEnsemble)Model"
HEADING = re.compile(
    rf"\b({KINDS})(?::| \(uid| classifier| regressor)[^\n]{{0,300}}+(?=\s++(?:If \(|Predict: |Tree 0))"
)
BARE = re.compile(r"(?m)^[ \t]*+If \(.*\)[ \t]*+\n\s*+(?:If \(|Predict: )")
START = re.compile(rf"{BARE.pattern}|\b(?:{KINDS})\b[^\n]{{0,300}}?(?:\s|\\n)++(?:If \(|Predict: |Tree 0)")
OPENING = re.compile(r"If \(|Else \(|Predict: |Tree \d")
MEMBER = re.compile(r"Tree (\d{1,9})(?: \(weight (\S+)\))?:")
TEST = re.compile(r"(If|Else) \((.{1,1000}?) (<=|>|in|not in) ?(\{[^{}]*+\}|[^\s{}]+)\)")
POSITION = re.compile(r"feature (\d{1,9})")
OPPOSITE = {"<=": ">", "in": "not in"}
Task = Literal["classification", "regression", "score"]


class Printed(NamedTuple):
    """One tree, whose leaves hold what Spark prints after `Predict`."""

    nodes: list[Node]
    weight: float | None


def read(text: str) -> OpenedModel | None:
    """The model, or None if the text holds none. Lines before and after it are passed over."""
    if not START.search(text):
        return None
    if not BARE.search(text):
        # A notebook shows a string that was not printed on one line, in quotes.
        text = re.sub(r"(?m)\\n['\"]?$|\\n", "\n", text)
    heading = only_match(HEADING, text)
    kind = heading[1] if heading else None
    facts = heading[0] if heading else ""
    trees = _trees(_lines(text[heading.end() :] if heading else text))
    _check_size(facts, trees)
    values = [node.value for tree in trees for node in tree.nodes if node.value is not None]
    are_classes = all(value >= 0 and value.is_integer() for value in values)
    classifies = bool(re.search("Classification|classifier", facts)) if heading else are_classes
    is_boosted = facts.startswith("GBT") or (classifies and not are_classes and len(trees) > 1)
    task: Task = "classification" if classifies else "regression"
    if is_boosted:
        task = "score"
    if task == "classification" and not are_classes:
        raise ModelError("it is a classifier, and a leaf predicts a number that is no class")
    count = 2 if is_boosted else _stated(facts, "numClasses") or max(2, int(max(values)) + 1)
    classes = class_numbers(count) if classifies else ()
    width = _stated(facts, "numFeatures")
    names, features = _features(trees, width)
    # Under this name, a table may have more columns than the last one that is tested.
    model = "toDebugString" if width is None else kind

    def read_member(index: int, output: int) -> Tree:
        nodes, weight = trees[index]
        member = Member(index, len(trees)) if len(trees) > 1 or weight is not None else None
        if is_boosted:
            member = member_of(index, len(trees), classes)
        scale = weight if is_boosted and weight is not None else 1.0
        made = tuple(_finished(node, names, task, scale) for node in nodes)
        return Tree(
            task=task, classes=classes, features=features, origin=Origin(LIBRARY, model, None, member), nodes=made
        )

    opened = OpenedModel(read_member, len(trees), all_features=width is not None)
    if len(trees) == 1 and trees[0].weight is None:
        return opened
    return opened._replace(combine=lambda _: _combination(kind, len(trees), task, classifies))


def _combination(kind: str | None, count: int, task: Task, classifies: bool) -> Combination:
    how = Combination(in_turn(count), "mean", importance="splits")
    if kind and kind.startswith("GBT"):
        how = how._replace(rule="sum", base=(0.0,))
        return how._replace(link="logistic", scale=2.0) if classifies else how
    if kind == "RandomForestRegressionModel":
        return how
    if kind == "TreeEnsembleModel" and task == "classification":
        return how._replace(rule="vote")
    lacking = "class counts" if kind == "RandomForestClassificationModel" else "rule that joins the trees"
    return how._replace(obstacle=f"the {lacking}, which Spark saves in a folder and does not print")


def _stated(facts: str, name: str) -> int | None:
    found = re.search(rf"{name}=(\d{{1,9}})", facts)
    return int(found[1]) if found else None


def _check_size(facts: str, trees: Sequence[Printed]) -> None:
    sizes = {"nodes": sum(len(tree.nodes) for tree in trees), "trees": len(trees)}
    for what, size in sizes.items():
        found = re.search(rf"num{what.title()}=(\d{{1,9}})|with (\d{{1,9}}) {what}", facts)
        if found and int(found[1] or found[2]) != size:
            raise ModelError(f"Spark says that it has {found[1] or found[2]} {what}, and the text has {size}")


def _lines(text: str) -> list[str]:
    """The model's lines, with each long set of categories on one."""
    pieces: list[list[str]] = []
    stray = None
    for line in filter(None, map(str.strip, text.split("\n"))):
        if OPENING.match(line):
            if stray:
                raise unlike(stray, "Spark")
            pieces.append([line])
        elif pieces and pieces[-1][0].startswith(("If", "Else")) and not pieces[-1][-1].endswith(")"):
            pieces[-1].append(line)
        elif pieces:
            stray = stray or line
    return ["".join(own) for own in pieces]


def _trees(lines: Sequence[str]) -> list[Printed]:
    check_size(len(lines) * 2 // 3)
    starts = [at for at, line in enumerate(lines) if line.startswith("Tree")]
    if not starts:
        return [Printed(_nodes(lines), None)]
    trees = []
    for index, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=True)):
        if starts[0] or not (found := MEMBER.fullmatch(lines[start])) or int(found[1]) != index:
            raise ModelError(f"the line {lines[start][:60]!r} is not where tree {index} should start")
        trees.append(Printed(_nodes(lines[start + 1 : end]), _finite(found[2]) if found[2] else None))
    return trees


def _finite(text: str) -> float:
    if not isfinite(value := number(text, float)):
        raise ModelError(f"{text[:40]!r} stands where a finite number is needed")
    return value


def _nodes(lines: Sequence[str]) -> list[Node]:
    """One tree's nodes, in preorder."""
    nodes: list[Node] = []
    # Each split that still awaits its `Else`, with what that must say.
    waiting: list[tuple[int, tuple[str, ...]]] = []
    needs_node = True
    for line in lines:
        test = TEST.fullmatch(line)
        if not needs_node:
            if not waiting:
                raise ModelError(f"the line {line[:60]!r} comes after the end of a tree; keep one model in a file")
            parent, expected = waiting.pop()
            if not test or test.groups() != expected:
                raise ModelError(f"the line {line[:60]!r} is not the Else of the If that is open, so a line is lost")
            nodes[parent] = replace(nodes[parent], children=(parent + 1, len(nodes)))
            needs_node = True
        elif line.startswith("Predict: "):
            nodes.append(Node(len(nodes), value=_finite(line.removeprefix("Predict: "))))
            needs_node = False
        elif test and test[1] == "If" and test[3] in OPPOSITE:
            waiting.append((len(nodes), ("Else", test[2], OPPOSITE[test[3]], test[4])))
            nodes.append(Node(len(nodes), _split(*test.groups()[1:])))
        else:
            raise unlike(line, "Spark")
    if needs_node or waiting:
        raise ModelError("a test lacks a branch, so the text was cut short; print all of toDebugString")
    return nodes


def _split(name: str, sign: str, value: str) -> Threshold | Categories:
    if sign == "<=":
        # NaN is not below any threshold.
        threshold = _finite(value)
        return Threshold(name, threshold, missing=1, shown=without_noise(threshold))
    codes = tuple(map(text_of, numbers(value.strip("{}").split(","), float)))
    return Categories(name, (codes, ()), missing=1, other=1)


def _features(trees: Sequence[Printed], count: int | None) -> tuple[dict[str, str], tuple[Feature, ...]]:
    """Each tested feature's name by what is printed for it, and all the features. People paste in their own names."""
    splits = [node.split for tree in trees for node in tree.nodes if node.split]
    names = {split.feature: split.feature for split in splits}
    listed = list(names)
    places = {name: int(found[1]) for name in names if (found := POSITION.fullmatch(name))}
    if len(places) == len(names):
        needed = max(places.values(), default=-1) + 1
        if count is not None and needed > count:
            raise ModelError(f"it tests feature {needed - 1}, and says that it has {count}")
        listed = numbered(needed if count is None else count)
        names = {name: listed[place] for name, place in places.items()}
    codes: dict[str, set[str]] = {}
    for split in splits:
        if isinstance(split, Categories):
            codes.setdefault(names[split.feature], set()).update(split.groups[0])
    features = (
        Feature(name, "categorical", tuple(sorted(codes[name], key=float)))
        if name in codes
        else Feature(name, "numeric")
        for name in listed
    )
    return names, tuple(features)


def _finished(node: Node, names: dict[str, str], task: Task, scale: float) -> Node:
    if node.split:
        return replace(node, split=replace(node.split, feature=names[node.split.feature]))
    assert node.value is not None
    if task == "classification":
        return replace(node, value=None, label=int(node.value))
    return replace(node, value=node.value * scale)
