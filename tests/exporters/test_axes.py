import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image

import treeviz
from tests.reading import glyphs, pdf_text
from tests.trees import chain, grow


def saved(figure, kind, **options):
    file = io.BytesIO()
    figure.savefig(file, format=kind, **options)
    return file.getvalue()


def test_a_plot_keeps_to_its_axes_and_changes_nothing_else(tennis):
    figure = Figure(figsize=(10, 5))
    left, right = figure.subplots(1, 2)
    (line,) = right.plot([0, 1])
    right.set_xticks([])
    right.set_yticks([])
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "font.family": "serif", "patch.linewidth": 9}):
        before = dict(matplotlib.rcParams)
        assert treeviz.plot(tennis, ax=left) is left
        left.figure.delaxes(right)
        data = saved(figure, "pdf")
        assert dict(matplotlib.rcParams) == before
    assert list(right.lines) == [line]
    assert right.axison
    assert all(number in pdf_text(data) for number in ("0.940", "0.247", "0.156"))
    x0, y0, x1, y1 = left.get_position().extents * [720, 360, 720, 360]
    assert all(x0 <= g.x0 and g.x1 <= x1 and y0 <= g.matrix[5] <= y1 for g in glyphs(data))


def test_resizing_and_dpi_keep_the_proportions(tennis):
    figure = Figure(figsize=(5, 5))
    treeviz.plot(tennis, ax=figure.add_axes((0, 0, 1, 1)))
    small = saved(figure, "png", dpi=200)
    figure.set_size_inches(10, 10)
    one, other = (np.asarray(Image.open(io.BytesIO(d)), dtype=int) for d in (small, saved(figure, "png", dpi=100)))
    assert one.std() > 20
    assert np.abs(one - other).mean() < 0.1


def test_shrunken_axes_are_fitted_again_and_not_made_unreadable():
    figure = Figure(figsize=(12, 8))
    treeviz.plot(grow(6), ax=figure.add_axes((0, 0, 1, 1)))
    figure.set_size_inches(3.4, 3)
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        assert min(glyph.size for glyph in glyphs(saved(figure, "pdf"))) >= 6.99


def test_names_stay_text_where_svg_keeps_text():
    figure = Figure()
    treeviz.plot({"cost_$_per_$": {"$$": "是", "_x": "否"}}, ax=figure.subplots())
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        texts = list(ElementTree.fromstring(saved(figure, "svg")).iterfind(".//{*}text"))
    assert {"cost_$_per_$", "$$", "_x", "是"} <= {text.text for text in texts}
    assert len({(text.get("x"), text.get("y")) for text in texts}) == len(texts)


def test_without_axes_the_figure_has_the_tree_s_own_size(tennis):
    matplotlib.use("agg")
    from matplotlib import pyplot

    figure = treeviz.plot(tennis).figure
    pyplot.close(figure)
    picture = Image.open(io.BytesIO(treeviz.render(tennis, format="png", dpi=100)))
    assert figure.get_size_inches() * 100 == pytest.approx(picture.size, abs=1)


def test_a_deep_chain_folds_and_says_so(caplog):
    figure = Figure()
    treeviz.plot(chain(5000), ax=figure.subplots())
    assert "of10,001nodesarefolded" in pdf_text(saved(figure, "pdf"))
    assert "folded" in caplog.text


@pytest.mark.parametrize("label", ["直骨", "مرحبا"])
def test_a_pdf_and_a_png_have_the_same_letter_forms(label):
    """The PNG's come from HarfBuzz. matplotlib before 3.11 would give the PDF Japanese forms and unjoined Arabic."""
    figure = Figure(figsize=(3, 2))
    treeviz.plot({"x": {"a": label, "b": "no"}}, ax=figure.add_axes((0, 0, 1, 1)), lang="zh")
    pixels = Image.open(io.BytesIO(saved(figure, "png", dpi=576)))
    page = pypdfium2.PdfDocument(saved(figure, "pdf"))[0].render(scale=8).to_pil()
    one, other = (np.asarray(picture.convert("L").reduce(4), dtype=int) for picture in (pixels, page))
    assert one.std() > 10
    assert (np.abs(one - other) > 100).sum() == 0
