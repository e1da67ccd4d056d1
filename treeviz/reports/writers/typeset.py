"""A document as a PDF, typeset by Typst."""

import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import msgspec

from treeviz.errors import OutputError
from treeviz.exporters.fontfiles import font_folder
from treeviz.exporters.pdf_document import VERSION, pdf
from treeviz.figure.colours import THEMES, mix
from treeviz.figure.fonts import Fonts
from treeviz.reports.document import Block, Document, Heading, Picture
from treeviz.reports.page import TEXT_SIZE, DocumentPage

TEMPLATE = Path(__file__).with_name("document.typ")
SCRIPT = Path(__file__).with_name("typst_process.py")
# On a page of fewer lines than this, a picture has room under a heading alone, and blocks break more freely.
FEW_LINES, SHORT_PAGE_SHARE = 40, 0.84
# The text of a slide may shrink to this share of its size to hold a second step, and to its square to keep one whole.
LEAST_SCALE = 0.78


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
            "steps": _steps(document.blocks),
            "least-scale": 1 if style.font_size else LEAST_SCALE,
            "colours": theme._asdict() | {"wash": mix(theme.background, theme.high, 0.08)},
        }
        return _compiled(given, folder)


def _steps(blocks: Sequence[Block]) -> list[tuple[int, int, bool]]:
    """Where each step starts and stops among the blocks, and whether it takes a new slide.

    A step is a heading with what follows it, or a picture. A section that has subheadings takes a new slide.
    """
    starts = [0]
    for at, (before, block) in enumerate(pairwise(blocks), 1):
        if isinstance(block, Heading | Picture) and not isinstance(before, Heading):
            starts.append(at)
    firsts = [blocks[at] for at in starts]
    levels = [block.level if isinstance(block, Heading) else 0 for block in firsts]
    opens = [pair == (1, 2) for pair in pairwise([*levels, 0])]
    return list(zip(starts, [*starts[1:], len(blocks)], opens, strict=True))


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
