"""What a node says. Every format takes its names and numbers from here, so they all agree."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from math import sqrt
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.model import stats
from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Node, Tree
from treeviz.options.style import STATISTICS, Style
from treeviz.wording import catalogue, numbers
from treeviz.wording.conditions import branch_texts

# A longer name is cut with an ellipsis.
MAX_NAME = 300
MOST_CATEGORIES = 8
MOST_STEPS = 20

HAN = re.compile("[\u3400-\u9fff\U00020000-\U0002ffff]")
KANA = re.compile("[\u3041-\u30fa]")
HANGUL = re.compile("[\u1100-\u11ff\uac00-\ud7af]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Control characters, lone surrogates, non-characters and direction overrides, which would break a file or a line.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\ufeff\u202a-\u202e\u2066-\u2069]")


class Fact(NamedTuple):
    key: str
    caption: str
    text: str


@lru_cache(maxsize=4096)
def printable(name: str) -> str:
    """A name on one line, safe in any file, and unable to turn the text beside it around."""
    text = UNPRINTABLE.sub("", " ".join(name[: MAX_NAME * 2].split()))
    if len(text) > MAX_NAME or len(name) > MAX_NAME * 2:
        text = text[:MAX_NAME] + "…"
    return f"\u200e{text}\u200e" if RIGHT_TO_LEFT.search(text) else text or "“”"


def script(names: Iterable[str]) -> str:
    """ "ja", "ko" or "zh" for names in those scripts, whose Han characters differ in form; otherwise "en"."""
    text = "".join(names)
    return next((code for code, letters in (("ja", KANA), ("ko", HANGUL), ("zh", HAN)) if letters.search(text)), "en")


def own_names(tree: Tree) -> list[str]:
    return [tree.target or "", *map(str, tree.classes), *(feature.name for feature in tree.features)]


def language(tree: Tree) -> str:
    """Captions are in the language of the tree's own names."""
    return catalogue.language_for(script(own_names(tree)))


