"""A document as a LaTeX file. XeLaTeX compiles any; pdfLaTeX too, if the names are in Western European letters."""

from treeviz.exporters.tex_text import CJK, FOREIGN, escaped
from treeviz.exporters.tikz import tikz_picture
from treeviz.figure.space import paper
from treeviz.notes import warn
from treeviz.options.values import MM
from treeviz.reports.document import (
    Document,
    Equations,
    Heading,
    Paragraph,
    Picture,
    Table,
)
from treeviz.reports.writers.booktabs import report_table
from treeviz.reports.writers.tex import aligned_rows, inline, with_names

TEXT_SIZE = 10
MARGIN = 22 * MM
# A report's figures were measured in a font without serifs.
PICTURES = "\\usepackage{tikz}\n\\tikzset{treeviz text/.style={font=\\sffamily}}\n"

PREAMBLE = r"""% !TeX program = xelatex
\documentclass{article}
\usepackage[papersize={PAPER},margin=22mm]{geometry}
\usepackage{iftex,booktabs,longtable}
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
    sheet = paper(document.style.page or "a4", document.style.orientation)
    parts = [rf"{{\LARGE\bfseries\raggedright {escaped(document.title)}\par}}"]
    for block in document.blocks:
        match block:
            case Heading(level, text):
                parts.append(rf"\{'sub' * (level - 1)}section*{{{escaped(text)}}}")
            case Paragraph(inlines, tone):
                text = "".join(map(inline, inlines))
                wrappers = {"verdict": "\\begin{quote}\n%s\n\\end{quote}", "note": r"{\small %s\par}"}
                parts.append(wrappers.get(tone, "%s") % text)
            case Equations(rows):
                # After a blank line a display would start with an empty one of its own.
                parts[-1] += f"\n\\begin{{align*}}\n{with_names(aligned_rows(rows))}\n\\end{{align*}}"
            case Table():
                parts.append(report_table(block, (sheet.width - 2 * MARGIN) / TEXT_SIZE))
            case Picture():
                figure = block.draw(sheet.width - 2 * MARGIN, block.share * (sheet.height - 2 * MARGIN))
                parts.append(f"\\begin{{center}}\n{tikz_picture(figure)}\n\\end{{center}}")
    body = "\n\n".join(parts)
    pictures = PICTURES if any(isinstance(block, Picture) for block in document.blocks) else ""
    preamble = PREAMBLE.replace("PAPER", f"{sheet.width / MM:.1f}mm,{sheet.height / MM:.1f}mm").replace(
        "PACKAGES", pictures + _fonts(body)
    )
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
