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

from treeviz.exporters import svg
from treeviz.exporters.html.candidates import table
from treeviz.exporters.html.details import details
from treeviz.exporters.html.parts import Parts
from treeviz.exporters.html.pictures import EM, Paint, Painter
from treeviz.exporters.html.words import WORDS
from treeviz.exporters.text import words as text_words
from treeviz.figure.content import Subject
from treeviz.figure.frame import standing_notes
from treeviz.figure.legend import legends
from treeviz.figure.wording import printable

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked

SCRIPTS = ("camera.js", "panel.js", "explorer.js")


def page(subject: Subject, parts: Parts, ranked: Mapping[int, Sequence["Ranked"]]) -> str:
    wording, words, dark = subject.wording, WORDS[subject.wording.lang], _dark_twin(subject)
    painter = Painter(subject, dark)
    pictures = painter.pictures(parts.parts)
    first, markup = pictures[0], pictures[0].svg
    # The first part stands in the page itself, so that it shows without the script.
    first.svg = ""
    candidates = {node: table(wording, subject.tree.nodes[node], own) for node, own in ranked.items() if own}
    told = {
        "nodes": details(subject, parts.homes, candidates),
        "words": words | {"and": text_words.WORDS[wording.lang]["and"]},
    }
    data = msgspec.json.encode({"parts": pictures, "em": EM, "direction": painter.direction, **told})
    target = subject.tree.target
    title = subject.style.title or (words["tree_for"].format(wording.name(target)) if target else words["tree"])
    pieces = {key: escape(text) for key, text in words.items()} | {
        "title": escape(printable(title)),
        "description": escape(wording.description()),
        "legend": _legend(subject),
        "overview": _overview(subject, parts, bool(candidates)),
    }
    characters = "".join({*msgspec.json.encode(told).decode(), *"".join(pieces.values()), *"0123456789,›"})
    faces, families = svg.font_faces(subject.fonts, [*painter.texts, (characters, False), (characters, True)])
    return Template(_asset("explorer.html")).substitute(
        pieces,
        lang=subject.fonts.language if wording.lang == wording.script else wording.lang,
        script_lang=subject.fonts.language,
        scheme="auto" if dark else "dark" if subject.style.theme == "dark" else "light",
        css=_asset("explorer.css"),
        colours=_colours(subject, dark, painter.dark_colours),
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


def _dark_twin(subject: Subject) -> Subject | None:
    """The default theme follows the reader's screen. One that was asked for by name stays as it is."""
    if subject.style.theme != "default":
        return None
    style = replace(subject.style, theme="dark")
    return Subject(subject.tree, style, subject.emphasis, subject.distributions, subject.fonts)


def _colours(subject: Subject, dark: Subject | None, paints: Mapping[Paint, str]) -> str:
    """CSS for the theme's colours, with a rule for each colour of the pictures that a dark screen changes."""

    def variables(own: Subject) -> str:
        named = {name: value for name, value in own.theme._asdict().items() if isinstance(value, str)}
        named |= {f"class-{index}": colour for index, colour in enumerate(own.colours)}
        return ";".join(f"--{name}:{colour}" for name, colour in named.items())

    rules = [f":root{{{variables(subject)}}}"]
    if dark:
        rules.append(f":root.dark{{{variables(dark)}}}")
        rules += [
            f'.dark {element}[{attribute}="{light}"]{{{attribute}:{colour}}}'
            for (element, attribute, light), colour in paints.items()
            if colour != light
        ]
    return "\n".join(rules)


def _legend(subject: Subject) -> str:
    markup = ""
    for legend in legends(subject):
        keys = [f'<i style="background:var(--class-{index})"></i>{escape(name)}' for name, index in legend.keys]
        keys = keys or [legend.number or '<i class="ramp"></i>'.join(legend.ends)]
        markup += f"<b>{escape(legend.heading)}</b>" + "".join(f"<span>{key}</span>" for key in keys)
    return markup


def _overview(subject: Subject, parts: Parts, has_candidates: bool) -> str:
    """What the panel says while no node is picked."""
    words, folder, root = WORDS[subject.wording.lang], subject.folder, subject.scope.root
    span = slice(root, root + folder.sizes[root])
    sizes = {
        "nodes": folder.sizes[root],
        "leaves": sum(not node.split for node in subject.tree.nodes[span]),
        "depth": max(folder.depths[span]) - folder.depths[root],
    }
    lines = [words["hint"], words["hint_folds"] if parts.parts[1:] else None]
    lines += [subject.wording.member(), *standing_notes(subject)]
    lines += [words["scored"]] * has_candidates
    if hidden := folder.sizes[root] - len(parts.homes):
        lines.append(words["left_out"].format(shown=len(parts.homes), hidden=hidden))
    figures = "".join(f"<div><dt>{words[key]}</dt><dd>{count:,}</dd></div>" for key, count in sizes.items())
    return f'<dl class="facts">{figures}</dl>' + "".join(f"<p>{escape(line)}</p>" for line in lines if line)
