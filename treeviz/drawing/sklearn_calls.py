"""Our figure, as the keywords of scikit-learn's `plot_tree` and `export_graphviz` ask for it."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from treeviz.drawing.request import request
from treeviz.errors import OptionError
from treeviz.exporters.dot import to_graphviz
from treeviz.exporters.dot_sklearn import DotCall, SklearnWriter, source_number
from treeviz.exporters.formats import write_all
from treeviz.figure.card import TECHNICAL, Card, CardWriter, Look
from treeviz.figure.colours import leaf_fill
from treeviz.figure.compose import Composed
from treeviz.figure.content import StyledTree
from treeviz.figure.page_fit import whole
from treeviz.figure.plain import plain_lines
from treeviz.figure.shapes import choices
from treeviz.figure.view import Item
from treeviz.importers.naming import GivenNames, named
from treeviz.importers.opening import input_files, open_tree
from treeviz.model.splits import Threshold
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.colours import code
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.options.values import several

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

USUAL_PRECISION = 3
# The least and the most that `digits` and `font_size` take.
DIGITS, FONT_SIZES = (1, 12), (4, 72)
# A node's impurity, and by how much its split lowers that.
IMPURITIES = TECHNICAL | {"sd"}


class Call(NamedTuple):
    """The keywords that the two functions share."""

    max_depth: int | None
    feature_names: Any
    class_names: Any
    label: str
    filled: bool
    fill_colors: Any
    impurity: bool
    node_ids: bool
    proportion: bool
    rounded: bool
    precision: int | None


def plot_tree(source: object, call: Call, ax: "Axes | None", fontsize: float | None) -> "list[Annotation]":
    from treeviz.drawing.plotting import artist_for, at_home, current_axes, space_of
    from treeviz.exporters.annotations import Annotations
    from treeviz.exporters.axes import CARDS, draw

    if call.label != "all":
        warn(f"label={call.label!r} has no effect in plot_tree, where every number has its caption")
    styled = _styled(source, call, font_size=None if fontsize is None else _within("fontsize", fontsize, *FONT_SIZES))
    ax = ax or current_axes(styled)
    ax.clear()
    styled = at_home(styled, ax)
    # scikit-learn's trees grow downwards, so this one does wherever all of it fits that way.
    downwards = styled.restyled(layout="down")
    if whole(downwards, space_of(ax), choices(downwards)):
        styled = downwards
    styled = _with_cards(styled, call._replace(label="all"))
    artist = artist_for(styled, ax, _report)
    draw(ax, artist)
    cards = [group for group in artist.drawing.pages[0].groups if group.role in CARDS]
    items = [Item(group.node, group.role) for group in cards]  # type: ignore[arg-type]
    annotations = Annotations(artist, ax, {item.node: _text(styled, item) for item in items}, call.rounded)
    artist.retouch = annotations
    return list(annotations.by_node.values())


def export_graphviz(source: object, call: Call, rotate: bool, dot_call: DotCall) -> str:
    styled = _with_cards(_styled(source, call, layout="right" if rotate else "down"), call)
    view = styled.views.view(styled.scope._replace(joins=False))
    return str(to_graphviz(SklearnWriter(styled, dot_call).graph(view)).source)


def write_dot(text: str, file: Any, source: object) -> None:
    """A file's name may have any extension, as in scikit-learn."""
    if isinstance(file, str | os.PathLike):
        write_all({file: text.encode}, input_files([source]))
    elif hasattr(file, "write"):
        file.write(text)
    else:
        raise OptionError(f"out_file must be a file's name or a file that is open for text, not {file!r}")


def _styled(source: object, call: Call, **style: object) -> StyledTree:
    tree = _named_tree(source, call)
    options = Options.of(
        style,
        # scikit-learn gives the test of each node at its last depth. Here a test is written on the branches below.
        max_depth=None if call.max_depth is None else call.max_depth + 1,
        digits=_within("precision", USUAL_PRECISION if call.precision is None else call.precision, *DIGITS),
        node_ids=call.node_ids,
        percentages=call.proportion,
        colors=_colours(tree, call.fill_colors),
    )
    styled = request(tree, options).only()
    _report_thresholds(styled, call.precision)
    return styled if call.impurity else styled.restyled(stats=tuple(styled.writer.shown - IMPURITIES))


