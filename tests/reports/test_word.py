"""Word files, read back with python-docx and as XML."""

import io
import subprocess
import time
from zipfile import ZipFile

import docx
import numpy as np
import pytest
from PIL import Image
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.reporting import NAMES, awkward, noisy
from tests.trees import grow
from treeviz.errors import OptionError, OutputError
from treeviz.reports.formulas import math
from treeviz.reports.writers.office_math import omml

# The order that ISO 29500 gives to the properties that we use. Word refuses a file that has another.
ORDERS = {
    "pPr": "pStyle keepNext keepLines widowControl pBdr shd spacing ind jc outlineLvl rPr",
    "rPr": "nor sty rFonts b bCs color sz szCs lang",
    "tcPr": "tcW gridSpan tcBorders vAlign",
    "tblPr": "tblStyle tblW tblBorders tblLayout tblCellMar tblLook",
}


def opened(data):
    document = docx.Document(io.BytesIO(data))
    for root in (document.element, document.styles.element):
        for name, order in ORDERS.items():
            for element in root.iter(f"{{*}}{name}"):
                places = [order.split().index(child.tag.rpartition("}")[2]) for child in element]
                assert places == sorted(set(places))
    assert set(document.element.xpath(".//w:pStyle/@w:val")) <= {style.style_id for style in document.styles}
    return document


def styled(document, name):
    return [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == name]


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def caption(tree, **options):
    (text,) = styled(opened(treeviz.render(tree, format="docx", dpi=20, **options)), "Caption")
    return text


def fractions(document):
    texts = (["".join(own.text for own in side.iter("{*}t")) for side in one] for one in document.element.iter("{*}f"))
    return set(map(tuple, texts))


def test_a_working_has_headings_tables_equations_and_the_tree(tennis, data):
    document = opened(treeviz.explain(tennis, data / "tennis.csv").export("docx"))
    assert styled(document, "Title") == ["The decision tree for PlayTennis, worked out"]
    assert styled(document, "Heading 1")[:2] == ["Method", "Node 0: split on Outlook"]
    assert "Outlook wins with the largest gain, 0.247." in styled(document, "Verdict")
    assert [row[:4] for row in cells(document.tables[0])[:2]] == [
        ["Branch", "No", "Yes", "Rows"],
        ["Sunny", "3", "2", "5"],
    ]
    assert {("5", "14"), ("9", "14"), ("nv", "n")} <= fractions(document)
    assert document.element.xpath(".//wp:docPr/@descr")[0].startswith("Decision tree for PlayTennis")
    ids = document.element.xpath(".//wp:docPr/@id")
    assert len(set(ids)) == len(ids) > 1


def test_a_sum_a_logarithm_and_a_power_of_ten_are_words_own():
    written = omml(math("−∑_k p_k log_2 p_k + {}", "3e-9"))
    assert written.index("<m:nary>") < written.index("<m:func>") < written.index("<m:sSup>")
    assert ">∑<" not in written and ">−9<" in written


def test_the_vector_picture_is_the_png(tennis):
    data = treeviz.render(tennis, format="docx", dpi=100)
    document = opened(data)
    (blip,) = document.element.xpath(".//a:blip")
    (vector,) = blip.iter("{*}svgBlip")
    png, svg = (document.part.related_parts[name] for one in (blip, vector) for name in one.attrib.values())
    assert (png.content_type, svg.content_type) == ("image/png", "image/svg+xml")
    assert b"<text" not in svg.blob
    pixels = Image.open(io.BytesIO(png.blob))
    assert document.inline_shapes[0].width.inches == pytest.approx(pixels.width / 100, abs=0.02)
    command = ["rsvg-convert", "-w", str(pixels.width), "-h", str(pixels.height)]
    painted = Image.open(io.BytesIO(subprocess.run(command, input=svg.blob, capture_output=True, check=True).stdout))
    one, other = (np.asarray(image.convert("L").reduce(8), float) for image in (pixels, painted))
    assert np.abs(one - other).max() < 30


def test_a_large_tree_folds_to_the_page_and_a_given_size_gets_its_page(tennis, caplog):
    document = opened(treeviz.render(grow(200), format="docx", dpi=20))
    assert document.inline_shapes[0].width.mm < 158.1 and "folded" in caplog.text
    section = opened(treeviz.render(tennis, format="docx", width="400mm", dpi=20)).sections[0]
    assert (section.page_width - section.left_margin - section.right_margin) / 36_000 == pytest.approx(400, abs=0.1)
    with pytest.raises(OutputError, match="smaller size"):
        treeviz.render(tennis, format="docx", width="600mm")


