"""From the options `event` and `test` to what is measured in each group of a tree."""

from typing import TYPE_CHECKING

from treeviz.analysis.outcomes import Measure, Outcomes, Quartiles
from treeviz.errors import ModelError, OptionError, TableError, listing
from treeviz.model import stats
from treeviz.model.tree import Tree
from treeviz.options.declarations import Options
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.wording.names import DisplayNames

if TYPE_CHECKING:
    from treeviz.dataset.dataset import Dataset


def with_real_rows(tree: Tree, counted: Tree, dataset: "Dataset | None") -> Tree:
    """The tree whose counts give rates: `counted`, unless it cannot tell its rows from their weights."""
    root = counted.nodes[0]
    if stats.event_counts(counted, root) is not None if counted.classes else _has_means(counted):
        return counted
    if dataset is None:
        lacks = "cannot tell its rows from their weights" if root.counts else "has no counts or means of the target"
        raise ModelError(f"this tree {lacks}, so it has no rates to show; add {option('data', 'TABLE')}")
    return dataset.recounted(tree)


def _has_means(tree: Tree) -> bool:
    if tree.recounted:
        return True
    origin = tree.origin
    holds_others = tree.task == "score" or (origin and (origin.values or origin.criterion in ("absolute_error", "mae")))
    return tree.nodes[0].samples is not None and not holds_others


def outcomes_of(tree: Tree, style: Style, options: Options, dataset: "Dataset | None") -> Outcomes:
    """`tree` comes from `with_real_rows`. The result has it with conditions that are true of the test rows too."""
    measure, event = _measure(tree, style)
    if measure == "median" and dataset is None:
        raise OptionError(f"a tree keeps no medians, so they need the table: add {option('data', 'TABLE')}")
    quartiles: Quartiles = dataset.quartiles(tree) if dataset and measure == "median" else {}
    if options.get("test") is None:
        return Outcomes(tree, measure, event, None, (quartiles, {}))
    from treeviz.analysis.recount import true_of_both
    from treeviz.dataset.dataset import other_table

    try:
        test = other_table(tree, options, "test")
        tested = test.quartiles(tree) if measure == "median" else {}
        recounted = test.recounted(tree)
        return Outcomes(true_of_both(tree, recounted), measure, event, recounted, (quartiles, tested))
    except TableError as cause:
        raise TableError(f"in the test table: {cause}") from cause


def _measure(tree: Tree, style: Style) -> tuple[Measure, int | None]:
    event = style.event
    if not tree.classes:
        if event not in (None, "mean", "median"):
            mend = f"{option('event', 'mean')} or {option('event', 'median')}"
            raise OptionError(f"this tree predicts numbers, so it has no class {event!r}; use {mend}")
        return "median" if event == "median" else "mean", None
    if event is None:
        if tree.task == "score":
            raise OptionError(f"a booster's tree predicts no class; name one to count with {option('event', 'CLASS')}")
        return "accuracy", None
    shown = list(map(DisplayNames.of(tree, style.rename).label, tree.classes))
    for form in (str, str.casefold, lambda name: name.removesuffix(".0")):
        for names in (map(str, tree.classes), tree.shown_classes(), shown):
            if len(found := [at for at, name in enumerate(names) if form(name) == form(event)]) == 1:
                return "rate", found[0]
    raise OptionError(f"{option('event')} is {event!r}, which is not a class; the classes are {listing(shown)}")
