"""Tables in LaTeX, with booktabs' rules: in a report, or alone to `\\input` in a document of any width."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil

from treeviz.exporters.stand_ins import COMPUTER_MODERN, StandIn
from treeviz.exporters.tex_text import for_any_document, needs
from treeviz.reports.document import Document, Inline, Paragraph, Table
from treeviz.reports.writers.table_fit import PADDING, Columns
from treeviz.reports.writers.terminal import text_of
from treeviz.reports.writers.tex import inline

# The line of LaTeX's article class, in ems of each size of type.
LINES = {"small": 37.0, "footnotesize": 40.5, "scriptsize": 43.0}
# Also in ems: the space between columns, the least that a rule's column may have, and the most for a class's.
GAP, LEAST_GAP, NARROWEST_RULE, WIDEST_NAME = 1.0, 0.5, 13.0, 8.0
# In a report: the space before a table, and that which LaTeX puts between two columns.
INDENT, USUAL_GAP = 1.5, 1.2
# A tabular cannot break between pages. A report's longer table is a longtable, and one to input is set as several.
MOST_ROWS, LINES_ON_A_PAGE = 21, 36
SIGN = re.compile(" ([≤≥<>=≠∈∉]) ")
MINUS = re.compile(r"(?<!\S)-(?=\d)")
BREAK = re.compile("[ \u2e80-\u9fff\uff00-\uffef]")
RAGGED = {"l": r"\raggedright", "r": r"\raggedleft"}


def report_table(table: Table, line: float) -> str:
    """`line` is the text's width in ems. A repeated head would need a second run of LaTeX, so there is only one."""
    columns = Columns(table, _fonts().width)
    room = line - INDENT - (USUAL_GAP - 2 * PADDING) * len(table.align) + USUAL_GAP
    widths = columns.fitted(room, 1, 1).widths
    kinds = [
        side if own >= wanted - 0.01 else f"p{{{own - 2 * PADDING:.1f}em}}"
        for side, own, wanted in zip(table.align, widths, columns.wanted, strict=True)
    ]
    rows = [_row(row, kinds, table.align) for row in table.rows]
    kind, indent = ("tabular", rf"\hspace*{{{INDENT}em}}") if len(rows) <= MOST_ROWS else ("longtable", "")
    head = _head(table, _row(table.lower_head(), kinds, table.align))
    return _ruled(kind, f"{{@{{}}{''.join(kinds)}@{{}}}}", head, "\n".join(rows), indent)


def table_to_input(document: Document) -> str:
    """It needs no package but booktabs. Its subject takes what the other columns leave of the line.

    Where that is too little, the subject has a line of its own above them.
    """
    table, *notes = document.blocks
    assert isinstance(table, Table)
    subject = table.subject
    headings = list(map(text_of, table.lower_head()))
    cells = [list(map(text_of, column)) for column in zip(*table.rows, strict=True)]
    widest = list(map(_widest, headings, cells))
    widths = list(map(_column_width, widest, cells, table.align))
    kinds = [
        side if own == most else f"p{{{own:.1f}em}}"
        for side, own, most in zip(table.align, widths, widest, strict=True)
    ]
    head = list(map(_heading, headings, widest))
    taken = sum(widths) - widths[subject]
    others = len(widths) - 1
    beside = taken + GAP * others
    is_stacked = LINES["small"] - beside < min(widest[subject], NARROWEST_RULE)
    size, gap = "small", GAP
    if is_stacked:
        gap = LEAST_GAP
        beside = widest[0] + 2 * GAP
        size = next((name for name, line in LINES.items() if taken + gap * others <= line), "scriptsize")
    room = LINES[size] - beside
    wrapped = rf"\dimexpr\linewidth-{beside:.1f}em\relax"
    if is_stacked:
        del kinds[subject], head[subject]
        # The spare width goes between the figures, and none of it before the rule.
        spread = rf"@{{\hspace{{{GAP}em}}}}{kinds[1]}@{{\extracolsep{{\fill}}\hspace{{{gap}em}}}}"
        kind, columns = "tabular*", rf"{{\linewidth}}{{@{{}}r{spread}{''.join(kinds[2:])}@{{}}}}"
        rows = list(_stacked_rows(table, kinds, wrapped))
        table = Table([], [], "", [own for at, own in enumerate(table.groups) if at != subject])
    else:
        kinds[subject] = "l" if widest[subject] <= room else f"p{{{wrapped}}}"
        kind, columns = "tabular", f"{{@{{}}{''.join(kinds)}@{{}}}}"
        rows = [_row(row, kinds, table.align) for row in table.rows]
    heights = [ceil(_ems(rule) / room) + int(is_stacked) for rule in cells[subject]]
    between = "\n\\addlinespace[0.4em]\n" if max(heights) > 1 else "\n"
    top = _head(table, " & ".join(head) + r" \\")
    parts = [_ruled(kind, columns, top, between.join(rows[page]), r"\noindent") + r"\par" for page in _pages(heights)]
    if said := " ".join(_text(text_of(part)) for note in notes if isinstance(note, Paragraph) for part in note.parts):
        smaller = r"\footnotesize" if size == "small" else ""
        parts[-1] += f"\n\\nopagebreak\\smallskip\n{{{smaller}\\raggedright\\noindent {said}\\par}}"
    body = "\n\\bigskip\n".join(parts)
    comment = needs("table", "booktabs", body)
    return f"{comment}\\begingroup\\{size}\\setlength{{\\tabcolsep}}{{{gap / 2}em}}\n{body}\n\\endgroup\n"


