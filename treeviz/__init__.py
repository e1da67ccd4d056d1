"""Learn or import a decision tree, and draw it with entropy, gain, gain ratio and sample counts on every node."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeviz.errors import TreevizError as TreevizError

if TYPE_CHECKING:
    from treeviz.api.charting import chart as chart
    from treeviz.api.comparing import compare as compare
    from treeviz.api.describing import describe as describe
    from treeviz.api.drawing import plot as plot
    from treeviz.api.drawing import render as render
    from treeviz.api.drawing import to_dot as to_dot
    from treeviz.api.drawing import to_graphviz as to_graphviz
    from treeviz.api.drawing import to_pydot as to_pydot
    from treeviz.api.explaining import explain as explain
    from treeviz.api.fitting import cross_validate as cross_validate
    from treeviz.api.fitting import fit as fit
    from treeviz.api.fitting import pruning_curve as pruning_curve
    from treeviz.api.loading import from_model as from_model
    from treeviz.api.loading import load as load
    from treeviz.api.recounting import recount as recount
    from treeviz.api.scoring import score as score
    from treeviz.api.showing import show as show
    from treeviz.api.tree import Node as Node
    from treeviz.api.tree import Tree as Tree

__version__ = "0.1.0"

# Each name is imported on first use, so that drawing a model loads neither the learner nor the table reader.
_HOMES = {
    "charting": ["chart"],
    "comparing": ["compare"],
    "describing": ["describe"],
    "drawing": ["plot", "render", "to_dot", "to_graphviz", "to_pydot"],
    "explaining": ["explain"],
    "fitting": ["cross_validate", "fit", "pruning_curve"],
    "loading": ["from_model", "load"],
    "recounting": ["recount"],
    "scoring": ["score"],
    "showing": ["show"],
    "tree": ["Node", "Tree"],
}
__all__ = ["TreevizError"]
__all__ += [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"treeviz.api.{module}"), name)
    raise AttributeError(f"module 'treeviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
