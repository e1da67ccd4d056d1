"""What R prints for a tree of the package rpart, or of the package tree, whose lines are nearly the same."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.rounding import check_digits
from treeviz.importers.handmade.printed.factors import Branch, Condition, structure
from treeviz.importers.handmade.printed.pasted import only_match, read_branches, unlike
from treeviz.importers.handmade.printed.shares import (
    NOISE,
    Printed,
    as_labels,
    class_places,
    named_classes,
    printed,
    whole_counts,
)
from treeviz.model.counts import added
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories
from treeviz.model.tree import Node, Tree
from treeviz.notes import note, warn
from treeviz.options.spelling import option

AMOUNT = r"-?\d{1,40}+(?:\.\d{0,40}+)?+(?:e[-+]?\d{1,3})?"
START = re.compile(r"(?m)^[ \t]*+1\)[ \t]++root[ \t]++\d")
OPENING = re.compile(r"[ \t]*+\d{1,10}\)[ \t]++[^\s*]")
LAST = re.compile(r"[\d)]\s*\*$")
NUMBERED = re.compile(r"(\d++)\)\s++(.*)")
SIZES = re.compile(rf"\s(\d{{1,15}})\s++({AMOUNT})\s++(?=\S)")
COMPARISON = re.compile(rf"(.*?\S) ?(<|>=|>) ?({AMOUNT})")
# rpart writes "region=a,b", and tree "region: a,b".
LEVELS = {"rpart": re.compile(r"([^=]++)=(.*)"), "tree": re.compile(r"(.+?): (.*)")}
# With this many classes rpart gives each share two significant digits.
MANY_CLASSES = 5
LONGEST_TEST = 1_000


class Row(NamedTuple):
    """One line. The children of node 3 are 6 and 7."""

    number: int
    condition: str
    rows: int
    loss: str
    answer: str
    shares: Sequence[str]
    is_leaf: bool


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text holds none. Lines before and after it are passed over."""
    if not (start := only_match(START, text)):
        return None
    rows, branches, program = read_branches(text[start.start() :], OPENING, LAST, _parsed)
    # tree answers for a row at the split that it has no value for. rpart asks its surrogates, which it does not print.
    nodes, features, coded = structure(branches, ",", "answer" if program == "tree" else "abstain", True)
    if program == "tree":
        nodes = tuple(map(_without_answer_for_other_levels, nodes))
    by_number = {row.number: row for row in rows}
    rows = [by_number[node.source_id or 0] for node in nodes]
    tree = Tree(task="regression", features=features, origin=Origin(program, coded=coded), nodes=nodes)
    tree = _with_classes(tree, rows) if rows[0].shares else _with_numbers(tree, rows)
    check_digits(tree, program, "print it with digits=15")
    return single(holding_only_routed_rows(tree))


