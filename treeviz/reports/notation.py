"""The formulas of each criterion, in general and with a node's numbers put in."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from treeviz.analysis.working import Candidate, RowGroup, net_gain
from treeviz.exporters.text.columns import width
from treeviz.model import stats
from treeviz.reports.formulas import LINE, Atom, Math, Row, derivation, math
from treeviz.reports.page import DocumentPage
from treeviz.reports.prose import Prose
from treeviz.wording.catalogue import has_units
from treeviz.wording.numbers import amount

# A longer sum shows its first terms, an ellipsis and its last.
MOST_TERMS = 8
LONGEST_NAME = 18


class ImpurityFormula(NamedTuple):
    symbol: str
    fall: str
    definition: str
    # A group's impurity with its numbers put in, from the group and the counts of the classes that it has.
    terms: Callable[["Notation", RowGroup, Sequence[float]], list[Math]]


def _class_entropy_terms(_: "Notation", group: RowGroup, counts: Sequence[float]) -> list[Math]:
    return _entropy_terms(counts)


def _gini_terms(_: "Notation", group: RowGroup, counts: Sequence[float]) -> list[Math]:
    squares = (math("− ({}/{})^2", amount(own), amount(group.weight)) for own in counts)
    return [math("1"), *_cut(squares, "−")]


def _error_terms(notation: "Notation", group: RowGroup, _: Sequence[float]) -> list[Math]:
    return [math("{}/{}", notation.number(group.impurity * group.weight), amount(group.weight))]


ENTROPY = ImpurityFormula("H", "Gain", "−∑_k p_k log_2 p_k", _class_entropy_terms)
# Of the criteria that do not go by entropy.
FORMULAS = {
    "gini": ImpurityFormula("Gini", "Δ Gini", "1 − ∑_k {}", _gini_terms),
    "squared-error": ImpurityFormula("MSE", "Δ MSE", "1/n ∑_i (y_i − ȳ)^2", _error_terms),
    "absolute-error": ImpurityFormula("MAE", "Δ MAE", "1/n ∑_i abs (y_i − m)", _error_terms),
    "poisson": ImpurityFormula("Dev", "Δ Dev", "2/n ∑_i (y_i ln (y_i ∕ E_i) − y_i + E_i)", _error_terms),
    "log-rank": ImpurityFormula("Dev", "χ^2", "", _error_terms),
}


class Notation:
    """Columns go by their names if all of `features` are short and plain, and otherwise by the letter A."""

    def __init__(self, prose: Prose, criterion: str, features: Iterable[str] = (), with_ratio: bool = True) -> None:
        self.prose, self.criterion, self.with_ratio = prose, criterion, with_ratio
        self.page = DocumentPage.of(prose.style)
        self._derivation = partial(derivation, line=self.page.cells(LINE))
        self._formula = FORMULAS.get(criterion, ENTROPY)
        # The log-rank test compares two branches, and takes no impurity of theirs.
        self.has_impurity = criterion != "log-rank"
        self.impurity = math(self._formula.symbol)
        self.fall = math(self._formula.fall)
        self.number = prose.measure if has_units(criterion) else prose.statistic
        shown = {name: prose.name(name) for name in features}
        plain = all(name.replace(" ", "").isalnum() and width(name) <= LONGEST_NAME for name in shown.values())
        self._names = shown if plain else {}

    def of(self, rows: str = "D") -> Math:
        return math(f"{{}}({rows})", self.impurity)

    def after(self, feature: str = "", rows: str = "D") -> Math:
        return math(f"{{}}({rows} ∣ {{}})", self.impurity, self._column(feature))

    def score(self, symbol: Math | str, feature: str = "") -> Math:
        return math("{}(D, {})", math(symbol) if isinstance(symbol, str) else symbol, self._column(feature))

    def definitions(self) -> list[Row]:
        if not self.has_impurity:
            return [
                *self._derivation(math("E"), math("∑_t d_t l_t/r_t")),
                *self._derivation(
                    math("V"), math("∑_t d_t l_t/r_t (1 − l_t/r_t) {}/{}", math("r_t − d_t"), math("r_t − 1"))
                ),
                *self._derivation(self.score(self.fall), math("{}/V", math("(O − E)^2"))),
            ]
        rows = self._derivation(self.of(), math(self._formula.definition, math("(p_k)^2")))
        rows += self._derivation(self.after(), math("∑_v n_v/n {}", self.of("D_v")))
        rows += self._derivation(self.score(self.fall), math("{} − {}", self.of(), self.after()))
        if self.with_ratio:
            rows += self._derivation(self.score("SplitInfo"), math("−∑_v n_v/n log_2 n_v/n"))
            rows += self._derivation(
                self.score("GainRatio"), math("{}/{}", self.score("Gain"), self.score("SplitInfo"))
            )
        return rows

    def terms(self, group: RowGroup, order: Sequence[int]) -> list[Math]:
        """A group's impurity with its numbers put in. `order` is that of the classes."""
        return self._formula.terms(self, group, [group.counts[at] for at in order if group.counts[at] > 0])

    def node(self, group: RowGroup, order: Sequence[int], rows: str = "D") -> list[Row]:
        if not self.has_impurity:
            return []
        return self._derivation(self.of(rows), self.terms(group, order), self._value(group.impurity))

    def candidate(self, node: RowGroup, one: Candidate, order: Sequence[int]) -> list[Row]:
        """From the branches' impurities to the score."""
        name, rows = one.feature, []
        if not self.has_impurity:
            observed, expected, variance = map(self.number, one.branches[0].contrast)
            ratio = math("{}/{}", math("({} − {})^2", observed, expected), variance)
            return self._derivation(self.score(self.fall, name), ratio, self._value(one.gain))
        known = sum(branch.weight for branch in one.branches)
        shared = one.unknown is not None and one.split_info is not None
        mix = (math("+ {}/{} × {}", amount(b.weight), amount(known), self.number(b.impurity)) for b in one.branches)
        before = node.impurity
        if shared:
            counts = tuple(map(sum, zip(*(branch.counts for branch in one.branches), strict=True)))
            before = stats.entropy(counts) or 0.0
            rows += self.node(RowGroup(known, known, before, counts), order, "K")
        rows += self._derivation(self.after(name, "K" if shared else "D"), _sum(mix), self._value(one.remainder))
        fall = math("{} − {}", self.number(before), self.number(one.remainder))
        fall = math("{}/{} × ({})", amount(known), amount(node.weight), fall) if shared else fall
        rows += self._derivation(self.score(self.fall, name), fall, self._value(one.gain))
        if one.cuts:
            cost = math("{} − {}/{}", self.number(one.gain), math("log_2 {}", str(one.cuts)), amount(node.weight))
            rows += self._derivation(self.score("NetGain", name), cost, self._value(net_gain(one)))
        if not self.with_ratio:
            return rows
        if one.split_info is not None:
            sizes = [group.weight for group in (*one.branches, one.unknown) if group]
            rows += self._derivation(self.score("SplitInfo", name), _entropy_terms(sizes), self._value(one.split_info))
        if one.split_info and one.fault != "deduction":
            ratio = math("{}/{}", self.number(net_gain(one)), self.number(one.split_info))
            symbol = "NetGainRatio" if one.cuts else "GainRatio"
            rows += self._derivation(self.score(symbol, name), ratio, self._value(one.ratio))
        return rows

    def average(self, gains: Sequence[float], average: float) -> list[Row]:
        terms = _sum((math("+ {}", self.number(gain)) for gain in gains), 7)
        mean = math("{}/{}", tuple(part for term in terms for part in term), str(len(gains)))
        return self._derivation(math("AverageGain"), *([mean] if gains[1:] else []), self._value(average))

    def _value(self, value: float | None) -> Math:
        return math("{}", self.number(value))

    def _column(self, feature: str) -> Math:
        return (Atom("name", self._names[feature]),) if feature in self._names else math("A")


def _entropy_terms(counts: Sequence[float]) -> list[Math]:
    total = amount(sum(counts))
    return _cut((math("− {}/{} log_2 {}/{}", *(amount(count), total) * 2) for count in counts), "−")


def _sum(terms: Iterable[Math], most: int = MOST_TERMS) -> list[Math]:
    """Terms that each start with a plus sign, without the first sign."""
    first, *rest = _cut(terms, "+", most)
    return [first[1:], *rest]


def _cut(terms: Iterable[Math], sign: str, most: int = MOST_TERMS) -> list[Math]:
    every = list(terms)
    return every if len(every) <= most else [*every[:3], math(f"{sign} …"), every[-1]]
