"""A table as treeviz understands it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treeviz.analysis.description import Overview, Summary, at_root, summary
from treeviz.errors import TableError, listing
from treeviz.importers.opening import inputs_of
from treeviz.model import stats
from treeviz.model.tree import Label
from treeviz.notes import note, warn
from treeviz.options.commands import Describing
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.reports.document import Document
from treeviz.reports.report import DocumentReport
from treeviz.reports.sections.description import description
from treeviz.tables.examples import check_default_target, open_columns, target_position
from treeviz.tables.identifiers import names_rows
from treeviz.tables.table import Column, Examples
from treeviz.tables.targets import typed_target
from treeviz.wording import numbers
from treeviz.wording.names import printable
from treeviz.wording.tailoring import renaming

# A table of up to SMALL rows is shown whole, and a longer one by its first HEAD.
HEAD, SMALL = 10, 20
WITHHELD = "…"


class Description(DocumentReport):
    """A table in figures. It prints as text, and saves as .pdf, .docx, .md, .tex, .html or .txt."""

    def __init__(self, document: Document, inputs: Sequence[str], overview: Overview) -> None:
        super().__init__(document, inputs)
        root = overview.root
        self.rows, self.target = overview.rows, overview.target
        self.columns = {column.name: column for column in overview.columns}
        self.counts = dict(zip(overview.classes, root.node.counts, strict=True)) if root else {}
        self.entropy = stats.entropy(root.node.counts) if root else None
        self.candidates = {one.feature: one for one in root.candidates} if root else {}


def describe(table: object, options: Options, asked: Describing) -> Description:
    style = options.style
    reading = options.reading
    target = options.tables.target
    task = options.tables.task
    name = Path(table).name if isinstance(table, str | os.PathLike) else None
    chosen = open_columns(table, reading, target, task)
    if not chosen.kept:
        raise TableError("every column is ignored, so there is nothing to describe")
    place = target_position(chosen, target)
    others = [position for position in chosen.kept if position != place]
    typed = dict(zip(others, chosen.features(others), strict=True))
    if (cases := chosen.cases()) is not None:
        chosen.table = chosen.table.at(cases)
        typed = {position: (column.at(cases), is_key) for position, (column, is_key) in typed.items()}
    features = [column for column, is_key in typed.values() if not is_key]
    classes: tuple[Label, ...] = ()
    goal, root, found_task = None, None, ""
    try:
        goal = typed_target(chosen, place, task)
        if target is None and not task:
            check_default_target(chosen, place, goal)
        kind, root = at_root(_examples(features, goal))
        classes, found_task = kind.classes, kind.task
    except TableError as cause:
        if target is not None or task:
            raise
        warn(f"no classes or gains are shown: {cause}")
    # Classes that are numbers are summed up as numbers.
    if goal is None or (goal.labels and not chosen.typer.is_text(chosen.table.columns[place]) and not task):
        goal = chosen.typed(place)
    typed[place] = goal, root is None and names_rows(goal)
    if target is None:
        note(f"target: {goal.name} (the last column)")
    rows = chosen.table.rows
    usual = rows if rows <= SMALL else HEAD
    head = usual if asked.rows is None else asked.rows
    columns = tuple(_summary(*typed[position], head, asked.rows is not None) for position in chosen.kept)
    keys = tuple(column.name for column, is_key in typed.values() if is_key)
    categories = [str(category) for column, _ in typed.values() for category in column.categories]
    style = renaming(style, [column.name for column in columns], categories)
    overview = Overview(rows, _in_units(columns, style), goal.name, classes, root, keys, found_task)
    return Description(description(overview, style, None if name == "-" else name), inputs_of(options, table), overview)


def _summary(column: Column, is_key: bool, head: int, rows_asked: bool) -> Summary:
    """Names and other keys are counted but not listed, unless the user asked to see rows."""
    whole = summary(column, head)
    if not is_key or column.kind != "categorical":
        return whole
    shown = [str(cell) if rows_asked else WITHHELD for cell in whole.head]
    cells = tuple(None if cell is None else text for cell, text in zip(whole.head, shown, strict=True))
    return whole._replace(values=(), head=cells)


def _in_units(columns: Sequence[Summary], style: Style) -> tuple[Summary, ...]:
    """A unit may be given under a column's own name or its new one."""
    numeric = [column.name for column in columns if column.kind == "numeric"]
    names = {style.rename.get(name, name): name for name in numeric} | {name: name for name in numeric}
    if unknown := [name for name in style.own.unit if name not in names]:
        others = f"those are {listing(numeric)}" if numeric else "the table has none"
        warn(f"{option('unit')} names {listing(unknown)}, which is not a column of numbers; {others}")
    units = {names[name]: unit and printable(unit) for name, unit in style.unit.items() if name in names}
    return tuple(
        column._replace(notation=numbers.in_unit(column.notation, units[column.name]))
        if column.name in units
        else column
        for column in columns
    )


def _examples(features: Sequence[Column], goal: Column) -> Examples:
    labelled = ~goal.absent()
    if not labelled.any():
        raise TableError(f"the target {goal.name!r} has no values; choose another column with {option('target', ...)}")
    if not labelled.all():
        goal, *features = (replace(column, values=column.values[labelled]) for column in (goal, *features))
    return Examples(tuple(features), goal)
