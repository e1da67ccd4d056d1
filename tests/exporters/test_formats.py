import io
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdfparser import PDFParser
from PIL import Image
from sklearn.ensemble import RandomForestClassifier

import treeviz
from tests.reading import MM, dot_layout, drawn_texts, glyphs, pdf_pages, pdf_text, squeezed, svg_texts
from tests.trees import AWKWARD, chain, grow
from treeviz.errors import OutputError
from treeviz.exporters import engine

ROOT_CARD = ["Outlook", "5", "9", "samples", "14", "entropy", "0.940", "gain", "0.247", "gain ratio", "0.156"]


def dot_texts(source):
    layout = dot_layout(source)
    return [text for part in (layout, *layout["objects"], *layout.get("edges", ())) for text in drawn_texts(part)]


def test_all_formats_show_the_same_words_and_numbers(tennis):
    shown = svg_texts(treeviz.render(tennis, format="svg"))
    assert shown[3:14] == ROOT_CARD
    assert pdf_text(treeviz.render(tennis, format="pdf")) == squeezed("".join(shown))
    assert Counter(dot_texts(treeviz.to_dot(tennis))) == Counter(shown)
    assert Counter(dot_texts(treeviz.to_pydot(tennis).to_string())) == Counter(shown)
    assert Counter(pdf_text(treeviz.render(tennis, format="pdf", engine="graphviz"))) == Counter(
        squeezed("".join(shown))
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(name):
    tree = treeviz.from_model({name: {name: name, "else": "other"}})
    for texts in (
        svg_texts(treeviz.render(tree, format="svg")),
        dot_texts(treeviz.to_dot(tree)),
        dot_texts(treeviz.to_pydot(tree).to_string()),
    ):
        assert texts.count(name) == 4  # the legend, the split, the edge and the leaf
    assert pdf_text(treeviz.render(tree, format="pdf")).count(squeezed(name)) == 4


def test_line_breaks_and_control_characters_leave_files_valid():
    tree = treeviz.from_model({"two\nlines\x00\x1b": {"a\x01": "x", "b": "y"}})
    assert "two lines" in svg_texts(treeviz.render(tree, format="svg"))
    assert "two lines" in dot_texts(treeviz.to_dot(tree))


@pytest.mark.parametrize("engine", ["native", "graphviz"])
def test_chinese_japanese_and_korean_are_embedded_and_searchable(engine, caplog, capfd):
    tree = treeviz.from_model({"湿度": {"たかい": "是", "낮음": "否"}})
    data = treeviz.render(tree, format="pdf", engine=engine)
    assert all(word in pdf_text(data) for word in ("湿度", "たかい", "낮음", "是", "否"))
    assert all("+NotoSansCJK" in glyph.fontname for glyph in glyphs(data) if not glyph.get_text().isascii())
    assert b"@font-face" in treeviz.render(tree, format="svg", engine=engine)
    assert not caplog.text + capfd.readouterr().err


def test_an_arabic_name_does_not_turn_the_condition_around():
    tree = treeviz.fit({"العمر": [20, 30, 31, 40], "y": list("aabb")}, algorithm="id3")
    drawn = glyphs(treeviz.render(tree, format="pdf", root=1))
    sign = next(glyph for glyph in drawn if glyph.get_text() == "≤")
    line = [glyph for glyph in drawn if abs(glyph.matrix[5] - sign.matrix[5]) < 1]
    assert max(glyph.x0 for glyph in line if glyph.get_text() in "العمر") < sign.x0
    assert "".join(glyph.get_text() for glyph in line if glyph.x0 > sign.x0).strip() == "30"


@pytest.mark.parametrize("engine", ["native", "graphviz"])
def test_a_png_records_its_resolution(tennis, engine):
    image = Image.open(io.BytesIO(treeviz.render(tennis, format="png", engine=engine)))
    (page,) = pdf_pages(treeviz.render(tennis, format="pdf", engine=engine))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width == pytest.approx(page.width / 72 * 300, rel=0.03)


def test_png_and_pdf_are_the_same_picture(tennis):
    pdf = treeviz.render(tennis, format="pdf", max_depth=1)
    painted = subprocess.run(["pdftoppm", "-r", "300", "-png"], input=pdf, capture_output=True, check=True).stdout
    one, other = (
        np.asarray(Image.open(io.BytesIO(data)).convert("RGB").resize((100, 100), Image.Resampling.BOX), dtype=int)
        for data in (painted, treeviz.render(tennis, format="png", max_depth=1))
    )
    assert one.std() > 20
    assert np.abs(one - other).max() < 60


def test_a_transparent_background(tennis):
    corner = Image.open(io.BytesIO(treeviz.render(tennis, format="png", transparent=True, dpi=50))).getpixel((0, 0))
    assert corner[3] == 0


def test_a_png_too_large_to_open_is_refused(tennis):
    with pytest.raises(OutputError, match=r"dpi=\d+ or less"):
        treeviz.render(tennis, format="png", dpi=4800)


@pytest.mark.parametrize("kind", ["pdf", "png", "svg", "dot"])
def test_a_single_leaf(kind):
    tree = grow(0)
    assert len(treeviz.render(tree, format=kind)) > 500
    assert "entropy" in svg_texts(treeviz.render(tree, format="svg"))


@pytest.mark.parametrize("kind", ["pdf", "png", "svg", "dot", "json", "txt", "html"])
def test_a_chain_of_5000_levels(kind):
    assert len(treeviz.render(chain(5000), format=kind, dpi=40)) > 5000


def test_threads_give_the_same_bytes():
    jobs = [(grow(6, features=["湿度", "b"], seed=seed), kind) for seed in range(4) for kind in ("pdf", "png", "svg")]

    def draw(job):
        return treeviz.render(job[0], format=job[1], dpi=60)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(draw, jobs)) == list(map(draw, jobs))


