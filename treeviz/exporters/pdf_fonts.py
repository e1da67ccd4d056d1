"""A font cut down to some glyphs and embedded in a PDF, with the map that makes their text searchable."""

import io
import re
import zlib
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import pydyf
import uharfbuzz as hb
from pydyf import Array, Dictionary

from treeviz.errors import OutputError
from treeviz.exporters.pdf_objects import added, stream
from treeviz.figure.fonts import Face

if TYPE_CHECKING:
    from PIL.Image import Image

# A PDF places each glyph itself, so it needs none of these.
LAYOUT_TABLES = [int.from_bytes(tag) for tag in (b"GSUB", b"GPOS", b"GDEF", b"BASE", b"MATH", b"vhea", b"vmtx")]
MOST_IN_A_BLOCK, MOST_PICTURES = 100, 256
PIXELS_TO_AN_EM = 160
TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <{}> <{}> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class Subset:
    """`codes` has the PDF's code for each glyph, in hexadecimal, and `widths` its width in thousandths of an em."""

    def __init__(self, face: Face, glyphs: Collection[int], code_digits: int) -> None:
        self._face, self._code_digits = face, code_digits
        self.codes = {glyph: f"{code:0{code_digits}x}" for code, glyph in enumerate(sorted(glyphs))}
        self.widths = {glyph: face.font.get_glyph_h_advance(glyph) * face.unit for glyph in self.codes}
        self._width_array = f"[{' '.join(f'{width:g}' for width in self.widths.values())}]"

    def embed(self, document: pydyf.PDF, meanings: Mapping[int, str]) -> bytes:
        """Add the font to a document, and return the reference to it. `meanings` has the text of each glyph."""
        pairs = [
            f"<{self.codes[glyph]}> <{text.encode('utf-16-be').hex()}>" for glyph, text in meanings.items() if text
        ]
        blocks = (pairs[start : start + MOST_IN_A_BLOCK] for start in range(0, len(pairs), MOST_IN_A_BLOCK))
        lines = (line for block in blocks for line in (f"{len(block)} beginbfchar", *block, "endbfchar"))
        texts = stream(TO_UNICODE.format("0" * self._code_digits, "f" * self._code_digits, "\n".join(lines)).encode())
        font = {"Type": "/Font", "ToUnicode": added(document, texts)}
        return added(document, Dictionary(font | self._entries(document)))

    def _entries(self, document: pydyf.PDF) -> dict[str, object]:
        raise NotImplementedError


@lru_cache(maxsize=16)
def subset(face: Face, glyphs: frozenset[int]) -> Subset:
    return Pictures(face, glyphs) if face.is_coloured else Outlines(face, glyphs)


class Outlines(Subset):
    def __init__(self, face: Face, glyphs: Collection[int]) -> None:
        wanted, flags = hb.SubsetInput(), hb.SubsetFlags
        wanted.glyph_set.update(set(glyphs))
        wanted.drop_table_tag_set.update(set(LAYOUT_TABLES))
        wanted.flags = flags.NO_HINTING | flags.NOTDEF_OUTLINE | flags.CFF_IDENTITY_CHARSET | flags.DOWNGRADE_CFF2
        wanted.pin_all_axes_to_default(face.tables)
        plan = hb.SubsetPlan(face.tables, wanted)
        # The subset keeps the glyphs in order, with the parts of those that are built from others.
        super().__init__(face, list(plan.old_to_new_glyph_mapping.keys()), 4)
        cut = plan.execute()
        # Before version 1.6, a PDF takes CFF outlines bare, without the rest of their OpenType font.
        self._cff, self._whole = cut.reference_table("CFF ").data, cut.blob.data

    def _entries(self, document: pydyf.PDF) -> dict[str, object]:
        face = self._face
        # A subset's name begins with six capitals that tell it from other subsets of that font.
        tag = "".join(chr(ord("A") + int(digit)) for digit in f"{zlib.crc32(self._whole):06}"[-6:])
        own = face.tables.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or face.family
        name, extents = f"/{tag}+{re.sub(r'[^A-Za-z0-9-]', '', own)}", face.font.get_font_extents("ltr")
        top, bottom = extents.ascender * face.unit, extents.descender * face.unit
        descriptor = {
            "Type": "/FontDescriptor", "FontName": name, "Flags": 4, "ItalicAngle": 0, "StemV": 80, "CapHeight": 700,
            "Ascent": top, "Descent": bottom, "FontBBox": Array([-1000, bottom, 3000, top]),
        }  # fmt: skip
        font: dict[str, object] = {"Type": "/Font", "BaseFont": name, "W": f"[0{self._width_array}]"}
        font["CIDSystemInfo"] = "<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
        if self._cff:
            descriptor["FontFile3"] = added(document, stream(self._cff, Subtype="/CIDFontType0C"))
            font["Subtype"] = "/CIDFontType0"
        else:
            descriptor["FontFile2"] = added(document, stream(self._whole, Length1=len(self._whole)))
            font |= {"Subtype": "/CIDFontType2", "CIDToGIDMap": "/Identity"}
        font["FontDescriptor"] = added(document, Dictionary(descriptor))
        descendants = Array([added(document, Dictionary(font))])
        return {"Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H", "DescendantFonts": descendants}


