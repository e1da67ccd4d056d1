import ast
import html
import re

import pytest
from hypothesis import given

import treeviz
from tests.routed_trees import chain, trees
from treeviz.errors import OptionError
from treeviz.exporters.formats import FORMS
from treeviz.model.splits import Categories, Presence, Threshold
from treeviz.model.tree import Feature, Node, Tree, in_preorder


def path_of(*steps):
    """The conditions of the rule at the end of these (split, branch) steps."""
    nodes = {len(steps): Node(0, label=1)}
    for level, (split, branch) in enumerate(steps):
        nodes[-1 - level] = Node(0, label=0)
        nodes[level] = Node(0, split, (-1 - level, level + 1) if branch else (level + 1, -1 - level))
    features = (Feature("x", "numeric"), Feature("c", "categorical", tuple("abcde")))
    tree = Tree(task="classification", classes=("off", "on"), features=features, nodes=in_preorder(nodes))
    return re.search("IF (.*) THEN class = on", treeviz.show(treeviz.Tree(tree), "rules"))[1]


def test_the_indented_tree(tennis, cli, model):
    assert str(tennis).splitlines()[:4] == [
        "node  → PlayTennis         samples  No  Yes  entropy   gain  gain ratio",
        "   0  Outlook?                  14   5    9    0.940  0.247       0.156",
        "   1  ├─ Sunny: Humidity?        5   3    2    0.971  0.971       1.000",
        "   2  │  ├─ High → No            3   3    0    0.000",
    ]
    assert cli("show", model).out == f"{tennis}\n"


def test_wide_characters_line_up(glasses):
    lines = [re.sub("[\u4e00-\u9fff（）？]", "##", line) for line in str(glasses).splitlines()]
    assert len(lines[0]) == len(lines[1]) == len(lines[2]) == len(lines[3])
    assert "信息增益" in str(glasses) and "女（票数相同）" in str(glasses)
    assert "gain ratio" in treeviz.show(glasses, lang="en")


def test_a_part_of_the_tree(tennis):
    assert "Sunny: Humidity? [+2 nodes]" in treeviz.show(tennis, max_depth=1)
    assert treeviz.show(tennis, "list", node=5) == "Wind({Weak}Yes,{Strong}No)"
    assert treeviz.show(tennis, node=5).endswith("The subtree of node 5: Outlook = Rain")


def test_counts_with_percentages(tennis):
    assert "14 (100%)  5 (36%)  9 (64%)" in re.sub("  +", "  ", treeviz.show(tennis, percentages=True))


def test_rows_and_weights_each_have_their_name():
    tree = treeviz.fit({"x": [0, 1, 2, 3], "y": [0, 0, 0, 1]}, algorithm="cart", class_weight="balanced")
    heading, *_, leaf = (line.split() for line in str(tree).splitlines()[:4])
    assert (heading[3:5], leaf[-6:-4]) == (["samples", "weight"], ["1", "2"])
    assert treeviz.show(tree, "rules", node=2).endswith(
        "support 2/4 = 50%, confidence 2/2 = 100%, samples 1, weight 2)\n\nClass counts and impurities use weights."
    )


def test_many_classes_are_not_listed_in_full():
    tree = treeviz.fit({"x": range(19), "y": [f"k{index}" for index in range(19)]}, algorithm="id3")
    assert str(tree).splitlines()[1].endswith("16 others")


def test_regression(steps):
    assert str(steps).splitlines()[1].split() == ["0", "x?", "4", "8.25", "7.62", "45.56"]
    assert treeviz.show(steps, "rules", node=2) == "Node 2: IF x ≥ 3 THEN y = 15  (support 2/4 = 50%, std. dev. 5)"
    assert treeviz.show(steps, "dict") == "{'x': {'<= 2.5': 1.5, '> 2.5': 15.0}}"


def test_rules(tennis, glasses, cli, model):
    assert treeviz.show(tennis, "rules").splitlines()[0] == (
        "Node 2: IF Outlook = Sunny AND Humidity = High THEN PlayTennis = No  "
        "(support 3/14 = 21%, confidence 3/3 = 100%)"
    )
    assert cli("show", model, "--as", "rules", "--node", 5).out == (
        "Node 5: IF Outlook = Rain THEN PlayTennis = Yes  (support 5/14 = 36%, confidence 3/5 = 60%)\n"
    )
    assert treeviz.show(tennis, "rules", node=0).startswith(
        "Node 0: IF no test is made (all rows) THEN PlayTennis = Yes"
    )
    assert treeviz.show(glasses, "rules", node=6).startswith("节点 6：如果 是否戴眼镜 = 没眼镜，则 性别 = 男")


