"""A node's statistics as captions and numbers."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from treeviz.model.stats import EPSILON
from treeviz.model.tree import Node, Tree
from treeviz.options.style import Style
from treeviz.outcomes.outcome import Outcome
from treeviz.outcomes.statistics import STATISTICS, Form, about
from treeviz.wording import numbers

if TYPE_CHECKING:
    from treeviz.wording.measures import MeasureWording

# Writes a statistic's value at a node. None leaves it out.
Format = Callable[[float, Node], str | None]


class Fact(Struct, frozen=True, gc=False, array_like=True):
    key: str
    caption: str
    text: str

    @property
    def phrase(self) -> str:
        """For running text. After a caption such as "survival at 365", a space alone would not part the numbers."""
        return f"{self.caption}: {self.text}" if self.caption[-1:].isdigit() else f"{self.caption} {self.text}"


class Words(Protocol):
    """What statistics are written with."""

    tree: Tree
    style: Style
    outcome: Outcome
    measured: "MeasureWording | None"

    def caption(self, key: str) -> str: ...

    def count(self, amount: float, total: float | None) -> str: ...

    def measure(self, value: float) -> str: ...


class FactWriter:
    """Writes the statistics that are `shown`. If `is_brief`, a part of a whole is only its percentage."""

    def __init__(self, wording: Words, shown: Collection[str], is_brief: bool = False) -> None:
        self._wording = wording
        self._is_brief = is_brief
        self.shown = frozenset(shown)
        self._is_measured = not self.shown.issubset(about("split"))
        possible = self.shown.intersection(wording.outcome.statistics)
        self._columns = [
            (own.name, wording.caption(own.name), own.value, self._format(own.form))
            for own in STATISTICS.values()
            if own.name in possible and own.value
        ]

    def facts(self, node: Node, members: Sequence[int], is_folded: bool = False) -> list[Fact]:
        """Of the `members` together, whose rows `node` holds. A folded split is a group, like a leaf."""
        outcome = self._wording.outcome
        facts = []
        for key, caption, value_at, written in self._columns:
            value = value_at(outcome, node)
            if value is not None and (text := written(value, node)):
                facts.append(Fact(key, caption, text))
        measured = self._wording.measured
        if not measured or not self._is_measured:
            return facts
        is_group = not node.split or (is_folded and measured.measure.is_of_splits)
        found = {fact.key: fact.text for fact in facts}
        found.update(measured.statistics(members, is_group, self._is_brief))
        keys = (key for key in STATISTICS if key in found and key in self.shown)
        return [Fact(key, self._wording.caption(key), found[key]) for key in keys]

    def _format(self, form: Form) -> Format:
        wording = self._wording
        root = wording.tree.nodes[0]
        digits = wording.style.digits
        formats: dict[Form, Format] = {
            "rows": lambda value, _: wording.count(value, root.samples),
            "weight": lambda value, _: wording.count(value, root.weight),
            "amount": lambda value, _: numbers.measure(value, digits + 1),
            "part": _share if self._is_brief else _fraction,
            "decimals": lambda value, _: numbers.statistic(value, digits),
            "quantity": lambda value, _: wording.measure(value),
            "probability": lambda value, _: numbers.p_value(value, digits),
            "digits": lambda value, _: numbers.short(value, digits + 1),
        }
        return formats[form]


def _share(part: float, node: Node) -> str:
    return numbers.percent(part / (node.total or 1.0))


def _fraction(part: float, node: Node) -> str | None:
    """None for a part that is the whole, which is not worth saying."""
    whole = node.total or 0.0
    return numbers.fraction(part, whole) if whole - part > EPSILON * whole else None
