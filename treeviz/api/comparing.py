"""Two trees side by side."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from treeviz.analysis.comparison import Outcome, agreement, align, size
from treeviz.analysis.paths import route
from treeviz.analysis.predictions import Predictions
from treeviz.analysis.scores import Scores, class_scores, number_scores
from treeviz.api.examining import Source
from treeviz.api.loading import Members, as_tree
from treeviz.api.outputs import PICTURES, picture
from treeviz.api.reports import TEXTS, Written, sort_options
from treeviz.api.subjects import Data, row_emphasis, row_number
from treeviz.charts.pair import MOST_NUMBERED, TreePair
from treeviz.dataset.rows import Rows, read_row
from treeviz.errors import ModelError, OptionError
from treeviz.exporters.text.routes import route_text
from treeviz.figure.colours import class_colours
from treeviz.figure.content import Emphasis, StyledTree
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.learn.plan import NAMES
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.style import Style
from treeviz.reports.document import Document, Picture
from treeviz.reports.sections.comparison import Side, comparison
from treeviz.tables.text import name_key
from treeviz.wording.nodes import language, printable


class Comparison(Written):
    """Prints as text. Saves the figure as .pdf, .png or .svg, the text as .md, .tex or .txt, and both as .html."""

    formats: ClassVar[tuple[str, ...]] = (*PICTURES, *TEXTS)

    def __init__(self, document: Document, inputs: Sequence[object], pair: TreePair) -> None:
        super().__init__(document, inputs)
        self._pair, outcome = pair, pair.outcome
        self.labels, self.sizes = tuple(pair.labels), tuple(size(styled.tree) for styled in pair.styled_trees)
        # The id in each tree of every node at which they part.
        self.partings = list(pair.partings)
        self.scores = outcome.scores if outcome else None
        self.agreement = outcome.agreed / outcome.rows if outcome else None

    def _export(self, kind: str) -> bytes:
        if kind not in PICTURES:
            return super()._export(kind)
        figure, folded = self._pair.figure()
        if folded:
            warn("the trees do not fit whole, so some nodes are folded; a larger --width and --height show more")
        return picture(figure, kind, self._document.style.dpi)


@dataclass(frozen=True)
class _Opened(Data):
    """A table that has been read already, so that standard input serves both trees."""

    table: Source

    def rows(self, tree: Tree, labelled: bool = True) -> Rows:
        return self.table.rows(tree, labelled)


def compare(
    first: Any,
    second: Any,
    data: Any = None,
    row: Any = None,
    *,
    y: Any = None,
    target: str | None = None,
    labels: Sequence[str] | None = None,
    tree: Members = None,
    **options: Any,
) -> Comparison:
    """Compare two trees: their size, the nodes where they part and, on a table, why, and how well each does.

    Args:
        first: A tree, a model's path or a fitted estimator.
        second: Another.
        data: Rows on which to measure accuracy and agreement. The cards keep each tree's own counts.
        row: A row to trace in both: a mapping, "COL=VALUE" strings, or its number in `data`, from 1.
        y: The true values, if the table does not hold them.
        target: The column that holds them; by default the trees' own.
        labels: What to call the two; by default their algorithms, or else their files.
        tree: The member of each ensemble: one number for both, or one for each.
        **options: The style options of `render`, and how to read the table.
    """
    given = sort_options(options)
    trees = _trees((first, second), tree, given.names)
    style, names = _shared_style(trees, given.style), _labels((first, second), trees, labels)
    source = None if data is None else Source(Data(data, y, target, given.reading), trees)
    read = [source.rows(own, own.task != "score" and source.has_target(own)) for own in trees] if source else []
    outcome, alignment = _outcome(trees, read) if read else None, align(*trees)
    styled_trees: list[StyledTree] = []
    sides = []
    for at, own in enumerate(trees):
        own_row, table = _own_row(row, own, trees[1 - at]), _Opened(source) if source else None
        marked = {pair[at] for pair in alignment.partings[:MOST_NUMBERED]}
        emphasis = replace(Emphasis() if row is None else row_emphasis(own, own_row, table), marked=marked)
        styled_trees.append(StyledTree(own, style, emphasis, fonts=styled_trees[0].fonts if styled_trees else None))
        audit = source.audit(own) if source and own.training and read[at].target is not None else None
        audit = audit if audit and audit.standing == "training" else None
        sides.append(Side(names[at], styled_trees[at].wording, audit, _route(styled_trees[at], own_row, table)))
    pair = TreePair(styled_trees, names, alignment.partings, outcome)
    figure = Picture(lambda width, height: pair.figure(Space(width, 1.5 * height, COLUMN_MARGIN))[0])
    return Comparison(comparison(sides, alignment, outcome, style, figure), [first, second, data, *given.inputs], pair)


def _trees(sources: Sequence[Any], members: Members, names: dict[str, Any]) -> tuple[Tree, Tree]:
    picked = members.split(",") if isinstance(members, str) else members if isinstance(members, Sequence) else [members]
    if len(picked) not in (1, 2):
        raise OptionError("--tree takes one member for both models, or one for each, as in 0,1")
    one, other = (
        as_tree(own, member, **names).model for own, member in zip(sources, (picked[0], picked[-1]), strict=True)
    )
    if (one.task == "classification") != (other.task == "classification"):
        raise ModelError("one tree predicts classes and the other numbers, so they cannot be compared")
    return one, other


def _shared_style(trees: Sequence[Tree], style: Style) -> Style:
    """One language for both trees, and one colour for each class of either."""
    if style.cards == "distribution" or style.root or style.path_only or style.engine != "native":
        raise OptionError("a comparison takes neither distribution cards, root, path_only nor engine; render each tree")
    one, other = ({str(label) for label in own.classes} for own in trees)
    colours = style.colors if one == other else class_colours(list(one | other), style.theme, {}) | style.colors
    return replace(
        style, colors=colours, lang=style.lang or (None if language(trees[0]) == language(trees[1]) else "en")
    )


def _labels(sources: Sequence[Any], trees: Sequence[Tree], given: Sequence[str] | None) -> list[str]:
    """The first kind of name that tells the two apart."""
    if given is not None:
        if isinstance(given, str) or len(given) != 2:
            raise OptionError("give two labels, one for each tree: --label ID3 --label C4.5")
        return [printable(str(label)) for label in given]
    makers = [
        NAMES[own.training.algorithm] if own.training else own.origin.library if own.origin else "" for own in trees
    ]
    members = [
        f"{maker} #{own.origin.member.index}" if own.origin and own.origin.member else maker
        for maker, own in zip(makers, trees, strict=True)
    ]
    paths = [str(source) if isinstance(source, str | os.PathLike) else "" for source in sources]
    lettered = [f"{maker} ({letter})" if maker else letter for maker, letter in zip(makers, "AB", strict=True)]
    kinds = (makers, members, [Path(path).stem for path in paths], paths, lettered)
    return next(list(map(printable, names)) for names in kinds if all(names) and names[0] != names[1])


def _own_row(row: Any, tree: Tree, other: Tree) -> Any:
    """The row without the cells that only the other tree knows."""
    if row is None or row_number(row) is not None:
        return row
    theirs = {name_key(one.name) for one in other.features} - {name_key(one.name) for one in tree.features}
    if hasattr(row, "items"):
        return {name: value for name, value in row.items() if name_key(str(name)) not in theirs}
    cells = [row] if isinstance(row, str) else row
    return [cell for cell in cells if name_key(re.split("[=＝]", str(cell))[0]) not in theirs]


def _route(styled: StyledTree, row: Any, table: Data | None) -> str | None:
    if row is None:
        return None
    if table and (number := row_number(row)):
        columns = {name: own[number - 1 : number] for name, own in table.rows(styled.tree, False).columns.items()}
    else:
        columns = dict(read_row(styled.tree, row).columns)
    return route_text(styled.wording, route(styled.tree, columns), columns)


def _outcome(trees: tuple[Tree, Tree], read: Sequence[Rows]) -> Outcome:
    one, other = read
    if one.count != other.count:
        raise ModelError("the trees predict different columns; name one for both with --target")
    outcome = agreement(trees, (one.columns, other.columns), one.count)
    if one.target is None or other.target is None:
        return outcome
    return outcome._replace(scores=(_scores(trees[0], one), _scores(trees[1], other)))


def _scores(tree: Tree, rows: Rows) -> Scores:
    assert rows.target is not None
    found = Predictions(tree, rows.columns, rows.count)
    return (
        class_scores(rows.target, found.positions(), rows.classes)
        if rows.classes
        else number_scores(rows.target, found.values())
    )
