"""Time the learner beside scikit-learn, YDF and Weka J48.

    python benchmarks/learning.py                        every case, which takes about five minutes
    python benchmarks/learning.py entropy-2 --rows 200000
    python benchmarks/learning.py --no-peers

Each fit runs in a process of its own, on the same seeded table already in memory. Peak memory includes that table.
YDF comes from `pip install ydf`; Weka is the jar that WEKA_JAR names, or Debian's. An absent peer is passed over.
"""

import argparse
import importlib.util
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
GROWN = {"algorithm": "cart", "prune": False}
ENTROPY = {**GROWN, "criterion": "entropy"}


@dataclass(frozen=True)
class Case:
    rows: tuple[int, ...]
    options: dict = field(default_factory=dict)
    peers: tuple[str, ...] = ()
    classes: int = 2  # 0 for regression
    columns: int = 20
    shape: str = "numeric"


CASES = {
    "entropy-2": Case((200_000, 1_000_000), ENTROPY, ("sklearn", "ydf")),
    "entropy-5": Case((200_000, 1_000_000), ENTROPY, ("sklearn", "ydf"), classes=5),
    "gini-2": Case((200_000,), GROWN, ("sklearn",)),
    "weighted": Case((200_000,), {**GROWN, "class_weight": "balanced"}, ("sklearn",), classes=5),
    "regression": Case((200_000,), GROWN, ("sklearn", "ydf"), classes=0),
    "regression-depth-4": Case((200_000,), {**GROWN, "max_depth": 4}, ("sklearn", "ydf"), classes=0),
    "c45-numeric": Case((100_000,), {}, ("weka",)),
    "c45-mixed": Case((100_000,), {}, ("weka",), shape="mixed"),
    "cart-mixed": Case((100_000,), GROWN, classes=5, shape="mixed"),
    "small-id3": Case((1000,), {"algorithm": "id3"}, classes=3),
    "small-c45": Case((1000,), {}, ("weka",), classes=3),
    "small-c45-mixed": Case((1000,), {}, ("weka",), classes=3, shape="mixed"),
    "small-cart": Case((1000,), ENTROPY, ("sklearn", "ydf"), classes=3),
    "small-regression": Case((1000,), GROWN, ("sklearn",), classes=0),
    "26-classes": Case((100_000,), ENTROPY, ("sklearn", "ydf"), classes=26),
    "2000-columns": Case((5000,), ENTROPY, ("sklearn", "ydf"), columns=2000),
    "10000-categories-cart": Case((100_000,), GROWN, classes=5, shape="postcodes"),
    "10000-categories-c45": Case((100_000,), {}, classes=5, shape="postcodes"),
    "10000-categories-id3": Case((100_000,), {"algorithm": "id3"}, classes=5, shape="postcodes"),
    "deep": Case((5000,), GROWN, ("sklearn",), columns=1, shape="chain"),
}


