"""A table in figures: its columns, its target, and what each column tells of the target."""

from typing import NamedTuple

import numpy as np

from treeviz.analysis.candidates import CandidateScorer
from treeviz.analysis.working import Working, examine
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.training import Training
from treeviz.model.tree import Label
from treeviz.outcomes.target import Target
from treeviz.tables.table import MISSING, Column, Examples, Kind

MOST_VALUES = 30


class Summary(NamedTuple):
    name: str
    kind: Kind
    missing: int
    distinct: int
    # Categories with their rows: all of a few in the table's order, or else the commonest.
    values: tuple[tuple[str, int], ...]
    # The least, the median and the greatest of numbers or dates.
    spread: tuple[float, float, float] | None
    # The first rows' cells; None where missing.
    head: tuple[str | float | None, ...]
    notation: Notation = PLAIN


class Overview(NamedTuple):
    rows: int
    columns: tuple[Summary, ...]
    target: str
    classes: tuple[Label, ...] = ()
    # Every column's plain gain on all the rows that have a target; None if no tree can be learned for this target.
    root: Working | None = None
    # The columns that only name the rows, which the learner leaves out.
    keys: tuple[str, ...] = ()
    task: str = ""


def summary(column: Column, head: int) -> Summary:
    present = column.values[~column.absent()]
    first = column.values[:head].tolist()
    missing = len(column.values) - len(present)
    if column.kind == "categorical":
        counts = np.bincount(present, minlength=len(column.categories))
        order = np.arange(len(counts)) if len(counts) <= 6 else np.argsort(-counts, kind="stable")[:MOST_VALUES]
        values = tuple((column.categories[code], int(counts[code])) for code in order)
        cells = tuple(None if code == MISSING else column.categories[code] for code in first)
        return Summary(column.name, column.kind, missing, len(counts), values, None, cells)
    present.sort()
    middle = present[(len(present) - 1) // 2 : len(present) // 2 + 1]
    spread = (float(present[0]), float((middle / len(middle)).sum()), float(present[-1])) if len(present) else None
    distinct = int(np.count_nonzero(present[1:] != present[:-1])) + 1 if len(present) else 0
    values_shown = tuple(value if value == value else None for value in first)
    return Summary(column.name, column.kind, missing, distinct, (), spread, values_shown, column.notation)


def at_root(examples: Examples) -> tuple[Target, Working]:
    """The kind of target, and each column's best test with no minimum and no deduction."""
    scorer = CandidateScorer(examples, Training(*examples.target.as_target().plainest))
    return scorer.data.kind, examine(scorer, scorer.root)
