"""SVG with real text, and the glyphs that it needs embedded."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from html import escape

from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.figure.scene import ANCHOR_SHARE, DASH, Box, Figure, Group, Line, Scene, Text

TEXT_STYLE = "font-variant-ligatures:none;text-rendering:geometricPrecision;white-space:pre;text-spacing-trim:space-all"
# Programs that ignore embedded fonts get one of these, which are alike in width: Linux has the first, and Windows and
# macOS the second. Each text is squeezed until it would fit in them, and a rule that only browsers read undoes that.
STAND_INS = ("DejaVu Sans", "Verdana")
UNSQUEEZE = "@supports (transform:scale(1)){.treeviz-squeezed{transform:scale(1)}}"
# Their letters are taller than ours, too.
STAND_IN_HEIGHT = 0.9


def svg(figure: Figure) -> str:
    (page,), fonts = figure.pages, figure.fonts
    texts = ((text.text, text.bold) for text in page.texts())
    if not fonts.is_ours:  # the user's own font, which the user's programs find by its name
        css, families = font_faces(fonts, texts)
        return element(page, families, fonts.script, figure.description, css) + "\n"
    css, families = font_faces(fonts, texts, STAND_INS)
    return element(page, families, fonts.script, figure.description, css + UNSQUEEZE, Fonts(STAND_INS[0])) + "\n"


def font_faces(fonts: Fonts, texts: Iterable[tuple[str, bool]], stand_ins: Iterable[str] = ()) -> tuple[str, str]:
    """`@font-face` rules for these texts, and the `font-family` value that uses them.

    The faces are named after their content, so that figures on one web page never take each other's subsets.
    """
    used = list(fonts.used(texts))
    mark = sha256(b"".join(subset for _, _, subset in used)).hexdigest()[:10]
    names = {face.family: "" for face, _, _ in used}
    names = {family: f"treeviz-{mark}-{index}" for index, family in enumerate(names)}
    css = "".join(font_face(names[face.family], bold, subset) for face, bold, subset in used)
    # The real names serve editors that ignore embedded fonts. Told of an emoji font, they would set digits in it.
    lettered = (face.family for face, _, _ in used if not face.is_coloured)
    real = (f"'{family}'" for family in dict.fromkeys([*stand_ins, *lettered]) if family.replace(" ", "").isalnum())
    return css, ",".join([*names.values(), *real, "sans-serif"])


def font_face(name: str, bold: bool, data: bytes) -> str:
    source = f"url(data:font/otf;base64,{b64encode(data).decode()})"
    return f'@font-face{{font-family:"{name}";font-weight:{600 if bold else 400};src:{source}}}'


def element(
    page: Scene, families: str, script: str, description: str, css: str = "", stand_in: Fonts | None = None
) -> str:
    """An `<svg>` element, fit for a file or for a web page. It has no ids, and no rule that reaches outside it."""
    width = _n(page.width)
    height = _n(page.height)
    lang = LANGUAGE_TAGS.get(script, script)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        f' role="img" xml:lang="{lang}" lang="{lang}" font-family="{families}" style="{TEXT_STYLE}">',
        f"<title>{escape(description)}</title>",
        f"<style>{css}</style>" if css else "",
        f'<rect width="{width}" height="{height}" fill="{page.background}"/>' if page.background else "",
        *(group(one, stand_in) for one in page.groups),
        "</svg>",
    ]
    return "\n".join(filter(None, lines))


def group(group: Group, stand_in: Fonts | None = None) -> str:
    node = "" if group.node is None else f' data-node="{group.node}"'
    place = f' transform="translate({_n(group.x)} {_n(group.y)})"'
    marks = [_text(mark, stand_in) if isinstance(mark, Text) else _shape(mark) for mark in group.marks]
    return f'<g class="treeviz-{group.role}"{node}{place}>{"".join(marks)}</g>'


def _text(mark: Text, stand_in: Fonts | None) -> str:
    x = mark.x
    attributes = f'y="{_n(mark.y)}" font-size="{_n(mark.size)}" fill="{mark.colour}"'
    if mark.bold:
        attributes += ' font-weight="600"'
    if stand_in and (width := stand_in.width(mark.text, mark.bold) * mark.size) > mark.width + 0.01:
        # It fills its place exactly, and so needs no anchor, which librsvg would misplace under this transform.
        across = round(mark.width / width, 3)
        down = max(across, STAND_IN_HEIGHT)
        matrix = f"{across} 0 0 {down} {_n(x * (1 - across))} {_n(mark.y * (1 - down))}"
        attributes += f' class="treeviz-squeezed" transform="matrix({matrix})"'
    elif mark.anchor != "start":
        x += mark.width * ANCHOR_SHARE[mark.anchor]
        attributes += f' text-anchor="{mark.anchor}"'
    return f'<text x="{_n(x)}" {attributes}>{escape(mark.text, quote=False)}</text>'


def _shape(mark: Box | Line) -> str:
    if isinstance(mark, Box):
        place = f'x="{mark.x:.2f}" y="{mark.y:.2f}" width="{mark.width:.2f}" height="{mark.height:.2f}"'
        corners = f' rx="{mark.radius:.2f}"' if mark.radius else ""
        corners = ' rx="{:.2f}" ry="{:.2f}"'.format(*mark.radii) if mark.oval else corners
        return f'<rect {place}{corners} fill="{mark.fill or "none"}"{_stroke(mark) if mark.stroke else ""}/>'
    start, *rest = [f"{x:.2f} {y:.2f}" for x, y in mark.points]
    path = f"M{start}{'C' if mark.curved else 'L'}{' '.join(rest)}"
    return f'<path d="{path}" fill="none" stroke-linejoin="round"{_stroke(mark)}/>'


def _stroke(mark: Box | Line) -> str:
    dashes = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' if mark.dashed else ""
    return f' stroke="{mark.stroke}" stroke-width="{mark.thickness:.2f}"{dashes}'


def _n(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
