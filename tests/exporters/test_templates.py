"""Slides added to the user's own deck, and the leaf table as slides."""

import io
import random
from contextlib import suppress
from zipfile import ZipFile

import pytest
from matplotlib.figure import Figure
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.util import Pt

import treeviz
from tests.trees import AWKWARD, grow
from treeviz.errors import OptionError, OutputError

SECTIONS = """<p:extLst xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main">
<p:ext uri="{521415D9-36F7-43E2-AB2F-B90AF26B5E84}">
<sectionLst xmlns="http://schemas.microsoft.com/office/powerpoint/2010/main">
<section name="All"><sldIdLst><sldId id="256"/></sldIdLst></section></sectionLst></p:ext></p:extLst>"""


def make_deck(path, zoom=1):
    """A 4:3 deck with white text on dark blue, in a font that no machine has, with one numbered slide."""
    deck = Presentation()
    master = deck.slide_master
    master.element.xpath("p:clrMap")[0].attrib.update({"bg1": "dk2", "tx1": "lt1"})
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme._blob = theme.blob.replace(b'"Calibri"', b'"Company Sans"')
    for place in master.element.xpath(".//p:spPr/a:xfrm"):
        place.x, place.y, place.cx, place.cy = (zoom * length for length in (place.x, place.y, place.cx, place.cy))
    deck.slide_width *= zoom
    deck.slide_height *= zoom
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Our talk"
    slide.shapes.clone_placeholder(slide.slide_layout.placeholders[-1])
    deck.element.append(parse_xml(SECTIONS))
    deck.save(path)
    return path


@pytest.fixture
def template(tmp_path):
    return make_deck(tmp_path / "talk.pptx")


def deck_of(tree, **options):
    return Presentation(io.BytesIO(treeviz.render(tree, format="pptx", **options)))


def tables(data):
    slides = Presentation(io.BytesIO(data)).slides
    return [(slide, shape) for slide in slides for shape in slide.shapes if shape.has_table]


def cells(shape):
    return [[cell.text for cell in row.cells] for row in shape.table.rows]


def repacked(path, change):
    with ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def test_several_figures_make_one_deck(cli, model, template, tmp_path):
    before = template.read_bytes()
    assert cli("render", model, "--template", template, "-o", "a.pptx").code == 0
    assert cli("chart", "importances", model, "--template", "a.pptx", "--title", "R&D <b>", "-o", "b.pptx").code == 0
    assert cli("leaves", model, "--template", "b.pptx", "-o", "c.pptx").code == 0
    deck = Presentation(tmp_path / "c.pptx")
    assert [slide.shapes.title.text for slide in deck.slides] == [
        "Our talk", "Decision tree for PlayTennis", "R&D <b>", "Leaves of the tree for PlayTennis"
    ]  # fmt: skip
    assert (deck.slide_width, deck.slide_height) == (Pt(720), Pt(540))
    assert deck.element.xpath(".//*[local-name()='section']//@id") == deck.element.xpath("p:sldIdLst/*/@id")
    body = deck.slide_master.placeholders[1]
    for slide in list(deck.slides)[1:]:
        assert slide.slide_layout.name == "Title Only" and slide.follow_master_background
        assert slide.element.xpath(".//p:ph/@type") == ["title", "sldNum"]
        assert slide.element.xpath(".//a:t/text()").count(slide.shapes.title.text) == 1
        assert set(slide.element.xpath(".//a:latin/@typeface")) == {"+mn-lt"}
        ids = slide.element.xpath(".//p:cNvPr/@id")
        assert len(set(ids)) == len(ids)
        for shape in slide.shapes:
            if not shape.is_placeholder and not shape.element.tag.endswith("cxnSp"):
                assert body.left - Pt(2) <= shape.left <= body.left + body.width - shape.width + Pt(2)
                assert body.top - Pt(2) <= shape.top <= body.top + body.height - shape.height + Pt(2)
    assert template.read_bytes() == before


def test_text_is_light_on_a_dark_deck_and_grows_with_the_slide(tennis, template, tmp_path):
    small, large = (
        deck_of(tennis, template=own).slides[1].element for own in (template, make_deck(tmp_path / "2.pptx", 2))
    )
    assert all(min(bytes.fromhex(code)) > 160 for code in small.xpath(".//a:rPr//a:srgbClr/@val"))
    assert [2 * int(size) for size in small.xpath(".//p:grpSp//a:rPr/@sz")] == pytest.approx(
        list(map(int, large.xpath(".//p:grpSp//a:rPr/@sz"))), abs=1
    )
    assert "background" not in small.xml
    assert "box" in [shape.name for shape in deck_of(tennis, template=template, theme="greyscale").slides[1].shapes]


def test_folds_lead_to_the_added_slides(template):
    _, overview, *rest = deck_of(grow(30), template=template).slides
    targets = [shape.shapes[0].click_action.target_slide for shape in overview.shapes if shape.name.startswith("fold")]
    assert targets and all(target in rest for target in targets)


def test_a_long_title_is_set_smaller(tennis, template):
    title = deck_of(tennis, template=template, title="a long title " * 9).slides[1].shapes.title
    assert title.text_frame.paragraphs[0].runs[0].font.size < Pt(30)


