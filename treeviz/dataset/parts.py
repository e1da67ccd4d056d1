"""A table from which `fit` held rows out, divided again as it was then."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.dataset.dataset import Dataset, stand_in
from treeviz.errors import OptionError, TableError
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.holding_out import PARTS, Part, parts_of
from treeviz.model.ensemble import Ensemble
from treeviz.model.segments import Ints
from treeviz.model.training import HeldOutShares
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.given import Options
from treeviz.options.spelling import option


class Divided(NamedTuple):
    # The training rows, or else all of a table that was not divided. Predictions are always for the whole table.
    training: Dataset
    # The call's options, with the held-out rows as `test` and `validation` unless other tables were given.
    options: Options
    # The rows that `fit` held out for testing.
    test: Dataset | None = None

    def to_score(self) -> Dataset:
        """The rows on which to judge the tree: its test rows, if the table has some."""
        if self.test:
            note("using only the test rows, which were held out when the tree was learned")
        return self.test or self.training


def divided(models: Sequence[Tree | Ensemble], options: Options) -> Divided:
    """The call's table `data`, in the parts that these trees were learned with."""
    dataset = Dataset(models, options)
    trees = list(map(stand_in, models))
    found = [held_out_parts(tree, dataset) for tree in trees]
    if any(found) and len({_drawn(tree) for tree in trees}) > 1:
        note("the trees did not hold out the same rows, so all the rows are used")
        found = [{}]
    if not found[0]:
        refuse_shares(options)
        return Divided(dataset, options)
    parts = {part: dataset.at(trees[0], rows) for part, rows in found[0].items()}
    shares = _drawn(trees[0])
    for part in ("test", "validation"):
        given = getattr(options.tables, part)
        if isinstance(given, float) and given != getattr(shares, part):
            held = f"{getattr(shares, part):g} of its rows" if part in parts else "no such rows"
            raise OptionError(f"{option(part, given)} does not match the tree, which held out {held}; leave it out")
        if part in parts and (given is None or isinstance(given, float)):
            options = options.with_tables(**{part: parts[part]})
    return Divided(parts["training"], options, parts.get("test"))


def held_out_parts(tree: Tree, dataset: Dataset) -> dict[Part, Ints]:
    """Positions among the rows that have a target. Empty unless this is the table that the tree held rows out of."""
    shares = _drawn(tree)
    if not shares or not dataset.has_target(tree):
        return {}
    try:
        examples = dataset.examples(tree)
    except TableError:  # the table is another one, and whoever uses it says what is wrong with it
        return {}
    return parts_of(examples, shares) if fingerprint(examples) == shares.fingerprint else {}


def part_of_each_row(tree: Tree, dataset: Dataset) -> NDArray[np.intp] | None:
    """For each row of the table, its part's position in `PARTS`, or -1 if it has no target.

    None if the tree held no rows out of this table, or if rows stand for several cases, which are drawn one by one.
    """
    parts = held_out_parts(tree, dataset)
    if not parts or (tree.training and tree.training.frequency):
        return None
    kept = dataset.rows(tree).kept
    found = np.full(dataset.raw.rows, -1)
    for part, rows in parts.items():
        found[rows if kept is None else kept[rows]] = PARTS.index(part)
    return found


def refuse_shares(options: Options) -> None:
    """For a call that has no table that its tree held rows out of."""
    for part in ("test", "validation"):
        if isinstance(share := getattr(options.tables, part), float):
            raise OptionError(
                f"{option(part, share)} holds rows out when a tree is learned, so give it to fit; "
                f"afterwards, {option('data', 'TABLE')} with the same table finds those rows again"
            )


def _drawn(tree: Tree) -> HeldOutShares | None:
    return tree.training.held_out if tree.training else None
