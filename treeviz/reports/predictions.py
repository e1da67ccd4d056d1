"""What `predict` gives: each row's answer as an array or as CSV, or one row's answer in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.ensembles import EnsemblePredictions, ensemble_predictions
from treeviz.analysis.measures import Sample, Survival
from treeviz.analysis.paths import route
from treeviz.analysis.predictions import Predictions
from treeviz.dataset.dataset import Dataset, predictions_of, stand_in
from treeviz.dataset.one_row import read_row
from treeviz.dataset.parts import part_of_each_row
from treeviz.drawing.measuring import time_within
from treeviz.errors import OptionError, TableError
from treeviz.exporters.formats import STANDARD_OUTPUT, extension, refuse_misleading, write_all
from treeviz.exporters.text.predictions import Carried, predictions_csv
from treeviz.files import PathLike
from treeviz.importers.opening import HeldTree, inputs_of, open_tree, open_whole
from treeviz.learn.holding_out import PARTS
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.commands import Predicting
from treeviz.options.declarations import fields
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.names import Names
from treeviz.tables.raw import text_of
from treeviz.wording.names import printable
from treeviz.wording.nodes import Wording
from treeviz.wording.tailoring import tailored


def open_answering(source: object, options: Options) -> Tree | Ensemble:
    """The whole model, or the member that `tree` picks. A file that holds only a member says so."""
    if isinstance(source, Ensemble):
        return source
    model = open_whole(source, options)
    member = model.origin.member if model.origin else None
    if member and member.count > 1 and options.opening.tree is None and not isinstance(source, HeldTree):
        warn(f"this is only tree {member.index} of a model's {member.count:,}, so these are not the model's answers")
    return model


def whose_answers(model: Tree | Ensemble, wording: Wording) -> str | None:
    """That they are a whole ensemble's, or one member's."""
    if isinstance(model, Tree):
        return wording.member()
    name = printable(model.origin.model or model.origin.library)
    return (
        wording.phrases("scores")["all members"].format(model=name, count=model.members) if model.members > 1 else None
    )


def opened(source: PathLike, options: Options) -> HeldTree | Ensemble:
    """The tree or the whole ensemble in a file, to be scored and charted without being read twice."""
    model = open_answering(source, options)
    return model if isinstance(model, Ensemble) else HeldTree(model, [source])


def of_one_tree(source: HeldTree, options: Options) -> Predictions:
    # A booster that lost its category names takes them from the table, or refuses it.
    tree = open_tree(source, options)
    return Dataset([tree], options).predictions(tree)


def parts(source: HeldTree, options: Options) -> NDArray[Any]:
    tree = open_tree(source, options)
    found = part_of_each_row(tree, Dataset([tree], options))
    if found is None:
        raise TableError("the tree held no whole rows out of this table; give the table that it was learned from")
    return np.array([*PARTS, None], dtype=object).take(found)


def predict(source: object, options: Options, proba: bool) -> NDArray[Any]:
    model = open_answering(source, options)
    found = Dataset([model], options).predictions(model)
    if options.style.at is not None and not proba:
        survival = _of_leaves(model, options.style.at)["survival"]
        assert isinstance(found, Predictions)
        return np.asarray(np.append(survival, np.nan)[found.leaves()])
    if proba:
        return found.proba()
    if isinstance(model, Ensemble) and model.stand_in.decoded:
        return np.array([*model.stand_in.labels(), None], dtype=object).take(found.row_answers())
    return found.labels()


def _survival(model: Tree | Ensemble, at: float | None) -> Survival | None:
    """What the leaves' curves say, if the model is one tree that has them."""
    if isinstance(model, Tree) and outcome_of(model).usual_measure == "survival":
        return Survival(Sample(model), None, time_within(model, at))
    if at is not None:
        raise OptionError(f"{option('at')} reads a time off the curves of one survival tree, and this model has none")
    return None


