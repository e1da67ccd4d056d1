"""What R prints for a tree of the package partykit, such as `ctree` and `as.party` give."""

import re
from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.rounding import check_digits
from treeviz.importers.handmade.printed.factors import Branch, Condition, structure
from treeviz.importers.handmade.printed.leaf_errors import summed, with_counts
from treeviz.importers.handmade.printed.pasted import only_match, read_branches, unlike
from treeviz.importers.handmade.printed.rpart import AMOUNT
from treeviz.importers.handmade.printed.shares import NOISE, as_labels, printed
from treeviz.model.origin import Origin
from treeviz.model.survival import Survival
from treeviz.model.tree import Node, Tree
from treeviz.notes import note
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of

START = re.compile(r"(?m)^[ \t]*+\[\d{1,9}\] root(?::.*+|[ \t]*+\*?[ \t]*+)$")
OPENING = re.compile(r"[ \t]*+(?:(?:\|[ \t]*+)++\[\d{1,9}\]|\[\d{1,9}\] root\b)")
LAST = re.compile(r"\([nw] = [^()]++\)$")
LINE = re.compile(r"([| \t]*+)\[(\d++)\] ?(.*)")
SIZES = re.compile(rf"\(([nw]) = ({AMOUNT})(?:, err = ({AMOUNT})(%)?)?\)")
TEST = re.compile(r"(.+?) (?:(<=|>=|<|>|in) (.*)|([<>].*))")
FOOTER = re.compile(r"Number of (inner|terminal) nodes: ++(\d{1,9})")
FORMULA = re.compile(r"Model formula:\s++([^~]{1,300}?) ~")
# What `sctest(fit)` prints for one node: its number, and tables with a column for each feature.
TESTED = re.compile(r"(?m)^[ \t]*+\$`(\d{1,9})`[ \t]*+$")
TESTS = re.compile(r"(?m)^(.*+)\n[ \t]*+statistic (.*+)\n[ \t]*+p\.value (.*+)")
# What other printouts of a party have in place of an answer.
MODELS = re.compile(r"(?m)^[ \t]*+(?:\|[ \t]*+)*+\[\d++\] .*: n = \d++ *+$")
BARE = re.compile(r"(?m)^[ \t]*+(?:\|[ \t]*+)++\[\d++\] .* \* *+$")
# A sum of squares has one decimal, which gives a standard deviation to three digits only from here on.
LEAST_ERROR = 10


class Leaf(NamedTuple):
    answer: str
    is_weighted: bool
    total: float
    # A percentage of wrong answers, a sum of squares, or nothing for a survival time.
    error: str | None
    has_classes: bool


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text holds none. Lines before and after it are passed over."""
    if not (start := only_match(START, text)):
        return None
    rest = text[start.start() :]
    if MODELS.search(rest):
        raise ModelError("its leaves hold fitted models, as those of lmtree and glmtree do, which is not supported")
    if BARE.search(rest):
        raise ModelError("its leaves have no answers; print the whole tree, or as.constparty of it")
    branches, leaves = read_branches(rest, OPENING, LAST, _parsed)
    sizes = {"inner": len(branches) - len(leaves), "terminal": len(leaves)}
    for kind, count in FOOTER.findall(rest)[:2]:
        if int(count) != sizes[kind]:
            raise ModelError(f"R says that the tree has {count} {kind} nodes, and the text has {sizes[kind]}")
    # A row with a missing value goes by surrogates that are not printed, or at random.
    nodes, features, coded = structure(branches, ", ", "abstain")
    formulas = FORMULA.findall(text[: start.start()])
    target = formulas[-1].strip("`") if formulas and re.fullmatch(r"[\w.]+|`[^`]+`", formulas[-1]) else None
    tree = Tree(
        task="regression", target=target, features=features, origin=Origin("partykit", coded=coded), nodes=nodes
    )
    first = next(iter(leaves.values()))
    if first.has_classes:
        tree = _with_classes(tree, leaves)
    elif first.error:
        tree = _with_means(tree, leaves)
    else:
        tree = _with_medians(tree, leaves)
    check_digits(tree, "partykit", "print it after options(digits=15)")
    return single(_with_tests(tree, rest))


def _parsed(lines: list[str]) -> tuple[list[Branch], dict[int, Leaf]]:
    """The branches, and the leaves by R's numbers."""
    branches: list[Branch] = []
    leaves: dict[int, Leaf] = {}
    # The position of the open split at each depth.
    above: list[int] = []
    numbers: list[int] = []
    for line in lines:
        if not (found := LINE.fullmatch(line)):
            raise unlike(line, "partykit")
        depth = found[1].count("|")
        number = int(found[2])
        if numbers and number != numbers[-1] + 1:
            raise ModelError(f"node {number} follows node {numbers[-1]}, so a line is lost or is not part of the tree")
        must_open = bool(numbers) and numbers[-1] not in leaves
        if must_open and depth < len(above):
            raise ModelError(f"node {numbers[-1]} has no branches, and its line does not end as a leaf's does")
        if depth > len(above) or bool(depth) != bool(numbers):
            raise ModelError(f"node {number} does not have the bars that its place needs")
        del above[depth:]
        text, leaf = _leaf(found[3], line)
        node = Node(0, source_id=number)
        if leaf:
            leaves[number] = leaf
            node = replace(node, weight=leaf.total) if leaf.is_weighted else replace(node, samples=leaf.total)
        branches.append(Branch(node, _condition(text, line), above[-1]) if above else Branch(node))
        numbers.append(number)
        if not leaf:
            above.append(len(branches) - 1)
    if numbers[-1] not in leaves:
        raise ModelError(f"node {numbers[-1]} has neither branches nor an answer, so the printout was cut short")
    if len({(leaf.is_weighted, leaf.has_classes, leaf.error is None) for leaf in leaves.values()}) > 1:
        raise ModelError("its leaves are not all of one kind of tree")
    return _as_lists(branches), leaves


