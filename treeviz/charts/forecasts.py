"""ROC and calibration curves, of training rows and test rows together."""

from abc import abstractmethod
from collections.abc import Sequence
from math import ceil, isclose, sqrt
from typing import Any, NamedTuple

import numpy as np

from treeviz.analysis.intervals import Estimate
from treeviz.analysis.probabilities import CalibrationCurve, Forecasts, RocCurve, probabilities_of
from treeviz.analysis.scoring import usual_event
from treeviz.charts.canvas import Canvas, chart_words, ring, series
from treeviz.charts.estimates import estimate_text, interval_text, score_text
from treeviz.charts.plot_area import round_step
from treeviz.charts.samples import Role, Sample, samples
from treeviz.charts.squares import Entry, Panel, Square, Squares
from treeviz.dataset.dataset import stand_in
from treeviz.dataset.events import given_event
from treeviz.errors import ModelError, TableError, listing
from treeviz.figure.colours import mix, ordered_classes
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Line, Mark, Point
from treeviz.model.ensemble import Ensemble
from treeviz.model.segments import Array, Floats
from treeviz.model.tree import Tree
from treeviz.options.given import Options
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording import numbers

# A ROC curve with more points has no dots, and only about this many of them are printed.
MOST_POINTS = 25
# In points: corners of a curve that are nearer together than this are drawn as one.
GRAIN = 0.3
# Whiskers of more points than this would hide the curve.
MOST_WHISKERS = 30


class Judged(NamedTuple):
    """A model's probabilities and answers on one table."""

    role: Role
    forecasts: Forecasts
    truth: Array
    answers: Array
    weights: Floats | None

    def own_point(self, event: int) -> Point:
        """The false and the true positive rate of the model's own answers."""
        weights = (self.answers >= 0) * (1.0 if self.weights is None else self.weights)
        sides = (self.truth != event, self.truth == event)
        false, true = (float(np.average(self.answers[side] == event, weights=weights[side])) for side in sides)
        return false, true


def judged(model: Tree | Ensemble, options: Options, kind: str) -> list[Judged]:
    tree = stand_in(model)
    if not outcome_of(tree).is_prediction:
        raise ModelError("this tree is one term in a booster's sum, so it has no probabilities; chart the whole model")
    if not tree.classes:
        raise ModelError(f"the {kind} chart is for a model that predicts classes; score says how well this one does")
    return [_judged(model, sample) for sample in samples(model, options)]


def _judged(model: Tree | Ensemble, sample: Sample) -> Judged:
    tree, dataset = stand_in(model), sample.dataset
    found = dataset.predictions(model, labelled=True)
    if not found.gives_probabilities:
        raise ModelError("this model gives classes without probabilities, so it has no such curve; chart its confusion")
    if (probabilities := probabilities_of(found)) is None:
        raise ModelError("the tree has too many leaves and classes for such a curve; chart its confusion")
    truth = dataset.rows(tree).truth
    weights = dataset.row_weights(tree)
    forecasts = Forecasts(probabilities, truth, weights)
    if not forecasts.rows:
        raise TableError(
            f"no row of {dataset.raw.source} has both an answer and a weight, so there is nothing to chart"
        )
    return Judged(sample.role, forecasts, truth, found.row_answers(), weights)


