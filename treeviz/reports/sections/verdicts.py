"""In a few sentences: why a test won, why another lost, why a leaf stopped, and what pruning did."""

from collections.abc import Iterator

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.working import Candidate, Step, compared, net_gain, ranked
from treeviz.model import stats
from treeviz.model.splits import Threshold
from treeviz.model.tree import Node
from treeviz.options.spelling import option
from treeviz.outcomes.statistics import STATISTICS
from treeviz.reports.document import Formula, Inline, Strong
from treeviz.reports.formulas import math
from treeviz.reports.notation import Notation
from treeviz.reports.prose import Prose
from treeviz.wording import numbers
from treeviz.wording.catalogue import score_term
from treeviz.wording.nodes import Wording

Sentences = Iterator[list[Inline]]
# Scores closer than this are not worth remarking on.
SAME = 1e-6
# The stops that come after the columns have been compared.
NO_WINNER = ("no-test", "no-gain", "not-significant")


class Verdicts:
    def __init__(self, audit: SplitAudit, wording: Wording, prose: Prose, notation: Notation) -> None:
        self.audit, self.wording, self.prose, self.notation = audit, wording, prose, notation
        self.tree, self.training = audit.counted, audit.training
        self.by_ratio = self.training.criterion == "gain-ratio"
        measure = prose.text(score_term(self.training.criterion))
        self.terms = {"measure": measure, "algorithm": prose.text(self.training.algorithm)}
        rules = audit.scorer.rules
        self.least = prose.rows(max(rules.min_weight / rules.data.scale, rules.min_rows))

    def is_own_choice(self, step: Step) -> bool:
        """Whether the working shown is just what gave the tree its test."""
        split = self.tree.nodes[step.node].split
        same = split is not None and split.feature == step.working.winner
        return same and self.audit.standing == "training" and step.raised is None

    def verdict(self, step: Step, rival: str | None = None) -> list[Inline]:
        """`rival` is a column to account for, whatever its score."""
        node = self.tree.nodes[step.node]
        if step.working.forced and not node.edit:
            return self.prose.sentences(self._forced(step))
        if self.is_own_choice(step):
            return self.prose.sentences([*self._winner(step), *self._losers(step, rival)])
        if node.split or self.audit.standing != "training":
            return self.prose.sentences(self._afresh(step, node))
        losers = self._losers(step, rival) if rival and step.working.stop in NO_WINNER else ()
        return self.prose.sentences([*self._leaf(step, node), *losers])

    def kept(self, step: Step) -> list[Inline]:
        """Why pruning left a split standing; nothing if there was no pruning."""
        is_free = self.training.pruning == "cost-complexity" and not self.training.alpha
        if not step.trial or step.fate or step.working.forced or is_free:
            return []
        return self._trial(step, "kept")

    def _forced(self, step: Step) -> Sentences:
        prose, unforced = self.prose, step.working.unforced
        best, *others = ranked(step.working, self.by_ratio)
        yield prose.say("forced", **self._figures(best) | {"name": Strong(prose.name(best.feature))})
        if unforced == best.feature:
            yield prose.say("forced anyway")
        yield from (prose.say("forced over", **self._figures(one)) for one in others if one.feature == unforced)

    def _winner(self, step: Step) -> Sentences:
        prose, working = self.prose, step.working
        best, *others = ranked(working, self.by_ratio)
        said = self._figures(best) | {"name": Strong(prose.name(best.feature))}
        if any(one.deduction for one in others):
            # A rival may have the larger figure before its deduction.
            said["measure"] = prose.text(score_term(self.training.criterion, net=True))
        if working.ties:
            tied = [one.feature for one in working.candidates if one.feature in (best.feature, *working.ties)]
            yield prose.say(
                "wins preferred" if best.feature in self.training.prefer else "wins tie",
                names=prose.names(tied),
                **said,
            )
        elif all(one.fault for one in others):
            yield prose.say("wins alone", **said)
        elif working.average_gain is not None:
            said["gain"] = prose.statistic(net_gain(best))
            yield prose.say("wins c45", average=prose.statistic(working.average_gain), **said)
            if net_gain(best) < working.average_gain - SAME:
                yield prose.say("slack")
        else:
            yield prose.say("wins", **said)
        close = [one for one in others if one.merit is not None and one.feature not in working.ties][:1]
        if close and (theirs := self._figures(close[0]))["score"] == said["score"]:
            yield prose.say("close", digits=option("digits", ...), **theirs)
        if not best.gain:
            yield prose.say("zero", **self.terms)
        elif len(best.branches) >= 5 and not self.by_ratio and all(one.samples <= 1 for one in best.branches):
            yield prose.say("key")

    def _losers(self, step: Step, rival: str | None) -> Sentences:
        """The columns that a reader might have expected to win: those of the most gain and the best score."""
        every = {one.feature: one for one in ranked(step.working, self.by_ratio)}
        best = every.get(step.working.winner or "")
        named = [rival] if rival else []
        if best:
            for measure in (lambda one: one.gain or 0.0, lambda one: compared(one, self.by_ratio)):
                leader = max(every.values(), key=measure)
                named += [leader.feature] if measure(leader) > measure(best) + SAME else []
        for name in dict.fromkeys(named):
            if name not in every:
                yield self.prose.say("loses absent", name=self.prose.name(name))
            elif every[name] is not best and name not in step.working.ties:
                yield self._loser(every[name], best, step)

    def _loser(self, one: Candidate, best: Candidate | None, step: Step) -> list[Inline]:
        prose = self.prose
        said = self._figures(one)
        if one.fault == "too-few":
            rule = prose.text("two branches" if self.training.algorithm == "c45" else "every branch", least=self.least)
            return prose.say("loses too-few", rule=rule, **said)
        if one.fault:
            return prose.say("loses deduction", **said)
        if not one.eligible and step.working.average_gain is not None:
            return prose.say("loses below", **said | {"gain": prose.statistic(net_gain(one))})
        if best and (one.gain or 0.0) > (best.gain or 0.0) + SAME:
            return prose.say("loses net" if one.deduction else "loses ratio", **said)
        return prose.say("loses", **said)

    def _afresh(self, step: Step, node: Node) -> Sentences:
        """For rows that the test was not chosen on: what would win now, and what the tree has."""
        prose, working = self.prose, step.working
        if node.edit:
            yield prose.say(f"edit {node.edit}")
        if step.raised is not None:
            yield prose.say("raised" if step.raised == node.id else "under raised", node=str(step.raised))
        if working.winner:
            yield self._would_win(step)
            if working.ties:
                yield prose.say("would tie", names=prose.names(working.ties))
        elif working.stop != "empty" and node.split:
            yield prose.say("would stop", **self.terms)
        if not node.split:
            yield prose.say("own leaf", name=self.wording.title(node))
            return
        is_cut = isinstance(node.split, Threshold)
        test = prose.text("quoted", name=self.wording.step(node.children[0]) if is_cut else self.wording.title(node))
        fall = self._own_fall(node)
        measure = prose.text("gain") if self.by_ratio else self.terms["measure"]
        yield prose.say(
            "own test" if fall is None else "own score", test=test, measure=measure, score=self.notation.number(fall)
        )
        if node.edit in ("test", "column") and fall is not None and working.winner:
            gain = ranked(working, self.by_ratio)[0].gain or 0.0
            figures = {"cost": self.notation.number(max(gain - fall, 0)), "best": self.notation.number(gain)}
            key = "edit cost" if gain - fall > SAME * gain else "edit free"
            yield prose.say(key, **self.terms | {"measure": measure}, **figures)

    def _would_win(self, step: Step) -> list[Inline]:
        best = ranked(step.working, self.by_ratio)[0]
        return self.prose.say("would win", **self._figures(best) | {"name": Strong(self.prose.name(best.feature))})

    def _own_fall(self, node: Node) -> float | None:
        if self.audit.scorer.data.weights is not None and node.weight is None:
            return None
        fall = STATISTICS["gain" if self.by_ratio else score_term(self.training.criterion)]
        return fall.value(self.wording.outcome, node) if fall.value else None

    def _leaf(self, step: Step, node: Node) -> Sentences:
        prose, training, stop = self.prose, self.training, step.working.stop
        if step.fate == "moved":
            yield prose.say("under raised", node=str(step.raised))
        elif step.fate and step.raised is None and step.working.winner:
            yield prose.say("grew", name=prose.name(step.working.winner))
        if step.fate:
            key: str = step.fate
            if key == "reduced-error":
                key = ("pre-pruned" if training.pre_pruned else key) + (" ties" if training.keep_ties else "")
            yield prose.say(key, alpha=self._alpha(), leaves=training.max_leaves or 0)
            yield self._trial(step, "cut") if step.trial else []
        elif stop:
            yield self._stopped(step)
        if node.counts and node.label is not None and stop not in ("pure", "empty"):
            most = max(node.counts)
            counts = zip(self.tree.classes, node.counts, strict=True)
            tied = [str(label) for label, own in counts if most - own < stats.EPSILON]
            if not stats.is_tie(node):
                key = self._majority()
            elif str(self.tree.classes[node.label]) in training.prefer:
                key = "tie preferred"
            else:
                key = "tie c45" if training.algorithm == "c45" else "tie"
            yield prose.say(key, names=prose.names(tied, classes=True), name=self.wording.classes[node.label])

    def _majority(self) -> str:
        return "majority"

    def _stopped(self, step: Step) -> list[Inline]:
        """Why growth went no further."""
        training, stop = self.training, step.working.stop or ""
        key = self.audit.scorer.data.kind.purity if stop == "pure" else stop
        least = numbers.exact(training.min_gain or 0) if stop == "min-gain" else self.least
        zero = Formula(math("{} = 0", self.notation.of()))
        return self.prose.say(key, least=least, depth=training.max_depth or 0, zero=zero)

    def _trial(self, step: Step, outcome: str) -> list[Inline]:
        assert step.trial is not None
        leaf, subtree, leaves = step.trial
        return self.prose.say(
            f"{self.training.pruning} {outcome}",
            confidence=numbers.exact(self.training.confidence or 0),
            leaf=numbers.statistic(leaf, 2),
            subtree=numbers.statistic(subtree, 2),
            leaves=leaves,
            saving=self.prose.measure((leaf - subtree) / (leaves - 1)),
            alpha=self._alpha(),
        )

    def _alpha(self) -> Formula:
        return Formula(math("α = {}", self.prose.measure(self.training.alpha or 0.0)))

    def _figures(self, one: Candidate) -> dict[str, Inline]:
        figures = {"gain": one.gain, "ratio": one.ratio, "split": one.split_info, "deduction": one.deduction}
        figures["score"] = compared(one, self.by_ratio)
        criteria = {"which": "gain", "which_ratio": "gain-ratio", "measure": self.training.criterion}
        return {
            **self.terms,
            **{key: self.prose.text(score_term(own, bool(one.deduction))) for key, own in criteria.items()},
            "name": self.prose.name(one.feature),
            **{k: self.notation.number(v) for k, v in figures.items()},
        }