def _of_leaves(model: Tree | Ensemble, at: float | None) -> dict[str, NDArray[Any]]:
    """Each leaf's median time, and its survival `at` a time. What is not known is NaN."""
    medians = _survival(model, at)
    columns = {}
    for measure in filter(None, (medians, medians and medians.second)):
        found = (None if node.split else measure.training([node.id]) for node in measure.tree.nodes)
        values = np.array([own.value if own else np.nan for own in found])
        columns[measure.columns[1]] = np.where(np.isinf(values), np.nan, values)
    return columns


def write_predictions(source: object, output: PathLike, options: Options, asked: Predicting) -> None:
    has_table = options.tables.data is not None
    format = asked.format
    if has_table == (asked.row is not None):
        raise OptionError(f"give either a TABLE or {option('row', 'COL=VALUE')}, once for each cell")
    if has_table and format == "text":
        raise OptionError(f"{option('format', 'text')} tells the route of one row; give {option('row', 'COL=VALUE')}")
    if not has_table and asked.keep:
        raise OptionError(f"{option('keep')} repeats a column of a table, and cannot be used with {option('row')}")
    options.warn_unused(["frequency"], "on predictions, where each row gets one answer")
    refuse_misleading(output, "predictions are written as CSV", "csv", also=["json"])
    is_csv = has_table or (format or extension(output)) == "csv"
    if is_csv:
        options.warn_unused(fields(Style, "wording"), "on CSV")

    def made() -> bytes:
        model = open_answering(source, options)
        text = _csv(model, options, asked.keep, output == STANDARD_OUTPUT) if is_csv else _in_words(model, options)
        # Without the mark, Excel reads UTF-8 in the local code page.
        return text.encode("utf-8-sig" if is_csv and output != STANDARD_OUTPUT and not text.isascii() else "utf-8")

    write_all({output: made}, inputs_of(options, source))


def _csv(model: Tree | Ensemble, options: Options, keep: Sequence[str], is_piped: bool) -> str:
    tree = stand_in(model)
    carried = []
    if options.tables.row is not None:
        found = predictions_of(model, read_row(tree, options.tables.row, options.reading), 1)
    else:
        dataset = Dataset([model], options, keep)
        found = dataset.predictions(model)
        names = Names(dataset.raw.names, dataset.raw.source)
        for name in keep:
            raw = dataset.raw.columns[names.require(name, f" (in {option('keep')})")].as_cells()
            carried.append(Carried(raw.name, raw.values, [text_of(cell) for cell in raw.cells or ()]))
        if (parts := part_of_each_row(tree, dataset)) is not None:
            carried.append(Carried("part", parts, PARTS))
    if outcome_of(tree).has_answers and (unanswered := found.unanswered()):
        warn(
            f"no prediction for {unanswered:,} of the rows: the model has no way for a missing or invalid value in them"
        )
    if not outcome_of(tree).is_prediction:
        note("a score is this tree's part of its booster's sum, not a prediction of the target")
    return predictions_csv(found, carried, is_piped, _of_leaves(model, options.style.at))


def _in_words(model: Tree | Ensemble, options: Options) -> str:
    from treeviz.exporters.text.routes import route_text

    tree = stand_in(model)
    cells = read_row(tree, options.tables.row, options.reading)
    style = tailored(options.style, [tree])
    survival = _survival(model, style.at)
    if isinstance(model, Ensemble):
        return "".join(f"{line}\n" for line in _answer(ensemble_predictions(model, cells, 1), Wording(tree, style)))
    way = route(tree, cells)
    return route_text(Wording(tree, style, way.numbers, survival), way, cells) + "\n"


def _answer(found: EnsemblePredictions, wording: Wording) -> Iterator[str]:
    """A row takes a route through every member, so only where they all lead is told."""
    from treeviz.exporters.text.routes import answer_lines

    yield from [wording.phrases("text")["no answer"]] if found.unanswered() else answer_lines(wording, found)
    yield from filter(None, [whose_answers(found.ensemble, wording)])
    note(f"{option('tree', 0)} shows the row's route through one tree")
