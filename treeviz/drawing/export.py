"""The trees of a request in each format, as bytes and as files."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from treeviz.drawing.caption import caption, heading
from treeviz.drawing.idle import for_outputs
from treeviz.drawing.request import Request, request
from treeviz.drawing.sizing import sized_for
from treeviz.errors import OptionError
from treeviz.exporters.formats import (
    STANDARD_OUTPUT,
    TREES,
    Outputs,
    extension,
    extensions,
    formats_of,
    picture,
    refuse_misleading,
    write_all,
)
from treeviz.figure.compose import Composed, compose, natural_view
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure, bind
from treeviz.figure.space import Space
from treeviz.files import PathLike
from treeviz.importers.opening import HeldTree, input_files, inputs_of, is_own_model
from treeviz.model import storage
from treeviz.notes import note, warn
from treeviz.options.declarations import Output
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import PAGED, STEPPED, Style

if TYPE_CHECKING:
    from treeviz.exporters.dot import Graph

GRAPHVIZ_FORMATS = ("pdf", "png", "svg")


class Exported(NamedTuple):
    data: bytes
    # One line on what was drawn, and whether that had to leave nodes out.
    summary: str = ""
    folded: bool = False
    # What else than a larger size would show the nodes that are left out.
    remedy: str = "a PDF with pages"

    def report(self, what: str) -> None:
        if self.folded:
            mend = f"use a larger size, {option('root', 'NODE')}, {self.remedy} or HTML"
            warn(f"{what}: {self.summary}. To see more, {mend}.")
        else:
            note(f"{what}: {self.summary}" if self.summary else what)


def request_for(source: object, options: Options, outputs: Collection[Output], where: str) -> Request:
    """The request, with a word on each option that none of these outputs has a use for."""
    return for_outputs(request(source, options), options, outputs, where)


def to_bytes(source: object, format: str | None, options: Options) -> bytes:
    ((_, name),) = formats_of(STANDARD_OUTPUT, format, TREES)
    exported = export(request_for(source, options, [TREES[name].output], f"on .{name}"), name)
    exported.report("the figure")
    return exported.data


def to_files(source: object, outputs: Outputs, format: str | None, options: Options) -> list[Path]:
    """Each of several trees gets its own file, unless the format has pages."""
    wanted = formats_of(outputs, format, TREES)
    names = dict.fromkeys(name for _, name in wanted)
    asked = request_for(source, options, [TREES[name].output for name in names], f"on {extensions(names)}")
    jobs: dict[PathLike, tuple[Request, str]] = {}
    for path, name in wanted:
        has_pages = TREES[name].output in PAGED and asked.style.engine == "native"
        if len(asked.trees) == 1 or has_pages or path == STANDARD_OUTPUT:
            jobs[path] = asked, name
            continue
        for styled in asked.trees:
            assert styled.tree.origin and styled.tree.origin.member
            numbered = Path(path).with_stem(f"{Path(path).stem}-{styled.tree.origin.member.index}")
            jobs[numbered] = asked._replace(trees=[styled]), name
    made: dict[PathLike, Exported] = {}

    def make(path: PathLike) -> bytes:
        return made.setdefault(path, export(*jobs[path])).data

    write_all({path: partial(make, path) for path in jobs}, [*inputs_of(options, source), asked.style.template])
    for path, exported in made.items():
        if path != STANDARD_OUTPUT or exported.summary:
            exported.report("the figure" if path == STANDARD_OUTPUT else f"wrote {path}")
    return list(map(Path, made))


def save(tree: HeldTree, path: PathLike) -> None:
    """A model may have any name that promises no other format, and may replace the model that it was opened from."""
    if (name := extension(path)) in TREES and name not in ("json", "txt"):
        to_files(tree, path, None, Options.of())
        return
    refuse_misleading(path, "a tree is saved as JSON or drawn as a figure", "json")
    write_all(
        {path: partial(storage.encode, tree.model)}, [own for own in input_files([tree]) if not is_own_model(own)]
    )


def export(asked: Request, name: str, space: Space | None = None) -> Exported:
    """The bytes of one format. `space` is for a picture whose style names no size."""
    output = TREES[name].output
    if TREES[name].paint:
        return _picture(asked, name, space) if asked.style.engine == "native" else _through_graphviz(asked.only(), name)
    styled = asked.only()
    if output == "model":
        return Exported(storage.encode(styled.tree))
    if output == "text":
        from treeviz.exporters.text.indented import indented

        return Exported(f"{indented(styled.wording)}\n".encode())
    if output == "explorer":
        from treeviz.drawing.exploring import explorer

        return Exported(explorer(styled, asked.dataset).encode())
    from treeviz.exporters import dot

    return Exported(dot.to_graphviz(_graph(styled)).source.encode())


def graph(source: object, options: Options) -> "Graph":
    """The tree for Graphviz to place, with every node."""
    return _graph(request_for(source, options, ["dot"], "on DOT").only())


def bound(trees: Sequence[StyledTree], composed: Iterable[Composed]) -> Figure:
    return Figure(bind([one.pages for one in composed]), trees[0].fonts, trees[0].wording.description())


def _picture(asked: Request, name: str, space: Space | None) -> Exported:
    has_pages = TREES[name].output in PAGED
    trees = [sized_for(styled, name) for styled in (asked.trees if has_pages else [asked.only()])]
    is_paged = asked.style.pages and (has_pages or (asked.style.steps and TREES[name].output in STEPPED))
    composed = [compose(styled, is_paged, space) for styled in trees]
    figure = bound(trees, composed)
    summary = f"{len(trees)} trees on {len(figure.pages)} pages" if composed[1:] else composed[0].summary
    if TREES[name].has_caption:
        figure = replace(figure, description=caption(trees[0].wording))
    elif TREES[name].output == "slides" and asked.style.template:
        figure = replace(figure, description=heading(trees[0].wording))
    exported = Exported(picture(figure, name, asked.style), summary, any(one.folded for one in composed))
    return exported._replace(remedy=_remedy(asked.style)) if has_pages else exported


def _remedy(style: Style) -> str:
    """For a format that has pages, and folds all the same."""
    if not style.pages:
        return f"no {option('pages', False)}"
    is_fixed = style.layout in ("down", "right") or style.cards or style.leaves != "auto"
    return option("layout", "outline") if is_fixed else f"fewer {option('stats')}"


def _through_graphviz(styled: StyledTree, name: str) -> Exported:
    from treeviz.exporters import engine

    style = styled.style
    if name not in GRAPHVIZ_FORMATS:
        mend = f"leave out {option('engine', 'graphviz')}"
        raise OptionError(f"Graphviz paints only {extensions(GRAPHVIZ_FORMATS)} here; for .{name}, {mend}")
    if style.width or style.height or style.page or style.orientation:
        mend = f"leave out the size, or {option('engine', 'graphviz')}"
        raise OptionError(f"Graphviz can only shrink a tree to a size; {mend}")
    if styled.distributions or style.layout == "outline":
        mend = f"leave out {option('engine', 'graphviz')}"
        raise OptionError(f"Graphviz draws neither outlines nor distribution cards; {mend}")
    view, is_folded = natural_view(styled)
    hidden, total = styled.views.hidden_in(view), styled.views.sizes[style.root]
    summary = f"{total:,} nodes{f', {hidden:,} of them folded' if hidden else ''}, placed by Graphviz"
    return Exported(engine.render(styled, view, name), summary, is_folded)


def _graph(styled: StyledTree) -> "Graph":
    from treeviz.exporters.dot import Writer

    return Writer(styled).graph(styled.views.view(styled.scope._replace(joins=styled.style.merge)))
