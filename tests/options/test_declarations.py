"""Every interface takes its options from the one declaration, and none is silently ignored."""

import ast
import inspect
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import treeviz
from treeviz.errors import OptionError
from treeviz.exporters.formats import TREES

PACKAGE = Path(treeviz.__file__).parent
FUNCTIONS = [own for name in treeviz.__all__ if inspect.isfunction(own := getattr(treeviz, name))]
STEPS = {"x": [1, 2, 3, 4], "y": [1.5, 1.5, 10, 20]}


@pytest.mark.parametrize("function", [*FUNCTIONS, treeviz.Tree.predict], ids=lambda function: function.__name__)
def test_a_public_function_names_types_and_describes_each_keyword(function):
    signature = inspect.signature(function)
    assert signature.return_annotation not in (signature.empty, object) and str(signature.return_annotation) != "Any"
    for name, parameter in signature.parameters.items():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert name == "self" or (parameter.annotation is not parameter.empty and name in inspect.getdoc(function))


def test_the_types_for_checkers_are_those_that_the_declarations_give():
    generated = runpy.run_path(str(PACKAGE.parent / "docs" / "make_options.py"))["types"]()
    assert ast.dump(ast.parse(generated)) == ast.dump(ast.parse((PACKAGE / "api" / "keywords.py").read_text("utf-8")))


def test_mypy_checks_a_user_s_script(tmp_path):
    lines = [
        "import treeviz",
        "tree = treeviz.fit('t.csv', algorithm='id3', max_depth=2)",
        "svg: bytes = treeviz.render(tree, format='svg', width='85mm')",
        "treeviz.render(tree, 't.pdf', layout='right', colors={'No': 'red'}).stem",
        "report: treeviz.Explanation = treeviz.explain(tree, 't.csv', node=0)",
        "treeviz.render(tree, 't.pdf', widht='85mm')",
        "treeviz.render(tree, 't.pdf', layout='sideways')",
        "treeviz.rendr(tree)",
        "treeviz.fit('t.csv', algorithm='j48')",
        "tree.predict('t.csv', delimeter=';')",
    ]
    (tmp_path / "script.py").write_text("\n".join(lines))
    settings = ["--config-file=", "--follow-imports=silent", "--no-site-packages", "--ignore-missing-imports"]
    command = [sys.executable, "-m", "mypy", *settings, f"--cache-dir={tmp_path}", tmp_path / "script.py"]
    said = subprocess.run(command, capture_output=True, text=True, cwd=PACKAGE.parent).stdout
    assert {int(line) for line in re.findall(r"script.py:(\d+): error", said)} == {6, 7, 8, 9, 10}, said


def test_a_format_costs_two_files_and_a_language_one(model, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "treeviz")
    english = (copy / "wording" / "en.toml").read_text("utf-8")
    (copy / "wording" / "xx.toml").write_text(english.replace('entropy = "entropy"', 'entropy = "muddle"'), "utf-8")
    painter = "def paint(figure, dpi):\n    return ' '.join(text.text for text in figure.pages[0].texts()).encode()"
    (copy / "exporters" / "words.py").write_text(painter)
    formats = copy / "exporters" / "formats.py"
    entry = 'from treeviz.exporters.words import paint\nTREES = {"words": Format("vector", paint),'
    formats.write_text(formats.read_text("utf-8").replace("TREES = {", entry), "utf-8")

    def run(*arguments):
        return subprocess.check_output([sys.executable, "-m", "treeviz", *arguments], cwd=tmp_path, text=True)

    assert "muddle 0.940" in run("render", model, "--lang", "xx", "--format", "words", "-o", "-")
    assert "Outlook" in run("chart", "importances", model, "--format", "words", "-o", "-")
    assert {".words", "en|xx|zh"} <= set(run("render", "--help").split())


TRIALS = {
    "lang": "zh", "digits": 1, "rename": {"Yes": "Aye"}, "title": "T", "page": "a4", "orientation": "landscape",
    "theme": "dark", "colors": {"No": "red"}, "font_size": 12, "legend": False, "transparent": True, "width": "90mm",
    "height": "30mm", "dpi": 50, "stats": "gini", "percentages": True, "max_depth": 1, "layout": "right",
    "cards": "compact", "node_ids": True, "root": 1, "row": {"Outlook": "Rain"}, "font": "DejaVu Sans",
}  # fmt: skip


@pytest.mark.parametrize("format", sorted(TREES.keys() & {"svg", "dot", "html", "txt", "json"}))
def test_an_option_changes_an_output_or_is_reported(tennis, format, caplog):
    plain, wrong = treeviz.render(tennis, format=format), []
    for name, value in TRIALS.items():
        caplog.clear()
        changes = treeviz.render(tennis, format=format, **{name: value}) != plain
        if changes == (f"{name} has no effect" in caplog.text):
            wrong.append((name, changes))
    assert wrong == []


