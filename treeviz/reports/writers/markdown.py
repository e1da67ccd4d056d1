"""A document as Markdown with math between dollar signs, as GitHub, Jupyter and Pandoc read it."""

import re

from msgspec.structs import replace

from treeviz.exporters.text.mermaid import mermaid
from treeviz.reports.document import (
    Blank,
    Document,
    Equations,
    Formula,
    Heading,
    Inline,
    Paragraph,
    Picture,
    Strong,
    Table,
)
from treeviz.reports.writers.tex import aligned_rows, tex
from treeviz.wording.nodes import Wording

# An underscore inside a word, and a comparison sign before a space, are never markup.
MARKUP = re.compile(r"[\\`*\[\]|~#$^@]|(?<![^\W_])_|_(?![^\W_])|<(?! )|&(?=[#\w]+;)|:(?=//|\w+:)|(?<=www)\.")
MOST_NODES = 40
# What would make a list or a quotation of a paragraph.
OPENING = re.compile(r"^(\d*)((?<=\d)[.)](?= )|(?<!\d)[-+>=])")


def markdown(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}"]
    for block in document.blocks:
        match block:
            case Heading(level, text):
                parts.append(f"{'#' * (level + 1)} {_escaped(text)}")
            case Paragraph(inlines, tone):
                text = OPENING.sub(r"\1\\\2", "".join(map(_inline, inlines)))
                parts.append(f"> {text}" if tone == "verdict" else text)
            case Equations(rows):
                parts.append(f"$$\n\\begin{{aligned}}\n{aligned_rows(rows)}\n\\end{{aligned}}\n$$")
            case Table(head, rows, align):
                rule = [":--" if side == "l" else "--:" for side in align]
                lines = [map(_inline, head), rule, *(map(_inline, row) for row in rows)]
                parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
            case Picture(trees=trees):
                for label, wording in trees:
                    parts += filter(None, [_inline(Strong(label)), _flowchart(wording)])
    return "\n\n".join(parts) + "\n"


def _flowchart(wording: Wording) -> str:
    """The tree in Mermaid, down to the depth at which it is still readable. Its nodes have the text's numbers."""
    tree = wording.tree
    depths = sorted(tree.depths())
    depth = wording.style.max_depth
    if depth is None and len(depths) > MOST_NODES:
        depth = max(1, depths[MOST_NODES] - 1)
    return f"```mermaid\n{mermaid(Wording(tree, replace(wording.style, max_depth=depth)), is_numbered=True)}\n```"


def _inline(part: Inline) -> str:
    if isinstance(part, Formula):
        return f"${tex(part.math)}$"
    if isinstance(part, Blank):
        return _escaped(part.text) + "<br>" * part.lines
    if not isinstance(part, Strong):
        return _escaped(part)
    # Asterisks next to punctuation do not always close.
    text = _escaped(part.text)
    if not text:
        return ""
    return f"**{text}**" if text[0].isalnum() and text[-1].isalnum() else f"<b>{text}</b>"


def _escaped(text: str) -> str:
    return MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else f"\\{found[0]}", text)
