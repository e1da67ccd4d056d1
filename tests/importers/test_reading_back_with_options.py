"""Whatever options a tree was printed or drawn with, it reads back as the tree that is shown, or is refused."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeviz
from treeviz.errors import ModelError

pytestmark = pytest.mark.filterwarnings("ignore:.*setParseAction")

FORMS = ["text", "cards", "compact", "plain"]
PRICES = {"size": [1, 2, 3, 4], "price": [1000, 1400, 5000, 5400]}


def printed(tree, form, **options):
    if form in ("text", "list"):
        return treeviz.show(tree, "tree" if form == "text" else form, **options)
    return treeviz.to_dot(tree, **options, **({} if form == "cards" else {"cards": form}))


def again(tree, form, **options):
    return treeviz.from_model(printed(tree, form, **options))


def outline(tree):
    return [(node.feature, node.branch, node.prediction if node.is_leaf else None) for node in tree.nodes]


def counts(tree):
    return [node.counts for node in tree.nodes]


def test_a_caption_for_samples_through_the_command(cli, model):
    assert cli("show", model, "--captions", "samples=patients", "-o", "t.txt").code == 0
    assert cli("show", "t.txt").out == cli("show", model).out
    assert (treeviz.load("t.txt").root.samples, treeviz.load("t.txt").classes) == (14, ["No", "Yes"])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "options",
    [
        {"captions": {"samples": "patients"}},
        {"captions": {"samples": "n", "entropy": "H", "gain": "IG", "gain_ratio": "size"}},
        {"captions": {"entropy": "samples", "samples": "days"}, "percentages": True},
        {"lang": "zh", "percentages": True},
        {"stats": "counts"},
        {"stats": "samples,counts,correct,gini,gini_gain"},
        {"digits": 1},
    ],
    ids=str,
)
def test_options_that_keep_the_counts(tennis, form, options):
    loaded = again(tennis, form, **options)
    assert (outline(loaded), counts(loaded), loaded.root.samples) == (outline(tennis), counts(tennis), 14)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("captions", [{}, {"samples": "patients"}], ids=str)
@pytest.mark.parametrize("options", [{"event": "Yes"}, {"event": "No", "test": True}, {"stats": "samples"}], ids=str)
def test_options_that_show_no_counts(tennis, data, form, options, captions):
    options = options | ({"test": data / "tennis.csv"} if "test" in options else {})
    loaded = again(tennis, form, captions=captions, **options)
    assert (outline(loaded), loaded.classes, loaded.root.counts) == (outline(tennis), ["No", "Yes"], None)
    assert [node.samples for node in loaded.nodes] == [14, 5, 3, 2, 4, 5, 3, 2]


def test_an_event_alone_is_not_the_samples(tennis):
    root = again(tennis, "text", event="Yes", stats="events").model.nodes[0]
    assert (root.samples, root.counts, root.notes) == (None, None, ("PlayTennis = 9 (64%)",))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("yes", "no"), [("gain", "samples"), ("n", "weight"), ("a: 1", "b, c"), ("x [y]", "why?")])
def test_classes_that_look_like_something_else(tennis, form, yes, no):
    loaded = again(tennis, form, rename={"Yes": yes, "No": no, "Wind": "Q2: wind"})
    assert (loaded.root.counts, loaded.root.samples, loaded.nodes[5].feature) == ({yes: 9, no: 5}, 14, "Q2: wind")
    assert [node.prediction for node in loaded.nodes if node.is_leaf] == [no, yes, yes, yes, no]


def test_dot_gives_away_no_name_or_number_that_it_does_not_show(tennis):
    text = treeviz.to_dot(tennis, stats="none", rename={"Outlook": "A", "Sunny": "s", "Yes": "1", "PlayTennis": "y"})
    assert not re.search("Outlook|Sunny|Yes|PlayTennis|counts|samples", text)


@pytest.mark.parametrize("form", [*FORMS, "list"])
def test_a_unit_is_no_part_of_a_class(form):
    tree = treeviz.fit(PRICES | {"price": [1000, 1401, 5000, 5401]}, task="regression", max_depth=1, min_leaf=2)
    options = {"unit": {"price": "$", "size": "kg"}, "digits": 4}
    loaded = again(tree, form, **options)
    assert loaded.predict({"size": [1, 4]}).tolist() == [1200.5, 5200.5]
    assert "$1,200" in str(loaded)


@pytest.mark.parametrize("form", FORMS)
def test_whole_means_are_numbers(form):
    loaded = again(treeviz.fit(PRICES, task="regression", max_depth=1, min_leaf=2), form)
    assert (loaded.model.task, loaded.root.prediction, loaded.nodes[1].variance) == ("regression", 3200, 200**2)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("options", [{}, {"stats": "counts"}, {"captions": {"samples": "a", "weight": "b"}}], ids=str)
def test_weights_stay_weights(form, options):
    tree = treeviz.fit({"x": [1, 2, 3, 4], "y": list("aaab")}, algorithm="cart", class_weight="balanced")
    root = again(tree, form, **options).root
    assert (root.weight, root.counts) == (pytest.approx(4), pytest.approx({"a": 2, "b": 2}))
    assert root.samples == (None if "stats" in options else 4)


@pytest.mark.parametrize("form", FORMS)
def test_a_boosters_scores_stay_scores(form):
    tree = treeviz.from_model({"x": {"<= 1": {"score": 1}, "> 1": {"score": -2}}})
    loaded = again(tree, form).model
    assert (loaded.task, loaded.target, [node.value for node in loaded.nodes]) == ("score", None, [None, 1, -2])


@pytest.mark.parametrize("form", FORMS[1:])
def test_notes_are_never_statistics(tennis, form):
    loaded = again(tennis, form, note={0: "samples = 99", 2: "class = Yes"}, node_ids=True)
    assert (outline(loaded), counts(loaded)) == (outline(tennis), counts(tennis))
    assert [node.notes for node in loaded.model.nodes[:3]] == [("samples = 99",), (), ("class = Yes",)]


def test_notes_with_brackets_in_the_text():
    tree = treeviz.from_model({"x": {"p": {"label": "a", "seen": "[6, 3]", "by": "→ me?"}, "q": "b"}})
    assert again(tree, "text").model.nodes == tree.model.nodes


def test_conditions_in_other_words():
    tree = treeviz.from_model({"colour == red": {"yes": "stop", "no": "go"}})
    with pytest.raises(ModelError, match="printed in other words"):
        again(tree, "text", captions={"not": "except {}"})
    for form in FORMS[1:]:
        assert outline(again(tree, form, captions={"not": "except {}"})) == outline(tree)


AWKWARD = ["a", "b", "a, b", "not a", "other", "all others", "missing", "a or missing", "≤ 3", "> 3", "= 0", "p: q"]
AWKWARD += [
    "p → q",
    '"a"',
    "present",
    "شمس",
    "😀",
    "a\\n",
    "<b>",
    "x" * 100,
    "a-long hyphenated-name of a category",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=5, unique=True), st.integers(2, 3), st.booleans())
def test_categories_of_any_name(names, branches, has_other):
    groups = [tuple(names[start::branches]) for start in range(branches)]
    groups = [group for group in groups if group] + [(...,)] * has_other
    tree = treeviz.from_model({"f": {group: f"c{index}" for index, group in enumerate(groups)}})
    rows = {"f": names}
    for form in ("text", "list", "cards", "plain"):
        loaded = again(tree, form)
        assert loaded.predict(rows).tolist() == tree.predict(rows).tolist()


def test_a_long_line_keeps_its_numbers():
    tree = treeviz.fit({"f": ["p" * 120, "p" * 120, "q", "q", "q"], "y": list("aabbb")}, algorithm="id3")
    assert counts(again(tree, "text")) == [{"a": 2, "b": 3}, {"a": 2, "b": 0}, {"a": 0, "b": 3}]


@pytest.mark.parametrize("form", [*FORMS, "list"])
def test_what_was_left_out_answers_nothing(form):
    tree = treeviz.from_model({"x": {"p": "?", "q": {"truncated": True}}})
    assert again(tree, form).predict({"x": ["p", "q"]}).tolist() == ["?", None]


@pytest.mark.parametrize("form", FORMS)
def test_a_fold_keeps_its_counts(tennis, form):
    loaded = again(tennis, form, max_depth=1)
    assert counts(loaded) == [{"No": 5, "Yes": 9}, {"No": 3, "Yes": 2}, {"No": 0, "Yes": 4}, {"No": 2, "Yes": 3}]
    assert [node.truncated for node in loaded.model.nodes] == [False, True, False, True]


@pytest.mark.parametrize("form", FORMS[1:])
def test_merged_leaves_and_a_rows_path(tennis, form):
    tree = treeviz.from_model({"f": {"p": "a", "q": "b", "r": "a"}})
    assert again(tree, form, merge=True).predict({"f": list("pqr")}).tolist() == list("aba")
    with pytest.raises(ModelError, match="only some branches"):
        again(tennis, form, row={"Outlook": "Rain", "Wind": "Weak"}, path_only=True)


def test_cards_give_the_trees_own_answers():
    table = {"x": [0.123456789, 0.123456791, 5, 6, None, 7], "y": [0, 1, 1, 1, 0, 1]}
    tree = treeviz.fit(table, algorithm="cart")
    assert [node.split for node in again(tree, "cards").model.nodes] == [node.split for node in tree.model.nodes]
    assert repr(again(tree, "cards").predict(table).tolist()) == repr(table["y"])


def test_the_look_of_a_card_is_not_read(tennis):
    text = re.sub(r"</?(?:B|FONT)\b[^>]*>| (?:BORDER|BGCOLOR|TITLE)=\"[^\"]*\"", "", treeviz.to_dot(tennis))
    assert counts(treeviz.from_model(text)) == counts(tennis)


def test_graphviz_keeps_the_records(tennis):
    wide = treeviz.from_model({"f": {tuple(f"category {index}" for index in range(2000)): "a", "z": "b"}})
    assert shutil.which("dot"), "this test needs Graphviz"
    for tree in tennis, wide:
        done = subprocess.run(["dot", "-Tcanon"], input=treeviz.to_dot(tree).encode(), capture_output=True, check=True)
        assert outline(treeviz.from_model(done.stdout.decode())) == outline(tree)
    assert outline(treeviz.from_model(treeviz.to_pydot(tennis))) == outline(tennis)


@pytest.mark.parametrize("options", [{"cards": "plain"}, {"cards": "plain", "stats": "samples,counts"}, {}])
@pytest.mark.parametrize("answer", ["Yes", "Maybe"])
def test_one_leafs_class_changed_by_hand(tennis, options, answer):
    text = re.sub(r'(?s)(\tn2 \[.*?(?:"|<B>))No\b', rf"\g<1>{answer}", treeviz.to_dot(tennis, **options), count=1)
    loaded = treeviz.from_model(text)
    assert [node.prediction for node in loaded.nodes if node.is_leaf] == [answer, "Yes", "Yes", "Yes", "No"]
    assert [(node.counts["No"], node.counts["Yes"]) for node in loaded.nodes] == [
        (node.counts["No"], node.counts["Yes"]) for node in tennis.nodes
    ]
    assert not any(node.notes for node in loaded.model.nodes)


def test_two_leaves_swapped_by_hand(tennis):
    text = treeviz.to_dot(tennis, cards="plain")
    text = text.replace('n2 [label="No', 'n2 [label="Yes').replace('n3 [label="Yes', 'n3 [label="No')
    loaded = treeviz.from_model(text)
    assert ([node.prediction for node in loaded.nodes[2:4]], counts(loaded)) == (["Yes", "No"], counts(tennis))


def test_other_changes_to_cards_are_applied_or_refused(tennis):
    text = treeviz.to_dot(tennis)
    loaded = treeviz.from_model(text.replace('" High "', '" Wet "').replace("<B>Wind<", "<B>Breeze<"))
    assert (loaded.nodes[2].branch, loaded.nodes[5].feature, counts(loaded)) == ("Wet", "Breeze", counts(tennis))
    graph = treeviz.to_graphviz(tennis)
    graph.node("n4", label="Perhaps")
    assert treeviz.from_model(graph).nodes[4].prediction == "Perhaps"
    with pytest.raises(ModelError, match="node n0 was changed in more than its title"):
        treeviz.from_model(text.replace(">14<", ">15<"))


def test_a_leaf_changed_in_the_text(tennis):
    loaded = treeviz.from_model(str(tennis).replace("High → No", "High → Yes"))
    assert (loaded.nodes[2].prediction, counts(loaded)) == ("Yes", counts(tennis))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda lines: [*lines, "", *lines], "stands apart"),
        (lambda lines: [*lines[:5], "", *lines[5:]], "stands apart"),
        (lambda lines: lines[:6], "cut short"),
        (lambda lines: lines[:4] + lines[5:], "cut short"),
    ],
)
def test_text_with_lines_too_many_or_too_few(tennis, change, words):
    with pytest.raises(ModelError, match=words):
        treeviz.from_model("\n".join(change(str(tennis).splitlines())))
