"""Pruning decisions, exercise sheets and slides. The small table is worked by hand in `test_taught_pruning`."""

import re
import subprocess

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.learn.support import mixed, numbers
from tests.learn.test_taught_pruning import TRAINING, VALIDATION, table
from tests.reporting import prose
from tests.reports.test_documents import compiled
from treeviz.errors import OptionError, TableError


def lesson(rows=VALIDATION, blank=None, **options):
    tree = treeviz.fit(TRAINING, algorithm="id3", validation=rows, **options)
    return treeviz.explain(tree, TRAINING, validation=rows, blank=blank)


def test_post_pruning_goes_from_the_bottom_up():
    found = lesson(keep_ties=True)
    text = prose(str(found))
    assert "1 a = p b yes 3/5 = 60.0% 4/5 = 80.0% cut" in text
    assert "2 a = q b no 4/5 = 80.0% 4/5 = 80.0% keep" in text
    assert "3 the root a no 4/5 = 80.0% 1/5 = 20.0% keep" in text
    assert "3 leaves. Its accuracy on the validation table goes from 3/5 = 60.0% to 4/5 = 80.0%" in text
    assert (found.pruning.made_tree, found.pruning.removed()) == (True, {2, 3})
    page = found.export("html").decode()
    assert "(1) 60.0% → 80.0%: cut" in page
    assert "stroke-dasharray" in page


def test_pre_pruning_goes_from_the_root_down_and_shows_only_what_was_tried():
    text = prose(str(lesson(pruning="pre")))
    assert "1 the root a no 1/5 = 20.0% 4/5 = 80.0% split" in text
    assert "2 a = p b yes 4/5 = 80.0% 3/5 = 60.0% stop" in text
    assert "Pre-pruning refused the split" in text
    refused = lesson(table("p u no"), pruning="pre").pruning
    assert (len(refused.tried.nodes), refused.removed()) == (3, {1, 2})


@pytest.mark.parametrize("pruning", ["pre", "post"])
@pytest.mark.parametrize(("algorithm", "classes"), [("id3", 3), ("c45", 3), ("cart", 3), ("cart", 0)])
def test_the_last_figure_is_the_pruned_trees_score(algorithm, classes, pruning):
    x, y = numbers(1, classes=classes)
    held = x[200:], y[200:]
    tree = treeviz.fit(x[:200], y[:200], algorithm=algorithm, validation=held, pruning=pruning)
    run = treeviz.explain(tree, x[:200], 0, y=y[:200], validation=held).pruning
    last, said = run.decisions[-1], np.asarray(tree.predict(held[0]))
    expected = (said == held[1]).mean() if classes else ((said - held[1]) ** 2).mean()
    assert run.made_tree
    assert run.score(last.after if last.kept == (pruning == "pre") else last.before) == pytest.approx(expected)


def test_other_trees_and_tables_are_not_passed_off_as_the_trees_own():
    tree = treeviz.fit(TRAINING, algorithm="id3", validation=VALIDATION)
    assert "gives a different tree" in prose(str(treeviz.explain(tree, TRAINING, validation=TRAINING)))
    with pytest.raises(TableError, match="must be its training table"):
        treeviz.explain(tree, VALIDATION, validation=VALIDATION)
    with pytest.raises(OptionError, match="add validation"):
        treeviz.explain(tree, TRAINING, keep_ties=True)
    x, y = numbers(1)
    theirs = DecisionTreeClassifier(max_depth=3, random_state=0).fit(x[:200], y[:200])
    found = treeviz.explain(theirs, x[:200], 0, y=y[:200], validation=(x[200:], y[200:]))
    assert "what such pruning would make of it" in prose(str(found))
    assert found.pruning.score(found.pruning.decisions[0].before) == pytest.approx(theirs.score(x[200:], y[200:]))


