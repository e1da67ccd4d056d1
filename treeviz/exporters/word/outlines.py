"""SVG for Word, which ignores embedded fonts. Each letter is an outline, so it looks the same on every machine."""

from msgspec.structs import replace

from treeviz.exporters.svg import Painter
from treeviz.figure.fonts import Face
from treeviz.figure.scene import Figure, Text

COMMANDS = {"m": "M", "l": "L", "c": "C", "h": "Z"}
NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def outlined_svg(figure: Figure) -> bytes | None:
    """None if the figure has coloured emoji, which have no outlines."""
    (page,) = figure.pages
    names: dict[tuple[Face, int], str] = {}

    def written(text: Text, left: float, top: float) -> str:
        scale = text.size / 1000
        matrix = f"{scale:.5f} 0 0 -{scale:.5f} {left + text.x:.2f} {top + text.y:.2f}"
        letters = []
        x = 0.0
        for face, glyphs in figure.fonts.glyphs(text.text, text.bold):
            for glyph in glyphs:
                if not glyph.text.isspace():
                    name = names.setdefault((face, glyph.id), f"g{len(names)}")
                    letters.append(f'<use xlink:href="#{name}" x="{x + glyph.dx:.0f}" y="{glyph.dy:.0f}"/>')
                x += glyph.advance
        return f'<g fill="{text.colour}" transform="matrix({matrix})">{"".join(letters)}</g>'

    painter = Painter()
    body = []
    for group in page.groups:
        body.append(painter.group(replace(group, marks=[mark for mark in group.marks if type(mark) is not Text])))
        body += [written(mark, group.x, group.y) for mark in group.marks if type(mark) is Text]
    if any(face.is_coloured for face, _ in names):
        return None
    width = f"{page.width:.2f}"
    height = f"{page.height:.2f}"
    lines = [
        f'<svg {NAMESPACES} width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}">',
        "<defs>",
        *(f'<path id="{name}" d="{_outline(*glyph)}"/>' for glyph, name in names.items()),
        "</defs>",
        f'<rect width="{width}" height="{height}" fill="{page.background or "none"}"/>',
        *body,
        "</svg>",
    ]
    return "\n".join(lines).encode()


def _outline(face: Face, glyph: int) -> str:
    strokes = face.outline(glyph)
    return "".join(COMMANDS[one.operator] + " ".join(f"{at:.0f}" for at in one.coordinates) for one in strokes)
