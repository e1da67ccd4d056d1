"""Putting the explorer's page together. Its markup, style and script are the files beside this one."""

import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from treeviz.explorer.candidates import candidate_table
from treeviz.explorer.details import details, rest_detail
from treeviz.explorer.parts import TreeParts
from treeviz.explorer.pictures import EM, PartPainter, SvgColour
from treeviz.explorer.search_terms import CategoryIndex
from treeviz.exporters import svg
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import standing_notes
from treeviz.figure.legend import legends
from treeviz.templates import asset, fill
from treeviz.wording import catalogue
from treeviz.wording.nodes import printable

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked

SCRIPTS = ("camera.js", "panel.js", "search.js", "address.js", "explorer.js")


def page(styled: StyledTree, parts: TreeParts, ranked: Mapping[int, Sequence["Ranked"]]) -> str:
    wording = styled.wording
    words = catalogue.words(styled.wording.lang, "explorer")
    dark = _dark_twin(styled)
    painter = PartPainter(styled, dark)
    pictures = painter.pictures(parts.parts)
    first, markup = pictures[0], pictures[0].svg
    # The first part stands in the page itself, so that it shows without the script.
    first.svg = ""
    candidates = {node: candidate_table(wording, styled.tree.nodes[node], own) for node, own in ranked.items() if own}
    categories = CategoryIndex(wording)
    told = {
        "nodes": details(styled, parts.homes, candidates, categories),
        "rests": [rest_detail(styled, item) for item in painter.rests],
        "words": {**words, "and": catalogue.words(wording.lang, "text")["and"]},
    }
    drawn = {"parts": pictures, "em": EM, "direction": painter.direction, "count": len(styled.tree.nodes)}
    data = msgspec.json.encode({**drawn, **told, "categories": categories.names()})
    target = styled.tree.target
    title = styled.style.title or (words["tree_for"].format(wording.name(target)) if target else words["tree"])
    title = printable(title)
    description = wording.description()

    def fonts(shown: str) -> str:
        characters = "".join({*msgspec.json.encode(told).decode(), *title, *description, *shown, *"0123456789,›"})
        faces, families = svg.font_faces(styled.fonts, [*painter.texts, (characters, False), (characters, True)])
        return f"{faces}body{{font-family:{families}}}.stage svg{{{svg.TEXT_STYLE}}}"

    fixed_scheme = "dark" if styled.style.theme == "dark" else "light"
    html = fill(
        "explorer/explorer.html",
        words=words,
        title=title,
        description=description,
        legends=legends(styled),
        sizes=_sizes(styled),
        notes=_notes(styled, words, parts, bool(candidates)),
        lang=styled.fonts.language if wording.lang == wording.script else wording.lang,
        script_lang=styled.fonts.language,
        scheme="auto" if dark else fixed_scheme,
        css=asset("explorer/explorer.css"),
        colours=_colours(styled, dark, painter.dark_colours),
        fonts=fonts,
        view_box=f"-10 -10 {first.width + 20:g} {first.height + 20:g}",
        picture=markup,
        # Base64 cannot end the element that holds it, whatever the names are.
        data=b64encode(zlib.compress(data)).decode(),
        script="\n".join(asset(f"explorer/{name}") for name in SCRIPTS),
    )
    return html + "\n"


def _dark_twin(styled: StyledTree) -> StyledTree | None:
    """The default theme follows the reader's screen. One that was asked for by name stays as it is."""
    return styled.restyled(theme="dark") if styled.style.theme == "default" else None


def _colours(styled: StyledTree, dark: StyledTree | None, paints: Mapping[SvgColour, str]) -> str:
    """CSS for the theme's colours, with a rule for each colour of the pictures that a dark screen changes."""

    def variables(own: StyledTree) -> str:
        named = {name: value for name, value in own.theme._asdict().items() if isinstance(value, str)}
        named |= {f"class-{index}": colour for index, colour in enumerate(own.colours)}
        named |= {f"ramp-{index}": ",".join(one.ramp) for index, one in enumerate(legends(own)) if one.ramp}
        return ";".join(f"--{name}:{colour}" for name, colour in named.items())

    rules = [f":root{{{variables(styled)}}}"]
    if dark:
        rules.append(f":root.dark{{{variables(dark)}}}")
        rules += [
            f'.dark {element}[{attribute}="{light}"]{{{attribute}:{colour}}}'
            for (element, attribute, light), colour in paints.items()
            if colour != light
        ]
    return "\n".join(rules)


def _sizes(styled: StyledTree) -> dict[str, int]:
    views, root = styled.views, styled.scope.root
    span = slice(root, root + views.sizes[root])
    leaves = sum(not node.split for node in styled.tree.nodes[span])
    return {"nodes": views.sizes[root], "leaves": leaves, "depth": max(views.depths[span]) - views.depths[root]}


def _notes(styled: StyledTree, words: catalogue.Words, parts: TreeParts, has_candidates: bool) -> list[str]:
    """What the panel says while no node is picked."""
    lines = [words["hint"], words["hint_folds"] if parts.parts[1:] else None]
    is_plotted = styled.style.layout != "right" and styled.style.cards != "plain"
    plot_key = styled.wording.measured.plot_key() if styled.wording.measured and is_plotted else []
    lines += [styled.wording.member(), *[*plot_key, *standing_notes(styled)]]
    lines += [words["scored"] if has_candidates else None]
    if hidden := styled.views.sizes[styled.scope.root] - len(parts.homes):
        lines.append(words["left_out"].format(shown=len(parts.homes), hidden=hidden))
    return [line for line in lines if line]
