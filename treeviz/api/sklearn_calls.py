"""scikit-learn's two drawing functions, with its arguments and return values, and our figure."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

from treeviz.files import PathLike
from treeviz.options.declarations import Option, public
from treeviz.options.values import Number, Text, Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


Estimator = Annotated[object, Option("A fitted scikit-learn tree, or anything else that `render` draws.")]
MaxDepth = Annotated[
    int | None,
    Option("The depth of the last splits to show, from 0 at the root. Their branches are folded.", Number(whole=True)),
]
FeatureNames = Annotated[Iterable[Any] | None, Option("A name for each feature, in the model's order.")]
ClassNames = Annotated[
    Iterable[Any] | bool | None,
    Option("A name for each class, in ascending order of the labels. True names them y[0], y[1], ...", Value("NAMES")),
]
Label = Annotated[
    Literal["all", "root", "none"],
    Option("Which nodes have captions beside their numbers. Only DOT can leave them out."),
]
Filled = Annotated[bool, Option("Whether to paint each node in the colour of its majority class or its value.")]
FillColors = Annotated[
    Iterable[Any] | None,
    Option("A matplotlib colour for each class, in ascending order of the labels; or one for a regression tree."),
]
Impurity = Annotated[bool, Option("Whether to show each node's impurity, and how much each split lowers it.")]
NodeIds = Annotated[bool, Option("Whether to show each node's number, which is its index in `tree_`.")]
Proportion = Annotated[bool, Option("Whether to give the samples and the class counts as percentages too.")]
Rounded = Annotated[bool, Option("Whether the nodes have rounded corners.")]
Precision = Annotated[
    int | None,
    Option("The decimals of impurities and gains. Thresholds keep the digits they need.", Number(whole=True)),
]


@public()
def plot_tree(
    decision_tree: Estimator,
    *,
    max_depth: MaxDepth = None,
    feature_names: FeatureNames = None,
    class_names: ClassNames = None,
    label: Label = "all",
    filled: Filled = False,
    impurity: Impurity = True,
    node_ids: NodeIds = False,
    proportion: Proportion = False,
    rounded: Rounded = False,
    precision: Precision = 3,
    ax: Annotated["Axes | None", Option("The Axes to clear and draw on; by default pyplot's current ones.")] = None,
    fontsize: Annotated[float | None, Option("The size of the text in points; by default what fits.", Number())] = None,
    fill_colors: FillColors = None,
) -> "list[Annotation]":
    """Draw a tree as `sklearn.tree.plot_tree` is asked to, and return an annotation for each node that is drawn.

    An annotation has its node's text and extent. Colours and line widths that you set on it, on its
    `get_bbox_patch()` or on its `arrow_patch` are drawn.
    """
    from treeviz.drawing.sklearn_calls import Call, plot_tree

    call = Call(
        max_depth,
        feature_names,
        class_names,
        label,
        filled,
        fill_colors,
        impurity,
        node_ids,
        proportion,
        rounded,
        precision,
    )
    return plot_tree(decision_tree, call, ax, fontsize)


@public()
def export_graphviz(
    decision_tree: Estimator,
    out_file: Annotated[PathLike | Writable | None, Option("A file's name, or a file that is open for text.")] = None,
    *,
    max_depth: MaxDepth = None,
    feature_names: FeatureNames = None,
    class_names: ClassNames = None,
    label: Label = "all",
    filled: Filled = False,
    leaves_parallel: Annotated[bool, Option("Whether all the leaves stand in the last rank.")] = False,
    impurity: Impurity = True,
    node_ids: NodeIds = False,
    proportion: Proportion = False,
    rotate: Annotated[bool, Option("Whether the tree grows from left to right, and not downwards.")] = False,
    rounded: Rounded = False,
    special_characters: Annotated[bool, Option("Whether to write ≤ for <=, which PostScript cannot show.")] = False,
    precision: Precision = 3,
    fontname: Annotated[str, Option("The font that Graphviz is to use.", Text("NAME"))] = "helvetica",
    fill_colors: FillColors = None,
) -> str | None:
    """A tree as DOT, as `sklearn.tree.export_graphviz` is asked for it. Nodes are named by their index in `tree_`.

    Returns the text, or None if it is written to `out_file`.
    """
    from treeviz.drawing.sklearn_calls import Call, export_graphviz, write_dot
    from treeviz.exporters.dot_sklearn import DotCall

    call = Call(
        max_depth,
        feature_names,
        class_names,
        label,
        filled,
        fill_colors,
        impurity,
        node_ids,
        proportion,
        rounded,
        precision,
    )
    text = export_graphviz(decision_tree, call, rotate, DotCall(rounded, leaves_parallel, special_characters, fontname))
    if out_file is None:
        return text
    write_dot(text, out_file, decision_tree)
    return None
