"""Importing other libraries' trees, beside each library's own way to a PDF. Run: python benchmarks/importing.py

Needs scikit-learn, XGBoost, LightGBM and Graphviz's `dot`. Each figure is the best of a few runs, in seconds.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import graphviz
import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, export_graphviz

import treeviz
from treeviz.analysis.ensembles import ensemble_predictions
from treeviz.importers.opening import open_whole
from treeviz.options.given import Options

MEMBERS, MEMBER = 500, 250


def best(work, runs=3):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def table(rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 20))
    return X, (X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows) > 0).astype(int)


def process(*arguments):
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def whole_models(models, rows=100_000):
    X = table(rows)[0]
    print(f"\n{f'{MEMBERS} trees on {rows:,} rows':<36}{'import':>9}{'score':>9}{'library':>9}{'slower':>8}")
    for model in models:
        ensemble = open_whole(model, Options.of())

        def score(ensemble=ensemble):
            columns = {feature.name: X[:, index].copy() for index, feature in enumerate(ensemble.features)}
            return ensemble_predictions(ensemble, columns, rows).proba()

        assert np.allclose(score(), model.predict_proba(X), atol=1e-5)
        opening, own, other = (
            best(partial(open_whole, model, Options.of()), 1),
            best(score, 2),
            best(partial(model.predict_proba, X), 2),
        )
        print(f"{type(model).__name__:<36}{opening:>9.3f}{own:>9.3f}{other:>9.3f}{own / other:>7.1f}x")


def beside_peers(folder):
    X, y = table(5_000)
    boosted = xgboost.XGBClassifier(n_estimators=MEMBERS, max_depth=6, learning_rate=0.02).fit(X, y)
    light = lightgbm.LGBMClassifier(n_estimators=MEMBERS, verbose=-1).fit(X, y)
    forest = RandomForestClassifier(MEMBERS, max_depth=6, random_state=0, n_jobs=-1).fit(X, y)
    json, text, pdf = folder / "xgboost.json", folder / "lightgbm.txt", folder / "tree.pdf"
    boosted.save_model(json)
    light.booster_.save_model(text)

    def from_file(path):
        return process("-m", "treeviz", "render", path, "--tree", MEMBER, "-o", pdf)

    def in_memory(model):
        # Each run draws the next member, so that nothing cached serves again.
        runs = iter(range(1, 100))
        return lambda: treeviz.render(model, pdf, tree=MEMBER + next(runs))

    xgboost_script = f"import xgboost as x; x.to_graphviz(x.Booster(model_file={str(json)!r}), tree_idx={MEMBER})"
    lightgbm_script = f"import lightgbm as l; l.create_tree_digraph(l.Booster(model_file={str(text)!r}), {MEMBER})"
    print(f"{f'Tree {MEMBER} of {MEMBERS} to PDF':<36}{'treeviz':>9}{'library':>9}{'ratio':>8}")
    for name, ours, theirs in [
        ("XGBoost file, new process", from_file(json), process("-c", xgboost_script + ".pipe('pdf')")),
        ("LightGBM file, new process", from_file(text), process("-c", lightgbm_script + ".pipe('pdf')")),
        ("XGBoost in memory", in_memory(boosted), lambda: xgboost.to_graphviz(boosted, tree_idx=MEMBER).pipe("pdf")),
        ("LightGBM in memory", in_memory(light), lambda: lightgbm.create_tree_digraph(light, MEMBER).pipe("pdf")),
        (
            "Random forest in memory",
            in_memory(forest),
            lambda: graphviz.Source(export_graphviz(forest.estimators_[MEMBER], filled=True)).pipe("pdf"),
        ),
    ]:
        own, other = best(ours), best(theirs)
        print(f"{name:<36}{own:>9.3f}{other:>9.3f}{other / own:>7.1f}x")
    whole_models([boosted, light, forest])


def at_ten_times_the_size():
    def jobs(scale):
        X, y = table(5_000 * scale)
        model = DecisionTreeClassifier(max_leaf_nodes=500 * scale, random_state=0)
        pipeline = make_pipeline(StandardScaler(), model).fit(X, y)
        dot = export_graphviz(DecisionTreeClassifier(max_leaf_nodes=50 * scale, random_state=0).fit(X, y))
        printed = repr({"a": {i: {"b": {j: f"class {j % 3}" for j in range(9)}} for i in range(100 * scale)}})
        tree, (rows, truth) = treeviz.from_model(pipeline, target="y"), table(50_000 * scale)
        return {
            "scikit-learn, 1,000 nodes": lambda: treeviz.from_model(model),
            "Scaled pipeline, 1,000 nodes": lambda: treeviz.from_model(pipeline),
            "Printed dict, 1,000 nodes": lambda: treeviz.from_model(printed),
            "DOT, 100 nodes": lambda: treeviz.from_model(dot),
            "Recount, 1,000 nodes, 50,000 rows": lambda: treeviz.recount(tree, rows, truth),
        }

    print(f"\n{'Import alone':<36}{'time':>9}{'at 10x':>9}{'MB':>8}{'at 10x':>8}")
    small, large = jobs(1), jobs(10)
    for name in small:
        times = "".join(f"{best(size[name]):>9.3f}" for size in (small, large))
        print(f"{name:<36}{times}" + "".join(f"{peak_megabytes(size[name]):>8.1f}" for size in (small, large)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        beside_peers(Path(name))
    at_ten_times_the_size()
