"""Some training rows, summed up for a worked calculation."""

from typing import NamedTuple

from treeviz.learn.parts import RowParts, tally
from treeviz.learn.rules import Rules, impurities


class RowGroup(NamedTuple):
    """Some rows: a node's, a branch's, or those that lack a value."""

    samples: float
    weight: float
    impurity: float  # entropy, Gini or variance, as the criterion has it
    counts: tuple[float, ...] = ()  # in the order of the learner's classes
    mean: float | None = None
    categories: tuple[str, ...] = ()  # that lead to this branch


def row_groups(rules: Rules, parts: RowParts) -> list[RowGroup]:
    """One for each node of `parts`."""
    kind, scale = rules.data.kind, rules.data.scale
    held = tally(rules.data, parts)
    figures = held.samples, held.weight / scale, impurities(kind, held.table, rules.training)
    groups = map(RowGroup, *(own.tolist() for own in figures))
    return [group._replace(**kind.group_figures(row, scale)) for group, row in zip(groups, held.table, strict=True)]
