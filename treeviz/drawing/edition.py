"""A tree as a site or a manual publishes it: in several formats at once, with a few facts about it."""

import io
from collections.abc import Iterable
from typing import NamedTuple

from treeviz.drawing.export import Exported, export
from treeviz.drawing.request import request
from treeviz.exporters.pdf import page_pixels
from treeviz.figure.content import StyledTree
from treeviz.figure.space import COLUMN_MARGIN, Space, given_space
from treeviz.learn.plan import NAMES
from treeviz.options.declarations import Options
from treeviz.options.values import MM
from treeviz.wording import numbers
from treeviz.wording.nodes import printable

# The text of an A4 or letter page, so that LaTeX has no need to shrink a figure.
TEXT_AREA = Space(158 * MM, 200 * MM, COLUMN_MARGIN)
SHEET_DPI = 120
# The colour of the line around a sheet, and the pixels outside it.
SHEET_EDGE, SHEET_MARGIN = "#b3bdc9", 16


class Edition(NamedTuple):
    files: dict[str, Exported]
    description: str
    lang: str
    # The text of each fact, by the key of its caption.
    facts: dict[str, str]


def edition(source: object, formats: Iterable[str], options: Options, in_text: bool) -> Edition:
    asked = request(source, **options)
    styled, space = asked.only(), TEXT_AREA if in_text and not given_space(asked.style) else None
    files = {name: export(asked, name, space) for name in formats}
    return Edition(files, styled.wording.description(), styled.wording.lang, _facts(styled))


def _facts(styled: StyledTree) -> dict[str, str]:
    tree, wording = styled.tree, styled.wording
    facts = {}
    if tree.training:
        facts["algorithm"] = NAMES[tree.training.algorithm]
    elif tree.origin:
        facts["source"] = wording.member() or printable(tree.origin.model or tree.origin.library)
    if tree.target:
        facts["target"] = wording.name(tree.target)
    if tree.nodes[0].samples is not None:
        facts["samples"] = numbers.amount(tree.nodes[0].samples)
    sizes = {"nodes": len(tree.nodes), "leaves": tree.leaf_count(), "depth": max(styled.views.depths)}
    return facts | {key: f"{size:,}" for key, size in sizes.items()}


def first_pages(pdf: bytes, most: int) -> tuple[bytes, int]:
    """A PNG of the first pages of a PDF, side by side, and how many pages it has."""
    from PIL import Image, ImageOps

    pages, count = page_pixels(pdf, SHEET_DPI, most)
    sheets = [ImageOps.expand(ImageOps.expand(page.image(), 2, SHEET_EDGE), SHEET_MARGIN, "white") for page in pages]
    whole = Image.new("RGB", (sum(sheet.width for sheet in sheets), max(sheet.height for sheet in sheets)), "white")
    for index, sheet in enumerate(sheets):
        whole.paste(sheet, (sum(before.width for before in sheets[:index]), 0))
    whole.save(file := io.BytesIO(), "png")
    return file.getvalue(), count
