"""The leaf table as CSV, as terminal text, and as a document for the other formats."""

from collections.abc import Sequence

from treeviz.analysis.leaves import Record
from treeviz.exporters.text.columns import aligned
from treeviz.exporters.text.csv_cells import cell
from treeviz.exporters.text.leaves import WordedLeaves
from treeviz.options.style import Style
from treeviz.reports.document import Document, Paragraph, Table
from treeviz.wording.names import printable


def csv(rows: Sequence[Record]) -> str:
    lines = [list(rows[0]), *(["" if value is None else str(value) for value in row.values()] for row in rows)]
    return "".join(",".join(map(cell, line)) + "\n" for line in lines)


def terminal(table: WordedLeaves) -> str:
    """The rule comes last, so that a long one pushes nothing out of line."""
    columns = [table.node, *table.figures, table.rule]
    rows = list(zip(*([column.heading, *column.cells] for column in columns), strict=True))
    lines = aligned(rows, [at for at, column in enumerate(columns) if column.align == "l"])
    return "\n".join([*lines, "", *table.notes] if table.notes else lines)


def document(leaves: WordedLeaves, script: str, style: Style) -> Document:
    columns = leaves.columns
    groups = [(column.group, column.subheading if column.group else column.heading) for column in columns]
    table = Table(
        head=[column.heading for column in columns],
        rows=list(zip(*(column.cells for column in columns), strict=True)),
        align="".join(column.align for column in columns),
        groups=groups if any(column.group for column in columns) else (),
        subject=columns.index(leaves.rule),
    )
    notes = [Paragraph([note], "note") for note in leaves.notes]
    title = printable(style.title) if style.title else leaves.title
    return Document(title, [table, *notes], leaves.lang, script, style)