def make_table(case: Case, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Numbers, and a noisy target that depends on several columns together."""
    if case.shape == "chain":
        return np.arange(rows, dtype=float)[:, None], np.arange(rows) % 2
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, case.columns))
    signal = x[:, 0] + x[:, 1] * x[:, 2] + np.sin(2 * x[:, 3]) + 0.5 * x[:, -1] + 0.5 * random.standard_normal(rows)
    if not case.classes:
        return x, signal
    return x, np.searchsorted(np.quantile(signal, np.arange(1, case.classes) / case.classes), signal)


def as_frame(case: Case, x: np.ndarray):
    """For the shapes that are not all numbers: some columns turned into categories, and some cells missing."""
    import polars as pl

    random, columns = np.random.default_rng(1), {}
    for index, values in enumerate(x.T):
        column = pl.Series(values)
        if case.shape == "mixed" and index % 2:
            column = "c" + pl.Series(np.clip(np.floor(values * 1.5), -3, 2).astype(int)).cast(str)
        if case.shape == "postcodes" and index == 0:
            column = "p" + pl.Series(values.argsort().argsort() * 10_000 // len(values)).cast(str)
        if case.shape == "mixed":
            column = column.scatter((random.random(len(values)) < 0.1).nonzero()[0], None)
        columns[f"x{index}"] = column
    return pl.DataFrame(columns)


def timed(fit, rows: int):
    """Seconds and the result. A small fit is run a few times, so that imports do not count."""
    times = []
    for _ in range(5 if rows <= 1000 else 1):
        start = time.perf_counter()
        result = fit()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_treeviz(case: Case, x, y) -> tuple[float, int]:
    from treeviz import fit

    table = as_frame(case, x) if case.shape in ("mixed", "postcodes") else x
    seconds, tree = timed(lambda: fit(table, y, **case.options), len(y))
    return seconds, len(tree.model.nodes)


def run_sklearn(case: Case, x, y) -> tuple[float, int]:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    options = {key: case.options[key] for key in case.options.keys() & {"criterion", "class_weight", "max_depth"}}
    model = (DecisionTreeClassifier if case.classes else DecisionTreeRegressor)(random_state=0, **options)
    return timed(lambda: model.fit(x, y), len(y))[0], model.tree_.node_count


def run_ydf(case: Case, x, y) -> tuple[float, int]:
    import ydf

    ydf.verbose(0)
    table = {f"x{index}": np.ascontiguousarray(values, dtype=np.float32) for index, values in enumerate(x.T)}
    task = ydf.Task.CLASSIFICATION if case.classes else ydf.Task.REGRESSION
    # YDF counts the root as a level.
    levels = case.options["max_depth"] + 1 if "max_depth" in case.options else -1
    learner = ydf.CartLearner(label="y", task=task, max_depth=levels, min_examples=1, validation_ratio=0.0)
    seconds, model = timed(lambda: learner.train({**table, "y": y}), len(y))
    return seconds, model.num_nodes()


def run_weka(case: Case, x, y) -> tuple[float, int]:
    """The time that Weka reports for building the model, which leaves out starting Java and reading the file."""
    import polars as pl

    frame = as_frame(case, x).with_columns(y="k" + pl.Series(y).cast(str))
    head = "@relation benchmark\n"
    for column in frame:
        kind = (
            "{" + ",".join(column.drop_nulls().unique(maintain_order=True)) + "}"
            if column.dtype == pl.String
            else "real"
        )
        head += f"@attribute {column.name} {kind}\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(f"{head}@data\n{frame.write_csv(include_header=False, null_value='?')}")
        command = ["java", "-Xmx8g", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t", path]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.search(r"build model: ([\d.]+)", output)[1]), int(re.search(r"the tree :\s+(\d+)", output)[1])


RUNNERS = {"treeviz": run_treeviz, "sklearn": run_sklearn, "ydf": run_ydf, "weka": run_weka}


def available(peer: str) -> bool:
    return bool(WEKA.exists() and shutil.which("java") if peer == "weka" else importlib.util.find_spec(peer))


def measure(name: str, rows: int, learner: str) -> dict:
    command = [sys.executable, __file__, name, "--rows", str(rows), "--worker", learner]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rows", type=int, help="in place of each case's own sizes")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--worker", choices=RUNNERS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"there is no case {min(unknown)}")
    if arguments.worker:
        case = CASES[arguments.cases[0]]
        seconds, nodes = RUNNERS[arguments.worker](case, *make_table(case, arguments.rows))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(json.dumps({"seconds": seconds, "nodes": nodes, "peak": peak}))
        return
    print("| Case | Rows | Nodes | Seconds | Peak MB | Peers: seconds (times ours, nodes) |\n" + "| --- " * 6 + "|")
    for name in arguments.cases or CASES:
        for rows in [arguments.rows] if arguments.rows else CASES[name].rows:
            ours, peers = measure(name, rows, "treeviz"), []
            for peer in () if arguments.no_peers else filter(available, CASES[name].peers):
                theirs = measure(name, rows, peer)
                ratio = theirs["seconds"] / ours["seconds"]
                peers.append(f"{peer} {theirs['seconds']:.3g} ({ratio:.2g}×, {theirs['nodes']:,})")
            figures = f"{ours['nodes']:,} | {ours['seconds']:.3g} | {ours['peak']:.0f}"
            print(f"| {name} | {rows:,} | {figures} | {'; '.join(peers)} |", flush=True)


if __name__ == "__main__":
    main()
