"""The working of each candidate at a node, and their ranking."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from math import isclose

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.single_values import SingleValue, single_values
from treeviz.analysis.working import Candidate, Cut, RowGroup, Step, net_gain
from treeviz.exporters.text.columns import width
from treeviz.figure.colours import ordered_classes
from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.stats import NOISE
from treeviz.reports.document import Block, Equations, Formula, Heading, Inline, Paragraph, Strong, Table, clipped
from treeviz.reports.formulas import math
from treeviz.reports.notation import FORMULAS, Notation
from treeviz.reports.prose import Prose
from treeviz.wording import numbers
from treeviz.wording.catalogue import score_term
from treeviz.wording.nodes import MOST_CATEGORIES, Wording
from treeviz.wording.numbers import NOTHING

MOST_BRANCHES, MOST_CLASS_COLUMNS, MOST_RANKED, CUTS_A_ROW = 16, 8, 20, 11
# Each of a column's values is tried by itself only in a table of this many rows.
MOST_ROWS_FOR_VALUES = 20_000
# In terminal cells: a branch's or a column's name, and all the class names of a table together.
NAME_CELLS, CLASS_CELLS = 30, 48


class Candidates:
    def __init__(
        self, audit: SplitAudit, wording: Wording, prose: Prose, notation: Notation, withheld: Collection[str]
    ) -> None:
        # The columns whose thresholds and categories are not shown.
        self.withheld = withheld
        self._audit = audit
        self.prose, self.notation, self.training = prose, notation, audit.training
        self.wording, self.features = wording, wording.features
        self.weighted = audit.scorer.rules.data.weights is not None
        self.classes = [wording.names.label(label) for label in audit.scorer.classes]
        self.order = ordered_classes(audit.scorer.classes)
        self.summaries = audit.scorer.data.kind.summaries

    def present(self, group: RowGroup, most: int) -> tuple[list[int], list[int]]:
        """The classes that a group has: all of them or the heaviest few, in the usual order; and the others."""
        found = [at for at in self.order if group.counts[at] > 0]
        if len(found) <= most:
            return found, []
        heaviest = set(sorted(found, key=lambda at: -group.counts[at])[: most - 1])
        return [at for at in found if at in heaviest], [at for at in found if at not in heaviest]

    def class_heads(self, shown: Sequence[int]) -> list[str]:
        """What a table of counts calls these classes."""
        return self.short_names(shown) or [self.classes[at] for at in shown]

    def class_key(self, node: RowGroup) -> Iterator[Paragraph]:
        """What the tables of counts call the classes, where their names would not fit."""
        shown, _ = self.present(node, MOST_CLASS_COLUMNS)
        if short := self.short_names(shown):
            pairs = (f"{name} = {self.classes[at]}" for name, at in zip(short, shown, strict=True))
            yield Paragraph(self.prose.say("class key", pairs=self.prose.text("list comma").join(pairs)))

    def working(self, step: Step, one: Candidate) -> Iterator[Block]:
        cuts = [] if one.feature in self.withheld else step.cuts.get(one.feature, [])
        yield Heading(2, self.prose.name(one.feature))
        if remarks := self.prose.sentences(self._remarks(one, cuts)):
            yield Paragraph(remarks)
        if len(cuts) > 1:
            yield from self._cuts(step.working.node, one, cuts)
        if values := self._single_values(step, one):
            yield from self._values(one, values)
        yield self._counts(step.working.node, one)
        yield Equations(self.notation.candidate(step.working.node, one, self.order))

    def ranking(self, step: Step, ranked: Sequence[Candidate], chosen: bool) -> Iterator[Block]:
        """`chosen` says whether the winner is the tree's test."""
        prose, notation, shown = self.prose, self.notation, ranked[:MOST_RANKED]
        names = [clipped(prose.name(one.feature), NAME_CELLS) for one in shown]
        columns: list[tuple[Inline, list[str]]] = [(prose.heading("column"), names)]
        if any(one.threshold is not None for one in shown):
            limits = [self._threshold(one, one.threshold) for one in shown]
            columns.append((prose.heading("threshold"), limits))
        figures = self.figures(any(one.cuts for one in shown)).items()
        columns += [(prose.heading(key), [notation.number(figure(one)) for one in shown]) for key, figure in figures]
        columns.append((prose.heading("remark"), [self._remark(step, one, chosen) for one in shown]))
        rows: list[Sequence[Inline]] = list(zip(*(cells for _, cells in columns), strict=True))
        if step.working.winner:
            rows[0] = [Strong(str(cell)) for cell in rows[0]]
        yield Table([head for head, _ in columns], rows, f"l{'r' * (len(columns) - 2)}l")
        if rest := len(ranked) - len(shown):
            yield Paragraph(prose.say("more columns", count=rest), "note")

    def figures(self, deducted: bool) -> dict[str, Callable[[Candidate], float | None]]:
        """What a ranking gives of each candidate, by the key of its heading."""
        fall = self.training.criterion if self.training.criterion in FORMULAS else "gain"
        found: dict[str, Callable[[Candidate], float | None]] = {}
        if not deducted and self.notation.has_impurity:
            found[f"{fall} after"] = lambda one: one.remainder
        found[score_term(fall)] = lambda one: one.gain
        if deducted:
            found["net gain"] = net_gain
        if self.notation.with_ratio:
            found["split info"] = lambda one: one.split_info
            found[score_term("gain-ratio", deducted)] = lambda one: None if one.fault == "deduction" else one.ratio
        return found

    def average(self, step: Step) -> Iterator[Block]:
        """C4.5's average gain."""
        prose, working = self.prose, step.working
        left_out = [one.feature for one in working.candidates if not one.fault and not one.averaged]
        if working.average_gain is not None:
            yield Paragraph(prose.say("average without" if left_out else "average", names=prose.names(left_out)))
            gains = [net_gain(one) for one in working.candidates if one.averaged]
            yield Equations(self.notation.average(gains, working.average_gain))
        elif left_out and self.training.algorithm == "c45":
            yield Paragraph(prose.say("no average"))

    def unnamed_branches(self, count: int) -> list[str]:
        return [self.prose.text("unnamed branch", number=number) for number in range(1, count + 1)]

    def _threshold(self, one: Candidate, value: float | None) -> str:
        if value is None:
            return NOTHING
        if one.feature in self.withheld:
            return self.prose.text("withheld value")
        return self.wording.feature_value(one.feature, value)

    def _branch_names(self, one: Candidate) -> list[str]:
        """The condition on each of a candidate's branches, as an edge would have it."""
        if one.feature in self.withheld:
            return self.unnamed_branches(len(one.branches))
        feature = self.features[one.feature]
        split: Split = Presence(one.feature)
        if one.threshold is not None:
            split = Threshold(one.feature, one.threshold, one.missing, one.missing is not None)
        elif feature.kind == "categorical":
            groups = tuple(tuple(branch.categories) for branch in one.branches)
            split = Categories(one.feature, groups, one.missing, one.missing is not None)
        return [branch.alone for branch in self.wording.conditions.branches(split, feature, MOST_CATEGORIES // 2)]

    def short_names(self, shown: Sequence[int]) -> list[str]:
        crowded = sum(width(self.classes[at]) + 2 for at in shown) > CLASS_CELLS
        return [f"C{number + 1}" for number in range(len(shown))] if crowded else []

    def _remark(self, step: Step, one: Candidate, chosen: bool) -> str:
        working = step.working
        if one.feature == working.winner and working.forced:
            return self.prose.text("is forced")
        if one.feature == working.winner:
            return self.prose.text("is chosen" if chosen else "best")
        if one.feature in working.ties:
            return self.prose.text("is tie")
        if one.fault:
            return self.prose.text(f"is {one.fault}")
        return self.prose.text("is below") if not one.eligible and working.average_gain is not None else ""

    def _remarks(self, one: Candidate, cuts: Sequence[Cut]) -> Iterator[list[Inline]]:
        prose, feature = self.prose, self.features[one.feature]
        if one.between:
            if one.cuts and one.least_side:
                yield prose.say("admissible", least=prose.rows(one.least_side), count=one.cuts)
            if len(cuts) > 1 and not all(cut.admissible for cut in cuts):
                yield prose.say("cuts bracketed")
        if one.between and one.feature not in self.withheld:
            ends = one.between if feature.kind == "date" else _short_ends(one)
            low, high, threshold = (self._threshold(one, value) for value in (*ends, one.threshold))
            yield prose.say("best cut", low=low, high=high, threshold=threshold)
        if one.unknown:
            shared = "shared" if self.notation.with_ratio else "shared gain"
            key = "one side" if one.split_info is None else shared
            yield prose.say(key, rows=prose.rows(one.unknown.samples), K=Formula(math("K")))

    def _single_values(self, step: Step, one: Candidate) -> list[SingleValue]:
        scorer = self._audit.scorer
        if self.training.algorithm != "cart" or self.features[one.feature].kind != "categorical":
            return []
        if (
            not self.notation.has_impurity
            or one.feature in self.withheld
            or len(scorer.data.rows) > MOST_ROWS_FOR_VALUES
        ):
            return []
        (rows,) = self._audit.rows_at({step.node})
        return single_values(scorer, rows, one.feature)

    def _values(self, one: Candidate, values: Sequence[SingleValue]) -> Iterator[Block]:
        """Each value against the others. Those that do as well as the column's best test are in bold."""
        prose, number = self.prose, self.notation.number
        best = one.remainder or 0.0
        is_best = partial(isclose, best, rel_tol=1e-9, abs_tol=NOISE)
        rows: list[Sequence[Inline]] = []
        for value in values:
            name = clipped(self.wording.feature_value(one.feature, value.category), NAME_CELLS)
            total = numbers.amount(sum(value.weights))
            sides = zip(value.weights, value.impurities, strict=True)
            terms = [math("{}/{} × {}", numbers.amount(weight), total, number(own)) for weight, own in sides]
            score = number(value.remainder)
            marked = Strong if is_best(value.remainder) else str
            rows.append([marked(name), Formula(math("{} + {}", *terms)), marked(score)])
        yield Paragraph(prose.say("each value"))
        yield Table([prose.text("Value"), prose.text("Value and others"), self._after_heading()], rows, "lrr")
        least = min(value.remainder for value in values)
        if is_best(least):
            yield Paragraph(prose.say("best value"))
        else:
            yield Paragraph(prose.say("best subset" if best < least else "best allowed value"))

    def _after_heading(self) -> str:
        """What the branches' mean impurity is called."""
        return self.prose.heading(next(iter(self.figures(deducted=False))))

    def _cuts(self, node: RowGroup, one: Candidate, cuts: Sequence[Cut]) -> Iterator[Table]:
        feature = self.features[one.feature]
        best = one.between or (0.0, 0.0)
        heads = [
            self._threshold(one, float(f"{cut.threshold:.7g}") if feature.kind != "date" else cut.threshold)
            for cut in cuts
        ]
        number = self.notation.number
        lines: list[tuple[Inline, list[str]]] = [(Formula(self.notation.fall), [number(cut.gain) for cut in cuts])]
        if self.training.algorithm == "cart" and self.notation.has_impurity:
            # Textbooks have CART compare what is left, and not what is gained.
            left = (node.impurity - cut.gain for cut in cuts)
            lines.insert(0, (self._after_heading(), [number(own * (own > NOISE * node.impurity)) for own in left]))

        def marked(text: str, cut: Cut) -> Inline:
            if best[0] <= cut.threshold < best[1]:
                return Strong(text)
            return text if cut.admissible else f"({text})"

        widest = max(6, *map(width, heads), *(width(text) + 2 for _, texts in lines for text in texts))
        room = self.notation.page.cells(76 if lines[1:] else 82)
        tables = -(-len(cuts) // max(2, min(CUTS_A_ROW, room // (widest + 1))))
        each = -(-len(cuts) // tables)
        for start in range(0, len(cuts), each):
            part = slice(start, start + each)
            rows = [[label, *map(marked, texts[part], cuts[part])] for label, texts in lines]
            yield Table([self.prose.text("Midpoint"), *heads[part]], rows, "l" + "r" * len(heads[part]))

    def _counts(self, node: RowGroup, one: Candidate) -> Table:
        prose, notation = self.prose, self.notation
        shown, others = self.present(node, MOST_CLASS_COLUMNS)
        head = self.class_heads(shown)
        if others:
            head.append(prose.text("others"))
        head.append(prose.heading("weight" if self.weighted else "rows"))
        head += map(prose.heading, self.summaries)
        labels = [clipped(name, NAME_CELLS) for name in self._branch_names(one)[:MOST_BRANCHES]]
        # The fractions are put in where the table has room for them.
        room = notation.page.cells(76) - max(map(width, labels)) - sum(width(name) + 2 for name in head)
        worked = bool(shown) and not others and 17 * len(shown) + 8 <= room
        worked = worked and any(group.impurity > NOISE for group in one.branches)

        def row(label: str, group: RowGroup, scored: bool = True) -> list[Inline]:
            counts = [group.counts[at] for at in shown]
            if others:
                counts.append(sum(group.counts[at] for at in others))
            cells: list[Inline] = [label, *map(numbers.amount, (*counts, group.weight))]
            cells += [prose.measure(group.mean) for _ in self.summaries]
            if not notation.has_impurity:
                return [*cells, *map(notation.number, group.contrast[:2])]
            if not worked or not scored:
                return [*cells, notation.number(group.impurity) if scored else NOTHING]
            terms = tuple(part for term in notation.terms(group, self.order) for part in term)
            value = math("{}", notation.number(group.impurity))
            return [*cells, Formula(math("{} = {}", terms, value) if group.impurity > NOISE else value)]

        kept = len(labels) if len(labels) == len(one.branches) else MOST_BRANCHES // 2
        rows = [row(label, group) for label, group in zip(labels[:kept], one.branches, strict=False)]
        if rest := len(one.branches) - kept:
            rows.append([prose.text("more branches", count=rest), *[""] * (len(head) + 1)])
        if one.unknown and one.split_info is not None:
            rows.append(row(prose.text("missing branch"), one.unknown, False))
        last = [notation.of("D_v")] if notation.has_impurity else [math("O"), math("E")]
        return Table([prose.text("Branch"), *head, *map(Formula, last)], rows, "l" + "r" * (len(head) + len(last)))


def _short_ends(one: Candidate) -> tuple[float, float]:
    """The values on either side of a cut, with no more digits than keep the threshold between them."""
    assert one.between is not None and one.threshold is not None
    for digits in range(7, 17):
        low, high = (float(f"{value:.{digits}g}") for value in one.between)
        if low <= one.threshold < high:
            return low, high
    return one.between
