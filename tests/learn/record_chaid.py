"""Write tests/learn/chaid.json from the installed CHAID package.

    python -m tests.learn.record_chaid

Each entry has the groups into which the package merges one column of a seeded table, with their chi-square. It is asked
about one column at a time because it makes no Bonferroni adjustment, and so may choose another.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from CHAID import Tree

from tests.learn.tested_tables import GRADES, grouping, table


def merged(columns, name):
    """None if the package makes no split."""
    cells = pd.Series(columns[name])
    if name == "grade":
        cells = cells.map(dict(zip(GRADES, range(len(GRADES)), strict=True))).astype(float)
    elif name == "dose":
        cells = np.floor((cells.rank() - 0.5) * 10 / cells.count())
    else:
        cells = cells.fillna("missing")
    frame = pd.DataFrame({name: cells, "y": columns["y"]})
    scale = {name: "nominal" if name == "region" else "ordinal"}
    tree = Tree.from_pandas_df(frame, scale, "y", max_depth=1, min_child_node_size=0)
    split = tree.tree_store[0].split
    if not split.valid():
        return None
    return {"column": name, "leaves": grouping(tree.node_predictions().tolist()), "statistic": float(split.score)}


def main():
    entries = []
    for seed in range(12):
        made = {"seed": seed, "rows": 400, "target": 2 + seed % 3, "gaps": (0, 0.15)[seed % 2], "categories": 4 + seed}
        found = (merged(table(**made), name) for name in ("region", "grade", "dose"))
        entries += [json.dumps({"table": made, **own}) for own in found if own]
    Path(__file__).with_name("chaid.json").write_text("[\n" + ",\n".join(entries) + "\n]\n")


if __name__ == "__main__":
    main()
