"""The working of ctree and CHAID: the method, each node's tests, and how categories were merged."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.significance import ColumnTest, Merge, Result, Tests, Values
from treeviz.analysis.working import RowGroup, Step
from treeviz.learn.chaid import BINS
from treeviz.learn.significance import Significance
from treeviz.model.splits import Categories, Presence, Ranges, Split
from treeviz.reports.document import Block, Equations, Formula, Heading, Inline, Paragraph, Strong, Table, clipped
from treeviz.reports.formulas import derivation, math
from treeviz.reports.sections.candidates import MOST_CLASS_COLUMNS, MOST_RANKED, NAME_CELLS, Candidates
from treeviz.wording import numbers
from treeviz.wording.nodes import MOST_CATEGORIES
from treeviz.wording.p_values import precise_p

# Each test's symbol and definition.
STATISTICS = {
    "ctree": (math("c"), math("(n − 1) R^2")),
    "pearson": (math("χ^2"), math("∑_g ∑_k {}/{}", math("(O − E)^2"), math("E"))),
    "anova": (math("F"), math("{}/{}", math("SSB ∕ (r − 1)"), math("SSW ∕ (n − r)"))),
}
ADJUSTED = math("p_adj")
SYMBOLS = ("n", "m", "B", "r", "g", "k", "O", "E", "SSB", "SSW")


class SignificanceWorking:
    def __init__(self, audit: SplitAudit, candidates: Candidates) -> None:
        rules = audit.scorer.rules
        assert isinstance(rules, Significance)
        self.rules, self.training, self.candidates = rules, audit.training, candidates
        self.prose, self.wording = candidates.prose, candidates.wording
        self.merges = self.training.algorithm == "chaid"
        self.test = "ctree"
        if self.merges:
            self.test = "pearson" if rules.scores is None else "anova"
        self.symbol, self.definition = STATISTICS[self.test]

    def method(self) -> Iterator[Block]:
        prose, kind = self.prose, self.rules.data.kind
        symbols = {name: Formula(math(name)) for name in SYMBOLS} | {"R": Formula(math("R^2"))}
        statistic = derivation(self.symbol, self.definition)
        if self.merges:
            level = numbers.exact(self.training.significance or 0)
            yield Paragraph(prose.say("chaid merging", bins=BINS, level=level))
            yield Paragraph(prose.say(f"{self.test} symbols", **symbols))
            yield Equations([*statistic, *derivation(ADJUSTED, math("B × p"))])
            yield Paragraph(prose.say("chaid multiplier", **symbols))
            return
        is_ranked = kind.classes and self.rules.scores is not None
        share = prose.say("ranks share" if is_ranked else f"{kind.task} share", **symbols)
        yield Paragraph(prose.sentences([prose.say("ctree test", **symbols), share]))
        yield Equations([*statistic, *derivation(ADJUSTED, math("1 − (1 − p)^m"))])

    def rule(self) -> Iterator[list[Inline]]:
        prose, rules = self.prose, self.rules
        yield prose.say(f"{self.training.algorithm} rule", level=numbers.exact(self.training.significance or 0))
        least, smallest = (prose.rows(own / rules.data.scale) for own in (rules.min_weight, rules.smallest_split))
        yield prose.say("least rows", least=least, smallest=smallest)
        if self.candidates.weighted:
            yield prose.say("weights as cases", cases=numbers.amount(rules.data.total))
        if rules.class_factors is not None:
            yield prose.say("class weights apart")

    def node(self, step: Step, most: int, is_chosen: bool) -> Iterator[Block]:
        """CHAID's merges are told for the `most` best columns. `is_chosen` says whether the tree has the winner."""
        prose, tests = self.prose, step.working.tests
        if not tests:
            return
        if tests.untested:
            yield Paragraph(prose.say(f"{self.training.algorithm} untested", names=prose.names(tests.untested)))
        if not tests.columns:
            return
        worked = [one for at, one in enumerate(tests.columns) if at < most or (most and one.feature == tests.winner)]
        worked = [one for one in worked if one.branches and one.feature not in self.candidates.withheld]
        if not self.merges:
            worked = [one for one in worked if one.feature == step.working.winner]
        if worked:
            yield from self.candidates.class_key(step.working.node)
        if self.merges and worked:
            for one in worked:
                yield from self._merging(step.working.node, one)
            yield Heading(2, prose.text("The tests"))
        yield from self._ranking(step, tests, is_chosen)
        if not self.merges and worked:
            yield Paragraph(prose.say("best division", name=prose.name(worked[0].feature)))
            yield self._groups(step.working.node, worked[0].feature, "Branch", worked[0].branches)

    def _ranking(self, step: Step, tests: Tests, is_chosen: bool) -> Iterator[Block]:
        prose, winner = self.prose, step.working.winner
        shown = [one for at, one in enumerate(tests.columns) if at < MOST_RANKED or one.feature == winner]
        before = [prose.text("Groups")] if self.merges else [Formula(math("n")), Formula(math("R^2"))]
        head = [prose.heading("column"), *before, *self._result_head()]
        head += [Formula(math("B" if self.merges else "m")), prose.heading("p_value"), prose.heading("remark")]
        rows: list[Sequence[Inline]] = []
        for one in shown:
            share = prose.statistic(one.result.statistic / max(one.cases - 1, 1e-300))
            figures = [str(one.groups)] if self.merges else [numbers.amount(one.cases), share]
            figures += [*self._result(one.result), _whole(one.comparisons), self._p(one.p_value)]
            cells = [clipped(prose.name(one.feature), NAME_CELLS), *figures, self._remark(step, one, is_chosen)]
            rows.append(list(map(Strong, cells)) if one.feature == winner else cells)
        yield Table(head, rows, f"l{'r' * (len(head) - 2)}l")
        if rest := len(tests.columns) - len(shown):
            yield Paragraph(prose.say("more columns", count=rest), "note")

    def _remark(self, step: Step, one: ColumnTest, is_chosen: bool) -> str:
        working = step.working
        if one.feature == working.winner and working.forced:
            return self.prose.text("is forced")
        if one.feature == working.winner:
            return self.prose.text("is chosen" if is_chosen else "best")
        if one.feature in working.ties:
            return self.prose.text("is tie")
        return "" if one.log_p <= self.rules.log_level else self.prose.text("is not significant")

    def _merging(self, node: RowGroup, one: ColumnTest) -> Iterator[Block]:
        prose, name = self.prose, one.feature
        yield Heading(2, prose.name(name))
        if one.merges:
            yield self._groups(node, name, "Before merging", one.categories)
            head = [prose.text("Merged"), prose.text("With"), *self._result_head(), prose.heading("remark")]
            yield Table(head, [self._merge(name, merge) for merge in one.merges], "llrrrl")
        elif not one.categories:
            yield Paragraph(prose.say("merges untold"), "note")
        if nearest := one.nearest:
            first, second = (prose.text("group", name=self._label(name, own)) for own in nearest[:2])
            yield Paragraph(prose.say("left apart", first=first, second=second, p=self._p(nearest.result.p_value)))
        yield self._groups(node, name, "Branch", one.branches)

    def _merge(self, feature: str, merge: Merge) -> list[Inline]:
        labels = (clipped(self._label(feature, own), NAME_CELLS) for own in merge[:2])
        return [*labels, *self._result(merge.result), self.prose.text("is too-few") if merge.is_forced else ""]

    def _groups(self, node: RowGroup, feature: str, heading: str, groups: Sequence[tuple[Values, RowGroup]]) -> Table:
        prose, candidates = self.prose, self.candidates
        shown, others = candidates.present(node, MOST_CLASS_COLUMNS)
        head = [
            prose.text(heading),
            *(candidates.short_names(shown) or [candidates.classes[at] for at in shown]),
            *([prose.text("others")] if others else []),
        ]
        head += map(prose.heading, ("weight" if candidates.weighted else "rows", *candidates.summaries))
        rows = []
        for values, group in groups:
            counts = [group.counts[at] for at in shown] + ([sum(group.counts[at] for at in others)] if others else [])
            figures = [prose.measure(group.mean) for _ in candidates.summaries]
            label = clipped(self._label(feature, values), NAME_CELLS)
            rows.append([label, *map(numbers.amount, (*counts, group.weight)), *figures])
        return Table(head, rows, "l" + "r" * (len(head) - 1))

    def _label(self, name: str, values: Values) -> str:
        """As an edge would have it."""
        feature = self.wording.features[name]
        bounds = tuple(bound for bound in (values.above, values.up_to) if bound is not None)
        split: Split
        if bounds:
            branch = int(values.above is not None)
            split = Ranges(name, bounds, branch, values.has_missing)
        elif values.categories:
            branch = 0
            split = Categories(name, (values.categories,), 0, values.has_missing)
        else:
            branch = int(not values.has_present)
            split = Presence(name)
        return self.wording.conditions.branches(split, feature, MOST_CATEGORIES)[branch].alone

    def _result_head(self) -> list[Inline]:
        return [Formula(self.symbol), self.prose.text("df"), Formula(math("p"))]

    def _result(self, result: Result) -> list[str]:
        df = str(result.df) if result.residual_df is None else f"{result.df}, {numbers.amount(result.residual_df)}"
        return [self.prose.statistic(result.statistic), df, self._p(result.p_value)]

    def _p(self, value: float) -> str:
        return precise_p(value, self.prose.style.digits)


def _whole(count: int) -> str:
    """A multiplier can have hundreds of digits."""
    return f"{count:,}" if count < 10**9 else f"{Decimal(count):.2e}".replace("e+", "e")
