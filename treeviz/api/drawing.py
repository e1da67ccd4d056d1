"""Drawing a tree: to files, to matplotlib Axes, to Graphviz objects, and as text."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack, overload

from treeviz.exporters.formats import FORMS, TREES, Outputs, TextForm, TreeFormat, extensions
from treeviz.files import PathLike
from treeviz.options.declarations import Option, public, warn_unused
from treeviz.options.naming import Members, Model, NamingOptions, OpeningOptions
from treeviz.options.reading import Row, TableOptions
from treeviz.options.style import Event, StatisticOptions, StyleOptions, TestTable
from treeviz.options.values import NodeId, Repeated, Value

if TYPE_CHECKING:
    import graphviz
    import pydot
    from matplotlib.axes import Axes


class FigureOptions(StyleOptions, NamingOptions, TableOptions, total=False):
    row: Row
    test: TestTable


class OneTreeOptions(FigureOptions, total=False):
    tree: Members


class ShowOptions(StatisticOptions, OpeningOptions, TableOptions, total=False):
    event: Event
    test: TestTable


@overload
def render(
    source: object,
    output: None = None,
    *,
    format: TreeFormat,
    tree: int | None = None,
    **options: Unpack[FigureOptions],
) -> bytes: ...
@overload
def render(  # type: ignore[overload-overlap]
    source: object,
    output: PathLike,
    *,
    format: TreeFormat | None = None,
    tree: int | None = None,
    **options: Unpack[FigureOptions],
) -> Path: ...
@overload
def render(  # type: ignore[overload-overlap]
    source: object,
    output: PathLike | None = None,
    *,
    format: TreeFormat | None = None,
    tree: str | Sequence[int],
    **options: Unpack[FigureOptions],
) -> Path | list[Path] | bytes: ...
@overload
def render(
    source: object,
    output: Sequence[PathLike],
    *,
    format: TreeFormat | None = None,
    tree: Members = None,
    **options: Unpack[FigureOptions],
) -> list[Path]: ...
@public()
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
    **options: Unpack[FigureOptions],
) -> Path | list[Path] | bytes:
    """Draw a tree to one file or several, each in the format of its extension.

    Returns the path written, or a list of them for several. With no `output`, returns the bytes of `format`.
    """
    from treeviz.drawing.export import to_bytes, to_files

    if output is None:
        return to_bytes(source, format, {**options, "tree": tree})
    written = to_files(source, output, format, {**options, "tree": tree})
    return written[0] if isinstance(output, str | os.PathLike) and len(written) == 1 else written


@public()
def plot(
    source: Model,
    ax: Annotated["Axes | None", Option("The matplotlib Axes to draw on; by default those of a new figure.")] = None,
    **options: Unpack[OneTreeOptions],
) -> "Axes":
    """Draw a tree on matplotlib Axes, fitted to their size, and return them."""
    from treeviz.drawing.plotting import plot

    return plot(source, ax, options)


@public()
def to_dot(source: Model, **options: Unpack[OneTreeOptions]) -> str:
    """The tree as DOT source, with every node."""
    return str(to_graphviz(source, **options).source)


@public()
def to_graphviz(source: Model, **options: Unpack[OneTreeOptions]) -> "graphviz.Digraph":
    """The tree as a `graphviz.Digraph` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.drawing.export import graph
    from treeviz.exporters import dot

    return dot.to_graphviz(graph(source, options))


@public()
def to_pydot(source: Model, **options: Unpack[OneTreeOptions]) -> "pydot.Dot":
    """The tree as a `pydot.Dot` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.drawing.export import graph
    from treeviz.exporters import dot

    return dot.to_pydot(graph(source, options))


@public(tolerates=StyleOptions)
def show(
    source: Model,
    as_: Annotated[TextForm, Option("The form: an indented tree by default, or rules, data or code.")] = "tree",
    *,
    node: Annotated[int | None, Option("Only this node's rule; in the other forms, its subtree.", NodeId())] = None,
    labels: Annotated[bool | None, Option("Whether the list form has its branch labels, as by default.")] = None,
    **options: Unpack[ShowOptions],
) -> str:
    """A tree as text, with no line end after the last line. The list, dict and code forms keep the real names."""
    from treeviz.drawing.showing import show

    if "test" in options and FORMS[as_] in ("list", "code"):
        warn_unused(["test"], f"on the {as_} form")
    return show(source, as_, node, labels, options)
