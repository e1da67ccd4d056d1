"""The table of all the groups: the leaf table's own columns, with what each is sorted by."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from treeviz.analysis.measures import Measure
from treeviz.analysis.rules import Rule, rule_of
from treeviz.exporters.text.leaves import LeafColumn, usual_statistics, worded_leaves
from treeviz.figure.colours import ordered_classes
from treeviz.figure.content import StyledTree
from treeviz.outcomes.statistics import STATISTICS
from treeviz.wording.nodes import Wording

# What a row is sorted by in one column. A row without one comes last.
Figure = float | None


class GroupColumn(Struct, omit_defaults=True):
    heading: str
    cells: Sequence[str]
    key: str
    is_text: bool = False
    # Each row's place by its exact figure, from 1 for the lowest; 0 for none. Empty where the texts are sorted.
    ranks: list[int] = []


class GroupTable(Struct):
    nodes: list[int]
    sizes: list[float | None]
    # The headings of the node's number and its rule, which the page puts together from the node's path.
    head: list[str]
    columns: list[GroupColumn]
    notes: Sequence[str]
    # The column that it is sorted by at first; -1 for the tree's own order.
    sorted_by: int


def group_table(styled: StyledTree, ends: Sequence[int]) -> GroupTable:
    """`ends` are the leaves, and the folds that do not open."""
    tree = styled.tree
    style = styled.style
    shown = usual_statistics(styled.wording) if style.stats is None else style.stats
    # A reader sorts by shares, so they stand beside the counts.
    wording = Wording(tree, replace(style, stats=shown, percentages=True), None, styled.measure)
    if style.sort:
        ends = sorted(ends, key=lambda at: styled.groups.sort_key([at]))
    # Whole rules would make the file grow with the square of the depth.
    rules = [rule_of(tree, replace(tree.nodes[at], split=None), ()) for at in ends]
    worded = worded_leaves(wording, rules)
    columns = [
        GroupColumn(own.heading, own.cells, own.key, own.align == "l", _ranks(figures))
        for own, figures in zip(worded.figures, _figures(wording, rules, worded.figures), strict=True)
    ]
    notes = list(worded.notes)
    if any(tree.nodes[at].split for at in ends):
        notes.insert(0, wording.phrases("explorer")["folded_groups"])
    sizes = [tree.nodes[at].samples for at in ends]
    head = [worded.node.heading, worded.rule.heading]
    return GroupTable(list(ends), sizes, head, columns, notes, _first_sorted(styled, columns))


def _first_sorted(styled: StyledTree, columns: Sequence[GroupColumn]) -> int:
    """A risk tree starts with its riskiest group."""
    if not styled.risk:
        return -1
    # The answers are themselves the rates, means or risks, unless they are classes.
    key = "" if styled.risk.event is None else styled.risk.statistic
    return next((at for at, own in enumerate(columns) if own.key == key and own.ranks), -1)


def _figures(wording: Wording, rules: Sequence[Rule], columns: Sequence[LeafColumn]) -> Iterator[list[Figure]]:
    """For each column, what each of its rows is sorted by."""
    classes = iter(ordered_classes(wording.tree.classes))
    nodes = [rule.node for rule in rules]
    for column in columns:
        if not column.key:
            yield [] if column.align == "l" else list(map(wording.outcome.answer, nodes))
        elif column.key == "counts":
            at = next(classes)
            yield [node.counts[at] / node.total if node.counts and node.total else None for node in nodes]
        else:
            yield [_figure(wording, rule, column.key) for rule in rules]


def _figure(wording: Wording, rule: Rule, key: str) -> Figure:
    statistic = STATISTICS[key]
    measure = wording.measured.measure if wording.measured else None
    if measure and (key == measure.statistic or statistic.subject in ("measure", "test")):
        return _measured(measure, rule.members, key)
    value = statistic.value(wording.outcome, rule.node) if statistic.value else None
    return value / (rule.node.total or 1.0) if value and statistic.form == "part" else value


def _measured(measure: Measure, members: Sequence[int], key: str) -> Figure:
    """An interval is sorted by its low end, which puts first the groups that are surely high."""
    statistic = STATISTICS[key]
    name = statistic.twin or key
    if measure.second and name.startswith("survival"):
        measure = measure.second
    estimate = measure.tested(members) if statistic.subject == "test" else measure.training(members)
    if estimate is None:
        return None
    if measure.has_events_apart and key in ("events", "test_events"):
        return estimate.events
    if name.endswith(("interval", "quartiles")):
        return estimate.low
    return estimate.samples if name == "samples" else estimate.value


def _ranks(figures: Sequence[Figure]) -> list[int]:
    known = sorted({figure for figure in figures if figure is not None})
    places: dict[Figure, int] = {figure: place for place, figure in enumerate(known, 1)}
    return [places.get(figure, 0) for figure in figures]
