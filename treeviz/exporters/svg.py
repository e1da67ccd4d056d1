"""SVG with real text, and the glyphs that it needs embedded."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import sha256
from html import escape

from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.figure.scene import ANCHOR_SHARE, DASH, Box, Figure, Group, Line, Point, Scene, Text

TEXT_STYLE = "font-variant-ligatures:none;text-rendering:geometricPrecision;white-space:pre;text-spacing-trim:space-all"
# Programs that ignore embedded fonts get one of these, which are alike in width: Linux has the first, and Windows and
# macOS the second. Each text is squeezed until it would fit in them, and a rule that only browsers read undoes that.
STAND_INS = ("DejaVu Sans", "Verdana")
UNSQUEEZE = "@supports (transform:scale(1)){.treeviz-squeezed{transform:scale(1)}}"
# Their letters are taller than ours, too.
STAND_IN_HEIGHT = 0.9
# A text's attributes, and by how much it is squeezed across and down. The transform of a squeezed one lacks its end.
TextStyle = tuple[str, float, float]


def svg(figure: Figure) -> str:
    (page,), fonts = figure.pages, figure.fonts
    texts = page.strings()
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
    width = _short(page.width)
    height = _short(page.height)
    lang = LANGUAGE_TAGS.get(script, script)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
        f' role="img" xml:lang="{lang}" font-family="{families}" style="{TEXT_STYLE}">',
        f"<title>{escape(description)}</title>",
        f"<style>{css}</style>" if css else "",
        f'<rect width="{width}" height="{height}" fill="{page.background}"/>' if page.background else "",
        *map(Painter(stand_in).group, page.groups),
        "</svg>",
    ]
    return "\n".join(filter(None, lines))


class Painter:
    """Writes groups as SVG. Texts are squeezed until they would fit their places in the font `stand_in`."""

    def __init__(self, stand_in: Fonts | None = None) -> None:
        self._stand_in = stand_in
        # Cards have most of their marks in common, or differ only in their digits.
        self._tags: dict[tuple[object, ...], str] = {}
        self._styles: dict[tuple[object, ...], TextStyle] = {}
        self._paths: dict[Sequence[Point], str] = {}

    def group(self, group: Group) -> str:
        node = "" if group.node is None else f' data-node="{group.node}"'
        parts = [f'<g class="treeviz-{group.role}"{node} transform="translate({group.x:.2f} {group.y:.2f})">']
        for mark in group.marks:
            if type(mark) is Text:
                parts.append(self._text(mark))
            elif type(mark) is Box:
                parts.append(_box(mark))
            elif type(mark) is Line:
                parts.append(self._line(mark))
        parts.append("</g>")
        return "".join(parts)

    def _text(self, mark: Text) -> str:
        text = mark.text
        key = (mark.x, mark.y, mark.width, len(text), mark.size, mark.colour, mark.bold, mark.anchor)
        tag = self._tags.get(key)
        if tag is None:
            tag = self._tags[key] = self._tag(mark)
        if "&" in text or "<" in text or ">" in text:
            text = escape(text, quote=False)
        return f"{tag}{text}</text>"

    def _tag(self, mark: Text) -> str:
        key = (mark.width, len(mark.text), mark.size, mark.colour, mark.bold, mark.anchor)
        attributes, across, down = self._styles.get(key) or self._styles.setdefault(key, self._style(mark))
        x = mark.x
        y = mark.y
        if across < 1:
            return f'<text x="{x:.2f}" y="{y:.2f}"{attributes}{x * (1 - across):.2f} {y * (1 - down):.2f})">'
        return f'<text x="{x + mark.width * ANCHOR_SHARE[mark.anchor]:.2f}" y="{y:.2f}"{attributes}>'

    def _style(self, mark: Text) -> TextStyle:
        attributes = f' font-size="{_short(mark.size)}" fill="{mark.colour}"'
        if mark.bold:
            attributes += ' font-weight="600"'
        width = self._stand_in.width(mark.text, mark.bold) * mark.size if self._stand_in else 0.0
        across = round(mark.width / width, 3) if width > mark.width + 0.01 else 1.0
        if across == 1:
            return attributes + ("" if mark.anchor == "start" else f' text-anchor="{mark.anchor}"'), 1.0, 1.0
        # It fills its place exactly, and so needs no anchor, which librsvg would misplace under this transform.
        down = max(across, STAND_IN_HEIGHT)
        return f'{attributes} class="treeviz-squeezed" transform="matrix({across} 0 0 {down} ', across, down

    def _line(self, line: Line) -> str:
        points = tuple(line.points)
        path = self._paths.get(points) or self._paths.setdefault(points, _path(line))
        return (
            f'<path d="{path}" fill="none" stroke-linejoin="round"{_stroke(line.stroke, line.thickness, line.dashed)}/>'
        )


def _box(box: Box) -> str:
    place = f'<rect x="{box.x:.2f}" y="{box.y:.2f}" width="{box.width:.2f}" height="{box.height:.2f}"'
    if box.oval:
        place += f' rx="{box.width / 2:.2f}" ry="{box.height / 2:.2f}"'
    elif box.radius:
        place += f' rx="{box.radius:.2f}"'
    stroke = _stroke(box.stroke, box.thickness, box.dashed) if box.stroke else ""
    return f'{place} fill="{box.fill or "none"}"{stroke}/>'


def _path(line: Line) -> str:
    start, *rest = [f"{x:.2f} {y:.2f}" for x, y in line.points]
    return f"M{start}{'C' if line.curved else 'L'}{' '.join(rest)}"


@lru_cache(maxsize=256)
def _stroke(colour: str, thickness: float, dashed: bool) -> str:
    dashes = f' stroke-dasharray="{DASH[0]} {DASH[1]}"' if dashed else ""
    return f' stroke="{colour}" stroke-width="{thickness:.2f}"{dashes}'


def _short(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
