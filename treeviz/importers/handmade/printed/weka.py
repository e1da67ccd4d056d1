"""Weka's trees, whether it printed them as text or as DOT. C4.5 prints its leaves in the same way."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.finishing import without_sharing
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.conditions import NUMBER
from treeviz.importers.handmade.labels.nodes import TextNode, build
from treeviz.importers.handmade.printed.barred import Line, block, linked, refuse_strays
from treeviz.model.counts import added
from treeviz.model.origin import Origin
from treeviz.model.tree import Node, Tree

AMOUNT = r"\d{1,18}(?:\.\d+)?(?:[eE][-+]?\d\d?)?"
# "yes (7.95/0.95)": the class, its weight and its errors. REPTree adds the same for the rows it pruned with.
LEAF = re.compile(rf"(.*) \(({AMOUNT})(?:/(-?{AMOUNT}|NaN))?\)(?: \[({AMOUNT})/(-?{AMOUNT}|NaN)\])?", re.DOTALL)
HEADING = re.compile(r"(?m)^ *+(?:(J48) (?:un)?pruned tree *+\n *+-++|(REPTree|RandomTree) *+\n *+=++) *+$")
TEST = re.compile(r"(.+?) ((?:!?=|[<>]=?) .*)")
BARE = re.compile(r"\A\s*+[^|\n]{1,200} (?:!?=|[<>]=?) .*+(?:\n *+\|   |(?<=\d[)\]])\n)")
STRAY = re.compile(r"\|   |.{1,200} (?:!?=|[<>]=?) .*: .* \([\d./]+\)(?: \[.*\])?$")
SIZE = re.compile(r"(?m)^ *+Size of the tree ?:\s*+(\d{1,9}) *$")
# A row of the confusion matrix, which has one for each class.
CONFUSION = re.compile(r"(?m)^[ \d.]++\| ++[a-z]++ = (.*)$")


class Sizes(NamedTuple):
    """The weight of a leaf's rows, and of those that it gets wrong."""

    total: float
    errors: float


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text holds none that Weka printed. The rest of Weka's report is passed over."""
    headings = list(HEADING.finditer(text))
    if len(headings) > 1:
        raise ModelError(f"it holds {len(headings):,} trees; give each a file of its own")
    if not headings and not BARE.match(text):
        return None
    rows, rest = block(text[headings[0].end() :] if headings else text)
    if headings:
        learner = headings[0][1] or headings[0][2]
    elif LEAF.fullmatch(rows[-1]):
        learner = "REPTree" if " : " in rows[-1] else "J48"
    else:
        return None
    refuse_strays(rest, STRAY)
    is_leaf = len(rows) == 1 and rows[0].startswith(": ")
    written = [TextNode(rows[0][2:])] if is_leaf else linked(_line(row, learner) for row in rows)
    if (size := SIZE.search(rest)) and int(size[1]) != len(written):
        raise ModelError(f"Weka says that the tree has {size[1]} nodes, and the text has {len(written)}")
    return single(build_tree(written, learner, class_count=len(set(CONFUSION.findall(rest)))))


def _line(row: str, learner: str) -> Line:
    text = row.lstrip("| ")
    depth = row[: len(row) - len(text)].count("|")
    leaf = None
    if LEAF.fullmatch(text):
        branch, colon, answer = text.rpartition(": " if learner == "J48" else " : ")
        if colon:
            text = branch
            leaf = TextNode(answer)
    if not (test := TEST.fullmatch(text)):
        raise ModelError(f"the line {row[:60]!r} is not as Weka writes one")
    return Line(depth, test[1], test[2], leaf)


