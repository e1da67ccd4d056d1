"""Each command and each API entry: small, large, and ten times as large.

    python benchmarks/interfaces.py [NAME...]

Small is the tennis table. Large is 20,000 rows of 8 numbers and 2 categories, with a tree of about 1,000 nodes; both
grow tenfold. Every cell is a process of its own. A command is timed from a cold start; an API call is timed after
the same call on the tennis table, with its inputs in memory. Peak memory is the whole process's.
"""

import io
import logging
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

TENNIS = Path(__file__).parent.parent / "gallery" / "data" / "tennis.csv"
SIZES = {"small": 0, "large": 20_000, "tenfold": 200_000}
ROWS_PER_LEAF = 40

COMMANDS = [
    "--help",
    "data table.csv",
    "fit table.csv -o new.json",
    "fit table.csv --algorithm cart --cv 5 -o new.json",
    "render model.json -o t.pdf",
    "render model.json -o t.png",
    "render model.json -o t.svg",
    "render model.json -o t.pptx --max-depth 10",
    "render model.json -o t.tiff",
    "render model.json -o t.eps",
    "render model.json -o t.dot",
    "render model.json -o t.pdf --cards plain --merge",
    "render model.json -o t.pdf --steps --max-depth 3",
    "render model.json -o t.pdf --event high --test table.csv",
    "leaves model.json --event high --test table.csv -o t.xlsx",
    "fit table.csv --mimic model.json -o new.json",
    "fit table.csv --validation table.csv --pruning pre -o new.json",
    "render model.json -o t.html",
    "render model.json -o t.pdf --engine graphviz",
    "render model.json -o t.png --data table.csv --cards distribution",
    "show model.json",
    "show model.json --as rules",
    "show model.json --as sql",
    "predict model.json table.csv",
    "score model.json table.csv",
    "explain model.json --data table.csv",
    "explain model.json --data table.csv -o t.pdf",
    "compare model.json other.json --data table.csv -o t.pdf",
    "chart confusion model.json --data table.csv",
    "chart regions model.json --data table.csv",
    "explain model.json --data table.csv --validation table.csv",
    "explain model.json --data table.csv --blank -o t.pdf",
    "gallery models -o site --force",
    "fit table.csv --max-leaves auto -o new.json",
    "fit table.csv --algorithm cart --max-leaves auto --test 0.3 -o t.pdf",
    "fit table.csv --algorithm ctree -o new.json",
    "fit table.csv --algorithm chaid -o new.json",
    "fit follow-up.csv --target died --time days -o t.pdf",
    "fit follow-up.csv --target died --exposure days -o t.pdf",
    "fit follow-up.csv --target days --criterion absolute-error -o t.pdf",
    "edit model.json --data table.csv --cut 1 -o new.json",
    "edit model.json --data table.csv --cut 0 --grow 0 -o new.json",
    "chart roc model.json --data table.csv",
    "chart calibration model.json --data table.csv",
    "chart depth model.json --data table.csv",
    "chart stability model.json --data table.csv --refits 10",
    "chart survival survival.json",
    "score survival.json follow-up.csv",
    "render model.json -o t.docx",
    "render model.json -o t.tex",
    "leaves model.json -o t.docx",
    "explain model.json --data table.csv -o t.docx",
]


def api_calls():
    from matplotlib.figure import Figure

    import treeviz

    def plot(tree, other, table):
        figure = Figure(figsize=(12, 8))
        treeviz.plot(tree, ax=figure.subplots())
        figure.savefig(io.BytesIO())

    return {
        "describe": lambda tree, other, table: str(treeviz.describe(table)),
        "fit": lambda tree, other, table: treeviz.fit(table),
        "cross_validate": lambda tree, other, table: treeviz.cross_validate(table, algorithm="cart", cv=5),
        "pruning_curve": lambda tree, other, table: treeviz.pruning_curve(table, algorithm="cart", cv=5),
        "save, load": lambda tree, other, table: (tree.save("new.json"), treeviz.load("new.json")),
        "predict": lambda tree, other, table: tree.predict(table),
        "predict_proba": lambda tree, other, table: tree.predict_proba(table),
        "score": lambda tree, other, table: treeviz.score(tree, table),
        "recount": lambda tree, other, table: treeviz.recount(tree, table),
        "render": lambda tree, other, table: treeviz.render(tree, format="pdf"),
        "plot": plot,
        "to_dot": lambda tree, other, table: treeviz.to_dot(tree),
        "to_graphviz": lambda tree, other, table: treeviz.to_graphviz(tree),
        "to_pydot": lambda tree, other, table: treeviz.to_pydot(tree),
        "show": lambda tree, other, table: treeviz.show(tree),
        "explain": lambda tree, other, table: str(treeviz.explain(tree, table)),
        "compare": lambda tree, other, table: str(treeviz.compare(tree, other, table)),
        "render, event": lambda tree, other, table: treeviz.render(tree, format="pdf", event="high", test=table),
        "render, pptx": lambda tree, other, table: treeviz.render(tree, format="pptx", max_depth=10),
        "leaves": lambda tree, other, table: treeviz.leaves(tree, event="high", test=table).rows,
        "fit, mimic": lambda tree, other, table: treeviz.fit(table, mimic=tree),
        "chart, regions": lambda tree, other, table: treeviz.chart("regions", tree, table).export("png"),
        "fit, auto": lambda tree, other, table: treeviz.fit(table, max_leaves="auto", test=0.3),
        "fit, ctree": lambda tree, other, table: treeviz.fit(table, algorithm="ctree"),
        "edit": lambda tree, other, table: treeviz.edit(tree, table, split={0: tree.features[1]}, grow=[0]),
        "chart, roc": lambda tree, other, table: treeviz.chart("roc", tree, table).export("pdf"),
        "render, docx": lambda tree, other, table: treeviz.render(tree, format="docx"),
        "export_graphviz": lambda tree, other, table: treeviz.export_graphviz(tree),
        "chart": lambda tree, other, table: treeviz.chart("candidates", tree, table).export("pdf"),
    }


