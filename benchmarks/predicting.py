"""Predicting with the same tree in treeviz and scikit-learn. Run: python benchmarks/predicting.py [ROWS]"""

import sys
from functools import partial
from timeit import repeat

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz

COLUMNS, TRAINING_ROWS = 20, 50_000


def rows_of(count, seed, missing=0.0):
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, COLUMNS))
    signal = features[:, :5].sum(axis=1) + features[:, 5] * features[:, 6] + random.normal(size=count)
    features[random.random(features.shape) < missing] = np.nan
    return features, signal


def cases(rows):
    """Each case's name, its fitted estimator, the method to time and the rows to predict."""
    (features, signal), (new, _) = rows_of(TRAINING_ROWS, 0), rows_of(rows, 1)
    for depth in (3, 8, None):
        model = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(features, signal > 0)
        yield f"depth {model.get_depth()}", model, "predict", new
    yield "probabilities", model, "predict_proba", new
    yield "32-bit rows", model, "predict", new.astype(np.float32)
    yield "regression", DecisionTreeRegressor(random_state=0).fit(features, signal), "predict", new
    features, signal = rows_of(TRAINING_ROWS, 0, missing=0.1)
    model = DecisionTreeClassifier(random_state=0).fit(features, signal > 0)
    yield "10% missing", model, "predict", rows_of(rows, 1, missing=0.1)[0]


def main(rows):
    print(f"{f'{rows:,} x {COLUMNS}':18}{'nodes':>8}{'treeviz s':>11}{'scikit-learn s':>16}{'ratio':>7}")
    for name, model, method, new in cases(rows):
        tree = treeviz.from_model(model)
        calls = [partial(getattr(predictor, method), new) for predictor in (tree, model)]
        np.testing.assert_allclose(*(call().astype(float) for call in calls), atol=1e-12)
        ours, theirs = (min(repeat(call, number=1, repeat=5)) for call in calls)
        print(f"{name:18}{model.tree_.node_count:8,}{ours:11.3f}{theirs:16.3f}{ours / theirs:7.1f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
