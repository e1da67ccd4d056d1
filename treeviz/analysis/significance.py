"""The tests of significance at a node, as plain data. Every figure comes from the code that grows trees."""

from collections.abc import Iterator, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from treeviz.analysis.row_groups import RowGroup, row_groups
from treeviz.learn.assembly import LEAST_P_VALUE, upper_ends
from treeviz.learn.chaid import CHAID, Merged, groupings
from treeviz.learn.parts import RowParts
from treeviz.learn.responses import Test
from treeviz.learn.significance import SAME, Division, Significance
from treeviz.model.segments import Ints

# Every step of merging is told only for a column of this many categories at the node.
MOST_MERGES_TOLD = 40
# Only the winner and so many of the best columns come with their groups and merges.
MOST_WORKED = 20


class Values(NamedTuple):
    """Some of a column's values: a range of its numbers or some of its categories, and perhaps the missing ones."""

    above: float | None = None
    up_to: float | None = None
    categories: tuple[str, ...] = ()
    has_present: bool = True
    has_missing: bool = False


class Result(NamedTuple):
    """The outcome of one test. A p-value below 1e-300 is given as that."""

    statistic: float
    df: int
    residual_df: float | None  # of an F test
    p_value: float


class Merge(NamedTuple):
    first: Values
    second: Values
    result: Result
    # Whether the two differ, and were merged only because one has too few rows.
    is_forced: bool = False


class ColumnTest(NamedTuple):
    feature: str
    result: Result
    p_value: float  # adjusted
    log_p: float  # its natural logarithm, which has no floor
    cases: float  # the weight of the rows that were tested
    # What the p-value was adjusted for: the columns tested by ctree, or CHAID's ways to make so many groups.
    comparisons: int
    groups: int = 2
    # The groups that the column would make. There are none if no division leaves enough rows in each.
    branches: tuple[tuple[Values, RowGroup], ...] = ()

    # CHAID only: the categories or bins before merging, the merges, and the most alike pair that was left apart.
    categories: tuple[tuple[Values, RowGroup], ...] = ()
    merges: tuple[Merge, ...] = ()
    nearest: Merge | None = None


class Tests(NamedTuple):
    # The columns that could be tested, the best first.
    columns: tuple[ColumnTest, ...]
    untested: tuple[str, ...]
    # The column that splits the node unless a limit stops it, any that are as good, and the choice if none is forced.
    winner: str | None
    ties: tuple[str, ...]
    unforced: str | None
    least_branch: float