def prepare(folder, rows):
    import numpy as np
    import polars as pl

    import treeviz

    table = folder / "table.csv"
    (folder / "models").mkdir(parents=True)
    if rows:
        random = np.random.default_rng(0)
        x = random.normal(size=(rows, 8)).round(3)
        town, plan = random.integers(0, 12, rows), random.integers(0, 3, rows)
        signal = x[:, 0] + x[:, 1] * x[:, 2] + town % 3 - plan + random.normal(size=rows)
        pl.DataFrame(x).with_columns(
            town="town " + pl.Series(town).cast(str),
            plan=pl.Series(["basic", "plus", "pro"]).gather(plan),
            outcome=pl.Series(["low", "middle", "high"]).gather(np.digitize(signal, [-1, 1])),
        ).write_csv(table)
    else:
        table.write_text(TENNIS.read_text("utf-8").replace("Yes", "high"), "utf-8")
    followed = pl.read_csv(table)
    risk = (followed[:, -1] == "high").to_numpy()
    random = np.random.default_rng(1)
    life, seen = random.exponential(1000 - 600 * risk), random.uniform(100, 2000, len(risk))
    followed = followed[:, :-1].with_columns(days=np.ceil(np.minimum(life, seen)), died=(life <= seen).astype(int))
    followed.write_csv(folder / "follow-up.csv")
    treeviz.fit(followed, target="died", time="days").save(folder / "survival.json")
    grown = {"algorithm": "cart", "prune": False, "max_leaves": rows // ROWS_PER_LEAF or None}
    treeviz.fit(table, **grown).save(folder / "model.json")
    treeviz.fit(table, criterion="entropy", **grown).save(folder / "other.json")
    shutil.copy(folder / "model.json", folder / "models")


def time_call(name):
    import polars as pl

    import treeviz

    def inputs(folder):
        trees = (treeviz.load(folder / file) for file in ("model.json", "other.json"))
        return *trees, pl.read_csv(folder / "table.csv")

    call = api_calls()[name]
    call(*inputs(Path("..", "small")))
    given = inputs(Path())
    start = perf_counter()
    call(*given)
    Path("seconds").write_text(str(perf_counter() - start))


def measure(arguments, folder):
    """A process's seconds and peak megabytes."""
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(arguments)} failed in {folder.name}")
    return perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report(title, jobs, root, names):
    print(f"\n| {title} | Small, s | Large, s | Tenfold, s | Large, MB | Tenfold, MB |\n" + "| --- " * 6 + "|")
    for name, arguments in jobs.items():
        if names and name.split()[0].rstrip(",") not in names:
            continue
        cells = []
        for size in SIZES:
            seconds, peak = min(measure(arguments, root / size) for _ in range(3 if size == "small" else 1))
            cells.append((float((root / size / "seconds").read_text()) if title == "Call" else seconds, peak))
        figures = [f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}" for seconds, _ in cells]
        print(f"| `{name}` | {' | '.join(figures)} | {cells[1][1]:.0f} | {cells[2][1]:.0f} |", flush=True)


def main(names):
    # A child starts with its parent's peak memory, so this process loads nothing and leaves all work to children.
    script = str(Path(__file__).resolve())
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        measure([script, "--prepare"], root)
        calls = (root / "calls").read_text().splitlines()
        report("Command", {line: ["-m", "treeviz", *line.split()] for line in COMMANDS}, root, names)
        report("Call", {call: [script, "--call", call] for call in calls}, root, names)


if __name__ == "__main__":
    logging.disable()
    if sys.argv[1:] == ["--prepare"]:
        for size, rows in SIZES.items():
            prepare(Path(size), rows)
        Path("calls").write_text("\n".join(api_calls()))
    elif sys.argv[1:2] == ["--call"]:
        time_call(sys.argv[2])
    else:
        main(sys.argv[1:])
