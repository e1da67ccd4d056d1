"""A document as a PDF, typeset by Typst."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import msgspec

from treeviz.errors import OutputError
from treeviz.exporters.fontfiles import font_folder
from treeviz.exporters.pdf_document import VERSION, pdf
from treeviz.figure.colours import THEMES, mix
from treeviz.figure.fonts import Fonts
from treeviz.reports.document import Document, Picture
from treeviz.reports.page import TEXT_SIZE, DocumentPage

TEMPLATE = Path(__file__).with_name("document.typ")
SCRIPT = Path(__file__).with_name("typst_process.py")
# On a page of fewer lines than this, a picture has room under a heading alone, and blocks break more freely.
FEW_LINES, SHORT_PAGE_SHARE = 40, 0.84


def typeset(document: Document) -> bytes:
    style = document.style
    page, theme = DocumentPage.of(style), THEMES[style.theme]
    width, height = page.width - 2 * page.margin, page.height - 2 * page.margin
    is_short = height < FEW_LINES * page.text_size
    characters = "".join({*"".join(document.texts()), *"0123456789"})
    with font_folder(Fonts(style.font, document.script), [(characters, False), (characters, True)]) as (folder, names):
        blocks: list[object] = []
        for index, block in enumerate(document.blocks):
            if isinstance(block, Picture):
                figure = block.draw(width, height * (SHORT_PAGE_SHARE if is_short else block.share))
                (folder / f"{index}.pdf").write_bytes(pdf(figure))
            blocks.append(("picture", f"/{index}.pdf") if isinstance(block, Picture) else block)
        given = {
            "title": document.title,
            "blocks": blocks,
            "families": names,
            "lang": document.script if document.script != "en" else document.lang,
            "page": (*page, TEXT_SIZE),
            "short": is_short,
            "colours": theme._asdict() | {"wash": mix(theme.background, theme.high, 0.08)},
        }
        return _compiled(given, folder)


def _compiled(given: object, folder: Path) -> bytes:
    spec = find_spec("typst")
    assert spec and spec.origin, "the package typst is not installed"
    # Isolated and without site-packages, Python starts in a few milliseconds and runs nothing from the user's folder.
    command = [sys.executable, "-I", "-S", SCRIPT, Path(spec.origin).parents[1], TEMPLATE, folder, VERSION]
    done = subprocess.run(list(map(str, command)), input=msgspec.json.encode(given), capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        raise OutputError(f"Typst could not set the PDF: {said[-1]}")
    return done.stdout
