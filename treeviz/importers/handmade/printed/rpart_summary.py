"""What R prints for `summary` of an rpart tree. Unlike `print`, it has the surrogates, but no factor's levels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.nodes import check_size
from treeviz.importers.handmade.labels.rounding import check_digits
from treeviz.importers.handmade.printed.pasted import only_match, unlike
from treeviz.importers.handmade.printed.rpart import AMOUNT, as_survival, holding_only_routed_rows
from treeviz.importers.handmade.printed.shares import class_places, named_classes, printed
from treeviz.importers.levels import LETTERS
from treeviz.model.counts import added
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Surrogate, Threshold
from treeviz.model.tree import Feature, Node, Tree, in_preorder

START = re.compile(r"(?m)^[ \t]*+Node number 1: \d++ observations")
HEADING = re.compile(r"(?m)^[ \t]*+Node number (\d{1,10}): (\d{1,15}) observations?+")
AMOUNTS = rf"((?: {AMOUNT})++)"
# A node's lines are matched as one, with single spaces, so that it does not matter where they were broken.
BODY = re.compile(
    rf"(?:, complexity param=\S++ )?+(?:predicted class=(?P<label>.{{1,1000}}?) expected loss=\S++ P\(node\) =\S++"
    rf" class counts:(?P<counts>{AMOUNTS}) probabilities:(?P<shares>{AMOUNTS})"
    rf"|mean=(?P<mean>{AMOUNT}), MSE=(?P<variance>{AMOUNT})"
    rf"|events=(?P<events>{AMOUNT}), estimated rate=(?P<rate>{AMOUNT}) ?, mean deviance=(?P<deviance>{AMOUNT}))"
    r"(?: left son=\d++ \(\d++ obs\) right son=\d++ \(\d++ obs\)(?:, \d++ observations? remains?)?+"
    r" Primary splits: (?P<splits>.*))?"
)
TEST = re.compile(
    rf"(.{{1,1000}}?) (?:< ({AMOUNT}) to the (left|right)|splits as ([-LR]++)) ?, "
    r"(?:improve= ?\S++ \(\d++ missing\)|agree=\S++ adj=\S++ \(\d++ split\))(?: |$)"
)
SURROGATES = "Surrogate splits: "
CALL = re.compile(r"rpart\(formula = .{0,5000}?\n\s*+n= ?\d", re.DOTALL)
TARGET = re.compile(r"rpart\(formula = ([\w.]++) ~")
# A call that may have changed what rpart does with a missing value.
OTHER_CONTROL = re.compile(r"\buse\w* = (?!2)|control = (?!(?:rpart::)?(?:rpart\.control|list)\()|\.\.")


class Test(NamedTuple):
    split: Threshold | Categories
    # Whether its first branch leads to the right son.
    is_turned: bool


def read(text: str) -> OpenedModel | None:
    """The tree, or None if the text holds no summary. Lines before and after it are passed over."""
    if not (start := only_match(START, text)):
        return None
    _, *parts = HEADING.split(text[start.start() :])
    check_size(len(parts) // 3)
    calls = CALL.findall(text[max(0, start.start() - 200_000) : start.start()])
    follows_surrogates = bool(calls) and not OTHER_CONTROL.search(" ".join(calls[-1].split()).replace("~ .", ""))
    bodies: dict[int, re.Match[str]] = {}
    nodes: dict[int, Node] = {}
    for number, rows, lines in zip(map(int, parts[::3]), map(int, parts[1::3]), parts[2::3], strict=True):
        body = " ".join(lines.split())
        if number in nodes or not rows or not (found := BODY.match(body)):
            raise ModelError(f"node {number} is not as rpart's summary writes one")
        bodies[number] = found
        nodes[number] = Node(number, samples=rows, source_id=number)
    for number, found in bodies.items():
        if found["splits"]:
            nodes[number] = _with_split(nodes, number, _tests(found["splits"]), follows_surrogates)
        elif "left son" in found.string[found.end() : found.end() + 20]:
            raise ModelError(f"node {number} lacks its splits, so the summary was cut short")
    ordered = in_preorder(nodes, 1)
    if len(ordered) < len(nodes):
        raise ModelError(f"no branch leads to {len(nodes) - len(ordered):,} of its nodes")
    target = TARGET.match(calls[-1]) if calls else None
    tree = Tree(task="regression", target=target[1] if target else None, features=(), nodes=ordered)
    features = _features(tree)
    coded = tuple(feature.name for feature in features if feature.categories)
    tree = replace(tree, features=features, origin=Origin("rpart", coded=coded))
    own = [bodies[node.source_id or 0] for node in ordered]
    if len({(found["label"] is None, found["mean"] is None) for found in own}) > 1:
        raise ModelError("its nodes are not all of one kind of tree")
    tree = _with_classes(tree, own) if own[0]["label"] else replace(tree, nodes=tuple(map(_with_number, ordered, own)))
    if own[0]["rate"]:
        tree = as_survival(tree) if tree.nodes[0].value == 1 else replace(tree, nodes=tuple(map(_as_rate, tree.nodes)))
    check_digits(tree, "rpart", "print it with digits=15")
    return single(holding_only_routed_rows(tree))


def _tests(text: str) -> list[Test]:
    """The split that was chosen, which is the first, and then its surrogates."""
    tests: list[Test] = []
    position = 0
    are_surrogates = False
    while found := TEST.match(text, position):
        if are_surrogates or not tests:
            tests.append(_test(found))
        position = found.end()
        if text.startswith(SURROGATES, position):
            position += len(SURROGATES)
            are_surrogates = True
    if not tests or text[position:]:
        raise unlike(text[position:], "rpart's summary")
    return tests


def _test(found: re.Match[str]) -> Test:
    name, threshold, side, sides = found.groups()
    if not sides:
        return Test(Threshold(name, printed(threshold).value, op="<"), side == "right")
    if len(sides) > len(LETTERS):
        raise ModelError(f"{name!r} has over {len(LETTERS)} levels, which a summary does not name; paste print(fit)")
    groups = (tuple(letter for letter, own in zip(LETTERS, sides, strict=False) if own == side) for side in "LR")
    return Test(Categories(name, tuple(groups)), False)


def _with_split(nodes: dict[int, Node], number: int, tests: Sequence[Test], follows_surrogates: bool) -> Node:
    (split, is_turned), *others = tests
    children = (2 * number + is_turned, 2 * number + 1 - is_turned)
    if not all(child in nodes for child in children):
        raise ModelError(f"node {number} lacks a son, so the summary was cut short; print it without cp")
    first, second = (nodes[child].samples or 0 for child in children)
    if first + second > (nodes[number].samples or 0):
        raise ModelError(f"the sons of node {number} have more rows than it has")
    if not follows_surrogates:
        return replace(nodes[number], split=replace(split, missing_stop="abstain"), children=children)
    surrogates = tuple(Surrogate(own.split, (0, 1) if own.is_turned == is_turned else (1, 0)) for own in others)
    # A row without any of these values goes with the majority, and stops where there is none.
    if first == second:
        split = replace(split, surrogates=surrogates, missing_stop="answer")
    else:
        split = replace(split, surrogates=surrogates, missing=int(second > first))
    return replace(nodes[number], split=split, children=children)


def _features(tree: Tree) -> tuple[Feature, ...]:
    letters: dict[str, set[str]] = {}
    for split in tree.splits():
        known = letters.setdefault(split.feature, set())
        if isinstance(split, Categories):
            known.update(*split.groups)
    return tuple(
        Feature(name, "categorical" if own else "numeric", tuple(sorted(own, key=LETTERS.index)))
        for name, own in letters.items()
    )


def _with_number(node: Node, body: re.Match[str]) -> Node:
    if body["mean"]:
        return replace(node, value=printed(body["mean"]).value, variance=printed(body["variance"]).value)
    rate, events, deviance = (printed(body[name]).value for name in ("rate", "events", "deviance"))
    return replace(node, value=rate, events=events, impurity=deviance)


def _as_rate(node: Node) -> Node:
    """A split's rate would be shown as the mean of its rows, so only a node that answers keeps one."""
    value = node.value if not node.split or node.split.missing_stop == "answer" else None
    return replace(node, value=value, events=None, impurity=None, notes=(f"events = {node.events:g}",))