def _named_tree(source: object, call: Call) -> Tree:
    outputs = getattr(source, "n_outputs_", 1)
    if outputs > 1:
        warn(f"only the first of the tree's {outputs} outputs is drawn; treeviz.plot and to_dot take output_index")
    tree = open_tree(source, Options.of(output_index=0 if outputs > 1 else None))
    classes = None if call.class_names is False else call.class_names
    if classes is not None and not tree.classes:
        warn_unused(["class_names"], "on a tree that predicts numbers")
        classes = None
    elif classes is True:
        classes = [f"y[{position}]" for position in range(len(tree.classes))]
    features = _first(call.feature_names, len(tree.features), "feature_names")
    return named(tree, GivenNames(features, _first(classes, len(tree.classes), "class_names")))


def _colours(tree: Tree, given: Any) -> dict[str, str] | tuple[str, ...] | None:
    """They go by the model's order of classes, which need not be the legend's."""
    if given is None:
        return None
    colours = tuple(map(code, several(given)))
    wanted = len(tree.classes) or 1
    if len(colours) != wanted:
        raise OptionError(f"fill_colors has {len(colours):,} colours, and this tree takes {wanted:,}")
    return dict(zip(map(str, tree.classes), colours, strict=True)) if tree.classes else colours


def _first(names: Any, count: int, keyword: str) -> Any:
    """scikit-learn takes names by their position, so programs give it lists that go on, as with the target's name."""
    if isinstance(names, str | Mapping | set) or not isinstance(names, Iterable):
        return names
    names = list(names)
    if len(names) > count:
        warn(f"{keyword} has {len(names):,} names, and the tree uses the first {count:,}")
    return names[:count]


def _within(keyword: str, value: float, least: int, most: int) -> float:
    nearest = min(max(value, least), most)
    if nearest != value:
        warn(f"{keyword}={value:g} is drawn as {nearest}, since treeviz takes from {least} to {most}")
    return nearest


def _report_thresholds(styled: StyledTree, precision: int | None) -> None:
    if precision is None or precision == USUAL_PRECISION:
        return
    shown = (styled.tree.nodes[item.node] for item in styled.whole_view.items if item.kind == "split")
    printed = (styled.wording.threshold(node) for node in shown if isinstance(node.split, Threshold))
    if longer := next((text for text in printed if len(text.partition(".")[2]) > precision), None):
        warn(f"precision has no effect on thresholds such as {longer}: a rounded one could be untrue of some rows")


def _report(composed: Composed) -> None:
    if not composed.folded:
        note(f"the plot: {composed.summary}")
        return
    mend = "use a larger figure, a small fontsize, or treeviz.render(model, 'tree.pdf'), which takes more pages"
    warn(f"the plot: {composed.summary}. To see more, {mend}.")


def _text(styled: StyledTree, item: Item) -> str:
    card = styled.card(item)
    return "\n".join([card.condition, *(line.text for line in plain_lines(styled, card))])


def _with_cards(styled: StyledTree, call: Call) -> StyledTree:
    """A copy, since a tree keeps each card that it has described."""
    own = styled.restyled()
    own.writer = _Cards(own, call)
    return own


class _Cards(CardWriter):
    """Cards that are filled, captioned and numbered as the call says."""

    def __init__(self, styled: StyledTree, call: Call) -> None:
        super().__init__(styled)
        self._call = call

    def card(self, item: Item) -> Card:
        card = super().card(item)
        card = replace(card, look=self._filled(card), tag=card.tag and f"#{source_number(card.node)}")
        if self._call.label == "all" or (self._call.label == "root" and not item.node):
            return card
        facts = [replace(fact, caption="") for fact in card.facts]
        return replace(card, facts=facts, split_facts=[replace(fact, caption="") for fact in card.split_facts])

    def _filled(self, card: Card) -> Look:
        styled = self._styled
        if not self._call.filled:
            return replace(card.look, fill=styled.theme.card)
        if card.item.kind != "split" or styled.wording.outcome.answer(card.node) is None:
            return card.look
        return replace(card.look, fill=leaf_fill(styled.theme, styled.answer_colour(card.node), card.node))
