import numpy as np
import pytest

import treeviz
from tests.learn.support import mixed
from treeviz.analysis.candidates import CandidateScorer
from treeviz.model import stats
from treeviz.options.declarations import filled
from treeviz.options.reading import Reading
from treeviz.tables.examples import read_examples


def examined(table, categorical=(), **options):
    tree = treeviz.fit(table, categorical=categorical, **options)
    return tree, CandidateScorer(
        read_examples(table, reading=filled(Reading, {"categorical": categorical})), tree.model.training
    )


def at_root(table, **options):
    _, scorer = examined(table, **options)
    return scorer.examine(scorer.root)


def test_dating_at_the_root(data):
    working = at_root(data / "dating.csv", algorithm="id3", categorical=["身高"])
    assert [round(candidate.remainder, 3) for candidate in working.candidates] == [0.800, 0.551, 0.551, 0.951]
    assert [round(candidate.gain, 3) for candidate in working.candidates] == [0.171, 0.420, 0.420, 0.020]
    assert round(working.candidates[0].split_info, 3) == 1.522
    assert (working.winner, working.ties, working.stop) == ("年龄", ("是否有房",), None)


def test_c45_leaves_out_columns_below_the_average_gain(data):
    working = at_root(data / "tennis.csv")
    assert working.average_gain == pytest.approx((0.2467 + 0.0292 + 0.1518 + 0.0481) / 4, abs=1e-4)
    assert [candidate.eligible for candidate in working.candidates] == [True, False, True, False]
    assert [(branch.categories, branch.counts) for branch in working.candidates[0].branches] == [
        (("Sunny",), (3, 2)),
        (("Overcast",), (0, 4)),
        (("Rain",), (2, 3)),
    ]


def test_c45_says_why_each_column_fails():
    table = {
        "name": list("stuvwxyz"),
        "same": ["p"] * 8,
        "weak": range(8),
        "rare": [0] * 7 + [1],
        "y": list("abababab"),
    }
    working = at_root(table, categorical="name")
    assert [candidate.fault for candidate in working.candidates] == ["too-few", "one-value", "deduction", "too-few"]
    name, _, weak, _ = working.candidates
    assert (name.many_valued, name.gain, weak.cuts, weak.deduction) == (True, 1, 5, pytest.approx(np.log2(5) / 8))
    assert (working.winner, working.stop) == (None, "no-test")


def test_the_gain_at_every_cut():
    _, scorer = examined({"x": [1, 2, 2, 4, 6, None], "y": list("aaabbb")})
    thresholds, gains, admissible = zip(*scorer.cuts(scorer.root, "x"), strict=True)
    assert (thresholds, admissible) == ((1.5, 3, 5), (False, True, False))
    assert gains == pytest.approx(np.array([0.170951, 0.970951, 0.321928]) * 5 / 6, abs=1e-6)


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (3, {"algorithm": "id3", "max_depth": 4}),
        (3, {"algorithm": "id3", "criterion": "gain-ratio", "min_gain": 0.08, "min_leaf": 4}),
        (3, {"algorithm": "c45", "prune": False}),
        (2, {"algorithm": "c45", "prune": False, "class_weight": {"k0": 0.25}}),
        (4, {"algorithm": "cart", "prune": False, "min_leaf": 3}),
        (2, {"algorithm": "cart", "criterion": "entropy", "prune": False}),
        (0, {"algorithm": "cart"}),
    ],
)
def test_the_working_agrees_with_the_tree_at_every_node(classes, options):
    tree, scorer = examined(mixed(1, classes=classes), **options)
    for rows in scorer.rows_at_nodes(tree.model):
        node, working = tree.model.nodes[rows.node], scorer.examine(rows)
        assert working.node.weight == pytest.approx(node.total)
        if not node.split:
            assert bool(working.stop) != bool(node.pruning)
            continue
        (winner,) = (candidate for candidate in working.candidates if candidate.feature == working.winner)
        assert (winner.feature, winner.threshold) == (node.split.feature, getattr(node.split, "threshold", None))
        if options["algorithm"] == "cart":
            assert winner.gain == pytest.approx(working.node.impurity - winner.remainder, abs=1e-9)
            assert [branch.samples for branch in winner.branches] == [tree.nodes[at].samples for at in node.children]
        else:
            assert (winner.gain, winner.split_info) == pytest.approx(stats.split_gain(tree.model, node)[:2], abs=1e-9)
        if winner.threshold is not None:
            cuts = scorer.cuts(rows, winner.feature)
            assert max(cut.gain for cut in cuts if cut.admissible) == pytest.approx(winner.gain, abs=1e-6)
