"""Survival trees beside scikit-survival's, and trees of counts and medians beside scikit-learn's.

    python benchmarks/outcomes.py [--sksurv PYTHON]

`--sksurv` names a Python that has scikit-survival, if this one does not; without it, that peer is left out. Each
program is timed on one thread, from a table in memory to a tree of the same limits. scikit-survival's time grows with
the square of the rows, so it is stopped after 40 seconds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeRegressor

import treeviz

SIZES = (1_000, 10_000, 100_000)
DEPTH, LEAF, COLUMNS, PATIENCE = 4, 20, 10, 40
SKSURV = f"""
import sys, time
import numpy as np
from sksurv.tree import SurvivalTree
table = np.load(sys.argv[1])
x, y, times = table["x"], table["y"], []
for run in range(int(sys.argv[2])):
    start = time.process_time()
    SurvivalTree(max_depth={DEPTH}, min_samples_leaf={LEAF}).fit(x, y)
    times.append(time.process_time() - start)
print(min(times))
"""


def tables(rows):
    """The features; and survival in whole days, counts and skewed numbers, each by its criterion."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, COLUMNS))
    signal = 0.6 * (x[:, 0] > 0) + 0.4 * x[:, 1] + 0.3 * x[:, 2] * (x[:, 3] > 0)
    life, end = random.exponential(500 * np.exp(-signal)), random.uniform(0, 1500, rows)
    survival = np.rec.fromarrays([life <= end, np.ceil(np.minimum(life, end))], names="died,days").view(np.ndarray)
    skewed = random.lognormal(signal, 0.7)
    return x, {"log-rank": survival, "poisson": random.poisson(np.exp(signal)), "absolute-error": skewed}


def best(fit, runs):
    times = []
    for _ in range(runs):
        start = time.process_time()
        fit()
        times.append(time.process_time() - start)
    return min(times)


def sksurv(python, x, y, runs):
    """Its seconds; infinity if it was stopped, and None if it is not installed."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "table.npz"), x=x, y=y)
        try:
            done = subprocess.run([python, "-c", SKSURV, path, str(runs)], capture_output=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return np.inf
    return None if done.returncode else float(done.stdout)


def compared(ours, theirs):
    if theirs is None:
        return "not installed | "
    if theirs == np.inf:
        return f"over {PATIENCE} s | over {PATIENCE / ours:.0f}"
    return f"{theirs:.3g} s | {theirs / ours:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sksurv", default=sys.executable)
    python = parser.parse_args().sksurv
    print("| Criterion | Rows | treeviz | Peer | Times as fast |\n| --- | --- | --- | --- | --- |")
    for rows in SIZES:
        x, targets = tables(rows)
        runs = 9 if rows <= 1_000 else 1
        for criterion, y in targets.items():
            limits = {"max_depth": DEPTH, "min_leaf": LEAF, "prune": False, "threads": 1}
            ours = best(partial(treeviz.fit, x, y, criterion=criterion, **limits), max(runs, 2))
            if criterion == "log-rank":
                theirs = sksurv(python, x, y, runs)
            else:
                peer = DecisionTreeRegressor(
                    criterion=criterion.replace("-", "_"), max_depth=DEPTH, min_samples_leaf=LEAF
                )
                theirs = best(partial(peer.fit, x, y), runs)
            print(f"| {criterion} | {rows:,} | {ours:.3g} s | {compared(ours, theirs)} |", flush=True)


if __name__ == "__main__":
    main()
