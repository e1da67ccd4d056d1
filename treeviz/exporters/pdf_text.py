"""Text in a PDF: the glyphs that draw it, their fonts cut down and embedded, and the map that makes it searchable."""

import re
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import pydyf
import uharfbuzz as hb
from pydyf import Array, Dictionary

from treeviz.exporters.operators import rgb
from treeviz.figure.fonts import Face, Glyph
from treeviz.figure.scene import Figure, Text

DIGITS = "0123456789"
DIGIT = re.compile("[0-9]")
# A PDF places each glyph itself, so it needs none of these.
LAYOUT_TABLES = [int.from_bytes(tag) for tag in (b"GSUB", b"GPOS", b"GDEF", b"BASE", b"MATH", b"vhea", b"vmtx")]
MOST_IN_A_BLOCK = 100
TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class Subset(NamedTuple):
    # The new index of each glyph, which is its code in the PDF, and its width; both by its old index.
    codes: dict[int, str]
    widths: dict[int, float]
    # A TrueType font, or the bare outlines of a CFF one, compressed.
    packed: bytes
    size: int
    is_cff: bool


class Lettering:
    """Shapes each of a figure's texts once. Numbers of one pattern differ only in the codes of their digits."""

    def __init__(self, figure: Figure) -> None:
        self._fonts = fonts = figure.fonts
        texts = dict.fromkeys([(text.text, text.bold) for page in figure.pages for text in page.texts()])
        fonts.report_missing(set("".join([text for text, _ in texts])))
        self._patterns = {(text, bold): (fonts.pattern(text) if text.isascii() else text, bold) for text, bold in texts}
        shaped = {key: fonts.glyphs(*key) for key in dict.fromkeys(self._patterns.values())}
        digits = {bold: fonts.glyphs(DIGITS, bold) for bold in (False, True) if fonts.is_ours}
        # What each glyph stands for where it first appears.
        self._meanings: dict[Face, dict[int, str]] = {}
        for runs in (*digits.values(), *shaped.values()):
            for face, glyphs in runs:
                meanings = self._meanings.setdefault(face, {})
                for glyph in glyphs:
                    meanings[glyph.id] = meanings.get(glyph.id) or glyph.text
        self._subsets = {face: _subset(face, frozenset(own)) for face, own in self._meanings.items()}
        self._names = {face: f"F{number}" for number, face in enumerate(self._subsets)}
        self._digits = {
            bold: {glyph.text: self._subsets[face].codes[glyph.id] for glyph in glyphs}
            for bold, ((face, glyphs),) in digits.items()
        }
        self._shown = {
            key: "".join([self._run(*run, bool(digits) and key[0].isascii()) for run in runs])
            for key, runs in shaped.items()
        }

    def written(self, text: Text) -> str:
        """The operators that draw a text."""
        shown = self._shown[self._patterns[text.text, text.bold]]
        if "%s" in shown:
            shown %= tuple(map(self._digits[text.bold].__getitem__, DIGIT.findall(text.text)))
        return f"{_style(text.colour, text.size)} {text.x:.2f} {text.y:.2f} Tm{shown} ET"

    def _run(self, face: Face, glyphs: list[Glyph], is_pattern: bool) -> str:
        """The operators of one font's glyphs. In a pattern, `%s` stands for the code of each digit."""
        subset, meanings, steps, is_exact = self._subsets[face], self._meanings[face], [], True
        for index, text, advance, dx, dy in glyphs:
            step = "%s" if is_pattern and text == "0" else subset.codes[index]
            if dx:
                step = f">{-dx:.0f}<{step}"
            if kerning := subset.widths[index] + dx - advance:
                step += f">{kerning:.0f}<"
            steps.append(f">]TJ {dy / 1000:.3f} Ts[<{step}>]TJ 0 Ts[<" if dy else step)
            is_exact = is_exact and meanings[index] == text
        shown = f"/{self._names[face]} 1 Tf[<{''.join(steps)}>]TJ".replace("<>", " ")
        if is_exact or is_pattern:
            return shown
        # Here a glyph stands for other characters than the font's map says, as happens in the scripts of India.
        return f"/Span<</ActualText{string(''.join(glyph.text for glyph in glyphs))}>>BDC{shown} EMC"

    def embed(self, document: pydyf.PDF) -> Dictionary:
        """Add the fonts to a document, and return them by the names that `written` uses."""
        return Dictionary({name: self._font(document, face) for face, name in self._names.items()})

    def _font(self, document: pydyf.PDF, face: Face) -> bytes:
        subset, extents = self._subsets[face], face.font.get_font_extents("ltr")
        # A subset's name begins with six capitals that tell it from other subsets of that font.
        tag = "".join(chr(ord("A") + int(digit)) for digit in f"{zlib.crc32(subset.packed):06}"[-6:])
        own = face.tables.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or face.family
        name = f"/{tag}+{re.sub(r'[^A-Za-z0-9-]', '', own)}"
        top, bottom = extents.ascender * face.unit, extents.descender * face.unit
        kind = {"Subtype": "/CIDFontType0C"} if subset.is_cff else {"Length1": subset.size}
        file = added(document, pydyf.Stream([subset.packed], kind | {"Filter": "/FlateDecode"}))
        descriptor = {
            "Type": "/FontDescriptor", "FontName": name, "Flags": 4, "ItalicAngle": 0, "StemV": 80, "CapHeight": 700,
            "Ascent": top, "Descent": bottom, "FontBBox": Array([-1000, bottom, 3000, top]),
            "FontFile3" if subset.is_cff else "FontFile2": file,
        }  # fmt: skip
        glyphs = {
            "Type": "/Font", "BaseFont": name, "FontDescriptor": added(document, Dictionary(descriptor)),
            "CIDSystemInfo": "<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>",
            "W": f"[0[{' '.join(f'{width:g}' for width in subset.widths.values())}]]",
        }  # fmt: skip
        glyphs |= (
            {"Subtype": "/CIDFontType0"} if subset.is_cff else {"Subtype": "/CIDFontType2", "CIDToGIDMap": "/Identity"}
        )
        font = {
            "Type": "/Font", "Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H",
            "DescendantFonts": Array([added(document, Dictionary(glyphs))]),
            "ToUnicode": added(document, stream(_to_unicode(self._meanings[face], subset.codes))),
        }  # fmt: skip
        return added(document, Dictionary(font))


