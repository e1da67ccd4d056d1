"""Each format of a document, read back by its own tools."""

import re
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import treeviz
from tests.reading import pdf_pages, squeezed
from tests.reporting import NAMES, TEMPERATURES, assert_printable, awkward, columns, noisy, prose
from tests.trees import grow
from treeviz.reports.formulas import derivation, math, plain
from treeviz.reports.writers.tex import tex


@pytest.fixture(scope="module")
def tricky():
    return treeviz.explain(treeviz.fit(awkward(), algorithm="id3"), awkward(), 0, max_candidates=15, lang="en")


@pytest.fixture(scope="module")
def dating(data):
    return treeviz.explain(treeviz.fit(data / "dating.csv", algorithm="id3", categorical="身高"), data / "dating.csv")


def text_of(pdf, *options):
    return squeezed(subprocess.run(["pdftotext", *options, "-", "-"], input=pdf, capture_output=True).stdout.decode())


def compiled(report, folder, *command):
    report.save(folder / "working.tex")
    command = [*command, "-interaction=nonstopmode", "-halt-on-error", "working.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.search("Missing character|Overfull .hbox|Rerun", (folder / "working.log").read_text(errors="replace"))
    return folder / "working.pdf"


def test_one_formula_in_text_and_in_tex():
    formula = math("− {}/{} log_2 {}/{} + ({}/{})^2 × {}", "5", "14", "5", "14", "1", "2", "3e-9")
    assert plain(formula) == "−5/14 log₂(5/14) + (1/2)² × 3e−9"
    assert tex(formula) == (
        r"- \frac{5}{14} \log_{2} \frac{5}{14} + \left( \frac{1}{2} \right)^{2} \times 3 \times 10^{-9}"
    )


def test_a_long_sum_breaks_between_its_terms():
    rows = derivation(math("H(D)"), [math("− {}/{}", str(n), "1000") for n in range(30)], math("1"))
    assert len(rows) > 2
    assert all(len(plain(left) + plain(right)) <= 92 for left, right in rows)
    assert sum(part.kind == "frac" for _, right in rows for part in right) == 30


def test_chinese_tables_line_up(dating):
    lines = str(dating).splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith("  分支"))
    assert len({cell_len(line) for line in lines[start : start + 5]}) == 1
    assert max(map(cell_len, lines)) <= 100


def test_markdown_has_math_and_keeps_names_as_text(tricky, dating):
    assert (
        r"H(D) &= - \frac{2}{5} \log_{2} \frac{2}{5} - \frac{3}{5} \log_{2} \frac{3}{5} = 0.971" in dating.to_markdown()
    )
    source = re.sub(r"(?s)\n\$\$\n.*?\n\$\$\n", "", tricky.to_markdown())
    page = ElementTree.fromstring(f"<body>{MarkdownIt().enable('table').render(source)}</body>")
    assert set(NAMES) <= {heading.text for heading in page.iter("h3")}
    assert set(NAMES) <= {cell.text for cell in page.iter("td")}
    assert "cost_$" not in source


def test_latex_compiles_in_chinese(dating, tmp_path):
    text = text_of(compiled(dating, tmp_path, "xelatex").read_bytes())
    assert "是否有房" in text
    assert "0.551" in text


def test_latex_keeps_names_as_text(tricky, tmp_path):
    text = text_of(compiled(tricky, tmp_path, "xelatex").read_bytes())
    assert [name for name in NAMES if squeezed(name) not in text] == []


@pytest.mark.parametrize("options", [{}, {"algorithm": "cart", "max_depth": 2}, {"target": "a", "max_depth": 2}])
def test_english_needs_only_pdflatex(options, tmp_path):
    table = noisy(gaps=0.1)
    compiled(treeviz.explain(treeviz.fit(table, **options), table, max_nodes=6), tmp_path, "pdflatex", "-draftmode")


def test_the_pdf_opens_with_the_tree(dating):
    pdf = dating.export("pdf")
    first = text_of(pdf, "-l", "1")
    assert all(text in first for text in ("决策树的计算过程", "#5", "偏小", "0.420"))
    assert "0.551" in text_of(pdf)
    assert pdf == dating.export("pdf")
    assert_printable(pdf)