def _ruled(kind: str, columns: str, head: str, rows: str, before: str) -> str:
    lines = [rf"{before}\begin{{{kind}}}{columns}", r"\toprule", head, r"\midrule", rows, r"\bottomrule"]
    return "\n".join([*lines, rf"\end{{{kind}}}"])


def _stacked_rows(table: Table, kinds: Sequence[str], wrapped: str) -> Iterator[str]:
    """The subject, which is the second column, is set in a box of no width so that it widens no column beneath it."""
    for first, subject, *cells in table.rows:
        box = rf"\makebox[0pt][l]{{\parbox[t]{{{wrapped}}}{{\raggedright\strut {_cell(subject)}\strut}}}}"
        yield (
            rf"{_cell(first)} & \multicolumn{{1}}{{@{{}}l}}{{{box}}} \\"
            + "\n"
            + _row(["", *cells], kinds, table.align[1:])
        )


def _head(table: Table, lower: str) -> str:
    """The row of headings, under that of their groups if they have any."""
    cells, rules = [], ""
    for heading, first, count in table.spans():
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{_text(heading)}}}")
        if heading:
            trimmed = "l" if first + count == len(table.groups) else "lr"
            rules += rf"\cmidrule({trimmed}){{{first + 1}-{first + count}}}"
    return "\n".join([" & ".join(cells) + r" \\", rules, lower]) if cells else lower


def _heading(text: str, widest: float) -> str:
    if _ems(text) <= WIDEST_NAME:
        return _text(text)
    return rf"\parbox[b]{{{widest:.1f}em}}{{\raggedleft {_text(text)}\strut}}"


def _pages(heights: Sequence[int]) -> Iterator[slice]:
    start, used = 0, 0.0
    for at, height in enumerate(heights):
        if used and used + height > LINES_ON_A_PAGE:
            yield slice(start, at)
            start, used = at, 0
        used += height + 0.3
    yield slice(start, None)


def _widest(heading: str, cells: Sequence[str]) -> float:
    return max(min(_ems(heading), WIDEST_NAME), *map(_ems, set(cells)))


def _column_width(widest: float, cells: Sequence[str], side: str) -> float:
    """Long names wrap, between words or Chinese characters."""
    if side == "r":
        return widest
    words = {word for name in set(cells) for word in BREAK.split(name)}
    return min(widest, max(WIDEST_NAME, max(map(_ems, words), default=0) + 0.5))


def _row(cells: Sequence[Inline], kinds: Sequence[str], sides: str) -> str:
    written = [
        f"{RAGGED[side]} {_cell(cell)}" if kind.startswith("p") else _cell(cell)
        for cell, kind, side in zip(cells, kinds, sides, strict=True)
    ]
    # In a ragged cell, a double backslash would end the cell's line and not the row.
    return " & ".join(written) + (r" \tabularnewline" if kinds[-1].startswith("p") else r" \\")


def _cell(cell: Inline) -> str:
    return _text(cell) if isinstance(cell, str) else inline(cell)


def _text(text: str) -> str:
    """A line never breaks at a comparison, and within a name only where it must."""
    written = for_any_document(SIGN.sub("\xa0\\1\xa0", MINUS.sub("−", text)))
    return written.replace("\xa0", "~").replace(r"\allowbreak{}", r"\nolinebreak[3]")


@cache
def _fonts() -> StandIn:
    return StandIn(COMPUTER_MODERN, "en")


def _ems(text: str) -> float:
    return _fonts().width(text)
