"""Drawing, beside scikit-learn's two ways to draw the same tree. Run: python benchmarks/drawing.py [CASE...]

Cases: cold, usual, large, formats, plot, distributions, column, huge.
Every timed run draws a tree that the process has not drawn before.
"""

import io
import logging
import pickle
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier, export_graphviz, plot_tree

import treeviz

PEER_SCRIPT = """
import pickle, subprocess, sys
from sklearn.tree import export_graphviz
source = export_graphviz(pickle.load(open(sys.argv[1], "rb")), filled=True)
subprocess.run(["dot", "-Tpdf", "-o", sys.argv[2]], input=source.encode(), check=True)
"""


def rows(nodes, seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(max(2000, nodes * 8), 10)).round(3)
    labels = np.digitize(features[:, :3].sum(axis=1) + random.normal(size=len(features)), [-1, 1])
    return features, labels


def fitted(nodes, seed=0):
    model = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=(nodes + 1) // 2, random_state=0)
    return model.fit(*rows(nodes, seed))


def seconds(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def with_dot(model, kind="pdf"):
    source = export_graphviz(model, filled=True).encode()
    subprocess.run(["dot", f"-T{kind}"], input=source, stdout=subprocess.DEVNULL, check=True)


def on_axes(draw, kind, size=(60, 24)):
    def work(model):
        figure = Figure(figsize=size)
        FigureCanvasAgg(figure)
        draw(model, ax=figure.add_axes((0, 0, 1, 1)))
        figure.savefig(io.BytesIO(), format=kind)

    return work


def with_plot_tree(model, ax):
    plot_tree(model, ax=ax, filled=True)


def row(name, ours, peer, theirs):
    print(f"{name:44}{ours:10.4f}  {peer:24}{theirs:9.4f}{theirs / ours:8.1f}", flush=True)


def race(name, nodes, ours, peers, runs):
    models = [fitted(nodes, seed) for seed in range(runs)]
    own = median(seconds(ours, model) for model in models)
    for peer, work in peers.items():
        row(name, own, peer, median(seconds(work, model) for model in models))


def run(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)


def cold(folder):
    model = fitted(15)
    treeviz.from_model(model).save(folder / "model.json")
    (folder / "model.pickle").write_bytes(pickle.dumps(model))
    ours = median(seconds(run, "-m", "treeviz", "render", folder / "model.json") for _ in range(9))
    theirs = median(seconds(run, "-c", PEER_SCRIPT, folder / "model.pickle", folder / "peer.pdf") for _ in range(9))
    row("15 nodes to PDF, a whole process", ours, "export_graphviz + dot", theirs)


def usual(folder):
    """dot cannot fit a width, so its PDF stands beside both of ours."""
    for nodes in (15, 63, 127, 399):
        for name, options in (("PDF", {}), ("SVG", {}), ("PDF", {"width": "170mm"})):
            kind = name.lower()
            ours = partial(treeviz.render, output=folder / f"t.{kind}", **options)
            peers = {"export_graphviz + dot": partial(with_dot, kind=kind)}
            race(f"{nodes} nodes to {name}{', 170 mm wide' if options else ''}", nodes, ours, peers, 15)


def large(folder):
    """An SVG that is too large for one picture folds, and dot draws it whole."""
    peers = {"export_graphviz + dot": with_dot, "plot_tree": on_axes(with_plot_tree, "pdf")}
    for nodes, runs in ((127, 3), (1001, 3), (5001, 1)):
        race(f"{nodes:,} nodes to PDF, all drawn", nodes, lambda m: treeviz.render(m, folder / "t.pdf"), peers, runs)
    peers = {"export_graphviz + dot": partial(with_dot, kind="svg")}
    race("1,001 nodes to SVG", 1001, lambda m: treeviz.render(m, folder / "t.svg"), peers, 5)


def formats(folder):
    """Each format at a usual size and at ten times that, on a slide or as many as it takes."""
    for kind in ("pdf", "svg", "png", "tiff", "eps", "pptx"):
        draw = partial(treeviz.render, format=kind, page="slide")
        draw(fitted(7, seed=99))
        for nodes in (15, 151):
            took = median(seconds(draw, fitted(nodes, seed)) for seed in range(5))
            print(f"{f'{nodes} nodes to {kind}, on slides':44}{took:10.3f}", flush=True)


def plot(folder):
    for kind in ("png", "pdf"):
        peers = {"plot_tree": on_axes(with_plot_tree, kind, (40, 16))}
        race(f"127 nodes, plot + savefig {kind}, all drawn", 127, on_axes(treeviz.plot, kind, (40, 16)), peers, 5)


def with_dtreeviz(model, features, labels, path):
    import dtreeviz

    names = [f"x{index}" for index in range(features.shape[1])]
    dtreeviz.model(model, features, labels, feature_names=names, class_names=list("012")).view().save(str(path))


def distributions(folder):
    def ours(model, features, labels, path):
        treeviz.render(model, path, data=features, y=labels, cards="distribution")

    jobs = [(fitted(15, seed), *rows(15, seed), folder / "t.svg") for seed in range(3)]
    own, theirs = (median(seconds(work, *job) for job in jobs) for work in (ours, with_dtreeviz))
    row("15 nodes with histograms, to SVG", own, "dtreeviz", theirs)


def column(folder):
    """The smallest text once each tool's PDF of 15 nodes is 85 mm wide."""
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LTChar

    model, width = fitted(15), 85 / 25.4
    treeviz.render(model, folder / "treeviz.pdf", width="85mm")
    source = export_graphviz(model, filled=True).encode()
    subprocess.run(["dot", "-Tpdf", "-Gmargin=0", "-o", folder / "export_graphviz.pdf"], input=source, check=True)
    figure = Figure(figsize=(width, 130 / 25.4))
    FigureCanvasAgg(figure)
    with_plot_tree(model, figure.add_axes((0, 0, 1, 1)))
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(folder / "plot_tree.pdf")
    for name in ("treeviz", "export_graphviz", "plot_tree"):
        (page,) = extract_pages(folder / f"{name}.pdf")
        pending, sizes = [page], []
        while pending:
            part = pending.pop()
            sizes += [part.size] if isinstance(part, LTChar) else []
            pending += part if isinstance(part, Iterable) else []
        print(f"smallest text at 85 mm, {name}: {min(sizes) * width * 72 / page.width:.1f} pt")


def huge(folder):
    treeviz.from_model(fitted(50_001)).save(folder / "huge.json")
    took = seconds(run, "-m", "treeviz", "render", folder / "huge.json")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{'50,001 nodes to PDF, a whole process':44}{took:10.3f}  peak {peak:,.0f} MB")


def main(cases):
    logging.disable()
    warm = fitted(7, seed=99)
    for work in (lambda m: treeviz.render(m, format="pdf"), with_dot, on_axes(treeviz.plot, "pdf")):
        work(warm)
    print(f"{'':44}{'treeviz s':>10}  {'peer':24}{'s':>9}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for case in (cold, usual, large, formats, plot, distributions, column, huge):
            if case.__name__ in cases or not cases:
                case(Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
