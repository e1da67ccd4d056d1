"""A document as plain text, aligned for wide characters."""

import re
from collections.abc import Iterator

from treeviz.exporters.text.columns import aligned, width
from treeviz.reports.document import Blank, Document, Equations, Formula, Heading, Inline, Paragraph, Strong, Table
from treeviz.reports.formulas import LINE, continues_sum, plain

# A word with the spaces after it, or a Han character with the punctuation that may not start a line.
PIECE = re.compile(r"[“（]*(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff“（，。、；：]+)[，。、；：）”]*\s*|.")
INDENT = "  "


def terminal(document: Document) -> str:
    parts = [[document.title, "=" * min(LINE, width(document.title))]]
    for block in document.blocks:
        match block:
            case Heading(1, text):
                parts.append(["", text, "-" * min(LINE, width(text))])
            case Heading(_, text):
                parts.append([f"[{text}]"])
            case Paragraph([Blank(text, height)]) if height:
                parts.append([*[""] * height, text])
            case Paragraph(inlines, tone):
                first, rest = ("=> ", "   ") if tone == "verdict" else ("", "")
                lines = _wrapped("".join(map(text_of, inlines)), LINE - len(first))
                parts.append([(rest if index else first) + line for index, line in enumerate(lines)])
            case Equations():
                parts.append(list(_equations(block)))
            case Table():
                parts.append(_table(block))
    return "\n\n".join(map("\n".join, parts))


def text_of(part: Inline) -> str:
    if isinstance(part, Formula):
        return plain(part.math)
    return part.text if isinstance(part, Strong) else part


def _wrapped(text: str, room: int) -> list[str]:
    lines = [""]
    for piece in PIECE.findall(text):
        if lines[-1] and width(lines[-1] + piece.rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _equations(block: Equations) -> Iterator[str]:
    lefts = [plain(left) for left, _ in block.rows]
    widest = max(map(width, lefts))
    for left, row in zip(lefts, block.rows, strict=True):
        gap = " " * (widest - width(left) + (3 if continues_sum(row) else 1))
        yield INDENT + left + gap + plain(row[1], continued=True)


def _table(block: Table) -> list[str]:
    rows = [list(map(text_of, row)) for row in (block.head, *block.rows)]
    head, *body = aligned(rows, [at for at, side in enumerate(block.align) if side == "l"])
    return [INDENT + line for line in (head, "-" * max(map(width, (head, *body))), *body)]
