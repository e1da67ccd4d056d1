"""A document as HTML with MathML. It has no ids, scripts or style sheet, so any number can share a page."""

from html import escape

from treeviz.exporters.svg import svg
from treeviz.figure.fonts import LANGUAGE_TAGS
from treeviz.figure.scene import Figure
from treeviz.reports.document import (
    Block,
    Document,
    Equations,
    Formula,
    Heading,
    Inline,
    Paragraph,
    Strong,
    Table,
)
from treeviz.reports.formulas import Atom, Built, Math, continues_sum

# The room for a figure, in points.
WIDTH, HEIGHT = 620.0, 460.0
RULE = "1px solid #8592a1"
TONES = {"plain": "", "note": ";opacity:.75", "verdict": ";padding:.4em .8em;border-left:3px solid #2a72b0"}
TAGS = {"number": "mn", "sign": "mo", "variable": "mi", "function": "mi", "name": "mtext"}
TAGS |= {"frac": "mfrac", "sub": "msub", "sup": "msup"}


def fragment(document: Document, most_height: str = "none") -> str:
    """One element. Past `most_height`, a CSS length, it scrolls."""
    body = "\n".join([f'<h2 style="margin:.3em 0">{escape(document.title)}</h2>', *map(_block, document.blocks)])
    style = f"max-width:54em;max-height:{most_height};overflow:auto;line-height:1.45"
    # Notebooks would otherwise read a name with two dollar signs as TeX.
    classes, lang = "treeviz-document tex2jax_ignore mathjax_ignore", LANGUAGE_TAGS.get(document.lang, document.lang)
    return f'<div class="{classes}" lang="{lang}" style="{style}">\n{body}\n</div>'


def page(document: Document) -> str:
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(document.title)}'
    style = "font-family:system-ui,sans-serif;max-width:54em;margin:2em auto;padding:0 1em"
    body = f'<body style="{style}">\n{fragment(document)}\n</body>'
    return f"<!doctype html>\n<html><head>{head}</title></head>{body}</html>\n"


def figure_element(figure: Figure) -> str:
    """A figure that scrolls sideways in a narrow window, rather than shrink."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="margin:.8em 0;overflow-x:auto">{svg(figure)}</div>'


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f'<h{level + 2} style="margin:1.1em 0 .3em">{escape(text)}</h{level + 2}>'
        case Paragraph(inlines, tone):
            return f'<p style="margin:.6em 0{TONES[tone]}">{"".join(map(_inline, inlines))}</p>'
        case Equations(rows):
            cells = "".join(
                f'<div style="justify-self:end">{_math(row[0], True)}</div>'
                f'<div style="padding-left:{1.2 * continues_sum(row):g}em">{_math(row[1], True)}</div>'
                for row in rows
            )
            grid = "display:grid;grid-template-columns:max-content max-content;align-items:baseline;row-gap:.45em"
            return f'<div style="{grid};margin:.7em 0 .7em 1.5em">{cells}</div>'
        case Table():
            return _table(block)
    return figure_element(block.draw(WIDTH, HEIGHT))


def _table(table: Table) -> str:
    sides = [f"padding:.2em .6em;text-align:{'left' if side == 'l' else 'right'}" for side in table.align]
    head, *rows = (
        "".join(f'<{tag} style="{side}">{_inline(cell)}</{tag}>' for cell, side in zip(row, sides, strict=True))
        for tag, row in (("th", table.head), *(("td", row) for row in table.rows))
    )
    style = f"border-collapse:collapse;margin:.7em 0 .7em 1.5em;border-top:{RULE};border-bottom:{RULE}"
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    head = f'<thead><tr style="border-bottom:{RULE}">{head}</tr></thead>'
    return f'<table style="{style}">{head}<tbody>{body}</tbody></table>'


def _inline(part: Inline) -> str:
    if isinstance(part, Formula):
        return _math(part.math)
    return f"<b>{escape(part.text)}</b>" if isinstance(part, Strong) else escape(part)


def _math(formula: Math, display: bool = False) -> str:
    return f'<math displaystyle="{str(display).lower()}">{_row(formula)}</math>'


def _row(formula: Math) -> str:
    return f"<mrow>{''.join(map(_part, formula, (None, *formula)))}</mrow>"


def _part(part: Atom | Built, before: Atom | Built | None) -> str:
    if isinstance(part, Atom):
        if part.text == "log":
            return '<mo lspace=".17em" rspace="0">log</mo>'
        tag = "mi" if part.text in ("Δ", "α", "ȳ") else TAGS[part.kind]
        form = ' form="prefix"' if part.text == "−" and before == Atom("sign", "=") else ""
        return f"<{tag}{form}>{escape(part.text)}</{tag}>"
    if part.first == (Atom("function", "log"),):
        return f'<msub>{_row(part.first)}{_row(part.second)}</msub><mspace width=".17em"></mspace>'
    if part.kind == "paren":
        tall = str(any(one.kind == "frac" for one in part.first)).lower()
        return f'<mrow><mo stretchy="{tall}">(</mo>{_row(part.first)}<mo stretchy="{tall}">)</mo></mrow>'
    return f"<{TAGS[part.kind]}>{_row(part.first)}{_row(part.second)}</{TAGS[part.kind]}>"
