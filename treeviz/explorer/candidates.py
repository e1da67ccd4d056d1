"""A node's candidate splits, as the table that the panel shows."""

from collections.abc import Sequence
from functools import partial
from math import isclose
from typing import TYPE_CHECKING

from msgspec import Struct

from treeviz.model.splits import Threshold
from treeviz.model.tree import Node, Tree
from treeviz.wording import catalogue, numbers
from treeviz.wording.nodes import Wording

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked

MOST_ROWS = 8
# Among fewer rows, the thresholds of the columns that lost would together all but spell out one row.
FEWEST_ROWS = 10
NO_BREAK = "\u00a0"
MARKS = {None: "", "below-average": f"{NO_BREAK}*", "deduction": f"{NO_BREAK}†"}


class CandidateTable(Struct):
    head: list[str]
    rows: list[list[str]]
    # The row of the node's own test; -1 if there is none.
    chosen: int
    # The row of a test that does better than the node's own; -1 if none does.
    best: int
    notes: list[str]


def candidate_table(wording: Wording, node: Node, ranked: Sequence["Ranked"]) -> CandidateTable:
    """The best few, and the node's own test wherever it ranks."""
    words = catalogue.words(wording.lang, "explorer")
    digits = wording.style.digits
    shown = [one for rank, one in enumerate(ranked) if rank < MOST_ROWS or one.won]
    columns = _columns(wording, shown)
    write = partial(numbers.score, in_units=catalogue.has_units(shown[0].measure))
    rows = [
        [_test(wording, node, one, words) + MARKS[one.barred], *(write(value, digits) for value in values)]
        for one, *values in zip(shown, *columns.values(), strict=True)
    ]
    chosen = next((row for row, one in enumerate(shown) if one.won), -1)
    is_beaten = chosen > 0 and not shown[0].barred and not _ties(shown[0], shown[chosen])
    notes = [words["own_test"]] if is_beaten else []
    notes += [words["score_note"]] if len(columns) > 2 else []
    notes += [words[why] for why in MARKS if why and any(one.barred == why for one in shown)]
    if more := len(ranked) - len(shown):
        notes.append(words["more_candidates"].format(more))
    return CandidateTable([words["feature"], *columns], rows, chosen, 0 if is_beaten else -1, notes)


def _ties(one: "Ranked", other: "Ranked") -> bool:
    return one.barred == other.barred and isclose(one.score, other.score, rel_tol=1e-6)


def _columns(wording: Wording, shown: Sequence["Ranked"]) -> dict[str, list[float]]:
    """The figures under each caption. The score has a column of its own only where no other holds it."""
    first = shown[0]
    scores = [one.score for one in shown]
    if first.gain is None:
        return {wording.caption(catalogue.score_term(first.measure)): scores}
    columns = {wording.caption("gain"): [one.gain or 0.0 for one in shown]}
    if first.gain_ratio is not None:
        columns[wording.caption("gain_ratio")] = [one.gain_ratio or 0.0 for one in shown]
    return columns if scores in columns.values() else columns | {_net_caption(wording, first): scores}


def _net_caption(wording: Wording, one: "Ranked") -> str:
    return wording.caption(catalogue.score_term(one.measure, net=True))


def _test(wording: Wording, node: Node, one: "Ranked", words: catalogue.Words) -> str:
    if one.won and isinstance(node.split, Threshold):
        test = wording.branch(node.children[0])
    elif one.won or one.threshold is None or not _may_show_threshold(wording, node, one.feature):
        is_rival = not one.won and node.split and node.split.feature == one.feature
        return words["regrouped"].format(wording.name(one.feature)) if is_rival else wording.name(one.feature)
    else:
        test = wording.cut(one.feature, one.threshold)
    return f"{wording.name(one.feature)} {test.replace(' ', NO_BREAK, 1)}"


def _may_show_threshold(wording: Wording, node: Node, feature: str) -> bool:
    """A threshold is a cell of the table, or close to one, so that of a column which the tree never tests stays out."""
    return (node.samples or 0) >= FEWEST_ROWS and feature in wording.tree.cached(_tested)


def _tested(tree: Tree) -> set[str]:
    return {feature.name for feature in tree.tested_features()}
