"""The leaf table in words. Its names and numbers are the figure's own."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec.structs import replace

from treeviz.analysis.outcomes import Outcomes
from treeviz.analysis.rules import Condition, Rule
from treeviz.figure.colours import ordered_classes
from treeviz.model.tree import Node
from treeviz.wording import catalogue, numbers
from treeviz.wording.footnotes import text_footnotes
from treeviz.wording.nodes import Wording
from treeviz.wording.outcomes import DOES_NOT_HOLD

# With more classes than this, a leaf counts only the rows that it gets right.
MOST_CLASSES = 4
ORDER = ("samples", "weight", "counts", "correct", "events", "mean", "median", "interval", "quartiles", "sd", "lift")
TESTED = ("test_samples", "test", "test_interval")


class LeafColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    align: Literal["l", "r"] = "r"
    # Beside test rows, whose column this is, and its heading beneath that word.
    group: str = ""
    subheading: str = ""


class WordedLeaves(NamedTuple):
    title: str
    node: LeafColumn
    rule: LeafColumn
    # The prediction, then the statistics.
    figures: Sequence[LeafColumn]
    notes: Sequence[str]
    lang: str

    @property
    def columns(self) -> list[LeafColumn]:
        return [self.node, self.rule, *self.figures]


def usual_statistics(wording: Wording) -> tuple[str, ...]:
    """Those that say what happened in a group, of the ones that its card shows, with lift and the test's interval."""
    has_counts = len(wording.classes) <= MOST_CLASSES and any(node.counts for node in wording.tree.nodes)
    wanted = {*ORDER, *TESTED} - {"correct" if has_counts else "counts"}
    if wording.outcome:
        wanted -= {"counts", "correct", "sd", *(["mean"] if wording.outcome.outcomes.measure == "median" else [])}
    return tuple(wanted & {*wording.shown, "lift", "test_interval"})


def worded_leaves(wording: Wording, rules: Sequence[Rule], outcomes: Outcomes | None) -> WordedLeaves:
    tree, words = wording.tree, wording.phrases("figure", "text", "leaves")

    @cache
    def clause(condition: Condition, alone: bool) -> str:
        return wording.conditions.clause(condition, wording.features[condition.feature], alone)

    nodes = [replace(rule.node, split=None) if rule.node.split else rule.node for rule in rules]
    clauses = ([clause(own, len(rule.conditions) == 1) for own in rule.conditions] for rule in rules)
    texts = [words["rule and"].join(own) or words["all rows"] for own in clauses]
    heading = catalogue.capitalised(words["score" if tree.task == "score" else "prediction"])
    answers = LeafColumn(heading, list(map(wording.title, nodes)), "l" if tree.task == "classification" else "r")
    columns = _statistics(wording, nodes, words)
    notes = [*_explained(wording, set(columns), words), *text_footnotes(wording)]
    if any(rule.node.split for rule in rules):
        notes.append(words["cut at depth"].format(wording.style.max_depth))
    # Unlike a figure, which may fold, the table knows whether it has a mark to explain.
    mark = words["does not hold"].format(DOES_NOT_HOLD)
    notes = [note for note in notes if note != mark]
    if mark and outcomes and any(outcomes.holds_up([node.id]) is False for node in nodes):
        notes.append(mark)
    return WordedLeaves(
        words["leaf title for"].format(wording.name(tree.target)) if tree.target else words["leaf title"],
        LeafColumn(catalogue.capitalised(words["node"]), [str(node.id) for node in nodes]),
        LeafColumn(catalogue.capitalised(words["rule heading"]), texts, "l"),
        [answers, *(column for own in columns.values() for column in own)],
        notes,
        wording.lang,
    )


def _statistics(wording: Wording, nodes: Sequence[Node], words: catalogue.Words) -> dict[str, list[LeafColumn]]:
    """The columns of each statistic that some leaf has."""
    facts = [{fact.key: fact.text for fact in wording.pooled_facts(node, [node.id])} for node in nodes]
    for node, own in zip(nodes, facts, strict=True):
        # A card leaves this out where every row is right.
        if "correct" in wording.shown and (node.counts or node.errors is not None) and node.total:
            own.setdefault("correct", numbers.fraction(node.total, node.total))
    held = dict.fromkeys(key for own in facts for key in own)
    keys = [*ORDER, *(key for key in held if key not in (*ORDER, *TESTED)), *TESTED]
    is_tested, columns = not held.keys().isdisjoint(TESTED), {}
    for key in keys:
        group = (
            catalogue.capitalised(words["test heading" if key in TESTED else "training heading"]) if is_tested else ""
        )
        if key == "counts" and key in wording.shown and any(node.counts for node in nodes):
            columns[key] = [
                LeafColumn(name := wording.classes[at], [_count(wording, node, at) for node in nodes], "r", group, name)
                for at in ordered_classes(wording.tree.classes)
            ]
        elif key in held:
            alone = {"test_samples": "samples", "test": "events", "test_interval": "interval"}.get(key, key)
            heading, subheading = _heading(wording, key), _heading(wording, alone)
            if key == "test_interval" and wording.outcome and wording.outcome.outcomes.measure == "median":
                subheading = _heading(wording, "quartiles")
                heading = catalogue.capitalised(words["test"].format(wording.caption("quartiles")))
            cells = [own.get(key, numbers.NOTHING) for own in facts]
            columns[key] = [LeafColumn(heading, cells, "r", group, subheading)]
    return columns


def _count(wording: Wording, node: Node, position: int) -> str:
    return wording.count(node.counts[position], node.total) if node.counts else numbers.NOTHING


def _heading(wording: Wording, key: str) -> str:
    """A class keeps the case that the user gave it."""
    is_class = key == "events" and wording.outcome and wording.outcome.outcomes.event is not None
    return wording.caption(key) if is_class else catalogue.capitalised(wording.caption(key))


def _explained(wording: Wording, keys: set[str], words: catalogue.Words) -> Iterator[str]:
    if not (outcome := wording.outcome):
        return
    if not (overall := outcome.outcomes.overall):
        return
    tested = outcome.outcomes.tested(outcome.outcomes.everyone)
    training, test = outcome.text(overall.value), tested and outcome.text(tested.value)
    measure = outcome.outcomes.measure
    name = words["rate of"].format(outcome.name) if measure == "rate" else words[measure]
    yield words["overall tested" if tested else "overall"].format(name=name, training=training, test=test)
    if "interval" in keys:
        yield words["intervals"].format(kind=words["Wilson" if outcome.is_rate else "Student"])
    if "lift" in keys:
        yield words["lift means"]
