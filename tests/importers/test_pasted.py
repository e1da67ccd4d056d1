"""A printout gives the same tree however it was pasted, and a damaged one gives a tree or one clear line."""

import random
import re
import textwrap
from pathlib import Path

import pytest

import treeviz
from treeviz.errors import ModelError
from treeviz.importers.handmade.printed import recognise

FILES = Path(__file__).parent / "fixtures"
BY_LINE = ["rpart-three", "rpart-means", "tree-classes", "ctree-means", "party-of-rpart", "summary-classes"]
PRINTED = [*BY_LINE, "c50-subtrees", "c50-boosted", "spark-tree", "spark-boosted"]
OLDER = ["handmade/c45-report", "handmade/j48"]


def text_of(name):
    return (FILES / f"{name if '/' in name else f'printed/{name}'}.txt").read_text("utf-8")


def each_line(change):
    return lambda text: "\n".join(change(line) for line in text.split("\n"))


def at_column(width):
    return each_line(lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


def at_space(width):
    return each_line(lambda line: textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False))


knitted = each_line("## {}".format)
trimmed = each_line(str.rstrip)
PASTES = {
    "console": lambda text: f"> fit <- grow(y ~ .,\n+   data = d)\n> fit\n{text}\n> plot(fit)\n> ",
    "knitr": lambda text: f"# A tree\n\n```r\nfit\n```\n\n```\n{knitted(text)}\n```\n\nIt has 3 leaves.\n",
    "indented knitr": each_line("    ## {}".format),
    "reprex": lambda text: trimmed(each_line("#> {}".format)(text)),
    "roxygen": each_line("#' # {}".format),
    "quoted": each_line("> {}".format),
    "scala comment": each_line("// {}".format),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "windows twice": lambda text: text.replace("\n", "\r\r\n"),
    "old mac": lambda text: text.replace("\n", "\r") + "\n",
    "coloured": each_line("\x1b[32m{}\x1b[0m".format),
    "web page": lambda text: text.replace("  ", "\xa0\xa0"),
}
BREAKS = {
    "terminal": at_column(60),
    "trimmed terminal": lambda text: trimmed(at_column(47)(text)),
    "knitr in a terminal": lambda text: at_column(60)(knitted(text)),
    "email": at_space(50),
    "no indents": each_line(lambda line: " ".join(line.split())),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
}


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("name", [*PRINTED, *OLDER])
def test_what_stands_round_the_lines_changes_nothing(name, paste):
    assert treeviz.from_model(PASTES[paste](text_of(name))).model == treeviz.from_model(text_of(name)).model


@pytest.mark.parametrize(
    ("name", "paste"),
    [
        *((name, paste) for name in BY_LINE[:-1] for paste in BREAKS),
        *((name, paste) for name in ("summary-classes", "spark-tree") for paste in ("no indents", "double spaced")),
        ("summary-classes", "email"),
    ],
)
def test_broken_lines_are_joined(name, paste):
    assert treeviz.from_model(BREAKS[paste](text_of(name))).model == treeviz.from_model(text_of(name)).model


def test_a_debug_string_as_a_notebook_shows_it():
    shown = f"Out[7]: {text_of('spark-tree')!r}\n"
    assert treeviz.from_model(shown).model == treeviz.from_model(text_of("spark-tree")).model


def test_a_name_may_start_with_a_comment_mark():
    text = "Decision tree:\n\n# of rooms <= 2: no (4)\n# of rooms > 2: yes (5)\n"
    assert treeviz.from_model(text).features == treeviz.from_model(knitted(text)).features == ["# of rooms"]


def test_a_tree_and_its_summary_are_one_tree():
    both = text_of("summary-classes") + text_of("rpart-three")
    assert treeviz.from_model(both).model == treeviz.from_model(text_of("rpart-three")).model


@pytest.mark.parametrize(
    "names",
    [("rpart-two", "rpart-three"), ("rpart-two", "party-of-rpart"), ("c50-three", "c50-gaps"), ("spark-tree",) * 2],
)
def test_two_trees_are_refused(names):
    with pytest.raises(ModelError, match="give each a file of its own"):
        treeviz.from_model("\n".join(map(text_of, names)))