def _leaf(text: str, line: str) -> tuple[str, Leaf | None]:
    """A line's condition, and its leaf if it is one."""
    if not LAST.search(text[-200:]):
        return text, None
    start = text.rindex("(")
    condition, colon, answer = text[:start].rstrip().rpartition(": ")
    sizes = SIZES.fullmatch(text, start)
    if not sizes or not colon or sizes[2].startswith("-") or (sizes[3] or "").startswith("-"):
        raise unlike(line, "partykit")
    is_number = re.fullmatch(AMOUNT, answer.strip()) or (answer.strip() == "Inf" and not sizes[3])
    if float(sizes[3]) > 100 if sizes[4] else not is_number:
        raise unlike(line, "partykit")
    return condition, Leaf(answer.strip(), sizes[1] == "w", printed(sizes[2]).value, sizes[3], bool(sizes[4]))


def _condition(text: str, line: str) -> Condition:
    if not (found := TEST.fullmatch(text)):
        raise unlike(line, "partykit")
    # partykit leaves out "in" before any list that starts with a sign, so "age <30, 30-40" is a list too.
    return Condition(found[1].strip("`"), found[2] or "in", found[3] or found[4] or "")


def _as_lists(branches: list[Branch]) -> list[Branch]:
    """The branches, where a factor's level such as "< 30" has been taken for a comparison."""
    factors = {own.feature for _, own, _ in branches if own and own.sign == "in"}
    return [
        Branch(node, Condition(own.feature, "in", f"{own.sign} {own.value}"), parent)
        if own and own.sign != "in" and own.feature in factors
        else Branch(node, own, parent)
        for node, own, parent in branches
    ]


def _with_classes(tree: Tree, leaves: dict[int, Leaf]) -> Tree:
    names = sorted({leaf.answer for leaf in leaves.values()})
    labels = {name: label for label, name in enumerate(names)}
    nodes = list(tree.nodes)
    for node in tree.nodes:
        if leaf := leaves.get(node.source_id or 0):
            errors = _errors(leaf)
            notes = (f"err = {leaf.error}%",) if errors is None else ()
            nodes[node.id] = replace(node, label=labels[leaf.answer], errors=errors, notes=notes)
    # A class that no leaf predicts is not printed, so two answers do not prove that there are two classes.
    counted = with_counts(nodes, len(names), has_all_classes=False)
    if not counted[0].counts:
        note(f"partykit prints each leaf's errors, and not its classes; {option('data', ...)} counts them")
    return replace(tree, task="classification", classes=as_labels(names), nodes=counted)


def _errors(leaf: Leaf) -> float | None:
    """The one number of wrong rows that gives the percentage, if there is just one."""
    share, slack = printed(leaf.error or "")
    least = max(0, ceil((share - slack) * leaf.total / 100 - NOISE))
    most = floor((share + slack) * leaf.total / 100 + NOISE)
    return float(least) if least == most and not leaf.is_weighted else None


def _with_means(tree: Tree, leaves: dict[int, Leaf]) -> Tree:
    nodes = list(summed(tree.nodes))
    pooled = outcome_of(tree).pooled
    for node in reversed(nodes):
        if leaf := leaves.get(node.source_id or 0):
            error = printed(leaf.error or "").value
            node = replace(node, value=printed(leaf.answer).value)
            if error >= LEAST_ERROR and leaf.total:
                nodes[node.id] = replace(node, variance=error / leaf.total)
            else:
                nodes[node.id] = replace(node, notes=(f"err = {leaf.error}",))
        else:
            together = pooled([nodes[child] for child in node.children])
            nodes[node.id] = replace(node, value=together.mean, variance=together.variance)
    return replace(tree, nodes=tuple(nodes))


def _with_medians(tree: Tree, leaves: dict[int, Leaf]) -> Tree:
    """A survival tree. Inf is the median of a leaf in which most rows outlast their follow-up."""
    nodes = list(summed(tree.nodes))
    for node in tree.nodes:
        if leaf := leaves.get(node.source_id or 0):
            median = None if leaf.answer == "Inf" else printed(leaf.answer).value
            nodes[node.id] = replace(node, survival=Survival(median=median))
    return replace(tree, task="survival", nodes=tuple(nodes))


def _with_tests(tree: Tree, text: str) -> Tree:
    """The tree with each split's test, if what `sctest(fit)` prints follows it."""
    _, *parts = TESTED.split(text)
    tables = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    nodes = list(tree.nodes)
    for node in tree.nodes:
        if node.split and (found := _test_of(node.split.feature, tables.get(node.source_id or 0, ""))):
            nodes[node.id] = replace(node, statistic=found[0], p_value=found[1])
    return replace(tree, nodes=tuple(nodes))


def _test_of(feature: str, text: str) -> Sequence[float] | None:
    """A feature's statistic and p-value. A wide table is printed in several parts."""
    for heading, *rows in TESTS.findall(text):
        names = heading.split()
        columns = [row.split() for row in rows]
        if feature in names and all(len(own) == len(names) for own in columns):
            cells = [own[names.index(feature)] for own in columns]
            if not all(re.fullmatch(AMOUNT, cell) for cell in cells) or not 0 <= float(cells[1]) <= 1:
                raise ModelError(f"the test of {feature!r} below the tree is not as sctest writes one")
            return [float(cell) for cell in cells]
    return None
