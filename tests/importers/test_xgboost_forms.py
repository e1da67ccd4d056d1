"""XGBoost's other files: the binary model, the dumps and its own DOT."""

import numpy as np
import pandas as pd
import pytest
import xgboost

import treeviz
from tests.importers.support import mixed, numbers, probes, source_ids, values, whole, xgboost_leaves
from treeviz.importers.common.source import reading
from treeviz.importers.libraries import recognise as libraries

FORMS = ["text", "json", "list", "json list", "dot", "graph"]


def dumped(booster, form, folder, stats=True):
    """Tree 1 of the booster in one of its forms, and the keywords that pick it."""
    if form in ("dot", "graph"):
        graph = xgboost.to_graphviz(booster[1:2])
        return graph if form == "graph" else graph.save(folder / "tree.dot"), {}
    if form.endswith("list"):
        return booster.get_dump(with_stats=stats, dump_format="json" if "json" in form else "text"), {"tree": 1}
    booster.dump_model(folder / "dump", with_stats=stats, dump_format=form)
    return folder / "dump", {"tree": 1}


@pytest.mark.parametrize("stats", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_row_reaches_the_leaf_that_xgboost_reports(form, stats, tmp_path):
    X, y = numbers(missing=0.15)
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=5).fit(X, y)
    source, pick = dumped(model.get_booster(), form, tmp_path, stats)
    tree, own = treeviz.from_model(source, **pick), treeviz.from_model(model, tree=1)
    rows = pd.DataFrame(probes(own, X), columns=own.features)
    assert source_ids(tree, rows) == model.apply(rows.to_numpy())[:, 1].tolist()
    assert values(tree, rows) == pytest.approx(values(own, rows))
    assert tree.model.nodes[0].hessian == (400 if stats and pick else None)


@pytest.mark.parametrize("form", FORMS)
def test_flags_whole_numbers_and_categories(form, tmp_path):
    frame, y = mixed()
    frame = frame.astype({"colour": "category", "age": int}).assign(size=frame["size"] == "medium")
    frame = frame.rename(columns={"age": "年龄 (years)"})
    model = xgboost.XGBRegressor(n_estimators=2, enable_categorical=True).fit(frame, y == "good")
    source, pick = dumped(model.get_booster(), form, tmp_path)
    tree = treeviz.from_model(source, categories={"colour": frame.colour.cat.categories, "size": [0, 1]}, **pick)
    assert set(tree.features) == set(frame)
    leaves = [tree.nodes[leaf].source_id for leaf in tree.apply(frame)]
    assert leaves == xgboost_leaves(model, frame)[:, 1].tolist()


def test_a_dump_cannot_answer_as_a_whole():
    X, y = numbers()
    with pytest.raises(treeviz.TreevizError, match="base score"):
        whole(xgboost.XGBRegressor(n_estimators=2).fit(X, y).get_booster().get_dump(), X)


def test_the_binary_model(tmp_path):
    frame, y = mixed(missing=0.1)
    frame = frame.astype({"colour": "category", "size": "category"})
    model = xgboost.XGBClassifier(n_estimators=3, enable_categorical=True).fit(frame, y == "good")
    model.save_model(tmp_path / "model.ubj")
    assert whole(tmp_path / "model.ubj", frame).proba() == pytest.approx(model.predict_proba(frame), abs=1e-6)
    names = {name: frame[name].cat.categories for name in ("colour", "size")}
    tree = treeviz.load(tmp_path / "model.ubj", tree=2, categories=names)
    assert np.array_equal(source_ids(tree, frame), xgboost_leaves(model, frame)[:, 2])


@pytest.mark.parametrize(
    "data",
    [
        b"{i\x01a[$Z#L\x00\x00\x00\x7f\xff\xff\xff\xff}",
        b"{i\x01a[$d#L\x00\x00\x00\x7f\xff\xff\xff\xff}",
        b"{i\x01a" + b"[" * 50_000,
        b"{L\x00\x00",
        b"0:[f0<1] yes=0,no=0,missing=0",
        b"0:[f99999999999<1] yes=1,no=2,missing=1\n1:leaf=1\n2:leaf=2",
        b"0:leaf=1\n0:leaf=2",
        b'[{"nodeid": 0, "yes": 1, "children": ' * 5_000,
    ],
    ids=range(8),
)
def test_damage_gets_a_message(data):
    with pytest.raises(treeviz.TreevizError, match="cannot read"), reading("the file"):
        (libraries.open_bytes(data) or libraries.open_text(data.decode())).read(0, 0)
