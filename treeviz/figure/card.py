"""What is shown of one node, as data. Every layout and DOT present this description, and add nothing to it."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from treeviz.figure.colours import leaf_fill, leaf_stroke, mix
from treeviz.figure.scene import Part
from treeviz.figure.setting import Setting
from treeviz.figure.text_flow import Run
from treeviz.figure.view import Item
from treeviz.model import stats
from treeviz.model.tree import Node
from treeviz.outcomes.statistics import STATISTICS, about
from treeviz.wording import numbers
from treeviz.wording.facts import Fact, FactWriter
from treeviz.wording.names import printable

MOST_JOINED_NAMED = 6
OF_THE_SPLIT = frozenset(about("split"))
TECHNICAL = frozenset(own.name for own in STATISTICS.values() if own.is_technical)
# The key of a risk tree's leading figure.
LEAD = "lead"
# What a rate or a median time is worked out from.
AMOUNTS = ("samples", "weight", "events", "exposure")


class Share(Part, frozen=True):
    """One class's part of a bar."""

    name: str
    colour: str
    weight: float


class Look(Part, frozen=True):
    fill: str
    stroke: str
    # The colour of a leaf's class or value.
    colour: str | None = None
    bold: bool = False
    faded: bool = False
    dashed: bool = False


class Card(Part, frozen=True):
    item: Item
    # The rows that the card stands for, which may be those of several nodes.
    node: Node
    # What its rows have in common, with the feature's name.
    condition: str
    # The feature that it tests; what a leaf predicts, where that is shown.
    feature: str | None
    answer: str | None
    # In a risk tree, the rate or the mean.
    lead: Fact | None
    # Statistics of the rows, and of the split that follows.
    facts: Sequence[Fact]
    split_facts: Sequence[Fact]
    shares: Sequence[Share]
    # The weight of a leaf or a last fold as a share of the largest one's; None for others.
    size: float | None
    look: Look
    # The node's number, and the user's name for the group.
    tag: str | None = None
    name: str | None = None
    # Lines of the user's own, and what a card that stands for several leaves says of them.
    notes: tuple[str, ...] = ()
    # The row's value of the tested feature, on a row's path.
    value: str | None = None
    # What a fold hides.
    foot: str | None = None

    @property
    def remarks(self) -> tuple[Run, ...]:
        """The lines that follow a card's heading."""
        return (*([Run(self.name, "title")] if self.name else ()), *map(Run, self.notes))


