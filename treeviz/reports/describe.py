"""A table as treeviz understands it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treeviz.analysis.description import Overview, at_root, summary
from treeviz.errors import TableError
from treeviz.importers.opening import inputs_of
from treeviz.model import stats
from treeviz.notes import note, warn
from treeviz.options import reading as tables
from treeviz.options.declarations import Options
from treeviz.options.spelling import option
from treeviz.options.style import make_style
from treeviz.reports.document import Document
from treeviz.reports.report import DocumentReport
from treeviz.reports.sections.description import description
from treeviz.tables.examples import identifies_rows, read_table
from treeviz.tables.names import Names
from treeviz.tables.raw import RawColumn
from treeviz.tables.table import Column, Examples
from treeviz.tables.targets import as_target
from treeviz.tables.text import name_key
from treeviz.wording.tailoring import renaming

# A table of up to SMALL rows is shown whole, and a longer one by its first HEAD.
HEAD, SMALL = 10, 20


class Description(DocumentReport):
    """A table in figures. It prints as text, and saves as .pdf, .md, .tex, .html or .txt."""

    def __init__(self, document: Document, inputs: Sequence[str], overview: Overview) -> None:
        super().__init__(document, inputs)
        root = overview.root
        self.rows, self.target = overview.rows, overview.target
        self.columns = {column.name: column for column in overview.columns}
        self.counts = dict(zip(overview.classes, root.node.counts, strict=True)) if root else {}
        self.entropy = stats.entropy(root.node.counts) if root else None
        self.candidates = {one.feature: one for one in root.candidates} if root else {}


def describe(table: object, options: Options) -> Description:
    style, reading = make_style(**options), tables.reading(**options)
    target, task = options.get("target"), options.get("task")
    name = Path(table).name if isinstance(table, str | os.PathLike) else None
    read = read_table(table, reading)
    if not read.columns:
        raise TableError("every column is ignored, so there is nothing to describe")
    names = Names([column.name for column in read.columns], name or "the table")
    goal = read.columns[-1 if target is None else names.require(str(target), " (the target)")]
    if target is None:
        note(f"target: {goal.name} (the last column)")
    head = options.get("rows", read.rows if read.rows <= SMALL else HEAD)
    asked = set(map(name_key, (*reading.categorical, *reading.numeric)))
    others = [column for column in read.columns if column is not goal]
    keys = tuple(own.name for own in others if name_key(own.name) not in asked and identifies_rows(own))
    overview = Overview(read.rows, tuple(summary(column, head) for column in read.columns), goal.name, keys=keys)
    as_numbers = name_key(goal.name) in map(name_key, reading.numeric)
    try:
        features = [column for column in others if column.name not in keys]
        classes, root = at_root(_examples(features, goal, task or ("regression" if as_numbers else None)))
        overview = overview._replace(classes=classes, root=root)
    except TableError as cause:
        if target is not None or task:
            raise
        warn(f"no classes or gains are shown: {cause}")
    style = renaming(style, names.names, [category for column in read.columns for category in column.categories])
    return Description(description(overview, style, None if name == "-" else name), inputs_of(options, table), overview)


def _examples(features: Sequence[Column], goal: Column, task: str | None) -> Examples:
    if task == "regression" and goal.kind != "numeric":
        raise TableError(f"the target {goal.name!r} does not hold numbers, so it is not for regression")
    labelled = ~goal.absent()
    if not labelled.any():
        raise TableError(f"the target {goal.name!r} has no values; choose another column with {option('target', ...)}")
    if not labelled.all():
        goal, *features = (replace(column, values=column.values[labelled]) for column in (goal, *features))
    return Examples(tuple(features), as_target(RawColumn(goal.name, goal.values), goal, task))
