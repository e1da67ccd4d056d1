"""Drawing a tree: to files, to matplotlib Axes, and to Graphviz objects."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from treeviz.api.outputs import PICTURES, format_of, picture
from treeviz.api.subjects import Request, request
from treeviz.errors import OptionError
from treeviz.figure.compose import Composed, compose, natural_view
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure, bind
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.files import PathLike, refuse_overwrite, write_file
from treeviz.model import storage
from treeviz.notes import note, warn

if TYPE_CHECKING:
    import graphviz
    import pydot
    from matplotlib.axes import Axes

    from treeviz.exporters.dot import Graph


class Exported(NamedTuple):
    data: bytes
    # One line on what was drawn, and whether that had to leave nodes out.
    summary: str = ""
    folded: bool = False


def render(
    source: Any, output: PathLike | Sequence[PathLike] | None = None, *, format: str | None = None, **options: Any
) -> Any:
    """Draw a tree, a fitted estimator or a model file to one file or several, each in the format of its extension.

    Returns the path written, or a list of them for several; with no `output`, the bytes of `format`.
    Every option of `treeviz render` is a keyword: `width="85mm"`, `data=table`, `row={...}`, `style="report.toml"`.
    """
    if output is None:
        kind = format_of(None, format)
        exported = export(request(source, **options), kind)
        report("the figure", exported)
        return exported.data
    is_one = isinstance(output, str | os.PathLike)
    outputs: list[Any] = [output] if is_one else list(output)  # type: ignore[arg-type]
    inputs = [source, *(options.get(key) for key in ("data", "style", "font"))]
    written = write_all(request(source, **options), outputs, format, inputs)
    return written[0] if is_one and len(written) == 1 else written


def plot(source: Any, ax: "Axes | None" = None, **options: Any) -> "Axes":
    """Draw a tree on matplotlib Axes, fitted to their size, and return them. With no `ax`, a new figure is made."""
    from treeviz.exporters.axes import draw

    styled = _only(request(source, **options))

    def fitted(width: float, height: float) -> Composed:
        return compose(styled, space=Space(width, height, COLUMN_MARGIN))

    def refit(width: float, height: float) -> Figure | None:
        try:
            return _figure([styled], [fitted(width, height)])
        except OptionError:
            return None

    given = ax is not None
    if ax is None:
        from matplotlib import pyplot

        composed = compose(styled)
        size = (composed.pages[0].width / 72, composed.pages[0].height / 72)
        ax = pyplot.figure(figsize=size, layout="none").add_axes((0, 0, 1, 1))
    else:
        composed = fitted(*(side * 72 / ax.figure.dpi for side in ax.bbox.size))
    draw(ax, _figure([styled], [composed]), refit, composed.folded and given)
    report("the plot", Exported(b"", composed.summary, composed.folded))
    return ax


def to_dot(source: Any, **options: Any) -> str:
    """The tree as DOT source, with every node."""
    return str(to_graphviz(source, **options).source)


def to_graphviz(source: Any, **options: Any) -> "graphviz.Digraph":
    """The tree as a `graphviz.Digraph` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.exporters import dot

    return dot.to_graphviz(_graph(_only(request(source, **options))))


def to_pydot(source: Any, **options: Any) -> "pydot.Dot":
    """The tree as a `pydot.Dot` whose nodes are named n0, n1, ... after their ids."""
    from treeviz.exporters import dot

    return dot.to_pydot(_graph(_only(request(source, **options))))


def write_all(asked: Request, outputs: Iterable[PathLike], format: str | None, inputs: Sequence[object]) -> list[Path]:
    """Nothing is written unless every output can be made. Each of several trees gets its own file, but for a PDF."""
    jobs = []
    for output in outputs:
        kind, path = format_of(output, format), Path(output)
        if len(asked.trees) == 1 or (kind == "pdf" and asked.style.engine == "native"):
            jobs.append((path, kind, asked))
            continue
        for styled in asked.trees:
            assert styled.tree.origin and styled.tree.origin.member
            own = path.with_stem(f"{path.stem}-{styled.tree.origin.member.index}")
            jobs.append((own, kind, replace(asked, trees=[styled])))
    refuse_overwrite((path for path, _, _ in jobs), inputs)
    made = [(path, export(own, kind)) for path, kind, own in jobs]
    for path, exported in made:
        write_file(path, exported.data)
        report(f"wrote {path}", exported)
    return [path for path, _ in made]


def export(asked: Request, kind: str) -> Exported:
    """The bytes of one format."""
    if kind in PICTURES and asked.style.engine == "native":
        trees = asked.trees if kind == "pdf" else [_only(asked)]
        composed = [compose(styled, paged=kind == "pdf" and asked.style.pages) for styled in trees]
        figure = _figure(trees, composed)
        summary = f"{len(trees)} trees on {len(figure.pages)} pages" if composed[1:] else composed[0].summary
        return Exported(picture(figure, kind, asked.style.dpi), summary, any(one.folded for one in composed))
    styled = _only(asked)
    if kind in PICTURES:
        return _through_graphviz(styled, kind)
    if kind == "json":
        return Exported(storage.encode(styled.tree))
    if kind == "txt":
        from treeviz.api.showing import written

        return Exported(f"{written(styled.wording, 'tree', None, True)}\n".encode())
    if kind == "html":
        from treeviz.api.exploring import explorer

        return Exported(explorer(styled, asked.data).encode())
    from treeviz.exporters import dot

    return Exported(dot.to_graphviz(_graph(styled)).source.encode())


def report(what: str, exported: Exported) -> None:
    if exported.folded:
        warn(f"{what}: {exported.summary}. To see more, use a larger size, --root NODE, a PDF with pages or HTML.")
    else:
        note(f"{what}: {exported.summary}" if exported.summary else what)


def _through_graphviz(styled: StyledTree, kind: str) -> Exported:
    from treeviz.exporters import engine

    style = styled.style
    if style.width or style.height or style.page or style.orientation:
        raise OptionError("Graphviz can only shrink a tree to a size; leave out the size, or --engine graphviz")
    _check_for_graphviz(styled)
    view, is_folded = natural_view(styled)
    hidden, total = styled.views.hidden_in(view), styled.views.sizes[style.root]
    summary = f"{total:,} nodes{f', {hidden:,} of them folded' if hidden else ''}, placed by Graphviz"
    return Exported(engine.render(styled, view, kind), summary, is_folded)


def _graph(styled: StyledTree) -> "Graph":
    from treeviz.exporters.dot import Writer

    _check_for_graphviz(styled)
    return Writer(styled).graph(styled.views.view(styled.scope))


def _check_for_graphviz(styled: StyledTree) -> None:
    if styled.style.engine == "graphviz" and (styled.distributions or styled.style.layout == "outline"):
        raise OptionError("Graphviz draws neither outlines nor distribution cards; leave out --engine graphviz")


def _only(asked: Request) -> StyledTree:
    if len(asked.trees) > 1:
        raise OptionError(f"this output holds one tree, and {len(asked.trees)} were picked; give --tree one number")
    return asked.trees[0]


def _figure(trees: Sequence[StyledTree], composed: Sequence[Composed]) -> Figure:
    return Figure(bind([one.pages for one in composed]), trees[0].fonts, trees[0].wording.description())
