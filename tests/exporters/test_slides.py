import io
import time
from math import cos, radians, sin

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

import treeviz
from tests.reading import pdf_pages, svg_texts
from tests.trees import AWKWARD, grow
from treeviz.errors import OutputError
from treeviz.exporters.formats import picture
from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Box, Figure, Group, Line, Scene, Text
from treeviz.options.style import Style


def deck(tree, **options):
    return Presentation(io.BytesIO(treeviz.render(tree, format="pptx", **options)))


def slide_of(*groups):
    figure = Figure([Scene(960, 540, None, groups)], Fonts(), "")
    return Presentation(io.BytesIO(picture(figure, "pptx", Style()))).slides[0]


def members(shape):
    return list(shape.shapes) if shape.shape_type == MSO_SHAPE_TYPE.GROUP else [shape]


def texts(*shapes):
    return [one.text for shape in shapes for one in members(shape) if one.has_text_frame and one.text]


def connectors(slide):
    return [shape for shape in slide.shapes if shape.element.tag.endswith("cxnSp")]


def glued_cards(slide, connector):
    """The names of the two groups, after checking that the connector is drawn to the very points it is glued to."""
    owners = {one.shape_id: (shape, one) for shape in slide.shapes for one in members(shape)}
    element, names = connector.element, []
    turn = radians(element.rot)
    for tag, end in (("stCxn", -0.5), ("endCxn", 0.5)):
        (glue,) = element.xpath(f".//a:{tag}")
        card, shape = owners[glue.id]
        across, down = [(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)][glue.idx]
        x, y = end * element.cx * (-1 if element.flipH else 1), end * element.cy * (-1 if element.flipV else 1)
        drawn = (
            element.x + element.cx / 2 + x * cos(turn) - y * sin(turn),
            element.y + element.cy / 2 + x * sin(turn) + y * cos(turn),
        )
        assert drawn == pytest.approx((shape.left + across * shape.width, shape.top + down * shape.height), abs=5)
        names.append(card.name)
    return tuple(names)


@pytest.mark.parametrize("layout", ["down", "right"])
def test_each_edge_is_glued_to_its_two_cards(tennis, layout):
    (slide,) = deck(tennis, layout=layout).slides
    pairs = {tuple(int(name.split()[1]) for name in glued_cards(slide, one)) for one in connectors(slide)}
    assert pairs == {(0, 1), (1, 2), (1, 3), (0, 4), (0, 5), (5, 6), (5, 7)}
    ids = slide.element.xpath(".//p:cNvPr/@id")
    assert len(set(ids)) == len(ids)


def test_a_card_is_one_group_with_its_label_on_a_wide_slide(tennis):
    slides = deck(tennis)
    assert (slides.slide_width, slides.slide_height) == (12_192_000, 6_858_000)
    cards = {shape.name: shape for shape in slides.slides[0].shapes}
    assert {"Outlook", "14", "0.940", "0.247"} <= set(texts(cards["split 0"]))
    assert {"Overcast", "Yes"} <= set(texts(cards["leaf 4"]))
    assert sorted(texts(*slides.slides[0].shapes)) == sorted(
        svg_texts(treeviz.render(tennis, format="svg", page="slide"))
    )


@pytest.mark.parametrize(
    ("points", "preset", "bend"),
    [
        ([(120, 120), (120, 140), (320, 140), (320, 200)], "bentConnector3", ["val 25000"]),
        ([(140, 110), (320, 110), (320, 200)], "bentConnector2", []),
        ([(105, 120), (105, 210), (300, 210)], "bentConnector2", []),
        ([(120, 100), (120, 50), (320, 50), (320, 200)], "bentConnector3", ["val -50000"]),
    ],
)
def test_an_elbow_may_leave_any_side(points, preset, bend):
    frame = [Box(0, 0, 40, 20, "#ffffff")]
    edge = Group(0, 0, 0, 0, [Line(points, "#000000", 1), Line([(0, 0), (1, 1)], "#000000", 1)], "edge", 1, parent=0)
    twin = Group(700, 200, 40, 20, frame, "fold", 1)  # of another tree on the page
    slide = slide_of(edge, Group(100, 100, 40, 20, frame, "split", 0), twin, Group(300, 200, 40, 20, frame, "leaf", 1))
    (connector,) = connectors(slide)
    assert glued_cards(slide, connector) == ("split 0", "leaf 1")
    assert connector.element.xpath(".//a:prstGeom/@prst") == [preset]
    assert connector.element.xpath(".//a:gd/@fmla") == bend
    assert connector.element.xpath(".//a:tailEnd")


