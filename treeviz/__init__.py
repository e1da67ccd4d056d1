"""Learn or import a decision tree, and draw it with entropy, gain, gain ratio and sample counts on every node."""

from importlib import import_module
from typing import TYPE_CHECKING

from treeviz.errors import TreevizError as TreevizError

__version__ = "0.1.0"

# Each name is imported on first use, so that drawing a model loads neither the learner nor the table reader.
_HOMES = {
    "analysis.cross_validation": ["CrossValidation"],
    "analysis.pruning_curve": ["PruningCurve"],
    "api.charting": ["chart"],
    "api.drawing": ["plot", "render", "show", "to_dot", "to_graphviz", "to_pydot"],
    "api.editing": ["edit"],
    "api.learning": ["FittedTree", "cross_validate", "fit", "pruning_curve"],
    "api.leaves": ["leaves"],
    "api.loading": ["from_model", "load", "recount"],
    "api.nodes": ["from_nodes"],
    "api.predicting": ["predict", "score"],
    "api.plotting": ["font", "node_boxes"],
    "api.reporting": ["compare", "describe", "explain"],
    "api.sklearn_calls": ["export_graphviz", "plot_tree"],
    "api.tree": ["Node", "Tree"],
    "reports.chart": ["Chart"],
    "reports.compare": ["Comparison"],
    "reports.describe": ["Description"],
    "reports.explain": ["Explanation"],
    "reports.leaves": ["LeafTable"],
    "reports.score": ["ScoreReport"],
}

if TYPE_CHECKING:
    from treeviz.analysis.cross_validation import CrossValidation as CrossValidation
    from treeviz.analysis.pruning_curve import PruningCurve as PruningCurve
    from treeviz.api.charting import chart as chart
    from treeviz.api.drawing import plot as plot
    from treeviz.api.drawing import render as render
    from treeviz.api.drawing import show as show
    from treeviz.api.drawing import to_dot as to_dot
    from treeviz.api.drawing import to_graphviz as to_graphviz
    from treeviz.api.drawing import to_pydot as to_pydot
    from treeviz.api.editing import edit as edit
    from treeviz.api.learning import FittedTree as FittedTree
    from treeviz.api.learning import cross_validate as cross_validate
    from treeviz.api.learning import fit as fit
    from treeviz.api.learning import pruning_curve as pruning_curve
    from treeviz.api.leaves import leaves as leaves
    from treeviz.api.loading import from_model as from_model
    from treeviz.api.loading import load as load
    from treeviz.api.loading import recount as recount
    from treeviz.api.nodes import from_nodes as from_nodes
    from treeviz.api.plotting import font as font
    from treeviz.api.plotting import node_boxes as node_boxes
    from treeviz.api.predicting import predict as predict
    from treeviz.api.predicting import score as score
    from treeviz.api.reporting import compare as compare
    from treeviz.api.reporting import describe as describe
    from treeviz.api.reporting import explain as explain
    from treeviz.api.sklearn_calls import export_graphviz as export_graphviz
    from treeviz.api.sklearn_calls import plot_tree as plot_tree
    from treeviz.api.tree import Node as Node
    from treeviz.api.tree import Tree as Tree
    from treeviz.reports.chart import Chart as Chart
    from treeviz.reports.compare import Comparison as Comparison
    from treeviz.reports.describe import Description as Description
    from treeviz.reports.explain import Explanation as Explanation
    from treeviz.reports.leaves import LeafTable as LeafTable
    from treeviz.reports.score import ScoreReport as ScoreReport
else:
    # Hidden from type checkers, which would otherwise accept any name.
    __all__ = ["TreevizError", *(name for names in _HOMES.values() for name in names)]

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"treeviz.{module}"), name)
        raise AttributeError(f"module 'treeviz' has no attribute {name!r}")

    def __dir__():
        return sorted(__all__)