class _OfEvents(Squares):
    """A square for the event or, where there is none, for each class against the rest: the commonest `top` of them."""

    score_key: str

    def __init__(self, tree: Tree, tables: Sequence[Judged], options: Options, top: int) -> None:
        self.tree, self.tables = tree, tables
        event = given_event(tree, options.style)
        event = usual_event(tree.labels()) if event is None else event
        self.is_each = event is None
        every = ordered_classes(tree.classes) if event is None else [event]
        usable = [own for own in every if any(self._has_curve(table, own) for table in tables)]
        if not usable:
            names = listing(tree.shown_classes()[own] for own in every)
            raise TableError(
                f"a ROC curve needs rows with the class {names} and rows without it, and the table lacks some"
            )
        self.events = sorted(usable, key=lambda own: -sum(table.forecasts.class_rows[own] for table in tables))
        self.most = top
        self.curves = {
            (table.role, own): self._curve(table, own)
            for table in tables
            for own in usable
            if self._has_curve(table, own)
        }
        self.numbers = {table.role: {} for table in tables}
        for (role, own), curve in self.curves.items():
            self.numbers[role][tree.labels()[own]] = curve
        if len(usable) <= top:
            self.events = usable
        self.lacks = ("colors", "unit", *(() if self.is_each else ("top",)))

    def _has_curve(self, table: Judged, event: int) -> bool:
        return True

    @abstractmethod
    def _curve(self, table: Judged, event: int) -> Any: ...

    @abstractmethod
    def _score(self, curve: Any) -> Estimate: ...

    def _lines(self, event: int) -> list[tuple[Judged, Any, bool]]:
        """Each table that has a curve for the event, that curve, and whether it is drawn strongly."""
        tables = (table for table in self.tables if (table.role, event) in self.curves)
        return [(table, self.curves[table.role, event], table is self.tables[-1]) for table in tables]

    def panels(self, styled: StyledTree) -> list[Panel]:
        words, digits = chart_words(styled), styled.style.digits

        def entry(table: Judged, event: int) -> Entry:
            texts = [numbers.NOTHING] * 2
            if curve := self.curves.get((table.role, event)):
                score = self._score(curve)
                texts = [estimate_text(score, digits, words), score_text(score.value, digits)]
            return Entry(table is self.tables[-1], words[f"{table.role} rows"], f"{table.forecasts.rows:,}", *texts)

        shown = self.events[: self.most]
        return [Panel(_event_name(styled, own), [entry(table, own) for table in self.tables]) for own in shown]

    def _summary(self, styled: StyledTree) -> list[list[str]]:
        words, digits = chart_words(styled), styled.style.digits
        rows = [[words[key] for key in ("event", "sample", "rows", "events", self.score_key, "interval")]]
        for event in self.events:
            for table, curve, _ in self._lines(event):
                score, counts = self._score(curve), (table.forecasts.rows, table.forecasts.class_rows[event])
                names = styled.wording.classes[event], words[f"{table.role} rows"]
                rows.append(
                    [*names, *map(str, counts), score_text(score.value, digits), interval_text(score, digits, words)]
                )
        return rows

    def _class_notes(self, styled: StyledTree, shown: int) -> list[str]:
        words = chart_words(styled)
        if len(self.events) == 1 or self.most == 1:
            notes = [words["positive class"].format(_event_name(styled, self.events[0]))]
        else:
            notes = [words["each class"].format(words[self.score_key])]
        if self.is_each and (rest := len(self.tree.classes) - shown):
            notes.append(words["classes left out"].format(rest))
        return notes

    def notes(self, styled: StyledTree) -> list[str]:
        words, notes = chart_words(styled), []
        weighted = [words[f"{table.role} rows"] for table in self.tables if table.weights is not None]
        if weighted:
            is_all = len(weighted) == len(self.tables)
            notes.append(words["all weighted"] if is_all else words["some weighted"].format(weighted[0]))
        if unanswered := sum(table.forecasts.unanswered for table in self.tables):
            notes.append(words["left unanswered"].format(unanswered))
        for table in self.tables:
            if len(self.events) == 1 and not self._has_curve(table, self.events[0]):
                notes.append(words["no curve"].format(words[f"{table.role} rows"]))
        return notes


class RocChart(_OfEvents):
    """`numbers[role][label]` is a `RocCurve`."""

    score_key = "AUC"

    def __init__(self, tree: Tree, tables: Sequence[Judged], options: Options, top: int) -> None:
        super().__init__(tree, tables, options, top)
        self.is_dotted = all(len(curve.thresholds) <= MOST_POINTS for curve in self.curves.values())
        # Among more classes, the answers come from no one threshold, and so need not lie on a curve.
        self._is_ringed = len(tree.classes) == 2

    def _has_curve(self, table: Judged, event: int) -> bool:
        return table.forecasts.can_rank(event)

    def _curve(self, table: Judged, event: int) -> RocCurve:
        return table.forecasts.roc(event)

    def _score(self, curve: RocCurve) -> Estimate:
        return curve.auc

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["roc"]

    def captions(self, styled: StyledTree) -> tuple[str, str, str]:
        words = chart_words(styled)
        return words["roc across"], words["roc up"], words["AUC"]

    def marks(self, canvas: Canvas, square: Square, panel: int) -> list[Mark]:
        marks: list[Mark] = []
        event = self.events[panel]
        for _, curve, is_strong in self._lines(event):
            kept = _spaced(curve, ceil(2 * square.side / GRAIN))
            points = list(
                map(square.at, curve.false_positive_rate[kept].tolist(), curve.true_positive_rate[kept].tolist())
            )
            marks += series(canvas, points, points[1:-1] if self.is_dotted else [], is_strong)
        if self._is_ringed:
            marks.append(ring(canvas, square.at(*self._lines(event)[-1][0].own_point(event))))
        return marks

    def drawn_notes(self, styled: StyledTree, shown: int) -> list[str]:
        words = chart_words(styled)
        notes = self._class_notes(styled, shown)
        if self._is_ringed:
            table = self._lines(self.events[0])[-1][0]
            false, true = table.own_point(self.events[0])
            shares = (score_text(own, styled.style.digits) for own in (true, 1 - false))
            notes.append(words["own answers"].format(words[f"{table.role} rows"], *shares))
        return notes

    def notes(self, styled: StyledTree) -> list[str]:
        words = chart_words(styled)
        means = [(table.role, table.forecasts.macro_auc()) for table in self.tables if self.is_each]
        texts = [
            f"{words[f'{role} rows']} {estimate_text(mean, styled.style.digits, words)}" for role, mean in means if mean
        ]
        notes = [words["mean AUC"].format(words["comma"].join(texts))] if texts else []
        return [*notes, *super().notes(styled)]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words = chart_words(styled)
        rows = self._summary(styled)
        if self.is_each:
            return rows
        lines = self._lines(self.events[0])
        rows += [[], [words[key] for key in ("sample", "least probability", "sensitivity", "specificity")]]
        for table, curve, _ in lines:
            for at in _spaced(curve, MOST_POINTS)[1:]:
                shares = curve.thresholds[at], curve.true_positive_rate[at], 1 - curve.false_positive_rate[at]
                rows.append([words[f"{table.role} rows"], *(score_text(own, styled.style.digits) for own in shares)])
        if not self.is_dotted:
            rows += [[], [words["some points"]]]
        return rows


