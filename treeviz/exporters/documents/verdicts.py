"""In a few sentences: why a test won, why another lost, why a leaf stopped, and what pruning did."""

from collections.abc import Iterator

from treeviz.analysis.inquiry import Inquiry
from treeviz.analysis.working import Candidate, Step, compared, net_gain, ranked
from treeviz.exporters.documents.formulas import math
from treeviz.exporters.documents.model import Formula, Inline, Strong
from treeviz.exporters.documents.notation import Notation
from treeviz.exporters.documents.voice import Voice
from treeviz.figure import numbers
from treeviz.figure.wording import Wording
from treeviz.model import stats
from treeviz.model.splits import Threshold
from treeviz.model.tree import Node

Sentences = Iterator[list[Inline]]
# Scores closer than this are not worth remarking on.
SAME = 1e-6


class Verdicts:
    def __init__(self, inquiry: Inquiry, wording: Wording, voice: Voice, notation: Notation) -> None:
        self.inquiry, self.wording, self.voice, self.notation = inquiry, wording, voice, notation
        self.tree, self.training = inquiry.counted, inquiry.training
        self.by_ratio = self.training.criterion == "gain-ratio"
        self.terms = {"measure": voice.text(self.training.criterion), "algorithm": voice.text(self.training.algorithm)}
        rules = inquiry.examiner.rules
        self.least = voice.rows(max(rules.min_weight / rules.data.scale, rules.min_rows))

    def is_own_choice(self, step: Step) -> bool:
        """Whether the working shown is just what gave the tree its test."""
        split = self.tree.nodes[step.node].split
        same = split is not None and split.feature == step.working.winner
        return same and self.inquiry.standing == "training" and step.raised is None

    def verdict(self, step: Step, rival: str | None = None) -> list[Inline]:
        """`rival` is a column to account for, whatever its score."""
        node = self.tree.nodes[step.node]
        if self.is_own_choice(step):
            return self.voice.sentences([*self._winner(step), *self._losers(step, rival)])
        if node.split or self.inquiry.standing != "training":
            return self.voice.sentences(self._afresh(step, node))
        return self.voice.sentences(
            [
                *self._leaf(step, node),
                *(self._losers(step, rival) if rival and step.working.stop in ("no-test", "no-gain") else ()),
            ]
        )

    def kept(self, step: Step) -> list[Inline]:
        """Why pruning left a split standing; nothing if there was no pruning."""
        if not step.trial or step.fate or (self.training.pruning == "cost-complexity" and not self.training.alpha):
            return []
        return self._trial(step, "kept")

    def _winner(self, step: Step) -> Sentences:
        voice, working = self.voice, step.working
        best, *others = ranked(working, self.by_ratio)
        said = self._figures(best) | {"name": Strong(voice.name(best.feature))}
        if working.ties:
            tied = [one.feature for one in working.candidates if one.feature in (best.feature, *working.ties)]
            yield voice.say("wins tie", names=voice.names(tied), **said)
        elif all(one.fault for one in others):
            yield voice.say("wins alone", **said)
        elif working.average_gain is not None:
            yield voice.say(
                "wins c45",
                average=voice.statistic(working.average_gain),
                **said | {"gain": voice.statistic(net_gain(best))},
            )
            if net_gain(best) < working.average_gain - SAME:
                yield voice.say("slack")
        else:
            yield voice.say("wins", **said)
        close = [one for one in others if one.merit is not None and one.feature not in working.ties][:1]
        if close and (theirs := self._figures(close[0]))["score"] == said["score"]:
            yield voice.say("close", **theirs)
        if not best.gain:
            yield voice.say("zero", **self.terms)
        elif len(best.branches) >= 5 and not self.by_ratio and all(one.samples <= 1 for one in best.branches):
            yield voice.say("key")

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
                yield self.voice.say("loses absent", name=self.voice.name(name))
            elif every[name] is not best and name not in step.working.ties:
                yield self._loser(every[name], best, step)

    def _loser(self, one: Candidate, best: Candidate | None, step: Step) -> list[Inline]:
        voice, said = self.voice, self._figures(one)
        if one.fault == "too-few":
            rule = voice.text("two branches" if self.training.algorithm == "c45" else "every branch", least=self.least)
            return voice.say("loses too-few", rule=rule, **said)
        if one.fault:
            return voice.say("loses deduction", **said)
        if not one.eligible and step.working.average_gain is not None:
            return voice.say("loses below", **said | {"gain": voice.statistic(net_gain(one))})
        if best and (one.gain or 0.0) > (best.gain or 0.0) + SAME:
            return voice.say("loses net" if one.deduction else "loses ratio", **said)
        return voice.say("loses", **said)

    def _afresh(self, step: Step, node: Node) -> Sentences:
        """For rows that the test was not chosen on: what would win now, and what the tree has."""
        voice, working = self.voice, step.working
        if step.raised is not None:
            yield voice.say("raised" if step.raised == node.id else "under raised", node=str(step.raised))
        if working.winner:
            best = ranked(working, self.by_ratio)[0]
            yield voice.say("would win", **self._figures(best) | {"name": Strong(voice.name(best.feature))})
            if working.ties:
                yield voice.say("would tie", names=voice.names(working.ties))
        elif working.stop != "empty" and node.split:
            yield voice.say("would stop", **self.terms)
        if not node.split:
            yield voice.say("own leaf", name=self.wording.title(node))
            return
        is_cut = isinstance(node.split, Threshold)
        test = voice.text("quoted", name=self.wording.step(node.children[0]) if is_cut else self.wording.title(node))
        fall = self._own_fall(node)
        measure = voice.text("gain") if self.by_ratio else self.terms["measure"]
        yield voice.say(
            "own test" if fall is None else "own score", test=test, measure=measure, score=self.notation.number(fall)
        )

    def _own_fall(self, node: Node) -> float | None:
        if self.inquiry.examiner.data.weights is not None and node.weight is None:
            return None
        if self.training.criterion == "squared-error":
            return stats.error_reduction(self.tree, node)
        if self.training.criterion != "gini":
            gain = stats.split_gain(self.tree, node)
            return gain.gain if gain else None
        children = [self.tree.nodes[child] for child in node.children]
        left = sum((stats.gini(child.counts) or 0.0) * (child.total or 0.0) for child in children)
        fall = (stats.gini(node.counts) or 0.0) - left / node.total if node.total else None
        return fall and (fall if fall > stats.NOISE else 0.0)

    def _leaf(self, step: Step, node: Node) -> Sentences:
        voice, training, stop = self.voice, self.training, step.working.stop
        if step.fate == "moved":
            yield voice.say("under raised", node=str(step.raised))
        elif step.fate and step.raised is None and step.working.winner:
            yield voice.say("grew", name=voice.name(step.working.winner))
        if step.fate:
            yield voice.say(step.fate, alpha=self._alpha(), leaves=training.max_leaves or 0)
            yield self._trial(step, "cut") if step.trial else []
        elif stop == "pure" and not self.tree.classes:
            yield voice.say("constant")
        elif stop:
            least = numbers.exact(training.min_gain or 0) if stop == "min-gain" else self.least
            zero = Formula(math("{} = 0", self.notation.of()))
            yield voice.say(stop, least=least, depth=training.max_depth or 0, zero=zero)
        if node.counts and node.label is not None and stop not in ("pure", "empty"):
            most = max(node.counts)
            tied = [
                str(label)
                for label, own in zip(self.tree.classes, node.counts, strict=True)
                if most - own < stats.EPSILON
            ]
            key = "majority" if not stats.is_tie(node) else "tie c45" if training.algorithm == "c45" else "tie"
            yield voice.say(key, names=voice.names(tied), name=self.wording.classes[node.label])

    def _trial(self, step: Step, outcome: str) -> list[Inline]:
        assert step.trial is not None
        leaf, subtree, leaves = step.trial
        return self.voice.say(
            f"{self.training.pruning} {outcome}",
            confidence=numbers.exact(self.training.confidence or 0),
            leaf=numbers.statistic(leaf, 2),
            subtree=numbers.statistic(subtree, 2),
            leaves=leaves,
            saving=self.voice.measure((leaf - subtree) / (leaves - 1)),
            alpha=self._alpha(),
        )

    def _alpha(self) -> Formula:
        return Formula(math("α = {}", self.voice.measure(self.training.alpha or 0.0)))

    def _figures(self, one: Candidate) -> dict[str, Inline]:
        figures = {"gain": one.gain, "ratio": one.ratio, "split": one.split_info, "deduction": one.deduction}
        figures["score"] = compared(one, self.by_ratio)
        which = self.voice.text("net gain" if one.deduction else "gain")
        return {
            **self.terms,
            "which": which,
            "name": self.voice.name(one.feature),
            **{k: self.notation.number(v) for k, v in figures.items()},
        }
