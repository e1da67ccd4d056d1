"""The leaf table as CSV, terminal text, Markdown and HTML."""

from collections.abc import Sequence
from itertools import groupby

from treeviz.analysis.leaves import Record
from treeviz.exporters.text.columns import aligned
from treeviz.exporters.text.csv_cells import cell
from treeviz.exporters.text.leaves import LeafColumn, WordedLeaves
from treeviz.figure.fonts import LANGUAGE_TAGS
from treeviz.options.style import Style
from treeviz.reports.document import Block, Document, Paragraph, Table
from treeviz.reports.writers import markdown as documents
from treeviz.reports.writers.printing import least_width
from treeviz.templates import fill

# The least width that the template gives the column of rules in print, with its padding.
RULE_EMS = 9


def csv(rows: Sequence[Record]) -> str:
    lines = [list(rows[0]), *(["" if value is None else str(value) for value in row.values()] for row in rows)]
    return "".join(",".join(map(cell, line)) + "\n" for line in lines)


def terminal(table: WordedLeaves) -> str:
    """The rule comes last, so that a long one pushes nothing out of line."""
    columns = [table.node, *table.figures, table.rule]
    rows = list(zip(*([column.heading, *column.cells] for column in columns), strict=True))
    lines = aligned(rows, [at for at, column in enumerate(columns) if column.align == "l"])
    return "\n".join([*lines, "", *table.notes] if table.notes else lines)


def markdown(table: WordedLeaves) -> str:
    columns = table.columns
    rows = list(zip(*(column.cells for column in columns), strict=True))
    blocks: list[Block] = [Table([column.heading for column in columns], rows, "".join(one.align for one in columns))]
    blocks += [Paragraph([note], "note") for note in table.notes]
    return documents.markdown(Document(table.title, blocks, table.lang, table.lang, Style())).rstrip("\n")


def spans(columns: Sequence[LeafColumn]) -> list[tuple[str, int]]:
    """Each heading that stands over a run of columns, with their number; none unless there are test rows."""
    runs = [(group, len(list(run))) for group, run in groupby(column.group for column in columns)]
    return runs if runs[1:] else []


def fragment(table: WordedLeaves, most_height: str | None = None) -> str:
    """One element. Past `most_height`, a CSS length, it scrolls; with none, it has the page to itself."""
    return fill(
        "reports/writers/leaves.html",
        table=table,
        columns=table.columns,
        spans=spans(table.columns),
        rows=zip(*(column.cells for column in table.columns), strict=True),
        lang=LANGUAGE_TAGS.get(table.lang, table.lang),
        most_height=most_height,
        ems=RULE_EMS + least_width([column.heading, *column.cells] for column in (table.node, *table.figures)),
    )


def page(table: WordedLeaves) -> str:
    return fill("reports/writers/page.html", title=table.title, fragment=fragment(table), css="")
