"""From a table to every format, in a folder with a Chinese name."""

import io
import locale
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import polars
import pypdfium2
import pyreadstat
import pytest
from PIL import Image

import treeviz
from treeviz.exporters.formats import COMPARISONS, DOCUMENTS, LEAF_TABLES, TREES

ROOT = "是否戴眼镜"


def outputs(stem, formats):
    return [word for kind in formats for word in ("-o", f"{stem}.{kind}")]


def assert_shows(path, text):
    data, kind = path.read_bytes(), path.suffix[1:]
    if kind in ("png", "tif", "tiff"):
        darkest, lightest = Image.open(io.BytesIO(data)).convert("L").getextrema()
        assert darkest < 80 and lightest == 255
    elif kind == "eps":
        assert data.startswith(b"%!PS") and data.rstrip().endswith(b"%%EOF")
    elif kind == "pdf":
        assert text in "".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data))
    elif kind in ("docx", "pptx", "xlsx"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        assert any(text.encode() in archive.read(name) for name in archive.namelist()), path
    else:
        assert text in data.decode(), path
        assert b"\r\r" not in data


def test_a_tree_in_every_format(command, folder):
    assert command("fit", "眼镜.csv", "--algorithm", "id3", *outputs("图\\树", TREES)).code == 0
    for kind in TREES:
        assert_shows(folder / "图" / f"树.{kind}", "性别")
    assert Path("图/树.json").read_bytes() == Path("模型.json").read_bytes()


@pytest.mark.parametrize(
    ("line", "formats"),
    [
        ("explain 模型.json --data 眼镜.csv", DOCUMENTS),
        ("data 眼镜.csv", DOCUMENTS),
        ("leaves 模型.json", LEAF_TABLES),
        ("compare 模型.json 叶.json --data 眼镜.csv", COMPARISONS),
        ("chart importances 模型.json", ["pdf", "svg"]),
    ],
    ids=["explain", "data", "leaves", "compare", "chart"],
)
def test_a_report_in_every_format(cli, folder, line, formats):
    treeviz.fit("眼镜.csv", max_depth=0).save("叶.json")
    assert cli(*line.split(), *outputs("报告", formats)).code == 0
    for kind in formats:
        assert_shows(folder / f"报告.{kind}", "眼镜")
    assert list((folder / "临时").iterdir()) == []


def test_a_table_as_excel_saves_it(cli):
    """That is in the machine's code page, with CRLF."""
    names = {"cp936": ["学历", "本科", "硕士"], "cp1252": ["diplôme", "licence générale", "maîtrise"]}
    column, first, second = names[locale.getencoding()]
    Path("表.csv").write_text(f"{column},y\n" + f"{first},a\n{second},b\n" * 5, "locale")
    assert cli("fit", "表.csv", "-o", "m.json").code == 0
    assert list(treeviz.predict("m.json", {column: [second, first]})) == ["b", "a"]


def test_spss_and_parquet_tables(cli):
    """Compiled libraries read these, and many such cannot open a path outside the code page."""
    frame = polars.read_csv(Path("眼镜.csv").read_bytes())
    frame.write_parquet("t.parquet")
    pyreadstat.write_sav(frame, "t.sav")
    for kind in ("parquet", "sav"):
        table = Path(f"t.{kind}").rename(f"表 ß.{kind}").absolute()
        assert ROOT in cli("fit", str(table), "--algorithm", "id3").out


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
@pytest.mark.parametrize("kind", ["json", "dot", "txt"])
def test_a_model_as_powershell_or_notepad_saves_it(cli, kind, encoding):
    Path(f"存.{kind}").write_text(treeviz.render("模型.json", format=kind).decode(), encoding)
    assert cli("show", f"存.{kind}", "--as", "dict").out == cli("show", "模型.json", "--as", "dict").out != ""


def test_predictions_have_no_blank_lines(cli):
    assert cli("predict", "模型.json", "眼镜.csv", "-o", "预测.csv").code == 0
    assert len(Path("预测.csv").read_text("utf-8").splitlines()) == 8


SCRIPT = """
from concurrent.futures import ProcessPoolExecutor
import treeviz

if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        tree = pool.submit(treeviz.fit, "眼镜.csv", algorithm="id3").result()
    treeviz.plot(tree).figure.savefig("图.pdf")
"""


def test_a_script_with_a_worker_process_and_matplotlib(folder, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")  # Wine has no screen here
    Path("作业.py").write_text(SCRIPT, "utf-8")
    subprocess.run([sys.executable, "作业.py"], check=True, timeout=120)
    assert_shows(folder / "图.pdf", ROOT)


def test_sphinx_with_its_build_on_another_drive(folder, monkeypatch):
    from sphinx.cmd.build import build_main

    monkeypatch.delattr("_winapi.CopyFile2", raising=False)  # Wine 8 lacks it, and shutil can do without
    Path("index.rst").write_text("树\n==\n\n.. treeviz:: 眼镜.csv\n", "utf-8")
    # Under Wine, the tests' folders are on C: and Python is on Z:.
    with TemporaryDirectory(dir=sys.prefix) as doctrees:
        assert build_main(["-qWC", "-D", "extensions=treeviz.sphinx", "-d", doctrees, ".", "out"]) == 0
    (image,) = re.findall(r'<img [^>]*src="(_images/[^"]*)"', Path("out/index.html").read_text("utf-8"))
    assert_shows(folder / "out" / image, ROOT)
