"""Tables and probes shared by the importers' tests."""

import numpy as np
import pandas as pd
import xgboost

import treeviz
from treeviz.analysis.ensembles import ensemble_importances, ensemble_predictions
from treeviz.dataset.dataset import Dataset
from treeviz.importers.opening import open_trees, open_whole
from treeviz.model import routing, storage
from treeviz.model.splits import Threshold
from treeviz.options.given import Options

COLOURS = ["red", "green", "blue", "grey", "pink", "teal"]


def numbers(rows=400, seed=0, missing=0.0, classes=3):
    """Four columns on very different scales, and a class that depends on all of them."""
    random = np.random.default_rng(seed)
    X = np.c_[
        random.integers(0, 30, rows) / 10,
        random.normal(size=rows),
        random.integers(-3, 4, rows),
        random.uniform(1e-5, 4e-5, rows) * 1e9,
    ]
    score = X[:, 0] + X[:, 1] + (X[:, 2] == 0) + X[:, 3] / 2e4 + random.normal(size=rows) / 2
    y = np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)
    X[random.random(X.shape) < missing] = np.nan
    return X, y


def mixed(rows=500, seed=0, missing=0.0):
    """A frame of numbers and text, and a class of two."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 70, rows).astype(float),
            "colour": random.choice(COLOURS, rows, p=[0.3, 0.3, 0.2, 0.14, 0.03, 0.03]),
            "income": random.lognormal(8, 1, rows).round(2),
            "size": random.choice(["small", "medium", "large"], rows),
        }
    )
    score = frame.age / 25 + frame.colour.isin(["red", "grey", "teal"]) + np.log(frame.income) / 2
    score += (frame["size"] == "medium") + random.normal(size=rows) / 3
    return frame.mask(random.random(frame.shape) < missing), np.where(score > score.median(), "good", "bad")


def edge_values(split):
    """The threshold, the doubles and 32-bit floats beside it, the midpoints between those, and what is printed."""
    single = np.float32(split.threshold)
    singles = np.array([np.nextafter(single, -np.inf), single, np.nextafter(single, np.inf)], dtype=float)
    centres = [split.threshold, *singles, *(singles[1:] + singles[:-1]) / 2, float(f"{split.threshold:.6g}")]
    return [*centres, *np.nextafter(centres, np.inf), *np.nextafter(centres, -np.inf), split.shown or 0.0]


def probes(tree, X, nan=True, most=60):
    """`X`, then copies of rows that reach each threshold with the tested value put on and beside it."""
    frame = X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=tree.features)
    row_at = {}
    for visits in routing.walk(tree.model, columns_of(tree, frame), len(frame)):
        row_at.update(zip(visits.nodes.tolist(), visits.rows.tolist(), strict=True))
    edits = [
        (row_at[node.id], node.split.feature, value)
        for node in [node for node in tree.model.nodes if isinstance(node.split, Threshold) and node.id in row_at][
            :most
        ]
        for value in [*edge_values(node.split), *([np.nan] if nan else [])]
    ]
    extra = frame.iloc[[row for row, _, _ in edits]].reset_index(drop=True)
    for name in {name for _, name, _ in edits}:
        extra[name] = [value if own == name else old for (_, own, value), old in zip(edits, extra[name], strict=True)]
    both = pd.concat([frame, extra], ignore_index=True)
    return both if isinstance(X, pd.DataFrame) else both.to_numpy()


def columns_of(tree, frame):
    """Routing's input, made here so that these tests do not rest on the table reader."""
    columns = {}
    for feature in tree.model.tested_features():
        values = frame[feature.name]
        if feature.kind != "categorical":
            columns[feature.name] = (
                values.to_numpy(float) if values.dtype.kind in "biuf" else np.where(values.isna(), np.nan, 0)
            )
            continue
        codes = {name: code for code, name in enumerate(feature.categories)}
        texts = [None if pd.isna(value) else str(value).removesuffix(".0") for value in values]
        columns[feature.name] = np.array(
            [routing.MISSING if t is None else codes.get(t, routing.UNSEEN) for t in texts]
        )
    return columns


def reached(tree, X):
    """The leaf that each row reaches, once the tree has been through model.json."""
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=tree.features)
    model = storage.decode(storage.encode(tree.model))
    assert model == tree.model
    leaves = routing.leaves(model, columns_of(tree, frame), len(frame))
    assert leaves.min() >= 0
    return [model.nodes[leaf] for leaf in leaves]


def source_ids(tree, X):
    return [node.source_id for node in reached(tree, X)]


def values(tree, X):
    return np.array([node.value for node in reached(tree, X)])


def branches(tree):
    """Every edge as "feature: text"."""
    return [f"{node.feature}: {child.branch}" for node in tree.nodes for child in node.children]


def as_trees(source, tree, **names):
    """Several trees of an ensemble, parsed once."""
    return [treeviz.Tree(own) for own in open_trees(source, Options.of({"tree": tree, **names}))]


def whole(source, table, **names):
    """What the whole ensemble says of the table's rows."""
    options = {"data": table, **names}
    ensemble = open_whole(source, Options.of(options))
    rows = Dataset([ensemble.stand_in], Options.of(options)).rows(ensemble.stand_in, labelled=False)
    return ensemble_predictions(ensemble, rows.columns, rows.count)


def whole_importances(source):
    return list(ensemble_importances(open_whole(source, Options.of({}))).values())


def xgboost_leaves(model, frame):
    """`model.apply`, which in XGBoost 2.1 refuses categories."""
    return model.get_booster().predict(xgboost.DMatrix(frame, enable_categorical=True), pred_leaf=True)
