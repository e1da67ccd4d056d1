"""Formulas in TeX's notation, within what LaTeX, KaTeX and MathJax all read."""

import re
from collections.abc import Sequence

from treeviz.exporters.tex_text import escaped
from treeviz.reports.document import Blank, Formula, Inline, Strong
from treeviz.reports.formulas import Atom, Built, Math, Row, continues_sum

SIGNS = {"−": "-", "×": r"\times", "∣": r"\mid", "≤": r"\le", "∑": r"\sum", "Δ": r"\Delta", "…": r"\cdots"}
SIGNS |= {"α": r"\alpha", "χ": r"\chi", "ȳ": r"\bar{y}", "∕": "/"}


def tex(formula: Math) -> str:
    parts = (("" if part.kind == "paren" or part == Atom("sign", ",") else " ") + _part(part) for part in formula)
    return "".join(parts).strip()


def aligned_rows(rows: Sequence[Row]) -> str:
    """The body of an `aligned` or `align*` environment."""
    indents = (r"\quad {} " if continues_sum(row) else "" for row in rows)
    lines = (f"{tex(left)} &{indent}{tex(right)}".lstrip() for (left, right), indent in zip(rows, indents, strict=True))
    return " \\\\\n".join(lines)


def _part(part: Atom | Built) -> str:
    match part:
        case Atom("function", "log"):
            return r"\log"
        case Atom("function", text):
            return rf"\mathrm{{{text}}}"
        case Atom("name", text):
            assert text.replace(" ", "").isalnum(), "only names without signs are put in formulas"
            return rf"\text{{{text}}}"
        case Atom("number", text):
            digits, _, power = text.replace("−", "-").partition("e")
            return rf"{digits} \times 10^{{{power}}}" if power else digits
        case Atom(_, text):
            return SIGNS.get(text, text)
        case Built("frac", first, second):
            return rf"\frac{{{tex(first)}}}{{{tex(second)}}}"
        case Built("paren", first, _):
            tall = any(one.kind == "frac" for one in first)
            return rf"\left( {tex(first)} \right)" if tall else f"({tex(first)})"
    assert isinstance(part, Built)
    return f"{tex(part.first)}{'_' if part.kind == 'sub' else '^'}{{{tex(part.second)}}}"


def inline(part: Inline) -> str:
    """A part of a paragraph or a cell, for LaTeX alone."""
    if isinstance(part, Formula):
        return f"${with_names(tex(part.math))}$"
    if isinstance(part, Blank) and part.lines:
        return rf"\framebox[\linewidth]{{\rule{{0pt}}{{{part.lines}\baselineskip}}}}"
    if isinstance(part, Blank):
        length = f" {len(part.text) / 2:g}em"
        return rf"\rule{{0pt}}{{1.5em}}\rule[-0.2em]{{\ifdim{length}>\linewidth\linewidth\else{length}\fi}}{{0.4pt}}"
    return rf"\textbf{{{escaped(part.text)}}}" if isinstance(part, Strong) else escaped(part)


def with_names(formula: str) -> str:
    """The names in a formula are letters and digits, which may yet be signs to LaTeX, as in CO₂."""
    return re.sub(r"(?<=\\text\{)[^}]*", lambda name: escaped(name[0]), formula)
