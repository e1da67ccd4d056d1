"""From a caller's source and keywords to the trees to draw, with their rows, path and style."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isclose
from numbers import Integral
from typing import TYPE_CHECKING, Any

from treeviz.api.loading import NAME_KEYWORDS, as_trees
from treeviz.api.tree import Tree
from treeviz.errors import OptionError
from treeviz.figure.content import Emphasis, StyledTree
from treeviz.model import tree as model
from treeviz.options.style import Style, make_style

if TYPE_CHECKING:
    from treeviz.dataset.rows import Rows


@dataclass(frozen=True)
class Data:
    """A table of rows to go with a tree, and how to read it."""

    table: Any
    y: Any = None
    target: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    # The tree has just been learned from this table, so its counts are these rows' already.
    is_training: bool = False

    def rows(self, tree: model.Tree, labelled: bool = True) -> "Rows":
        from treeviz.dataset.rows import read_rows

        y, target = (self.y, self.target) if labelled else (None, None)
        return read_rows(tree, self.table, y, target=target, labelled=labelled, **self.reading)


@dataclass(frozen=True)
class Request:
    # More than one only for a range of an ensemble's members. They share their fonts.
    trees: list[StyledTree]
    style: Style
    data: Data | None


def request(
    source: Any, *, data: Any = None, y: Any = None, row: Any = None, tree: Any = None, **options: Any
) -> Request:
    """Sorts the keywords into names for an imported model, options for reading `data`, and the style."""
    from treeviz.options.reading import KEYWORDS

    reading = {key: options.pop(key) for key in KEYWORDS if key in options}
    names = {key: options.pop(key) for key in NAME_KEYWORDS if key in options}
    if data is not None and not isinstance(data, Data):
        data = Data(data, y, names.pop("target", None), reading)
    style = make_style(**options)
    if style.cards == "distribution" and data is None:
        raise OptionError("distribution cards show rows, so they need the table: add --data TABLE")
    if style.path_only and row is None:
        raise OptionError("--path-only needs a row: add --row COL=VALUE")
    trees: list[StyledTree] = []
    for one in as_trees(source, tree, **names):
        trees.append(_styled(one, style, data, row, trees[0] if trees else None))
    return Request(trees, style, data)


def _styled(tree: Tree, style: Style, data: Data | None, row: Any, first: StyledTree | None) -> StyledTree:
    own, distributions = tree.model, None
    emphasis = None if row is None else row_emphasis(own, row, data)
    wants_plots = style.cards == "distribution"
    # A table that only supplies a row leaves the tree's own counts in place.
    only_for_row = row_number(row) is not None and own.nodes[0].samples is not None and not wants_plots
    rows = None
    if data and not data.is_training and not only_for_row:
        from treeviz.api.recounting import counted_with_rows

        counted, rows = counted_with_rows(own, data.rows, data.y is None)
        own = own if _same_counts(own, counted) else counted
    if data and wants_plots:
        from treeviz.analysis.distributions import Distributions

        rows = rows or data.rows(own)
        assert rows.target is not None
        distributions = Distributions(own, rows.columns, rows.target)
    return StyledTree(own, style, emphasis, distributions, first.fonts if first else None)


def row_number(row: Any) -> int | None:
    """The number in `--row 5`, counted from 1; None for a row given by its values."""
    if isinstance(row, list | tuple) and len(row) == 1:
        row = row[0]
    return int(row) if isinstance(row, Integral) or (isinstance(row, str) and row.strip().isdecimal()) else None


def row_emphasis(tree: model.Tree, row: Any, data: Data | None = None) -> Emphasis:
    """The path of a row that is given by its values, or by its number in `data`."""
    from treeviz.analysis.paths import route
    from treeviz.analysis.predictions import predict
    from treeviz.dataset.rows import read_row

    if (number := row_number(row)) is None:
        columns = read_row(tree, row).columns
    elif data is None:
        raise OptionError(f"row {number} of which table? Add --data TABLE, or give values: --row COL=VALUE")
    else:
        rows = data.rows(tree, labelled=False)
        if not 1 <= number <= rows.count:
            raise OptionError(f"there is no row {number}: the table's rows are numbered from 1 to {rows.count}")
        columns = {name: values[number - 1 : number] for name, values in rows.columns.items()}
    found, features = route(tree, columns), tree.features_by_name()
    values: dict[str, float | str | None] = {}
    for split in filter(None, (tree.nodes[node].split for node in found.fractions)):
        name, categories = split.feature, features[split.feature].categories
        code = int(columns[name][0]) if features[name].kind == "categorical" else -1
        values[name] = categories[code] if code >= 0 else found.numbers.get(name)
    answer = predict(tree, columns, 1).tolist()[0]
    if answer is None or answer != answer:
        return Emphasis(found.fractions, values)
    return Emphasis(found.fractions, values, str(answer) if tree.task == "classification" else answer)


def _same_counts(one: model.Tree, other: model.Tree) -> bool:
    """Whether counting again found just what the tree has, having learned it from these rows."""

    def numbers(node: model.Node) -> tuple[float, ...]:
        return (node.samples or 0, *(node.counts or ()), node.variance or 0)

    return one.training is not None and all(
        len(numbers(a)) == len(numbers(b))
        and all(isclose(x, y, rel_tol=1e-6, abs_tol=1e-9) for x, y in zip(numbers(a), numbers(b), strict=True))
        for a, b in zip(one.nodes, other.nodes, strict=True)
    )
