"""Encapsulated PostScript. Its letters are outlines, so it needs no font."""

from math import ceil

from treeviz.exporters.operators import operators, rgb
from treeviz.figure.fonts import Face
from treeviz.figure.scene import Figure, Text
from treeviz.notes import warn

# PDF's operators in PostScript, which has one colour where PDF has one to fill and one to stroke.
PROLOG = """/q /gsave load def /Q /grestore load def /cm {6 array astore concat} bind def
/m /moveto load def /l /lineto load def /c /curveto load def /h /closepath load def
/w /setlinewidth load def /d /setdash load def /j /setlinejoin load def
/rg {3 array astore /paint exch def} bind def /RG {3 array astore /ink exch def} bind def
/f {paint aload pop setrgbcolor fill} bind def /S {ink aload pop setrgbcolor stroke} bind def
/B {gsave f grestore S} bind def /at {gsave translate} bind def"""


def eps(figure: Figure) -> bytes:
    (page,) = figure.pages
    figure.fonts.report_missing({character for text in page.texts() for character in text.text})
    names: dict[tuple[Face, int], str] = {}

    def written(text: Text) -> str:
        scale, x = text.size / 1000, 0.0
        lines = [f"{rgb(text.colour)} rg q {scale:.5f} 0 0 -{scale:.5f} {text.x:.2f} {text.y:.2f} cm"]
        for face, glyphs in figure.fonts.glyphs(text.text, text.bold):
            for glyph in glyphs:
                name = names.setdefault((face, glyph.id), f"g{len(names)}")
                lines.append(f"{x + glyph.dx:.0f} {glyph.dy:.0f} {name}")
                x += glyph.advance
        return "\n".join([*lines, "Q"])

    drawing = operators(page, written)
    if any(face.is_coloured for face, _ in names):
        warn("EPS cannot hold coloured emoji, which are left blank or drawn in outline; use PDF or TIFF for them")
    lines = [
        "%!PS-Adobe-3.0 EPSF-3.0",
        f"%%BoundingBox: 0 0 {ceil(page.width)} {ceil(page.height)}",
        f"%%HiResBoundingBox: 0 0 {page.width:.3f} {page.height:.3f}",
        "%%Creator: treeviz\n%%LanguageLevel: 2\n%%Pages: 1\n%%EndComments",
        "%%BeginProlog\n/treeviz 64 dict def treeviz begin",
        PROLOG,
        *(f"/{name} {{at\n{_outline(*glyph)}\nf Q}} bind def" for glyph, name in names.items()),
        "end\n%%EndProlog\n%%Page: 1 1",
        f"treeviz begin q 0 0 {page.width:.3f} {page.height:.3f} rectclip",
        drawing,
        "Q end showpage\n%%EOF\n",
    ]
    return "\n".join(lines).encode("ascii")


def _outline(face: Face, index: int) -> str:
    steps = ([*(f"{round(number, 1):g}" for number in own.coordinates), own.operator] for own in face.outline(index))
    return "\n".join(map(" ".join, steps))
