"""TikZ pictures, compiled by pdfLaTeX and XeLaTeX and read back from the PDF."""

import re
import subprocess

import numpy as np
import pytest
from pdfminer.layout import LTChar

import treeviz
from tests.reading import MM, pdf_pages, squeezed
from tests.trees import AWKWARD, grow
from treeviz.errors import OutputError
from treeviz.exporters.pdf import page_pixels

COMMANDS = [r"\input{secret}", "100% ~^^5c", "}{", "-- ?` ,,", "«ę» ≥ 5 μg"]


def compiled(folder, body, program="pdflatex", start=r"\documentclass{article}\pagestyle{empty}"):
    source = rf"{start}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(source, "utf-8")
    command = [program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.search("Missing character|Overfull", log)
    return (folder / "paper.pdf").read_bytes(), log


def page_texts(pdf):
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    return list(map(squeezed, text.split("\f")[:-1]))


def letters(pdf):
    return [item for item in next(pdf_pages(pdf)) if isinstance(item, LTChar)]


def test_a_picture_is_in_the_documents_font_and_takes_its_styles(tennis, tmp_path):
    treeviz.render(tennis, tmp_path / "tree.tex")
    ring = r"execute at end picture={\fill[blue] (node 6.center) circle (3pt);}"
    styles = rf"treeviz edge/.style={{red}}, treeviz node 2/.style={{fill=green}}, treeviz picture/.style={{{ring}}}"
    pdf, log = compiled(tmp_path, rf"\input{{tree}}\newpage\tikzset{{{styles}}}\input{{tree}}")
    assert "Warning" not in log
    assert {letter.fontname.partition("+")[2] for letter in letters(pdf)} == {"CMR10", "CMBX10"}
    assert min(letter.size for letter in letters(pdf)) > 7
    assert all(text in page_texts(pdf)[0] for text in ("Outlook", "Overcast", "entropy0.940", "gain0.247"))
    pages, _ = page_pixels(pdf, 100, 2)
    usual, styled = (set(map(tuple, np.asarray(page.image()).reshape(-1, 3)[::3].tolist())) for page in pages)
    pure = {(255, 0, 0), (0, 255, 0), (0, 0, 255)}
    assert pure <= styled and pure.isdisjoint(usual)


def test_text_keeps_to_its_card_in_a_wider_font_and_the_picture_to_its_line(tmp_path):
    treeviz.render({"i" * 30: {"a": "x", "b": "y"}}, tmp_path / "narrow.tex", legend=False)
    treeviz.render(grow(7), tmp_path / "wide.tex", width="200mm")
    pdf, log = compiled(tmp_path, r"\ttfamily\input{narrow}\newpage\input{wide}")
    own = [letter for letter in letters(pdf) if letter.get_text() == "i"]
    # In the typewriter font they would take 0.525 em each, and the figure left them 0.32.
    assert max(one.x1 for one in own) - min(one.x0 for one in own) < 30 * 0.34 * 10
    assert "shrank to fit the line" in log


def test_the_width_is_the_one_asked_for(tennis):
    source = treeviz.render(tennis, format="tex", width="85mm").decode()
    assert float(re.search(r"boundingbox\(0,0\)rectangle\(([\d.]+)", source)[1]) == pytest.approx(85 * MM, abs=0.01)


def test_names_stay_text_in_both_programs(tmp_path):
    names = [*AWKWARD, *COMMANDS]
    tree = {"pick": dict.fromkeys(names, "x")}
    treeviz.render(tree, tmp_path / "tree.tex", title=COMMANDS[0], layout="outline")
    compiled(tmp_path, r"\input{tree}")
    treeviz.render({"湿度": {"高": "是", "低": "否"}}, tmp_path / "chinese.tex")
    assert "ctex" in (tmp_path / "chinese.tex").read_text("utf-8").splitlines()[0]
    start = r"\documentclass{article}\usepackage[scheme=plain]{ctex}"
    text = "".join(page_texts(compiled(tmp_path, r"\input{tree}\par\input{chinese}", "xelatex", start)[0]))
    assert [name for name in [*names[:-1], "湿度", "«ę»"] if squeezed(name) not in text] == []


def test_steps_are_overlays_in_beamer_and_the_whole_tree_elsewhere(tennis, tmp_path):
    treeviz.render(tennis, tmp_path / "steps.tex", steps=True)
    frame = r"\begin{frame}{Growing}\input{steps}\end{frame}"
    slides = page_texts(compiled(tmp_path, frame, start=r"\documentclass{beamer}")[0])
    branches = [[name for name in ("Sunny", "Normal", "Strong") if name in slide] for slide in slides]
    assert branches == [[], ["Sunny"], ["Sunny", "Normal"], ["Sunny", "Normal", "Strong"]]
    assert "?" in slides[0] and "?" not in slides[-1]
    (page,) = page_texts(compiled(tmp_path, r"\input{steps}")[0])
    assert page in slides[-1]


def test_charts_compile(tennis, data, tmp_path):
    treeviz.chart("importances", tennis).save(tmp_path / "bars.tex")
    treeviz.chart("confusion", tennis, data / "tennis.csv").save(tmp_path / "matrix.tex")
    text = "".join(page_texts(compiled(tmp_path, r"\input{bars}\par\input{matrix}")[0]))
    assert "Humidity" in text and "14of14rows" in text


def test_a_picture_too_large_for_tex_is_refused():
    with pytest.raises(OutputError, match="limit for TikZ"):
        treeviz.render(grow(300), format="tex", width="1500mm", height="5000mm")


def test_a_font_is_reported_as_unused(tennis, caplog):
    assert treeviz.render(tennis, format="tex", font="DejaVu Sans") == treeviz.render(tennis, format="tex")
    assert "no effect on .tex" in caplog.text