class CalibrationChart(_OfEvents):
    """`numbers[role][label]` is a `CalibrationCurve`."""

    score_key = "Brier score"

    def __init__(self, tree: Tree, tables: Sequence[Judged], options: Options, top: int, bins: int | None) -> None:
        self._bins = bins
        super().__init__(tree, tables, options, top)
        lines = [line for event in self.events[:top] for line in self._lines(event)]
        self._has_whiskers = all(len(curve.predicted) <= MOST_WHISKERS for _, curve, _ in lines)
        self.is_joined = any(curve.is_binned for curve in self.curves.values())
        # A rare event fills only a corner of the whole square.
        highest = max(
            max(said, (rate.high if is_strong else None) or rate.value)
            for _, curve, is_strong in lines
            for said, rate in zip(curve.predicted, curve.observed, strict=True)
        )
        step = round_step(highest / 5 or 0.2)
        self.top = 1.0 if highest > 0.6 else step * max(1, ceil(highest / step))

    def _curve(self, table: Judged, event: int) -> CalibrationCurve:
        return table.forecasts.calibration(event, self._bins)

    def _score(self, curve: CalibrationCurve) -> Estimate:
        return curve.brier

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["calibration"]

    def captions(self, styled: StyledTree) -> tuple[str, str, str]:
        words = chart_words(styled)
        return words["calibration across"], words["calibration up"], words["Brier score"]

    def marks(self, canvas: Canvas, square: Square, panel: int) -> list[Mark]:
        whiskers: list[Mark] = []
        marks: list[Mark] = []
        colour = mix(canvas.theme.background, canvas.theme.high, 0.45)
        for _, curve, is_strong in self._lines(self.events[panel]):
            pairs = list(zip(curve.predicted, curve.observed, strict=True))
            points = [square.at(said, rate.value) for said, rate in pairs]
            if curve.is_binned:
                marks += series(canvas, points, points, is_strong)
            else:
                # Leaves differ in size, and a line through a leaf of one row would make much of it.
                total = sum(rate.samples for rate in curve.observed)
                for point, rate in zip(points, curve.observed, strict=True):
                    size = max(0.55, sqrt(rate.samples / total * square.side / canvas.pen.em) * 0.75)
                    marks += series(canvas, [], [point], is_strong, size)
            if is_strong and self._has_whiskers:
                ends = ([square.at(said, rate.low), square.at(said, rate.high)] for said, rate in pairs)
                whiskers += [Line(own, colour, canvas.stroke(0.8)) for own in ends]
        return [*whiskers, *marks]

    def drawn_notes(self, styled: StyledTree, shown: int) -> list[str]:
        words = chart_words(styled)
        notes = self._class_notes(styled, shown)
        notes.append(words["binned" if self.is_joined else "unbinned"])
        if self._has_whiskers:
            notes.append(words["Wilson whiskers"])
        return notes

    def notes(self, styled: StyledTree) -> list[str]:
        words, notes = chart_words(styled), []
        trained = [curve for (role, _), curve in self.curves.items() if role == "training"]
        pairs = [pair for curve in trained for pair in zip(curve.predicted, curve.observed, strict=True)]
        if pairs and all(isclose(said, rate.value, abs_tol=1e-9) for said, rate in pairs):
            notes.append(words["on the diagonal"])
        if self.tree.training and self.tree.training.class_weight:
            notes.append(words["class weights shift"])
        return [*notes, *super().notes(styled)]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words, digits = chart_words(styled), styled.style.digits
        headings = ("event", "sample", "rows", "calibration across", "calibration up", "interval")
        rows = [*self._summary(styled), [], [words[key] for key in headings]]
        for event in self.events:
            for table, curve, _ in self._lines(event):
                names = styled.wording.classes[event], words[f"{table.role} rows"]
                for said, rate in zip(curve.predicted, curve.observed, strict=True):
                    shares = score_text(said, digits), score_text(rate.value, digits)
                    rows.append([*names, str(rate.samples), *shares, interval_text(rate, digits, words)])
        return rows


def _event_name(styled: StyledTree, event: int) -> str:
    return styled.wording.of_target(styled.wording.classes[event])


def _spaced(curve: RocCurve, most: int) -> Array:
    """The positions of all the curve's points or, of more than `most`, of some at even steps along it."""
    if len(curve.thresholds) <= most:
        return np.arange(len(curve.thresholds))
    along = curve.false_positive_rate + curve.true_positive_rate
    after = along.searchsorted(np.linspace(0, 2, most))
    # With the point before each long stretch too, a straight stretch keeps both its ends.
    starts = np.flatnonzero(np.diff(along) > 2 / most)
    return np.union1d(after.clip(0, len(along) - 1), starts)
