"""From a tree, a table and the options to what the regions chart draws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.analysis.regions import Held, Regions, by_importance, misplacement, regions, truest_pair, usual_value
from treeviz.dataset.dataset import Dataset
from treeviz.dataset.features import check_codes, feature_columns
from treeviz.dataset.notations import with_notations
from treeviz.errors import ModelError, OptionError, TableError
from treeviz.model.segments import Floats, Ints
from treeviz.model.tree import Feature, Label, Tree
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.names import Names
from treeviz.tables.table import Column

# More markers would hide the regions, and more categories could not be named along an axis.
MOST_ROWS, MOST_CATEGORIES = 2000, 24


class RegionRows(NamedTuple):
    tree: Tree
    axes: Sequence[Column]
    held: Held
    regions: Regions
    # The rows to draw, in the order that they are drawn.
    drawn: Ints
    # Each row's number, or its position in `classes`. None where the table has no target that the tree predicts.
    truth: Floats | None
    classes: tuple[Label, ...]
    # How many of the drawn rows the tree answers otherwise than the region that they lie in.
    misplaced: int


def region_rows(tree: Tree, dataset: Dataset, options: Options, named_axes: Sequence[str]) -> RegionRows:
    outcome = outcome_of(tree)
    labelled = outcome.is_prediction and dataset.has_target(tree)
    rows = dataset.rows(tree, labelled)
    typer = ColumnTyper(rows.table, dataset.reading)
    check_codes(tree, rows.columns)
    named = tree.target or (rows.target_name if options.tables.y is None else None)
    tree = replace(with_notations(tree, rows, typer), target=named)
    held = {feature.name: usual_value(feature, rows.columns[feature.name]) for feature in tree.tested_features()}
    drawn = np.random.default_rng(options.learning.seed).permutation(rows.count)[:MOST_ROWS]

    def read(features: Sequence[Feature]) -> Sequence[Column]:
        return feature_columns(replace(tree, features=tuple(features)), rows.columns, rows.places, typer)

    if named_axes:
        asked = _asked(tree, named_axes)
        axes = read(asked)
        _check_axes(asked, axes)
    else:
        # An axis gives away a column's values, so one that the tree does not test has to be asked for.
        ranked = read(by_importance(tree))
        usable = [column for column in ranked if not _obstacle(column)]
        if not usable:
            why = _obstacle(ranked[0]) if ranked else "the tree is a single leaf"
            raise ModelError(f"no tested feature makes an axis: {why}; name one with {option('feature', ...)}")
        order = [feature.name for feature in tree.features]
        pair = truest_pair(tree, usable, held, rows.columns, drawn)
        # Categories go up the side, where their names have room.
        axes = sorted(pair, key=lambda column: (len(column.categories), order.index(column.name)))
    misplaced = int(np.count_nonzero(misplacement(tree, axes, held, rows.columns, drawn)))
    # An event with its time or its exposure is no one number to shade a row by.
    truth = rows.truth.astype(float) if labelled and not outcome.target.paired_with else None
    return RegionRows(tree, axes, held, regions(tree, axes, held), drawn, truth, rows.classes, misplaced)


def _asked(tree: Tree, given: Sequence[str]) -> list[Feature]:
    names = Names([feature.name for feature in tree.features], "the tree")
    places = [names.require(name, f" (in {option('feature')})") for name in given]
    if len(places) > 2 or len(set(places)) < len(places):
        raise OptionError(f"the regions chart takes one {option('feature')} or two different ones, across and then up")
    return [tree.features[at] for at in places]


def _check_axes(asked: Sequence[Feature], axes: Sequence[Column]) -> None:
    found = {column.name: column for column in axes}
    for feature in asked:
        if feature.name not in found:
            raise TableError(f"the table has no column {feature.name!r} to draw the rows by")
        if why := _obstacle(found[feature.name]):
            raise OptionError(f"{why}; pick another with {option('feature', ...)}")


def _obstacle(column: Column) -> str | None:
    if len(column.categories) > MOST_CATEGORIES:
        return f"{column.name!r} has {len(column.categories):,} categories, and an axis holds {MOST_CATEGORIES}"
    return f"{column.name!r} has no values in the table" if column.absent().all() else None
