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
    contrast: tuple[float, ...] = ()  # with the other branch, as `Target.contrasts` gives it


def row_groups(rules: Rules, parts: RowParts) -> list[RowGroup]:
    """One for each node of `parts`."""
    kind, scale = rules.data.kind, rules.data.scale
    held = tally(rules.data, parts)
    figures = held.samples, held.weight / scale, impurities(kind, held.table, rules.training)
    contrasts = kind.contrasts(parts.nodes, rules.data.y.take(parts.rows), parts.weights(rules.data), parts.size)
    rows = zip(*(own.tolist() for own in (*figures, contrasts)), strict=True)
    groups = (RowGroup(samples, weight, impurity, contrast=tuple(own)) for samples, weight, impurity, own in rows)
    return [group._replace(**kind.group_figures(row, scale)) for group, row in zip(groups, held.table, strict=True)]