def build_tree(printed: Sequence[TextNode], learner: str, has_estimates: bool = False, class_count: int = 0) -> Tree:
    """The tree whose leaves read such as `yes (8.0/1.0)`. It has class counts only if no leaf has errors.

    With `has_estimates`, the errors are those that pruning expects, and become notes. `class_count` is the number of
    the table's classes, if that is known.
    """
    written = list(printed)
    sizes = {}
    for index, node in enumerate(printed):
        if node.is_leaf:
            if not (leaf := LEAF.fullmatch(str(node.text))):
                raise ModelError(f"the leaf {str(node.text)[:60]!r} is not as {learner} writes one")
            text, *numbers = leaf.groups("0")
            grown, wrong, held, held_wrong = (0.0 if number == "NaN" else float(number) for number in numbers)
            sizes[index] = Sizes(round(grown + held, 6), round(wrong + held_wrong, 6))
            written[index] = TextNode(text)
    if learner in ("REPTree", "RandomTree") and _are_means([str(written[index].text) for index in sizes], sizes):
        written = [own._replace(text=float(own.text), task="regression") if own.is_leaf else own for own in written]
    tree = build(written, Origin("C4.5") if learner == "C4.5" else Origin("Weka", learner))
    nodes = _with_samples(tree, sizes)
    if has_estimates:
        nodes = [_with_estimate(node, sizes) for node in nodes]
    elif tree.task == "classification":
        nodes = _with_errors(nodes, sizes, len(tree.classes), max(class_count, len(tree.classes)))
    # J48 numbers its nodes in preorder too.
    tree = replace(tree, nodes=tuple(replace(node, source_id=node.id) for node in nodes))
    # A shared row is answered by the leaves' class shares, which errors alone may not give.
    has_hidden_shares = any(
        sizes[node.source_id].errors and not node.proba for node in nodes if node.source_id in sizes
    )
    return without_sharing(tree) if tree.classes and has_hidden_shares else tree


def _are_means(answers: Sequence[str], sizes: dict[int, Sizes]) -> bool:
    """Whole numbers are classes, unless a leaf has more errors than rows, and so they are squared errors."""
    if not all(re.fullmatch(NUMBER, answer) for answer in answers):
        return False
    return any(float(answer) % 1 for answer in answers) or any(own.errors > own.total for own in sizes.values())


def _with_samples(tree: Tree, sizes: dict[int, Sizes]) -> list[Node]:
    nodes = list(tree.nodes)
    spans = tree.sizes()
    for node in reversed(tree.nodes):
        parts = [nodes[child].samples for child in node.children]
        if node.source_id in sizes:
            nodes[node.id] = replace(node, samples=sizes[node.source_id].total)
        elif parts and None not in parts:
            total = round(sum(filter(None, parts)), 6)
            # Leaves are printed to two decimals, so whole rows add up to a hair more or less.
            rounding = min(0.005 * (spans[node.id] - 1), 0.04)
            nodes[node.id] = replace(node, samples=round(total) if abs(total - round(total)) <= rounding else total)
    return nodes


def _with_estimate(node: Node, sizes: dict[int, Sizes]) -> Node:
    if node.source_id not in sizes or not sizes[node.source_id].errors:
        return node
    return replace(node, notes=(f"estimated errors = {sizes[node.source_id].errors:g}",))


def _with_errors(nodes: list[Node], sizes: dict[int, Sizes], answered: int, classes: int) -> list[Node]:
    """The nodes with what the leaves' errors tell of their classes. Leaves give `answered` of all the `classes`."""
    is_pure = not any(own.errors for own in sizes.values()) and nodes[0].samples is not None
    for node in reversed(nodes):
        if node.source_id in sizes:
            total, errors = sizes[node.source_id]
            certain = tuple(float(label == node.label) for label in range(answered))
            if is_pure:
                # An empty leaf still names a class.
                node = replace(node, counts=tuple(total * own for own in certain), proba=None if total else certain)
            elif answered == classes == 2 and 0 < errors <= total:
                # A row with a missing value is answered by these shares, and not by the leaves' classes alone.
                shares = tuple(1 - errors / total if own else errors / total for own in certain)
                node = replace(node, errors=errors, proba=shares)
            else:
                node = replace(node, errors=errors)
        elif is_pure:
            totals = added(nodes[child].counts for child in node.children) or ()
            counts = tuple(round(total, 6) for total in totals)
            node = replace(node, counts=counts, label=counts.index(max(counts)))
        nodes[node.id] = node
    return nodes
