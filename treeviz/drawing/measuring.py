"""From the options `event` and `test` to what is measured in each group of a tree."""

from typing import TYPE_CHECKING

from treeviz.analysis.measures import MEASURES, Measure, Rate, Sample, Survival
from treeviz.dataset.events import event_position
from treeviz.errors import ModelError, OptionError
from treeviz.model.tree import Tree
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of

if TYPE_CHECKING:
    from treeviz.dataset.dataset import Dataset


def measure_of(tree: Tree, counted: Tree, style: Style, options: Options, dataset: "Dataset | None") -> Measure:
    """`counted` is the tree as it would be drawn. The measure's own `tree` is the one to draw with it."""
    kind = _kind(counted, style.event)
    if not kind.can_be_read_from(counted):
        if dataset is None:
            has_weights = counted.nodes[0].counts
            lacks = "cannot tell its rows from their weights" if has_weights else "has no counts or means of the target"
            raise ModelError(f"this tree {lacks}, so it has no rates to show; add {option('data', 'TABLE')}")
        counted = dataset.recounted(tree)
    training, test = Sample(counted), None
    if kind.needs_quartiles and not counted.nodes[0].quartiles:
        if dataset is None:
            raise OptionError(f"this tree keeps no medians, so they need the table: add {option('data', 'TABLE')}")
        training = Sample(counted, dataset.quartiles(counted))
    if options.tables.test is not None:
        from treeviz.analysis.arrivals import true_of_both

        test = _test_sample(counted, kind, options)
        training = training._replace(tree=true_of_both(counted, test.tree))
    if kind is Survival:
        return Survival(training, test, time_within(counted, style.at))
    return Rate(training, test, event_position(counted, style)) if kind is Rate else kind(training, test)


def time_within(tree: Tree, at: float | None) -> float | None:
    """The option `at`, once it is known to be a time that the tree's curves reach."""
    root = tree.nodes[0].survival
    if at is not None and (root is None or root.end is None):
        raise OptionError(f"this tree has no curves to read {option('at')} from; add {option('data', 'TABLE')}")
    if at is not None and root and at > (root.end or 0.0):
        raise OptionError(
            f"{option('at')} is {at:g}, and no row was followed beyond {root.end:g}; give a time up to that"
        )
    return at


def _test_sample(tree: Tree, kind: type[Measure], options: Options) -> Sample:
    from treeviz.dataset.dataset import in_table, other_table

    with in_table("test"):
        test = other_table(tree, options, options.tables.test)
        return Sample(test.recounted(tree), test.quartiles(tree) if kind.needs_quartiles else None)


def _kind(tree: Tree, event: str | None) -> type[Measure]:
    offered = outcome_of(tree).measures
    if event is None and offered[0] == "rate":
        raise OptionError(f"a booster's tree predicts no class; name one to count with {option('event', 'CLASS')}")
    if event is None:
        return MEASURES[offered[0]]
    if "rate" in offered:
        return Rate
    named = {MEASURES[name].asked_as or name: MEASURES[name] for name in offered}
    if event in named:
        return named[event]
    mend = " or ".join(option("event", name) for name in named)
    raise OptionError(f"this tree predicts numbers, so it has no class {event!r}; use {mend}")
