"""The stability chart beside a scikit-learn loop on the same cores. Run: python benchmarks/stability.py [ROWS]"""

import sys
from time import perf_counter

import numpy as np
from joblib import Parallel, cpu_count, delayed
from sklearn.tree import DecisionTreeClassifier

import treeviz

COLUMNS, DEPTH, REFITS = 20, 4, 200


def table_of(rows):
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, COLUMNS))
    signal = features[:, :5].sum(axis=1) + features[:, 5] * features[:, 6] + random.normal(size=rows)
    return features, (signal > 0).astype(int)


def resampled(features, y, seed):
    rows = np.random.default_rng(seed).integers(len(y), size=len(y))
    return DecisionTreeClassifier(max_depth=DEPTH).fit(features[rows], y[rows]).tree_.feature[0]


def weighted(features, y, seed):
    """As scikit-learn's forests do it: a row that is drawn twice counts double."""
    counts = np.bincount(np.random.default_rng(seed).integers(len(y), size=len(y)), minlength=len(y))
    return DecisionTreeClassifier(max_depth=DEPTH).fit(features, y, counts).tree_.feature[0]


def loop(refit, features, y, cores):
    """scikit-learn's trees release the interpreter lock, so threads cost it nothing to start."""
    Parallel(cores, prefer="threads")(delayed(refit)(features, y, seed) for seed in range(REFITS))


def seconds(work, *arguments, **options):
    start = perf_counter()
    work(*arguments, **options)
    return perf_counter() - start


def main(rows):
    features, y = table_of(rows)
    tree = treeviz.fit(features, y, algorithm="cart", max_depth=DEPTH, prune=False)
    print(f"{REFITS} refits of {rows:,} x {COLUMNS} at depth {DEPTH}, in seconds")
    print(f"{'cores':>5}{'treeviz':>10}{'scikit-learn':>14}{'ratio':>7}{'with weights':>14}{'ratio':>7}")
    for cores in sorted({1, cpu_count()}):
        ours = seconds(treeviz.chart, "stability", tree, features, y=y, refits=REFITS, threads=cores)
        theirs = [seconds(loop, refit, features, y, cores) for refit in (resampled, weighted)]
        print(f"{cores:5}{ours:10.2f}" + "".join(f"{own:14.2f}{ours / own:7.2f}" for own in theirs), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
