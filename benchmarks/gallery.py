"""Times the explorer, notebook display and `treeviz gallery`.

python benchmarks/gallery.py
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import treeviz

# Rows of noise that grow into about so many nodes.
ROWS_PER_NODE = 3


def noisy_table(rows, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"feature {index}": random.normal(size=rows).round(3) for index in range(8)}
    signal = columns["feature 0"] + columns["feature 1"] * columns["feature 2"] + random.normal(size=rows)
    return columns | {"outcome": np.array(["low", "middle", "high"])[np.digitize(signal, [-0.6, 0.6])]}


def grown(nodes, seed=0):
    table = noisy_table(max(200, nodes * ROWS_PER_NODE), seed)
    return treeviz.fit(table, algorithm="cart", prune=False, max_leaves=(nodes + 1) // 2), table


def chain(depth):
    nested = "end"
    for level in reversed(range(depth)):
        nested = {f"question {level}": {"no": f"stop {level % 3}", "yes": nested}}
    return treeviz.from_model(nested)


def report(work, call):
    wall, cpu = time.perf_counter(), cpu_seconds()
    size = call()
    size = f"{size / 1e6:.2f}" if size else ""
    print(f"| {work} | {time.perf_counter() - wall:.2f} | {cpu_seconds() - cpu:.2f} | {size} |", flush=True)


def cpu_seconds():
    return sum(os.times()[:4])


def explorers():
    treeviz.render(grown(15)[0], format="html")  # imports and fonts
    for nodes in (15, 500, 5_000, 50_000):
        tree, table = grown(nodes)
        count = f"{len(tree.nodes):,} nodes"
        report(f"explorer, {count}", lambda tree=tree: len(treeviz.render(tree, format="html")))
        if nodes == 5_000:
            report(
                f"explorer, {count}, with data", lambda t=tree, d=table: len(treeviz.render(t, format="html", data=d))
            )
        report(f"notebook display, {count}", lambda tree=tree: len(tree._repr_html_()))
    deep = chain(5_000)
    report("explorer, a chain 5,000 deep", lambda: len(treeviz.render(deep, format="html")))


def galleries(folder):
    models, site = folder / "models", folder / "site"

    def build():
        subprocess.run(
            [sys.executable, "-m", "treeviz", "gallery", models, "-o", site], check=True, capture_output=True
        )
        return sum(file.stat().st_size for file in site.rglob("*") if file.is_file())

    for seed in range(100):
        grown(15, seed)[0].save(models / f"tree-{seed}.json")
    report("`treeviz gallery`, 100 trees of 15 nodes, all formats", build)
    report("the same again, nothing changed", build)
    grown(15, 100)[0].save(models / "tree-0.json")
    report("the same again, one tree changed", build)


if __name__ == "__main__":
    print("| Work | Seconds | CPU seconds | MB |\n| --- | --: | --: | --: |")
    explorers()
    with TemporaryDirectory() as name:
        galleries(Path(name))
