"""Conditional inference trees: Hothorn, Hornik and Zeileis (2006), with the defaults of R's partykit.

A column's quadratic statistic comes to (n − 1) times the share of the target's variation that it accounts for, which
needs neither the covariance matrix nor its inverse.
"""

import sys
from collections.abc import Iterator
from functools import partial
from math import log

import numpy as np

from treeviz.learn.data import Data
from treeviz.learn.responses import Association, Response, standardised
from treeviz.learn.significance import SAME, Division, Findings, Significance, tiles
from treeviz.learn.tails import log_chi_square
from treeviz.model.segments import Array, Bools, Floats, Ints
from treeviz.model.stats import EPSILON
from treeviz.model.training import Training

# partykit cannot tell adjusted p-values below this apart, and ranks those columns by their statistics.
LOG_INDISTINCT = log(sys.float_info.min) / 2
# Below this, 1 − (1 − p)^m is m·p to the last digit.
LOG_NEGLIGIBLE = -60.0
# Every subset of categories is tried while subsets times dimensions stay within this: 20 categories for 4 classes.
SUBSET_BUDGET = 1 << 21
ALWAYS_TRIED = 10
NUMBERS_AT_ONCE = 1 << 16


class ConditionalInference(Significance):
    is_binary = True
    tries = 2

    def __init__(self, data: Data, training: Training) -> None:
        super().__init__(data, training)
        # partykit gives a tie to the last column.
        preferred = sum(column.name in training.prefer for column in data.features)
        self.tie_order = np.concatenate([self.tie_order[:preferred], self.tie_order[preferred:][::-1]])
        self.values = np.where(data.values < np.inf, data.values, np.nan)
        # Subsets are tried as for R's sorted levels, so that a tie does not depend on the order of the rows.
        self.by_name = [np.argsort(np.array(column.categories, dtype=object)) for column in data.features]

    def examine(self, response: Response) -> Findings:
        findings = Findings.blank(len(self.data.features), len(response.runs), partial(self._division, response))
        statistic, df, residual_df, log_p = findings.test
        for columns, cases, ways, found in (*self._of_numbers(response), *self._of_categories(response)):
            statistic[columns] = np.maximum(cases - 1, 0) * found.share
            df[columns] = ways * found.dimensions
        residual_df[:] = np.nan
        findings.tested[:] = df > 0
        log_p[:] = log_chi_square(statistic, df)
        findings.log_adjusted[:] = _adjusted(log_p, np.maximum(findings.tested.sum(axis=0), 1))
        return findings

    def merit(self, findings: Findings) -> Floats:
        is_indistinct = findings.log_adjusted < LOG_INDISTINCT
        return np.where(is_indistinct, findings.test.statistic - LOG_INDISTINCT, -findings.log_adjusted)

    def _scores(self, y: Array) -> Floats | None:
        return y.astype(float) if self.data.target_notation.ordered else super()._scores(y)

    def _of_numbers(self, response: Response) -> Iterator[tuple[Ints, Floats, Array, Association]]:
        """Some columns, the cases that have their values, the ways in which those vary, and the association."""
        data, runs = self.data, response.runs
        step = max(1, NUMBERS_AT_ONCE // len(response.rows))
        for is_gappy in (False, True):
            alike = (data.numeric & (data.gappy == is_gappy)).nonzero()[0]
            for start in range(0, len(alike), step):
                columns = alike[start : start + step]
                values = self.values.take(self._codes(response, columns) + data.offsets[columns, None])
                weights = response.weights * (values == values) if is_gappy else response.weights
                centred = standardised(values, weights, runs)
                varies = np.logical_or.reduceat(centred != 0, runs.starts, axis=-1)
                yield columns, runs.sum(weights), varies, response.with_numbers(centred, weights)

    def _of_categories(self, response: Response) -> Iterator[tuple[Ints, Floats, Array, Association]]:
        sizes = self.data.sizes
        for columns, groups in tiles((~self.data.numeric).nonzero()[0], sizes, response):
            tables = response.tables(self._codes(response, columns), groups)
            tables[np.arange(len(columns)), :, sizes[columns]] = 0
            cases = response.cases(tables)
            ways = np.maximum((cases > 0).sum(axis=-1) - 1, 0)
            yield columns, cases.sum(axis=-1), ways, response.with_groups(tables)

    def _codes(self, response: Response, columns: Ints) -> Array:
        return np.array([self.data.codes[column].take(response.rows) for column in columns])

    def _division(self, response: Response, column: int, node: int) -> Division | None:
        """The two groups with the greatest statistic. A missing value takes the one of more rows, or the second."""
        at = response.at(node)
        least = float(self.least_branch(response.weights[at].sum())) - EPSILON
        codes = self.data.codes[column].take(response.rows[at])
        known = codes < self.data.sizes[column]
        if self.data.numeric[column]:
            return _best_cut(response, at[known], codes[known], least)
        return _best_subset(response, at[known], codes[known], least, self.by_name[column])


def _adjusted(log_p: Floats, count: Ints) -> Floats:
    """1 − (1 − p)^count. partykit calls this Bonferroni's adjustment; others call it Šidák's."""
    with np.errstate(divide="ignore"):
        exact = np.log(-np.expm1(count * np.log1p(-np.exp(log_p))))
    return np.where(log_p < LOG_NEGLIGIBLE, log_p + np.log(count), exact)


def _best_cut(response: Response, at: Ints, codes: Array, least: float) -> Division | None:
    order = codes.argsort()
    at, codes = at[order], codes[order]
    left = response.weights[at].cumsum()
    cuts = (codes[1:] != codes[:-1]).nonzero()[0]
    best = _best(response.running_departure(at)[cuts], left[cuts], left[-1], least)
    if best is None:
        return None
    last = int(cuts[best])
    return Division(codes[[last, -1]], np.arange(2), int(2 * (last + 1) <= len(at)), int(codes[last + 1]))


def _best_subset(response: Response, at: Ints, codes: Array, least: float, by_name: Ints) -> Division | None:
    rows = np.bincount(codes, minlength=len(by_name))
    present = by_name[rows[by_name] > 0]
    table = response.table(codes, len(rows), at)[present]
    cases = response.cases(table)
    departures = response.departures(table)
    if len(present) <= ALWAYS_TRIED:
        second = _of_all_subsets(cases, departures, least)
    else:
        # With two classes or a score, the best subset is a cut of the categories in order, unless a side is too small.
        second = _of_cuts_in_order(cases, departures, 0.0)
        is_best = departures.shape[1] <= 2 and second is not None and min(np.bincount(second, cases)) >= least
        if not is_best:
            is_affordable = departures.shape[1] << (len(present) - 1) <= SUBSET_BUDGET
            second = (_of_all_subsets if is_affordable else _of_cuts_in_order)(cases, departures, least)
    if second is None:
        return None
    branches = (second != second[0]).astype(np.intp)
    order = present.argsort()
    return Division(present[order], branches[order], int(2 * (branches @ rows[present]) >= len(at)))


def _of_all_subsets(cases: Floats, departures: Floats, least: float) -> Bools | None:
    """Which categories are on the other side from the first. Subset `s` holds those of the bits that are set in it."""
    figures = np.column_stack([cases, departures])
    sums = np.zeros((1 << (len(cases) - 1), figures.shape[1]))
    for bit, own in enumerate(figures[1:]):
        np.add(sums[: 1 << bit], own, out=sums[1 << bit : 2 << bit])
    best = _best(np.einsum("ij,ij->i", sums[1:, 1:], sums[1:, 1:]), sums[1:, 0], cases.sum(), least)
    return None if best is None else (2 * (best + 1) >> np.arange(len(cases))) % 2 == 1


def _of_cuts_in_order(cases: Floats, departures: Floats, least: float) -> Bools | None:
    """The order is that of the first principal component, as in Coppersmith, Hong and Hosking (1999)."""
    _, directions = np.linalg.eigh(departures.T @ (departures / cases[:, None]))
    order = (departures @ directions[:, -1] / cases).argsort(kind="stable")
    left = cases[order].cumsum()
    best = _best((departures[order].cumsum(axis=0) ** 2).sum(axis=1)[:-1], left[:-1], left[-1], least)
    return None if best is None else order.argsort() > best


def _best(departures: Floats, left: Floats, whole: float, least: float) -> int | None:
    """The first of the allowed divisions with the greatest two-sample statistic."""
    allowed = (np.minimum(left, whole - left) > max(least, 0)).nonzero()[0]
    if not len(allowed):
        return None
    statistics = np.abs(departures[allowed]) / (left[allowed] * (whole - left[allowed]))
    return int(allowed[(statistics >= statistics.max() * (1 - SAME)).argmax()])
