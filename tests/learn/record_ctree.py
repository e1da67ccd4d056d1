"""Write tests/learn/ctree.json from the installed partykit.

    python -m tests.learn.record_ctree

Each entry has the leaf of each row, and the column, rows, statistic and p-value of each split, for a seeded table of
`tested_tables.table`. `majority = TRUE` stands in for the default, which sends a missing value down a random branch.
"""

import csv
import json
import subprocess
import tempfile
from pathlib import Path

from tests.learn.tested_tables import GRADES, grouping, table

SCRIPT = """
suppressMessages({library(partykit); library(survival)})
grades <- commandArgs(trailingOnly = TRUE)
for (job in readLines("stdin")) {
  job <- strsplit(job, "\t")[[1]]
  d <- read.csv(job[1], na.strings = "", stringsAsFactors = TRUE)
  for (name in c("grade", "y")) if (all(d[[name]] %in% c(grades, NA))) d[[name]] <- ordered(d[[name]], grades)
  w <- d$w
  d$w <- NULL
  formula <- if (is.null(d$days)) y ~ . else Surv(days, y) ~ .
  control <- eval(parse(text = sprintf("ctree_control(majority = TRUE%s)", job[2])))
  fit <- ctree(formula, d, weights = w, control = control)
  cat("leaves", predict(fit, type = "node"), "\n")
  for (id in setdiff(nodeids(fit), nodeids(fit, terminal = TRUE))) {
    node <- node_party(fit[[id]])
    name <- names(fit$data)[varid_split(split_node(node))]
    test <- info_node(node)$criterion[, name]
    cat(name, nrow(data_party(fit, id)), sprintf("%.10g", test[c("statistic", "p.value")]), "\n")
  }
}
"""
ARGUMENTS = {"significance": "alpha", "min_leaf": "minbucket", "max_depth": "maxdepth"}
TARGETS = [2, 3, "number", "survival", 5, "number", "survival", "ordered"]
VARIANTS = [
    ({"rows": 250}, {}),
    ({"rows": 400, "gaps": 0.15}, {}),
    ({"rows": 200, "weighted": True}, {"significance": 0.01}),
    ({"rows": 500, "categories": 13, "gaps": 0.05}, {"min_leaf": 25, "max_depth": 3}),
]


def ctree(cases):
    """partykit's answer for each pair of a table's arguments and treeviz's options."""
    with tempfile.TemporaryDirectory() as folder:
        jobs = ""
        for at, (made, options) in enumerate(cases):
            columns, path = table(**made), Path(folder, f"{at}.csv")
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
            jobs += f"{path}\t {''.join(f', {ARGUMENTS[name]} = {value}' for name, value in options.items())}\n"
        Path(folder, "ctree.R").write_text(SCRIPT)
        command = ["Rscript", Path(folder, "ctree.R"), *GRADES]
        output = subprocess.run(command, input=jobs, stdout=subprocess.PIPE, text=True, check=True).stdout
    for (made, options), answer in zip(cases, output.split("leaves ")[1:], strict=True):
        leaves, *lines = map(str.split, answer.splitlines())
        splits = [[name, int(rows), float(statistic), float(p)] for name, rows, statistic, p in lines]
        yield {"table": made, "options": options, "leaves": grouping(leaves), "splits": splits}


def main():
    cases = [(target, made, options) for made, options in VARIANTS for target in TARGETS]
    cases = [({"seed": seed, "target": target, **made}, options) for seed, (target, made, options) in enumerate(cases)]
    entries = map(json.dumps, ctree(cases))
    Path(__file__).with_name("ctree.json").write_text("[\n" + ",\n".join(entries) + "\n]\n")


if __name__ == "__main__":
    main()