def added(document: pydyf.PDF, part: Any) -> bytes:
    """Add an object to a document, and return the reference to it."""
    document.add_object(part)
    return bytes(part.reference)


def stream(data: bytes) -> pydyf.Stream:
    # pydyf's own compression is zlib's slowest, which would take longer than the rest of the painting.
    return pydyf.Stream([zlib.compress(data, 2)], {"Filter": "/FlateDecode"})


def string(text: str) -> str:
    """In hexadecimal, so that no character needs an escape."""
    return f"<feff{text.encode('utf-16-be').hex()}>"


@lru_cache(maxsize=256)
def _style(colour: str, size: float) -> str:
    return f"{rgb(colour)} rg BT {size:.5g} 0 0 -{size:.5g}"


@lru_cache(maxsize=16)
def _subset(face: Face, glyphs: frozenset[int]) -> Subset:
    wanted, flags = hb.SubsetInput(), hb.SubsetFlags
    wanted.glyph_set.update(set(glyphs))
    wanted.drop_table_tag_set.update(set(LAYOUT_TABLES))
    wanted.flags = flags.NO_HINTING | flags.NOTDEF_OUTLINE | flags.CFF_IDENTITY_CHARSET | flags.DOWNGRADE_CFF2
    wanted.pin_all_axes_to_default(face.tables)
    plan = hb.SubsetPlan(face.tables, wanted)
    cut, order = plan.execute(), sorted(plan.old_to_new_glyph_mapping.items())
    outlines = cut.reference_table("CFF ").data
    data = outlines or cut.blob.data
    codes = {old: f"{new:04x}" for old, new in order}
    widths = {old: face.font.get_glyph_h_advance(old) * face.unit for old, _ in order}
    return Subset(codes, widths, zlib.compress(data, 2), len(data), bool(outlines))


def _to_unicode(meanings: dict[int, str], codes: dict[int, str]) -> bytes:
    pairs = [f"<{codes[index]}> <{text.encode('utf-16-be').hex()}>" for index, text in sorted(meanings.items()) if text]
    blocks = (pairs[start : start + MOST_IN_A_BLOCK] for start in range(0, len(pairs), MOST_IN_A_BLOCK))
    lines = (line for block in blocks for line in (f"{len(block)} beginbfchar", *block, "endbfchar"))
    return TO_UNICODE.format("\n".join(lines)).encode()
