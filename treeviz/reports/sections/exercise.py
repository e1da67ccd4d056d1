"""The exercise sheet: the working with its results left blank.

Nothing on it may depend on a result. Columns come in the table's order, and a node below the root, unless it was asked
for by number, gets a form that would suit any node: its path, or a column that it lacked, would tell what won above.
"""

from collections.abc import Iterator, Sequence
from math import isclose

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.working import Step
from treeviz.learn.complexity import DEFAULT_SHARE
from treeviz.reports.document import Blank, Block, Formula, Heading, Inline, Paragraph, Strong, Table, clipped
from treeviz.reports.formulas import Math
from treeviz.reports.sections.candidates import MOST_BRANCHES, MOST_CLASS_COLUMNS, MOST_RANKED, NAME_CELLS, Candidates
from treeviz.tables.table import Column, Examples
from treeviz.wording import numbers

# A larger table is not printed, and must be handed out as a file.
MOST_ROWS, MOST_COLUMNS = 40, 10
NUMBER = Blank.of(6)
NAME = Blank.of(14)
WORKING = Blank.of(44)
DRAWING_LINES = 17


class ExerciseSheet:
    def __init__(self, audit: SplitAudit, candidates: Candidates) -> None:
        self.candidates, self.examples, self.training = candidates, audit.examples, audit.training
        self.scorer = audit.scorer
        self.prose, self.notation, self.wording = candidates.prose, candidates.notation, candidates.wording

    def rows(self, examples: Examples) -> Iterator[Block]:
        prose = self.prose
        count = len(examples.target.values)
        if count > MOST_ROWS or len(examples.features) > MOST_COLUMNS or self.candidates.withheld:
            yield Paragraph(prose.say("rows apart", rows=prose.rows(count)), "note")
            return
        columns = [*examples.features, examples.target]
        head = ["#", *(prose.name(column.name) for column in columns)]
        cells = [[str(row + 1) for row in range(count)], *(self._cells(own, own is examples.target) for own in columns)]
        align = "r" + "".join("r" if column.kind == "numeric" else "l" for column in columns)
        if examples.weights is not None:
            head = [*head, prose.heading("weight")]
            align = align + "r"
            cells.append([f"{weight:g}" for weight in examples.weights.tolist()])
        yield Table(head, list(zip(*cells, strict=True)), align)

    def nodes(self, steps: Sequence[Step], named: bool, most: int) -> Iterator[Block]:
        """`most` columns get a working of their own at the root, or at a node that was `named`."""
        prose, nodes = self.prose, self.wording.tree.nodes
        if named:
            for step in steps:
                yield Heading(1, prose.text("node to work", node=str(step.node)))
                path = self.wording.path(step.node)
                yield from self._node(prose.say("rows under", path=Strong(path)) if path else [], most)
            return
        yield Heading(1, prose.text("root to work"))
        yield from self._node([], most)
        # The key also ranks the columns where a split grew and was cut.
        later = sum(bool(nodes[step.node].split or (step.fate and step.working.winner)) for step in steps if step.node)
        for number in range(2, later + 2):
            yield Heading(1, prose.text("split to work", number=number))
            if number == 2:
                yield Paragraph(prose.say("later splits"), "note")
            yield from self._node(prose.say("rows under", path=WORKING), 0)
        yield Heading(1, prose.text("Draw the tree"))
        yield Paragraph([Blank("_" * 60, DRAWING_LINES)])

    def _node(self, place: Sequence[Inline], most: int) -> Iterator[Block]:
        prose, notation, columns = self.prose, self.notation, self.examples.features[:MOST_RANKED]
        if place:
            yield Paragraph(place)
        held = self._held()
        yield Table(held, [[NUMBER] * len(held)], "r" * len(held))
        yield self._line(notation.of())
        for column in columns[:most]:
            yield Heading(2, prose.name(column.name))
            if column.kind != "categorical":
                yield Paragraph(prose.say("cuts to try", cuts=WORKING))
            yield self._counts([prose.text("Branch")], self._branches(column))
            yield from map(self._line, self._formulas(column))
        if rest := columns[most:]:
            labels = [
                ["" if at else self._name(column), *branch]
                for column in rest
                for at, branch in enumerate(self._branches(column))
            ]
            yield Heading(2, prose.text("Other columns" if most else "The branches"))
            yield self._counts([prose.heading("column"), prose.text("Branch")], labels)
        numeric = any(own.kind != "categorical" for own in columns)
        deducted = self.training.algorithm == "c45"
        head = [*(["threshold"] if numeric else []), *self.candidates.figures(numeric and deducted)]
        yield Heading(2, prose.text("The candidates"))
        yield Table(
            list(map(prose.heading, ("column", *head))),
            [[self._name(column), *[Blank.of(10)] * len(head)] for column in columns],
            "l" + "r" * len(head),
        )
        if hidden := len(self.examples.features) - len(columns):
            yield Paragraph(prose.say("more columns", count=hidden), "note")
        if deducted:
            yield Paragraph([*prose.say("average"), " ", Blank.of(30)])
        yield Paragraph(prose.say("blank verdict", name=NAME, why=Blank.of(36)), "verdict")

    def limits(self, least: str) -> Iterator[list[Inline]]:
        """The options without which the student would grow another tree. `least` is what a leaf must hold."""
        training = self.training
        for name in ("max_depth", "max_leaves", "min_gain"):
            if (value := getattr(training, name)) is not None:
                yield self.prose.say(f"limit {name}", value=numbers.exact(value))
        if training.algorithm != "c45" and (training.min_leaf or training.min_share):
            yield self.prose.say("limit least", value=least)
        scorer = self.scorer
        if training.alpha and isclose(training.alpha, DEFAULT_SHARE * scorer.examine(scorer.root).node.impurity):
            # As a number, the usual price would give the root's impurity away.
            share = self.prose.text("share of the root", share=numbers.percent(DEFAULT_SHARE))
            yield self.prose.say("limit cost-complexity", value=share)
        elif price := training.confidence or training.alpha:
            yield self.prose.say(f"limit {training.pruning}", value=numbers.measure(price))
        if training.pruning == "reduced-error":
            yield self.prose.say("limit validation")

    def _formulas(self, column: Column) -> Iterator[Math]:
        notation, name = self.notation, column.name
        yield notation.after(name)
        yield notation.score(notation.fall, name)
        if net := self.training.algorithm == "c45" and column.kind != "categorical":
            yield notation.score("NetGain", name)
        if notation.with_ratio:
            yield notation.score("SplitInfo", name)
            yield notation.score("NetGainRatio" if net else "GainRatio", name)

    def _line(self, left: Math) -> Paragraph:
        return Paragraph([Formula(left), " = ", WORKING, " = ", Blank.of(8)])

    def _name(self, column: Column) -> str:
        return clipped(self.prose.name(column.name), NAME_CELLS)

    def _branches(self, column: Column) -> list[list[Inline]]:
        """Where the cut or the subsets are for the student to find, two unnamed branches."""
        names: list[Inline] = [NAME, NAME]
        if column.kind == "categorical" and self.training.algorithm != "cart":
            shown = (self.wording.feature_value(column.name, own) for own in column.categories[:MOST_BRANCHES])
            names = [clipped(name, NAME_CELLS) for name in shown]
            # Blanks for only the untested columns would give the answer away.
            if self.candidates.withheld:
                names = [NAME] * len(names)
            if rest := len(column.categories) - len(names):
                names.append(self.prose.text("more branches", count=rest))
        if self.training.algorithm != "cart" and column.absent().any():
            names.append(self.prose.text("missing branch"))
        return [[name] for name in names]

    def _held(self) -> list[str]:
        """The headings of what a node or a branch holds."""
        prose, candidates = self.prose, self.candidates
        classes = [clipped(candidates.classes[at], NAME_CELLS // 2) for at in candidates.order]
        if len(classes) > MOST_CLASS_COLUMNS:
            classes[MOST_CLASS_COLUMNS - 1 :] = [prose.text("others")]
        size = prose.heading("weight" if candidates.weighted else "rows")
        return [*classes, size, *map(prose.heading, candidates.summaries)]

    def _counts(self, head: Sequence[str], labels: Sequence[Sequence[Inline]]) -> Table:
        figures = self._held()
        blanks = [*[NUMBER] * len(figures), Blank.of(max(6, 44 - 7 * len(figures)))]
        return Table(
            [*head, *figures, Formula(self.notation.of("D_v"))],
            [[*label, *blanks] for label in labels],
            "l" * len(head) + "r" * len(blanks),
        )

    def _cells(self, column: Column, is_target: bool) -> list[str]:
        wording = self.wording
        values = column.values.tolist()
        if is_target:
            return [wording.names.label(column.labels[own]) if column.labels else f"{own:.12g}" for own in values]
        if column.kind == "categorical":
            values = [None if own < 0 else column.categories[own] for own in values]
        return [clipped(wording.feature_value(column.name, own if own == own else None), NAME_CELLS) for own in values]