class Pictures(Subset):
    """A font of coloured emoji. The only kind of font in which a PDF can have colours is Type 3."""

    def __init__(self, face: Face, glyphs: Collection[int]) -> None:
        if len(glyphs) > MOST_PICTURES:
            raise OutputError(f"a figure can hold {MOST_PICTURES} different emoji, and this has {len(glyphs):,}")
        super().__init__(face, glyphs, 2)

    def _entries(self, document: pydyf.PDF) -> dict[str, object]:
        drawings, images = {}, {}
        for glyph, width in self.widths.items():
            name, drawing, extents = f"g{glyph}", f"{width:g} 0 d0", self._face.font.get_glyph_extents(glyph)
            if extents and extents.width and extents.height:
                images[name] = _embedded(document, self._picture(glyph, extents))
                left, top, across, down = (length * self._face.unit for length in extents)
                drawing += f" {across:g} 0 0 {-down:g} {left:g} {top + down:g} cm /{name} Do"
            drawings[name] = added(document, stream(drawing.encode()))
        return {
            "Subtype": "/Type3", "FontBBox": "[0 0 0 0]", "FontMatrix": "[0.001 0 0 0.001 0 0]",
            "FirstChar": 0, "LastChar": len(drawings) - 1, "Widths": self._width_array,
            "Encoding": f"<</Differences[0/{'/'.join(drawings)}]>>", "CharProcs": Dictionary(drawings),
            "Resources": Dictionary({"XObject": Dictionary(images)}),
        }  # fmt: skip

    def _picture(self, glyph: int, extents: hb.GlyphExtents) -> "Image":
        from PIL import Image

        if png := self._face.font.get_glyph_color_png(glyph).data:
            return Image.open(io.BytesIO(png)).convert("RGBA")
        brush, units = hb.RasterPaint(), self._face.tables.upem / PIXELS_TO_AN_EM
        brush.scale_factor = units, units
        brush.set_glyph_extents(extents)
        brush.paint_glyph(self._face.font, glyph)
        painted = brush.render()
        assert painted is not None
        size = painted.extents.width, painted.extents.height
        # HarfBuzz's rows run from the bottom, and its colours are premultiplied.
        return Image.frombytes("RGBA", size, painted.buffer, "raw", "BGRa", painted.extents.stride, -1)


def _embedded(document: pydyf.PDF, picture: "Image") -> bytes:
    common = {"Subtype": "/Image", "Width": picture.width, "Height": picture.height, "BitsPerComponent": 8}
    mask = added(document, stream(picture.getchannel("A").tobytes(), ColorSpace="/DeviceGray", **common))
    return added(document, stream(picture.convert("RGB").tobytes(), ColorSpace="/DeviceRGB", SMask=mask, **common))
