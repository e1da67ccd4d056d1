"""`plot_tree` and `export_graphviz` beside scikit-learn's, each through to a PDF. It needs Graphviz."""

import io
import subprocess
from collections.abc import Callable
from functools import partial
from timeit import repeat

import matplotlib
import sklearn.tree
from matplotlib import pyplot
from sklearn.datasets import make_classification

import treeviz

LEAVES = (8, 32, 200)


def plotted(plot_tree: Callable[..., object], model: object, leaves: int) -> None:
    # Large enough that treeviz folds nothing, so that both draw every node.
    figure = pyplot.figure(figsize=(30, max(10, 0.45 * leaves)))
    assert len(plot_tree(model, filled=True)) >= 2 * leaves - 1
    figure.savefig(io.BytesIO(), format="pdf")
    pyplot.close(figure)


def exported(export_graphviz: Callable[..., str], model: object, leaves: int) -> None:
    subprocess.run(
        ["dot", "-Tpdf"], input=export_graphviz(model, filled=True).encode(), capture_output=True, check=True
    )


if __name__ == "__main__":
    matplotlib.use("agg")
    X, y = make_classification(20_000, flip_y=0.2, random_state=0)
    print("| Call | Nodes | treeviz | scikit-learn |\n| --- | --- | --- | --- |")
    for name, job in (("plot_tree", plotted), ("export_graphviz", exported)):
        for leaves in LEAVES:
            model = sklearn.tree.DecisionTreeClassifier(max_leaf_nodes=leaves, max_depth=10, random_state=0).fit(X, y)
            jobs = (partial(job, getattr(library, name), model, leaves) for library in (treeviz, sklearn.tree))
            ours, theirs = (min(repeat(one, number=1, repeat=2)) for one in jobs)
            print(f"| `{name}` | {2 * leaves - 1} | {ours:.2f} s | {theirs:.2f} s |")
