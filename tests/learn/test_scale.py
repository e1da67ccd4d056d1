"""Shared rows, many classes and forked workers."""

import multiprocessing
import pickle
import tracemalloc

import numpy as np
import pytest

import treeviz
from treeviz.learn import parts
from treeviz.model import packing, routing, storage


def gappy(rows, seed=0):
    chance = np.random.default_rng(seed)
    shop, x = chance.integers(0, rows // 20, rows), chance.random(rows)
    y = (shop % 2 == 0) ^ (x > 0.7) ^ (chance.random(rows) < 0.1)
    return {
        "shop": [None if chance.random() < 0.2 else f"s{code}" for code in shop],
        "x": np.where(chance.random(rows) < 0.2, np.nan, x),
        "z": chance.random(rows),
    }, y


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"prune": False}, {"algorithm": "id3", "max_depth": 3}, {"max_leaves": 40}])
def test_copying_rows_a_run_at_a_time_gives_the_same_tree(monkeypatch, options, seed):
    table, y = gappy(600, seed)
    whole = treeviz.fit(table, y, **options)
    monkeypatch.setattr(parts, "COPIES_AT_ONCE", 1)
    assert treeviz.fit(table, y, **options) == whole
    assert len(whole.nodes) > 30


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_copies_of_shared_rows():
    small, large = (peak(lambda rows=rows: treeviz.fit(*gappy(rows), max_depth=1)) for rows in (5_000, 20_000))
    assert large < 2 * small


def test_shared_rows_are_recounted_a_block_at_a_time(monkeypatch):
    table, y = gappy(2000)
    tree = treeviz.fit(table, y, prune=False)
    whole = peak(lambda: treeviz.recount(tree, table, y))
    monkeypatch.setattr(routing, "BATCH", 1)
    assert peak(lambda: treeviz.recount(tree, table, y)) < whole / 2
    for own, again in zip(tree.model.nodes, treeviz.recount(tree, table, y).model.nodes, strict=True):
        assert again.counts == pytest.approx(own.counts, abs=1e-6)


def many_classes(rows=1500):
    chance = np.random.default_rng(0)
    return np.where(chance.random((rows, 2)) < 0.02, np.nan, chance.random((rows, 2))), chance.integers(0, 200, rows)


@pytest.mark.parametrize(
    "options", [{"algorithm": "cart", "class_weight": "balanced"}, {"algorithm": "id3", "max_depth": 7}]
)
def test_sparse_counts_change_no_answer(monkeypatch, options):
    x, y = many_classes()

    def answers():
        tree = treeviz.fit(x, y, task="classification", prune=False, **options)
        tree = treeviz.Tree(storage.decode(storage.encode(tree.model)))
        recounted = treeviz.Tree(storage.decode(storage.encode(treeviz.recount(tree, x[:500], y[:500]).model)))
        np.testing.assert_allclose(recounted.predict_proba(x), tree.predict_proba(x), atol=1e-12)
        facts = [(n.counts, n.rows, n.entropy, n.gain) for own in (tree, recounted) for n in own.nodes[::7]]
        return tree, (facts, tree.predict(x).tolist(), tree.predict_proba(x).tolist())

    sparse, found = answers()
    monkeypatch.setattr(packing, "FEW_CLASSES", 1000)
    dense, expected = answers()
    assert found == expected
    assert len(storage.encode(sparse.model)) < len(storage.encode(dense.model)) / 2
    assert pickle.loads(pickle.dumps(sparse)) == sparse
    assert treeviz.render(sparse, format="svg", max_depth=3) == treeviz.render(dense, format="svg", max_depth=3)


def leaves(seed):
    x = np.random.default_rng(seed).random((30_000, 4))
    return treeviz.fit(x, x[:, 0] > 0.5, algorithm="cart", threads=2).model.leaf_count()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork on this system")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_learners_threads_work_in_a_forked_process():
    assert leaves(0) == 2
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(leaves, [1]).get(timeout=60) == 2
