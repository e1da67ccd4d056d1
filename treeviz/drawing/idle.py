"""Reporting the options of a tree's figure that change nothing, in these outputs or beside each other."""

from collections.abc import Collection

from treeviz.drawing.request import Request
from treeviz.figure.content import StyledTree
from treeviz.options.declarations import Output, warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import DRAWN, PICTURES, PLACED, STEPPED, Style, applies, warn_inapplicable


def for_outputs(asked: Request, options: Options, outputs: Collection[Output], where: str) -> Request:
    """The request as these outputs draw it, after a warning for each option that they have no use for.

    `options` are those that the request was made from, and `where` names the outputs in a message.
    """
    _warn_idle(asked, options, outputs, where)
    style = asked.style
    # These ask for no glyph yet, and so would not notice that the font is missing.
    if not {"axes", "dot"}.isdisjoint(outputs) or style.engine == "graphviz":
        asked.trees[0].fonts.require()
    if not style.steps or (not STEPPED.isdisjoint(outputs) and style.pages and style.engine == "native"):
        return asked
    # Steps rule some layouts out, which a figure that has no steps need not give up.
    trees = [styled.restyled(steps=False) for styled in asked.trees]
    return asked._replace(trees=trees, style=trees[0].style)


def _warn_idle(asked: Request, options: Options, outputs: Collection[Output], where: str) -> None:
    style, kinds = asked.style, set(outputs)
    warn_inapplicable(style, kinds, where)
    if options.tables.test is not None and kinds == {"model"}:
        warn_unused(["test"], where)
    if not kinds & DRAWN:
        options.warn_unused(["row"], where)
        return
    # The explorer says for itself that it has no outline.
    if style.own.layout == "outline" and not kinds & {*PLACED, "explorer"}:
        warn_unused(["layout"], f"{where}, where Graphviz places the cards")
    if kinds & PICTURES:
        _warn_overruled(style, kinds)
    if len(asked.trees) == 1:
        _warn_hidden_marks(asked.only())


def _warn_overruled(style: Style, kinds: Collection[Output]) -> None:
    paging = [name for name in ("steps", "pages") if getattr(style.own, name) and name in style.explicit]
    paging = [name for name in paging if applies(style, name, kinds)]
    if style.engine == "graphviz":
        table = ["leaves"] if style.own.leaves == "table" else []
        warn_unused([*paging, *table], f"beside {option('engine', 'graphviz')}")
    elif "steps" in paging and not style.pages:
        warn_unused(["steps"], f"beside {option('pages', False)}")


def _warn_hidden_marks(styled: StyledTree) -> None:
    """Report each note and highlight on a node that `path_only` leaves out."""
    shown = styled.scope.only
    if shown is None:
        return
    own = styled.style.own
    for name, marked in (("note", own.note), ("leaf_name", own.leaf_name), ("highlight", own.highlight)):
        for node in marked:
            if node not in shown:
                warn_unused([name], f"on node {node}, which {option('path_only', True)} leaves out")


def warn_named_splits(styled: StyledTree) -> None:
    """Rules and the leaf table have a place only for the names of the groups that the tree ends in."""
    for node in styled.style.own.leaf_name:
        if styled.tree.nodes[node].split and styled.views.depths[node] != styled.style.max_depth:
            warn_unused(["leaf_name"], f"on node {node}, which is no leaf")