class NodeTester:
    """The tests at one node. Its rows are those of `parts`."""

    def __init__(self, rules: Significance, parts: RowParts) -> None:
        self.rules, self.data = rules, rules.data
        self.response = rules.response(parts)
        self.parts = RowParts.at_one_node(self.response.rows)
        self.findings = rules.examine(self.response)
        self.merged: dict[int, tuple[Merged, int]] = {}
        if isinstance(rules, CHAID):
            for merged in rules.merges(self.response):
                self.merged |= {column: (merged, at) for at, column in enumerate(merged.columns.tolist())}

    def tests(self, forced: int | None) -> Tests:
        rules, findings = self.rules, self.findings
        names = [column.name for column in self.data.features]
        merit, tested = rules.merit(findings), findings.tested[:, 0]
        order = rules.ranking(merit[:, 0], tested)
        chosen, free = (rules.choice(findings, merit, 0, own) for own in (forced, None))
        winner = chosen[0] if chosen else None
        columns = (self._column(own, at < MOST_WORKED or own == winner) for at, own in enumerate(order))
        ties = []
        if winner is not None and forced is None:
            level = np.isclose(merit[:, 0], merit[winner, 0], rtol=SAME, atol=0)
            ties = [names[own] for own in order[order.index(winner) + 1 :] if level[own]]
        return Tests(
            tuple(columns),
            tuple(names[own] for own in (~tested).nonzero()[0]),
            None if winner is None else names[winner],
            tuple(ties),
            names[free[0]] if free else None,
            float(rules.least_branch(self.response.weights.sum())),
        )

    def _column(self, column: int, is_worked: bool) -> ColumnTest:
        findings, data = self.findings, self.data
        log_p = float(findings.log_adjusted[column, 0])
        result = _result(findings.test, (column, 0))
        is_counted = (data.codes[column].take(self.parts.rows) < data.sizes[column]) | (column in self.merged)
        cases = float(self.response.weights @ is_counted)
        name = data.features[column].name
        found = ColumnTest(name, result, _p_value(log_p), log_p, cases, int(findings.tested.sum()))
        if column in self.merged:
            found = self._with_merges(found, *self.merged[column], is_worked)
        if is_worked and (division := findings.division(column, 0)):
            found = found._replace(branches=self._branches(column, division))
        return found

    def _branches(self, column: int, division: Division) -> tuple[tuple[Values, RowGroup], ...]:
        size = self.data.sizes[column]
        codes = self.data.codes[column].take(self.parts.rows)
        taken = np.append(division.branches, division.missing)[division.codes.searchsorted(codes)]
        highs = division.codes + 1
        highs[0] = division.high
        described = []
        for branch in range(division.size):
            has_missing = bool(branch == division.missing and (codes == size).any())
            places = (division.branches == branch).nonzero()[0].tolist()
            described.append(self._values(column, division.codes, highs, places, has_missing))
        return tuple(zip(described, self._groups(taken, division.size), strict=True))

    def _with_merges(self, found: ColumnTest, merged: Merged, at: int, is_worked: bool) -> ColumnTest:
        assert isinstance(self.rules, CHAID)
        merging = merged.merging
        column = int(merged.columns[at])
        count = int(merged.counts[at])
        floating = int(merging.floating[at])
        groups = int(merging.standing[at].sum())
        ways = groupings(count, groups, bool(merging.in_order[at]), floating >= 0)
        found = found._replace(comparisons=ways, groups=groups)
        if not is_worked or count > MOST_MERGES_TOLD:
            return found
        cells = merged.cells[at, :count]
        lasts = self.rules.last_codes[column][cells[: count - (floating >= 0)]]
        members = [[place] for place in range(count)]
        tables = merged.tables[at].copy()

        def values(place: int) -> Values:
            own = sorted(members[place])
            return self._values(column, lasts, lasts + 1, [one for one in own if one != floating], floating in own)

        def pair(first: int, second: int) -> Merge:
            test = self.response.difference(tables[None, [first, second]])
            return Merge(values(first), values(second), _result(test, (0,)))

        taken = cells.searchsorted(self.rules.cells[column].take(self.parts.rows))
        categories = tuple(zip(map(values, range(count)), self._groups(taken, count), strict=True))
        merges = []
        for first, second, is_forced in _steps(merged, at):
            merges.append(pair(first, second)._replace(is_forced=is_forced))
            members[first] += members[second]
            tables[first] += tables[second]
        nearest = None
        if groups > 2:
            nearest = pair(*divmod(int(merging.likeness[at].argmax()), merging.standing.shape[1]))
        return found._replace(categories=categories, merges=tuple(merges), nearest=nearest)

    def _values(self, column: int, codes: Ints, highs: Ints, places: Sequence[int], has_missing: bool) -> Values:
        """Those of these places in `codes`. In a column that is cut in order, each is the last code of a run."""
        data, feature = self.data, self.data.features[column]
        if not places:
            return Values(has_present=False, has_missing=True)
        if not data.numeric[column]:
            return Values(categories=tuple(feature.categories[codes[at]] for at in places), has_missing=has_missing)
        above, up_to = (
            upper_ends(data, column, codes[[at]], highs[[at]])[0] if 0 <= at < len(codes) - 1 else None
            for at in (places[0] - 1, places[-1])
        )
        if not data.ordered[column]:
            return Values(above, up_to, has_missing=has_missing)
        start, end = (None if bound is None else int(bound) + 1 for bound in (above, up_to))
        return Values(categories=feature.categories[start:end], has_missing=has_missing)

    def _groups(self, taken: Ints, count: int) -> list[RowGroup]:
        return row_groups(self.rules, self.parts._replace(nodes=taken.astype(np.intp), size=count))


def _steps(merged: Merged, at: int) -> Iterator[tuple[int, int, bool]]:
    for step in merged.merging.steps:
        for place in (step.tables == at).nonzero()[0]:
            yield int(step.first[place]), int(step.second[place]), bool(step.is_forced[place])


def _result(test: Test, at: tuple[int, ...]) -> Result:
    statistic, df, residual_df, log_p = (float(figures[at]) for figures in test)
    return Result(statistic, int(df), residual_df if residual_df == residual_df else None, _p_value(log_p))


def _p_value(log_p: float) -> float:
    return max(exp(log_p), LEAST_P_VALUE)
