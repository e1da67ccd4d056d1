"""What C5.0 and See5 print, alone or through `summary` of a model of R's package C50."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.finishing import without_sharing
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.nodes import check_size
from treeviz.importers.handmade.labels.rounding import check_digits
from treeviz.importers.handmade.printed.factors import Branch, Condition, structure
from treeviz.importers.handmade.printed.leaf_errors import with_counts
from treeviz.importers.handmade.printed.pasted import LONGEST, unlike
from treeviz.importers.handmade.printed.shares import as_labels
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Member, Origin
from treeviz.model.tree import Node, Tree

HEADING = re.compile(r"(?m)^[ \t]*+Decision tree:[ \t]*+$")
# Without a heading, a tree is known by its first branch and by the dots that start the next level.
BARE = r":[ \t]*+\n[ \t]*+:\.\.\.\S"
START = re.compile(f"{HEADING.pattern}|{BARE}")
TRIAL = re.compile(r"(?m)^[ \t]*+-++ ++Trial ++\d++: ++-++[ \t]*+$")
ABANDONED = "boosting abandoned"
REDUCED = re.compile(r"boosting reduced to (\d{1,9}) trial")
SUBTREE = re.compile(r"(?m)^[ \t]*+SubTree (\[S\d{1,9}\])[ \t]*+$")
AMOUNT = r"\d{1,15}(?:\.\d{1,15})?(?:e\+\d\d)?"
LEAF = re.compile(rf"(.+) \(({AMOUNT})(?:/({AMOUNT}))?\)")
TEST = re.compile(r"(.+?) (?:(<=|>=?) (.*)|= (.*)|in \{(.*)\}|in \[(.*)\])")
INDENT = re.compile(r"(?::\.\.\.|:(?= )| )*+")
STRAY = re.compile(r"(?m)^[ \t]*+(?::\.\.\.|:   |\S.{0,200} (?:=|<=|>|in) .{1,1000}: .{1,200} \([\d./]++\)[ \t]*+$).*")
CASES = re.compile(r"Evaluation on training data \((\d{1,15}) cases\)")
CLASS = re.compile(r"(?m)\([a-z]{1,2}\): class (.*\S)")
TARGET = re.compile(r"C5\.0\.formula\(formula = ([\w.]++) ~|Class specified by attribute `(?!outcome')(.*)'")
LEVEL = 4


class Line(NamedTuple):
    depth: int
    text: str


def read(text: str) -> OpenedModel | None:
    """The tree or the boosted trees, or None if the text holds none. The report round them is passed over."""
    if not START.search(text):
        return None
    before, *parts = HEADING.split(text)
    if not parts:
        before, parts = "", [_from_first_branch(text)]
    if len(parts) > max(1, len(TRIAL.findall(text))):
        raise ModelError(f"it holds {len(parts):,} trees; give each a file of its own")
    report = parts[-1]
    if ABANDONED in report:
        parts = parts[:1]
    elif reduced := REDUCED.search(report):
        parts = parts[: max(1, int(reduced[1]))]
    classes = list(dict.fromkeys(CLASS.findall(report)))
    target = next((formula or named for formula, named in TARGET.findall(before)), None)
    is_weighted = "case weighting" in before
    # Each later trial weighs the rows anew.
    trees = [_tree(part, classes, is_weighted or trial > 0) for trial, part in enumerate(parts)]
    if cases := CASES.search(report):
        trees[0] = _holding(trees[0], int(cases[1]))
    trees = [replace(tree, target=target) for tree in trees]
    check_digits(trees[0], "C5.0", "subtract a constant from that column, and fit it again")
    return single(trees[0]) if len(trees) == 1 else _boosted(trees)


def _from_first_branch(text: str) -> str:
    """The text from the first line of a tree that has no heading."""
    lines = text.split("\n")
    first = next(at for at, line in enumerate(lines) if line.lstrip().startswith(":...")) - 1
    while first > 0 and _is_branch(lines[first - 1]):
        first -= 1
    return "\n".join(lines[first:])


def _is_branch(line: str) -> bool:
    return line.rstrip().endswith((":", ",")) or bool(LEAF.fullmatch(line.strip()[:1000]))


def _boosted(trees: Sequence[Tree]) -> OpenedModel:
    def member(index: int, output: int) -> Tree:
        origin = trees[index].origin
        assert origin
        return replace(trees[index], origin=replace(origin, member=Member(index, len(trees))))

    how = Combination(in_turn(len(trees)), "vote", obstacle="the weights of C5.0's votes, which it does not print")
    coded = frozenset(name for tree in trees if tree.origin for name in tree.origin.coded)
    return OpenedModel(member, len(trees), coded=coded, combine=lambda _: how)


def _tree(text: str, classes: Sequence[str], is_weighted: bool) -> Tree:
    """`classes` are all that the table has, or none if the report does not list them."""
    main, *parts = SUBTREE.split(text)
    subtrees = {name: _lines(part) for name, part in zip(parts[::2], parts[1::2], strict=True)}
    if 2 * len(subtrees) < len(parts):
        raise ModelError("it has two subtrees of one name")
    branches, answers = _branches(_lines(main), subtrees, is_weighted)
    names = list(classes) or sorted(set(answers.values()))
    labels = {name: label for label, name in enumerate(names)}
    for position, answer in answers.items():
        if answer not in labels:
            raise ModelError(f"a leaf predicts {answer[:60]!r}, which is not among the classes of its report")
        branches[position] = branches[position]._replace(node=replace(branches[position].node, label=labels[answer]))
    nodes, features, coded = structure(branches, ",", None)
    tree = Tree(
        task="classification",
        classes=as_labels(names),
        features=features,
        origin=Origin("C5.0", coded=coded),
        nodes=with_counts(nodes, len(names), has_all_classes=bool(classes)),
    )
    # A row with a missing value is shared among the branches, and answered by the class counts of its leaves.
    return tree if tree.nodes[0].counts else without_sharing(tree)


def _lines(text: str) -> list[Line]:
    """The branches up to the first blank line, with each long set of categories on one."""
    block, *rest = re.split(r"\n[ \t]*+\n", re.sub(r"\A\s*\n", "", text), maxsplit=1)
    if stray := STRAY.search("".join(rest)):
        raise ModelError(f"the line {stray[0].strip()[:60]!r} stands apart from the tree; keep no blank line in it")
    rows = block.rstrip().split("\n")
    margin = len(rows[0]) - len(rows[0].lstrip(" "))
    pieces: list[tuple[int, list[str]]] = []
    for row in rows:
        indent = INDENT.match(row)
        assert indent
        own = row[indent.end() :].rstrip()
        if pieces and pieces[-1][1][-1].endswith(","):
            pieces[-1][1].append(own)
        elif (indent.end() - margin) % LEVEL == 0 and indent.end() >= margin:
            pieces.append(((indent.end() - margin) // LEVEL, [own]))
        else:
            raise ModelError(f"the line {row.strip()[:60]!r} is not indented as C5.0 indents one")
    return [Line(depth, "".join(own)) for depth, own in pieces]


def _branches(
    lines: Sequence[Line], subtrees: dict[str, list[Line]], is_weighted: bool
) -> tuple[list[Branch], dict[int, str]]:
    """The branches with each subtree in its place, and the class of each leaf by its position."""
    if len(lines) == 1 and ": " not in lines[0].text:
        answer, node = _leaf(lines[0].text, is_weighted)
        return [Branch(node)], {0: answer}
    branches = [Branch(Node(0))]
    answers: dict[int, str] = {}
    # The position of the open split at each depth.
    above = [0]
    pending = list(reversed(lines))
    while pending:
        depth, text = pending.pop()
        must_open = len(branches) - 1 not in answers
        if depth >= len(above) or (must_open and depth != len(above) - 1):
            raise ModelError(f"the line {text[:60]!r} is not indented as its place needs")
        del above[depth + 1 :]
        test, colon, end = (text[:-1], ":", "") if text.endswith(":") else text.rpartition(": ")
        if not colon or len(text) > LONGEST:
            raise unlike(text, "C5.0")
        node = Node(0)
        if re.fullmatch(r"\[S\d+\]", end):
            if end not in subtrees:
                raise ModelError(f"it lacks the subtree {end}, which C5.0 prints below the tree")
            pending += (Line(depth + 1 + own.depth, own.text) for own in reversed(subtrees.pop(end)))
        elif end:
            answers[len(branches)], node = _leaf(end, is_weighted)
        branches.append(Branch(node, _condition(test, text), above[-1]))
        if len(branches) - 1 not in answers:
            above.append(len(branches) - 1)
        check_size(len(branches))
    if len(branches) - 1 not in answers:
        raise ModelError("its last test has no branches, so the printout was cut short")
    if subtrees:
        raise ModelError(f"no branch leads to the subtree {next(iter(subtrees))}")
    return branches, answers


def _leaf(text: str, is_weighted: bool) -> tuple[str, Node]:
    if not (found := LEAF.fullmatch(text.strip()[:2000])) or float(found[3] or 0) > float(found[2]):
        raise ModelError(f"the leaf {text[:60]!r} is not as C5.0 writes one")
    node = Node(0, errors=float(found[3] or 0))
    return found[1], replace(node, weight=float(found[2])) if is_weighted else replace(node, samples=float(found[2]))


def _condition(text: str, line: str) -> Condition:
    if not (found := TEST.fullmatch(text)):
        raise unlike(line, "C5.0")
    feature, sign, threshold, level, levels, ends = found.groups()
    if sign and threshold.endswith((")", "]")):
        raise ModelError(f"the threshold of {feature!r} is soft, which is not supported; fit without fuzzy thresholds")
    if sign:
        return Condition(feature, sign, threshold)
    if levels is not None:
        return Condition(feature, "in", levels)
    return Condition(feature, "=", level) if ends is None else Condition(feature, "range", ends)


def _holding(tree: Tree, cases: int) -> Tree:
    """The tree, checked against the cases that its report counts. Each leaf's share of them has one decimal."""
    root = tree.nodes[0]
    if root.samples is not None and abs(root.samples - cases) > 0.05 * tree.leaf_count() + 1e-6 * cases:
        raise ModelError(f"C5.0 says that it had {cases:,} cases, and the leaves have {root.samples:g}; a line is lost")
    return tree
