"""ctree beside R's partykit, and CHAID beside the CHAID package.

    python benchmarks/significance.py [--chaid PYTHON]

A peer that is not installed is left out. `--chaid` names a Python that has the CHAID package, if this one does not.
Each program is timed from a table in memory to its tree, with the same limits. The CHAID package takes only categories,
so its numbers are put into ten bins beforehand, outside its time.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import treeviz

SIZES = (1_000, 100_000)
# ctree grows its whole tree. The CHAID package would take minutes for that, so both have SPSS's depth.
CTREE_DEPTH, CHAID_DEPTH = 99, 3
PARTYKIT = """
suppressMessages({library(partykit); library(survival); library(coin)})
given <- commandArgs(trailingOnly = TRUE)
d <- read.csv(given[1], stringsAsFactors = TRUE)
formula <- if (is.null(d$days)) y ~ . else Surv(days, y) ~ .
times <- numeric()
for (run in seq_len(as.integer(given[2])))
  times[run] <- system.time(fit <- ctree(formula, d, maxdepth = as.integer(given[3])))[["elapsed"]]
cat(min(times), width(fit))
"""
CHAID = """
import sys, time, warnings
warnings.simplefilter("ignore")
import pandas as pd
from CHAID import Tree
d = pd.read_csv(sys.argv[1])
scales = {name: "ordinal" if name.startswith("x") else "nominal" for name in d if name != "y"}
for name in d.filter(like="x"):
    d[name] = pd.qcut(d[name], 10, labels=False)
kind = "continuous" if d["y"].dtype == float else "categorical"
times = []
for run in range(int(sys.argv[2])):
    start = time.perf_counter()
    tree = Tree.from_pandas_df(
        d, scales, "y", max_depth=int(sys.argv[3]), min_parent_node_size=20, min_child_node_size=7,
        dep_variable_type=kind,
    )
    leaves = sum(node.is_terminal for node in tree.tree_store)
    times.append(time.perf_counter() - start)
print(min(times), leaves)
"""


def table(rows, target):
    """Six columns of numbers and four of categories."""
    random = np.random.default_rng(0)
    x = random.normal(size=(6, rows)).round(3)
    codes = [random.integers(0, size, rows) for size in (2, 4, 7, 12)]
    signal = x[0] + x[1] * (codes[0] - 0.5) * 2 + random.normal(0, 0.7, 7)[codes[2]] + random.normal(size=rows)
    frame = pd.DataFrame({f"x{at}": values for at, values in enumerate(x)})
    for at, values in enumerate(codes):
        frame[f"c{at}"] = pd.Categorical.from_codes(values, [f"v{code}" for code in range(values.max() + 1)])
    if target == "survival":
        event, end = random.exponential(300 * np.exp(-signal / 2)), random.uniform(0, 900, rows)
        return frame.assign(days=np.ceil(np.minimum(event, end)), y=(event <= end).astype(int))
    return frame.assign(y=signal if target == "numbers" else pd.Categorical(np.where(signal > 0, "yes", "no")))


def ours(frame, algorithm, depth):
    options = {"time": "days"} if "days" in frame else {}
    fit = partial(treeviz.fit, frame, target="y", algorithm=algorithm, max_depth=depth, **options)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        tree = fit()
        times.append(time.perf_counter() - start)
    return min(times), tree.model.leaf_count()


def peer(program, script, frame, depth):
    """Its seconds and leaves, or None if it cannot be run."""
    if not shutil.which(program):
        return None
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "table.csv"), index=False)
        Path(folder, "script").write_text(script)
        command = [program, "script", "table.csv", "3" if len(frame) < 10_000 else "1", str(depth)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return None if done.returncode else tuple(map(float, done.stdout.split()))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--chaid", default=sys.executable)
    python = parser.parse_args().chaid
    cases = [("ctree", target, "Rscript", PARTYKIT, CTREE_DEPTH) for target in ("classes", "numbers", "survival")]
    cases += [("chaid", target, python, CHAID, CHAID_DEPTH) for target in ("classes", "numbers")]
    print("| Learner | Target | Rows | treeviz | Leaves | Peer | Leaves | Times as fast |")
    print("| --- | --- |" + " ---: |" * 6)
    for algorithm, target, program, script, depth in cases:
        for rows in SIZES:
            frame = table(rows, target)
            seconds, leaves = ours(frame, algorithm, depth)
            cells = [algorithm, target, f"{rows:,}", f"{seconds * 1000:,.0f} ms", f"{leaves:,}"]
            if theirs := peer(program, script, frame, depth):
                cells += [f"{theirs[0] * 1000:,.0f} ms", f"{theirs[1]:,.0f}", f"{theirs[0] / seconds:.1f}"]
            print("|", " | ".join([*cells, "", "", ""][:8]), "|", flush=True)


if __name__ == "__main__":
    main()
