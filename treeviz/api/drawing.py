"""Drawing a tree: to files, to matplotlib Axes, to Graphviz objects, and as text."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack, overload

from treeviz.exporters.formats import TREES, Outputs, TextForm, TreeFormat, extensions
from treeviz.files import PathLike
from treeviz.options.commands import DRAW_ONE, RENDER, SHOW
from treeviz.options.declarations import Option, public
from treeviz.options.given import Options
from treeviz.options.naming import Members, Model
from treeviz.options.style import Style
from treeviz.options.values import NodeId, Repeated, Value

if TYPE_CHECKING:
    import graphviz
    import pydot
    from matplotlib.axes import Axes

    from treeviz.api import keywords


@overload
def render(
    source: object,
    output: None = None,
    *,
    format: TreeFormat,
    tree: int | None = None,
    **options: "Unpack[keywords.RenderKeywords]",
) -> bytes: ...
@overload
def render(  # type: ignore[overload-overlap]
    source: object,
    output: PathLike,
    *,
    format: TreeFormat | None = None,
    tree: int | None = None,
    **options: "Unpack[keywords.RenderKeywords]",
) -> Path: ...
@overload
def render(  # type: ignore[overload-overlap]
    source: object,
    output: PathLike | None = None,
    *,
    format: TreeFormat | None = None,
    tree: str | Sequence[int],
    **options: "Unpack[keywords.RenderKeywords]",
) -> Path | list[Path] | bytes: ...
@overload
def render(
    source: object,
    output: Sequence[PathLike],
    *,
    format: TreeFormat | None = None,
    tree: Members = None,
    **options: "Unpack[keywords.RenderKeywords]",
) -> list[Path]: ...
@public(RENDER)
def render(
    source: Model,
    output: Annotated[
        Outputs | None, Option(f"A file to write, or several: {extensions(TREES)}.", Repeated("FILE"))
    ] = None,
    *,
    format: Annotated[
        TreeFormat | None,
        Option("The format of an output with no extension, such as - for standard output.", Value("EXT")),
    ] = None,
    tree: Members = None,
    **options: "Unpack[keywords.RenderKeywords]",
) -> Path | list[Path] | bytes:
    """Draw a tree to one file or several, each in the format of its extension.

    Returns the path written, or a list of them for several. With no `output`, returns the bytes of `format`.
    """
    from treeviz.drawing.export import to_bytes, to_files

    if output is None:
        return to_bytes(source, format, Options.of(options, tree=tree))
    written = to_files(source, output, format, Options.of(options, tree=tree))
    return written[0] if isinstance(output, str | os.PathLike) and len(written) == 1 else written


@public(DRAW_ONE)
def plot(
    source: Model,
    ax: Annotated[
        "Axes | None",
        Option("The matplotlib Axes to draw on; by default pyplot's current ones if they are blank, or else new ones."),
    ] = None,
    **options: "Unpack[keywords.DrawKeywords]",
) -> "Axes":
    """Draw a tree on matplotlib Axes, fitted to their size, and return them."""
    from treeviz.drawing.plotting import plot

    return plot(source, ax, Options.of(options))


@public(DRAW_ONE)
def to_dot(source: Model, **options: "Unpack[keywords.DrawKeywords]") -> str:
    """The tree as DOT source, with every node."""
    return str(to_graphviz(source, **options).source)


@public(DRAW_ONE)
def to_graphviz(source: Model, **options: "Unpack[keywords.DrawKeywords]") -> "graphviz.Digraph":
    """The tree as a `graphviz.Digraph` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.drawing.export import graph
    from treeviz.exporters import dot

    return dot.to_graphviz(graph(source, Options.of(options)))


@public(DRAW_ONE)
def to_pydot(source: Model, **options: "Unpack[keywords.DrawKeywords]") -> "pydot.Dot":
    """The tree as a `pydot.Dot` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.drawing.export import graph
    from treeviz.exporters import dot

    return dot.to_pydot(graph(source, Options.of(options)))


@public(SHOW, tolerates=Style)
def show(
    source: Model,
    as_: Annotated[TextForm, Option("The form: an indented tree by default, or rules, data or code.")] = "tree",
    *,
    node: Annotated[int | None, Option("Only this node's rule; in the other forms, its subtree.", NodeId())] = None,
    labels: Annotated[bool | None, Option("Whether the list form has its branch labels, as by default.")] = None,
    **options: "Unpack[keywords.ShowKeywords]",
) -> str:
    """A tree as text, with no line end after the last line. The list, dict and code forms keep the real names."""
    from treeviz.drawing.showing import show

    return show(source, as_, node, labels, Options.of(options))