@pytest.mark.parametrize("form", ["tree", "rules", "list", "dict", "sql", "mermaid"])
def test_an_option_changes_a_text_form_or_is_reported(tennis, form, caplog):
    plain, wrong = treeviz.show(tennis, form), []
    for name in ("lang", "rename", "stats", "percentages", "width"):
        caplog.clear()
        changes = treeviz.show(tennis, form, **{name: TRIALS[name]}) != plain
        if changes == (f"{name} has no effect" in caplog.text):
            wrong.append((name, changes))
    assert wrong == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree, table: treeviz.to_dot(tree, width="85mm"), "width has no effect on DOT"),
        (lambda tree, table: treeviz.describe(table, root=99), "root has no effect in describe"),
        (lambda tree, table: treeviz.to_dot(treeviz.fit(STEPS), colors={"a": "red"}), "colors has no effect"),
        (lambda tree, table: treeviz.to_dot(tree, stats="samples,median"), "'median', which no node"),
        (lambda tree, table: treeviz.to_dot(tree, sheet=2), "sheet has no effect without a table"),
        (lambda tree, table: treeviz.to_dot(tree, rename={"Yes": "Y", "Nope": "N"}), "there is no 'Nope'"),
        (lambda tree, table: treeviz.fit(table, seed=3), "seed has no effect without cv"),
    ],
)
def test_what_has_no_effect_is_reported(tennis, data, caplog, call, message):
    call(tennis, data / "tennis.csv")
    assert message in caplog.text


def test_the_command_reports_flags(cli, model, data):
    assert (
        "--path-only has no effect on .txt" in cli("render", model, "--row=Wind=Weak", "--path-only", "-o", "t.txt").err
    )
    assert "--data takes one value" in cli("render", model, "--data", "a.csv", "--data", data / "tennis.csv").err
    assert "--dpi has no effect on .pdf" in cli("chart", "importances", model, "--dpi", 100).err
    assert "--page has no effect on .txt" in cli("explain", model, "--data", data / "tennis.csv", "--page", "a4").err
    # One output that has a use for it is enough.
    assert "no effect" not in cli("render", model, "--width", "85mm", "-o", "t.dot", "-o", "t.svg").err


def test_a_style_file_stays_silent(tennis, caplog):
    shared = {"width": "85mm", "dpi": 600, "colors": {"bad": "red"}, "rename": {"a": "b"}, "stats": ["median"]}
    treeviz.to_dot(tennis, style=shared)
    treeviz.show(tennis, "sql", style=shared)
    assert caplog.text == ""


def test_an_error_names_the_keyword_or_the_flag(tennis, cli, model):
    with pytest.raises(OptionError, match=r"with format=\.\.\.:"):
        treeviz.render(tennis)
    assert "with --format:" in cli("render", model, "-o", "-").err


def test_no_message_spells_a_flag_for_itself():
    sources = [path for path in PACKAGE.rglob("*.py") if path.parent.name != "cli"]
    pattern = re.compile(r'^[^#|`]*["\'][^"\'`]*(?<![-\w|(])--(?!fonts)[a-z]{3}', re.MULTILINE)
    assert [path.name for path in sources if pattern.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("flag", ["--task", "--page", "--max-depth", "--decimal", "--alpha"])
def test_every_bad_value_has_one_exit_code(cli, data, flag):
    result = cli("fit", data / "tennis.csv", flag, "foo", "-o", "t.pdf")
    assert (result.code, f"{flag} is 'foo'; it must be" in result.err) == (1, True)


def test_no_statistics_and_names_with_an_equals_sign(cli):
    treeviz.fit({"nodes": [0, 0, 1, 1], "pay": ["<=50K", "<=50K", ">50K", ">50K"]}).save("m.json")
    shown = cli("show", "m.json", "--stats", "none", "--rename", "nodes=Nodes (n = 1)", "--rename", "<=50K=low").out
    assert ("Nodes (n = 1)?" in shown, "→ low" in shown, "entropy" in shown) == (True, True, False)


def test_the_options_of_render_work_elsewhere(cli, data, model):
    from sklearn.ensemble import RandomForestClassifier

    rows, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    forest = RandomForestClassifier(3, bootstrap=False).fit(rows, y)
    assert treeviz.score(forest, {"a": [0, 3]}, [0, 1], feature_names=["a"]).accuracy == 1
    assert treeviz.recount(forest, rows, y, tree=1).model.origin.member.index == 1
    Path("style.toml").write_text("digits = 1")
    assert " 0.9 " in cli("show", model, "--style", "style.toml").out
    Path("few.csv").write_text("Outlook,Humidity,Wind,PlayTennis\nRain,High,Weak,Yes\n")
    assert cli("show", model, "--data", "few.csv").out.splitlines()[1].split()[:3] == ["0", "Outlook?", "1"]
    assert "→ play" in cli("fit", data / "tennis.csv", "--algorithm", "id3", "--class-names", "rest,play").out
