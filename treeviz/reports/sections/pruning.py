"""Each decision of pruning on a validation table, and the tree with what was cut."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from treeviz.analysis.pruning_run import PruningDecision, PruningRun
from treeviz.figure.scene import Figure
from treeviz.figure.setting import Emphasis
from treeviz.options.spelling import option
from treeviz.reports.document import Blank, Block, Heading, Inline, Paragraph, Picture, Strong, Table, clipped
from treeviz.reports.prose import Prose
from treeviz.wording import numbers
from treeviz.wording.nodes import Wording

PATH_CELLS = 64
# So that a textbook's example has its decisions and its figure on one page.
FIGURE_SHARE = 0.6


class PruningSection:
    """Of more than `most` decisions, those nearest the root are shown."""

    def __init__(self, run: PruningRun, prose: Prose, most: int) -> None:
        self.run = run
        self.prose = prose
        self.wording = Wording(run.tried, prose.style)
        self.kind = "pre" if run.rule.pre_pruned else "post"
        self.is_accuracy = self.wording.outcome.target.score_name == "accuracy"
        self.measure = prose.text("accuracy" if self.is_accuracy else "validation error")
        numbered = list(enumerate(run.decisions, 1))
        self.shown = numbered[:most] if run.rule.pre_pruned else numbered[-most:]

    def worked(self, draw: Callable[..., Figure]) -> Iterator[Block]:
        """`draw` takes a tree, its emphasis, its notes, and then what a `Picture` is given."""
        prose, run = self.prose, self.run
        yield from self._opening()
        if not run.decisions:
            return
        yield self._table([self._row(number, one) for number, one in self.shown])
        if hidden := len(run.decisions) - len(self.shown):
            yield Paragraph(prose.say("more decisions", count=hidden, max_nodes=option("max_nodes", ...)), "note")
        last = run.decisions[-1]
        end = last.after if last.kept == run.rule.pre_pruned else last.before
        yield self._outcome(str(run.result.leaf_count()), self._score(run.decisions[0].before), self._score(end))
        notes = {one.node: self._note(number, one) for number, one in self.shown}
        yield Picture(partial(draw, run.tried, Emphasis(ghosted=run.removed()), notes), FIGURE_SHARE)

    def blank(self, rows: Sequence[Block]) -> Iterator[Block]:
        """`rows` shows the validation table."""
        yield from self._opening()
        yield from rows
        if self.run.decisions:
            yield self._table([[str(number), Blank.of(20), *[Blank.of(8)] * 5] for number, _ in self.shown])
            yield self._outcome(Blank.of(6), Blank.of(10), Blank.of(10))

    def _opening(self) -> Iterator[Block]:
        prose, run = self.prose, self.run
        ties = "ties kept" if run.rule.keep_ties else "ties cut"
        said = [
            prose.say(f"{self.kind} rule", rows=prose.rows(len(run.rows.y)), measure=self.measure),
            prose.say(f"{self.kind} {ties}"),
        ]
        if not run.made_tree:
            said.insert(0, prose.say("pruned otherwise" if run.rule.pruning == "reduced-error" else "not pruned so"))
        if run.rule.class_factors:
            said.append(prose.say("by class weights"))
        if run.shares_rows():
            said.append(prose.say("in parts"))
        if not run.decisions:
            said.append(prose.say("nothing to prune"))
        yield Heading(1, prose.text(f"{self.kind} heading"))
        yield Paragraph(prose.sentences(said))

    def _table(self, rows: Sequence[Sequence[Inline]]) -> Table:
        keys = ("Step", "Node", "Test", "As a leaf", f"{self.kind} before", f"{self.kind} after", "Decision")
        return Table([self.prose.text(key) for key in keys], rows, "rlllrrl")

    def _row(self, number: int, one: PruningDecision) -> list[Inline]:
        wording, node = self.wording, self.run.tried.nodes[one.node]
        path = clipped(wording.path(one.node), PATH_CELLS) or self.prose.text("root")
        scores = self._score(one.before), self._score(one.after)
        return [str(number), path, wording.title(node), self._answer(one), *scores, Strong(self._verdict(one))]

    def _note(self, number: int, one: PruningDecision) -> str:
        before, after = (self._score(error, brief=True) for error in (one.before, one.after))
        return self.prose.text("decision note", step=number, before=before, after=after, verdict=self._verdict(one))

    def _answer(self, one: PruningDecision) -> str:
        node = self.run.tried.nodes[one.node]
        return self.wording.answer(self.wording.outcome.answer(node) or 0)

    def _verdict(self, one: PruningDecision) -> str:
        if one.node == 0 and self.run.rule.root_split:
            return self.prose.text("is forced")
        return self.prose.text(f"{self.kind} {'kept' if one.kept else 'cut'}")

    def _outcome(self, leaves: Inline, start: Inline, end: Inline) -> Paragraph:
        key = "outcome of one" if leaves == "1" else "outcome"
        return Paragraph(self.prose.say(key, leaves=leaves, measure=self.measure, start=start, end=end), "verdict")

    def _score(self, error: float, brief: bool = False) -> str:
        if not self.is_accuracy:
            return self.prose.measure(self.run.score(error))
        share = numbers.fine_percent(self.run.score(error))
        whole = float(self.run.rows.weights.sum())
        # No-break spaces keep a table's cell on one line.
        return share if brief else f"{numbers.fraction(max(0.0, whole - error), whole)}\u00a0=\u00a0{share}"