class Wording:
    """The words and numbers of one tree in one style. `row` holds the numbers of a row whose path is shown."""

    def __init__(self, tree: Tree, style: Style | None = None, row: Mapping[str, float] | None = None) -> None:
        self.tree, self.style, self._row = tree, style or Style(), row or {}
        self.features = tree.features_by_name()
        self.script = script(map(self.name, own_names(tree)))
        self.lang = self.style.lang or catalogue.language_for(self.script)
        self.words = catalogue.words(self.lang, "terms", "figure")
        self.classes = [self.name(str(label)) for label in tree.classes]
        source = tree.training or tree.origin
        usual = [key for key in STATISTICS if key != "gini" or (source and source.criterion == "gini")]
        self.shown = frozenset(usual if self.style.stats is None else self.style.stats)
        self._facts: dict[int, list[Fact]] = {}
        self._branches: dict[int, str] = {}

    @cached_property
    def parents(self) -> list[int]:
        return self.tree.parents()

    def name(self, name: str) -> str:
        return printable(self.style.rename.get(name, name))

    def caption(self, key: str, short: bool = False) -> str:
        return self.words.get(f"short {key}" if short else key) or self.words[key]

    def title(self, node: Node) -> str:
        """The feature that a node tests, or what a leaf predicts."""
        if node.split:
            return self.name(node.split.feature)
        if node.label is None:
            return self.measure(node.value or 0.0)
        return self.words["tie"].format(self.classes[node.label]) if stats.is_tie(node) else self.classes[node.label]

    def facts(self, node: Node) -> list[Fact]:
        """The statistics that the node has and the style shows, in the order that cards list them."""
        if (facts := self._facts.get(node.id)) is None:
            facts = self._facts[node.id] = self.pooled_facts(node)
        return facts

    def pooled_facts(self, node: Node) -> list[Fact]:
        """The statistics of several branches taken together, given as a node that is not in the tree."""
        return [Fact(key, self.words[key], text) for key, text in self._statistics(node) if key in self.shown]

    def measure(self, value: float) -> str:
        """A quantity in the target's own units."""
        return numbers.measure(value, self.style.digits + 1)

    def count(self, amount: float, total: float | None) -> str:
        text = numbers.amount(amount)
        return f"{text} ({numbers.percent(amount / total)})" if self.style.percentages and total else text

    def folded(self, hidden: int) -> str:
        """What a fold says of the nodes beneath it."""
        return self.words["one hidden" if hidden == 1 else "hidden"].format(hidden)

    def branch(self, child: int) -> str:
        """The condition on the edge into a node."""
        if child not in self._branches:
            parent = self.tree.nodes[self.parents[child]]
            split = parent.split
            assert split is not None
            if isinstance(split, Categories):
                split = replace(split, groups=tuple(tuple(map(self.name, group)) for group in split.groups))
            feature, value = self.features[split.feature], self._row.get(split.feature)
            texts = branch_texts(split, feature, self.lang, MOST_CATEGORIES, value)
            self._branches.update(zip(parent.children, texts, strict=True))
        return self._branches[child]

    def step(self, child: int) -> str:
        """The condition with its feature: "Outlook: Sunny", "age ≤ 30"."""
        parent = self.tree.nodes[self.parents[child]]
        joint = " " if isinstance(parent.split, Threshold) else ": "
        return self.title(parent) + joint + self.branch(child)

    def path(self, node: int) -> str:
        """The conditions from the root to a node; the middle of a very long path is counted instead."""
        ancestors = []
        while node > 0:
            ancestors.append(node)
            node = self.parents[node]
        ancestors.reverse()
        if len(ancestors) <= MOST_STEPS + 1:
            return " › ".join(map(self.step, ancestors))
        half = MOST_STEPS // 2
        skipped = self.words["steps"].format(len(ancestors) - MOST_STEPS)
        return " › ".join([*map(self.step, ancestors[:half]), skipped, *map(self.step, ancestors[-half:])])

    def member(self) -> str | None:
        """Which tree of an ensemble this is."""
        origin = self.tree.origin
        if not origin or not (member := origin.member):
            return None
        model = printable(origin.model or origin.library)
        text = self.words["member"].format(model=model, index=member.index, count=member.count)
        return text if member.for_class is None else self.words["for class"].format(text, self.name(member.for_class))

    def description(self) -> str:
        tree, words = self.tree, self.words
        target = words["description target"].format(self.name(tree.target)) if tree.target else ""
        first = words["first split" if tree.nodes[0].split else "only leaf"].format(self.title(tree.nodes[0]))
        return words["description"].format(target=target, nodes=len(tree.nodes), first=first)

    def _statistics(self, node: Node) -> Iterator[tuple[str, str]]:
        digits, root = self.style.digits, self.tree.nodes[0]
        if node.samples is not None:
            yield "samples", self.count(node.samples, root.samples)
        if node.weight is not None:
            yield "weight", self.count(node.weight, root.weight)
        if not node.split and node.label is not None and node.total:
            right = node.counts[node.label] if node.counts else node.total - (node.errors or 0)
            if node.total - right > stats.EPSILON * node.total:
                yield "correct", numbers.fraction(right, node.total)
        if (entropy := stats.entropy(node.counts)) is not None:
            yield "entropy", numbers.statistic(entropy, digits)
        if "gini" in self.shown and (gini := stats.gini(node.counts)) is not None:
            yield "gini", numbers.statistic(gini, digits)
        if node.split and (gain := stats.split_gain(self.tree, node)):
            yield "gain", numbers.statistic(gain.gain, digits)
            yield "gain_ratio", numbers.statistic(gain.ratio, digits)
        # A leaf's title is its mean already, unless the rows were counted again.
        mean = node.value if node.mean is None and node.split and self.tree.task == "regression" else node.mean
        is_median = node.mean is None and self.tree.origin and self.tree.origin.criterion == "absolute_error"
        measures = {
            "median" if is_median else "mean": mean if node.total != 0 else None,
            "sd": None if node.variance is None else sqrt(node.variance),
            "error_reduction": stats.error_reduction(self.tree, node),
            "loss_gain": node.loss_gain,
            "hessian": node.hessian,
        }
        for key, value in measures.items():
            if value is not None:
                yield key, self.measure(value)
