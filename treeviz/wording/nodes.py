"""What a node says. Every format takes its names and numbers from here, so they all agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from treeviz.model import stats
from treeviz.model.categories import reaching
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.origin import Link, Mimicry
from treeviz.model.splits import Ranges, Threshold
from treeviz.model.tree import Node, Tree
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.outcome import Answer
from treeviz.outcomes.statistics import STATISTICS
from treeviz.wording import catalogue, numbers
from treeviz.wording.bounds import rounded_thresholds
from treeviz.wording.captions import reworded
from treeviz.wording.conditions import NO, YES, Branch, Conditions, is_number
from treeviz.wording.facts import Fact, FactWriter
from treeviz.wording.names import DisplayNames, own_names, printable, script

if TYPE_CHECKING:
    from treeviz.analysis.measures import Measure
    from treeviz.wording.measures import MeasureWording

__all__ = ["MOST_CATEGORIES", "UNNAMED_TARGET", "Fact", "Wording", "language", "printable", "script"]

MOST_CATEGORIES = 8
MOST_STEPS = 20
UNKNOWN = "?"
# What options call a numeric target that has no name.
UNNAMED_TARGET = "value"
# The words for a base score that is not in the target's own units, by the model's link.
BASE_SCALES: dict[Link | None, str] = {"logistic": "base log-odds", "exp": "base log"}


def language(tree: Tree) -> str:
    """Captions are in the language of the tree's own names."""
    return catalogue.language_for(script(own_names(tree)))


