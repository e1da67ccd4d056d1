"""Putting the explorer's page together. Its markup, style and script are the files beside this one."""

import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from string import ascii_letters, digits
from typing import TYPE_CHECKING

import msgspec

from treeviz.explorer.candidates import candidate_table
from treeviz.explorer.details import details, rest_detail
from treeviz.explorer.form import form_of
from treeviz.explorer.groups import group_table
from treeviz.explorer.marks import marks_of
from treeviz.explorer.parts import TreeParts
from treeviz.explorer.pictures import EM, PartPainter, SvgColour
from treeviz.explorer.search_terms import CategoryIndex
from treeviz.exporters import svg
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import any_mark_note, standing_notes
from treeviz.figure.legend import Legend, legends
from treeviz.templates import asset, fill
from treeviz.wording import catalogue
from treeviz.wording.nodes import printable

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked

SCRIPTS = (
    "elements", "camera", "panel", "search", "address", "trail", "overlay", "groups", "routing", "fields", "case",
    "snapshot", "explorer", "controls",
)  # fmt: skip
# What the script writes by itself.
SIGNS = f"{digits}{ascii_letters},.%+-›→=…·"


def page(styled: StyledTree, parts: TreeParts, ranked: Mapping[int, Sequence["Ranked"]]) -> str:
    wording = styled.wording
    words = catalogue.words(wording.lang, "explorer")
    dark = _dark_twin(styled)
    painter = PartPainter(styled, dark, parts.parts[0].view)
    pictures = painter.pictures(parts.parts)
    first, markup = pictures[0], pictures[0].svg
    # The first part stands in the page itself, so that it shows without the script.
    first.svg = ""
    notes = [*standing_notes(styled), *any_mark_note(styled)]
    keys = [line for picture in (first, first.narrow or first) for line in picture.key]
    told = _told(styled, parts, ranked) | {
        "rests": [rest_detail(styled, item) for item in painter.rests],
        "paper": _paper(styled, notes),
        "words": {**words, **_shared_words(styled)},
    }
    drawn = {"parts": pictures, "em": EM, "count": len(styled.tree.nodes)}
    data = msgspec.json.encode(drawn | told)
    target = styled.tree.target
    title = styled.style.title or (words["tree_for"].format(wording.name(target)) if target else words["tree"])
    title = printable(title)
    description = wording.description()

    def fonts(shown: str) -> str:
        texts = (msgspec.json.encode(told).decode(), title, description, shown.replace("\n", ""), *keys, SIGNS)
        characters = "".join(set().union(*texts))
        faces, families = svg.font_faces(styled.fonts, [*painter.texts, (characters, False), (characters, True)])
        return f"{faces}body{{font-family:{families}}}.stage svg{{{svg.TEXT_STYLE}}}"

    fixed_scheme = "dark" if styled.style.theme == "dark" else "light"
    html = fill(
        "explorer/explorer.html",
        words=words,
        title=title,
        description=description,
        legends=[_with_every_class(styled, one) for one in legends(styled)],
        sizes=_sizes(styled),
        key=first.key,
        has_row=bool(styled.emphasis.path),
        notes=_overview(styled, words, parts, notes, any(ranked.values())),
        lang=styled.fonts.language if wording.lang == wording.script else wording.lang,
        script_lang=styled.fonts.language,
        scheme="auto" if dark else fixed_scheme,
        css="\n".join(asset(f"explorer/{name}.css") for name in ("explorer", "views", "media")),
        colours=_colours(styled, dark, painter.dark_colours),
        fonts=fonts,
        view_box=f"-10 -10 {first.width + 20:g} {first.height + 20:g}",
        picture=markup,
        # Base64 cannot end the element that holds it, whatever the names are.
        data=b64encode(zlib.compress(data)).decode(),
        script="\n".join(asset(f"explorer/{name}.js") for name in SCRIPTS),
    )
    return html + "\n"


def _told(styled: StyledTree, parts: TreeParts, ranked: Mapping[int, Sequence["Ranked"]]) -> dict[str, object]:
    """What the panel, the search, the table and the form know of the nodes."""
    wording = styled.wording
    nodes = styled.tree.nodes
    homes = parts.homes
    candidates = {node: candidate_table(wording, nodes[node], own) for node, own in ranked.items() if own}
    categories = CategoryIndex(wording)
    described = details(styled, homes, candidates, categories)
    ends = [at for at in sorted(homes) if not any(child in homes for child in nodes[at].children)]
    return {
        "nodes": described,
        "categories": categories.names(),
        "groups": group_table(styled, ends),
        "form": form_of(wording, described.keys()),
        "marks": marks_of(styled, homes),
    }


def _shared_words(styled: StyledTree) -> dict[str, str]:
    """The words that the page has in common with figures and text."""
    wording = styled.wording
    words = wording.phrases("figure", "text", "leaves")
    keys = ("and", "rule and", "all rows", "comma", "list comma", "colon", "missing", "probabilities", "prediction")
    lead = catalogue.capitalised(wording.measured.long_name) if styled.risk and wording.measured else ""
    return {key: words[key] for key in keys} | {"lead": lead}


def _paper(styled: StyledTree, notes: Sequence[str]) -> dict[str, object]:
    """What a saved picture has round its cards, in the colours of the theme that was asked for."""
    return {
        "theme": styled.theme._asdict(),
        "colours": styled.colours,
        "member": styled.wording.member(),
        "legends": [one._asdict() for one in legends(styled)],
        "notes": notes,
        "text_style": svg.TEXT_STYLE,
        # As in `exporters/svg.py`, for programs that ignore embedded fonts. They find the user's own font by its name.
        "stand_ins": svg.STAND_INS if styled.fonts.is_ours else (),
        "unsqueeze": svg.UNSQUEEZE,
    }


def _with_every_class(styled: StyledTree, legend: Legend) -> Legend:
    """A figure only counts its classes when they are many. A page has room to list them."""
    if not legend.number:
        return legend
    return legend._replace(keys=tuple((styled.wording.classes[at], at) for at in styled.class_order))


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
        darkened = [
            f'.dark .stage {element}[{attribute}="{light}"]{{{attribute}:{colour}}}'
            for (element, attribute, light), colour in paints.items()
            if colour != light
        ]
        # Paper stays white.
        rules += ["@media screen{", f":root.dark{{{variables(dark)}}}", *darkened, "}"]
    return "\n".join(rules)


def _sizes(styled: StyledTree) -> dict[str, int]:
    views, root = styled.views, styled.scope.root
    span = slice(root, root + views.sizes[root])
    leaves = sum(not node.split for node in styled.tree.nodes[span])
    return {"nodes": views.sizes[root], "leaves": leaves, "depth": max(views.depths[span]) - views.depths[root]}


def _overview(
    styled: StyledTree, words: catalogue.Words, parts: TreeParts, notes: Sequence[str], has_candidates: bool
) -> list[str]:
    """What the panel says while no node is picked."""
    lines = [words["hint"], words["hint_folds"] if parts.parts[1:] else None, styled.wording.member(), *notes]
    lines += [words["scored"] if has_candidates else None]
    if hidden := styled.views.sizes[styled.scope.root] - len(parts.homes):
        lines.append(words["left_out"].format(shown=len(parts.homes), hidden=hidden))
    return [line for line in lines if line]