def test_the_pdf_keeps_names_as_text(tricky):
    text = text_of(tricky.export("pdf"))
    assert [name for name in NAMES if squeezed(name) not in text] == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_pdf_is_fit_to_print(data, lang):
    table = {"Temperature": TEMPERATURES, "Play": columns(data / "tennis.csv")["PlayTennis"]}
    assert_printable(treeviz.explain(treeviz.fit(table, algorithm="id3"), table, 0, lang=lang).export("pdf"))


def test_notebook_html_can_share_a_page(tricky):
    root = ElementTree.fromstring(tricky._repr_html_())
    assert set(NAMES) <= {heading.text for heading in root.iter("h4")}
    assert root.find(".//math") is not None
    assert root.find(".//{*}svg") is not None
    assert not any("id" in element.attrib or element.tag == "script" for element in root.iter())
    rules = re.sub(r"@media[^{]*\{", "", "".join(style.text for style in root.iter("style")))
    assert all(selector.strip().startswith(".treeviz-") for selector in re.findall(r"([^{}]+)\{", rules))


def test_each_format_from_the_command_line(cli, data, tmp_path):
    treeviz.fit(data / "tennis.csv").save("model.json")
    explain = ["explain", "model.json", "--data", data / "tennis.csv", "--rename", "Outlook=Sky", "--digits", 4]
    names = ["w.md", "w.tex", "w.txt", "w.html"]
    assert cli(*explain, *(part for name in names for part in ("-o", name))).code == 0
    for name in names:
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert "0.2467" in text
        assert "split on Sky" in text
    assert cli(*explain, "--format", "md").out == (tmp_path / "w.md").read_text(encoding="utf-8")
    assert prose(cli(*explain).out) == prose((tmp_path / "w.txt").read_text(encoding="utf-8"))


def test_latex_and_markdown_hold_the_tree(tennis, data, tmp_path):
    report = treeviz.explain(tennis, data / "tennis.csv", 0, max_candidates=0)
    assert "#7" in text_of(compiled(report, tmp_path, "pdflatex").read_bytes(), "-l", "1")
    (chart,) = re.findall(r"(?s)```mermaid\n(.*?)```", report.to_markdown())
    assert chart.count("-->") == 7 and "#35;5 <b>Wind</b>" in chart
    comparison = treeviz.compare(tennis, tennis)
    assert comparison.to_markdown().count("```mermaid") == 2 and "tikzpicture" in comparison.to_latex()


def test_markdown_folds_a_large_tree():
    text = treeviz.compare(grow(100), grow(1)).to_markdown()
    assert text.count("-->") < 45 and re.search(r"\d+ nodes\"", text)


def test_each_slide_holds_whole_steps():
    table = noisy()
    pdf = treeviz.explain(treeviz.fit(table, max_depth=2), table, page="slide").export("pdf")
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout.decode()
    slides = [slide for slide in text.split("\f") if re.search("Branch|Remark", slide)]
    assert len(slides) > 2
    for slide in slides:
        lines = slide.splitlines()
        assert lines[0] in (*table, "The candidates, ranked") or lines[0].startswith("Node")
        assert slide.count("Branch") == slide.count("SplitInfo")


def test_a_leaf_table_is_xml_and_reads_on_a_phone(tennis, data, tmp_path, visit):
    report = treeviz.leaves(tennis, event="Yes", test=data / "tennis.csv")
    assert len(ElementTree.fromstring(report._repr_html_()).findall(".//tbody/tr")) == 5
    report.save(tmp_path / "leaves.html")
    page = visit(tmp_path / "leaves.html", phone=True)
    assert max(page.locator("tbody td").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")) < 390


def test_latex_is_on_the_page_asked_for(data, tmp_path, caplog):
    report = treeviz.describe(data / "tennis.csv", page="letter", orientation="landscape")
    page = next(pdf_pages(compiled(report, tmp_path, "pdflatex").read_bytes()))
    assert (page.width, page.height) == pytest.approx((792, 612), abs=0.1)
    assert "no effect" not in caplog.text
