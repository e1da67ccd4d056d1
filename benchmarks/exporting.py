"""Word, TikZ and PowerPoint, beside PDF: small, large, and ten times as large.

    python benchmarks/exporting.py

The trees have 5, 500 and 5,000 leaves. Each cell is the CPU time of one call, in seconds, after a first call has loaded
the libraries. A figure in Word or TikZ folds to its page, so its time hardly grows.
"""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np

import treeviz

LEAVES = (5, 500, 5_000)
ROWS_PER_LEAF = 20


def table_of(rows: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    table = {f"x{at}": random.normal(size=rows).round(2) for at in range(6)}
    return table | {"y": np.where(table["x0"] + table["x1"] + random.normal(size=rows) > 0, "high", "low")}


def jobs(tree: treeviz.Tree, table: dict[str, np.ndarray], deck: Path) -> dict[str, Callable[[], bytes]]:
    leaves = treeviz.leaves(tree, event="high")
    working = treeviz.explain(tree, table)
    return {
        "render .pdf, one page": lambda: treeviz.render(tree, format="pdf", page="a4", pages=False),
        "render .docx": lambda: treeviz.render(tree, format="docx"),
        "render .tex": lambda: treeviz.render(tree, format="tex"),
        "render .tex, steps to depth 2": lambda: treeviz.render(tree, format="tex", steps=True, max_depth=2),
        "render .pptx, one slide": lambda: treeviz.render(tree, format="pptx", pages=False),
        "the same, into a template": lambda: treeviz.render(tree, format="pptx", pages=False, template=deck),
        **{f"leaves .{name}": lambda name=name: leaves.export(name) for name in ("docx", "pptx", "html", "tex")},
        **{f"explain .{name}": lambda name=name: working.export(name) for name in ("docx", "tex", "md")},
    }


def seconds(job: Callable[[], bytes]) -> str:
    start = process_time()
    try:
        job()
    except treeviz.TreevizError:
        return f"refused, {process_time() - start:.2f}"
    return f"{process_time() - start:.2f}"


def main() -> None:
    logging.disable(logging.WARNING)
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder:
        deck = Path(folder) / "deck.pptx"
        treeviz.render({"a": {"x": "p", "y": "q"}}, deck)
        for leaves in (LEAVES[0], *LEAVES):
            table = table_of(leaves * ROWS_PER_LEAF)
            tree = treeviz.fit(table, algorithm="cart", max_leaves=leaves, min_leaf=1, prune=False)
            for name, job in jobs(tree, table, deck).items():
                rows.setdefault(name, []).append(seconds(job))
    print(f"| Output | {' | '.join(f'{leaves:,} leaves' for leaves in LEAVES)} |\n| --- |{' ---: |' * len(LEAVES)}")
    for name, (_, *cells) in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
