"""No output holds a cell of a column that the tree does not test, unless it was asked to show rows."""

import io
import re
import zipfile
import zlib
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.reading import pdf_text

# Every planted value has one of these in it, as does any threshold between two of them.
PLANTED = re.compile(r"7391\d\d\d|1931-|SECRET", re.IGNORECASE)
ROWS = 120


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    dose = random.integers(1, 40, ROWS)
    return pd.DataFrame(
        {
            "policy": 7_391_000 + random.permutation(999)[:ROWS],
            "born": pd.Timestamp("1931-01-01") + pd.to_timedelta(random.integers(0, 360, ROWS), "D"),
            "ward": random.choice(["SECRET east", "SECRET west", "SECRET north"], ROWS),
            "grade": pd.Categorical(random.choice(["SECRET low", "SECRET high"], ROWS), ordered=True),
            "dose": dose,
            "outcome": np.where(dose > 20, "well", "sick"),
        }
    )


@pytest.fixture(scope="module", params=["id3", "c45", "cart", "by hand"])
def tree(request, table):
    if request.param == "by hand":
        return treeviz.recount({"dose": {"<= 10": "sick", "> 10": "well"}}, table)
    return treeviz.fit(table, algorithm=request.param)


def text_of(data):
    """All that can be read from a file, packed parts included. Fonts and long decimals are left out."""
    if data.startswith(b"%PDF"):
        return pdf_text(data)
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        xml = "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist() if ".xml" in name)
        return re.sub(r' (?:c?[xy]|[wh])="-?\d+"', "", xml)
    text = data.decode(errors="ignore")
    packed = re.findall(r'<script id="data"[^>]*>([^<]*)', text)
    text = re.sub(r"[\w+/]{200,}|\.\d{7,}", "", text)
    return text + "".join(zlib.decompress(b64decode(part)).decode() for part in packed)


@pytest.mark.parametrize("format", ["json", "html", "svg", "pdf", "dot", "txt", "pptx"])
@pytest.mark.parametrize("options", [{}, {"event": "sick"}, {"row": 3}, {"cards": "distribution"}])
def test_figures_pages_and_models(tree, table, format, options):
    test = {"test": table} if "event" in options else {}
    text = text_of(treeviz.render(tree, format=format, data=table, **options, **test))
    assert "dose" in text and not PLANTED.search(text)


@pytest.mark.parametrize("form", ["tree", "rules", "list", "dict", "python", "sql", "mermaid"])
def test_text_forms(tree, table, form):
    assert not PLANTED.search(treeviz.show(tree, form, data=table))


@pytest.mark.parametrize("format", ["txt", "md", "tex", "html", "pdf"])
@pytest.mark.parametrize("options", [{}, {"blank": True}, {"node": [0, 1]}])
def test_the_working(tree, table, format, options):
    text = text_of(treeviz.explain(tree, table, **options).export(format))
    assert "policy" in text and not PLANTED.search(text)


def test_the_working_shows_the_values_when_asked(tree, table):
    assert len(set(PLANTED.findall(str(treeviz.explain(tree, table, values=True))))) > 2


def test_other_reports(tree, table):
    other = treeviz.fit(table, max_depth=0)
    reports = [treeviz.leaves(tree, data=table), treeviz.compare(tree, other, table)]
    kinds = ["candidates", "thresholds", "regions", "confusion", "importances"]
    reports += [treeviz.chart(kind, tree, table) for kind in kinds]
    for report in reports:
        assert not PLANTED.search(str(report))
        for format in report.formats.keys() & {"svg", "html", "csv", "xlsx", "md"}:
            assert not PLANTED.search(text_of(report.export(format)))


def test_the_page_that_fit_writes(cli, table, tmp_path):
    table.to_csv("patients.csv", index=False)
    assert cli("fit", "patients.csv", "-o", "p.html").code == 0
    text = text_of((tmp_path / "p.html").read_bytes())
    assert "policy" in text and not PLANTED.search(text)