def test_a_paged_pdf_has_bookmarks_and_links():
    data = treeviz.render(grow(150), format="pdf", width="85mm")
    pages = list(pdf_pages(data))
    assert len(pages) > 3
    assert all(page.width == pytest.approx(85 * MM, abs=0.01) for page in pages)
    titles = [title for _, title, *_ in PDFDocument(PDFParser(io.BytesIO(data))).get_outlines()]
    assert titles[0] == "Overview"
    assert all(re.match(r"Node \d+ · ", title) for title in titles[1:])
    assert len(re.findall(rb"/Subtype ?/Link", data)) == 2 * len(titles[1:]) > 0
    assert len(list(pdf_pages(treeviz.render(grow(150), format="pdf", width="85mm", pages=False)))) == 1


def test_a_range_of_members_gives_a_page_or_a_file_each(tmp_path):
    forest = RandomForestClassifier(5, max_depth=1, random_state=0).fit(np.arange(20)[:, None], np.arange(20) > 9)
    data = treeviz.render(forest, format="pdf", tree="1-3")
    assert len(list(pdf_pages(data))) == 3
    assert "RandomForestClassifier:tree2of5" in pdf_text(data)
    assert [path.name for path in treeviz.render(forest, tmp_path / "t.svg", tree="1-2")] == ["t-1.svg", "t-2.svg"]


def test_dot_keeps_branch_order_and_leaves_apart(tennis):
    layout = dot_layout(treeviz.to_dot(tennis))
    across = {node["name"]: float(node["pos"].split(",")[0]) for node in layout["objects"]}
    assert len(across) == 8
    assert across["n1"] < across["n4"] < across["n5"]
    assert across["n2"] < across["n3"] < across["n6"] < across["n7"]


def test_graph_objects_can_be_edited(tennis):
    digraph, dot = treeviz.to_graphviz(tennis), treeviz.to_pydot(tennis)
    digraph.node("n4", color="red")
    dot.get_node("n4")[0].set("color", "red")
    for source in (digraph.source, dot.to_string()):
        assert [node["name"] for node in dot_layout(source)["objects"] if node["color"] == "red"] == ["n4"]


def test_without_graphviz_only_its_engine_fails(tennis, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert all(treeviz.render(tennis, format=kind) for kind in ("pdf", "png", "svg", "dot"))
    with pytest.raises(OutputError, match="apt install graphviz"):
        treeviz.render(tennis, format="pdf", engine="graphviz")


def test_graphviz_has_a_time_limit(tennis, monkeypatch):
    monkeypatch.setattr(engine, "TIME_LIMIT", 0.001)
    with pytest.raises(OutputError, match="Graphviz took over"):
        treeviz.render(tennis, format="pdf", engine="graphviz")
