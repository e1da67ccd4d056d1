"""The leaf table in words. Its names and numbers are the figure's own."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple

from msgspec.structs import replace

from treeviz.analysis.rules import Condition, Rule
from treeviz.figure.colours import ordered_classes
from treeviz.model.tree import Node
from treeviz.outcomes.statistics import STATISTICS, about
from treeviz.wording import catalogue, numbers
from treeviz.wording.facts import Fact
from treeviz.wording.footnotes import text_footnotes
from treeviz.wording.names import printable
from treeviz.wording.nodes import Wording

# With more classes than this, a leaf counts only the rows that it gets right.
MOST_CLASSES = 4
TESTED = about("test")
# Those that say what happened to a leaf's rows.
DESCRIPTIVE = {own.name for own in STATISTICS.values() if not own.is_technical}


class LeafColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    align: Literal["l", "r"] = "r"
    # Beside test rows, whose column this is, and its heading beneath that word.
    group: str = ""
    subheading: str = ""
    # The name of its statistic, if it holds one.
    key: str = ""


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
    wanted = DESCRIPTIVE - {"correct" if has_counts else "counts"}
    if wording.measured:
        wanted -= {"counts", "correct", "sd", *(["mean"] if wording.measured.measure.needs_quartiles else [])}
    return tuple(wanted & {*wording.shown, "lift", "test_interval"})


def worded_leaves(wording: Wording, rules: Sequence[Rule]) -> WordedLeaves:
    tree = wording.tree
    words = wording.phrases("figure", "text", "leaves")

    @cache
    def clause(condition: Condition, alone: bool) -> str:
        return wording.conditions.clause(condition, wording.features[condition.feature], alone)

    nodes = [replace(rule.node, split=None) if rule.node.split else rule.node for rule in rules]
    clauses = ([clause(own, len(rule.conditions) == 1) for own in rule.conditions] for rule in rules)
    texts = [words["rule and"].join(own) or words["all rows"] for own in clauses]
    heading = catalogue.capitalised(words[wording.outcome.heading])
    answers = LeafColumn(heading, list(map(wording.title, nodes)), wording.outcome.align)
    facts = [wording.pooled_facts(node, rule.members) for node, rule in zip(nodes, rules, strict=True)]
    columns = _statistics(wording, nodes, facts, words)
    notes = [*_explained(wording, set(columns), words), *text_footnotes(wording, chain.from_iterable(facts))]
    if any(rule.node.split for rule in rules):
        notes.append(words["cut at depth"].format(wording.style.max_depth))
    return WordedLeaves(
        words["leaf title for"].format(wording.name(tree.target)) if tree.target else words["leaf title"],
        LeafColumn(catalogue.capitalised(words["node"]), [str(node.id) for node in nodes]),
        LeafColumn(catalogue.capitalised(words["rule heading"]), texts, "l"),
        [
            *_names(wording, nodes, words),
            *([answers] if _says_more(wording) else ()),
            *(column._replace(key=key) for key, own in columns.items() for column in own),
        ],
        notes,
        wording.lang,
    )


def _says_more(wording: Wording) -> bool:
    """Whether the answers are more than the medians, rates or effects that have a column of their own."""
    name = wording.outcome.usual_measure
    measure = wording.measured.measure if wording.measured else None
    is_measured = name in ("median", "incidence", "effect") and measure and measure.name == name
    is_repeated = is_measured and measure and measure.statistic in wording.shown and not wording.tree.recounted
    is_a_choice = wording.outcome.answer_field == "label"
    return wording.outcome.has_answers and (is_a_choice or not is_repeated)


def _names(wording: Wording, nodes: Sequence[Node], words: catalogue.Words) -> list[LeafColumn]:
    """The column of the user's names for the groups, if there are any."""
    names = wording.style.leaf_name
    cells = [printable(names[node.id]) if node.id in names else "" for node in nodes]
    return [LeafColumn(catalogue.capitalised(words["group"]), cells, "l")] if names else []


def _statistics(
    wording: Wording, nodes: Sequence[Node], found: Sequence[Sequence[Fact]], words: catalogue.Words
) -> dict[str, list[LeafColumn]]:
    """The columns of each statistic that some leaf has."""
    facts = [{fact.key: fact.text for fact in own} for own in found]
    for node, own in zip(nodes, facts, strict=True):
        # A card leaves this out where every row is right.
        if "correct" in wording.shown and (node.counts or node.errors is not None) and node.total:
            own.setdefault("correct", numbers.fraction(node.total, node.total))
    held = {key for own in facts for key in own}
    columns = {}
    for key in STATISTICS:
        group = ""
        if not held.isdisjoint(TESTED):
            group = catalogue.capitalised(words["test heading" if key in TESTED else "training heading"])
        if key == "counts" and key in wording.shown and any(node.counts for node in nodes):
            columns[key] = [_counts(wording, nodes, at, group) for at in ordered_classes(wording.tree.classes)]
        elif key in held:
            heading, subheading = _headings(wording, key, words)
            cells = [own.get(key, numbers.NOTHING) for own in facts]
            columns[key] = [LeafColumn(heading, cells, "r", group, subheading)]
    return columns


def _counts(wording: Wording, nodes: Sequence[Node], position: int, group: str) -> LeafColumn:
    """The column of one class."""
    name = wording.of_target(wording.classes[position])
    cells = [wording.count(node.counts[position], node.total) if node.counts else numbers.NOTHING for node in nodes]
    return LeafColumn(name, cells, "r", group, name)


def _headings(wording: Wording, key: str, words: catalogue.Words) -> tuple[str, str]:
    """A column's heading by itself, and beneath the word "Training" or "Test"."""
    twin = STATISTICS[key].twin or key
    measure = wording.measured.measure if wording.measured else None
    if measure and key == "test":
        twin = measure.statistic or twin
    elif measure and key == "test_interval" and measure.spread != twin:
        heading = words["test"].format(wording.caption(measure.spread))
        return catalogue.capitalised(heading), _heading(wording, measure.spread)
    return _heading(wording, key), _heading(wording, twin)


def _heading(wording: Wording, key: str) -> str:
    """A class keeps the case that the user gave it."""
    is_class = key == "events" and wording.measured and wording.measured.measure.event is not None
    return wording.caption(key) if is_class else catalogue.capitalised(wording.caption(key))


def _explained(wording: Wording, keys: set[str], words: catalogue.Words) -> Iterator[str]:
    worded = wording.measured
    if not worded or not worded.measure.overall:
        return
    measure = worded.measure
    training = worded.text(worded.measure.overall.value)
    if tested := measure.tested(measure.everyone):
        yield words["overall tested"].format(name=worded.long_name, training=training, test=worded.text(tested.value))
    else:
        yield words["overall"].format(name=worded.long_name, training=training)
    if "interval" in keys and measure.method:
        yield words["intervals"].format(kind=words[measure.method])
    if "lift" in keys:
        yield words["lift means"]
