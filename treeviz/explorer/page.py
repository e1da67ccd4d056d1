"""Putting the explorer's page together. Its markup, style and script are the files beside this one."""

import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from treeviz.explorer.candidates import table
from treeviz.explorer.details import details
from treeviz.explorer.parts import Parts
from treeviz.explorer.pictures import EM, Paint, Painter
from treeviz.exporters import svg
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import standing_notes
from treeviz.figure.legend import legends
from treeviz.wording import catalogue
from treeviz.wording.nodes import printable

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked

SCRIPTS = ("camera.js", "panel.js", "explorer.js")


def page(styled: StyledTree, parts: Parts, ranked: Mapping[int, Sequence["Ranked"]]) -> str:
    wording, words, dark = styled.wording, catalogue.words(styled.wording.lang, "explorer"), _dark_twin(styled)
    painter = Painter(styled, dark)
    pictures = painter.pictures(parts.parts)
    first, markup = pictures[0], pictures[0].svg
    # The first part stands in the page itself, so that it shows without the script.
    first.svg = ""
    candidates = {node: table(wording, styled.tree.nodes[node], own) for node, own in ranked.items() if own}
    told = {
        "nodes": details(styled, parts.homes, candidates),
        "words": {**words, "and": catalogue.words(wording.lang, "text")["and"]},
    }
    data = msgspec.json.encode({"parts": pictures, "em": EM, "direction": painter.direction, **told})
    target = styled.tree.target
    title = styled.style.title or (words["tree_for"].format(wording.name(target)) if target else words["tree"])
    pieces = {key: escape(text) for key, text in words.items()} | {
        "title": escape(printable(title)),
        "description": escape(wording.description()),
        "legend": _legend(styled),
        "overview": _overview(styled, parts, bool(candidates)),
    }
    characters = "".join({*msgspec.json.encode(told).decode(), *"".join(pieces.values()), *"0123456789,›"})
    faces, families = svg.font_faces(styled.fonts, [*painter.texts, (characters, False), (characters, True)])
    return Template(_asset("explorer.html")).substitute(
        pieces,
        lang=styled.fonts.language if wording.lang == wording.script else wording.lang,
        script_lang=styled.fonts.language,
        scheme="auto" if dark else "dark" if styled.style.theme == "dark" else "light",
        css=_asset("explorer.css"),
        colours=_colours(styled, dark, painter.dark_colours),
        fonts=f"{faces}body{{font-family:{families}}}.stage svg{{{svg.TEXT_STYLE}}}",
        view_box=f"-10 -10 {first.width + 20:g} {first.height + 20:g}",
        picture=markup,
        # Base64 cannot end the element that holds it, whatever the names are.
        data=b64encode(zlib.compress(data)).decode(),
        script="\n".join(map(_asset, SCRIPTS)),
    )


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _dark_twin(styled: StyledTree) -> StyledTree | None:
    """The default theme follows the reader's screen. One that was asked for by name stays as it is."""
    if styled.style.theme != "default":
        return None
    style = replace(styled.style, theme="dark")
    return StyledTree(styled.tree, style, styled.emphasis, styled.distributions, styled.fonts)


def _colours(styled: StyledTree, dark: StyledTree | None, paints: Mapping[Paint, str]) -> str:
    """CSS for the theme's colours, with a rule for each colour of the pictures that a dark screen changes."""

    def variables(own: StyledTree) -> str:
        named = {name: value for name, value in own.theme._asdict().items() if isinstance(value, str)}
        named |= {f"class-{index}": colour for index, colour in enumerate(own.colours)}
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


def _legend(styled: StyledTree) -> str:
    markup = ""
    for legend in legends(styled):
        keys = [f'<i style="background:var(--class-{index})"></i>{escape(name)}' for name, index in legend.keys]
        keys = keys or [legend.number or '<i class="ramp"></i>'.join(legend.ends)]
        markup += f"<b>{escape(legend.heading)}</b>" + "".join(f"<span>{key}</span>" for key in keys)
    return markup


def _overview(styled: StyledTree, parts: Parts, has_candidates: bool) -> str:
    """What the panel says while no node is picked."""
    words, views, root = catalogue.words(styled.wording.lang, "explorer"), styled.views, styled.scope.root
    span = slice(root, root + views.sizes[root])
    sizes = {
        "nodes": views.sizes[root],
        "leaves": sum(not node.split for node in styled.tree.nodes[span]),
        "depth": max(views.depths[span]) - views.depths[root],
    }
    lines = [words["hint"], words["hint_folds"] if parts.parts[1:] else None]
    lines += [styled.wording.member(), *standing_notes(styled)]
    lines += [words["scored"]] * has_candidates
    if hidden := views.sizes[root] - len(parts.homes):
        lines.append(words["left_out"].format(shown=len(parts.homes), hidden=hidden))
    figures = "".join(f"<div><dt>{words[key]}</dt><dd>{count:,}</dd></div>" for key, count in sizes.items())
    return f'<dl class="facts">{figures}</dl>' + "".join(f"<p>{escape(line)}</p>" for line in lines if line)
