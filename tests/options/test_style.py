import logging
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import treeviz
from tests.reading import glyphs, svg_texts
from treeviz.analysis.distributions import distributions_of
from treeviz.drawing.request import request
from treeviz.errors import OptionError
from treeviz.figure.colours import CLASS_COLOURS, THEMES, lightness
from treeviz.figure.compose import compose
from treeviz.options.given import Options


def texts(tree, **options):
    return svg_texts(treeviz.render(tree, format="svg", **options))


def test_wording_options(tennis):
    shown = texts(tennis, stats="samples,counts,gini", percentages=True, digits=2, node_ids=True, title="Play?")
    assert {"Play?", "#0", "14 (100%)", "5 (36%)", "9 (64%)", "Gini", "0.46"} <= set(shown)
    assert "entropy" not in shown
    assert {"天气", "打球", "晴", "信息熵"} <= set(
        texts(tennis, rename={"Outlook": "天气", "Yes": "打球", "Sunny": "晴"})
    )
    assert "增益率" in texts(tennis, lang="zh")


def test_a_style_file_flags_and_keywords_agree(tennis, cli):
    Path("report.toml").write_text('width = "85mm"\nnode-ids = true\ntheme = "dark"\n[colors]\nNo = "red"\n')
    tennis.save("model.json")
    assert cli("render", "model.json", "--style", "report.toml", "--theme", "grayscale", "-o", "file.svg").code == 0
    cli("render", "model.json", "--width=8.5cm", "--node-ids", "--theme=greyscale", "--colors=no=red", "-o", "flag.svg")
    keywords = treeviz.render(
        tennis, format="svg", width="85mm", node_ids=True, theme="greyscale", colors={"No": "red"}
    )
    assert Path("file.svg").read_bytes() == Path("flag.svg").read_bytes() == keywords
    assert b'fill="#ff0000"' in keywords


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 85}, "give a number and a unit"),
        ({"width": "9000mm"}, "at most 5080mm"),
        ({"widht": "85mm"}, "no option 'widht'; did you mean 'width'"),
        ({"layout": "up"}, "one of 'auto'"),
        ({"digits": 0}, "digits"),
        ({"colors": {"No": "blurple"}}, "not a colour"),
        ({"root": 8}, "nodes are 0 to 7"),
        ({"page": "a4", "width": "85mm"}, "either"),
        ({"cards": "distribution"}, "data=TABLE"),
        ({"row": 3}, "data=TABLE"),
        ({"font": "No Such Font"}, "no font is called"),
        ({"width": "5mm"}, "smallest size that can"),
    ],
)
def test_a_bad_option_names_the_mend(tennis, options, message):
    with pytest.raises(OptionError, match=message):
        treeviz.render(tennis, format="svg", **options)


def test_a_class_keeps_its_colour_whatever_the_learner(data):
    def colours(algorithm):
        styled = request(treeviz.fit(data / "lenses.csv", algorithm=algorithm), Options.of()).trees[0]
        return list(zip(styled.tree.classes, styled.colours, strict=True))

    assert colours("id3") != colours("c45")
    assert dict(colours("id3")) == dict(colours("c45"))


def test_the_first_colours_differ_in_grey():
    assert np.diff(sorted(map(lightness, CLASS_COLOURS[:5]))).min() > 0.1


def test_a_chosen_font_and_size_are_used(tennis):
    font = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif.ttf")
    drawn = glyphs(treeviz.render(tennis, format="pdf", font=font, font_size=10, width="85mm"))
    assert {glyph.fontname.split("+")[1] for glyph in drawn} == {"DejaVuSerif"}
    assert min(glyph.size for glyph in drawn) == pytest.approx(10)


def test_a_character_without_a_font_is_named(caplog):
    with caplog.at_level(logging.WARNING):
        treeviz.render({"x\U0010fff0": {"a": "p", "b": "q"}}, format="pdf")
    assert "U+10FFF0" in caplog.text
    assert "font=..." in caplog.text


def bold_edges(tree, **options):
    (page,) = compose(request(tree, Options.of(**options)).trees[0]).pages
    edges = [group for group in page.groups if group.role == "edge"]
    return [edge.node for edge in edges if edge.marks[0].stroke == THEMES["default"].accent], len(edges)


def test_a_row_s_path(tennis, data):
    assert bold_edges(tennis, row=["Outlook=Sunny", "Humidity=High"]) == ([1, 2], 7)
    assert bold_edges(tennis, row=3, data=data / "tennis.csv") == ([4], 7)
    assert bold_edges(tennis, row={"Outlook": "Rain", "Wind": "Strong"}, path_only=True) == ([5, 7], 2)


def test_a_missing_value_shows_each_share(tennis):
    shown = texts(tennis, row={"Humidity": "High", "Wind": "Weak"})
    assert {"= missing", "Sunny · 36%", "Overcast · 29%", "Rain · 36%", "= High"} <= set(shown)


def test_a_histogram_parts_the_rows_at_the_threshold():
    x, y = np.array([0.0, 1, 1, 2, 3, 3, 5]), np.array([0, 0, 0, 0, 1, 1, 1])
    tree = treeviz.fit({"x": x, "y": y}, algorithm="id3").model
    histogram = distributions_of(tree, {"x": x}, y).of(tree.nodes[0])
    assert (histogram.cut, histogram.bins) == (3, [[1, 0], [2, 0], [1, 0], [0, 2], [0, 0], [0, 1]])


def test_other_rows_are_counted_and_said_to_be(tennis, data):
    note = "Statistics are those of the given rows."
    assert note not in texts(tennis, data=data / "tennis.csv")
    rows = {"Outlook": ["Overcast"] * 21, "Humidity": ["High"] * 21, "Wind": ["Weak"] * 21, "PlayTennis": ["No"] * 21}
    assert {note, "21", "0%"} <= set(texts(tennis, data=rows))


def test_rows_that_cannot_be_plotted_are_counted():
    rows = {"x": [1, 2, 3, 4, None, None], "y": list("aabbbb")}
    assert "+2 missing" in texts(treeviz.fit(rows, algorithm="cart"), data=rows, cards="distribution")
