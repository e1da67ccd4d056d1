import subprocess

import pytest

import treeviz
from tests.reading import squeezed
from treeviz.exporters.tex_text import MATH_SIGNS, TEXT_SIGNS

GREEK = "α β γ δ ε ζ η θ ι κ λ μ ν ξ π ρ σ τ υ φ χ ψ ω Γ Δ Θ Λ Ξ Π Σ Φ Ψ Ω"


def report(names, categories="xy"):
    table = {name: [categories[(row + at) % len(categories)] for row in range(40)] for at, name in enumerate(names)}
    table["y"] = list("ab" * 20)
    return treeviz.explain(treeviz.fit(table, algorithm="id3"), table, 0)


def compiled(source, folder, program):
    (folder / "a.tex").write_text(source, "utf-8")
    done = subprocess.run(
        [program, "-interaction=nonstopmode", "-halt-on-error", "a.tex"], cwd=folder, capture_output=True
    )
    log = (folder / "a.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    return log, subprocess.check_output(["pdftotext", folder / "a.pdf", "-"], text=True)


@pytest.mark.parametrize("program", ["pdflatex", "xelatex"])
def test_signs_in_names_need_no_other_font(program, tmp_path, caplog):
    categories = ["".join(TEXT_SIGNS), "".join(MATH_SIGNS), GREEK, "£¥°±µ§ \u2126 e\u0301"]
    log, text = compiled(report(["price €", "CO₂", "TNF-α"], categories).to_latex(), tmp_path, program)
    assert "Missing character" not in log
    # Without Latin Modern, pdfLaTeX's signs are bitmaps, which read back as their places in the font: € as ¿.
    assert "price€" in squeezed(text).replace("¿", "€")
    assert "TNF-α" in squeezed(text)
    assert "lack" not in caplog.text


def test_signs_in_a_formula_need_no_other_font(tmp_path, caplog):
    source = report(["CO₂", "μg"]).to_latex()
    assert r"\text{CO\(_{2}\)}" in source
    assert "Missing character" not in compiled(source, tmp_path, "pdflatex")[0]
    assert "lack" not in caplog.text


def test_pdflatex_numbers_a_character_that_it_lacks(tmp_path, caplog):
    latin = "".join(map(chr, [*range(0xA1, 0xAD), *range(0xAE, 0x180)]))
    source = report(["cost ₹", "Ж"], [latin[:100], latin[100:]]).to_latex()
    assert "cost [U+20B9]" in compiled(source, tmp_path, "pdflatex")[1]
    assert "compile it with XeLaTeX" in caplog.text


def test_pdflatex_includes_a_figure_and_a_report_without_a_warning(tmp_path):
    treeviz.render({"湿度": {"高": "a", "低": "b"}}, tmp_path / "figure.pdf")
    report(["a", "b"]).save(tmp_path / "report.pdf")
    body = r"\includegraphics{figure.pdf}\includegraphics[width=5cm]{report.pdf}"
    source = rf"\documentclass{{article}}\usepackage{{graphicx}}\begin{{document}}{body}\end{{document}}"
    log, text = compiled(source, tmp_path, "pdflatex")
    assert "warning" not in log.lower().replace("info/warning/error", "")
    assert "湿度" in text
    assert {(tmp_path / name).read_bytes()[:8] for name in ("figure.pdf", "report.pdf")} == {b"%PDF-1.4"}