def _parsed(lines: list[str]) -> tuple[list[Row], list[Branch], str]:
    rows = list(map(_row, lines))
    comparisons = _comparisons(rows)
    program = _program(rows, comparisons)
    position: dict[int, int] = {}
    branches: list[Branch] = []
    for row, line in zip(rows, lines, strict=True):
        if row.number in position or bool(row.shares) != bool(rows[0].shares):
            raise unlike(line, program)
        branch = Branch(Node(0, samples=row.rows, source_id=row.number))
        if position:
            parent = position.get(row.number // 2)
            if parent is None or rows[parent].is_leaf:
                raise ModelError(f"node {row.number} is below no split, so a line is lost or is not part of the tree")
            branch = Branch(branch.node, comparisons.get(row.number) or _levels(row, program, line), parent)
        position[row.number] = len(branches)
        branches.append(branch)
    for row in rows:
        below = [rows[position[child]].rows for child in (2 * row.number, 2 * row.number + 1) if child in position]
        if not row.is_leaf and len(below) < 2:
            raise ModelError(f"node {row.number} lacks a branch or its *, so the printout was cut short")
        if sum(below) > row.rows:
            raise ModelError(f"node {row.number} has {row.rows:,} rows, and its branches have {sum(below):,}")
    return rows, branches, program


def _row(line: str) -> Row:
    is_leaf = line.endswith("*")
    if not (numbered := NUMBERED.fullmatch(line.removesuffix("*").rstrip())):
        raise unlike(line, "rpart")
    text = numbered[2]
    shares: list[str] = []
    if text.endswith(")"):
        text, _, listed = text[:-1].rpartition("(")
        shares = listed.split()
        if len(shares) < 2 or not all(re.fullmatch(AMOUNT, share) and 0 <= float(share) <= 1 for share in shares):
            raise unlike(line, "rpart")
        if abs(sum(map(float, shares)) - 1) > 0.1:
            raise unlike(line, "rpart")
    text = text.rstrip()
    # The answer is the shortest end of the line that follows two numbers, since a level may end in a number too.
    spaces = (space.start() for space in reversed(list(re.finditer(r"\s(?=\d)", text))))
    sizes = next((found for at in spaces if (found := SIZES.match(text, at))), None)
    if not sizes or not int(sizes[1]) or float(sizes[2]) < 0:
        raise unlike(line, "rpart")
    answer = text[sizes.end() :]
    if not shares and not re.fullmatch(AMOUNT, answer):
        raise unlike(line, "rpart")
    return Row(int(numbered[1]), text[: sizes.start()].rstrip(), int(sizes[1]), sizes[2], answer, shares, is_leaf)


def _comparisons(rows: Sequence[Row]) -> dict[int, Condition]:
    """The condition of each node that is one side of a threshold. It takes both sides to tell that from a level."""
    matches = {row.number: COMPARISON.fullmatch(row.condition) for row in rows if len(row.condition) < LONGEST_TEST}
    return {
        number: Condition(own[1].strip("`"), own[2], own[3])
        for number, own in matches.items()
        if own and (other := matches.get(number ^ 1)) and own[1] == other[1] and not own[1].endswith(("=", ":"))
    }


def _program(rows: Sequence[Row], comparisons: Mapping[int, Condition]) -> str:
    if comparisons:
        return "tree" if any(own.sign == ">" for own in comparisons.values()) else "rpart"
    return "tree" if rows[1:] and all(re.match(r"[^=]+?: ", row.condition) for row in rows[1:]) else "rpart"


def _levels(row: Row, program: str, line: str) -> Condition:
    if not (found := LEVELS[program].fullmatch(row.condition)) or found[1].endswith(">"):
        raise ModelError(f"the line {line[:60]!r} lacks its other branch, or is not as {program} writes one")
    return Condition(found[1].strip("`"), "in", found[2])


def _without_answer_for_other_levels(node: Node) -> Node:
    if not isinstance(node.split, Categories):
        return node
    return replace(node, split=replace(node.split, other_stop="abstain"))


def _with_classes(tree: Tree, rows: Sequence[Row]) -> Tree:
    assert tree.origin
    size = len(rows[0].shares)
    is_rpart = tree.origin.library == "rpart"
    digits = 2 if is_rpart and size >= MANY_CLASSES else None
    shares = [[printed(share, digits) for share in row.shares] for row in rows]
    places = class_places([row.answer for row in rows], [[share.value for share in own] for own in shares])
    if places is None:
        warn("its answers are not its largest shares, as with costs, so the shares have no names and are left out")
        places = {answer: place for place, answer in enumerate(sorted({row.answer for row in rows}))}
        nodes = tuple(replace(node, label=places[row.answer]) for node, row in zip(tree.nodes, rows, strict=True))
        return replace(tree, task="classification", classes=as_labels(list(places)), nodes=nodes)
    labels = [places[row.answer] for row in rows]
    losses = [
        _errors(row, own[label]) if is_rpart else None for row, own, label in zip(rows, shares, labels, strict=True)
    ]
    counts = _counts(tree, rows, shares, labels, losses)
    if not counts:
        why = "its shares have too few digits, or come from weights or priors"
        note(f"the printout does not give the count of each class, since {why}; {option('data', ...)} counts them")
    has_errors = not counts and None not in losses
    made = []
    for node, own, label, loss in zip(tree.nodes, shares, labels, losses, strict=True):
        if counts:
            made.append(replace(node, label=label, counts=counts[node.id]))
        else:
            total = sum(share.value for share in own)
            proba = tuple(share.value / total for share in own)
            made.append(replace(node, label=label, proba=proba, errors=loss if has_errors else None))
    classes = named_classes(places, size)
    if unnamed := [name for name in classes if str(name).startswith("class ") and name not in places]:
        note(f"no node predicts {listing(unnamed)}, so R prints no name; give all with {option('class_names', ...)}")
    return replace(tree, task="classification", classes=classes, nodes=tuple(made))


def _errors(row: Row, share: Printed) -> int | None:
    """The rows that a node gets wrong, if its loss is just their number."""
    loss = printed(row.loss).value
    agrees = abs(row.rows - loss - share.value * row.rows) <= share.slack * row.rows + NOISE
    return int(loss) if agrees and loss.is_integer() else None


def _counts(
    tree: Tree,
    rows: Sequence[Row],
    shares: Sequence[Sequence[Printed]],
    labels: Sequence[int],
    losses: Sequence[int | None],
) -> dict[int, tuple[float, ...]]:
    """Each node's class counts, if whole rows explain all the shares. Otherwise none."""
    counts: dict[int, tuple[float, ...]] = {}
    for node in reversed(tree.nodes):
        total, own, loss = rows[node.id].rows, shares[node.id], losses[node.id]
        if node.children and sum(rows[child].rows for child in node.children) == total:
            summed = tuple(added(counts[child] for child in node.children) or ())
            # Weights may give leaves whose shares pass for those of whole rows, but then the splits do not.
            gaps = (abs(count / total - share.value) - share.slack for count, share in zip(summed, own, strict=True))
            if max(gaps) > NOISE:
                return {}
            counts[node.id] = summed
        elif found := whole_counts(own, total, None if loss is None else (labels[node.id], total - loss)):
            counts[node.id] = tuple(map(float, found))
        else:
            return {}
    return counts


def _with_numbers(tree: Tree, rows: Sequence[Row]) -> Tree:
    """Means and their variance; or rates, hazards or weighted means, which rpart prints under the same heading."""
    answers = _column([row.answer for row in rows])
    losses = _column([row.loss for row in rows])
    splits = (node for node in tree.nodes if node.children)
    if all(_adds_up(node, rows, answers, losses) for node in splits):
        nodes = (
            replace(node, value=answer.value, variance=loss.value / row.rows)
            for node, row, answer, loss in zip(tree.nodes, rows, answers, losses, strict=True)
        )
        return replace(tree, nodes=tuple(nodes))
    if answers[0].value == 1:
        hazards = (
            replace(node, value=answer.value, impurity=loss.value / row.rows)
            for node, row, answer, loss in zip(tree.nodes, rows, answers, losses, strict=True)
        )
        return as_survival(replace(tree, nodes=tuple(hazards)))
    note("its values are rates or weighted means, and rpart does not print which; only the leaves show them")
    nodes = (
        replace(node, value=answer.value, notes=(f"deviance = {loss.value:g}",))
        if not node.children or (node.split and node.split.missing_stop == "answer")
        else replace(node, notes=(f"deviance = {loss.value:g}",))
        for node, answer, loss in zip(tree.nodes, answers, losses, strict=True)
    )
    return replace(tree, nodes=tuple(nodes))


def as_survival(tree: Tree) -> Tree:
    """For a tree of rates whose root has 1: rpart scales survival times so that the hazard of all rows is that."""
    note("its root predicts exactly 1, so it is read as a survival tree, whose values are relative hazards")
    return replace(tree, task="survival")


def _column(texts: Sequence[str]) -> list[Printed]:
    """R rounds a column to significant digits, and then pads all its numbers to the same decimals."""
    digits = max(len(re.sub(r"e.*|\D", "", text).strip("0")) for text in texts)
    return [max(printed(text), printed(text, digits)) for text in texts]


def _adds_up(node: Node, rows: Sequence[Row], means: Sequence[Printed], losses: Sequence[Printed]) -> bool:
    """Whether a split's deviance is that of its branches and of the gap between their means, as a sum of squares is."""
    first, second = node.children
    sizes = rows[first].rows, rows[second].rows
    if sum(sizes) != rows[node.id].rows:
        return True
    weight = sizes[0] * sizes[1] / sum(sizes)
    gap = abs(means[first].value - means[second].value)
    blur = means[first].slack + means[second].slack
    between = losses[node.id].value - losses[first].value - losses[second].value
    slack = sum(losses[own].slack for own in (node.id, first, second)) + NOISE * losses[node.id].value
    return weight * max(0.0, gap - blur) ** 2 - slack <= between <= weight * (gap + blur) ** 2 + slack


def holding_only_routed_rows(tree: Tree) -> Tree:
    """The tree without the rows that stopped at a split for want of a value, since no branch holds them."""
    nodes = list(tree.nodes)
    for node in reversed(tree.nodes):
        below = [nodes[child] for child in node.children]
        if below and (samples := sum(child.samples or 0 for child in below)) != node.samples:
            counts = added(child.counts for child in below) if node.counts else None
            weight = None if node.weight is None else sum(child.weight or 0 for child in below)
            shares = (
                tuple(count / sum(node.counts) for count in node.counts) if node.counts and any(node.counts) else None
            )
            nodes[node.id] = replace(
                node,
                samples=samples,
                weight=weight,
                counts=counts,
                proba=node.proba or shares,
                errors=None,
                variance=None,
            )
    if stopped := (tree.nodes[0].samples or 0) - (nodes[0].samples or 0):
        warn(f"{stopped:,.0f} of its rows stopped at a split for want of a value, and are left out of the counts")
    return replace(tree, nodes=tuple(nodes))