@pytest.mark.parametrize("name", ["rpart-three", "party-of-rpart", "c50-three", "spark-tree"])
def test_no_branch_is_lost_in_silence(name):
    lines = text_of(name).split("\n")
    branches = [
        at for at, line in enumerate(lines) if re.search(r"\d\) \w|\[\d+\] |[<>=] .*:| in .*:|If|Else|Pred", line)
    ]
    assert len(branches) > 10
    for at in branches[1:]:
        with pytest.raises(ModelError):
            treeviz.from_model("\n".join(lines[:at] + lines[at + 1 :]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\t Conditional inference tree with 2 terminal nodes\n\n1) x <= 5; criterion = 1\n  2)*  weights = 8",
            "partykit::",
        ),
        ("Rules:\n\nRule 1: (21/10, lift 2.6)\n\tx <= 4\n\t->  class no  [0.522]\n", "rules = TRUE"),
        ("Classification Tree\nNumber of samples: 1500 \nNumber of predictors: 5 \n", r"summary\(model\)"),
        ("n= 300\n\n    CP nsplit rel error\n1 0.09      0   1.00000\n", r"print\(fit\)"),
        ("DecisionTreeClassificationModel: uid=a, depth=1, numNodes=3\n", "toDebugString"),
        ("[1] root\n|   [2] x <= 1: n = 145\n|       (Intercept)\n|   [3] x > 1: n = 5\n", "lmtree"),
        ("[1] root\n|   [2] V1 <= 1 *\n|   [3] V1 > 1 *\n", "no answers"),
        ("Decision tree:\n\nx <= 1 (1.5): a (3)\nx >= 2 (1.5): b (3)\n", "soft"),
        (
            "[1] root\n| [2] x <= 0\n| | [3] x <= 0: a (n = 2, err = 0.0%)\n| | [4] x > 0: b (n = 2, err = 0.0%)\n"
            "| [5] x > 0: a (n = 2, err = 0.0%)",
            r"options\(digits=15\)",
        ),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(ModelError, match=message):
        treeviz.from_model(text)


def test_a_printout_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(recognise, "MAX_CHARACTERS", 1000)
    with pytest.raises(ModelError, match="limit"):
        treeviz.from_model(text_of("rpart-three"))


def test_a_deep_tree_is_read():
    depth = 1500
    ifs = [f"If (feature 0 <= {depth - level}.5)" for level in range(depth)]
    elses = [f"Else (feature 0 > {level + 1}.5)\nPredict: {level % 2}.0" for level in range(depth)]
    assert len(treeviz.from_model("\n".join([*ifs, "Predict: 1.0", *elses])).nodes) == 2 * depth + 1


ODD = ["0", "-1", "0.5", "1e999", "1e308", "1e-320", "NaN", "Inf", "NA", "9" * 30, "9" * 5000, "²", "٣", "", " ", "\n"]
ODD += ["\n\n", "*", "(", ")", "{", "}", "[S1]", ":", ":...", "|   ", "=", "<", ">=", ",", "%", " in ", "\\n", "## "]


@pytest.mark.parametrize(
    "name", [*PRINTED, "rpart-letters", "rpart-five", "ctree-classes", "ctree-survival", "c50-three"]
)
def test_damaged_text(name, tries=40):
    pick = random.Random(name)
    whole = re.findall(r"[\w.]+|\s+|\W", text_of(name))
    for _ in range(tries):
        words = list(whole)
        for _ in range(pick.choice([1, 1, 2, 3])):
            place = pick.randrange(len(words))
            words[place : place + pick.choice([0, 1, 1, 1, 5, len(words)])] = [
                pick.choice([*ODD, *pick.sample(whole, 9)])
            ]
        try:
            tree = treeviz.from_model("".join(words) + "\n")
        except ModelError as error:
            assert "\n" not in str(error) and error.__cause__ is None
        else:
            assert str(tree)