class CardWriter:
    """Describes the cards of one tree."""

    def __init__(self, styled: Setting) -> None:
        self._styled = styled
        self._wording = styled.wording
        self._nodes = styled.tree.nodes
        self.shown = self._statistics()
        self._facts = FactWriter(styled.wording, self.shown - OF_THE_SPLIT, is_brief=styled.style.cards != "plain")
        self._split_facts = FactWriter(styled.wording, self.shown & OF_THE_SPLIT)
        self._gives_answers = not styled.risk or not self.shown.isdisjoint(("prediction", "correct"))
        self._has_events_apart = bool(styled.risk and styled.risk.has_events_apart)
        self._plain_look = Look(styled.theme.card, styled.theme.border)
        self._classes = [(at, styled.wording.classes[at], styled.colours[at]) for at in styled.class_order]
        style = styled.style
        self._is_marked_up = bool(style.node_ids or styled.notes or style.leaf_name or styled.emphasis.path)

    def _statistics(self) -> frozenset[str]:
        """Beside a rate, a gain ratio would read as a risk ratio, so a risk tree says only what happened."""
        shown = self._wording.shown
        if self._styled.style.stats is not None:
            return shown
        if risk := self._styled.risk:
            return (
                shown
                - TECHNICAL.difference(self._wording.outcome.also_usual)
                - {risk.statistic, "sd", "mean", "median"}
            )
        return shown | {"gini_gain"} if "gini" in shown else shown

    def card(self, item: Item) -> Card:
        styled = self._styled
        node = styled.node(item)
        members = item.branches or (item.node,)
        facts = self._facts.facts(node, members, item.kind == "fold")
        lead = self._lead(members) if styled.risk else None
        if lead:
            facts = [fact for fact in facts if (fact.caption, fact.text) != (lead.caption, lead.text)]
        if self._has_events_apart:
            # After the count of events, an interval would seem to be that count's.
            facts.sort(key=lambda fact: fact.key != "interval")
        title = self._wording.title(node)
        card = Card(
            item,
            node,
            self._condition(item),
            title if node.split else None,
            title if item.kind == "leaf" and self._gives_answers else None,
            lead,
            facts,
            self._split_facts.facts(node, members) if node.split else (),
            self._shares(node),
            self._size(item, node),
            self._look(item, node),
        )
        is_ordinary = item.kind in ("split", "leaf") and node.id == item.node and not node.notes
        return card if is_ordinary and not self._is_marked_up else self._with_remarks(card)

    def title(self, card: Card) -> str:
        """The heading of a card whose condition is on its edge: what it tests, or what it comes to."""
        if card.item.kind == "rest":
            return card.condition
        if card.answer is not None:
            return self._wording.of_target(card.answer)
        if card.feature or not card.lead:
            return card.feature or numbers.NOTHING
        assert self._wording.measured is not None
        return self._wording.measured.titled(card.lead.text)

    def label(self, card: Card) -> str:
        """The text on the edge into a card that is headed by its `title`."""
        item = card.item
        if item.kind == "rest":
            return "…"
        if item.branches:
            return self._wording.joined_step(item.branches, MOST_JOINED_NAMED)[0]
        text = self._wording.label(item.node) if card.feature else self._wording.branch(item.node)
        return self._with_fraction(text, item)

    def listed(self, card: Card) -> list[Fact]:
        """All the figures of a card that is headed by its `title`."""
        is_titled = card.answer is not None or card.feature or card.item.kind == "rest"
        facts = [*card.facts, *card.split_facts]
        if card.lead and is_titled:
            amounts = [fact for fact in facts if fact.key in AMOUNTS and self._has_events_apart]
            return [*amounts, card.lead, *(fact for fact in facts if fact not in amounts)]
        return facts

    def caption(self, fact: Fact, is_short: bool) -> str:
        return self._wording.caption(fact.key, True) if is_short and fact.key != LEAD else fact.caption

    def counts_say_more(self, card: Card) -> bool:
        """Each fact is said once, and the count of a pure leaf's one class is its samples."""
        if "counts" not in self.shown or not card.shares:
            return False
        total = "samples" if card.node.weight is None else "weight"
        is_pure = len(card.shares) == 1 and card.shares[0].name == card.answer
        return not (is_pure and total in self.shown)

    def _condition(self, item: Item) -> str:
        words = self._styled.words
        if item.kind == "rest":
            return words["branches"].format(len(item.branches))
        if item.branches:
            return self._wording.joined_step(item.branches, MOST_JOINED_NAMED)[1]
        if item.node:
            return self._with_fraction(self._wording.step(item.node), item)
        reworded = self._styled.style.captions
        is_named = "samples" in reworded and "all rows" not in reworded
        return words["all of"].format(words["samples"]) if is_named else words["all rows"]

    def _with_fraction(self, text: str, item: Item) -> str:
        """Where a row is shared among branches, each says its share."""
        if not (path := self._styled.emphasis.path):
            return text
        fraction = path.get(item.node, 1.0)
        is_shared = fraction < path.get(self._wording.parents[item.node], 0.0)
        return f"{text} · {numbers.percent(fraction)}" if is_shared else text

    def _lead(self, members: Sequence[int]) -> Fact | None:
        measured = self._wording.measured
        assert measured is not None
        estimate = measured.measure.training(members)
        return Fact(LEAD, measured.heading, measured.text(estimate.value)) if estimate else None

    def _size(self, item: Item, node: Node) -> float | None:
        styled = self._styled
        is_end = item.kind == "leaf" or (item.kind == "fold" and not styled.views.can_open(item, styled.scope))
        if not is_end or not self._largest or styled.plot == "curves":
            return None
        return min(weight_of(node) / self._largest, 1.0)

    @cached_property
    def _largest(self) -> float:
        """The weight of the largest group that the whole figure ends in."""
        styled = self._styled
        if styled.style.merge or styled.style.max_depth is not None:
            items = styled.views.view(styled.scope._replace(only=None)).items
            return max(weight_of(styled.node(item)) for item in items if item.kind != "split")
        root = styled.scope.root
        return max(weight_of(node) for node in self._nodes[root : root + styled.views.sizes[root]] if not node.split)

    def _look(self, item: Item, node: Node) -> Look:
        styled = self._styled
        theme = styled.theme
        look = self._plain_look
        if item.kind == "leaf":
            colour = styled.answer_colour(node)
            is_merged = node.id != item.node and node.total != 0
            fill = leaf_fill(theme, colour, node)
            look = Look(fill, leaf_stroke(theme, colour), colour, False, False, is_merged)
        elif item.kind != "split":
            look = Look(mix(theme.card, theme.border, 0.09), theme.border, dashed=True)
        if styled.highest_rate is not None and item.kind != "split":
            look = self._shaded_by_rate(look, item)
        return self._emphasised(look, item) if styled.has_emphasis else look

    def _shaded_by_rate(self, look: Look, item: Item) -> Look:
        styled = self._styled
        assert styled.risk is not None
        estimate = styled.risk.training(item.branches or (item.node,))
        fill = styled.rate_shade(estimate.value) if estimate else styled.theme.card
        return replace(look, fill=fill, stroke=styled.theme.border, colour=None)

    def _emphasised(self, look: Look, item: Item) -> Look:
        styled = self._styled
        is_ghost = item.node in styled.emphasis.ghosted
        is_bold = styled.is_on_path(item) or (item.kind != "rest" and item.node in styled.marked)
        return replace(
            look,
            stroke=styled.theme.accent if is_bold else look.stroke,
            bold=is_bold,
            faded=is_ghost or (bool(styled.emphasis.path) and not is_bold),
            dashed=look.dashed or is_ghost,
        )

    def _with_remarks(self, card: Card) -> Card:
        styled = self._styled
        item = card.item
        node = card.node
        if item.kind in ("fold", "rest"):
            hidden = self._wording.folded(styled.views.hidden(item))
            card = replace(card, foot=styled.words["left out"] if node.truncated else hidden)
        if item.kind == "rest":
            return card
        name = styled.style.leaf_name.get(item.node)
        return replace(
            card,
            tag=f"#{item.node}" if styled.style.node_ids else None,
            name=name and printable(name),
            notes=self._notes(item, node),
            value=styled.row_value(node.split.feature) if node.split and styled.is_on_path(item) else None,
        )

    def _notes(self, item: Item, node: Node) -> tuple[str, ...]:
        styled = self._styled
        own = tuple(map(printable, [*node.notes, *styled.notes.get(item.node, "").splitlines()]))
        if node.id == item.node:
            return own
        if node.total == 0:
            return (styled.words["empty branches"].format(len(item.branches)),) if item.branches else ()
        sizes = styled.views.sizes
        leaves = sum(not one.split for at in item.branches or (item.node,) for one in self._nodes[at : at + sizes[at]])
        return (styled.words["merged leaves"].format(leaves), *own)

    def _shares(self, node: Node) -> list[Share]:
        styled = self._styled
        # Beside real rates, a bar of class weights would mislead.
        counts = stats.event_counts(styled.tree, node) if styled.measure else node.counts
        if not counts:
            return []
        least = 1e-9 * sum(counts)
        if styled.risk and (event := styled.risk.event) is not None and "counts" not in self.shown:
            parts = (
                Share(self._wording.classes[event], styled.event_colour, counts[event]),
                Share(styled.words["others"], styled.theme.neutral, sum(counts) - counts[event]),
            )
            return [part for part in parts if part.weight > least]
        return [Share(name, colour, counts[at]) for at, name, colour in self._classes if counts[at] > least]


def weight_of(node: Node) -> float:
    """A booster's tree may know only its hessians, which stand in for its rows."""
    return node.samples or node.hessian or 0.0
