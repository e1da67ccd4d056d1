"""A tree as a site or a manual publishes it: in several formats at once, with a few facts about it."""

import io
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.drawing.export import Exported, export, request_for
from treeviz.exporters.formats import TEXT_AREA, TREES, extensions, picture
from treeviz.exporters.pdf import page_pixels
from treeviz.figure.colours import THEMES
from treeviz.figure.compose import compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space, given_space
from treeviz.learn.plan import NAMES
from treeviz.options.declarations import Given
from treeviz.options.given import Options
from treeviz.wording import numbers
from treeviz.wording.nodes import printable

SHEET_DPI = 120
# The colour of the line around a sheet, and the pixels outside it.
SHEET_EDGE, SHEET_MARGIN = "#b3bdc9", 16


class Edition(NamedTuple):
    files: dict[str, Exported]
    description: str
    lang: str
    # The text of each fact, by the key of its caption.
    facts: dict[str, str]
    # An SVG for each step, if the style asks for steps.
    steps: list[bytes]
    # The options that were given for many figures, and were dropped for this one.
    idle: list[str]


def edition(source: object, formats: Collection[str], given: Given, in_text: bool = False) -> Edition:
    """`given` has the keywords of `render`. `in_text` makes the tree one picture that fits a page's text."""
    options = Options.of(given)
    asked = request_for(source, options, [TREES[name].output for name in formats], f"on {extensions(formats)}")
    styled, style = asked.only(), asked.style
    space = Space(*TEXT_AREA, COLUMN_MARGIN) if in_text and not given_space(style) else None
    if in_text:  # a document's figure is one picture, even as a PDF
        asked = asked._replace(style=replace(style, pages=False))
    files = {name: export(asked, name, space) for name in formats}
    description = styled.wording.description()
    scenes = compose(styled, True, space).pages if style.steps and "svg" in files else []
    steps = [picture(Figure([scene], styled.fonts, description), "svg", style) for scene in scenes]
    idle = [name for name in given.get("defaults", ()) if getattr(style, name, True) in (None, {}, ())]
    return Edition(files, description, styled.wording.lang, _facts(styled), steps, idle)


def background(given: Given) -> str:
    """The colour that a figure with these keywords is meant to lie on."""
    return THEMES[Options.of(given).style.theme].background


def _facts(styled: StyledTree) -> dict[str, str]:
    tree, wording = styled.tree, styled.wording
    facts = {}
    if tree.training:
        facts["algorithm"] = NAMES[tree.training.algorithm]
    elif tree.origin:
        facts["source"] = wording.member() or printable(tree.origin.model or tree.origin.library)
    if tree.is_edited():
        facts = {key: wording.words["edited maker"].format(maker) for key, maker in facts.items()}
    if tree.target:
        facts["target"] = wording.name(tree.target)
    if tree.nodes[0].samples is not None:
        facts["samples"] = numbers.amount(tree.nodes[0].samples)
    sizes = {"nodes": len(tree.nodes), "leaves": tree.leaf_count(), "depth": max(styled.views.depths)}
    return facts | {key: f"{size:,}" for key, size in sizes.items()}


def first_pages(pdf: bytes, most: int, paper: str) -> tuple[list[bytes], int]:
    """PNGs of the first pages of a PDF, side by side and then one by one, and how many pages it has."""
    from PIL import Image, ImageOps

    pages, count = page_pixels(pdf, SHEET_DPI, most, transparent=True)
    clear = [page.image().convert("RGBA") for page in pages]
    flat = [Image.alpha_composite(Image.new("RGBA", own.size, paper), own).convert("RGB") for own in clear]
    sheets = [ImageOps.expand(ImageOps.expand(own, 2, SHEET_EDGE), SHEET_MARGIN, "white") for own in flat]
    whole = Image.new("RGB", (sum(sheet.width for sheet in sheets), max(sheet.height for sheet in sheets)), "white")
    for index, sheet in enumerate(sheets):
        whole.paste(sheet, (sum(before.width for before in sheets[:index]), 0))
    files = []
    for image in (whole, *sheets):
        image.save(file := io.BytesIO(), "png", dpi=(SHEET_DPI, SHEET_DPI))
        files.append(file.getvalue())
    return files, count