def test_the_caption_says_how_the_tree_was_made(tennis, data):
    assert caption(tennis, rename={"PlayTennis": "play"}) == (
        "Figure 1. A decision tree that predicts “play”. It was learned with ID3 from 14 rows, choosing splits by gain."
        " It has 5 leaves and depth 2."
    )
    assert caption(tennis, lang="zh").startswith("图 1　预测“PlayTennis”的决策树。由 ID3 算法从 14 个样本学得")
    edited = caption(treeviz.edit(tennis, data / "tennis.csv", cut=[1]))
    assert "It began as a tree learned with ID3" in edited and "4 leaves" in edited and "choosing" not in edited
    assert "DecisionTreeClassifier" in caption(DecisionTreeClassifier().fit([[0], [1]], [0, 1]))
    assert caption({"a": {"x": "p", "y": "q"}}) == "Figure 1. A decision tree. It has 2 leaves and depth 1."


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"max_depth": 2}, "limited to depth 2, splits with at least 2 rows in each of two branches"),
        ({}, "pruned by estimated error, at confidence 0.25"),
        ({"algorithm": "cart", "alpha": 0.01}, "α = 0.01."),
        ({"max_leaves": "auto"}, "within one standard error"),
        ({"test": 0.3}, "30% of the table was held out for testing"),
        ({"algorithm": "ctree"}, "with ctree from"),
        ({"algorithm": "chaid", "significance": 0.1}, "at a significance level of 0.1."),
        ({"target": "a", "max_depth": 1}, "choosing splits by fall in MSE"),
    ],
)
def test_the_caption_names_each_choice(options, said):
    tree = treeviz.fit(noisy(), **options)
    assert said in caption(tree)
    assert "决策树" in caption(tree, lang="zh")


def test_names_stay_text():
    document = opened(
        treeviz.explain(treeviz.fit(awkward(), algorithm="id3"), awkward(), 0, max_candidates=15).export("docx")
    )
    assert set(NAMES) <= set(styled(document, "Heading 2"))
    assert set(NAMES) <= {cell for table in document.tables for row in cells(table) for cell in row}
    name = '"/><w:p>{{ 7 * 7 }}'
    assert name in caption(treeviz.fit({"x": list("aabb"), name: list("ppqq")}))
    assert opened(treeviz.describe(awkward(), title="a\x00b", font=name).export("docx")).paragraphs[0].text == "ab"


def test_chinese_has_its_font_and_language(data):
    table = data / "dating.csv"
    document = opened(treeviz.explain(treeviz.fit(table), table).export("docx"))
    assert "计算方法" in styled(document, "Heading 1")
    assert document.styles.element.xpath(".//w:docDefaults//@w:eastAsia") == ["Microsoft YaHei", "zh-CN"]


def test_a_font_need_not_be_installed_for_word_alone(tennis, data, caplog):
    report = treeviz.explain(tennis, data / "tennis.csv", 0, font="Absent Sans")
    assert set(opened(report.export("docx")).styles.element.xpath(".//w:rFonts/@*")) == {"Absent Sans"}
    assert caplog.text.count("not installed here") == 1
    for name in ("pdf", "html"):
        with pytest.raises(OptionError, match="no font is called 'Absent Sans'"):
            report.export(name)


def test_a_wide_leaf_table_lies_on_its_side_under_two_rows_of_headings(tennis, data):
    plain = opened(treeviz.leaves(tennis, title="Groups").export("docx"))
    assert styled(plain, "Caption") == ["Groups"]
    assert ["4", "Outlook = Overcast", "Yes", "4", "0", "4"] in cells(plain.tables[0])
    rename = {"Yes": "played that afternoon"}
    wide = opened(treeviz.leaves(tennis, event="Yes", test=data / "tennis.csv", rename=rename).export("docx"))
    assert set(cells(wide.tables[0])[0]) == {"", "Training", "Test"}
    assert len(wide.element.xpath(".//w:tblHeader")) == 2
    assert plain.sections[0].page_width < wide.sections[0].page_width
    assert sum(column.width for column in wide.tables[0].columns) / 36_000 < 257.1


def test_a_comparison_is_its_whole_report(tennis, data):
    document = opened(treeviz.compare(tennis, treeviz.fit(data / "tennis.csv", max_depth=1)).export("docx"))
    assert len(document.inline_shapes) == 1 and "Where they part" in styled(document, "Heading 1")


def test_an_exercise_sheet_gives_nothing_away(tennis, data):
    file = treeviz.explain(tennis, data / "tennis.csv", blank=True, theme="dark").export("docx")
    assert not opened(file).inline_shapes and b"0.247" not in ZipFile(io.BytesIO(file)).read("word/document.xml")


def test_the_bytes_do_not_depend_on_the_time(tennis, data, monkeypatch):
    report = treeviz.explain(tennis, data / "tennis.csv", 0)
    first, later = report.export("docx"), time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert report.export("docx") == first


def test_the_caption_of_a_survival_tree_names_its_times():
    table = {"arm": list("ab" * 30), "days": [1 + at + 90 * (at % 2) for at in range(60)], "died": [1, 1, 0] * 20}
    assert "survival tree for the event “died”, with times in “days”" in caption(
        treeviz.fit(table, target="died", time="days")
    )
    assert "rate of “died” for each unit of “days”" in caption(treeviz.fit(table, target="died", exposure="days"))