class Wording:
    """The words and numbers of one tree in one style. `row` holds the numbers of a row whose path is shown."""

    def __init__(
        self,
        tree: Tree,
        style: Style | None = None,
        row: Mapping[str, float] | None = None,
        measure: "Measure | None" = None,
    ) -> None:
        self.tree = tree
        self.style = style or Style()
        self._row = row or {}
        self.names = DisplayNames.of(tree, self.style.rename)
        self.features = {
            feature.name: replace(feature, notation=self._notation(feature.name, feature.notation))
            for feature in tree.features
        }
        self.outcome = outcome_of(tree)
        target = self.outcome.unit_column or UNNAMED_TARGET
        self._unit = self._notation(target, tree.target_notation) if self.outcome.has_unit else PLAIN
        self.classes = list(map(self.names.label, tree.classes))
        self._own_script = script([*map(self.name, [tree.target or "", *self.features]), *self.classes])
        self.lang = self.style.lang or catalogue.language_for(self._own_script)
        self.words = self.phrases("figure")
        self.measured: MeasureWording | None = None
        if measure:
            from treeviz.wording import measures

            event = None if measure.event is None else self.event_name(measure.event)
            self.measured = measures.MeasureWording(
                measure, self.words, event, self.measure, self.style.digits, self._unit
            )
        self.shown = frozenset(self._usual_statistics() if self.style.stats is None else self.style.stats)
        self._facts: dict[int, list[Fact]] = {}
        self._branches: dict[int, Branch] = {}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_fact_writer"}

    def _usual_statistics(self) -> set[str]:
        usual = {own.name for own in STATISTICS.values() if own.is_usual or own.name in self.outcome.also_usual}
        source = self.tree.training or self.tree.origin
        if self.measured:
            # These would only say the same again, or say it in weights.
            usual -= {"counts", "correct"} if stats.has_row_weights(self.tree) else {"counts", "correct", "weight"}
        elif source and source.criterion == "gini" and "probability" not in self.outcome.statistics:
            usual.add("gini")
        if source and source.criterion == "log-rank":
            usual.add("log_rank")
        # A tree of medians knows its means too. With both, a mean's interval would seem to be the median's.
        if self.measured and self.measured.measure.name == "mean":
            usual.remove("median")
        elif self.outcome.leaf_key == "median":
            usual.remove("mean")
        return usual

    @cached_property
    def parents(self) -> list[int]:
        return self.tree.parents()

    @cached_property
    def script(self) -> str:
        """Whose forms of Han characters to draw: those of the tree's names, or else of any other text that is shown."""
        if self._own_script != "en":
            return self._own_script
        style = self.style
        features = self.features.values()
        texts = [self.words["samples"], style.title or "", *(own for one in features for own in one.categories)]
        texts += [notation.prefix + notation.unit for notation in (self._unit, *(one.notation for one in features))]
        texts += [*style.rename.values(), *style.note.values(), *style.leaf_name.values(), *style.captions.values()]
        return script([*texts, *(note for node in self.tree.nodes for note in node.notes)])

    @cached_property
    def rounded(self) -> dict[Threshold, float]:
        """The thresholds that are printed with fewer digits than they have, though no rows vouch for that."""
        return self.tree.cached(rounded_thresholds)

    @cached_property
    def conditions(self) -> Conditions:
        signs = Counter(node.split.op for node in self.tree.nodes if isinstance(node.split, Threshold))
        return Conditions(self.phrases("conditions"), self.names, signs["<="] >= signs["<"], self.rounded)

    def phrases(self, *sections: str) -> catalogue.Words:
        """The terms and these sections of the catalogue, as the style rewords them."""
        return reworded(self.lang, self.style.captions, "terms", *sections)

    def name(self, name: str) -> str:
        """A feature or the target. Classes and categories have their names from `names`."""
        return self.names.column(name)

    def feature_value(self, name: str, value: float | str | None) -> str:
        """One of a feature's numbers, dates or categories."""
        if value is None or isinstance(value, str):
            return self.words["missing"] if value is None else self.names.category(name, value)
        return numbers.feature_value(value, self.features[name].kind, self.features[name].notation)

    def caption(self, key: str, short: bool = False) -> str:
        caveat = None if self.tree.recounted else self.outcome.caveat
        if key in ("mean", "median") and caveat in ("clipped", "back-transformed"):
            key = caveat
        elif key == "probability" and self.outcome.watched_class is not None:
            return self.words["probability of"].format(self.classes[self.outcome.watched_class])
        elif self.measured and key in self.measured.captions:
            return self.measured.captions.get(f"short {key}" if short else key) or self.measured.captions[key]
        return self.words.get(f"short {key}" if short else key) or self.words[key]

    def title(self, node: Node) -> str:
        """The feature that a node tests, or what a leaf predicts."""
        if node.split:
            return self.name(node.split.feature)
        answer = self.outcome.answer(node)
        if answer is None:
            return UNKNOWN
        return self.words["tie"].format(self.answer(answer)) if stats.is_tie(node) else self.answer(answer)

    def answer(self, answer: Answer) -> str:
        """A class's name, or a number with its unit."""
        return self.outcome.written(answer, self)

    @cached_property
    def answer_name(self) -> str:
        """What an answer is of: the target, or else a word such as "class"."""
        is_of_target = self.tree.target and self.outcome.is_of_target
        return self.name(self.tree.target or "") if is_of_target else self.words[self.outcome.term]

    def facts(self, node: Node) -> list[Fact]:
        """The statistics that the node has and the style shows, in the order that cards list them."""
        if (facts := self._facts.get(node.id)) is None:
            facts = self._facts[node.id] = self.pooled_facts(node, [node.id])
        return facts

    def pooled_facts(self, node: Node, members: Sequence[int], is_folded: bool = False) -> list[Fact]:
        """The statistics of these nodes taken together, which `node` holds. A folded split is a group, like a leaf."""
        return self._fact_writer.facts(node, members, is_folded)

    @cached_property
    def _fact_writer(self) -> FactWriter:
        return FactWriter(self, self.shown)

    def measure(self, value: float) -> str:
        """A quantity in the target's own units."""
        return numbers.quantity(value, self.style.digits + 1, self._unit)

    def number(self, value: float) -> str:
        """One that has no unit."""
        return numbers.measure(value, max(self.style.digits, 1))

    def count(self, amount: float, total: float | None) -> str:
        text = numbers.amount(amount)
        return f"{text} ({numbers.percent(amount / total)})" if self.style.percentages and total else text

    def folded(self, hidden: int) -> str:
        """What a fold says of the nodes beneath it."""
        return self.words["one hidden" if hidden == 1 else "hidden"].format(hidden)

    def branch(self, child: int, alone: bool = False) -> str:
        """The condition on the edge into a node. One that is shown `alone` does not lean on its siblings."""
        return self._branch(child).alone if alone or self.style.path_only else self._branch(child).text

    def step(self, child: int) -> str:
        """The condition with its feature: "Outlook = Sunny", "age ≤ 30"."""
        return self._branch(child).step

    def label(self, child: int) -> str:
        """The condition on an edge that ends on another feature's name, where a bare number or a yes would mislead."""
        branch = self._branch(child)
        return branch.step if branch.is_bare else self.branch(child)

    def joined_step(self, children: Sequence[int], most: int) -> tuple[str, str]:
        """The condition of several branches of one split, without its feature and with it. It names `most` of them."""
        texts = [self.branch(child, alone=True) for child in children[: most + 1]]
        if len(children) > most + 1:
            texts[most:] = [self.phrases("conditions")["more"].format(len(children) - most)]
        name = self.title(self.tree.nodes[self.parents[children[0]]])
        return self.words["list comma"].join(texts), self.conditions.membership(name, texts, False)

    def of_target(self, name: str) -> str:
        """A class in a place of its own. One that is only a number reads as a value of the target: "survived = 1"."""
        is_bare = self.has_numbered_classes or self.outcome.answer_note
        return f"{self.answer_name} = {name}" if is_bare else name

    def event_name(self, position: int) -> str:
        """A class whose rate is given. A yes or a 1 of two classes goes by the target's name, such as "died"."""
        event = self.classes[position]
        if not self.tree.target or not (is_number(event) or event.casefold() in YES | NO):
            return event
        target = self.name(self.tree.target)
        is_flag = event.casefold() in YES and len(self.classes) <= 2 and self.tree.target != "y"
        return target if is_flag else f"{target} = {event}"

    @cached_property
    def has_numbered_classes(self) -> bool:
        is_named = self.tree.target not in (None, "y") and self.outcome.is_prediction
        return is_named and {is_number(name) for name in self.classes} == {True}

    def threshold(self, node: Node) -> str:
        """Where a numeric split cuts, as its first edge says it, without the sign."""
        assert isinstance(node.split, Threshold)
        return self.conditions.boundary(node.split, self.features[node.split.feature])

    def range_of(self, child: int) -> str:
        """The numbers that take a branch, without a word on missing values."""
        parent = self.tree.nodes[self.parents[child]]
        assert isinstance(parent.split, Ranges)
        plain = replace(parent.split, missing=None)
        return self.conditions.branches(plain, self.features[plain.feature])[parent.children.index(child)].text

    def cut(self, name: str, threshold: float) -> str:
        """The first branch of a test that is not in the tree, such as a candidate's: "≤ 3"."""
        return self.conditions.branches(Threshold(name, threshold), self.features[name])[0].text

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
        """Whose answers these are, if not the tree's own: which tree of an ensemble it is, or what it imitates."""
        origin, words = self.tree.origin, self.words
        if self.tree.mimics:
            return self._mimicry(self.tree.mimics)
        if not origin or not (member := origin.member):
            return None
        model = printable(origin.model or origin.library)
        text = words["member"].format(model=model, index=member.index, count=member.count)
        if member.for_class is not None:
            text = words["for class"].format(text, self.names.label(member.for_class))
        if member.output is not None:
            text = words["for output"].format(text, printable(member.output))
        if member.includes_base:
            text = words["base included"].format(text)
        elif member.base is not None:
            text = words[BASE_SCALES.get(member.link, "base score")].format(text, self.measure(member.base))
        return words["averaged"].format(text) if member.rule == "mean" and not self.outcome.is_prediction else text

    def _mimicry(self, mimics: Mimicry) -> str:
        heading = self.words["mimics"].format(printable(mimics.model))
        if mimics.agreement is None:
            return heading
        score = (numbers.fine_percent if self.outcome.agreement == "agreement" else numbers.rate)(mimics.agreement)
        return self.words[self.outcome.agreement].format(heading=heading, score=score)

    def description(self) -> str:
        tree, words = self.tree, self.words
        target = words["description target"].format(self.name(tree.target)) if tree.target else ""
        first = words["first split" if tree.nodes[0].split else "only leaf"].format(self.title(tree.nodes[0]))
        return words["description" if tree.nodes[1:] else "description of a leaf"].format(
            target=target, nodes=len(tree.nodes), first=first
        )

    def _notation(self, column: str, own: Notation) -> Notation:
        units = self.style.unit
        unit = units.get(column, units.get(self.style.rename.get(column, column)))
        return own if unit is None else numbers.in_unit(own, unit and printable(unit))

    def _branch(self, child: int) -> Branch:
        if child not in self._branches:
            parent = self.tree.nodes[self.parents[child]]
            assert parent.split is not None
            name = parent.split.feature
            possible = partial(reaching, self.tree, parent.id, name)
            found = self.conditions.branches(
                parent.split, self.features[name], MOST_CATEGORIES, self._row.get(name), possible
            )
            self._branches.update(zip(parent.children, found, strict=True))
        return self._branches[child]