def test_conditions_on_one_feature_are_merged():
    def at(threshold, **options):
        return Threshold("x", threshold, **options)

    def among(first, second, **options):
        return Categories("c", (tuple(first), tuple(second)), **options)

    right = {"missing": 1, "saw_missing": True}
    assert path_of((at(9), 0), (at(1), 1), (at(5, op="<"), 0), (at(2), 1)) == "2 < x < 5"
    assert path_of((at(1, **right), 1), (at(2, missing=1), 1)) == "(x > 2 or missing)"
    assert path_of((at(1, **right), 1), (at(2, missing=1), 0)) == "1 < x ≤ 2"
    assert path_of((at(1, zero_is_missing=True, missing=1), 0)) == "x ≤ 1 but not 0"
    assert path_of((Presence("x"), 0), (at(1, **right), 1)) == "x > 1"
    assert path_of((Presence("x"), 1), (Presence("c"), 0)) == "x is missing AND c is present"
    assert path_of((among("abc", "de"), 0), (at(1), 0), (among("a", "bcd"), 1)) == "c in {b, c} AND x ≤ 1"
    assert path_of((among("a", "", other=1), 1), (among("b", "", other=1), 1)) == "c not in {a, b}"
    assert path_of((among("a", "", other=1), 1)) == "c ≠ a"


def test_the_nested_list(tennis):
    assert treeviz.show(tennis, "list") == (
        "Outlook({Sunny}Humidity({High}No,{Normal}Yes),{Overcast}Yes,{Rain}Wind({Weak}Yes,{Strong}No))"
    )
    assert treeviz.show(tennis, "list", labels=False) == "Outlook(Humidity(No,Yes),Yes,Wind(Yes,No))"
    assert treeviz.show({"size (cm)": {"a}": "x,y", "b": "z"}}, "list") == '"size (cm)"({"a}"}"x,y",{b}z)'


def test_the_nested_dict(glasses):
    assert ast.literal_eval(treeviz.show(glasses, "dict")) == {
        "是否戴眼镜": {
            "有眼镜": {"身材": {"胖": {"头发长短": {"长发": "男", "短发": "女"}}, "瘦": "女"}},
            "没眼镜": "男",
        }
    }


def test_mermaid(tennis):
    lines = treeviz.show(tennis, "mermaid").splitlines()
    assert lines[:2] == [
        "flowchart TD",
        '    n0["<b>Outlook</b><br/>samples 14<br/>No: 5, Yes: 9<br/>'
        'entropy 0.940<br/>gain 0.247<br/>gain ratio 0.156"]',
    ]
    assert '    n0 -->|"Sunny"| n1' in lines and sum("<b>Yes</b>" in line for line in lines) == 3


@pytest.mark.parametrize("name", ['"]; click n0', "<b>", "&lt;", "#35;", "`*a*`", "$$x$$", "a|b", "fa:fa-car", "1. x"])
def test_names_stay_text_in_mermaid(name):
    label = re.search(r'-->\|"(.*)"\| n1', treeviz.show({"v": {name: "a", "other": "b"}}, "mermaid"))[1]
    assert not re.search(r'["<>&`*$|:.]', label)
    assert html.unescape(label.replace("#", "&#")) == name


@given(trees())
def test_every_form_takes_every_tree(tree):
    shown = {form: treeviz.show(treeviz.Tree(tree), form) for form in FORMS}
    assert len(shown["tree"].splitlines()) == len(tree.nodes) + 1
    assert len(shown["rules"].splitlines()) == sum(not node.children for node in tree.nodes)


@pytest.mark.parametrize("form", ["tree", "rules", "list", "dict", "mermaid"])
def test_a_chain_of_5000(form):
    text = treeviz.show(treeviz.Tree(chain(5000, 1)), form)
    assert "4999.5" in text and len(text) < 2_000_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"as_": "yaml"}, "one of 'tree'"), ({"node": 8}, "0 to 7"), ({"as_": "sql", "max_depth": 1}, "use node=")],
)
def test_mistakes(tennis, options, cause):
    with pytest.raises(OptionError, match=cause):
        treeviz.show(tennis, **options)
