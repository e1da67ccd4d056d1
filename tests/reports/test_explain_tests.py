"""What explain, compare, the explorer and the charts say of ctree and CHAID."""

import re

import pytest
from scipy import stats

import treeviz
from tests.learn.tested_tables import fitted, table
from treeviz.analysis.rankings import rankings
from treeviz.dataset.dataset import Dataset
from treeviz.errors import OptionError
from treeviz.options.given import Options

COUNTS = {"a": (40, 10), "b": (10, 40), "c": (38, 12), "d": (25, 25), "e": (0, 3)}
ROWS = [(value, y) for value, own in COUNTS.items() for y in ["no"] * own[0] + ["yes"] * own[1]]
SMALL = {"x": [x for x, _ in ROWS], "z": [at % 2 for at in range(len(ROWS))], "y": [y for _, y in ROWS]}


def words(report):
    return re.sub(r"\s+", " ", str(report))


def test_each_merge_is_shown_with_its_test():
    report = treeviz.explain(treeviz.fit(SMALL, algorithm="chaid"), SMALL)
    first, second = report.nodes[0].tests.columns[0].merges
    assert (first.first.categories, first.second.categories) == (("a",), ("c",))
    assert (second.first.categories, second.second.categories) == (("b",), ("e",))
    test = stats.chi2_contingency([COUNTS["a"], COUNTS["c"]], correction=False)
    assert first.result == pytest.approx((test.statistic, 1, None, test.pvalue))
    text = words(report)
    assert "a c 0.233 1 0.629" in text
    assert "“b, e” and “d”, differ with a p-value of" in text
    assert re.search(r"x 3 [\d.]+ 2 \S+ 25 \S+ chosen", text)
    assert "no column is significant at 0.05" in text


def test_ctree_shows_what_its_statistic_is_made_of():
    share = stats.chi2_contingency(list(COUNTS.values())).statistic / 203
    text = words(treeviz.explain(treeviz.fit(SMALL, algorithm="ctree"), SMALL, node=0))
    assert f"x 203 {share:.3f} {202 * share:.3f} 4 " in text
    assert "a, c 78 22 100" in text
    assert "p_adj = 1 − (1 − p)^m" in text


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("algorithm", "target"),
    [("chaid", 3), ("chaid", "number"), ("ctree", 3), ("ctree", "number"), ("ctree", "ordered"), ("ctree", "survival")],
)
def test_the_working_gives_the_trees_own_tests(algorithm, target, lang):
    columns = table(2, 300, target, gaps=0.1)
    tree = fitted(columns, algorithm)
    report = treeviz.explain(tree, columns, lang=lang)
    assert report.standing == "training"
    for node in tree.model.nodes:
        working = report.nodes[node.id]
        assert working.winner == (node.split and node.split.feature)
        if node.split:
            best = next(one for one in working.tests.columns if one.feature == working.winner)
            assert best.p_value == pytest.approx(node.p_value, rel=1e-9, abs=0)
            assert [group.samples for _, group in best.branches] == [tree.nodes[at].samples for at in node.children]
    assert ("校正后 p 值最小" in str(report)) == (lang == "zh")


def test_the_values_of_an_untested_column_are_withheld():
    columns = SMALL | {"clinic": [f"secret{at % 4}" for at in range(len(ROWS))]}
    tree = treeviz.fit(columns, target="y", algorithm="chaid", max_depth=1)
    assert "secret" not in str(treeviz.explain(tree, columns))
    assert "secret" in str(treeviz.explain(tree, columns, values=True))


@pytest.mark.parametrize("ending", ["pdf", "tex", "html", "md", "docx"])
def test_every_format(ending, tmp_path):
    path = tmp_path / f"working.{ending}"
    treeviz.explain(treeviz.fit(SMALL, algorithm="chaid"), SMALL, node=0).save(path)
    assert ending != "tex" or r"\chi^{2}" in path.read_text("utf-8")


def test_compare_says_why_each_chose_as_it_did():
    forced = treeviz.fit(SMALL, algorithm="ctree", root_split="z")
    text = words(treeviz.compare(treeviz.fit(SMALL, algorithm="chaid"), forced, SMALL))
    assert "x wins with the smallest adjusted p-value" in text
    assert "Left to itself, ctree would choose x" in text


def test_the_candidates_are_ranked_by_p_value():
    tree = treeviz.fit(SMALL, algorithm="chaid")
    assert f"x {tree.model.nodes[0].p_value:.2e} z".replace("e-0", "e-") in words(
        treeviz.chart("candidates", tree, SMALL)
    )
    (best, other), *_ = rankings(Dataset([tree.model], Options.of({}, data=SMALL)).audit(tree.model), [0]).values()
    assert (best.feature, best.score, best.won, other.won) == ("x", tree.model.nodes[0].p_value, True, False)
    with pytest.raises(OptionError, match="chart its candidates"):
        treeviz.chart("thresholds", tree, SMALL)


def test_there_is_no_exercise_sheet():
    with pytest.raises(OptionError, match="learned with CHAID"):
        treeviz.explain(treeviz.fit(SMALL, algorithm="chaid"), SMALL, blank=True)