def _with_classes(tree: Tree, bodies: Sequence[re.Match[str]]) -> Tree:
    shares = [tuple(printed(own).value for own in body["shares"].split()) for body in bodies]
    counts = [tuple(printed(own).value for own in body["counts"].split()) for body in bodies]
    places = class_places([body["label"] for body in bodies], shares)
    if places is None:
        raise ModelError("its answers are not its largest shares, so its counts have no names; paste print(fit)")
    if any(len(own) != len(shares[0]) or not sum(own) > 0 for own in counts):
        raise ModelError("the class counts of a node do not match its probabilities")
    is_weighted = any(
        abs(sum(own) / (node.samples or 1) - 1) > 1e-5 for own, node in zip(counts, tree.nodes, strict=True)
    )
    nodes = list(tree.nodes)
    for node in reversed(tree.nodes):
        own = counts[node.id]
        below = [nodes[child] for child in node.children]
        if is_weighted and below and sum(child.samples or 0 for child in below) == node.samples:
            # Weights are printed to six digits, so that they no longer add up.
            own = tuple(added(child.counts for child in below) or ())
        # Priors part the probabilities from the counts.
        has_priors = any(
            abs(count / sum(own) - share) > 1e-3 for count, share in zip(own, shares[node.id], strict=True)
        )
        nodes[node.id] = replace(
            node,
            label=places[bodies[node.id]["label"]],
            counts=own,
            weight=sum(own) if is_weighted else None,
            proba=shares[node.id] if has_priors else None,
        )
    return replace(tree, task="classification", classes=named_classes(places, len(shares[0])), nodes=tuple(nodes))
