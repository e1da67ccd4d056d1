"""A document as a LaTeX file. XeLaTeX compiles any; pdfLaTeX too, if the names are in Western European letters."""

import re

from treeviz.exporters.tex_text import CJK, FOREIGN, escaped
from treeviz.exporters.text.columns import width
from treeviz.exporters.tikz import tikz_picture
from treeviz.figure.space import paper
from treeviz.notes import warn
from treeviz.options.values import MM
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
from treeviz.reports.writers.terminal import text_of
from treeviz.reports.writers.tex import aligned_rows, tex

# Terminal cells across the text, and those that the space between two columns takes.
CELLS, GAP = 88, 2.5
MOST_ON_A_PAGE = 21
MARGIN = 22 * MM
# A report's figures were measured in a font without serifs.
PICTURES = "\\usepackage{tikz}\n\\tikzset{treeviz text/.style={font=\\sffamily}}\n"

PREAMBLE = r"""% !TeX program = xelatex
\documentclass[PAPER]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{iftex,array,booktabs,longtable}
\usepackage[fleqn]{amsmath}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\else
  \usepackage{fontspec}
\fi
PACKAGES\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\mathindent}{1.5em}
\setlength{\LTleft}{1.5em}
\setcounter{LTchunksize}{500}
\setlength{\emergencystretch}{3em}
\renewcommand{\arraystretch}{1.25}
\allowdisplaybreaks
\raggedbottom
\begin{document}"""


def latex(document: Document) -> str:
    size = "letter" if document.style.page == "letter" else "a4"
    sheet = paper(size)
    parts = [rf"{{\LARGE\bfseries\raggedright {escaped(document.title)}\par}}"]
    for block in document.blocks:
        match block:
            case Heading(level, text):
                parts.append(rf"\{'sub' * (level - 1)}section*{{{escaped(text)}}}")
            case Paragraph(inlines, tone):
                text = "".join(map(_inline, inlines))
                wrappers = {"verdict": "\\begin{quote}\n%s\n\\end{quote}", "note": r"{\small %s\par}"}
                parts.append(wrappers.get(tone, "%s") % text)
            case Equations(rows):
                # After a blank line a display would start with an empty one of its own.
                parts[-1] += f"\n\\begin{{align*}}\n{_named(aligned_rows(rows))}\n\\end{{align*}}"
            case Table():
                parts.append(_table(block))
            case Picture():
                figure = block.draw(sheet.width - 2 * MARGIN, block.share * (sheet.height - 2 * MARGIN))
                parts.append(f"\\begin{{center}}\n{tikz_picture(figure)}\n\\end{{center}}")
    body = "\n\n".join(parts)
    pictures = PICTURES if any(isinstance(block, Picture) for block in document.blocks) else ""
    preamble = PREAMBLE.replace("PAPER", f"{size}paper").replace("PACKAGES", pictures + _fonts(body))
    return f"{preamble}\n\n{body}\n\n\\end{{document}}\n"


def _fonts(body: str) -> str:
    lines = "\\usepackage[scheme=plain]{ctex}\n" if CJK.search(body) else ""
    if foreign := sorted(set(FOREIGN.findall(body))):
        mend = "compile it with XeLaTeX, and check the font that \\setmainfont names in it"
        warn(f"LaTeX's usual fonts lack {' '.join(foreign[:6])}; {mend}")
        # pdfLaTeX would stop at a character that it does not know, so it is told to print the character's number.
        lines += "\\ifPDFTeX\n"
        lines += "".join(
            f"  \\DeclareUnicodeCharacter{{{ord(one):04X}}}{{{{[U+{ord(one):04X}]}}}}\n" for one in foreign
        )
        lines += "\\else\n  \\IfFontExistsTF{DejaVu Sans}{\\setmainfont{DejaVu Sans}[Scale=0.82]}{}\n\\fi\n"
    return lines


def _table(table: Table) -> str:
    """A repeated head would need a second run of LaTeX to line up, so a long table has its head only once."""
    head, *rows = (" & ".join(map(_inline, row)) + r" \\" for row in (table.head, *table.rows))
    kind, indent = ("tabular", r"\hspace*{1.5em}") if len(rows) <= MOST_ON_A_PAGE else ("longtable", "")
    start = rf"{indent}\begin{{{kind}}}{{@{{}}{_columns(table)}@{{}}}}"
    return "\n".join([start, r"\toprule", head, r"\midrule", *rows, r"\bottomrule", rf"\end{{{kind}}}"])


def _columns(table: Table) -> str:
    """Where the table is too wide, its widest columns wrap."""
    columns = zip(table.head, *table.rows, strict=True)
    widths = [max(width(text_of(cell)) * (0.7 if isinstance(cell, Formula) else 1) for cell in own) for own in columns]
    limit = max(widths)
    while limit > 8 and sum(min(own, limit) + GAP for own in widths) > CELLS:
        limit -= 1
    ragged = {"l": r">{\raggedright\arraybackslash}", "r": r">{\raggedleft\arraybackslash}"}
    return "".join(
        side if own <= limit else rf"{ragged[side]}p{{{0.96 * limit / CELLS:.2f}\linewidth}}"
        for side, own in zip(table.align, widths, strict=True)
    )


def _inline(part: Inline) -> str:
    if isinstance(part, Formula):
        return f"${_named(tex(part.math))}$"
    if isinstance(part, Blank) and part.lines:
        return rf"\framebox[\linewidth]{{\rule{{0pt}}{{{part.lines}\baselineskip}}}}"
    if isinstance(part, Blank):
        length = f" {len(part.text) / 2:g}em"
        return rf"\rule{{0pt}}{{1.5em}}\rule[-0.2em]{{\ifdim{length}>\linewidth\linewidth\else{length}\fi}}{{0.4pt}}"
    return rf"\textbf{{{escaped(part.text)}}}" if isinstance(part, Strong) else escaped(part)


def _named(formula: str) -> str:
    """The names in a formula are letters and digits, which may yet be signs to LaTeX, as in CO₂."""
    return re.sub(r"(?<=\\text\{)[^}]*", lambda name: escaped(name[0]), formula)