def test_a_potx_serves_and_gives_a_pptx(tennis, template):
    own, usual = CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), CONTENT_TYPE.PML_PRESENTATION_MAIN.encode()
    expected = treeviz.render(tennis, format="pptx", template=template)
    repacked(template, lambda name, data: data.replace(usual, own))
    assert treeviz.render(tennis, format="pptx", template=template) == expected


def test_what_cannot_be_done_is_refused_or_reported(tennis, template, model, caplog):
    for write in (
        lambda: treeviz.render(tennis, template, template=template),
        lambda: treeviz.leaves(tennis, template=template).save(template),
    ):
        with pytest.raises(OutputError, match="is an input"):
            write()
    for options, said in (
        ({"page": "a4"}, "gives the slides their size"),
        ({"width": "300mm"}, "room for 228 × 125 mm"),
    ):
        with pytest.raises(OptionError, match=said):
            deck_of(tennis, template=template, **options)
    with pytest.raises(OptionError, match="not a PowerPoint deck"):
        deck_of(tennis, template=model)
    treeviz.render(tennis, format="svg", template=template)
    assert "template has no effect on .svg" in caplog.text


@pytest.mark.parametrize("seed", range(20))
def test_a_damaged_deck_works_or_gets_a_clear_error(seed, template):
    chance = random.Random(seed)
    part = chance.choice(["ppt/presentation.xml", "slideMaster1.xml", "slideLayout6.xml", "theme1.xml", "slide1.xml"])

    def damaged(name, data):
        if not name.endswith(part):
            return data
        root = parse_xml(data)
        for element in chance.sample(list(root.iter())[1:], 8):
            if element.attrib and chance.random() < 0.5:
                element.set(chance.choice(element.keys()), chance.choice(["", "0", "-5", "x"]))
            else:
                element.getparent().remove(element)
        return serialize_part_xml(root)

    repacked(template, damaged)
    with suppress(treeviz.TreevizError):
        assert deck_of({"a": {"x": "p", "y": "q"}}, template=template).slides


def test_a_slide_may_name_a_font_that_is_not_installed(tennis):
    slide = deck_of(tennis, font="Company Sans").slides[0].element
    assert set(slide.xpath(".//a:latin/@typeface")) == {"Company Sans"}
    assert set(slide.xpath(".//a:rPr/@spc")) == {"0"}
    for name in ("pdf", "png", "svg", "eps", "dot", "html"):
        with pytest.raises(OptionError, match="no font is called 'Company Sans'"):
            treeviz.render(tennis, format=name, font="Company Sans")
    with pytest.raises(OptionError, match="no font is called"):
        treeviz.plot(tennis, Figure().subplots(), font="Company Sans")
    with pytest.raises(OptionError, match="no font file"):
        deck_of(tennis, font="absent.ttf")


def test_the_leaf_table_is_a_real_table(tennis, data):
    ((_, shape),) = tables(treeviz.leaves(tennis).export("pptx"))
    assert ["4", "Outlook = Overcast", "Yes", "4", "0", "4"] in cells(shape)
    ((slide, shape),) = tables(treeviz.leaves(tennis, event="Yes", test=data / "tennis.csv").export("pptx"))
    assert [cell.text for cell in shape.table.rows[0].cells if cell.is_merge_origin] == ["", "Training", "Test"]
    assert "Wilson" in slide.shapes[-1].text
    ((_, shape),) = tables(treeviz.leaves({"k": {str(at): name for at, name in enumerate(AWKWARD)}}).export("pptx"))
    assert [row[2] for row in cells(shape)[1:]] == AWKWARD


def test_a_long_table_goes_on_over_slides_with_its_head():
    report = treeviz.leaves(grow(40))
    found = tables(report.export("pptx"))
    assert found[1][0].shapes.title.text.endswith(f"(2/{len(found)})")
    assert {cells(shape)[0][0] for _, shape in found} == {"Node"}
    assert [int(row[0]) for _, shape in found for row in cells(shape)[1:]] == [row["node"] for row in report.rows]
    assert all(shape.top + shape.height < Pt(540) for _, shape in found)


def test_a_title_out_of_place_and_a_background_that_hides_the_themes_text(tennis, tmp_path):
    deck = Presentation()
    for layout in deck.slide_layouts:
        for shape in layout.placeholders:
            shape.left, shape.top, shape.width, shape.height = Pt(200), Pt(500), Pt(100), Pt(20)
    fill = deck.slide_master.background.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(0, 0, 60)
    deck.save(path := tmp_path / "odd.pptx")
    ((slide, shape),) = tables(treeviz.leaves(tennis, template=path).export("pptx"))
    assert slide.shapes.title.top == deck.slide_master.placeholders[0].top < shape.top
    assert set(shape.element.xpath(".//a:rPr//@val")) == {"ffffff"}


def test_a_slide_that_was_only_unlisted_is_left_out(tennis, template):
    deck = Presentation(template)
    deck.slides.add_slide(deck.slide_layouts[0])
    del deck.element.sldIdLst[0]
    deck.save(template)
    names = ZipFile(io.BytesIO(treeviz.render(tennis, format="pptx", template=template))).namelist()
    assert sorted(name for name in names if name.startswith("ppt/slides/s")) == [
        "ppt/slides/slide1.xml",
        "ppt/slides/slide2.xml",
    ]