def test_a_forced_root_and_preferences_are_accounted_for():
    tree = treeviz.fit(TRAINING, algorithm="id3", root_split="b")
    assert "Left to itself, ID3 would choose a" in prose(str(treeviz.explain(tree, TRAINING, 0)))
    rows = table("p u yes", "p u no", "q v no")
    text = prose(str(treeviz.explain(treeviz.fit(rows, algorithm="id3", prefer=["b", "yes"]), rows)))
    assert "b wins because it is preferred" in text
    assert "yes is predicted because it is preferred" in text


def test_a_tied_column_that_is_left_out_is_not_called_weaker():
    rows = table("p u yes", "q v no")
    text = prose(str(treeviz.explain(treeviz.fit(rows, algorithm="id3"), rows, max_candidates=1)))
    assert "left out for b, tied with the winner" in text
    assert "weaker" not in text


@pytest.mark.parametrize(
    ("fitted", "asked", "shown"),
    [({}, {}, False), ({}, {"stats": "gain,gain_ratio"}, True), ({"criterion": "gain-ratio"}, {}, True)],
)
def test_id3_has_gain_ratio_only_where_it_is_asked_for(fitted, asked, shown):
    page = treeviz.explain(treeviz.fit(TRAINING, algorithm="id3", **fitted), TRAINING, **asked).export("html").decode()
    assert bool(re.search(r"(?i)\bratio|GainRatio|split ?info", re.sub("<[^>]*>", " ", page))) == shown


@pytest.mark.parametrize(("algorithm", "classes"), [("id3", 2), ("c45", 2), ("cart", 2), ("cart", 0)])
def test_the_sheet_is_the_same_whatever_the_answers(algorithm, classes):
    def sheet(seed):
        rows = mixed(0, classes=classes) | {"y": mixed(seed, classes=classes)["y"]}
        tree = treeviz.fit(rows, algorithm=algorithm, max_depth=2, prune=False)
        text = treeviz.explain(tree, rows, blank=True, max_candidates=1).export("html").decode()
        forms = re.sub(r"Split \d|<p[^>]*>Take the nodes.*?</p>\s*", "", text).split("<h3")
        return tree.root.feature, set(forms)

    sheets = [sheet(seed) for seed in range(4)]
    assert len({root for root, _ in sheets}) > 1
    assert all(forms == sheets[0][1] for _, forms in sheets)


def test_the_sheet_has_the_rows_and_no_result(tmp_path):
    sheet = lesson(blank=True, keep_ties=True)
    text = prose(str(sheet))
    assert "9 q v yes" in text
    assert "5 q u yes" in text
    assert re.search(r"Gain\(D, a\) = _+ = _+", text)
    assert not re.search(r"\d\.\d|%|a = [pq]", text)
    assert b"<svg" not in sheet.export("html")
    assert sheet.export("pdf").startswith(b"%PDF")
    compiled(sheet, tmp_path, "pdflatex", "-draftmode")


def test_the_usual_price_of_a_leaf_does_not_give_the_roots_gini_away():
    text = prose(str(treeviz.explain(treeviz.fit(TRAINING, algorithm="cart"), TRAINING, blank=True)))
    assert "a price of 1% of the root’s impurity" in text


def test_a_named_node_is_given_its_path():
    text = prose(str(treeviz.explain(treeviz.fit(TRAINING, algorithm="id3"), TRAINING, 4, blank=True)))
    assert "Node 4" in text
    assert "The rows where a = q" in text


@pytest.mark.parametrize(("options", "size"), [({"page": "slide"}, 18), ({"font_size": 20}, 20)])
def test_slides_have_large_text_that_stays_on_the_page(options, size):
    rows = mixed(0, rows=30)
    pdf = treeviz.explain(treeviz.fit(rows), rows, 0, **options).export("pdf")
    command = ["pdftohtml", "-xml", "-zoom", "1", "-i", "-stdout", "-", "-"]
    xml = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
    font = re.search(r'font="(\d+)">The tree was learned', xml)[1]
    assert re.search(rf'<fontspec id="{font}" size="(\d+)"', xml)[1] == str(size)
    page = int(re.search(r'<page .*width="(\d+)"', xml)[1])
    assert max(int(left) + int(wide) for left, wide in re.findall(r'left="(\d+)" width="(\d+)"', xml)) < page - 25
