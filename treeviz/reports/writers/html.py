"""A document as HTML with MathML. It has no ids or scripts, so any number can share a page."""

from collections.abc import Iterator
from functools import cache

from treeviz.explorer.notebook import inline_figure
from treeviz.exporters.svg import font_faces
from treeviz.figure.colours import THEMES
from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.figure.scene import Figure
from treeviz.reports.document import Document, Table
from treeviz.reports.formulas import Atom, Built, Math, continues_sum, plain
from treeviz.reports.writers.printing import least_width
from treeviz.reports.writers.terminal import text_of
from treeviz.templates import fill

# The room for a figure, in points.
WIDTH, HEIGHT = 620.0, 460.0
# About as many characters of a formula as a phone shows on one line.
PHONE_LINE = 36
# The most width of running text, and of a table that has the page to itself.
TEXT_EMS, TABLE_EMS = 54, 76


def fragment(document: Document, most_height: str | None = None) -> str:
    """One element. Past `most_height`, a CSS length, it scrolls on a wide screen."""
    return fill(
        "reports/writers/fragment.html",
        document=document,
        lang=LANGUAGE_TAGS.get(document.lang, document.lang),
        most_height=most_height,
        ems=_ems(document),
        cache=cache,
        terms=_terms,
        table_ems=_table_ems,
        continues_sum=continues_sum,
        figure=lambda block: figure_element(block.draw(WIDTH, HEIGHT)),
    )


def page(document: Document) -> str:
    """A whole page, in the document's theme and font if it names them."""
    style, css = document.style, ""
    if style.theme != "default":
        theme = THEMES[style.theme]
        css += f"body{{background:{theme.background};color:{theme.ink}}}"
    if style.font_size and document.is_one_table:
        css += f"body .treeviz-leaves table{{font-size:{style.font_size:g}pt}}"
    if style.font:
        characters = "".join(sorted({*"".join(document.texts())}))
        faces, families = font_faces(Fonts(style.font, document.script), [(characters, False), (characters, True)])
        css += f"{faces}.treeviz-document{{font-family:{families}}}"
    body = fragment(document)
    return fill("reports/writers/page.html", title=document.title, fragment=body, css=css, ems=_ems(document)) + "\n"


def figure_element(figure: Figure) -> str:
    """A figure that scrolls sideways in a narrow window, rather than shrink."""
    return fill("reports/writers/figure.html", figure=inline_figure(figure))


def _ems(document: Document) -> int:
    return TABLE_EMS if document.is_one_table else TEXT_EMS


def _table_ems(table: Table) -> int:
    return least_width(map(text_of, column) for column in zip(table.head, *table.rows, strict=True))


def _terms(formula: Math) -> list[Math]:
    """The pieces that a line may break between. Browsers never break inside MathML."""
    pieces: list[Math] = []
    before = None
    for part in _opened(formula):
        is_sign = isinstance(part, Atom) and part.kind == "sign" and part.text in "=+−×≈"
        follows_sign = isinstance(before, Atom) and before.kind == "sign" and before.text in "=+−×≈("
        if not pieces or (is_sign and not follows_sign):
            pieces.append(())
        pieces[-1] += (before := part,)
    return pieces


def _opened(formula: Math) -> Iterator[Atom | Built]:
    """Parentheses or a numerator longer than a line are laid out flat, so that a line can break within them."""
    for part in formula:
        if isinstance(part, Built) and part.kind in ("paren", "frac") and len(plain(part.first)) > PHONE_LINE:
            yield from (Atom("sign", "("), *_opened(part.first), Atom("sign", ")"))
            if part.kind == "frac":
                yield from (Atom("sign", "∕"), Built("paren", part.second) if part.second[1:] else part.second[0])
        else:
            yield part
