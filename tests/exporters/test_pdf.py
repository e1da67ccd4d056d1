"""What writing the PDF ourselves must get right, read back by pdfminer, Poppler and Ghostscript."""

import io
import subprocess

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1
from PIL import Image

import treeviz
from tests.reading import glyphs, pdf_pages, pdf_text, squeezed
from tests.trees import grow
from treeviz.errors import OptionError
from treeviz.exporters.formats import picture
from treeviz.exporters.svg import font_faces
from treeviz.figure.direction import left_to_right
from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Box, Figure, Group, Scene, Text
from treeviz.options.style import Style


def line(text, fonts=None, name="pdf"):
    fonts = fonts or Fonts()
    mark = Text(5, 30, text, 20, "#000000", False, 20 * fonts.width(text))
    page = Scene(mark.width + 10, 40, "#ffffff", [Group(0, 0, 0, 0, [mark])])
    return picture(Figure([page], fonts, ""), name, Style(dpi=144))


def piped(data, *command):
    done = subprocess.run(command, input=data, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), dtype=int)


@pytest.mark.parametrize("font", [None, "DejaVu Sans"])
@pytest.mark.parametrize(
    "text", ["AVATAR 1,234.50 Ty", "100%s (9) \\ <7>", "湿度 ≤ 70.5", "\u200eوزن (كغ) 12\u200e > 3"]
)
def test_a_text_ends_where_it_was_measured_to(text, font):
    fonts = Fonts(font, "zh")
    drawn = glyphs(line(text, fonts))
    assert max(glyph.x1 for glyph in drawn) == pytest.approx(5 + 20 * fonts.width(text), abs=0.1)
    assert sorted(pdf_text(line(text, fonts))) == sorted(squeezed(text))


def test_kerning_is_kept():
    first, second = glyphs(line("AV"))
    assert second.x0 < first.x1 - 0.1


def test_han_characters_take_the_forms_of_their_language():
    chinese, japanese = (line("直骨", Fonts(script=script)) for script in ("zh", "ja"))
    assert pdf_text(chinese) == pdf_text(japanese) == "直骨"
    assert piped(chinese, "pdftoppm") != piped(japanese, "pdftoppm")


# The order on the right is FriBidi's.
@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("אב גד ≤ 3", "3 ≤ דג בא"),
        ("\u200eאב גד\u200e ≤ 3", "\u200eדג בא\u200e ≤ 3"),
        ("אב 12.5% גד", "דג 12.5% בא"),
        ("אב (גד)", ")דג( בא"),
        ("אב (kg)", "בא (kg)"),
        ("(אב) 12", "(בא) 12"),
        ("عم 1-2", "2-1 مع"),
    ],
)
def test_right_to_left_order(text, seen):
    assert "".join(part[::-1] if backward else part for part, backward in left_to_right(text)) == seen


def test_characters_that_share_a_glyph_are_found_as_typed():
    assert "一⼀" in piped(line("一⼀"), "pdftotext", "-", "-").decode()


def test_a_coloured_emoji_keeps_its_colour_and_its_text(tmp_path, caplog):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (1000, 800), (1000, 400)):
        pen.lineTo(corner)
    pen.closePath()
    shapes = {".notdef": TTGlyphPen(None).glyph(), **dict.fromkeys(["pizza", "layer"], pen.glyph())}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap({0x1F355: "pizza"})
    builder.setupGlyf(shapes)
    builder.setupHorizontalMetrics(dict.fromkeys(shapes, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Pizza", "styleName": "Regular"})
    builder.setupCOLR({"pizza": [("layer", 0)]})
    builder.setupCPAL([[(1, 0, 0, 1)]])
    builder.save(tmp_path / "pizza.ttf")
    fonts = Fonts(str(tmp_path / "pizza.ttf"))
    assert pdf_text(line("🍕", fonts)) == "🍕"
    for image in (line("🍕", fonts, "png"), piped(line("🍕", fonts), "pdftoppm", "-r", "144", "-png")):
        assert list(pixels(image)[33, 45]) == [255, 0, 0]
        assert list(pixels(image)[57, 45]) == [255, 255, 255]
    # Named in an SVG, it would be taken for the digits too.
    assert "Pizza" not in font_faces(fonts, [("🍕 1", False)])[1]
    line("🍕", fonts, "eps")
    assert "coloured emoji" in caplog.text


def test_a_link_leads_to_the_page_that_it_names():
    data = treeviz.render(grow(150), format="pdf", width="85mm")
    pages = list(PDFPage.get_pages(io.BytesIO(data)))
    numbers = {page.pageid: number for number, page in enumerate(pages, 1)}
    drawn = [glyph for glyph in next(pdf_pages(data)) if hasattr(glyph, "get_text")]
    assert pages[0].annots
    for link in map(resolve1, pages[0].annots):
        left, bottom, right, top = link["Rect"]
        inside = "".join(one.get_text() for one in drawn if left < one.x0 < right and bottom < one.matrix[5] < top)
        assert f"p.{numbers[link['Dest'][0].objid]}" in squeezed(inside)


@pytest.mark.parametrize("name", ["tiff", "tif"])
def test_a_tiff_has_the_pixels_of_the_png_and_its_resolution(tennis, name):
    data = treeviz.render(tennis, format=name, dpi=150)
    image = Image.open(io.BytesIO(data))
    assert (image.format, image.mode, image.info["compression"]) == ("TIFF", "RGB", "tiff_lzw")
    assert image.info["dpi"] == (150, 150)
    assert np.array_equal(pixels(data), pixels(treeviz.render(tennis, format="png", dpi=150)))


def test_a_gap_of_less_than_a_pixel_between_two_bars_still_shows():
    bars = [Box(0, 0, 10.2, 10, "#000000"), Box(10.8, 0, 9.2, 10, "#000000")]
    figure = Figure([Scene(20, 10, "#ffffff", [Group(0, 0, 0, 0, bars)])], Fonts(), "")
    assert pixels(picture(figure, "png", Style(dpi=72)))[5, 9:12, 0] == pytest.approx([0, 0.6 * 255, 0], abs=15)


def test_a_whole_number_of_pixels_is_not_rounded_up(tennis):
    assert Image.open(io.BytesIO(treeviz.render(tennis, format="png", width="4in", dpi=110))).width == 440


@pytest.mark.parametrize("options", [{"max_depth": 1}, {"theme": "dark", "rename": {"Outlook": "天气 (x) \\ %"}}])
def test_an_eps_is_the_same_picture_as_the_pdf(tennis, options):
    command = ["gs", "-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-dEPSCrop", "-sDEVICE=png16m", "-r400", "-o", "-"]
    command += ["-dGraphicsAlphaBits=4", "-dTextAlphaBits=4", "-"]  # or outlines would come out bolder than text
    eps, pdf = (treeviz.render(tennis, format=name, **options) for name in ("eps", "pdf"))
    one, other = (Image.open(io.BytesIO(piped(data, *command))) for data in (eps, pdf))
    one, other = (np.asarray(image.resize((80, 80), Image.Resampling.BOX), dtype=int) for image in (one, other))
    assert one.std() > 10
    assert np.abs(one - other).max() < 40
    assert max(map(len, eps.splitlines())) <= 255


@pytest.mark.parametrize("name", ["eps", "tiff", "pptx"])
def test_graphviz_is_refused_for_the_formats_that_it_does_not_paint(tennis, name):
    with pytest.raises(OptionError, match=f"for .{name}, leave out engine"):
        treeviz.render(tennis, format=name, engine="graphviz")
