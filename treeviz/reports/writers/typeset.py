"""A document as a PDF, typeset in this process by Typst."""

from pathlib import Path

from treeviz.exporters.fontfiles import font_folder
from treeviz.exporters.pdf import compiled, pdf
from treeviz.figure.colours import THEMES, mix
from treeviz.figure.fonts import Fonts
from treeviz.figure.space import paper
from treeviz.options.values import MM
from treeviz.reports.document import Document, Picture

TEMPLATE = Path(__file__).with_name("document.typ")
MARGIN = 20 * MM
# Of the text's height, so that the tree shares the first page with the title and what is said of the table.
PICTURE_SHARE = 0.74


def typeset(document: Document) -> bytes:
    style = document.style
    sheet, theme = paper(style.page or "a4", style.orientation), THEMES[style.theme]
    room = sheet.width - 2 * MARGIN, PICTURE_SHARE * (sheet.height - 2 * MARGIN)
    characters = "".join({*"".join(document.texts()), *"0123456789"})
    with font_folder(Fonts(style.font, document.script), [(characters, False), (characters, True)]) as (folder, names):
        blocks: list[object] = []
        for index, block in enumerate(document.blocks):
            if isinstance(block, Picture):
                (folder / f"{index}.pdf").write_bytes(pdf(block.draw(*room)))
            blocks.append(("picture", f"/{index}.pdf") if isinstance(block, Picture) else block)
        given = {
            "title": document.title,
            "blocks": blocks,
            "families": names,
            "lang": document.script if document.script != "en" else document.lang,
            "page": (sheet.width, sheet.height, MARGIN),
            "colours": theme._asdict() | {"wash": mix(theme.background, theme.high, 0.08)},
        }
        # Unlike a figure, a document needs the mathematical font that Typst carries.
        return compiled(TEMPLATE, given, folder, own_fonts=True, format="pdf", pdf_tags=False)
