"""The document that works a tree out, node by node."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.pruning_run import PruningRun
from treeviz.analysis.working import Candidate, Step, ranked
from treeviz.charts import gains
from treeviz.charts.canvas import Painter, chart_figure
from treeviz.charts.p_values import PValueBars
from treeviz.errors import OptionError
from treeviz.figure.compose import compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.figure.setting import Emphasis
from treeviz.figure.space import COLUMN_MARGIN, Space
from treeviz.learn.plan import NAMES
from treeviz.model.tree import Tree
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.reports.document import (
    Blank,
    Block,
    Document,
    Equations,
    Formula,
    Heading,
    Inline,
    Paragraph,
    Picture,
    Strong,
)
from treeviz.reports.formulas import math
from treeviz.reports.notation import Notation
from treeviz.reports.page import DocumentPage
from treeviz.reports.prose import Prose
from treeviz.reports.sections.candidates import Candidates
from treeviz.reports.sections.exercise import MOST_ROWS, ExerciseSheet
from treeviz.reports.sections.pruning import PruningSection
from treeviz.reports.sections.significance import SignificanceWorking
from treeviz.reports.sections.significance_verdicts import SignificanceVerdicts
from treeviz.reports.sections.verdicts import Verdicts
from treeviz.tables.table import Examples
from treeviz.wording import numbers
from treeviz.wording.footnotes import edits
from treeviz.wording.nodes import printable

MOST_CLASSES_NAMED = 8
# With more nodes asked for, only the first has its charts.
MOST_CHARTED = 4
MOST_BARS = 12
CHART_WIDTH, CHART_SIZE, LARGEST_CHART_SIZE = 400.0, 9.0, 18.0
SECTIONS = ("opening", "working", "verdicts", "pruning", "exercise")
# The method's symbols that have a subscript or a sign. The others are the letters that name them.
SYMBOLS = {"nv": "n_v", "Dv": "D_v", "p": "p_k", "mean": "ȳ", "y": "y_i"}
SYMBOLS |= {letter: f"{letter}_t" for letter in "drl"}
SYMBOLS |= {letter: letter for letter in "DnAvkmtEO"}


class Extent(NamedTuple):
    # Whether the user named the nodes. A leaf then gets its full working too.
    named: bool
    most_candidates: int
    most_decisions: int


class Explainer:
    def __init__(self, audit: SplitAudit, style: Style, shows_values: bool | None = None) -> None:
        self.audit, self.tree, self.training, self.style = audit, audit.counted, audit.training, style
        page = DocumentPage.of(style)
        self.zoom = max(1.0, page.zoom)
        chart_size = min(CHART_SIZE * self.zoom, page.text_size, LARGEST_CHART_SIZE)
        self.styled = StyledTree(self.tree, replace(style, title=None, font_size=chart_size))
        self.wording = self.styled.wording
        self.prose = prose = Prose(self.wording.lang, style, *SECTIONS, names=self.wording.names)
        algorithm, criterion = self.training.algorithm, self.training.criterion
        is_wanted = algorithm == "c45" or criterion == "gain-ratio" or "gain_ratio" in (style.stats or ())
        self.columns = [one.name for one in audit.examples.features]
        self.notation = Notation(prose, criterion, self.columns, is_wanted and algorithm != "cart")
        if shows_values is None:
            shows_values = len(audit.examples.target.values) <= MOST_ROWS
        tested = {feature.name for feature in self.tree.tested_features()}
        withheld = set() if shows_values else set(self.columns) - tested
        self.candidates = Candidates(audit, self.wording, prose, self.notation, withheld)
        self.tests = None if self.training.significance is None else SignificanceWorking(audit, self.candidates)
        self.verdicts = (SignificanceVerdicts if self.tests else Verdicts)(audit, self.wording, prose, self.notation)

    def document(self, steps: Sequence[Step], extent: Extent, run: PruningRun | None = None) -> Document:
        prose = self.prose
        total = len(self.tree.nodes)
        blocks: list[Block] = [Paragraph(prose.sentences(self._standing()))]
        if not extent.named and len(steps) < total:
            options = {name: option(name, ...) for name in ("node", "max_nodes")}
            blocks.append(Paragraph(prose.say("some nodes", total=total, count=len(steps), **options)))
        if run:
            blocks += PruningSection(run, prose, extent.most_decisions).worked(self._tree_figure)
            blocks.append(Heading(1, prose.text("The pruned tree" if run.made_tree else "The tree")))
            blocks.append(Paragraph(prose.say("worked below"), "note"))
        marked = Emphasis(marked=[step.node for step in steps] if extent.named else [])
        blocks.append(Picture(partial(self._tree_figure, self.tree, marked, {}), trees=[("", self.wording)]))
        blocks += self._method()
        for index, step in enumerate(steps):
            blocks += self._node(step, extent, charted=not index or (extent.named and len(steps) <= MOST_CHARTED))
        return self._titled("title", blocks)

    def exercise(
        self, steps: Sequence[Step], extent: Extent, run: PruningRun | None, validation: Examples | None
    ) -> Document:
        """The sheet whose answer key is `document`."""
        prose, examples = self.prose, self.audit.examples
        if self.tests:
            raise OptionError(
                f"{option('blank', True)} makes exercises for ID3, C4.5 and CART, "
                f"and this tree was learned with {NAMES[self.training.algorithm]}; leave it out for the full working"
            )
        if self.wording.outcome.target.paired_with:
            raise OptionError(
                f"{option('blank', True)} has no exercise on rates or survival; leave it out for the working"
            )
        sheet = ExerciseSheet(self.audit, self.candidates)
        task = prose.say("task", rows=prose.rows(len(examples.target.values)), **self.verdicts.terms)
        weighted = prose.say("weighted") if self.candidates.weighted else []
        blocks: list[Block] = [
            Paragraph(prose.say("name and date", name=Blank.of(28), date=Blank.of(14))),
            Paragraph(prose.sentences([task, weighted, *sheet.limits(self.verdicts.least)])),
            *sheet.rows(examples),
            *self._method(),
            *sheet.nodes(steps, extent.named, extent.most_candidates),
        ]
        if run and validation:
            blocks += PruningSection(run, prose, extent.most_decisions).blank(list(sheet.rows(validation)))
        return self._titled("exercise title", blocks)

    def _titled(self, key: str, blocks: Sequence[Block]) -> Document:
        prose, target = self.prose, self.tree.target
        title = prose.text(f"{key} for" if target else key, target=prose.name(target))
        title = printable(self.style.title) if self.style.title else title
        return Document(title, blocks, prose.lang, self.wording.script, self.style)

    def _standing(self) -> Iterator[list[Inline]]:
        prose, audit, origin = self.prose, self.audit, self.tree.origin
        library = printable(origin.library) if origin else prose.text("elsewhere")
        rows = prose.rows(len(audit.scorer.data.rows))
        yield prose.say(audit.standing, algorithm=prose.text(self.training.algorithm), rows=rows, library=library)
        if edited := edits(self.wording):
            yield [edited]
        if not self.wording.outcome.is_prediction:
            yield prose.say("booster")
        if audit.lacking:
            yield prose.say("lacking", names=prose.names(audit.lacking))
        if audit.unscored:
            yield prose.say("unscored", names=prose.names(audit.unscored))
        if self.candidates.withheld:
            yield prose.say("withheld", values=option("values", True))
        if self.candidates.weighted:
            yield prose.say("weighted")

    def _method(self) -> Iterator[Block]:
        prose = self.prose
        yield Heading(1, prose.text("Method"))
        if self.tests:
            yield from self.tests.method()
            yield Paragraph(prose.sentences([*self.tests.rule(), *self._wishes()]))
        else:
            yield from self._scoring()
        yield Paragraph(prose.say("rounding"), "note")

    def _scoring(self) -> Iterator[Block]:
        prose, training = self.prose, self.training
        symbols = {key: Formula(math(pattern)) for key, pattern in SYMBOLS.items()}
        impurity = "entropy" if training.criterion == "gain" else training.criterion
        kind = "ratio" if self.notation.with_ratio else impurity
        yield Paragraph(prose.sentences([prose.say("symbols", **symbols), prose.say(f"{kind} symbols", **symbols)]))
        yield Equations(self.notation.definitions())
        rule = [prose.say(f"{training.algorithm} rule", least=self.verdicts.least, **self.verdicts.terms)]
        if any(column.kind != "categorical" for column in self.audit.examples.features):
            deduction = Formula(math("(log_2 m) ∕ n"))
            key = "snapping" if training.algorithm == "c45" else "midpoints"
            rule.append(prose.say(key, m=Formula(math("m")), deduction=deduction))
        yield Paragraph(prose.sentences([*rule, *self._wishes()]))

    def _wishes(self) -> Iterator[list[Inline]]:
        """How ties are settled, and the root's test if it was asked for."""
        prose = self.prose
        training = self.training
        labels = set(map(str, self.tree.classes))
        columns = [name for name in training.prefer if name in self.columns]
        keys = ("preferred rightmost", "rightmost") if training.algorithm == "ctree" else ("preferred", "leftmost")
        yield prose.say(keys[not columns], names=prose.names(columns))
        if classes := [name for name in training.prefer if name in labels]:
            yield prose.say("preferred classes", names=prose.names(classes, classes=True))
        if training.root_split:
            yield prose.say("forced root", name=prose.name(training.root_split))

    def _node(self, step: Step, extent: Extent, charted: bool) -> Iterator[Block]:
        prose, node, working = self.prose, self.tree.nodes[step.node], step.working
        key = "split heading" if node.split else "leaf heading"
        yield Heading(1, prose.text(key, node=str(node.id), name=self.wording.title(node)))
        verdict = self.verdicts.verdict(step)
        if not node.split and working.stop in ("pure", "empty"):
            yield Paragraph(prose.sentences([self._held(step), verdict]))
            return
        yield Paragraph(self._held(step))
        if working.node.weight and not self.tests and self.notation.has_impurity:
            yield Equations(self.notation.node(working.node, self.candidates.order))
        every = ranked(working, self.verdicts.by_ratio)
        # Where a limit stops growth before any column is scored, the candidates are not part of the story.
        if node.split or extent.named or (working.stop not in ("small", "depth") and self.audit.standing == "training"):
            most = extent.most_candidates if node.split or extent.named else 0
            if self.tests:
                yield from self.tests.node(step, most, self.verdicts.is_own_choice(step))
            else:
                yield from self._candidates(step, every, most)
        yield Paragraph(verdict, "verdict")
        if kept := self.verdicts.kept(step):
            yield Paragraph(kept)
        if charted and every:
            yield from self._charts(step, every)
        elif charted and working.tests and working.tests.columns[1:]:
            yield Picture(partial(self._chart, PValueBars(self.audit, step.node, working, MOST_BARS)))

    def _held(self, step: Step) -> list[Inline]:
        prose, group, candidates = self.prose, step.working.node, self.candidates
        held = ""
        for summary in candidates.summaries:
            held = prose.text("with summary", name=prose.text(summary), value=prose.measure(group.mean))
        if group.counts:
            shown, others = candidates.present(group, MOST_CLASSES_NAMED)
            key = "class weight" if candidates.weighted else "class count"
            parts = [
                prose.text(key, name=candidates.classes[at], count=numbers.amount(group.counts[at])) for at in shown
            ]
            if others:
                parts.append(prose.text("unnamed classes", count=len(others)))
            held = prose.text(f"{key}s", counts=prose.text("list comma").join(parts))
        reached = "reached" if step.node else "at root"
        key = reached if group.weight else "unreached"
        return prose.say(key, path=Strong(self.wording.path(step.node)), rows=prose.rows(group.samples), held=held)

    def _candidates(self, step: Step, every: Sequence[Candidate], most: int) -> Iterator[Block]:
        prose, working, split = self.prose, step.working, self.tree.nodes[step.node].split
        unparted = [one for one in working.candidates if len(one.branches) < 2]
        for key, fault in (("one-value", "one-value"), ("no cut", "too-few")):
            if names := [one.feature for one in unparted if one.fault == fault]:
                yield Paragraph(prose.say(key, names=prose.names(names)))
        if not every:
            return
        worked = {one.feature for one in every[:most]}
        if most:
            worked |= {max(every, key=lambda one: one.gain or 0.0).feature, split.feature if split else ""}
        shown = [one for one in working.candidates if one.feature in worked and len(one.branches) > 1]
        if shown:
            yield from self.candidates.class_key(working.node)
        for one in shown:
            yield from self.candidates.working(step, one)
        if shown:
            yield Heading(2, prose.text("Ranking"))
        yield from self.candidates.average(step)
        yield from self.candidates.ranking(step, every, self.verdicts.is_own_choice(step))
        if 0 < len(shown) < len(every):
            tied = [name for name in working.ties if name not in worked]
            said = [prose.say("not worked tied", names=prose.names(tied))] if tied else []
            if rest := len(every) - len(shown) - len(tied):
                said.append(prose.say("not worked others" if working.forced else "not worked", count=rest))
            yield Paragraph(prose.sentences(said), "note")

    def _charts(self, step: Step, every: Sequence[Candidate]) -> Iterator[Picture]:
        if every[1:]:
            bars = gains.CandidateBars(self.audit, step.node, step.working, MOST_BARS)
            if not self.notation.with_ratio:
                del bars.panels[1:]
            yield Picture(partial(self._chart, bars))
        if every[0].between and every[0].feature not in {*step.cuts, *self.candidates.withheld}:
            yield Picture(partial(self._chart, gains.ThresholdCurve(self.audit, step.node, every[0])))

    def _chart(self, painter: Painter, width: float, height: float) -> Figure:
        return chart_figure(
            self.styled, painter, Space(min(width, CHART_WIDTH * self.zoom), height, COLUMN_MARGIN, True)
        )

    def _tree_figure(
        self, tree: Tree, emphasis: Emphasis, notes: Mapping[int, str], width: float, height: float
    ) -> Figure:
        """Notes number the decisions of pruning, on a tree whose nodes' own numbers are not those of the text."""
        page = "slide" if self.style.page == "slide" else None
        style = replace(self.style, title=None, node_ids=not notes, note=dict(notes), page=page, orientation=None)
        if style.stats is None and self.training.algorithm == "id3" and not self.notation.with_ratio:
            style = replace(style, stats=tuple(sorted(self.wording.shown - {"gain_ratio", "correct"})))
        styled = StyledTree(tree, style, emphasis, fonts=self.styled.fonts)
        # On a slide the tree grows to fill its room.
        pages = compose(styled, space=Space(width, height, COLUMN_MARGIN, bool(page), bool(page))).pages
        return Figure(pages, styled.fonts, styled.wording.description())
