"""What scrolls in a notebook or on a Sphinx page is whole when Chromium prints it."""

import re

import pypdfium2
import pytest

import treeviz
from tests.publish.test_sphinx import project as project
from tests.publish.test_sphinx import sphinx, write

GROUPS = [f"g{number:02}x" for number in range(60)]
TABLE = "group,outcome\n" + "".join(
    f"{group},{'readmitted' if row <= at % 7 else 'well'}\n" for at, group in enumerate(GROUPS) for row in range(9)
)
# Enough columns to be wider than a page. The last is the test rows' interval.
WIDE = "samples,counts,correct,entropy,gini,events,interval,lift,test_samples,test,test_interval"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "groups.csv").write_text(TABLE)
    return tmp_path / "groups.csv"


@pytest.fixture
def tree(table):
    return treeviz.fit(table, algorithm="id3")


def printed(page):
    """The text that lies on the paper."""
    sheets = pypdfium2.PdfDocument(page.pdf(format="A4", margin=dict.fromkeys(["left", "right"], "1cm")))
    return " ".join(sheet.get_textpage().get_text_bounded() for sheet in sheets)


def groups_in(text):
    return sorted(set(re.findall(r"g\d\dx", text)))


def in_a_cell(visit, tmp_path, report):
    """As in JupyterLab, whatever is wider than the cell is cut off."""
    cell = f'<main style="overflow:hidden;margin-left:64px">{report._repr_html_()}</main>'
    (tmp_path / "cell.html").write_text(f'<!doctype html><meta charset="utf-8">{cell}', "utf-8")
    return visit(tmp_path / "cell.html")


@pytest.mark.parametrize("kind", ["leaves", "explain", "describe"])
def test_a_report_scrolls_in_a_notebook_and_prints_whole(visit, tmp_path, table, tree, kind):
    reports = {
        "leaves": lambda: treeviz.leaves(tree),
        "explain": lambda: treeviz.explain(tree, table, max_nodes=61),
        "describe": lambda: treeviz.describe(table, rows=540),
    }
    page = in_a_cell(visit, tmp_path, reports[kind]())
    assert page.locator("main > div").evaluate("box => box.scrollHeight > 2 * box.clientHeight")
    on_screen = re.findall(r"g\d\dx", page.inner_text("body"))
    assert sorted(set(on_screen)) == GROUPS
    assert len(re.findall(r"g\d\dx", printed(page))) >= len(on_screen)


def test_a_wide_leaf_table_keeps_its_last_column(visit, tmp_path, table, tree):
    report = treeviz.leaves(tree, event="readmitted", test=table, stats=WIDE, percentages=True)
    text = printed(in_a_cell(visit, tmp_path, report))
    assert groups_in(text) == GROUPS
    assert len(re.findall(r"\d–\s*\d", text)) == 2 * len(GROUPS)


def test_a_wide_table_of_rows_keeps_its_last_column(visit, tmp_path):
    columns = {f"measurement_{at}": [f"g{at:02}x{row % 3}" for row in range(30)] for at in range(30)}
    page = in_a_cell(visit, tmp_path, treeviz.describe(columns))
    assert len(re.findall(r"g\d\dx\d", printed(page))) == len(re.findall(r"g\d\dx\d", page.inner_text("body")))


def test_a_sphinx_page_prints_every_row_and_the_whole_figure(visit, project, table):
    (project / "groups.csv").write_text(TABLE)
    leaves = ".. treeviz:: groups.csv\n   :algorithm: id3\n   :leaf-table:"
    figure = ".. treeviz:: tennis.csv\n   :width: 600mm\n   :font-size: 8"
    write(project, index=leaves, figure=figure)
    out, _ = sphinx(project)
    page = visit(out / "index.html")
    assert page.locator(".treeviz-leaves").evaluate("box => box.scrollHeight > 2 * box.clientHeight")
    assert groups_in(printed(page)) == GROUPS
    page = visit(out / "figure.html")
    overflows = "image => image.width > image.closest('[tabindex]').clientWidth"
    assert page.locator("figure img").evaluate(overflows)
    assert "Wind" in printed(page)
    page.emulate_media(media="print")
    assert not page.locator("figure img").evaluate(overflows)
