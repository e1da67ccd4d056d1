import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.learn.support import mixed, outline, sound
from treeviz.errors import TableError
from treeviz.learn import growth, scoring, workers
from treeviz.model.segments import Segments

LEARNERS = [("id3", 3), ("c45", 2), ("cart", 2), ("cart", 4), ("cart", 0)]


@pytest.fixture
def small_tiles(monkeypatch):
    def shrink():
        monkeypatch.setattr(scoring, "BATCH_ROWS", 40)
        monkeypatch.setattr(scoring, "TILE_CELLS", 100)
        monkeypatch.setattr(workers, "WORTH_SHARING", 0)

    return shrink


@pytest.mark.parametrize(("algorithm", "classes"), LEARNERS)
def test_neither_tiles_nor_threads_change_the_tree(small_tiles, algorithm, classes):
    table, options = mixed(0, rows=400, classes=classes), {"algorithm": algorithm, "prune": False}
    whole = treeviz.fit(table, **options)
    small_tiles()
    assert treeviz.fit(table, threads=1, **options) == treeviz.fit(table, threads=3, **options) == whole


def test_an_interrupt_leaves_no_thread_behind(small_tiles, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    small_tiles()
    monkeypatch.setattr(scoring, "best_cuts", interrupt)
    with pytest.raises(KeyboardInterrupt):
        treeviz.fit(mixed(0), threads=3)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("treeviz")]


@pytest.mark.parametrize("options", [{"algorithm": "cart", "alpha": 1e-9}, {"algorithm": "id3"}])
def test_a_chain_deeper_than_the_recursion_limit(options):
    x = np.arange(1200)
    assert sound(treeviz.fit(x[:, None], x % 2, **options)).depth == 1199


def test_too_many_nodes_are_refused(monkeypatch):
    monkeypatch.setattr(growth, "MAX_NODES", 10)
    with pytest.raises(TableError, match="max_depth"):
        treeviz.fit(mixed(0))


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=12), min_size=1, max_size=5))
def test_a_later_score_leads_only_by_more_than_the_tolerance(runs):
    expected, start = [], 0
    for run in runs:
        leader = 0
        for at, score in enumerate(run):
            leader = at if score - run[leader] > 2.5 else leader
        expected.append(start + leader)
        start += len(run)
    segments = Segments(np.array([len(run) for run in runs]))
    assert segments.leaders(np.concatenate(runs).astype(float), 2.5).tolist() == expected


ROWS = st.lists(
    st.tuples(
        st.sampled_from([None, -1.5, 0.0, 1e-9, 2.0, 1e18]),
        st.sampled_from([None, "p", "q", "r"]),
        st.sampled_from([1.0, 0.25, 7.0]),
        st.integers(0, 2),
    ),
    min_size=1,
    max_size=25,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("algorithm", "classes"), LEARNERS)
@given(ROWS, st.booleans(), st.booleans())
def test_any_small_table_gives_a_sound_tree(algorithm, classes, rows, prune, weighted):
    number, category, weights, y = map(list, zip(*rows, strict=True))
    table, task = {"n": number, "c": category}, "classification" if classes else "regression"
    options = {"algorithm": algorithm, "prune": prune, "task": task, "weights": weights if weighted else None}
    tree = sound(treeviz.fit(table, y, **options))
    assert tree.root.samples == len(rows)
    assert None not in [prediction for *_, prediction in outline(tree)]