@pytest.mark.parametrize(("level", "card", "leg"), [(140, 2, (160, 40)), (190, 1, (120, 60))])
def test_a_connector_bends_halfway_and_a_line_makes_up_the_rest(level, card, leg):
    frame = [Box(0, 0, 40, 20, "#ffffff")]
    line = Line([(120, 120), (120, level), (320, level), (320, 200)], "#000000", 1)
    cards = Group(100, 100, 40, 20, frame, "split", 0), Group(300, 200, 40, 20, frame, "leaf", 1)
    slide = slide_of(Group(0, 0, 0, 0, [line], "edge", 1, parent=0), *cards)
    (connector,) = connectors(slide)
    assert glued_cards(slide, connector) == ("split 0", "leaf 1")
    assert connector.element.xpath(".//a:gd/@fmla") == ["val 50000"]
    assert connector.top + connector.height / 2 == level * 12_700
    (rest,) = (one for one in slide.shapes[card].shapes if one.name == "line")
    assert (rest.top / 12_700, rest.height / 12_700) == leg


def test_an_edge_that_a_label_interrupts_goes_on_to_its_card():
    frame = [Box(0, 0, 40, 20, "#ffffff")]
    runs = [
        Line([(20, top), (20, top), (20, end), (20, end)], "#000000", 1, True) for top, end in ((20, 40), (55, 200))
    ]
    cards = Group(0, 0, 40, 20, frame, "split", 0), Group(0, 200, 40, 20, frame, "leaf", 1)
    slide = slide_of(Group(0, 0, 0, 0, runs, "edge", 1, parent=0), *cards)
    (connector,) = connectors(slide)
    assert glued_cards(slide, connector) == ("split 0", "leaf 1")
    assert not connector.element.xpath(".//a:tailEnd")
    (rest,) = (one for one in slide.shapes[-1].shapes if one.name == "line")
    assert (rest.top, rest.height) == (55 * 12_700, 145 * 12_700)


@pytest.mark.parametrize("name", [*AWKWARD, "{{ 7 * 7 }}"])
def test_names_stay_text(name):
    assert texts(*deck({name: {name: name, "else": "other"}}).slides[0].shapes).count(name) == 4


def test_the_fonts_are_ones_that_powerpoint_has_or_the_one_asked_for():
    def named(**options):
        slide = deck({"湿度": {"高": "是", "低": "否"}}, **options).slides[0].element
        return [set(slide.xpath(f".//{path}")) for path in ("a:latin/@typeface", "a:ea/@typeface", "a:rPr/@lang")]

    assert named() == [{"Calibri"}, {"Microsoft YaHei"}, {"zh-CN"}]
    assert named(font="DejaVu Sans")[0] == {"DejaVu Sans"}


def test_letters_that_are_wider_in_calibri_are_set_closer():
    marks = [Text(0, 20, text, 10, "#000000", False, 10 * Fonts().width(text)) for text in ("M" * 10, "entropy")]
    wide, usual = map(int, slide_of(Group(0, 0, 0, 0, marks)).element.xpath(".//a:rPr/@spc"))
    assert usual == 0
    # Calibri's M is 1751 units of 2048.
    assert 10 * (10 * 1751 / 2048 + wide / 100) == pytest.approx(marks[0].width, abs=1.5)


def test_each_page_is_a_slide_and_folds_lead_to_theirs():
    slides = list(deck(grow(40)).slides)
    assert len(slides) == len(list(pdf_pages(treeviz.render(grow(40), format="pdf", page="slide")))) > 1
    folds = [shape for shape in slides[0].shapes if shape.name.startswith("fold")]
    assert folds
    for fold in folds:
        assert f"p. {slides.index(fold.shapes[0].click_action.target_slide) + 1}" in texts(fold)
    assert len(deck(grow(40), pages=False).slides) == 1


def test_a_given_size_is_kept(tennis):
    assert deck(tennis, page="a4").slide_height == 297 * 36_000
    shapes = [one for shape in deck(tennis, width="85mm").slides[0].shapes for one in members(shape)]
    boxes = [one for one in shapes if one.has_text_frame]
    assert max(one.left + one.width for one in boxes) - min(one.left for one in boxes) <= 85 * 36_000
    with pytest.raises(OutputError, match="1,422 mm"):
        deck(tennis, width="1500mm")


@pytest.mark.parametrize("name", ["pptx", "eps", "tiff"])
def test_the_bytes_do_not_depend_on_the_time(tennis, name, monkeypatch):
    first, later = treeviz.render(tennis, format=name), time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert treeviz.render(tennis, format=name) == first


def test_charts_and_comparisons_are_slides_too(tennis):
    for report in (treeviz.chart("importances", tennis), treeviz.compare(tennis, tennis)):
        slide = Presentation(io.BytesIO(report.export("pptx"))).slides[0]
        assert sorted(texts(*slide.shapes)) == sorted(svg_texts(report.export("svg")))


def test_too_many_slides_are_refused():
    with pytest.raises(OutputError, match="501 slides"):
        picture(Figure([Scene(100, 100, None, [])] * 501, Fonts(), ""), "pptx", Style())
