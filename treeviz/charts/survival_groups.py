"""The groups of the survival chart on each table's rows, and what is written of them."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import NamedTuple

from treeviz.analysis.rules import rule_for
from treeviz.analysis.survival_groups import (
    SurvivalGroup,
    curves_of,
    largest_groups,
    log_rank_among,
    survival_group,
)
from treeviz.charts.canvas import chart_words
from treeviz.figure.content import StyledTree
from treeviz.model.survival import time_ticks
from treeviz.model.tree import Tree
from treeviz.outcomes.curves import Interval
from treeviz.wording import numbers
from treeviz.wording.names import printable


class Panel(NamedTuple):
    """The groups on one table's rows."""

    role: str
    tree: Tree
    ticks: list[float]
    groups: dict[int, SurvivalGroup]

    @property
    def is_counted(self) -> bool:
        return any(group.at_risk for group in self.groups.values())

    def at_risk(self, node: int, ticks: Sequence[float]) -> list[str]:
        group = self.groups.get(node)
        return [numbers.amount(group.at_risk[tick] if group else 0) for tick in ticks]


class SurvivalGroups:
    """`counted` has the tree with the statistics of each table. The first decides which leaves are joined."""

    def __init__(self, counted: Mapping[str, Tree], most: int, at: float | None) -> None:
        self.at = at
        self.panels: list[Panel] = []
        # On the training rows the groups were chosen to differ, so only test rows are tested.
        self.test = None
        nodes = largest_groups(next(iter(counted.values())), most)
        for role, tree in counted.items():
            curves = curves_of(tree, nodes)
            ticks = time_ticks(max((own.survival.end or 0.0 for own in tree.nodes if own.survival), default=0.0))
            groups = {node: survival_group(tree, node, curve, ticks, at) for node, curve in curves.items()}
            if groups:
                self.panels.append(Panel(role, tree, ticks, groups))
            if role == "test" and groups:
                self.test = log_rank_among(list(curves.values()))
        self.nodes = [node for node in nodes if any(node in panel.groups for panel in self.panels)]
        self.end = max((group.end for panel in self.panels for group in panel.groups.values()), default=0.0)

    def headings(self, styled: StyledTree) -> list[str]:
        words = chart_words(styled)
        names = [words["median"]]
        if self.at is not None:
            names.append(styled.words["survival at"].format(styled.wording.measure(self.at)))
        if not any(panel.is_counted for panel in self.panels):
            return [words["n"], *names]
        return [words["events of"], *(words["with interval"].format(name, words["interval"]) for name in names)]

    def cells(self, styled: StyledTree, panel: Panel, node: int) -> list[str]:
        if (group := panel.groups.get(node)) is None:
            return [numbers.NOTHING] * len(self.headings(styled))

        def time(value: float) -> str:
            return styled.words["not reached"] if value == inf else numbers.measure(value)

        def written(found: Interval | None, text: Callable[[float], str]) -> str:
            if found is None:
                return numbers.NOTHING
            if found.low is None or found.high is None:
                return text(found.value)
            ends = styled.words["range"].format(text(found.low).removesuffix("%"), text(found.high))
            return chart_words(styled)["with interval"].format(text(found.value), ends)

        size = panel.tree.nodes[node].total
        cells = [numbers.NOTHING if size is None else numbers.amount(size), written(group.median, time)]
        if group.events is not None:
            cells[0] = f"{numbers.amount(group.events)}/{cells[0]}"
        return cells if self.at is None else [*cells, written(group.at, numbers.percent)]

    def notes(self, styled: StyledTree) -> list[str]:
        words, tree, notes = chart_words(styled), styled.tree, []
        if tree.target and styled.wording.outcome.unit_column:
            name = styled.wording.name(tree.target)
            notes.append(words["the event"].format(f"{name} = {printable(tree.flags[1])}" if tree.flags else name))
        medians = [group.median for panel in self.panels for group in panel.groups.values() if group.median]
        if any(inf in median for median in medians):
            notes.append(styled.words["not reached means"].format(styled.words["not reached"]))
        if any(tree.nodes[node].split for node in self.nodes):
            notes.append(words["leaves joined"].format(tree.leaf_count(), len(self.nodes)))
        if tree.nodes[0].weight is not None:
            notes.append(words["weighted curves"].format(words[f"{self.panels[0].role} rows"]))
        if not self.panels[0].is_counted:
            notes.append(words["no counts"])
        if self.test:
            chance = numbers.p_value(self.test.p_value)
            chance = chance if chance.startswith("<") else f"= {chance}"
            notes.append(
                words["log-rank test"].format(numbers.statistic(self.test.chi_square, 1), self.test.freedom, chance)
            )
        return notes


def rule_parts(styled: StyledTree, node: int) -> list[str]:
    """The name that the user gave a group, or else its rule, in parts that are best kept on one line."""
    if name := styled.style.leaf_name.get(node):
        return [printable(name)]
    wording = styled.wording
    conditions = rule_for(styled.tree, node).conditions
    clauses = [wording.conditions.clause(own, wording.features[own.feature], not conditions[1:]) for own in conditions]
    first, *rest = clauses or [styled.words["all rows"]]
    return [first, *(wording.phrases("leaves")["rule and"] + own for own in rest)]
