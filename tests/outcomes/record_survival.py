"""Write tests/outcomes/survival.json from the installed scikit-survival, and from R's survival package.

    python -m tests.outcomes.record_survival

For each table of `followed.CASES`, scikit-survival gives the groups of its tree. R gives each group's curve, median and
survival at a time, with log-log intervals, and the log-rank test of the first split. One small tree is kept whole.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sksurv.metrics import concordance_index_censored
from sksurv.tree import SurvivalTree

from tests.outcomes.followed import AT, CASES, LIMITS, features, followed, grouping, records

SCRIPT = """
library(survival)
d <- read.csv(commandArgs(trailingOnly = TRUE)[1])
say <- function(x) cat(sprintf("%.12g", x), "\n")
say(survdiff(Surv(days, died) ~ side, d)$chisq)
for (group in split(d, d$group)) {
  fit <- survfit(Surv(days, died) ~ 1, group, conf.type = "log-log")
  at <- summary(fit, times = as.numeric(commandArgs(trailingOnly = TRUE)[2]), extend = TRUE)
  say(c(sum(group$died), unlist(quantile(fit, 0.5)), at$surv, at$lower, at$upper))
  say(fit$surv[fit$n.event > 0])
}
"""
ARRAYS = (
    "children_left", "children_right", "feature", "threshold", "missing_go_to_left", "n_node_samples",
    "weighted_n_node_samples", "value",
)  # fmt: skip


def from_r(table, groups, sides):
    rows = np.column_stack([table["days"], table["died"], groups, sides])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        np.savetxt(path, rows, "%.17g", ",", header="days,died,group,side", comments="")
        said = subprocess.run(["Rscript", "-e", SCRIPT, path, str(AT)], capture_output=True, text=True, check=True)
    lines = [
        [None if own in ("NA", "NaN") else float(own) for own in line.split()] for line in said.stdout.splitlines()
    ]
    return {"log_rank": lines[0][0], "figures": lines[1::2], "curves": lines[2::2]}


def recorded(case):
    table = followed(**case)
    x, y = features(table), records(table)
    tree = SurvivalTree(max_depth=LIMITS["max_depth"], min_samples_leaf=LIMITS["min_leaf"], random_state=0)
    tree.fit(x, y, sample_weight=table.get("w"))
    leaves = tree.apply(x.astype(np.float32))
    found = {"groups": grouping(leaves)}
    found["concordance"] = concordance_index_censored(y["died"], y["days"], table["age"] // 10)[0]
    if "w" in table:
        return found
    return found | from_r(table, found["groups"], leaves >= tree.tree_.children_right[0])


def whole_tree():
    table = followed(**CASES[1])
    x, y = features(table), records(table)
    tree = SurvivalTree(max_depth=2, random_state=0).fit(x, y)
    return {
        "arrays": {name: getattr(tree.tree_, name).tolist() for name in ARRAYS},
        "times": tree.unique_times_.tolist(),
        "is_event": tree.is_event_time_.tolist(),
        "risks": tree.predict(x[:30]).tolist(),
        "survival": [float(curve(AT)) for curve in tree.predict_survival_function(x[:30])],
        "score": tree.score(x, y),
    }


if __name__ == "__main__":
    found = {"cases": list(map(recorded, CASES)), "tree": whole_tree()}
    Path(__file__).with_name("survival.json").write_text(json.dumps(found, separators=(",", ":")) + "\n", "utf-8")
