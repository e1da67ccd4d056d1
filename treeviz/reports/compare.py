"""Two trees side by side."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from treeviz.analysis.alignment import align, row_marks
from treeviz.analysis.comparison import MOST_NUMBERED, Agreement, agreement, size
from treeviz.analysis.paths import route
from treeviz.charts.pair import TreePair
from treeviz.dataset.dataset import Dataset
from treeviz.dataset.one_row import given_row
from treeviz.dataset.parts import Divided, divided, refuse_shares
from treeviz.drawing.request import row_emphasis
from treeviz.drawing.sizing import sized_for
from treeviz.errors import ModelError, OptionError
from treeviz.exporters.formats import COMPARISONS, Format, picture
from treeviz.exporters.text.routes import route_text
from treeviz.figure.content import StyledTree
from treeviz.figure.setting import Emphasis
from treeviz.importers.opening import inputs_of, open_tree
from treeviz.learn.plan import NAMES
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.commands import Comparing
from treeviz.options.given import Options
from treeviz.options.naming import member_pair
from treeviz.options.reading import row_number
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.reports.document import Document, Picture
from treeviz.reports.report import DocumentReport
from treeviz.reports.sections.comparison import Side, comparison
from treeviz.tables.text import name_key
from treeviz.wording.catalogue import words
from treeviz.wording.nodes import language, printable
from treeviz.wording.tailoring import tailored

# Two trees take half as much again, which leaves room for the title.
PAIR_SHARE = 0.6


class Comparison(DocumentReport):
    """Prints as text. Saves its figure as a picture, the text as .txt, and both as .docx, .html, .md or .tex."""

    formats: ClassVar[Mapping[str, Format]] = COMPARISONS

    def __init__(self, document: Document, inputs: Sequence[str], pair: TreePair) -> None:
        super().__init__(document, inputs)
        self._pair, outcome = pair, pair.outcome
        self.labels = tuple(pair.labels)
        self.sizes = tuple(size(styled.tree) for styled in pair.styled_trees)
        # The id in each tree of every node at which they part.
        self.partings = list(pair.partings)
        self.scores = outcome.scores if outcome else None
        self.agreement = outcome.agreed / outcome.rows if outcome else None

    def _export(self, name: str) -> bytes:
        if not self.formats[name].paint:
            return super()._export(name)
        pair = self._pair
        trees = [sized_for(styled, name) for styled in pair.styled_trees]
        figure, folded = TreePair(trees, pair.labels, pair.partings, pair.outcome).figure()
        if folded:
            mend = f"a larger {option('width')} and {option('height')} show more"
            warn(f"the trees do not fit whole, so some nodes are folded; {mend}")
        return picture(figure, name, self._document.style)


def compare(sources: tuple[object, object], options: Options, asked: Comparing) -> Comparison:
    style = options.style
    trees = _trees(sources, options)
    row = options.tables.row
    style = _shared_style(trees, tailored(style, trees))
    names = _labels(sources, trees, asked.labels)
    parts = None if options.tables.data is None else divided(trees, options)
    dataset = parts.training if parts else None
    scored = _to_score(trees, options, parts)
    if scored is None and row is None:
        options.warn_unread()
    labelled = _labelled(trees, dataset)
    outcome = _outcome(trees, scored)._replace(is_of_test_rows=scored is not dataset) if scored else None
    relations = [dataset.relation(own) for own, has in zip(trees, labelled, strict=True) if dataset and has]
    marks = []
    if dataset and not {"training", "imported-alike"}.isdisjoint(relations):
        rows = map(dataset.rows, trees, labelled)
        marks = [row_marks(own, matched.columns, matched.count) for own, matched in zip(trees, rows, strict=True)]
    alignment = align(*trees, marks)
    styled: list[StyledTree] = []
    sides = []
    for at, own in enumerate(trees):
        cells = None if row is None else given_row(own, _own_row(row, own, trees[1 - at]), dataset)
        marked = {pair[at] for pair in alignment.partings[:MOST_NUMBERED]}
        emphasis = replace(Emphasis() if cells is None else row_emphasis(own, cells), marked=marked)
        styled.append(StyledTree(own, style, emphasis, fonts=styled[0].fonts if styled else None))
        is_training = dataset and labelled[at] and own.training and dataset.relation(own) == "training"
        way = None if cells is None else route_text(styled[at].wording, route(own, cells), cells)
        sides.append(Side(names[at], styled[at].wording, dataset.audit(own) if dataset and is_training else None, way))
    pair = TreePair(styled, names, alignment.partings, outcome)
    figure = Picture(pair.in_report, PAIR_SHARE, [(side.label, side.wording) for side in sides])
    document = comparison(sides, alignment, outcome, style, figure)
    return Comparison(document, inputs_of(options, *sources), pair)


def _trees(sources: Sequence[object], options: Options) -> tuple[Tree, Tree]:
    one, other = (
        open_tree(own, replace(options, opening=replace(options.opening, tree=member)))
        for own, member in zip(sources, member_pair(options.opening.tree), strict=True)
    )
    if outcome_of(one).answer_field != outcome_of(other).answer_field:
        raise ModelError("one tree predicts classes and the other numbers, so they cannot be compared")
    if "class_names" in options.given and one.classes != other.classes and set(one.classes) == set(other.classes):
        # A list of names is in the first tree's order.
        names = dict(zip(one.classes, one.class_names, strict=True))
        other = replace(other, class_names=tuple(names[label] for label in other.classes))
    return one, other


def _shared_style(trees: Sequence[Tree], style: Style) -> Style:
    """One language for both trees."""
    if style.own.cards == "distribution":
        raise OptionError("a comparison takes no distribution cards; render each tree")
    # A style file may ask for what only a single tree can have.
    style = replace(style, root=0, path_only=False, cards=None if style.cards == "distribution" else style.cards)
    return replace(style, lang=style.lang or (None if language(trees[0]) == language(trees[1]) else "en"))


def _labels(sources: Sequence[Any], trees: Sequence[Tree], given: Sequence[str] | None) -> list[str]:
    """The first kind of name that tells the two apart."""
    if given is not None:
        if len(given) != 2:
            raise OptionError(f"give two labels, one for each tree, with {option('labels', ...)}")
        return [printable(str(label)) for label in given]
    makers = list(map(_maker, trees))
    members = [
        f"{maker} #{own.origin.member.index}" if own.origin and own.origin.member else maker
        for maker, own in zip(makers, trees, strict=True)
    ]
    paths = [str(source) if isinstance(source, str | os.PathLike) else "" for source in sources]
    lettered = [f"{maker} ({letter})" if maker else letter for maker, letter in zip(makers, "AB", strict=True)]
    kinds = (makers, members, [Path(path).stem for path in paths], paths, lettered)
    return next(list(map(printable, names)) for names in kinds if all(names) and names[0] != names[1])


def _maker(tree: Tree) -> str:
    maker = tree.origin.library if tree.origin else ""
    if tree.training:
        maker = NAMES[tree.training.algorithm]
    return words(language(tree), "figure")["edited maker"].format(maker) if maker and tree.is_edited() else maker


def _own_row(row: Any, tree: Tree, other: Tree) -> Any:
    """The row without the cells that only the other tree knows."""
    if row is None or row_number(row) is not None:
        return row
    theirs = {name_key(one.name) for one in other.features} - {name_key(one.name) for one in tree.features}
    if hasattr(row, "items"):
        return {name: value for name, value in row.items() if name_key(str(name)) not in theirs}
    cells = [row] if isinstance(row, str) else row
    return [cell for cell in cells if name_key(re.split("[=＝]", str(cell))[0]) not in theirs]


def _to_score(trees: Sequence[Tree], options: Options, parts: Divided | None) -> Dataset | None:
    """The table `test`, or else the rows that both trees held out of `data`, or else all of that."""
    test = options.tables.test
    if test is not None and not isinstance(test, float):
        table, y = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
        return Dataset(trees, options.with_tables(data=table, y=y))
    if parts:
        return parts.to_score()
    refuse_shares(options)
    return None


def _labelled(trees: Sequence[Tree], dataset: Dataset | None) -> list[bool]:
    return [bool(dataset and outcome_of(own).is_prediction and dataset.has_target(own)) for own in trees]


def _outcome(trees: tuple[Tree, Tree], dataset: Dataset) -> Agreement:
    labelled = _labelled(trees, dataset)
    one, other = map(dataset.rows, trees, labelled)
    if one.count != other.count:
        raise ModelError(f"the trees predict different columns; name one for both with {option('target', ...)}")
    outcome = agreement(trees, (one.columns, other.columns), one.count)
    return outcome._replace(scores=(dataset.scores(trees[0]), dataset.scores(trees[1]))) if all(labelled) else outcome
