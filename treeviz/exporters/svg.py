"""SVG with real text, and the glyphs that it needs embedded."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape

from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.figure.scene import ANCHOR_SHARE, DASH, Box, Figure, Group, Line, Mark, Scene, Text

TEXT_STYLE = "font-variant-ligatures:none;text-rendering:geometricPrecision;white-space:pre;text-spacing-trim:space-all"


def svg(figure: Figure) -> str:
    (page,) = figure.pages
    css, families = font_faces(figure.fonts, ((text.text, text.bold) for text in page.texts()))
    return element(page, families, figure.fonts.script, figure.description, css) + "\n"


def font_faces(fonts: Fonts, texts: Iterable[tuple[str, bool]]) -> tuple[str, str]:
    """`@font-face` rules for these texts, and the `font-family` value that uses them.

    The faces are named after their content, so that figures on one web page never take each other's subsets.
    """
    used = list(fonts.used(texts))
    mark = sha256(b"".join(subset for _, _, subset in used)).hexdigest()[:10]
    names = {face.family: "" for face, _, _ in used}
    names = {family: f"treeviz-{mark}-{index}" for index, family in enumerate(names)}
    css = "".join(font_face(names[face.family], bold, subset) for face, bold, subset in used)
    # The real names serve editors that ignore embedded fonts.
    real = (f"'{family}'" for family in names if family.replace(" ", "").isalnum())
    return css, ",".join([*names.values(), *real, "sans-serif"])


def font_face(name: str, bold: bool, data: bytes) -> str:
    source = f"url(data:font/otf;base64,{b64encode(data).decode()})"
    return f'@font-face{{font-family:"{name}";font-weight:{600 if bold else 400};src:{source}}}'


def element(page: Scene, families: str, script: str, description: str, css: str = "") -> str:
    """An `<svg>` element, fit for a file or for a web page. It has no ids, and no rule that reaches outside it."""
    width, height, lang = _n(page.width), _n(page.height), LANGUAGE_TAGS.get(script, script)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        f' role="img" xml:lang="{lang}" lang="{lang}" font-family="{families}" style="{TEXT_STYLE}">',
        f"<title>{escape(description)}</title>",
        f"<style>{css}</style>" if css else "",
        f'<rect width="{width}" height="{height}" fill="{page.background}"/>' if page.background else "",
        *map(group, page.groups),
        "</svg>",
    ]
    return "\n".join(filter(None, lines))


def group(group: Group) -> str:
    node = "" if group.node is None else f' data-node="{group.node}"'
    place = f' transform="translate({_n(group.x)} {_n(group.y)})"'
    return f'<g class="treeviz-{group.role}"{node}{place}>{"".join(map(_mark, group.marks))}</g>'


def _mark(mark: Mark) -> str:
    if isinstance(mark, Text):
        x = mark.x + mark.width * ANCHOR_SHARE[mark.anchor]
        rest = ' font-weight="600"' * mark.bold + f' text-anchor="{mark.anchor}"' * (mark.anchor != "start")
        place = f'x="{_n(x)}" y="{_n(mark.y)}" font-size="{_n(mark.size)}"'
        return f'<text {place} fill="{mark.colour}"{rest}>{escape(mark.text, quote=False)}</text>'
    return _shape(mark)


def _shape(mark: Box | Line) -> str:
    if isinstance(mark, Box):
        place = f'x="{mark.x:.2f}" y="{mark.y:.2f}" width="{mark.width:.2f}" height="{mark.height:.2f}"'
        corners = f' rx="{mark.radius:.2f}"' if mark.radius else ""
        return f'<rect {place}{corners} fill="{mark.fill or "none"}"{_stroke(mark) if mark.stroke else ""}/>'
    start, *rest = [f"{x:.2f} {y:.2f}" for x, y in mark.points]
    path = f"M{start}{'C' if mark.curved else 'L'}{' '.join(rest)}"
    return f'<path d="{path}" fill="none" stroke-linejoin="round"{_stroke(mark)}/>'


def _stroke(mark: Box | Line) -> str:
    dashes = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' * mark.dashed
    return f' stroke="{mark.stroke}" stroke-width="{mark.thickness:.2f}"{dashes}'


def _n(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
