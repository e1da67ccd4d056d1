"""Leaves and held-out accuracy of `max_leaves="auto"`, beside the default trees and rpart's.

    python benchmarks/sizing.py TABLE.csv ...

Each table's last column is its class. Every learner gets the same ten seeded splits, with 30% of the rows held out.
rpart needs Rscript. It is run with its defaults, and then grown fully and pruned by its own one-standard-error rule.
"""

import logging
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import treeviz

SPLITS, TEST = 10, 0.3
LEARNERS = {"C4.5": {}, "CART": {"algorithm": "cart"}, "CART, auto": {"algorithm": "cart", "max_leaves": "auto"}}
RPART = """
library(rpart)
files <- commandArgs(TRUE)
rows <- read.csv(files[1], stringsAsFactors = TRUE, na.strings = c("", "?", "NA"))
names(rows)[ncol(rows)] <- "y"
rows$y <- factor(rows$y)
tested <- read.table(files[2]) == 1
set.seed(0)
for (split in seq_len(ncol(tested))) {
  training <- rows[!tested[, split], ]
  test <- rows[tested[, split], ]
  whole <- rpart(y ~ ., training, cp = 0, minsplit = 2)
  sizes <- whole$cptable
  best <- which.min(sizes[, "xerror"])
  near <- which(sizes[, "xerror"] <= sizes[best, "xerror"] + sizes[best, "xstd"])[1]
  for (tree in list(rpart(y ~ ., training), prune(whole, cp = sizes[near, "CP"] * 1.000001))) {
    cat(sum(tree$frame$var == "<leaf>"), mean(predict(tree, test, type = "class") == test$y), "")
  }
  cat("\\n")
}
"""


def rpart(table, tested):
    """For each of rpart's two trees, its leaves and accuracy on each split."""
    with TemporaryDirectory() as folder:
        script, splits = Path(folder, "rpart.R"), Path(folder, "splits.txt")
        script.write_text(RPART)
        np.savetxt(splits, np.transpose(tested), fmt="%d")
        printed = subprocess.run(["Rscript", script, table, splits], check=True, capture_output=True, text=True).stdout
    figures = np.loadtxt(printed.splitlines())
    return [figures[:, :2], figures[:, 2:]]


def measure(table):
    found = []
    for options in LEARNERS.values():
        trees = [treeviz.fit(table, test=TEST, seed=seed, **options) for seed in range(SPLITS)]
        found.append([(tree.model.leaf_count(), tree.test.accuracy) for tree in trees])
    found += rpart(table, [tree.parts(table) == "test" for tree in trees])
    return [np.mean(own, axis=0) for own in found]


if __name__ == "__main__":
    logging.disable()
    print("| Table |", " | ".join([*LEARNERS, "rpart", "rpart, 1 SE"]), "|")
    for path in sys.argv[1:]:
        cells = (f"{leaves:.1f}, {accuracy:.1%}" for leaves, accuracy in measure(path))
        print(f"| {Path(path).stem} |", " | ".join(cells), "|", flush=True)
